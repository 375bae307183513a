#!/usr/bin/env python3
"""Checks that the specification, the tests and the code agree on clauses, events and faults."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from tree import c_files, files, finish, is_test_code, place_of, read

# A name, and the first place where it occurs.
Places = dict[str, str]

DEFINITION = re.compile(r"^[ \t]*- \*\*([A-Z]+-\d+)\*\*", re.MULTILINE)
CITATION = re.compile(r"\b(?!UTF-|UTC-|ISO-|SHA-|IEEE-)([A-Z]{3,}-\d+)\b")

C_LITERAL = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
C_COMMENT = r"/\*(?s:.*?)\*/|//.*"
SCRIPT_COMMENT = r'(?:^|(?<= ))# .*|^[ \t]*""".*'

# For each kind of file, a pattern whose group matches the parts in which a clause can be cited.
CITING_PARTS = {
    ".c": f"{C_LITERAL}|({C_COMMENT})",
    ".h": f"{C_LITERAL}|({C_COMMENT})",
    ".proto": f"({C_COMMENT})",
    ".py": f"({SCRIPT_COMMENT})",
    ".sh": f"({SCRIPT_COMMENT})",
    ".test": r"(^#.*|^onlyif .*|\bspec=(?:\(.*?\)|\S+))",
    ".vectors": r'("spec": "[^"]*")',
    ".md": r"^```(?s:.*?)^```|`[^`\n]*`|([^`\n]+)",
}

# A condition that PostgreSQL does not meet, and the lines of its record.
HIDING_CONDITION = re.compile(
    r"^(onlyif (?!postgresql\b).*|skipif postgresql\b.*)(?=((?:\n.+)*))", re.MULTILINE)

# That of a group, a case or a need, with its name and its needs.
HEADING = re.compile(r"^(group|case|need) (\S+)(?:.*\bneeds=(\(.*?\)|\S+))?", re.MULTILINE)

# The heading of a table in the specification, and the calls whose names it lists.
TABLES = {"Events": "EVENT", "Fault points": "fault_fires|fault_delay", "Planted bugs": "bug_is_on",
          "Probes": "PROBE|PROBE_IF"}


def citations(paths: Iterable[Path]) -> Places:
    places: Places = {}
    for path in paths:
        for part in re.finditer(CITING_PARTS[path.suffix], read(path), re.MULTILINE):
            for clause in CITATION.findall(part[1] or ""):
                places.setdefault(clause, place_of(path, part))
    return places


def missing_from(others: Places, places: Places, complaint: str) -> Iterator[str]:
    return (f"{place}: {name} {complaint}" for name, place in places.items() if name not in others)


def clause_problems() -> Iterator[str]:
    defined: Places = {}
    for page in files(["spec"], [".md"]):
        for definition in DEFINITION.finditer(read(page)):
            clause, place = definition[1], place_of(page, definition)
            if defined.setdefault(clause, place) != place:
                yield f"{place}: {clause} is already defined at {defined[clause]}"

    paths = files(["spec", "src", "fuzz", "testdata", "tools"], CITING_PARTS)
    tests = [path for path in paths if path.suffix in (".test", ".vectors")
             or path.stem.endswith("_test")]
    yield from missing_from(citations(tests), defined, "is cited by no test")
    yield from missing_from(defined, citations(paths), "is not a clause")


def listed_under(heading: str) -> Places:
    """The names in the first column of the tables under every such heading."""
    places: Places = {}
    for page in files(["spec"], [".md"]):
        section = ""
        for number, line in enumerate(read(page).splitlines(), 1):
            if line.startswith("## "):
                section = line.removeprefix("## ")
            elif section == heading and line.startswith("|"):
                for name in re.findall("`(.+?)`", line.split("|")[1]):
                    places.setdefault(name, f"{page}:{number}")
    return places


def calls_of(functions: str) -> Iterator[tuple[str, str | None]]:
    """The place of each call outside tests, and its name if that is a literal.

    The runtime, which defines these functions, is excused for passing names on.
    """
    first_argument = r"(?:[^,()]|\((?:[^()]|\([^()]*\))*\))+"
    before_name = rf"(?:(?<=PROBE\()|{first_argument},)"
    call = rf'\b({functions})\({before_name}\s*(?:"([^"]+)")?'
    for path in c_files():
        if is_test_code(path):
            continue
        for match in re.finditer(f"{C_COMMENT}|{C_LITERAL}|{call}", read(path)):
            if match[1] and (match[2] or not path.match("src/runtime/*")):
                yield place_of(path, match), match[2]


def table_problems(heading: str, functions: str) -> Iterator[str]:
    used: Places = {}
    for place, name in calls_of(functions):
        if name:
            used.setdefault(name, place)
        else:
            yield f"{place}: the name must be a literal, to be checked against '{heading}'"
    listed = listed_under(heading)
    yield from missing_from(listed, used, f"is in no table of '{heading}' in spec/")
    yield from missing_from(used, listed, f"is listed under '{heading}', but no code has it")


def mark_problems() -> Iterator[str]:
    """Whatever keeps a record from PostgreSQL must say why."""
    for path in files(["testdata"], [".test"]):
        for mark in HIDING_CONDITION.finditer(read(path)):
            condition, record = mark.groups()
            if not re.fullmatch(r"onlyif orrery # DIFFER-\d+: \S.*", condition):
                yield f"{place_of(path, mark)}: write 'onlyif orrery # DIFFER-N: reason'"
            elif "DIFFER-1:" in condition and "0A000" not in record:
                yield f"{place_of(path, mark)}: marked as not built, but expects no 0A000"


def requirement_problems() -> Iterator[str]:
    """The table that marks clauses as required must name real families, and their own clauses."""
    pages = {page: read(page) for page in files(["spec"], [".md"])}
    families = {clause.split("-")[0]
                for text in pages.values() for clause in DEFINITION.findall(text)}
    for family, place in listed_under("Required clauses").items():
        page, line = place.rsplit(":", 1)
        if family not in families:
            yield f"{place}: {family} is the family of no clause"
        for clause in CITATION.findall(pages[Path(page)].splitlines()[int(line) - 1]):
            if not clause.startswith(family + "-"):
                yield f"{place}: {clause} is not of the family {family}"


def need_problems() -> Iterator[str]:
    defined = listed_under("Needs")
    used: Places = {}
    for path in files(["testdata"], [".test"]):
        for heading in HEADING.finditer(read(path)):
            if heading[1] == "need":
                defined[heading[2]] = place_of(path, heading)
            for need in re.findall(r"[\w.-]+", heading[3] or ""):
                used.setdefault(need, place_of(path, heading))
    yield from missing_from(defined, used, "is a need that no probe defines")


def problems() -> Iterator[str]:
    yield from clause_problems()
    yield from mark_problems()
    yield from requirement_problems()
    yield from need_problems()
    for heading, functions in TABLES.items():
        yield from table_problems(heading, functions)


if __name__ == "__main__":
    finish(problems())

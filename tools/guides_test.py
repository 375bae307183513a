"""Follows the README and each guide in a scratch folder, as a reader would.

A `console` block is run, and must print what it shows. A block after "`PATH`:" is saved there, or
applied to that file if it is a `diff`. An `sh` block may only name goals of the Makefile.
"""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from servers import ORRERY

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(ORRERY).resolve().parent

BLOCK = re.compile(r"(?:`(?P<path>[^`\s]+)`:\n\n)?^```(?P<kind>\w*)\n(?P<text>.*?)^```\n",
                   re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
END_OF_OUTPUT = "the command ended with "

# What any change of a schedule moves: hashes, ids of events and flows, times, and the seed's picks.
VARYING = re.compile(r"\b[0-9a-f]{16}\b|#\d+|\b\d{12}\b|\b\d+\.\d+[mu]?s\b"
                     r"|\b(?:faults|distributed|at|range|new)=\d+")
# What a change of a generator moves too, with the word that may then gain or lose its plural.
COUNT = re.compile(r"\b(?!0 failed)\d+(?: runs?\b)?")

# Leaves the real Makefile to build only these objects, which hide their old selves in the archive.
PARTIAL_BUILD = """\
override VARIANT := {variant}
override CFLAGS := -O0
override LDFLAGS += -s
override ARCHIVES = {objects} {build}/liborrery.a {root}/build/generated/libdb.a
include Makefile
"""


def masked(command: str, output: str) -> str:
    output = VARYING.sub("N", output)
    if command.startswith("orrery fuzz"):
        output = COUNT.sub("N", output)
    return re.sub(r" +", " ", output)


def shows(command: str, shown: str, output: str) -> bool:
    """A line of `...` stands for any lines, and within a line it stands for any text."""
    pattern = "".join(r"(?:.*\n)*" if line.strip() == "..."
                      else ".*".join(map(re.escape, line.split("..."))) + "\n"
                      for line in masked(command, shown).splitlines())
    return re.fullmatch(pattern, masked(command, output)) is not None


def patched(text: str, diff: str) -> str:
    for hunk in diff.split("@@\n"):
        lines = hunk.splitlines(keepends=True)
        old = "".join(line[1:] for line in lines if not line.startswith("+"))
        if text.count(old) != 1:
            raise AssertionError(f"the file has this {text.count(old)} times, not once:\n{old}")
        text = text.replace(old, "".join(line[1:] for line in lines if not line.startswith("-")))
    return text


class Reader(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        shutil.copytree(ROOT / "testdata/examples", self.folder / "testdata/examples")
        (self.folder / "build").mkdir()
        self.changed: set[str] = set()
        environment = {name: value for name, value in os.environ.items()
                       if not name.startswith(("MAKE", "MFLAGS", "PG", "ORRERY"))}
        environment["PATH"] = f"{BUILD}:{environment['PATH']}"
        self.shell = self.enterContext(subprocess.Popen(
            ["bash"], cwd=self.folder, env=environment, text=True, stdin=subprocess.PIPE,
            stdout=subprocess.PIPE, stderr=subprocess.DEVNULL))
        self.shell.stdin.write("trap 'kill $(jobs -p); wait' EXIT\n")

    def run_command(self, command: str, shown: str) -> None:
        # Standard error is only shown with a failure, since progress goes there.
        self.shell.stdin.write(
            f'{{ {command}\n}} </dev/null 2>.errors; echo "{END_OF_OUTPUT}$?"\n')
        self.shell.stdin.flush()
        output = ""
        while END_OF_OUTPUT not in (line := self.shell.stdout.readline()):
            self.assertTrue(line, f"the shell ended in: {command}")
            output += line
        rest, status = line.split(END_OF_OUTPUT)
        stated = re.search(r"# exits with (\d+)$", command)
        story = f"\n$ {command}\n{output}{rest}{(self.folder / '.errors').read_text()}"
        self.assertEqual(int(status), int(stated[1]) if stated else 0, story)
        self.assertTrue(shows(command, shown, output + rest), f"{story}\nThe page shows:\n{shown}")

    def follow(self, page: str) -> None:
        command_count = 0
        for block in BLOCK.finditer((ROOT / page).read_text()):
            path, kind, text = block.groups()
            if kind == "console":
                self.assertRegex(text, r"\A\$ ")
                for command, shown in COMMAND.findall(text):
                    self.prepare_for(command)
                    self.run_command(command, shown)
                    command_count += 1
            elif kind == "sh":
                self.check_goals(text)
            else:
                self.assertTrue(path, f"no file is named for:\n{text}")
                file = self.folder / path
                file.write_text(patched(file.read_text(), text) if kind == "diff" else text)
                self.changed.add(path)
        self.assertGreater(command_count, 0)

    def check_goals(self, text: str) -> None:
        """These build, test or install the whole, which the callers of this test do."""
        for line in text.splitlines():
            goal = re.fullmatch(r"(?:sudo )?make (\w+) *(?:#.*)?", line)
            self.assertTrue(goal, f"only a console block is run: {line}")
            self.assertRegex((ROOT / "Makefile").read_text(), rf"(?m)^{goal[1]}:")

    def prepare_for(self, command: str) -> None:
        pass


class Guides(Reader):
    def test_readme(self) -> None:
        (self.folder / "build/orrery").symlink_to(BUILD / "orrery")
        self.follow("README.md")

    def test_first_page(self) -> None:
        self.follow("spec/README.md")

    def test_golden_test(self) -> None:
        self.follow("spec/guide-golden-test.md")

    def test_campaign(self) -> None:
        self.follow("spec/guide-campaign.md")

    def test_cause(self) -> None:
        self.follow("spec/guide-cause.md")

    def test_other_engine(self) -> None:
        self.follow("spec/guide-other-engine.md")


class Extending(Reader):
    def prepare_for(self, command: str) -> None:
        """The edits move no member of any structure, so what only includes them can stay."""
        if not command.startswith("make"):
            return
        variant = "release" if BUILD.name == "build" else BUILD.name
        stems = [path.removeprefix("spec/").rsplit(".", 1)[0] for path in sorted(self.changed)
                 if path.endswith((".c", ".proto"))] + ["src/harness/script/glossary"]
        (self.folder / "GNUmakefile").write_text(PARTIAL_BUILD.format(
            variant=variant, build=BUILD, root=ROOT,
            objects=" ".join(f"{BUILD.relative_to(ROOT)}/{stem}.o" for stem in stems)))
        if variant != "release":
            (self.folder / "build/orrery").symlink_to(f"{variant}/orrery")

    def test_the_edits_work(self) -> None:
        for name in ("spec", "src", "fuzz", "tools"):
            shutil.copytree(ROOT / name, self.folder / name)
        shutil.copy(ROOT / "Makefile", self.folder)
        self.follow("spec/guide-extending.md")


class Checks(unittest.TestCase):
    # DEV-16
    def test_other_output_is_noticed(self) -> None:
        shown = "ok trace=0123456789abcdef ...\n...\n3 passed\n"
        self.assertTrue(shows("orrery test", shown, "ok trace=fedcba9876543210 x\ny\n3 passed\n"))
        self.assertFalse(shows("orrery test", shown, "ok trace=fedcba9876543210 x\n4 passed\n"))
        self.assertFalse(shows("orrery test", "", "a line\n"))
        self.assertFalse(shows("orrery fuzz", "2 runs, 0 failed\n", "2 runs, 1 failed\n"))

    def test_an_edit_must_find_its_place(self) -> None:
        self.assertEqual(patched("a\nb\n", " a\n+c\n"), "a\nc\nb\n")
        self.assertRaises(AssertionError, patched, "a\nb\n", " d\n+c\n")

    def test_every_guide_is_followed(self) -> None:
        for guide in (ROOT / "spec").glob("guide-*.md"):
            self.assertIn(f'self.follow("spec/{guide.name}")', Path(__file__).read_text())
            self.assertIn(f"({guide.name})", (ROOT / "spec/README.md").read_text())


if __name__ == "__main__":
    unittest.main()

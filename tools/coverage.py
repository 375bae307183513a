#!/usr/bin/env python3
"""Prints the share of the engine's lines that a campaign reaches. See spec/campaigns.md."""

import argparse
import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

LEAST_COVERED_SHOWN = 20

# For each line of a file that has code, whether it has run.
Lines = dict[int, bool]


def read_counts(build: Path) -> dict[str, Lines]:
    """Only the engine is built with counters. A header's lines are counted once."""
    notes = [path for path in sorted(build.glob("src/**/*.gcno"))
             if path.relative_to(build).with_suffix(".c").exists()]
    output = subprocess.run(["gcov", "--json-format", "--stdout", *map(str, notes)], check=True,
                            stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True).stdout
    files: dict[str, Lines] = defaultdict(dict)
    for document in output.splitlines():
        for source in json.loads(document)["files"]:
            for line in source["lines"] if source["file"].startswith("src/") else []:
                lines, number = files[source["file"]], line["line_number"]
                lines[number] = lines.get(number, False) or line["count"] > 0
    return files


def print_row(name: str, files: Iterable[Lines]) -> None:
    lines = [has_run for lines in files for has_run in lines.values()]
    print(f"{name:<44} {sum(lines):>6} of {len(lines):>6} {sum(lines) / len(lines):>7.1%}")


def missed(lines: Lines) -> list[int]:
    return sorted(number for number, has_run in lines.items() if not has_run)


def print_report(files: dict[str, Lines]) -> None:
    print("\nThe files with the most lines that never ran:")
    for name in sorted(files, key=lambda name: -len(missed(files[name])))[:LEAST_COVERED_SHOWN]:
        print_row(name, [files[name]])
    print("\nBy folder:")
    for folder in sorted({Path(name).parent for name in files}):
        print_row(str(folder), (files[name] for name in files if Path(name).parent == folder))
    print()
    print_row("the engine", files.values())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="as built by make VARIANT=coverage")
    parser.add_argument("options", nargs=argparse.REMAINDER, help="for orrery fuzz")
    arguments = parser.parse_args()
    build = arguments.program.parent

    for counts in build.glob("src/**/*.gcda"):
        counts.unlink()
    campaign = subprocess.run([arguments.program, "fuzz", "--out", build / "failures",
                               "--no-shrink", *arguments.options])
    if campaign.returncode in (0, 1):
        files = read_counts(build)
        print_report(files)
        listing = build / "missed.txt"
        listing.write_text("".join(f"{name}:{number}\n" for name in sorted(files)
                                   for number in missed(files[name])))
        print(f"The lines that never ran are listed in {listing}")
    return campaign.returncode


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""Measures how soon the default campaign finds each planted bug, and how good its reproducer is.

Prints the table of spec/bugs.md. The status is 1 if a campaign missed its bug, or if a reproducer
fails with its bug off.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

STARTING_SEEDS = [1_000_000, 271_828_182, 9_007_199_254_740]
OTHER_SEEDS = 10
FIRST_OTHER_SEED = 7_000_001


class Find(NamedTuple):
    cpu_seconds: float
    signature: str
    text: str


class Reproducer(NamedTuple):
    signature: str
    lines: int
    size: int
    passes_without_bug: bool
    repeats: int  # under how many other seeds it fails with its signature


class Row(NamedTuple):
    bug: str
    finds: list[Find | None]
    reproducer: Reproducer | None


def output_of(*command: str | Path) -> str:
    result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if result.returncode not in (0, 1):
        sys.exit(f"{' '.join(map(str, command))} failed:\n{result.stderr}")
    return result.stdout


def stated_share(text: str) -> float:
    """Of the other seeds that fail too, by the file's header."""
    match = re.search(r"# (\d+) of (\d+) other seeds fail", text)
    return int(match[1]) / int(match[2]) if match else 0


def find(options: argparse.Namespace, bug: str, seed: int, shrinks: bool) -> Find | None:
    """When the default campaign first fails on one core, and the surest file that it leaves."""
    with tempfile.TemporaryDirectory() as directory:
        output = output_of(options.orrery, "fuzz", "--bug", bug, "--seed", str(seed), "--jobs", "1",
                           "--time", options.time, "--stop-at-first", "--json", "--out", directory,
                           *(["--shrink-limit", options.shrink_limit] if shrinks
                             else ["--no-shrink"]))
        groups = json.loads(output.splitlines()[-1])["groups"]
        if not groups:
            return None
        first = min(group["found_at_cpu_seconds"] for group in groups)
        return max((Find(first, group["signature"], Path(directory, group["file"]).read_text())
                    for group in groups), key=lambda found: stated_share(found.text))


def first_signatures(output: str) -> list[str]:
    """Of each run that failed."""
    runs = re.split(r"^(?:ok|FAIL|skip) .* seed=.*$", output, flags=re.MULTILINE)
    return [match[1] for run in runs if (match := re.search(r"^  signature: (\S+)", run, re.M))]


def assess(orrery: str, bug: str, path: Path) -> Reproducer:
    def run(*arguments: str) -> str:
        return output_of(orrery, "test", path, "--jobs", "1", *arguments)

    text = path.read_text()
    signature = "".join(first_signatures(run("--bug", bug)))
    seeds = [str(FIRST_OTHER_SEED + i) for i in range(OTHER_SEEDS)]
    repeats = sum(first_signatures(run("--bug", bug, "--seed", seed)) == [signature]
                  for seed in seeds)
    passes = not first_signatures(run() + run("--seed", seeds[0], "--seeds", str(OTHER_SEEDS)))
    return Reproducer(signature or "(does not fail)", len(text.splitlines()), len(text.encode()),
                      passes, repeats)


def save(directory: Path, bug: str, found: Find) -> None:
    for earlier in directory.glob(f"{bug}-*.test"):
        earlier.unlink()
    name = f"{found.signature}.test"
    (directory / f"{bug}-{name}").write_text(found.text.replace(name, f"{bug}-{name}", 1))


def measure(options: argparse.Namespace, bug: str) -> Row:
    finds = [find(options, bug, seed, options.shrink and seed == options.seeds[0])
             for seed in options.seeds]
    if options.shrink and finds and finds[0]:
        save(options.reproducers, bug, finds[0])
    path = next(options.reproducers.glob(f"{bug}-*.test"), None)
    return Row(bug, finds, assess(options.orrery, bug, path) if path else None)


def format_row(row: Row) -> str:
    times = ", ".join(f"{found.cpu_seconds:.1f}" if found else "missed" for found in row.finds)
    if not (file := row.reproducer):
        return f"| {row.bug} | {times} | | | | |"
    warning = "" if file.passes_without_bug else " (FAILS WITH THE BUG OFF)"
    return (f"| {row.bug} | {times} | `{file.signature}`{warning} | {file.lines} | {file.size} "
            f"| {file.repeats} |")


def summarize(rows: list[Row]) -> None:
    times = [found.cpu_seconds if found else float("inf") for row in rows for found in row.finds]
    if times:
        print(f"\nTo find: median {statistics.median(times):.1f} CPU s, most {max(times):.1f}.")
    if files := [row.reproducer for row in rows if row.reproducer]:
        print(f"Reproducers: median {statistics.median(file.lines for file in files):.0f} lines "
              f"and {statistics.median(file.size for file in files):.0f} bytes; "
              f"{sum(file.repeats == OTHER_SEEDS for file in files)} of {len(rows)} fail alike "
              f"under all {OTHER_SEEDS} other seeds.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bugs", nargs="*", help="default: all")
    parser.add_argument("--orrery", default="build/orrery")
    parser.add_argument("--seeds", nargs="*", type=int, default=STARTING_SEEDS,
                        help="starting seeds; with none, only the reproducers are assessed")
    parser.add_argument("--time", default="60s", help="for each campaign (default 60s)")
    parser.add_argument("--shrink-limit", default="60s", help="for each failure (default 60s)")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--reproducers", type=Path, default=Path("testdata/regressions"),
                        help="where BUG-SIGNATURE.test files are")
    parser.add_argument("--shrink", action="store_true",
                        help="replace them with what the first seed's campaigns give")
    options = parser.parse_args()
    bugs = options.bugs or [line.split()[0]
                            for line in output_of(options.orrery, "list", "bugs").splitlines()]

    print("| Bug | CPU seconds to find | Signature | Lines | Bytes | Other seeds, of 10 |")
    print("|---|---|---|---|---|---|")
    rows = []
    with ThreadPoolExecutor(options.jobs) as pool:
        for row in pool.map(lambda bug: measure(options, bug), bugs):
            print(format_row(row), flush=True)
            rows.append(row)
    summarize(rows)
    return int(any(None in row.finds or (row.reproducer and not row.reproducer.passes_without_bug)
                   for row in rows))


if __name__ == "__main__":
    sys.exit(main())

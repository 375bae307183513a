#!/usr/bin/env python3
"""Runs test suites side by side, shows the output of those that fail, and adds up the results.

Each argument is the command of one suite. Its exit status decides whether it passed; its output
only says how many tests it held.
"""

import os
import re
import shlex
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

TIME_LIMIT_SECONDS = 600


@dataclass
class Outcome:
    command: str
    output: str
    seconds: float
    passed: int
    failed: int


def count_tests(output: str) -> tuple[int, int]:
    """How many passed and how many failed, as far as the output says."""
    if started := output.count("[ RUN      ]"):  # cmocka
        passed = output.count("[       OK ]")
        return passed, started - passed
    if ran := re.search(r"^Ran (\d+) tests? in", output, re.MULTILINE):  # unittest
        failed = len(set(re.findall(r"^(?:FAIL|ERROR): \S+ (\S+)", output, re.MULTILINE)))
        return int(ran[1]) - failed, failed
    if totals := re.findall(r"^(\d+) passed, (\d+) failed", output, re.MULTILINE):  # orrery
        return int(totals[-1][0]), int(totals[-1][1])
    return 0, 0


def run_suite(command: str) -> Outcome:
    start = time.monotonic()
    process = subprocess.run(
        ["timeout", "--verbose", str(TIME_LIMIT_SECONDS), *shlex.split(command)],
        stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
        text=True, errors="replace", check=False)
    passed, failed = count_tests(process.stdout)
    if process.returncode != 0:
        failed = max(failed, 1)
    elif failed == 0:
        passed = max(passed, 1)
    return Outcome(command, process.stdout, time.monotonic() - start, passed, failed)


def report(outcome: Outcome) -> None:
    verdict = "FAIL" if outcome.failed else "ok"
    print(f"{verdict:4} {outcome.passed:5} passed {outcome.seconds:5.1f}s  {outcome.command}")
    if outcome.failed:
        print(outcome.output)
    sys.stdout.flush()


def main(commands: list[str]) -> int:
    if not commands:
        print("usage: run_tests.py COMMAND...", file=sys.stderr)
        return 2
    passed = failed = 0
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for outcome in pool.map(run_suite, commands):
            report(outcome)
            passed += outcome.passed
            failed += outcome.failed
    print(f"{passed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

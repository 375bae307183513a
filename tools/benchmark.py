#!/usr/bin/env python3
"""Measures the simulator in CPU time: a cluster's start and stop, an idle hour, and queries."""

import argparse
import re
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

NODES = 5
REPEATS = 5
CLUSTER_STARTS = 500
QUERY_SEEDS = 10
IDLE_RANGES = 100


class Measurement(NamedTuple):
    cpu_seconds: float
    distributed_queries: int


def cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(program: Path, test_file: Path, seeds: int) -> Measurement:
    """The run of median cost, user and system time together. A failing file is no benchmark."""
    command = [str(program), "test", "--nodes", str(NODES), "--seeds", str(seeds), "--jobs", "1",
               str(test_file.absolute())]
    measurements = []
    for _ in range(REPEATS):
        before = cpu_seconds_of_children()
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        if run.returncode != 0:
            sys.exit(run.stdout + run.stderr)
        distributed = sum(int(count) for count in re.findall(r"distributed=(\d+)", run.stdout))
        measurements.append(Measurement(cpu_seconds_of_children() - before, distributed))
    median = statistics.median_low(each.cpu_seconds for each in measurements)
    return next(each for each in measurements if each.cpu_seconds == median)


def seconds_for_each_seed(program: Path, records: str, seeds: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        test_file = Path(folder) / "benchmark.test"
        test_file.write_text(records, encoding="utf-8")
        return measure(program, test_file, seeds).cpu_seconds / seeds


def start_and_stop_seconds(program: Path) -> float:
    """Every seed is a fresh cluster. Its one statement, which a file must have, is counted in."""
    return seconds_for_each_seed(program, "statement ok\nSELECT\n", CLUSTER_STARTS)


def idle_hour_seconds(program: Path) -> float:
    """Making the ranges is counted in."""
    splits = ", ".join(str(key) for key in range(1, IDLE_RANGES))
    nodes = ", ".join(str(1 + number % NODES) for number in range(IDLE_RANGES))
    records = ("statement ok\nCREATE TABLE t (k int PRIMARY KEY)\n\n"
               f"layout t split=({splits}) nodes=({nodes})\n\nsleep 3600s\n")
    return seconds_for_each_seed(program, records, 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="test files whose queries to time")
    parser.add_argument("--program", type=Path,
                        default=Path(__file__).resolve().parent.parent / "build" / "orrery")
    arguments = parser.parse_args()
    if not arguments.program.is_file():
        parser.error(f"{arguments.program} does not exist; run make first")

    milliseconds = 1000 * start_and_stop_seconds(arguments.program)
    print(f"start and stop {NODES} nodes: {milliseconds:.2f} ms of CPU")
    seconds = idle_hour_seconds(arguments.program)
    print(f"an idle hour with {IDLE_RANGES} ranges: {seconds:.2f} s of CPU")
    for test_file in arguments.files:
        run = measure(arguments.program, test_file, QUERY_SEEDS)
        rate = run.distributed_queries / run.cpu_seconds
        print(f"{test_file.name}: {rate:,.0f} distributed queries per CPU second"
              f" ({run.distributed_queries:,} in {run.cpu_seconds:.2f} s, {QUERY_SEEDS} seeds)")


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Measures the simulator in CPU time: a cluster's start and stop, and distributed queries."""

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


def start_and_stop_milliseconds(program: Path) -> float:
    """Every seed is a fresh cluster. Its one statement, which a file must have, is counted in."""
    with tempfile.TemporaryDirectory() as folder:
        test_file = Path(folder) / "nothing.test"
        test_file.write_text("statement ok\nSELECT\n", encoding="utf-8")
        return 1000 * measure(program, test_file, CLUSTER_STARTS).cpu_seconds / CLUSTER_STARTS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="test files whose queries to time")
    parser.add_argument("--program", type=Path,
                        default=Path(__file__).resolve().parent.parent / "build" / "orrery")
    arguments = parser.parse_args()
    if not arguments.program.is_file():
        parser.error(f"{arguments.program} does not exist; run make first")

    milliseconds = start_and_stop_milliseconds(arguments.program)
    print(f"start and stop {NODES} nodes: {milliseconds:.2f} ms of CPU")
    for test_file in arguments.files:
        run = measure(arguments.program, test_file, QUERY_SEEDS)
        rate = run.distributed_queries / run.cpu_seconds
        print(f"{test_file.name}: {rate:,.0f} distributed queries per CPU second"
              f" ({run.distributed_queries:,} in {run.cpu_seconds:.2f} s, {QUERY_SEEDS} seeds)")


if __name__ == "__main__":
    main()

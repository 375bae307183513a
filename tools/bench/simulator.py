"""What a simulated cluster costs apart from its statements, in CPU time. These have no peer."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench.measure import SERVER_CORES, Run, median_run, run
from bench.rows import Line, Options
from servers import ORRERY

NODES = 5
CLUSTER_STARTS = 500
IDLE_RANGES = 100


def run_records(options: Options, records: str, seeds: int = 1) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "benchmark.test"
        path.write_text(records, encoding="utf-8")
        return median_run(options.repeats, lambda: run(
            SERVER_CORES, ORRERY, "test", "--nodes", NODES, "--seeds", seeds, "--jobs", 1, path))


def layout(ranges: int, keys_in_each: int = 1) -> str:
    splits = ", ".join(str(key * keys_in_each) for key in range(1, ranges))
    nodes = ", ".join(str(1 + number % NODES) for number in range(ranges))
    return f"layout t split=({splits}) nodes=({nodes})\n\n"


def fixed_costs(options: Options) -> Iterator[Line]:
    starts = run_records(options, "statement ok\nSELECT\n", CLUSTER_STARTS)
    yield Line(f"start and stop {NODES} nodes", "ms", 1000 * starts.cpu_seconds / CLUSTER_STARTS)
    hour = run_records(options, "statement ok\nCREATE TABLE t (k int PRIMARY KEY)\n\n"
                       + layout(IDLE_RANGES) + "sleep 3600s\n")
    yield Line(f"an idle hour with {IDLE_RANGES} ranges", "ms", 1000 * hour.cpu_seconds)

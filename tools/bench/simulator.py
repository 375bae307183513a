"""What a simulated cluster costs apart from its statements, in CPU time. These have no peer."""

import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench.measure import SERVER_CORES, run
from bench.rows import Line, Options
from servers import ORRERY

NODES = 5
CLUSTER_STARTS = 500
IDLE_RANGES = 100


def milliseconds_for_each_seed(options: Options, records: str, seeds: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "benchmark.test"
        path.write_text(records, encoding="utf-8")
        runs = [run(SERVER_CORES, ORRERY, "test", "--nodes", NODES, "--seeds", seeds, "--jobs", 1,
                    path) for _ in range(options.repeats)]
    return 1000 * statistics.median_low(each.cpu_seconds for each in runs) / seeds


def idle_hour() -> str:
    splits = ", ".join(str(key) for key in range(1, IDLE_RANGES))
    nodes = ", ".join(str(1 + number % NODES) for number in range(IDLE_RANGES))
    return ("statement ok\nCREATE TABLE t (k int PRIMARY KEY)\n\n"
            f"layout t split=({splits}) nodes=({nodes})\n\nsleep 3600s\n")


def fixed_costs(options: Options) -> Iterator[Line]:
    yield Line(f"start and stop {NODES} nodes", "ms",
               milliseconds_for_each_seed(options, "statement ok\nSELECT\n", CLUSTER_STARTS))
    yield Line(f"an idle hour with {IDLE_RANGES} ranges", "ms",
               milliseconds_for_each_seed(options, idle_hour(), 1))

"""Measures Orrery and its peer in one run, and prints both figures and their ratio."""

import argparse
import platform
import re
import sys
from pathlib import Path

from bench import campaign, corpus, growth, pgbench, simulator, table_growth, tpch
from bench.measure import CORES, BenchError
from bench.rows import HEADING, Options, Row

ROWS: dict[str, Row] = {
    "corpus": corpus.against_postgres,
    "campaign": campaign.against_sqlsmith,
    "cores": campaign.on_two_cores,
    "tpch": tpch.against_postgres,
    "tpch-load": tpch.loading,
    "tpch-nodes": tpch.on_eight_nodes,
    "pgbench": pgbench.against_postgres,
    "table-growth": table_growth.tenfold,
    "large-reads": table_growth.past_the_budget,
    "simulator": simulator.fixed_costs,
    "growth": growth.tenfold,
}


def hardware() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    load = Path("/proc/loadavg").read_text().split()[0]
    return f"{model[1] if model else platform.machine()}, {len(CORES)} cores, load {load}"


def main() -> int:
    parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"of {', '.join(ROWS)}; by default all")
    parser.add_argument("--corpus", type=Path, required=True, help="the folder of outside data")
    parser.add_argument("--repeats", type=int, default=3, help="runs to take the median of")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.rows if name not in ROWS]:
        parser.error(f"there is no row {unknown[0]}; ROWS takes {' '.join(ROWS)}")
    if arguments.repeats < 1:
        parser.error("REPEATS is at least 1")

    print(f"{hardware()}\n\n{HEADING}", flush=True)
    status = 0
    for name in arguments.rows or ROWS:
        print()
        try:
            for line in ROWS[name](Options(arguments.corpus, arguments.repeats)):
                print(line, flush=True)
        except BenchError as error:
            print(f"{name} was not measured: {error}", file=sys.stderr, flush=True)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""Compares the bytes that the two physical planners send between five nodes for a file's queries.

Exits with 1 if a result is wrong, or if the costed planner's streams carry more than half of what
the classic planner's do.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Iterable

NODES = 5
PLANNERS = ("classic", "costed")
MOST_SHARE = 0.5
KNOBS = {"batch-rows": 1024, "channel-depth": 4, "scan-page-rows": 4096, "best-plan-percent": 100}
MARK = "SET application_name = 'measured'"


@dataclass
class Traffic:
    stream_bytes: int = 0
    all_bytes: int = 0


def script_for(test_file: Path) -> tuple[str, int]:
    """The file's set-up, and then its queries under each planner. Also gives how many they are."""
    text = re.sub(r"(?m)^#.*\n", "", test_file.read_text(encoding="utf-8"))
    text = re.sub(r"(?m)^(load \S+) (\S+)$",
                  lambda load: f'{load[1]} "{(test_file.parent / load[2]).resolve()}"', text)
    records = [record.strip() for record in text.split("\n\n") if record.strip()]
    queries = [record for record in records if record.startswith("query")]

    # A `plan` has the pieces of every index be even, and on the nodes in order (TEST-27).
    script = [f"cluster nodes={NODES}", *(f"knob {name} {value}" for name, value in KNOBS.items()),
              *(record for record in records if record not in queries),
              "plan\nSELECT\n----\nn1 (gateway)\n  p1  values () = ()\n      to the result",
              "session client gateway=1", "on client\nstatement ok\nSET distsql = on"]
    for planner in PLANNERS:
        script.append(f"on client\nstatement ok\nSET distsql_planner = {planner}")
        for query in queries:
            script += [f"on client\nstatement ok\n{MARK}", f"on client\n{query}"]
    return "\n\n".join(script) + "\n", len(queries)


def traffic_of_queries(trace: Iterable[str]) -> list[Traffic]:
    """What was sent during each record that follows a mark."""
    measured: list[Traffic] = []
    current = Traffic()
    follows_mark = False
    for line in trace:
        if " record-started " in line:
            if follows_mark:
                measured.append(current := Traffic())
            follows_mark = MARK in line
        elif " record-finished " in line:
            current = Traffic()
        elif sent := re.search(r" (batch|message)-sent .*\bbytes=(\d+)", line):
            if sent[1] == "batch":
                current.stream_bytes += int(sent[2])
            else:
                current.all_bytes += int(sent[2])
    return measured


def measure(program: Path, script: str) -> list[Traffic]:
    with tempfile.TemporaryDirectory() as folder:
        test_file, trace_file = Path(folder) / "network.test", Path(folder) / "trace.txt"
        test_file.write_text(script, encoding="utf-8")
        run = subprocess.run([str(program), "test", str(test_file), "--trace", str(trace_file)],
                             capture_output=True, text=True, check=False)
        if run.returncode != 0:
            sys.exit(run.stdout + run.stderr)
        with trace_file.open(encoding="utf-8", errors="replace") as trace:
            return traffic_of_queries(trace)


def print_row(name: str, classic: Traffic, costed: Traffic) -> None:
    print(f"{name:<6}{classic.stream_bytes:>16,}{costed.stream_bytes:>16,}"
          f"{classic.all_bytes:>16,}{costed.all_bytes:>16,}")


def total_of(queries: list[Traffic]) -> Traffic:
    return Traffic(sum(query.stream_bytes for query in queries),
                   sum(query.all_bytes for query in queries))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="a test file, such as TPC-H's")
    built = Path(__file__).resolve().parent.parent / "build" / "orrery"
    parser.add_argument("--program", type=Path, default=Path(os.environ.get("ORRERY", built)))
    arguments = parser.parse_args()
    for path in (arguments.file, arguments.program):
        if not path.is_file():
            parser.error(f"{path} does not exist")

    script, count = script_for(arguments.file)
    measured = measure(arguments.program, script)
    classic, costed = total_of(measured[:count]), total_of(measured[count:])
    if len(measured) != len(PLANNERS) * count or classic.stream_bytes == 0:
        sys.exit("the file has no query that sends rows between nodes")

    print(f"{'':<6}{'bytes in streams':>32}{'bytes in all messages':>32}")
    print("query " + "".join(f"{planner:>16}" for planner in 2 * PLANNERS))
    for number in range(count):
        print_row(str(number + 1), measured[number], measured[count + number])
    print_row("total", classic, costed)
    share = costed.stream_bytes / classic.stream_bytes
    print(f"the costed planner sends {share:.1%} of the classic planner's stream bytes,"
          f" and {costed.all_bytes / classic.all_bytes:.1%} of all its bytes")
    sys.exit(share > MOST_SHARE)


if __name__ == "__main__":
    main()

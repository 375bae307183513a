"""Data and queries derived from TPC-H, at scale factor 0.1."""

import lzma
import re
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

from bench.measure import CLIENT_CORES, CORES, SERVER_CORES, BenchError, pinned, run
from bench.peer import postgres
from bench.rows import Line, Options, mean_of
from servers import ORRERY, POSTGRES_BIN, Cluster, Session, SqlError

SCALE = "sf0.1"
NOTICE = "Derived from TPC-H. These timings are not comparable to TPC Benchmark Results."
KNOBS = {"batch-rows": 1024, "channel-depth": 4, "scan-page-rows": 4096, "best-plan-percent": 100,
         "memory-budget": 64 << 20}


@dataclass(frozen=True)
class Workload:
    schema: Path
    tables: list[Path]  # CSV files with a header, each named after its table
    queries: list[Path]
    test_file: Path  # all of that, with PostgreSQL's results


@contextmanager
def unpacked(options: Options) -> Iterator[Workload]:
    print(NOTICE, flush=True)
    with tempfile.TemporaryDirectory(prefix="orrery-tpch-") as folder:
        tables = []
        for packed in options.corpus_files(f"tpch/{SCALE}/*.csv.xz"):
            tables.append(Path(folder) / packed.stem)
            tables[-1].write_bytes(lzma.decompress(packed.read_bytes()))
        yield Workload(options.corpus_files("tpch/schema.sql")[0], tables,
                       options.corpus_files("tpch/queries/*.sql"),
                       options.corpus_files(f"tpch/{SCALE}.test")[0])


@contextmanager
def both_servers() -> Iterator[tuple[str, str]]:
    """The URLs of an empty node and an empty peer."""
    with Cluster(0) as cluster, postgres() as peer:
        node = cluster.outsider("node").launch(prefix=pinned(SERVER_CORES)).await_ready()
        yield node.url, peer.url


def psql_seconds(url: str, *options: str | Path) -> float:
    return run(CLIENT_CORES, POSTGRES_BIN / "psql", "-Xq", "-v", "ON_ERROR_STOP=1", url,
               *options).seconds


def load(url: str, workload: Workload) -> float:
    """Gives the seconds of the COPY statements, which also fill the indexes."""
    psql_seconds(url, "-f", workload.schema)
    return psql_seconds(url, *(f"--command=\\copy {path.stem} from '{path}' csv header"
                               for path in workload.tables))


def loading(options: Options) -> Iterator[Line]:
    seconds = []
    with unpacked(options) as workload:
        counts = "SELECT " + ", ".join(f"(SELECT count(*) FROM {path.stem})"
                                       for path in workload.tables)
        for _ in range(options.repeats):
            with both_servers() as urls, Session(urls[0]) as ours, Session(urls[1]) as theirs:
                seconds.append([load(url, workload) for url in urls])
                if ours.query(counts) != theirs.query(counts):
                    raise BenchError("the two servers have loaded different numbers of rows")
    yield Line("TPC-H at 0.1, loading with COPY", "s", median(pair[0] for pair in seconds),
               median(pair[1] for pair in seconds), at_most=2)


def answer(session: Session, query: Path, repeats: int) -> tuple[list[list[str]], float]:
    """The rows, and the median of the milliseconds after one run that warms the caches."""
    text = query.read_text()
    milliseconds = []
    try:
        rows = session.query(text)
        for _ in range(repeats):
            before = time.perf_counter()
            session.query(text)
            milliseconds.append((time.perf_counter() - before) * 1000)
    except SqlError as error:
        raise BenchError(f"{query.name}: {error}") from error
    return rows, median(milliseconds)


def duckdb_milliseconds(workload: Workload, repeats: int) -> list[float]:
    """For each query, by the timer of its shell."""
    commands = ["SET threads = 1", workload.schema.read_text(),
                *(f"COPY {path.stem} FROM '{path}' (HEADER)" for path in workload.tables),
                "ANALYZE", ".timer on",
                *(query.read_text() for query in workload.queries for _ in range(1 + repeats))]
    with tempfile.NamedTemporaryFile("w") as script:
        script.writelines(f"{each}\n" if each[0] == "." else f"{each.strip().rstrip(';')};\n"
                          for each in commands)
        script.flush()
        output = run(SERVER_CORES, "duckdb", "-bail", "-c", f".read {script.name}").output
    times = [max(1.0, float(seconds) * 1000)
             for seconds in re.findall(r"^Run Time \(s\): real ([\d.]+)", output, re.MULTILINE)]
    if len(times) != len(workload.queries) * (1 + repeats):
        raise BenchError("DuckDB did not time every query")
    return [median(times[first + 1:first + 1 + repeats])
            for first in range(0, len(times), 1 + repeats)]


def against_postgres(options: Options) -> Iterator[Line]:
    lines = []
    with unpacked(options) as workload:
        with both_servers() as urls, Session(urls[0]) as ours, Session(urls[1]) as theirs:
            for url in urls:
                load(url, workload)
                psql_seconds(url, "-c", "VACUUM ANALYZE")
            for query in workload.queries:
                our_rows, our_time = answer(ours, query, options.repeats)
                their_rows, their_time = answer(theirs, query, options.repeats)
                if our_rows != their_rows:
                    raise BenchError(f"{query.name} has another result than on PostgreSQL")
                lines.append(Line(f"  {query.stem}", "ms", our_time, their_time, at_most=2))
                yield lines[-1]
        yield mean_of("TPC-H at 0.1, geometric mean", lines, at_most=0.67)
        if shutil.which("duckdb"):
            times = duckdb_milliseconds(workload, options.repeats)
            yield mean_of("  the same against DuckDB on one thread",
                          [replace(line, peer=peer) for line, peer in zip(lines, times)])


def script_for(workload: Workload, nodes: int) -> str:
    """The test file, on evenly cut ranges and with the knobs of a real node."""
    text = re.sub(r"(?m)^#.*\n", "", workload.test_file.read_text())
    for path in workload.tables:
        text = text.replace(f" {SCALE}/{path.name}", f' "{path}"')
    records = [record.strip() for record in text.split("\n\n") if record.strip()]
    queries = [record for record in records if record.startswith("query")]
    # A `plan` has the pieces of every index be even, and on the nodes in order (TEST-27).
    return "\n\n".join([
        f"cluster nodes={nodes} faults=none", *(f"knob {name} {n}" for name, n in KNOBS.items()),
        *(record for record in records if record not in queries),
        "plan\nSELECT\n----\nn1 (gateway)\n  p1  values () = ()\n      to the result",
        "session client gateway=1", "on client\nstatement ok\nSET distsql = auto",
        *(f"on client\n{query}" for query in queries)]) + "\n"


def virtual_milliseconds(workload: Workload, nodes: int) -> list[float]:
    """For each query. The run checks its result. Its whole trace would be too long to keep."""
    command = '"$0" test "$1" --trace /dev/stdout | grep -aE "^[^#]| record-(started|finished) "'
    with tempfile.NamedTemporaryFile("w", suffix=".test") as script:
        script.write(script_for(workload, nodes))
        script.flush()
        output = run(CORES, "bash", "-o", "pipefail", "-c", command, ORRERY, script.name).output
    spans = re.findall(r"([\d.]+)s n\d+ record-started record=query .*\n"
                       r"#\d+ ([\d.]+)s n\d+ record-finished ", output)
    if len(spans) != len(workload.queries):
        raise BenchError(f"the trace has {len(spans)} of {len(workload.queries)} queries")
    return [1000 * (float(end) - float(start)) for start, end in spans]


def on_eight_nodes(options: Options) -> Iterator[Line]:
    """Virtual time is the same in every run, so there are no repeats."""
    with unpacked(options) as workload:
        lines = [Line(f"  {query.stem}", "ms", eight, one) for query, eight, one in zip(
            workload.queries, virtual_milliseconds(workload, 8), virtual_milliseconds(workload, 1))]
    yield from lines
    yield mean_of("TPC-H in virtual time, 8 nodes against 1, mean", lines, at_most=0.25)
    yield Line("  the same in total", "ms", sum(line.orrery for line in lines),
               sum(line.peer or 0 for line in lines))

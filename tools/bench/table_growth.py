"""How the CPU time of statements on one real node grows with ten times the rows or tables."""

import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

from bench.measure import SERVER_CORES, BenchError, pinned
from bench.rows import Line, Options
from bench.tpch import psql_seconds
from servers import Cluster, Node, Session

FEWER_ROWS = 50_000
FEWER_TABLES = 100
FACTOR = 10
MOST_GROWTH = 12
STRIDE = 7919  # a prime, so that `shuffled` has each key once, in another order
ROWS_FOR_EACH_READ = 5_000_000  # so a small table is read more often
QUIET_SECONDS = 0.2
MOST_QUIET_CPU_SECONDS = 0.001

COUNT = "SELECT count(*) FROM t"
READS = {
    "scan": "SELECT count(*) FROM t WHERE note LIKE '%row%'",
    "sort": "SELECT count(*) FROM (SELECT note FROM t ORDER BY shuffled OFFSET 1) AS sorted",
    "join": "SELECT count(*) FROM t AS a JOIN t AS b ON a.k + 0 = b.shuffled",
}


def cpu_seconds(node: Node) -> float:
    """Of the thread that runs the engine and of those that sync, to the nanosecond."""
    assert node.process
    return sum(int(path.read_text().split()[0])
               for path in Path(f"/proc/{node.process.pid}/task").glob("*/schedstat")) / 1e9


def cpu_seconds_when_idle(node: Node) -> float:
    while True:
        before = cpu_seconds(node)
        time.sleep(QUIET_SECONDS)
        if cpu_seconds(node) - before < MOST_QUIET_CPU_SECONDS:
            return before


def check_count(session: Session, query: str, expected: int) -> None:
    rows = session.query(query)
    if rows != [[str(expected)]]:
        raise BenchError(f"{query} gave {rows} instead of {expected}")


def seconds_to_read(node: Node, session: Session, query: str, expected: int, times: int) -> float:
    before = cpu_seconds_when_idle(node)
    for _ in range(times):
        check_count(session, query, expected)
    return (cpu_seconds_when_idle(node) - before) / times


def seconds_to_write(node: Node, session: Session, write: Callable[[], object],
                     rows_left: int) -> float:
    """With a count right after it, and with whatever the commit left to be done."""
    before = cpu_seconds_when_idle(node)
    write()
    check_count(session, COUNT, rows_left)
    return cpu_seconds_when_idle(node) - before


def seconds_by_step(row_count: int) -> dict[str, float]:
    with Cluster(0) as cluster, tempfile.TemporaryDirectory() as folder:
        node = cluster.outsider("node").launch(prefix=pinned(SERVER_CORES)).await_ready()
        data = Path(folder) / "t.csv"
        data.write_text("".join(f"{k},{k * STRIDE % row_count},row {k}\n"
                                for k in range(row_count)))
        with node.connect() as session:
            session.query("CREATE TABLE t (k int PRIMARY KEY, shuffled int, note text)")
            copy = partial(psql_seconds, node.url, f"--command=\\copy t from '{data}' csv")
            seconds = {"load": seconds_to_write(node, session, copy, row_count)}
            session.query("VACUUM ANALYZE")
            for step, query in READS.items():
                seconds[step] = seconds_to_read(node, session, query, row_count - (step == "sort"),
                                                ROWS_FOR_EACH_READ // row_count)
            for step, statement, rows_left in (
                    ("index build", "CREATE INDEX ON t (shuffled)", row_count),
                    ("delete", "DELETE FROM t", 0)):
                session.query("VACUUM")
                seconds[step] = seconds_to_write(node, session, partial(session.query, statement),
                                                 rows_left)
            return seconds


def seconds_to_describe(table_count: int) -> float:
    """SYSTEM-2"""
    with Cluster(0) as cluster:
        node = cluster.outsider("node").launch(prefix=pinned(SERVER_CORES)).await_ready()
        node.sql("".join(f"CREATE TABLE t{i} (k int PRIMARY KEY, a int DEFAULT 1 CHECK (a > 0),"
                         f"b int UNIQUE REFERENCES t{i // 2});" for i in range(table_count)))
        before = cpu_seconds_when_idle(node)
        psql_seconds(node.url, "--command=\\d t0", "--command=\\dp")
        return cpu_seconds_when_idle(node) - before


def tenfold(options: Options) -> Iterator[Line]:
    """The peer is the smaller table."""
    runs = [(seconds_by_step(FACTOR * FEWER_ROWS), seconds_by_step(FEWER_ROWS))
            for _ in range(options.repeats)]
    for step in runs[0][0]:
        yield Line(f"{step}, {FACTOR * FEWER_ROWS:,} rows against {FEWER_ROWS:,}", "ms",
                   1000 * median(more[step] for more, _ in runs),
                   1000 * median(fewer[step] for _, fewer in runs), at_most=MOST_GROWTH)
    many, few = (median(seconds_to_describe(count) for _ in range(options.repeats))
                 for count in (FACTOR * FEWER_TABLES, FEWER_TABLES))
    yield Line(f"psql's \\d, {FACTOR * FEWER_TABLES:,} tables against {FEWER_TABLES:,}", "ms",
               1000 * many, 1000 * few, at_most=MOST_GROWTH)

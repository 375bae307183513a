"""How the CPU time of statements on one real node grows with ten times the rows or tables."""

import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

from bench.measure import SERVER_CORES, BenchError, pinned
from bench.peer import postgres
from bench.rows import Line, Options
from bench.tpch import psql_seconds
from servers import Cluster, Node, Session

FEWER_ROWS = 50_000
FEWER_ROWS_THAT_FIT = 200_000  # in the default budget, where ten times as many do not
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
LARGE_READS = READS | {
    "group": "SELECT sum(n) FROM (SELECT count(*) AS n FROM t GROUP BY shuffled) AS groups",
    "text group": "SELECT sum(n) FROM (SELECT count(*) AS n FROM t GROUP BY note) AS groups",
    "distinct": "SELECT count(*) FROM (SELECT DISTINCT shuffled FROM t) AS once",
    "intersect": "SELECT count(*) FROM (SELECT shuffled FROM t INTERSECT SELECT k FROM t) AS twice",
    "window": "SELECT count(place) FROM (SELECT rank() OVER (PARTITION BY k % 1000 "
              "ORDER BY shuffled) AS place FROM t) AS ranked",
}


def start_node(cluster: Cluster) -> tuple[Node, int]:
    """With the id of its process."""
    node = cluster.outsider("node").launch(prefix=pinned(SERVER_CORES)).await_ready()
    assert node.process
    return node, node.process.pid


def cpu_seconds(pid: int) -> float:
    """Of all its threads, to the nanosecond."""
    return sum(int(path.read_text().split()[0])
               for path in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9


def cpu_seconds_when_idle(pid: int) -> float:
    while True:
        before = cpu_seconds(pid)
        time.sleep(QUIET_SECONDS)
        if cpu_seconds(pid) - before < MOST_QUIET_CPU_SECONDS:
            return before


def check_count(session: Session, query: str, expected: int) -> None:
    rows = session.query(query)
    if rows != [[str(expected)]]:
        raise BenchError(f"{query} gave {rows} instead of {expected}")


def seconds_to_write(pid: int, session: Session, write: Callable[[], object],
                     rows_left: int) -> float:
    """With a count right after it, and with whatever the commit left to be done."""
    before = cpu_seconds_when_idle(pid)
    write()
    check_count(session, COUNT, rows_left)
    return cpu_seconds_when_idle(pid) - before


def seconds_to_load(pid: int, session: Session, url: str, row_count: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder) / "t.csv"
        data.write_text("".join(f"{k},{k * STRIDE % row_count},row {k}\n"
                                for k in range(row_count)))
        session.query("CREATE TABLE t (k int PRIMARY KEY, shuffled int, note text)")
        copy = partial(psql_seconds, url, f"--command=\\copy t from '{data}' csv")
        seconds = seconds_to_write(pid, session, copy, row_count)
    session.query("VACUUM ANALYZE")
    return seconds


def seconds_by_read(pid: int, session: Session, reads: dict[str, str],
                    row_count: int) -> dict[str, float]:
    seconds = {}
    times = ROWS_FOR_EACH_READ // row_count
    for step, query in reads.items():
        before = cpu_seconds_when_idle(pid)
        for _ in range(times):
            check_count(session, query, row_count - (step == "sort"))
        seconds[step] = (cpu_seconds_when_idle(pid) - before) / times
    return seconds


def seconds_by_step(row_count: int) -> dict[str, float]:
    with Cluster(0) as cluster:
        node, pid = start_node(cluster)
        with node.connect() as session:
            seconds = {"load": seconds_to_load(pid, session, node.url, row_count)}
            seconds |= seconds_by_read(pid, session, READS, row_count)
            for step, statement, rows_left in (
                    ("index build", "CREATE INDEX ON t (shuffled)", row_count),
                    ("delete", "DELETE FROM t", 0)):
                session.query("VACUUM")
                seconds[step] = seconds_to_write(pid, session, partial(session.query, statement),
                                                 rows_left)
            return seconds


def large_reads_on_node(row_count: int) -> dict[str, float]:
    with Cluster(0) as cluster:
        node, pid = start_node(cluster)
        with node.connect() as session:
            seconds_to_load(pid, session, node.url, row_count)
            return seconds_by_read(pid, session, LARGE_READS, row_count)


def large_reads_on_peer(row_count: int) -> dict[str, float]:
    with postgres() as peer, Session(peer.url) as session:
        pid = int(session.query("SELECT pg_backend_pid()")[0][0])
        seconds_to_load(pid, session, peer.url, row_count)
        return seconds_by_read(pid, session, LARGE_READS, row_count)


def seconds_to_describe(table_count: int) -> float:
    """SYSTEM-2"""
    with Cluster(0) as cluster:
        node, pid = start_node(cluster)
        node.sql("".join(f"CREATE TABLE t{i} (k int PRIMARY KEY, a int DEFAULT 1 CHECK (a > 0),"
                         f"b int UNIQUE REFERENCES t{i // 2});" for i in range(table_count)))
        before = cpu_seconds_when_idle(pid)
        psql_seconds(node.url, "--command=\\d t0", "--command=\\dp")
        return cpu_seconds_when_idle(pid) - before


def compare_sizes(options: Options, measure: Callable[[int], dict[str, float]], fewer_rows: int,
                  at_most: float | None, prefix: str = "") -> Iterator[Line]:
    """In place of a peer stands the smaller table."""
    runs = [(measure(FACTOR * fewer_rows), measure(fewer_rows)) for _ in range(options.repeats)]
    for step in runs[0][0]:
        yield Line(f"{prefix}{step}, {FACTOR * fewer_rows:,} rows against {fewer_rows:,}", "ms",
                   1000 * median(more[step] for more, _ in runs),
                   1000 * median(fewer[step] for _, fewer in runs), at_most)


def past_the_budget(options: Options) -> Iterator[Line]:
    yield from compare_sizes(options, large_reads_on_node, FEWER_ROWS_THAT_FIT, MOST_GROWTH)
    yield from compare_sizes(options, large_reads_on_peer, FEWER_ROWS_THAT_FIT, None, "peer's ")


def tenfold(options: Options) -> Iterator[Line]:
    yield from compare_sizes(options, seconds_by_step, FEWER_ROWS, MOST_GROWTH)
    many, few = (median(seconds_to_describe(count) for _ in range(options.repeats))
                 for count in (FACTOR * FEWER_TABLES, FEWER_TABLES))
    yield Line(f"psql's \\d, {FACTOR * FEWER_TABLES:,} tables against {FEWER_TABLES:,}", "ms",
               1000 * many, 1000 * few, at_most=MOST_GROWTH)

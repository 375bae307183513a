"""How the time of statements on one real node grows when their table has ten times the rows."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from bench.measure import SERVER_CORES, BenchError, pinned
from bench.rows import Line, Options
from bench.tpch import psql_seconds
from servers import Cluster, Session

FEWER_ROWS = 50_000
FACTOR = 10
MOST_GROWTH = 12
STRIDE = 7919  # a prime, so that `shuffled` has each key once, in another order

COUNT = "SELECT count(*) FROM t"
READS = {
    "scan": "SELECT count(*) FROM t WHERE note LIKE '%row%'",
    "sort": "SELECT count(*) FROM (SELECT note FROM t ORDER BY shuffled OFFSET 1) AS sorted",
    "join": "SELECT count(*) FROM t AS a JOIN t AS b ON a.k + 0 = b.shuffled",
}


def seconds_to_count(session: Session, statements: str, expected: int) -> float:
    before = time.perf_counter()
    rows = session.query(statements)
    seconds = time.perf_counter() - before
    if rows != [[str(expected)]]:
        raise BenchError(f"{statements} gave {rows} instead of {expected}")
    return seconds


def seconds_to_write(session: Session, statement: str, rows_left: int) -> float:
    """With a count, which has to get past whatever the commit left to be done."""
    before = time.perf_counter()
    session.query(statement)
    return time.perf_counter() - before + seconds_to_count(session, COUNT, rows_left)


def seconds_by_step(row_count: int) -> dict[str, float]:
    with Cluster(0) as cluster, tempfile.TemporaryDirectory() as folder:
        url = cluster.outsider("node").launch(prefix=pinned(SERVER_CORES)).await_ready().url
        data = Path(folder) / "t.csv"
        data.write_text("".join(f"{k},{k * STRIDE % row_count},row {k}\n"
                                for k in range(row_count)))
        with Session(url) as session:
            session.query("CREATE TABLE t (k int PRIMARY KEY, shuffled int, note text)")
            copying = psql_seconds(url, f"--command=\\copy t from '{data}' csv")
            seconds = {"load": copying + seconds_to_count(session, COUNT, row_count)}
            session.query("VACUUM ANALYZE")
            for step, query in READS.items():
                expected = row_count - (step == "sort")
                seconds[step] = median(seconds_to_count(session, query, expected) for _ in range(3))
            seconds["index build"] = seconds_to_write(session, "CREATE INDEX ON t (shuffled)",
                                                      row_count)
            session.query("VACUUM")
            seconds["delete"] = seconds_to_write(session, "DELETE FROM t", 0)
            return seconds


def tenfold(options: Options) -> Iterator[Line]:
    """The peer is the smaller table."""
    runs = [(seconds_by_step(FACTOR * FEWER_ROWS), seconds_by_step(FEWER_ROWS))
            for _ in range(options.repeats)]
    for step in runs[0][0]:
        yield Line(f"{step}, {FACTOR * FEWER_ROWS:,} rows against {FEWER_ROWS:,}", "ms",
                   1000 * median(more[step] for more, _ in runs),
                   1000 * median(fewer[step] for _, fewer in runs), at_most=MOST_GROWTH)

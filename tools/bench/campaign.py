"""The default campaign: against sqlsmith on PostgreSQL, and on two cores against one."""

import functools
import json
import shutil
import tempfile
from collections.abc import Iterator, Sequence

from bench.measure import CORES, SERVER_CORES, BenchError, Run, median_run, run
from bench.peer import Postgres, postgres
from bench.rows import Line, Options
from servers import ORRERY, Session

RUNS = 400
MOST_MEGABYTES = 200
SQLSMITH_SEEDS = (1, 2, 3)
SQLSMITH_QUERIES = 1000

# About what a campaign works on: a few small tables of the common types, with keys and indexes.
SQLSMITH_TABLES = """
CREATE TABLE a (k int PRIMARY KEY, n bigint, t text, b boolean);
CREATE TABLE b (k int PRIMARY KEY, a int REFERENCES a, d numeric, f float8, t text);
CREATE TABLE c (k int, s smallint, day date, at timestamp, PRIMARY KEY (k, s));
CREATE INDEX ON a (t);
CREATE INDEX ON b (a);
INSERT INTO a SELECT i, i * 7 % 5, chr(97 + i % 9), i % 3 = 0 FROM generate_series(1, 20) i;
INSERT INTO b SELECT i, 1 + i % 20, i / 4.0, i / 8.0, chr(97 + i % 5) FROM generate_series(1, 30) i;
INSERT INTO c SELECT i / 3, i % 3, date '2025-01-01' + i, timestamp '2025-01-01' + i * interval '1h'
    FROM generate_series(1, 10) i;
ANALYZE a, b, c
"""


def campaign(cores: Sequence[int]) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        return run(cores, ORRERY, "fuzz", "--seed", 1, "--runs", RUNS, "--jobs", len(cores),
                   "--out", folder, "--json")


@functools.cache
def on_one_core(repeats: int) -> Run:
    """Both rows want it."""
    return median_run(repeats, lambda: campaign(SERVER_CORES))


def statements_of(ran: Run) -> int:
    return int(json.loads(ran.output.splitlines()[-1])["statements"])


def prepare_for_sqlsmith(peer: Postgres) -> str:
    """It calls whatever functions it finds, so it gets no superuser. Gives the URL."""
    peer.sql(f"CREATE USER smith PASSWORD '{peer.password}'")
    peer.sql("CREATE DATABASE smith OWNER smith")
    url = peer.url_of("smith", "smith")
    with Session(url) as session:
        session.query(SQLSMITH_TABLES)
    return url


def sqlsmith_rates() -> tuple[float, float]:
    """Queries a second, valid or not, in wall time and in CPU time. Its start-up is left out."""
    if not shutil.which("sqlsmith"):
        raise BenchError("sqlsmith is missing; install Debian's package of that name")
    seconds = cpu_seconds = 0.0
    with postgres() as peer:
        command = ["sqlsmith", f"--target={prepare_for_sqlsmith(peer)}", "--exclude-catalog"]
        for seed in SQLSMITH_SEEDS:
            long, short = (peer.serve(*command, f"--seed={seed}", f"--max-queries={count}")
                           for count in (SQLSMITH_QUERIES + 1, 1))
            seconds += long.seconds - short.seconds
            cpu_seconds += long.cpu_seconds - short.cpu_seconds
    queries = SQLSMITH_QUERIES * len(SQLSMITH_SEEDS)
    return queries / seconds, queries / cpu_seconds


def against_sqlsmith(options: Options) -> Iterator[Line]:
    in_wall_time, in_cpu_time = sqlsmith_rates()
    ours = on_one_core(options.repeats)
    rate = statements_of(ours) / ours.cpu_seconds
    yield Line("checked statements, against sqlsmith's queries", "/s", rate, in_wall_time,
               at_least=15)
    yield Line("  the same with sqlsmith in CPU time", "/s", rate, in_cpu_time)
    yield Line("  its largest process, against the limit", "MB", ours.megabytes, MOST_MEGABYTES,
               at_most=1.0)


def on_two_cores(options: Options) -> Iterator[Line]:
    if len(CORES) < 2:
        raise BenchError("there is only one core")
    one = on_one_core(options.repeats)
    two = median_run(options.repeats, lambda: campaign(CORES[-2:]))
    yield Line("checked statements, on two cores against one", "/s",
               statements_of(two) / two.seconds, statements_of(one) / one.seconds, at_least=1.8)

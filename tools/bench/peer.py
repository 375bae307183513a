"""The peer: a throw-away PostgreSQL 15 on loopback, durable, and pinned to one core.

    with postgres() as peer:
        peer.sql("CREATE TABLE t (k int PRIMARY KEY)")
"""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from bench.measure import CLIENT_CORES, SERVER_CORES, BenchError, Run, pinned, run
from servers import Session

WITH_POSTGRES = Path(__file__).resolve().parent.parent / "with_postgres.sh"

SETTINGS = """
fsync = on
full_page_writes = on
synchronous_commit = on
shared_buffers = 1GB
work_mem = 64MB
max_wal_size = 4GB
autovacuum = on
jit = off
max_parallel_workers_per_gather = 0
max_parallel_maintenance_workers = 0
"""


@dataclass(frozen=True)
class Postgres:
    port: int
    password: str

    def url_of(self, user: str, database: str) -> str:
        """Every user has the one password."""
        return f"postgresql://{user}:{self.password}@127.0.0.1:{self.port}/{database}"

    @property
    def url(self) -> str:
        """Of the superuser."""
        return self.url_of("postgres", "postgres")

    def sql(self, statements: str) -> list[list[str]]:
        with Session(self.url) as session:
            return session.query(statements)

    def cpu_seconds(self) -> float:
        """Of the sessions that have ended."""
        postmaster = self.sql("SELECT split_part(pg_read_file('postmaster.pid'), E'\\n', 1)")[0][0]
        status = Path(f"/proc/{postmaster}/stat").read_text().rpartition(")")[2].split()
        return (int(status[13]) + int(status[14])) / os.sysconf("SC_CLK_TCK")

    def serve(self, *client: str | int | Path) -> Run:
        """Runs a client on the other cores. The CPU time is its own and its sessions'."""
        before = self.cpu_seconds()
        ran = run(CLIENT_CORES, *client)
        return replace(ran, cpu_seconds=ran.cpu_seconds + self.cpu_seconds() - before)


@contextmanager
def postgres() -> Iterator[Postgres]:
    """The server lasts until the command that stands in for its clients has read all its input."""
    command = [*pinned(SERVER_CORES), str(WITH_POSTGRES),
               "sh", "-c", 'echo "$PGPORT $PGPASSWORD" && cat']
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
                          env={**os.environ, "POSTGRES_SETTINGS": SETTINGS}) as holder:
        assert holder.stdout
        if not (words := holder.stdout.readline().split()):
            raise BenchError("PostgreSQL did not start")
        yield Postgres(int(words[0]), words[1])

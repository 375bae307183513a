"""pgbench on one real node and on the peer."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import median

from bench.measure import CLIENT_CORES, SERVER_CORES, BenchError, pinned, run
from bench.peer import postgres
from bench.rows import Line, Options
from servers import POSTGRES_BIN, Cluster

PGBENCH = POSTGRES_BIN / "pgbench"
SCALE = 10
CLIENTS = 8
SECONDS = 5


@contextmanager
def real_node() -> Iterator[str]:
    """Gives its URL. The peer offers no TLS, so the node's is not used."""
    with Cluster(0) as cluster:
        node = cluster.outsider("n1").launch(prefix=pinned(SERVER_CORES)).await_ready()
        yield node.url + "?sslmode=disable"


def rate(url: str, *options: str) -> float:
    """A transaction that fails to serialize is tried until it commits."""
    ran = run(CLIENT_CORES, PGBENCH, "--no-vacuum", f"--client={CLIENTS}", f"--time={SECONDS}",
              "--max-tries=0", *options, url)
    if not (found := re.search(r"^tps = ([\d.]+)", ran.output, re.MULTILINE)):
        raise BenchError(f"pgbench gave no rate\n{ran.output}")
    return float(found[1])


def figures(url: str, repeats: int) -> tuple[float, float, float]:
    """The keys are made first, so that the load maintains them on both servers."""
    def initialize(steps: str) -> float:
        return run(CLIENT_CORES, PGBENCH, "--initialize", "--quiet", f"--scale={SCALE}",
                   f"--init-steps={steps}", url).seconds

    initialize("tp")
    loading = initialize("g")
    initialize("v")
    reading = [rate(url, "--select-only", "--protocol=prepared") for _ in range(repeats)]
    return loading, median(reading), median(rate(url) for _ in range(repeats))


def against_postgres(options: Options) -> Iterator[Line]:
    with real_node() as url:
        ours = figures(url, options.repeats)
    with postgres() as peer:
        peer.sql("ALTER ROLE postgres SET default_transaction_isolation = serializable")
        theirs = figures(peer.url, options.repeats)
    yield Line("pgbench, loading with COPY", "s", ours[0], theirs[0], at_most=2.0)
    yield Line("pgbench, select-only", "tps", ours[1], theirs[1], at_least=1.0)
    yield Line("pgbench, default script", "tps", ours[2], theirs[2], at_least=0.5)

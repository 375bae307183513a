"""Real nodes and clusters on loopback, for tests and benchmarks. Each stops what it started.

    with Cluster(3) as cluster:
        cluster.nodes[0].sql("CREATE TABLE t (k int PRIMARY KEY)")
"""

import ctypes
import os
import select
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

ORRERY = os.path.abspath(os.environ.get("ORRERY", "build/orrery"))
POSTGRES_BIN = Path("/usr/lib/postgresql/15/bin")
PASSWORD = "test-password"
PATIENCE_SECONDS = 60


def wait_until(holds: Callable[[], object], what: str, seconds: float = PATIENCE_SECONDS) -> None:
    deadline = time.monotonic() + seconds
    while not holds():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.05)


def load_libpq() -> ctypes.CDLL:
    library = ctypes.CDLL("libpq.so.5")
    handle, text, number = ctypes.c_void_p, ctypes.c_char_p, ctypes.c_int
    signatures: list[tuple[str, Any, list[Any]]] = [
        ("PQconnectdb", handle, [text]), ("PQstatus", number, [handle]),
        ("PQerrorMessage", text, [handle]), ("PQfinish", None, [handle]),
        ("PQexec", handle, [handle, text]), ("PQresultErrorField", text, [handle, number]),
        ("PQntuples", number, [handle]), ("PQnfields", number, [handle]),
        ("PQgetvalue", text, [handle, number, number]), ("PQclear", None, [handle])]
    for name, result, arguments in signatures:
        getattr(library, name).restype = result
        getattr(library, name).argtypes = arguments
    return library


LIBPQ = load_libpq()


class SqlError(Exception):
    def __init__(self, sqlstate: str, message: str) -> None:
        super().__init__(f"{sqlstate}: {message}")
        self.sqlstate = sqlstate


class Session:
    """A connection through libpq, for what must outlast one call of psql."""

    def __init__(self, url: str) -> None:
        self.handle = LIBPQ.PQconnectdb(url.encode())
        if LIBPQ.PQstatus(self.handle) != 0:
            message = LIBPQ.PQerrorMessage(self.handle).decode()
            self.close()
            raise SqlError("08001", message)

    def query(self, statements: str) -> list[list[str]]:
        """The rows of the last statement. A lost connection is 08006."""
        result = LIBPQ.PQexec(self.handle, statements.encode())
        sqlstate = LIBPQ.PQresultErrorField(result, ord("C")) or b"08006"
        rows = [[LIBPQ.PQgetvalue(result, row, column).decode()
                 for column in range(LIBPQ.PQnfields(result))]
                for row in range(LIBPQ.PQntuples(result))]
        LIBPQ.PQclear(result)
        if message := LIBPQ.PQerrorMessage(self.handle):
            raise SqlError(sqlstate.decode(), message.decode())
        return rows

    def close(self) -> None:
        LIBPQ.PQfinish(self.handle)
        self.handle = None

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()


class Node:
    """An `orrery start` on one store, which can be started and stopped many times."""

    def __init__(self, store: Path, password: str | None = PASSWORD) -> None:
        """With no password, the node generates one."""
        self.store = store
        self.password = password
        self.log_path = store.with_name(store.name + ".log")
        self.process: subprocess.Popen[bytes] | None = None
        self.host = "127.0.0.1"
        self.port = 0

    def launch(self, *options: str, prefix: Sequence[str] = ()) -> "Node":
        """Does not wait. The first start picks a free port, and later ones keep it."""
        environment = {name: value for name, value in os.environ.items()
                       if name != "ORRERY_PASSWORD"}
        if self.password is not None:
            environment["ORRERY_PASSWORD"] = self.password
        listen = [] if self.port or "--listen" in options else ["--listen", "127.0.0.1:0"]
        with self.log_path.open("ab") as log:
            self.process = subprocess.Popen(
                [*prefix, ORRERY, "start", "--store", str(self.store), *listen, *options],
                stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=log, env=environment)
        return self

    def await_ready(self) -> "Node":
        assert self.process and self.process.stdout
        has_output = select.select([self.process.stdout], [], [], PATIENCE_SECONDS)[0]
        line = self.process.stdout.readline().decode() if has_output else ""
        if not line.startswith("ready: "):
            self.kill()
            raise RuntimeError(f"{self.store} did not start:\n{self.log()}")
        url = urlsplit(line.split()[1])
        assert url.hostname and url.port
        self.host, self.port = url.hostname, url.port
        return self

    def start(self, *options: str) -> "Node":
        return self.launch(*options).await_ready()

    def send(self, number: signal.Signals) -> None:
        assert self.process
        self.process.send_signal(number)

    def wait(self) -> int:
        """For the process to end. Gives its status."""
        assert self.process
        self.process.communicate(timeout=PATIENCE_SECONDS)
        status, self.process = self.process.returncode, None
        return status

    def stop(self) -> int:
        self.send(signal.SIGTERM)
        return self.wait()

    def kill(self) -> None:
        if self.process:
            self.send(signal.SIGKILL)
            self.wait()

    def statistics(self) -> list[str]:
        """The fields of /proc/PID/stat, from the third."""
        assert self.process
        return Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()

    def cpu_seconds(self) -> float:
        return sum(map(int, self.statistics()[11:13])) / os.sysconf("SC_CLK_TCK")

    def resident_bytes(self) -> int:
        return int(self.statistics()[21]) * os.sysconf("SC_PAGE_SIZE")

    def is_idle(self) -> bool:
        before = self.cpu_seconds()
        time.sleep(0.5)
        return self.cpu_seconds() - before < 0.03

    def log(self) -> str:
        """Of all its runs."""
        return self.log_path.read_text(errors="replace")

    def await_log(self, text: str) -> None:
        wait_until(lambda: text in self.log(), f"{text!r} in {self.log_path}")

    @property
    def address(self) -> str:
        return f"{self.host}:{self.port}"

    @property
    def url(self) -> str:
        """Of the superuser, with the password."""
        password = self.password or (self.store / "password").read_text().strip()
        return f"postgresql://orrery:{password}@{self.address}/orrery"

    def connect(self) -> Session:
        return Session(self.url)

    def joining(self) -> list[str]:
        """The options with which another node joins this one."""
        return ["--join", self.address, "--cluster-key", str(self.store / "cluster.key")]

    def psql(self, *arguments: str, url: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [POSTGRES_BIN / "psql", "-XqAtw", "-v", "ON_ERROR_STOP=1", url or self.url, *arguments],
            stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=PATIENCE_SECONDS)

    def sql(self, statements: str) -> str:
        """What psql prints, a row on each line with `|` between columns. They must succeed."""
        result = self.psql("-c", statements)
        if result.returncode != 0:
            raise RuntimeError(f"{statements}: {result.stderr}\n{self.log()}")
        return result.stdout.strip()


class Cluster:
    """Nodes in a temporary folder. The first founds the cluster, and the others join it."""

    def __init__(self, size: int = 1, options: Sequence[str] = ()) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="orrery-"))
        self.options = options
        self.nodes: list[Node] = []
        self.outsiders: list[Node] = []
        try:
            for _ in range(size):
                self.grow()
        except BaseException:
            self.close()
            raise

    def grow(self) -> Node:
        joining = self.nodes[0].joining() if self.nodes else []
        self.nodes.append(Node(self.folder / f"n{len(self.nodes) + 1}"))
        return self.nodes[-1].start(*joining, *self.options)

    def outsider(self, name: str, password: str | None = PASSWORD) -> Node:
        """A node that is not started, and that ends with the cluster."""
        self.outsiders.append(Node(self.folder / name, password))
        return self.outsiders[-1]

    def close(self) -> None:
        """Fails if a node has ended by itself and nobody has waited for it."""
        ended = [f"{node.store.name} ended by itself:\n{node.log()}"
                 for node in self.nodes + self.outsiders
                 if node.process and node.process.poll() is not None]
        for node in self.nodes + self.outsiders:
            node.kill()
        shutil.rmtree(self.folder)
        if ended:
            raise RuntimeError("\n".join(ended))

    def __enter__(self) -> "Cluster":
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

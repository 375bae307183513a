"""Makes PostgreSQL look like a half-finished engine, for tests. It listens on loopback.

    with LimitedProxy(port_of_postgresql) as proxy:
        run(["orrery", "conform", f"host=127.0.0.1 port={proxy.port}"])

It allows only simple queries, integers and text, with no CREATE DATABASE, CREATE SCHEMA or
pg_catalog, and refuses the rest with 0A000. Log-in is the server's.
"""

import re
import socket
import struct
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from io import BufferedReader

ENCRYPTION_REQUESTS = (80877103, 80877104)
ALLOWED_TYPE_OIDS = (20, 21, 23, 25)
STRING = re.compile(r"'[^']*'")
REFUSED_SQL = {
    "database": r"\bCREATE\s+DATABASE\b",
    "schema": r"\bCREATE\s+SCHEMA\b",
    "catalog": r"\b(pg_\w+|information_schema|reg(class|type|proc|role|namespace)|oid)\b",
    "types": r"\b(bool(ean)?|numeric|decimal|real|double|float[48]?|(var|bp)?char(acter)?|bytea"
             r"|date|time(stamp)?(tz)?|interval|uuid|array|smallint|bigint|int[28])\b|\[\s*\]",
}
ALL_LIMITS = frozenset({*REFUSED_SQL, "extended"})


class HangUp(Exception):
    """From an interceptor: the proxy drops that connection."""


# Gives the SQL to send on in place of a query's, or None to swallow it and never answer.
Interceptor = Callable[[str], str | None]


def message(kind: bytes, body: bytes) -> bytes:
    return kind + struct.pack("!i", len(body) + 4) + body


def read_sized(stream: BufferedReader) -> bytes:
    header = stream.read(4)
    if len(header) < 4:
        raise HangUp
    return stream.read(struct.unpack("!i", header)[0] - 4)


def messages(stream: BufferedReader) -> Iterator[tuple[bytes, bytes]]:
    while kind := stream.read(1):
        yield kind, read_sized(stream)


def refusal(what: str) -> bytes:
    """A query that fails on the server, so that an open transaction fails with it."""
    sql = f"DO $$BEGIN RAISE feature_not_supported USING MESSAGE = 'no support for {what}'; END$$"
    return message(b"Q", sql.encode() + b"\0")


def column_types(description: bytes) -> Iterator[int]:
    position = 2
    while position < len(description):
        position = description.index(b"\0", position) + 1
        yield struct.unpack_from("!I", description, position + 6)[0]
        position += 18


class LimitedProxy:
    def __init__(self, server_port: int, limits: frozenset[str] = ALL_LIMITS,
                 intercept: Interceptor = lambda sql: sql) -> None:
        """`limits` may also hold "simple", to refuse simple queries."""
        self.server_port = server_port
        self.limits = limits
        self.intercept = intercept
        self.is_down = False  # hangs up on every new connection
        self.sockets: set[socket.socket] = set()
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port: int = self.listener.getsockname()[1]
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self) -> None:
        with suppress(OSError):
            while True:
                client = self.listener.accept()[0]
                threading.Thread(target=self.serve, args=[client], daemon=True).start()

    def serve(self, client: socket.socket) -> None:
        with client, socket.create_connection(("127.0.0.1", self.server_port)) as server:
            pair = {client, server}
            self.sockets |= pair
            for end in pair:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            replies = threading.Thread(target=self.pass_replies, args=[server, client], daemon=True)
            replies.start()
            with suppress(OSError, HangUp), client.makefile("rb") as stream:
                if not self.is_down:
                    self.pass_requests(stream, client, server)
            self.cut(pair)
            replies.join()
            self.sockets -= pair

    def pass_requests(self, stream: BufferedReader, client: socket.socket,
                      server: socket.socket) -> None:
        while struct.unpack_from("!i", start_up := read_sized(stream))[0] in ENCRYPTION_REQUESTS:
            client.sendall(b"N")
        server.sendall(message(b"", start_up))
        for kind, body in messages(stream):
            if kind == b"Q":
                server.sendall(self.vet_query(body[:-1].decode(errors="surrogateescape")))
            elif "extended" not in self.limits or kind not in b"PBDECHSF":
                server.sendall(message(kind, body))
            elif kind in b"SF":
                server.sendall(refusal("the extended protocol"))

    def vet_query(self, asked: str) -> bytes:
        if "simple" in self.limits:
            return refusal("simple queries")
        for limit, pattern in REFUSED_SQL.items():
            if limit in self.limits and re.search(pattern, STRING.sub("", asked), re.IGNORECASE):
                return refusal(limit)
        sql = self.intercept(asked)
        return b"" if sql is None else message(b"Q", sql.encode(errors="surrogateescape") + b"\0")

    def pass_replies(self, server: socket.socket, client: socket.socket) -> None:
        is_refusing = False
        with suppress(OSError, HangUp), server.makefile("rb") as stream:
            for kind, body in messages(stream):
                if kind == b"T" and "types" in self.limits and not is_refusing:
                    is_refusing = any(oid not in ALLOWED_TYPE_OIDS for oid in column_types(body))
                if kind == b"Z" and is_refusing:
                    client.sendall(message(b"E", b"SERROR\0C0A000\0Mno support for types\0\0"))
                    is_refusing = False
                if not is_refusing:
                    client.sendall(message(kind, body))
        self.cut({client})

    @staticmethod
    def cut(sockets: set[socket.socket]) -> None:
        for end in list(sockets):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def crash(self) -> None:
        """Drops every connection, and takes none until `is_down` is cleared."""
        self.is_down = True
        self.cut(self.sockets)

    def __enter__(self) -> "LimitedProxy":
        return self

    def __exit__(self, *failure: object) -> None:
        self.cut({self.listener, *self.sockets})
        self.listener.close()

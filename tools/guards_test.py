"""What one client of a real node cannot do to the others. See spec/guards.md."""

import base64
import contextlib
import hashlib
import hmac
import os
import random
import select
import socket
import struct
import subprocess
import time
import unittest

from servers import ORRERY, PASSWORD, Cluster, Session, SqlError, wait_until

MIB = 1 << 20
ANN = f"CREATE ROLE ann LOGIN PASSWORD '{PASSWORD}'"


def packet(body):
    return struct.pack("!I", len(body) + 4) + body


class RawClient:
    """Speaks the protocol itself, so that it can send anything, and need not wait for replies."""

    def __init__(self, node):
        self.node = node
        self.socket = socket.create_connection((node.host, node.port), 120)

    def send(self, kind, body):
        self.socket.sendall(kind + packet(body))

    def take(self, size):
        data = b""
        while len(data) < size:
            if not (part := self.socket.recv(size - len(data))):
                raise EOFError
            data += part
        return data

    def receive(self):
        kind, length = struct.unpack("!cI", self.take(5))
        return kind, self.take(length - 4)

    def log_in(self, user):
        self.socket.sendall(packet(b"\0\3\0\0user\0%s\0database\0orrery\0\0" % user.encode()))
        self.receive()
        first = b"n=,r=nonce"
        self.send(b"p", b"SCRAM-SHA-256\0" + struct.pack("!I", len(first) + 3) + b"n,," + first)
        challenge = self.receive()[1][4:]
        nonce, salt, rounds = (part[2:] for part in challenge.split(b","))
        salted = hashlib.pbkdf2_hmac("sha256", PASSWORD.encode(), base64.b64decode(salt),
                                     int(rounds))
        key = hmac.digest(salted, b"Client Key", "sha256")
        final = b"c=biws,r=" + nonce
        signature = hmac.digest(hashlib.sha256(key).digest(),
                                b",".join([first, challenge, final]), "sha256")
        proof = bytes(a ^ b for a, b in zip(key, signature))
        self.send(b"p", final + b",p=" + base64.b64encode(proof))
        while (message := self.receive())[0] != b"Z":
            if message[0] == b"K":
                self.key = message[1]
        return self

    def start(self, sql):
        self.send(b"Q", sql.encode() + b"\0")

    def has_reply(self):
        return bool(select.select([self.socket], [], [], 0)[0])

    def outcome(self):
        """The SQLSTATE of what it has started."""
        sqlstate = "00000"
        while (message := self.receive())[0] != b"Z":
            if message[0] == b"E":
                fields = {field[:1]: field[1:] for field in message[1].split(b"\0")}
                sqlstate = fields[b"C"].decode()
                if fields[b"V"] == b"FATAL":
                    break
        return sqlstate

    def run(self, sql):
        self.start(sql)
        return self.outcome()

    def cancel(self):
        with socket.create_connection((self.node.host, self.node.port), 120) as canceller:
            canceller.sendall(packet(struct.pack("!I", 80877102) + self.key))
            canceller.recv(1)


class GuardTest(unittest.TestCase):
    """One node, with a bystander whose writes must go on."""

    options = ()

    @classmethod
    def setUpClass(cls):
        cls.cluster = cls.enterClassContext(Cluster(1, cls.options))
        cls.node = cls.cluster.nodes[0]
        cls.bystander = cls.enterClassContext(cls.node.connect())
        cls.bystander.query(f"CREATE TABLE visits (n int); {ANN}")

    def assert_others_go_on(self):
        self.assertEqual(self.bystander.query("INSERT INTO visits VALUES (1) RETURNING n"), [["1"]])

    def tearDown(self):
        self.assert_others_go_on()

    def dial(self):
        client = RawClient(self.node)
        self.addCleanup(client.socket.close)
        return client

    def log_in(self, user="ann"):
        return self.dial().log_in(user)

    def url_of(self, user, password=PASSWORD):
        return f"postgresql://{user}:{password}@{self.node.address}/orrery"


class StrangerTest(GuardTest):
    """GUARD-9"""

    def test_a_wrong_password(self):
        for user in "orrery", "ann", "nobody":
            self.assertRaisesRegex(SqlError, "password authentication failed", Session,
                                   self.url_of(user, "wrong"))

    def test_random_bytes(self):
        for seed in range(20):
            client = self.log_in() if seed % 2 else self.dial()
            try:
                client.socket.sendall(random.Random(seed).randbytes(20000))
                client.socket.shutdown(socket.SHUT_WR)
                while client.socket.recv(4096):
                    continue
            except OSError as error:
                self.assertNotIsInstance(error, TimeoutError)
            self.assert_others_go_on()

    def test_a_huge_length(self):
        client = self.dial()
        client.socket.sendall(b"\x7f\xff\xff\xff")
        self.assertEqual(client.outcome(), "08P01")
        for length in 64 * MIB + 1, 2**32 - 1:
            client = self.log_in()
            client.socket.sendall(b"Q" + struct.pack("!I", length))
            self.assertEqual(client.outcome(), "54000")

    def test_a_client_that_stops_reading(self):
        client = self.log_in()
        memory = self.node.resident_bytes()
        client.start("SELECT repeat('x', 1000) FROM generate_series(1, 2000000000)")
        wait_until(client.has_reply, "rows")
        wait_until(self.node.is_idle, "the query to wait for its client")
        self.assert_others_go_on()
        self.assertLess(self.node.resident_bytes(), memory + 64 * MIB)
        client.cancel()
        self.assertEqual(client.outcome(), "57014")

    def test_the_limits_on_a_statement(self):
        client = self.log_in()
        for sqlstate, sql in [("54000", "SELECT 1" + " " * (16 * MIB)),
                              ("54001", "SELECT " + "(" * 100000 + "1" + ")" * 100000),
                              ("54001", "SELECT 1" + "+1" * 100000),
                              ("54001", "SELECT " + "(SELECT " * 2000 + "1" + ")" * 2000),
                              ("54000", "SELECT repeat('xx', 1000000000)"),
                              ("53200", "SET memory_limit = '1MB'; "
                                        "SELECT array_agg(g) FROM generate_series(1, 9999999) g")]:
            with self.subTest(sql=sql[:40]):
                self.assertEqual(client.run(sql), sqlstate)
                self.assertEqual(client.run("SELECT 1"), "00000")


class OrdinaryUserTest(GuardTest):
    def test_what_is_not_granted(self):
        """GUARD-10"""
        client = self.log_in()
        for sql in ["SELECT * FROM visits", "INSERT INTO visits VALUES (1)", "DROP TABLE visits",
                    "COPY visits TO STDOUT", "COPY visits FROM STDIN", "LOCK visits",
                    "SET ROLE orrery", "ALTER ROLE ann SUPERUSER", "ALTER ROLE orrery PASSWORD 'x'",
                    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename <> 'ann'",
                    "SELECT orrery_split('visits', '1')", "SELECT orrery_merge('visits', '1')",
                    "SELECT orrery_move('visits', '1', 1)", "SELECT orrery_scatter('visits', 2)"]:
            with self.subTest(sql=sql):
                self.assertEqual(client.run(f"BEGIN; {sql}"), "42501")
                client.run("ROLLBACK")

    def test_secrets_are_in_no_system_relation(self):
        """GUARD-10"""
        self.bystander.query("PREPARE p AS SELECT 'confidential' FROM visits")
        self.bystander.query("SELECT 'confidential' FROM visits")
        ann = self.enterContext(Session(self.url_of("ann")))
        names = ann.query("SELECT oid::regclass FROM pg_class WHERE relkind IN ('r', 'v')")
        self.assertIn(["pg_stat_activity"], names)
        seen = ""
        for name, in names:
            try:
                seen += str(ann.query(f"SELECT * FROM {name}"))
            except SqlError as error:
                self.assertEqual(error.sqlstate, "42501")
        self.assertIn("<insufficient privilege>", seen)
        self.assertNotIn("confidential", seen)
        self.assertNotIn("SCRAM-SHA-256$", seen)

    def test_not_even_a_superuser_reaches_files(self):
        """GUARD-11"""
        client = self.log_in("orrery")
        path = self.cluster.folder / "written"
        key = self.node.store / "cluster.key"
        self.bystander.query("CREATE TABLE lines (line text)")
        for sql in [f"COPY visits TO '{path}'", f"COPY lines FROM '{key}'",
                    f"COPY visits TO PROGRAM 'touch {path}'",
                    f"COPY lines FROM PROGRAM 'cat {key}'",
                    f"SELECT pg_read_file('{key}')", f"SELECT lo_import('{key}')",
                    f"SELECT lo_export(1, '{path}')", f"SELECT pg_ls_dir('{key.parent}')",
                    f"LOAD '{key}'", f"CREATE TABLESPACE s LOCATION '{path}'",
                    "ALTER SYSTEM SET port = 1", f"SET TimeZone = '{key}'"]:
            with self.subTest(sql=sql):
                self.assertIn(client.run(sql), ["0A000", "42501", "42883", "22023"])
        self.assertFalse(path.exists())
        self.assertEqual(self.bystander.query("SELECT * FROM lines"), [])

    def test_faults_and_bugs_cannot_be_turned_on(self):
        """SERVER-9"""
        store = self.cluster.folder / "refused"
        for option in ["--bug", "K07"], ["--faults", "heavy"], ["--knob", "batch-rows=1"]:
            result = subprocess.run([ORRERY, "start", "--store", store, *option],
                                    capture_output=True, timeout=60)
            self.assertEqual(result.returncode, 2)
        pipes = self.cluster.folder / "fiu"
        node = self.cluster.outsider("faulty")
        node.launch(prefix=["env", "FIU_ENABLE=enable name=*", f"FIU_CTRL_FIFO={pipes}"])
        node.await_ready().sql("CREATE TABLE t (k int PRIMARY KEY); INSERT INTO t VALUES (1)")
        self.assertEqual(node.sql("SET memory_budget = '64kB'; SELECT count(DISTINCT g) "
                                  "FROM generate_series(1, 50000) g"), "50000")
        self.assertIn("syntax error", node.psql("-c", "crash n1").stderr)
        self.assertEqual(list(self.cluster.folder.glob("fiu*")), [])


class LongQueryTest(GuardTest):
    def await_work(self, client, sql, seconds):
        before = self.node.cpu_seconds()
        client.start(sql)
        wait_until(lambda: client.has_reply() or self.node.cpu_seconds() > before + seconds,
                   sql[:80])

    def test_each_lets_others_write_and_can_be_cancelled(self):
        """GUARD-1. Time is the node's own, since the machine may be busy."""
        client = self.log_in()
        series = "FROM generate_series(1, 2000000000) g"
        for sql in [f"SELECT count(*) {series}",
                    f"SELECT count(*) {series}, generate_series(1, 1000) h WHERE g - h = -g",
                    f"SELECT g {series} ORDER BY -g OFFSET 2000000000",
                    f"SELECT count(sqrt(g * 1e130000)) {series}",
                    f"SELECT count(md5(repeat('a', 900000) || g)) {series}",
                    "SELECT repeat('a', 9000000) ~ '(a|b|aa)*a{200}c'",
                    "SELECT repeat('a', 9000000) ~ 'a{250}[bc]'",
                    "SELECT repeat('a', 9000000) LIKE '%' || repeat('a', 100000) || 'b'",
                    "WITH RECURSIVE r AS (SELECT 1 UNION ALL TABLE r) SELECT count(*) FROM r"]:
            with self.subTest(sql=sql):
                self.await_work(client, sql, 0.1)
                before = self.node.cpu_seconds()
                self.assert_others_go_on()
                self.assertFalse(client.has_reply())
                client.cancel()
                self.assertEqual(client.outcome(), "57014")
                self.assertLess(self.node.cpu_seconds(), before + 2)

    def test_so_does_a_long_text(self):
        """GUARD-2, GUARD-3: the error at its end would show that it was parsed before the write."""
        client = self.log_in()
        self.await_work(client, "SELECT 1 IN (" + "1," * 500000 + "1); LISTEN x", 0.05)
        self.bystander.query("SELECT 1")
        self.assertFalse(client.has_reply())
        self.assertEqual(client.outcome(), "0A000")
        self.await_work(client, "SELECT 1 IN (" + "1," * 500000 + "1)", 0.05)
        client.cancel()
        self.assertEqual(client.outcome(), "57014")
        self.assertEqual(client.run("SELECT 1 IN (" + "1," * 50000 + "1)"), "00000")


class MemoryTest(GuardTest):
    options = ("--max-memory", "128MB")

    def test_queries_that_fit_one_by_one_do_not_fit_together(self):
        """GUARD-4, GUARD-6"""
        sql = "SELECT cardinality(array_agg(repeat('x', 100))) FROM generate_series(1, 150000)"
        clients = [self.log_in() for _ in range(24)]
        self.assertEqual(clients[0].run(sql), "00000")
        for client in clients:
            client.start(sql)
        self.assert_others_go_on()
        self.assertEqual({client.outcome() for client in clients} - {"00000"}, {"53200"})
        self.assertEqual(clients[0].run(sql), "00000")

    def test_sorts_spill_sooner(self):
        """GUARD-5: each would keep its rows within its own budget."""
        clients = [self.log_in() for _ in range(4)]
        for client in clients:
            client.start("SELECT repeat('x', 500) || g FROM generate_series(1, 50000) g "
                         "ORDER BY 1 OFFSET 50000")
        self.assertEqual({client.outcome() for client in clients}, {"00000"})

    def test_values_and_texts(self):
        """GUARD-2, GUARD-6"""
        client = self.log_in()
        values = ", ".join(f"repeat('{letter}', 30000000 + g)" for letter in "abcdefgh")
        self.assertEqual(client.run(f"SELECT {values} FROM generate_series(1, 9) g"), "53200")
        self.assertEqual(client.run("SELECT 1" + "+1" * (4 * MIB)), "53200")
        self.assertEqual(client.run(f"SELECT length('{'x' * (4 * MIB)}')"), "00000")

    def test_messages_that_never_end(self):
        """GUARD-6"""
        clients = [self.log_in() for _ in range(8)]
        for client in clients:
            with contextlib.suppress(ConnectionError):
                client.socket.sendall(b"Q" + struct.pack("!I", 60 * MIB) + b" " * (30 * MIB))
            self.assert_others_go_on()
        self.assertEqual(clients[-1].outcome(), "53200")
        self.assertFalse(clients[0].has_reply())

    def test_a_superuser_can_end_what_small_steps_have_filled(self):
        """GUARD-7"""
        padding = "x" * 30000
        hoarders = []
        sqlstate = "00000"
        while sqlstate == "00000" and len(hoarders) < 100:
            hoarders.append(self.log_in())
            for number in range(100):
                sqlstate = hoarders[-1].run(f"PREPARE p{number} AS SELECT '{padding}'")
        self.assertEqual(sqlstate, "53200")
        self.node.sql("SELECT pg_terminate_backend(pid, 10000) FROM orrery_sessions "
                      "WHERE user_name = 'ann'")
        self.assertEqual(self.log_in().run("SELECT 1"), "00000")

    def test_the_option_needs_a_unit(self):
        """GUARD-4"""
        for size in "4096", "1MB", "-1GB", "nanGB", "":
            result = subprocess.run([ORRERY, "start", "--store", os.devnull, "--max-memory", size],
                                    capture_output=True, text=True, timeout=60)
            self.assertIn("--max-memory needs", result.stderr)


class ConnectionsTest(GuardTest):
    options = ("--max-connections", "12")

    def test_the_last_places_are_for_superusers(self):
        """GUARD-8"""
        for _ in range(8):
            self.log_in()
        self.assertRaisesRegex(SqlError, "reserved for superuser", Session, self.url_of("ann"))
        for _ in range(3):
            self.enterContext(self.node.connect())
        self.assertRaisesRegex(SqlError, "too many", self.node.connect)
        self.node.await_log("sqlstate=53300")


class RaftTest(unittest.TestCase):
    def test_a_leaseholder_that_computes_keeps_its_ranges(self):
        """GUARD-1: for longer than its peers would wait for a heartbeat."""
        first, second, _ = self.enterContext(Cluster(3)).nodes
        first.sql("CREATE TABLE t (k int PRIMARY KEY)")
        first.sql("SELECT orrery_move('t', '0', 1)")
        client = RawClient(first).log_in("orrery")
        self.addCleanup(client.socket.close)
        client.start("SELECT repeat('a', 9000000) LIKE '%' || repeat('a', 100000) || 'b'")
        session = self.enterContext(second.connect())
        end = time.monotonic() + 4
        while time.monotonic() < end:
            session.query("INSERT INTO t SELECT count(*) FROM t")
            self.assertEqual(session.query("SELECT leaseholder, is_fully_replicated "
                                           "FROM orrery_ranges WHERE table_name = 't'"),
                             [["1", "t"]])
            time.sleep(0.2)
        client.cancel()
        self.assertEqual(client.outcome(), "57014")


if __name__ == "__main__":
    unittest.main()

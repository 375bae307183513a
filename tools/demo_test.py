"""`orrery demo`, through psql, pgbench and psycopg. Each test starts its own, on loopback."""

import ctypes
import os
import re
import resource
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import threading
import time
import unittest
from pathlib import Path
from urllib.parse import urlsplit

from servers import LIBPQ, ORRERY, PATIENCE_SECONDS, POSTGRES_BIN, Cluster, Session, wait_until

DEBIANS_PYTHON = "/usr/bin/python3"
if sys.executable != DEBIANS_PYTHON:  # which alone has Debian's psycopg
    os.execv(DEBIANS_PYTHON, [DEBIANS_PYTHON, *sys.argv])

import psycopg  # noqa: E402

ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "ORRERY_PASSWORD"}


def run(*command, **options):
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True,
                          timeout=5 * PATIENCE_SECONDS, **options)


def trace_of(output):
    return re.search(r" trace=([0-9a-f]{16}) ", output)[1]


def row(connection, sql, *values):
    return connection.execute(sql, values or None).fetchone()


def start_up_packet(*words):
    body = struct.pack("!I", 3 << 16) + "".join(word + "\0" for word in [*words, ""]).encode()
    return struct.pack("!I", len(body) + 4) + body


class Demo:
    def __init__(self, path, options, password=None, preexec_fn=None):
        self.path = path
        self.process = subprocess.Popen(
            [ORRERY, "demo", "--listen", "127.0.0.1:0", "--record", path, *options],
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
            env=ENVIRONMENT | ({"ORRERY_PASSWORD": password} if password else {}),
            preexec_fn=preexec_fn)
        self.urls = {}
        self.connections = []

    def read_url(self):
        line = self.process.stdout.readline()
        assert line, "the demo has ended"
        label, _, url = line.strip().partition(": ")
        self.urls[label] = url
        return url

    def connect(self, node=1, **options):
        self.connections.append(psycopg.connect(self.urls[f"n{node}"], autocommit=True, **options))
        return self.connections[-1]

    def socket(self):
        return socket.create_connection(("127.0.0.1", urlsplit(self.urls["n1"]).port), timeout=30)

    def stop(self, number=signal.SIGINT):
        self.process.send_signal(number)
        self.output = self.process.communicate(timeout=5 * PATIENCE_SECONDS)[0]
        return self.process.returncode

    def close(self):
        if self.process.returncode is None:
            self.stop(signal.SIGKILL)
        for connection in self.connections:
            connection.close()


class DemoTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="orrery-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def start(self, *options, name="run.test", **more):
        demo = Demo(self.folder / name, options, **more)
        self.addCleanup(demo.close)
        while demo.read_url():
            continue
        return demo

    def assert_repeats(self, demo, *options, command="test"):
        """DEMO-19"""
        self.assertEqual(demo.stop(), 0, demo.output)
        again = run(ORRERY, command, demo.path, *options)
        self.assertEqual(again.returncode, 0, again.stdout[-3000:] + again.stderr)
        self.assertEqual(trace_of(again.stdout), trace_of(demo.output))
        self.assertIn(f"trace={trace_of(demo.output)}", demo.path.read_text().splitlines()[0])

    def assert_fails(self, sqlstate, connection, sql, *values):
        with self.assertRaises(psycopg.Error) as caught:
            connection.execute(sql, values or None)
        self.assertEqual(caught.exception.sqlstate, sqlstate, caught.exception)

    def assert_refused(self, message, demo, **options):
        with self.assertRaisesRegex(psycopg.OperationalError, message):
            demo.connect(**options)

    def test_psql_reaches_each_node_and_queries_are_distributed(self):
        """DEMO-1, DEMO-5, DEMO-6, DEMO-10"""
        demo = self.start()
        self.assertEqual(demo.urls["ready"], demo.urls["n1"])
        psql = [POSTGRES_BIN / "psql", "-XqAtw", "-v", "ON_ERROR_STOP=1"]
        run(*psql, demo.urls["ready"], "-c", "CREATE TABLE t (k int PRIMARY KEY)",
            "-c", "INSERT INTO t SELECT generate_series(1, 100)", check=True)
        for node in 1, 2, 3:
            result = run(*psql, demo.urls[f"n{node}"], *["-c", "SELECT sum(k) FROM t"] * 3, "-c",
                         "SELECT node_id FROM orrery_sessions WHERE pid = pg_backend_pid()")
            self.assertEqual(result.stdout.split(), ["5050"] * 3 + [str(node)], result.stderr)
        idle = demo.connect()
        self.assert_repeats(demo, command="replay")
        with self.assertRaisesRegex(psycopg.OperationalError, "the demo has ended"):
            idle.execute("SELECT 1")
        self.assertGreaterEqual(int(re.search(r"distributed=(\d+)", demo.output)[1]), 5)
        self.assertRegex(demo.path.read_text(), "batch-rows=1024, .*range-bytes=8388608")

    def test_logging_in(self):
        """DEMO-2, DEMO-4"""
        first, second = self.start(), self.start(name="second.test")
        self.assertNotEqual(urlsplit(first.urls["n1"]).password,
                            urlsplit(second.urls["n1"]).password)
        self.assert_refused("password authentication failed", first, password="hidden-1")
        self.assert_refused("password authentication failed", first, user="nobody")
        long_name = "x" * 70
        first.connect().execute(f"CREATE USER {long_name} PASSWORD 'long'")
        self.assertEqual(row(first.connect(user=long_name, password="long"), "SELECT user"),
                         (long_name[:63],))
        self.assertTrue(first.connect(channel_binding="require").pgconn.ssl_in_use)
        self.assertFalse(first.connect(sslmode="disable").pgconn.ssl_in_use)

        given = self.start(name="given.test", password="my own")
        self.assertIsNone(urlsplit(given.urls["n1"]).password)
        self.assertEqual(row(given.connect(password="my own"), "SELECT 1"), (1,))

    def test_cancel_keys_are_not_the_seeds(self):
        """DEMO-4: libpq's PGcancel holds the key, among other numbers that are the same."""
        LIBPQ.PQgetCancel.restype, LIBPQ.PQgetCancel.argtypes = ctypes.c_void_p, [ctypes.c_void_p]
        secrets = []
        for name in "a.test", "b.test":
            with Session(self.start(name=name).urls["n1"]) as session:
                process = struct.pack("=I", int(session.query("SELECT pg_backend_pid()")[0][0]))
                held = ctypes.string_at(LIBPQ.PQgetCancel(session.handle), 144)
                secrets.append(held[held.index(process):][:8])
        self.assertEqual(secrets[0][:4], secrets[1][:4])
        self.assertNotEqual(secrets[0][4:], secrets[1][4:])

    def test_bad_bytes_harm_nobody_else(self):
        demo = self.start()
        for sent, sqlstate in ((b"\xff" * 64, b"08P01"),
                               (start_up_packet("database", "x"), b"28000"),
                               (start_up_packet("user", "orrery") + b"Q\0\0\0\5\0", b"08P01")):
            with demo.socket() as client:
                client.sendall(sent)
                self.assertIn(sqlstate, client.makefile("rb").read())
        with socket.socket(fileno=os.dup(demo.connect(sslmode="disable").fileno())) as client:
            client.setblocking(True)
            client.sendall(b"Q\x7f\xff\xff\xff")
            self.assertIn(b"54000", client.makefile("rb").read())
        self.assertEqual(row(demo.connect(), "SELECT 1"), (1,))
        self.assert_repeats(demo)

    def test_no_password_is_recorded(self):
        """DEMO-3, DEMO-16"""
        demo = self.start()
        admin = demo.connect()
        admin.execute("CREATE ROLE ann LOGIN")
        verifier = admin.pgconn.encrypt_password(b"sesame-v", b"ann", b"scram-sha-256").decode()
        for literal, password in (
                ("'sesame''1'", "sesame'1"), ("E'sesame\\'2'", "sesame'2"),
                ("$x$sesame;$$3$x$", "sesame;$$3"), ("/* a /* b */ */'ses'\n'ame4'", "sesame4"),
                ("U&'sesame!0035' UESCAPE '!'", "sesame5"), (f"'{verifier}'", "sesame-v")):
            for prepare in False, True:
                admin.execute(f"alter user ann encrypted PassWord {literal}", prepare=prepare)
                self.assertEqual(row(demo.connect(2, user="ann", password=password),
                                     "SELECT current_user"), ("ann",))
        admin.execute("BEGIN; SELECT ';'; ALTER ROLE ann PASSWORD'sesame6'; ROLLBACK")
        self.assert_refused("authentication failed", demo, user="ann", password="sesame6")
        demo.connect(user="ann", password="sesame-v")
        admin.execute("ALTER ROLE ann PASSWORD NULL")
        self.assert_refused("authentication failed", demo, user="ann", password="sesame-v")

        for wrong in ('ALTER ROLE ann PASSWORD "sesame"', "ALTER ROLE ann PASSWORD = sesame",
                      "CREATE USER bob IDENTIFIED BY 'sesame'", "ALTER ROLE ann PASSWORD 'sesame",
                      "ALTER ROLE ann PASSWORD 'it's sesame'", "CRATE ROLE bob PASSWORD 'sesame'"):
            self.assert_fails("42601", admin, wrong)
        self.assert_fails("42601", admin, "ALTER ROLE ann PASSWORD %s", "sesame")
        self.assertEqual(row(admin, "SELECT 'password ''kept''' AS password"), ("password 'kept'",))

        self.assert_repeats(demo)
        text = demo.path.read_text()
        generated = urlsplit(demo.urls["n1"]).password
        for secret in "sesame", "ame4", b"sesame".hex(), "SCRAM", generated:
            self.assertNotIn(secret, text)

    def test_fault_functions(self):
        """DEMO-1, DEMO-10, DEMO-11"""
        demo = self.start("--spares", "1")
        first, second = demo.connect(1), demo.connect(2)
        first.execute("CREATE TABLE t (k int PRIMARY KEY); INSERT INTO t VALUES (1), (2), (3)")
        self.assertEqual(row(first, "SELECT orrery_crash(2)"), (True,))
        self.assert_fails(None, second, "SELECT 1")
        self.assert_refused("n2 has crashed", demo, node=2)
        self.assertEqual(row(first, "SELECT sum(k) FROM t"), (6,))
        first.execute("SELECT orrery_restart(2)")
        self.assertEqual(row(demo.connect(2), "SELECT sum(k) FROM t"), (6,))

        third = demo.connect(3)
        third.execute("SET statement_timeout = '300ms'")
        first.execute("SELECT orrery_partition(3)")
        self.assert_fails("57014", third, "INSERT INTO t VALUES (4)")
        first.execute("SELECT orrery_heal()")

        self.assertEqual(row(first, "SELECT orrery_add_node()"), (4,))
        demo.read_url()
        self.assertEqual(row(demo.connect(4), "SELECT sum(k) FROM t"), (6,))

        self.assert_fails(None, first, "SELECT orrery_crash(ARRAY[1, 2, 3, 4])")
        demo.process.send_signal(signal.SIGUSR1)
        wait_until(lambda: run(POSTGRES_BIN / "psql", "-XAt", demo.urls["n1"], "-c",
                               "SELECT sum(k) FROM t").stdout == "6\n", "the cluster to heal")
        self.assert_repeats(demo)

    def test_a_real_node_has_no_fault_functions(self):
        """DEMO-12"""
        with Cluster(1) as cluster, psycopg.connect(cluster.nodes[0].url, autocommit=True) as real:
            for call in "crash(1)", "restart(1)", "partition(1)", "heal()", "add_node()":
                self.assert_fails("0A000", real, f"SELECT orrery_{call}")

    def test_time_follows_the_wall_clock_and_idling_is_free(self):
        """DEMO-7, DEMO-14"""
        demo = self.start()
        connection = demo.connect()

        def cpu_seconds():
            fields = Path(f"/proc/{demo.process.pid}/stat").read_text().split()
            return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

        size, cpu, began = demo.path.stat().st_size, cpu_seconds(), time.monotonic()
        connection.execute("SELECT pg_sleep(1.5)")
        self.assertGreater(time.monotonic() - began, 1.3)
        self.assertLess(cpu_seconds() - cpu, 0.3)
        self.assertLess(demo.path.stat().st_size - size, 400)

    def test_pgbench_repeats(self):
        """DEMO-19, with concurrent clients, COPY and all three protocols."""
        demo = self.start()
        pgbench = [POSTGRES_BIN / "pgbench", demo.urls["n1"]]
        run(*pgbench, "-i", "-I", "dtp", check=True)
        connection = demo.connect()
        connection.execute("INSERT INTO pgbench_branches VALUES (1, 0); "
                           "INSERT INTO pgbench_tellers SELECT generate_series(1, 10), 1, 0")
        with connection.cursor().copy("COPY pgbench_accounts (aid, abalance) FROM STDIN") as copy:
            for account in range(1, 100001, 20):
                copy.write_row((account, 0))
        for mode in "simple", "extended", "prepared":
            result = run(*pgbench, "-n", "-c", "4", "-t", "8", "-M", mode, "--max-tries", "1000")
            self.assertIn("processed: 32/32", result.stdout, result.stderr)
        self.assertEqual(row(connection, "SELECT sum(tbalance) FROM pgbench_tellers"),
                         row(connection, "SELECT sum(delta) FROM pgbench_history"))
        self.assert_repeats(demo)

    def test_pipelines_cancels_and_disconnects_repeat(self):
        """DEMO-9, DEMO-17, DEMO-19"""
        demo = self.start("--seed", "7")
        first, second = demo.connect(1), demo.connect(2)
        first.execute("CREATE TABLE t (k int PRIMARY KEY, v text)")
        forgery = "\n\n----\n\r\ncrash n1\n\nhalt\n\"\\ # c1: Reset  "
        with first.pipeline():
            for key in range(10):
                first.execute("INSERT INTO t VALUES (%s, %s)", (key, forgery))
        self.assertEqual(row(first, f"SELECT v FROM t WHERE v = '{forgery}'"), (forgery,))

        def cancel():
            wait_until(lambda: "pg_sleep" in demo.path.read_text(), "the statement")
            first.cancel()
        canceller = threading.Thread(target=cancel)
        canceller.start()
        self.assert_fails("57014", first, "SELECT pg_sleep(50)")
        canceller.join()

        second.execute("BEGIN; DELETE FROM t")
        second.pgconn.send_query(b"SELECT repeat('x', 1000) FROM generate_series(1, 1000000)")
        wait_until(lambda: "StopReading" in demo.path.read_text(), "back-pressure")
        self.assertEqual(row(first, "SELECT 1"), (1,))
        second.close()
        self.assertEqual(row(first, "SELECT count(*) FROM t"), (10,))
        self.assert_repeats(demo)
        self.assertLess(demo.path.stat().st_size, 40 << 20)
        self.assertNotIn("\ncrash", demo.path.read_text())

    def test_a_slow_reader_is_seen_to_read(self):
        """DEMO-9"""
        demo = self.start("--seed", "7")
        client = demo.connect(1)
        client.pgconn.send_query(b"SELECT repeat('x', 1000) FROM generate_series(1, 1000000)")
        wait_until(lambda: "StopReading" in demo.path.read_text(), "back-pressure")
        before = demo.path.read_text().count("ReadByte")

        def is_seen():
            client.pgconn.consume_input()
            return demo.path.read_text().count("ReadByte") > before
        wait_until(is_seen, "a step for the reading")
        client.close()
        self.assert_repeats(demo)

    def test_seeded_faults_repeat(self):
        demo = self.start("--faults", "heavy", "--seed", "3")
        connection = demo.connect()
        connection.execute("CREATE TABLE t (k int PRIMARY KEY)")
        deadline = time.monotonic() + 3
        for key in range(30):
            try:
                connection = demo.connect(1 + key % 3) if connection.closed else connection
                connection.execute("INSERT INTO t SELECT count(*) FROM t")
            except psycopg.Error:
                pass
            if time.monotonic() > deadline:
                break
        self.assert_repeats(demo)
        self.assertNotIn("faults=0", demo.output)

    def test_an_application_catches_a_planted_bug(self):
        demo = self.start("--bug", "K07")
        connection = demo.connect()
        connection.execute("CREATE TABLE t (k int PRIMARY KEY); INSERT INTO t VALUES (1), (2), (3)")
        page = "SELECT k FROM (SELECT k FROM t ORDER BY k LIMIT 2) AS s ORDER BY k OFFSET 1"
        self.assertEqual(connection.execute(page).fetchall(), [(2,), (3,)])
        self.assert_repeats(demo, "--bug", "K07")

        wrong = 'c1: DataRow (3)\nc1: CommandComplete "SELECT 2"'
        text = demo.path.read_text()
        self.assertIn(wrong, text)
        demo.path.write_text(text.replace(wrong, 'c1: CommandComplete "SELECT 1"'))
        self.assertIn("+ c1: DataRow (3)", run(ORRERY, "replay", demo.path, "--bug", "K07").stdout)
        self.assertEqual(run(ORRERY, "test", demo.path).returncode, 0)

    def test_a_bug_of_distributed_plans_shows_with_no_setting(self):
        """DEMO-6"""
        connection = self.start("--bug", "K08").connect()
        connection.execute("CREATE TABLE t (k int PRIMARY KEY, v int); "
                           "INSERT INTO t SELECT generate_series(1, 30), 7")
        counts = [row(connection, "SELECT array_agg(DISTINCT v), count(v) FROM t")[1]
                  for _ in range(10)]
        self.assertLess(min(counts), 30)

    def test_a_failed_assertion_repeats(self):
        """DEMO-15"""
        demo = self.start("--bug", "K02",
                          preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CORE, (0, 0)))
        connection = demo.connect()
        connection.execute("CREATE TABLE t (k int PRIMARY KEY, g int); "
                           "INSERT INTO t SELECT n, n % 3 FROM generate_series(1, 9) AS n")
        with self.assertRaises(psycopg.OperationalError):
            for _ in range(2000):
                connection.execute("SELECT * FROM t AS a JOIN t AS b ON a.g = b.k")
        self.assertEqual(demo.stop(), -signal.SIGABRT)
        self.assertIn("signature: assertion-end-inbox",
                      run(ORRERY, "test", demo.path, "--bug", "K02").stdout)

    def test_a_broken_invariant_is_reported(self):
        """DEMO-8"""
        demo = self.start("--bug", "K09")
        connection = demo.connect()
        connection.execute("CREATE TABLE a (k int PRIMARY KEY, v int); CREATE TABLE b (k int "
                           "PRIMARY KEY, v bigint); INSERT INTO a SELECT n, n FROM "
                           "generate_series(1, 300) AS n; INSERT INTO b SELECT * FROM a")
        connection.execute("SET distsql = always")
        self.assertLess(row(connection, "SELECT count(*) FROM a FULL JOIN b USING (v) "
                                        "WHERE a.k + b.k IS NOT DISTINCT FROM 2 * v")[0], 300)
        self.assertEqual(demo.stop(), 1)
        again = run(ORRERY, "test", demo.path, "--bug", "K09")
        for output in demo.output, again.stdout:
            self.assertIn("signature: invariant-13", output)
        self.assertEqual(trace_of(again.stdout), trace_of(demo.output))

    def test_the_file_survives_a_kill_and_is_never_overwritten(self):
        """DEMO-15"""
        demo = self.start()
        connection = demo.connect()
        self.assertEqual(row(connection, "SELECT 6 * 7"), (42,))
        demo.stop(signal.SIGKILL)
        text = demo.path.read_text()
        self.assertIn("c1: DataRow (42)", text)
        self.assertEqual(demo.path.stat().st_mode & 0o777, 0o600)
        self.assertEqual(run(ORRERY, "test", demo.path).returncode, 0)

        again = run(ORRERY, "demo", "--listen", "127.0.0.1:0", "--record", demo.path)
        self.assertEqual((again.returncode, demo.path.read_text()), (2, text))
        self.assertIn("File exists", again.stderr)

    def test_a_recording_that_cannot_grow_stays_sound(self):
        """DEMO-18"""
        demo = self.start(
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)))
        self.assertEqual(row(demo.connect(), "SELECT repeat('x', 9000)"), ("x" * 9000,))
        self.assertEqual(demo.stop(), 2)
        self.assertIn("the recording ends here", demo.output)
        self.assertEqual(run(ORRERY, "test", demo.path).returncode, 0)


if __name__ == "__main__":
    unittest.main()

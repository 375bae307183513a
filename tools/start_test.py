"""End-to-end tests of `orrery start` with one node, on servers that they start on loopback."""

import os
import signal
import socket
import ssl
import stat
import struct
import subprocess
import threading
import unittest

from servers import ORRERY, PASSWORD, Cluster, Session, SqlError, wait_until

SSL_REQUEST = struct.pack("!II", 8, 80877103)
TABLE = "CREATE TABLE t (k int PRIMARY KEY)"
ENDLESS_QUERY = ("SELECT count(*) FROM generate_series(1, 100000) a, generate_series(1, 100000) b, "
                 "generate_series(1, 100) c WHERE a + b + c = 0")


def start(*options, environment=None):
    """A start that is expected to fail."""
    return subprocess.run([ORRERY, "start", *map(str, options)], capture_output=True, text=True,
                          timeout=60, env={**os.environ, **(environment or {})})


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class NodeTest(unittest.TestCase):
    def setUp(self):
        self.cluster = self.enterContext(Cluster(0))
        self.folder = self.cluster.folder
        self.node = self.cluster.outsider("store")

    def assert_refused(self, words, *options, **more):
        result = start(*options, **more)
        self.assertEqual(result.returncode, 2, result.stderr)
        self.assertIn(words, result.stderr)
        self.assertEqual(result.stdout, "")

    def dial(self):
        return self.enterContext(socket.create_connection((self.node.host, self.node.port), 30))


class StoreTest(NodeTest):
    def test_a_restart_keeps_the_data_and_the_address(self):
        """SERVER-1, SERVER-2"""
        self.node.start().sql(TABLE + "; INSERT INTO t VALUES (1)")
        address = self.node.address
        self.assertEqual(self.node.stop(), 0)
        self.node.start().sql("INSERT INTO t VALUES (2)")
        self.node.kill()
        self.assertEqual(self.node.start().sql("SELECT k FROM t ORDER BY k"), "1\n2")
        self.assertEqual(self.node.address, address)

    def test_only_the_owner_can_read_the_store(self):
        """SERVER-3"""
        self.node.store.mkdir(0o755)
        self.node.password = None
        self.node.start()
        for path in [self.node.store, *self.node.store.rglob("*")]:
            self.assertEqual(stat.S_IMODE(path.stat().st_mode), 0o700 if path.is_dir() else 0o600)

    def test_a_second_process_is_refused(self):
        """SERVER-4"""
        self.node.start()
        self.assert_refused("another process is using it", "--store", self.node.store)
        self.assertEqual(self.node.sql("SELECT 1"), "1")

    def test_a_newer_format_is_refused_and_left_alone(self):
        """SERVER-4"""
        self.node.start().stop()
        (self.node.store / "format").write_text("orrery-store 2\n")
        before = files_in(self.node.store)
        self.assert_refused("has format 2, which is newer", "--store", self.node.store)
        self.assertEqual(files_in(self.node.store), before)

    def test_other_folders_are_refused_and_left_alone(self):
        """SERVER-4"""
        self.node.store.mkdir()
        for name in ["notes.txt", "format"]:
            (self.node.store / name).write_text("mine")
            before = files_in(self.node.store)
            self.assert_refused("is not an Orrery store", "--store", self.node.store)
            self.assertEqual(files_in(self.node.store), before)
        self.assert_refused("Not a directory", "--store", self.node.store / "notes.txt")

    def test_half_a_store_does_not_pass_for_a_new_one(self):
        """SERVER-4"""
        self.node.start().stop()
        identity, data = self.node.store / "node.json", self.node.store / "data"
        identity.rename(self.folder / "aside")
        self.assert_refused("node.json", "--store", self.node.store)
        identity.write_text("{")
        self.assert_refused("node.json is damaged", "--store", self.node.store)
        (self.folder / "aside").rename(identity)
        data.rename(self.folder / "aside")
        self.assert_refused("has lost its files", "--store", self.node.store)

    def test_a_crash_while_founding_is_harmless(self):
        """SERVER-5: each store is killed as another of the founding's files appears."""
        for name in ["format", "cluster.key", "node.json", "data/versions.db", "password"]:
            node = self.cluster.outsider("at-" + name.replace("/", "-"), password=None).launch()
            while not (node.store / name).exists():
                self.assertIsNone(node.process.poll())
            node.kill()
            self.assertEqual(node.start().sql(TABLE + "; SELECT count(*) FROM t"), "0")
            node.kill()

    def test_a_full_disk_stops_the_node_and_loses_nothing(self):
        """SERVER-6: a limit on the size of files stands in for the disk."""
        self.node.launch(prefix=["prlimit", "--fsize=2000000"]).await_ready()
        self.node.sql("CREATE TABLE t (k int PRIMARY KEY, v text)")
        stored = 0
        with self.assertRaises(SqlError), self.node.connect() as session:
            while stored < 1000:
                session.query(f"INSERT INTO t VALUES ({stored}, repeat('x', 50000))")
                stored += 1
        self.assertEqual(self.node.wait(), 1)
        self.assertIn("stopped by error 58030", self.node.log())
        self.assertEqual(self.node.start().sql(f"SELECT count(*) FROM t WHERE k < {stored}"),
                         str(stored))


class CallTest(NodeTest):
    def test_wrong_calls_leave_nothing_behind(self):
        """SERVER-7"""
        short = self.folder / "short.key"
        short.write_text("secret\n")
        self.assert_refused("needs --store")
        for words, *options in [
            ("is not HOST:PORT", "--listen", "5432"),
            ("is not HOST:PORT", "--listen", "localhost:65536"),
            ("nobody can connect", "--advertise", "0.0.0.0:5432"),
            ("nobody can connect", "--join", "localhost:1,localhost:0"),
            ("too short", "--cluster-key", short),
            ("No such file", "--cluster-key", self.folder / "missing"),
            ("go together", "--tls-cert", short),
            ("as a PEM certificate", "--tls-cert", short, "--tls-key", short),
            ("unknown option", "--bug", "K07"),
            ("unknown option", "--faults", "heavy"),
        ]:
            self.assert_refused(words, "--store", self.node.store, *options)
        self.assert_refused("is empty", "--store", self.node.store,
                            environment={"ORRERY_PASSWORD": ""})
        self.assertFalse(self.node.store.exists())

    def test_closed_streams_stay_apart_from_the_store(self):
        """SERVER-24"""
        self.node.start().stop()
        self.node.launch(prefix=["sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh"])
        wait_until(lambda: self.node.psql("-c", TABLE).returncode == 0, "the node to serve")
        for stream in range(3):
            self.assertEqual(os.readlink(f"/proc/{self.node.process.pid}/fd/{stream}"), "/dev/null")
        self.assertEqual(self.node.stop(), 2)  # it could not print "ready"
        self.assertEqual(self.node.start().sql("SELECT count(*) FROM t"), "0")

    def test_a_port_in_use_is_named(self):
        """SERVER-7"""
        self.node.start()
        self.assert_refused(f"cannot listen on {self.node.address}: address already in use",
                            "--store", self.folder / "other", "--listen", self.node.address)


class PasswordTest(NodeTest):
    def test_a_generated_password_is_kept_and_never_logged(self):
        """SERVER-8"""
        self.node.password = None
        self.assertEqual(self.node.start().sql("SELECT current_user"), "orrery")
        password = (self.node.store / "password").read_text().strip()
        self.assertRegex(password, "^[0-9a-f]{32}$")
        self.assertNotIn(password, self.node.log())

    def test_the_variable_counts_only_at_the_founding(self):
        """SERVER-8"""
        self.node.start().stop()
        self.assertFalse(any(PASSWORD.encode() in data
                             for data in files_in(self.node.store).values()))
        self.node.password = "another"
        self.assertRaisesRegex(SqlError, "authentication failed", self.node.start().connect)
        self.assertIn("ORRERY_PASSWORD is ignored", self.node.log())
        self.node.password = PASSWORD
        self.assertEqual(self.node.sql("SELECT 1"), "1")

    def test_a_refusal_is_one_line_of_the_log(self):
        """SERVER-10"""
        self.node.start()
        with self.assertRaises(SqlError):
            Session(f"postgresql://a%0Ab%22%1B:guess@{self.node.address}/orrery?sslmode=disable")
        self.node.await_log(r'user="a\x0ab\"\x1b" sqlstate=28P01')
        self.assertNotIn("guess", self.node.log())
        for line in self.node.log().splitlines():
            self.assertRegex(line, r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z [ -~]+$")


class TlsTest(NodeTest):
    def verified(self, certificate):
        return self.node.psql("-c", f"SELECT repeat('{'x' * 100000}', 3)",
                              url=f"{self.node.url}?sslmode=verify-full&sslrootcert={certificate}"
                                  "&channel_binding=require")

    def make_certificate(self, name):
        certificate, key = self.folder / f"{name}.crt", self.folder / f"{name}.key"
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                        "ec_paramgen_curve:P-384", "-sha384", "-noenc", "-subj", "/CN=test",
                        "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out",
                        certificate], check=True, capture_output=True)
        return str(certificate), str(key)

    def test_the_certificate_of_the_store_verifies_and_binds(self):
        """SERVER-11"""
        self.node.start()
        result = self.verified(self.node.store / "tls.crt")
        self.assertEqual(result.stdout, "x" * 300000 + "\n", result.stderr)
        plain = self.node.psql("-c", "SELECT 1", url=self.node.url + "?sslmode=disable")
        self.assertEqual(plain.stdout, "1\n")

    def test_a_given_certificate_is_shown_instead(self):
        """SERVER-11"""
        certificate, key = self.make_certificate("own")
        other_certificate, other_key = self.make_certificate("other")
        self.assert_refused("as the certificate's key", "--store", self.node.store,
                            "--tls-cert", certificate, "--tls-key", other_key)
        self.node.start("--tls-cert", certificate, "--tls-key", key)
        self.assertEqual(self.verified(certificate).returncode, 0)
        self.assertIn("certificate verify failed", self.verified(other_certificate).stderr)

    def test_a_broken_handshake_harms_nobody(self):
        """SERVER-11"""
        self.node.start()
        client = self.dial()
        client.sendall(SSL_REQUEST)
        self.assertEqual(client.recv(1), b"S")
        with self.assertRaises(ssl.SSLCertVerificationError):
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).wrap_socket(client, server_hostname="localhost")
        self.node.await_log("TLS with the client at 127.0.0.1")
        self.assertEqual(self.node.sql("SELECT 1"), "1")


class LoadTest(NodeTest):
    def test_a_long_query_starves_nobody_and_ends_with_its_client(self):
        """SERVER-13"""
        self.node.start().sql(TABLE)
        idle_seconds = self.node.cpu_seconds()
        hog = subprocess.Popen(["/usr/lib/postgresql/15/bin/psql", "-X", self.node.url, "-c",
                                ENDLESS_QUERY])
        self.addCleanup(hog.wait)
        self.addCleanup(hog.kill)
        wait_until(lambda: self.node.cpu_seconds() > idle_seconds + 0.2, "the query to run")
        with self.node.connect() as session:
            for key in range(20):
                session.query(f"INSERT INTO t VALUES ({key})")
        self.assertIsNone(hog.poll())
        self.assertLess(self.node.cpu_seconds(), idle_seconds + 10)
        hog.kill()
        wait_until(self.node.is_idle, "the query to end")

    def test_running_out_of_descriptors_harms_no_session(self):
        """SERVER-14"""
        self.node.launch(prefix=["prlimit", "--nofile=64"]).await_ready()
        session = self.enterContext(self.node.connect())
        session.query("CREATE TABLE t (k int PRIMARY KEY, v text)")
        for greeting in [b"", b"\0"] * 75:
            self.dial().sendall(greeting)
        self.node.await_log("out of file descriptors")
        logs_before = set((self.node.store / "data").glob("log.*"))
        rows = 0
        while set((self.node.store / "data").glob("log.*")) <= logs_before:
            self.assertLess(rows, 100, "the store never needed a new file")
            session.query(f"INSERT INTO t VALUES ({rows}, repeat('x', 2000000))")
            rows += 1
        wait_until(self.node.is_idle, "the node to rest")
        self.assertEqual(self.node.sql("SELECT count(*) FROM t"), str(rows))

    def test_the_number_of_clients_can_be_limited(self):
        """SERVER-14"""
        self.node.start("--max-connections", "1")
        with self.node.connect():
            self.assertRaisesRegex(SqlError, "too many", self.node.connect)


class DrainTest(NodeTest):
    def start_transaction(self, *options):
        self.node.start(*options).sql(TABLE)
        session = self.enterContext(self.node.connect())
        session.query("BEGIN; INSERT INTO t VALUES (1)")
        return session

    def test_an_open_transaction_may_finish(self):
        """SERVER-15"""
        session = self.start_transaction("--drain-timeout", "60s")
        idle = self.enterContext(self.node.connect())
        self.node.send(signal.SIGINT)
        self.node.await_log("draining after SIGINT")
        self.assertRaisesRegex(SqlError, "shutting down", self.node.connect)
        self.assertRaises(SqlError, idle.query, "SELECT 1")
        session.query("INSERT INTO t VALUES (2); COMMIT")
        self.assertEqual(self.node.wait(), 0)
        self.assertEqual(self.node.start().sql("SELECT count(*) FROM t"), "2")

    def test_what_outlasts_the_timeout_is_rolled_back(self):
        """SERVER-15"""
        session = self.start_transaction("--drain-timeout", "200ms")
        failures = []
        query = threading.Thread(target=lambda: failures.append(
            self.assertRaises(SqlError, session.query, ENDLESS_QUERY)))
        query.start()
        self.assertEqual(self.node.stop(), 0)
        query.join()
        self.assertEqual(len(failures), 1)
        self.assertEqual(self.node.start().sql("SELECT count(*) FROM t"), "0")

    def test_a_second_signal_stops_at_once(self):
        """SERVER-16"""
        self.start_transaction("--drain-timeout", "600s")
        self.node.send(signal.SIGTERM)
        self.node.await_log("draining after SIGTERM")
        self.assertEqual(self.node.stop(), -signal.SIGTERM)


if __name__ == "__main__":
    unittest.main()

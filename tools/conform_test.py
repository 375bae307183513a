"""End-to-end tests of `orrery conform` and of with_postgres.sh, on servers that they start."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

ORRERY = os.path.abspath(os.environ.get("ORRERY", "build/orrery"))
WITH_POSTGRES = str(Path(__file__).resolve().with_name("with_postgres.sh"))
PSQL = "/usr/lib/postgresql/15/bin/psql"
URL = "postgresql://"
EVERYTHING_SHARED = "SELECT datname FROM pg_database UNION ALL SELECT rolname FROM pg_roles"

TABLE = """\
statement ok
CREATE TABLE t (k int PRIMARY KEY, v text); INSERT INTO t VALUES (1, 'one')

"""
SESSIONS = TABLE + """\
session a
session b

on a
statement ok
BEGIN; UPDATE t SET v = v || 'a'

start b
UPDATE t SET v = v || 'b' RETURNING v

waiting b

on a
statement ok
COMMIT

"""


def psql(sql):
    return subprocess.check_output([PSQL, "-XAtc", sql], text=True).split()


def start(*command, **options):
    """A background shell would have SIGINT ignored."""
    return subprocess.Popen(["env", "--default-signal=INT", *command], text=True,
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options)


class DirectoryTest(unittest.TestCase):
    def setUp(self):
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory()))


class ConformTest(DirectoryTest):
    # CONFORM-4: after every test.
    def setUp(self):
        super().setUp()
        before = sorted(psql(EVERYTHING_SHARED))
        self.addCleanup(lambda: self.assertEqual(sorted(psql(EVERYTHING_SHARED)), before))

    def start(self, text, *arguments, url=URL):
        (self.directory / "a.test").write_text(text)
        return start(ORRERY, "conform", url, "a.test", *arguments, cwd=self.directory)

    def conform(self, text, *arguments, url=URL, status=0):
        process = self.start(text, *arguments, url=url)
        output = process.communicate()[0]
        self.assertEqual(process.returncode, status, output)
        return output

    # CLI-19, CONFORM-7
    def test_every_kind_of_wrong_expectation_fails(self):
        wrong = {
            "query T\nSELECT v FROM t\n----\ntwo": "wrong result",
            "query T\nSELECT 1.50\n----\n1.5": "wrong result",
            "query I\nSELECT 9007199254740993\n----\n9007199254740992": "wrong result",
            "query II\nSELECT 1\n----\n1": "wrong number of columns",
            "statement count 2\nUPDATE t SET v = v": "wrong row count",
            "statement ok\nSELECT missing": "unexpected error",
            "statement error\nSELECT 1": "unexpected success",
            "statement error 42P01\nSELECT missing": "wrong error",
            "statement error 42703 at=9\nSELECT missing": "wrong error",
            "statement error 42703 is absent\nSELECT missing": "wrong error",
            "load t absent_key.csv": "unexpected error",
            "cache a\nSELECT v FROM t\n----\nhit\ntwo": "wrong output",
            "flow\nSELECT 1 / 0\n----\nplan 1": "wrong output",
            "waiting a": "unexpected error",
        }
        (self.directory / "absent_key.csv").write_text("v\nx\n")
        text = TABLE + "session a\n\n"
        headings = []
        for record, summary in wrong.items():
            text += "start a\nSELECT 1\n\n" if record == "waiting a" else ""
            headings.append(f"a.test:{text.count(chr(10)) + 1}: {summary}\n")
            text += f"{record}\n\n"
        output = self.conform(text + "await a\nquery I\n----\n2\n", status=1)
        for heading in headings:
            self.assertIn(heading, output)
        self.assertIn(f"  repeat: {ORRERY} conform {URL} a.test\n", output)
        self.assertTrue(output.endswith("FAIL a.test passed=3 failed=15 skipped=0 passed-over=0\n"
                                        "3 passed, 15 failed, 0 skipped\n"), output)

    # CONFORM-3, CONFORM-6, CONFORM-7
    def test_each_file_starts_as_a_new_cluster_does(self):
        (self.directory / "rows.csv").write_text('V,k\n"",2\n,3\n"a,""b",4\n')
        output = self.conform(TABLE + """\
statement ok
CREATE USER ann; CREATE ROLE "Odd one"; GRANT CREATE ON DATABASE ORRERY TO ann

statement ok
CREATE DATABASE shop OWNER ann

load t rows.csv

crash n2

session ann user=ann database=shop

on ann
statement error 42501 permission denied to set session authorization "orrery"
SET SESSION AUTHORIZATION orrery

query TTTTIR
SELECT current_user, current_database(), current_setting('transaction_isolation'), true, true, 1
----
orrery  orrery  serializable  t  1  1.000

query T
SELECT v FROM orrery.public.t ORDER BY k
----
one
(empty)
NULL
a,"b
""", "a.test")
        self.assertEqual(output.count("ok   a.test passed=8 failed=0 skipped=0 passed-over=1"), 2)

    # CONFORM-9
    def test_a_statement_that_waited_is_retried(self):
        self.conform(SESSIONS + "await b\nquery T\n----\noneab\n")

    # CONFORM-8
    def test_marked_records_are_skipped(self):
        output = self.conform(SESSIONS + """\
onlyif orrery # a reason
await b
statement error

onlyif orrery
statement ok
DROP TABLE t

skipif orrery
on b
query T
SELECT v FROM t
----
oneab
""", "--verbose")
        self.assertIn('a.test:22: skipped by "onlyif orrery # a reason"\n', output)
        self.assertIn("8 passed, 0 failed, 2 skipped\n", output)

    # CONFORM-5
    def test_the_servers_own_objects_are_left_alone(self):
        psql("CREATE ROLE resident; CREATE ROLE orrery")
        self.addCleanup(psql, "DROP ROLE resident, orrery")
        output = self.conform("statement ok\nDROP ROLE Resident\n", status=1)
        self.assertIn('line 1 names the role "resident", which the server already has', output)
        self.conform("statement error 55006\nDROP ROLE orrery\n")

    # CONFORM-10
    def test_a_hang_or_a_lost_connection_is_a_failure(self):
        output = self.conform("""\
statement ok
SELECT pg_terminate_backend(pg_backend_pid())

statement ok
SELECT 1

statement error
SELECT pg_sleep(600)

statement ok
SELECT 1
""", "--timeout", "2s", status=1)
        self.assertIn("no answer within 2 s", output)
        self.assertIn("1 passed, 2 failed, 1 skipped\n", output)

    # CONFORM-10
    def test_a_server_that_stops_reading_is_a_failure(self):
        (self.directory / "rows.csv").write_text("v\n" + f"{'x' * 1000}\n" * 16000)
        output = self.conform("""\
statement ok
CREATE TABLE t (v text CHECK (pg_sleep(600)::text <> v))

load t rows.csv
""", "--timeout", "2", status=1)
        self.assertIn("no answer within 2 s", output)

    # CONFORM-4
    def test_an_interrupt_removes_only_what_the_file_made(self):
        process = self.start("statement ok\nCREATE ROLE ann\n\nstatement ok\nSELECT pg_sleep(60)\n")
        while not psql("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"):
            self.assertIsNone(process.poll())
            time.sleep(0.05)
        psql("CREATE ROLE bystander")
        process.send_signal(signal.SIGINT)
        process.communicate()
        self.assertEqual(process.returncode, -signal.SIGINT)
        psql("DROP ROLE bystander")

    # CONFORM-4, CONFORM-5
    def test_a_name_that_the_server_cuts_is_still_known(self):
        name = "x" * 70
        self.conform(f"statement ok\nCREATE DATABASE {name}\n\nstatement ok\nCREATE ROLE {name}\n")
        psql(f"CREATE ROLE {name}")
        self.addCleanup(psql, f"DROP ROLE {name}")
        self.assertIn("the server already has",
                      self.conform(f"statement ok\nDROP ROLE {name}\n", status=1))

    # CONFORM-1. So it is with `localhost`, if the server listens on only one of its addresses.
    def test_a_refusal_is_not_hidden_by_an_address_that_is_deaf(self):
        deaf = self.enterContext(socket.socket())
        deaf.bind(("127.0.0.1", 0))
        url = f"host=127.0.0.1,127.0.0.1 port={deaf.getsockname()[1]},{os.environ['PGPORT']}"
        self.conform("session s database=missing\n\non s\nstatement error 3D000\nSELECT 1\n",
                     url=url)
        self.assertIn("authentication failed",
                      self.conform(TABLE, url=f"{url} password=hush", status=2))

    # CONFORM-1, CONFORM-2
    def test_no_password_is_printed(self):
        password = os.environ["PGPASSWORD"]
        server = f"127.0.0.1:{os.environ['PGPORT']}"
        output = self.conform("statement ok\nSELEC\n", status=1,
                              url=f"postgresql://postgres:{password}@{server}")
        self.assertIn("conform 'user=postgres host=127.0.0.1 port=", output)
        self.assertNotIn(password, output)

        with socket.socket() as deaf:
            deaf.bind(("127.0.0.1", 0))
            refusals = {
                (f"port={deaf.getsockname()[1]} password=hush",): "cannot connect: .*refused",
                (f"postgresql://postgres:hush@{server}",): "cannot connect: .*authentication",
                (f"postgresql://postgres:hush%zz@{server}",): "the URL must be like",
                (f"postgresql://127.0.0.1:x/hush@{server}",): "the URL must be like",
                ("user=postgres", "password=hush"): "put it in quotes",
            }
            for (url, *more), complaint in refusals.items():
                output = self.conform(TABLE, *more, url=url, status=2)
                self.assertRegex(output, complaint)
                self.assertNotIn("hush", output)


class ServerScriptTest(DirectoryTest):
    def start(self, commands):
        self.directory.chmod(0o755)
        environment = {**os.environ, "TMPDIR": str(self.directory)}
        process = start(WITH_POSTGRES, "sh", "-c", f"echo $PGPORT; {commands}", env=environment)
        return process, int(process.stdout.readline())

    def assert_gone(self, port):
        self.assertEqual(list(self.directory.iterdir()), [])
        with socket.socket() as probe:
            self.assertNotEqual(probe.connect_ex(("127.0.0.1", port)), 0)

    # DEV-12
    def test_runs_the_command_and_passes_on_its_status(self):
        names = ["lc_collate", "server_encoding", "timezone", "listen_addresses"]
        shows = " ".join(f"-c 'SHOW {name}'" for name in names)
        process, port = self.start(f"{PSQL} -XAt {shows}; exit 7")
        self.assertEqual(process.stdout.read().split(), ["C", "UTF8", "UTC", "127.0.0.1"])
        process.communicate()
        self.assertEqual(process.returncode, 7)
        self.assert_gone(port)

    # DEV-12
    def test_an_interrupt_ends_the_command_and_the_server(self):
        process, port = self.start("exec sleep 600")
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=60)
        self.assertEqual(process.returncode, 130)
        self.assert_gone(port)


if __name__ == "__main__":
    if "ORRERY_HAS_POSTGRES" not in os.environ:
        os.environ["ORRERY_HAS_POSTGRES"] = "yes"
        os.execv(WITH_POSTGRES, [WITH_POSTGRES, sys.executable, *sys.argv])
    unittest.main()

"""End-to-end tests of `orrery shrink`."""

import re
import signal
import subprocess
import time
import unittest
from pathlib import Path

from cli_test import ORRERY, PATIENCE_SECONDS, ProgramTest, prepare_child

BUGS = Path(__file__).parent.parent / "testdata/bugs"

NOISE = "".join(f"query I\nSELECT count(*) FROM t WHERE k > {k}\n----\n{6 - k}\n\n"
                for k in range(4))
TABLE = """\
statement ok
CREATE TABLE t (k int PRIMARY KEY, note text NOT NULL DEFAULT 'nothing', size bigint)

statement count 3
INSERT INTO t VALUES (1, 'first', 100000), (2, 'second', 200000), (3, 'third', 300000)

statement count 3
INSERT INTO t VALUES (4, 'fourth', 400000), (5, 'fifth', 500000), (6, 'sixth', 600000)

"""
OFFSET = TABLE + NOISE + """\
query I
SELECT k * 10 FROM (SELECT k, upper(note) FROM t WHERE size > 5 ORDER BY k LIMIT 3) s OFFSET 2
----
30

""" + NOISE

# It expects what is not so, and no oracle agrees.
MISTAKEN = TABLE + NOISE + "query I\nSELECT count(*) FROM t\n----\n7\n\n" + NOISE

# With K16 it fails only if the second client commits while the first is validated.
RACE = """\
cluster nodes=3

statement ok
CREATE TABLE t (k int PRIMARY KEY, v int)

statement ok
INSERT INTO t VALUES (1, 1), (11, 1)

suspend at=transaction-validated@n1 for=2s optional

client gateway=1 pause=1ms
BEGIN
  SELECT sum(v) FROM t
  UPDATE t SET v = 0 WHERE k = 1
COMMIT
SELECT 1

client gateway=2 pause=200ms
BEGIN
  SELECT sum(v) FROM t
  UPDATE t SET v = 0 WHERE k = 11
COMMIT
SELECT 2

check model
"""


class Shrink(ProgramTest):
    def shrink(self, *arguments: str) -> str:
        return self.orrery("shrink", "--cpu-time", "60s", "-j2", *arguments).stdout

    def failing_seeds(self, name: str, *arguments: str) -> list[str]:
        result = subprocess.run([ORRERY, "test", name, *arguments], cwd=self.directory,
                                capture_output=True, text=True, timeout=PATIENCE_SECONDS)
        return re.findall(r"^FAIL \S+ seed=(\d+)", result.stdout, re.MULTILINE)

    def assert_robust_and_right(self, name: str, bug: str) -> None:
        seeds = ["--seed", "500", "--seeds", "10"]
        signature = re.findall(r"signature: \S+\n", self.read(name))[0]
        output = self.orrery("test", name, "--bug", bug, *seeds, status=1).stdout
        self.assertGreaterEqual(output.count(signature), 9)  # SHRINK-16
        self.orrery("test", name, *seeds)

    def test_a_file_written_by_hand(self) -> None:
        """SHRINK-1, SHRINK-2, SHRINK-4, SHRINK-5, SHRINK-6, SHRINK-12, SHRINK-13"""
        self.write("a.test", OFFSET)
        self.write("a.shrunk.test", "# mine\n")
        output = self.shrink("a.test", "--bug", "K07")
        self.assertIn("Saved and confirmed: ./a.shrunk.2.test", output)
        self.assertEqual((self.read("a.test"), self.read("a.shrunk.test")), (OFFSET, "# mine\n"))

        text = self.read("a.shrunk.2.test")
        self.assertLessEqual(len(text.splitlines()), 14)
        self.assertIn("signature: wrong-result.offset", text)
        self.assertRegex(text, r"a\.shrunk\.2\.test --bug K07  # 30 of 30 other seeds fail too")
        self.assertIn("query model", text)
        self.assertNotIn("upper", text)
        trace = re.findall(r"trace=\w+", text)[0]
        self.assertIn(trace, self.orrery("test", "a.shrunk.2.test", "--bug=K07", status=1).stdout)
        self.assert_robust_and_right("a.shrunk.2.test", "K07")

    def test_a_race_is_pinned(self) -> None:
        """SHRINK-11, SHRINK-14, SHRINK-15, SHRINK-17"""
        self.write("a.test", RACE)
        seeds = self.failing_seeds("a.test", "--bug", "K16", "--seeds", "40")
        self.assertLess(len(seeds), 30)
        self.shrink("a.test", "--bug", "K16", "--seed", seeds[0], "--out", "b.test")
        self.assert_robust_and_right("b.test", "K16")

    def test_a_literal_expectation_keeps_its_truth(self) -> None:
        """SHRINK-3, SHRINK-7"""
        self.write("a.test", MISTAKEN)
        self.shrink("a.test", "--nodes", "2", "--knob", "batch-rows=5", "--out", "a.test")
        self.assertTrue(self.read("a.test").endswith(
            "\ncluster nodes=2 knobs=(batch-rows=5) seed=1\n\n"
            + TABLE + "query I\nSELECT count(*) FROM t\n----\n7\n"), self.read("a.test"))

    def test_a_query_that_gives_an_order_stays(self) -> None:
        """SHRINK-7"""
        self.write("a.test", TABLE + "statement ok\nSELECT orrery_split('t', '5')\n\n"
                   "ranges t show=replicas\n----\n[start, 5)  replicas=3\n[5, end)    replicas=2\n")
        self.orrery("shrink", "a.test")
        self.assertIn("orrery_split", self.read("a.shrunk.test"))

    def test_a_dialogue_loses_lines_and_keeps_its_errors(self) -> None:
        """DIALOGUE-5"""
        self.write("a.test", TABLE + 'dialogue\nQuery "SELECT 1"\n\ndialogue errors=any\n'
                   'Query "TABLE t"\nQuery "SELECT pg_terminate_backend(pg_backend_pid())"\n')
        self.orrery("shrink", "a.test")
        text = (self.directory / "a.shrunk.test").read_text()
        self.assertRegex(text, r'\n\ndialogue errors=any\nQuery "SELECT pg_terminate.*\n\Z')
        self.assertNotIn("TABLE", text)

    def test_scripted_faults_still_fire_and_end(self) -> None:
        """SHRINK-8"""
        self.shrink(str(BUGS / "K12.test"), "--bug", "K12", "--out", "b.test")
        self.assert_robust_and_right("b.test", "K12")

    def test_ctrl_c_keeps_the_best_so_far(self) -> None:
        """SHRINK-2"""
        self.write("a.test", OFFSET)
        with subprocess.Popen([ORRERY, "shrink", "a.test", "--bug", "K07", "-j1"], text=True,
                              cwd=self.directory, stdout=subprocess.PIPE,
                              preexec_fn=prepare_child) as process:
            while process.poll() is None and not (self.directory / "a.shrunk.test").exists():
                time.sleep(0.005)
            process.send_signal(signal.SIGINT)
            output = process.communicate(timeout=PATIENCE_SECONDS)[0]
        self.assertEqual(process.returncode, 0)
        self.assertIn("No other seed was tried", output)
        self.orrery("test", "a.shrunk.test", "--bug", "K07", status=1)

    def test_wrong_calls(self) -> None:
        """SHRINK-1"""
        self.write("c.test", "statment ok\n")
        self.assert_refused(["shrink"], "one test file")
        self.assert_refused(["shrink", "good.test"], "passes under seed 1")
        self.assert_refused(["shrink", "c.test"], "c.test:1")
        self.assert_refused(["shrink", "bad.test", "--time", "soon"], "--time")
        self.write("t.csv", "k\n1\n")
        self.write("d.test", TABLE + "load t t.csv\n")
        self.assert_refused(["shrink", "d.test", "--out", "t.csv"], "will not write over")
        self.assertEqual(list(self.directory.glob("*shrunk*")), [])


if __name__ == "__main__":
    unittest.main()

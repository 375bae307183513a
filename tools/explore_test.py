"""`orrery explore`, and the choice of a schedule."""

import re
import unittest

from cli_test import ProgramTest, hashes

TABLE = """\
cluster nodes=3 gateway=2 distsql=always

statement ok
CREATE TABLE t (k int PRIMARY KEY, v int)

statement ok
INSERT INTO t VALUES (1, 1), (11, 1)

layout t split=(10) nodes=(3, 3)

"""
FIRST_LINE = str(TABLE.count("\n") + 1)

INCREMENT = TABLE + """\
statement ok
UPDATE t SET v = v + 1 WHERE k = 1

query I
SELECT v FROM t WHERE k = 1
----
2
"""

NAMED_READ = TABLE + """\
session a gateway=2

on a
# A directive for this record must stand before its `on`.
query I
SELECT 1
----
1
"""


def counts(output):
    """Runs, idle, astray and failed, by kind of deviation."""
    rows = re.findall(r"^([a-z-]+) +(\d+) +(\d+) +(\d+) +(\d+)", output, re.MULTILINE)
    return {row[0]: [int(number) for number in row[1:]] for row in rows}


class Explore(ProgramTest):
    def explore(self, text, *arguments, status=0):
        self.write("a.test", text)
        return self.orrery("explore", "a.test", *arguments, status=status).stdout

    def test_a_single_fault_shows_a_bug_and_the_saved_file_repeats_it(self):
        """EXPLORE-2, EXPLORE-5"""
        output = self.explore(INCREMENT, "--line", FIRST_LINE, "--bug", "K14", status=1)
        found = counts(output)
        self.assertGreater(found["lost-reply"][3], 0)
        self.assertEqual([found["suspend"][3], found["hold"][3]], [0, 0])
        self.assertEqual(len(found), 9)
        self.assertIn("Exhausted: every run with up to 1 deviation.", output)

        commands = re.findall(r"repeat: \S+ (.*)", output)
        self.assertEqual(len(commands), len(list((self.directory / "explore-failures").iterdir())))
        arguments = commands[0].split()
        self.orrery(*arguments, status=1)
        self.orrery(*(word for word in arguments if word not in ("--bug", "K14")))

    def test_a_named_session_may_see_a_fault(self):
        """EXPLORE-4"""
        found = counts(self.explore(NAMED_READ, "--line", str(int(FIRST_LINE) + 4)))
        self.assertGreater(found["crash"][2], 0)
        self.assertGreater(found["point"][1], found["point"][0] / 2)
        self.assertEqual(found["all"][3], 0)

    def test_a_bound_of_two_tries_pairs(self):
        """EXPLORE-3"""
        text = "cluster nodes=1\n\nstatement ok\nSET distsql = off\n"
        single = counts(self.explore(text, "--delays-only"))
        output = self.explore(text, "--delays-only", "--bound", "2")
        self.assertEqual(set(single), {"suspend", "all"})
        events = single["all"][0]
        self.assertGreaterEqual(counts(output)["all"][0], events + events * (events - 1) // 2)
        self.assertIn("up to 2 deviations.", output)

    def test_a_search_that_is_cut_short_says_so(self):
        """EXPLORE-6"""
        output = self.explore(INCREMENT, "--time", "1ms")
        self.assertIn("NOT exhausted", output)
        self.assertNotIn("Exhausted", output)

    def test_a_file_that_fails_is_not_explored(self):
        """EXPLORE-1"""
        self.assertIn("fails as it is", self.orrery("explore", "bad.test", status=1).stdout)

    def test_wrong_calls(self):
        self.write("a.test", INCREMENT)
        self.assert_refused(["explore"], "one test file")
        self.assert_refused(["explore", "a.test", "--line", "1"], "on the lines given")
        self.assert_refused(["explore", "a.test", "--line", "x"], "--line takes")
        self.assert_refused(["explore", "missing.test"], "missing.test")


class Schedules(ProgramTest):
    def test_a_file_beats_the_option(self):
        """SCHEDULE-4"""
        self.write("priority.test", "cluster schedule=priority\n\n" + self.read("good.test"))
        uniform, by_option, by_file = (
            hashes(self.orrery("test", *arguments))
            for arguments in (["good.test"], ["good.test", "--schedule", "priority"],
                              ["priority.test", "--schedule", "uniform"]))
        self.assertNotEqual(uniform, by_option)
        self.assertEqual(by_file, by_option)


if __name__ == "__main__":
    unittest.main()

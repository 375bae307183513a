"""The model as a user of the program named by $ORRERY meets it."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ORRERY = os.path.abspath(os.environ.get("ORRERY", "build/orrery"))

SCRIPT = """\
statement ok
CREATE TABLE t (k int PRIMARY KEY, g int)

load t t.csv

query I
SELECT sum(g) FROM t
----
30

statement ok
SELECT random()

"""


def run(text, *options):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.test").write_text(text)
        Path(folder, "t.csv").write_text("k,g\n1,10\n2,20\n")
        return subprocess.run([ORRERY, "test", "a.test", *options], cwd=folder, text=True,
                              capture_output=True, timeout=120)


class ModelTest(unittest.TestCase):
    def test_counts_what_it_has_checked(self):
        """MODEL-4, MODEL-18, MODEL-21"""
        for result in (run(SCRIPT, "--model", "--seeds", "2"),
                       run("cluster model=on\n\n" + SCRIPT, "--seeds", "2")):
            lines = result.stdout.splitlines()
            self.assertTrue(lines[0].endswith(" checked=2 undecided=1 (volatile=1)"), lines)
            self.assertEqual(lines[2:], ["model: checked=4 undecided=2 (volatile=2)",
                                         "8 passed, 0 failed, 0 skipped"])
        self.assertNotIn("checked", run(SCRIPT).stdout)

    def test_leaves_the_trace_alone(self):
        """MODEL-1"""
        long_text = SCRIPT + f"statement ok\nSELECT '{'x' * 40000}'\n"
        traces = [re.findall(r"trace=\w{16}", run(long_text, "--faults", "heavy", *more).stdout)
                  for more in ((), ("--model",))]
        self.assertEqual(len(traces[0]), 1)
        self.assertEqual(traces[0], traces[1])

    def test_says_why_it_skips_a_record(self):
        """MODEL-20"""
        result = run(SCRIPT + "query model\nSELECT now()\n\nquery model\nSELECT 1 / 0\n")
        self.assertIn("a.test:14: skipped: the model cannot decide, since it depends on chance",
                      result.stdout)
        self.assertIn("5 passed, 0 failed, 1 skipped", result.stdout)

    def test_refuses_an_expected_result_beside_it(self):
        result = run("query model\nSELECT 1\n----\n1\n")
        self.assertEqual(result.returncode, 2)
        self.assertIn("has no expected result", result.stderr)

    def test_the_repeating_command_keeps_it(self):
        self.assertRegex(run(SCRIPT.replace("30", "31"), "--model").stdout, "repeat: .* --model")

    def test_other_oracles_are_named_in_a_list(self):
        """ORACLE-8, CLI-5"""
        result = run(SCRIPT.replace("30", "31"), "--oracles", "fresh,plans", "--model")
        self.assertRegex(result.stdout, "signature: wrong-result.*\n"
                                        "  repeat: .* --oracles model,plans,fresh ")
        result = run(SCRIPT, "--oracles", "model,plan")
        self.assertEqual(result.returncode, 2)
        self.assertIn('an oracle is model, placement, plans, partitions, fresh or all, not "plan"',
                      result.stderr)


if __name__ == "__main__":
    unittest.main()

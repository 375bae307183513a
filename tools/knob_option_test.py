"""MEMORY-19: --knob, as a user of the program named by $ORRERY meets it."""

import unittest

from model_test import run

SCRIPT = """\
watch spill-started show=(what)

query I
SELECT n FROM generate_series(1, 3) AS n ORDER BY -n
----
3
2
1

events
----
n1 spill-started what=sort
"""


class KnobOption(unittest.TestCase):
    def test_three_rows_spill_under_every_seed(self):
        result = run(SCRIPT, "--knob", "memory-budget=16", "--seeds", "8")
        self.assertEqual(result.returncode, 0, result.stdout)

    def test_the_repeat_command_has_every_knob(self):
        result = run(SCRIPT, "--knob", "memory-budget=4096", "--knob=batch-rows=2")
        self.assertRegex(result.stdout, "repeat: .* --knob batch-rows=2 --knob memory-budget=4096 ")

    def test_a_wrong_one_is_a_wrong_call(self):
        for knob, message in (("memory-budget", "NAME=VALUE"),
                              ("memory-budgte=99", "memory-budget"),
                              ("memory-budget=1", "from 16 to"), ("memory-budget=", "from 16 to")):
            result = run(SCRIPT, "--knob", knob)
            self.assertEqual(result.returncode, 2)
            self.assertIn(message, result.stderr)


if __name__ == "__main__":
    unittest.main()

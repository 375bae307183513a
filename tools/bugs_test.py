"""Every planted bug has a script, which passes with the bug off and fails with it on."""

import os
import re
import subprocess
import unittest
from pathlib import Path

ORRERY = os.path.abspath(os.environ.get("ORRERY", "build/orrery"))
TESTDATA = Path(__file__).resolve().parent.parent / "testdata"

SEEDS = 3
RACES = {"K01", "K02", "K12"}  # whose scripts are held to RACE_SEEDS
RACE_SEEDS = 100


def bugs_named_by(path):
    comments = "\n".join(re.findall(r"^#.*", path.read_text(), re.MULTILINE))
    return sorted(set(re.findall(r"--bug (\w+)", comments)))


def scripts_in(folder):
    """Each file that names a bug, with the bugs that it names."""
    paths = sorted((TESTDATA / folder).glob("*.test"))
    return [(path, bugs_named_by(path)) for path in paths if bugs_named_by(path)]


def run(*arguments):
    return subprocess.run([ORRERY, *arguments], text=True, capture_output=True, timeout=300)


class BugsTest(unittest.TestCase):
    def assert_verdicts(self, verdict, path, seeds, bugs):
        options = [word for bug in bugs for word in ("--bug", bug)]
        result = run("test", str(path), "--jobs", "1", "--seeds", str(seeds), *options)
        verdicts = re.findall(r"^(ok|FAIL) +\S+ seed=", result.stdout, re.MULTILINE)
        self.assertEqual(verdicts, [verdict] * seeds, result.stdout + result.stderr)

    def test_every_bug_has_a_script_of_its_name(self):
        listed = re.findall(r"^\s*([A-Z]\d\d)\b", run("list", "bugs").stdout, re.MULTILINE)
        self.assertLessEqual(RACES, set(listed))
        self.assertEqual({path.stem: bugs for path, bugs in scripts_in("bugs")},
                         {bug: [bug] for bug in listed})

    def test_scripts_fail_only_with_their_bugs(self):
        """BUG-10"""
        for path, bugs in scripts_in("bugs"):
            with self.subTest(path.name):
                seeds = RACE_SEEDS if path.stem in RACES else SEEDS
                self.assert_verdicts("ok", path, seeds, [])
                self.assert_verdicts("FAIL", path, seeds, bugs)

    def test_regressions_fail_only_with_their_bugs(self):
        """A shrunk file need not fail under any seed but its own."""
        for path, bugs in scripts_in("regressions"):
            with self.subTest(path.name):
                self.assert_verdicts("ok", path, SEEDS, [])
                self.assert_verdicts("FAIL", path, 1, bugs)


if __name__ == "__main__":
    unittest.main()

"""Every planted bug has a script, which passes with the bug off and fails with it on."""

import os
import re
import subprocess
import unittest
from pathlib import Path

ORRERY = os.path.abspath(os.environ.get("ORRERY", "build/orrery"))
TESTDATA = Path(__file__).resolve().parent.parent / "testdata"

SEEDS = int(os.environ.get("TEST_SEEDS", "3"))
RACES = {"K01", "K02", "K12"}  # whose scripts are held to RACE_SEEDS
RACE_SEEDS = 100 if SEEDS > 1 else 1


def bugs_named_by(path):
    comments = "\n".join(re.findall(r"^#.*", path.read_text(), re.MULTILINE))
    return sorted(set(re.findall(r"--bug (\w+)", comments)))


def scripts_in(folder):
    """Each file that names a bug, with the bugs that it names."""
    paths = sorted((TESTDATA / folder).glob("*.test"))
    return [(path, bugs_named_by(path)) for path in paths if bugs_named_by(path)]


def run(*arguments):
    return subprocess.run([ORRERY, *arguments], text=True, capture_output=True, timeout=300)


def bug_options(bugs):
    return [word for bug in bugs for word in ("--bug", bug)]


def signatures(path, bugs, *options):
    """The first of each run that fails."""
    output = run("test", str(path), "--jobs", "1", *bug_options(bugs), *options).stdout
    runs = re.split(r"^(?:ok|FAIL) +\S+ seed=.*", output, flags=re.MULTILINE)
    return [match[1] for text in runs if (match := re.search(r"^  signature: (\S+)", text, re.M))]


class BugsTest(unittest.TestCase):
    def assert_verdicts(self, verdict, path, seeds, bugs):
        result = run("test", str(path), "--jobs", "1", "--seeds", str(seeds), *bug_options(bugs))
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
        """BUG-11"""
        for path, bugs in scripts_in("regressions"):
            with self.subTest(path.name):
                self.assert_verdicts("ok", path, SEEDS, [])
                text = path.read_text()
                signature = re.search(r"signature: (\S+)", text)[1]
                self.assertEqual(signatures(path, bugs), [signature])
                if re.search(r"# (\d+) of \1 other seeds fail", text) and SEEDS > 1:
                    others = signatures(path, bugs, "--seed", "101", "--seeds", str(SEEDS))
                    self.assertGreaterEqual(others.count(signature), SEEDS - 1, others)


if __name__ == "__main__":
    unittest.main()

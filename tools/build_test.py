"""Tests of the scripts behind make. Mocks stand in for dpkg, apt and sudo: nothing is installed."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

MOCK_DPKG_QUERY = """
shift 2
[ $# != 0 ] || cat "$SCRATCH/providers"
for name; do
    if grep -qx "$name" "$SCRATCH/absent"; then echo "config-files $name 1"
    else echo "installed $name $(cat "$SCRATCH/version")"; fi
done
"""
MOCK_APT_GET = """
echo "apt-get $*" >>"$SCRATCH/calls"
cat "$PGSYSCONFDIR"/createcluster.d/* >>"$SCRATCH/calls" 2>/dev/null
if [ "$1" = install ] && [ ! -e "$SCRATCH/offline" ]; then : >"$SCRATCH/absent"; fi
"""
MOCK_SUDO = 'echo sudo >>"$SCRATCH/calls"; exec "$@"'


class ScratchTest(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def script(self, name, text):
        path = self.scratch / name
        path.write_text(f"#!/bin/sh\n{text}\n")
        path.chmod(0o755)
        return str(path)

    def call(self, *command):
        environment = {"PATH": f"{self.scratch}:{os.environ['PATH']}", "SCRATCH": self.scratch,
                       "PGSYSCONFDIR": self.scratch}
        return subprocess.run(command, cwd=ROOT, env=environment, text=True, check=False,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


class PackagesTest(ScratchTest):
    def machine(self, absent=(), user=0, version="15-4.0.0-2"):
        self.script("dpkg-query", MOCK_DPKG_QUERY)
        self.script("apt-get", MOCK_APT_GET)
        self.script("sudo", MOCK_SUDO)
        self.script("id", f"echo {user}")
        (self.scratch / "absent").write_text("".join(f"{name}\n" for name in absent))
        (self.scratch / "providers").write_text("")
        (self.scratch / "version").write_text(version)
        (self.scratch / "calls").write_text("")

    def calls(self):
        return (self.scratch / "calls").read_text().splitlines()

    def make_from_nothing(self, *goals):
        build = self.scratch / "build"
        result = self.call("make", f"BUILD={build}", f"GENERATED={build}/generated", *goals)
        self.assertNotEqual(result.returncode, 0)
        self.assertFalse(build.exists(), "make went ahead without its packages")
        return result.stdout

    # DEV-1
    def test_plain_make_names_what_is_missing(self):
        self.machine(absent=["gcc", "libfiu-dev", "libcmocka-dev"])
        self.assertIn("Missing Debian packages: gcc libfiu-dev\n", self.make_from_nothing())
        self.assertEqual(self.calls(), [])

    # DEV-2
    def test_each_goal_first_installs_what_it_needs(self):
        (self.scratch / "offline").touch()
        needs = {"run": "gcc", "test": "gcc python3", "lint": "gcc python3 mypy"}
        for goal, packages in needs.items():
            self.machine(absent=["gcc", "python3", "mypy"])
            output = self.make_from_nothing(goal)
            self.assertIn(f"Installing missing Debian packages: {packages}\n", output)
            update, install = self.calls()
            self.assertRegex(update, "^apt-get update")
            self.assertRegex(install, rf"^apt-get install (--\S+ )+{packages}$")

    # DEV-2
    def test_installs_once_and_through_sudo(self):
        self.machine(absent=["gcc"], user=1000)
        first = self.call("tools/packages.sh", "install", "test")
        second = self.call("tools/packages.sh", "install", "test")
        self.assertEqual((first.returncode, second.returncode, second.stdout), (0, 0, ""))
        self.assertIn("sudo", first.stdout)
        self.assertEqual([call.split()[0] for call in self.calls()], ["sudo", "apt-get"] * 2)

    # DEV-2
    def test_a_package_that_another_provides_is_not_missing(self):
        self.machine(absent=["gdb", "npm", "parallel"])
        (self.scratch / "providers").write_text(
            "installed, nodejs-doc, npm, gdb-minimal,\nconfig-files, parallel,\n")
        self.assertIn("Missing Debian packages: gdb parallel\n",
                      self.call("tools/packages.sh", "check", "test").stdout)

    # DEV-13
    def test_postgres_is_installed_without_a_cluster(self):
        self.machine(absent=["postgresql-15"])
        self.assertEqual(self.call("tools/packages.sh", "install", "test").returncode, 0)
        self.assertRegex(self.calls()[-2], "^apt-get install .* postgresql-15$")
        self.assertEqual(self.calls()[-1], "create_main_cluster = false")
        self.assertEqual(list((self.scratch / "createcluster.d").iterdir()), [])

    # DEV-3
    def test_another_parser_version_stops_the_build(self):
        self.machine(version="15-4.2.3-1")
        self.assertIn("needs libpg-query-dev 15-4.0.0, but 15-4.2.3-1", self.make_from_nothing())


class RunnerTest(ScratchTest):
    def run_suites(self, *texts):
        suites = [self.script(f"suite{number}", text) for number, text in enumerate(texts)]
        result = self.call("tools/run_tests.py", *suites)
        return result.returncode, result.stdout

    # DEV-4
    def test_adds_up_quietly(self):
        status, output = self.run_suites(
            "echo '[ RUN      ] a'; echo '[       OK ] a'",
            "echo 'Ran 20 tests in 1s'",
            "echo '300 passed, 0 failed, 0 skipped'",
            "echo chatter")
        self.assertEqual((status, output.splitlines()[4:]), (0, ["322 passed, 0 failed"]))

    # DEV-4
    def test_shows_and_counts_failures(self):
        status, output = self.run_suites(
            "echo '[ RUN      ] a'; echo '[       OK ] a'; echo a leak; exit 1",
            "echo '[ RUN      ] b'; kill -KILL $$",
            "echo '7 passed, 2 failed, 0 skipped'; exit 1")
        self.assertEqual((status, output.splitlines()[-1]), (1, "8 passed, 4 failed"))
        self.assertIn("a leak", output)

    # DEV-5
    def test_builds_must_pass_with_the_same_hashes(self):
        line = "echo a.test seed=1 trace=0123456789abcde"
        first = self.script("first", f"{line}f")
        cases = {f"{line}f": 0, f"{line}0": 1, f"{line}f; exit 1": 1, "echo nothing": 1}
        for text, status in cases.items():
            result = self.call("tools/same_trace.sh", first, self.script("other", text), "--", "x")
            self.assertEqual(result.returncode, status, text)


if __name__ == "__main__":
    unittest.main()

"""Tests of make install, make uninstall and make deb, in scratch folders."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ORRERY = os.environ.get("ORRERY", str(ROOT / "build/orrery"))
COMMANDS = ["test", "fuzz", "shrink", "explore", "replay", "trace", "conform", "demo", "vectors",
            "start", "list"]


def run(*command, cwd=None, env=None):
    result = subprocess.run(command, cwd=cwd, env=env, text=True, capture_output=True, timeout=500)
    assert result.returncode == 0, f"{command}: {result.stdout[-2000:]}{result.stderr[-2000:]}"
    return result.stdout


def make(*arguments):
    """With the program under test, which make is told not to rebuild."""
    environment = {name: value for name, value in os.environ.items() if "MAKE" not in name}
    return run("make", "--old-file", ORRERY, "--old-file", "packages",
               f"BUILD={Path(ORRERY).parent}", *arguments, cwd=ROOT, env=environment)


def files_under(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


class ScratchTest(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def assert_works(self, prefix):
        program = str(prefix / "bin/orrery")
        elsewhere = Path(self.enterContext(tempfile.TemporaryDirectory()))
        examples = str(prefix / "share/orrery/examples")
        self.assertIn(" 0 failed", run(program, "test", examples, cwd=elsewhere))
        self.assertIn("0 failed", run(program, "fuzz", "--seed", "1", "--runs", "3", cwd=elsewhere))
        report = run(ROOT / "tools/with_postgres.sh", program, "conform", "postgresql://",
                     "--level", "errors", cwd=elsewhere)
        self.assertIn(f"ok   {prefix}/share/orrery/conformance/errors/", report)


class InstallTest(ScratchTest):
    # INSTALL-1
    def test_a_moved_prefix_works_anywhere(self):
        self.addCleanup(os.umask, os.umask(0o077))
        make("install", f"DESTDIR={self.scratch}/staged here", "PREFIX=/opt/it's mine")
        prefix = self.scratch / "moved"
        shutil.move(self.scratch / "staged here/opt/it's mine", prefix)
        self.assertEqual([path for path in prefix.rglob("*") if not path.stat().st_mode & 4], [])
        self.assertEqual(files_under(prefix / "share/orrery/proto"),
                         files_under(ROOT / "spec/proto"))
        self.assert_works(prefix)
        adapter = prefix / "share/doc/orrery/tools/example_adapter"
        self.assertIn(" 0 failed", run(prefix / "bin/orrery", "vectors", "--family", "partitions",
                                       "--", "python3", "-B", adapter, cwd=self.scratch))

    # INSTALL-2
    def test_only_what_was_installed_is_removed(self):
        make("install", f"PREFIX={self.scratch}")
        (self.scratch / "bin/other").write_text("")
        (self.scratch / "share/orrery/examples/mine.test").write_text("")
        stale = self.scratch / "share/orrery/conformance/older.test"
        stale.write_text("")
        with open(self.scratch / "share/orrery/installed-files", "a") as record:
            record.write("share/orrery/conformance/older.test\n")
        make("install", f"PREFIX={self.scratch}")
        self.assertFalse(stale.exists())
        make("uninstall", f"PREFIX={self.scratch}")
        self.assertEqual(files_under(self.scratch),
                         ["bin/other", "share/orrery/examples/mine.test"])
        self.assertFalse((self.scratch / "share/doc/orrery").exists())

    # INSTALL-3
    def test_the_package_works_and_names_its_libraries(self):
        make("deb", f"DEB_FOLDER={self.scratch}")
        [package] = self.scratch.glob("orrery_*.deb")
        run("dpkg-deb", "--extract", package, self.scratch / "root")
        prefix = self.scratch / "root/usr"
        self.assert_works(prefix)
        self.assertIn("Sleepycat", (prefix / "share/doc/orrery/copyright").read_text())

        depends = re.findall(r"(?:^|, )([^ ,\n]+)", run("dpkg-deb", "--field", package, "Depends"))
        provided = {Path(path).name for path in run("dpkg-query", "--listfiles", *depends).split()}
        needed = re.findall(r"NEEDED +(\S+)", run("objdump", "-p", prefix / "bin/orrery"))
        self.assertIn("libpq.so.5", needed)
        self.assertEqual(set(needed) - provided, set())


class HelpTest(unittest.TestCase):
    def complete(self, *words):
        script = ('source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); '
                  '_orrery "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}"')
        return run("bash", "-c", script, ROOT / "tools/install/completion.sh", ORRERY,
                   *words).split()

    # INSTALL-4
    def test_completion(self):
        self.assertLessEqual(set(COMMANDS), set(self.complete("")))
        self.assertEqual(self.complete("sh"), ["shrink"])
        self.assertEqual(self.complete("test", "--see"), ["--seed", "--seeds"])
        self.assertEqual(self.complete("explore", "--kn"), ["--knob"])
        self.assertEqual(self.complete("fuzz", "--bug", "R"), ["R01", "R02", "R03"])
        self.assertEqual(self.complete("test", "--knob", "batch-r"), ["batch-rows="])
        self.assertEqual(self.complete("list", "kn"), ["knobs"])
        self.assertEqual(self.complete("trace", "d"), ["diff"])
        self.assertEqual(self.complete("test", "some/pa"), [])

    # INSTALL-4, CLI-1
    def test_the_man_page_has_every_command_with_examples(self):
        page = run(ROOT / "tools/install/manual.sh", ORRERY)
        sections = dict(re.findall(r'^\.SH "ORRERY (\w+)"\n(.*?)(?=^\.SH)', page, re.M | re.S))
        self.assertLessEqual({name.upper() for name in COMMANDS}, set(sections))
        for name, text in sections.items():
            self.assertIn("Example", text, name)
        self.assertIn(r"\-\-rewrite", sections["TEST"])


if __name__ == "__main__":
    unittest.main()

"""End-to-end tests of the program named by $ORRERY, run as a user would run it."""

import contextlib
import os
import pty
import re
import resource
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from typing import Callable
from xml.etree import ElementTree

ORRERY = os.path.abspath(os.environ.get("ORRERY", "build/orrery"))
PATIENCE_SECONDS = 120

TABLE = f"""\
statement ok
CREATE TABLE t (k int PRIMARY KEY, g int)

statement count 30
INSERT INTO t VALUES {", ".join(f"({k}, {k % 3})" for k in range(30))}

"""
SUMS = """\
query II rowsort
SELECT g, sum(k) FROM t GROUP BY g
----
0  135
1  145
2  155

"""
GOOD = TABLE + SUMS
BAD = GOOD.replace("145", "146")
LINE_AFTER_TABLE = 7

# 30^8 rows: it runs until the test ends it.
ENDLESS = TABLE + """\
query I
SELECT count(*) FROM t a, t b, t c, t d, t e, t f, t g, t h
WHERE a.k + b.k + c.k + d.k + e.k + f.k + g.k + h.k < 0
----
0

""" + SUMS

Result = subprocess.CompletedProcess[str]


def hashes(result: Result) -> list[str]:
    return re.findall(r" trace=([0-9a-f]{16}) ", result.stdout)


def process_fields(pid: int) -> list[str]:
    """What /proc says of a process, from its state onwards; nothing if it is gone."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return []


def has_ended(pid: int) -> bool:
    return process_fields(pid)[:1] in ([], ["Z"])


def busy_children(parent: int) -> list[int]:
    """Those that have used half a second of CPU, and so are deep in an endless query."""
    ticks = os.sysconf("SC_CLK_TCK") // 2
    processes = {int(name): process_fields(int(name))
                 for name in os.listdir("/proc") if name.isdigit()}
    return [pid for pid, fields in processes.items()
            if fields and int(fields[1]) == parent and int(fields[11]) >= ticks]


def prepare_child() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a background shell would have it ignored
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def progress_of(*arguments: str, cwd: Path) -> str:
    """What the program shows on a terminal that is only its standard error."""
    screen, terminal = pty.openpty()
    with subprocess.Popen([ORRERY, *arguments], cwd=cwd, stdout=subprocess.DEVNULL, stderr=terminal,
                          env={**os.environ, "TERM": "xterm"}), open(screen, "rb", 0) as stream:
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):  # which is how a terminal ends
            while more := stream.read(65536):
                shown += more
    return shown.decode()


class ProgramTest(unittest.TestCase):
    """Runs the program in an empty directory of its own."""

    def setUp(self) -> None:
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.write("good.test", GOOD)
        self.write("bad.test", BAD)

    def write(self, name: str, text: str) -> Path:
        path = self.directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(errors="surrogateescape"))
        return path

    def read(self, name: str) -> str:
        return (self.directory / name).read_bytes().decode()

    def orrery(self, *arguments: str, status: int = 0) -> Result:
        result = subprocess.run([ORRERY, *arguments], cwd=self.directory, capture_output=True,
                                text=True, errors="replace", timeout=PATIENCE_SECONDS)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result

    def assert_refused(self, arguments: list[str], *causes: str) -> None:
        result = self.orrery(*arguments, status=2)
        self.assertEqual(result.stdout, "")
        for cause in causes:
            self.assertIn(cause, result.stderr)


class Calls(ProgramTest):
    # CLI-1
    def test_help_and_version(self) -> None:
        self.assertIn("Examples:", self.orrery("--help").stdout)
        self.assertIn("--rewrite", self.orrery("test", "--help").stdout)
        self.assertRegex(self.orrery("--version").stdout, r"^orrery \d+\.\d+\.\d+\n$")

    # CLI-1
    def test_wrong_calls(self) -> None:
        self.assert_refused([], "Usage:")
        self.assert_refused(["tset"], 'did you mean "test"?')
        self.assert_refused(["help", "vector"], 'did you mean "vectors"?')
        self.assert_refused(["shrink"], 'Try "orrery shrink --help"')
        self.assert_refused(["test"], "needs a file")
        for options, cause in [("--ndoes 3", 'did you mean "--nodes"?'),
                               ("--nodes 0", "from 1 to 128"),
                               ("--seed -1", "--seed takes a whole number"),
                               ("--seed 18446744073709551616", "--seed takes a whole number"),
                               ("--faults many", "none, light or heavy"),
                               ("--rewrite=yes", "--rewrite takes no value"),
                               ("--seeds", "--seeds needs a value")]:
            self.assert_refused(["test", "good.test", *options.split()], cause)

    # CLI-17
    def test_list(self) -> None:
        events, knobs, faults, rules, bugs, probes = (
            self.orrery("list", topic).stdout
            for topic in ["events", "knobs", "faults", "rules", "bugs", "probes"])
        self.assertRegex(rules, r"(?m)^commute-join +exchanges a join's sides \(OPT-33\)$")
        self.assertRegex(events, r"(?m)^stream-opened +an outbox .* \(flow, stream, to\)$")
        self.assertRegex(knobs, r"(?m)^batch-rows +most rows .* \(default 1024\)$")
        self.assertRegex(faults, r"(?ms)^crash NODES .*^range/delay +a request waits")
        self.assertEqual(self.orrery("list").stdout,
                         f"== events\n{events}\n== knobs\n{knobs}\n== faults\n{faults}\n"
                         f"== rules\n{rules}\n== bugs\n{bugs}\n== probes\n{probes}")
        self.assertEqual(self.orrery("help", "list").stdout, self.orrery("list", "-h").stdout)
        self.assertIn("Topics:", self.orrery("list", "events", "--help").stdout)
        self.assert_refused(["list", "knbos"], 'did you mean "knobs"?')
        self.assert_refused(["list", "knobs", "events"], "one of events, knobs, faults, rules,")

    # CLI-2
    def test_directories(self) -> None:
        names = ["d/B.test", "d/a.test", "d/sub dir/c.test", "d/z.slt"]
        for name in reversed(names):
            self.write(name, GOOD)
        for name in ["d/notes.txt", "d/.hidden.test", "empty/notes.txt"]:
            self.write(name, "not a test")
        self.assertEqual(re.findall(r"ok   (.*) seed=", self.orrery("test", "d/").stdout), names)
        self.assert_refused(["test", "empty"], "no *.test or *.slt file")

    # CLI-3, TEST-23
    def test_input_is_checked_before_anything_runs(self) -> None:
        self.write("typo.test", TABLE + "qeury I\nSELECT 1\n")
        self.write("load.test", TABLE + "load t rows.csv\n")
        self.write("rows.csv", "k,g\n40,1\n41\n")
        self.assert_refused(["test", "good.test", "typo.test", "absent.test", "load.test"],
                            'typo.test:7: unknown directive "qeury"; did you mean "query"?',
                            "absent.test: cannot read: No such file",
                            "load.test:7: rows.csv: line 3: the row has 1 field")

    # TEST-92
    def test_utf16_is_named(self) -> None:
        (Path(self.directory) / "wide.txt").write_text("{}\n", encoding="utf-16")
        conform = ["conform", f"host={self.directory}", "good.test"]
        for call in [["test"], ["trace", "diff", "wide.txt"], [*conform, "--known"],
                     [*conform, "--profile"]]:
            self.assert_refused([*call, "./wide.txt"], "wide.txt:1: the file is in UTF-16")

    # TEST-94
    def test_a_shrunk_file_keeps_the_sort_mode(self) -> None:
        self.write("a.slt", "control sortmode rowsort\n\nquery I\nVALUES (2), (1)\n----\n1\n3\n")
        self.orrery("shrink", "a.slt", "--out", "small.test")
        self.assertIn("query I rowsort\n", self.read("small.test"))

    # CLI-7
    def test_checking_nothing_is_an_error(self) -> None:
        self.write("skipped.test", "skipif orrery\nstatement ok\nSELECT 1\n")
        self.assertIn("no record", self.orrery("test", "skipped.test", status=2).stderr)
        self.write("idle.test", "session a\nsleep 1s\n\n" + self.read("skipped.test"))
        self.write("unbuilt.test", "statement error\nCREATE EXTENSION x\n")
        for command, name in [("test", "idle"), ("replay", "idle"), ("explore", "unbuilt")]:
            self.assertIn("no record", self.orrery(command, f"{name}.test", status=2).stderr)
        self.assertIn("3 passed, 0 failed, 1 skipped",
                      self.orrery("test", "skipped.test", "good.test").stdout)


class Output(ProgramTest):
    # CLI-4, CLI-9
    def test_a_line_for_each_run(self) -> None:
        result = self.orrery("test", "good.test", "--seed", "7", "--seeds", "2")
        line = r"ok   good.test seed={} trace=[0-9a-f]{{16}} queries=1 distributed=[01] faults=0\n"
        self.assertRegex(result.stdout,
                         f"^{line.format(7)}{line.format(8)}6 passed, 0 failed, 0 skipped\n$")
        self.assertEqual(result.stderr, "")

    # CLI-18
    def test_faults_are_counted(self) -> None:
        self.write("crash.test", TABLE + "crash n1 at=flow-started@n1\n\n" + SUMS)
        lines = self.orrery("test", "crash.test", "--faults=light", "--seeds=2").stdout.splitlines()
        self.assertRegex(lines[2], r"^faults by kind: delay=0 .* crash=2 .* point=0 ")
        self.assertEqual(lines[3], "hit running flows: crash=2 reset=0 partition=0 one-way=0")
        self.assertRegex(lines[4], r"^retries: session=\d+ runner=2 unknown-outcomes=0$")
        self.assertEqual(lines[5:], ["8 passed, 0 failed, 0 skipped"])

    # CLI-5, CLI-8, TEST-33
    def test_named_sessions_are_shown_and_rewritten(self) -> None:
        text = "session a\n\nstart a\nSELECT 1\n\nawait a\nquery I\n----\n2\n"
        self.write("a.test", text)
        self.assertIn("a.test:7: wrong result\n  | await a\n  | query I\n  | SELECT 1\n",
                      self.orrery("test", "a.test", status=1).stdout)
        self.orrery("test", "a.test", "--rewrite")
        self.assertEqual(self.read("a.test"), text.replace("2", "1"))
        self.assertIn(self.read("a.test"), self.orrery("test", "a.test", "--verbose").stdout)

    # CLI-5, TEST-31
    def test_a_failure_can_be_repeated(self) -> None:
        self.write("it's $bad.test", BAD + SUMS)
        result = self.orrery("test", "it's $bad.test", "--nodes=5", "--seed=9", "--faults=heavy",
                             status=1)
        self.assertIn("it's $bad.test:7: wrong result\n"
                      "  | query II rowsort\n"
                      "  | SELECT g, sum(k) FROM t GROUP BY g\n"
                      "  --- expected\n  +++ actual\n"
                      "    0  135\n  - 1  146\n  + 1  145\n    2  155\n", result.stdout)
        self.assertTrue(result.stdout.endswith("3 passed, 1 failed, 0 skipped\n"))

        [command] = re.findall(r"repeat: (.*)", result.stdout)
        again = subprocess.run(command, shell=True, cwd=self.directory, capture_output=True,
                               text=True, timeout=PATIENCE_SECONDS)
        self.assertEqual(again.stdout, result.stdout)

    # CLI-6
    def test_failures_are_capped(self) -> None:
        self.write("many.test", "query I\nSELECT 1\n----\n2\n\n" * 25)
        result = self.orrery("test", "many.test", status=1)
        self.assertEqual(result.stdout.count("+++ actual"), 10)
        self.assertIn("many.test:51: wrong result, and 14 more failures", result.stdout)
        self.assertIn("0 passed, 25 failed", result.stdout)

    # TEST-7
    def test_unsupported_sql(self) -> None:
        self.write("a.test", "statement error 0A000\nLISTEN x\n\nstatement error\nLISTEN x\n")
        result = self.orrery("test", "a.test")
        self.assertIn("a.test:4: skipped, since", result.stdout)
        self.assertIn("1 passed, 0 failed, 1 skipped", result.stdout)

    # CLI-8
    def test_verbose(self) -> None:
        self.assertIn(SUMS, self.orrery("test", "bad.test", "--verbose", status=1).stdout)

    # CLI-14
    def test_junit(self) -> None:
        self.write("<odd>&.test", "statement ok\nSELECT '\x01 \udcff \uffff é ]]> &'\n")
        self.orrery("test", "good.test", "<odd>&.test", "--junit", "out.xml", status=1)
        [suite] = ElementTree.parse(self.directory / "out.xml").getroot()
        self.assertEqual((suite.get("tests"), suite.get("failures")), ("2", "1"))
        self.assertEqual([case.get("classname") for case in suite], ["good.test", "<odd>&.test"])
        self.assertRegex(suite[1].findtext("failure", ""), "'\ufffd \ufffd \ufffd+ é ]]> &'")

    # CLI-14
    def test_junit_keeps_a_carriage_return(self) -> None:
        self.write("a\rb.test", GOOD)
        self.orrery("test", "a\rb.test", "--junit", "out.xml")
        [[case]] = ElementTree.parse(self.directory / "out.xml").getroot()
        self.assertEqual(case.get("classname"), "a\rb.test")

    # CLI-15, TEST-30
    def test_trace(self) -> None:
        result = self.orrery("test", "good.test", "--seeds", "3", "--trace", "out.txt")
        trace = self.read("out.txt")
        self.assertEqual(re.findall(r"^== good.test seed=(\d) nodes=3 trace=(\w+)$", trace, re.M),
                         list(zip("123", hashes(result))))
        self.assertEqual(re.findall(r"record-finished sqlstate=00000 rows=(\d+)", trace),
                         ["0", "30", "3"] * 3)
        self.assertEqual(hashes(result), hashes(self.orrery("test", "good.test", "--seeds", "3")))

    # CLI-30
    def test_a_dash_is_standard_output(self) -> None:
        result = self.orrery("test", "good.test", "--trace", "-")
        self.orrery("test", "good.test", "--trace", "events")
        self.assertEqual(result.stdout, self.read("events"))
        self.assertIn("3 passed", result.stderr)
        self.assertFalse((self.directory / "-").exists())
        self.assert_refused(["test", "good.test", "--trace", "-", "--junit", "-"], "a file each")

    # CLI-5, CLI-31
    def test_mistakes_in_a_query(self) -> None:
        self.write("a.test", GOOD.replace("sum(k)", "sum(j)"))
        self.assertIn("  - 2  155\n  + error 42703", self.orrery("test", "a.test", status=1).stdout)
        self.write("a.test", GOOD.replace("----", "---"))
        self.assertIn('hint: "---" was read as SQL', self.orrery("test", "a.test", status=1).stdout)

    # CLI-16
    def test_outputs_spare_inputs(self) -> None:
        self.write("load.test", TABLE + "load t rows.csv\n")
        self.write("rows.csv", "k,g\n")
        (self.directory / "alias").symlink_to("good.test")
        self.assert_refused(["test", "good.test", "--trace", "alias"], "an input")
        self.assert_refused(["test", "load.test", "--junit", "./rows.csv"], "an input")
        self.assert_refused(["test", "--junit", "bad.test", "good.test"], "a *.test file")
        self.assert_refused(["test", "good.test", "--junit", "x", "--trace", "x"], "a file each")
        self.assert_refused(["test", "good.test", "--junit", "absent/x"], "cannot write")
        self.assertEqual([self.read(name) for name in ("good.test", "bad.test", "rows.csv")],
                         [GOOD, BAD, "k,g\n"])


class Determinism(ProgramTest):
    # CLI-10
    def test_one_seed_gives_one_hash(self) -> None:
        twenty = hashes(self.orrery("test", "good.test", "--seeds", "20"))
        self.assertEqual(len(set(twenty)), 20)
        self.assertEqual(hashes(self.orrery("test", "good.test", "--seed", "13")), [twenty[12]])
        self.write("other.test", GOOD + SUMS)
        self.assertEqual(hashes(self.orrery("test", "other.test", "good.test"))[1], twenty[0])

    # CLI-11
    def test_jobs_change_nothing(self) -> None:
        self.write("slow.test", GOOD + SUMS * 20)
        outputs = {self.orrery("test", "slow.test", "bad.test", "good.test", "--seeds", "4",
                               "--faults", "light", "--jobs", jobs, status=1).stdout
                   for jobs in ("1", "2", "7")}
        self.assertEqual(len(outputs), 1)

    # TEST-3, TEST-29
    def test_the_trace_ignores_how_a_file_is_written(self) -> None:
        self.write("a dir/windows.test", "\ufeff" + GOOD.replace("\n", " \r\n").rstrip())
        self.write("comments.test", GOOD.replace("\n\n", "\n\n# é\n\n"))
        self.write("errors.test", GOOD.replace("statement count 30", "statement error"))
        result = self.orrery("test", ".", status=1)
        self.assertEqual(len(hashes(result)), 5)
        self.assertEqual(len(set(hashes(result))), 1)
        self.assertEqual(re.findall(r"FAIL (\S+)", result.stdout), ["./bad.test", "./errors.test"])

    # TEST-14
    def test_a_file_beats_flags(self) -> None:
        self.write("five.test", "cluster nodes=5\n" + GOOD)
        stated = hashes(self.orrery("test", "five.test", "--nodes", "2"))
        self.assertEqual(stated, hashes(self.orrery("test", "good.test", "--nodes", "5")))
        self.assertNotEqual(stated, hashes(self.orrery("test", "good.test", "--nodes", "2")))


class Rewriting(ProgramTest):
    # TEST-33
    def test_only_the_wrong_expectation_changes(self) -> None:
        self.write("a.test", BAD.replace("\n", "\r\n"))
        self.assertIn("rewrote 1 expectation", self.orrery("test", "a.test", "--rewrite").stdout)
        self.assertEqual(self.read("a.test"), GOOD.replace("\n", "\r\n"))
        self.assertEqual(sorted(os.listdir(self.directory)), ["a.test", "bad.test", "good.test"])

    # TEST-18, TEST-27
    def test_rewritten_plans_hold_under_other_seeds(self) -> None:
        query = "SELECT g, count(*) FROM t GROUP BY g"
        keyless = GOOD.replace(" PRIMARY KEY", "")
        self.write("a.test", keyless + f"plan\n{query}\n\n" + SUMS + f"flow gateway=2\n{query}\n")
        self.orrery("test", "a.test", "--rewrite")
        self.assertIn("flow on n3", self.read("a.test"))
        self.orrery("test", "a.test", "--seed", "100", "--seeds", "12", "--faults", "heavy")

    # TEST-34
    def test_an_unexpected_error_is_shown_and_nothing_is_rewritten(self) -> None:
        text = "query I\nSELECT 1\n\n" * 12 + "statement ok\nSELECT 1 / 0\n"
        self.write("a.test", text)
        result = self.orrery("test", "a.test", "--rewrite", status=1)
        self.assertIn("+ error 22012", result.stdout)
        self.assertIn("a.test:37: not rewritten", result.stdout)
        self.assertEqual(self.read("a.test"), text)

    # CLI-33
    def test_a_record_that_lacks_its_blank_line_is_kept(self) -> None:
        for following in ("statement ok\nSELECT 2\n", "plan\nSELECT 2\n----\n"):
            text = "query I\nSELECT 1\n----\n1\n" + following
            self.write("a.test", text)
            result = self.orrery("test", "a.test", "--rewrite", status=1)
            self.assertIn("a blank line must come before it", result.stdout)
            self.assertEqual(self.read("a.test"), text)

    # TEST-35
    def test_varying_output_is_refused(self) -> None:
        text = BAD + "query I\nSELECT k FROM t\n"
        self.write("a.test", text)
        result = self.orrery("test", "a.test", "--rewrite", status=1)
        self.assertIn("a.test:14: not rewritten: the result varies with the seed", result.stdout)
        self.assertEqual(self.read("a.test"), text)


class Workers(ProgramTest):
    def wait_until(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.05)

    def start_endless(self, *arguments: str, command: str = "test",
                      stderr: int = subprocess.STDOUT) -> tuple[subprocess.Popen[str], int]:
        """Returns the program, and its worker once that is in the endless query."""
        self.write("endless.test", ENDLESS)
        program = self.enterContext(subprocess.Popen(
            [ORRERY, command, "endless.test", *arguments], cwd=self.directory, text=True,
            stdout=subprocess.PIPE, stderr=stderr, env={**os.environ, "TERM": "xterm"},
            preexec_fn=prepare_child))
        self.addCleanup(program.kill)
        self.wait_until(lambda: busy_children(program.pid))
        return program, busy_children(program.pid)[0]

    # CLI-12
    def test_a_crash_fails_one_run(self) -> None:
        for fatal in (signal.SIGABRT, signal.SIGSEGV):
            program, worker = self.start_endless("good.test", "--seed", "4", "--jobs", "1")
            os.kill(worker, fatal)
            output = program.communicate(timeout=PATIENCE_SECONDS)[0]
            self.assertEqual(program.returncode, 1)
            self.assertIn(f"endless.test:{LINE_AFTER_TABLE}: the run crashed", output)
            self.assertIn("test endless.test --nodes 3 --seed 4\n", output)
            self.assertIn("ok   good.test seed=4", output)
            self.assertIn("5 passed, 1 failed, 1 skipped", output)

    # CLI-13
    def test_no_worker_outlives_the_program(self) -> None:
        for fatal in (signal.SIGINT, signal.SIGKILL):
            program, worker = self.start_endless()
            program.send_signal(fatal)
            self.assertEqual(program.wait(PATIENCE_SECONDS), -fatal)
            self.wait_until(lambda: has_ended(worker))

    # CLI-40
    def test_colour_only_on_a_terminal_that_wants_it(self) -> None:
        def shown(**variables: str) -> bytes:
            screen, terminal = pty.openpty()
            self.addCleanup(os.close, screen)
            self.addCleanup(os.close, terminal)
            subprocess.run([ORRERY, "test", "bad.test"], cwd=self.directory, stdout=terminal,
                           env={"TERM": "xterm", **variables}, timeout=PATIENCE_SECONDS)
            text = b""
            while b" skipped" not in text:
                text += os.read(screen, 65536)
            return text

        self.assertIn(b"\033[31mFAIL \033[0mbad.test", shown())
        self.assertIn(b"\033[32m  + ", shown(NO_COLOR=""))
        self.assertNotIn(b"\033", shown(NO_COLOR="1"))
        self.assertNotIn(b"\033", shown(TERM="dumb"))
        self.assertNotIn("\033", self.orrery("test", "bad.test", status=1).stdout)

    # CLI-9
    def test_progress_on_a_terminal(self) -> None:
        for command, start in (("test", b"run 1 of 1, "), ("replay", b"\033[K")):
            screen, terminal = pty.openpty()
            self.addCleanup(os.close, screen)
            self.addCleanup(os.close, terminal)
            program, _ = self.start_endless(command=command, stderr=terminal)
            os.set_blocking(screen, False)
            self.assertIn(start + b"record 3 of 4: endless.test", os.read(screen, 65536))
            program.kill()

    # CLI-9
    def test_progress_through_files_and_vectors(self) -> None:
        self.write("long.test", TABLE + "statement ok\nUPDATE t SET g = g + 1\n\n" * 20)
        for call, line in [(["replay", "long.test", "--jsonl", "a"], "1 MiB: writing a"),
                           (["trace", "check", "a"], "1 MiB: reading a"),
                           (["trace", "diff", "a", "a"], "reading a"),
                           (["vectors", "--family", "partitions", "--", "cat"], "vector 2 of ")]:
            shown = progress_of(*call, cwd=self.directory)
            self.assertIn(f"\033[K{line}", shown)
            self.assertTrue(shown.endswith("\r\033[K"), shown[-200:])


if __name__ == "__main__":
    unittest.main()

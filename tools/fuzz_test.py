"""End-to-end tests of `orrery fuzz`."""

import json
import os
import pty
import re
import signal
import subprocess
import time
import unittest
from pathlib import Path

from cli_test import ORRERY, PATIENCE_SECONDS, ProgramTest, Result, hashes, prepare_child


def run_lines(result: Result) -> list[str]:
    return re.findall(r"^(?:ok|FAIL) .*", result.stdout, re.MULTILINE)


def totals(output: str) -> dict:
    return json.loads(output.splitlines()[-1])


class Campaigns(ProgramTest):
    def start(self, *arguments: str, stderr: int = subprocess.DEVNULL) -> subprocess.Popen:
        process = subprocess.Popen([ORRERY, "fuzz", "--seed", "1", "-j1", "--json", *arguments],
                                   cwd=self.directory, stdout=subprocess.PIPE, stderr=stderr,
                                   text=True, preexec_fn=prepare_child,
                                   env={**os.environ, "TERM": "xterm"})
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    # CLI-1
    def test_wrong_calls(self) -> None:
        self.assertIn("--workload NAME", self.orrery("fuzz", "--help").stdout)
        self.assert_refused(["fuzz", "--workload", "banks"], "bank or append")
        self.assert_refused(["fuzz", "--time", "soon"], "--time")
        self.assert_refused(["fuzz", "--runs", "0"], "--runs")
        self.assert_refused(["fuzz", "--sed", "1"], 'did you mean "--seed"')
        self.assert_refused(["fuzz", "good.test"], "orrery test")
        self.assert_refused(["fuzz", "--out", ""], "--out")
        self.assert_refused(["fuzz", "--out", "good.test"], "good.test: cannot write to")

    # FUZZ-3
    def test_a_fresh_seed_is_printed(self) -> None:
        def first_run(*arguments: str) -> list[str]:
            return subprocess.run([ORRERY, "fuzz", "--runs", "1", *arguments], cwd=self.directory,
                                  capture_output=True, text=True).stdout.splitlines()[:2]
        first, second = first_run(), first_run()
        self.assertNotEqual(first[0], second[0])
        self.assertEqual(first_run(*first[0].removeprefix("fuzzing from ").split()), first)

    # FUZZ-4, FUZZ-5, FUZZ-6, FUZZ-7
    def test_counts_add_up_for_any_jobs(self) -> None:
        result = self.orrery("fuzz", "--seed", "20", "--runs", "12", "-j1", "--json")
        self.assertEqual(run_lines(self.orrery("fuzz", "--seed", "20", "--runs", "12", "-j3")),
                         run_lines(result))
        total = totals(result.stdout)
        self.assertEqual((total["runs"], total["failures"]), (12, 0))
        for count in ["commits", "writes", "aborts", "unknown", "faults"]:
            self.assertEqual(sum(map(int, re.findall(f" {count}=(\\d+)", result.stdout))),
                             total[count])
        self.assertEqual(sum(total["faults_by_kind"].values()), total["faults"])
        self.assertGreater(total["working_runs"], 6)
        self.assertGreater(total["statements"], total["commits"])
        self.assertGreater(total["cpu_seconds"], 0)
        self.assertIn(f"real work:    {100 * total['working_runs'] / 12:.1f}%", result.stdout)
        self.assertRegex(result.stdout, r"\n  crash +[1-9]")
        self.assertFalse((self.directory / "fuzz-failures").exists())

    # FUZZ-4
    def test_time_ends_a_campaign(self) -> None:
        result = self.orrery("fuzz", "--seed", "20", "--runs", "99", "--time", "20ms", "-j1",
                             "--json")
        self.assertIn(totals(result.stdout)["runs"], range(1, 99))

    # FUZZ-8, CLIENT-13
    def test_a_saved_file_repeats_its_run(self) -> None:
        result = self.orrery("fuzz", "--seed", "2", "--runs", "4", "--workload", "bank",
                             "--save-all", "--out", "a/b")
        self.assertEqual(hashes(self.orrery("test", "a/b", "--nodes", "1", "--faults", "light")),
                         hashes(result))
        self.assertIn(f"trace={hashes(result)[0]}\n", self.read("a/b/bank-2.test"))
        for options, seeds in [(["--seeds", "2"], ["2", "3"]), (["--seed", "9"], ["9"])]:
            output = self.orrery("test", "a/b/bank-2.test", *options).stdout
            self.assertEqual(re.findall(r" seed=(\d+)", output), seeds)

    # FUZZ-9
    def test_no_file_is_written_over(self) -> None:
        self.write("out/bank-1.test", "mine")
        for _ in range(2):
            self.orrery("fuzz", "--seed", "1", "--runs", "1", "--workload", "bank", "--save-all",
                        "--out", "out/")
        self.assertEqual(self.read("out/bank-1.test"), "mine")
        self.assertEqual(sorted(os.listdir(self.directory / "out")),
                         ["bank-1-2.test", "bank-1.test"])

    # FUZZ-8, FUZZ-10
    def test_hung_runs_are_saved(self) -> None:
        result = self.orrery("fuzz", "--seed", "1", "--runs", "12", "--workload", "bank", "--nodes",
                             "64", "--run-limit", "1ms", "--json", status=1)
        self.assertEqual(totals(result.stdout)["failures"], 12)
        self.assertEqual(result.stdout.count("the run hung"), 12)
        self.assertEqual(result.stdout.count("  repeat: "), 10)
        self.assertIn(" test fuzz-failures/bank-1.test\n", result.stdout)
        self.assertIn("\n# the run hung", self.read("fuzz-failures/bank-12.test"))

    # FUZZ-10, FUZZ-11
    def test_a_campaign_outlives_a_worker_and_ends_on_ctrl_c(self) -> None:
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        process = self.start(stderr=terminal)
        self.assertIn(b"now seed 1", os.read(screen, 65536))

        deadline = time.monotonic() + PATIENCE_SECONDS
        while not list(self.directory.glob("fuzz-failures/*")) and time.monotonic() < deadline:
            # While the campaign is stopped it reaps no worker, so their ids stay theirs.
            process.send_signal(signal.SIGSTOP)
            os.waitpid(process.pid, os.WUNTRACED)
            for pid in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split():
                os.kill(int(pid), signal.SIGKILL)
            process.send_signal(signal.SIGCONT)
            time.sleep(0.05)

        lines = iter(process.stdout)
        self.assertTrue(any("the run crashed: Killed" in line for line in lines))
        self.assertTrue(any(line.startswith("ok ") for line in lines))
        process.send_signal(signal.SIGINT)
        self.assertGreater(totals("".join(lines))["failures"], 0)
        self.assertEqual(process.wait(PATIENCE_SECONDS), 1)


if __name__ == "__main__":
    unittest.main()

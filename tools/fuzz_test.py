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
from xml.etree import ElementTree

from cli_test import ORRERY, PATIENCE_SECONDS, ProgramTest, Result, hashes, prepare_child

MANUAL = Path(__file__).parent.parent / "spec/campaigns.md"

# Bugs that fail many runs, and each in one way.
SIGNATURES = {"K02": "assertion-end-inbox", "K04": "invariant-17", "R01": "invariant-22"}
THREE_BUGS = [word for bug in SIGNATURES for word in ("--bug", bug)]
FINDS_K04 = ["--seed", "1", "-j1", "--workload", "bank", "--bug", "K04"]


def run_lines(result: Result) -> list[str]:
    return re.findall(r"^(?:ok|FAIL) .*", result.stdout, re.MULTILINE)


def totals(output: str) -> dict:
    return json.loads(output.splitlines()[-1])


def groups(report: dict) -> dict[str, dict]:
    return {group["signature"]: group for group in report["groups"]}


class CampaignTest(ProgramTest):
    def fuzz(self, *arguments: str, status: int = 0) -> dict:
        return totals(self.orrery("fuzz", "--json", *arguments, status=status).stdout)

    def saved(self, directory: str = "fuzz-failures") -> list[str]:
        return sorted(path.name for path in self.directory.glob(f"{directory}/*.test"))

    def start(self, *arguments: str, stderr: int = subprocess.DEVNULL) -> subprocess.Popen:
        process = subprocess.Popen([ORRERY, "fuzz", "--seed", "1", "-j1", "--json", *arguments],
                                   cwd=self.directory, stdout=subprocess.PIPE, stderr=stderr,
                                   text=True, preexec_fn=prepare_child, process_group=0,
                                   env={**os.environ, "TERM": "xterm"})
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process


class Campaigns(CampaignTest):
    # CLI-1
    def test_wrong_calls(self) -> None:
        self.assertIn("--workload NAME", self.orrery("fuzz", "--help").stdout)
        self.assert_refused(["fuzz", "--workload", "banks"], "append", 'did you mean "bank"?')
        self.assert_refused(["fuzz", "--bug", "k7"], 'did you mean "K07"?')
        self.assert_refused(["fuzz", "--time", "soon"], "--time")
        self.assert_refused(["fuzz", "--runs", "0"], "--runs")
        self.assert_refused(["fuzz", "--sed", "1"], 'did you mean "--seed"')
        self.assert_refused(["fuzz", "good.test"], "orrery test")
        self.assert_refused(["fuzz", "--out", ""], "--out")
        self.assert_refused(["fuzz", "--out", "good.test"], "good.test: cannot write to")
        for shard in ["3", "5/4", "0/0", "a/2", "1/2/3"]:
            self.assert_refused(["fuzz", "--shard", shard], "--shard takes I/N")
        self.assert_refused(["fuzz", "--known", "absent"], "absent: cannot read")
        self.assert_refused(["fuzz", "--junit", "good.test"], "good.test")
        self.assert_refused(["fuzz", "--merge"], "needs directories")
        self.assert_refused(["fuzz", "--merge", "."], "no campaign has left a report")
        self.assert_refused(["fuzz", "--merge", ".", "--seed=1"], "takes no --seed")
        self.assert_refused(["fuzz", "--merge", ".", "-j2"], "takes no --jobs")
        self.assert_refused(["fuzz", "--isol", "read-committed"], "--isolation needs --target")
        self.assertIn("Usage:", self.orrery("fuzz", "--merge", ".", "--help").stdout)

    # CLI-1
    def test_the_help_names_every_workload(self) -> None:
        refusal = self.orrery("fuzz", "--workload", "x", status=2).stderr
        self.assertIn(re.search("takes (.*), not", refusal)[1] + " (",
                      " ".join(self.orrery("fuzz", "--help").stdout.split()))

    # FUZZ-3
    def test_a_fresh_seed_is_printed(self) -> None:
        def first_run(*arguments: str) -> list[str]:
            return subprocess.run([ORRERY, "fuzz", "--runs", "1", "-v", *arguments],
                                  cwd=self.directory, capture_output=True,
                                  text=True).stdout.splitlines()[:2]
        first, second = first_run(), first_run()
        self.assertNotEqual(first[0], second[0])
        self.assertEqual(first_run(*first[0].removeprefix("fuzzing from ").split()), first)

    # FUZZ-5, FUZZ-6, FUZZ-7, FUZZ-19
    def test_counts_add_up_for_any_jobs(self) -> None:
        campaign = ["fuzz", "--seed", "20", "--runs", "8", "-v"]
        parallel = self.orrery(*campaign, "-j3")
        result = self.orrery(*campaign, "-j1", "--json")
        self.assertEqual(run_lines(parallel), run_lines(result))
        total = totals(result.stdout)
        self.assertEqual((total["runs"], total["failures"], total["groups"]), (8, 0, []))
        for count in ["statements", "commits", "writes", "aborts", "unknown", "faults"]:
            self.assertEqual(sum(map(int, re.findall(f" {count}=(\\d+)", result.stdout))),
                             total[count])
        self.assertEqual(sum(total["faults_by_kind"].values()), total["faults"])
        self.assertEqual(sum(total["runs_by_workload"].values()), 8)
        self.assertGreater(total["statements"], total["commits"])
        self.assertGreater(total["cpu_seconds"], 0)
        self.assertIn(f"real work:    {100 * total['working_runs'] / 8:.1f}%", result.stdout)
        self.assertEqual(os.listdir(self.directory / "fuzz-failures"), ["report-20.json"])
        self.assertEqual(json.loads(self.read("fuzz-failures/report-20.json")), total)

    # FUZZ-5, FUZZ-17
    def test_what_was_never_reached(self) -> None:
        result = self.orrery("fuzz", "--seed", "1", "--runs", "1", "--workload", "bank", "--nodes",
                             "3", "--faults", "light", "--json")
        self.assertEqual(run_lines(result), [])
        report = totals(result.stdout)
        reach, unreached = report["reach"], report["unreached"]
        self.assertEqual(sum(reach["fired_points"].values()), reach["events"]["fault-fired"])
        for part, counts in reach.items():
            self.assertEqual(unreached[part], [name for name in counts if counts[name] == 0])
        self.assertGreater(reach["fault_points"]["range/delay"],
                           reach["fired_points"]["range/delay"])
        self.assertEqual(list(reach["probes"]),
                         re.findall(r"^\S+", self.orrery("list", "probes").stdout, re.MULTILINE))
        self.assertGreater(reach["probes"]["flow/stream-before-flow"], 0)
        self.assertNotIn("constrain-scan", unreached["rules"])
        self.assertIn("fold-coalesce", unreached["rules"])
        self.assertIn(f"never: {unreached['rules'][0]}, ", result.stdout)

    # FUZZ-7
    def test_the_largest_seed(self) -> None:
        seed = str(2**64 - 1)
        self.assertEqual(self.fuzz("--seed", seed, "--runs", "1")["seed"], seed)

    # FUZZ-4
    def test_time_ends_a_campaign(self) -> None:
        result = self.orrery("fuzz", "--seed", "20", "--runs", "99", "--time", "20ms", "-j1",
                             "--json")
        self.assertIn(totals(result.stdout)["runs"], range(1, 99))

    # FUZZ-8, CLIENT-13, PROBE-1
    def test_a_saved_file_repeats_its_run(self) -> None:
        result = self.orrery("fuzz", "--seed", "2", "--runs", "4", "--workload", "bank",
                             "--save-all", "--out", "a/b", "-v")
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
        self.assertEqual(self.saved("out"), ["bank-1-2.test", "bank-1.test"])

    # FUZZ-8, FUZZ-10
    def test_hung_runs_are_saved(self) -> None:
        report = self.fuzz("--seed", "1", "--runs", "5", "--workload", "bank", "--nodes", "64",
                           "--run-limit", "10ms", "--no-shrink", status=1)
        self.assertEqual(groups(report)["hang"]["count"], 5)
        self.assertIn("\n# the run hung", self.read("fuzz-failures/hang.test"))

    # FUZZ-8, FUZZ-14, FUZZ-16, FUZZ-22
    def test_a_finding_is_shrunk_and_then_known(self) -> None:
        campaign = [*FINDS_K04, "--junit", "j.xml"]
        report = self.fuzz(*campaign, "--stop-at-first", "--shrink-limit", "5s",
                           "--shrink-attempts", "1", status=1)
        [group] = report["groups"]
        self.assertEqual((group["found_at_run"], group["is_shrunk"]), (report["runs"], True))
        self.assertLess(group["found_at_cpu_seconds"], report["cpu_seconds"])
        header = self.read(group["file"]).splitlines()[:2]
        self.assertRegex(header[1], r"^# Repeat: orrery test invariant-17.test --bug K04"
                                    r"(  # \d+ of \d+ other seeds fail too)?$")
        again = self.orrery("test", group["file"], "--bug", "K04", status=1)
        self.assertIn(f"trace={hashes(again)[0]}, signature: invariant-17", header[0])
        self.assertIn(again.stdout.splitlines()[0], group["account"])
        self.orrery("test", group["file"])
        junit = ElementTree.parse(self.directory / "j.xml")
        self.assertEqual(junit.find(".//*[@name='invariant-17']/failure").text, group["account"])

        os.renames(self.directory / group["file"], self.directory / "known/any name.test")
        (self.directory / "empty").mkdir()
        report = self.fuzz(*campaign, "--runs", str(report["runs"]), "--known", "empty",
                           "--known", "known")
        self.assertEqual((report["failures"], report["new_groups"], self.saved()), (1, 0, []))
        self.assertIsNotNone(ElementTree.parse(self.directory / "j.xml").find(".//skipped"))

    # FUZZ-4, FUZZ-14
    def test_time_includes_shrinking(self) -> None:
        seed = self.fuzz(*FINDS_K04, "--stop-at-first", "--no-shrink", "--out", "whole",
                         status=1)["groups"][0]["seed"]
        [group] = self.fuzz(*FINDS_K04, "--seed", str(seed), "--time", "1ms", status=1)["groups"]
        self.assertEqual((group["is_shrunk"], self.saved()), (False, ["invariant-17.test"]))
        again = self.orrery("test", group["file"], "--bug", "K04", status=1)
        self.assertIn(f" trace={hashes(again)[0]}, ", self.read(group["file"]))

    # FUZZ-11
    def test_sigterm_for_every_process_is_no_crash(self) -> None:
        process = self.start()
        process.stdout.readline()
        os.killpg(process.pid, signal.SIGTERM)
        report = totals(process.stdout.read())
        self.assertEqual((report["failures"], report["campaigns"][0]["state"]), (0, "interrupted"))
        self.assertEqual(process.wait(PATIENCE_SECONDS), 0)

    # FUZZ-10, FUZZ-11
    def test_a_campaign_outlives_a_worker_and_ends_on_ctrl_c(self) -> None:
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        process = self.start("-v", "--no-shrink", stderr=terminal)
        self.assertIn(b"now seed 1", os.read(screen, 65536))

        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self.saved() and time.monotonic() < deadline:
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


class Shards(CampaignTest):
    # FUZZ-20, FUZZ-21
    def test_the_recipe_merges_three_bugs_into_three_groups(self) -> None:
        recipe = re.search(r"^parallel .*\n.*", MANUAL.read_text(), re.MULTILINE)[0]
        shards, merge = recipe.replace("orrery", ORRERY).splitlines(keepends=True)
        options = " ".join(["--runs 20 --no-shrink", *THREE_BUGS, "--workload "])
        script = "".join(shards.replace("--time 1h", options + workload)
                         for workload in ["bank", "replication"]) + f"{merge} --json"
        result = subprocess.run(["sh", "-c", script], cwd=self.directory, capture_output=True,
                                text=True, timeout=PATIENCE_SECONDS,
                                env={**os.environ, "HOME": str(self.directory)})
        self.assertEqual(result.returncode, 1, result.stderr)
        report = totals(result.stdout)
        self.assertEqual((report["runs"], report["missing_shards"]), (40, 0))
        self.assertEqual(json.loads(self.read("findings/merged.json")), report)
        self.assertEqual(self.saved("findings"), [f"{name}.test" for name in SIGNATURES.values()])
        self.assertEqual(sum(group["count"] for group in report["groups"]), report["failures"])
        for name, group in groups(report).items():
            sizes = [path.stat().st_size for path in self.directory.glob(f"night/*/{name}.*")]
            self.assertIn(min(sizes) - group["bytes"], (0, len(".2")))
            self.assertIn(f" test findings/{name}.test --bug", group["account"])
        junit = ElementTree.parse(self.directory / "findings.xml")
        self.assertEqual(len(junit.findall(".//failure")), 3)
        self.assertEqual(self.fuzz("--merge", "night", "--known", "findings")["new_groups"], 0)

    # FUZZ-17, FUZZ-20, FUZZ-21
    def test_shards_in_one_directory_add_up_to_the_whole(self) -> None:
        campaign = ["--seed", "5", "--runs", "4"]
        whole = self.fuzz(*campaign, "--out", "whole")
        for shard in ["0/3", "1/3"]:
            self.fuzz(*campaign, "--shard", shard, "--out", "night")
        self.assertIn("1 shard left no report", self.orrery("fuzz", "--merge", "night").stdout)
        for shard in ["2/3", "3/3"]:
            self.fuzz(*campaign, "--shard", shard, "--out", "night")
        merged = self.fuzz("--merge", "night", "night")
        for key in whole.keys() - {"campaigns", "cpu_seconds"}:
            self.assertEqual(merged[key], whole[key], key)

    # FUZZ-28
    def test_a_group_keeps_its_lowest_seeds(self) -> None:
        campaign = ["--seed", "1", "--runs", "10", "--workload", "bank", "--nodes", "64",
                    "--run-limit", "10ms", "--no-shrink"]
        for shard, seeds in ("1/2", [2, 4, 6, 8, 10]), ("2/2", [1, 3, 5, 7, 9]):
            report = self.fuzz(*campaign, "--shard", shard, "--out", "night", status=1)
            self.assertEqual(groups(report)["hang"]["seeds"], seeds)
        hang = groups(self.fuzz("--merge", "night", status=1))["hang"]
        self.assertEqual(hang["seeds"], list(range(1, 9)))
        others = " ".join(str(seed) for seed in hang["seeds"] if seed != hang["seed"])
        self.assertIn(f"10 runs, first at seed {hang['seed']}, also at {others}\n",
                      self.orrery("fuzz", "--merge", "night", status=1).stdout)

    # FUZZ-12, FUZZ-19, FUZZ-21
    def test_a_killed_campaign_keeps_its_findings(self) -> None:
        process = self.start(*FINDS_K04)
        self.assertTrue(any(line.startswith("found ") for line in process.stdout))
        process.kill()
        process.wait(PATIENCE_SECONDS)
        result = self.orrery("fuzz", "--merge", "fuzz-failures", "--json", status=1)
        self.assertIn("was killed", result.stdout)
        [group] = totals(result.stdout)["groups"]
        self.assertIn("signature: invariant-17",
                      self.orrery("test", group["file"], "--bug", "K04", status=1).stdout)


if __name__ == "__main__":
    unittest.main()

"""End-to-end tests of `orrery replay` and `orrery trace diff`, but for the page."""

import json
import os
import re
import subprocess
import unittest
from pathlib import Path

from cli_test import BAD, GOOD, ORRERY, ProgramTest, hashes

BUGS = Path(__file__).resolve().parent.parent / "testdata" / "bugs"
SCREENFUL = 70

SPREAD = """\
cluster nodes=3

statement ok
CREATE TABLE t (k int PRIMARY KEY, g int)

layout t split=(10, 20) nodes=(1, 2, 3)

session a gateway=1

on a
statement count 4
SET distsql = always; INSERT INTO t VALUES (1, 1), (11, 2), (21, 1)

on a
query II rowsort
SELECT g, count(*) FROM t GROUP BY g
----
1 2
2 1
"""
WRONG_QUERY = SPREAD.replace("count 4", "count 3").replace("2 1\n", "2 2\n")
QUERY_LINE = "15"
AWKWARD = "query T\nSELECT 'caf\udce9 \"\\ \u2028'\n----\nx\n"


class ReplayTest(ProgramTest):
    def account(self, text, *options):
        self.write("a.test", text)
        return self.orrery("replay", "a.test", *options, status=1).stdout

    def account_of_bug(self, bug, *options):
        out = self.orrery("replay", str(BUGS / f"{bug}.test"), "--bug", bug, *options, status=1)
        self.assertLess(out.stdout.count("\n"), SCREENFUL)
        self.assertNotIn("heartbeat", out.stdout)
        return out.stdout

    def events(self, *options):
        self.write("a.test", WRONG_QUERY)
        lines = self.orrery("replay", "a.test", "--jsonl", "-", *options, status=1).stdout
        return [json.loads(line) for line in lines.splitlines()]


class Runs(ReplayTest):
    # REPLAY-1, REPLAY-9
    def test_it_is_the_run_of_orrery_test(self):
        options = ["good.test", "--seed", "5", "--nodes", "4", "--faults", "heavy", "--model"]
        tested = self.orrery("test", *options, "--trace", "tested")
        replayed = self.orrery("replay", *options, "--trace", "replayed")
        self.assertEqual(replayed.stdout.splitlines()[0], tested.stdout.splitlines()[0])
        self.assertEqual(self.read("replayed"), self.read("tested"))
        self.assertRegex(replayed.stdout, r"virtual time: nodes=4 statements=\d+ plans=")
        self.assertLess(replayed.stdout.count("\n"), 15)

    # REPLAY-1
    def test_a_seed_is_the_scenario_of_a_campaign(self):
        options = ["--workload", "bank", "--nodes", "3", "--faults", "none"]
        self.orrery("fuzz", "--seed", "7", "--runs", "1", "--save-all", "--out", "out", *options)
        saved = next((self.directory / "out").glob("*.test"))
        replayed = self.orrery("replay", "7", *options, "--scenario", "drawn.test")
        self.assertIn(f"trace={hashes(replayed)[0]}", saved.read_text())
        self.assert_refused(["replay", "8", "--scenario", "drawn.test"], "a *.test file")
        self.assertEqual(self.read("drawn.test").splitlines()[2:],
                         saved.read_text().splitlines()[2:])
        self.assertNotIn("note:", self.orrery("replay", str(saved)).stdout)
        self.assertIn("note: the file was saved with the hash " + hashes(replayed)[0],
                      self.orrery("replay", str(saved), "--seed", "8").stdout)

    # REPLAY-1
    def test_the_command_that_repeats_a_seed_writes_nothing(self):
        first = self.orrery("replay", "7", "--workload", "bank", "--nodes", "64", "--seed", "9",
                            "--faults", "none", "--bug", "K04", "--run-limit", "10ms",
                            "--scenario", "drawn.test", status=1).stdout
        command = re.search(r"repeat: \S+ (.*)", first)[1]
        self.assertEqual(command, "replay 7 --workload bank --nodes 64 --faults none --seed 9 "
                                  "--run-limit 10ms --bug K04")
        self.assertIn("the run hung", self.orrery(*command.split(), status=1).stdout)

    # REPLAY-9
    def test_the_scattering_of_a_table_is_nothing_unusual(self):
        out = self.orrery("replay", "good.test", "--trace", "events").stdout
        self.assertIn(" index-scattered ", self.read("events"))
        self.assertNotIn("index-scattered", out)

    def test_wrong_calls(self):
        for arguments, cause in [
                ([], "one seed or one file"), (["good.test", "7"], "one seed or one file"),
                (["9" * 20], "a seed is from 0"), (["none.test"], "none.test: cannot"),
                (["good.test", "--workload", "bank"], "is for a seed"),
                (["good.test", "--node", "4"], "no n4"), (["good.test", "--flow", "x"], "--flow"),
                (["good.test", "--kind", "flow-statred"], 'did you mean "flow-started"'),
                (["good.test", "--from", "5"], "1.25s"), (["good.test", "--to", "0s"], "later"),
                (["good.test", "--break-at", "#99999999"], "events are #1 to"),
                (["good.test", "--break-at", "disk-wiped"], "no event of the run matches")]:
            self.assert_refused(["replay", *arguments], cause)

    # CLI-16
    def test_outputs_spare_inputs(self):
        self.write("script", GOOD)
        self.write("kept", "precious")
        (self.directory / "link").symlink_to("bad.test")
        self.assert_refused(["replay", "script", "--html", "./script"], "an input")
        self.assert_refused(["replay", "script", "--jsonl", "link"], "a *.test file")
        self.assert_refused(["replay", "script", "--trace", "kept", "--html", "kept"], "file each")
        self.assertEqual([self.read(name) for name in ("script", "kept", "link")],
                         [GOOD, "precious", BAD])
        self.assertIn("cannot write", self.orrery("replay", "script", "--jsonl", "/dev/full",
                                                  status=2).stderr)


class Accounts(ReplayTest):
    # REPLAY-2, REPLAY-6
    def test_a_wrong_result(self):
        account = self.account(WRONG_QUERY)
        self.assertIn("  - 2  2\n  + 2  1\n  signature: wrong-result", account)
        self.assertIn("p1@n1 [min, /10) 1 row; p2@n2 [/10, /20) 1 row", account)
        self.assertRegex(account, r"line 11: SET distsql.* => rows=3 read@\d+ commit@\d+")
        self.assertLess(account.count("\n"), SCREENFUL)

    # REPLAY-5, SIM-19
    def test_causes_lead_from_the_statement_to_the_disk(self):
        for seed in "1234":
            causes = self.account(SPREAD, "--seed", seed).partition("what led to")[2]
            self.assertRegex(causes, r"(?s)line 11: SET.*plan-started.*disk-sync.*"
                                     r"transaction-committed.*record-finished")

    # REPLAY-8, SIM-19
    def test_each_entry_of_raft_is_traced_to_its_statement(self):
        self.write("a.test", SPREAD)
        for seed in "1234":
            out = self.orrery("replay", "a.test", "--seed", seed, "--jsonl", "-", status=1).stdout
            events = [json.loads(line) for line in out.splitlines()]
            inserts = [event for event in events if event["kind"] == "command-proposed"
                       and event["fields"]["operation"] == "insert"][-3:]
            self.assertEqual([event.get("line") for event in inserts], [11] * 3)
            for insert in inserts:
                sent = next(event for event in events[insert["id"]:] if "(insert)" in
                            event.get("says", "") and event["node"] == insert["node"])
                self.assertEqual(sent.get("line"), 11)

    # REPLAY-3
    def test_faults(self):
        self.assertRegex(self.account_of_bug("K14"),
                         r"(?s)lost-reply range-batch with n2, .*during line.*retried after 40001")
        account = self.account(GOOD + "statement ok\nUPDATE t SET g = g\n\n" * 60 + "query I\n"
                               "SELECT 1\n----\n2\n", "--faults", "heavy")
        self.assertRegex(account, r"faults, but for \d+ that had ended before:\n(  .*\n){6}\n")

    # REPLAY-4
    def test_an_invariant_of_replication(self):
        account = self.account_of_bug("R02")
        event = re.search(r"broken at event (\d+)", account)[1]
        self.assertRegex(account, rf"(?s)events of range \d+:.*leader-elected.*#{event} .*\n$")

    # REPLAY-4
    def test_rows_do_not_mislead_the_account(self):
        text = (BUGS / "K12.test").read_text().partition("query I")[0]
        text += "query model\nSELECT k, 'broken at event 5, it waits for range 2' FROM t\n"
        self.assertRegex(self.account(text, "--bug", "K12"),
                         r"(?s)what led to.*record-finished rows=2")

    # REPLAY-4
    def test_an_anomaly(self):
        self.assertRegex(self.account_of_bug("K15"),
                         r"the transactions:\n.*BEGIN.*\n.*UPDATE.*\n.*COMMIT => 40001 commit@")

    # REPLAY-7
    def test_a_stall(self):
        self.assertRegex(self.account_of_bug("K01"),
                         r"(?s)who waits for whom:.*p\d waits for the rest of stream \d, from p")
        self.assertRegex(self.account_of_bug("K05"), r"again and again.*\n.*alike\] read-served")

    # REPLAY-7
    def test_a_crash(self):
        self.assertRegex(self.account_of_bug("K02"),
                         r'(?s)assertion failed.*died in the fiber "flow-stream".*stream-attached')

    # REPLAY-7
    def test_a_hang(self):
        endless = "query I\nSELECT count(*) FROM generate_series(1, 2000000000)\n----\n1\n"
        self.assertRegex(self.account(endless, "--run-limit", "1s"),
                         r'(?s)the run hung.*died in the fiber "task"')

    # REPLAY-7
    def test_an_audit(self):
        self.assertRegex(self.account_of_bug("K21"),
                         r'last statement to name "i".*\n.*INSERT.*\n.*CREATE INDEX i')


class Exports(ReplayTest):
    # REPLAY-10
    def test_filters(self):
        every = self.events()
        flow = [event["flow"] for event in every if event["kind"] == "plan-started"][-1]
        for options, admits in [
                (["--node", "n2,3"], lambda event: event["node"] in (2, 3)),
                (["--line", QUERY_LINE], lambda event: event.get("line") == int(QUERY_LINE)),
                (["--flow", str(flow), "--kind", "stream-*", "--kind", "message-sent"],
                 lambda event: event.get("flow") == flow
                 and re.match("stream-|message-sent", event["kind"])),
                (["--from", "1ms", "--to", "0.02s"], lambda event: 1e6 <= event["time_ns"] <= 2e7)]:
            expected = [event for event in every if admits(event)]
            self.assertTrue(0 < len(expected) < len(every), options)
            self.assertEqual(self.events(*options), expected)
        listing = self.account(WRONG_QUERY, "--line", QUERY_LINE, "--kind", "record-started")
        self.assertRegex(listing, r"\n1 of \d+ events pass the filters\n#\d+ .*SELECT g.*\n$")

    # REPLAY-12
    def test_json_lines_lose_nothing(self):
        self.account(GOOD + AWKWARD, "--jsonl", "a.jsonl", "--trace", "a.txt")
        self.orrery("trace", "diff", "a.jsonl", "a.txt")
        self.assertTrue(self.read("a.jsonl").isascii())
        fields = [json.loads(line)["fields"] for line in self.read("a.jsonl").splitlines()]
        subject = [each["subject"] for each in fields if "subject" in each][-1]
        self.assertEqual(bytes.fromhex(subject["hex"]), os.fsencode(AWKWARD.split("\n")[1]))
        values = [value for each in fields for value in each.values()]
        self.assertTrue(all(abs(value) < 2**53 for value in values if isinstance(value, int)))
        self.assertTrue(any(isinstance(each.get("digest"), str) for each in fields))

    # REPLAY-13
    def test_perfetto(self):
        self.account(WRONG_QUERY + "\npause n2 for=1s\n\nsleep 2s\n\n" + AWKWARD, "--perfetto", "p")
        items = json.loads(self.read("p"))["traceEvents"]
        self.assertEqual([item["args"]["name"] for item in items if item["name"] == "process_name"],
                         ["n1", "n2", "n3"])
        slices = [item for item in items if item["ph"] == "X"]
        bars = [item for item in slices if "event" in item["args"] and item["cat"] != "network"]
        self.assertEqual({bar["cat"] for bar in bars}, {"record", "flow", "processor", "fault"})
        self.assertEqual([bar["dur"] for bar in bars if bar["name"] == "pause"], [1e6])
        ends = {}
        for bar in bars:
            self.assertGreater(bar["ts"], ends.get(bar["tid"], -1))
            ends[bar["tid"]] = bar["ts"] + bar["dur"]
        anchors = {(item["tid"], item["ts"]) for item in slices}
        starts, finishes = ({item["id"]: item for item in items if item["ph"] == phase}
                            for phase in "sf")
        self.assertTrue(starts and starts.keys() == finishes.keys())
        for item in [*starts.values(), *finishes.values()]:
            self.assertIn((item["tid"], item["ts"]), anchors)


class Debugger(ReplayTest):
    def run_program(self, *words, **options):
        return subprocess.run(words, cwd=self.directory, stdin=subprocess.DEVNULL, text=True,
                              capture_output=True, timeout=120, **options)

    # REPLAY-11
    def test_it_starts_gdb(self):
        self.write("a.test", WRONG_QUERY)
        out = self.run_program(ORRERY, "replay", "a.test", "--break-at", "flow-started@n3").stdout
        self.assertRegex(out, r"stopping at #\d+ \S+ n3 flow-started")
        self.assertRegex(out, r"(?s) event_emit .* flow_start .* serve_setup ")

    # REPLAY-11
    def test_it_traps_under_gdb(self):
        event = self.events("--kind", "transaction-committed")[-1]["id"]
        out = self.run_program("gdb", "-batch", "-nx", "-ex", "run", "-ex", "backtrace", "--args",
                               ORRERY, "replay", "a.test", "--break-at", f"#{event}").stdout
        self.assertRegex(out, r"(?s)SIGTRAP.* transaction_commit .* session_execute ")

    # REPLAY-11
    def test_without_gdb(self):
        result = self.run_program(ORRERY, "replay", "good.test", "--break-at", "#5",
                                  env={**os.environ, "PATH": str(self.directory)})
        self.assertEqual(result.returncode, 2)
        self.assertIn("replay good.test --break-at '#5'", result.stderr)


FIRST = """\
== a.test seed=1 nodes=2 trace=0123456789abcdef
#1 0.000000001s n1 plan-started flow=7 flows=2 reports=0
#2 0.000000002s n1 batch-sent flow=7 stream=1 rows=2 cause=#1
#3 0.000000003s n1 batch-sent flow=7 stream=2 rows=1 cause=#1
#4 0.000000004s n2 query-cache-miss cause=new cause=#3
"""
SECOND = """\
#1 0.000000005s n2 query-cache-miss cause=new
#2 0.000000006s n1 plan-started flow=9 flows=2 reports=0
#3 0.000000007s n1 batch-sent flow=9 stream=2 rows=1 cause=#2
#4 0.000000008s n1 batch-sent flow=9 stream=1 rows=2 cause=#2
"""


class Differences(ProgramTest):
    def diff(self, left, right, *options, status):
        self.write("a", left)
        self.write("b", right)
        result = self.orrery("trace", "diff", "a", "b", *options, status=status)
        return result.stdout + result.stderr

    # TRACE-1
    def test_the_first_difference(self):
        self.diff(FIRST, FIRST, status=0)
        out = self.diff(FIRST, FIRST.replace("rows=1", "rows=5"), status=1)
        self.assertRegex(out, r"part at event 3\n--- a\n\+\+\+ b\n  #1 .*\n  #2 .*\n- #3 .*rows=1")
        self.diff(FIRST, FIRST.replace("rows=1", "rows=5"), "--ignore", "rows", status=0)
        self.diff(FIRST, FIRST.replace("rows=1", "rows=5"), "--node", "2", status=0)
        longer = FIRST.replace("rows=1", "rows=1 mark=#").replace("reports=0", "reports=0 mark=#")
        for pair in (FIRST, longer), (longer, FIRST):
            self.diff(*pair, status=1)
            self.diff(*pair, "--ignore", "mark", status=0)
        for options in ["--node", "3"], ["--node", "2", "--by", "flow"]:
            self.assertIn("nothing was compared", self.diff(FIRST, SECOND, *options, status=2))

    # TRACE-2
    def test_input(self):
        self.diff(FIRST, "\ufeff" + FIRST.replace("\n", " \r\n \r\n"), status=0)
        for text, cause in [
                ("", "b: it holds no events"), (FIRST[:-2], "b:5: the trace is cut short"),
                (FIRST + "hello\n", "b:6: not an event"), ("#1 0.0s n1 e\n", "b:1: not an event"),
                ('#1 0.000000001s n1 e v="a\\\n', "b:1: not an event"),
                ("\0\1\2\n", "b:1: a zero byte"), ("\1\2\n", "b:1: not an event"),
                ('{"id":1,"time_ns":', "b:1: not JSON"), ('{"id":1}\n', "time_ns"),
                ('{"id":1,"time_ns":1,"node":1,"kind":"e","fields":{"v":[]}}', "the field v")]:
            self.assertIn(cause, self.diff(FIRST, text, status=2))
        self.assert_refused(["trace", "diff", "a"], "two files")
        self.assert_refused(["trace", "dif", "a", "b"], "knows diff")

    # TRACE-3
    def test_sequences(self):
        self.diff(FIRST, SECOND, "--by", "flow", status=0)
        out = self.diff(FIRST, SECOND, "--by", "node", status=1)
        self.assertRegex(out, r"(?s)^n1: they part at its event 2\n.*1 of 2 sequences differ")
        out = self.diff(FIRST, SECOND.replace("rows=2", "rows=3"), "--by", "flow", status=1)
        self.assertIn("flow 1 on n1, stream 1: they part at its event 1", out)


if __name__ == "__main__":
    unittest.main()

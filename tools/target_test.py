"""End-to-end tests of `orrery fuzz --target`, on servers that they start."""

import json
import os
import re
import shlex
import shutil
import signal
import sys
import threading
import unittest
from urllib.parse import urlsplit

from conform_test import ORRERY, URL, WITH_POSTGRES, psql, start
from kit_test import EVERYTHING, KitTest
from limited_proxy import ALL_LIMITS, HangUp
from servers import Cluster

READ_COMMITTED = r"options='-cdefault_transaction_isolation=read\\ committed'"
CASE = """\
group queries spec=ENGINE-6
case asked

statement ok
CREATE TABLE test_t (k int, g int)

statement ok
INSERT INTO test_t VALUES (1, 1), (2, 1), (3, 2)

query model
"""


def is_generated(sql):
    """Neither a probe nor the set-up."""
    return sql.startswith("SELECT") and " x1" in sql


class TargetTest(KitTest):
    def launch(self, url, *arguments):
        return start(ORRERY, "fuzz", "--target", url, "--seed", "1", "--out", "out", "--json",
                     *([] if "--jobs" in arguments else ["--jobs", "1"]), *arguments,
                     cwd=self.directory)

    def finish(self, process, status):
        self.output = process.communicate()[0]
        self.assertEqual(process.returncode, status, self.output[-6000:])
        lines = [line for line in self.output.splitlines() if line.startswith("{")]
        self.result = json.loads(lines[-1]) if lines else {"groups": []}
        self.groups = {group["signature"]: group for group in self.result["groups"]}

    def fuzz(self, url, workload, runs, *arguments, status=0):
        chosen = ["--workload", workload] if workload else []
        self.finish(self.launch(url, *chosen, "--runs", str(runs), *arguments), status)

    def saved(self, signature):
        return (self.directory / self.groups[signature]["file"]).read_text()

    def records(self, signature):
        return [line for line in self.saved(signature).splitlines() if line and line[0] != "#"]

    def repeat(self, signature):
        """Runs the command in the file's header. Gives its status and its output."""
        command = shlex.split(self.saved(signature).splitlines()[1][len("# Repeat: "):], True)
        process = start(ORRERY, *command[1:], cwd=self.directory / "out")
        output = process.communicate()[0]
        return process.returncode, output

    def assert_passes_on_orrery(self, signature):
        process = start(ORRERY, "test", self.groups[signature]["file"], cwd=self.directory)
        self.assertIn(" 0 failed", process.communicate()[0])


class AgreementTest(TargetTest):
    # ENGINE-2, ENGINE-5, ENGINE-6, ENGINE-9, ENGINE-10, ENGINE-13
    def test_postgresql_agrees(self):
        self.fuzz(URL, None, 8, "--jobs", "2")
        self.assertNotIn("it lacks", self.output)
        self.assertEqual({name for name, runs in self.result["runs_by_workload"].items() if runs},
                         {"queries", "writes", "append"})
        counts = self.result["target"]
        self.assertGreater(counts["compared"], 1000)
        self.assertEqual(counts["compared"] + counts["undecided"], self.result["queries"])
        self.assertIn(f"compared:     {counts['compared']} queries", self.output)

    def test_orrery_agrees(self):
        with Cluster(1) as cluster:
            for workload in "queries", "writes", "append":
                self.fuzz(cluster.nodes[0].url, workload, 1)
                self.assertGreater(self.result["statements"], 10)

    # ENGINE-4
    def test_a_half_finished_target_is_sent_only_what_it_has(self):
        url = self.proxy(ALL_LIMITS)
        passed = []
        self.front.intercept = lambda sql: passed.append(sql) or sql
        self.fuzz(url, None, 8)
        self.assertIn("in tables with a random prefix", self.output)
        self.assertIn("it lacks: boolean, smallint, bigint, numeric", self.output)
        self.assertGreater(self.result["target"]["compared"], 1000)
        self.assertLess(self.result["target"]["undecided_by_reason"]["refusal"],
                        self.result["queries"] / 100)
        self.assertGreater(self.result["commits"], 0)
        self.assertTrue(any(" JOIN " in sql for sql in filter(is_generated, passed)))

    # ENGINE-3, ENGINE-4
    def test_what_fails_its_probe_is_never_generated(self):
        lacking = re.compile(r"\b(JOIN|OVER|LIMIT|PRIMARY KEY|CASE|BEGIN|md5|lower)\b")
        sent = []

        def refuse(sql):
            sent.append(sql)
            return "SELECT no_such_function()" if lacking.search(sql) else sql

        url = self.proxy(intercept=refuse)
        self.fuzz(url, "queries", 2)
        self.assertIn("md5(NULL::text)", self.output)
        self.assertEqual([sql for sql in sent if is_generated(sql) and lacking.search(sql)], [])
        self.fuzz(url, "append", 1, status=2)
        self.assertIn("the target lacks transaction", self.output)

    # ENGINE-1
    def test_wrong_calls(self):
        for arguments, complaint in ((["--bug", "K07"], "--bug does not go with --target"),
                                     (["--workload", "bank"], "takes queries, writes or append"),
                                     (["password=swordfish"], "takes only options")):
            self.finish(self.launch(URL, *arguments), 2)
            self.assertIn(complaint, self.output)
            self.assertNotIn("swordfish", self.output)
        self.finish(self.launch("user=nobody password=swordfish"), 2)
        self.assertIn("cannot connect", self.output)
        self.assertNotIn("swordfish", self.output)


class DifferenceTest(TargetTest):
    # ENGINE-6, ENGINE-15, ENGINE-17
    def test_a_wrong_answer_is_caught_shrunk_and_repeated(self):
        def spoil(sql):
            return sql.replace(" LEFT JOIN ", " JOIN ") if is_generated(sql) else sql

        password = os.environ["PGPASSWORD"]
        url = f"{self.proxy(intercept=spoil)} password={password}"
        self.fuzz(url, "queries", 20, "--stop-at-first", status=1)
        (signature,) = self.groups
        self.assertRegex(signature, "^wrong-result")
        self.assertTrue(self.groups[signature]["is_shrunk"])
        self.assertIn("LEFT JOIN", self.records(signature)[-1])
        self.assertLess(len("".join(self.records(signature))), 500, self.saved(signature))
        for text in self.output, *(path.read_text() for path in (self.directory / "out").iterdir()):
            self.assertNotIn(password, text)

        status, output = self.repeat(signature)
        self.assertEqual(status, 1, output)
        self.assertIn("the model does not permit the outcome", output)
        self.assertEqual(self.conform(self.groups[signature]["file"]), {"generated": "pass"})
        self.assert_passes_on_orrery(signature)

        alone = ["--seed", str(self.groups[signature]["seed"])]
        self.fuzz(url, "queries", 1, *alone, "--known", "out")
        self.assertTrue(self.groups[signature]["is_known"])

        # ENGINE-18: known differences with traits that the statement has only by chance.
        self.assertIn("+outer-join", signature)
        (self.directory / "known").mkdir()
        for trait in {"order-by", "compare", "grouping", "or", "count", "case", "limit", "is-null",
                      "subquery"} - set(re.split("[.+]", signature)):
            (self.directory / f"known/wrong-result+{trait}.test").touch()
        self.fuzz(url, "queries", 1, *alone, "--known", "known", "--no-shrink")
        self.fuzz(url, "queries", 1, *alone, "--known", "known", status=1)
        self.assertEqual(list(self.groups), [signature])

    def demo(self, *options):
        """Gives a URL with a password in it."""
        process = self.enterContext(start(ORRERY, "demo", "--listen", "127.0.0.1:0", *options))
        self.addCleanup(process.kill)
        return process.stdout.readline().removeprefix("ready: ").strip()

    # ENGINE-6, ENGINE-15
    def test_a_bug_planted_in_the_demo_is_caught(self):
        url = self.demo("--bug", "K07")
        self.fuzz(url, "queries", 50, "--stop-at-first", status=1)
        (signature,) = self.groups
        self.assertRegex(signature, "^wrong-result.*offset")
        self.assertLess(len(self.records(signature)), 12, self.saved(signature))
        self.assertNotIn(urlsplit(url).password, self.output + self.saved(signature))
        path = self.groups[signature]["file"]
        self.assertEqual(self.conform(path, url=url, status=1), {"generated": "fail"})
        self.assertEqual(self.conform(path, url=self.demo()), {"generated": "pass"})

    # ENGINE-6, ENGINE-7, ENGINE-8, ENGINE-11, ENGINE-17
    def test_what_a_case_may_be_answered(self):
        answers = {}
        url = self.proxy(intercept=lambda sql: answers.get(sql.partition(" FROM")[0], sql))
        fail = "DO $$BEGIN RAISE SQLSTATE '{}'; END$$".format
        for asked, answer, verdict in (
                ("SELECT k FROM test_t ORDER BY g", "VALUES (2), (1), (3)", "pass"),
                ("SELECT k FROM test_t ORDER BY g", "VALUES (1), (3), (2)", "fail"),
                ("SELECT 1 + 1", "SELECT 2::bigint", "fail"),
                ("SELECT 'a'::bytea", "SET bytea_output = escape; SELECT 'a'::bytea", "fail"),
                ("SELECT 1 + 1", fail("XX000"), "fail"),
                ("SELECT 1 + 1", fail("22003"), "fail"),
                ("SELECT 1 + 1", fail("0A000"), "unsupported"),
                ("SELECT make_interval(secs => 1e18)", "SELECT '1 s'::interval", "not applicable"),
                ("SELECT make_interval(secs => 2)", "SELECT '1 s'::interval", "fail")):
            answers = {asked.partition(" FROM")[0]: answer}
            verdicts = self.conform(self.write(f"{CASE}{asked}\n"), url=url,
                                    status={"pass": 0, "fail": 1}.get(verdict, 2))
            self.assertEqual(verdicts, {"asked": verdict}, answer)

    # ENGINE-12, ENGINE-16, ENGINE-17
    def test_read_committed_is_not_serializable(self):
        self.fuzz(READ_COMMITTED, "append", 20, "--stop-at-first", status=1)
        self.assertEqual(list(self.groups), ["not-serializable"])
        self.assertLess(len(self.records("not-serializable")), 30, self.saved("not-serializable"))
        status, output = self.repeat("not-serializable")
        self.assertEqual(status, 1, output)
        self.assertIn("No order fits these", output)
        path = self.groups["not-serializable"]["file"]
        self.assertEqual(self.conform(path), {"generated": "pass"})
        self.assertEqual(self.conform(path, "--isolation", "read-committed"), {"generated": "pass"})
        self.assert_passes_on_orrery("not-serializable")

    # ENGINE-12, ENGINE-13
    def test_each_level_keeps_its_own_promise_and_no_more(self):
        for level in "serializable", "repeatable-read", "read-committed":
            self.fuzz(URL, "append", 3, "--isolation", level)
            self.assertGreater(self.result["writes"], 20)
        self.fuzz(READ_COMMITTED, "append", 20, "--isolation", "repeatable-read", "--no-shrink",
                  "--stop-at-first", status=1)
        self.assertIn("--isolation repeatable-read", self.saved("not-serializable"))


class IncidentTest(TargetTest):
    # ENGINE-14
    def test_a_crash_is_a_finding_and_the_campaign_goes_on(self):
        def crash(sql):
            if is_generated(sql) and " LEFT JOIN " in sql:
                raise HangUp
            return sql

        self.fuzz(self.proxy(intercept=crash), "queries", 4, "--jobs", "2", status=1)
        self.assertEqual(self.result["runs"], 4)
        signature = "connection-lost+join+outer-join"
        self.assertEqual(list(self.groups), [signature])
        self.assertLess(len(self.records(signature)), 10)
        self.assertIn("dropped the connection", self.repeat(signature)[1])

        # This seed's set-up shrinks to a failing statement, which must not become `statement ok`.
        shutil.rmtree(self.directory / "out")
        self.fuzz(self.proxy(intercept=crash), "queries", 1, "--seed", "2", status=1)
        self.assertEqual(list(self.groups), [signature])

    # ENGINE-14
    def test_so_is_a_hang(self):
        swallowed = []

        def hang(sql):
            if is_generated(sql) and swallowed[:1] in ([], [sql]):
                swallowed.append(sql)
                return None
            return sql

        self.fuzz(self.proxy(intercept=hang), "queries", 2, "--timeout", "2", "--no-shrink",
                  status=1)
        self.assertEqual((self.result["runs"], self.result["failures"]), (2, 1))
        self.assertEqual(list(self.groups), ["target-hung"])

    # ENGINE-14
    def test_a_target_that_stays_down_ends_the_campaign(self):
        def crash(sql):
            if is_generated(sql):
                self.front.crash()
            return sql

        self.fuzz(self.proxy(intercept=crash), "queries", 50, "--timeout", "2", status=2)
        self.assertIn("the target did not come back within 2 s", self.output)
        self.assertEqual((list(self.groups), self.result["runs"]), (["connection-lost"], 1))
        psql(re.search(r"DROP DATABASE \w+", self.output)[0] + " WITH (FORCE)")

    # ENGINE-2
    def test_a_signal_leaves_nothing_behind(self):
        is_stuck = threading.Event()

        def hang(sql):
            return is_stuck.set() if is_generated(sql) else sql

        before = psql(EVERYTHING)
        process = self.launch(self.proxy(ALL_LIMITS, hang), "--workload", "queries", "--jobs", "2",
                              "--timeout", "1m")
        self.assertTrue(is_stuck.wait(60))
        self.assertNotEqual(psql(EVERYTHING), before)
        process.send_signal(signal.SIGINT)
        self.finish(process, 0)
        self.assertEqual(self.result["campaigns"][0]["state"], "interrupted")
        self.assertEqual(self.groups, {})


if __name__ == "__main__":
    if "ORRERY_HAS_POSTGRES" not in os.environ:
        os.environ["ORRERY_HAS_POSTGRES"] = "yes"
        os.execv(WITH_POSTGRES, [WITH_POSTGRES, sys.executable, *sys.argv])
    unittest.main()

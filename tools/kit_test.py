"""End-to-end tests of the conformance kit, on a PostgreSQL that they start and behind a proxy."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import threading
import unittest
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

from cli_test import progress_of
from conform_test import EVERYTHING_SHARED, ORRERY, URL, WITH_POSTGRES, DirectoryTest, psql, start
from limited_proxy import ALL_LIMITS, HangUp, LimitedProxy
from servers import Cluster, wait_until

SUITE = Path(__file__).resolve().parent.parent / "testdata/conformance"
ANOMALIES = str(SUITE / "isolation/anomalies.test")
EVERYTHING = EVERYTHING_SHARED + """ UNION ALL SELECT nspname FROM pg_namespace
    WHERE nspname !~ '^pg_' UNION ALL SELECT relname FROM pg_class WHERE oid > 16383"""
NO_LIMITS = frozenset()

GROUP = """\
group queries spec=BIND-10

statement ok
CREATE TABLE test_t (k int)

statement ok
INSERT INTO test_t VALUES (1)

"""


def case(heading, sql="SELECT k FROM test_t", result="1"):
    return f"case {heading}\nquery T\n{sql}\n----\n{result}\n\n"


class KitTest(DirectoryTest):
    # KIT-3: after every test.
    def setUp(self):
        super().setUp()
        before = sorted(psql(EVERYTHING))
        self.addCleanup(lambda: self.assertEqual(sorted(psql(EVERYTHING)), before))

    def proxy(self, limits=NO_LIMITS, intercept=lambda sql: sql):
        self.front = self.enterContext(LimitedProxy(int(os.environ["PGPORT"]), limits, intercept))
        return f"port={self.front.port}"

    def write(self, text, name="a.test"):
        (self.directory / name).write_text(text)
        return name

    def conform(self, *arguments, url=URL, status=0, program=ORRERY, **options):
        """Gives the verdicts by the cases' names, and keeps the output and the JSON report."""
        process = start(program, "conform", url, "--json", "report.json", *arguments,
                        cwd=self.directory, **options)
        self.output = process.communicate()[0]
        self.assertEqual(process.returncode, status, self.output[-6000:])
        path = self.directory / "report.json"
        self.report = json.loads(path.exists() and path.read_text() or '{"cases": []}')
        self.cases = {each["id"].split("/")[-1]: each for each in self.report["cases"]}
        return {name: each["verdict"] for name, each in self.cases.items()}


class VerdictTest(KitTest):
    MIXED = GROUP + "".join([
        case("right"),
        case("wrong", result="2"),
        case("longer-wrong", "SELECT k + 0 + 0 FROM test_t", "2"),
        case("own-choice spec=PARSE-8", result="2"),
        case("lacking needs=flying"),
        case("refused", "SELECT count(DISTINCT k) OVER () FROM test_t"),
        "case unset\nstatement ok\nCREATE TABLE test_u (k wings)\n\nquery I\nSELECT 1\n----\n1\n\n",
        "case ours\nonlyif orrery\nstatement ok\nSELECT 1\n\n",
        "case worded\nstatement error 42703 at=1 in other words\nSELECT missing\n\n",
        "need flying\nstatement ok\nFLY\n"])

    # KIT-6, KIT-8, CASE-8, CLI-19
    def test_each_verdict(self):
        self.assertEqual(self.conform(self.write(self.MIXED), status=1), {
            "right": "pass", "worded": "pass", "wrong": "fail", "longer-wrong": "fail",
            "lacking": "unsupported", "refused": "unsupported", "unset": "unsupported",
            "own-choice": "not applicable", "ours": "not applicable"})
        self.assertIn("own choice", self.cases["own-choice"]["reason"])
        self.assertIn("lacks: flying\n", self.output)
        self.assertIn("FAIL a.test passed=2 failed=2 unsupported=3 not-applicable=2\n", self.output)
        self.assertIn("BIND-10 (required, spec/sql.md): 2 of 8 cases\n  A column is", self.output)
        self.assertIn("  | SELECT k FROM test_t\n", self.output)
        self.assertNotIn("k + 0", self.output)
        self.assertTrue(self.output.endswith("2 passed, 2 failed, 5 skipped\n"), self.output)
        repeat = shlex.split(self.cases["wrong"]["repeat"])
        self.assertEqual(self.conform(*repeat[3:], status=1), {"wrong": "fail"})

    # KIT-8
    def test_an_example_has_only_the_set_up_that_it_uses(self):
        unused = "statement ok\nCREATE TABLE test_u (k int)\n\n"
        self.conform(self.write(GROUP + unused + case("wrong", result="2")), status=1)
        self.assertIn("INSERT INTO test_t", self.cases["wrong"]["example"])
        self.assertNotIn("test_u", self.cases["wrong"]["example"])

    # CASE-9
    def test_a_remark_on_orrery_is_not_shown_as_required(self):
        self.conform(self.write(GROUP + case("a spec=SAVEPOINT-1,SESSION-9", result="2")), status=1)
        self.assertEqual([each["text"].split()[-1] for each in self.report["clauses"]],
                         ["`BEGIN`.", "tables."])

    # KIT-7
    def test_claims(self):
        path = self.write(self.MIXED)
        chosen = ["--case", "right", "--case", "queries/a/own-choice"]
        self.conform(path, *chosen, "--level", "queries")
        self.assertEqual(self.report["levels"][0]["claim"], "met")
        self.conform(path, *chosen, "--strict", status=1)
        self.conform(path, *chosen, "--case", "lacking")
        self.conform(path, *chosen, "--case", "lacking", "--level", "types,queries", status=1)
        self.assertIn("claim not met", self.output)

    # KIT-2, CASE-7
    def test_nothing_checked_and_wrong_calls(self):
        path = self.write(self.MIXED)
        mistyped = self.write(GROUP + case("a needs=jion"), "b.test")
        for arguments, complaint in {
                (path, "--case", "lacking"): "no record was checked",
                (path, "--level", "wire"): "no record was checked",
                (path, "--case", "absent"): 'no case is called "absent"',
                (path, "--level", "query"): "--level takes",
                (path, "--known", "absent"): "absent",
                (path, "--profile", "absent"): "--profile takes",
                (path, path): "both have the case",
                (mistyped,): 'did you mean "join"'}.items():
            self.conform(*arguments, status=2)
            self.assertIn(complaint, self.output)

    # KIT-9
    def test_only_new_differences_fail(self):
        known = self.directory / "known"
        both = ["--known", "known", "--write-known", "known"]
        self.conform(self.write(self.MIXED), "--write-known", "known", status=1)
        known.write_bytes(b"\xef\xbb\xbf" + known.read_bytes().replace(b"\n", b" \r\n"))
        self.conform("a.test", "--known", "known")
        self.assertIn("known differences: 2\n2 passed, 0 failed", self.output)
        self.conform(self.write(GROUP + case("wrong") + case("new", result="2")), *both, status=1)
        self.assertIn("known, but passes now: queries/a/wrong\n", self.output)
        self.assertEqual(re.findall(r"^queries/a/(\S+)", known.read_text(), re.MULTILINE),
                         ["longer-wrong", "new"])

    # CLI-16
    def test_reports_spare_inputs(self):
        texts = {"cases": GROUP + case("a"), "profile.json": '{"layouts": [{"name": "plain"}]}'}
        for name, text in texts.items():
            self.write(text, name)
        for name in texts:
            for option in "--html", "--write-known":
                self.conform("cases", "--profile", "profile.json", option, name, status=2)
                self.assertIn("will not write over an input", self.output)
                self.assertEqual((self.directory / name).read_text(), texts[name])

    # CLI-9
    def test_progress_within_a_file(self):
        shown = progress_of("conform", URL, self.write(GROUP + case("a") + case("b")),
                            self.write("statement ok\nSELECT 1\n\n" * 3, "b.test"),
                            cwd=self.directory)
        for line in "record 2 of 3: b.test", "probing: a.test", "case 2 of 2: a.test":
            self.assertIn(f"\033[K{line}\r", shown)

    # KIT-10, CONFORM-2
    def test_what_the_target_says_stays_text(self):
        sql = "SELECT '<script>x</script>]]>&' || chr(27) || '[2J'"
        password = os.environ["PGPASSWORD"]
        self.conform(self.write(GROUP + case("right") + case("wrong", sql)), "--html", "a.html",
                     "--junit", "a.xml", url=f"password={password}", status=1)
        said = "<script>x</script>]]>&\\x1b[2J"
        tags, texts = [], []
        parser = HTMLParser()
        parser.handle_starttag = lambda tag, attributes: tags.extend([tag, *dict(attributes)])
        parser.handle_data = texts.append
        parser.feed((self.directory / "a.html").read_text())
        self.assertFalse({"script", "src", "href"} & set(tags))
        junit = ElementTree.parse(self.directory / "a.xml")
        self.assertEqual(len(junit.findall(".//testcase")), 2)
        for text in (self.output, "".join(texts), junit.find(".//failure").text,
                     self.cases["wrong"]["details"]):
            self.assertIn(said, text)
            self.assertNotIn(password, text)

    # KIT-1
    def test_the_installed_suite(self):
        (self.directory / "bin").mkdir()
        program = shutil.copy(ORRERY, self.directory / "bin")
        self.conform(program=program, status=2)
        self.assertIn("share/orrery/conformance", self.output)
        shutil.copytree(SUITE / "needs", self.directory / "share/orrery/conformance/needs")
        self.write(GROUP + case("only needs=join"), "share/orrery/conformance/a.test")
        self.assertEqual(self.conform(program=program), {"only": "pass"})


class RoomTest(KitTest):
    # KIT-3, CASE-3
    def test_a_user_with_few_rights(self):
        psql("CREATE USER guest PASSWORD 'guest'; CREATE TABLE test_t (k int);"
             "INSERT INTO test_t VALUES (7); ALTER TABLE test_t OWNER TO guest")
        self.addCleanup(psql, "DROP OWNED BY guest; DROP USER guest")
        path = self.write(GROUP + case("role needs=role"))
        for grant, room in {"GRANT CREATE ON SCHEMA public TO guest": "a random prefix",
                            "GRANT CREATE ON DATABASE postgres TO guest": "a scratch schema",
                            "ALTER USER guest CREATEDB": "a scratch database"}.items():
            psql(grant)
            verdicts = self.conform(path, SUITE / "writes/standing_alone.test",
                                    url="user=guest password=guest")
            self.assertEqual(verdicts.pop("role"), "not applicable")
            self.assertEqual(set(verdicts.values()), {"pass"})
            self.assertIn(room, self.report["target"])
        self.assertEqual(psql("TABLE test_t"), ["7"])

    # KIT-3
    def test_an_interrupt_in_each_kind_of_room(self):
        path = self.write(GROUP + "case slow\nstatement ok\nCREATE ROLE test_r\n\nstatement ok\n"
                          "BEGIN; LOCK test_t; SELECT pg_sleep(600)\n")
        for limits, number in (([], signal.SIGINT), (["database"], signal.SIGTERM),
                               (["database", "schema"], signal.SIGHUP)):
            process = start(ORRERY, "conform", self.proxy(frozenset(limits)), path,
                            cwd=self.directory)
            wait_until(lambda: psql("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"),
                       "the case to run")
            process.send_signal(number)
            self.assertNotIn("may be left", process.communicate(timeout=60)[0])
            self.assertEqual(process.returncode, -number)

    # KIT-3, CASE-3
    def test_what_cannot_be_dropped_is_named(self):
        url = self.proxy(ALL_LIMITS, lambda sql: "SELEC" if sql.startswith("DROP") else sql)
        writer = "case writer\nstatement count 1\nINSERT INTO test_t VALUES (2)\n\n"
        verdicts = self.conform(self.write(GROUP + writer + case("reader")), url=url)
        self.assertEqual(set(verdicts.values()), {"pass"})
        psql("".join(re.findall("^  (DROP TABLE .*)", self.output, re.MULTILINE)))

    # KIT-4
    def test_the_whole_suite_on_a_half_finished_engine(self):
        self.conform(url=self.proxy(ALL_LIMITS))
        self.assertIn("a random prefix", self.report["target"])
        self.assertGreaterEqual(self.report["totals"]["pass"], 300)
        self.assertEqual(self.report["totals"]["fail"], 0)
        self.assertGreaterEqual(len(self.report["cases"]), 2000)
        self.assertEqual(len({each["level"] for each in self.report["cases"]}), 8)
        for need in ("extended", "binary", "numeric", "boolean", "schema", "pg-catalog"):
            self.assertIs(self.report["needs"][need], False, need)

    # KIT-4
    def test_an_engine_without_simple_queries(self):
        verdicts = self.conform(self.write(GROUP + case("a") + case("b needs=simple")),
                                url=self.proxy(frozenset({"simple"})))
        self.assertEqual(verdicts, {"a": "pass", "b": "unsupported"})


class IncidentTest(KitTest):
    def misbehave(self, sql):
        if "'hang'" in sql:
            return None
        if "'drop'" in sql:
            raise HangUp
        if "'crash'" in sql or "'die'" in sql:
            self.front.crash()
        if "'crash'" in sql:
            threading.Timer(0.3, setattr, [self.front, "is_down", False]).start()
        return sql

    # KIT-5
    def test_the_run_goes_on(self):
        text = GROUP + "".join(case(f"{kind} spec=PARSE-8", f"SELECT '{kind}'", kind) +
                               case(f"after-{kind}") for kind in ("hang", "drop", "crash"))
        text += "case in-set-up\nstatement ok\nSELECT 'drop'\n\nstatement ok\nSELECT 1\n\n"
        text += case("last") + "need in-probe\nstatement ok\nSELECT 'drop'\n"
        verdicts = self.conform(self.write(text), "--timeout", "2", status=1,
                                url=self.proxy(intercept=self.misbehave))
        self.assertEqual({name for name, verdict in verdicts.items() if verdict != "pass"},
                         {"hang", "drop", "crash", "in-set-up", "in-probe"})
        self.assertEqual(self.report["totals"]["fail"], 5)
        self.assertEqual(self.cases["hang"]["reason"], "the target hung")
        self.assertEqual(self.cases["crash"]["reason"], "the target dropped the connection")

    # KIT-5
    def test_a_crash_between_cases(self):
        tricks = ["SELECT 'crash'"]
        url = self.proxy(intercept=lambda sql: self.misbehave(
            tricks.pop() if tricks and sql.startswith("DROP TABLE") else sql))
        writer = "case writer\nstatement count 1\nINSERT INTO test_t VALUES (2)\n\n"
        verdicts = self.conform(self.write(GROUP + writer + case("a") + case("b")), url=url,
                                status=1)
        self.assertEqual(verdicts, {"writer": "pass", "a": "fail", "b": "pass"})
        self.assertIn("at: DROP TABLE IF EXISTS test_t CASCADE", self.output)

    # KIT-5
    def test_a_target_that_stays_down(self):
        text = GROUP + case("before") + case("die", "SELECT 'die'") + case("after")
        verdicts = self.conform(self.write(text), "--timeout", "1", "--known",
                                self.write("queries/a/die", "known"), status=1,
                                url=self.proxy(intercept=self.misbehave))
        self.assertEqual(verdicts, {"before": "pass", "die": "fail", "after": "not applicable"})
        self.assertIn("did not come back", self.output)
        psql(re.search(r"DROP DATABASE \w+", self.output)[0] + " WITH (FORCE)")


class IsolationTest(KitTest):
    SNAPSHOT = ["G2-item", "G2", "read-only"]
    ALLOWED = {"serializable": [], "repeatable read": SNAPSHOT,
               "read committed": ["non-repeatable-read", "PMP", "P4", "G-single", *SNAPSHOT]}

    # ISOLATION-3, ISOLATION-4, CONFORM-6
    def test_postgresql_shows_what_its_manual_allows(self):
        for level, anomalies in self.ALLOWED.items():
            verdicts = self.conform(ANOMALIES, "--isolation", level.replace(" ", "-"))
            self.assertEqual(set(verdicts.values()), {"pass"})
            self.assertEqual(self.report["anomalies"], anomalies)

            option = "-c default_transaction_isolation=" + level.replace(" ", "\\ ")
            self.conform(ANOMALIES, status=int(bool(anomalies)),
                         env={**os.environ, "PGOPTIONS": option})
            self.assertEqual({each["reason"] for each in self.cases.values() if "reason" in each},
                             {f"the anomaly {name}" for name in anomalies})
            texts = [clause["text"] for clause in self.report["clauses"] if clause["fail"]]
            self.assertEqual([re.search("`(.*?)`", text)[1] for text in texts], anomalies)

    # ISOLATION-3
    def test_an_engine_without_transactions_shows_the_worst(self):
        url = self.proxy(intercept=lambda sql: "" if sql == "BEGIN" else sql)
        self.conform(ANOMALIES, "--isolation", "read-committed", url=url, status=1)
        self.assertLessEqual({"G0", "G1a", "G1b", "G1c", "OTV"}, set(self.report["anomalies"]))

    # ISOLATION-2
    def test_an_outcome_that_is_not_listed_fails(self):
        url = self.proxy(intercept=lambda sql: sql.replace("SELECT v", "SELECT -v"))
        self.conform(ANOMALIES, "--case", "read-skew", url=url, status=1)
        self.assertEqual(self.cases["read-skew"]["reason"], "no level allows the outcome")


class ProfileTest(KitTest):
    def profile(self, **layout):
        return self.write(json.dumps({"layouts": [{"name": "plain"}, {"name": "odd", **layout}]}),
                          "profile.json")

    # KIT-11
    def test_a_case_runs_under_each_layout(self):
        path = self.write(GROUP + case("a"))
        self.conform(path, "--profile", self.profile(table=["UPDATE {table} SET k = 2"]), status=1)
        self.assertEqual(self.cases["a"]["layout"], "odd")
        self.assertIn("--profile profile.json --layout odd", self.cases["a"]["repeat"])
        self.conform(path, "--profile", "profile.json", "--layout", "plain")
        self.conform(path, "--profile", "postgresql")
        self.assertIn("layout parallel: 1 tables placed, 0 refused", self.output)
        for layout, complaint in (({"session": ["FLY"]}, 'refuses the layout "odd"'),
                                  ({"table": ["FLY"]}, "for every table"),
                                  ({"tables": []}, "profile.json: in a layout")):
            self.conform(path, "--profile", self.profile(**layout), status=2)
            self.assertIn(complaint, self.output)
        self.conform(path, "--profile", "cockroachdb", status=2)
        self.assertIn('refuses the layout "local"', self.output)

    # KIT-11
    def test_orrerys_own(self):
        with Cluster(3) as cluster:
            before = sorted(cluster.nodes[0].sql(EVERYTHING_SHARED).split())
            whole = self.write("statement ok\nCREATE TABLE t (k int); CREATE ROLE ann\n")
            wire = self.write('group wire spec=WIRE-30\ncase encrypted\nwire a\nQuery ""\n----\n'
                              "EmptyQueryResponse\nReadyForQuery I\n", "wire.test")
            verdicts = self.conform(SUITE / "writes/standing_alone.test", whole, whole, wire,
                                    "--profile", "orrery", "--level", "all", "--strict",
                                    url=cluster.nodes[0].url + "?sslmode=require")
            self.assertEqual(set(verdicts.values()), {"pass"})
            self.assertEqual(sorted(cluster.nodes[0].sql(EVERYTHING_SHARED).split()), before)
        self.assertIn("layout scattered: 5 tables placed, 0 refused", self.output)


class FormatTest(DirectoryTest):
    def run_test(self, text):
        (self.directory / "a.test").write_text(text)
        return subprocess.run([ORRERY, "test", "a.test", "--model"], cwd=self.directory, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    # CASE-1, CASE-2, CASE-5
    def test_malformed_cases_are_refused(self):
        foreign = ["CREATE TABLE t (k int)", "DROP TABLE IF EXISTS test_a, t", "DELETE FROM t",
                   "INSERT INTO t VALUES (1)", "UPDATE t AS u SET k = 1", "TRUNCATE t",
                   "ALTER TABLE test_a RENAME TO t", "SELECT 1 INTO t", "ALTER ROLE t LOGIN",
                   "SELECT E'\\''; DROP TABLE t", "SELECT $x$'$x$; DROP TABLE t",
                   "/* /* */ ' */ DROP TABLE t", "DO $$BEGIN DROP TABLE t; END$$"]
        for text, complaint in {
                case("a spec=BIND-10"): "must follow",
                "group queries\n" + case("a"): "must cite a clause",
                "group query\n": "level is",
                GROUP + case("a") + case("a"): "already has",
                GROUP + "query I\nSELECT 1\n": "set-up holds only",
                GROUP + "case a\nstatement error\nSELEC\n": "needs its SQLSTATE",
                **{f"{GROUP}case a\nstatement ok\n{sql}\n": "and not t" for sql in foreign}
        }.items():
            result = self.run_test(text)
            self.assertEqual(result.returncode, 2, text)
            self.assertIn(complaint, result.stdout)

    # CASE-6
    def test_an_open_order_is_refused(self):
        rows = "(VALUES (1, 0), (2, 0)) AS v (k, g)"
        for sort, sql, result, is_fixed in (
                ("nosort", f"SELECT k FROM {rows} ORDER BY g", "1\n2", False),
                ("nosort", f"SELECT k FROM {rows} ORDER BY k", "1\n2", True),
                ("nosort", f"SELECT g FROM {rows}", "0\n0", True),
                ("rowsort", f"SELECT k FROM {rows}", "1\n2", True),
                ("rowsort", f"SELECT k FROM {rows} LIMIT 1", "1", False),
                ("rowsort", f"SELECT k * row_number() OVER () FROM {rows}", "1\n4", False),
                ("rowsort", f"SELECT array_agg(k) FROM {rows}", "{1,2}", False)):
            output = self.run_test(f"{GROUP}case a\nquery T {sort}\n{sql}\n----\n{result}\n").stdout
            self.assertIn(" 0 failed" if is_fixed else "more than SQL fixes", output, sql)


if __name__ == "__main__":
    if "ORRERY_HAS_POSTGRES" not in os.environ:
        os.environ["ORRERY_HAS_POSTGRES"] = "yes"
        os.execv(WITH_POSTGRES, [WITH_POSTGRES, sys.executable, *sys.argv])
    unittest.main()

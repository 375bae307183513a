"""End-to-end tests of `orrery vectors`. With arguments, this file is one of their adapters."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path
from xml.etree import ElementTree

ORRERY = os.environ["ORRERY"]
TOOLS = Path(__file__).resolve().parent
VECTORS = TOOLS.parent / "testdata/vectors"
FAMILIES = ("recommendation", "partitions", "routers", "processors")
OWN = (ORRERY, "vectors", "--answer")
EXAMPLE = TOOLS / "example_adapter"
# For each family, a file of the example adapter, a piece of it, and a slip in its place.
MISTAKES = {
    # An offset alone is taken for a limit.
    "recommendation": ("recommendation.py", 'above.limited or "limit" in node', "True"),
    # A node that drains is given work.
    "partitions": ("partitions.py", '== "up"', 'in ("up", "draining")'),
    # The text is hashed, so 1.0 and 1.00 part.
    "routers": ("routers.py", "encode_key(row, ascending(columns))",
                "str([row[column] for column in columns]).encode()"),
    # Null keys match.
    "processors": ("joins.py", 'compare("=", left[first], right[second])',
                   "left[first] == right[second]"),
}
SCAN = {"family": "recommendation", "distsql": "auto", "plan": {"node": "scan"}}


def read_vectors():
    for path in sorted(VECTORS.glob("*.vectors")):
        for text in re.split(r"\n\n", path.read_text())[1:]:
            yield json.loads(text)


def spoil_rows(rows, how):
    if how == "reverse":
        rows.reverse()
    elif how == "add":
        rows.append(rows[0] if rows else ["1"])
    elif rows:
        rows.pop()


def spoil(answer, how):
    if "verdict" in answer:
        answer["distributed"] = not answer["distributed"]
    elif "error" in answer:
        answer["error"] = "XX000"
    else:
        spoil_rows(answer["streams"][0] if "streams" in answer
                   else answer.get("rows", answer.get("partitions")), how)


def spoiling_adapter(how):
    with subprocess.Popen(OWN, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as own:
        for line in sys.stdin:
            print(line, end="", file=own.stdin, flush=True)
            answer = json.loads(own.stdout.readline())
            spoil(answer, how)
            print(json.dumps(answer), flush=True)


def replaying_adapter(path):
    answers = json.loads(Path(path).read_text())
    for line in sys.stdin:
        request = json.loads(line)
        answer = answers[json.dumps(request["processor"])]
        print(json.dumps({"id": request["id"], **answer}), flush=True)


def echoing_adapter():
    """Does what the request says."""
    for line in sys.stdin:
        request = json.loads(line)
        if "sleep" in request:
            Path(request["sleep"]).write_text(str(os.getpid()))
            time.sleep(60)
        if "exit" in request:
            sys.exit(request["exit"])
        if "signal" in request:
            os.kill(os.getpid(), request["signal"])
        answer = json.dumps({"id": request["id"], **request.get("answer", {})})
        text = request.get("write", "ANSWER\n").replace("ANSWER", answer) * request.get("times", 1)
        sys.stdout.buffer.write(text.encode())
        sys.stdout.flush()


def adapter(*arguments):
    return sys.executable, __file__, "adapter", *arguments


def tables_of(node):
    if "core" not in node:
        return [node]
    return [table for each in node["inputs"] for table in tables_of(each)]


def sql_of(vector):
    """Prints "row" and the values for each row, and then "end" and the SQLSTATE."""
    lines = ["BEGIN;"]
    for number, table in enumerate(tables_of(vector["ask"]["processor"]), 1):
        columns = ", ".join(f"c{i} {name}" for i, name in enumerate(table["types"]))
        lines.append(f"CREATE TABLE t{number} ({columns});")
        for row in table["rows"]:
            values = ", ".join("NULL" if value is None else f"$${value}$$" for value in row)
            lines.append(f"INSERT INTO t{number} VALUES ({values});")
    lines += [f"SELECT 'row', * FROM ({vector['sql']}) q;", r"\echo end :SQLSTATE", "ROLLBACK;\n"]
    return "\n".join(lines)


def is_running(process):
    status = Path(f"/proc/{process}/stat")
    return status.exists() and ") Z " not in status.read_text()


class Vectors(unittest.TestCase):
    def setUp(self):
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def orrery(self, *arguments, status=0, program=ORRERY):
        result = subprocess.run([program, "vectors", *arguments], capture_output=True, text=True,
                                cwd=self.directory, timeout=300)
        self.assertEqual(result.returncode, status, result.stdout[-3000:] + result.stderr)
        return result.stdout + result.stderr

    def results(self, *arguments, status):
        self.orrery("--json", "out.json", *arguments, status=status)
        return json.loads((self.directory / "out.json").read_text())["vectors"]

    def write(self, *pairs, name="a.vectors", **more):
        """A vector for each pair of a request's members and a pattern."""
        (self.directory / name).write_text("".join(
            json.dumps({"name": f"v{i}", "spec": "PLAN-1", "ask": {**SCAN, **ask}, "expect": expect,
                        **more}) + "\n" for i, (ask, expect) in enumerate(pairs)))
        return name

    def test_orrery_passes_under_several_seeds(self):
        # VECTOR-1, VECTOR-6
        count = len(list(read_vectors()))
        for seed in range(int(os.environ.get("TEST_SEEDS", 3))):
            output = self.orrery("--strict", "--", *OWN, "--seed", str(seed))
            self.assertTrue(output.endswith(f"\n{count} passed, 0 failed, 0 skipped\n"), output)

    def test_postgresql_passes_those_with_sql(self):
        # VECTOR-9
        vectors = [vector for vector in read_vectors() if "sql" in vector]
        output = subprocess.run(
            [TOOLS / "with_postgres.sh", "psql", "-XqAt", "-P", "null=~"], text=True, check=True,
            input="".join(map(sql_of, vectors)), capture_output=True).stdout
        answers = {}
        for vector, (text, code) in zip(vectors, re.findall(r"((?:row.*\n)*)end (.*)", output),
                                        strict=True):
            rows = [[None if value == "~" else value for value in line.split("|")[1:]]
                    for line in text.splitlines()]
            answers[json.dumps(vector["ask"]["processor"])] = (
                {"rows": rows} if code == "00000" else {"error": code})
        (self.directory / "answers").write_text(json.dumps(answers))
        (self.directory / "a.vectors").write_text("\n".join(
            json.dumps({**vector, "name": f"{i}-{vector['name']}"})
            for i, vector in enumerate(vectors)))
        self.assertIn(f"\n{len(vectors)} passed, 0 failed, 0 skipped",
                      self.orrery("a.vectors", "--strict", "--", *adapter("replay", "answers")))

    def test_the_example_adapter_passes(self):
        # VECTOR-10. With -S, Python finds no installed package.
        output = self.orrery("--strict", "--", sys.executable, "-S", EXAMPLE)
        count = len(list(read_vectors()))
        self.assertTrue(output.endswith(f"\n{count} passed, 0 failed, 0 skipped\n"), output)

    def test_a_mistake_in_the_example_adapter_fails_just_its_family(self):
        for family, (name, right, wrong) in MISTAKES.items():
            with self.subTest(family):
                copy = shutil.copytree(EXAMPLE, self.directory / family)
                text = (copy / name).read_text()
                self.assertEqual(text.count(right), 1)
                (copy / name).write_text(text.replace(right, wrong))
                failures = [result for result in
                            self.results("--", sys.executable, copy, status=1)
                            if result["verdict"] == "fail"]
                self.assertEqual({result["family"] for result in failures}, {family})
                # Wrong answers, and not crashes.
                self.assertTrue(all("answer" in result for result in failures), failures)

    def test_the_example_adapter_refuses_what_it_does_not_know(self):
        # VECTOR-2
        unknowns = [{"protocol": 2}, {"family": "joins"}, {"distsql": "sometimes"}, {"hint": 1},
                    {"plan": {"node": "zigzag"}}, {"plan": {"node": "scan", "reverse": True}}]
        lines = [json.dumps({"id": 1, "protocol": 1, **SCAN, **each}) for each in unknowns]
        output = subprocess.check_output([sys.executable, EXAMPLE], input="\n".join(lines),
                                         text=True)
        self.assertEqual([set(json.loads(line)) for line in output.splitlines()],
                         [{"id", "unsupported"}] * len(unknowns))

    def test_every_vector_can_fail(self):
        results = self.results("--strict", "--", *adapter("spoil", "add"), status=1)
        self.assertEqual({(result["family"], result["verdict"]) for result in results},
                         {(family, "fail") for family in FAMILIES})

    def test_a_lost_row_fails_each_family(self):
        results = self.results("--", *adapter("spoil", "drop"), status=1)
        self.assertEqual({result["family"] for result in results if result["verdict"] == "fail"},
                         set(FAMILIES))

    def test_order_counts_only_where_it_is_fixed(self):
        # VECTOR-4
        verdicts = {(Path(result["file"]).stem, result["name"]): result["verdict"] for result in
                    self.results("--", *adapter("spoil", "reverse"), status=1)}
        for name, verdict in {("aggregator", "groups"): "pass", ("sorter", "ascending"): "fail",
                              ("aggregator", "groups-as-first-seen"): "differs",
                              ("synchronizers", "unordered"): "fail",
                              ("routers", "hash-uses-every-stream"): "fail"}.items():
            self.assertEqual(verdicts[name], verdict, name)

    def test_patterns(self):
        # VECTOR-8
        hashed = {"$hashed": [["a", 1], ["b", 2], ["a", 3]], "$streams": 2}
        turns = {"$hashed": [["$in_turn", 1], ["$in_turn", 2], ["$every", 3]], "$streams": 3}
        cases = [
            ([1, None], [[1, None]], [[1], [None, 1], [1, None, 1], ["1", None], {}, None]),
            ({"a": 1}, [{"a": 1, "b": 2}], [{}, [1], {"a": 2}]),
            ({"$any_order": [{"$one_of": [1, 2]}, 1, 3]}, [[1, 2, 3], [3, 1, 1]],
             [[2, 2, 3], [1, 3]]),
            ({"$then": [[0], {"$any_order": [1, 2, 3], "$take": 2}]}, [[0, 3, 1]],
             [[0, 1, 1], [1, 0, 2], [0, 1], [0, 1, 2, 3]]),
            ({"$interleaved": [[1, 2], [3]]}, [[1, 3, 2], [3, 1, 2]],
             [[2, 1, 3], [1, 2], [1, 3, 3]]),
            (hashed, [[[1, 3], [2]], [[], [1, 2, 3]]],
             [[[1], [2, 3]], [[3, 1], [2]], [[1, 2, 3]], [[1, 2, 3], [2]], [[1, 2, 3], 0]]),
            ({**hashed, "$uses_all": True}, [[[2], [1, 3]]], [[[], [1, 2, 3]]]),
            (turns, [[[2, 3], [3], [1, 3]]], [[[1, 3], [3], [2, 3]], [[1, 3], [2, 3], []]]),
        ]
        trials = [(pattern, value, verdict) for pattern, good, bad in cases
                  for values, verdict in ((good, "pass"), (bad, "fail")) for value in values]
        path = self.write(*(({"answer": {"x": value}}, {"x": pattern})
                            for pattern, value, _ in trials))
        for trial, result in zip(trials, self.results(path, "--", *adapter("echo"), status=1),
                                 strict=True):
            self.assertEqual(result["verdict"], trial[2], trial)

    def test_forms_of_answers(self):
        # VECTOR-2
        good = {"answer": {"x": 1}}
        path = self.write(({**good, "write": "\ufeff\r\n\nANSWER\r\n\n"}, {"x": 1}),
                          ({"answer": {"x": 1, "error": "22012"}}, {"x": 1}),
                          ({"answer": {"error": "22012", "message": "m"}}, {"error": "22012"}),
                          ({"answer": {"unsupported": "no"}}, {"x": 1}), (good, {"x": 1}))
        results = self.results(path, "--", *adapter("echo"), status=1)
        self.assertEqual([result["verdict"] for result in results],
                         ["pass", "fail", "pass", "unsupported", "pass"])

    def test_the_run_goes_on_after_each_misdeed(self):
        # VECTOR-3
        misdeeds = [({"exit": 3}, "exited with status 3"), ({"signal": 9}, "killed by signal 9"),
                    ({"sleep": "pid"}, "no answer in 2s"),
                    ({"write": "\x1b[2J\nANSWER\n"}, "not JSON"),
                    ({"write": '{"id": 0}\n'}, "lacks the request's"), ({"write": "[]\n"}, "lacks"),
                    ({"write": "x" * 1024, "times": 17000}, "over 16 MiB")]
        good = ({"answer": {"x": 1}}, {"x": 1})
        path = self.write(*(pair for ask, _ in misdeeds for pair in ((ask, {"x": 1}), good)))
        results = self.results(path, "--timeout", "2", "--", *adapter("echo"), status=1)
        self.assertEqual([result["verdict"] for result in results],
                         ["fail", "pass"] * len(misdeeds))
        for (_, reason), result in zip(misdeeds, results[::2]):
            self.assertIn(reason, result["reason"])
            self.assertNotIn("\x1b", result["reason"] + result.get("answer", ""))
        self.assertFalse(is_running((self.directory / "pid").read_text()))

    def test_a_silent_adapter_costs_three_waits_for_each_file(self):
        paths = [self.write(*[({"pad": "x" * 200000}, {"x": 1})] * 5, name=name)
                 for name in ("a.vectors", "b.vectors")]
        results = self.results(*paths, "--timeout", "20ms", "--", "sleep", "60", status=1)
        self.assertEqual(["not asked" in result["reason"] for result in results],
                         [False, False, False, True, True] * 2)

    def test_an_interruption_ends_the_adapter(self):
        path, note = self.write(({"sleep": "pid"}, {"x": 1})), self.directory / "pid"
        with subprocess.Popen([ORRERY, "vectors", path, "--", *adapter("echo")], cwd=self.directory,
                              stderr=subprocess.PIPE) as run:
            while run.poll() is None and not (note.exists() and note.read_text()):
                time.sleep(0.01)
            run.terminate()
            run.communicate(timeout=20)
        self.assertEqual(run.returncode, -signal.SIGTERM)

    def test_reports(self):
        # VECTOR-5
        path = self.write(({}, {"verdict": "should"}), ({}, {"verdict": "<can>"}),
                          ({"distsql": "sometimes"}, {"verdict": "can"}))
        output = self.orrery(path, "--junit", "out.xml", "--", *OWN, status=1)
        self.assertIn('a.vectors:2: fail v1 (PLAN-1)', output)
        self.assertIn('expected: {"verdict": "<can>"}\n  actual:   {"id": 2, "verdict": "should"',
                      output)
        self.assertTrue(output.endswith("1 passed, 1 failed, 1 skipped\n"))
        again = subprocess.run(re.search("repeat: +(.*)", output)[1], shell=True, text=True,
                               cwd=self.directory, capture_output=True)
        self.assertTrue(again.stdout.endswith("0 passed, 1 failed, 0 skipped\n"))
        suite = ElementTree.parse(self.directory / "out.xml").find("testsuite")
        self.assertEqual([suite.get(name) for name in ("tests", "failures", "skipped")],
                         ["3", "1", "1"])
        self.assertIn("<can>", suite.find("testcase/failure").text)

    def test_known_differences(self):
        # VECTOR-11
        known = Path(self.enterContext(tempfile.TemporaryDirectory())) / "known.txt"

        def run(adapter, *options, status=0):
            result = subprocess.run([ORRERY, "vectors", "--family", "partitions", *options, "--",
                                     *adapter], capture_output=True, text=True)
            self.assertEqual(result.returncode, status, result.stdout + result.stderr)
            return result.stdout + result.stderr

        run(["cat"], "--write-known", known, status=1)
        self.assertIn(" 0 failed", run(["cat"], "--known", known))
        heading, first, *others = known.read_text().splitlines(keepends=True)
        self.assertRegex(first, r"^partitions/[\w-]+/[\w-]+  # [A-Z]+-\d+$")
        known.write_text("".join(others))
        self.assertIn(" 1 failed", run(["cat"], "--known", known, status=1))
        self.assertIn("will not write over", run(OWN, "--known", known, "--json", known, status=2))
        self.assertIn("known, but passes now: " + others[0].split()[0],
                      run(OWN, "--known", known, "--write-known", known))
        self.assertEqual(known.read_text(), heading)

    def test_wrong_calls(self):
        path = self.write(({"distsql": "sometimes"}, {"x": 1}))
        for arguments, message in [
                ([], "needs an adapter"), (["--", "./absent"], "cannot run"),
                (["--name", "absent", "--", *OWN], "no vector"), (["absent", "--", *OWN], "absent"),
                ([path, "--", *OWN], "nothing was checked"),
                (["--json", path, "--", *OWN], "will not write over")]:
            self.assertIn(message, self.orrery(*arguments, status=2))

    def test_files(self):
        # VECTOR-7
        path = self.directory / self.write(({}, {"verdict": "should"}))
        line = path.read_text().strip()
        path.write_text(f"\ufeff# note\r\n\r\n{line}", newline="")
        self.assertIn("a.vectors:3: pass", self.orrery(path, "-v", "--", *OWN))
        for text, message in [
                ("# note\n", "no vectors"), (f"{line}\n{line}", ":2: an earlier vector"),
                ('\n{"name":\n oops}', ":3: not JSON"),
                (line.replace("spec", "spek"), "not a vector"),
                (line.replace('"should"', '{"$anyorder": []}'), "not a pattern"),
                (line.replace('{"verdict": "should"}', "{}"), "a member or more")]:
            path.write_text(text)
            self.assertIn(message, self.orrery(path, "--", *OWN, status=2))

    def test_installed_vectors_are_found(self):
        (self.directory / "bin").mkdir()
        program = shutil.copy(ORRERY, self.directory / "bin")
        self.assertIn("share/orrery/vectors", self.orrery("--", *OWN, program=program, status=2))
        (self.directory / "share/orrery/vectors").mkdir(parents=True)
        self.write(({}, {"verdict": "should"}), name="share/orrery/vectors/a.vectors")
        self.assertIn("1 passed", self.orrery("--", *OWN, program=program))

    def test_members_may_be_left_out_but_not_malformed(self):
        # VECTOR-6
        def processor(**members):
            return {"family": "processors",
                    "processor": {"core": "no-op", "inputs": [table], **members}}

        def routers(**members):
            return {"family": "routers", "inputs": [table], "router": {
                "kind": "range", "streams": 2, "ordering": [[0, "asc", "nulls-last"]], **members}}

        def partitions(**members):
            return {"family": "partitions", "gateway": 1, "ranges": [["a", "z", 1]],
                    "nodes": [{"state": "up", "versions": [1, 1]}], **members}

        table = {"types": ["text"], "rows": [["a"]]}
        sound = [(processor(inputs=[{"types": ["text"]}]), {"rows": []}),
                 (routers(routes=[{"end": ["b"]}]), {"streams": [[["a"]], []]}),
                 (routers(default=1), {"streams": [[], [["a"]]]}),
                 (partitions(), {"partitions": []})]
        malformed = [processor(renders=7), processor(inputs=[7]),
                     processor(core="aggregator", aggregates={"function": "count_rows"}),
                     partitions(spans=[["c", "b"]]), partitions(spans=[["d", "e"], ["b", "c"]]),
                     {**SCAN, "plan": {"node": "union-all"}},
                     processor(renders=[["constant", "text", "a\0b"]])]

        def answers(command, requests):
            lines = "".join(json.dumps({"id": 1, "protocol": 1, **ask}) + "\n" for ask in requests)
            output = subprocess.check_output(command, input=lines, text=True)
            return [json.loads(line) for line in output.splitlines()]

        for command in OWN, [sys.executable, EXAMPLE]:
            self.assertEqual(answers(command, [ask for ask, _ in sound]),
                             [{"id": 1, **answer} for _, answer in sound])
        self.assertEqual([answer.get("error") for answer in answers(OWN, malformed)],
                         ["08P01"] * len(malformed))

    def test_orrery_survives_malformed_requests(self):
        def variants(value):
            yield from (None, 7, [])
            members = value.items() if isinstance(value, dict) else (
                enumerate(value[:3]) if isinstance(value, list) else ())
            for key, member in members:
                for variant in variants(member):
                    changed = value.copy()
                    changed[key] = variant
                    yield changed

        lines = [json.dumps({"id": 1, "protocol": 1, **variant})
                 for vector in list(read_vectors())[::int(os.environ.get("STRIDE", 23))]
                 for variant in variants(vector["ask"]) if isinstance(variant, dict)]
        result = subprocess.run(OWN, input="\n".join(lines), text=True, capture_output=True)
        answers = result.stdout.splitlines()
        self.assertEqual(result.returncode, 0, result.stderr + str(lines[len(answers):][:1]))
        self.assertEqual(len(answers), len(lines))
        self.assertIn('"error": "08P01"', result.stdout)


if __name__ == "__main__":
    if sys.argv[1:2] == ["adapter"]:
        {"spoil": spoiling_adapter, "replay": replaying_adapter,
         "echo": echoing_adapter}[sys.argv[2]](*sys.argv[3:])
    else:
        unittest.main()

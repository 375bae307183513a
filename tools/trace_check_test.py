"""End-to-end tests of `orrery trace check`, and of the contracts that other engines build on."""

import functools
import json
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from cli_test import ORRERY

ROOT = Path(__file__).resolve().parent.parent
INVARIANTS = [*range(1, 19), *range(20, 29)]

# It puts every invariant to the test.
RUN = """\
cluster nodes=4 gateway=1 faults=none knobs=(batch-rows=2, channel-depth=1, best-plan-percent=100)

statement ok
CREATE TABLE t (k int PRIMARY KEY, g int)

statement count 300
INSERT INTO t SELECT k, k % 50 FROM generate_series(1, 300) k

layout t split=(100, 200) nodes=(1, 2, 3)

session a gateway=1

on a
statement ok
SET distsql = always; SET distsql_exchange = hash

hold message=flow-stream for=100ms

on a
statement ok
SELECT g, count(*) FROM t GROUP BY g ORDER BY g LIMIT 2

suspend at=stream-opened@n3 until=stream-sent@n2

on a
statement ok
SELECT count(*) FROM ((SELECT k FROM t WHERE k < 200 AND g < 99 ORDER BY k LIMIT 60)
                      UNION ALL SELECT k FROM t WHERE k >= 200) AS s

on a
statement ok
UPDATE t SET g = 0 WHERE g = 1

hold message=setup-flow to=n3 for=500ms
move t key=200 to=n4 at=flow-requested

on a
statement ok
SELECT sum(g) FROM t WHERE k >= 200
"""


def replay(path, *options):
    return subprocess.run([ORRERY, "replay", path, "--jsonl", "-", *options], check=True,
                          capture_output=True, text=True).stdout


@functools.cache
def whole_trace():
    with tempfile.NamedTemporaryFile("w", suffix=".test") as file:
        print(RUN, file=file, flush=True)
        return [json.loads(line) for line in replay(file.name).splitlines()]


@functools.cache
def checked_kinds():
    return re.findall(r'^    \{"([a-z-]+)"',
                      (ROOT / "src/harness/oracle/foreign_schema.c").read_text(), re.M)


def sound_trace():
    kinds = set(checked_kinds())
    return [event for event in whole_trace() if event["kind"] in kinds]


def text_of(events):
    return "".join(json.dumps(event) + "\n" for event in events)


def with_fields(event, **fields):
    return {**event, "fields": {**event["fields"], **fields}}


def find(events, kind, where=lambda fields: True, last=False):
    places = [i for i, event in enumerate(events)
              if event["kind"] == kind and where(event["fields"])]
    return places[-1 if last else 0]


# Each of these makes a doctor: a function that changes one event of a trace.

def change(kind, fields, **which):
    def doctor(events):
        i = find(events, kind, **which)
        events[i] = with_fields(events[i], **fields)
    return doctor


def drop(kind, **which):
    return lambda events: events.pop(find(events, kind, **which))


def follow(kind, successor, **which):
    def doctor(events):
        i = find(events, kind, **which)
        events.insert(i + 1, successor(events[i]))
    return doctor


def repeat(kind, **which):
    return follow(kind, lambda event: event, **which)


def as_kind(kind, **fields):
    return lambda event: {**with_fields(event, **fields), "kind": kind}


def misroute_keys(events):
    i = find(events, "rows-hashed")
    first = events[i]["fields"]
    other = find(events, "rows-hashed", lambda fields: fields["stream"] != first["stream"]
                 and (fields["flow"], fields["router"]) == (first["flow"], first["router"]))
    events[other] = with_fields(events[other], keys=first["keys"])


def elect_a_replica_that_lacks_entries(events):
    last = events[find(events, "entries-committed", last=True)]
    fields = {"range": last["fields"]["range"], "term": 99, "for": 9, "index": 2, "voters": "9"}
    events += [{**last, **{key: events[-1][key] for key in ("id", "time_ns")}, "node": 9,
                "kind": kind, "fields": fields} for kind in ("vote-stored", "leader-elected")]


def forget_acknowledged_entries(events):
    acknowledged = events[find(events, "entries-acknowledged")]
    events.append({**as_kind("snapshot-installed", index=1, term=1)(acknowledged),
                   **{key: events[-1][key] for key in ("id", "time_ns")}})


def number_all_commands_alike(events):
    events[:] = [with_fields(event, command=1) if event["kind"] == "entry-applied" else event
                 for event in events]


def serve_a_stale_read(events):
    committed = events[find(events, "entries-committed", last=True)]
    events.append({**as_kind("read-served", index=1, timestamp=2**62, read=0)(committed),
                   **{key: events[-1][key] for key in ("id", "time_ns")}})


# The invariant, the doctor, and what the report must then say.
DOCTORS = [
    (1, drop("span-assigned"), "do not cover exactly"),
    (1, change("spans-partitioned", {"version": 99}), "of another version"),
    (2, repeat("flow-requested"), "already has a flow"),
    (2, drop("stream-wired", where=lambda fields: fields["kind"] == "result"), "no result"),
    (3, change("stream-wired", {"types": 1}, where=lambda fields: fields["input"]), "on types"),
    (3, change("stream-wired", {"kind": "local"}, where=lambda fields: fields["kind"] == "remote"),
     "local between two"),
    (4, drop("flow-accepted"), "has yet to reply"),
    (5, change("flow-admitted", {"slots": 0}), "no slot was free"),
    (5, follow("flow-admitted", as_kind("flow-queued", room=0)), "already full"),
    (6, follow("flow-finished", as_kind("processor-started", processor=99)), "has finished"),
    (7, repeat("stream-opened"), "a second header"),
    (7, repeat("stream-attached"), "attached before"),
    (8, repeat("handshake-received"), "a handshake repeats"),
    (9, follow("stream-drained", as_kind("batch-sent", digest=1)), "has seen a drain"),
    (10, repeat("stream-sent"), "has sent its end"),
    (10, repeat("processor-finished"), "has finished"),
    (11, change("batch-received", {"digest": 1}), "not the batch that was sent next"),
    (12, change("rows-merged", {"keys": {"hex": "02" * 24 + "01" * 24}}), "out of order"),
    (13, misroute_keys, "two processors"),
    (14, change("router-blocked", {"fewest": 0}), "an output has room"),
    (15, change("processor-finished", {"limit": 1, "rows": 2}), "more rows than its limit"),
    (16, repeat("report-received"), "has come before"),
    (16, repeat("misplanned-sent"), "never came"),
    (17, change("stream-sent", {"sqlstate": "22012"}), "did not end in success"),
    (17, change("processor-finished", {"outcome": "failed"}), ""),
    (18, repeat("slot-freed"), "has no slot"),
    (18, drop("processor-finished"), "a processor has not finished"),
    (18, drop("plan-finished"), "a plan has not finished"),
    (20, repeat("leader-elected"), "has had a leader"),
    (21, elect_a_replica_that_lacks_entries, "a leader lacks an entry"),
    (22, change("entries-stored", {"term": 99}, last=True), "follow another entry"),
    (23, change("entries-committed", {"voters": "7,8,9"}), "no majority has stored"),
    (24, forget_acknowledged_entries, "loses a committed entry"),
    (25, change("entry-applied", {"term": 99}), "not committed"),
    (26, number_all_commands_alike, "applied again"),
    (27, serve_a_stale_read, "a read misses an entry"),
    (28, change("timestamp-given", {"timestamp": 0}, last=True), "go back"),
]


class TraceCheck(unittest.TestCase):
    def check(self, text, *arguments, status=0):
        result = subprocess.run([ORRERY, "trace", "check", *(arguments or ["-"])], input=text,
                                capture_output=True, text=True)
        output = result.stdout + result.stderr
        self.assertEqual(result.returncode, status, output)
        return output

    def test_a_sound_trace_holds_every_invariant(self):
        # TRACE-4
        output = self.check(text_of(whole_trace()), "-", "--require", "1-28")
        self.assertNotIn("lacks", output)
        self.assertTrue(output.endswith(f"\n{len(INVARIANTS)} passed, 0 failed, 0 skipped\n"))

    def test_runs_with_faults_hold(self):
        for name in ("admission", "lost_nodes", "streams"):
            self.check(replay(ROOT / f"testdata/flow/{name}.test"))

    def test_a_doctored_trace_is_rejected_for_each_invariant(self):
        self.assertEqual(sorted({invariant for invariant, _, _ in DOCTORS}), INVARIANTS)
        for invariant, doctor, what in DOCTORS:
            with self.subTest(invariant=invariant, what=what):
                events = sound_trace()
                doctor(events)
                self.assertRegex(self.check(text_of(events), status=1),
                                 rf"INVARIANT-{invariant} +violated at .*{what}")

    def test_missing_data_is_named_and_is_no_violation(self):
        # TRACE-7
        events = sound_trace()
        for kind in sorted({event["kind"] for event in events}):
            with self.subTest(kind=kind):
                self.check(text_of(event for event in events if event["kind"] != kind))
                self.check(text_of({**event, "fields": {}} if event["kind"] == kind else event
                                   for event in events))
        text = text_of(event for event in events if event["kind"] != "router-blocked")
        self.assertIn("INVARIANT-14  lacks the data: no router-blocked event\n", self.check(text))
        self.assertIn("is required", self.check(text, "-", "--require", "3,13-15", status=1))
        i = find(events, "rows-merged", last=True)
        events[i] = with_fields(events[i], keys=None)
        self.assertIn(f'12  lacks the data: rows-merged has no "keys" at standard input:{i + 1}\n',
                      self.check(text_of(events)))

    def test_a_trace_may_stop_early(self):
        events = sound_trace()
        text = text_of(events[:find(events, "plan-finished", last=True)])
        self.assertIn("say --unfinished", self.check(text, status=1))
        self.check(text, "-", "--unfinished")

    def test_a_file_for_each_node(self):
        # TRACE-5, TRACE-6
        directory = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for node in range(1, 5):
            text = text_of(event for event in sound_trace() if event["node"] == node)
            (directory / str(node)).write_text("\ufeff\n" + text.rstrip(), newline="\r\n")
        self.assertEqual(self.check("", *directory.iterdir()), self.check(text_of(sound_trace())))

    def test_the_example_of_the_manual(self):
        page = (ROOT / "spec/trace-check.md").read_text()
        text, lines = re.search(r"```json\n(.*?)```.*?```\n(.*?)```", page, re.S).groups()
        output = self.check(text, status=1).replace("standard input", "a.jsonl")
        for line in lines.splitlines():
            self.assertIn(line, output.splitlines())

    def test_bad_input(self):
        # TRACE-5, TRACE-8
        plan = {"node": 1, "kind": "plan-started", "fields": {"flow": 1}}
        stored = {"node": 1, "kind": "entries-stored", "fields": {"range": 1, "last": 2**62}}
        for text, message in [
                ("", "no invariant"), ('\n{"kind": "a', ":2: not a line of JSON"),
                ("[]", '"kind"'), (text_of([{**plan, "node": None}]), '"node" must be'),
                (text_of([with_fields(plan, flows=-1)]), '"flows" must be an integer from 0'),
                (text_of([plan, {**plan, "id": 1}]), ':2: either every event has "id"'),
                (text_of([plan, plan]), "a second run"), (text_of([stored]), "a million"),
                (text_of({"kind": "node-restarted", "node": i} for i in range(257)), "256 nodes"),
                (" " * (17 << 20), "16 MiB")]:
            self.assertIn(message, self.check(text, status=2))
        self.assertIn("absent", self.check("", "absent", status=2))
        self.assertIn("--require takes", self.check("", "-", "--require", "19", status=2))


def proto_numbers(text):
    """A line for each message and enum, with its numbered fields or values."""
    members, scopes = {}, []
    for words, end in re.findall(r"([^{};]*)([{};])", re.sub(r"//.*", "", text)):
        words = words.replace("=", " = ").split()
        if end == "{":
            scopes.append(None if words[0] == "oneof" else words[1])
        elif end == "}":
            scopes.pop()
        elif scopes and "=" in words:
            place = words.index("=")
            members.setdefault(".".join(filter(None, scopes)), []).append(
                (int(words[place + 1]), " ".join(words[:place])))
    return [f"{name}: " + ", ".join(f"{number} {member}" for number, member in sorted(numbered))
            for name, numbered in members.items()]


class Contracts(unittest.TestCase):
    page = (ROOT / "spec/contracts.md").read_text()

    def sources(self, pattern):
        return "".join(path.read_text() for layer in ("sql", "kv", "dist", "server")
                       for path in (ROOT / "src" / layer).rglob(pattern)
                       if not path.stem.endswith("_test"))

    def test_methods(self):
        # CONTRACT-1
        served = {tuple(word.replace("_", "") for word in method) for method in re.findall(
            r'RpcMethod \w+ = \{[^"]*"(.*?)",[^&]*&(\w+)__descriptor(?:[^&}]*&(\w+)__descriptor)?',
            self.sources("*.c"))}
        listed = re.findall(r"^\| `(\S+)` \| `(\w+)` \|(?: `(\w+)`)? \| \[\w+\]\((.*?)\)",
                            self.page, re.M)
        self.assertEqual({tuple(map(str.lower, row[:3])) for row in listed}, served)
        for _, request, _, path in listed:
            self.assertIn(f"message {request} ", (ROOT / "spec" / path).read_text())

    def test_numbers(self):
        # CONTRACT-2
        headers = self.sources("*.h")
        self.assertIn("flow version " + re.search(r" FLOW_VERSION = (\d+,)", headers)[1], self.page)
        rows = re.findall(r"^\| `(\w+)` \| (0 .*) \|", self.page, re.M)
        self.assertEqual(len(rows), 6)
        for kind, numbers in rows:
            body = re.search(rf"enum {kind} \{{(.*?)\}}", headers, re.S)[1]
            names = re.findall(r"^    [A-Z]+_(\w+),", body, re.M)[:-1]
            self.assertEqual(numbers,
                             ", ".join(f"{i} `{name.lower()}`" for i, name in enumerate(names)))

    def test_field_numbers(self):
        # CONTRACT-5
        self.maxDiff = None
        lines = [line for path in (ROOT / "spec/proto").glob("*.proto")
                 for line in proto_numbers(path.read_text())]
        pinned = (ROOT / "testdata/proto_numbers.txt").read_text()
        self.assertEqual(sorted(lines), pinned.splitlines())

    def test_events(self):
        # CONTRACT-4
        schema = {}
        for name in re.findall(r"\((\w+\.md)#events\)", self.page):
            table = (ROOT / "spec" / name).read_text().split("## Events")[1].split("\n## ")[0]
            for kind, fields in re.findall(r"^\| `(\S+)` \|(.*?)\|", table, re.M):
                schema[kind] = set(re.findall(r"[\w-]+", fields))
        self.assertLessEqual(set(checked_kinds()), set(schema))
        before = {"id": 0, "time_ns": 0}
        for event in whole_trace():
            self.assertTrue(max(before["id"], event.get("cause", 0)) < event["id"]
                            and before["time_ns"] <= event["time_ns"] and event["node"] > 0, event)
            if event["kind"] in schema:
                self.assertEqual(set(event["fields"]), schema[event["kind"]], event)
            before = event


if __name__ == "__main__":
    unittest.main()

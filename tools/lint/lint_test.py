"""Plants each kind of mistake in a tiny clean project, and expects its check to fail."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BORROWED = ["Makefile", ".clang-format", ".clang-tidy", ".flake8", "tools/packages.sh",
            "tools/packages.txt", "tools/lint/engine_symbols.txt", "tools/lint/layers.py",
            "tools/lint/spec.py", "tools/lint/symbols.py", "tools/lint/tree.py"]


def function(body, preamble=""):
    return f"{preamble}int answer(void);\n\nint answer(void)\n{{\n    {body}\n}}\n"


def proto(layer, rest=""):
    return f'// Layer: {layer}\nsyntax = "proto3";\n{rest}'


CLEAN = {
    ".ci/run": "#!/bin/bash\ntrue\n",
    "spec/page.md": "- **TOY-1** It answers.\n",
    "spec/proto/high.proto": proto("dist/flow"),
    "src/base/low.h": "#pragma once\n",
    "src/base/low_fixture.h": "#pragma once\n",
    "src/host/sim/simulator.h": "#pragma once\n",
    "src/kv/txn/kv.h": "#pragma once\n",
    "src/sql/opt/memo.h": "#pragma once\n",
    "src/sql/bind/toy.c": function("return 42;", '#include "base/low.h"\n\n'),
    "src/sql/bind/toy_test.c": '/* TOY-1 */\n#include "host/sim/simulator.h"\n',
}
TOY = "src/sql/bind/toy.c"


class LintTest(unittest.TestCase):
    def setUp(self):
        self.project = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name, text in CLEAN.items():
            self.write(name, text)
        for name in BORROWED:
            (self.project / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, self.project / name)

    def write(self, name, text):
        path = self.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def make(self, check):
        return subprocess.run(["make", f"lint-{check}"], cwd=self.project, text=True, check=False,
                              env={"PATH": os.environ["PATH"]},
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    def assert_passes(self, check):
        result = self.make(check)
        self.assertEqual(result.returncode, 0, result.stdout)

    def assert_catches(self, check, name, text, complaint):
        """The check passes without the planted file and fails with it."""
        self.assert_passes(check)
        self.write(name, text)
        result = self.make(check)
        self.assertNotEqual(result.returncode, 0, text)
        self.assertIn(complaint, result.stdout)
        if name in CLEAN:
            self.write(name, CLEAN[name])
        else:
            (self.project / name).unlink()

    # DEV-6
    def test_format(self):
        for name in [TOY, "src/base/low.h", "src/sql/bind/toy_test.c"]:
            self.assert_catches("format", name, "int  x ;\n", f"{name}:1")

    # DEV-6
    def test_tidy(self):
        null_read = function("int *nothing = 0;\n    return *nothing;")
        self.assert_catches("tidy", "src/sql/bind/toy_test.c", null_read, "NullDereference")
        self.assert_catches("tidy", "src/base/low.h", "int BadName(void);\n", "identifier-naming")

    # DEV-7
    def test_scripts(self):
        self.assert_catches("shell", "tools/a.sh", "#!/bin/bash\necho $1\n", "SC2086")
        self.assert_catches("python", "tools/a_test.py", "import os\n", "F401")
        self.assert_catches("python", "tools/a.py", "def f(x):\n    return x\n", "no-untyped-def")

    # DEV-8
    def test_includes(self):
        complaints = {
            '"sql/opt/memo.h"': "sql/bind may not include sql/opt/memo.h",
            "<sql/opt/memo.h>": "sql/bind may not include sql/opt/memo.h",
            '"kv/txn/kv.h"': "belongs to kv/txn",
            '"host/sim/simulator.h"': "belongs to host/sim",
            '"proto/high.pb-c.h"': "belongs to dist/flow",
            '"../opt/memo.h"': "is not a path from src/",
            '"base/low_fixture.h"': "only tests may include",
            "<pg_query.h>": "only sql/parse may include",
        }
        for header, complaint in complaints.items():
            self.assert_catches("layers", TOY, f"#include {header}\n", complaint)
        self.assert_catches("layers", "src/base/a_test.c", '#include "kv/txn/kv.h"\n', "kv/txn")

    # DEV-8
    def test_layers_of_files(self):
        upward = proto("runtime", 'import "proto/high.proto";\n')
        self.assert_catches("layers", "spec/proto/low.proto", upward, "low.proto:3: runtime may")
        self.assert_catches("layers", "spec/proto/low.proto", "// Nameless\n", "is not a layer")
        self.assert_catches("layers", "src/extras/a.h", "", "'extras' is not a layer")

    # DEV-9
    def test_symbols(self):
        clock = function("return (int)time(0);", "#include <time.h>\n")
        self.write("src/host/sim/clock.c", clock)
        complaints = {
            clock: "uses time",
            function("return !getenv(\"HOME\");", "#include <stdlib.h>\n"): "uses getenv",
            function("free(stdin); return 0;", "#include <stdio.h>\n#include <stdlib.h>\n"): "free",
            function("static int calls; return calls++;"): "mutable global calls",
            function("return count++;", "int count = 1;\n"): "mutable global count",
            function("return mine++;", "_Thread_local int mine;\n"): "mutable global mine",
        }
        for text, complaint in complaints.items():
            self.assert_catches("symbols", TOY, text, complaint)

    # DEV-10
    def test_clauses(self):
        self.write("src/base/low.h", "/* TOY-2, but code is no test. UTF-8 is no clause. */\n")
        self.write("testdata/a.test", "plan spec=TOY-2\nSELECT 'TOY-9'\n")
        self.write("spec/more.md", "- **TOY-2** It plans.\n")
        cases = [
            ("spec/other.md", "\n- **TOY-1** Again.\n", "TOY-1 is already defined at"),
            ("spec/other.md", "See TOY-3.\n", "other.md:1: TOY-3 is not a clause"),
            (TOY, "\n/* TYO-1 */\n", "toy.c:2: TYO-1 is not a clause"),
            ("testdata/b.test", "# TOY-10\n", "TOY-10 is not a clause"),
            ("testdata/a.test", "SELECT 'TOY-2'\n", "more.md:1: TOY-2 is cited by no test"),
        ]
        for name, text, complaint in cases:
            self.assert_catches("spec", name, text, complaint)

    # DEV-14
    def test_marks(self):
        self.write("spec/more.md", "- **DIFFER-1** Not built.\n")
        mark = "onlyif orrery # DIFFER" + "-1: a reason\n"
        self.write("testdata/a.test", f"{mark}statement error 0A000\nSELECT 1\n")
        complaints = {"onlyif orrery\n": "b.test:1: write", "skipif postgresql # why\n": "write",
                      mark: "expects no 0A000"}
        for condition, complaint in complaints.items():
            self.assert_catches("spec", "testdata/b.test", f"{condition}statement ok\n", complaint)

    # DEV-15
    def test_required_clauses_and_needs(self):
        table = "## Required clauses\n| `{}` | {} |\n"
        self.write("spec/more.md", table.format("TOY", "TOY-1") + "## Needs\n| `simple` | |\n")
        self.write("testdata/a.test", "need join\n\ncase a needs=(join, simple)\n")
        for name, text, complaint in [
                ("spec/other.md", table.format("GAME", ""), "GAME is the family of no clause"),
                ("spec/other.md", table.format("GAME", "TOY-1"), "is not of the family GAME"),
                ("testdata/b.test", "group types needs=jion\n", "jion is a need that no probe")]:
            self.assert_catches("spec", name, text, complaint)

    # DEV-11, PROBE-2
    def test_events_and_fault_points(self):
        self.write("spec/more.md", "## Events\n| `began` | `x` |\n## Fault points\n| `a/b` | |\n")
        self.write("src/base/a.c", 'EVENT(of(a, b),\n "began", x); fault_delay(r, "a/b");\n')
        cases = [
            (TOY, 'EVENT(r, "ended", x);', "ended is in no table of 'Events'"),
            (TOY, 'fault_fires(r, "began");', "began is in no table of 'Fault points'"),
            (TOY, 'PROBE("a/b");', "a/b is in no table of 'Probes'"),
            (TOY, 'PROBE_IF(f(g(a), b), "a/b");', "a/b is in no table of 'Probes'"),
            ("spec/other.md", "## Probes\n| `c/d` | |\n", "c/d is listed under 'Probes'"),
            (TOY, "EVENT(r, kind, x);", "must be a literal"),
            ("spec/other.md", "## Events\n| `lost` | |\n", "lost is listed under 'Events'"),
            ("spec/other.md", "## Fault points\n| `c/d` | |\n", "c/d is listed under 'Fault"),
        ]
        for name, text, complaint in cases:
            self.assert_catches("spec", name, text, complaint)


if __name__ == "__main__":
    unittest.main()

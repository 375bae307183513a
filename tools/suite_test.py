"""The conformance suite must catch bugs planted in `orrery demo`, and name their clauses."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path

from servers import ORRERY, PATIENCE_SECONDS

SUITE = Path(__file__).resolve().parent.parent / "testdata/conformance"
PARTS = SUITE / "queries/parts.test"


class PlantedBugTest(unittest.TestCase):
    def conform(self, demo_options, *arguments):
        """Gives the clauses that failed, once the status and the terminal's report agree."""
        command = [ORRERY, "demo", "--listen", "127.0.0.1:0", *demo_options]
        with (subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo,
              tempfile.NamedTemporaryFile() as file):
            try:
                url = demo.stdout.readline().split()[1]
                result = subprocess.run([ORRERY, "conform", url, "--json", file.name, *arguments],
                                        capture_output=True, text=True,
                                        timeout=5 * PATIENCE_SECONDS)
            finally:
                demo.kill()
            report = json.loads(Path(file.name).read_text())
        failed = {clause for case in report["cases"] if case["verdict"] != "pass"
                  for clause in case["clauses"]}
        self.assertEqual(result.returncode, int(bool(failed)), result.stdout + result.stderr)
        for clause in failed:
            self.assertIn(f"{clause} (required, ", result.stdout)
        return failed

    # KIT-11
    def test_no_bug_and_no_finding(self):
        self.assertEqual(self.conform([], PARTS, "--profile", "orrery"), set())

    # KIT-12
    def test_wrong_results(self):
        for bug, layout, clauses in (("K07", "local", {"QUERY-35"}),
                                     ("K08", "gathered", {"AGG-11"}),
                                     ("K09", "hashed", {"QUERY-30"}),
                                     ("K10", "broadcast", {"EXPR-15", "QUERY-36"})):
            with self.subTest(bug):
                failed = self.conform(["--bug", bug], PARTS, "--profile", "orrery",
                                      "--layout", layout)
                self.assertTrue(failed)
                self.assertLessEqual(failed, clauses)

    # KIT-12
    def test_a_stale_plan(self):
        failed = self.conform(["--bug", "K24"], SUITE / "staleness/prepared.test",
                              "--case", "execute-meets-a-revoke")
        self.assertEqual(failed, {"PREPARE-5"})


if __name__ == "__main__":
    unittest.main()

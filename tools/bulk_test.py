"""End-to-end tests of COPY and of pgbench's initialization, on a real node."""

import os
import re
import subprocess
import unittest
from unittest import mock

from servers import PATIENCE_SECONDS, POSTGRES_BIN, Cluster, wait_until


class BulkTest(unittest.TestCase):
    def setUp(self):
        # Or else a sanitized node would hold 256 MiB that it has freed.
        self.enterContext(mock.patch.dict(os.environ, ASAN_OPTIONS="quarantine_size_mb=8"))
        self.cluster = self.enterContext(Cluster(1))
        self.node = self.cluster.nodes[0]

    def peak_mebibytes(self):
        with open(f"/proc/{self.node.process.pid}/status") as status:
            return int(re.search(r"VmHWM:\s*(\d+)", status.read())[1]) >> 10

    def start_client(self, program, *arguments):
        client = subprocess.Popen([POSTGRES_BIN / program, *arguments, self.node.url],
                                  stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                  stderr=subprocess.STDOUT)
        self.addCleanup(client.wait)
        self.addCleanup(client.kill)
        return client

    def initialize(self, steps):
        result = subprocess.run([POSTGRES_BIN / "pgbench", "-iq", "-I", steps, self.node.url],
                                capture_output=True, text=True, timeout=4 * PATIENCE_SECONDS)
        self.assertEqual(result.returncode, 0, result.stderr)

    def test_pgbench_initializes(self):  # BULK-4 BULK-8
        self.initialize("dtg")
        wait_until(lambda: "rows=100000" in self.node.sql("EXPLAIN TABLE pgbench_accounts"),
                   "statistics")
        self.initialize("vpf")
        self.assertEqual(self.node.sql("SELECT count(*), max(aid) FROM pgbench_accounts"),
                         "100000|100000")
        self.assertIn("[/7, /8)", self.node.sql(
            "EXPLAIN UPDATE pgbench_accounts SET abalance = 1 WHERE aid = 7"))

    def test_many_batches_come_back_as_they_were(self):  # COPY-13 COPY-14 BULK-6
        rows = "".join(f'{k},"line\n{k}, ""é"""\n' for k in range(20000))
        source, target = self.cluster.folder / "in.csv", self.cluster.folder / "out.csv"
        self.node.sql("CREATE TABLE t (k int PRIMARY KEY, v text)")

        source.write_text(rows + "5,again\n")
        result = self.node.psql("-c", f"\\copy t FROM '{source}' CSV")
        self.assertIn("duplicate key", result.stderr)
        self.assertIn("CONTEXT:  COPY t, line 40000\n", result.stderr)
        self.assertEqual(self.node.sql("SELECT count(*) FROM t"), "0")

        source.write_text(rows)
        self.node.sql(f"\\copy t FROM '{source}' CSV")
        self.node.sql(f"\\copy (SELECT * FROM t ORDER BY k) TO '{target}' CSV")
        self.assertEqual(target.read_text(), rows)

    def test_the_first_duplicate_is_named_though_it_is_found_late(self):  # BULK-10
        source = self.cluster.folder / "in.csv"
        self.node.sql("CREATE TABLE t (v int UNIQUE NOT NULL)")
        lines = [str(-k) for k in range(20000)]
        lines[9000], lines[15000] = "-5000", "-6000"
        for last in "1", "":
            source.write_text("\n".join([*lines, last]) + "\n")
            result = self.node.psql("-c", f"\\copy t FROM '{source}' CSV")
            self.assertIn("Key (v)=(-5000) already exists.\nCONTEXT:  COPY t, line 9001\n",
                          result.stderr)
        self.assertEqual(self.node.sql("SELECT count(*) FROM t"), "0")

    def test_input_is_not_held(self):  # COPY-13
        self.node.sql("CREATE TABLE t (v text)")
        client = self.start_client("psql", "-Xc", "COPY t FROM STDIN WHERE v = 'kept'")
        for _ in range(200):
            client.stdin.write((b"x" * 1023 + b"\n") * 1024)
        output = client.communicate(b"kept\n", PATIENCE_SECONDS)[0]
        self.assertEqual(output, b"COPY 1\n")
        self.assertLess(self.peak_mebibytes(), 150)

    def test_an_endless_line_is_refused(self):  # COPY-13
        self.node.sql("CREATE TABLE t (v text)")
        client = self.start_client("psql", "-Xc", "COPY t FROM STDIN")
        output = client.communicate(b"x" * (161 << 20), PATIENCE_SECONDS)[0]
        self.assertIn(b"may have at most 160 MiB", output)
        self.assertEqual(self.node.sql("SELECT count(*) FROM t"), "0")


if __name__ == "__main__":
    unittest.main()

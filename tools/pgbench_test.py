"""pgbench against a real node (DRIVER-7)."""

import re
import subprocess
import unittest

from servers import POSTGRES_BIN, Cluster

CLIENTS = 8
TRANSACTIONS = 25  # of each client

BALANCES = """SELECT (SELECT sum(abalance) FROM pgbench_accounts),
                     (SELECT sum(tbalance) FROM pgbench_tellers),
                     (SELECT sum(bbalance) FROM pgbench_branches), sum(delta), count(*)
              FROM pgbench_history"""


class PgbenchTest(unittest.TestCase):
    def pgbench(self, node, *options):
        result = subprocess.run([POSTGRES_BIN / "pgbench", *options, node.url],
                                capture_output=True, text=True, timeout=600)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertNotIn("error", result.stderr.lower())
        return result.stdout

    def test_both_scripts_in_every_mode(self):
        node = self.enterContext(Cluster(1)).nodes[0]
        self.pgbench(node, "-i", "-s", "2")
        self.assertEqual(node.sql("SELECT count(*) FROM pgbench_accounts"), "200000")
        modes = ["simple", "extended", "prepared"]
        for mode in modes:
            for script in "tpcb-like", "select-only":
                with self.subTest(mode=mode, script=script):
                    report = self.pgbench(node, "-n", "-M", mode, "-b", script, "-c", str(CLIENTS),
                                          "-t", str(TRANSACTIONS), "--max-tries", "1000")
                    done = re.search(r"actually processed: (\d+)", report)[1]
                    self.assertEqual(int(done), CLIENTS * TRANSACTIONS, report)

        *sums, count = node.sql(BALANCES).split("|")
        self.assertEqual(len(set(sums)), 1, sums)
        self.assertEqual(int(count), len(modes) * CLIENTS * TRANSACTIONS)


if __name__ == "__main__":
    unittest.main()

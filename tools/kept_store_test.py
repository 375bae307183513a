"""SERVER-25: this version opens, reads and writes the stores that earlier ones have left."""

import shutil
import unittest
from pathlib import Path

from keep_store import ARCHIVE_NAME
from servers import Cluster, Session, SqlError

FOLDERS = sorted((Path(__file__).resolve().parent.parent / "testdata/stores").iterdir())
TOTALS = "SELECT * FROM shop.totals ORDER BY email"


class KeptStoreTest(unittest.TestCase):
    def check(self, cluster, folder):
        shutil.unpack_archive(folder / ARCHIVE_NAME, cluster.folder)
        node = cluster.outsider("store").start()
        result = node.psql("-f", str(folder / "check.sql"))
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual(result.stdout, (folder / "check.out").read_text(encoding="utf-8"))
        self.assertEqual(node.sql("SELECT count(*) FROM synced"), "0")

        with node.connect() as session:
            totals = session.query(TOTALS)
        node.kill()
        with Session(f"postgresql://ann:anns-password@{node.start().address}/orrery") as ann:
            self.assertEqual(ann.query(TOTALS), totals)
            self.assertRaisesRegex(SqlError, "42501", ann.query, "SELECT * FROM shop.orders")

    def test_every_kept_store_still_works(self):
        self.assertTrue(FOLDERS)
        for folder in FOLDERS:
            with self.subTest(folder.name), Cluster(0) as cluster:
                self.check(cluster, folder)


if __name__ == "__main__":
    unittest.main()

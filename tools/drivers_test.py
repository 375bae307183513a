"""Real drivers against a real node, and against PostgreSQL to check the programs themselves."""

import os
import subprocess
import unittest
from pathlib import Path

from servers import PASSWORD, Cluster

TOOLS = Path(__file__).resolve().parent
RUN = TOOLS / "drivers" / "run.sh"


class DriversTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.node = cls.enterClassContext(Cluster(1)).nodes[0]

    def passes(self, *command, **variables):
        environment = {name: value for name, value in os.environ.items()
                       if not name.startswith("PG")}
        result = subprocess.run(command, env=environment | variables, text=True, timeout=300,
                                stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                stderr=subprocess.STDOUT, check=False)
        self.assertEqual(result.returncode, 0, "\n" + result.stdout)

    def passes_on_orrery(self, driver):
        self.passes(RUN, driver, PGHOST=self.node.host, PGPORT=str(self.node.port),
                    PGUSER="orrery", PGPASSWORD=PASSWORD, PGDATABASE="orrery")

    # DRIVER-1, DRIVER-2
    def test_psql(self):
        self.passes_on_orrery("psql")

    # DRIVER-1, DRIVER-3, WIRE-15
    def test_psycopg(self):
        self.passes_on_orrery("psycopg")

    # DRIVER-1, DRIVER-4, DRIVER-6
    def test_jdbc(self):
        self.passes_on_orrery("jdbc")

    # DRIVER-1, DRIVER-5
    def test_node_postgres(self):
        self.passes_on_orrery("node")

    # DRIVER-1
    def test_there_is_a_sample_of_every_type_that_has_an_input(self):
        lines = (TOOLS / "drivers" / "types.txt").read_text("utf-8").splitlines()[1:]
        sampled = {line.split("|")[0] for line in lines}
        names = self.node.sql("SELECT typname FROM pg_type WHERE typtype = 'b' AND typname !~ '^_'")
        self.assertEqual(set(names.split()), sampled | {"aclitem", "pg_node_tree"})

    def test_the_programs_pass_on_postgresql(self):
        self.passes(TOOLS / "with_postgres.sh", RUN, "psql", "psycopg", "jdbc", "node")


if __name__ == "__main__":
    unittest.main()

"""End-to-end tests of a bank on a cluster of real processes, which they start on loopback."""

import itertools
import random
import signal
import threading
import time
import unittest

from servers import Cluster, SqlError, wait_until

ACCOUNTS = 30
OPENING_BALANCE = 1000
RECOVERY_SECONDS = 10

# The ballast lies between the other two, so that a transfer spans ranges.
SCHEMA = f"""
CREATE TABLE accounts (id int PRIMARY KEY, balance int NOT NULL);
CREATE TABLE ballast (v text);
CREATE TABLE transfers (id int PRIMARY KEY, payer int, payee int, amount int);
INSERT INTO accounts SELECT id, {OPENING_BALANCE} FROM generate_series(1, {ACCOUNTS}) id;
INSERT INTO ballast SELECT repeat('x', 100000) FROM generate_series(1, 90)"""
RANGES_IN_USE = ("SELECT count(DISTINCT range_id) FROM orrery_ranges "
                 "WHERE table_name IN ('accounts', 'transfers')")


class Bank:
    """Tellers move money through every node, and note each transfer that is acknowledged."""

    def __init__(self, nodes):
        self.nodes = list(nodes)
        self.acknowledged = {node: [] for node in nodes}
        self.surprises = []
        self.numbers = itertools.count()
        self.is_open = True
        nodes[0].sql(SCHEMA)
        wait_until(lambda: nodes[0].sql(RANGES_IN_USE) == "2", "the bank's range to split")
        self.tellers = [threading.Thread(target=self.work, args=[node], daemon=True)
                        for node in nodes]
        for teller in self.tellers:
            teller.start()

    def transfer(self, session):
        number, amount = next(self.numbers), random.randint(1, 9)
        payer, payee = random.sample(range(1, ACCOUNTS + 1), 2)
        session.query(f"BEGIN; UPDATE accounts SET balance = balance - {amount} WHERE id = {payer}")
        session.query(f"UPDATE accounts SET balance = balance + {amount} WHERE id = {payee};"
                      f"INSERT INTO transfers VALUES ({number}, {payer}, {payee}, {amount})")
        session.query("COMMIT")
        return number

    def work(self, node):
        while self.is_open:
            try:
                with node.connect() as session:
                    while self.is_open:
                        self.acknowledged[node].append(self.transfer(session))
                        time.sleep(0.005)
            except SqlError as error:
                if error.sqlstate[:2] not in ("08", "40", "57"):
                    self.surprises.append(error)
                time.sleep(0.05)

    def await_service(self, nodes):
        """Gives the seconds until each node has made ten more transfers."""
        began = time.monotonic()
        goals = {node: len(self.acknowledged[node]) + 10 for node in nodes}
        wait_until(lambda: all(len(self.acknowledged[node]) >= goals[node] for node in nodes),
                   "transfers through " + ", ".join(node.store.name for node in nodes))
        return time.monotonic() - began

    def close(self):
        self.is_open = False
        for teller in self.tellers:
            teller.join(60)

    def audit(self, test, node):
        with node.connect() as session:
            session.query("BEGIN")
            transfers = session.query("SELECT id, payer, payee, amount FROM transfers")
            balances = dict(session.query("SELECT id, balance FROM accounts"))
        expected = {str(account): OPENING_BALANCE for account in range(1, ACCOUNTS + 1)}
        for _, payer, payee, amount in transfers:
            expected[payer] -= int(amount)
            expected[payee] += int(amount)
        test.assertEqual({account: int(balance) for account, balance in balances.items()}, expected)
        acknowledged = set(itertools.chain(*self.acknowledged.values()))
        test.assertEqual(acknowledged - {int(row[0]) for row in transfers}, set())
        test.assertEqual(self.surprises, [])


class BankTest(unittest.TestCase):
    def setUp(self):
        self.cluster = self.enterContext(Cluster(3))
        self.nodes = self.cluster.nodes
        self.bank = Bank(self.nodes)
        self.addCleanup(setattr, self.bank, "is_open", False)
        self.bank.await_service(self.nodes)

    def assert_service_resumes(self, nodes):
        """The promise is itself a time on the wall clock, so no count of work can check it."""
        self.assertLess(self.bank.await_service(nodes), RECOVERY_SECONDS)

    def audit(self):
        self.bank.close()
        for node in self.nodes:
            self.bank.audit(self, node)

    def test_killing_each_node_and_then_all_loses_no_commit(self):
        """SERVER-20, SERVER-21"""
        for node in self.nodes:
            node.kill()
            self.assert_service_resumes([other for other in self.nodes if other is not node])
            node.start()
            self.assert_service_resumes(self.nodes)
        for node in self.nodes:
            node.send(signal.SIGKILL)
        for node in self.nodes:
            node.wait()
            node.launch()
        self.assert_service_resumes(self.nodes)
        self.audit()

    def test_a_node_that_falls_silent_is_passed_over(self):
        """SERVER-21: its connections stay open, as in a partition."""
        self.nodes[0].send(signal.SIGSTOP)
        self.assert_service_resumes(self.nodes[1:])
        self.nodes[0].send(signal.SIGCONT)
        self.assert_service_resumes(self.nodes)
        self.audit()

    def test_a_drained_node_hands_over_its_leases(self):
        """SERVER-15"""
        self.assertEqual(self.nodes[0].stop(), 0)
        self.assertNotIn("gave up", self.nodes[0].log())
        leases = self.nodes[1].sql("SELECT count(*) FROM orrery_ranges WHERE leaseholder = 1")
        self.assertEqual(leases, "0")
        self.assert_service_resumes(self.nodes[1:])
        self.nodes[0].start()
        self.audit()

    def test_a_fourth_node_joins_and_takes_ranges(self):
        """SERVER-17"""
        fourth = self.cluster.grow()
        query = "SELECT bool_or(leaseholder = 4 AND 4 = ANY (replicas)) FROM orrery_ranges"
        wait_until(lambda: fourth.sql(query) == "t", "the fourth node to take a range")
        self.assertEqual(fourth.sql("SELECT sum(length(v)) FROM ballast"), "9000000")
        self.assert_service_resumes(self.bank.nodes)
        self.audit()


if __name__ == "__main__":
    unittest.main()

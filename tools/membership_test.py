"""End-to-end tests of who may be part of a real cluster, with processes on loopback."""

import random
import select
import shutil
import socket
import ssl
import unittest

from servers import Cluster, wait_until

PREAMBLE = b"ORRERY-PEER-2\n"


class MembershipTest(unittest.TestCase):
    def setUp(self):
        self.cluster = self.enterContext(Cluster(1))
        self.founder = self.cluster.nodes[0]

    def assert_refused(self, node, words, *options):
        self.assertEqual(node.launch(*options).wait(), 2, node.log())
        self.assertIn(words, node.log())

    def assert_all_serve(self):
        for node in self.cluster.nodes:
            wait_until(lambda: node.psql("-c", "SELECT count(*) FROM orrery_nodes WHERE is_live")
                       .stdout.strip() == str(len(self.cluster.nodes)), "every node to be live")

    def test_a_node_without_the_key_is_refused(self):
        """SERVER-18"""
        stranger, key = self.cluster.outsider("stranger"), self.cluster.folder / "wrong.key"
        self.assert_refused(stranger, "needs --cluster-key", "--join", self.founder.address)
        key.write_text("0123456789abcdef" * 4)
        self.assert_refused(stranger, "it has another cluster key",
                            "--join", self.founder.address, "--cluster-key", str(key))
        self.founder.await_log("it does not have this cluster's key")
        self.assert_all_serve()

        key.write_bytes(b"\xef\xbb\xbf" + (self.founder.store / "cluster.key").read_bytes().strip()
                        + b"\r\n")
        self.cluster.nodes.append(stranger.start("--cluster-key", str(key)))
        self.assert_all_serve()

    def test_a_node_of_another_cluster_is_refused(self):
        """SERVER-18: even with the same key."""
        other = self.cluster.outsider("other")
        other.start("--cluster-key", str(self.founder.store / "cluster.key")).stop()
        self.assert_refused(other, "belong to different clusters", *self.founder.joining())
        self.founder.await_log("belong to different clusters")

        third = self.cluster.outsider("third")
        third.start().stop()
        self.assert_refused(third, "is not the key of this store's", *self.founder.joining())
        self.assert_all_serve()

    def test_nonsense_in_place_of_a_peer_harms_nobody(self):
        """SERVER-18"""
        with socket.create_connection((self.founder.host, self.founder.port), 30) as caller:
            caller.sendall(PREAMBLE + random.Random(1).randbytes(1000))
            self.founder.await_log("refused the node at")
        self.assert_all_serve()

    def call_from_a_joiner(self):
        """A new node that has called this test in place of a member, and has sent its preamble."""
        listener = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        listener.settimeout(60)
        joiner = self.cluster.outsider("joiner").launch(
            "--join", f"127.0.0.1:{listener.getsockname()[1]}",
            "--cluster-key", str(self.founder.store / "cluster.key"))
        caller = self.enterContext(listener.accept()[0])
        self.assertEqual(caller.recv(len(PREAMBLE), socket.MSG_WAITALL), PREAMBLE)
        return joiner, caller

    def relay_to_founder(self, caller, preamble):
        with socket.create_connection((self.founder.host, self.founder.port), 30) as callee:
            callee.sendall(preamble)
            other_end = {caller: callee, callee: caller}
            while data := (end := select.select(other_end, [], [], 60)[0][0]).recv(4096):
                other_end[end].sendall(data)

    def test_a_caller_of_another_version_is_refused(self):
        """SERVER-26"""
        joiner, caller = self.call_from_a_joiner()
        self.relay_to_founder(caller, b"ORRERY-PEER-1\n")
        self.assertEqual(joiner.wait(), 2)
        for node in joiner, self.founder:
            self.assertIn("the caller speaks version 1 of the peers' protocol", node.log())
        self.assertEqual(self.founder.sql("SELECT count(*) FROM orrery_nodes"), "1")

    def test_a_member_of_version_1_is_recognized(self):
        """SERVER-26: it takes a preamble that it does not know for a client's first message."""
        joiner, caller = self.call_from_a_joiner()
        self.relay_to_founder(caller, b"NOT-A-PREAMBLE")
        self.assertEqual(joiner.wait(), 2)
        self.assertIn("it runs an older build of Orrery", joiner.log())

    def test_a_certificate_is_no_substitute_for_the_key(self):
        """SERVER-18: the node that calls says nothing to a server that cannot prove the key."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.founder.store / "tls.crt", self.founder.store / "tls.key")
        joiner, caller = self.call_from_a_joiner()
        with self.assertRaisesRegex(ssl.SSLError, "UNKNOWN_CA"):
            context.wrap_socket(caller, server_side=True)
        self.assertEqual(joiner.wait(), 2)

    def test_a_new_node_waits_for_its_cluster(self):
        """SERVER-17: it remembers whom to ask, and never founds a cluster instead."""
        self.founder.stop()
        joiner = self.cluster.outsider("joiner").launch(*self.founder.joining())
        joiner.await_log(f"waiting for {self.founder.address}")
        self.assertEqual(joiner.stop(), 0)
        joiner.launch()
        self.founder.start()
        self.cluster.nodes.append(joiner.await_ready())
        self.assert_all_serve()

    def test_the_founder_can_be_lost_once_the_third_node_is_ready(self):
        """SERVER-23"""
        self.founder.sql("CREATE TABLE t AS SELECT generate_series(1, 1000) k")
        self.cluster.grow()
        third = self.cluster.grow()
        self.founder.kill()
        self.assertIn("every range has three replicas", third.log())
        wait_until(lambda: third.psql("-c", "SELECT count(*) FROM t").stdout == "1000\n", "service")

    def test_nodes_come_back_at_other_addresses(self):
        """SERVER-19"""
        second, third = self.cluster.grow(), self.cluster.grow()
        third.kill()
        third.start("--listen", "127.0.0.2:0")
        wait_until(lambda: second.sql("SELECT address FROM orrery_nodes WHERE node_id = 3")
                   == third.address, "the new address")

        for node in self.cluster.nodes:
            node.kill()
        self.founder.start("--listen", "127.0.0.3:0")
        for node in second, third:
            node.start("--listen", "127.0.0.3:0", "--join", self.founder.address)
        self.assert_all_serve()
        third.sql("CREATE TABLE t (k int)")

    def test_a_node_that_listens_everywhere_is_known_as_it_advertises(self):
        """SERVER-19"""
        with socket.create_server(("127.0.0.1", 0)) as placeholder:
            port = placeholder.getsockname()[1]
        cluster = self.enterContext(Cluster(0))
        first, second = cluster.outsider("first", password=None), cluster.outsider("second")
        first.start("--listen", f"0.0.0.0:{port}", "--advertise", f"127.0.0.2:{port}")
        self.assertEqual(first.address, f"localhost:{port}")
        second.start(*first.joining())
        first.kill()
        first.start()
        self.assertEqual(first.sql("SELECT address, is_live FROM orrery_nodes ORDER BY node_id"),
                         f"127.0.0.2:{port}|t\n{second.address}|t")
        verified = first.psql("-c", "SELECT 1", url=first.url.replace("localhost", "127.0.0.2") +
                              f"?sslmode=verify-full&sslrootcert={first.store}/tls.crt")
        self.assertEqual(verified.stdout, "1\n", verified.stderr)

    def test_an_old_copy_of_a_store_is_refused(self):
        """SERVER-22: whichever of the two calls."""
        second, copy = self.cluster.grow(), self.cluster.outsider("copy")
        second.kill()
        shutil.copytree(second.store, copy.store)
        second.start().kill()
        connections = self.founder.log().count("connected to n2")
        second.start()
        wait_until(lambda: self.founder.log().count("connected to n2") > connections, "n2")
        second.kill()
        copy.start("--listen", second.address)
        for node in copy, self.founder:
            node.await_log("n2 has started on an old copy of its store")
        self.founder.await_log(f"cannot reach n2 at {copy.address}: it has started on an old copy")


if __name__ == "__main__":
    unittest.main()

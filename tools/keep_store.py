#!/usr/bin/env python3
"""Makes FOLDER/store.tar.xz, a store that every later version must open.

    ORRERY=build/orrery tools/keep_store.py testdata/stores/FOLDER

The node runs the folder's make.sql, restarts, runs logged.sql, and is killed in the middle of a
transaction. So the store has a tree, a log to replay, several ranges, and intents to clear away.
"""

import sys
import tarfile
from pathlib import Path

from servers import Cluster, Node

ARCHIVE_NAME = "store.tar.xz"
PUBLIC_KEY = "This key is no secret: the store is only for tests.\n"


def run_file(node: Node, path: Path) -> None:
    result = node.psql("-f", str(path))
    if result.returncode != 0:
        sys.exit(result.stderr)


def fill(node: Node, folder: Path) -> None:
    key = node.store.with_name("key")
    key.write_text(PUBLIC_KEY)
    run_file(node.start("--cluster-key", str(key)), folder / "make.sql")
    node.sql("SELECT orrery_split('shop.orders', '150')")
    node.stop()
    run_file(node.start(), folder / "logged.sql")
    with node.connect() as session:
        session.query("BEGIN; INSERT INTO notes VALUES ('unfinished', ''); DELETE FROM arrays; "
                      "SELECT count(*) FROM notes, arrays")
        node.sql("CREATE TABLE synced (k int)")  # whose commit takes the intents to the disk
        node.kill()


def vet(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
    """A node makes itself a new certificate, so no private key need be published."""
    if Path(member.name).stem == "tls":
        return None
    member.uid = member.gid = member.mtime = 0
    member.uname = member.gname = ""
    return member


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    folder = Path(sys.argv[1])
    if (folder / ARCHIVE_NAME).exists():
        sys.exit(f"{folder} has its store, which must stay as it is: make a new folder")
    with Cluster(0) as cluster:
        node = cluster.outsider("store")
        fill(node, folder)
        with tarfile.open(folder / ARCHIVE_NAME, "x:xz") as archive:
            archive.add(node.store, node.store.name, filter=vet)


if __name__ == "__main__":
    main()

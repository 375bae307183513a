#!/usr/bin/env python3
"""Runs a command beside three throw-away real nodes, with the PG* variables pointing at the first.

    tools/with_cluster.py build/orrery conform postgresql:// --profile orrery
"""

import os
import signal
import subprocess
import sys

from servers import PASSWORD, Cluster


def main(command: list[str]) -> int:
    if not command or command[0].startswith("-"):
        print(f"usage: {sys.argv[0]} COMMAND [ARGUMENT...]", file=sys.stderr)
        return 2
    # The default action would leave the nodes running.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    with Cluster(3) as cluster:
        environment = {name: value for name, value in os.environ.items()
                       if not name.startswith("PG")}
        environment.update(PGHOST=cluster.nodes[0].host, PGPORT=str(cluster.nodes[0].port),
                           PGUSER="orrery", PGDATABASE="orrery", PGPASSWORD=PASSWORD)
        return subprocess.run(command, env=environment, check=False).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

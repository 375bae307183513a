#!/bin/bash
# Runs a command beside a throw-away PostgreSQL 15, with the PG* variables pointing at that.
# POSTGRES_SETTINGS may hold further lines for postgresql.conf.
set -euo pipefail

if [[ $# == 0 || $1 == -* ]]; then
    echo "usage: $0 COMMAND [ARGUMENT...]" >&2
    exit 2
fi

programs=/usr/lib/postgresql/15/bin
if [[ ! -x $programs/postgres ]]; then
    echo "PostgreSQL 15 is missing. Install it with: tools/packages.sh install test" >&2
    exit 2
fi

# The caller's own could lead the command, or the server, somewhere else.
unset "${!PG@}"

# The server refuses to run as root.
as_owner=(env --chdir=/)
[[ $(id -u) != 0 ]] || as_owner+=(setpriv --reuid=postgres --regid=postgres --clear-groups)

directory=$(mktemp -d -t orrery-postgres.XXXXXX)

clean_up() {
    trap '' INT TERM HUP
    if kill %+ 2>/dev/null; then
        wait
    fi
    if [[ -e $directory/data/postmaster.pid ]]; then
        "${as_owner[@]}" "$programs/pg_ctl" stop --silent -D "$directory/data" -m immediate || true
    fi
    rm -rf "$directory"
}
trap clean_up EXIT
trap 'exit 129' HUP
trap 'exit 130' INT
trap 'exit 143' TERM

give_up() {
    cat "$directory/log" >&2
    echo "PostgreSQL did not start." >&2
    exit 2
}

password=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "$password" >"$directory/password"
: >"$directory/log"
[[ $(id -u) != 0 ]] || chown -R postgres: "$directory"

"${as_owner[@]}" "$programs/initdb" -D "$directory/data" --no-sync --locale=C --encoding=UTF8 \
    --username=postgres --auth=scram-sha-256 --pwfile="$directory/password" \
    >>"$directory/log" 2>&1 || give_up

cat >>"$directory/data/postgresql.conf" <<END
listen_addresses = '127.0.0.1'
unix_socket_directories = ''
timezone = 'UTC'
# Nothing here has to outlive the server, or to be analyzed behind a test's back.
fsync = off
full_page_writes = off
wal_level = minimal
max_wal_senders = 0
shared_buffers = 32MB
autovacuum = off
jit = off
${POSTGRES_SETTINGS:-}
END

# Only binding a port proves that it is free. These lie below those that the kernel hands out.
for attempt in {1..10}; do
    port=$((20000 + SRANDOM % 12000))
    "${as_owner[@]}" "$programs/pg_ctl" start --silent -D "$directory/data" -o "-p $port" \
        >>"$directory/log" 2>&1 </dev/null && break
    [[ $attempt != 10 ]] || give_up
done

# In the background, since bash holds a signal back while a command runs in the foreground.
PGHOST=127.0.0.1 PGPORT=$port PGUSER=postgres PGPASSWORD=$password PGDATABASE=postgres \
    env --default-signal=INT,QUIT -- "$@" <&0 &
wait "$!"

#!/bin/bash
# Runs the named drivers' programs against the server of the PG* variables, as a superuser.
# usage: run.sh psql|psycopg|jdbc|node...
set -euo pipefail
cd "$(dirname "$0")"

for driver in "$@"; do
    psql --no-psqlrc --quiet --command "CREATE DATABASE with_$driver"
    (
        export PGDATABASE=with_$driver PGTZ=UTC TZ=UTC PGCLIENTENCODING=UTF8
        case $driver in
        psql) psql --no-psqlrc <with_psql.sql 2>&1 | diff --unified --ignore-trailing-space with_psql.out - ;;
        psycopg) /usr/bin/python3 with_psycopg.py ;;
        jdbc) java -Dfile.encoding=UTF-8 -XX:TieredStopAtLevel=1 -cp /usr/share/java/postgresql.jar WithJdbc.java ;;
        node) NODE_PATH=../../build/drivers/node_modules node with_node.js ;;
        *) echo "no such driver: $driver" >&2 && exit 2 ;;
        esac
    )
done

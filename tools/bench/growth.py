"""How CPU time and memory grow when a test file has ten times as much of something."""

from collections.abc import Callable, Iterator

from bench.rows import Line, Options
from bench.simulator import NODES, layout, run_records

FACTOR = 10
MOST_GROWTH = 12
CLIENTS = 4
ROWS_IN_RANGE = 10


def statement(sql: str) -> str:
    return f"statement ok\n{sql}\n\n"


def expect(sql: str, number: int) -> str:
    return f"query I\n{sql}\n----\n{number}\n\n"


TABLE = statement("CREATE TABLE t (k int PRIMARY KEY, v int)")
LISTS = statement("CREATE TABLE lists (id int PRIMARY KEY, twin int, size int, items text)")


def fill(count: int) -> str:
    return statement(f"INSERT INTO t SELECT i, i / 2 FROM generate_series(0, {count - 1}) i")


def rows(count: int) -> str:
    return (TABLE + fill(count) + statement("UPDATE t SET v = v + 1")
            + expect("SELECT count(DISTINCT a.v) FROM t a JOIN t b ON a.v = b.k", count // 2))


def ranges(count: int) -> str:
    return (TABLE + fill(count * ROWS_IN_RANGE) + layout(count, ROWS_IN_RANGE)
            + statement("UPDATE t SET v = 1")
            + expect("SELECT sum(v) FROM t", count * ROWS_IN_RANGE) + "sleep 10s\n")


def statements(count: int) -> str:
    return TABLE + "".join(statement(f"INSERT INTO t VALUES ({key}, 0)")
                           + statement(f"UPDATE t SET v = {key} WHERE k = 0")
                           + expect("SELECT v FROM t WHERE k = 0", key)
                           + expect(f"SELECT count(*) FROM t WHERE k >= {key}", 1)
                           for key in range(count // 4))


def tables(count: int) -> str:
    return "".join(statement(f"CREATE TABLE t{key} (k int PRIMARY KEY, v int)")
                   + statement(f"INSERT INTO t{key} VALUES (1, 1), (9, 9)")
                   + f"layout t{key} split=(5) nodes=({1 + key % NODES}, 1)\n\n"
                   + expect(f"SELECT sum(v) FROM t{key}", 10)
                   for key in range(count))


def sessions(count: int) -> str:
    """Each has a transaction open at the same time."""
    declared = "".join(f"session s{key} gateway={1 + key % NODES}\n\n" for key in range(count))
    steps = "".join(f"on s{key}\n" + statement(sql.format(key))
                    for sql in ("BEGIN", "INSERT INTO t VALUES ({}, 0)", "COMMIT")
                    for key in range(count))
    return TABLE + declared + steps + expect("SELECT count(*) FROM t", count)


def history(count: int, checker: str) -> str:
    """Clients insert lists, and read and append to those that others are inserting."""
    def client(first: int) -> str:
        return "client\n" + "".join(
            f"INSERT INTO lists VALUES ({key}, {key}, 1, '{2 * key}')\n"
            f"UPDATE lists SET items = items || ' {2 * key + 1}', size = size + 1 "
            f"WHERE id = {key - 1}\n"
            f"SELECT id, items FROM lists WHERE id BETWEEN {key - 2} AND {key}\n"
            for key in range(first, first + count // 3, CLIENTS)) + "\n"
    return LISTS + "".join(client(2 + each) for each in range(CLIENTS)) + f"check {checker}\n"


FILES: list[tuple[str, int, Callable[[int], str]]] = [
    ("rows", 2000, rows),
    ("ranges", 100, ranges),
    ("statements", 1000, statements),
    ("tables", 100, tables),
    ("sessions", 200, sessions),
    ("transactions in a history", 600, lambda count: history(count, "append")),
]


def tenfold(options: Options) -> Iterator[Line]:
    for name, count, records in FILES:
        large, small = (run_records(options, records(size)) for size in (FACTOR * count, count))
        yield Line(f"{FACTOR * count:,} {name}, against a tenth", "s", large.cpu_seconds,
                   small.cpu_seconds, at_most=MOST_GROWTH)
        yield Line("  their memory", "MB", large.megabytes, small.megabytes, at_most=MOST_GROWTH)

"""What an application does through psycopg 3. run.sh runs it."""

import threading
import unittest
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from pathlib import Path
from typing import Any
from uuid import UUID

import psycopg
from psycopg import errors
from psycopg.types import TypeInfo

LINES = Path(__file__).with_name("types.txt").read_text("utf-8").splitlines()
SAMPLES = [line.split("|") for line in LINES if not line.startswith("#")]

# The samples as Python's values. Any other type comes as its text.
VALUES: dict[str, object] = {
    "bool": True,
    "int2": -32768,
    "int4": 2147483647,
    "int8": -9007199254740993,
    "numeric": Decimal("-12345678901234567890.012300"),
    "float4": 1.5,
    "float8": -2.5e-100,
    "date": date(1999, 12, 31),
    "time": time(23, 59, 58, 123000),
    "timestamp": datetime(1969, 7, 20, 20, 17, 40, 500000),
    "timestamptz": datetime(2024, 2, 29, 12, 0, 0, 250000, timezone.utc),
    "interval": timedelta(days=3, hours=4, minutes=5, seconds=6.5),
    "bytea": b"\x00\xff\\'",
    "uuid": UUID("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"),
    "oid": 4294967295,
}

# psycopg leaves the binary forms of these as they are.
UNDECODED = {
    "xid": "0000002a",
    "regtype": "00000017",
    "regclass": "000004eb",
    "regnamespace": "0000000b",
    "regproc": "000002ee",
    "regrole": "00000000",
    "int2vector": "00000001 00000000 00000015 00000002 00000000 00000002 0001 00000002 0003",
    "oidvector": "00000001 00000000 0000001a 00000002 00000000 00000004 00000017 00000004 00000019",
}


def value_of(name: str, text: str, binary: bool) -> object:
    if binary and name in UNDECODED:
        return bytes.fromhex(UNDECODED[name])
    return VALUES.get(name, text)


class WithPsycopg(unittest.TestCase):
    def setUp(self) -> None:
        self.connection = self.enterContext(psycopg.connect(autocommit=True))
        self.connection.execute("CREATE TABLE notes (id int PRIMARY KEY, body text)")
        self.addCleanup(self.connection.execute, "DROP TABLE notes")

    def rows(self, query: str, *parameters: object, binary: bool = False) -> list[tuple[Any, ...]]:
        return self.connection.execute(query, parameters, binary=binary).fetchall()

    def add(self, number: int) -> None:
        self.connection.execute("INSERT INTO notes VALUES (%s, %s)", (number, f"note {number}"))

    def ids(self) -> list[int]:
        return [row[0] for row in self.rows("SELECT id FROM notes ORDER BY id")]

    def test_every_type_comes_back_in_both_formats(self) -> None:
        for name, text, stored in SAMPLES:
            source = f'(SELECT %s::"{name}" AS v) s'
            parameters = [text]
            if stored != "neither":
                self.connection.execute(f'CREATE TABLE of_{name} (v "{name}")')
                self.connection.execute(f"INSERT INTO of_{name} VALUES (%s)", parameters)
                source, parameters = f"of_{name}", []
            for binary in False, True:
                with self.subTest(type=name, binary=binary):
                    value = value_of(name, text, binary)
                    found = self.rows(f"SELECT v FROM {source}", *parameters, binary=binary)
                    self.assertEqual(repr(found), repr([(value,)]))
                    if stored != "alone":
                        found = self.rows(f"SELECT ARRAY[v, NULL] FROM {source}", *parameters,
                                          binary=binary)
                        self.assertEqual(repr(found), repr([([value, None],)]))

    def test_values_and_arrays_go_out_in_both_formats(self) -> None:
        for name, text, stored in SAMPLES:
            if stored != "both" or name in UNDECODED:
                continue
            value = value_of(name, text, binary=False)
            self.connection.execute(f'CREATE TABLE for_{name} (v "{name}", a "{name}"[])')
            for mark in "%t", "%b":
                with self.subTest(type=name, mark=mark):
                    for array in [None, value], []:
                        found = self.rows(
                            f"INSERT INTO for_{name} VALUES ({mark}, {mark}) RETURNING v, a",
                            value, array)
                        self.assertEqual(found, [(value, array)])

    def test_columns_are_described(self) -> None:
        cursor = self.connection.execute("SELECT 1::numeric(7, 2) AS n, 'a'::varchar(9) AS v, 2")
        described = [(column.name, column.type_code, column.display_size, column.precision)
                     for column in cursor.description or []]
        self.assertEqual(
            described, [("n", 1700, None, 7), ("v", 1043, 9, None), ("?column?", 23, None, None)])

    def test_columns_tell_where_they_come_from(self) -> None:
        self.connection.execute("CREATE TABLE more (n int); ALTER TABLE more ADD k int")
        self.connection.execute("CREATE VIEW twice AS SELECT id AS a, id AS b FROM notes")
        self.addCleanup(self.connection.execute, "DROP VIEW twice")
        for query, expected in {
            "SELECT k, id + 1, b FROM (SELECT id, body AS b FROM notes) s, more":
                "more 2 - 0 notes 2",
            "SELECT b, a FROM twice ORDER BY 1": "twice 2 twice 1",
            "SELECT id FROM notes UNION SELECT id FROM notes": "- 0",
            "SELECT body, count(*) FROM notes GROUP BY 1": "notes 2 - 0",
            "INSERT INTO more SELECT id, id FROM notes RETURNING k, n, -n": "more 2 more 1 - 0",
        }.items():
            result = self.connection.execute(query).pgresult
            assert result
            found = [self.rows("SELECT %s::regclass || ' ' || %s::int", result.ftable(column),
                               result.ftablecol(column))[0][0] for column in range(result.nfields)]
            self.assertEqual(" ".join(found), expected, query)

    def test_types_are_looked_up(self) -> None:
        found = TypeInfo.fetch(self.connection, "timestamp with time zone")
        assert found
        self.assertEqual((found.name, found.oid, found.array_oid), ("timestamptz", 1184, 1185))
        self.assertIsNone(TypeInfo.fetch(self.connection, "nothing"))

    def test_transactions_nest(self) -> None:
        with self.connection.transaction():
            self.add(1)
            with self.assertRaises(errors.UniqueViolation), self.connection.transaction():
                self.add(2)
                self.add(1)
            self.add(3)
        with self.connection.transaction(force_rollback=True):
            self.add(4)
        self.assertEqual(self.ids(), [1, 3])

    def test_an_error_fails_its_transaction(self) -> None:
        self.connection.execute("BEGIN")
        with self.assertRaises(errors.UndefinedColumn) as raised:
            self.rows("SELECT nothing FROM notes")
        self.assertEqual(raised.exception.diag.statement_position, "8")
        self.assertEqual(self.connection.info.transaction_status.name, "INERROR")
        self.assertRaises(errors.InFailedSqlTransaction, self.ids)
        self.connection.rollback()
        self.assertEqual(self.ids(), [])

    def test_repeated_statements_are_prepared(self) -> None:
        for number in range(10):
            self.add(number)
        self.assertEqual(self.rows("SELECT count(*) FROM pg_prepared_statements"), [(1,)])
        with self.connection.transaction(force_rollback=True):  # which deallocates them all
            self.add(10)
        self.add(11)
        self.assertEqual(self.ids(), [*range(10), 11])

    def test_a_pipeline_fails_as_one(self) -> None:
        with self.connection.pipeline() as pipeline:
            self.add(1)
            self.add(2)
            pipeline.sync()
            with self.assertRaises(errors.UniqueViolation):
                self.add(3)
                self.add(1)  # last, since psycopg may raise its error early and then one more
                pipeline.sync()
        self.assertEqual(self.ids(), [1, 2])

    def test_many_rows_are_sent_at_once(self) -> None:
        cursor = self.connection.cursor()
        cursor.executemany("INSERT INTO notes VALUES (%s)", [(number,) for number in range(200)])
        self.assertEqual(cursor.rowcount, 200)
        self.assertEqual([*cursor.stream("SELECT id FROM notes ORDER BY 1")][-1], (199,))

    def test_rows_are_copied_in_and_out(self) -> None:
        rows = [(1, "tab\tline\nslash\\"), (2, None), (3, "")]
        cursor = self.connection.cursor()
        with cursor.copy("COPY notes FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
        with self.assertRaises(errors.QueryCanceled), cursor.copy("COPY notes FROM STDIN") as copy:
            copy.write_row((4, "abandoned"))
            raise RuntimeError
        with cursor.copy("COPY (SELECT * FROM notes ORDER BY id) TO STDOUT") as copy:
            copy.set_types(["int4", "text"])
            self.assertEqual(list(copy.rows()), rows)

    def test_a_query_is_cancelled(self) -> None:
        has_ended = threading.Event()

        def cancel() -> None:  # a request that comes before its query does nothing
            while not has_ended.wait(0.2):
                self.connection.cancel()

        canceller = threading.Thread(target=cancel)
        canceller.start()
        try:
            with self.assertRaises(errors.QueryCanceled):
                self.rows("SELECT count(*) FROM (SELECT generate_series(1, 1e12::int8)) s")
        finally:
            has_ended.set()
            canceller.join()
        self.assertEqual(self.ids(), [])

    def test_notices_and_settings_are_reported(self) -> None:
        notices: list[str | None] = []
        self.connection.add_notice_handler(lambda notice: notices.append(notice.sqlstate))
        self.connection.execute("COMMIT")
        self.assertEqual(notices, ["25P01"])
        self.connection.execute("SET TimeZone = 'Asia/Tokyo'")
        self.assertEqual(self.connection.info.parameter_status("TimeZone"), "Asia/Tokyo")


if __name__ == "__main__":
    unittest.main()

"""Values, rows, tables and orderings."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cmp_to_key
from typing import Any

from protocol import Json, SqlError, check_members, look_up

# None, bool, int, Decimal, Double or str. A stream's types say which.
Value = Any
Row = list[Value]
# Each key is a column, a direction and the place of nulls.
Ordering = Sequence[tuple[int, str, str]]

INTEGER_BITS = {"smallint": 16, "integer": 32, "bigint": 64}


class Double(float):
    """No vector computes with these, so each can keep the text that it came with."""

    def __init__(self, text: str) -> None:
        self.text = text


PARSERS: dict[str, Callable[[str], Value]] = {
    "boolean": lambda text: text == "t", "smallint": int, "integer": int, "bigint": int,
    "numeric": Decimal, "double precision": Double, "text": str,
}


@dataclass
class Stream:
    """Rows are made on demand, so an error that lies beyond the last one asked for is not seen."""

    types: list[str]
    rows: Iterator[Row]


def parse(type_name: str, text: str | None) -> Value:
    parser = look_up(PARSERS, type_name)
    return None if text is None else parser(text)


def parse_row(types: Iterable[str], texts: Iterable[str | None]) -> Row:
    return [parse(type_name, text) for type_name, text in zip(types, texts)]


def show(value: Value) -> str | None:
    match value:
        case None:
            return None
        case bool():
            return "t" if value else "f"
        case Double():
            return value.text
        case Decimal():
            # Unlike a Decimal, a numeric has no negative zero.
            return format(value.copy_abs() if value.is_zero() else value, "f")
    return str(value)


def show_rows(rows: Iterable[Row]) -> list[list[str | None]]:
    return [[show(value) for value in row] for row in rows]


def read_table(table: Json) -> Stream:
    check_members(table, "types rows error")
    types = table.get("types", [])

    def rows() -> Iterator[Row]:
        for texts in table.get("rows", []):
            yield parse_row(types, texts)
        if "error" in table:
            raise SqlError(table["error"])

    return Stream(types, rows())


def is_nan(value: Value) -> bool:
    return bool(value != value)


def rank(value: Value) -> tuple[int, Value]:
    """TYPE-4: equal for equal values, and ordered as they are, with NaN and then null last.

    Python orders strings by code point, which is the order of their UTF-8.
    """
    if value is None:
        return 2, 0
    return (1, 0) if is_nan(value) else (0, value)


def key_of(row: Row, columns: Iterable[int]) -> tuple[tuple[int, Value], ...]:
    """What rows are grouped by. Nulls are equal."""
    return tuple(rank(row[column]) for column in columns)


def compare_rows(ordering: Ordering, left: Row, right: Row) -> int:
    """TYPE-25: negative, zero or positive."""
    for column, direction, nulls in ordering:
        first, second = left[column], right[column]
        if rank(first) != rank(second):
            has_null = first is None or second is None
            inverted = nulls == "nulls-first" if has_null else direction == "desc"
            return -1 if (rank(first) < rank(second)) != inverted else 1
    return 0


def sort_key(ordering: Ordering) -> Callable[[Row], Any]:
    def compare(left: Row, right: Row) -> int:
        return compare_rows(ordering, left, right)

    return cmp_to_key(compare)


def ascending(columns: Iterable[int]) -> list[tuple[int, str, str]]:
    return [(column, "asc", "nulls-last") for column in columns]


def first_of_each(rows: Iterable[Row], columns: Sequence[int]) -> Iterator[Row]:
    """EXEC-46: the first row for each value of the columns."""
    seen = set()
    for row in rows:
        key = key_of(row, columns)
        if key not in seen:
            seen.add(key)
            yield row

"""The calls of spec/aggregates.md, for the aggregator and the windower."""

from collections.abc import Callable
from decimal import Decimal
from functools import reduce

from arithmetic import EXACT, calculate, fit
from protocol import Json, Unsupported, look_up
from values import Row, Value, first_of_each, rank, sort_key


def total(values: list[Value]) -> Decimal:
    return reduce(EXACT.add, map(Decimal, values))


def average(values: list[Value]) -> Value:
    """AGG-3."""
    return calculate("/", "numeric", total(values), Decimal(len(values)))


# Each takes one or more values, and no null. AGG-5: of equal extremes, the last is kept.
OF_VALUES: dict[str, Callable[[list[Value]], Value]] = {
    "sum": total,
    "sum_bigint": total,
    "avg": average,
    "min": lambda values: min(reversed(values), key=rank),
    "max": lambda values: max(reversed(values), key=rank),
    "bool_and": all,
    "bool_or": any,
}


def result_type(call: Json, types: list[str]) -> str:
    """AGG-1."""
    match [call["function"], *(types[column] for column in call.get("arguments", []))]:
        case ["count_rows" | "count" | "sum_bigint", *_] | ["sum", "smallint" | "integer"]:
            return "bigint"
        case ["sum" | "avg", _]:
            return "numeric"
        case [_, str(first), *_]:
            return first
    raise Unsupported(f"unknown function '{call['function']}'")


def rows_seen(call: Json, rows: list[Row]) -> list[Row]:
    """AGG-10 and AGG-11."""
    if "filter" in call:
        rows = [row for row in rows if row[call["filter"]]]
    if call.get("distinct"):
        rows = list(first_of_each(rows, call["arguments"]))
    return sorted(rows, key=sort_key(call.get("ordering", [])))


def concatenate(rows: list[Row], value: int, delimiter: int) -> str:
    """AGG-6."""
    later = [(row[delimiter] or "") + row[value] for row in rows[1:]]
    return "".join([rows[0][value], *later])


def aggregate(call: Json, types: list[str], rows: list[Row]) -> Value:
    rows = rows_seen(call, rows)
    if call["function"] == "count_rows":
        return len(rows)

    # AGG-2.
    column = call["arguments"][0]
    rows = [row for row in rows if row[column] is not None]
    if call["function"] == "count":
        return len(rows)
    if call["function"] == "string_agg":
        return concatenate(rows, *call["arguments"]) if rows else None
    function = look_up(OF_VALUES, call["function"])
    if not rows:
        return None
    result = function([row[column] for row in rows])
    return fit("bigint", int(result)) if result_type(call, types) == "bigint" else result

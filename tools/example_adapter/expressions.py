"""The types and the values of expressions."""

import operator
from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import Any

from arithmetic import ON_INTEGERS, calculate
from protocol import Unsupported
from values import Row, Value, parse, rank

Expression = list[Any]

COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq, "<>": operator.ne, "<": operator.lt, "<=": operator.le,
    ">": operator.gt, ">=": operator.ge,
}


def type_of(expression: Expression, types: list[str]) -> str:
    match expression:
        case ["column", int(column)]:
            return types[column]
        case ["constant" | "cast", str(type_name), _]:
            return type_name
        case ["+" | "-" | "*" | "/" | "%" | "case" | "coalesce", *operands]:
            return type_of(operands[-1], types)
    return "boolean"


def compare(symbol: str, left: Value, right: Value) -> bool | None:
    if left is None or right is None:
        return None
    return COMPARISONS[symbol](rank(left), rank(right))


def connect(decisive: bool, operands: Iterable[bool | None]) -> bool | None:
    """`or` if true decides, and `and` if false does. It asks for no operand after that one."""
    result: bool | None = not decisive
    for operand in operands:
        if operand is decisive:
            return decisive
        if operand is None:
            result = None
    return result


def evaluate(expression: Expression, types: list[str], row: Row) -> Value:
    def value_of(operand: Expression) -> Value:
        return evaluate(operand, types, row)

    match expression:
        case ["column", column]:
            return row[column]
        case ["constant", type_name, text]:
            return parse(type_name, text)
        case ["cast", type_name, operand]:
            value = value_of(operand)
            return Decimal(value) if type_name == "numeric" and value is not None else value
        case [symbol, left, right] if symbol in ON_INTEGERS:
            return calculate(symbol, type_of(left, types), value_of(left), value_of(right))
        case [symbol, left, right] if symbol in COMPARISONS:
            return compare(symbol, value_of(left), value_of(right))
        case ["distinct", left, right]:
            return rank(value_of(left)) != rank(value_of(right))
        case ["not-distinct", left, right]:
            return rank(value_of(left)) == rank(value_of(right))
        case ["is-null", operand]:
            return value_of(operand) is None
        case ["and" | "or" as name, *operands]:
            return connect(name == "or", map(value_of, operands))
        case ["not", operand]:
            value = value_of(operand)
            return None if value is None else not value
        case ["in", operand, *items]:
            value = value_of(operand)
            return connect(True, (compare("=", value, value_of(item)) for item in items))
        case ["case", *branches, otherwise]:
            pairs = zip(branches[::2], branches[1::2])
            return value_of(next((then for when, then in pairs if value_of(when)), otherwise))
        case ["coalesce", *operands]:
            return next((value for value in map(value_of, operands) if value is not None), None)
    raise Unsupported(f"unknown expression '{expression[0]}'")

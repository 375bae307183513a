"""Arithmetic on integers and numerics."""

import operator
from collections.abc import Callable
from decimal import MAX_PREC, ROUND_HALF_UP, Context, Decimal

from protocol import SqlError
from values import INTEGER_BITS, Value, is_nan

# Python's default would round to 28 digits.
EXACT = Context(prec=MAX_PREC, rounding=ROUND_HALF_UP)


def fit(type_name: str, value: int) -> int:
    bound = 1 << (INTEGER_BITS[type_name] - 1)
    if not -bound <= value < bound:
        raise SqlError("22003")
    return value


def divide_integers(dividend: int, divisor: int) -> int:
    """Toward zero, where Python's // goes down."""
    quotient = abs(dividend) // abs(divisor)
    return quotient if (dividend < 0) == (divisor < 0) else -quotient


def scale_of(value: Decimal) -> int:
    return -int(value.as_tuple().exponent)


def leading_digit(value: Decimal) -> tuple[int, int]:
    """The position and the value of the first nonzero digit in base 10,000."""
    if value.is_zero():
        return 0, 0
    position = value.adjusted() // 4
    return position, abs(int(value.scaleb(-4 * position, EXACT)))


def divide_numerics(dividend: Decimal, divisor: Decimal) -> Decimal:
    """TYPE-10."""
    upper_position, upper_digit = leading_digit(dividend)
    lower_position, lower_digit = leading_digit(divisor)
    weight = upper_position - lower_position - (upper_digit <= lower_digit)
    scale = min(max(16 - 4 * weight, scale_of(dividend), scale_of(divisor)), 1000)
    # One digit more than is kept decides the rounding.
    digits = EXACT.divide_int(dividend.scaleb(scale + 1, EXACT), divisor)
    return round_at(digits.scaleb(-scale - 1, EXACT), scale)


def round_at(value: Decimal, scale: int) -> Decimal:
    return EXACT.quantize(value, Decimal(1).scaleb(-scale))


def multiply_numerics(left: Decimal, right: Decimal) -> Decimal:
    """TYPE-9."""
    return round_at(EXACT.multiply(left, right), min(scale_of(left) + scale_of(right), 16383))


ON_INTEGERS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": divide_integers,
    "%": lambda dividend, divisor: dividend - divisor * divide_integers(dividend, divisor),
}
ON_NUMERICS: dict[str, Callable[[Decimal, Decimal], Decimal]] = {
    "+": EXACT.add, "-": EXACT.subtract, "*": multiply_numerics, "/": divide_numerics,
    "%": EXACT.remainder,
}


def calculate(symbol: str, type_name: str, left: Value, right: Value) -> Value:
    if left is None or right is None:
        return None
    if is_nan(left) or is_nan(right):
        return Decimal("NaN")
    if symbol in ("/", "%") and right == 0:
        raise SqlError("22012")
    if type_name in INTEGER_BITS:
        return fit(type_name, ON_INTEGERS[symbol](left, right))
    result = ON_NUMERICS[symbol](left, right)
    if not result.is_zero() and result.adjusted() >= 131072:
        raise SqlError("22003")
    return result

"""TYPE-27: the key encoding of spec/types.md."""

import struct
from decimal import Decimal

from values import Ordering, Row, Value, is_nan


def inverse(data: bytes) -> bytes:
    return bytes(byte ^ 0xFF for byte in data)


def encode_integer(value: int) -> bytes:
    if value < 0:
        return inverse(encode_integer(-value - 1))
    size = (value.bit_length() + 7) // 8
    return bytes([0x80 + size]) + value.to_bytes(size, "big")


def encode_double(value: float) -> bytes:
    bits = bytes.fromhex("7ff8000000000000") if is_nan(value) else struct.pack(">d", value)
    return b"\x80" + (inverse(bits) if value < 0 else bytes([bits[0] | 0x80]) + bits[1:])


def encode_numeric(value: Decimal) -> bytes:
    if value.is_nan():
        return b"\x83"
    if value.is_zero():
        return b"\x80"
    digits = "".join(map(str, value.as_tuple().digits)).rstrip("0")
    pairs = [int(digits[start:start + 2].ljust(2, "0")) + 1 for start in range(0, len(digits), 2)]
    magnitude = encode_integer(value.adjusted() + 1) + bytes(pairs) + b"\x00"
    return b"\x81" + magnitude if value > 0 else b"\x7f" + inverse(magnitude)


def encode_ascending(value: Value) -> bytes:
    match value:
        case int():
            return encode_integer(value)
        case float():
            return encode_double(value)
        case Decimal():
            return encode_numeric(value)
    return b"\x80" + str(value).encode().replace(b"\x00", b"\x00\xff") + b"\x00\x01"


def encode_key(row: Row, ordering: Ordering) -> bytes:
    key = b""
    for column, direction, nulls in ordering:
        if row[column] is None:
            key += b"\x00" if nulls == "nulls-first" else b"\xff"
        else:
            encoded = encode_ascending(row[column])
            key += inverse(encoded) if direction == "desc" else encoded
    return key

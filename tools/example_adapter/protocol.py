"""What every family shares: the two ways not to answer, and the refusal of what is unknown."""

from collections.abc import Mapping
from typing import Any, TypeVar

Json = dict[str, Any]
Entry = TypeVar("Entry")


class SqlError(Exception):
    """The engine fails. The argument is the SQLSTATE."""


class Unsupported(Exception):
    """The engine cannot do what is asked. The argument is the reason."""


def look_up(table: Mapping[str, Entry], name: str) -> Entry:
    """VECTOR-2: an unknown name is unsupported."""
    if name not in table:
        raise Unsupported(f"unknown name '{name}'")
    return table[name]


def check_members(spec: Json, known: str) -> None:
    """VECTOR-2: so is a member that is not among the words of `known`."""
    for name in spec:
        if name not in known.split():
            raise Unsupported(f"unknown member '{name}'")

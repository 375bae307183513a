"""The hash joiner and the merge joiner, by the table of joins in spec/processors.md."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from expressions import compare, evaluate
from protocol import Json, SqlError, Unsupported
from values import Row, Stream, sort_key

PADDING_LEFT_ROWS = ("left", "full", "single", "first")
PADDING_RIGHT_ROWS = ("right", "full")
PAIRING = ("inner", *PADDING_LEFT_ROWS, *PADDING_RIGHT_ROWS)


class Join:
    def __init__(self, spec: Json, left: Stream, right: Stream) -> None:
        self.kind, self.condition = spec["kind"], spec.get("condition")
        self.left_keys, self.right_keys = spec.get("left_keys", []), spec.get("right_keys", [])
        self.left_types, self.right_types = left.types, right.types

    def output_types(self) -> list[str]:
        if self.kind in PAIRING:
            return self.left_types + self.right_types
        if self.kind in ("semi", "anti"):
            return self.left_types
        if self.kind in ("right-semi", "right-anti"):
            return self.right_types
        raise Unsupported(f"unknown kind of join '{self.kind}'")

    def matches(self, left: Row, right: Row) -> bool:
        keys = zip(self.left_keys, self.right_keys)
        if not all(compare("=", left[first], right[second]) for first, second in keys):
            return False
        types = self.left_types + self.right_types
        return self.condition is None or bool(evaluate(self.condition, types, left + right))

    def for_left_row(self, row: Row, partners: list[Row]) -> list[Row]:
        if self.kind in ("semi", "anti"):
            return [row] if bool(partners) == (self.kind == "semi") else []
        if self.kind == "single" and len(partners) > 1:
            raise SqlError("21000")
        if self.kind == "first":
            partners = partners[:1]
        if self.kind in PADDING_LEFT_ROWS and not partners:
            partners = [[None] * len(self.right_types)]
        return [row + partner for partner in partners] if self.kind in PAIRING else []

    def for_right_row(self, row: Row, matched: bool) -> list[Row]:
        if self.kind in PADDING_RIGHT_ROWS and not matched:
            return [[None] * len(self.left_types) + row]
        return [row] if self.kind == ("right-semi" if matched else "right-anti") else []

    def rows(self, left: Iterable[Row], right: Iterable[Row]) -> Iterator[Row]:
        """EXEC-12: holds the right rows, and streams the left ones past them."""
        held = list(right)
        matched: set[int] = set()
        for row in left:
            found = [index for index, other in enumerate(held) if self.matches(row, other)]
            matched.update(found)
            yield from self.for_left_row(row, [held[index] for index in found])
        for index, row in enumerate(held):
            yield from self.for_right_row(row, index in matched)


def hash_joiner(spec: Json, left: Stream, right: Stream) -> Stream:
    join = Join(spec, left, right)
    return Stream(join.output_types(), join.rows(left.rows, right.rows))


def merge_joiner(spec: Json, left: Stream, right: Stream) -> Stream:
    """EXEC-40: joins each run of equal keys with that of the other side, or with nothing."""
    join = Join(spec, left, right)
    order = sort_key(spec.get("ordering", []))
    needs_all_left = join.kind in (*PADDING_LEFT_ROWS, "anti")
    needs_all_right = join.kind in (*PADDING_RIGHT_ROWS, "right-anti")

    def runs(source: Stream, keys: list[int]) -> Iterator[tuple[Any, Iterator[Row]]]:
        def key_of_run(row: Row) -> Any:
            return order([row[key] for key in keys])

        return groupby(source.rows, key_of_run)

    def rows() -> Iterator[Row]:
        lefts, rights = runs(left, join.left_keys), runs(right, join.right_keys)
        left_run, right_run = next(lefts, None), next(rights, None)
        while left_run or right_run:
            if left_run and right_run and left_run[0] == right_run[0]:
                yield from join.rows(left_run[1], right_run[1])
                left_run, right_run = next(lefts, None), next(rights, None)
            elif left_run and (left_run[0] < right_run[0] if right_run else needs_all_left):
                yield from join.rows(left_run[1], [])
                left_run = next(lefts, None)
            elif right_run and (left_run or needs_all_right):
                yield from join.rows([], right_run[1])
                right_run = next(rights, None)
            else:
                return

    return Stream(join.output_types(), rows())

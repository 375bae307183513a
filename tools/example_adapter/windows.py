"""The windower, by spec/windows.md."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import groupby

import aggregates
from arithmetic import calculate
from protocol import Json, SqlError, Unsupported, check_members, look_up
from values import Ordering, Row, Stream, Value, ascending, is_nan, key_of, sort_key

RANKING_TYPES = {"row_number": "bigint", "rank": "bigint", "dense_rank": "bigint",
                 "ntile": "integer"}
DEFAULT_FRAME = {"unit": "range", "start": "unbounded", "end": "current-row"}
DIRECTIONS = {"preceding": -1, "current-row": 0, "following": 1}


class Partition:
    """Sorted rows. A position counts them from 0."""

    def __init__(self, types: list[str], rows: list[Row], ordering: Ordering) -> None:
        self.types, self.rows, self.ordering = types, rows, ordering
        peers = groupby(rows, sort_key(ordering))
        # For each row, the number of its group of peers.
        self.groups = [number for number, (_, group) in enumerate(peers) for _ in group]

    def check_frame(self, frame: Json) -> None:
        """WINDOW-7."""
        check_members(frame, "unit start end start_offset end_offset exclude")
        if frame["unit"] not in ("rows", "groups", "range"):
            raise Unsupported(f"unknown unit '{frame['unit']}'")
        for side in ("start", "end"):
            if frame[side] in ("preceding", "following"):
                distance = self.rows[0][frame.get(f"{side}_offset", 0)]
                if distance is None:
                    raise SqlError("22004")
                if frame["unit"] != "range" and distance < 0:
                    raise SqlError("22013")

    def moved(self, row: Row, direction: int, distance: Value) -> Row:
        """WINDOW-6: the row, with its key moved along the ordering. Null and NaN stay put."""
        column, order, _ = self.ordering[0]
        if row[column] is not None and (is_nan(distance) or distance < 0):
            raise SqlError("22013")
        symbol = "+" if (direction > 0) == (order == "asc") else "-"
        key = calculate(symbol, "numeric", row[column], distance)
        return [*row[:column], key, *row[column + 1:]]

    def edge(self, frame: Json, side: str, position: int) -> int:
        """WINDOW-4: the position of the frame's first row, or the one after its last."""
        if frame[side] == "unbounded":
            return 0 if side == "start" else len(self.rows)
        search = bisect_left if side == "start" else bisect_right
        row, direction = self.rows[position], look_up(DIRECTIONS, frame[side])
        distance = row[frame.get(f"{side}_offset", 0)] if direction else 0
        if frame["unit"] == "rows":
            return search(range(len(self.rows)), position + direction * distance)
        if frame["unit"] == "groups" or direction == 0:
            return search(self.groups, self.groups[position] + direction * distance)
        key = sort_key(self.ordering)
        return search(self.rows, key(self.moved(row, direction, distance)), key=key)

    def frame_rows(self, frame: Json, position: int) -> list[Row]:
        """WINDOW-5."""
        peers = {other for other, group in enumerate(self.groups) if group == self.groups[position]}
        exclusions = {"": set[int](), "current-row": {position}, "group": peers,
                      "ties": peers - {position}}
        excluded = look_up(exclusions, frame.get("exclude", ""))
        span = range(self.edge(frame, "start", position), self.edge(frame, "end", position))
        return [self.rows[other] for other in span if other not in excluded]

    def ntile(self, column: int, position: int) -> int | None:
        """WINDOW-2."""
        given = [row[column] for row in self.rows[:position + 1]]
        first = next((index for index, parts in enumerate(given) if parts is not None), None)
        if first is None:
            return None
        if given[first] < 1:
            raise SqlError("22014")
        size, larger_parts = divmod(len(self.rows), int(given[first]))
        place = position - first
        if place < larger_parts * (size + 1):
            return place // (size + 1) + 1
        return (place - larger_parts) // size + 1

    def neighbour(self, arguments: list[int], direction: int, position: int) -> Value:
        """WINDOW-3."""
        row = self.rows[position]
        distance = row[arguments[1]] if len(arguments) > 1 else 1
        if distance is None:
            return None
        other = position + direction * distance
        if 0 <= other < len(self.rows):
            return self.rows[other][arguments[0]]
        return row[arguments[2]] if len(arguments) > 2 else None

    def result(self, call: Json, position: int) -> Value:
        function, arguments = call["function"], call.get("arguments", [])
        frame = call.get("frame", DEFAULT_FRAME)
        self.check_frame(frame)
        match function:
            case "row_number":
                return position + 1
            case "rank":
                return self.groups.index(self.groups[position]) + 1
            case "dense_rank":
                return self.groups[position] + 1
            case "ntile":
                return self.ntile(arguments[0], position)
            case "lag" | "lead":
                return self.neighbour(arguments, -1 if function == "lag" else 1, position)
        rows = self.frame_rows(frame, position)
        if function in ("first_value", "last_value"):
            return rows[0 if function == "first_value" else -1][arguments[0]] if rows else None
        return aggregates.aggregate(call, self.types, rows)


def windower(spec: Json, source: Stream) -> Stream:
    """WINDOW-11."""
    columns, ordering = spec.get("partition", []), spec.get("ordering", [])
    calls = spec.get("calls", [])
    for call in calls:
        check_members(call, "function arguments filter distinct ordering frame")

    def rows() -> Iterator[Row]:
        in_order = sorted(source.rows, key=sort_key(ascending(columns) + ordering))
        for _, members in groupby(in_order, lambda row: key_of(row, columns)):
            partition = Partition(source.types, list(members), ordering)
            for position, row in enumerate(partition.rows):
                yield row + [partition.result(call, position) for call in calls]

    added = [RANKING_TYPES.get(call["function"]) or aggregates.result_type(call, source.types)
             for call in calls]
    return Stream(source.types + added, rows())

"""The family `routers`: routers and synchronizers, by spec/flows.md."""

import hashlib
import heapq
from collections.abc import Callable, Iterable
from itertools import cycle

from keys import encode_key
from protocol import Json, SqlError, check_members, look_up
from values import (Row, Stream, ascending, compare_rows, key_of, parse, parse_row, read_table,
                    show_rows, sort_key)

# Gives the streams that a row goes to.
Router = Callable[[Row], Iterable[int]]


def mirror_router(spec: Json, types: list[str]) -> Router:
    """FLOW-27. A pass-through router is a mirror with one stream."""
    return lambda row: range(spec["streams"])


def hash_router(spec: Json, types: list[str]) -> Router:
    """FLOW-10: equal values have equal keys, so it is the key that is hashed."""
    columns, streams = spec.get("columns", []), range(spec["streams"])
    key_types = [types[column] for column in columns]
    hot_keys = {key_of(parse_row(key_types, texts), range(len(columns)))
                for texts in spec.get("hot_keys", [])}
    turn = cycle(streams)

    def route(row: Row) -> Iterable[int]:
        if key_of(row, columns) in hot_keys:
            return [next(turn)] if spec["kind"] == "hash-spreading" else streams
        digest = hashlib.sha256(encode_key(row, ascending(columns))).digest()
        return [int.from_bytes(digest, "big") % len(streams)]

    return route


def range_router(spec: Json, types: list[str]) -> Router:
    """FLOW-28."""
    ordering = spec.get("ordering", [])

    def is_before(row: Row, bound: Json | list[str | None]) -> bool:
        if isinstance(bound, dict):
            return encode_key(row, ordering) < bytes.fromhex(bound["hex"])
        at_bound = list(row)
        for (column, _, _), text in zip(ordering, bound):
            at_bound[column] = parse(types[column], text)
        return compare_rows(ordering[:len(bound)], row, at_bound) < 0

    def route(row: Row) -> Iterable[int]:
        for span in spec.get("routes", []):
            check_members(span, "start end stream")
            if "start" in span and is_before(row, span["start"]):
                continue
            if "end" not in span or is_before(row, span["end"]):
                return [span.get("stream", 0)]
        if "default" not in spec:
            raise SqlError("08P01")
        return [spec["default"]]

    return route


ROUTERS = {"pass-through": mirror_router, "mirror": mirror_router, "range": range_router,
           "hash": hash_router, "hash-spreading": hash_router, "hash-mirroring": hash_router}


def distribute(spec: Json, inputs: list[Stream]) -> list[list[Row]]:
    check_members(spec, "kind streams closed columns hot_keys ordering routes default")
    make_router = look_up(ROUTERS, spec["kind"])
    streams: list[list[Row]] = [[] for _ in range(spec["streams"])]
    open_streams = set(range(len(streams))) - set(spec.get("closed", []))
    # FLOW-11: a router stops when all of its outputs are closed.
    if not open_streams:
        return streams
    for source in inputs:
        router = make_router(spec, source.types)
        for row in source.rows:
            for number in open_streams.intersection(router(row)):
                streams[number].append(row)
    return streams


def gather(spec: Json, inputs: list[Stream]) -> Iterable[Row]:
    """FLOW-13. With no ordering all rows are equal, so it reads one stream after another."""
    check_members(spec, "ordering")
    return heapq.merge(*(source.rows for source in inputs), key=sort_key(spec.get("ordering", [])))


def answer(question: Json) -> Json:
    check_members(question, "inputs router synchronizer")
    inputs = [read_table(table) for table in question.get("inputs", [])]
    if "router" in question:
        return {"streams": [show_rows(rows) for rows in distribute(question["router"], inputs)]}
    return {"rows": show_rows(gather(question["synchronizer"], inputs))}

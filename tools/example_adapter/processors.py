"""The family `processors`: a tree of cores, each followed by its post-process."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain, takewhile

import aggregates
from expressions import evaluate, type_of
from joins import hash_joiner, merge_joiner
from protocol import Json, SqlError, check_members, look_up
from values import Row, Stream, first_of_each, key_of, read_table, show_rows, sort_key
from windows import windower


def cut(rows: Iterator[Row], skip: int, count: int | None, ties: list[int]) -> Iterator[Row]:
    """EXEC-5: it asks for no row after the last that it needs, and under a count of 0 for none."""
    if count == 0:
        return
    for number, row in enumerate(rows, 1 - skip):
        if number > 0:
            yield row
        if number == count:
            if ties:
                yield from takewhile(lambda other: key_of(other, ties) == key_of(row, ties), rows)
            return


def no_op(spec: Json, source: Stream) -> Stream:
    return source


def sorter(spec: Json, source: Stream) -> Stream:
    """EXEC-45. Python's sort is stable, as EXEC-16 asks."""
    def rows() -> Iterator[Row]:
        yield from sorted(source.rows, key=sort_key(spec.get("ordering", [])))

    return Stream(source.types, rows())


def limiter(spec: Json, source: Stream) -> Stream:
    def amount(member: str, sqlstate: str) -> int | None:
        value: int | None = evaluate(spec[member], [], []) if member in spec else None
        if value is not None and value < 0:
            raise SqlError(sqlstate)
        return value

    def rows() -> Iterator[Row]:
        skip, count = amount("skip", "2201X"), amount("count", "2201W")
        yield from cut(source.rows, skip or 0, count, spec.get("ties", []))

    return Stream(source.types, rows())


def distinct(spec: Json, source: Stream) -> Stream:
    return Stream(source.types, first_of_each(source.rows, spec.get("keys", [])))


def aggregator(spec: Json, source: Stream) -> Stream:
    """EXEC-14."""
    keys, calls = spec.get("keys", []), spec.get("aggregates", [])
    for call in calls:
        check_members(call, "function arguments filter distinct ordering")

    def rows() -> Iterator[Row]:
        groups: dict[object, list[Row]] = {} if keys else {(): []}
        for row in source.rows:
            groups.setdefault(key_of(row, keys), []).append(row)
        for group in groups.values():
            yield ([group[0][key] for key in keys]
                   + [aggregates.aggregate(call, source.types, group) for call in calls])

    return Stream([source.types[key] for key in keys]
                  + [aggregates.result_type(call, source.types) for call in calls], rows())


def union_all(spec: Json, *sources: Stream) -> Stream:
    return Stream(sources[0].types, chain.from_iterable(source.rows for source in sources))


def set_operation(spec: Json, first: Stream, *others: Stream) -> Stream:
    """QUERY-1."""
    columns = range(len(first.types))
    keeps_common = look_up({"intersect": True, "except": False}, spec["operator"])

    def combine(left: Iterator[Row], right: Iterator[Row]) -> Iterator[Row]:
        counts = Counter(key_of(row, columns) for row in right)
        for row in left:
            key = key_of(row, columns)
            if (counts[key] > 0) == keeps_common:
                yield row
            counts[key] -= 1

    rows = first.rows if spec.get("all") else first_of_each(first.rows, columns)
    for other in others:
        rows = combine(rows, other.rows)
    return Stream(first.types, rows)


# Each core takes its spec and then its inputs. The words are its own members.
CORES: dict[str, tuple[Callable[..., Stream], str]] = {
    "no-op": (no_op, ""),
    "sorter": (sorter, "ordering presorted"),
    "limiter": (limiter, "skip count ties"),
    "distinct": (distinct, "keys presorted"),
    "aggregator": (aggregator, "keys presorted aggregates streaming"),
    "hash-joiner": (hash_joiner, "kind left_keys right_keys condition"),
    "merge-joiner": (merge_joiner, "kind left_keys right_keys condition ordering"),
    "union-all": (union_all, ""),
    "set-operation": (set_operation, "operator all"),
    "windower": (windower, "partition ordering calls"),
}


def post_process(spec: Json, core: Stream) -> Stream:
    """EXEC-44, EXEC-3 and EXEC-4."""
    rows = core.rows
    if "filter" in spec:
        rows = (row for row in rows if evaluate(spec["filter"], core.types, row))
    rows = cut(rows, spec.get("offset", 0), spec.get("limit"), ties=[])
    if "renders" not in spec:
        return Stream(core.types, rows)
    renders = spec["renders"]
    return Stream([type_of(render, core.types) for render in renders],
                  ([evaluate(render, core.types, row) for render in renders] for row in rows))


def build(spec: Json) -> Stream:
    if "core" not in spec:
        return read_table(spec)
    core, members = look_up(CORES, spec["core"])
    check_members(spec, f"core inputs filter offset limit renders {members}")
    return post_process(spec, core(spec, *map(build, spec["inputs"])))


def answer(question: Json) -> Json:
    check_members(question, "processor")
    return {"rows": show_rows(build(question["processor"]).rows)}

"""The family `recommendation`: whether to distribute a plan, by spec/planner.md."""

import math
from dataclasses import dataclass, replace
from enum import IntEnum

from protocol import Json, check_members, look_up


class Verdict(IntEnum):
    """PLAN-1: two compose to the greater."""

    CAN = 0
    SHOULD = 1
    SHOULD_NOT = 2
    CANNOT = 3


# PLAN-1: what each kind of node adds to the verdicts of its inputs, at most.
OWN_VERDICTS = {
    **dict.fromkeys(["values", "work-table", "filter", "render", "limit", "fetch", "window",
                     "index-join", "union-all", "distinct-on", "project-set", "lateral",
                     "recursion"], Verdict.CAN),
    **dict.fromkeys(["scan", "lookup-join", "sort", "top-k", "group", "stream-group", "hash-join",
                     "merge-join", "set-operation"], Verdict.SHOULD),
    "write": Verdict.CANNOT,
}

# PLAN-52.
REACHED_THROUGH = ("filter", "render", "limit", "fetch", "index-join", "lookup-join", "project-set",
                   "union-all")

# PLAN-3.
ALL_BUT_CANNOT = [Verdict.CAN, Verdict.SHOULD, Verdict.SHOULD_NOT]
DISTRIBUTED: dict[str, list[Verdict]] = {
    "off": [], "auto": [Verdict.SHOULD], "on": ALL_BUT_CANNOT, "always": ALL_BUT_CANNOT,
}


@dataclass(frozen=True)
class Above:
    """What the nodes that reach a scan mean for it."""

    filtered: bool = False
    limited: bool = False
    softly_limited: bool = False
    rows_wanted: float = math.inf


def rows_read(node: Json) -> float:
    return float(sum(source.get("rows", 0) for source in node["inputs"]))


def descend(node: Json, above: Above) -> Above:
    """PLAN-52, PLAN-2 and PLAN-53: what lies above the inputs of the node."""
    kind = node["node"]
    if kind not in REACHED_THROUGH:
        return Above()
    if kind == "fetch":
        return replace(above, limited=True, rows_wanted=rows_read(node))
    if kind == "limit":
        wanted = min(above.rows_wanted, node.get("limit", math.inf)) + node.get("offset", 0)
        return replace(above, limited=above.limited or "limit" in node, rows_wanted=wanted)
    if kind in ("filter", "lookup-join") and above.limited:
        share = min(above.rows_wanted / max(node.get("rows", 0), 1), 1)
        above = replace(above, rows_wanted=share * rows_read(node))
    if kind == "filter":
        return replace(above, filtered=True, softly_limited=above.limited)
    return above


def is_small(node: Json, above: Above) -> bool:
    """PLAN-34."""
    if node["node"] == "scan":
        return bool(min(node.get("rows", 0), above.rows_wanted) < 10_000)
    return rows_read(node) < 1_000


def own_verdict(node: Json, above: Above, statistics: bool) -> Verdict:
    kind = node["node"]
    verdict = look_up(OWN_VERDICTS, kind)
    if node.get("needs_session"):
        return Verdict.CANNOT
    if kind == "scan" and above.softly_limited:
        return Verdict.SHOULD_NOT
    if kind == "scan" and node.get("constrained") and not above.filtered:
        return Verdict.CAN
    if kind in ("hash-join", "merge-join") and not node.get("equality_keys"):
        return Verdict.CAN
    if verdict == Verdict.SHOULD and statistics and is_small(node, above):
        return Verdict.CAN
    return verdict


def verdict_of(node: Json, above: Above, statistics: bool) -> Verdict:
    check_members(node, "node inputs constrained equality_keys limit offset needs_session "
                        "subqueries rows")
    below = descend(node, above)
    verdicts = [verdict_of(source, below, statistics) for source in node.get("inputs", [])]
    own = own_verdict(node, above, statistics)
    # A lookup join overrides a soft limit, unless PLAN-34 has taken its own verdict away.
    if node["node"] == "lookup-join" and own == Verdict.SHOULD and verdicts == [Verdict.SHOULD_NOT]:
        verdicts = []
    verdicts += [verdict_of(subquery["plan"], Above(), statistics)
                 for subquery in node.get("subqueries", [])
                 if subquery.get("correlated") or node["node"] == "lateral"]
    return max([own, *verdicts])


def path_to_write(node: Json) -> list[Json]:
    """The nodes from this one down to a write, or none."""
    if node["node"] == "write":
        return [node]
    for source in node.get("inputs", []):
        if path := path_to_write(source):
            return [node, *path]
    return []


def answer(question: Json) -> Json:
    check_members(question, "distsql statistics plan")
    root = question["plan"]
    # PLAN-3 and PLAN-35: the input of a write decides, unless a call above it needs the session.
    path = path_to_write(root)
    if path and not any(node.get("needs_session") for node in path[:-1]):
        root = path[-1]["inputs"][0]
    verdict = verdict_of(root, Above(), question.get("statistics", False))
    return {"verdict": verdict.name.lower().replace("_", "-"),
            "distributed": verdict in look_up(DISTRIBUTED, question["distsql"])}

"""The family `partitions`: which node reads which keys, by spec/planner.md."""

from protocol import Json, check_members


def reader_for(leaseholder: int, gateway: int, nodes: list[Json]) -> int:
    """PLAN-19."""
    node = nodes[leaseholder - 1]
    check_members(node, "state versions")
    _, version = nodes[gateway - 1].get("versions", (0, 0))
    oldest, newest = node.get("versions", (0, 0))
    return leaseholder if node["state"] == "up" and oldest <= version <= newest else gateway


def answer(question: Json) -> Json:
    """PLAN-4."""
    check_members(question, "gateway nodes ranges spans")
    partitions: dict[int, list[list[str]]] = {}
    for span_start, span_end in question.get("spans", []):
        for range_start, range_end, leaseholder in question["ranges"]:
            start, end = max(span_start, range_start), min(span_end, range_end)
            if start >= end:
                continue
            reader = reader_for(leaseholder, question["gateway"], question["nodes"])
            pieces = partitions.setdefault(reader, [])
            if pieces and pieces[-1][1] == start:
                pieces[-1][1] = end
            else:
                pieces.append([start, end])
    return {"partitions": [{"node": node, "spans": spans} for node, spans in partitions.items()]}

#!/usr/bin/env python3
"""Checks that every include, and every import of a .proto file, follows the order of layers."""

import re
from collections.abc import Iterator
from pathlib import Path

from tree import c_files, files, finish, is_test_code, place_of, read

# Each row: a group, its folders from lowest to highest, and the groups that it stands on.
GROUPS: list[tuple[str, list[str], list[str]]] = [
    ("base", [], []),
    ("runtime", [], ["base"]),
    ("kv", ["store", "raft", "range", "txn"], ["runtime"]),
    ("sql", ["types", "expr", "parse", "catalog", "bind", "opt"], ["runtime"]),
    ("dist", ["flow", "exec", "plan"], ["sql", "kv"]),
    ("server", ["catalog", "system", "session", "pgwire", "node"], ["dist"]),
    ("host", ["os", "sim"], ["runtime"]),
    ("harness", ["trace", "model", "oracle", "wire", "script", "replay", "vectors", "conform",
                 "demo"], ["server", "host"]),
    ("fuzz", ["generate", "shrink", "campaign", "explore", "targets"], ["harness"]),
    ("cli", [], ["fuzz"]),
]

TESTS_MAY_ALSO_USE = ("host/sim", "harness/")

# Headers that, tests apart, only some layers may include.
PRIVATE_HEADERS = {
    r"db\.h": ("kv/store",),
    r"pg_query.*": ("sql/parse",),
    r"runtime/host\.h": ("runtime", "host/"),
    r"runtime/(state|coroutine)\.h": ("runtime",),
}

INCLUDE = re.compile(r'^[ \t]*(?:#\s*include|import(?: public)?)\s*([<"])([^">]+)', re.MULTILINE)


def visible_layers() -> dict[str, set[str]]:
    """For each layer, those that it may include."""
    visible = {}
    within_group: dict[str, set[str]] = {}
    for group, folders, foundations in GROUPS:
        below = {layer for foundation in foundations for layer in within_group[foundation]}
        for layer in [f"{group}/{folder}" for folder in folders] or [group]:
            below = below | {layer}
            visible[layer] = below
        within_group[group] = below
    return visible


VISIBLE = visible_layers()


def layer_of(path: Path) -> str:
    """A source file's folder, or what the first line of a .proto file says."""
    if path.suffix != ".proto":
        return str(path.parent).removeprefix("src/")
    return read(path).partition("\n")[0].removeprefix("// Layer: ")


def file_named(header: str) -> Path:
    if header.startswith("proto/"):
        return Path("spec", header.replace(".pb-c.h", ".proto"))
    return Path(header) if header.startswith("fuzz/") else Path("src", header)


def objection(path: Path, header: str, is_library: bool) -> str | None:
    layer, is_test = layer_of(path), is_test_code(path)
    for pattern, owners in PRIVATE_HEADERS.items():
        if re.fullmatch(pattern, header) and not layer.startswith(owners) and not is_test:
            return f"only {' and '.join(owners)} may include {header}"

    target = file_named(header)
    if not target.exists():
        return None if is_library else f"{header} is not a path from src/"
    if is_test_code(target) and not is_test:
        return f"only tests may include {header}"
    target_layer = layer_of(target)
    if is_test and target_layer.startswith(TESTS_MAY_ALSO_USE):
        return None
    if target_layer not in VISIBLE[layer]:
        return f"{layer} may not include {header}, which belongs to {target_layer}"
    return None


def problems() -> Iterator[str]:
    for path in c_files() + files(["spec"], [".proto"]):
        if layer_of(path) not in VISIBLE:
            yield f"{path}:1: '{layer_of(path)}' is not a layer"
            continue
        for include in INCLUDE.finditer(read(path)):
            if reason := objection(path, include[2], is_library=include[1] == "<"):
                yield f"{place_of(path, include)}: {reason}"


if __name__ == "__main__":
    finish(problems())

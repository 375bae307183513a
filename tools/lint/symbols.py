#!/usr/bin/env python3
"""Checks that the engine's object files, the arguments, can do nothing behind their host's back.

They may use only each other and what engine_symbols.txt allows, and hold no mutable global.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from tree import finish, read

# The loader writes .data.rel.ro once, to fill in the pointers of constant tables.
MUTABLE_SECTION = re.compile(r"\.t?bss|\.tdata|\.data(?!\.rel\.ro)|\*COM\*")


@dataclass
class Symbol:
    file: str
    name: str
    is_exported: bool
    section: str


def symbols_of(objects: list[str]) -> Iterator[Symbol]:
    listing = subprocess.run(["nm", "--print-file-name", "--format=sysv", *objects],
                             stdout=subprocess.PIPE, text=True, check=True).stdout
    for line in listing.splitlines():
        cells = [cell.strip() for cell in line.split("|")]
        if len(cells) == 7:
            file, _, name = cells[0].rpartition(":")
            yield Symbol(file, name, is_exported=cells[2].isupper(), section=cells[6])


def allowances() -> Iterator[tuple[str, str]]:
    """Pairs of patterns: an object file, and a symbol that it may use or hold."""
    for line in read(Path(__file__).with_name("engine_symbols.txt")).splitlines():
        where, _, names = line.partition("#")[0].partition(":")
        yield from ((f"*/{where}", name) for name in names.split())


def problems(objects: list[str]) -> Iterator[str]:
    symbols = list(symbols_of(objects))
    defined = {each.name for each in symbols if each.is_exported and each.section != "*UND*"}
    allowed = list(allowances())
    for symbol in symbols:
        if symbol.section == "*UND*" and symbol.name not in defined:
            offence = "uses"
        elif MUTABLE_SECTION.match(symbol.section):
            offence = "has the mutable global"
        else:
            continue
        if not any(fnmatchcase(symbol.name, name) and fnmatchcase(symbol.file, where)
                   for where, name in allowed):
            yield f"{symbol.file}: {offence} {symbol.name}, which engine_symbols.txt does not allow"


if __name__ == "__main__":
    finish(problems(sys.argv[1:]))

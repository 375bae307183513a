"""What the checks share: the project's files, seen from its root, and how a check ends."""

import re
import sys
from collections.abc import Iterable
from pathlib import Path


def files(folders: Iterable[str], suffixes: Iterable[str]) -> list[Path]:
    return sorted(path for folder in folders for suffix in suffixes
                  for path in Path(folder).rglob(f"*{suffix}"))


def c_files() -> list[Path]:
    return files(["src", "fuzz"], [".c", ".h"])


def read(path: Path) -> str:
    """Test files may hold bytes that are not UTF-8 on purpose."""
    return path.read_text(encoding="utf-8", errors="replace")


def is_test_code(path: Path) -> bool:
    return path.stem.endswith(("_test", "_fixture"))


def place_of(path: Path, match: re.Match[str]) -> str:
    line = match.string.count("\n", 0, match.start()) + 1
    return f"{path}:{line}"


def finish(problems: Iterable[str]) -> None:
    """Prints each problem, and exits with status 1 if there was any."""
    report = "".join(f"{problem}\n" for problem in problems)
    sys.stderr.write(report)
    sys.exit(1 if report else 0)

"""What a row of the benchmark is given, and the lines that it yields."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from bench.measure import BenchError

LAYOUT = "{:<48} {:>12} {:>12} {:>8}  {}"
HEADING = LAYOUT.format("Work", "Orrery", "Peer", "Ratio", "Goal")


@dataclass(frozen=True)
class Options:
    corpus: Path
    repeats: int

    def corpus_files(self, pattern: str) -> list[Path]:
        if not (paths := sorted(self.corpus.glob(pattern))):
            raise BenchError(f"no file matches {self.corpus / pattern}; say where with CORPUS=")
        return paths


@dataclass(frozen=True)
class Line:
    """The goal bounds the ratio of Orrery's figure to the peer's."""
    work: str
    unit: str
    orrery: float
    peer: float | None = None
    at_most: float | None = None
    at_least: float | None = None

    def figure(self, value: float) -> str:
        return f"{value:,.0f} {self.unit}" if value >= 100 else f"{value:#.3g} {self.unit}"

    def verdict(self, ratio: float) -> str:
        if self.at_most is not None:
            return f"at most {self.at_most}x: {'met' if ratio <= self.at_most else 'MISSED'}"
        if self.at_least is not None:
            return f"at least {self.at_least}x: {'met' if ratio >= self.at_least else 'MISSED'}"
        return ""

    def __str__(self) -> str:
        against = ["", "", ""]
        if self.peer is not None:
            ratio = self.orrery / self.peer
            against = [self.figure(self.peer), f"{ratio:.2f}x", self.verdict(ratio)]
        return LAYOUT.format(self.work, self.figure(self.orrery), *against).rstrip()


Row = Callable[[Options], Iterator[Line]]


def mean_of(work: str, lines: Sequence[Line], at_most: float | None = None) -> Line:
    """Geometric, so its ratio is also the mean of theirs."""
    return Line(work, lines[0].unit, geometric_mean(line.orrery for line in lines),
                geometric_mean(line.peer for line in lines if line.peer is not None), at_most)

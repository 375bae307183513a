"""Runs commands on chosen cores, and times them."""

import os
import resource
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

CORES = sorted(os.sched_getaffinity(0))
SERVER_CORES = CORES[-1:]
CLIENT_CORES = CORES[:-1] or CORES


class BenchError(Exception):
    """A row cannot be measured."""


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float  # user and system time, of all its processes
    output: str


def pinned(cores: Sequence[int]) -> list[str]:
    """What to put before a command."""
    return ["taskset", "--cpu-list", ",".join(map(str, cores))]


def cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(cores: Sequence[int], *command: str | int | Path) -> Run:
    """A command that fails is no benchmark."""
    cpu_before, before = cpu_seconds_of_children(), time.perf_counter()
    ended = subprocess.run([*pinned(cores), *map(str, command)], stdin=subprocess.DEVNULL,
                           capture_output=True, text=True, errors="replace", check=False)
    seconds = time.perf_counter() - before
    if ended.returncode != 0:
        raise BenchError(f"{command[0]} ended with status {ended.returncode}\n"
                         + (ended.stdout + ended.stderr)[-2000:])
    return Run(seconds, cpu_seconds_of_children() - cpu_before, ended.stdout)


def median_run(repeats: int, measure: Callable[[], Run]) -> Run:
    """By wall time."""
    runs = sorted((measure() for _ in range(repeats)), key=lambda each: each.seconds)
    return runs[(repeats - 1) // 2]

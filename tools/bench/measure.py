"""Runs commands on chosen cores, and times them."""

import os
import subprocess
import tempfile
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
    megabytes: float  # the most that any one of them had resident
    output: str


def pinned(cores: Sequence[int]) -> list[str]:
    """What to put before a command."""
    return ["taskset", "--cpu-list", ",".join(map(str, cores))]


def run(cores: Sequence[int], *command: str | int | Path) -> Run:
    """A command that fails is no benchmark."""
    with (tempfile.TemporaryFile("w+", errors="replace") as complaints,
          tempfile.NamedTemporaryFile("r") as peak):
        # A child of this process would count this one's peak of memory as its own.
        watched = ["time", "--format=%M", f"--output={peak.name}", *map(str, command)]
        before = time.perf_counter()
        with subprocess.Popen([*pinned(cores), *watched], stdin=subprocess.DEVNULL,
                              stdout=subprocess.PIPE, stderr=complaints, text=True,
                              errors="replace") as process:
            assert process.stdout
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        seconds = time.perf_counter() - before
        if process.returncode != 0:
            complaints.seek(0)
            raise BenchError(f"{command[0]} ended with status {process.returncode}\n"
                             + (output + complaints.read())[-2000:])
        megabytes = int(peak.read()) * 1024 / 1e6
    return Run(seconds, usage.ru_utime + usage.ru_stime, megabytes, output)


def median_run(repeats: int, measure: Callable[[], Run]) -> Run:
    """By wall time."""
    runs = sorted((measure() for _ in range(repeats)), key=lambda each: each.seconds)
    return runs[(repeats - 1) // 2]

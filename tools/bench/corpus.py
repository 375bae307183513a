"""SQLite's sqllogictest files: five simulated nodes against one real PostgreSQL."""

from collections.abc import Iterator

from bench.measure import SERVER_CORES, median_run, run
from bench.peer import postgres
from bench.rows import Line, Options, mean_of
from servers import ORRERY

SIMULATE = (ORRERY, "test", "--nodes", "5", "--jobs", "1")


def against_postgres(options: Options) -> Iterator[Line]:
    """The default seed draws the same knobs for every file, so each also runs under its own."""
    paths = options.corpus_files("sqllogictest/*.test")
    in_wall_time, in_cpu_time, reseeded = [], [], []
    with postgres() as peer:
        for seed, path in enumerate(paths, start=2):
            ours = median_run(options.repeats, lambda: run(SERVER_CORES, *SIMULATE, path))
            other = median_run(options.repeats,
                               lambda: run(SERVER_CORES, *SIMULATE, "--seed", seed, path))
            theirs = median_run(options.repeats,
                                lambda: peer.serve(ORRERY, "conform", peer.url, path))
            in_wall_time.append(Line(f"  {path.name}", "s", ours.seconds, theirs.seconds))
            in_cpu_time.append(Line(path.name, "s", ours.cpu_seconds, theirs.cpu_seconds))
            reseeded.append(Line(path.name, "s", other.seconds, theirs.seconds))
            yield in_wall_time[-1]
    yield mean_of("sqllogictest, geometric mean of wall time", in_wall_time, at_most=1.0)
    yield mean_of("  the same of CPU time", in_cpu_time)
    yield mean_of("  of wall time, with a seed for each file", reseeded)

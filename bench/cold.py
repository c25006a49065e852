"""Timing what happens only once: each sample has a new connection and a known cache."""

import json
import shutil
import statistics
import time
from collections.abc import Iterator

from bench.data import search_path
from bench.measure import sides
from bench.model import Delay, FirstRun, Timing
from harness import Cluster, HarnessError, Session

# A first run may be slower than with jit off by the greater of these.
_ALLOWED_SHARE = 0.05
_ALLOWED_SECONDS = 0.001

_SECONDS_PER_SAMPLE = 0.12
_FEWEST_SAMPLES = 5


def measure_first_run(cluster: Cluster, case: FirstRun, pairs: int) -> Timing:
    """Compare the medians of interleaved first runs. Loading the provider is part of each."""

    def run(jit: str) -> tuple[float, object]:
        _empty_cache(cluster)
        with _connect(cluster, case) as session:
            session.execute(f"set jit = {jit}")
            results = [session.timed(case.sql) for _ in range(case.executions)]
        return sum(seconds for seconds, _ in results), sorted(results[-1][1], key=repr)

    _, expected = run("off")
    times: dict[str, list[float]] = {"off": [], "on": []}
    same = True
    for pair in _samples(pairs):
        for jit in sides(pair):
            seconds, answer = run(jit)
            times[jit].append(seconds)
            same &= answer == expected

    off, on = statistics.median(times["off"]), statistics.median(times["on"])
    allowance = 0 if case.must_gain else max(off * _ALLOWED_SHARE, _ALLOWED_SECONDS)
    return Timing(times["off"], times["on"], off, on, same, allowance=allowance)


def measure_delay(cluster: Cluster, case: Delay, samples: int) -> Timing:
    """The median time to take a kernel from the cache, by EXPLAIN, or to compile one.

    A compile lasts from sending the query, in eager mode, until its first kernel is on disk.
    EXPLAIN would add the kernels that eager mode goes on to compile for a handful of rows.
    """

    def run(mode: str) -> float:
        with _connect(cluster, case) as session:
            session.execute(f"set jit = on; set specjit.mode = {mode}")
            (plan,) = json.loads(str(session.value(f"explain (analyze, format json) {case.sql}")))
        if "JIT" not in plan:
            raise HarnessError(f"no kernel ran in {mode} mode")
        return float(plan["JIT"]["Timing"]["Total"]) / 1000

    def compile_first_kernel() -> float:
        _empty_cache(cluster)
        with _connect(cluster, case) as session:
            session.execute("set jit = on; set specjit.mode = eager")
            start = time.time()
            session.execute(case.sql)
        return min(entry.stat().st_mtime for entry in cluster.cache_dir.glob("*.so")) - start

    run("eager")
    times = [run("adaptive") if case.cached else compile_first_kernel() for _ in _samples(samples)]
    return Timing([], times, 0, statistics.median(times), True, allowance=case.allowance)


def _samples(most: int) -> Iterator[int]:
    """Count to `most`, but stop early for a slow case."""
    deadline = time.monotonic() + most * _SECONDS_PER_SAMPLE
    for sample in range(most):
        if sample >= _FEWEST_SAMPLES and time.monotonic() > deadline:
            return
        yield sample


def _connect(cluster: Cluster, case: FirstRun | Delay) -> Session:
    session = cluster.connect(options=f"-c search_path={search_path(case.datasets)} -c jit=off")
    if case.setup:
        session.execute(case.setup)
    return session


def _empty_cache(cluster: Cluster) -> None:
    """A compile that outlived the last sample would take a core from the next, and then help it."""
    cluster.wait_until(lambda: not any(cluster.cache_dir.glob("jobs/*.job")), "compiles to end")
    shutil.rmtree(cluster.cache_dir, ignore_errors=True)

"""Timing what happens only once: each sample has a new connection and a known cache."""

import json
import re
import shutil
import statistics
import time
from collections.abc import Iterator

from bench.data import search_path
from bench.measure import sides
from bench.model import Batch, Delay, FirstRun, Timing, Wait
from bench.processes import cpu_seconds
from harness import Cluster, HarnessError, Session, process

# A first run may be slower than with jit off by the greater of these, and a batch by the share.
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

    def compile_first_kernel() -> float:
        _empty_cache(cluster)
        with _connect(cluster, case) as session:
            session.execute("set jit = on; set specjit.mode = eager")
            start = time.time()
            session.execute(case.sql)
        return min(entry.stat().st_mtime for entry in cluster.cache_dir.glob("*.so")) - start

    _jit_time(cluster, case, "eager")
    times = [
        _jit_time(cluster, case, "adaptive") if case.cached else compile_first_kernel()
        for _ in _samples(samples)
    ]
    return Timing([], times, 0, statistics.median(times), True, allowance=case.allowance)


def measure_wait(cluster: Cluster, case: Wait, repeats: int) -> Timing:
    """The median of EXPLAIN's total JIT time."""
    times = []
    for _ in range(repeats):
        _empty_cache(cluster)
        times.append(_jit_time(cluster, case, "eager"))
    _empty_cache(cluster)
    return Timing([], times, 0, statistics.median(times), True, yardstick=_llc_time(cluster))


def measure_batch(cluster: Cluster, case: Batch, pairs: int) -> Timing:
    """Compare the medians of the CPU time of the backend and its compilers, interleaved."""

    def run(jit: str) -> tuple[float, object]:
        _empty_cache(cluster)
        with _connect(cluster, case) as session:
            session.execute(f"set jit = {jit}")
            answers = [session.rows(sql) for sql in case.statements]
            return cpu_seconds(cluster, session.pid), answers

    _, expected = run("off")
    times: dict[str, list[float]] = {"off": [], "on": []}
    same = True
    for pair in range(pairs):
        for jit in sides(pair):
            seconds, answers = run(jit)
            times[jit].append(seconds)
            same &= answers == expected

    off, on = statistics.median(times["off"]), statistics.median(times["on"])
    if not off or not on:
        raise HarnessError("the statements took too little CPU time to count; raise --rows")
    return Timing(times["off"], times["on"], off, on, same, allowance=off * _ALLOWED_SHARE)


def _jit_time(cluster: Cluster, case: Delay | Wait, mode: str) -> float:
    with _connect(cluster, case) as session:
        session.execute(f"set jit = on; set specjit.mode = {mode}")
        (plan,) = json.loads(str(session.value(f"explain (analyze, format json) {case.sql}")))
    if "JIT" not in plan:
        raise HarnessError(f"no kernel ran in {mode} mode")
    return float(plan["JIT"]["Timing"]["Total"]) / 1000


def _llc_time(cluster: Cluster) -> float | None:
    """The median time of `llc --version`, if that of the compiler's LLVM is installed."""
    version = process.run([cluster.installation.pkglibdir / "specjit-compile", "--version"])
    llvm = re.search(r"LLVM (\d+)", version)
    llc = shutil.which(f"llc-{llvm[1]}") if llvm else None
    if llc is None:
        return None
    times = []
    for _ in range(_FEWEST_SAMPLES):
        start = time.perf_counter()
        process.run([llc, "--version"])
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def _samples(most: int) -> Iterator[int]:
    """Count to `most`, but stop early for a slow case."""
    deadline = time.monotonic() + most * _SECONDS_PER_SAMPLE
    for sample in range(most):
        if sample >= _FEWEST_SAMPLES and time.monotonic() > deadline:
            return
        yield sample


def _connect(cluster: Cluster, case: FirstRun | Delay | Wait | Batch) -> Session:
    session = cluster.connect(options=f"-c search_path={search_path(case.datasets)} -c jit=off")
    if isinstance(case, FirstRun | Delay) and case.setup:
        session.execute(case.setup)
    return session


def _empty_cache(cluster: Cluster) -> None:
    """A compile that outlived the last sample would take a core from the next, and then help it."""
    cluster.wait_until(lambda: not any(cluster.cache_dir.glob("jobs/*.job")), "compiles to end")
    shutil.rmtree(cluster.cache_dir, ignore_errors=True)

"""Timing one query with jit off and on, interleaved on one connection."""

import hashlib
import math
import statistics
import subprocess
from contextlib import nullcontext

from bench.data import search_path
from bench.model import Query, Timing
from harness import Cluster, HarnessError, Row, Session
from harness.process import environment


def measure(session: Session, query: Query, repeats: int, cluster: Cluster | None) -> Timing:
    """Time a first run and `repeats` later ones, comparing every answer as text.

    The later speed-up compares the best run of each side. The first run is a single sample, so
    it is set against the median with jit off. `cluster` is needed only for Query.copy_out.
    """
    if query.datasets:
        session.set("search_path", search_path(query.datasets))

    def run(jit: str) -> tuple[float, list[Row]]:
        session.set("jit", jit)
        with session.rolled_back() if query.rolled_back else nullcontext():
            seconds, rows = session.timed(query.sql)
        return seconds, rows if query.ordered else sorted(rows, key=repr)

    # Untimed: it pays for the cold catalog caches and page mappings, which neither side should.
    _, expected = run("off")
    if query.precompiled:
        session.set("specjit.mode", "eager")
        session.set("specjit.optimize", "always")
        run("on")
        session.execute("reset specjit.mode; reset specjit.optimize")
    times: dict[str, list[float]] = {"off": [], "on": []}
    same = True
    for jit in ["on", *["off", "on"] * repeats]:
        seconds, answer = run(jit)
        times[jit].append(seconds)
        same &= answer == expected
    if query.copy_out:
        assert cluster is not None
        same &= _copy_digest(cluster, query, "off") == _copy_digest(cluster, query, "on")

    off, on = times["off"], times["on"]
    first_speedup = statistics.median(off) / on[0]
    allowance = min(off) * (1 / query.least_speedup - 1) if query.least_speedup else None
    return Timing(off, on, min(off), min(on[1:]), same, first_speedup, allowance=allowance)


def sides(pair: int) -> tuple[str, str]:
    """The values of jit for a pair of runs. The lead alternates, so that drift favours neither."""
    return ("off", "on") if pair % 2 else ("on", "off")


def paired(off: list[float], on: list[float], same: bool, cost: float | None = None) -> Timing:
    mean = statistics.geometric_mean
    return Timing(off, on, mean(off), mean(on), same, interval=_interval(off, on), cost=cost)


def _interval(off: list[float], on: list[float]) -> tuple[float, float]:
    """Student's 95% interval for the geometric mean of the pairs' ratios."""
    from scipy.stats import t as student_t  # Only the workloads that come here install it.

    logs = [math.log(a / b) for a, b in zip(off, on, strict=True)]
    centre = statistics.mean(logs)
    margin = student_t.ppf(0.975, len(logs) - 1) * statistics.stdev(logs) / math.sqrt(len(logs))
    return math.exp(centre - margin), math.exp(centre + margin)


def _copy_digest(cluster: Cluster, query: Query, jit: str) -> bytes:
    """Streamed through psql, because psycopg takes a Python call for each of millions of rows."""
    options = f"-c search_path={search_path(query.datasets)} -c jit={jit}"
    with subprocess.Popen(
        [cluster.installation.program("psql"), "-Xq", f"--command={query.copy_out}"],
        env=environment({**cluster.client_environment(), "PGOPTIONS": options}),
        stdout=subprocess.PIPE,
    ) as psql:
        assert psql.stdout is not None
        digest = hashlib.sha256()
        while chunk := psql.stdout.read(1 << 20):
            digest.update(chunk)
    if psql.returncode != 0:
        raise HarnessError(f"{query.copy_out} failed with jit = {jit}")
    return digest.digest()

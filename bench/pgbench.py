"""Timing pgbench with jit off and on. A difference of 2% shows only over many paired runs."""

import re

from bench.data import search_path
from bench.measure import paired, sides
from bench.model import PgbenchRun, Timing
from bench.processes import on_one_core
from harness import Cluster, HarnessError

_BOOKS_BALANCE = """
    select (select sum(abalance) from pgbench_accounts) = total
       and (select sum(tbalance) from pgbench_tellers) = total
       and (select sum(bbalance) from pgbench_branches) = total
    from (select coalesce(sum(delta), 0) total from pgbench_history) history"""


def measure_pgbench(cluster: Cluster, case: PgbenchRun, pairs: int) -> Timing:
    """Run pairs of one-second runs. The times are those of one transaction."""
    path = f"-c search_path={search_path(case.datasets)}"

    def run(jit: str) -> float:
        arguments = ["--no-vacuum", "--time=1", *case.arguments]
        output = cluster.run("pgbench", *arguments, options=f"{path} -c jit={jit}")
        found = re.search(r"^tps = ([\d.]+)", output, re.MULTILINE)
        if not found:
            raise HarnessError(f"pgbench reported no rate:\n{output}")
        return 1 / float(found[1])

    times: dict[str, list[float]] = {"off": [], "on": []}
    # Waking another core for each message can take longer than the transaction does.
    with on_one_core(cluster):
        run("off")
        for pair in range(pairs):
            for jit in sides(pair):
                times[jit].append(run(jit))
    off, on = times["off"], times["on"]

    with cluster.connect(options=f"{path} -c jit=off") as session:
        balanced = session.value(_BOOKS_BALANCE) == "t"
    return paired(off, on, balanced)

"""Timing a statement too short to time singly, in alternating batches with jit off and on."""

import json
import time

from psycopg.pq import ExecStatus

from bench.data import search_path
from bench.measure import paired, sides
from bench.model import Repeated, Timing
from bench.processes import on_one_core
from harness import Cluster, HarnessError, Session

_BATCH_SECONDS = 0.04


def measure_repeated(cluster: Cluster, case: Repeated, pairs: int) -> Timing:
    """The times are those of one execution, with its round trip."""
    options = f"-c search_path={search_path(case.datasets)}"
    times: dict[str, list[float]] = {"off": [], "on": []}
    with cluster.connect(options=f"{options} -c jit=on") as session:
        session.execute("set specjit.mode = eager; set specjit.optimize = always")
        session.execute(case.sql)
    # Waking another core for each message can take longer than the statement does.
    with on_one_core(cluster), cluster.connect(options=options) as session:
        plan = json.loads(str(session.value(f"explain (format json) {case.sql}")))
        # A cached plan keeps the JIT flags that it was made with, so each side has its own.
        for jit in times:
            session.set("jit", jit)
            session.execute(f"prepare jit_{jit} as {case.sql}")
            _batch(session, case, jit)
        for pair in range(pairs):
            for jit in sides(pair):
                times[jit].append(_batch(session, case, jit))
        answers = []
        for jit in times:
            session.set("jit", jit)
            answers.append(session.rows(f"execute jit_{jit}" if case.prepared else case.sql))
    cost = plan[0]["Plan"]["Total Cost"]
    return paired(times["off"], times["on"], answers[0] == answers[1], cost)


def _batch(session: Session, case: Repeated, jit: str) -> float:
    """Straight through libpq: a cursor of psycopg's takes longer than the shortest statements."""
    session.set("jit", jit)
    wire, name, sql = session.connection.pgconn, f"jit_{jit}".encode(), case.sql.encode()
    count, start = 0, time.perf_counter()
    while (seconds := time.perf_counter() - start) < _BATCH_SECONDS or not count:
        result = wire.exec_prepared(name, None) if case.prepared else wire.exec_(sql)
        if result.status != ExecStatus.TUPLES_OK:
            raise HarnessError(f"with jit = {jit}: {result.error_message.decode()}")
        count += 1
    return seconds / count

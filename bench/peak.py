"""What bench/memory and bench/groups share: a server with one dataset, and a run's peak memory."""

import argparse
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bench import data, server
from bench.model import Dataset
from harness import Cluster, HarnessError, Installation, Row, cli

_SAMPLE_SECONDS = 0.005


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    answer: list[Row]


@contextmanager
def serving(options: argparse.Namespace, dataset: Dataset) -> Iterator[Cluster]:
    """With the dataset in shared buffers, and an empty kernel cache."""
    pg_config = options.pg_config or cli.local_pg_config()
    settings = {**server.BASE_SETTINGS, **server.SERIAL, **server.provider_settings("specjit")}
    with (
        Installation(pg_config, options.build_dir or cli.build(pg_config)) as installation,
        data.kept_directory(options.data_dir, installation) as kept,
        Cluster(installation, server.BASE_SETTINGS, data_dir=kept) as cluster,
    ):
        data.load(cluster, dataset)
        server.start_afresh(cluster, settings)
        with cluster.connect() as session:
            data.prewarm(session, [dataset])
        yield cluster


def run_both(cluster: Cluster, sql: str, options: str) -> tuple[Run, Run]:
    """With jit off and then on, each on a new connection."""
    off, on = (_run(cluster, sql, f"{options} -c jit={jit}") for jit in ("off", "on"))
    if off.answer != on.answer:
        raise HarnessError(f"the answer differs from that of jit = off: {sql}")
    return off, on


def _run(cluster: Cluster, sql: str, options: str) -> Run:
    with cluster.connect(options=options) as session, ThreadPoolExecutor(1) as pool:
        before = peak = _private_megabytes(session.pid)
        running = pool.submit(session.timed, sql)
        while not running.done():
            peak = max(peak, _private_megabytes(session.pid))
            time.sleep(_SAMPLE_SECONDS)
        seconds, rows = running.result()
    return Run(seconds, peak - before, sorted(rows, key=repr))


def _private_megabytes(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("RssAnon:")[2].split()[0]) / 1024

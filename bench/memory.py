"""The time and the peak memory of large aggregates, with jit off and on."""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tabulate import tabulate

from bench import data, server
from bench.model import Dataset
from harness import Cluster, HarnessError, Installation, Row, cli

_QUERIES = {
    "sum and max, by date": "select booked, sum(amount), max(amount) from events group by 1",
    "count(distinct)": "select count(distinct visitor) from events",
    "in 100 groups": "select site, count(distinct visitor) from events group by 1",
    "in 100,000 groups": "select shop, count(distinct visitor) from events group by 1",
}
_SAMPLE_SECONDS = 0.01


@dataclass(frozen=True)
class _Run:
    seconds: float
    megabytes: float
    answer: list[Row]


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="bench/memory",
        description="Run each query once with jit off and once with it on, on new connections and"
        " with an empty kernel cache. Memory is the peak growth of the backend's RssAnon.",
    )
    add = parser.add_argument
    add("--rows", type=cli.at_least(data.MINIMUM_ROWS), default=5_000_000)
    add("--pg-config", metavar="PATH", help="default: the local server's")
    add("--build-dir", type=Path, metavar="DIR", help="use this build as it is; default: build now")
    add("--data-dir", type=Path, metavar="DIR", help="keep loaded data here, for later runs")
    options = parser.parse_args()

    pg_config = options.pg_config or cli.local_pg_config()
    events = data.table("events", options.rows)
    settings = {**server.BASE_SETTINGS, **server.SERIAL, **server.provider_settings("specjit")}
    lines = []
    with (
        Installation(pg_config, options.build_dir or cli.build(pg_config)) as installation,
        data.kept_directory(options.data_dir, installation) as kept,
        Cluster(installation, server.BASE_SETTINGS, data_dir=kept) as cluster,
    ):
        data.load(cluster, events)
        server.start_afresh(cluster, settings)
        with cluster.connect() as session:
            data.prewarm(session, [events])
        for name, sql in _QUERIES.items():
            off, on = (_run(cluster, events, sql, jit) for jit in ("off", "on"))
            if off.answer != on.answer:
                raise HarnessError(f"the answer of '{name}' differs from that of jit = off")
            lines.append([name, off.seconds, off.megabytes, on.seconds, on.megabytes])
    print(tabulate(lines, ["", "off, s", "off, MB", "on, s", "on, MB"], floatfmt=".2f"))
    return 0


def _run(cluster: Cluster, events: Dataset, sql: str, jit: str) -> _Run:
    options = f"-c search_path={events.schema} -c jit={jit}"
    with cluster.connect(options=options) as session, ThreadPoolExecutor(1) as pool:
        before = peak = _private_megabytes(session.pid)
        running = pool.submit(session.timed, sql)
        while not running.done():
            peak = max(peak, _private_megabytes(session.pid))
            time.sleep(_SAMPLE_SECONDS)
        seconds, rows = running.result()
    return _Run(seconds, peak - before, sorted(rows, key=repr))


def _private_megabytes(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("RssAnon:")[2].split()[0]) / 1024


if __name__ == "__main__":
    cli.run_main("bench/memory", main)

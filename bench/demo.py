"""The demo: a few queries with jit off and on, and the code that one of them ran."""

import argparse

from bench import data, report, server
from bench.measure import measure
from bench.model import Query
from harness import Cluster, HarnessError, Installation, Session, cli

_QUERIES = {
    "sum": "select sum(amount) from ledger18",
    "grouped": "select booked, sum(amount), max(amount) from ledger18 where amount > 10 group by 1",
    "statistics": "select min(amount), avg(amount), stddev(amount) from ledger18",
    "arithmetic": "select sum(amount * 1.19 - 0.5) from ledger18 where booked > '2025-01-01'",
}
_INSPECTED = "select id from ledger18 where booked > '2025-01-01'"
_IR_LINES = 80


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/demo")
    parser.add_argument("--pg-config")
    parser.add_argument("--rows", type=cli.at_least(data.MINIMUM_ROWS), default=2_000_000)
    options = parser.parse_args()

    pg_config = options.pg_config or cli.local_pg_config()
    ledger = data.table("ledger18", options.rows)
    settings = {**server.BASE_SETTINGS, **server.SERIAL, **server.provider_settings("specjit")}
    with Installation(pg_config, cli.build(pg_config)) as installation:
        cli.say(f"Starting a throwaway {installation.version}")
        with Cluster(installation, server.BASE_SETTINGS) as cluster:
            data.load(cluster, ledger)
            server.start_afresh(cluster, settings)
            with cluster.connect() as session:
                data.prewarm(session, [ledger])
                timings = {}
                for name, sql in _QUERIES.items():
                    print(f"{name}: {sql}", flush=True)
                    timings[name] = measure(session, Query(name, sql, (ledger,)), 2, cluster)
                _show_kernel(session)

    print(f"\n{report.table(f'{options.rows:,} rows', {'specjit': timings})}\n")
    print("first: the speed-up with no kernel cached. later: the best of the following runs.")
    if not all(timing.same_answers for timing in timings.values()):
        raise HarnessError("answers differ from those of jit = off")
    return 0


def _show_kernel(session: Session) -> None:
    session.execute("create extension specjit")
    call = f"select specjit.ir($${_INSPECTED}$$)"
    kernels = session.rows(call)
    if not kernels:
        raise HarnessError(f"no kernel was made for {_INSPECTED}")
    lines = str(kernels[0][0]).splitlines()
    print(f"\n{call};\n", *lines[:_IR_LINES], sep="\n")
    if len(lines) > _IR_LINES:
        print(f"... and {len(lines) - _IR_LINES} more lines")


if __name__ == "__main__":
    cli.run_main("scripts/demo", main)

"""The demo: a few queries with jit off and on, and the code that one of them ran."""

from bench import data, report, server
from bench.measure import measure
from bench.options import for_demo
from bench.workloads import shop
from harness import Cluster, HarnessError, Installation, Session, cli

#: Of the workload shop: a dashboard's aggregate, a join, a top-N page and a window.
_QUERIES = ("bi_revenue_by_day", "orm_count_with_joins", "orm_page_top_n", "dbt_dedupe_row_number")
_INSPECTED = "select id from orders where updated_at > '2024-07-01'"
_IR_LINES = 80


def main() -> int:
    options = for_demo()
    pg_config = options.pg_config or cli.local_pg_config()
    tables = shop.orders_only(options.rows)
    queries = {query.name: query for query in shop.queries("shop", tables)}
    provider = server.provider_settings("specjit", preload=True)
    settings = {**server.BASE_SETTINGS, **server.SERIAL, **provider, **shop.SETTINGS}
    with Installation(pg_config, cli.build(pg_config)) as installation:
        cli.say(f"Starting a throwaway {installation.version}")
        with Cluster(installation, server.BASE_SETTINGS) as cluster:
            data.load(cluster, tables)
            server.start_afresh(cluster, settings)
            with cluster.connect(dbname=tables.database) as session:
                data.prewarm(session, [tables])
                timings = {}
                for name in _QUERIES:
                    print(f"\n{queries[name].sql}", flush=True)
                    timings[name] = measure(session, queries[name], 2, cluster)
                _show_kernel(session)

    print(f"\n{report.table(f'{options.rows:,} orders', {'specjit': timings})}\n")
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

"""The benchmark runner: each workload under each provider, then the reports."""

import os
import re
import shlex
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from psycopg.conninfo import make_conninfo

from bench import data, own_file, report, server
from bench.cold import measure_batch, measure_delay, measure_first_run, measure_wait
from bench.measure import measure
from bench.model import (
    Batch,
    Dataset,
    Delay,
    FirstRun,
    OwnQuery,
    Query,
    Repeated,
    Size,
    Timing,
    Wait,
    Workload,
    WorkloadResults,
)
from bench.options import COULD_NOT_RUN, QUERY_FAILED, WRONG_ANSWER, for_run
from bench.own_run import Runner
from bench.pgbench import measure_pgbench
from bench.repeated import measure_repeated
from bench.sqlfile import read_text
from bench.workloads import WORKLOADS
from harness import Cluster, HarnessError, Installation, Session, Settings, cli

#: The server's version, a workload's name, and its results.
Finished = Iterator[tuple[str, str, WorkloadResults]]


def main() -> int:
    options = for_run()
    workloads = _choose_workloads(options)
    options.output.mkdir(parents=True, exist_ok=True)
    run = _run_in_throwaway_server if options.connect is None else _run_in_existing_server

    results: dict[str, WorkloadResults] = {}
    # Report as each workload ends, so that a failure in a long run loses little.
    for version, workload, timings in run(workloads, options):
        results[workload] = timings
        print(f"\n{report.table(workload, timings)}\n", flush=True)
        report.write_json(options.output / "results.json", _context(version, options), results)
        if find_spec("matplotlib"):
            from bench import chart

            chart.write_chart(options.output / "chart.svg", version, results)
            chart.write_summary(options.output / "summary.svg", version, results)
    charts = "and any charts" if find_spec("matplotlib") else "(charts need python3-matplotlib)"
    cli.say(f"Wrote results.json {charts} in {options.output}")

    for answers, status, summary in [
        ("wrong", WRONG_ANSWER, "answers differ from those of jit = off"),
        ("failed", QUERY_FAILED, "failed"),
    ]:
        if names := [
            f"{name} ({workload}, {provider})"
            for workload, providers in results.items()
            for provider, timings in providers.items()
            for name, timing in timings.items()
            if timing.answers == answers
        ]:
            cli.say(f"bench/run: {summary}: {', '.join(names)}")
            return status
    return 0


def _choose_workloads(options: Namespace) -> list[Workload]:
    workloads: list[Workload] = []
    for name in dict.fromkeys(options.workloads):
        module, function = WORKLOADS[name].split(".")
        make = getattr(import_module(f"bench.workloads.{module}"), function)
        workloads.append(make(Size(options.rows, options.scale)))
    if options.sql:
        own = (Dataset("own_tables", read_text(options.setup)),) if options.setup else ()
        workloads.append(Workload(options.sql.name, [*own_file.read(options.sql, own)]))

    chosen = [
        replace(workload, cases=cases)
        for workload in workloads
        if (cases := [case for case in workload.cases if options.filter.search(case.name)])
    ]
    if not chosen:
        names = "; ".join(case.name for workload in workloads for case in workload.cases)
        raise HarnessError(f"--filter matches none of: {names}")
    return chosen


def _run_in_throwaway_server(workloads: list[Workload], options: Namespace) -> Finished:
    pg_config = options.pg_config or cli.local_pg_config()
    build_dir = options.build_dir
    if not build_dir and "specjit" in (options.providers or ["specjit"]):
        build_dir = cli.build(pg_config)

    with ExitStack() as stack:
        installation = stack.enter_context(Installation(pg_config, build_dir))
        providers = _choose_providers(installation, options.providers)
        kept = stack.enter_context(data.kept_directory(options.data_dir, installation))
        cluster = stack.enter_context(Cluster(installation, server.BASE_SETTINGS, data_dir=kept))
        for dataset in _datasets(*workloads):
            data.load(cluster, dataset)
        for workload in workloads:
            chosen = ["specjit"] if workload.specjit_only and not options.providers else providers
            timings = {name: _run_provider(cluster, workload, name, options) for name in chosen}
            yield installation.version, workload.name, timings


def _run_in_existing_server(workloads: list[Workload], options: Namespace) -> Finished:
    """The provider, its cache and the buffers are as found; only our session's settings change."""
    (workload,) = workloads
    conninfo = make_conninfo(options.connect, client_encoding="UTF8")
    with Session(conninfo) as session:
        session.set("jit", "on")
        if session.value("select pg_jit_available()") != "t":
            raise HarnessError("that server has no JIT provider that it can load")
        # Only privileged roles may see the setting.
        provider = session.value(
            "select coalesce(max(setting), 'jit') from pg_settings where name = 'jit_provider'"
        )
        version = f"PostgreSQL {session.value('show server_version')}"
    settings = {**({} if options.parallel else server.SERIAL), **dict(options.settings)}
    timings = _run_own(lambda: Session(conninfo), settings, workload, options)
    yield version, workload.name, {str(provider): timings}


def _run_provider(
    cluster: Cluster, workload: Workload, provider: str, options: Namespace
) -> dict[str, Timing]:
    cli.say(f"Running {workload.name} with {provider}")
    settings = {
        **server.BASE_SETTINGS,
        **({} if options.parallel else server.SERIAL),
        **server.provider_settings(provider, preload=workload.preload or options.preload),
        **workload.settings,
        **dict(options.settings),
    }
    server.start_afresh(cluster, settings)
    since = cluster.log_position()
    try:
        datasets = _datasets(workload)
        with cluster.connect(dbname=datasets[0].database if datasets else "postgres") as session:
            data.prewarm(session, datasets)
            if not isinstance(workload.cases[0], OwnQuery):
                return _run_cases(session, workload, options, cluster)

        def connect() -> Session:
            cluster.wait_until_ready()  # The query before may have crashed it.
            return cluster.connect(client_encoding="UTF8")

        path = {"search_path": data.search_path(datasets)} if datasets else {}
        return _run_own(connect, path, workload, options)
    finally:
        # The log goes with the cluster, and may say why a query crashed or was not compiled.
        for line in cluster.log(since).splitlines()[-20:]:
            cli.say(f"  server: {line}")


def _run_own(
    connect: Callable[[], Session], settings: Settings, workload: Workload, options: Namespace
) -> dict[str, Timing]:
    queries = [case for case in workload.cases if isinstance(case, OwnQuery)]
    timings = {}
    with closing(Runner(connect, settings, read_only=options.connect is not None)) as runner:
        for name, timing in runner.measure(queries, options.repeats):
            cli.say(f"  {name}: {report.brief(timing)}")
            timings[name] = timing
    return timings


def _run_cases(
    session: Session, workload: Workload, options: Namespace, cluster: Cluster
) -> dict[str, Timing]:
    timings = {}
    for case in workload.cases:
        try:
            if isinstance(case, Query):
                timing = measure(session, case, options.repeats, cluster)
            elif isinstance(case, Repeated):
                timing = measure_repeated(cluster, case, options.pairs)
            elif isinstance(case, FirstRun):
                timing = measure_first_run(cluster, case, options.pairs)
            elif isinstance(case, Delay):
                timing = measure_delay(cluster, case, options.pairs)
            elif isinstance(case, Wait):
                timing = measure_wait(cluster, case, options.repeats)
            elif isinstance(case, Batch):
                timing = measure_batch(cluster, case, options.repeats)
            else:
                assert not isinstance(case, OwnQuery)
                timing = measure_pgbench(cluster, case, options.pairs)
        except Exception as error:
            error.add_note(f"while running '{case.name}'")
            raise
        cli.say(f"  {case.name}: {report.brief(timing)}")
        timings[case.name] = timing
    return timings


def _datasets(*workloads: Workload) -> list[Dataset]:
    cases = [case for workload in workloads for case in workload.cases]
    return list(dict.fromkeys(dataset for case in cases for dataset in case.datasets))


def _choose_providers(installation: Installation, named: list[str] | None) -> list[str]:
    def is_installed(provider: str) -> bool:
        return (installation.pkglibdir / f"{provider}.so").exists()

    if named is None and not is_installed("llvmjit"):
        cli.say(f"{installation.version} has no llvmjit to compare with")
        return ["specjit"]
    providers = named or ["specjit", "llvmjit"]
    for provider in providers:
        if not is_installed(provider):
            raise HarnessError(f"{installation.version} has no provider named '{provider}'")
    return providers


def _context(version: str, options: Namespace) -> dict[str, object]:
    cpu = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return {
        # A connection string may hold a password.
        "command": shlex.join(["bench/run", *sys.argv[1:]]) if options.connect is None else None,
        "server": version,
        "cpu": cpu[1] if cpu else os.uname().machine,
        "cores": os.cpu_count(),
        "rows": options.rows,
        "scale": options.scale,
    }


if __name__ == "__main__":
    cli.run_main("bench/run", main, COULD_NOT_RUN)

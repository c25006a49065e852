"""What the campaigns share: their common options and their server."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness import EAGER_SETTINGS, Cluster, HarnessError, Installation, Settings, cli

SETTINGS: Settings = {
    "jit": "on",
    "jit_provider": "specjit",
    "shared_preload_libraries": "specjit",
    "jit_above_cost": 0,
    **EAGER_SETTINGS,
    "fsync": "off",
    "statement_timeout": "60s",
    "temp_file_limit": "256MB",
    # Plans and row order must not change between the runs that are compared.
    "autovacuum": "off",
    "synchronize_seqscans": "off",
    "max_parallel_workers_per_gather": 0,
}


def new_parser(program: str, description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=program, description=description)
    add = parser.add_argument
    add("--seed", type=cli.at_least(1), default=1, help="the first seed; default: 1")
    add("--pg-config", metavar="PATH", help="default: the local server's")
    add("--build-dir", type=Path, metavar="DIR", help="use this build as it is; default: build now")
    return parser


@contextmanager
def server(options: argparse.Namespace) -> Iterator[Cluster]:
    """A started cluster in which everything is compiled at first use."""
    pg_config = options.pg_config or cli.local_pg_config()
    with (
        Installation(pg_config, options.build_dir or cli.build(pg_config)) as installation,
        Cluster(installation, SETTINGS) as cluster,
    ):
        with cluster.connect() as session:
            if session.value("select pg_jit_available()") != "t":
                raise HarnessError(f"the server did not load specjit:\n{cluster.log()}")
            session.execute("create extension specjit")
        print(installation.version, flush=True)
        yield cluster

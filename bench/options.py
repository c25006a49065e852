"""The runner's command line."""

import argparse
import re
from pathlib import Path

from bench.data import MINIMUM_ROWS
from bench.workloads import WORKLOADS
from harness.cli import ROOT, at_least

_DESCRIPTION = """\
Measure JIT providers against jit = off. Each provider runs each workload in a newly started
throwaway server, with the data in shared buffers and an empty kernel cache. Runs with jit off
and on are interleaved, and their answers compared as text; the status is 1 if any differ."""

_THROWAWAY_ONLY = (
    "workloads",
    "setup",
    "providers",
    "pg_config",
    "build_dir",
    "data_dir",
    "preload",
)


def parse_options() -> argparse.Namespace:
    parser = _parser()
    options = parser.parse_args()
    for name in options.workloads:
        if name not in WORKLOADS:
            parser.error(f"no workload is named '{name}'; choose from {', '.join(WORKLOADS)}")
    if not options.workloads and not options.sql:
        parser.error(f"name a workload ({', '.join(WORKLOADS)}) or give --sql")
    if options.setup and not options.sql:
        parser.error("--setup needs --sql")
    if options.scale <= 0:
        parser.error("--scale must be positive")
    if options.connect is not None:
        for name in _THROWAWAY_ONLY:
            if getattr(options, name):
                parser.error(f"--connect runs --sql on a server as it is, and takes no {name}")
    return options


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="bench/run", description=_DESCRIPTION)

    add = parser.add_argument_group("what to measure").add_argument
    add("workloads", nargs="*", metavar="WORKLOAD", help=", ".join(WORKLOADS))
    add(
        "--filter", type=_regex, default="", metavar="REGEX", help="only queries whose name matches"
    )
    add("--sql", type=Path, metavar="FILE", help="your own queries; '-- name: X' names the next")
    add("--setup", type=Path, metavar="FILE", help="a psql script that creates the tables of --sql")
    add("--rows", type=at_least(MINIMUM_ROWS), default=5_000_000, help="default %(default)s")
    add("--scale", type=float, default=1.0, help="TPC-H scale factor, default 1")
    add("--repeats", type=at_least(1), default=3, help="runs of each side or wait, default 3")
    add("--pairs", type=at_least(2), default=30, help="pairs of pgbench or first runs, default 30")

    add = parser.add_argument_group("the server").add_argument
    add(
        "--providers",
        type=lambda text: text.split(","),
        metavar="A,B",
        help="any that are installed; default specjit,llvmjit",
    )
    add("--pg-config", metavar="PATH", help="default: the local server's")
    add("--build-dir", type=Path, metavar="DIR", help="use this build as it is; default: build now")
    add("--data-dir", type=Path, metavar="DIR", help="keep loaded data here, for later runs")
    add(
        "--set",
        type=_setting,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        dest="settings",
        help="a setting that overrides the runner's; may be repeated",
    )
    add("--parallel", action="store_true", help="leave parallelism at the server's default")
    add("--preload", action="store_true", help="preload specjit for every workload")
    add("--connect", metavar="CONNINFO", help="run --sql, read-only, on this existing server")

    add = parser.add_argument_group("output").add_argument
    add(
        "--output",
        type=Path,
        default=ROOT / "build" / "bench",
        metavar="DIR",
        help="for results.json and the charts; default build/bench",
    )
    return parser


def _regex(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"'{text}' is not a regex: {error}") from error


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals or not re.fullmatch(r"[\w.]+", name):
        raise argparse.ArgumentTypeError(f"'{text}' is not NAME=VALUE")
    return name, value

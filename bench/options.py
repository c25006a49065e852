"""The command lines. They are parsed before any package is installed, so import none."""

import argparse
import re
from pathlib import Path

from arguments import ROOT, at_least
from bench.workloads import WORKLOADS

#: Below this, uuid_arrays would be empty.
MINIMUM_ROWS = 5000

# Exit statuses. argparse too exits with 2.
WRONG_ANSWER, COULD_NOT_RUN, QUERY_FAILED = 1, 2, 3

_DESCRIPTION = """\
Measure JIT providers against jit = off. Each provider runs each workload in a newly started
throwaway server, with the data in shared buffers and an empty kernel cache. Runs with jit off
and on are interleaved, and their answers compared as text."""

_EPILOG = """\
the file of --sql:
  It is SQL in UTF-8, without psql's backslash commands. Comments before a query describe it:
      -- name: recent orders
      -- values: 5, 'x', null        (for $1, $2 and $3; they are sent as parameters)
  SET, RESET, PREPARE, CREATE TEMP and the like are not timed, and apply to the queries after
  them, whatever --filter leaves out. SET jit is ignored. Each run of a query is planned anew, in
  a transaction that is rolled back; with --connect, that transaction is read-only.

answers:
  same          as with jit = off
  WRONG         other rows or another error than with jit = off, or an error on one side only
  failed        an error with jit off as well, or it could not be sent
  unrepeatable  runs with jit = off differ, as with now(); it is timed, but cannot be checked

exit status:
  0  every answer is the same, or unrepeatable
  1  an answer is wrong
  2  the run could not be made or finished: bad arguments, an unusable file, no server
  3  no answer is wrong, but a statement failed"""

_THROWAWAY_ONLY = (
    "workloads",
    "setup",
    "providers",
    "pg_config",
    "build_dir",
    "data_dir",
    "preload",
)


def for_run() -> argparse.Namespace:
    parser = _parser()
    options = parser.parse_args()
    for name in options.workloads:
        if name not in WORKLOADS:
            parser.error(f"no workload is named '{name}'; choose from {', '.join(WORKLOADS)}")
    if not options.workloads and not options.sql:
        parser.error(f"name a workload ({', '.join(WORKLOADS)}) or give --sql")
    if options.setup and not options.sql:
        parser.error("--setup needs --sql")
    for path in (options.sql, options.setup):
        if path and (not path.exists() or path.is_dir()):
            parser.error(f"there is no file {path}")
    if options.scale <= 0:
        parser.error("--scale must be positive")
    if options.connect is not None:
        for name in _THROWAWAY_ONLY:
            if getattr(options, name):
                parser.error(f"--connect runs --sql on a server as it is, and takes no {name}")
    return options


def for_demo() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/demo")
    parser.add_argument("--pg-config")
    parser.add_argument("--rows", type=at_least(MINIMUM_ROWS), default=300_000)
    return parser.parse_args()


def for_memory() -> argparse.Namespace:
    return _peak_parser(
        "bench/memory",
        "Run each query once with jit off and once with it on, on new connections and with an"
        " empty kernel cache.",
        5_000_000,
    ).parse_args()


def for_groups() -> argparse.Namespace:
    parser = _peak_parser(
        "bench/groups",
        "Sum and count by an integer key, with jit off and on in turn, each on a new connection.",
        10_000_000,
    )
    parser.add_argument("--repeats", type=at_least(1), default=2, help="default %(default)s")
    parser.add_argument(
        "--output",
        type=Path,
        default=ROOT / "build" / "bench" / "groups.svg",
        metavar="FILE",
        help="for the chart; default build/bench/groups.svg",
    )
    return parser.parse_args()


def _peak_parser(program: str, description: str, rows: int) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(
        prog=program,
        description=f"{description} Memory is the peak growth of the backend's RssAnon.",
    )
    add = made.add_argument
    add("--rows", type=at_least(MINIMUM_ROWS), default=rows, help="default %(default)s")
    add("--pg-config", metavar="PATH", help="default: the local server's")
    add("--build-dir", type=Path, metavar="DIR", help="use this build as it is; default: build now")
    add("--data-dir", type=Path, metavar="DIR", help="keep loaded data here, for later runs")
    return made


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="bench/run",
        description=_DESCRIPTION,
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )

    add = parser.add_argument_group("what to measure").add_argument
    add("workloads", nargs="*", metavar="WORKLOAD", help=", ".join(WORKLOADS))
    add(
        "--filter", type=_regex, default="", metavar="REGEX", help="only queries whose name matches"
    )
    add("--sql", type=Path, metavar="FILE", help="your own queries; see below")
    add("--setup", type=Path, metavar="FILE", help="a psql script that creates the tables of --sql")
    add("--rows", type=at_least(MINIMUM_ROWS), default=5_000_000, help="default %(default)s")
    add("--scale", type=float, default=1.0, help="TPC-H scale factor, default 1")
    add("--repeats", type=at_least(1), default=3, help="runs of each side or wait, default 3")
    add("--pairs", type=at_least(2), default=30, help="pairs of batches or first runs, default 30")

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
    add(
        "--connect",
        metavar="CONNINFO",
        help="run --sql, read-only, on this server; installs nothing",
    )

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

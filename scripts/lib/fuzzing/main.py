"""Compare the answers, errors and notices of random queries with those of jit = off, in a throwaway
server in which kernels arrive at chosen rows. Each failure is shrunk to a psql script."""

from pathlib import Path

from fuzzing import campaign
from fuzzing.compare import compare
from harness import cli

_PROGRAM = "scripts/fuzz-queries"


def main() -> int:
    parser = campaign.new_parser(_PROGRAM, __doc__)
    add, count = parser.add_argument, cli.at_least(1)
    add("--shapes", type=count, default=100, help="each has the next seed; default: 100")
    add("--sets", type=count, default=50, help="of values, for each shape; default: 50")
    only = parser.add_mutually_exclusive_group().add_argument
    for focus, has in (
        ("joins", "hash joins"),
        ("indexes", "indexes, nested loops or subplans"),
        ("groups", "grouping sets, set operations, DISTINCT or GROUP BY"),
        ("functions", "many functions of times, numerics, strings and JSON"),
        ("sorts", "sorts: whole, bounded or incremental"),
        ("windows", "window functions"),
    ):
        only(f"--{focus}", dest="focus", action="store_const", const=focus, help=f"only with {has}")
    add("--shrink-seconds", type=cli.at_least(0), default=60, help="for a failure; default: 60")
    add("--out", type=Path, default=cli.ROOT / "build" / "fuzz", help="default: build/fuzz")
    options = parser.parse_args()

    with campaign.server(options) as cluster:
        seeds = range(options.seed, options.seed + options.shapes)
        totals = compare(
            cluster,
            seeds,
            options.sets,
            options.out,
            options.shrink_seconds,
            options.focus,
        )
        with cluster.connect() as session:
            totals.counts["kernels compiled"] = int(
                session.value("select compiles from specjit.stats") or 0
            )
    print(totals)
    return 1 if totals.scripts else 0


if __name__ == "__main__":
    cli.run_main(_PROGRAM, main)

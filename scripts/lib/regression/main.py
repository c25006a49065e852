"""The command line, and the order of the passes."""

import argparse
from contextlib import AbstractContextManager
from pathlib import Path

from harness import HarnessError, Installation, Settings, cli
from regression.comparison import Comparison, Verdict, report
from regression.runner import COMPILED, INTERPRETED, Runner, new_pass
from regression.suite import Suite

_DESCRIPTION = """
Runs PostgreSQL's regression suite in throwaway servers, with jit = off and then with everything
compiled, and compares each script's two outputs byte for byte. A difference is excused only if the
script also differs between two runs with jit = off; a crash, a hang or a failure to compile never
is. Nothing is built from DIR or written to it, so statements that need the suite's regress.so fail
alike on both sides. The exit status is 0 only if nothing else differs and kernels ran.
"""


def main() -> int:
    options = _parse_arguments()
    suite = Suite(options.directory, options.scripts)
    if options.output:
        _create_output(options.output, suite)
    pg_config = options.pg_config or cli.local_pg_config()
    with Installation(pg_config, options.build_dir or cli.build(pg_config)) as installation:
        comparisons, kernels = _compare(installation, suite, options.timeout, options.output)

    print(report(installation.version, comparisons, kernels))
    if any(comparison.failed for comparison in comparisons):
        return 1
    if not any(comparison.compiled.counters["rows"] for comparison in comparisons):
        raise HarnessError("no kernel ran, so the comparison shows nothing")
    return 0


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/regress", description=_DESCRIPTION)
    parser.add_argument(
        "directory",
        metavar="DIR",
        type=Path,
        help="src/test/regress in a source tree of the server's major version",
    )
    parser.add_argument(
        "scripts",
        metavar="SCRIPT",
        nargs="*",
        default=[],
        help="run only these; name those that they need too, such as test_setup",
    )
    parser.add_argument("--pg-config", metavar="PATH", help="the server (default: the local one)")
    parser.add_argument(
        "--build-dir", metavar="PATH", help="a build for that server (default: run scripts/build)"
    )
    parser.add_argument(
        "--output",
        metavar="PATH",
        type=Path,
        help="a new or empty directory, to keep the diffs, outputs and server logs in",
    )
    parser.add_argument(
        "--timeout",
        metavar="SECONDS",
        type=cli.at_least(1),
        default=900,
        help="the longest that one script may take (default: %(default)s)",
    )
    return parser.parse_intermixed_args()


def _create_output(output: Path, suite: Suite) -> None:
    if output.resolve().is_relative_to(suite.directory.resolve()):
        raise HarnessError(f"--output must be outside {suite.directory}")
    output.mkdir(parents=True, exist_ok=True)
    if any(output.iterdir()):
        raise HarnessError(f"{output} is not empty")


def _compare(
    installation: Installation, suite: Suite, timeout: int, output: Path | None
) -> tuple[list[Comparison], dict[str, int]]:
    def start(name: str, settings: Settings) -> AbstractContextManager[Runner]:
        return new_pass(installation, suite, settings, timeout, output / name if output else None)

    cli.say("Running the suite with jit off")
    with start("off", INTERPRETED) as runner:
        baseline = {script: runner.run(script) for script in suite.scripts}

    cli.say("Running it with everything compiled")
    comparisons = []
    with start("compiled", COMPILED) as runner:
        for number, (script, off) in enumerate(baseline.items(), 1):
            comparison = Comparison(script, off, runner.run(script))
            comparisons.append(comparison)
            cli.say(f"{number:4}/{len(baseline)} {script:28} {comparison.verdict}")
            if output and (diff := comparison.diff()):
                (output / f"{script}.diff").write_bytes(diff)
        kernels = runner.kernels()

    differing = [n for n, each in enumerate(comparisons) if each.verdict == Verdict.DIFFERENT]
    if differing:
        cli.say("Running it with jit off again, as far as the last script that differs")
        with start("off-again", INTERPRETED) as runner:
            for comparison in comparisons[: differing[-1] + 1]:
                comparison.off_again = runner.run(comparison.script)
    return comparisons, kernels


if __name__ == "__main__":
    cli.run_main("scripts/regress", main)

"""Runs a shape's trials with jit off and on, as one psql script, and compares what psql prints."""

import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field

from fuzzing.queries import Shape, Trial
from fuzzing.values import quote
from harness import Cluster, HarnessError
from harness.process import environment

_PROLOGUE = r"""\set VERBOSITY verbose
\pset null '<null>'
set jit = off; set jit_above_cost = 0; set specjit.mode = eager;
set client_min_messages = warning;
drop schema if exists specjit_fuzz cascade; create schema specjit_fuzz;
set search_path = specjit_fuzz; reset client_min_messages;"""
_NOISY = """create function noisy(x anyelement) returns anyelement language plpgsql
as $$ begin raise notice '%', left(x::text, 40); return x; end $$;"""
_SECTION = re.compile(rb"\n?^==== (\w+) (\d+)\n", re.MULTILINE)
_ERROR = re.compile(rb"ERROR:  (\w{5}): ")
_LOCATION = re.compile(rb"^LOCATION:  .*\n?", re.MULTILINE)
_INSPECTED_TRIALS = (0, 7, 30)


@dataclass(frozen=True)
class Failure:
    #: "difference", "crash", "internal error" or "logged fault"
    kind: str
    trial: int
    detail: str


@dataclass
class Result:
    comparisons: int = 0
    with_rows: int = 0
    with_notices: int = 0
    #: The SQLSTATE of each comparison in which both runs raised an error.
    errors: list[str] = field(default_factory=list)
    #: The kinds of site at which a kernel took rows.
    sites: set[str] = field(default_factory=set)
    #: What the server said if it refused the tables or a change, which is the generator's fault.
    refused: str | None = None
    failure: Failure | None = None


def script(shape: Shape, trials: Sequence[Trial], *, inspect: bool = True) -> str:
    tables = {table.name: table for table in shape.tables}
    lines = [_PROLOGUE, *([_NOISY] if "noisy(" in str(trials[0].query) else [])]
    lines += [table.script() for table in shape.tables]
    lines += [f"set {setting};" for setting in shape.settings]
    for number, trial in enumerate(trials):
        if trial.changes:
            lines += [_heading("change", number), "set jit = off;"]
            lines += [change.script(tables[change.table]) for change in trial.changes]
        statement = shape.wrapper.replace("@", str(trial.query))
        # Kernels go first, to meet tuples and index entries that have no hints yet.
        for jit in ("on", "off"):
            lines += [_heading(jit, number), f"set jit = {jit};", f"{statement};"]
        if inspect and number in _INSPECTED_TRIALS:
            lines += [_heading("sites", number), "set jit = on;", _inspection(shape, trial)]
    return "\n".join(lines) + "\n"


def _heading(section: str, trial: int) -> str:
    return rf"\echo '\n==== {section} {trial}'"


def _inspection(shape: Shape, trial: Trial) -> str:
    explain = f"specjit.explain({quote(str(trial.query))})"
    sites = (
        "select case when reason like '%internal error%' then 'fault: ' || reason"
        " when rows > 0 and kernel <> 'library' and reason is null"
        f" then 'site: ' || site end from {explain};"
    )
    if not shape.wrapper.startswith("copy"):
        return sites
    # specjit.explain() takes no COPY, whose kernel shows as rows beyond those of its query.
    counter = "set jit = off; select rows as {} from specjit.stats \\gset\nset jit = on;".format
    return (
        f"{sites}\n{counter('a')}\n{trial.query} \\g /dev/null\n{counter('b')}\n"
        f"copy ({trial.query}) to stdout \\g /dev/null\n{counter('c')}\n"
        "select 'site: copy' where :c - :b > :b - :a;"
    )


def run(cluster: Cluster, shape: Shape, trials: Sequence[Trial]) -> Result:
    since = cluster.log_position()
    done = subprocess.run(
        [cluster.installation.program("psql"), "-XAqt"],
        input=script(shape, trials).encode(),
        env=environment(cluster.client_environment()),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    setup, *rest = _SECTION.split(done.stdout)
    sections = [
        (name.decode(), int(number), _LOCATION.sub(b"", output))
        for name, number, output in zip(rest[::3], rest[1::3], rest[2::3], strict=True)
    ]
    if done.returncode != 0:
        if not sections:
            raise HarnessError(f"psql failed:\n{setup.decode(errors='replace')}")
        cluster.wait_until(lambda: cluster.crashed(since), "the cause of a lost connection")
        cluster.wait_until(lambda: "ready to accept" in cluster.log(since), "it to recover")
        return Result(failure=Failure("crash", sections[-1][1], cluster.log(since)[-3000:]))
    result = _compare(shape, [("change", 0, setup), *sections])
    if not result.failure and (fault := re.search(r"  specjit: .*", cluster.log(since))):
        result.failure = Failure("logged fault", len(trials) - 1, fault[0])
    return result


def _compare(shape: Shape, sections: list[tuple[str, int, bytes]]) -> Result:
    result, actual = Result(), b""
    for name, trial, output in sections:
        if name == "change" and _ERROR.search(output):
            result.refused = output.decode(errors="replace")
        elif name == "sites":
            text = output.decode(errors="replace")
            result.sites.update(re.findall(r"^site: (.*)", text, re.MULTILINE))
            if fault := re.search(r"^fault: (.*)", text, re.MULTILINE):
                result.failure = Failure("internal error", trial, fault[1])
        elif name == "on":
            actual = output
        elif name == "off":
            result.comparisons += 1
            if detail := _difference(_lines(shape, output), _lines(shape, actual)):
                result.failure = Failure("difference", trial, detail)
                break
            if error := _ERROR.search(output):
                result.errors.append(error[1].decode())
            else:
                result.with_rows += bool(output)
            result.with_notices += b"NOTICE:  " in output
    return result


def _lines(shape: Shape, output: bytes) -> list[bytes]:
    if shape.ordered:
        return output.split(b"\n")
    if error := _ERROR.search(output):
        return [b"an error of class " + error[1][:2]]
    return sorted(output.split(b"\n"))


def _difference(expected: list[bytes], actual: list[bytes]) -> str | None:
    if expected == actual:
        return None
    pairs = zip([*expected, b"<end>"], [*actual, b"<end>"], strict=False)
    line, (off, on) = next((i, pair) for i, pair in enumerate(pairs, 1) if pair[0] != pair[1])
    return f"line {line} with jit off: {off!r:.500}\nline {line} with jit on:  {on!r:.500}"

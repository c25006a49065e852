"""Runs a shape's trials with jit off and on, and compares what psql prints.

Output is compared exactly. A trial that differs is run again under EXPLAIN ANALYZE, and only if its
plan had workers or spilled groups may its rows come in another order, or another error come first.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from fuzzing import plans, psql, script
from fuzzing.cases import Shape, Trial
from harness import Cluster

PATIENCE_SECONDS = 30
ERROR = re.compile(rb"ERROR:  (\w{5}): ")


@dataclass(frozen=True)
class Failure:
    #: "difference", "crash", "hang" or "internal error"
    kind: str
    trial: int
    detail: str


@dataclass
class Result:
    #: What psql printed, by the section's name and then by trial.
    printed: dict[str, dict[int, bytes]] = field(default_factory=lambda: defaultdict(dict))
    #: The trials that differed only as their plans allow, with their plans under jit = off.
    excused: dict[int, plans.Plan] = field(default_factory=dict)
    #: What the server said if it refused the tables or a change, which is the generator's fault.
    refused: str | None = None
    failure: Failure | None = None


def run(
    cluster: Cluster,
    shape: Shape,
    trials: Sequence[Trial],
    *,
    inspect: bool = True,
    patience: float = PATIENCE_SECONDS,
) -> Result:
    since, result = cluster.log_position(), Result()
    done = psql.run(cluster, script.comparisons(shape, trials, inspect=inspect), patience)
    sections = script.sections(done.output)
    if done.end != "done":
        name, trial, _ = sections[-1]
        log = _around_crash(cluster.log(since)) if done.end == "crash" else ""
        return Result(failure=Failure(done.end, trial, f"in the section '{name}'\n{log}"))
    for name, trial, output in sections:
        result.printed[name][trial] = output
        if name in ("setup", "change") and ERROR.search(output):
            result.refused = output.decode(errors="replace")
    result.failure = _internal_error(sections, cluster.log(since))
    result.failure = result.failure or _first_difference(cluster, shape, trials, result)
    return result


def _around_crash(log: str) -> str:
    """A failed assertion comes before its backtrace, which may be long."""
    return log[log.index("TRAP: ") :][:1500] if "TRAP: " in log else log[-3000:]


def _internal_error(sections: list[script.Section], log: str) -> Failure | None:
    """The log leaves out a message that it has just had, but the counter never misses one."""
    logged = re.search(r"  (specjit: .*)", log)
    counts = [(trial, output) for name, trial, output in sections if name == "failures"]
    for name, trial, output in sections:
        if name in ("late", "sites") and (fault := re.search(rb"^fault: (.*)", output, re.M)):
            return Failure("internal error", trial, fault[1].decode(errors="replace"))
    for trial, count in counts:
        if int(count) > int(counts[0][1]):
            detail = logged[1] if logged else "specjit.stats counted a failure"
            return Failure("internal error", trial, detail)
    return Failure("internal error", sections[-1][1], logged[1]) if logged else None


def _first_difference(
    cluster: Cluster, shape: Shape, trials: Sequence[Trial], result: Result
) -> Failure | None:
    off, on = result.printed["off"], result.printed["on"]
    differing = [trial for trial in off if off[trial] != on[trial]]
    # No plan excuses other rows, so those trials need not be explained.
    reordered = [trial for trial in differing if _any_order(off[trial]) == _any_order(on[trial])]
    explained = _explain(cluster, shape, trials, reordered) if reordered else {}
    for trial in differing:
        if not any(plan.leaves_order_open for plan in explained.get(trial, {}).values()):
            what = (
                "only the order differs"
                if trial in reordered and not ERROR.search(off[trial])
                else ""
            )
            return Failure("difference", trial, _describe(off[trial], on[trial]) + what)
        result.excused[trial] = explained[trial]["off"]
    return None


def _explain(
    cluster: Cluster, shape: Shape, trials: Sequence[Trial], chosen: list[int]
) -> dict[int, dict[str, plans.Plan]]:
    done = psql.run(cluster, script.explanations(shape, trials, chosen), PATIENCE_SECONDS)
    explained: dict[int, dict[str, plans.Plan]] = defaultdict(dict)
    for name, trial, output in script.sections(done.output) if done.end == "done" else ():
        if name in ("on", "off"):
            explained[trial][name] = plans.read(output)
    return explained


def _any_order(output: bytes) -> list[bytes]:
    if error := ERROR.search(output):
        return [b"an error of class " + error[1][:2]]
    return sorted(output.split(b"\n"))


def _describe(expected: bytes, actual: bytes) -> str:
    pairs = zip([*expected.split(b"\n"), b"<end>"], [*actual.split(b"\n"), b"<end>"], strict=False)
    line, (off, on) = next((i, pair) for i, pair in enumerate(pairs, 1) if pair[0] != pair[1])
    return f"line {line} with jit off: {off!r:.500}\nline {line} with jit on:  {on!r:.500}\n"

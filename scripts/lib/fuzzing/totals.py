"""Counts what a campaign compared, from what the server printed, to show what it has exercised."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from fuzzing import plans
from fuzzing.arrival import ADAPTIVE
from fuzzing.cases import Trial
from fuzzing.delivery import COMMIT, ROW_COUNTS
from fuzzing.runner import ERROR, Result

_SITE = re.compile(rb"^site: (.*), (\d+)$", re.MULTILINE)
_LIBRARY = re.compile(rb"^library: (.*)$", re.MULTILINE)
_PART = re.compile(rb"^part: (.*)$", re.MULTILINE)


@dataclass
class Totals:
    counts: Counter[str] = field(default_factory=Counter)
    errors: Counter[str] = field(default_factory=Counter)
    sites: Counter[str] = field(default_factory=Counter)
    parts: Counter[str] = field(default_factory=Counter)
    joins: Counter[str] = field(default_factory=Counter)
    orders: Counter[str] = field(default_factory=Counter)
    scripts: list[Path] = field(default_factory=list)

    def add(self, trials: Sequence[Trial], result: Result) -> None:
        self._add_shape(result)
        for number, output in result.printed["off"].items():
            self._add_comparison(trials[number], output, result.excused.get(number))

    def _count(self, prefix: str, facts: dict[str, object]) -> None:
        for name, fact in facts.items():
            self.counts[f"{prefix} {name}".strip()] += bool(fact)

    def _add_shape(self, result: Result) -> None:
        eager, late = result.printed["sites"], result.printed["late"]
        sites = {site.decode() for output in eager.values() for site, _ in _SITE.findall(output)}
        ran = [plans.read(output) for output in result.printed["plan"].values()]
        library = {site.decode() for output in eager.values() for site in _LIBRARY.findall(output)}
        self.sites.update(sites | library)
        self.orders.update({kind for plan in ran for site, kind in plan.orders if site in library})
        self.parts.update(
            {part.decode() for text in eager.values() for part in _PART.findall(text)}
        )
        self.joins.update({kind for plan in ran for kind in plan.joins})
        facts: dict[str, object] = {
            "": True,
            "whose data was refused": result.refused,
            "in which a kernel took rows": sites,
            "in which a kernel arrived mid-query": any(
                0 < _kernel_rows(late[trial]) < _kernel_rows(eager[trial]) for trial in late
            ),
            "that changed a setting as they ran": any(plan.changed_a_setting for plan in ran),
            "that rescanned": any(plan.rescanned for plan in ran),
            "that spilled": any(plan.spilled for plan in ran),
            "that spilled groups": any(plan.spilled_groups for plan in ran),
            "that had workers": any(plan.had_workers for plan in ran),
        }
        self._count("shapes", facts)

    def _add_comparison(self, trial: Trial, output: bytes, excuse: plans.Plan | None) -> None:
        error = ERROR.search(output)
        if error:
            self.errors[error[1].decode()] += 1
        rows = bool(output) and not error
        steps = "\n".join(trial.delivery.steps) if rows else ""
        lines_before_error = output[: error.start()].splitlines() if error else []
        facts: dict[str, object] = {
            "": True,
            "of rows": rows,
            "of errors": error,
            "of rows before an error": any(b"NOTICE" not in line for line in lines_before_error),
            "with notices": b"NOTICE:  " in output,
            "of EXPLAIN's counts": rows and trial.delivery == ROW_COUNTS,
            "in plain adaptive mode": trial.arrival == ADAPTIVE,
            "with a row chosen for arrival": trial.arrival not in (None, ADAPTIVE),
            "with forced hand-backs": trial.hand_back_interval,
            "through a cursor": steps,
            "through a cursor that went back": re.search("backward|absolute 0", steps),
            "through a held cursor": COMMIT in steps,
            "with a setting changed between fetches": re.search("(?s)fetch.*set .*fetch", steps),
            "whose order was excused": excuse,
            "excused by a spill that jit = off did not have": excuse
            and not excuse.leaves_order_open,
        }
        self._count("comparisons", facts)

    def __str__(self) -> str:
        lines = [f"{name}: {count:d}" for name, count in self.counts.items()]
        lines += [f"errors of SQLSTATE {state}: {n}" for state, n in self.errors.most_common()]
        lines += [f"shapes with rows at '{site}': {n}" for site, n in self.sites.most_common()]
        lines += [f"shapes with rows in part '{part}': {n}" for part, n in self.parts.most_common()]
        lines += [f"shapes with a hash join {kind}: {n}" for kind, n in sorted(self.joins.items())]
        lines += [f"shapes with {kind}: {n}" for kind, n in sorted(self.orders.items())]
        return "\n".join([*lines, f"failures: {len(self.scripts)}"])


def _kernel_rows(output: bytes) -> int:
    return sum(int(rows) for _, rows in _SITE.findall(output))

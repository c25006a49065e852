"""The verdict on each script, and the report. Outputs are compared byte for byte."""

import difflib
from collections import Counter
from dataclasses import dataclass
from enum import StrEnum

from regression.runner import Outcome

_DIFF_LINES = 40


class Verdict(StrEnum):
    SAME = "same"
    UNSTABLE = "unstable"
    DIFFERENT = "different"
    FAULT = "fault"


@dataclass
class Comparison:
    script: str
    off: Outcome
    compiled: Outcome
    off_again: Outcome | None = None

    @property
    def faults(self) -> list[str]:
        passes = {"jit off": self.off, "compiled": self.compiled, "jit off again": self.off_again}
        return [
            f"{name}: {fault}"
            for name, outcome in passes.items()
            if outcome
            for fault in outcome.faults
        ]

    @property
    def verdict(self) -> Verdict:
        if self.faults:
            return Verdict.FAULT
        if self.compiled.output == self.off.output:
            return Verdict.SAME
        if self.off_again and self.off_again.output != self.off.output:
            return Verdict.UNSTABLE
        return Verdict.DIFFERENT

    @property
    def failed(self) -> bool:
        return self.verdict in (Verdict.DIFFERENT, Verdict.FAULT)

    def diff(self) -> bytes:
        lines = difflib.diff_bytes(
            difflib.unified_diff,
            self.off.output.splitlines(keepends=True),
            self.compiled.output.splitlines(keepends=True),
            f"off/{self.script}.out".encode(),
            f"compiled/{self.script}.out".encode(),
        )
        return b"".join(lines)


def report(version: str, comparisons: list[Comparison], kernels: dict[str, int]) -> str:
    lines = []
    for comparison in comparisons:
        if comparison.failed:
            diff = comparison.diff().decode(errors="replace").splitlines()
            lines += [f"{comparison.script}:", *comparison.faults, *diff[:_DIFF_LINES]]
            if len(diff) > _DIFF_LINES:
                lines.append(f"... and {len(diff) - _DIFF_LINES} more lines; --output keeps them")
            lines.append("")

    expected = sum(comparison.off.as_expected for comparison in comparisons)
    lines += [
        version,
        f"scripts: {len(comparisons)}, of which {expected} give PostgreSQL's expected output "
        "with jit off",
    ]
    for verdict in Verdict:
        names = [each.script for each in comparisons if each.verdict == verdict]
        listed = f" ({', '.join(names)})" if names and verdict != Verdict.SAME else ""
        lines.append(f"{verdict}: {len(names)}{listed}")

    counters = [comparison.compiled.counters for comparison in comparisons]
    total = sum(counters, Counter[str]())
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in kernels.items())
    lines += [
        f"kernels compiled: {sum(kernels.values()):,}" + (f" ({kinds})" if kinds else ""),
        f"sites that ran one: {total['memory_hits'] + total['disk_loads']:,}",
        f"rows taken: {total['rows']:,}, in {sum(each['rows'] > 0 for each in counters)} scripts",
        f"handed back: {total['handed_back']:,}",
    ]
    return "\n".join(lines)

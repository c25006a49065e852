"""Results as a table and as JSON."""

import json
import statistics
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict
from itertools import zip_longest
from pathlib import Path

from bench.model import Timing, WorkloadResults

_SUMMARIES: dict[str, Callable[[list[float]], float]] = {
    "geomean": statistics.geometric_mean,
    "minimum": min,
}


def counts(timing: Timing) -> bool:
    """Whether it has a speed-up that belongs in a summary."""
    return bool(timing.off) and timing.answers != "wrong"


def summarise(timings: Iterable[Timing]) -> dict[str, dict[str, float | None]]:
    """The geomean and the minimum of the first and of the later speed-ups."""
    timings = [timing for timing in timings if counts(timing)]
    runs = {
        "first": [timing.first_speedup for timing in timings if timing.first_speedup],
        "later": [timing.speedup for timing in timings],
    }
    return {
        name: {run: function(values) if values else None for run, values in runs.items()}
        for name, function in _SUMMARIES.items()
    }


def table(workload: str, results: WorkloadResults) -> str:
    """A row for each case, and a group of columns for each provider."""
    if all(t.allowance is not None for timings in results.values() for t in timings.values()):
        return _target_table(workload, results)
    if all(t.on and not t.off for timings in results.values() for t in timings.values()):
        return "\n\n".join(_wait_table(workload, timings) for timings in results.values())
    cases = {name: timing for timings in results.values() for name, timing in timings.items()}
    costed = any(timing.cost is not None for timing in cases.values())
    headers = [workload, "\ncost"] if costed else [workload]
    rows = {name: [name, f"{t.cost:.1f}"] if costed else [name] for name, t in cases.items()}
    summary_rows = {name: [name, ""] if costed else [name] for name in _SUMMARIES}
    messages = []
    for provider, timings in results.items():
        headers += [f"{provider}\noff, ms", "\non, ms", "\nfirst", "\nlater", "\nanswers"]
        for name, row in rows.items():
            row.extend(_cells(timings[name]) if name in timings else [""] * 5)
        for name, summary in summarise(timings.values()).items():
            summary_rows[name] += ["", "", _ratio(summary["first"]), _ratio(summary["later"]), ""]
        messages += [
            f"{name} ({provider}): {_answers(timing)}: {timing.message}"
            for name, timing in timings.items()
            if timing.message
        ]
    text = _columns(headers, [*rows.values(), [""] * len(headers), *summary_rows.values()])
    return "\n".join([text, "", *messages]).rstrip()


def brief(timing: Timing) -> str:
    if not timing.same_answers:
        return _answers(timing)
    return _ratio(timing.speedup) if timing.off else f"{_milliseconds(timing.on_time)} ms"


def write_json(
    path: Path, context: Mapping[str, object], results: Mapping[str, WorkloadResults]
) -> None:
    workloads = {
        workload: {
            provider: {
                **summarise(timings.values()),
                "cases": {
                    name: {
                        **asdict(timing),
                        "answers": timing.answers,
                        "speedup": timing.speedup if timing.on else None,
                    }
                    for name, timing in timings.items()
                },
            }
            for provider, timings in providers.items()
        }
        for workload, providers in results.items()
    }
    path.write_text(json.dumps({**context, "workloads": workloads}, indent=2) + "\n")


def _target_table(workload: str, results: WorkloadResults) -> str:
    headers = [workload, "provider", "samples", "off, ms", "on, ms", "more, ms", "allowed, ms"]
    body = [
        [name, provider, *_target_cells(timing)]
        for provider, timings in results.items()
        for name, timing in timings.items()
    ]
    return _columns([*headers, "target", "answers"], body, left=2)


def _wait_table(workload: str, timings: Mapping[str, Timing]) -> str:
    median = statistics.median(timing.on_time for timing in timings.values())
    body = [[name, _milliseconds(timing.on_time)] for name, timing in timings.items()]
    body += [["", ""], ["median", _milliseconds(median)]]
    if yardsticks := [timing.yardstick for timing in timings.values() if timing.yardstick]:
        llc = statistics.median(yardsticks)
        body += [["llc --version", _milliseconds(llc)], ["median / llc", _ratio(median / llc)]]
    return _columns([workload, "JIT time, ms"], body)


def _columns(headers: list[str], body: list[list[str]], left: int = 1) -> str:
    """The first `left` columns are aligned left. No library does this, so --connect needs none."""
    heading = list(zip_longest(*(header.split("\n") for header in headers), fillvalue=""))
    widths = [max(map(len, column)) for column in zip(*heading, *body, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(widths[index]) if index < left else cell.rjust(widths[index])
            for index, cell in enumerate(row)
        ).rstrip()
        for row in [*heading, ["-" * width for width in widths], *body]
    )


def _answers(timing: Timing) -> str:
    return timing.answers.replace("wrong", "WRONG")


def _target_cells(timing: Timing) -> list[str]:
    assert timing.allowance is not None
    difference = timing.on_time - timing.off_time
    return [
        str(len(timing.on)),
        _milliseconds(timing.off_time) if timing.off else "",
        _milliseconds(timing.on_time),
        f"{difference * 1000:+.2f}",
        f"{timing.allowance * 1000:.2f}",
        "met" if difference <= timing.allowance else "MISSED",
        _answers(timing) if timing.off else "",
    ]


def _cells(timing: Timing) -> list[str]:
    if not timing.on:
        return ["", "", "", "", _answers(timing)]
    later = _ratio(timing.speedup)
    if timing.interval:
        low, high = timing.interval
        later = f"{timing.speedup:.3f}x ({low:.3f}-{high:.3f})"
    return [
        _milliseconds(timing.off_time),
        _milliseconds(timing.on_time),
        _ratio(timing.first_speedup),
        later,
        _answers(timing),
    ]


def _milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:.{1 if seconds >= 0.01 else 3}f}"


def _ratio(speedup: float | None) -> str:
    return "" if speedup is None else f"{speedup:.2f}x"

"""Results as a table and as JSON."""

import json
import statistics
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict
from pathlib import Path

from tabulate import tabulate

from bench.model import Timing, WorkloadResults

_SUMMARIES: dict[str, Callable[[list[float]], float]] = {
    "geomean": statistics.geometric_mean,
    "minimum": min,
}


def summarise(timings: Iterable[Timing]) -> dict[str, dict[str, float | None]]:
    """The geomean and the minimum of the first and of the later speed-ups."""
    timings = [timing for timing in timings if timing.off]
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
    if not any(t.off for timings in results.values() for t in timings.values()):
        return "\n\n".join(_wait_table(workload, timings) for timings in results.values())
    headers = [workload]
    rows: dict[str, list[str]] = {}
    summary_rows: dict[str, list[str]] = {}
    for provider, timings in results.items():
        headers += [f"{provider}\noff, ms", "\non, ms", "\nfirst", "\nlater", "\nanswers"]
        for name, timing in timings.items():
            rows.setdefault(name, [name]).extend(_cells(timing))
        for name, summary in summarise(timings.values()).items():
            cells = ["", "", _ratio(summary["first"]), _ratio(summary["later"]), ""]
            summary_rows.setdefault(name, [name]).extend(cells)
    body = [*rows.values(), [""] * len(headers), *summary_rows.values()]
    alignment = ["left", *["right"] * (len(headers) - 1)]
    return str(tabulate(body, headers, colalign=alignment, disable_numparse=True))


def brief(timing: Timing) -> str:
    return _ratio(timing.speedup) if timing.off else f"{_milliseconds(timing.on_time)} ms"


def write_json(
    path: Path, context: Mapping[str, object], results: Mapping[str, WorkloadResults]
) -> None:
    workloads = {
        workload: {
            provider: {
                **summarise(timings.values()),
                "cases": {
                    name: {**asdict(timing), "speedup": timing.speedup}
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
    alignment = ["left", "left", *["right"] * 7]
    return str(
        tabulate(body, [*headers, "target", "answers"], colalign=alignment, disable_numparse=True)
    )


def _wait_table(workload: str, timings: Mapping[str, Timing]) -> str:
    median = statistics.median(timing.on_time for timing in timings.values())
    body = [[name, _milliseconds(timing.on_time)] for name, timing in timings.items()]
    body += [["", ""], ["median", _milliseconds(median)]]
    if yardsticks := [timing.yardstick for timing in timings.values() if timing.yardstick]:
        llc = statistics.median(yardsticks)
        body += [["llc --version", _milliseconds(llc)], ["median / llc", _ratio(median / llc)]]
    headers = [workload, "JIT time, ms"]
    return str(tabulate(body, headers, colalign=["left", "right"], disable_numparse=True))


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
        ("same" if timing.same_answers else "DIFFER") if timing.off else "",
    ]


def _cells(timing: Timing) -> list[str]:
    later = _ratio(timing.speedup)
    if timing.interval:
        low, high = timing.interval
        later = f"{timing.speedup:.3f}x ({low:.3f}-{high:.3f})"
    return [
        _milliseconds(timing.off_time),
        _milliseconds(timing.on_time),
        _ratio(timing.first_speedup),
        later,
        "same" if timing.same_answers else "DIFFER",
    ]


def _milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:.{1 if seconds >= 0.01 else 3}f}"


def _ratio(speedup: float | None) -> str:
    return "" if speedup is None else f"{speedup:.2f}x"

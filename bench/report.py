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
    timings = list(timings)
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

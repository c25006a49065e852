"""Results as a bar chart."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure

from bench.model import WorkloadResults
from bench.report import counts, summarise


def write_chart(path: Path, title: str, results: Mapping[str, WorkloadResults]) -> None:
    """A panel for each workload, with a bar for later runs and a mark for the first."""
    results = {
        workload: compared
        for workload, providers in results.items()
        if (compared := _with_speedups(providers))
    }
    if not results:
        return
    heights = [
        1 + 0.16 * sum(len(timings) for timings in providers.values())
        for providers in results.values()
    ]
    figure = Figure(figsize=(10, sum(heights) + 0.5), layout="constrained")
    figure.suptitle(f"Speed-up over jit = off (bar: later runs, mark: first run)\n{title}")
    panels = figure.subplots(len(results), squeeze=False, height_ratios=heights)[:, 0]

    for panel, (workload, providers) in zip(panels, results.items(), strict=True):
        thickness = 0.8 / len(providers)
        # A query may have failed under one provider only.
        names = list(dict.fromkeys(name for timings in providers.values() for name in timings))
        for index, (provider, timings) in enumerate(providers.items()):
            places = [names.index(name) - 0.4 + (index + 0.5) * thickness for name in timings]
            label = f"{provider}, geomean {summarise(timings.values())['geomean']['later']:.2f}x"
            panel.barh(places, [t.speedup for t in timings.values()], thickness, label=label)
            firsts = [t.first_speedup or float("nan") for t in timings.values()]
            panel.plot(firsts, places, "k|")
        panel.set_yticks(range(len(names)), names, fontsize="small", parse_math=False)
        panel.set_ylim(len(names) - 0.5, -0.5)
        panel.axvline(1, color="grey", linewidth=0.8)
        panel.set_title(workload, loc="left", parse_math=False)
        panel.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    figure.savefig(path)


def write_summary(path: Path, title: str, results: Mapping[str, WorkloadResults]) -> None:
    """A pair of bars for each workload under its first provider: the two geometric means.

    shop comes first, as the nearest to what an application sends.
    """
    means = {
        workload: summarise(next(iter(compared.values())).values())["geomean"]
        for workload in sorted(results, key=lambda name: name != "shop")
        if (compared := _with_speedups(results[workload]))
    }
    if not means:
        return
    figure = Figure(figsize=(7.5, 1 + 0.4 * len(means)), layout="constrained")
    panel = figure.subplots()
    for shift, run, label in [(-0.2, "later", "once compiled"), (0.2, "first", "first run")]:
        places = [row + shift for row in range(len(means))]
        speedups = [mean[run] or float("nan") for mean in means.values()]
        panel.bar_label(panel.barh(places, speedups, 0.4, label=label), fmt="%.1fx", padding=2)
    panel.set_yticks(range(len(means)), list(means))
    panel.invert_yaxis()
    panel.margins(x=0.08)
    panel.axvline(1, color="grey", linewidth=0.8)
    panel.set_title(f"Speed-up over jit = off, {title.partition(' (')[0]}", loc="left")
    panel.legend(frameon=False)
    figure.savefig(path)


def _with_speedups(providers: WorkloadResults) -> WorkloadResults:
    return {
        provider: compared
        for provider, timings in providers.items()
        if (compared := {name: timing for name, timing in timings.items() if counts(timing)})
    }

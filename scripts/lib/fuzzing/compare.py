"""Runs a range of shapes, and shrinks those that fail."""

from collections.abc import Sequence
from pathlib import Path

from fuzzing import queries, runner, shrinker
from fuzzing.draft import Focus
from fuzzing.totals import Totals
from harness import Cluster


def compare(
    cluster: Cluster,
    seeds: Sequence[int],
    sets: int,
    out: Path,
    shrink_seconds: float,
    focus: Focus = None,
) -> Totals:
    totals = Totals()
    for seed in seeds:
        shape, trials = queries.generate(seed, sets, focus)
        result = runner.run(cluster, shape, trials)
        totals.add(trials, result)
        if failure := result.failure:
            path = out / f"{focus or 'seed'}-{seed}.sql"
            print(
                f"seed {seed}: {failure.kind}; shrinking it to {path}\n{failure.detail}", flush=True
            )
            out.mkdir(parents=True, exist_ok=True)
            path.write_text(shrinker.reproduction(cluster, shape, trials, failure, shrink_seconds))
            totals.scripts.append(path)
        if totals.counts["shapes"] % 100 == 0:
            print(f"{totals.counts['shapes']} of {len(seeds)} shapes", flush=True)
    return totals

"""Runs a range of shapes, shrinks those that fail, and counts what was compared."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from fuzzing import queries, runner, shrinker
from harness import Cluster


@dataclass
class Totals:
    counts: Counter[str] = field(default_factory=Counter)
    errors: Counter[str] = field(default_factory=Counter)
    sites: Counter[str] = field(default_factory=Counter)
    scripts: list[Path] = field(default_factory=list)

    def add(self, shape: queries.Shape, result: runner.Result) -> None:
        self.counts.update(
            {
                "shapes": 1,
                "shapes in which a kernel took rows": bool(result.sites),
                "shapes with no order of rows": not shape.ordered,
                "shapes whose data was refused": bool(result.refused),
                "comparisons": result.comparisons,
                "comparisons of rows": result.with_rows,
                "comparisons of errors": len(result.errors),
                "comparisons with notices": result.with_notices,
            }
        )
        self.errors.update(result.errors)
        self.sites.update(result.sites)

    def __str__(self) -> str:
        lines = [f"{name}: {count:d}" for name, count in self.counts.items()]
        lines += [f"errors of SQLSTATE {state}: {n}" for state, n in self.errors.most_common()]
        lines += [f"shapes with rows at '{site}': {n}" for site, n in self.sites.most_common()]
        return "\n".join([*lines, f"failures: {len(self.scripts)}"])


def compare(cluster: Cluster, seeds: range, sets: int, out: Path, shrink_seconds: float) -> Totals:
    totals = Totals()
    for seed in seeds:
        shape, trials = queries.generate(seed, sets)
        result = runner.run(cluster, shape, trials)
        totals.add(shape, result)
        if failure := result.failure:
            path = out / f"seed-{seed}.sql"
            print(
                f"seed {seed}: {failure.kind}; shrinking it to {path}\n{failure.detail}", flush=True
            )
            out.mkdir(parents=True, exist_ok=True)
            path.write_text(shrinker.reproduction(cluster, shape, trials, failure, shrink_seconds))
            totals.scripts.append(path)
        if totals.counts["shapes"] % 100 == 0:
            print(f"{totals.counts['shapes']} of {len(seeds)} shapes", flush=True)
    return totals

"""The speed-up and the peak memory of GROUP BY, from one group to one for each row."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from matplotlib.figure import Figure
from tabulate import tabulate

from bench import data, peak
from bench.options import for_groups
from harness import Cluster, cli

_GROUPED = "select k, sum(amount) s, count(*) c from grouped group by k"

#: Under OFFSET, groups must come in the server's order, which takes a second table to find.
_QUERIES = {
    "hidden": f"select count(*), max(s), max(c) from ({_GROUPED}) g",
    "seen": f"select count(*), max(s), max(c) from ({_GROUPED} offset 0 limit 1e9) g",
}
_WORK_MEMS = ("4MB", "64MB")


@dataclass(frozen=True)
class _Point:
    groups: int
    work_mem: str
    order: str
    off_seconds: float
    on_seconds: float
    off_megabytes: float
    on_megabytes: float

    @property
    def speedup(self) -> float:
        return self.off_seconds / self.on_seconds


def main() -> int:
    options = for_groups()
    options.output.parent.mkdir(parents=True, exist_ok=True)
    shuffled = data.table("shuffled", options.rows)
    with peak.serving(options, shuffled) as cluster:
        points = [
            point
            for groups in _group_counts(options.rows)
            for point in _measure(cluster, shuffled.schema, groups, options.repeats)
        ]
    headings = ["groups", "work_mem", "order", "off, s", "on, s", "off, MB", "on, MB", "speed-up"]
    print(tabulate([[*vars(p).values(), p.speedup] for p in points], headings, floatfmt=".2f"))
    _write_chart(options.output, points, options.rows)
    return 0


def _group_counts(rows: int) -> list[int]:
    """Closer together where tables outgrow caches and limits."""
    counts = [1, 10, 100, 1000, *(step * 10**power for power in range(4, 10) for step in (1, 3))]
    return [*(count for count in counts if count < rows), rows]


def _measure(cluster: Cluster, schema: str, groups: int, repeats: int) -> Iterator[_Point]:
    """The best of the times, and the greatest of the peaks."""
    cli.say(f"{groups:,} groups")
    with cluster.connect(options=f"-c search_path={schema} -c jit=off") as session:
        session.execute("drop table if exists grouped")
        session.execute(f"create table grouped as select n % {groups} k, amount from shuffled")
        session.execute("vacuum (freeze, analyze) grouped")
        session.execute("checkpoint")
        session.execute("select public.pg_prewarm('grouped')")
    for work_mem, order in product(_WORK_MEMS, _QUERIES):
        options = f"-c search_path={schema} -c work_mem={work_mem}"
        with cluster.connect(options=f"{options} -c specjit.mode=eager") as session:
            session.execute(_QUERIES[order])
        pairs = [peak.run_both(cluster, _QUERIES[order], options) for _ in range(repeats)]
        sides = list(zip(*pairs, strict=True))
        yield _Point(
            groups,
            work_mem,
            order,
            *(min(run.seconds for run in side) for side in sides),
            *(max(run.megabytes for run in side) for side in sides),
        )


def _write_chart(path: Path, points: list[_Point], rows: int) -> None:
    figure = Figure(figsize=(9, 6), layout="constrained")
    figure.suptitle(f"GROUP BY over {rows:,} rows")
    panels = figure.subplots(2, len(_WORK_MEMS), sharex=True)
    for (speed, memory), work_mem in zip(panels.T, _WORK_MEMS, strict=True):
        for order in _QUERIES:
            line = [p for p in points if (p.work_mem, p.order) == (work_mem, order)]
            groups = [p.groups for p in line]
            speed.semilogx(groups, [p.speedup for p in line], marker=".", label=f"order {order}")
            memory.plot(groups, [p.on_megabytes for p in line], marker=".", label=f"order {order}")
        memory.plot(groups, [p.off_megabytes for p in line], "k--", label="jit = off")
        speed.axhline(1, color="grey", linewidth=0.8)
        speed.set(title=f"work_mem = {work_mem}", ylabel="Speed-up over jit = off", ylim=(0, None))
        memory.set(xlabel="Groups", ylabel="Peak memory, MB", ylim=(0, None))
        memory.legend(frameon=False)
    figure.savefig(path)


if __name__ == "__main__":
    cli.run_main("bench/groups", main)

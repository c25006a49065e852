"""The time and the peak memory of large aggregates, with jit off and on."""

from tabulate import tabulate

from bench import data, peak
from bench.options import for_memory
from harness import cli

_QUERIES = {
    "sum and max, by date": "select booked, sum(amount), max(amount) from events group by 1",
    "count(distinct)": "select count(distinct visitor) from events",
    "in 100 groups": "select site, count(distinct visitor) from events group by 1",
    "in 100,000 groups": "select shop, count(distinct visitor) from events group by 1",
}


def main() -> int:
    options = for_memory()
    events = data.table("events", options.rows)
    lines = []
    with peak.serving(options, events) as cluster:
        for name, sql in _QUERIES.items():
            off, on = peak.run_both(cluster, sql, f"-c search_path={events.schema}")
            lines.append([name, off.seconds, off.megabytes, on.seconds, on.megabytes])
    print(tabulate(lines, ["", "off, s", "off, MB", "on, s", "on, MB"], floatfmt=".2f"))
    return 0


if __name__ == "__main__":
    cli.run_main("bench/memory", main)

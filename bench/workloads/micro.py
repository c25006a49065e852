"""Workloads that each exercise one specialisation, on the tables in bench/tables."""

from bench.data import table
from bench.model import Dataset, PgbenchRun, Query, Size, Workload


def numeric(size: Size) -> Workload:
    aggregates = {name: f"{name}(amount)" for name in ("max", "min", "sum", "avg", "variance")}
    aggregates["all"] = ", ".join(aggregates.values())
    shapes = {
        "plain": "select {} from {}",
        "where": "select {} from {} where booked > '2025-01-01'",
        "group": "select booked, {} from {} group by booked",
        "both": "select booked, {} from {} where booked > '2025-01-01' group by booked",
    }
    return Workload(
        "numeric",
        [
            Query(
                f"{ledger} {name} {shape}", sql.format(calls, ledger), (table(ledger, size.rows),)
            )
            for ledger in ("ledger9", "ledger18", "ledger38")
            for name, calls in aggregates.items()
            for shape, sql in shapes.items()
        ],
    )


def scans(size: Size) -> Workload:
    ints, mixed = (table("ints15", size.rows),), (table("mixed60", size.rows),)
    skip_all = f"limit 1 offset {size.rows}"
    return Workload(
        "scans",
        [
            Query("no qual", f"select * from ints15 {skip_all}", ints),
            Query("first column", f"select * from ints15 where a > 0 {skip_all}", ints),
            Query("last column", f"select * from ints15 where o > 0 {skip_all}", ints),
            Query("selective", "select a, h from ints15 where o % 1000 = 7 and b > 10", ints),
            Query("wide", "select count(*) from mixed60 where c59 = 3 and c58 > 50", mixed),
        ],
        preload=True,
    )


def btree(size: Size) -> Workload:
    queries = {
        key: f"select count(*) from probes join keyed using ({key})"
        for key in ("k_int", "k_numeric", "k_uuid", "k_text", "k_high, k_low")
    }
    queries["heap fetch"] = "select max(k.k_low) from probes join keyed k using (k_int)"
    return Workload(
        "btree",
        [Query(name, sql, (table("keyed", size.rows),)) for name, sql in queries.items()],
        {"enable_hashjoin": "off", "enable_mergejoin": "off", "enable_memoize": "off"},
    )


def distinct(size: Size) -> Workload:
    queries = {
        "many values": "select count(distinct visitor) from visits",
        "few values": "select count(distinct page) from visits",
        "both": "select count(distinct visitor), count(distinct page), count(*) from visits",
        "grouped": "select site, count(distinct visitor) from visits group by site",
    }
    return Workload(
        "distinct",
        [Query(name, sql, (table("visits", size.rows),)) for name, sql in queries.items()],
    )


def copy(size: Size) -> Workload:
    return Workload(
        "copy",
        [
            Query(
                f"{name} {form}",
                f"copy {name} to '/dev/null' (format {form})",
                (table(name, size.rows),),
                copy_out=f"copy {name} to stdout (format {form})",
            )
            for name in ("uuid_arrays", "ledger18", "mixed60")
            for form in ("text", "csv", "binary")
        ],
        preload=True,
    )


def pgbench(size: Size) -> Workload:
    """Transactions of a row or two, with JIT asked for on each."""
    scale = max(1, size.rows // 100_000)
    tables = Dataset(f"pgbench_{scale}", command=("pgbench", "--initialize", f"--scale={scale}"))
    return Workload(
        "pgbench",
        [
            PgbenchRun(f"{name} {mode}", (f"--builtin={script}", f"--protocol={mode}"), (tables,))
            for name, script in {"select-only": "select-only", "read-write": "tpcb-like"}.items()
            for mode in ("simple", "prepared")
        ],
        {"jit_above_cost": 0},
        preload=True,
    )

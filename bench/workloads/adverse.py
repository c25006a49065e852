"""Queries on which a kernel that is already compiled could lose to the server.

Each is here because a fast path has a weak spot on such data. The aim is 0.95x or better.
"""

from collections.abc import Iterable
from itertools import islice, permutations, product

from bench.model import Dataset, Query, Size, Workload
from harness.cli import ROOT

_TABLES = (Dataset("adverse", (ROOT / "bench" / "tables" / "adverse.sql").read_text()),)

_FUNCTIONS = {
    "lower, not ASCII": "lower(russian)",
    "substring, not ASCII": "substr(russian, 5, 9)",
    "ILIKE, not ASCII": "russian ilike '%a%'",
    "a regex, not ASCII": "russian ~ '[0-9]{6}'",
    "a regex with very many states": "word ~ '[a-f].{12}[0-4]x'",
    "a pattern for each row": "word like pattern",
    "casts of exponents": "exponent::numeric",
    "times in the year 3000": "date_trunc('day', distant at time zone 'Europe/Berlin')",
    "long divisors": "n / long",
    "tiny floats to numerics": "tiny::numeric",
    "to_jsonb of tiny floats": "to_jsonb(tiny)",
}


_ORDERS = {
    "sorted integers": "id",
    "reversed integers": "id desc",
    "nearly sorted integers": "nearly",
    "equal integers": "same",
    "few integers": "bucket",
    "an integer and a float": "bucket, measure",
    "a few strings and a float": "left(padded, 4), measure",
    "a key that drifts": "id / 2, measure",
    "long numerics": "wide desc",
    "sorted strings": 'padded collate "en-x-icu"',
    "sorted strings under libc": 'padded collate "C.utf8"',
    "a long prefix": 'prefixed collate "C"',
    "a long prefix under ICU": 'prefixed collate "en-x-icu"',
    "a long prefix under libc": 'prefixed collate "C.utf8"',
    "a prefix that is not ASCII": 'russian collate "ru-x-icu"',
}

_WINDOWS = {
    "a partition for each row": "sum(bucket) over (partition by id)",
    "one partition that spills": "count(*) over ()",
    "an integer and a float": "rank() over (partition by bucket order by measure)",
    "NaN in the frame": "avg(sometimes_nan) over (rows 9 preceding)",
    "a scale that keeps leaving": "sum(scaled) over (rows 3 preceding)",
    "squares that do not fit": "stddev(wide) over (rows 9 preceding)",
    "a moving sum of floats": "sum(measure) over (rows 19 preceding)",
    "a lag that jumps about": "lag(id, bucket % 8) over ()",
    "a frame of two strings": "max(russian) over (rows 1 preceding)",
}


def _sorts() -> dict[str, str]:
    """Each order in memory, past work_mem, and for its first rows."""
    sorts = {
        "in memory": "select id from orderly where id <= 20000 order by {} offset 20000",
        "spilling": "select id from orderly order by {} offset 300000",
        "the first 100": "select id from orderly order by {} limit 100",
    }
    return {
        f"{order}, {name}": sql.format(keys)
        for (order, keys), (name, sql) in product(_ORDERS.items(), sorts.items())
    }


def _listed(numbers: Iterable[int]) -> str:
    return ", ".join(map(str, numbers))


def _repeated(statements: str, times: int, before: str = "") -> str:
    """In PL/pgSQL, which plans each statement once."""
    return f"""
        do $$ declare answer numeric; words text[]; ids int[]; begin
            {before} for i in 1..{times} loop {statements} end loop;
        end $$"""


def _many_shapes(count: int) -> str:
    shapes = product(permutations(range(8), 2), (">", "<", ">=", "<="), (">", "<", ">=", "<="))
    statements = " ".join(
        f"select count(*) into answer from shapes where c{a} {first} 50 and c{b} {second} 20;"
        for (a, b), first, second in islice(shapes, count)
    )
    return _repeated(statements, 5)


def _queries() -> dict[str, str]:
    distinct = "select count(distinct {}) from ascending"
    strings = ("code", "token", "number", "login")
    accounts = _listed(4000000000000000 + n * 499 for n in range(1, 1001))
    arms = " ".join(f"when g = {n} then amount * {n}" for n in range(60))
    fractions = ", ".join(str(n / 100) for n in range(101))
    fill = "for i in 1..1000000 loop {}[i] := {}; end loop;"
    matching = "select count(*) from history where note ~ '[a-f]{2}.*[0-9]{3}' and "
    return {
        **{
            f"distinct, {column}": distinct.format(column)
            for column in ("serial", "made", "countdown", "scattered", *strings)
        },
        "IN, external values": "select count(*) from external where body in ('', 'n/a')",
        "IN, compressed values": """
            select count(*) from compressed where body in ('', 'n/a', 'none', 'null', '-', '?')""",
        "IN, long values": "select count(*) from notes where body in ('', 'n/a', 'no', '-', '?')",
        "IN, 1,000 numerics": f"select count(*) from accounts where number in ({accounts})",
        "hand-back after roots": """
            select count(*) from loans where g < 4 and sqrt(a / b) * ln(c / d) > -1""",
        "hand-back after divisions": """
            select count(*) from loans where g < 4 and (a / b) * (c / d) > 0.01""",
        "infinities after a regex": f"{matching} valid_to - interval '1 day' > '2020-01-05'",
        "NaNs after a regex": f"{matching} rate * 2 > 100",
        "rare hand-backs of long rows": """
            select count(*) from rarely_long
            where length(replace(note, 'a', 'bb')) > 5 and rate * 2 > 0""",
        "variance of pairs": "select k, variance(amount) from pairs group by k",
        "sum of pairs, one too long": "select k, sum(mixed) from pairs group by k",
        **{
            f"COPY {column} as {form}": f"copy marked ({column}) to '/dev/null' (format {form})"
            for column, form in product(("tabs", "quotes"), ("text", "csv"))
        },
        "product of (38,18)": "select sum(p18 * q18) from wide",
        "product of (38,18), grouped": "select k, sum(p18 * q18) from wide group by k",
        "product of (65,30)": "select sum(p30 * q30) from wide",
        "large variable": _repeated(
            "select count(*) into answer from small where g < cardinality(words);",
            60,
            fill.format("words", "'v' || i"),
        ),
        "large list, never reached": _repeated(
            "select count(*) into answer from small where case when g < 0 then id = any (ids) end;",
            60,
            fill.format("ids", "i"),
        ),
        "long CASE, 530 rows": _repeated(
            f"select sum(case {arms} end) into answer from few;", 1000
        ),
        "300 shapes": _many_shapes(300),
        "long group keys": """
            select count(*) from (select distinct body from pages join visits on page = id) s""",
        "strided group keys": "select count(n) from (select count(*) n from strided group by k) s",
        "group keys in high bits": """
            select count(n) from (select count(*) n from high_bits group by k) s""",
        "unique jsonb keys, in order": "select body from documents group by body offset 30000",
        "unique compressed keys": "select body from compressed group by body offset 1000000",
        "unique keys, already sorted": """
            select count(*) from (select distinct serial, made from ascending order by 1, 2) s""",
        "DISTINCT ON, a late tie": """
            select count(*), sum(serial) from (
                select distinct on (scattered & 4095) serial from ascending
                order by scattered & 4095, (serial < 998000)::int * scattered) s""",
        "101 percentiles of small groups": f"""
            select count(p) from (
                select percentile_disc(array[{fractions}]) within group (order by n desc)
                from documents group by k) s (p)""",
        **{
            name: f"select count({expression}) from phrases"
            for name, expression in _FUNCTIONS.items()
        },
        **{f"sorting {name}": sql for name, sql in _sorts().items()},
        **{
            f"a window with {name}": f"select max(w) from (select {call} as w from orderly) s"
            for name, call in _WINDOWS.items()
        },
        "sorting for percentiles of floats": """
            select bucket, percentile_cont(0.5) within group (order by measure) from orderly
            group by 1""",
        "sorting three rows, 20,000 times": """
            select sum((select v from (values (s.id % 7), (3), (5)) t (v) order by v limit 1))
            from small s where id < 20000""",
        "the start of long strings": "select max(left(body, 9)) from external",
        "a list in 300 partitions": f"""
            select count(*) filter (where v in ({_listed(range(3, 60001, 3))})) from parts""",
        "first of many entries": """
            select count((select queue from tickets where queue = s.id % 600 limit 1))
            from small s""",
        "first of many rows": """
            select count((select title from tickets where queue >= s.id % 300
                          order by queue limit 1))
            from small s""",
        "probes by numerics that tie": """
            select count((select 1 from tickets b where b.number = a.number limit 1))
            from tickets a where id < 100000""",
        "probes for one row in four": """
            select count((select b.id from tickets b where b.title = a.title))
            from tickets a where id % 4 = 0""",
        "the first pattern matches": """
            select count(*) from tickets
            where exists (select from patterns where upper(title) ilike pattern)""",
        "a small bitmap, 20,000 times": """
            select sum((select sum(t.id) from tickets t where number = s.id or title = s.id::text))
            from small s where id < 20000""",
        "a subplan hashed for each 530 rows": """
            select sum((select count(*) from few
                        where amount not in (select n / 7.0 + s.id from generate_series(1, 500) n)))
            from small s where id < 500""",
    }


def adverse(_: Size) -> Workload:
    """jit_above_cost = 0 stands for plans whose cost is overestimated."""
    return Workload(
        "adverse",
        [
            Query(name, sql, _TABLES, precompiled=True, least_speedup=0.95)
            for name, sql in _queries().items()
        ],
        {"jit_above_cost": 0, "work_mem": "4MB", "plan_cache_mode": "force_generic_plan"},
        preload=True,
        specjit_only=True,
    )

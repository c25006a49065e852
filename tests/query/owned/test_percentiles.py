"""Percentiles and mode, which are selected from a store of values with no sort."""

import pytest

from distinct_support import TABLE
from memory_support import WATCH, peaks
from support import FINDS_GROUPS, PRESORT, TRANSITION, select, values

FRACTIONS = "array[0, 0.001, null, 0.25, 0.5, 0.5, 0.3333, 0.999, 1]"
TYPES = {
    "int2": "0 1 -1 32767 -32768",
    "int8": "0 1 -1 9223372036854775807 -9223372036854775808",
    "oid": "0 1 4294967295",
    "date": "2000-01-01 1999-12-31 infinity -infinity",
    "timestamptz": "2000-01-01 00:00+00|2000-01-01 02:00+01|infinity",
    "float4": "0 NaN Infinity -Infinity 1 -1 1e-40 0.1",
    "float8": "0 NaN -NaN Infinity -Infinity 1 -1 1e-310 0.1",
    "numeric(19, 2)": "0 -1.25 NaN 95e15 96e15 -95e15 92233720368547758.07 -92233720368547758.08",
}


@pytest.fixture(autouse=True)
def table(db):
    db.execute(TABLE)


def of(function, order):
    return f"{function} within group (order by {order})"


def check(db, aggregates, source="t"):
    """With no groups, with few, and with many."""
    __tracebackhide__ = True
    for keys in ("", "group by n % 3", "group by n / 4"):
        sql = select(aggregates, f"{source} {keys}")
        db.check(sql, FINDS_GROUPS, has="collect_ranked", handed_back=0, ordered=True)


@pytest.mark.parametrize("direction", ["", "desc"])
@pytest.mark.parametrize("name", TYPES)
def test_each_type_has_its_own_order(db, name, direction):
    db.execute(f"""
        create table typed as select n, v::{name} from {values(name, TYPES[name])} as listed,
            generate_series(1, 40) n where hashint4(n) % 3 <> hashtext(v::text) % 3 or v is null
    """)
    check(db, [of(f"percentile_disc({FRACTIONS})", f"v {direction}")], "typed")


@pytest.mark.parametrize("work_mem", ["4MB", "64kB"])
def test_interpolation(db, work_mem):
    db.require_unfused()
    db.set("work_mem", work_mem)
    check(
        db,
        [
            of(f"percentile_cont({FRACTIONS})", "v::float8"),
            of("percentile_cont(0.37)", "v::float8"),
            of("percentile_disc(0.37)", "v::float8"),
            of("percentile_cont('{{0.1,0.2},{0.9,null}}'::float8[])", "n::float8 desc"),
            of("percentile_disc(0.5)", "m") + " filter (where g > 2)",
        ],
    )


@pytest.mark.parametrize(
    "value",
    ["n", "-n", "n % 2", "hashint4(n)", "case when n % 500 = 0 then n::int8 << 45 else n end"],
)
def test_values_past_work_mem(db, value):
    db.execute(f"""
        create table big as select n, {value} as v from generate_series(1, 40000) n;
        analyze big; set work_mem = '64kB'
    """)
    check(db, [of(f"percentile_disc({FRACTIONS})", "v")], "big")


def test_a_zero_keeps_the_sign_that_the_sort_gives_it(db):
    db.require_unfused()
    db.execute("create table zeros as select n, (n % 3 - 1) * 0::float8 v from t where n < 200")
    for keys in ("", "group by n % 2"):
        aggregates = [of(f"percentile_disc({FRACTIONS})", "v"), of("percentile_cont(0.4)", "v")]
        db.check(
            select(aggregates, f"zeros {keys}"), TRANSITION, has="collect_ranked", handed_back=0
        )


@pytest.mark.parametrize("work_mem", ["4MB", "64kB"])
@pytest.mark.parametrize("order", ["v", "v desc", "s", "s desc", "m", "n"])
def test_mode_takes_the_first_of_the_most_frequent(db, order, work_mem):
    db.set("work_mem", work_mem)
    sql = f"select g, {of('mode()', order)} from t group by g"
    db.check(sql, PRESORT, has="advance", handed_back=0, ordered=True)
    db.compare(f"select {of('mode()', order)} from t")


def test_a_nan_keeps_its_bits(db):
    for nan in ("'NaN'", "'Infinity'::float8 * n - 'Infinity'"):
        value = f"case when n % 2 = 0 then {nan} else n::float8 end"
        sql = f"select float8send({of('percentile_disc(1)', value)}) from t"
        db.check(sql, TRANSITION, has="collect_ranked", handed_back=6000)


def test_wider_numerics_are_left_to_the_server(db):
    sql = f"select {of('percentile_disc(0.5)', 'm::numeric(20, 2)')} from t"
    db.check(sql, TRANSITION, has="advance", lacks="collect_ranked", handed_back=0)


def test_a_query_that_ends_before_its_values_are_used(db):
    db.set("work_mem", "64kB")
    median = of("percentile_disc(0.5)", "(95e17 + n)::numeric(19)")
    sql = f"select {median}, string_agg('', '') from t group by rollup (n / 1000) limit 4"
    assert len(db.compare(sql, ordered=True)) == 4


def test_no_values(db):
    aggregates = [of(call, "v") for call in ("mode()", "percentile_disc(0.5)")]
    sql = select([*aggregates, of(f"percentile_disc({FRACTIONS})", "v")], "t where v is null")
    assert db.compare(sql) == [(None, None, None)]


@pytest.mark.parametrize("fraction", ["1.5", "'NaN'::float8", "array[0.5, -1]"])
def test_a_fraction_that_is_out_of_range(db, fraction):
    db.compare(f"select {of(f'percentile_disc({fraction})', 'v')} from t", error="22003")


def test_a_fraction_that_varies_is_left_to_the_server(db):
    sql = f"select {of('percentile_disc(g / 7.0)', 'v')} from t group by g"
    db.check(sql, TRANSITION, has="advance", lacks="collect_ranked", handed_back=0, ordered=True)


@pytest.mark.parametrize("grouping", ["", "group by n % 10"])
@pytest.mark.parametrize("call", ["mode()", "percentile_disc(0.5)"])
def test_memory_and_files(db, call, grouping):
    db.execute(f"""
        create table big as select n, hashint4(n) as v from generate_series(1, 150000) n;
        analyze big; {WATCH}
    """)
    sql = f"select {of(call, 'v')} from big where {{}} {grouping}"
    db.assert_spills_no_sooner(sql.format("n < 30000"))
    db.execute("set work_mem = '1MB'; reset temp_file_limit")
    stock, ours = peaks(db, sql.format("case when n % 5000 = 0 then watch() else true end"))
    assert ours <= stock * 1.25

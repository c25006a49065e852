"""Each window function and aggregate over each kind of frame, on seeded data."""

import random

import pytest

from support import shared_schema
from window_support import check, frames, over

SPREADS = ("var_samp", "var_pop", "stddev_samp", "stddev_pop")
TOTALS = ("sum", "avg", *SPREADS)

# "odd" has what an accumulator cannot hold, far enough apart that frames pass in and out of it.
TABLE = """
    select setseed(0.25);
    create type mood as enum ('sad', 'calm', 'glad');
    create function pick(choices text) returns text language sql as $$
        select (string_to_array(choices, '|', 'null'))
            [1 + floor(random() * cardinality(string_to_array(choices, '|')))]
    $$;
    create table t as select n, pick('1|1|1|2|2|null')::int p,
        nullif(floor(random() * 30), 7)::int k, pick('0|1|2|-1|-3|9|null')::int step,
        pick('32767|-32768|0|5|-7|null')::int2 i2,
        pick('2147483647|-2147483648|0|12|99|null')::int4 i4,
        pick('9223372036854775807|-9223372036854775808|3|-40|1000000|null')::int8 i8,
        nullif(round((random() * 200 - 100)::numeric, 2), 0)::numeric(9, 2) cents,
        round((random() * 2e4 - 1e4)::numeric, pick('0|0|0|1|2|2|5|9|null')::int) mixed,
        case when n % 41 = 0 then repeat('12', 5000)::numeric
            when n % 13 = 0 then pick('NaN|Infinity|-Infinity|1e45|1e-45|9e37|1e-30')::numeric
            else pick('1|2.50|-3.125|700|0.0|null')::numeric end odd,
        pick('1|1.0|1.00|2|2.000|-0.0|0|null')::numeric tied,
        pick('0|-0|0|-0|1.5|NaN|null')::float4 f4, pick('0|-0|-1|NaN|Infinity|null')::float8 f8,
        random() * 1e3 x, nullif(floor(random() * 9), 0) / 7 y,
        pick('t|t|t|f|null')::bool b, pick('1|4000000000|7|null')::oid o,
        pick('sad|calm|glad|null')::mood e, pick('2020-01-31|1999-01-01|infinity|null')::date d,
        pick('00:00|12:30|24:00|null')::time tm,
        pick('2020-01-31 10:00|-infinity|1970-01-01|null')::timestamp ts,
        pick('2020-01-31 10:00+02|infinity|1970-01-01|null')::timestamptz tz,
        pick('1 mon|30 days|720 hours|1 day|24 hours|null')::interval span,
        case when n % 37 = 0 then repeat('z', 9000) else pick('a|b|ab||é|null') end s,
        pick('a|a |a  |b|b |null')::bpchar c, pick('x|y|xy|null')::varchar(5) v
    from generate_series(1, 130) n;
    insert into t (n, p, k) values (0, 3, 1);
    analyze t
"""

CALLS = {
    "ranks": [
        *(
            f"{name}()"
            for name in ["row_number", "rank", "dense_rank", "percent_rank", "cume_dist"]
        ),
        *("ntile(7)", "ntile(500)", "ntile(nullif(abs(step), 0))"),
    ],
    "values": [
        *("lag(s)", "lead(odd)", "lag(n, 3, -1)", "lead(n, -2)", "lag(n, null)", "lead(n, 0)"),
        *("lag(s, step, v)", "lead(span, step)", "lag(n, -2147483648)", "lead(n, 2147483647)"),
        *("first_value(n)", "last_value(n)", "first_value(s)", "last_value(odd)"),
    ],
    "last value alone": ["last_value(n)"],
    "integers": [
        *("count(*)", "count(i2)", "bit_xor(i4)", "sum(i8) filter (where b)"),
        *(f"{name}({column})" for name in TOTALS for column in ("i2", "i4", "i8")),
    ],
    "numerics": [f"{name}({column})" for name in TOTALS for column in ("cents", "mixed")],
    "odd numerics": [f"{name}(odd)" for name in ("sum", "avg", "var_samp", "min", "max")],
    "extremes": [
        f"{name}({column})"
        for name in ("min", "max")
        for column in [
            "i2",
            "i4",
            "i8",
            "tied",
            "f4",
            "f8",
            "o",
            "e",
            "d",
            "tm",
            "ts",
            "tz",
            "span",
            "s",
            "c",
            "v",
        ]
    ],
    "others": [
        *(f"{name}(x)" for name in TOTALS),
        *("sum(f4)", "avg(f8)", "corr(x, y)", "regr_slope(y, x)", "regr_count(x, y)"),
        *("string_agg(v, c)", "array_agg(i2)", "json_agg(tied)", "jsonb_object_agg(n, b)"),
        *("bool_and(b)", "bool_or(b)", "sum(span)", "avg(span)", "max(array[i2])"),
        *("max(x) filter (where b)", "sum(mixed) filter (where b)", "count(*) filter (where b)"),
    ],
}


@pytest.fixture(scope="module")
def schema(shared_cluster):
    with shared_schema(shared_cluster, "window_properties", TABLE):
        yield "window_properties"


@pytest.fixture(autouse=True)
def table(db, schema):
    db.execute(f"set search_path = {db.schema}, {schema}, public")


@pytest.mark.parametrize("mode", ["rows", "range", "groups"])
@pytest.mark.parametrize("calls", CALLS)
def test_every_frame(db, calls, mode):
    chance = random.Random(f"{calls} {mode}")
    every = frames(mode, lambda: chance.choice([0, 1, 1, 2, 3, 5, 200]))
    for frame in every[::4] if calls == "ranks" else every:
        partition = chance.choice(["", "partition by p", "partition by p"])
        order = f"{chance.choice(['asc', 'desc'])} nulls {chance.choice(['first', 'last'])}"
        check(db, over(CALLS[calls], "t", f"{partition} order by k {order} {frame}"))


@pytest.mark.parametrize("window", ["", "partition by p", "range current row", "rows 2 preceding"])
def test_no_order(db, window):
    check(db, over(CALLS["ranks"] + CALLS["values"] + CALLS["numerics"], "t", window))


def test_keys_of_each_type(db):
    for keys in ("i2 tied f4 b", "i8 odd", "f8 o e", "d tm span", "ts tz c", "s v", "md5(v)::uuid"):
        columns = ", ".join(keys.split())
        for window in (f"partition by {columns}", f"order by {columns}"):
            check(db, over(["rank()", "count(*)"], "t", window))


@pytest.mark.parametrize(
    ("key", "offset"),
    [
        ("i8", "9223372036854775807"),
        ("odd", "2.5"),
        ("f8", "'Infinity'"),
        ("x", "20.5"),
        ("d", "'1 year'"),
        ("span", "'29 days'"),
        # Such an offset can put a preceding start after the current row.
        ("date '2021-02-20' + k", "'1 mon -29 days'"),
    ],
)
def test_ranges_of_each_type(db, key, offset):
    calls = ["count(*)", "min(n)", "first_value(n)", "last_value(n)"]
    for number, frame in enumerate(frames("range", lambda: offset)):
        if offset in frame:
            check(db, over(calls, "t", f"order by {key} {'desc' * (number % 2)} {frame}"))


@pytest.mark.parametrize("odd", ["NaN", "1e45", "1e-45"])
def test_a_variance_goes_on_after_a_value_that_does_not_fit(db, odd):
    value = f"case when n = 5 then '{odd}' else cents end"
    source = f"(select n, {value} as v from t where n < 30 offset 0) s"
    for frame in ("3 preceding", "unbounded preceding"):
        check(db, over([f"{name}(v)" for name in TOTALS], source, f"order by n rows {frame}"))


def test_without_accumulators(db):
    db.set("specjit.enable_numeric", False)
    check(db, over(CALLS["integers"] + CALLS["numerics"], "t", "order by n rows 3 preceding"))


def test_collated_ties(db):
    db.require_icu()
    db.execute("""
        create collation blind (provider = icu, locale = 'und-u-ks-level1', deterministic = false);
        create table words as
        select n, (array['a', 'A', 'á', 'b', 'B'])[1 + n * n % 7 % 5] collate blind as s from t
    """)
    for window in ("order by n rows 3 preceding", "order by s", "partition by s"):
        check(db, over(["min(s)", "max(s)", "max(s::bpchar)", "rank()"], "words", window))

"""Packed numerics: the cases that are known to be hard."""

import pytest

from support import PARALLEL, PROJECTION, QUAL, TRANSITION, comparisons, pairs, select, values

pytestmark = pytest.mark.usefixtures("batching")

AGGREGATES = [
    f"{name}(v)" for name in ("count", "sum", "avg", "min", "max", "var_pop", "stddev_samp")
]
ODD = f"""0 0.000 1 1.0 1.00 -1 0.5 -0.5 9999.9999 10000 1e-38 1e-39 1e-70 1e37 1e38 1e300
    {2**63 - 1} {-(2**63)} {2**127 - 1} {-(2**127)} {2**127} NaN Infinity -Infinity"""


def test_stored_values_are_compared_in_place(db):
    source = values("numeric", ODD)
    db.execute(f"create table t as {pairs(source, source)}")
    tests = [test for other in ("b", "1.000", "'NaN'", "1e300") for test in comparisons("a", other)]
    db.check(select(tests, "t"), PROJECTION, handed_back=0, has="packed_compare", lacks="call")


def test_arithmetic_at_the_limits(db):
    source = values("numeric", ODD)
    db.check_each(
        ["a + b", "a - b", "a * b", "-a", "abs(a)", "a + 0 < b", "round(a, 1)", "trunc(a, -1)"],
        pairs(source, source),
        has="fixed_unpack fixed_pack fixed_add fixed_multiply fixed_negate fixed_abs fixed_compare"
        " fixed_round fixed_constant",
        handed_back=3000,
    )


def test_casts(db):
    halves = [
        f"{sign}{2**bits - step}.{tenths}"
        for sign in "+-"
        for bits in (15, 31, 63)
        for step in (0, 1)
        for tenths in (49, 5)
    ]
    targets = ["int2", "int4", "int8", "numeric(4,2)", "numeric(2,-2)", "numeric(2,4)"]
    raised = db.check_each(
        [f"v::{target}" for target in (*targets, "numeric(38,0)", "int8::numeric * 1.5")],
        values("numeric", f"{ODD} {' '.join(halves)} 99.994 99.995 -99.995 9949 9950 0.00995"),
        has="fixed_to_int fixed_limit int_to_fixed",
        handed_back=20,
    )
    assert raised == {"22003", "0A000"}


def test_toasted_values(db):
    db.execute("""
        create table t (v numeric, w numeric); alter table t alter w set storage external;
        insert into t select x::numeric, x::numeric from unnest(array['1', repeat('7', 9000),
            '-' || repeat('7', 9000), repeat('7', 8999) || '8', repeat('1', 300), '2.5']) x
    """)
    db.check(
        "select v = w, v < 5, w > 1e200, w in (1, 2.5), v + w from t",
        PROJECTION,
        has="packed_compare fixed_add",
        handed_back=4,
    )
    db.check(
        "select v = w, v < 5, w > 1e200, w in (1, 2.5) from t",
        PROJECTION,
        has="packed_compare packed_in_list",
        handed_back=0,
    )
    db.check(
        "select min(v), max(w), sum(v), avg(w) from t",
        TRANSITION,
        has="packed_extreme fixed_sum",
        handed_back=4,
    )


def test_choices_keep_each_branchs_scale(db):
    db.execute("""
        create table t (a numeric(6,2), b numeric(9,4));
        insert into t values (1, 2), (2, 2), (null, 3), (4, null), (0, 0), (-1, 5)
    """)
    choices = ["case when a > 1 then a * 2 else 0 end", "coalesce(a + 1, b, 0)", "nullif(a + 0, b)"]
    choices += ["case when a > 1 then a else b end", "coalesce(-a, 'NaN')", "nullif(1.0, a)"]
    db.check(
        select([*choices, *(f"{choice} + 1" for choice in choices)], "t"),
        PROJECTION,
        has="case coalesce fixed_add",
        handed_back=1,
    )
    totals = [f"{name}({choice})" for name in ("sum", "min") for choice in choices]
    db.check(select(totals, "t"), TRANSITION, has="case fixed_sum fixed_extreme", handed_back=1)


def test_which_of_equal_values_is_kept(db):
    db.load("t", "g int, v numeric", [(1, "1.0"), (1, "1.00"), (2, "1.00"), (2, "1.0")])
    rows = db.check(
        "select min(v), max(v), min(v + 0) from t group by g",
        TRANSITION,
        has="packed_extreme",
        handed_back=0,
    )
    assert rows == [("1.0",) * 3, ("1.00",) * 3]


def test_odd_values_in_every_order(db):
    source = values("numeric", f"0 1.0 -1.00 1e-38 1e-70 {2**127 - 1} -9e37 1e60 NaN Inf -Inf")
    db.execute(f"""
        create table t as select g, unnest(items) as v from (
            select row_number() over () as g, array[a.v, b.v, c.v] as items
            from {source} a, {source} b, {source} c) x
    """)
    db.check(
        select(["g", *AGGREGATES], "t group by g"),
        TRANSITION,
        has="fixed_sum packed_extreme",
        handed_back=12**3 * 2,
    )


@pytest.mark.parametrize(
    ("type_name", "value", "all_fast"),
    [
        ("numeric(18,2)", "h * 1234.57", True),
        ("numeric(38,2)", "h * 4.6e26 + 0.01", True),
        ("numeric(9,-3)", "h * 100.0", True),
        ("numeric", "round(h / 7.0, n % 9)", True),
        ("int8", "h * 4294967295", True),
        ("numeric(12,2)", "case when n % 500 = 0 then 'NaN' else h / 100.0 end", False),
        ("numeric", "case when n % 97 = 0 then 1e-38 * h else 7e28 * abs(h) end", False),
    ],
)
def test_every_strategy(db, type_name, value, all_fast):
    db.execute(f"""
        create table t as select n, n % 13 as g, n % 1500 as many, ({value})::{type_name} as v
        from generate_series(1, 5000) n, lateral (select nullif(hashint4(n), hashint4(7)) as h) x;
        analyze t
    """)
    # A sum that has met a NaN, or a value of another order, may hand back the rest of its group.
    proof = {"ran": TRANSITION, "has": "fixed_sum", "handed_back": 0 if all_fast else 2500}
    grouped = select(["g", *AGGREGATES], "t group by g")
    db.check(select(AGGREGATES, "t"), lacks="advance", **proof)
    db.check(grouped, **proof)
    db.check(select(["n", *AGGREGATES], "t where n < 300 group by n"), **proof)
    with db.rolled_back():
        db.set("enable_hashagg", "off")
        db.check(grouped, **proof)
    with db.rolled_back():
        db.execute("set work_mem = 64; set enable_sort = off")
        spilled = select(["many", *AGGREGATES], "t group by many")
        assert "Disk Usage" in db.plan(spilled, "analyze")
        db.check(spilled, **proof)
    db.execute(PARALLEL)
    assert "Partial" in db.plan(grouped)
    db.check(grouped, **proof)


def test_partial_aggregates_of_partitions(db):
    db.execute("""
        create table t (k int, v numeric) partition by list (k);
        create table a partition of t for values in (0);
        create table b partition of t for values in (1);
        create table empty partition of t default;
        insert into t select i % 2, round(i * 9e30, i % 5) from generate_series(-900, 2000) i;
        insert into t values (0, 1e80), (1, null);
        analyze t; set enable_partitionwise_aggregate = on
    """)
    sql = select(AGGREGATES, "t")
    assert "Partial" in db.plan(sql)
    db.check(sql, TRANSITION, has="fixed_sum", handed_back=150)


def test_the_pricing_formula_stays_inline(db):
    db.execute("""
        create table t as select (i * 13.37)::numeric(15,2) as price,
            (i % 11 / 100.0)::numeric(15,2) as discount, (i % 9 / 100.0)::numeric(15,2) as tax
        from generate_series(1, 2000) i
    """)
    db.check(
        "select sum(price * (1 - discount) * (1 + tax)), max(price) from t where price > 10",
        (QUAL, TRANSITION),
        handed_back=0,
        has="fixed_sum fixed_extreme",
        lacks="fixed_pack call advance",
    )


def test_window_aggregates(db):
    db.execute("""
        create table t as select i, round(i / 7.0, i % 4) as v from generate_series(1, 200) i;
        update t set v = 'NaN' where i = 50
    """)
    moving = [f"{call} over (order by i rows 3 preceding)" for call in AGGREGATES]
    db.check(select(["v + 1", *moving], "t where v > 1"), QUAL, has="packed_compare", handed_back=0)
    db.check(
        "select sum(sum(v)) over (order by i % 5) from t group by i % 5",
        TRANSITION,
        has="fixed_sum",
        handed_back=1,
    )


def test_a_kernel_retires_on_data_that_is_mostly_nan(db):
    db.execute("""
        create table t as select i % 10 as g,
            (case when i % 10 = 0 then i else 'NaN'::numeric end)::numeric(9,2) as v
        from generate_series(1, 20000) i
    """)
    for sql, sites in {
        "select v + 1 from t": PROJECTION,
        "select g, count(*), sum(v), max(v) from t group by g": TRANSITION,
    }.items():
        db.check(sql, sites, has="fixed_unpack", handed_back=(1, 5000))
        retired = [entry for entry in db.explain(sql) if "retired" in (entry.reason or "")]
        assert retired
        assert all(entry.rows < 5000 for entry in retired)


def test_the_later_of_equal_extremes_is_kept(db):
    db.load("t", "g int, v numeric", [(1, "1.0"), (1, "1.00"), (2, "1.00"), (2, "1.0")])
    rows = db.check(
        "select g, min(v), max(v) from t group by g",
        TRANSITION,
        has="packed_extreme",
        handed_back=0,
    )
    assert rows == [("1", "1.00", "1.00"), ("2", "1.0", "1.0")]

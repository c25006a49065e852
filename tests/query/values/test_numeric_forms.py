"""Numerics come out in the form that the server gives them, and long products are left to it."""

import pytest

from support import PARALLEL, TRANSITION


@pytest.mark.parametrize("declared", ["numeric(12, 2)", "numeric"])
@pytest.mark.parametrize("grouping", ["", "group by g"])
def test_the_size_of_a_least_or_greatest_value(db, batching, declared, grouping):
    db.execute(f"""
        create table t (g int, v {declared});
        insert into t values (1, null), (1, 5), (2, 1), (2, 2), (3, 2), (3, 1), (4, 7), (4, 7),
                             (5, 0), (5, null), (6, null), (6, 3), (6, 9), (6, 1)
    """)
    extremes = ("min(v)", "max(v)", "max(v) filter (where g = 1)")
    sizes = ", ".join(f"pg_column_size({extreme})" for extreme in extremes)
    has = "packed_extreme" if declared == "numeric" else "fixed_extreme"
    db.check(f"select {sizes} from t {grouping}", TRANSITION, has=has, handed_back=0)


def test_a_toasted_extreme_is_detoasted_by_a_comparison(db):
    db.execute("""
        create table t as select g, repeat('1234', 2000)::numeric * n as v
        from (values (1, null), (1, 1), (2, 2), (2, 1)) as listed (g, n)
    """)
    sql = "select g, pg_column_size(max(v)), pg_column_size(min(v)) from t group by g"
    db.check(sql, TRANSITION, has="packed_extreme", handed_back=0)


@pytest.mark.parametrize("declared", ["numeric(38, 18)", "numeric(65, 30)"])
def test_a_product_that_would_seldom_fit_is_made_at_full_length(db, declared):
    db.execute(f"""
        create table t as select n % 5 as g, (n % 1000 * 0.25)::{declared} as p,
                                 (n % 777 * 1.5)::{declared} as q
        from generate_series(1, 3000) n
    """)
    sql = "select g, sum(p * q), avg(p * q - p), max(p * q * 2) from t group by g"
    db.check(
        sql, TRANSITION, has="product_pack call", lacks="fixed_multiply fixed_sum", handed_back=0
    )


UNFIT = """
    create table t as
    select g, case when r = g % 5 then (array['NaN', '1e-40', '1e60'])[g % 3 + 1]
                   when r <> 7 then (g * r / 8.0)::numeric(9, 3)::text end::numeric as v
    from generate_series(0, 9) r, generate_series(1, 3000) g;
    analyze t
"""


@pytest.mark.parametrize("plan", ["set enable_sort = off", "set enable_hashagg = off", PARALLEL])
def test_many_groups_with_an_input_that_does_not_fit(db, plan):
    db.execute(f"{UNFIT}; {plan}")
    db.check(
        "select g, sum(v), avg(v), variance(v) from t group by g",
        TRANSITION,
        has="fixed_sum",
        handed_back=30000,
    )


def test_such_groups_take_no_more_memory_than_the_servers(db):
    db.execute("""
        create table t as select i, (i + 0.5)::numeric(70, 40) as v from generate_series(1, 9000) i;
        analyze t; set enable_sort = off; set specjit.enable_batching = off
    """)
    db.assert_spills_no_sooner("select count(s) from (select sum(v) as s from t group by i) x")

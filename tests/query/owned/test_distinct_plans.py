"""DISTINCT aggregates in each shape of plan, rescanned, and across a change of tier."""

import pytest

from distinct_support import ROWS, TABLE, counting
from support import PRESORT, TRANSITION, select

GROUPED = "select g, count(distinct v), count(*) from t group by g"
REWOUND = "set enable_material = off; set enable_memoize = off"


@pytest.fixture(autouse=True)
def table(db):
    db.execute(TABLE)


def test_the_sort_is_bypassed(db, plain):
    assert ("Sort" in db.plan("select count(distinct v) from t")) == db.presorts()
    db.check("select count(distinct v) from t", plain, has="collect_member", handed_back=0)
    db.check(GROUPED, PRESORT, has="collect_member find_group", handed_back=0, ordered=True)
    assert db.site(GROUPED, PRESORT).rows == ROWS
    db.set("work_mem", "256kB")
    assert "Disk" not in db.plan(GROUPED, "analyze")


def test_beside_ordinary_aggregates(db, plain):
    db.execute("insert into t values (1, 1, 1, 'x', 'NaN')")
    aggregates = ["count(distinct v)", "count(distinct s)", "count(s)", "sum(v)", "avg(n)"]
    aggregates += ["min(v)", "max(m)", "sum(m) filter (where v > 0)", "stddev(m)", "bool_or(v = 0)"]
    db.check(select(aggregates, "t"), plain, has="collect_member fixed_sum", handed_back=1)
    db.check(
        select(["g", *aggregates], "t group by g"),
        PRESORT,
        has="evaluate collect_member fixed_sum",
        handed_back=1,
        ordered=True,
    )


@pytest.mark.parametrize("other", ["sum(1 / n::float8)", "string_agg(s, '')", "max(n::text)"])
def test_beside_an_aggregate_that_must_wait_for_the_sort(db, other):
    sql = f"select g, count(distinct v), count(distinct n), {other} from t group by g"
    db.check(sql, TRANSITION, has="collect_member", handed_back=0, ordered=True)
    db.assert_declined(sql, PRESORT, "an aggregate")


@pytest.mark.parametrize("order", ["g desc", "g nulls first", "s desc, g", "n"])
def test_groups_keep_their_order(db, order):
    db.set("work_mem", "64MB")  # enough for every group's set
    keys = ", ".join(key.split()[0] for key in order.split(", "))
    sql = f"select {keys}, count(distinct v), count(*) from t group by {keys} order by {order}"
    db.check(sql, PRESORT, has="collect_member find_group", handed_back=0, ordered=True)


def test_keys_that_are_equal_with_different_bits(db):
    sql = "select count(distinct v), count(*) from t group by round(g, n % 3)"
    db.check(sql, TRANSITION, has=counting(db), handed_back=0, ordered=True)
    assert "can differ" in db.site(sql, PRESORT).reason


def test_groups_from_an_index(db):
    db.execute("create index on t (g); set enable_sort = off; set enable_incremental_sort = off")
    if db.presorts():
        db.set("enable_presorted_aggregate", False)
    sql = "select g, count(distinct v), sum(distinct v), count(distinct s) from t group by g"
    assert "Sort" not in db.plan(sql)
    db.check(sql, TRANSITION, has="collect_member", handed_back=0, ordered=True)


def test_a_sort_over_a_join(db):
    sql = "select a.g, count(distinct b.s), sum(a.v) from t a left join t b on b.n = a.v group by 1"
    db.check(sql, PRESORT, has="collect_member int_sum", handed_back=0, ordered=True)


def test_an_error_belongs_to_its_group(db):
    db.compile_every_site()
    sql = "select g, count(distinct v), sum(n / (g - 5)) from t group by g order by g"
    # The rows of group 5 are handed back to the sort, and the first of them fails above it.
    db.check(
        f"{sql} limit 2",
        PRESORT,
        has="collect_member int_divide",
        handed_back=(ROWS // 7 - 1, ROWS // 7),
        ordered=True,
    )
    db.check(
        sql,
        (PRESORT, TRANSITION),
        has="collect_member int_divide",
        handed_back=ROWS // 7 + 1,
        error="22012",
    )


def test_rescans_with_new_input(db, plain):
    inner = "select count(distinct v) as c, sum(distinct v), count(*) from t where n % 9 < x"
    outer = "select * from unnest('{5,0,1,9}'::int[]) as x, lateral"
    db.check(
        f"{outer} ({inner}) as s",
        plain,
        has="member_repeats",
        handed_back=3 * 501,
        ordered=True,
    )
    db.check(
        f"{outer} ({inner} group by g limit 3) as s",
        PRESORT,
        has="member_repeats",
        handed_back=3 * 7 * 501,
        ordered=True,
    )


@pytest.mark.parametrize("work_mem", ["4MB", "64kB"])
def test_a_rewound_sort(db, work_mem):
    db.execute(REWOUND)
    db.set("work_mem", work_mem)
    inner = "select count(distinct s), sum(distinct v), sum(m), avg(v) from"
    inner += " (select s || n as s, g, v, m from t offset 0) as t group by g"
    sql = f"select * from generate_series(1, 3) left join ({inner}) as s on true"
    db.check(sql, TRANSITION, has="fixed_sum", handed_back=0, ordered=True)
    db.assert_declined(sql, PRESORT, "may be read again")


def test_a_rewound_sort_under_a_changed_parameter(db):
    db.execute(REWOUND)
    inner = "select count(distinct v) filter (where v > x) as c, sum(v + x) as d from t group by g"
    db.check(
        f"""
        select x, (
            select array[sum(c), sum(d)] from generate_series(1, 2) left join ({inner}) as s on true
        ) from unnest('{{100,400,0}}'::int[]) as x
    """,
        TRANSITION,
        has=f"{counting(db)} parameter",
        handed_back=0,
    )


def test_a_change_of_tier_within_a_group(db, plain):
    """With its kernel loaded, an adaptive query still starts in the interpreter."""
    aggregates = "count(distinct v), sum(distinct v), count(distinct s), sum(m)"
    # A sum's new values go to the sort: v has 501, in each of seven groups.
    for tail, site, firsts in (("", plain, 520), ("group by g", PRESORT, 7 * 520)):
        sql = f"select {aggregates} from t {tail}"
        db.set("specjit.mode", "eager")
        db.check(sql, site, has="collect_member", handed_back=firsts)
        db.set("specjit.mode", "adaptive")
        db.check(sql, site, has="collect_member", handed_back=firsts, ordered=True)
        assert 0 < db.site(sql, site).rows < ROWS - 100


def test_the_switch(db):
    db.set("specjit.enable_distinct", False)
    db.check(
        GROUPED,
        TRANSITION,
        has="advance count",
        lacks="collect_member",
        handed_back=0,
        ordered=True,
    )
    assert "enable_distinct is off" in db.site(GROUPED, PRESORT).reason


def test_padded_group_keys_are_one_group(db):
    db.execute("""
        create table padded as
        select (i % 5 || repeat(' ', i % 3))::bpchar as g, i % 40 as v
        from generate_series(1, 3000) i
    """)
    sql = "select g::text, count(distinct v), count(*) from padded group by padded.g"
    assert len(db.check(sql, TRANSITION, has=counting(db), handed_back=0, ordered=True)) == 5
    db.assert_declined(sql, PRESORT, "can differ")


@pytest.mark.parametrize("aggregate", ["count(distinct v)", "count(*)"])
def test_a_parents_key_is_not_unique_among_its_children(db, aggregate):
    db.execute("""
        create table parent (n int primary key, s text, v int);
        create table child () inherits (parent);
        insert into parent select n, 'p', v from t; insert into child select n, 'c', n from t;
        insert into child select n, 'd', n from t;
        analyze parent, child; set enable_hashagg = off; set enable_indexscan = off
    """)
    sql = f"select n, s, {aggregate} from parent group by n"
    db.check_declined(sql, PRESORT, "can differ among rows that tie", ordered=True)


def test_keys_that_come_round_in_turn_are_not_taken_for_unique_ones(db):
    db.execute("""
        create table turns as select n % 10000 as g, n % 7 as v from generate_series(1, 120000) n;
        analyze turns; set work_mem = '16MB'
    """)
    sql = "select g, count(distinct v) from turns group by g"
    db.check(sql, PRESORT, has="collect_member", handed_back=0, ordered=True)
    assert db.site(sql, PRESORT).rows == 120000

"""Hashed and sorted aggregates whose groups a kernel finds, above nodes that are not scans."""

import re

import pytest

from support import FUSED, GROUPING, PARALLEL, values

ROWS = 3000


def unfused(query):
    """A node for a set-returning function keeps the aggregate from being fused with a scan."""
    return f"(select *, generate_series(1, 1) from ({query} limit 1000000) as t) as t"


SOURCE = unfused("select * from t")
SUMS = f"select g, count(*), sum(i), sum(n), max(s), sum(i::float8) from {SOURCE} group by g"


@pytest.fixture(autouse=True)
def table(db):
    db.execute(f"""
        create table t as select i, nullif(i % 6, 3) as g, 'row ' || i % 11 as s,
            (i / 100.0)::numeric(10, 2) as n
        from generate_series(1, {ROWS}) as i;
        analyze t
    """)


@pytest.fixture(params=["HashAggregate", "GroupAggregate"])
def strategy(request, db):
    db.set("enable_sort" if request.param == "HashAggregate" else "enable_hashagg", False)
    return request.param


def check(db, sql, has, handed_back=0, **options):
    """A kernel finds the groups, and runs the transitions that `has` names."""
    __tracebackhide__ = True
    finding = "find_group" if "HashAggregate" in db.plan(sql) else "key_continues"
    return db.check(
        sql, GROUPING, has=f"{finding} {has}", handed_back=handed_back, ordered=True, **options
    )


def test_the_kernel_takes_the_rows(db, strategy):
    assert strategy in db.plan(SUMS)
    check(db, SUMS, has="fixed_sum")
    assert db.site(SUMS, GROUPING).rows == ROWS


@pytest.mark.parametrize(
    "source",
    [
        "(select a.i, b.g, a.s from t as a left join t as b on a.i = b.i * 2) as t",
        "(select i, i % 5 as g, 'x' || i % 3 as s from generate_series(1, 500) as i) as t",
        unfused("select i, g, s from t union all select -i, g + 1, s || '' from t order by 1"),
    ],
    ids=["join", "function", "append"],
)
def test_children(db, strategy, source):
    check(
        db,
        f"select s, g, count(*), sum(i) filter (where i > 9) from {source} group by s, g",
        has="int_sum",
    )


def test_keys_that_are_equal_with_other_bytes(db, strategy):
    db.execute(f"""
        create table k as select n.v as n, f.v as f, c.v as c, d.v as d, copy
        from {values("numeric", "1 1.0 1.00 NaN")} as n, {values("float8", "0 -0 NaN")} as f,
            (values ('a'::bpchar), ('a  '), ('')) as c (v),
            {values("interval", "1 day|24 hours")} as d, generate_series(1, 5) as copy
    """)
    source = unfused("select * from k")
    check(
        db,
        f"select n, f, c, d, count(*), sum(copy) from {source} group by n, f, c, d",
        has="int_sum",
    )


def test_toasted_keys(db, strategy):
    db.execute("""
        create table k (i int, s text);
        insert into k select i, repeat(chr(97 + i % 3), case when i % 5 = 0 then 9000 else 9 end)
        from generate_series(1, 60) as i;
        alter table k alter s set storage external;
        insert into k select i, s || '' from k
    """)
    sql = f"select md5(s), count(*), sum(i) from {unfused('select * from k')} group by s"
    assert len(check(db, sql, has="int_sum", handed_back=24)) == 6


def test_transitions_that_depend_on_order(db, strategy):
    aggregates = "string_agg(s, ','), array_agg(i), sum(1 / i::float8), avg(n)"
    check(
        db,
        f"select g, {aggregates} from {SOURCE} group by g having sum(i) > 750000",
        has="string_append array_collect float_sum",
    )


def test_distinct_and_ordered_aggregates(db):
    db.set("specjit.enable_distinct", False)
    aggregates = "count(distinct s), array_agg(i order by i desc), sum(distinct i % 13), sum(i)"
    check(db, f"select g, {aggregates} from {SOURCE} group by g", has="advance")


def test_sets_above_an_index(db):
    db.execute("create index on t (g); set enable_sort = off")
    if db.presorts():
        db.set("enable_presorted_aggregate", False)
    db.check(
        "select g, count(distinct s), count(distinct i % 13), sum(i) from t group by g",
        FUSED,
        has="key_continues collect_member",
        handed_back=0,
        ordered=True,
    )


@pytest.mark.parametrize("count", [7, 14])
@pytest.mark.parametrize("fused", [False, True])
def test_groups_that_just_fill_the_servers_table(db, count, fused):
    """It grows at the next look-up, which changes the order of the groups."""
    db.execute(
        f"create table k as select i % {count} as g from t; analyze k; set enable_sort = off"
    )
    sql = f"select g, count(*) from {'k' if fused else unfused('select * from k')} group by g"
    db.check(sql, FUSED if fused else GROUPING, has="find_group count", handed_back=0, ordered=True)


def test_no_aggregates(db):
    db.set("enable_sort", False)
    assert len(check(db, f"select distinct g, s from {SOURCE}", has="kept")) == 66


def test_a_later_transition_hands_back(db, strategy):
    source = unfused("select g, i, case when i % 50 = 0 then 'NaN' else n end as n from t")
    sql = f"select g, count(*), sum(n::numeric(10, 2) * 2), sum(i) from {source} group by g"
    # A NaN that starts a group is the server's anyway.
    check(db, sql, has="count fixed_sum", handed_back=(ROWS // 50 - 6, ROWS // 50))


def test_errors_and_calls_come_in_order(db, strategy):
    db.execute("""
        create function loud(x int) returns int language plpgsql
        as $$ begin raise notice '%', x; return x; end $$
    """)
    sql = f"select g, sum(loud(i)), sum(1 / (i - 100)), max(loud(-i)) from {SOURCE} group by g"
    check(db, sql, has="call int_divide", handed_back=1, error="22012")


@pytest.mark.parametrize(
    "inner",
    [
        f"select g, sum(i) from {unfused('select * from t where i % 4 <= o')} group by g",
        f"select g, sum(i + o) from {SOURCE} group by g",
        f"select g, sum(i) from {SOURCE} group by g having sum(i) > o",
    ],
    ids=["new rows", "new arguments", "same groups"],
)
@pytest.mark.parametrize("limit", ["all", "1"])
def test_rescans(db, strategy, inner, limit):
    check(
        db,
        f"select * from generate_series(0, 3) as o, lateral ({inner} limit {limit}) as l",
        has="int_sum",
    )


def test_a_rescan_starts_with_the_last_key(db, strategy):
    source = unfused("select 'k' || i / 9999 as k, i from t where i < o * 9")
    inner = f"select k, sum(i) from {source} group by k"
    check(db, f"select * from generate_series(0, 3) as o, lateral ({inner}) as l", has="int_sum")


def test_sorted_groups_of_one_row_retire_the_kernel(db):
    db.set("enable_hashagg", False)
    sql = f"select i, count(*) from {unfused('select generate_series(1, 20000) as i')} group by i"
    check(db, sql, has="count")
    assert "retired" in db.site(sql, GROUPING).reason


def test_a_cursor_with_other_queries_between_fetches(db, strategy):
    expected = db.outcome(SUMS, jit=False, ordered=True).rows
    before = db.counter("rows")
    with db.rolled_back():
        db.execute(f"declare groups scroll cursor for {SUMS}")
        for row in expected:
            assert db.rows("fetch groups") == [row]
            assert db.rows(SUMS) == expected
        assert db.rows("fetch backward all groups") == expected[-2::-1]
    assert db.counter("rows") - before > ROWS * len(expected)


def test_explain_analyze_counts(db, strategy):
    sql = f"explain (analyze, timing off, summary off, costs off) {SUMS} having sum(n) > 7500"
    off, on = (
        re.findall(r"rows=[\d.]+ loops=\d+|Filter: \d+", str(db.outcome(sql, jit=jit).rows))
        for jit in (False, True)
    )
    assert off and sorted(on) == sorted(off)


def test_partial_aggregates(db, strategy):
    db.execute(PARALLEL)
    sql = "select a.g, count(*), sum(b.n) from t as a join t as b using (i) group by 1 order by 1"
    assert f"Partial {strategy}" in db.plan(sql)
    db.check(sql, GROUPING, has="fixed_sum", handed_back=0, ordered=True)


def test_the_kernel_starts_in_the_middle_of_a_group(db, strategy):
    check(db, SUMS, has="fixed_sum")
    db.set("specjit.mode", "adaptive")
    check(db, SUMS, has="fixed_sum")
    assert db.site(SUMS, GROUPING).rows < ROWS


def test_the_setting(db):
    db.set("specjit.enable_batching", False)
    assert db.site(SUMS, GROUPING).reason == "specjit.enable_batching is off"

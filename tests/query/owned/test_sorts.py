"""Sorts as the ends of pipelines, and as nodes of a plan. Ties keep their order."""

import pytest

from sort_support import check_sort, methods
from support import COMPARE, FORM, JOIN, PARALLEL, SCAN

ROWS = 3000

#: Every key has ties, and the computed column makes the scan return values rather than tuples.
SORTED = "select s, g, n, i + 1 from t order by s, g desc, n nulls first"


@pytest.fixture(autouse=True)
def table(db):
    db.execute(f"""
        create table t as select i, nullif(i % 7 - 3, 2) as g,
            nullif('a long prefix ' || i % 11, 'a long prefix 4') collate "C" as s,
            round(nullif(i % 5, 0), i % 3) as n
        from generate_series(1, {ROWS}) as i;
        analyze t
    """)


def check(db, sql, handed_back=0):
    """A kernel forms the tuples, and gives them to the sorter."""
    __tracebackhide__ = True
    return db.check(sql, FORM, has="form put intake_add", handed_back=handed_back, ordered=True)


def check_top(db, sql, sites=FORM, handed_back=0):
    __tracebackhide__ = True
    return db.check(sql, sites, has="contend beats_cutoff", handed_back=handed_back, ordered=True)


def test_the_kernel_and_the_library_take_the_rows(db):
    check(db, SORTED)
    assert db.site(SORTED, FORM).rows == db.site(SORTED, COMPARE).rows == ROWS


def test_a_kernel_feeds_the_servers_sort_for_other_keys(db):
    check(db, "select s, g, n, i + 1 from t order by g, array[n]")


@pytest.mark.parametrize("key", ["g", "n", "s", "g::float8"])
def test_rows_that_lose_to_the_cutoff_do_not_reach_the_sorter(db, key):
    for order in ("", "desc", "desc nulls last", "nulls first"):
        sql = f"select {key}, i + 1 from t order by 1 {order} limit 30"
        check_top(db, sql)
        assert db.site(sql, COMPARE).rows < ROWS


def test_a_row_that_ties_with_the_cutoff_can_win(db):
    check_top(db, "select g, i + 1 from t order by 1, 2 desc limit 30")


def test_a_row_that_loses_still_raises_its_error(db):
    sql = "select i, 1 / (i - 2000) from t order by i limit 5"
    db.check(sql, FORM, has="int_divide contend", handed_back=1, error="22012")


def test_a_row_that_loses_still_makes_its_calls(db):
    db.execute("""
        create function noted(i int) returns int stable cost 1 language plpgsql
        as $$ begin if i % 500 = 0 then raise notice '%', i; end if; return i; end $$
    """)
    check_sort(db, "select i, noted(i) from t order by i limit 5")


@pytest.mark.parametrize("interval", [0, 3, 7])
def test_the_first_rows_of_a_join_with_several_matches(db, interval):
    db.execute("""
        create table u as select i % 7 - 3 as g, i * 5 % 11 as w from generate_series(1, 28) as i;
        analyze u
    """)
    db.set("specjit.debug_hand_back_interval", interval)
    sql = "select (i * w + w) % 211, i, w from t join u using (g) order by 1 limit 150"
    check_top(db, sql, (JOIN, FORM), handed_back=(1, 8 * ROWS) if interval else 0)


@pytest.mark.parametrize("interval", [0, 5])
def test_a_kernel_feeds_an_incremental_sort(db, interval):
    db.execute("create index on t (g); set enable_sort = off")
    db.set("specjit.debug_hand_back_interval", interval)
    # From 19 the node is the server's if its ties can be seen.
    order = "g, n, i" if db.cluster.installation.major >= 19 else "g, n"
    db.execute("alter table t add primary key (i)")
    for limit in ("all", 20, 500):
        sql = f"select g, n, i + 1 from t order by {order} limit {limit}"
        assert "Incremental Sort" in db.plan(sql)
        check(db, sql, handed_back=ROWS // 4 if interval else 20)
        assert db.counts(sql, jit=True) == db.counts(sql, jit=False)


@pytest.mark.parametrize(
    ("work_mem", "limit", "method"),
    [("4MB", "all", "quicksort"), ("4MB", "500", "top-N"), ("64kB", "all", "external")],
)
def test_methods(db, work_mem, limit, method):
    db.set("work_mem", work_mem)
    sql = f"{SORTED} limit {limit}"
    check(db, sql)
    assert method in methods(db, sql, False)[0]
    assert methods(db, sql, True) == methods(db, sql, False)
    assert db.counts(sql, jit=True) == db.counts(sql, jit=False)


@pytest.mark.parametrize("count", [8, 9, 64, 65])
def test_null_bitmaps(db, count):
    types = ("int2", "int8", "text", "int4", "numeric")
    columns = [f"nullif(i % 70, {n})::{types[n % 5]}" for n in range(count)]
    sql = f"select {', '.join(columns)} from t where i < 150 order by {count}, 1"
    if count > 64:
        db.check(sql, SCAN, has="int_modulo", handed_back=0, ordered=True)
        assert "too many" in db.site(sql, FORM).reason
    else:
        check(db, sql)


def test_lengths_around_each_limit(db):
    lengths = "generate_series(0, 140) union all select generate_series(2010, 2060)"
    sql = f"""
        select i % 2 = 0, repeat('x', i), i::int8, 'n'::name, repeat('y', i % 3), '1 2'::oidvector,
            pg_column_size(repeat('x', i))
        from (select {lengths}) as lengths (i) order by 1, 5
    """
    sizes = f"select *, pg_column_size(b) from ({sql} offset 0) as sorted (a, b)"
    check(db, sizes, handed_back=(1, 51))


@pytest.mark.parametrize("storage", ["extended", "external"])
def test_toasted_values(db, storage):
    db.execute(f"""
        create table k (i int, s text collate "C", n numeric);
        alter table k alter s set storage {storage}, alter n set storage {storage};
        insert into k select i, repeat('x', i % 2 * 9000) || i % 3,
            (repeat('1', i / 2 % 2 * 9000) || i % 5)::numeric
        from generate_series(1, 120) as i
    """)
    check(
        db,
        "select md5(s), md5(n::text), j from (select s, n, -i as j from k order by s, n) as k",
        handed_back=90 if storage == "external" else 0,
    )


def test_expanded_values(db):
    db.execute("""
        create function pair(x int) returns int[] language plpgsql
        as $$ declare a int[] := array[x]; begin a[2] := -x; return a; end $$
    """)
    sql = "select g, case when i % 3 = 0 then pair(i % 4) else '{1}' end from t order by 1, 2"
    check(db, sql, handed_back=ROWS // 3)


def test_stored_tuples_that_lack_the_last_columns(db):
    db.execute("""
        alter table t add late int, add later text;
        insert into t select i, g, s, n, i % 3, 'x' || i % 2 from t where i % 4 = 0
    """)
    sql = "select * from t order by g, late, later desc"
    check_sort(db, sql)
    check_sort(db, f"{sql} limit 50")


def test_children_with_both_kinds_of_rows(db):
    db.execute("create table u (extra int) inherits (t); insert into u select *, 0 from t")
    check(db, "select * from t order by s, g")


@pytest.mark.parametrize("work_mem", ["4MB", "64kB"])
def test_a_scrolling_cursor(db, work_mem):
    db.set("work_mem", work_mem)
    expected = db.outcome(SORTED, jit=False, ordered=True).rows
    before = db.counter("rows")
    with db.rolled_back():
        db.execute(f"declare plain no scroll cursor for {SORTED}")
        db.execute(f"declare scrolling scroll cursor for {SORTED}")
        assert db.rows("fetch 100 plain") == expected[:100]
        scrolled = db.rows("fetch all scrolling")
        assert db.rows("fetch backward all scrolling") == scrolled[::-1]
        assert db.rows("fetch all plain") == expected[100:]
    assert db.counter("rows") - before >= 2 * ROWS
    with db.rolled_back():
        db.execute(f"set local jit = off; declare scrolling scroll cursor for {SORTED}")
        assert db.rows("fetch all scrolling") == scrolled


def test_rescans_with_other_rows_and_bounds(db):
    inner = "select s, g, i + o from t where i % 4 <= o order by s, g limit nullif(o * 9, 18)"
    check(db, f"select * from generate_series(0, 4) as o, lateral ({inner}) as l")


def test_a_merge_join_marks_and_restores(db):
    db.execute("set enable_hashjoin = off; set enable_nestloop = off; set enable_material = off")
    sql = "select a.i, b.i from t as a join t as b using (s, g) where a.i < 200 and b.i < 400"
    assert "Merge Join" in db.plan(sql)
    check(db, sql)


def test_an_error_in_the_input(db):
    db.check(
        "select s, g, 1 / (i - 2000) from t order by s, g",
        (SCAN, FORM),
        has="int_divide form",
        handed_back=1,
        error="22012",
    )
    check(db, SORTED)


@pytest.mark.parametrize("limit", ["all", "20"])
def test_sorts_in_workers(db, limit):
    db.execute(PARALLEL)
    sql = f"{SORTED}, 4 limit {limit}"
    assert "Gather Merge" in db.plan(sql)
    db.check(sql, FORM, has="form", handed_back=0, ordered=True)


@pytest.mark.parametrize("limit", ["all", "20"])
def test_the_kernel_arrives_after_the_sort_has_had_rows(db, limit):
    db.set("work_mem", "64kB")
    sql = f"{SORTED} limit {limit}"
    check(db, sql)
    db.set("specjit.debug_arrival_row", 1500)
    check(db, sql)
    assert db.site(sql, FORM).rows < ROWS


def test_the_setting(db):
    db.set("specjit.enable_sorts", False)
    db.check_declined(SORTED, FORM, "specjit.enable_sorts is off", ordered=True)

"""Joins that are under no sink, so that the server's nodes take the rows that a kernel returns."""

import re

import pytest

from support import JOIN, SCAN


@pytest.fixture(autouse=True)
def hash_joins(db):
    db.execute("set enable_mergejoin = off; set enable_nestloop = off; set join_collapse_limit = 1")


def test_one_pipeline_does_not_overtake_the_row_that_another_stopped_at(db):
    """The right join starts a second pipeline, and the top join's batches shorten the first."""
    db.execute("""
        create table f as select i, i % 100 a, i % 50 b, i % 20000 c
        from generate_series(1, 60000) i;
        create table d0 as select generate_series(0, 110) a union all select 7;
        create table d1 as select generate_series(0, 49) b;
        create unique index on d1 (b);
        create table d2 as select c, c v from generate_series(0, 19999) c
        union all select c, -c from generate_series(0, 19999, 3) c;
        analyze f, d0, d1, d2;
        set work_mem = '256kB'
    """)
    sql = """
        select i, d0.a, d1.b, v from f right join d0 using (a)
        left join d1 on d1.b = coalesce(f.b, 0) left join d2 on d2.c = coalesce(f.c, 0)
    """
    db.check(sql, JOIN, has="probe", handed_back=0)


@pytest.mark.parametrize("condition", ["i.m + round(i.m / 3) < o.n", "o.n / 4 = i.m / 200"])
def test_a_scans_projection_outlives_the_memory_of_a_right_semijoin(db, condition):
    db.execute("""
        create table o as select 'k' || i t, (i % 1000)::numeric(10, 2) n
        from generate_series(1, 30000) i;
        create table i as select 'k' || i t, (i % 7 * 100)::numeric(10, 2) m
        from generate_series(1, 1000) i;
        analyze o, i
    """)
    sql = f"""
        select count(*) from i where exists (
            select from (select t, n * 2 n from o offset 0) o
            where o.t = i.t and {condition})
    """
    if "Right Semi" not in db.plan(sql):
        pytest.skip("a right semijoin needs PostgreSQL 18")
    db.check(sql, SCAN, has="match_is_unmarked", handed_back=0)


@pytest.fixture
def pairs(db):
    db.execute("""
        create table p as select i, i % 500 k, 'a' || i t from generate_series(1, 20000) i;
        create table twice as select i % 500 k, i v from generate_series(1, 1000) i;
        create table once as select generate_series(0, 499) k;
        create unique index on once (k);
        analyze p, twice, once
    """)


@pytest.mark.usefixtures("pairs")
def test_a_pipeline_retires_if_most_rows_have_several_matches(db):
    sql = "select i, v from p join twice using (k)"
    db.compare(sql)
    (retired,) = (site for site in db.explain(sql) if site.site == "join" and site.rows > 1000)
    assert "several matches" in retired.reason
    assert retired.rows == 4096


@pytest.mark.usefixtures("pairs")
def test_a_key_is_not_computed_for_a_join_that_can_drop_nothing(db):
    db.execute("""
        create function chosen(int) returns bool language plpgsql as 'begin return $1 > 9; end'
    """)
    sql = "select i from p join once on length(upper(t)) = once.k and chosen(i + once.k)"
    db.compare(sql)
    assert "no row can be dropped before the join" in [site.reason for site in db.explain(sql)]


@pytest.mark.usefixtures("pairs")
def test_the_interpreter_does_not_compute_a_lower_column_again(db):
    """By then the first target has changed the setting that the column depends on."""
    sql = """
        select set_config('timezone', case when i % 2 = 0 then 'UTC' else 'Asia/Tokyo' end, false),
            array[day]
        from (select i, k, (timestamptz '2020-01-01 23:00Z' + k * interval '1 ms')::date as day
              from p where i <= 2000 offset 0) s join once using (k)
    """
    db.execute("set timezone = 'UTC'")
    db.check(sql, JOIN, has="probe interpret", handed_back=0, ordered=True)


@pytest.mark.usefixtures("pairs")
def test_explain_gives_a_scan_its_buffers(db):
    sql = "select i from p join once using (k)"
    db.check(sql, JOIN, has="probe", handed_back=0)

    def buffers(jit):
        db.set("jit", jit)
        plan = db.plan(sql, "analyze, buffers, timing off, summary off").splitlines()
        return [line for line in plan if "Buffers" in line][:2]

    assert buffers(True)[1] == buffers(False)[1]


@pytest.mark.usefixtures("pairs")
def test_a_key_that_each_of_many_subqueries_reads_three_times(db):
    rows = "(select k from p where i < 300 offset 0)"
    for _ in range(40):
        rows = f"(select case when k is null then k else k end k from {rows} s offset 0)"
    db.check(f"select k from {rows} s join once using (k)", JOIN, has="probe", handed_back=0)


@pytest.mark.usefixtures("pairs")
def test_each_table_of_a_shared_pipeline_reports_its_own_dropped_rows(db):
    db.execute("create table q as select i, k + 499 k, t from p; analyze q")
    sql = "select i from (table p union all table q) s join once using (k)"
    db.check(sql, JOIN, has="probe", handed_back=0)
    dropped = {site.node: site.dropped for site in db.explain(sql) if site.site == "scan"}
    assert (dropped["Seq Scan on p"], dropped["Seq Scan on q"]) == (0, 20000 - 40)


@pytest.mark.usefixtures("pairs")
@pytest.mark.parametrize(
    "sql",
    [
        "select count(*) filter (where m) from {} s join twice using (k)",
        "select array[m, m, once.k > 1] from {} s join once using (k)",
    ],
)
def test_a_column_below_a_join_is_detoasted_once(db, sql):
    db.execute("""
        alter table p alter t set storage external;
        update p set t = repeat(md5(t), 200) where i <= 1000;
        analyze p
    """)
    sql = sql.format("(select k, t like '%abc%' m from p offset 0)")
    db.check(sql, JOIN, has="probe", handed_back=0)

    def buffers(jit):
        db.set("jit", jit)
        return int(re.search(r"hit=(\d+)", db.plan(sql, "analyze, buffers"))[1])

    assert buffers(True) < 1.1 * buffers(False)

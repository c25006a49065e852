"""Joins that are under no sink, so that the server's nodes take the rows that a kernel returns."""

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


def test_a_scans_projection_outlives_the_memory_of_a_right_semijoin(db):
    db.execute("""
        create table o as select 'k' || i t, (i % 1000)::numeric(10, 2) n
        from generate_series(1, 30000) i;
        create table i as select 'k' || i t, (i % 7 * 100)::numeric(10, 2) m
        from generate_series(1, 1000) i;
        analyze o, i
    """)
    sql = """
        select count(*) from i where exists (
            select from (select t, n * 2 n from o offset 0) o
            where o.t = i.t and i.m + round(i.m / 3) < o.n)
    """
    if "Right Semi" not in db.plan(sql):
        pytest.skip("a right semijoin needs PostgreSQL 18")
    db.check(sql, SCAN, has="match_is_unmarked", handed_back=0)

"""Proofs that nothing can see the order of a sort's ties, and the cases that look like them."""

import pytest

from sort_support import check_sort, digest, without_kernels
from support import COMPARE

BY_KEY = "select * from t order by id"


@pytest.fixture(autouse=True)
def table(db):
    without_kernels(db)
    db.execute("""
        create table t (id int, g int, v int);
        insert into t select i * 7919 % 601, i % 7, i from generate_series(1, 600) as i;
        create table u (id int primary key, g int);
        insert into u select i, i % 5 from generate_series(1, 40) as i;
        analyze t, u;
        set enable_indexscan = off; set enable_indexonlyscan = off
    """)


def test_a_sort_by_a_key_merges_its_own_runs(db):
    """The server's sort is given no rows, and so does not say that it has turned to the disk."""
    db.execute("insert into t select i, 0, 0 from generate_series(9000, 1000, -1) as i")
    db.execute("set work_mem = '64kB'; set trace_sort = on; set client_min_messages = log")
    assert "switching to external" in str(db.outcome(BY_KEY, jit=True).notices)
    db.execute("alter table t add primary key (id)")
    assert "switching to external" not in str(db.outcome(BY_KEY, jit=True).notices)
    db.set("trace_sort", False)
    check_sort(db, BY_KEY)


@pytest.mark.parametrize(
    "sql",
    [
        "select * from t order by g, id",
        "select * from t order by id / 9",
        "select * from t join u using (g) order by t.id",
        "select * from t join u using (g) order by u.id",
        "select * from t join u using (g) order by u.id, t.id",
        "select * from t left join u on u.id = t.v order by u.id",
        "select * from t full join u on u.id = -t.v order by t.id",
        "select * from t full join u on u.id = -t.v order by u.id",
        "select id, generate_series(1, 3) + v from t order by 1, 2 > 1",
        "select * from (select * from t union all select id, g, -v from t) as both_ order by id",
        "select g, v % 9, count(*) from t group by 1, 2 order by 1",
        "select g, v % 40, count(*) from t group by cube (1, 2) order by 1",
        "select nullif(g, 1), count(*) from t group by grouping sets (1, (), (1, v)) order by 1",
        "select g, array(select v from t where v % 3 = u.g order by t.g) from u group by g",
        "select v, rank() over (order by g) from t",
        "select v, row_number() over (order by g) from t order by id",
        "select v, sum(v) over (order by g rows 2 preceding) from t order by id",
        "select v, sum(v / 7::float8) over (order by g) from t order by id",
        "select v, sum(v) over (order by g), rank() over (order by g) from t order by id",
    ],
)
def test_keys_through_the_plan(db, sql):
    db.execute("alter table t add primary key (id)")
    db.compare(sql, ordered=True)
    assert any(entry.site in COMPARE and entry.rows for entry in db.explain(sql))


def test_a_key_under_a_coarser_order(db):
    db.require_icu()
    db.execute("""
        create collation blind (provider = icu, locale = 'und-u-ks-level1', deterministic = false);
        create table k (s text primary key, n int);
        insert into k select letter || v || pad, v from t,
            unnest(array['a', 'A']) as letter, unnest(array['', ' ']) as pad
    """)
    for order in ("s collate blind", "s::bpchar"):
        check_sort(db, digest(f"select * from k order by {order}"))


def test_a_deferred_key(db):
    db.execute("alter table t add primary key (id) deferrable initially deferred")
    with db.rolled_back():
        db.execute("insert into t select id, g, -v from t")
        check_sort(db, BY_KEY)


def test_a_child_repeats_its_parents_key(db):
    db.execute("""
        alter table t add primary key (id);
        create table child (primary key (id)) inherits (t);
        insert into child select id, g, -v from t
    """)
    check_sort(db, BY_KEY)


def test_a_snapshot_from_before_the_key(db):
    db.execute("insert into t select id, g, -v from t")
    with db.rolled_back(), db.another() as other:
        db.execute("set transaction isolation level repeatable read; select from u")
        other.execute("delete from t where v < 0; alter table t add primary key (id)")
        assert len(check_sort(db, BY_KEY)) == 1200


def test_a_snapshot_that_sees_a_deleted_row_beside_its_own(db):
    db.execute("alter table t add primary key (id)")
    with db.rolled_back(), db.another() as other:
        db.execute("set transaction isolation level repeatable read; select from u")
        other.execute("delete from t")
        db.execute("insert into t select id, g, -v from t")
        assert len(check_sort(db, BY_KEY)) == 1200

"""Groups that a kernel makes in the server's table come out in the server's order.

That order depends on each hash, on the order in which groups were made, and on when the table grew.
The planner's estimate is far too low here, so the table grows many times under the kernel.
"""

import pytest

from pipeline_support import FACTS, TABLES, assert_counts, use_schema
from support import FUSED, GROUPING, JOIN, shared_schema

SCHEMA = "group_order"


@pytest.fixture(scope="module")
def tables(shared_cluster):
    with shared_schema(shared_cluster, SCHEMA, TABLES):
        yield


@pytest.fixture
def db(db, tables):
    use_schema(db, SCHEMA).execute("set enable_hashagg = on; set work_mem = '16MB'")
    return db


@pytest.mark.parametrize("interval", [0, 3])
@pytest.mark.parametrize("keys", ["id / 2", "trail, b", "(id / 7.0)::numeric(8, 1), c::float8"])
def test_groups_of_a_scan(db, keys, interval):
    db.set("specjit.debug_hand_back_interval", interval)
    sql = f"select {keys}, count(*) from facts where id % 1 = 0 group by {keys}"
    bounds = (1, FACTS) if interval else 0
    rows = db.check(sql, FUSED, has="find_group", handed_back=bounds, ordered=True)
    assert len(rows) > 1000


@pytest.mark.parametrize("interval", [0, 3])
def test_a_rows_matches_are_in_different_groups(db, interval):
    db.set("specjit.debug_hand_back_interval", interval)
    sql = """
        select s.id, f.c, sum(f.id / 3::float8), string_agg(f.trail, ',') from facts f
        left join small s using (a) group by 1, 2
    """
    bounds = (1, FACTS) if interval else 0
    db.check(sql, (JOIN, GROUPING), has="probe find_group", handed_back=bounds, ordered=True)
    assert "heap probe aggregate" in db.pipelines(sql)
    assert_counts(db, sql)


def test_a_rescan_keeps_the_size_that_the_table_grew_to(db):
    inner = "select id * 7 from facts where id % 1 = 0 and id < n group by 1"
    sql = f"select array({inner}) from unnest('{{9, 3000, 9, 0, 200}}'::int[]) n"
    db.check(sql, FUSED, has="find_group", handed_back=0, ordered=True)


def test_the_kernel_takes_over_a_table_that_has_groups(db):
    sql = "select id / 2, count(*) from facts where id % 1 = 0 group by 1"
    db.check(sql, FUSED, has="find_group", handed_back=0, ordered=True)
    db.set("specjit.mode", "adaptive")
    db.check(sql, FUSED, has="find_group", handed_back=0, ordered=True)
    assert 0 < db.site(sql, FUSED).rows < FACTS


def test_a_null_key_has_the_hash_of_zero(db):
    """That is so for floats, so only the comparison of keys tells the two groups apart."""
    sql = "select nullif(id % 2, 1)::float8, count(*) from facts group by 1"
    rows = db.check(sql, FUSED, has="key_hash_float find_group", handed_back=0)
    assert rows == [("0", "2000"), (None, "2000")]

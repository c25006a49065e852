"""Looking ahead of bitmap scans, index scans and groups changes nothing that they do."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from fault_support import wait_for
from support import FUSED, PARALLEL, PREFETCH, QUAL, SEARCH

ROWS = 6000
BITMAP = "select i, k from t where k < 40 and i % 3 > 0"


@pytest.fixture
def table(db):
    """Has more pages than the smallest bitmap can list exactly."""
    db.execute(f"""
        create table t (i int, k int, pad text) with (fillfactor = 10);
        insert into t select i, i * 37 % 101, repeat('x', 200) from generate_series(1, {ROWS}) as i;
        create index on t (k); create index on t (i); analyze t;
        set enable_seqscan = off; set enable_indexscan = off
    """)


def check(db, sql, ordered=True):
    __tracebackhide__ = True
    return db.check_library(sql, PREFETCH, ordered=ordered)


@pytest.mark.parametrize(
    "sql",
    [
        BITMAP,
        "select * from t where k < 40",
        "select i from t where k = 5 or i between 100 and 900",
        "select i from t where k < 40 limit 3",
        "select i from t where k < 40 for update",
    ],
)
def test_bitmap_scans(db, table, sql):
    check(db, sql)
    assert db.counts(sql, jit=True) == db.counts(sql, jit=False)


def test_a_lossy_bitmap(db, table):
    db.set("work_mem", "64kB")
    sql = "select i from t where k < 90"
    check(db, sql)
    expected = db.counts(sql, jit=False)
    assert "lossy" in str(expected)
    assert db.counts(sql, jit=True) == expected


def test_dense_pages_of_a_block_range_index(db):
    db.execute("""
        create table d as select generate_series(1, 20000) as i;
        create index on d using brin (i) with (pages_per_range = 4); set enable_seqscan = off
    """)
    check(db, "select sum(i) from d where i between 3000 and 15000")


def test_pages_that_need_not_be_read(db, table):
    db.execute("vacuum t")
    db.execute("delete from t where i % 50 = 0")
    check(db, "select count(*) from t where k < 40")


@pytest.mark.parametrize("limit", ["all", "2"])
def test_rescans_with_full_and_empty_bitmaps(db, table, limit):
    inner = f"select i from t where k between o and o + 3 limit {limit}"
    check(db, f"select * from unnest(array[5, 500, 50, -3, 500, 7]) as o, lateral ({inner}) as l")


def test_a_parallel_bitmap_scan_is_left_alone(db, table):
    db.execute(f"{PARALLEL}; set min_parallel_index_scan_size = 0")
    assert "Parallel Bitmap Heap Scan" in db.plan(BITMAP)
    db.check(BITMAP, QUAL, has="int_modulo", handed_back=0)
    assert not [entry for entry in db.explain(BITMAP) if entry.site in PREFETCH]


def test_a_row_is_rechecked_after_a_concurrent_update(db, table):
    sql = "update t set pad = 'mine' where k < 3 and i % 2 = 0 returning i"
    expected = db.outcome(sql, jit=False, ordered=True).rows
    assert db.site(sql, PREFETCH).rows > 0
    (moved,), (kept,) = expected[:2]
    with db.another() as other, ThreadPoolExecutor(1) as pool:
        other.execute(f"begin; update t set k = 99 where i = {moved}")
        other.execute(f"update t set pad = 'theirs' where i = {kept}")
        updated = pool.submit(db.rows, sql)
        waiting = "select count(*) from pg_locks where not granted"
        wait_for(lambda: other.value(waiting) != "0", "the update to block")
        other.execute("commit")
        assert updated.result() == expected[1:]


@pytest.mark.parametrize("direction", ["asc", "desc"])
@pytest.mark.parametrize("name", ["t", "local"])
def test_index_scans_with_many_heap_rows(db, table, name, direction):
    db.execute("""
        set enable_indexscan = on; set enable_bitmapscan = off; set enable_sort = off;
        update t set pad = 'moved' where i % 5 = 0; delete from t where i % 7 = 0;
        create temporary table local as select * from t; create index on local (k)
    """)
    inner = f"select i from {name} where k between o and o + 9 order by k {direction}"
    sql = f"select * from generate_series(0, 100, 25) as o, lateral ({inner}) as l"
    db.check(sql, SEARCH, has="search", handed_back=0, ordered=True)
    assert db.site(sql, PREFETCH).rows > 100


def test_a_scan_under_very_many_groups_hashes_its_keys_ahead(db):
    db.execute("""
        create table scattered as select i % 60000 as k, i from generate_series(1, 120000) i;
        analyze scattered; set enable_sort = off; set work_mem = '16MB'; set hash_mem_multiplier = 1
    """)
    sql = "select k, sum(i) from scattered group by k"
    assert len(db.check(sql, FUSED, has="look_ahead", handed_back=0)) == 60000

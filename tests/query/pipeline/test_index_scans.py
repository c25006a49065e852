"""Index scans, index-only scans and bitmap scans as the sources of pipelines."""

import pytest

from btree_support import growth, table_counters
from pipeline_support import assert_counts, fetches
from support import FUSED, INDEX, PARALLEL, PREFETCH, RECHECK, SCAN, shared_schema

ROWS = 6000

# "id" follows the heap, and "k" is scattered over it, with repeats that make posting lists. Some
# rows are dead, some are at the end of HOT chains, and some have moved to other pages.
TABLE = f"""
    create table t (id int, k int, s text, n numeric(9, 2), touched int) with (fillfactor = 70);
    insert into t select i, nullif(i * 37 % 211, 5), 'row ' || i % 97, nullif(i % 400, 9) / 4.0, 0
    from generate_series(1, {ROWS}) i;
    create index t_index on t (k) include (n, s); create unique index on t (id);
    create index on t (s, k desc); create index on t using brin (n) with (pages_per_range = 2)
"""
CHANGES = """
    update t set touched = 1 where id % 11 = 0 and id > 2000;
    update t set touched = 2 where id % 33 = 0 and id > 2000;
    update t set k = k + 1 where id % 17 = 0 and id > 4000;
    delete from t where id % 13 = 0 and id > 3000
"""

ONLY = {
    "Index Scan": "set enable_indexonlyscan = off; set enable_bitmapscan = off",
    "Index Only Scan": "set enable_bitmapscan = off",
    "Bitmap Heap Scan": "set enable_indexscan = off; set enable_indexonlyscan = off",
}
KEYS = [
    "k between 20 and 150",
    "k in (3, 4, 5, 77, 78, 200, 999)",
    "k = any (array(select generate_series(0, 200, 3)))",
    "k is null",
    "k is not null",
    "(k, k) > (190, 0)",
]


@pytest.fixture(scope="module")
def tables(shared_cluster):
    with shared_schema(shared_cluster, "indexed", TABLE):
        with shared_cluster.connect(options="-c jit=off -c search_path=indexed") as session:
            session.execute("vacuum analyze t")
            session.execute(CHANGES)
            # The first reader of a dead row marks its entries, and so counts more than the next.
            for setting in ONLY.values():
                session.execute(f"reset all; set enable_seqscan = off; {setting}")
                session.execute("select sum(n) from t where k is not null or k is null")
                session.execute("select sum(n) from (select n from t order by k) s")
        yield


@pytest.fixture(autouse=True)
def indexes(db, tables):
    db.execute(f"""
        set search_path = {db.schema}, indexed, public;
        set enable_seqscan = off; set enable_sort = off
    """)


@pytest.fixture(params=ONLY)
def node(request, db):
    db.execute(ONLY[request.param])
    return request.param


@pytest.fixture(params=list(ONLY)[:2])
def ordered_node(request, db):
    db.execute(ONLY[request.param])
    return request.param


@pytest.mark.parametrize("keys", KEYS)
def test_keys(db, node, keys):
    rows = f"select k, n * 2, s from t where {keys} and s <> 'row 7'"
    total = f"select count(*), sum(n), max(s) from t where {keys}"
    assert node in db.plan(rows) and node in db.plan(total)
    assert db.check(rows, SCAN, has="fixed_multiply", handed_back=0, ordered=True)
    db.check(total, FUSED, has="fixed_sum", handed_back=0)
    assert db.pipelines(total)[0] == ("bitmap" if "Bitmap" in node else "index") + " aggregate"
    assert_counts(db, rows)
    assert_counts(db, total)


@pytest.mark.parametrize("keys", ["true", *KEYS[:2]])
@pytest.mark.parametrize("direction", ["asc", "desc"])
def test_order(db, ordered_node, keys, direction):
    sql = f"select k, n * 2 from t where {keys} order by k {direction}"
    assert ordered_node + " Backward" * (direction == "desc") in db.plan(sql)
    db.check(sql, SCAN, has="fixed_multiply", handed_back=0, ordered=True)
    db.check(f"{sql} limit 1", SCAN, has="fixed_multiply", handed_back=0)


def test_a_key_on_the_second_column_alone(db):
    db.execute(f"{ONLY['Index Only Scan']}; begin; drop index t_index")
    db.check("select s, k + 1 from t where k = 7", SCAN, has="int_add", handed_back=0, ordered=True)
    db.execute("rollback")


def test_a_scan_with_nothing_to_compute_needs_no_kernel(db, ordered_node):
    sql = f"select {'k, n, s' if 'Only' in ordered_node else '*'} from t order by k"
    assert ordered_node in db.plan(sql)
    db.check_library(sql, INDEX, ordered=True)


@pytest.mark.parametrize("end", ["", "limit 1", "limit 700"])
def test_statistics(db, node, end):
    sql = f"select sum(n) from (select n from t where k > 20 and n * 2 > 10 {end}) s"
    db.check(sql, SCAN | FUSED, has="fixed_compare", handed_back=0)
    counters = table_counters("t")
    assert growth(db, counters, sql, "on") == growth(db, counters, sql, "off")


@pytest.mark.parametrize("row", [1, 2, 30, 31, 500])
@pytest.mark.parametrize("interval", [0, 1, 7])
def test_late_kernels_and_hand_backs(db, node, row, interval):
    db.execute(f"""
        set specjit.debug_arrival_row = {row}; set specjit.debug_hand_back_interval = {interval}
    """)
    for sql in (
        "select k, n * 2 from t where k > 100 and n > 3",
        "select k % 3, sum(n), string_agg(s, '') from t where k > 100 group by 1",
    ):
        with db.kernels_take_rows(interval != 1):
            db.compare(sql, ordered=True)


def test_rows_before_an_error(db, node):
    sql = "select k, 1 / (k - 150) from t where k > 100"
    db.check(sql, SCAN, has="int_divide", handed_back=1, error="22012")


def test_a_cursor_changes_direction(db, ordered_node):
    sql = "select k, n * 2 from t where k > 9 and n > 2 order by k"
    moves = [
        "3",
        "backward 2",
        "700",
        "prior",
        "next",
        "backward 400",
        "all",
        "backward 5",
        "first",
    ]
    with db.kernels_take_rows(3000):
        assert fetches(db, sql, moves, jit=True) == fetches(db, sql, moves, jit=False)


@pytest.mark.parametrize("locking", ["", "for update"])
@pytest.mark.parametrize("node", ["Index Scan", "Bitmap Heap Scan"])
def test_where_current_of(db, node, locking):
    db.execute(f"{ONLY[node]}; create table own as table t; create index on own (id)")
    with db.kernels_take_rows(40), db.rolled_back():
        db.execute(f"declare c cursor for select id + 0 from own where id > 5 and n > 2 {locking}")
        last = db.rows("fetch 40 c")[-1]
        assert db.rows("delete from own where current of c returning id") == [last]


def test_where_current_of_an_entry_whose_row_has_moved(db):
    db.execute("""
        create table own (id int primary key, v int) with (fillfactor = 50);
        insert into own select generate_series(1, 20); update own set v = 1 where id = 3
    """)
    db.execute("vacuum own")
    db.execute(f"update own set v = 1 where id = 20; {ONLY['Index Only Scan']}")
    sql = "select id from own where id >= 3 order by id"
    assert "Index Only Scan" in db.plan(sql)
    db.check_library(sql, INDEX)
    with db.rolled_back():
        db.execute(f"declare c no scroll cursor for {sql}; fetch c")
        assert db.rows("delete from own where current of c returning id") == [("3",)]


def test_a_scan_that_stops_at_once_reads_no_further_ahead_after_an_empty_one(db):
    db.execute(ONLY["Index Only Scan"])
    first = "select n + 1 from t where k = g % 2 * 1000 + g % 100 limit 1"
    sql = f"select count(({first})) from generate_series(1, 300) g"
    db.check(sql, SCAN, has="fixed_add", handed_back=0)
    assert db.site(sql, SCAN).batch_max <= 2


def test_a_statement_does_not_see_its_own_rows(db, node):
    db.execute("create table own as table t; create index on own (k) include (n)")
    db.execute("vacuum own")
    sql = "insert into own (k, n) select k + 1, n from own where k > 100 returning k, n"
    assert node in db.plan(sql)
    db.check(sql, SCAN, has="int_add", handed_back=0, ordered=True)


def test_workers(db, node):
    db.execute(f"{PARALLEL}; set min_parallel_index_scan_size = 0")
    for keys in (KEYS[0], f"k in {tuple(range(0, 200, 2))}"):
        sql = f"select count(*), sum(n) from t where {keys}"
        assert f"Parallel {node}" in db.plan(sql)
        db.check(sql, FUSED, has="fixed_sum", handed_back=0)


def test_a_merge_join_restores_marks_within_runs(db, ordered_node):
    db.execute("set enable_hashjoin = off; set enable_nestloop = off; set enable_material = off")
    sql = "select a.k, b.n from t a join t b using (k) where a.n < 2 and b.n > 70"
    assert "Merge Join" in db.plan(sql)
    db.check(sql, SCAN, has="fixed_compare", handed_back=0, ordered=True)
    assert_counts(db, sql)


def test_names_are_widened_from_an_index(db):
    db.execute("""
        create table named as select nullif(s, 'row 3')::name as s, k from t;
        create index on named (s, k)
    """)
    db.execute("vacuum named")
    sql = "select s, k + 1, pg_column_size(s) from named order by s"
    assert "Index Only Scan" in db.plan(sql)
    db.check_library(sql, INDEX, ordered=True)


def test_scattered_rows_are_prefetched_and_neighbours_share_a_visit(db):
    db.execute(ONLY["Index Scan"])
    assert db.site("select sum(n) from t where k > 9", PREFETCH).rows > ROWS / 2
    assert db.site("select sum(n) from t where id < 2000", FUSED).batch_avg > 30


@pytest.mark.parametrize(
    ("index", "condition"),
    [
        ("brin (n)", "n between 10 and 20"),
        ("hash (s)", "s = 'row 9'"),
        ("gin ((array[k, id]))", "array[k, id] && array[7, 8, 9]"),
        ("gist (int4range(id, id + 9))", "int4range(id, id + 9) && '[100, 900]'"),
        ("btree (k)", "k < 20 or k > 200"),
    ],
)
def test_bitmaps_from_each_kind_of_index(db, index, condition):
    db.execute(
        f"{ONLY['Bitmap Heap Scan']}; create table b as table t; create index on b using {index}"
    )
    sql = f"select count(*), sum(n) from b where ({condition}) and id % 2 = 0"
    db.check(sql, FUSED, has="fixed_sum", handed_back=0)
    assert db.pipelines(sql) == ["bitmap aggregate"]
    assert_counts(db, sql)


def test_lossy_pages_are_rechecked_by_a_kernel(db):
    db.execute(f"""
        {ONLY["Bitmap Heap Scan"]}; set work_mem = '64kB';
        create table b with (fillfactor = 10) as select id, k, repeat('x', 200) from t;
        create index on b (k)
    """)
    sql = "select sum(id) from b where k < 150 and id % 2 = 0"
    assert "lossy" in db.counts(sql, jit=False)
    db.check(sql, (FUSED, RECHECK), has="int_sum int_compare", handed_back=0)
    assert_counts(db, sql)

"""A compiled search leaves the traces that the server's does: counts, hints, pins and locks."""

import json

import pytest

from btree_support import NESTED_LOOPS, growth, probing, run, table_counters
from support import INDEX, SEARCH

CONDITIONS = [
    "t.k = p.id",
    "t.k = p.id and t.id > 900",
    "t.k > p.id and t.k <= p.id + 3",
    "t.k < p.id - 290",
    "t.k >= p.id + 290",
    "t.k = nullif(p.id, 7)",
    "t.k = p.id * 37 % 300",
    "t.k < p.id order by t.k desc limit 1",
    "t.k = p.id and t.id = 7 order by t.id desc",
    "t.k in (p.id, p.id + 100)",
    "t.k between p.id and p.id + 3 order by t.k desc",
]
SCANS = pytest.mark.parametrize("columns", ["t.ctid", "t.id"], ids=["plain", "index-only"])


def create_table(db, name):
    db.execute(f"""
        create table {name} as select i id, i % 300 k from generate_series(1, 3000) i;
        create index {name}_index on {name} (k, id) with (fillfactor = 10)
    """)
    db.execute(f"vacuum (freeze, analyze) {name}")


@pytest.fixture(autouse=True)
def tables(db):
    create_table(db, "t")
    db.execute(f"create table probes as select generate_series(-2, 302) id; {NESTED_LOOPS}")
    db.set("enable_sort", False)


def predicate_locks(db, sql, jit):
    db.execute(f"begin isolation level serializable; set local jit = {jit}; {sql}")
    locks = db.rows("""
        select relation::regclass, locktype, page, tuple from pg_locks
        where mode = 'SIReadLock' and pid = pg_backend_pid() order by 1, 2, 3, 4
    """)
    db.execute("rollback")
    return locks


def scan_counts(db, sql, jit):
    explain = f"explain (analyze, buffers, timing off, format json) {sql}"
    ((text,),) = run(db, explain, jit)
    return json.loads(text)[0]["Plan"]["Plans"][1]


@SCANS
@pytest.mark.parametrize("condition", CONDITIONS)
def test_explain_and_table_statistics(db, condition, columns):
    sql = probing(condition, columns)
    db.check_library(sql, INDEX)
    expected = scan_counts(db, sql, "off")
    assert expected["Shared Hit Blocks"] > 600
    assert scan_counts(db, sql, "on") == expected
    expected = growth(db, table_counters("t"), sql, "off")
    assert expected[0] >= 304
    assert growth(db, table_counters("t"), sql, "on") == expected


def test_io_statistics(db):
    if db.value("select to_regclass('pg_stat_io')") is None:
        pytest.skip("this server has no pg_stat_io")
    sql = probing("t.k = p.id and t.id = p.id", "t.ctid")
    db.check(sql, SEARCH, has="search", handed_back=0)
    hits = "select sum(hits) from pg_stat_io where backend_type = 'client backend'"
    (expected,) = growth(db, hits, sql, "off")
    # From 19 a scan keeps its heap page from one search to the next.
    least = 600 if db.cluster.installation.major >= 19 else 900
    assert expected > least
    # Other backends may add to this count as they exit.
    assert growth(db, hits, sql, "on")[0] >= least


@SCANS
@pytest.mark.parametrize("logging", ["logged", "unlogged"])
@pytest.mark.parametrize("order", ["", "order by t.id desc"])
def test_dead_items_are_marked_and_then_skipped(db, columns, logging, order):
    returned = {}
    for jit in ("off", "on"):
        name = f"dead_{jit}"
        create_table(db, name)
        db.execute(f"alter table {name} set {logging}")
        db.execute(f"vacuum {name}")
        db.execute(f"delete from {name} where id + 0 > 1000")
        sql = probing(f"t.k = p.id {order}", columns, name)
        returned[jit] = [growth(db, table_counters(name), sql, jit)[1] for _ in range(2)]
    assert returned["on"] == returned["off"] == [3000, 1000]
    db.check(sql, SEARCH, has="search", handed_back=0)


@pytest.mark.parametrize(("columns", "pins"), [("ctid", 0), ("id", 1)])
def test_only_an_index_only_scan_keeps_its_leaf_pinned(db, columns, pins):
    sql = f"select {columns} from t where k = 5"
    db.check(sql, SEARCH, has="search", handed_back=0)
    pinned = """
        select sum(pinning_backends) from pg_buffercache
        where relfilenode = pg_relation_filenode('t_index')
    """
    db.execute("create extension pg_buffercache")
    for jit in ("off", "on"):
        with db.rolled_back():
            db.execute(f"set local jit = {jit}; declare c no scroll cursor for {sql}; fetch c")
            assert db.value(pinned) == str(pins)
            db.execute("close c")
            assert db.value(pinned) == "0"


@pytest.mark.parametrize("key", ["id < {}", "id <= {}", "id between {} and 101"])
def test_backward_searches_at_the_edge_of_a_leaf(db, key):
    """The first leaf ends with 732."""
    db.execute("create table e as select generate_series(2, 4000, 2) id; create index i on e (id)")
    for value in (101, 732, 733, 734, 735):
        sql = f"select ctid from e where {key.format(value)} order by id desc limit 1"
        db.check(sql, SEARCH, has="search backward=yes", handed_back=1)
        assert predicate_locks(db, sql, "on") == predicate_locks(db, sql, "off")
        hits = "select pg_stat_get_blocks_fetched('i'::regclass)"
        assert growth(db, hits, sql, "on") == growth(db, hits, sql, "off")


def test_a_heap_page_that_has_been_left_is_not_pinned(db):
    db.execute("""
        create extension if not exists pg_buffercache; create index on t (id);
        set enable_hashjoin = on; set enable_nestloop = off; set enable_indexonlyscan = off;
        analyze probes
    """)
    sql = "select t.id, p.id from t join probes p on p.id = t.k where t.id > 0"
    pinned = """
        select relblocknumber from pg_buffercache
        where relfilenode = pg_relation_filenode('t') and pinning_backends > 0
    """
    assert "index probe emit" in db.pipelines(sql)
    with db.rolled_back():
        db.execute(f"set local jit = on; declare c no scroll cursor for {sql}; move 2000 c")
        assert db.rows(pinned) == [("8",)]


@SCANS
@pytest.mark.parametrize(
    "condition", ["k = 5", "k = 999", "k > 7 and k < 14", "k < 0", "k < 3 order by k desc"]
)
def test_predicate_locks(db, condition, columns):
    sql = f"select {columns} from t where {condition}"
    db.check(sql, SEARCH, has="search", handed_back=0)
    locks = {jit: predicate_locks(db, sql, jit) for jit in ("off", "on")}
    assert any(lock[0] == "t_index" for lock in locks["off"])
    assert locks["on"] == locks["off"]


def test_an_error_between_probes_releases_everything(db):
    sql = probing("t.k = 1000 / (p.id - 200)")
    # The server computes the key that fails, after a probe for each row before it.
    with db.kernels_take_rows(202):
        db.compare(sql, error="22012")
    db.execute("set statement_timeout = '20s'; delete from t")
    db.execute("vacuum t")
    assert db.check(probing("t.k = p.id"), SEARCH, has="search", handed_back=0) == []
    assert not db.notices

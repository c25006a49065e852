"""A table that is not a heap is read only through its access method, and still gets kernels.

The methods of tests/modules/veiled.c hide rows that are in their pages and their indexes. So any
read of ours that went round them would give another answer than jit = off.
"""

import os
import shutil
from pathlib import Path

import pytest

from copy_support import FORMATS
from pipeline_support import fetches
from sort_support import check_sort
from support import (
    BUILD,
    FINDS_GROUPS,
    FORESIGHT,
    FORM,
    INDEX,
    JOIN,
    PARALLEL,
    PREFETCH,
    QUAL,
    SCAN,
    SEARCH,
    TRANSITION,
    shared_schema,
)

ROWS = 2000
NOT_A_HEAP = "the table is not a heap"
DIRECT = SCAN | SEARCH | INDEX | FORESIGHT | PREFETCH

TABLES = f"""
    create function handler(internal) returns table_am_handler language c as '{{}}', '{{}}_handler';
    create access method veil type table handler handler;
    create table plain as
        select i, nullif(i % 7, 3) as g, 'row ' || i % 90 as s from generate_series(1, {ROWS}) i;
    create table t using veil as table plain;
    create table vacuumed using veil as table plain;
    create table mixed (like plain) partition by range (i);
    create table low partition of mixed for values from (0) to (700);
    create table middle partition of mixed for values from (700) to (1400) using veil;
    create table high partition of mixed for values from (1400) to (maxvalue);
    insert into mixed table plain;
    create index on plain (i); create index on t (i); create index on vacuumed (i);
    create index on mixed (i)
"""


@pytest.fixture(scope="module", params=["veiled", "veiled_virtual"])
def tables(request, preloaded_cluster):
    # The server's account may be unable to reach the build.
    built = Path(os.environ["SPECJIT_BUILD_DIR"]) / "bin" / "veiled.so"
    module = preloaded_cluster.directory / f"{request.param}.so"
    shutil.copyfile(built, module)
    module.chmod(0o644)
    with shared_schema(preloaded_cluster, "methods", TABLES.format(module, request.param)):
        preloaded_cluster.psql("--command=vacuum methods.vacuumed")
        yield


@pytest.fixture
def db(tables, copier):
    copier.execute("set search_path = methods, public")
    return copier


def allow_only(db, *wanted):
    for kind in ("seqscan", "indexscan", "indexonlyscan", "bitmapscan"):
        db.set(f"enable_{kind}", kind in wanted)


def check(db, sql, sites, has):
    """Kernels run, but none takes pages, and the library neither searches nor prefetches."""
    __tracebackhide__ = True
    rows = db.check(sql, sites, has=has, lacks="format=page", handed_back=0)
    report = db.explain(sql)
    assert not any(entry.kernel for entry in report if entry.site in DIRECT), report
    assert not any(entry.part in ("heap", "index", "bitmap") for entry in report), report
    return rows


def test_a_sequential_scan(db):
    sql = "select i + 1, s from {} where i % 2 = 0"
    shown = check(db, sql.format("t"), QUAL, has="int_modulo")
    assert db.site(sql.format("t"), SCAN).reason == NOT_A_HEAP
    stored = db.check(sql.format("plain"), SCAN, has="int_modulo format=page", handed_back=0)
    assert set(shown) < set(stored)


def test_a_cursor_that_turns_back(db):
    sql, moves = "select i + 1, s from t where i % 2 = 0", ["200", "backward 150", "last", "first"]
    with db.kernels_take_rows():
        assert fetches(db, sql, moves, jit=True) == fetches(db, sql, moves, jit=False)


def test_aggregates(db):
    sql = "select count(*), sum(i) from t"
    [(count, _)] = check(db, sql, TRANSITION, has="aggregate")
    assert int(count) < ROWS
    check(db, "select g, sum(i) from t group by g", FINDS_GROUPS, has="find_group")
    db.execute(PARALLEL)
    assert "Parallel Seq Scan" in db.plan(sql)
    check(db, sql, TRANSITION, has="aggregate")


def test_a_hash_join(db):
    db.execute("set enable_mergejoin = off; set enable_nestloop = off")
    check(db, "select a.s, b.g from t a join t b on a.i = b.i + 1", (JOIN, BUILD), has="probe")


@pytest.mark.parametrize(("outer", "inner"), [("t", "plain"), ("plain", "t")])
def test_a_nested_loop_with_a_heap(db, outer, inner):
    db.set("enable_bitmapscan", False)
    search = f"select s from {inner} where i = o.i and i % 2 = 0 offset 0"
    sql = f"select o.i, found.s from {outer} o, lateral ({search}) found"
    assert len(db.check(sql, QUAL, has="int_modulo", handed_back=0)) < ROWS / 2
    assert bool(db.site(sql, SEARCH).kernel) == (inner == "plain")
    assert not any(entry.rows for entry in db.explain(sql) if entry.site in FORESIGHT)


@pytest.mark.parametrize("order", ["asc", "desc"])
def test_an_index_scan(db, order):
    allow_only(db, "indexscan")
    sql = f"select i + 1, s from t where i > 1000 and i % 2 = 0 order by i {order}"
    assert "Index Scan" in db.plan(sql)
    assert len(check(db, sql, QUAL, has="int_modulo")) < 500
    assert db.site(sql, SEARCH).reason == NOT_A_HEAP


@pytest.mark.parametrize("table", ["t", "vacuumed"])
def test_an_index_only_scan(db, table):
    """The server itself does not ask the method about a page that is all visible."""
    allow_only(db, "indexscan", "indexonlyscan")
    sql = f"select i + 1 from {table} where i > 1000 and i % 2 = 0"
    assert "Index Only Scan" in db.plan(sql)
    assert (len(check(db, sql, QUAL, has="int_modulo")) < 500) == (table == "t")
    assert db.site(sql, SEARCH).reason == NOT_A_HEAP


def test_a_bitmap_scan(db):
    allow_only(db, "bitmapscan")
    sql = "select i + 1, s from t where i > 1000 and i % 2 = 0"
    assert "Bitmap Heap Scan" in db.plan(sql)
    assert len(check(db, sql, QUAL, has="int_modulo")) < 500


def test_sorts(db):
    check(db, "select s, i + 1 from t order by s", FORM, has="form")
    check_sort(db, "select * from t order by s")
    check_sort(db, "select * from t order by g desc limit 20")


@pytest.mark.parametrize("options", FORMATS)
def test_copy(db, options):
    assert db.check_copy("t", options).count < ROWS
    assert db.check_copy("(select * from t)", options, to=[False]).count < ROWS


@pytest.mark.parametrize("scan", ["seqscan", "indexscan", "bitmapscan"])
def test_partitions_of_both_methods(db, scan):
    allow_only(db, scan)
    sql = "select tableoid, count(*), sum(g) from mixed where i > 0 and i % 2 = 0 group by 1"
    rows = db.check(sql, (QUAL, FINDS_GROUPS), has="int_modulo find_group", handed_back=0)
    assert sum(int(count) for _, count, _ in rows) < ROWS / 2
    working = [(entry.node.split()[-1], entry.site) for entry in db.explain(sql) if entry.rows]
    assert {table for table, site in working if site in DIRECT} == {"low", "high"}
    assert any(table == "middle" and site in QUAL for table, site in working)

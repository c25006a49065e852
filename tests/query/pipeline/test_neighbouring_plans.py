"""A plan is compiled as well as its neighbour, which has another scan, key or one more node."""

import pytest

from support import FUSED, GROUPING, JOIN, shared_schema

SCHEMA = "neighbouring_plans"
ROWS = 20000
PARTITIONS = 20

TABLES = f"""
    create table facts as select i, i % 1000 as a, i % 997 as b, i::numeric as amount,
        int4send(i % 1000) as bytes from generate_series(1, {ROWS}) i;
    create index on facts (a);
    create table parts (like facts) partition by hash (i);
    do $$ begin for n in 0..{PARTITIONS - 1} loop
        execute format('create table part%s partition of parts'
            ' for values with (modulus {PARTITIONS}, remainder %1$s)', n);
    end loop; end $$;
    insert into parts table facts;
    create table few as select k, int4send(k) as bytes, k::numeric as amount
    from generate_series(1, 10) k;
    create table every as select generate_series(0, 999) as k;
    analyze facts, parts, few, every
"""


@pytest.fixture(scope="module")
def tables(shared_cluster):
    with shared_schema(shared_cluster, SCHEMA, TABLES):
        yield


@pytest.fixture
def db(db, tables):
    db.execute(f"""
        set search_path = {db.schema}, {SCHEMA}, public;
        set enable_nestloop = off; set enable_mergejoin = off; set join_collapse_limit = 1
    """)
    return db


def test_a_plain_aggregate_above_a_join_is_fused(db):
    sql = "select count(*) from facts join few on b = k"
    db.check(sql, FUSED | GROUPING, has="count", handed_back=0)


def test_a_plain_aggregate_above_a_bitmap_scan_is_fused(db):
    db.execute("set enable_seqscan = off; set enable_indexscan = off")
    sql = "select sum(amount) from facts where a < 500"
    db.check(sql, FUSED | GROUPING, has="fixed_sum", handed_back=0)


@pytest.mark.parametrize(
    "source",
    [
        pytest.param("facts", id="a scan"),
        pytest.param("parts", id="partitions"),
        pytest.param("facts left join every on a = every.k", id="another join"),
    ],
)
def test_rows_that_cannot_match_are_dropped_from(db, source):
    sql = f"select count(*) from {source} join few on b = few.k"
    db.compare(sql)
    assert sum(entry.dropped for entry in db.explain(sql)) > ROWS // 2


@pytest.mark.parametrize("key", ["bytes", "amount"])
def test_a_key_that_sorts_inline_also_joins_inline(db, key):
    sql = f"select count(*) from facts join few using ({key})"
    assert db.site(sql, JOIN).reason is None
    db.check(sql, JOIN, has="probe", handed_back=0)


LISTED = f"select count(*) filter (where i in ({str(list(range(0, 15000, 3)))[1:-1]})) from {{}}"


def test_partitions_that_share_a_layout_are_lowered_once(db):
    def lowerings(table):
        before = db.counter("lowered")
        db.rows(LISTED.format(table))
        return db.counter("lowered") - before

    # The aggregate and the scans may be lowered apart.
    assert 0 < lowerings("parts") <= 2 * lowerings("facts")


def test_partitions_share_the_table_of_a_list(db):
    def memory(table, jit):
        with db.rolled_back():
            db.execute(f"set local jit = {jit}; declare c cursor for {LISTED.format(table)}")
            db.execute("fetch c; set local jit = off")
            return int(db.value("select sum(used_bytes) from pg_backend_memory_contexts"))

    def extra(table):
        memory(table, "on")  # fills the caches of the catalogs and of kernels
        return memory(table, "on") - memory(table, "off")

    for_each_scan = 8 * 1024
    assert extra("parts") <= 2 * extra("facts") + PARTITIONS * for_each_scan

"""A selective join drops rows at the scan, before the joins below it are probed for them.

Those joins then count fewer rows in EXPLAIN ANALYZE, which is how these tests see where a sieve is.
It must not pass anything that could raise an error or have an effect, or that marks a match.
"""

import re

import pytest

from pipeline_support import FACTS, TABLES, assert_counts, use_schema
from support import JOIN, SCAN, shared_schema

SCHEMA = "sieves"

MORE_TABLES = """
    create table every as select generate_series(0, 70) as k;
    create table few as select * from unnest('{2, 3}'::int[]) as k;
    create table low as select * from facts where id <= 2000;
    create table high as select 0::int8 as extra, * from facts where id > 2000;
    analyze every, few, low, high
"""

# Its c is 5, which no row of few matches.
LONELY = 3013
ABOVE = "join few on few.k = f.c"


@pytest.fixture(scope="module")
def tables(shared_cluster):
    with shared_schema(shared_cluster, SCHEMA, f"{TABLES}; {MORE_TABLES}"):
        yield


@pytest.fixture
def db(db, tables):
    return use_schema(db, SCHEMA)


def dropped(db, sql):
    return sum(entry.dropped for entry in db.explain(sql))


def rows_of_joins(db, sql, *, jit):
    """From the top join down."""
    counts = db.counts(sql, jit=jit)
    return [int(rows) for rows in re.findall(r"Join \(actual rows=(\d+)", counts)]


def assert_hoisted(db, sql):
    __tracebackhide__ = True
    (top, *below), (stock_top, *stock) = (rows_of_joins(db, sql, jit=jit) for jit in (True, False))
    assert top == stock_top and below
    assert all(rows < usual / 4 for rows, usual in zip(below, stock, strict=True))
    assert dropped(db, sql) > FACTS * 0.8


@pytest.mark.parametrize("kind", ["inner", "left"])
@pytest.mark.parametrize("targets", ["sum(f.id * x + f.k)", "f.id, x, f.k"])
def test_through_two_joins(db, kind, targets):
    below = f"facts f {kind} join small x using (a) {kind} join every e on e.k = f.b"
    sql = f"select {targets} from (select f.*, x.id as x, e.k from {below} offset 0) f {ABOVE}"
    db.check(sql, JOIN, has="sieve probe", handed_back=0, ordered=True)
    assert_hoisted(db, sql)


def test_through_an_append_and_a_join(db):
    both = "select id, a, c from low union all select id, a, c from high"
    sql = f"select sum(f.id + e.k) from ({both}) f join every e on e.k = f.a {ABOVE}"
    db.check(sql, JOIN, has="sieve probe", handed_back=0)
    assert db.pipelines(sql).count("heap append probe probe aggregate") == 2
    assert_hoisted(db, sql)


def test_the_scans_own_filter_sees_every_row(db):
    sql = f"""
        select sum(e.k) from facts f join every e on e.k = f.a {ABOVE} where 1 / (f.id - {{}}) < 5
    """
    db.check(sql.format(-1), (SCAN, JOIN), has="sieve int_divide", handed_back=0)
    assert_hoisted(db, sql.format(-1))
    db.check(sql.format(LONELY), SCAN, has="sieve int_divide", handed_back=1, error="22012")


@pytest.mark.parametrize(
    "below",
    [
        "select f.*, k from facts f join every on k = a and k / (f.id - {}) < 99",
        "select f.*, k from facts f join every on k = a + 1 / (f.id - {})",
        "select f.c, k / (f.id - {}) as k from facts f join every on k = a",
        "select f.*, k from facts f left join every on k = a where coalesce(k, 1) / (id - {}) < 99",
    ],
    ids=["a join filter", "a key", "a column", "a filter"],
)
def test_not_past_what_can_raise(db, below):
    sql = f"select sum(f.k) from ({below} offset 0) f {ABOVE}"
    db.check(sql.format(-1), JOIN, has="sieve int_divide", handed_back=0)
    assert dropped(db, sql.format(-1)) > FACTS * 0.8
    before = db.counter("handed_back")
    db.compare(sql.format(LONELY), error="22012")
    assert db.counter("handed_back") > before


def test_not_past_a_volatile_function(db):
    db.execute("create sequence calls")
    below = (
        "select f.* from facts f join every on k = a and nextval('calls') > k - id - 99 offset 0"
    )
    sql = f"select count(*), sum(f.id) from ({below}) f {ABOVE}"
    db.check(sql, JOIN, has="sieve", handed_back=0)

    def calls(jit):
        before = int(db.value("select nextval('calls')"))
        db.outcome(sql, jit=jit)
        return int(db.value("select currval('calls')")) - before

    assert calls(True) == calls(False) > FACTS * 0.9


def test_not_past_a_join_that_marks_its_matches(db):
    """An inner row whose matches were all dropped would come out as unmatched."""
    below = "select coalesce(f.c, 2) as c, k from facts f right join every on k = f.c"
    sql = f"select count(*), sum(f.k) from ({below} offset 0) f {ABOVE}"
    assert "Hash Right Join" in db.plan(sql)
    db.check(sql, JOIN, has="sieve match_mark", handed_back=0)
    assert_counts(db, sql)


def test_not_past_the_join_that_gives_its_key(db):
    sql = "select sum(f.id) from facts f join small x using (a) join few on few.k = x.c"
    db.check(sql, JOIN, has="sieve probe", handed_back=0)
    assert dropped(db, sql) > FACTS * 0.8
    assert_counts(db, sql)

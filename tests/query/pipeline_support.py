"""Tables and queries for the tests of pipelines that have several joins."""

import pytest

SMALL_MEMORY = "set work_mem = '64kB'; set hash_mem_multiplier = 1"

#: Joins are hash joins, in the order written, and no semijoin's side is first made unique.
AS_WRITTEN = """
    set enable_mergejoin = off; set enable_nestloop = off;
    set enable_sort = off; set enable_hashagg = off;
    set join_collapse_limit = 1; set cursor_tuple_fraction = 1
"""

FACTS = 4000

# In each of a, b and c, and on both sides, keys repeat, are NULL, and lack a match.
TABLES = f"""
    create table facts as select i as id, nullif(i % 61, 7) as a, nullif(i % 53, 8) as b,
        nullif(i % 47, 9) as c, i::text as trail
    from generate_series(1, {FACTS}) i;
    create table small as select i as id, nullif(i % 45 * 3 / 2, 3) as a,
        nullif(i % 50 * 5 / 4, 5) as b, nullif(i % 55, 6) as c, i::text as trail
    from generate_series(1, 70) i;
    analyze facts, small
"""

#: Its answer depends on each row, on each match that it had, and on their order.
DIGEST = "select count(*), sum(id), md5(string_agg(trail, ',')) from {} as joined"


def join(rows, kind, key, also="true"):
    """A subquery that joins `rows`, as p, to small, as s. Its trail lists the ids that met.

    Adding to a trail could raise an error. So no sieve passes the join, and its counts are exact.
    """
    condition = f"p.{key} = s.{key} and {also}"
    test = "not exists" if kind.endswith("anti") else "exists"
    kept = "id, a, b, c, trail || '.' as trail"
    if kind in ("semi", "anti"):
        query = f"select {kept} from {rows} p where {test} (select from small s where {condition})"
    elif kind in ("right semi", "right anti"):
        query = f"select {kept} from small s where {test} (select from {rows} p where {condition})"
    else:
        columns = ", ".join(f"coalesce(p.{name}, s.{name}) as {name}" for name in ("id", *"abc"))
        trail = "coalesce(p.trail, '') || '.' || coalesce(s.trail, '') as trail"
        query = f"select {columns}, {trail} from {rows} p {kind} join small s on {condition}"
    return f"({query} offset 0)"


def chain(*kinds, rows="facts", also="true"):
    """Up to three joins, each above the last, on a, b and c."""
    for kind, key in zip(kinds, "abc", strict=False):
        rows = join(rows, kind, key, also)
    return rows


def use_schema(db, schema):
    """Readies a connection for the tables of a shared_schema()."""
    db.execute(f"set search_path = {db.schema}, {schema}, public; {AS_WRITTEN}")
    return db


def require_plan(db, sql, kind):
    """A right antijoin came in 16, and a right semijoin in 18."""
    __tracebackhide__ = True
    since = {"right anti": 16, "right semi": 18}.get(kind, 0)
    if int(db.value("show server_version_num")) // 10000 < since:
        pytest.skip(f"a {kind}join needs PostgreSQL {since}")
    assert ("Hash Join" if kind == "inner" else f"Hash {kind.title()} Join") in db.plan(sql)


def fetches(db, sql, moves, *, jit):
    """What a scrollable cursor returns for each move."""
    with db.rolled_back():
        db.execute(f"set local jit = {jit}; declare c scroll cursor for {sql}")
        return [db.rows(f"fetch {move} from c") for move in moves]


def assert_counts(db, sql):
    """EXPLAIN ANALYZE has the server's counts of rows, loops, buckets and batches."""
    __tracebackhide__ = True
    assert db.counts(sql, jit=True) == db.counts(sql, jit=False)

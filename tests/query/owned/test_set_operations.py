"""DISTINCT, UNION, INTERSECT, EXCEPT and recursion, which keep a table with no aggregates."""

import pytest

from distinct_support import TABLE
from pipeline_support import SMALL_MEMORY, assert_counts, fetches
from support import FINDS_GROUPS, GROUP_TABLE

OPERATIONS = ["union", "intersect", "intersect all", "except", "except all"]
HIDDEN = "select count(*), sum(v), max(s) from ({}) s"


@pytest.fixture(autouse=True)
def table(db):
    db.execute(TABLE)


@pytest.fixture(params=["enable_sort", "enable_hashagg"], ids=["hashed", "sorted"])
def strategy(request, db):
    db.set(request.param, False)


def both(operation, right="n < 2000"):
    side = "select v % 60 v, s from t where"
    return f"{side} n > 999 {operation} {side} {right}"


@pytest.mark.parametrize("operation", OPERATIONS)
def test_hashed_rows_come_in_the_servers_order(db, operation):
    db.set("enable_sort", False)
    db.check(both(operation), FINDS_GROUPS, has="find_group", handed_back=2, ordered=True)
    assert_counts(db, both(operation))


@pytest.mark.parametrize("operation", ["union", "intersect", "except"])
def test_repeats_are_dropped_before_a_sort(db, operation):
    db.set("enable_hashagg", False)
    sql = both(operation).replace("v % 60 v, s", "v % 60, g")
    db.check(sql, FINDS_GROUPS, has="find_group makes=no", handed_back=0, ordered=True)
    assert_counts(db, sql)


@pytest.mark.parametrize("memory", ["reset work_mem", SMALL_MEMORY], ids=["fits", "spills"])
@pytest.mark.parametrize("operation", ["distinct", *OPERATIONS[1:]])
def test_a_sort_whose_order_is_hidden_is_passed_by(db, operation, memory):
    db.execute(f"set enable_hashagg = off; {memory}")
    sql = HIDDEN.format(
        "select distinct v, s from t" if operation == "distinct" else both(operation)
    )
    db.check(sql, FINDS_GROUPS, has="find_group makes=yes", handed_back=2)
    assert "Sort Method" not in db.plan(sql, "analyze")


@pytest.mark.parametrize("operation", OPERATIONS)
def test_neighbouring_rows_that_are_the_same_and_spill(db, operation):
    db.execute(f"set enable_hashagg = off; {SMALL_MEMORY}")
    sql = f"select n / 2 v, 'x' s from t {operation} select n / 3 + 999, 'x' from t"
    db.check(HIDDEN.format(sql), FINDS_GROUPS, has="find_group makes=yes", handed_back=2)


@pytest.mark.parametrize("operation", OPERATIONS[1:])
def test_an_empty_side(db, strategy, operation):
    db.compare(HIDDEN.format(both(operation, "n % 1 > 0")))
    sql = f"select v, s from t where n % 1 = 1 {operation} select v, s from t"
    assert db.compare(HIDDEN.format(sql)) == [("0", None, None)]


@pytest.mark.parametrize("operation", OPERATIONS)
def test_the_first_spelling_is_returned(db, operation):
    db.set("enable_sort", False)
    sql = f"select round(v, n % 3) from t {operation} select round(g, 1) from t"
    db.check(sql, FINDS_GROUPS, has="find_group", handed_back=2, ordered=True)


@pytest.mark.parametrize("operation", OPERATIONS)
@pytest.mark.parametrize("right", ["n % 4 < o", "n < 2000"])
def test_rescans(db, strategy, operation, right):
    db.execute("set enable_material = off; set enable_memoize = off")
    inner = HIDDEN.format(both(operation, right))
    sql = f"select * from generate_series(0, 3) o, lateral ({inner} having count(*) > o) s"
    db.check(sql, FINDS_GROUPS, has="find_group", handed_back=8)


def test_a_cursor(db, strategy):
    moves = ["3", "backward 2", "all", "first", "2"]
    sql = both("intersect all")
    assert fetches(db, sql, moves, jit=True) == fetches(db, sql, moves, jit=False)


def test_select_distinct(db, strategy):
    db.check("select distinct g, v from t", FINDS_GROUPS, has="kept", handed_back=0, ordered=True)


def test_recursion_drops_the_rows_that_it_has_returned(db):
    sql = """
        with recursive walk (v, s) as (
            select v, s from t where n < 20
            union select t.v, t.s from walk join t on t.n = walk.v + 30)
        select * from walk
    """
    assert len(db.check_library(sql, GROUP_TABLE, ordered=True)) > 100
    assert_counts(db, sql)


def test_an_endless_recursion_ends_at_a_limit(db):
    sql = """
        with recursive r (n) as (select 1 union select n + d from r, (values (0), (1)) v (d)
                                 where 1 / (n - 501) <= 0)
        select * from r limit 500
    """
    assert len(db.check_library(sql, GROUP_TABLE, ordered=True)) == 500


def test_a_recursion_that_is_rescanned(db):
    sql = """
        select (with recursive r (n) as (select o::numeric union select (n * 3) % 101 from r)
                select array_agg(n) from r)
        from generate_series(1, 5) o
    """
    db.compare(sql, ordered=True)
    assert any(entry.site in GROUP_TABLE and entry.rows > 400 for entry in db.explain(sql))


def test_the_switch(db):
    db.execute("set specjit.enable_grouping = off; set enable_sort = off")
    for sql in (both("except"), "select g, count(*) from t group by g"):
        db.compare(sql, ordered=True)
        assert not any(entry.site in GROUP_TABLE for entry in db.explain(sql))

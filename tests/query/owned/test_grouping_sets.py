"""GROUPING SETS, ROLLUP and CUBE, hashed or sorted."""

import pytest

from distinct_support import ROWS, TABLE
from pipeline_support import SMALL_MEMORY, assert_counts
from support import FUSED, PRESORT

SETS = [
    "rollup (g, v)",
    "cube (g, s, m)",
    "grouping sets ((g), (s), (g), (), ())",
    "grouping sets ((g, v), (v, g), (v))",
    "g, rollup (s)",
]


@pytest.fixture(autouse=True)
def table(db):
    db.execute(TABLE)


@pytest.mark.parametrize("interval", [0, 5])
@pytest.mark.parametrize("sets", SETS)
def test_hashed_sets_come_in_the_servers_order(db, sets, interval):
    db.execute(f"""
        set enable_sort = off; set work_mem = '64MB';
        set specjit.debug_hand_back_interval = {interval}
    """)
    sql = f"select g, grouping(g), count(*), sum(m), sum(1 / n::float8) from t group by {sets}"
    db.check(sql, FUSED, has="key_is_in_set", handed_back=ROWS * interval, ordered=True)
    assert_counts(db, sql)


@pytest.mark.parametrize("sets", SETS)
def test_hashed_sets_spill(db, sets):
    """The planner hashes sets only if it expects them to fit."""
    sql = f"select g, grouping(g), count(*), sum(m), max(s) from t group by {sets}"
    expected = db.outcome(sql, jit=False).rows
    db.execute(f"""
        set enable_sort = off; set work_mem = '64MB'; prepare hashed as {sql}; execute hashed;
        {SMALL_MEMORY}
    """)
    with db.kernels_take_rows(ROWS):
        assert sorted(db.rows("execute hashed"), key=repr) == expected
    assert "Batches: 1 " not in db.plan("execute hashed", "analyze")


def test_a_null_key_is_not_an_absent_one(db):
    db.set("enable_sort", False)
    sql = "select g, grouping(g), count(*) from t group by rollup (g) having g is null"
    rows = db.check(sql, FUSED, has="key_is_in_set", handed_back=0)
    assert rows == [(None, "0", "857"), (None, "1", str(ROWS))]


@pytest.mark.parametrize("setting", ["enable_sort", "enable_hashagg"])
def test_an_empty_set_has_a_group_without_any_rows(db, setting):
    db.set(setting, False)
    sql = "select g, count(*), sum(m) from t where n % 1 = 1 group by grouping sets ((g), (), ())"
    assert db.compare(sql) == [(None, "0", None)] * 2


def test_a_transition_that_fails_in_one_set_is_not_repeated_in_the_others(db):
    db.execute("set enable_sort = off; update t set m = 'NaN' where n % 1000 = 0")
    sql = "select g, v, count(*), sum(m * 2), sum(n) from t group by cube (g, v)"
    db.check(sql, FUSED, has="key_is_in_set fixed_sum", handed_back=(1, 24), ordered=True)


@pytest.mark.parametrize("above", ["{}", "select count(*), max(c), sum(x) from ({}) g"])
@pytest.mark.parametrize("keys", ["g, v % 3", "(g, v % 3)"])
def test_a_sorted_rollup(db, keys, above):
    db.set("enable_hashagg", False)
    grouped = f"select count(distinct s) c, sum(m) x from t group by rollup ({keys})"
    db.check(
        above.format(grouped),
        PRESORT,
        has="key_is_in_set collect_member",
        handed_back=0,
        ordered=True,
    )

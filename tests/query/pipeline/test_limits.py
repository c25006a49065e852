"""A Limit as a stage: the kernel takes exactly the rows that the node would have asked for."""

import pytest

from pipeline_support import assert_counts, fetches
from support import FUSED, SCAN

ENDS = [
    "limit 3",
    "limit 500",
    "limit 500 offset 300",
    "limit 9999 offset 1",
    "offset 700",
    "limit null offset 5",
    "limit (select 40) offset (select 2)",
    "limit 9223372036854775807 offset 10",
]


@pytest.fixture(autouse=True)
def table(db):
    db.execute("create table t as select generate_series(1, 2000) i; analyze t")


def total(end, value="i"):
    return f"select count(*), sum(v) from (select {value} v from t where i % 3 > 0 {end}) s"


@pytest.mark.parametrize("end", ENDS)
def test_a_window(db, end):
    db.check(total(end), FUSED, has="quota int_sum", handed_back=0)
    assert "heap limit aggregate" in db.pipelines(total(end))
    assert_counts(db, total(end))


@pytest.mark.parametrize("end", ["limit 1", "limit 2", "limit 0", "limit 5 offset 5000"])
def test_a_window_with_no_middle(db, end):
    assert "(quota" in "".join(db.ir(total(end), "spec"))
    db.compare(total(end))
    assert_counts(db, total(end))


def test_the_row_after_the_last_is_not_computed(db):
    """The 400th row that passes has i = 599."""
    db.check(total("limit 400", "1 / (601 - i)"), FUSED, has="quota", handed_back=0)
    db.compare(total("limit 401", "1 / (601 - i)"), error="22012")


def test_skipped_rows_are_still_computed(db):
    db.compare(total("limit 400 offset 100", "1 / (50 - i)"), error="22012")
    assert "(quota" in "".join(db.ir(total("limit 400 offset 100", "1 / (50 - i)"), "spec"))


@pytest.mark.parametrize("interval", [1, 2, 7])
def test_hand_backs_are_counted_once(db, interval):
    db.set("specjit.debug_hand_back_interval", interval)
    db.check(total("limit 500 offset 30"), FUSED, has="quota", handed_back=(1, 530))


def test_each_rescan_has_its_own_window(db):
    sql = f"select g, l.* from generate_series(0, 90, 9) g, lateral ({total('limit g offset g')}) l"
    db.check(sql, FUSED, has="quota", handed_back=0, ordered=True)


def test_above_a_join_with_several_matches(db):
    db.execute("set enable_nestloop = off; set enable_mergejoin = off")
    pairs = "select a.i + b.i v from t a join t b on a.i % 500 = b.i % 500 where b.i < 1600"
    for end in ("limit 1001 offset 2", "limit 1002 offset 1"):
        with db.kernels_take_rows(300):
            db.compare(f"select sum(v), count(*) from ({pairs} {end}) s")


def test_a_cursor_changes_direction(db):
    sql = (
        "select v + 1 from (select i v from t where i % 3 > 0 limit 600 offset 7) s where v % 2 = 0"
    )
    moves = ["5", "backward 9", "200", "prior", "all", "backward 3", "2", "next", "first"]
    with db.kernels_take_rows(600):
        assert fetches(db, sql, moves, jit=True) == fetches(db, sql, moves, jit=False)


def test_ties_are_left_to_the_server(db):
    db.execute("create index on t ((i / 10)); set enable_sort = off")
    sql = total("order by i / 10 fetch first 50 rows with ties")
    db.check(sql, SCAN, has="int_modulo", lacks="quota", handed_back=0)

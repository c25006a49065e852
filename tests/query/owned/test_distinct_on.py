"""DISTINCT ON keeps each group's best row in a table, unless the server's sort must break a tie."""

import pytest

from distinct_support import TABLE
from pipeline_support import SMALL_MEMORY, assert_counts
from support import COMPARE, GROUP_TABLE


@pytest.fixture(autouse=True)
def table(db):
    db.execute(TABLE)


def rows_sorted(db, sql):
    return db.site(sql, COMPARE).rows


@pytest.mark.parametrize("order", ["n", "n desc", "s desc nulls last, n", "m, v nulls first, n"])
def test_only_the_winners_are_sorted(db, order):
    sql = f"select distinct on (g) g, n, s, m from t order by g desc, {order}"
    assert len(db.check_library(sql, GROUP_TABLE, ordered=True)) == 7
    assert rows_sorted(db, sql) < 200
    assert_counts(db, sql)


@pytest.mark.parametrize("order", ["m", "n > 1 and n < 6000", "n = 5999 or n = 5992 desc, n / 99"])
def test_a_tie_is_the_servers_to_break(db, order):
    sql = f"select distinct on (g) g, n from t order by g, {order}"
    db.check_library(sql, GROUP_TABLE, ordered=True)
    assert rows_sorted(db, sql) > 1000


def test_a_tie_that_is_beaten_later_does_not_count(db):
    sql = "select distinct on (g) g, n from t where n < 4000 order by g, greatest(n, 3000) desc"
    db.check_library(sql, GROUP_TABLE, ordered=True)
    assert rows_sorted(db, sql) < 200


@pytest.mark.parametrize("targets", ["n / 2, n", "n / 2, s"])
def test_groups_that_do_not_fit(db, targets):
    db.execute(SMALL_MEMORY)
    sql = f"select distinct on (n / 2) {targets} from t order by n / 2, n desc"
    assert len(db.check_library(sql, GROUP_TABLE, ordered=True)) == 3001


def test_it_needs_a_file_no_sooner_than_the_sort(db):
    db.assert_spills_no_sooner("select distinct on (v) v, n from t order by v, n")


def test_rescans(db):
    inner = "select distinct on (g) g, n from t where n % 4 < o order by g, n / (o + 1) desc"
    sql = f"select * from generate_series(0, 3) o, lateral ({inner} limit 5) s"
    db.check_library(sql, GROUP_TABLE, ordered=True)

"""Faults that scripts/fuzz-queries and scripts/sqlsmith found, each at its smallest."""

import pytest

from support import TRANSITION


@pytest.mark.parametrize("rest", ["where a + 1 > 0", "group by a + 1"])
def test_an_opaque_transition_after_something_that_can_hand_back(db, rest):
    db.execute("create table t as select a, array[a] as x from generate_series(1, 9) as a")
    db.set("enable_sort", False)
    sql = f"select every(x in (x || 1, '{{1}}')) from t {rest}"
    db.check(sql, TRANSITION)
    assert not [site for site in db.explain(sql) if "internal error" in (site.reason or "")]

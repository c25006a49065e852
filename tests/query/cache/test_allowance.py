"""Compiles that their own query will not repay stop when the allowance is spent."""

import pytest

from fault_support import COMPILE, HOT, HOT_ANSWER

pytest_plugins = ["fault_support"]

#: Long enough to repay its compile several times over.
LONG = "select max(i % 7) from generate_series(1, 3000000) i"


def spend_allowance(rig, db):
    """A compile is charged by its spec's size as it starts, so large ones that fail at once do."""
    rig.replace_compiler("exit 1")
    db.execute("set specjit.optimize = always; set specjit.debug_arrival_row = 1")
    for number in range(40):
        tests = " or ".join(f"i + g = {n}" for n in range(60 + number))
        db.execute(f"select i from t where {tests}")
    db.execute("reset specjit.optimize; reset specjit.debug_arrival_row")
    rig.await_idle()
    rig.replace_compiler(COMPILE)


def starts_a_compile(rig, db, sql, answer):
    before = len(rig.compiles())
    assert db.rows(sql) == answer
    return len(rig.compiles()) > before


def test_with_none_left_only_a_query_that_repays_its_compile_gets_one(rig):
    db = rig.connect("adaptive")
    spend_allowance(rig, db)
    assert not starts_a_compile(rig, db, HOT, HOT_ANSWER)
    assert starts_a_compile(rig, db, LONG, [("6",)])


@pytest.mark.parametrize("preloaded", [False, True])
def test_it_is_the_clusters_if_the_library_is_preloaded(rig, preloaded):
    if preloaded:
        rig.cluster.restart({"shared_preload_libraries": "specjit"})
    spend_allowance(rig, rig.connect("adaptive"))
    assert starts_a_compile(rig, rig.connect("adaptive"), HOT, HOT_ANSWER) != preloaded

"""A hashed aggregate's final functions, HAVING and targets, at the start of the next pipeline."""

import pytest

from distinct_support import TABLE
from pipeline_support import SMALL_MEMORY, assert_counts, fetches
from support import FINISH, PARALLEL

GROUPS = "select v, count(*) c, sum(m) x, avg(n) a, max(s) s from t group by v"


@pytest.fixture(autouse=True)
def table(db):
    db.execute(f"{TABLE}; set enable_sort = off")


@pytest.mark.parametrize("interval", [0, 3])
def test_results_having_and_targets(db, interval):
    db.set("specjit.debug_hand_back_interval", interval)
    sql = f"{GROUPS} having sum(m) * 2 > 280 and count(s) > 1"
    assert db.check(
        sql, FINISH, has="state_value state_total finished_aggregate", handed_back=500 * interval
    )
    assert_counts(db, sql)


@pytest.mark.parametrize("memory", ["reset work_mem", SMALL_MEMORY], ids=["fits", "spills"])
def test_groups_go_on_through_a_join_into_an_aggregate(db, memory):
    db.execute(f"{memory}; set enable_mergejoin = off; set enable_nestloop = off")
    db.execute("create table few as select n from t where n < 40; analyze few")
    groups = "select n / 2 k, count(*) c, sum(m) x from t group by 1"
    sql = f"select count(*), sum(x) from ({groups}) g join few on few.n = g.c"
    db.check(sql, FINISH, has="state_total probe", handed_back=0)
    assert any(parts.startswith("groups finish") for parts in db.pipelines(sql))


@pytest.mark.parametrize("odd", ["null", "'NaN'", "1e37", "-9e37", "0.00001"])
def test_totals_that_are_not_plain(db, odd):
    db.execute(f"""
        create table odd as
        select v, case when v % 50 = 0 then {odd} when v % 50 = 1 then 7 else m end as m from t;
        analyze odd
    """)
    sql = "select v, sum(m), sum(m) + 1, sum(m) filter (where v > 99) from odd group by v"
    db.check(sql, FINISH, has="state_total", handed_back=30, ordered=True)


def test_an_error_comes_after_the_groups_before_it(db):
    db.check(
        "select v, 1 / (min(v) - 77) from t group by v",
        FINISH,
        has="state_value int_divide",
        handed_back=(1, 2),
        error="22012",
    )


def test_a_final_function_fails_even_if_its_group_is_rejected(db):
    value = "case when v = 77 then 1e-300 * n else n end::float8"
    sql = f"select v, regr_r2({value}, {value}) from t group by v having min(v) <> 77"
    assert db.outcome(sql, jit=True, ordered=True) == db.outcome(sql, jit=False, ordered=True)


def test_a_users_aggregate_is_finished_by_the_library(db):
    db.execute("""
        create function loud(x int) returns int language plpgsql
        as $$ begin raise notice '%', x; return x; end $$;
        create aggregate noted(int) (sfunc = int4pl, stype = int, finalfunc = loud)
    """)
    sql = "select v, noted(n) from t group by v having count(*) > 11 limit 300"
    db.check_declined(sql, FINISH, "not built in", ordered=True)


def test_cursors_and_rewinding(db):
    moves = ["3", "backward 2", "300", "first", "all"]
    assert fetches(db, GROUPS, moves, jit=True) == fetches(db, GROUPS, moves, jit=False)
    db.execute("set enable_material = off; set enable_memoize = off")
    sql = f"select * from generate_series(1, 3) o, lateral ({GROUPS} having max(n) > o limit 9) g"
    db.check(sql, FINISH, has="state_value", handed_back=0, ordered=True)


def test_partial_states_are_written_and_combined(db):
    db.execute(
        f"insert into t select * from t; insert into t select * from t; analyze t; {PARALLEL}"
    )
    sql = "select v, sum(m), avg(n::int8), variance(m), stddev(n), avg(n) from t group by v"
    assert "Partial HashAggregate" in db.plan(sql)
    db.check(sql, FINISH, has="finished_aggregate", handed_back=0)

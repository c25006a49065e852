"""Turning specjit on and off for a cluster, and watching what it costs and what it declines."""

import os
import signal

import psycopg
import pytest

from fault_support import shape
from harness import EAGER_SETTINGS, Cluster
from support import PARALLEL, SCAN, Database

PRELOADED = {"shared_preload_libraries": "specjit"}
TABLE = "create table t as select i, i % 7 as g from generate_series(1, 1000) i; analyze t"
FRAMED = "select sum(i) over (order by i rows 1 preceding exclude ties) from t"


def reload(db, command):
    """Returns when this session has read the files again."""
    before = db.value("select pg_conf_load_time()")
    db.execute(command)
    db.execute("select pg_reload_conf()")
    while db.value("select pg_conf_load_time() from pg_sleep(0.01)") == before:
        pass


def threshold(db):
    return db.rows("select setting, source from pg_settings where name = 'jit_above_cost'")[0]


def test_our_threshold_is_a_default_and_returns_when_a_value_is_removed(new_cluster):
    cluster = new_cluster(PRELOADED | {"jit_above_cost": 100000})
    with Database(cluster) as db:
        assert threshold(db) == ("100000", "configuration file")
        del cluster.settings["jit_above_cost"]
        cluster.reload({})
        ours, source = threshold(db)
        assert source == "default" and 0 < float(ours) < 361
        db.execute(TABLE)
        db.check(shape(0), SCAN, has="int_compare", handed_back=0)

        reload(db, "alter system set jit_above_cost = 5000")
        assert threshold(db)[0] == "5000"
        reload(db, "alter system reset jit_above_cost")
        db.execute("set jit_above_cost = 7; reset jit_above_cost")
        with db.another() as new:
            assert threshold(db) == threshold(new) == (ours, "default")


@pytest.mark.parametrize("settings", [{}, PRELOADED | {"jit_provider": "absent"}], ids=str)
def test_the_threshold_is_the_servers_unless_we_are_preloaded_and_the_provider(
    new_cluster, settings
):
    cluster = new_cluster()
    del cluster.settings["jit_above_cost"]
    cluster.restart(settings)
    with Database(cluster) as db:
        db.execute("select from specjit.stats")
        assert threshold(db) == ("100000", "default")


@pytest.mark.parametrize("settings", [{}, PRELOADED], ids=["on demand", "preloaded"])
def test_a_reload_turns_it_off_for_everyone(new_cluster, settings):
    cluster = new_cluster(settings)
    with Database(cluster) as db:
        db.execute(f"{TABLE}; prepare p as {shape(0)}")
        with db.kernels_take_rows(1000):
            db.execute("execute p")
        reload(db, "alter system set specjit.enabled = off")
        with pytest.raises(psycopg.errors.CantChangeRuntimeParam):
            db.set("specjit.enabled", True)
        before = db.counter("rows")
        db.execute("execute p")
        assert db.counter("rows") == before
        # A server that has the library refuses such a connection.
        with db.another(options="" if settings else "-c specjit.enabled=on") as new:
            assert {entry.reason for entry in new.explain(shape(0))} == {"specjit.enabled is off"}
            new.execute(f"{PARALLEL}; set parallel_leader_participation = off")
            plan = new.plan(shape(0), "analyze")
            assert "Workers Launched: 2" in plan and "JIT" not in plan
        reload(db, "alter system reset specjit.enabled")
        with db.kernels_take_rows(1000):
            db.execute("execute p")


def test_the_compilers_time_and_evictions_outlast_their_backend(new_cluster):
    cluster = new_cluster(PRELOADED | {"specjit.cache_size": "64kB", "specjit.optimize": "never"})
    with Database(cluster, options="-c jit=off") as db:
        with db.another(options="") as other:
            other.execute(TABLE)
            for number in range(20):
                other.execute(shape(number))
        jobs = cluster.cache_dir / "jobs"
        cluster.wait_until(lambda: not any(jobs.iterdir()), "the last compile to end")
        compiles, time, evictions, since = db.rows(
            "select compiles, compile_time, evictions, stats_reset from specjit.stats"
        )[0]
        assert float(time) > int(compiles) >= 20
        assert int(evictions) == int(compiles) - int(
            db.value("select count(*) from specjit.kernels")
        )
        assert int(evictions) > 0

        db.execute("select specjit.reset_stats()")
        columns = f"compiles, compile_time, evictions, rows, stats_reset > '{since}'"
        assert db.rows(f"select {columns} from specjit.stats") == [("0", "0", "0", "0", "t")]


def test_without_preloading_a_backend_counts_its_own_compiles(new_cluster):
    with Database(new_cluster(), options="-c specjit.optimize=never") as db:
        db.execute(f"{TABLE}; {shape(0)}; set jit = off")
        db.cluster.wait_until(lambda: db.counter("compile_time::int") > 0, "the compile's time")
        with db.another() as other:
            assert other.counter("compile_time::int") == 0


def test_declines_are_counted_across_sessions_and_read_by_a_monitor(copier):
    copier.execute(f"{TABLE}; create table few as table t limit 9; analyze few")
    copier.execute("select specjit.reset_stats()")
    with copier.another() as other:
        for sql in (FRAMED, FRAMED, FRAMED.replace("from t", "from few"), "select g, i from t"):
            other.execute(sql)
        other.ir(FRAMED, "spec")
    copier.execute("set jit = off; set role pg_monitor")
    assert ("window", "the frame has EXCLUDE", "2", "2000") in copier.rows("table specjit.declines")
    assert not copier.rows("select from specjit.declines where reason ~ 'trivial|only copies'")
    assert copier.value("select scope from specjit.stats") == "cluster"
    for sql in (
        "select specjit.reset_stats()",
        "table specjit.kernels",
        "select specjit.explain('')",
    ):
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            copier.execute(sql)
    copier.execute("reset role; select specjit.reset_stats()")
    assert not copier.rows("table specjit.declines")


def test_a_crash_resets_the_compilers_time_with_the_other_counters(installation):
    with Cluster(installation, PRELOADED | EAGER_SETTINGS | {"jit_provider": "specjit"}) as cluster:
        with Database(cluster) as db:
            db.execute(f"create extension specjit; set jit = on; {TABLE}; {shape(0)}")
            assert float(db.value("select compile_time from specjit.stats")) > 0
            ours = threshold(db)
            os.kill(db.pid, signal.SIGKILL)
        cluster.wait_until(lambda: "reinitializing" in cluster.log(), "the restart")
        cluster.wait_until_ready()
        with Database(cluster, options="-c jit=off") as db:
            assert db.rows("select compiles, compile_time from specjit.stats") == [("0", "0")]
            assert threshold(db) == ours

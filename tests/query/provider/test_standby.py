"""A hot standby compiles for itself, through replay, conflicts and promotion."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from copy_support import CopyDatabase
from support import BUILD, FORM, FUSED, JOIN, PARALLEL, PRESORT, SCAN

TABLES = """
    create table t as
    select i, i % 7 as g, (i / 8.0)::numeric(10, 2) as amount from generate_series(1, 20000) i;
    create table few as select g, 'group ' || g as label from generate_series(0, 3) g;
    analyze
"""
TOTALS = "select g, count(*), sum(amount) from t where i > 100 group by g"


@pytest.fixture(scope="module")
def primary_cluster(new_module_cluster):
    return new_module_cluster({"shared_preload_libraries": "specjit"})


@pytest.fixture
def primary(primary_cluster):
    with CopyDatabase(primary_cluster) as db:
        db.execute(f"set jit = off; drop table if exists t, few; {TABLES}")
        yield db


@pytest.fixture
def standby(primary, new_cluster):
    cluster = new_cluster({"max_standby_streaming_delay": 0}, standby_of=primary.cluster)
    with CopyDatabase(cluster, options="-c jit=off") as db:
        assert db.value("select pg_is_in_recovery()") == "t"
        yield db


def check_totals(db):
    return db.check(TOTALS, FUSED, has="find_group fixed_sum", handed_back=0)


def kernels(db):
    return db.rows("select kernel from specjit.kernels order by 1")


def test_each_server_has_its_own_cache(primary, standby):
    primary.execute("select specjit.reset_cache()")
    assert standby.site(TOTALS, FUSED).source == "compiled"
    assert kernels(primary) == []
    assert check_totals(standby) == check_totals(primary)
    compiled = kernels(primary)
    assert int(standby.value("select specjit.reset_cache()")) >= len(compiled) > 0
    assert (kernels(primary), kernels(standby)) == (compiled, [])


def test_each_kind_of_kernel_runs_in_recovery(standby):
    standby.check("select amount * 2 from t where g = 3", SCAN, has="fixed_multiply", handed_back=0)
    standby.check(
        "select g, count(distinct amount) from t group by g",
        PRESORT,
        has="collect_member",
        handed_back=0,
    )
    standby.check(
        "select g, i + 1 from t order by g, amount", FORM, has="form", handed_back=0, ordered=True
    )
    standby.check(
        "select label || '.', i from t join few using (g) where few.g > 0",
        JOIN,
        has="probe",
        handed_back=0,
    )
    standby.check(
        "select a.g, b.g from t a join t b using (i)", BUILD, has="build_add", handed_back=0
    )
    standby.execute("set jit = on")
    standby.check_copy("t", "(format csv)")
    standby.execute(PARALLEL)
    assert "Gather" in standby.plan(TOTALS)
    check_totals(standby)


def test_replayed_changes_and_promotion(primary, standby):
    check_totals(standby)
    for change in (
        "delete from t where i % 3 = 0; update t set amount = amount + 1 where g = 2",
        "alter table t drop column g, add column g int default 4",
        "alter table t alter amount type numeric(20, 5)",
    ):
        primary.execute(change)
        standby.cluster.catch_up(primary.cluster)
        assert check_totals(standby) == primary.outcome(TOTALS, jit=False).rows

    assert standby.value("select pg_promote()") == "t"
    with standby.another() as promoted:
        promoted.execute("insert into t select * from t")
        assert promoted.site(TOTALS, FUSED).source == "disk"
        check_totals(promoted)


def test_a_recovery_conflict_cancels_a_kernel(primary, standby):
    endless = "select sum(amount) from t where i > 100 and pg_sleep(1) is not null"
    assert "kind=aggregate" in "".join(standby.ir(endless, "spec"))
    with standby.another(options="") as reader, ThreadPoolExecutor() as threads:
        running = threads.submit(reader.rows, endless)
        asleep = f"select from pg_stat_activity where pid = {reader.pid} and wait_event = 'PgSleep'"
        standby.cluster.wait_until(lambda: standby.rows(asleep), "the query to start")
        primary.execute("truncate t")
        with pytest.raises(psycopg.errors.SerializationFailure, match="conflict with recovery"):
            running.result()
    standby.cluster.catch_up(primary.cluster)
    assert standby.compare(TOTALS) == []
    assert standby.site(TOTALS, FUSED).kernel

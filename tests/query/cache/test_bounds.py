"""Compiles, the cache on disk and a backend's memory all stay within their caps."""

import os
import re
from pathlib import Path

import psycopg
import pytest

from fault_support import (
    ANSWER,
    BLOAT,
    CRASH,
    HOT,
    HOT_ANSWER,
    QUERY,
    check_scan,
    mapped_kernels,
    shape,
    wait_for,
)
from support import PARALLEL, SCAN

pytest_plugins = ["fault_support"]

#: More kernels than a backend keeps, if they are bloated.
FLOOD = 8


def test_one_compile_however_many_backends_want_it(rig):
    sessions = [rig.connect() for _ in range(5)]
    with rig.holding():
        results = [rig.begin(session, QUERY) for session in sessions]
        for session in sessions:
            rig.await_waiting(session)
    assert [rows.result() for rows in results] == [ANSWER] * 5
    assert all(mapped_kernels(session) for session in sessions)
    assert len(rig.compiles()) == 1


def test_parallel_workers_share_compiles(rig):
    db = rig.connect()
    db.execute(PARALLEL)
    assert "Workers Launched: 2" in db.plan(HOT, "analyze")
    assert len(rig.compiles()) == len(rig.entries()) > 0


@pytest.mark.parametrize("cap", [1, 3])
def test_the_cap_on_running_compilers(rig, cap):
    rig.cluster.reload({"specjit.max_compilers": cap})
    sessions = [rig.connect() for _ in range(5)]
    with rig.holding():
        results = [rig.begin(session, shape(n)) for n, session in enumerate(sessions)]
        for session in sessions:
            rig.await_waiting(session)
        rig.await_compile(cap)
        assert len(list(rig.cache.glob("jobs/*.job"))) == len(rig.compiles()) == cap
    for rows in results:
        rows.result()
    assert len(rig.entries()) == 5


def test_with_no_compilers_the_cache_is_still_used(rig):
    check_scan(rig.connect())
    rig.cluster.reload({"specjit.max_compilers": 0})
    db = rig.connect()
    check_scan(db)
    assert "specjit.max_compilers is 0" in [entry.reason for entry in db.explain(shape(0))]
    assert len(rig.compiles()) == 1


@pytest.mark.parametrize(
    ("cache_size", "compilers", "entries"), [("64kB", 1, 1), (2**31 - 1, 64, 3)]
)
def test_the_caps_at_their_extremes(rig, cache_size, compilers, entries):
    """A kernel that is larger than the whole cache stays until the next is compiled."""
    caps = {"cache_size": cache_size, "max_compilers": compilers, "compile_timeout": "1h"}
    rig.cluster.reload({f"specjit.{name}": value for name, value in caps.items()})
    rig.replace_compiler(BLOAT)
    db = rig.connect()
    for number in range(3):
        check_scan(db, shape(number))
    assert len(rig.entries()) == entries
    assert rig.complaints() == []


@pytest.mark.parametrize(("optimize", "niceness"), [("never", 0), ("always", 10)])
def test_a_compiler_has_its_priority_and_limits(rig, optimize, niceness):
    db = rig.connect()
    db.execute(f"set specjit.optimize = {optimize}")
    with rig.holding():
        rig.begin(db, QUERY)
        compiler = rig.await_compile().compiler
        limits = Path(f"/proc/{compiler}/limits").read_text()
        assert os.getpriority(os.PRIO_PROCESS, compiler) == max(niceness, os.nice(0))
    for name, value in {"cpu time": 32, "data size": 2**30, "core file size": 0}.items():
        assert re.search(rf"Max {name} +{value} +{value} ", limits), limits


@pytest.mark.parametrize(
    "condition",
    [" or ".join(f"i + g = {n}" for n in range(1000)), " + ".join(["i"] * 300) + " > 9"],
    ids=["wide", "deep"],
)
def test_a_spec_that_is_too_large_is_not_compiled(rig, condition):
    db = rig.connect()
    sql = f"select i from t where {condition}"
    assert db.outcome(sql, jit=True) == db.outcome(sql, jit=False)
    assert any("too large" in (entry.reason or "") for entry in db.explain(sql))
    # Deforming may still be compiled.
    assert not any(
        "int_add" in spec for (spec,) in rig.administer("select spec from specjit.kernels")
    )


def test_a_failed_spec_is_retried_only_after_a_pause(rig):
    rig.replace_compiler(CRASH)
    for _ in range(5):
        assert rig.connect().rows(QUERY) == ANSWER
    assert len(rig.compiles()) == 1
    (record,) = rig.cache.glob("*.logged")
    os.utime(record, (0, 0))
    assert rig.connect().rows(QUERY) == ANSWER
    assert len(rig.compiles()) == 2


def test_a_compile_outlives_its_connection(rig):
    db = rig.connect("adaptive")
    with rig.holding():
        assert db.rows(HOT) == HOT_ANSWER
        rig.await_compile()
        rig.disconnect(db)
    rig.await_idle()
    later = rig.connect("adaptive")
    later.execute("set specjit.optimize = never")
    assert "disk" in [entry.source for entry in later.explain(HOT)]
    assert len(rig.compiles()) == 1


def test_a_short_query_becomes_hot_by_repetition(rig):
    db = rig.connect("adaptive")
    db.execute("set specjit.optimize = never")
    assert db.rows(QUERY) == ANSWER
    assert db.counter("compiles") == 0
    wait_for(lambda: db.rows(QUERY) == ANSWER and mapped_kernels(db), "the kernel")
    check_scan(db)
    assert len(rig.compiles()) == 1


def test_the_disk_evicts_the_least_recently_used_but_not_running_code(rig):
    rig.cluster.reload({"specjit.cache_size": "64kB"})
    reader, db = rig.connect(), rig.connect()
    reader.execute("begin; declare c cursor for select i from t where i > 0")
    first = reader.rows("fetch 10 from c")
    (running,) = rig.entries()
    db.rows(shape(0))
    (used_again,) = set(rig.entries()) - {running}
    os.utime(used_again, (0, 0))
    rig.connect().rows(shape(0))

    for number in range(1, 64):
        db.rows(shape(number))
        assert sum(entry.stat().st_size for entry in rig.entries()) <= 64 * 1024
        if not running.exists():
            break
    assert not running.exists()
    assert used_again.exists()
    assert first + reader.rows("fetch all from c") == [(str(i),) for i in range(1, 1001)]


@pytest.mark.parametrize(
    "evict",
    [
        "perform specjit.reset_cache()",
        "perform specjit.explain(sql) from shapes",
        "perform specjit.reset_cache(); perform i / 0 from t where i > 997",
    ],
    ids=["reset", "cap", "reset and an error"],
)
def test_a_backend_unloads_a_kernel_only_once_it_has_returned(rig, evict):
    rig.replace_compiler(BLOAT)
    db = rig.connect()
    db.load("pg_temp.shapes", "sql text", [(shape(number),) for number in range(FLOOD)])
    db.execute(f"""
        create function pg_temp.evict(n int) returns int set jit = off language plpgsql as $$
        begin
            if n = 500 then
                set local jit = on;
                {evict};
            end if;
            return n;
        exception when division_by_zero then
            return n;
        end $$
    """)
    sql = "select i from t where pg_temp.evict(i) + 1 > 998"
    assert db.check(sql, SCAN, ordered=True, has="call", handed_back=0) == ANSWER
    (name,) = {entry.kernel for entry in db.explain(sql) if not entry.statement} - {None}
    assert any(name in line for line in mapped_kernels(db))
    db.execute("select pg_temp.evict(500)")
    assert not any(name in line for line in mapped_kernels(db))


def sources(db, numbers, table="t"):
    """Where the kernel of each shape comes from, when they are run in turn."""
    return [db.site(shape(n).replace("from t", f"from {table}"), SCAN).source for n in numbers]


def test_shapes_without_code_unload_nothing_and_take_little_memory(rig):
    db = rig.connect()
    check_scan(db)
    db.execute("""
        set jit = off;
        select count(*) from generate_series(0, 4095) as s, specjit.ir(format(
            'select i from t where %s 0 > 5',
            replace(replace(s::bit(12)::text, '0', 'i + '), '1', 'g + ')), 'spec')
    """)
    held = "select total_bytes from pg_backend_memory_contexts where name = 'specjit kernels'"
    assert 2**20 < int(db.value(held)) < 3 * 2**20
    assert db.site(QUERY, SCAN).source == "memory"


def test_a_backend_that_is_full_rations_its_loads(rig):
    """Going round more kernels than fit, it keeps most and loads few, yet a busy one gets in."""
    rig.replace_compiler(BLOAT)
    shapes = range(FLOOD)
    sources(rig.connect(), shapes)
    db = rig.connect("adaptive")
    db.execute("set specjit.optimize = never")
    db.execute("create temp table longer as select t.* from t, generate_series(1, 8)")
    sources(db, shapes, "longer")
    found = sources(db, [*shapes] * 10, "longer")
    assert len(mapped_kernels(db)) == 5
    assert found.count("memory") >= 30
    assert 1 <= found.count("disk") <= 16
    assert {"disk"} <= set(sources(db, shapes, "big")) <= {"memory", "disk"}
    assert len(rig.compiles()) == FLOOD


def footprint(db):
    """Bytes in memory contexts, bytes of private memory, and descriptors."""
    contexts = db.value("select sum(total_bytes) from pg_backend_memory_contexts")
    private = re.search(r"VmData:\s*(\d+)", Path(f"/proc/{db.pid}/status").read_text())
    return int(contexts), int(private[1]) * 1024, len(os.listdir(f"/proc/{db.pid}/fd"))


def test_memory_is_flat_over_100_000_queries(rig):
    """A few shapes are cached, and keep being unloaded and loaded again."""
    db = rig.connect()
    db.execute("""
        create temp table m as select i, g, i::numeric(9, 2) as n from t where i <= 520;
        create temp table shapes (number, sql) as
            select s, format('select %s from m where %s > 600 / (i - $1)',
                             (array['count(*)', 'sum(n)', 'max(n * n)'])[s % 3 + 1],
                             translate(s::bit(10)::text, '01', 'ig'))
            from generate_series(0, 999) s;
        update shapes set sql = regexp_replace(sql, '([ig])(?=[ig]+ >)', '\\1 + ', 'g');
        create procedure pg_temp.run(rounds int, most int) language plpgsql as $$
        declare
            shape record;
        begin
            for round in 1 .. rounds loop
                for shape in select * from shapes limit most loop
                    begin
                        execute shape.sql using ((round + shape.number) % 7 = 0)::int * 515;
                    exception when division_by_zero then
                    end;
                end loop;
            end loop;
        end $$;
        call pg_temp.run(1, 12);
        set specjit.debug_arrival_row = 256
    """)
    # Every query is lowered, and none waits for a compiler.
    rig.cluster.reload({"specjit.max_compilers": 0})

    saved = rig.cluster.directory / "saved"
    saved.mkdir()
    for entry in rig.entries():
        (saved / entry.name).hardlink_to(entry)

    def run(thousands):
        for _ in range(thousands):
            db.execute("set local jit = off; select specjit.reset_cache()")
            for entry in saved.iterdir():
                (rig.cache / entry.name).hardlink_to(entry)
            db.execute("call pg_temp.run(1, 1000)")
            with pytest.raises(psycopg.errors.DivisionByZero):
                db.rows("select count(*) from m where i + g > 600 / (i - 515)")
        rig.await_idle()
        return footprint(db)

    before = run(10)
    after = run(90)
    assert db.counter("lowered") > 30_000
    assert db.counter("unloads") > 100
    # A leak of the smallest allocation, 16 bytes, in one query of five would exceed the first.
    assert after[0] - before[0] < 256 * 1024
    assert after[1] - before[1] < 1024 * 1024
    assert after[2] <= before[2] + 2


def test_a_pipeline_that_is_given_up_at_its_first_row_keeps_that_row(rig):
    rig.cluster.reload({"specjit.max_compilers": 0})
    db = rig.connect()
    sql = "select sum(n), count(*) from generate_series(1, 50) n"
    db.compare(sql)
    assert ("rows", "specjit.max_compilers is 0") in [(e.part, e.reason) for e in db.explain(sql)]


def test_a_pipeline_that_no_row_reaches_is_not_compiled(rig):
    db = rig.connect()
    for rows in (0, 1):
        sql = f"select sum(n) from generate_series(1, {rows}) n"
        db.compare(sql)
        assert [e.source is not None for e in db.explain(sql) if e.part == "rows"] == [rows > 0]

"""No fault of the compiler or the cache reaches a query, and the log names each once."""

import os
import re
import shutil
import signal

import psycopg
import pytest

from fault_support import (
    ANSWER,
    COMPILE,
    CRASH,
    HOT,
    HOT_ANSWER,
    QUERY,
    check_interpreted,
    check_scan,
    has_ended,
    mapped_kernels,
    process_status,
    shape,
    wait_for,
)

pytest_plugins = ["fault_support"]

COMPILER_FAULTS = {
    "another build": ('shift 2; exec "$real" --expect-build other "$@"', "of another build"),
    "crash": (CRASH, "terminated by signal 11"),
    "silent failure": ("exit 3", "exited with status 3"),
    "no output": ("exit 0", "could not store a kernel"),
}


def assert_logged_once(rig, cause):
    complaints = rig.complaints()
    assert len(complaints) == 1, complaints
    assert cause in complaints[0]


def assert_interpreted(rig, db, cause):
    """The answer is right each time, only the log has the cause, and explain() repeats it."""
    for _ in range(3):
        assert db.rows(QUERY) == ANSWER
    assert db.notices == []
    assert any(cause in (entry.reason or "") for entry in db.explain(QUERY)), db.explain(QUERY)
    assert_logged_once(rig, cause)


def cached_entry(rig):
    """The file of QUERY's kernel, which no backend has loaded."""
    db = rig.connect()
    assert db.rows(QUERY) == ANSWER
    rig.disconnect(db)
    (entry,) = rig.entries()
    entry.chmod(0o600)
    return entry


# The compiler


@pytest.mark.parametrize("fault", COMPILER_FAULTS)
def test_a_failing_compiler(rig, fault):
    script, cause = COMPILER_FAULTS[fault]
    rig.replace_compiler(script)
    for _ in range(2):
        assert_interpreted(rig, rig.connect(), cause)
    assert len(rig.compiles()) == 1


def test_a_missing_compiler(rig):
    rig.compiler.unlink()
    for _ in range(2):
        assert_interpreted(rig, rig.connect(), f'could not run "{rig.compiler}"')


def test_a_missing_supervisor(rig):
    rig.supervisor.unlink()
    assert_interpreted(rig, rig.connect(), f'could not run "{rig.supervisor}"')


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        ("echo rubbish >", "not a shared object"),
        ("truncate --size=-1", "not a shared object"),
        ("sed -i s/specjit_scan/specjit_span/g", "no kernel in it"),
        ("sed -i s/bcmp/bcmq/g", "undefined symbol: bcmq"),
    ],
    ids=["rubbish", "cut short", "another name", "an unknown function"],
)
def test_a_compiler_that_writes_a_bad_object(rig, spoil, cause):
    rig.replace_compiler(f'"$real" "$@" && for output; do :; done && {spoil} "$output"')
    db = rig.connect()
    db.execute("set specjit.optimize = always")
    check_interpreted(db, "select i from t where i::text = repeat('9', 3) || ''")
    assert_logged_once(rig, "could not load a kernel")
    assert_logged_once(rig, cause)
    assert not mapped_kernels(db)


@pytest.mark.parametrize(
    ("victim", "cause"), [("compiler", "terminated by signal 9"), ("supervisor", "supervisor")]
)
def test_a_killed_compile(rig, victim, cause):
    db = rig.connect()
    with rig.holding():
        rows = rig.begin(db, QUERY)
        os.kill(getattr(rig.await_compile(), victim), signal.SIGKILL)
        assert rows.result() == ANSWER
        assert_interpreted(rig, db, cause)
    rig.await_idle()


def test_a_hung_compiler(rig):
    rig.cluster.reload({"specjit.compile_timeout": "200ms"})
    with rig.holding():
        for _ in range(2):
            assert_interpreted(rig, rig.connect(), "timed out")
        (run,) = rig.compiles()
        assert has_ended(*run)


def test_a_failure_in_the_background(rig):
    db = rig.connect("adaptive")
    with rig.holding(then=CRASH):
        assert db.rows(HOT) == HOT_ANSWER
        rig.await_compile()
    rig.await_idle()
    for session in (db, db, rig.connect("adaptive")):
        assert session.rows(HOT) == HOT_ANSWER
    assert_logged_once(rig, "terminated by signal 11")


def test_one_cause_is_logged_once_for_many_specs(rig):
    rig.cluster.restart({"shared_preload_libraries": "specjit"})
    rig.replace_compiler(CRASH)
    for number in range(3):
        check_interpreted(rig.connect(), shape(number))
    assert len(rig.compiles()) == 3
    assert_logged_once(rig, "terminated by signal 11")


def test_reset_cache_forgets_a_failure(rig):
    db = rig.connect()
    rig.replace_compiler(CRASH)
    assert_interpreted(rig, db, "signal 11")
    rig.replace_compiler(COMPILE)
    db.execute("select specjit.reset_cache()")
    assert check_scan(db) == ANSWER


# The cache


@pytest.mark.parametrize(
    ("options", "fill", "cause"),
    [
        ("size=4k", True, "No space left on device"),
        ("size=4k", False, "No space left on device"),
        ("ro", False, "Read-only file system"),
    ],
    ids=["full", "full during the compile", "read-only"],
)
def test_an_unusable_file_system(rig, options, fill, cause):
    rig.mount_cache(options, fill)
    assert_interpreted(rig, rig.connect(), cause)


def test_a_file_system_that_is_mounted_noexec(rig):
    rig.mount_cache("noexec")
    assert check_scan(rig.connect()) == ANSWER


def test_a_directory_without_write_permission(rig):
    cached_entry(rig)
    (rig.cache / "jobs").rmdir()
    rig.cache.chmod(0o500)
    db = rig.connect()
    check_interpreted(db, shape(0))
    assert_logged_once(rig, "Permission denied")
    assert check_scan(db) == ANSWER


@pytest.mark.parametrize("leftover", ["so", "failed"])
def test_a_bad_file_that_cannot_be_removed(rig, leftover):
    entry = cached_entry(rig)
    entry.write_text("the compiler failed")
    entry.rename(entry.with_suffix(f".{leftover}"))
    rig.cache.chmod(0o500)
    db = rig.connect()
    db.execute("set statement_timeout = '30s'")
    assert db.rows(QUERY) == ANSWER
    assert len(rig.complaints()) == 1


def test_the_cache_is_deleted_under_a_running_kernel(rig):
    db = rig.connect()
    db.execute("begin; declare c cursor for select i from t where i > 0")
    first = db.rows("fetch 10 from c")
    assert rig.entries()
    shutil.rmtree(rig.cache)
    assert first + db.rows("fetch all from c") == [(str(i),) for i in range(1, 1001)]
    db.execute("commit")
    check_scan(db, shape(0))
    assert rig.complaints() == []


def test_the_cache_is_deleted_during_a_compile(rig):
    db = rig.connect()
    with rig.holding():
        rows = rig.begin(db, QUERY)
        rig.await_compile()
        shutil.rmtree(rig.cache)
    assert rows.result() == ANSWER
    assert_logged_once(rig, "No such file or directory")
    assert check_scan(rig.connect()) == ANSWER


def flip(data, place):
    return data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]


DAMAGE = {
    "empty": lambda data: b"",
    "half": lambda data: data[: len(data) // 2],
    "a byte short": lambda data: data[:-1],
    "a bit of code": lambda data: flip(data, len(data) // 3),
    "the key's length": lambda data: flip(data, len(data) - 17),
    "zeroes": lambda data: bytes(len(data)),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_entry_is_replaced(rig, damage):
    entry = cached_entry(rig)
    entry.write_bytes(DAMAGE[damage](entry.read_bytes()))
    assert rig.administer("select * from specjit.kernels") == []
    for _ in range(2):
        assert check_scan(rig.connect()) == ANSWER
    assert_logged_once(rig, "truncated, corrupted")
    assert len(rig.compiles()) == 2


@pytest.mark.parametrize(
    "part", [r"(?<=; specjit )\w", r"(?<=server )\d", r"\w(?=\n)"], ids=["build", "server", "cpu"]
)
def test_a_foreign_entry_is_replaced(rig, part):
    """The job file becomes the entry's key, so changing it gives an entry with a good checksum."""
    db = rig.connect()
    with rig.holding():
        rows = rig.begin(db, QUERY)
        rig.await_compile()
        (job,) = rig.cache.glob("jobs/*.job")
        job.write_text(re.sub(part, "X", job.read_text(), count=1))
    assert rows.result() == ANSWER
    assert check_scan(db) == ANSWER
    assert_logged_once(rig, "of another spec, build, server or processor")
    assert len(rig.compiles()) == 2


def test_another_builds_files_are_ignored_and_removed(rig):
    entry = cached_entry(rig)
    entry.rename(entry.with_name("00000000" + entry.name[8:]))
    assert rig.administer("select * from specjit.kernels") == []
    assert check_scan(rig.connect()) == ANSWER
    assert rig.entries() == [entry]
    assert rig.complaints() == []


# Interrupts and shutdown


@pytest.mark.parametrize("sql", [QUERY, f"select specjit.ir('{QUERY}')"], ids=["query", "ir"])
def test_cancel_while_the_compiler_is_held(rig, sql):
    db = rig.connect()
    with rig.holding():
        rows = rig.begin(db, sql)
        run = rig.await_compile()
        rig.administer(f"select pg_cancel_backend({db.pid})")
        with pytest.raises(psycopg.errors.QueryCanceled, match="user request"):
            rows.result()
        assert not has_ended(run.compiler)
    rig.await_idle()
    assert check_scan(db) == ANSWER
    assert len(rig.compiles()) == (1 if sql == QUERY else 2)
    assert rig.complaints() == []


def test_statement_timeout_while_the_compiler_is_held(rig):
    db = rig.connect()
    with rig.holding():
        with pytest.raises(psycopg.errors.QueryCanceled, match="statement timeout"):
            db.rows(f"set statement_timeout = '300ms'; {QUERY}")
        assert not has_ended(rig.await_compile().compiler)
    assert check_scan(db) == ANSWER
    assert len(rig.compiles()) == 1


def test_terminate_while_the_compiler_is_held(rig):
    db, waiter = rig.connect(), rig.connect()
    with rig.holding():
        rows = rig.begin(db, QUERY)
        run = rig.await_compile()
        waiters_rows = rig.begin(waiter, QUERY)
        rig.await_waiting(waiter)
        rig.administer(f"select pg_terminate_backend({db.pid})")
        with pytest.raises(psycopg.OperationalError, match="administrator command"):
            rows.result()
        wait_for(lambda: has_ended(*run), "the compile to be stopped")
    assert waiters_rows.result() == ANSWER
    check_scan(waiter)
    assert rig.complaints() == []


@pytest.mark.parametrize("mode", ["fast", "immediate"])
@pytest.mark.parametrize("orphaned", [False, True], ids=["connected", "disconnected"])
def test_shutdown_leaves_no_process(rig, mode, orphaned):
    rig.cluster.reload({"specjit.compile_timeout": "1h"})
    db = rig.connect("adaptive")
    with rig.holding():
        assert db.rows(HOT) == HOT_ANSWER
        run = rig.await_compile()
        if orphaned:
            rig.disconnect(db)
        rig.cluster.stop(mode)
        wait_for(lambda: has_ended(*run), "the compile to be stopped")
        with pytest.raises(ProcessLookupError):
            os.killpg(run.compiler, 0)
    rig.cluster.start()
    assert check_scan(rig.connect(), HOT) == HOT_ANSWER
    assert rig.complaints() == []


@pytest.mark.parametrize(
    ("ending", "entries"),
    [(COMPILE, 1), (CRASH, 0), ("exit 3", 0), ("sleep 1000 & exit 3", 0)],
    ids=["success", "crash", "failure", "a process left behind"],
)
def test_a_postmaster_that_is_pid_1_inherits_a_compile(rig, ending, entries):
    rig.restart_within("--pid", "--fork")
    assert (rig.cluster.data_dir / "postmaster.pid").read_text().startswith("1\n")
    db, bystander = rig.connect("adaptive"), rig.connect()
    with rig.holding(then=ending):
        assert db.rows(HOT) == HOT_ANSWER
        supervisor = rig.await_compile().supervisor
        db.close()
        wait_for(lambda: int(process_status(supervisor)[1]) == rig.cluster.pid, "the adoption")
    wait_for(lambda: process_status(supervisor) is None, "the postmaster to reap it")
    assert len(rig.entries()) == entries
    # The postmaster has dealt with that child by the time that it accepts a connection.
    assert rig.connect().rows(HOT) == HOT_ANSWER
    assert bystander.rows(HOT) == HOT_ANSWER


# DDL


@pytest.mark.parametrize("plans", ["force_generic_plan", "force_custom_plan"])
def test_ddl_between_executions_of_a_prepared_statement(db, plans):
    sql = "select sum(n * i)::text, count(s) from d where i > {}"
    db.execute(f"""
        create table d (pad int2, i int not null, s text, n numeric(10, 2));
        insert into d select 1, i, i, i * 0.37 from generate_series(1, 500) i;
        set plan_cache_mode = {plans};
        prepare p (int) as {sql.format("$1")}
    """)
    with db.another() as other:
        other.set("jit", "off")
        for change in (
            "analyze d",
            "alter table d drop column pad",
            "alter table d alter i drop not null; insert into d values (null, 'x', 1)",
            "alter table d alter n type numeric(30, 7)",
            "alter table d alter i type bigint",
            "alter table d drop column n, add column n numeric(6, 1) default 2.5",
            "alter table d drop column n, add column n numeric(6, 1) default 7.5",
            "alter table d alter n type float8",
            "drop table d; create table d as select 1.5 as n, 'x' as s, 9::int2 as i",
        ):
            other.execute(change)
            before = db.counter("rows")
            assert db.rows("execute p(7)") == other.rows(sql.format(7)), change
            assert db.counter("rows") > before, change

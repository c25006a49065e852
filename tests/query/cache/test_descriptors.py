"""A compile leaves a backend no process and no descriptor, and needs none that a query does."""

import os
import signal

import pytest

from fault_support import (
    ANSWER,
    CRASH,
    HOT,
    HOT_ANSWER,
    QUERY,
    check_scan,
    children,
    descriptors,
    shape,
    wait_for,
)
from harness.process import as_server, run

pytest_plugins = ["fault_support"]


@pytest.mark.parametrize("state", ["idle", "idle after an error", "in a long statement"])
def test_a_finished_compile_is_reaped_at_once(rig, state):
    db, holder = rig.connect("adaptive"), rig.connect()
    holder.execute("select pg_advisory_lock(1)")
    before = descriptors(db)
    with rig.holding():
        assert db.rows(HOT) == HOT_ANSWER
        rig.await_compile()
        if state == "idle after an error":
            assert db.outcome("select 1 / 0", jit=False).error
        elif state == "in a long statement":
            rig.begin(db, "select pg_advisory_lock(1)")
            rig.await_waiting(db, "advisory")
        assert len(children(db)) == 1
        assert descriptors(db) == before
    wait_for(lambda: not children(db), "the supervisor to be reaped")
    holder.execute("select pg_advisory_unlock(1)")


def test_a_compile_that_ends_beside_a_program_leaves_it_its_status(rig):
    db = rig.connect("adaptive")
    with rig.holding(then=CRASH):
        assert db.rows(HOT) == HOT_ANSWER
        supervisor = rig.await_compile().supervisor
        program = f"while [ -e /proc/{supervisor} ]; do sleep 0.01; done; exit 7"
        sql = f"copy (select where false) to program '{program}'"
        outcome = rig.submit(db.outcome, sql, jit=False)
        wait_for(lambda: len(children(db)) == 2, "the program to start")
    assert outcome.result().error[0] == "38000"
    assert "exited with exit code 7" in rig.log()
    assert db.rows(HOT) == HOT_ANSWER
    (complaint,) = rig.complaints()
    assert "signal 11" in complaint


@pytest.mark.parametrize(
    "sql",
    [
        QUERY,
        "select count(*) > 0 from specjit.kernels",
        "select specjit.reset_cache() > 0",
        f"select count(*) from specjit.ir('{QUERY}', 'asm')",
    ],
    ids=["a query", "kernels", "reset_cache", "ir"],
)
def test_with_every_allocated_descriptor_in_use(rig, sql):
    """Each open cursor holds a file, until the server refuses another."""
    rig.cluster.restart({"max_files_per_process": 64})
    db = rig.connect()
    check_scan(db, shape(0))
    db.execute("""
        begin;
        set local jit = off;
        create extension file_fdw;
        create server files foreign data wrapper file_fdw;
        create foreign table f (line text) server files options (filename 'PG_VERSION');
        do $$
        begin
            for i in 1 .. 64 loop
                execute format('declare c%s cursor for select * from f', i);
            end loop;
            raise 'the server has descriptors to spare';
        exception when insufficient_resources then
            perform set_config('test.most', substring(sqlerrm from '\\d+'), true);
        end $$
    """)
    for number in range(int(db.value("show test.most"))):
        db.execute(f"declare c{number} cursor for select * from f")
    db.execute("set local jit = on; set local jit_dump_bitcode = on")
    assert db.rows(sql) in (ANSWER, [("t",)], [("1",)])
    assert rig.complaints() == []


@pytest.mark.parametrize("spare", range(6))
def test_when_the_system_refuses_descriptors(rig, spare):
    """Whichever descriptor is refused, the query answers, and another's compile is left alone."""
    db, other = rig.connect(), rig.connect()
    db.execute("set jit = off")
    assert db.rows(QUERY) == ANSWER
    db.execute("set jit = on; select pg_jit_available()")
    with rig.holding():
        others_rows = rig.begin(other, shape(0))
        rig.await_compile()
        used = set(map(int, os.listdir(f"/proc/{db.pid}/fd")))
        limit = sorted(set(range(len(used) + 6)) - used)[spare]
        run(as_server(["prlimit", f"--pid={db.pid}", f"--nofile={limit}:"]))
        before = descriptors(db)
        rows = rig.begin(db, QUERY)
        wait_for(lambda: rows.done() or len(rig.compiles()) == 2, "the query to ask for a compile")
    assert rows.result() == ANSWER
    assert db.notices == []
    assert descriptors(db) == before
    others_rows.result()
    check_scan(other, shape(0))
    assert all("Too many open files" in complaint for complaint in rig.complaints())


@pytest.mark.parametrize("sql", [QUERY, f"select specjit.ir('{QUERY}')"], ids=["query", "ir"])
@pytest.mark.parametrize("obstacle", ["a stopped supervisor", "a locked directory"])
def test_no_wait_for_a_compiler_is_endless(rig, obstacle, sql):
    db = rig.connect()
    check_scan(db, shape(0))
    rig.cluster.reload({"specjit.compile_timeout": "400ms"})
    db.execute("set statement_timeout = '10s'")
    if obstacle == "a locked directory":
        with rig.locking(rig.cache / "jobs"):
            outcome = db.outcome(sql, jit=True)
    else:
        rig.replace_compiler("kill -STOP $PPID")
        outcome = db.outcome(sql, jit=True)
        os.kill(rig.compiles()[-1].supervisor, signal.SIGCONT)
    if sql == QUERY:
        assert sorted(outcome.rows) == sorted(ANSWER)
    assert "gave up waiting" in (rig.complaints()[0] if sql == QUERY else outcome.error[1])

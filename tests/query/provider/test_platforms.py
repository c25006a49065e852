"""specjit in surroundings other than a package's: volumes, links, old processors, containers."""

import os
import platform
import re
import shutil
import stat
import sys
from pathlib import Path

import pytest

from fault_support import (
    ANSWER,
    HOT,
    HOT_ANSWER,
    QUERY,
    check_scan,
    process_status,
    shape,
    wait_for,
)
from harness.process import as_server, run
from support import SEARCH, Database

pytest_plugins = ["fault_support"]

FILES = ("specjit.so", "specjit-compile", "specjit-supervise")


# The cache


@pytest.mark.parametrize("opened", ["everything", "the directory", "jobs"])
def test_a_cache_that_others_can_write_to_is_set_aside(rig, opened):
    """Kubernetes gives the group write permission to everything, each time it mounts a volume."""
    check_scan(rig.connect())
    for mount in (1, 2):
        paths = {"everything": [rig.cache, *rig.cache.rglob("*")], "jobs": [rig.cache / "jobs"]}
        for path in paths.get(opened, [rig.cache]):
            path.chmod(path.stat().st_mode | stat.S_IRGRP | stat.S_IWGRP)
        db = rig.connect()
        for sql in (shape(0), QUERY) if opened != "jobs" else (shape(mount), QUERY):
            check_scan(db, sql)
        assert len(rig.compiles()) == 1 + 2 * mount
        assert len(rig.complaints()) == mount
    assert "set aside" in rig.complaints()[0]
    for path in (rig.cache, *rig.cache.rglob("*")):
        assert path.stat().st_mode & 0o077 == 0
    assert list(rig.cache.parent.glob("pgsql_tmp_specjit*")) == [rig.cache]


def test_removing_a_cache_that_was_set_aside_follows_no_link(rig):
    check_scan(rig.connect())
    kept = rig.cluster.data_dir / "pg_stat"
    run(as_server(["touch", kept / "kept"]))
    (rig.cache / "jobs" / "link").symlink_to(kept)
    rig.cache.chmod(0o770)
    check_scan(rig.connect())
    assert list(rig.cache.parent.glob("pgsql_tmp_specjit*")) == [rig.cache]
    (kept / "kept").unlink()


@pytest.mark.parametrize("contents", [b"", b"\xcc" * 65536], ids=["truncated", "overwritten"])
def test_an_entry_is_changed_in_place_under_a_running_kernel(rig, contents):
    db = rig.connect()
    db.execute("begin; declare c cursor for select i from t where i > 0")
    first = db.rows("fetch 10 from c")
    (entry,) = rig.entries()
    entry.chmod(0o600)
    entry.write_bytes(contents)
    assert first + db.rows("fetch all from c") == [(str(i),) for i in range(1, 1001)]
    db.execute("commit")
    assert check_scan(db) == check_scan(rig.connect()) == ANSWER


@pytest.mark.parametrize("replaced", [False, True], ids=["renamed", "replaced"])
def test_the_data_directory_is_moved_under_the_server(rig, replaced):
    db = rig.connect()
    db.execute("set statement_timeout = '10s'")
    original = rig.cluster.data_dir
    moved = original.rename(original.with_name("moved"))
    try:
        if replaced:
            (original / "base" / rig.cache.name).mkdir(parents=True)
        assert check_scan(db) == ANSWER
    finally:
        shutil.rmtree(original, ignore_errors=True)
        moved.rename(original)
    assert len(rig.compiles()) == 1


def test_a_kernel_that_keeps_vanishing_is_given_up(rig):
    """The supervisor takes the key from the job's file, so each entry is of another spec."""
    rig.replace_compiler('"$real" "$@" && echo >> /proc/self/fd/0')
    db = rig.connect()
    db.execute("set statement_timeout = '10s'")
    assert db.rows(QUERY) == ANSWER
    assert len(rig.compiles()) == 3


# The installation


def test_the_library_is_a_link(new_installation, new_cluster):
    installation = new_installation()
    volume = installation.root / "volume"
    volume.mkdir(mode=0o755)
    for name in FILES:
        (installation.pkglibdir / name).rename(volume / name)
    (installation.pkglibdir / "specjit.so").symlink_to(volume / "specjit.so")
    with Database(new_cluster(installation=installation)) as db:
        db.execute("create table t as select generate_series(1, 1000) as i")
        assert check_scan(db) == ANSWER


@pytest.mark.parametrize("setting", ["shared_preload_libraries", "session_preload_libraries"])
def test_a_second_copy_leaves_the_work_to_the_first(new_installation, new_cluster, setting):
    installation = new_installation()
    volume = installation.root / "volume"
    volume.mkdir(mode=0o755)
    shutil.copy(installation.pkglibdir / FILES[0], volume)
    for name in FILES[1:]:
        (installation.pkglibdir / name).rename(volume / name)
    cluster = new_cluster({setting: volume / "specjit.so"}, installation=installation)
    with Database(cluster) as db:
        db.execute("create table t as select generate_series(1, 1000) as i")
        assert check_scan(db) == ANSWER
        assert db.counter("rows") >= 1000
        assert db.notices == []
    lines = re.findall(r'specjit: "(.*)" does nothing, as "(.*)" is already loaded', cluster.log())
    assert set(lines) == {(str(installation.pkglibdir / FILES[0]), str(volume / FILES[0]))}
    assert len(lines) == 1 or setting == "session_preload_libraries"


def test_a_first_load_in_parallel_mode_keeps_the_settings(rig):
    with rig.cluster.connect(options="-c jit=off -c specjit.enable_sorts=off") as session:
        version = int(session.value("show server_version_num"))
        if version < 150009 or 160000 <= version < 160005:
            pytest.skip("the server lets no setting be made in parallel mode")
        session.execute(f"""
            create function pg_temp.load() returns bool set jit = on parallel restricted
                language sql as 'select pg_jit_available()';
            set max_parallel_workers_per_gather = 2;
            set {"debug_parallel_query" if version >= 160000 else "force_parallel_mode"} = on
        """)
        assert session.value("select pg_temp.load()") == "t"
        assert session.notices == []
        assert session.value("show specjit.enable_sorts") == "off"


def test_the_supervisor_needs_nothing_that_glibc_2_28_lacks(rig):
    """A program that is linked with a later one also asks for later versions of old functions."""
    symbols = run(["nm", "--dynamic", "--undefined-only", rig.supervisor])
    late = {name for name, minor in re.findall(r"(\w+)@GLIBC_2\.(\d+)", symbols) if int(minor) > 28}
    assert {name for name in late if not re.fullmatch(r"__.*|\w?stat(at)?(64)?", name)} == set()


# The machine


@pytest.fixture(scope="module")
def stopped_cluster(new_module_cluster):
    cluster = new_module_cluster()
    with cluster.connect(options="-c jit=off") as session:
        session.execute("""
            create table t as
            select ('k' || i % 100)::char(12) as c, md5(i::text)::uuid as u
            from generate_series(1, 500) as i
        """)
    cluster.stop()
    return cluster


@pytest.mark.skipif(
    platform.machine() != "x86_64" or not shutil.which("qemu-x86_64"), reason="needs qemu-x86_64"
)
@pytest.mark.skipif("SPECJIT_SERVER_PRELOAD" in os.environ, reason="qemu cannot run a sanitizer")
@pytest.mark.parametrize("lacks", ["", "abm", "movbe", "f16c", "bmi1", "cx16", "lahf-lm", "xsave"])
def test_a_processor_that_lacks_part_of_a_level(stopped_cluster, lacks):
    """Without abm, lzcnt runs as another instruction. Without xsave, AVX has no system support."""
    postgres = stopped_cluster.installation.program("postgres")
    model = f"Haswell,-{lacks}" if lacks else "Haswell"
    # The C library uses BMI1 wherever it finds AVX2.
    command = ["env", "GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2", "qemu-x86_64", "-cpu", model]
    command += [postgres, "--single", "-D", stopped_cluster.data_dir, "postgres"]
    sql = "select count(*) from t where c = 'k7' and u >= '00000000-0000-0000-0000-000000000000'"
    shutil.rmtree(stopped_cluster.cache_dir, ignore_errors=True)
    assert 'count = "5"' in run(as_server(command), cwd=stopped_cluster.directory, stdin=sql + "\n")
    entries = [entry.read_bytes() for entry in stopped_cluster.cache_dir.glob("*.so")]
    levels = {re.search(rb"; specjit .*, (\S+)\n", entry)[1] for entry in entries}
    assert levels == {b"x86-64" if lacks else b"x86-64-v3"}


def test_a_service_that_may_not_make_memory_executable(rig):
    """As under systemd's MemoryDenyWriteExecute. The numbers are PR_SET_MDWE and its flag."""
    deny = "import ctypes, os, sys; ctypes.CDLL(None).prctl(65, 1, 0, 0, 0) and sys.exit('no MDWE')"
    rig.restart_within(sys.executable, "-c", f"{deny}; os.execvp(sys.argv[1], sys.argv[1:])")
    assert check_scan(rig.connect()) == ANSWER


def private_kilobytes(db):
    return int(re.search(r"VmData:\s*(\d+)", Path(f"/proc/{db.pid}/status").read_text())[1])


@pytest.mark.skipif("SPECJIT_SERVER_PRELOAD" in os.environ, reason="a sanitizer adds memory")
@pytest.mark.parametrize(("shared_buffers", "hints"), [("1MB", 2), ("512MB", 1024)])
def test_the_hints_of_buffers_are_in_proportion_to_shared_buffers(rig, shared_buffers, hints):
    rig.cluster.restart({"shared_buffers": shared_buffers})
    db = rig.connect()
    db.execute("""
        set jit = off; set enable_seqscan = off; set enable_bitmapscan = off;
        begin; create table indexed as select * from t; create index on indexed (i)
    """)
    sql = "select g from indexed where i = 500"
    db.rows(sql)
    before = private_kilobytes(db)
    check_scan(db, "select i from t where i > 997")
    loaded = private_kilobytes(db)
    assert loaded - before < 1024
    assert db.check(sql, SEARCH, has="search", handed_back=0) == [("3",)]
    assert hints - 256 <= private_kilobytes(db) - loaded < hints + 512


def test_a_postmaster_that_is_pid_1_logs_only_a_compile_that_it_inherits(rig):
    rig.restart_within("--pid", "--fork")
    check_scan(rig.connect(), shape(0))
    db = rig.connect("adaptive")
    with rig.holding():
        assert db.rows(HOT) == HOT_ANSWER
        supervisor = rig.await_compile(2).supervisor
        db.close()
        wait_for(lambda: int(process_status(supervisor)[1]) == rig.cluster.pid, "the adoption")
    wait_for(lambda: process_status(supervisor) is None, "the postmaster to reap it")
    rig.connect()
    lines = re.findall(r"untracked child process \(PID \d+\) (.*)", rig.log())
    assert lines == ["exited with exit code 0"] * (rig.cluster.installation.major >= 18)

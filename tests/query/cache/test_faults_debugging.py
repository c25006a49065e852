"""A debugger names a kernel and unwinds through it, and a profiler has a name for it."""

import re
import shutil
import subprocess

import pytest

from fault_support import ANSWER, check_scan, mapped_kernels, shape

pytest_plugins = ["fault_support"]


@pytest.mark.skipif(not shutil.which("gdb"), reason="needs gdb")
def test_gdb_names_a_kernel_in_a_backtrace(rig):
    db, holder = rig.connect(), rig.connect()
    db.execute("""
        create function pg_temp.blocked(int) returns int language plpgsql
        as 'begin perform pg_advisory_xact_lock(1); return $1; end'
    """)
    # The debugger's list has had entries added and removed.
    db.rows(shape(0))
    db.execute("select specjit.reset_cache()")
    gdb = ["gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off", "-p", str(db.pid)]
    with holder.rolled_back():
        holder.execute("select pg_advisory_xact_lock(1)")
        rows = rig.begin(db, "select i from t where pg_temp.blocked(i) + 1 > 998")
        rig.await_waiting(db, "advisory")
        done = subprocess.run([*gdb, "-ex", "bt"], capture_output=True, text=True, check=False)
    assert rows.result() == ANSWER
    if "ptrace:" in done.stderr:
        pytest.skip("needs the privilege to trace the backend")
    frames = r"in specjit_scan \(\)\n.* PostgresMain "
    assert re.search(frames, done.stdout, re.DOTALL), done.stdout + done.stderr


def test_a_kernels_mapping_has_the_name_that_perf_shows(rig):
    db = rig.connect()
    for number in range(2):
        check_scan(db, shape(number))
    names = sorted(line.split()[5] for line in mapped_kernels(db))
    assert names == [f"/memfd:specjit_scan.{entry.stem}" for entry in rig.entries()]

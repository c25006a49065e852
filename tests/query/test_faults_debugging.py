"""A debugger names a kernel, and unwinds through it."""

import re
import shutil
import subprocess

import pytest

from fault_support import ANSWER

pytest_plugins = ["fault_support"]


@pytest.mark.skipif(not shutil.which("gdb"), reason="needs gdb")
def test_gdb_names_a_kernel_in_a_backtrace(rig):
    db, holder = rig.connect(), rig.connect()
    db.execute("""
        create function pg_temp.blocked(int) returns int language plpgsql
        as 'begin perform pg_advisory_xact_lock(1); return $1; end'
    """)
    gdb = ["gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off", "-p", str(db.pid)]
    with holder.rolled_back():
        holder.execute("select pg_advisory_xact_lock(1)")
        rows = rig.begin(db, "select i from t where pg_temp.blocked(i) + 1 > 998")
        rig.await_waiting(db, "advisory")
        done = subprocess.run([*gdb, "-ex", "bt"], capture_output=True, text=True, check=False)
    assert rows.result() == ANSWER
    if "ptrace:" in done.stderr:
        pytest.skip("needs the privilege to trace the backend")
    files = "|".join(re.escape(str(entry)) for entry in rig.entries())
    frames = rf"in specjit_\w+ \(\) from ({files})\n.* PostgresMain "
    assert re.search(frames, done.stdout, re.DOTALL), done.stdout + done.stderr

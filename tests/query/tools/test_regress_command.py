"""scripts/regress, on tiny suites of our own."""

import os
import re
import subprocess
from pathlib import Path

import pytest

COMMAND = Path(__file__).resolve().parents[3] / "scripts" / "regress"

SCRIPTS = {
    "load": r"""
        \getenv source PG_ABS_SRCDIR
        \set file :source '/data/numbers.data'
        create table numbers (n int);
        copy numbers from :'file';
        copy numbers from :'source';  -- the error quotes the path
    """,
    "agrees": r"""
        \connect
        reset all;
        select sum(n * 2) from numbers where n % 2 = 0;
    """,
    "differs": "show jit;",
    "unstable": "select gen_random_uuid();",
    # The shell's parent is this script's own backend.
    "crashes": """
        select current_setting('jit') as compiled \\gset
        \\if :compiled
        copy (select where false) to program 'kill -KILL $PPID';
        \\endif
    """,
    "hangs": "select pg_sleep(600) where current_setting('jit')::bool;",
    "cannot_compile": """
        copy (select where false) to program 'rm -rf base/pgsql_tmp_specjit';
        copy (select where false) to program 'touch base/pgsql_tmp_specjit';
        select n from numbers where n * n = 49;
        copy (select where false) to program 'rm base/pgsql_tmp_specjit';
    """,
    "idle": r"\echo nothing",
}


@pytest.fixture
def suite(tmp_path):
    directory = tmp_path / "suite"
    for folder in ("sql", "expected", "data"):
        (directory / folder).mkdir(parents=True)
    for name, sql in SCRIPTS.items():
        (directory / "sql" / f"{name}.sql").write_text(sql + "\n")
        (directory / "expected" / f"{name}.out").touch()
    (directory / "data" / "numbers.data").write_text("".join(f"{n}\n" for n in range(100)))
    first, *others = SCRIPTS
    schedule = f"# test: absent\ntest: {first}\n\ntest: {' '.join(others)}\n"
    (directory / "parallel_schedule").write_text(schedule)
    return directory


def regress(*arguments):
    server = ["--pg-config", os.environ["PG_CONFIG"]]
    build = ["--build-dir", os.environ["SPECJIT_BUILD_DIR"]]
    return subprocess.run(
        [COMMAND, *server, *build, *arguments], capture_output=True, text=True, check=False
    )


def contents(directory):
    return {path: path.is_file() and path.read_bytes() for path in directory.rglob("*")}


def test_agreement_passes_and_counts_kernels(suite, tmp_path):
    before = contents(suite)
    done = regress(suite, "agrees", "load", "--output", tmp_path / "kept")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "\nsame: 2\n" in done.stdout
    assert re.search(r"kernels compiled: [1-9]", done.stdout)
    assert re.search(r"rows taken: [1-9]\d\d", done.stdout)
    assert "4900" in (tmp_path / "kept/compiled/agrees.out").read_text()
    assert {path.name for path in (tmp_path / "kept").iterdir()} == {"off", "compiled"}
    assert contents(suite) == before


def test_an_unstable_script_is_excused(suite):
    done = regress(suite, "load", "agrees", "unstable")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "\nunstable: 1 (unstable)\n" in done.stdout


def test_a_difference_fails(suite, tmp_path):
    done = regress(suite, "load", "agrees", "differs", "unstable", "--output", tmp_path / "kept")
    assert done.returncode == 1
    assert "\nsame: 2\nunstable: 1 (unstable)\ndifferent: 1 (differs)\n" in done.stdout
    for diff in (done.stdout, (tmp_path / "kept/differs.diff").read_text()):
        assert "\n- off\n+ on\n" in diff


def test_faults_fail_and_later_scripts_still_run(suite):
    done = regress(suite, "load", "crashes", "cannot_compile", "idle")
    assert done.returncode == 1
    assert "\nsame: 2\n" in done.stdout, done.stdout + done.stderr
    assert "\nfault: 2 (crashes, cannot_compile)\n" in done.stdout
    assert "compiled: the server crashed; was terminated by signal 9" in done.stdout
    assert "compiled: specjit: " in done.stdout


def test_a_hang_fails(suite):
    done = regress(suite, "hangs", "--timeout", "5")
    assert done.returncode == 1
    assert "compiled: did not end within 5 s" in done.stdout


def test_a_run_without_kernels_fails(suite):
    done = regress(suite, "idle")
    assert done.returncode == 1
    assert "no kernel ran" in done.stderr


def test_bad_input_is_refused(suite, tmp_path):
    (suite / "sql/idle.sql").unlink()
    for arguments, message in [
        ([tmp_path / "missing"], "has no parallel_schedule"),
        ([suite / "sql"], "has no parallel_schedule"),
        ([suite], "has no sql/idle.sql"),
        ([suite, "absent"], "does not list absent"),
        ([suite, "load", "--output", suite / "kept"], "--output must be outside"),
        ([suite, "load", "--output", tmp_path], "is not empty"),
    ]:
        done = regress(*arguments)
        assert done.returncode == 1
        assert message in done.stderr
        assert "Traceback" not in done.stderr

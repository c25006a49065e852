"""bench/run on a user's own file, and the help of every script."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PGCLIENTENCODING": "LATIN1"}
PATHS = {"PYTHONPATH": f"{ROOT}:{ROOT}/scripts/lib"}

# The runner, as it is on a machine that has psycopg and nothing else.
BARE = """
import runpy, sys
sys.modules.update(dict.fromkeys(["matplotlib", "scipy", "sqlparse", "tabulate"]))
runpy.run_module("bench.main", run_name="__main__")"""


def execute(command, environment):
    return subprocess.run(
        command, env=os.environ | environment, capture_output=True, encoding="utf-8", check=False
    )


def holds(condition):
    """A query that fails unless the condition is true."""
    return f"select 1 / ({condition})::int;"


@pytest.fixture
def no_installing(tmp_path):
    """An environment in which every package seems to be missing. Installing one fails the test."""
    programs, called = tmp_path / "bin", tmp_path / "called"
    programs.mkdir()
    for name in ("dpkg-query", "apt-get", "sudo", "cmake", "micromamba"):
        record = "" if name == "dpkg-query" else f"echo {name} >>{called}"
        (programs / name).write_text(f"#!/bin/sh\n{record}\nexit 1\n")
        (programs / name).chmod(0o755)
    yield {"PATH": f"{programs}:{os.environ['PATH']}"}
    assert not called.exists()


@pytest.fixture
def bench(tmp_path, db):
    """Runs a file, by default on the test's schema. The result has `cases`, and their `answers`."""

    def run(text, *arguments, connect=True, program=None, environment=None):
        file, results = tmp_path / "own.sql", tmp_path / "results.json"
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        command = [program] if program else [sys.executable, "-Xutf8", "-c", BARE]
        command += ["--sql", file, "--output", tmp_path, "--repeats=1", *arguments]
        command += ["--connect", db.conninfo] if connect else []
        done = execute(command, PATHS | (environment or {}))
        assert "Traceback" not in done.stderr, done.stderr
        if results.exists():
            (done.summary,) = json.loads(results.read_text())["workloads"]["own.sql"].values()
            done.cases = done.summary["cases"]
            done.answers = {name: case["answers"] for name, case in done.cases.items()}
        return done

    return run


def test_settings_apply_to_what_follows_and_are_not_timed(bench):
    done = bench(
        f"""
        set work_mem = '5MB';
        -- name: left out
        select 1 / 0;
        -- name: kept first
        set jit = off;
        {holds("current_setting('work_mem') = '5MB'")}
        select set_config('work_mem', '6MB', false);
        prepare p (text) as {holds("current_setting('work_mem') = $1")}
        -- name: kept second
        execute p('6MB');
        discard all;
        -- name: kept third
        {holds("current_setting('work_mem') = '7MB'")}""",
        "--filter=kept",
        "--set=work_mem=7MB",
    )
    assert done.answers == {f"kept {n}": "same" for n in ("first", "second", "third")}
    assert "line 6 is ignored, because the runner itself sets jit" in done.stderr
    assert done.returncode == 0


def test_each_query_is_reported_for_itself(bench, db):
    # Immutable, so that a plan holds the setting that it was made under.
    db.execute("""create function planned() returns text immutable language plpgsql
                  as $$ begin return current_setting('jit'); end $$""")
    done = bench(f"""
        selec 1;
        select now();
        select current_setting('jit');
        {holds("current_setting('jit') = 'off'")}
        {holds("current_setting('jit') = 'on'")}
        prepare p as select planned(); execute p;
        select pg_terminate_backend(pg_backend_pid()) where current_setting('jit') = 'on';
        set no_such_setting = 1;
        copy (select 1) to stdout;""")
    assert list(done.answers.values()) == [
        "failed",
        "unrepeatable",
        *["wrong"] * 5,
        "failed",
        "same",
    ]
    assert 'query 1 (specjit): failed: syntax error at or near "selec"' in done.stdout
    assert "with jit = off: no error; with jit = on: division by zero" in done.stdout
    counted = done.cases["query 2"]["speedup"] * done.cases["query 8"]["speedup"]
    assert done.summary["geomean"]["later"] == pytest.approx(counted**0.5)
    assert done.returncode == 1


def test_values_are_parameters(bench):
    condition = "$1 = 5 and $2 = 'it''s, %s; --' and $3::int is null and current_query() ~ '[$]2'"
    done = bench(f"""
        -- values: 5, 'it''s, %s; --', NULL
        {holds(condition)}
        select $1::int;
        select '\\', E'\\'; \\\\x', $a$ \\x; $1 $a$ as "\\d" /* \\x /* ; */ \\x */ -- \\x $1""")
    assert list(done.answers.values()) == ["same", "failed", "same"]
    assert "-- values: 5" in done.cases["query 2"]["message"]
    assert done.returncode == 3


def test_connect_stays_read_only(bench, db):
    db.execute("""create table t (n int); create sequence s;
                  create function f() returns text language sql
                  as $$ insert into t values (1) returning 'x' $$""")
    done = bench("""
        set default_transaction_read_only = off;
        set session characteristics as transaction read write;
        insert into t values (1);
        reset all;
        select nextval('s');
        select set_config('application_name', f(), false);
        do $$ begin commit; insert into t values (1); end $$;
        do $$ begin set transaction read write; perform nextval('s'); end $$;
        set standard_conforming_strings = off;
        select '\\''; commit; insert into t values (1); --';""")
    # From 19, strings always conform: the SET fails, and the last line is one harmless query.
    ending = ["failed", "same"] if db.cluster.installation.major >= 19 else ["failed"]
    assert list(done.answers.values()) == ["failed"] * 5 + ending
    assert db.rows("select (select count(*) from t), is_called from s") == [("0", "f")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("select 1;\n\\timing on\n", "line 2: \\timing is a command of psql"),
        ("select 1;\nselect 'é'".encode("latin-1"), "is not UTF-8, at line 2"),
        ("select 1".encode("utf-16"), "is not UTF-8"),
        ("select 1".encode("utf-16-le"), "as UTF-16 does"),
        ("select 'a;", "line 1: the quote ' is never closed"),
        ("commit; select 1", "COMMIT cannot be used"),
        ("analyze; select 1", "ANALYZE is not a query"),
        ("-- values: 1 + 1\nselect $1", "cannot read `-- values: 1 + 1`"),
    ],
)
def test_an_unusable_file_is_explained(bench, text, message):
    done = bench(text)
    assert message in done.stderr
    assert done.returncode == 2


def test_connect_in_an_ascii_locale_installs_nothing(bench, no_installing):
    text = "\ufeff-- name: café $^$\r\n" + holds("ascii('€') = 8364") + "\r\n"
    done = bench(text, program=ROOT / "bench" / "run", environment=ASCII | no_installing)
    assert done.answers == {"café $^$": "same"}
    assert "café" in done.stdout


def test_setup_in_a_throwaway_server(bench, tmp_path):
    setup = tmp_path / "setup.sql"
    setup.write_bytes("\ufeffcreate table é as select '€' as sign;\r\n".encode())
    done = bench(
        "reset all; delete from é; set search_path = ''; select 1 / count(*) from own_tables.é",
        *("--setup", setup, "--providers=specjit", "--set=shared_buffers=16MB"),
        *("--pg-config", os.environ["PG_CONFIG"], "--build-dir", os.environ["SPECJIT_BUILD_DIR"]),
        connect=False,
        environment=ASCII,
    )
    assert list(done.answers.values()) == ["same", "same"]


def test_help_has_no_effect(no_installing):
    for path in [*(ROOT / "scripts").iterdir(), *(ROOT / "bench").iterdir()]:
        if path.is_file() and os.access(path, os.X_OK):
            done = execute([path, "--help"], no_installing)
            assert (done.returncode, done.stdout[:6]) == (0, "usage:"), path


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["main", "--help"], 0, "exit status:"),
        (["groups", "--help"], 0, "usage: bench/groups"),
        (["memory", "--help"], 0, "usage: bench/memory"),
        (["demo", "--rows=1"], 2, "must be at least"),
        (["main", "nothing"], 2, "no workload is named"),
        (["main", "--sql", __file__, "--connect=host=/none"], 2, "install python3-psycopg"),
    ],
)
def test_without_any_python_package(no_installing, arguments, status, message):
    done = execute([sys.executable, "-S", "-m", "bench.launch", *arguments], PATHS | no_installing)
    assert message in done.stdout + done.stderr
    assert done.returncode == status

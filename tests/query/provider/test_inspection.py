"""specjit.ir() and specjit.explain()."""

import psycopg
import pytest

from support import QUAL, SEARCH

QUERY = "select * from t where i > 12345"


@pytest.fixture(autouse=True)
def table(db):
    db.execute("create table t as select i, i % 3 as g from generate_series(1, 100) i")


@pytest.mark.parametrize(
    ("stage", "mark"),
    [("spec", "(kernel"), ("llvm", "define"), ("llvm-opt", "define"), ("asm", "ret")],
)
def test_each_stage_whatever_the_cost(db, stage, mark):
    db.set("jit_above_cost", 1e9)
    (text,) = db.ir(QUERY, stage)
    heading, body = text.split("\n", 1)
    assert "Seq Scan on t" in heading
    assert mark in body


def test_literals_stay_out_of_the_spec(db):
    assert db.ir(QUERY, "spec") == db.ir(QUERY.replace("12345", "7"), "spec")


def test_an_index_search_has_a_spec(db):
    db.execute("create index on t (i); set enable_seqscan = off; set enable_bitmapscan = off")
    db.check("select g from t where i = 50", SEARCH, has="search bound key", handed_back=0)


def test_only_explain_runs_the_query(db):
    assert db.ir("delete from t where i > 10", "spec")
    assert db.value("select count(*) from t") == "100"
    db.execute("select specjit.explain('delete from t where i > 10')")
    assert db.value("select count(*) from t") == "10"


def test_explain_counts_rows(db):
    db.explain(QUERY)
    (entry,) = (entry for entry in db.explain(QUERY) if entry.site)
    assert entry.site in QUAL
    assert (entry.node, entry.source, entry.reason) == ("Seq Scan on t", "memory", None)
    assert (entry.rows, entry.handed_back) == (100, 0)


@pytest.mark.parametrize("function", ["ir", "explain"])
def test_bad_queries(db, function):
    for sql, sqlstate in {
        "": "22023",
        "select 1; select 2": "22023",
        "vacuum t": "22023",
        "copy t from stdin": "22023",
        "execute absent": "26000",
        "selec 1": "42601",
        "select * from absent": "42P01",
        "select $1": "42P02",
        "select 1 / 0": "22012",
    }.items():
        with pytest.raises(psycopg.Error) as raised:
            db.rows(f"select specjit.{function}({db.quote(sql)})")
        assert raised.value.sqlstate == sqlstate, sql
    assert db.rows(f"select specjit.{function}(null)") == []


def test_unknown_stage(db):
    with pytest.raises(psycopg.errors.InvalidParameterValue, match='unknown stage "bc"'):
        db.ir(QUERY, "bc")


@pytest.mark.parametrize("function", ["ir", "explain"])
def test_privileges_apply(db, function):
    call = f"select specjit.{function}('{QUERY}')"
    with db.rolled_back():
        db.execute(f"create role visitor; grant usage on schema specjit, {db.schema} to visitor")
        for denied in ("function", "table t"):
            with (
                pytest.raises(psycopg.errors.InsufficientPrivilege, match=denied),
                db.rolled_back(),
            ):
                db.execute(f"set role visitor; {call}")
            db.execute(f"grant execute on function specjit.{function} to visitor")


@pytest.mark.parametrize(
    ("setting", "sql", "reason"),
    [
        ("jit = off", QUERY, "jit is off"),
        ("jit_expressions = off", QUERY, "jit_expressions is off"),
        ("jit_above_cost = 1e6", QUERY, "is below jit_above_cost"),
        ("jit_above_cost = -1", QUERY, "disables JIT"),
        ("specjit.mode = adaptive", QUERY, "too few rows"),
        ("jit = on", "select * from generate_series(1, 9)", "nothing to compile"),
        ("jit = on", f"{QUERY} limit 0", "never executed"),
        ("enable_hashagg = off", "select sum(i) from t group by rollup (g)", "grouping sets"),
        (
            "jit = on",
            "select array_agg(g order by i), array_agg(i order by g) from t",
            "is ordered by",
        ),
        ("specjit.enable_batching = off", "select array[i, g] from t", "has a template"),
        ("jit = on", f"select {' + '.join(['i'] * 300)} from t", "too large"),
    ],
    ids=lambda value: value[:24],
)
def test_reasons(db, setting, sql, reason):
    db.execute(f"set {setting}")
    reasons = db.rows(f"select reason from specjit.explain({db.quote(sql)})")
    assert any(reason in (text or "") for (text,) in reasons), reasons

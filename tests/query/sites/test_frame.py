"""Kernels in each way that the server can run a query, and the settings that govern them."""

import re

import psycopg
import pytest

from support import PARALLEL, PROJECTION, QUAL, TRANSITION, Database

TABLE = """
    create table t as select i, (i / 4.0)::numeric(12,2) as v from generate_series(1, 5000) i;
    analyze t
"""
TOTAL = "select sum(v), count(*) from t where v > 10"
ANSWER = [("3125420.00", "4960")]


@pytest.fixture
def db(db):
    db.execute(TABLE)
    return db


def functions(plan):
    found = re.search(r"JIT:\n\s+Functions: (\d+)", plan)
    return int(found[1]) if found else 0


def test_parallel_workers(db):
    db.execute(f"{PARALLEL}; set parallel_leader_participation = off")
    assert db.check(TOTAL, TRANSITION, has="fixed_sum", handed_back=0) == ANSWER
    plan = db.plan(TOTAL, "analyze")
    assert "Workers Launched: 2" in plan
    assert functions(plan) > 0
    failing = "select sum(1 / (i - 4000)) from t"
    # A worker's counts end with it.
    db.compare(failing, error="22012")
    db.set("max_parallel_workers", 0)
    db.check(failing, TRANSITION, has="int_divide", handed_back=1, error="22012")


def test_interleaved_cursors(db):
    with db.kernels_take_rows(), db.rolled_back():
        db.execute("""
            declare a scroll cursor for select i + 1 from t where v > 10;
            declare b cursor for select i + 2 from t where v > 20
        """)
        assert db.rows("fetch 2 from a") == [("42",), ("43",)]
        assert db.rows("fetch 1 from b") == [("83",)]
        assert db.rows("fetch last from a") == [("5001",)]
        assert db.rows("fetch backward 1 from a") == [("5000",)]
        db.execute("close a")
        assert db.rows("fetch 1 from b") == [("84",)]


def test_a_held_cursor_outlives_its_transaction(db):
    with db.kernels_take_rows():
        db.execute("begin; declare c cursor with hold for select v * 2 from t where i > 4")
        assert db.value("fetch c") == "2.50"
        db.execute("commit")
    assert db.value("fetch c") == "3.00"


def test_a_cursor_survives_the_subtransaction_that_first_ran_it(db):
    with db.kernels_take_rows(), db.rolled_back():
        db.execute("declare c cursor for select v * 2 from t where i > 4")
        with db.rolled_back():
            assert db.value("fetch c") == "2.50"
        assert db.value("fetch c") == "3.00"
        db.execute("close c")


@pytest.mark.parametrize("mode", ["force_generic_plan", "force_custom_plan"])
def test_prepared_statements(db, mode):
    db.set("plan_cache_mode", mode)
    db.execute("""
        prepare p (numeric, int, int[]) as
        select count(*), sum(v + $1) from t where v > $1 and i not in ($2, 7) or i = any ($3)
    """)
    for arguments in (
        "10, 50, '{1}'",
        "1000.125, null, '{1,2,3,4,5,6,7,8,9,null}'",
        "null, 1, '{4}'",
        "'NaN', 1, '{4}'",
        "-1e50, 1, null",
    ):
        with db.kernels_take_rows():
            db.compare(f"execute p ({arguments})")


def test_a_prepared_statement_follows_its_table(db):
    db.execute(f"prepare p as {TOTAL}")
    assert db.rows("execute p") == ANSWER
    db.execute("alter table t drop i, alter v type numeric(20,3)")
    with db.kernels_take_rows():
        assert db.rows("execute p") == [("3125420.000", "4960")]


def test_plpgsql(db):
    db.execute("""
        create function walk() returns numeric language plpgsql as $$
        declare
            total numeric := 0; bound numeric := 1247; r record;
        begin
            for r in select i, v + bound as w from t where v > bound loop
                bound := bound + 0.5;
                begin
                    total := total + r.w + (select sum(v * (9 / (r.i % 3))) from t where i < r.i);
                exception when division_by_zero then
                    raise notice 'skipped %', r.i;
                end;
            end loop;
            return total;
        end $$;
        create function depth(n int) returns int8 language plpgsql as $$
        begin
            return (select sum(case when n > 0 then i + depth(n - 1) else i end)
                from t where i < 3);
        end $$;
        set plan_cache_mode = force_generic_plan
    """)
    for sql in ("select walk()", "select depth(4)"):
        with db.kernels_take_rows():
            db.compare(sql)


def test_a_procedure_commits_inside_a_loop(db):
    db.execute("create table copied (v numeric)")
    with db.kernels_take_rows():
        db.execute("""
            do $$ declare r record; begin
                for r in select v * 2 as w from t where i <= 60 loop
                    insert into copied values (r.w); commit;
                end loop;
            end $$
        """)
    assert db.value("select sum(v) from copied") == "915.00"


def test_errors_in_mid_query_leave_nothing_behind(db):
    for _ in range(20):
        with pytest.raises(psycopg.errors.DivisionByZero):
            db.rows("select sum(v), sum(1 / (i - 4000)) from t where v > 10")
    assert db.check(TOTAL, TRANSITION, has="fixed_sum", handed_back=0) == ANSWER
    assert db.notices == []


def test_statements_that_write(db):
    db.check(
        "update t set v = v * 2 where v > 1200 returning i, v + 1",
        QUAL,
        has="fixed_compare fixed_multiply",
        handed_back=0,
    )
    db.check("delete from t where v > 1200 returning i", QUAL, has="fixed_compare", handed_back=0)
    db.check(
        "insert into t select i + 1, v * 2 from t where v > 1200 returning *",
        PROJECTION,
        has="fixed_multiply int_add",
        handed_back=0,
    )
    db.check(
        "select i + 1 from t where v > 1200 for update", QUAL, has="fixed_compare", handed_back=0
    )


def test_explain_analyze_counts_the_kernels_that_ran(db):
    kernels = {entry.kernel for entry in db.explain(TOTAL) if entry.kernel}
    assert functions(db.plan(TOTAL, "analyze")) == len(kernels) > 0
    assert functions(db.plan(f"{TOTAL} limit 0", "analyze")) == 0


def test_adaptive_mode_compiles_only_what_is_hot(new_cluster):
    cluster = new_cluster({"specjit.mode": "adaptive"})
    with Database(cluster) as db:
        db.execute(TABLE)
        assert not any(entry.kernel for entry in db.explain(TOTAL))
        assert db.counter("compiles") == 0

        def is_compiled():
            assert db.rows(TOTAL) == ANSWER
            return any(entry.rows for entry in db.explain(TOTAL) if entry.site in TRANSITION)

        cluster.wait_until(is_compiled, "a repeated query to be compiled")
        assert db.check(TOTAL, TRANSITION, has="fixed_sum", handed_back=0) == ANSWER


def test_a_sum_changes_to_compiled_code_between_rows(db):
    sql = "select sum(v), stddev(v), max(v) from t"
    db.check(sql, TRANSITION, has="fixed_sum fixed_extreme", handed_back=0)
    db.set("specjit.mode", "adaptive")
    db.check(sql, TRANSITION, has="fixed_sum fixed_extreme", handed_back=0)
    (entry,) = [entry for entry in db.explain(sql) if entry.site and entry.kernel]
    assert 0 < entry.rows < 5000


def test_jit_expressions_off(db):
    db.set("jit_expressions", "off")
    before = db.counter("lowered")
    assert db.rows(TOTAL) == ANSWER
    assert db.counter("lowered") == before


def test_jit_tuple_deforming_off(db):
    db.set("jit_tuple_deforming", "off")
    assert (
        db.check(
            TOTAL,
            (QUAL, TRANSITION),
            has="fixed_compare fixed_sum",
            lacks="attributes",
            handed_back=0,
        )
        == ANSWER
    )


def test_enable_numeric_off(db):
    db.set("specjit.enable_numeric", "off")
    db.check(
        "select sum(v * 2), max(v) from t where v > 10 or v in (1, 2)",
        (QUAL, TRANSITION),
        has="call advance",
        lacks="fixed_unpack fixed_sum packed_compare packed_extreme packed_in_list",
        handed_back=0,
    )


def test_jit_dump_bitcode(db):
    db.set("jit_dump_bitcode", "on")
    assert db.value("select i + 1 from t limit 1") == "2"
    dumped = sorted(db.cluster.data_dir.glob(f"{db.pid}.*.bc"))
    assert [path.name for path in dumped] == [f"{db.pid}.0.bc", f"{db.pid}.0.optimized.bc"]
    assert all(path.read_bytes().startswith(b"BC\xc0\xde") for path in dumped)


def test_a_missing_compiler_is_logged_once(new_cluster, new_installation):
    installation = new_installation()
    cluster = new_cluster(installation=installation)
    installation.compiler.unlink()
    with Database(cluster) as db:
        since = cluster.log_position()
        db.execute(TABLE)
        assert db.check_declined(TOTAL, TRANSITION, "the compiler failed") == ANSWER
        assert not any(entry.kernel for entry in db.explain(TOTAL))
    (line,) = [line for line in cluster.log(since).splitlines() if "LOG:" in line]
    assert "specjit" in line
    assert "specjit-compile" in cluster.log(since)

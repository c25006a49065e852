"""What applications send, through specjit.explain() and specjit.ir(); and the workers' share."""

import os

import psycopg
import pytest
from psycopg.rows import namedtuple_row

from support import FUSED, PARALLEL, QUAL

QUERY = "select i from t where i > 990"
TABLE = "create table t as select i, i % 3 as g from generate_series(1, 1000) i; analyze t"


@pytest.fixture
def t(db):
    db.execute(TABLE)


def scanned(report):
    """The rows that the scan's kernel took."""
    return sum(entry.rows for entry in report if entry.site in QUAL and entry.kernel)


def explain_with(db, arguments):
    cursor = db.connection.cursor(row_factory=namedtuple_row)
    return cursor.execute(f"select * from specjit.explain_with({arguments})").fetchall()


@pytest.mark.parametrize(
    ("setup", "sql"),
    [
        ("prepare p (int) as select i from t where i > $1", "execute p(990)"),
        (f"prepare p as {QUERY}", "create table u as execute p"),
        ("", f"declare c no scroll cursor for {QUERY}"),
        ("", f"create table u as {QUERY}"),
        ("", "select i into u from t where i > 990"),
        ("", f"create materialized view u as {QUERY}"),
        (f"create materialized view v as {QUERY}", "refresh materialized view v"),
    ],
    ids=lambda text: text[:24],
)
def test_each_kind_of_statement(db, t, setup, sql):
    db.execute(f"{setup}; select")
    assert db.ir(sql, "spec") == db.ir(QUERY, "spec")
    assert db.value("select to_regclass('u')") is None
    report = db.explain(sql)
    assert scanned(report) == 1000
    assert {entry.statement for entry in report} == {None}


def test_only_explain_creates_and_refreshes(db, t):
    db.execute(f"create materialized view v as {QUERY}; delete from t where i > 995")
    db.ir("refresh materialized view v", "spec")
    assert db.value("select count(*) from v") == "10"
    db.execute("select specjit.explain('refresh materialized view v')")
    db.execute(f"select specjit.explain('create table u as {QUERY}')")
    assert db.rows("select count(*) from v union all select count(*) from u") == [("5",), ("5",)]


def test_only_its_owner_sees_a_views_kernels(db, t):
    db.execute(f"create materialized view v as {QUERY}")
    with pytest.raises(psycopg.errors.WrongObjectType, match="not a materialized view"):
        db.ir("refresh materialized view t")
    with pytest.raises(psycopg.errors.InsufficientPrivilege, match="owner"), db.rolled_back():
        db.execute(f"""
            create role onlooker; grant usage on schema specjit, {db.schema} to onlooker;
            grant execute on function specjit.ir to onlooker; set role onlooker
        """)
        db.ir("refresh materialized view v")


def test_a_cursor_that_can_scroll_says_so(db, t):
    db.execute("create index on t (i); set enable_seqscan = off; set enable_bitmapscan = off")
    reasons = [entry.reason for entry in db.explain(f"declare c cursor for {QUERY}")]
    assert "the cursor can scroll" in reasons


@pytest.mark.parametrize("values", ["'990'", "990", "variadic array[990]"])
def test_parameters(db, t, values):
    sql = "'delete from t where i > $1'"
    assert db.rows(f"select specjit.ir_with({sql}, 'spec', {values})")
    assert scanned(explain_with(db, f"{sql}, {values}")) == 1000
    assert db.value("select count(*) from t") == "990"


def test_a_value_stays_a_value(db, t):
    text = db.quote("'); drop table t; --")
    explain_with(db, f"'create table u as select $1::text as a, $2::int as b', {text}, null")
    assert db.rows("select * from u") == [("'); drop table t; --", None)]


def test_values_that_are_missing_or_bad(db, t):
    sql = "select i from t where i > $1 and g < $2"
    with pytest.raises(psycopg.errors.UndefinedParameter, match=r"no value for parameter \$1"):
        db.explain(sql)
    with pytest.raises(psycopg.errors.UndefinedParameter, match=r"no value for parameter \$2"):
        explain_with(db, f"'{sql}', 1")
    with pytest.raises(psycopg.errors.InvalidTextRepresentation):
        explain_with(db, f"'{sql}', 'one', 2")


@pytest.mark.parametrize("source", ["t", "(select * from t where i > 0)"])
def test_copy(copier, tmp_path, source):
    copier.execute(TABLE)
    for destination in ("stdout", f"'{tmp_path}/out'"):
        sql = f"copy {source} to {destination} (format csv)"
        assert "kind=copy" in copier.ir(sql, "spec")[0]
        (sink,) = (entry for entry in copier.explain(sql) if entry.part == "encode")
        assert sink.rows == 1000 and sink.kernel
    assert not list(tmp_path.iterdir())


def test_a_copy_that_is_the_servers_says_why(db, t):
    *sites, last = db.explain(f"copy ({QUERY}) to stdout")
    assert "shared_preload_libraries" in last.reason
    assert scanned(sites) == 1000
    assert [entry.reason for entry in db.explain("copy t to stdout")] == [last.reason]


@pytest.mark.parametrize(
    "sql",
    [
        "select above(990) from generate_series(1, 3)",
        "call thrice()",
        "do 'begin call thrice(); end'",
    ],
)
def test_the_statements_inside_a_function_are_summed(db, t, sql):
    db.execute("""
        create function above(bound int) returns bigint language plpgsql as $$
        declare n bigint; begin select count(*) into n from t where i > bound; return n; end $$;
        create procedure thrice() language plpgsql as $$
        begin for k in 1..3 loop perform above(k); end loop; end $$
    """)
    (scan,) = (entry for entry in db.explain(sql) if entry.site in FUSED and entry.kernel)
    assert scan.rows == 3000
    assert scan.statement.split()[:2] == ["select", "count(*)"]


def test_a_cheap_inner_statement_says_why_and_an_error_ends_the_watch(db, t):
    db.execute("""
        create function f(n int) returns bigint language plpgsql set jit_above_cost = 1e6
        as 'begin return (select count(*) from t where i > 5 / n); end'
    """)
    with pytest.raises(psycopg.errors.DivisionByZero):
        db.explain("select f(0)")
    assert db.value("select f(1)") == "995"
    inner = [entry for entry in db.explain("select f(1)") if entry.statement]
    assert inner and all("below jit_above_cost" in entry.reason for entry in inner)


def test_a_plan_that_was_left_to_the_server_is_one_row(db, t):
    db.set("jit_above_cost", 1e6)
    (entry,) = db.explain("select g, sum(i) from t group by rollup (g)")
    assert (entry.node, entry.site) == ("MixedAggregate", None)
    assert "below jit_above_cost" in entry.reason


@pytest.mark.parametrize("leader", [False, True])
def test_the_workers_share_is_included(db, t, leader):
    db.execute(f"{PARALLEL}; set parallel_leader_participation = {leader}")
    descriptors = []
    for _ in range(3):
        (scan,) = (
            entry
            for entry in db.explain("select sum(i) from t where g > 0")
            if entry.site in FUSED and entry.node == "Seq Scan on t"
        )
        assert scan.kernel and scan.reason is None
        # The first row of each process is the server's.
        assert 997 <= scan.rows <= 1000
        assert leader or scan.worker_rows == scan.rows
        descriptors.append(len(os.listdir(f"/proc/{db.pid}/fd")))
    # The server may open the table's file again for the second.
    assert descriptors[2] == descriptors[1]


def test_a_null_must_suit_its_domain(db):
    db.execute("create domain known as int not null; create table u (k known)")
    with pytest.raises(psycopg.errors.NotNullViolation):
        explain_with(db, "'insert into u values ($1)', null")


def test_a_copy_that_the_server_would_refuse_writes_nothing(db, copier):
    for session in (db, copier):
        session.execute(TABLE)
        with pytest.raises(psycopg.errors.FeatureNotSupported, match="RETURNING"):
            session.explain("copy (delete from t) to stdout")


def test_what_runs_as_another_role_is_hidden(db, t):
    db.execute("""
        create function peek() returns bigint language plpgsql security definer as $$
        declare n bigint; begin
            execute format('select count(*) from t where i::text <> %L', 'sec' || 'ret') into n;
            return n;
        end $$
    """)
    assert "secret" in str(db.explain("select peek()"))
    with db.rolled_back():
        db.execute(f"""
            create role onlooker; grant usage on schema specjit, {db.schema} to onlooker;
            grant execute on function specjit.explain to onlooker; set role onlooker
        """)
        report = str(db.explain("select peek()"))
    assert "secret" not in report and "Scan on t" not in report
    assert "another role" in report


def test_a_cursor_counts_only_if_it_is_opened_and_closed_inside(db, t):
    with db.rolled_back():
        db.execute(f"declare earlier no scroll cursor for {QUERY}; fetch all earlier")
        report = db.explain(f"""
            do $$ declare inside no scroll cursor for {QUERY}; earlier refcursor := 'earlier';
            begin close earlier; open inside; move all in inside; close inside; end $$
        """)
    assert scanned(report) == 1000


def test_each_query_of_a_rule_has_its_own_snapshot(db, t):
    db.execute("""
        create table u (c refcursor);
        create function opened() returns refcursor stable language plpgsql
        as $$ declare c refcursor := 'c'; begin open c for table u; return c; end $$;
        create rule also as on insert to u do also delete from t where i > 990
    """)
    with db.rolled_back():
        db.execute("select specjit.explain('insert into u values (opened())')")
        assert db.rows("fetch all c") == []
        assert db.value("select count(*) from t") == "990"


def test_ir_calls_no_volatile_argument(db, t):
    db.execute("create sequence s; prepare p (int) as select i from t where i > $1")
    for sql in ("execute p(nextval('s'))", "create table u as execute p(nextval('s'))"):
        with pytest.raises(psycopg.errors.FeatureNotSupported, match="volatile"):
            db.ir(sql, "spec")
    assert db.ir("execute p(length(current_user))", "spec")
    assert scanned(db.explain("execute p(nextval('s'))")) == 1000
    assert db.value("select currval('s')") == "1"

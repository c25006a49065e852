"""pg_stat_statements and auto_explain report what they do with jit = off, in any order of hooks."""

import json

import pytest

from copy_support import ALONE, CopyDatabase

ORDERS = {
    "specjit first": "specjit, pg_stat_statements, auto_explain",
    "specjit last": "auto_explain, pg_stat_statements, specjit",
    "specjit on demand": "pg_stat_statements, auto_explain",
}

TABLES = """
    create extension pg_stat_statements;
    create table t as select
        i, i % 7 as g, i % 500 as k, (i / 8.0)::numeric(10, 2) as amount, 'row ' || i % 90 as label
    from generate_series(1, 20000) i;
    create index on t (i);
    create table few as select k, k * 37 as i from generate_series(1, 40) k;
    create table parted (like t) partition by list ((g % 2));
    create table even partition of parted for values in (0);
    create table odd partition of parted for values in (1);
    insert into parted select * from t;
    create function total(wanted int) returns numeric language plpgsql as $$
        begin return (select sum(amount) from t where g = wanted); end $$;
    create function survives() returns int8 language plpgsql as $$
        begin
            return (select sum(1 / (i - 9000)) from t);
        exception when division_by_zero then
            return (select count(*) from t where k > 5);
        end $$
"""

#: A statement for each driver that takes rows out of the server's sight, and for nesting.
STATEMENTS = {
    "scan": "select i + 1 from t where k = 3",
    "limit": "select i from t where k = 3 limit 7",
    "fused": "select g, sum(amount) from t where k > 100 group by g",
    "partitions": "select sum(amount), count(*) from parted where k > 100",
    "hash join": "select few.i, max(amount) from t join few using (k) group by 1",
    "search": "select (select amount + 1 from t where t.i = few.i) from few",
    "sort": "select label, i + 1 from t where k < 50 order by label, 2",
    "distinct": "select g, count(distinct label) from t group by g",
    "nested": "select total(k) from few where k < 4",
    "caught error": "select survives()",
    "cursor": "declare c cursor for select i from t where k = 3; fetch 5 c; fetch 9 c; close c",
    "write": "create table made as select g, sum(amount) from t group by g",
}

COUNTED = ("Node Type", "Actual Rows", "Actual Loops", "Rows Removed", "Index Searches")


@pytest.fixture(scope="module", params=ORDERS.values(), ids=ORDERS)
def server(request, new_module_cluster):
    cluster = new_module_cluster(
        {
            "shared_preload_libraries": request.param,
            "plan_cache_mode": "force_generic_plan",  # or later runs would plan less often
            "pg_stat_statements.track": "all",
            "pg_stat_statements.track_planning": "on",
            "auto_explain.log_analyze": "on",
            "auto_explain.log_buffers": "on",
            "auto_explain.log_format": "json",
            "auto_explain.log_level": "notice",
            "auto_explain.log_nested_statements": "on",
            "auto_explain.log_verbose": "on",
        }
    )
    with cluster.connect(options="-c jit=off") as session:
        session.execute(TABLES)
        session.execute("vacuum analyze")
    return cluster


@pytest.fixture
def db(server):
    with CopyDatabase(server) as database:
        yield database


def statistics(db, run):
    """What pg_stat_statements counts while `run` runs, and the number of kernels that it saw."""
    db.execute("set jit = off; select pg_stat_statements_reset()")
    run()
    rows = db.rows("""
        select jit_functions, toplevel, query, plans, calls, rows,
               case when query not like 'create%' then shared_blks_hit + shared_blks_read end
        from pg_stat_statements where query !~* 'pg_stat_statements|jit' order by 2, 3
    """)
    return [row[1:] for row in rows], sum(int(row[0]) for row in rows)


def logged_plans(notices):
    return [json.loads(notice.partition("plan:")[2]) for notice in notices]


def counts(node):
    own = {name: value for name, value in node.items() if name.startswith(COUNTED)}
    return own, [counts(child) for child in node.get("Plans", [])]


@pytest.mark.parametrize("sql", STATEMENTS.values(), ids=STATEMENTS)
def test_pg_stat_statements(db, sql):
    for jit in (True, False):
        db.outcome(sql, jit=jit)  # reads the catalogs, whose blocks would be counted
    expected, _ = statistics(db, lambda: db.outcome(sql, jit=False))
    before = db.counter("rows")
    actual, kernels = statistics(db, lambda: db.outcome(sql, jit=True))
    assert actual == expected
    assert db.counter("rows") > before
    # It has no JIT counters for a utility statement.
    assert kernels > 0 or not sql.startswith("select")


@pytest.mark.parametrize("sql", STATEMENTS.values(), ids=STATEMENTS)
def test_auto_explain(db, sql):
    db.set("auto_explain.log_min_duration", 0)
    expected, actual = (db.outcome(sql, jit=jit) for jit in (False, True))
    assert (actual.rows, actual.error) == (expected.rows, None)
    stock, compiled = logged_plans(expected.notices), logged_plans(actual.notices)
    assert [counts(plan["Plan"]) for plan in compiled] == [counts(plan["Plan"]) for plan in stock]
    assert any("JIT" in plan for plan in compiled)


COPIES = ["t (i, label)", "(select i, label from t where k > 5)"]


@pytest.mark.parametrize("source", COPIES)
def test_pg_stat_statements_counts_a_copy(db, server, source):
    def copies(jit):
        rows, _ = statistics(db, lambda: db.copy(source, setup=f"set local jit = {jit}"))
        return [row for row in rows if row[1].startswith("copy")]

    _, taken = db.copy(source, setup=ALONE)
    assert (taken > 0) == server.settings["shared_preload_libraries"].startswith("specjit")
    assert copies("on") == copies("off") != []


@pytest.mark.parametrize("source", COPIES)
def test_auto_explain_logs_a_copys_query(db, source):
    setup = "set local auto_explain.log_min_duration = 0; set local jit ="
    expected, actual = (db.copy(source, setup=f"{setup} {jit}")[0] for jit in ("off", "on"))
    assert actual.data == expected.data
    stock, compiled = logged_plans(expected.notices), logged_plans(actual.notices)
    assert [counts(plan["Plan"]) for plan in compiled] == [counts(plan["Plan"]) for plan in stock]
    assert len(stock) == source.startswith("(")

"""The searches that are kept beside a cached plan, for statements too tiny to be hooked."""

import psycopg
import pytest

from support import Database

#: Every 32nd run is hooked as any other plan, and a kept search is looked after at every 128th.
RUNS = 640
LOOKUP = "select v from t where k = $1"


@pytest.fixture(scope="module")
def server(new_module_cluster):
    return new_module_cluster({"specjit.mode": "adaptive", "enable_seqscan": "off"})


@pytest.fixture
def db(server):
    """Its backend has the kernel of a search for one integer."""
    with Database(server, options="-c enable_bitmapscan=off") as database:
        database.execute("""
            drop schema public cascade; create schema public;
            create table t (k int primary key, v int, w text);
            insert into t select i, i * 3, i from generate_series(1, 2000) i; analyze t;
            set specjit.mode = eager; select v from t where k = 5; reset specjit.mode;
            set plan_cache_mode = force_generic_plan
        """)
        yield database


def run(db, count=RUNS):
    """The rows of so many runs of the prepared statement, some with keys that the table lacks."""
    cursor = db.connection.execute(";".join(f"execute q({i * 37 % 2100})" for i in range(count)))
    rows = [cursor.fetchall()]
    while cursor.nextset():
        rows.append(cursor.fetchall())
    return rows


def outcome(db, work, jit):
    """What `work` gives, and whether kept searches ran."""
    with db.rolled_back():
        db.execute(f"set local jit = {jit}; discard plans")
        before = db.counter("rows")
        return work(db), db.counter("rows") - before >= 128


def check(db, work=run, *, kept=True):
    __tracebackhide__ = True
    expected, _ = outcome(db, work, False)
    assert outcome(db, work, True) == (expected, kept)


@pytest.mark.parametrize(
    "sql",
    [
        LOOKUP,
        "select k from t where k = $1",
        "select a.v, b.w from t a join t b on b.k = a.v where a.k = $1",
        "select v from t where k = $1 for update",
        "select v from t where k = nullif($1, 37)",
        "update t set v = v + 1 where k = $1 % 50 returning v",
        "delete from t where k = $1 % 500 returning v",
    ],
)
def test_statements(db, sql):
    db.execute("vacuum t")
    db.execute(f"set enable_hashjoin = off; set enable_mergejoin = off; prepare q(int) as {sql}")
    check(db)


def test_the_kept_kernel_makes_the_search(db):
    """The counter is an estimate, so the proof is the backtrace of a comparator's error."""
    db.execute("""
        create type pair as (a int, b int); create type unlike as (a int, b text);
        create table pairs as select (k, k)::pair as k from t; create unique index on pairs (k);
        analyze pairs; prepare q(unlike) as select from pairs where k = $1;
        set specjit.mode = eager; execute q('(0,0)'); reset specjit.mode
    """)
    db.execute(";".join(["execute q('(0,0)')"] * 300))
    db.execute("set backtrace_functions = record_cmp")
    since = db.cluster.log_position()
    for _ in range(2):
        with pytest.raises(psycopg.errors.DatatypeMismatch):
            db.execute("execute q('(5,5)')")
    assert db._kernels_in_backtrace(db.cluster.log(since))
    assert db.rows("execute q('(0,0)')") == []


@pytest.mark.parametrize(
    "change",
    [
        "reindex table t",
        "alter table t drop column w",
        "truncate t; insert into t select i, -i from generate_series(1, 900) i",
        "alter table t drop constraint t_pkey; create unique index on t (k desc)",
        "alter table t alter k type bigint",
        f"deallocate q; prepare q(int) as {LOOKUP} + 1",
    ],
)
def test_a_change_between_runs(db, change):
    def work(db):
        db.execute(f"deallocate all; prepare q(int) as {LOOKUP}")
        rows = run(db)
        db.execute(change)
        return rows + run(db, 300)

    check(db, work)


def test_another_sessions_reindex(db):
    db.execute(f"prepare q(int) as {LOOKUP}")
    expected = run(db)
    with db.another() as other:
        other.execute("reindex index concurrently t_pkey")
    with db.kernels_take_rows(128):
        assert run(db) == expected


def test_custom_plans_keep_nothing(db):
    db.execute(f"set plan_cache_mode = force_custom_plan; prepare q(int) as {LOOKUP}")
    check(db, kept=False)


def test_a_freed_plan_lets_go_of_its_kernel(db):
    def is_loaded():
        db.execute("select specjit.reset_cache()")
        with open(f"/proc/{db.pid}/maps") as maps:
            return "specjit_search" in maps.read()

    db.execute(f"prepare q(int) as {LOOKUP}")
    expected = run(db)
    assert is_loaded()
    assert run(db) == expected
    db.execute("deallocate q")
    assert not is_loaded()


@pytest.mark.parametrize("setting", ["jit", "specjit.enable_btree"])
def test_a_setting_turned_off_afterwards(db, setting):
    db.execute(f"prepare q(int) as {LOOKUP}")
    with db.kernels_take_rows(128):
        expected = run(db)
    db.set(setting, False)
    before = db.counter("rows")
    assert run(db) == expected
    assert db.counter("rows") == before


def test_a_function_that_recurses_fails_and_loses_its_plan(db):
    db.execute("""
        create function f(key int, depth int) returns int language plpgsql as $$
        declare
            found int;
        begin
            if key = 1500 then execute 'discard plans'; end if;
            if depth = 0 then return 100 / (key % 11); end if;
            select v + f(k + 1, depth - 1) into found from t where k = key;
            return found;
        exception when division_by_zero then
            if depth < 2 then raise; end if;
            return -1;
        end $$
    """)
    check(db, lambda db: db.rows("select f(i, 3) from generate_series(1, 2000, 3) i"))


def test_a_cursor_outlives_its_plans_invalidation(db):
    db.execute("""
        create function opened(key int) returns refcursor language plpgsql as $$
        declare
            c refcursor := 'c';
        begin
            open c no scroll for select v from t where k = key;
            return c;
        end $$
    """)

    def work(db):
        db.execute(";".join(["select opened(7); fetch c; close c"] * RUNS))
        db.execute("select opened(9); drop function opened")
        db.execute("discard plans")
        return db.rows("fetch all from c")

    check(db, work)

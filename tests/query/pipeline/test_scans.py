"""Sequential scans that run a page at a time: what they return, evaluate and count."""

import re
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from support import FUSED, PARALLEL, QUAL, SCAN, Database

ROWS = 2000

#: One query for each loop: filtering, projecting, and plain and hashed aggregation.
SHAPES = {
    "select * from t where i % 3 > 0": SCAN,
    "select i + 1, s from t where i % 3 > 0": SCAN,
    "select count(*), sum(i), max(s) from t where i % 3 > 0": FUSED,
    "select i % 5, count(*), sum(i) from t where i % 3 > 0 group by 1": FUSED,
}
BARE = "select * from t"


@pytest.fixture(autouse=True)
def table(db):
    db.execute(f"""
        create table t (i int, s text) with (fillfactor = 80);
        insert into t select i, 'row ' || i from generate_series(1, {ROWS}) i; analyze t;
        create function loud(x int) returns int language plpgsql cost 0.0001
        as $$ begin raise notice '%', x; return x; end $$;
        set enable_sort = off
    """)


def check_every_shape(db):
    for sql, site in SHAPES.items():
        db.check(sql, site, has="int_modulo", handed_back=0, ordered=True)
    db.check_library(BARE, SCAN, ordered=True)


def both_ways(db, action):
    """Asserts that an action has the same result and notices with jit off and on; returns it."""
    results = []
    for jit in ("off", "on"):
        before = db.counter("rows")
        db.notices.clear()
        with db.rolled_back():
            db.execute(f"set local jit = {jit}")
            results.append((action(), list(db.notices)))
    assert db.counter("rows") > before, "no kernel took rows"
    assert results[1] == results[0]
    return results[1][0]


@pytest.mark.parametrize("condition", ["i > 0", "i < 0", "i = 1", "i = 2000", "i % 200 = 0"])
def test_whichever_rows_pass(db, condition):
    for targets in ("*", "s", "s, i * 2", "", "ctid, tableoid, xmin, i"):
        sql = f"select {targets} from t where {condition}"
        db.check(sql, SCAN, has="int_compare kind=scan format=page", handed_back=0, ordered=True)


def test_a_bare_scan_needs_no_kernel(db):
    db.check_library(BARE, SCAN, ordered=True)
    entry = db.site(BARE, SCAN)
    assert (entry.kernel, entry.source, entry.rows) == ("library", "library", ROWS)


def test_a_preloaded_library_serves_a_first_query_with_no_expression(new_cluster):
    cluster = new_cluster({"shared_preload_libraries": "specjit"})
    with Database(cluster) as db:
        db.execute("create table t as select generate_series(1, 1000) i")
    with Database(cluster) as db:
        assert db.rows(BARE) == [(str(i),) for i in range(1, 1001)]
        assert db.site(BARE, SCAN).rows == 1000


@pytest.mark.parametrize(
    "sql",
    [
        "select s, i + 1 from t where i > 5 order by s",
        "select a.s, b.s from t a join t b on a.i = b.i + 1 where a.i % 2 = 0 and b.i > 9",
        "select s, sum(i) over (rows 2 preceding) from t where i % 7 = 0",
        "with m as materialized (select s || i, i + 1 from t where i > 5) select * from m, m n"
        " limit 3000",
        "select generate_series(i, i + 1), s from t where i % 100 = 0",
        "select k, (select s from t where i > k limit 1) from generate_series(0, 2100, 75) k",
        "select * from t where i > (select max(i) - 9 from t)",
        "update t set i = i + 1 where i % 2 = 0 returning *",
        "insert into t select i + 1, s from t where i > 5 returning *",
        "delete from t where i % 2 = 0 returning *",
    ],
)
def test_any_parent(db, sql):
    db.check(sql, SCAN, has="int_compare", handed_back=int("max(i)" in sql))


def test_a_temporary_table(db):
    db.execute("create temporary table t as table t")
    check_every_shape(db)


def test_parallel(db):
    db.execute(PARALLEL)
    sql = "select i + 1, s from t where i % 3 > 0"
    assert "Parallel Seq Scan" in db.plan(sql)
    db.check(sql, SCAN, has="int_add kind=scan", handed_back=0)
    db.execute("set enable_material = off; set enable_hashjoin = off; set enable_mergejoin = off")
    rescanned = f"select * from ({sql} offset 0) x right join (values (1), (2), (3)) v on true"
    assert re.search(r"Gather .*loops=3", db.plan(rescanned, "analyze"))
    db.check(rescanned, SCAN, has="int_add kind=scan", handed_back=0)
    db.set("max_parallel_workers", 0)
    db.check(rescanned, SCAN, has="int_add kind=scan", handed_back=0)


def test_the_switch(db):
    db.set("specjit.enable_batching", "off")
    for sql in SHAPES:
        db.check(sql, QUAL, has="int_modulo", lacks="format=page", handed_back=0)
        assert db.site(sql, SCAN).reason == "specjit.enable_batching is off"


def test_another_access_method_that_is_the_heap_underneath(db):
    with db.rolled_back():
        db.execute("""
            create access method other type table handler heap_tableam_handler;
            alter table t set access method other
        """)
        check_every_shape(db)


class TestNoExtraRows:
    def test_limit(self, db):
        db.check(
            "select i from t where 10 / (6 - i) > 0 limit 5", SCAN, has="int_divide", handed_back=0
        )
        db.check("select 10 / (6 - i) from t limit 5", SCAN, has="int_divide", handed_back=0)
        db.check(
            "select 10 / (6 - i) from t limit 6",
            SCAN,
            has="int_divide",
            handed_back=1,
            error="22012",
        )
        sql = "select loud(-i) from t where loud(i) % 100 = 0 limit 3"
        db.check(sql, SCAN, has="call", handed_back=0)
        assert db.site(sql, SCAN).rows == 300

    def test_exists(self, db):
        db.check(
            "select exists (select from t where 10 / (6 - i) = 10)",
            SCAN,
            has="int_divide",
            handed_back=0,
        )

    def test_an_initplan_that_no_row_needs(self, db):
        failing = "(select 1 / (count(*) - count(*)) from t)"
        db.check(
            f"select i from t where i > 0 or i > {failing}", SCAN, has="or parameter", handed_back=0
        )
        db.check(
            f"select sum({failing}) filter (where i < 0) from t",
            FUSED,
            has="parameter",
            handed_back=0,
        )

    def test_cursors(self, db):
        def fetch():
            db.execute("declare c cursor for select i from t where loud(i) / (8 - i) >= 0")
            rows = [(db.rows(f"fetch {count} from c"), len(db.notices)) for count in (1, 2, 4)]
            db.execute("close c")
            return rows

        assert [seen for _, seen in both_ways(db, fetch)] == [1, 3, 7]

    @pytest.mark.parametrize("source", ["t", "barrier"])
    def test_hidden_rows_reach_no_function(self, db, source):
        with db.rolled_back():
            db.execute(f"""
                create view barrier with (security_barrier) as select * from t where i % 100 = 1;
                alter table t enable row level security; create policy p on t using (i % 100 = 1);
                create role reader; grant usage on schema {db.schema}, specjit to reader;
                grant execute on all functions in schema specjit to reader;
                grant select on t, barrier to reader; set role reader
            """)
            for targets in ("i", "count(*), sum(loud(i))"):
                sql = f"select {targets} from {source} where loud(i) > 0 and 9 / (i % 100) > 0"
                db.check(sql, (SCAN | FUSED, QUAL), has="int_modulo call", handed_back=0)
                notices = db.outcome(sql, jit=True).notices
                assert set(notices) == {f"NOTICE: {i}" for i in range(1, ROWS, 100)}


class TestCursors:
    @pytest.mark.parametrize("query", ["select i + 1, s from t where i % 7 = 0", BARE])
    def test_every_direction(self, db, query):
        moves = ["3", "backward 2", "40", "backward 30", "200", "prior", "next", "last", "next"]
        moves += ["prior", "backward 190", "5", "first", "prior", "next", "absolute 150", "all"]
        moves += ["backward all", "2", "relative 0", "relative -1", "relative 100"]

        def scroll():
            db.execute(f"declare c scroll cursor for {query}")
            rows = [db.rows(f"fetch {move} from c") for move in moves]
            db.execute("close c")
            return rows, db.rows("select count(*) from t where i > 0")

        both_ways(db, scroll)

    @pytest.mark.parametrize("locking", ["", "for update"])
    def test_where_current_of(self, db, locking):
        def change():
            db.execute(f"declare c cursor for select i + 1 from t where i % 97 = 0 {locking}")
            changed = []
            while db.rows("fetch c"):
                changed += db.rows("update t set s = 'seen' where current of c returning i")
            db.execute("close c")
            return changed

        assert both_ways(db, change) == [(str(i),) for i in range(97, ROWS, 97)]


class TestVisibility:
    def test_dead_and_updated_rows(self, db):
        db.execute("delete from t where i % 4 = 0 or i between 300 and 900 or i > 1900")
        db.execute("update t set s = 'new' where i % 5 = 0")
        check_every_shape(db)
        db.execute("vacuum t")
        check_every_shape(db)

    def test_uncommitted_rows(self, db):
        with db.another() as other, other.rolled_back(), db.rolled_back():
            other.execute("insert into t values (-1, 'theirs'); delete from t where i = 1")
            other.execute("update t set s = 'theirs' where i between 2 and 500")
            db.execute("insert into t values (5000, 'ours'); delete from t where i > 1000")
            db.execute("update t set s = 'ours' where i between 600 and 700")
            check_every_shape(db)
            assert db.check(
                "select count(*) from t where s <> 'theirs'",
                FUSED,
                has="count text_equal",
                handed_back=0,
            ) == [("1000",)]

    def test_a_writer_changes_the_page_under_a_cursor(self, db):
        expected = db.rows("select i + 1, s from t where i % 3 > 0")
        before = db.counter("rows")
        with db.another() as other, db.rolled_back():
            db.execute("declare c cursor for select i + 1, s from t where i % 3 > 0")
            rows = []
            for step in range(8):
                rows += db.rows("fetch 170 from c")
                other.execute(f"update t set s = s || '!' where i % 8 = {step}")
                other.execute(f"delete from t where i % 16 = {step}")
                other.execute("vacuum t")
            db.execute("close c")
        assert rows == expected
        assert db.counter("rows") - before >= ROWS

    def test_a_writer_commits_in_the_middle_of_an_aggregate(self, db):
        db.execute("""
            create function pause(x int) returns bool language plpgsql as
            $$ begin if x = 50 then perform pg_advisory_xact_lock(4); end if; return true; end $$
        """)
        sql = "select count(*), sum(i) from t where pause(i)"
        expected = db.check(sql, FUSED, has="call int_sum", handed_back=0)
        with db.another() as other, ThreadPoolExecutor() as pool:
            with other.connection.transaction():
                other.execute("select pg_advisory_xact_lock(4)")
                result = pool.submit(db.rows, sql)
                wait_until_blocked(db, other)
                other.execute("update t set i = -i; delete from t where i < -1000")
            assert result.result() == expected

    @pytest.mark.parametrize(
        "sql",
        [
            "select i + 1, s from t where i between 50 and 52 for update",
            "update t set i = i + 1 where i between 50 and 52 returning i, s",
        ],
    )
    def test_a_locked_row_is_checked_again(self, db, sql):
        db.check(sql, SCAN, has="int_compare", handed_back=0)
        with db.another() as other, ThreadPoolExecutor() as pool:
            with other.connection.transaction():
                other.execute("update t set i = 0 where i = 50")
                other.execute("update t set s = 'new' where i = 51")
                result = pool.submit(db.rows, sql)
                wait_until_blocked(db, other)
            assert result.result() == [("52", "new"), ("53", "row 52")]

    def test_serializable_conflicts_are_found(self, db):
        sql = "select count(*) from t where i < 0"
        db.check(sql, FUSED, has="count", handed_back=0)
        with db.another() as other:
            for session in (db, other):
                session.execute(f"begin isolation level serializable; {sql}")
            for session in (db, other):
                session.execute("insert into t values (-1)")
            other.execute("commit")
            with pytest.raises(psycopg.errors.SerializationFailure):
                db.execute("commit")


def wait_until_blocked(db, other):
    blocked = f"select pg_blocking_pids({db.pid}) <> '{{}}'"
    db.cluster.wait_until(lambda: other.value(blocked) == "t", "the query to wait for a lock")


COUNTED = [
    *SHAPES,
    "select * from t where i > 500 limit 7",
    "select * from (table t limit 300) x where i > 0",
    "select count(*) from (select i from t union all select i from t) x where i % 3 = 0",
    "select k, (select sum(i) from t where i % 9 < k) from generate_series(0, 4) k",
    "select i % 3, count(*), sum((case when i % 9 = 0 then 'NaN' else 1.0 end) * i) from t"
    " where i > 5 group by 1",
]


@pytest.mark.parametrize("sql", COUNTED)
class TestCounts:
    def test_explain_analyze(self, db, sql):
        def counts():
            plan = db.plan(sql, "analyze, costs off, timing off, summary off")
            return re.findall(r"actual rows=.*|Rows Removed.*", plan)

        assert both_ways(db, counts)

    def test_table_statistics(self, db, sql):
        def read():
            (row,) = db.rows("""
                select pg_stat_get_xact_numscans(r), pg_stat_get_xact_tuples_returned(r),
                    pg_stat_get_xact_tuples_fetched(r), pg_stat_get_xact_blocks_fetched(r)
                from cast('t' as regclass) r
            """)
            return map(int, row)

        def counts():
            db.plan(sql)
            before = read()
            db.rows(sql)
            return [after - earlier for after, earlier in zip(read(), before, strict=True)]

        assert both_ways(db, counts)[1] > 0


@pytest.mark.parametrize("sql", [*SHAPES, BARE])
def test_explain_reports_the_batches(db, sql):
    db.execute("delete from t where i between 100 and 600")
    pages = [int(n) for (n,) in db.rows("select count(*) from t group by (ctid::text::point)[0]")]
    entry = db.site(sql, SHAPES.get(sql, SCAN))
    assert (entry.rows, entry.batches) == (sum(pages), len(pages))
    assert (entry.batch_min, entry.batch_max) == (min(pages), max(pages))
    assert entry.batch_avg == pytest.approx(sum(pages) / len(pages), abs=0.1)


@pytest.mark.parametrize("targets", ["i", "count(*)"])
def test_a_cancel_is_seen_before_the_next_row(db, targets):
    cancel = "case when i = 50 then not pg_cancel_backend(pg_backend_pid()) else i < 0 end"
    db.check(
        f"select {targets} from t where {cancel} or 1 / (51 - i) < 0",
        SCAN | FUSED,
        has="call int_divide",
        handed_back=0,
        error="57014",
    )


def test_a_timeout_ends_a_kernel_that_calls_nothing(db):
    inner = "select count(*) from t where i + k < 0"
    sql = "select sum(({})) from (select generate_series(1, {}) as k) x"
    db.check(
        sql.format(inner, 2), FUSED, has="count parameter", lacks="call interpret", handed_back=0
    )
    with pytest.raises(psycopg.errors.QueryCanceled), db.rolled_back():
        db.execute(f"set local statement_timeout = 100; {sql.format(inner, 10**9)}")


@pytest.mark.parametrize("targets", ["i", "count(*)"])
def test_expanded_values_are_freed_after_each_row(db, targets):
    """They have memory contexts of their own, and leave the row's context looking unused."""
    db.execute("""
        alter table t add list int[] default '{1}';
        create function count_arrays() returns bool language plpgsql as $$ begin
            raise notice '%', (select count(*) from pg_backend_memory_contexts
                where name = 'expanded array');
            return true;
        end $$
    """)
    condition = "case when i < 2000 then array_append(list, i) is null else count_arrays() end"
    db.check(f"select {targets} from t where {condition}", SCAN | FUSED, has="call", handed_back=0)

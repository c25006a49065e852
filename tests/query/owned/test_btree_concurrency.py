"""Compiled searches and index scans beside writers, under SERIALIZABLE, and on a standby."""

import random
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from btree_support import NESTED_LOOPS, levels, probing, searches
from support import PARALLEL, SCAN, SEARCH, Database

# Long keys that differ only at their ends make long pivots, so that every level splits often.
TABLES = """
    create function key(n int) returns text immutable parallel safe
    return lpad(n::text, 400, '0');
    create table t (id int, k text collate "C", touched int default 0) with (fillfactor = 80);
    create index i on t (k);
    insert into t select n, key(n) from generate_series(0, 1999) n;
    create table probes as select n id, key(n) k, key(n + 5) high
    from generate_series(0, 2000, 3) n;
    create table shuffled as select * from probes order by md5(k)
"""
QUERIES = [
    probing("t.k = p.k"),
    probing("t.k = p.k", "right(t.k, 4)"),
    probing("t.k > p.k and t.k <= p.high"),
    probing("t.k > p.k and t.k <= p.high order by t.k desc"),
    probing("t.k = p.k").replace("from probes", "from shuffled"),
]
# The same rows from a sequential scan, in a form that can be hashed.
EQUAL = "select p.id, t.id from probes p join t using (id)"
NEAR = "select p.id, t.id from probes p, generate_series(1, 5) step, t where t.id = p.id + step"
REFERENCES = [EQUAL, EQUAL.replace("t.id from", "right(t.k, 4) from"), NEAR, NEAR, EQUAL]

#: Each is its own reference, once indexes are off.
SCANS = {
    "Index Scan using": "select id + 1, touched from t where k > key(9) order by k",
    "Index Scan Backward": "select id + 1, touched from t order by k desc",
    "Index Only Scan using": "select length(k), right(k, 4) from t order by k",
    "Index Only Scan Backward": "select right(k, 4) from t where k < key(1900) order by k desc",
    "= ANY": "select count(*), sum(id) from t where k = any (array(select k from probes))",
    "Merge Join": "select sum(a.id + b.touched) from t a join t b using (k) where b.id % 2 = 0",
    "Bitmap Heap Scan": "select count(*), sum(id + touched) from t where k > key(300)",
    "Parallel Index": "select count(*), sum(id + touched) from t where k > key(300)",
}


def churn(session, seed, rounds):
    """Splits pages, empties whole subtrees, lets VACUUM recycle them, and makes HOT chains."""
    rng = random.Random(seed)
    for _ in range(rounds):
        low = rng.randrange(1700)
        session.execute(f"delete from t where id between {low} and {low + 300}")
        session.execute("vacuum (truncate off) t")
        session.execute(f"update t set touched = touched + 1 where id % 9 = {rng.randrange(9)}")
        low, width = rng.randrange(1700), rng.choice([3, 300, 300])
        session.execute(f"""
            insert into t select n, key(n)
            from (select {low} + g * 7 % {width} from generate_series(1, 300) g) numbers (n)
        """)


def compare_in_one_snapshot(reader, turn):
    reader.execute("begin isolation level repeatable read; set local jit = on")
    found = reader.rows(QUERIES[turn % len(QUERIES)])
    reader.execute("""
        set local jit = off; set local enable_seqscan = on; set local enable_hashjoin = on;
        set local enable_indexscan = off; set local enable_nestloop = on
    """)
    expected = reader.rows(REFERENCES[turn % len(QUERIES)])
    reader.execute("commit")
    assert sorted(found) == sorted(expected)


def read_during_churn(reader, writer, rounds):
    reader.execute(f"{NESTED_LOOPS}; set enable_sort = off")
    for sql in QUERIES:
        reader.check(sql, SEARCH, has="search", handed_back=1)
    before = reader.counter("rows") - reader.counter("handed_back")
    with ThreadPoolExecutor() as pool:
        writing = pool.submit(churn, writer, 1, rounds)
        turns = 0
        while turns < len(QUERIES) or not writing.done():
            compare_in_one_snapshot(reader, turns)
            turns += 1
        writing.result()
    assert reader.counter("rows") - reader.counter("handed_back") - before >= turns * 600


def test_readers_during_splits_and_deletions(db):
    db.execute(f"{TABLES}; create extension amcheck")
    assert levels(db, "i") >= 3
    with db.another() as writer:
        read_during_churn(db, writer, 100)
    assert db.value("select bt_index_parent_check('i', true, true)") == ""


def scan_during_churn(reader, writer, node, rounds):
    sql = SCANS[node]
    reader.execute(f"{NESTED_LOOPS}; set enable_sort = off")
    reader.execute(
        {
            "Merge Join": "set enable_mergejoin = on; set enable_nestloop = off",
            "Bitmap Heap Scan": "set enable_bitmapscan = on; set enable_indexscan = off",
            "Parallel Index": f"{PARALLEL}; set min_parallel_index_scan_size = 0",
        }.get(node, "select")
    )
    assert node in reader.plan(sql)
    assert any(parts.startswith(("index", "bitmap")) for parts in reader.pipelines(sql))
    with ThreadPoolExecutor() as pool:
        writing = pool.submit(churn, writer, 2, rounds)
        while True:
            reader.execute("begin isolation level repeatable read; set local jit = on")
            found = reader.rows(sql)
            reader.execute("""
                set local jit = off; set local enable_seqscan = on; set local enable_sort = on;
                set local enable_indexscan = off; set local enable_bitmapscan = off
            """)
            assert sorted(found) == sorted(reader.rows(sql))
            reader.execute("commit")
            if writing.done():
                return writing.result()


@pytest.mark.parametrize("node", SCANS)
def test_whole_scans_during_splits_and_deletions(db, node):
    db.execute(f"{TABLES}; create extension amcheck")
    db.execute("vacuum analyze t")
    with db.another() as writer:
        scan_during_churn(db, writer, node, 25)
    assert db.value("select bt_index_parent_check('i', true, true)") == ""


@pytest.mark.parametrize("order", ["asc", "desc"])
@pytest.mark.parametrize(
    ("locking", "expected"),
    [("for update", [(1, 1), (3, 30), (5, 5)]), ("for update skip locked", [(1, 1), (5, 5)])],
)
def test_row_locks_in_the_middle_of_a_run(db, order, locking, expected):
    db.execute(f"""
        create table t as select i id, i n from generate_series(1, 5) i; create index on t (id);
        {NESTED_LOOPS}; set enable_sort = off
    """)
    sql = f"select id, n from t where id > 0 and n % 7 > 0 order by id {order} {locking}"
    db.check(sql, SCAN, has="int_modulo", handed_back=0)
    waiting = f"select pg_blocking_pids({db.pid}) <> '{{}}'"
    with ThreadPoolExecutor() as pool, db.another() as other:
        other.execute("""
            begin; update t set n = 7 where id = 2; update t set n = 30 where id = 3;
            delete from t where id = 4
        """)
        locked = pool.submit(db.rows, sql)
        db.cluster.wait_until(lambda: locked.done() or other.value(waiting) == "t", "the lock")
        other.execute("commit")
        assert sorted((int(a), int(b)) for a, b in locked.result()) == expected


def test_a_leaf_splits_after_its_parent_was_read(db):
    """The comparison of an array's elements holds the search on the root while the leaf splits."""
    operators = ["<", "<=", "=", ">=", ">"]
    db.execute("""
        create type item as (n int);
        create function compare(a item, b item) returns int language plpgsql as $$ begin
            if current_setting('test.pause', true) = 'on' then
                perform pg_advisory_xact_lock_shared(1);
            end if;
            return btint4cmp(a.n, b.n);
        end $$
    """)
    for number, operator in enumerate(operators):
        db.execute(f"""
            create function test{number}(a item, b item) returns bool return a.n {operator} b.n;
            create operator #{operator} (function = test{number}, leftarg = item, rightarg = item)
        """)
    members = ", ".join(f"operator {n} #{name}" for n, name in enumerate(operators, 1))
    insert = "insert into t select n, array[row(n)::item] from generate_series({}) n"
    db.execute(f"""
        create operator class items default for type item using btree
        as {members}, function 1 compare(item, item);
        create table t (id int, k item[]); {insert.format("1000, 300000, 1000")};
        create index i on t (k); {NESTED_LOOPS}
    """)
    assert levels(db, "i") == 2
    sql = "select id from t where k = array[row(300000)::item]"
    db.check(sql, SEARCH, has="search order=call", handed_back=0)
    db.set("test.pause", "on")

    with db.another() as writer, ThreadPoolExecutor() as pool, db.another() as holder:

        def start(session, statement, event):
            pid = session.value("select pg_backend_pid()")
            waiting = f"select wait_event from pg_stat_activity where pid = {pid}"
            result = pool.submit(session.rows, statement)
            db.cluster.wait_until(lambda: holder.value(waiting) == event, f"a wait for {event}")
            return result

        holder.execute("select pg_advisory_lock(1)")
        reading = start(db, sql, "advisory")
        event = "BufferExclusive" if db.cluster.installation.major >= 19 else "BufferContent"
        writing = start(writer, insert.format("299001, 299300") + " returning id", event)
        holder.execute("select pg_advisory_unlock(1)")
        assert reading.result() == [("300000",)]
        assert len(writing.result()) == 300


@pytest.mark.parametrize("columns", ["id", "k"])
def test_a_paused_scan_survives_changes_to_its_leaf(db, columns):
    db.execute(f"{TABLES}; {NESTED_LOOPS}")
    sql = f"select {columns} from t where k >= key(100) and k < key(200)"
    expected = db.check(sql, SEARCH, has="search", handed_back=0, ordered=True)
    with db.rolled_back(), db.another() as writer:
        db.execute(f"declare c no scroll cursor for {sql}")
        first = db.rows("fetch c")
        writer.execute("""
            insert into t select 100 + n % 9, key(100 + n % 9) from generate_series(1, 500) n;
            delete from t where id between 105 and 150
        """)
        assert first + db.rows("fetch all c") == expected


def test_an_update_rechecks_a_row_that_changed_while_it_waited(db):
    db.execute(f"""
        create table t (id int primary key, n int); insert into t values (1, 1), (2, 10);
        {NESTED_LOOPS}
    """)
    sql = "update t set n = t.n + o.n from t o where t.id = 1 and o.id = t.id + 1 returning t.n"
    db.check(sql, SEARCH, has="search", handed_back=0)
    waiting = f"select pg_blocking_pids({db.value('select pg_backend_pid()')}) <> '{{}}'"
    with ThreadPoolExecutor() as pool, db.another() as other:
        other.execute("begin; update t set n = 100 where id = 1")
        update = pool.submit(db.value, sql)
        db.cluster.wait_until(lambda: other.value(waiting) == "t", "the update to wait")
        other.execute("commit")
        assert update.result() == "110"


@pytest.mark.parametrize("columns", ["ctid", "id"])
@pytest.mark.parametrize("condition", ["id = {0}", "id >= {0} and id < {0} + 1"])
def test_write_skew_is_caught(db, condition, columns):
    """Each finds no row, so only its lock on the leaf can conflict with the other's insert."""
    db.execute("create table t as select generate_series(0, 9000, 2) id; create index on t (id)")
    db.execute("vacuum t")
    with db.another() as other:
        for session, key in ((db, 11), (other, 8001)):
            sql = f"select {columns} from t where {condition.format(key)}"
            session.execute(NESTED_LOOPS)
            session.check(sql, SEARCH, has="search", handed_back=0)
            session.execute("begin isolation level serializable")
            assert session.rows(sql) == []
        db.execute("insert into t values (8001)")
        other.execute("insert into t values (11)")
        db.execute("commit")
        with pytest.raises(psycopg.errors.SerializationFailure):
            other.execute("commit")


def test_a_hot_standby(new_cluster):
    primary = new_cluster({"max_standby_streaming_delay": -1, "wal_log_hints": "on"})
    with Database(primary) as writer:
        writer.execute(f"{TABLES}; create extension amcheck; delete from t where id < 300")
        # These hints reach the standby with the base backup, and it must not believe them.
        writer.execute(f"{NESTED_LOOPS}; {QUERIES[0]}; reset all")
        standby = new_cluster(standby_of=primary)
        with Database(standby) as reader:
            reader.execute(NESTED_LOOPS)
            assert searches(reader, QUERIES[0])[0].rows == 667
            returned = "select pg_stat_get_xact_tuples_returned('i'::regclass)"
            with reader.rolled_back():
                before = int(reader.value(returned))
                assert len(reader.rows(QUERIES[0])) == 567
                assert int(reader.value(returned)) - before == 667

            read_during_churn(reader, writer, 30)
            for node in ("Index Scan Backward", "Index Only Scan using", "Bitmap Heap Scan"):
                scan_during_churn(reader, writer, node, 8)
            reader.execute(f"reset all; {NESTED_LOOPS}")
            standby.catch_up(primary)
            rows = reader.check(QUERIES[0], SEARCH, has="search", handed_back=1)
            assert rows == writer.outcome(QUERIES[0], jit=False).rows
            assert reader.value("select bt_index_check('i', true)") == ""

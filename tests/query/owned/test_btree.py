"""A compiled search finds the rows that the server's finds, for each key type and index shape."""

import itertools
import random
import uuid
from datetime import datetime, timedelta

import pytest

from btree_support import NESTED_LOOPS, levels, probing, searches
from support import SEARCH, Database

EPOCH = datetime(2000, 1, 1)

# A wide INCLUDE column and a low fillfactor leave one tuple on each leaf, so that every key is
# also a pivot, and some hundreds of rows make three levels.
PADDING = "pad text default repeat('x', 500)"
SPARSE = "include (id, pad) with (fillfactor = 10)"


def integer(bits):
    limit = 2 ** (bits - 1)
    edges = [0, -1, *(n for b in (15, 31, 63) for n in (2**b - 1, 2**b, -(2**b), -(2**b) - 1))]
    edges += [2**16 + 1, 2**32 + 1, 1]
    return [n for n in edges if -limit <= n < limit], lambda rng: rng.randint(-300, 300)


def moment(rng):
    return EPOCH + timedelta(days=rng.randint(-150, 150), microseconds=rng.choice([0, 0, 1, -1]))


def decimal(rng):
    digits = rng.choice(["1", "12345678", "123456789012", "9999"]) + str(rng.randint(0, 30))
    return f"{rng.choice('+-')}{digits}{rng.choice(['', '.0', '.000'])}e{rng.randint(-12, 2)}"


def word(rng):
    stem = "abcdefghijklmnopqrstuvwxyz"[: rng.choice([0, 1, 6, 7, 8, 14, 15, 16, 23])]
    return stem + "".join(rng.choices("aB é~", k=rng.randint(0, 3)))


FLOATS = ["NaN", "Infinity", "-Infinity", "0", "-0", "1e-40"], lambda r: r.randint(-300, 300) / 10
MOMENTS = ["infinity", "-infinity", "4000-01-01 BC", "200000-01-01"], moment
WORDS = ["", " ", "a" * 126, "a" * 127, "a" * 128], word

#: For each type, the values that every table has, and a maker of random ones.
VALUES = {
    "int2": integer(16),
    "int4": integer(32),
    "int8": integer(64),
    "oid": ([0, 2**31 - 1, 2**31, 2**32 - 1], lambda r: r.randint(0, 600) * 7_000_000),
    "date": MOMENTS,
    "timestamp": MOMENTS,
    "timestamptz": MOMENTS,
    "time": (["00:00", "24:00"], lambda r: f"{r.randint(0, 23)}:{r.randint(0, 20)}"),
    "interval": (["1 mon", "30 days"], lambda r: f"{r.randint(-300, 300) * 12} hours"),
    "float4": FLOATS,
    "float8": FLOATS,
    "uuid": (
        [uuid.UUID(int=0), uuid.UUID(int=2**128 - 1)],
        lambda r: uuid.UUID(int=sum(r.choice([0, 1, 128, 255]) << s for s in (0, 56, 64, 120))),
    ),
    "numeric": (["NaN", "Infinity", "-Infinity", "0", "0.00", "1e300", "-1e-300"], decimal),
    "text": WORDS,
    "varchar": WORDS,
    "bpchar": WORDS,
    "name": WORDS,
    "bytea": ([b""], lambda r: word(r).encode().replace(b" ", b"\0")),
    "bool": ([], lambda r: r.random() < 0.5),
    "int4[]": (["{}", "{NULL}"], lambda r: f"{{{r.randint(0, 20)},{r.randint(0, 20)}}}"),
}

INTEGERS = ("int2", "int4", "int8")
TIMES = ("date", "timestamp", "timestamptz")

#: The indexed column, the key's type, the operator class, and the order that the kernel must use.
KEYS = [
    *((a, b, "", "int") for a, b in itertools.product(INTEGERS, repeat=2)),
    *((a, b, "", "int" if a == b else "call") for a, b in itertools.product(TIMES, TIMES[:2])),
    ("timestamptz", "timestamptz", "", "int"),
    *((a, b, "", "float") for a, b in itertools.product(("float4", "float8"), repeat=2)),
    ("time", "time", "", "int"),
    ("oid", "oid", "", "oid"),
    ("uuid", "uuid", "", "uuid"),
    ("numeric", "numeric", "", "numeric"),
    ("bytea", "bytea", "", "bytes"),
    ('text collate "C"', "text", "", "bytes"),
    ('text collate "POSIX"', "varchar", "", "bytes"),
    ('varchar collate "C"', "text", "", "bytes"),
    ("text", "text", "text_pattern_ops", "bytes"),
    ('text collate "en-x-icu"', "text", "", "call"),
    ('varchar collate "sv-x-icu"', "varchar", "", "call"),
    ('bpchar collate "C"', "bpchar", "", "call"),
    ("name", "name", "", "call"),
    ("name", "text", "", "call"),
    ("interval", "interval", "", "call"),
    ("int4[]", "int4[]", "", "call"),
]

ORDERINGS = ("asc nulls last", "asc nulls first", "desc nulls last", "desc nulls first")
REVERSED = dict(zip(ORDERINGS, reversed(ORDERINGS), strict=True))
RANGES = [
    " and ".join(filter(None, bounds))
    for bounds in itertools.product(
        ("", "{0} > p.low", "{0} >= p.low"), ("", "{0} < p.high", "{0} <= p.high")
    )
    if any(bounds)
]


def sample(rng, declaration, count):
    edges, make = VALUES[declaration.split()[0]]
    drawn = [*edges, *(make(rng) for _ in range(count - len(edges)))]
    return [value if isinstance(value, bytes) else str(value) for value in drawn]


@pytest.fixture(autouse=True)
def nested_loops(db):
    db.execute(f"{NESTED_LOOPS}; set enable_sort = off")


def check_search(db, sql, has="search bound key"):
    """Also that no probe was left to the server."""
    rows = db.check(sql, SEARCH, ordered=True, handed_back=0, has=has)
    assert rows, sql


@pytest.mark.parametrize(("column", "key", "operator_class", "order"), KEYS)
def test_key_types(db, column, key, operator_class, order):
    if "icu" in column:
        db.require_icu()
    rng = random.Random(f"{column} {key}")
    stored = [*sample(rng, column, 600), None, None]
    db.load("source", f"id int, k {column}", enumerate(stored))
    db.load("probes", f"id int, k {key}", enumerate(sample(rng, key, 150)))
    db.execute(f"""
        create table t (like source, {PADDING}); insert into t table source;
        create index i on t (k {operator_class} {rng.choice(ORDERINGS)}) {SPARSE}
    """)
    assert levels(db, "i") >= 3
    check_search(db, probing("t.k = p.k"), has=f"search order={order}")
    operator = rng.choice(["<", "<=", ">", ">="])
    operator = f"~{operator}~" if operator_class else operator
    first_rows = probing(f"t.k {operator} p.k").replace("offset 0", "limit 3")
    check_search(db, first_rows, has=f"search order={order}")


@pytest.mark.parametrize("ordering", ORDERINGS)
@pytest.mark.parametrize("prefix", ["", "t.a = p.a and "], ids=["first", "second"])
def test_each_combination_of_bounds(db, ordering, prefix):
    rng = random.Random(ordering)
    db.load(
        "t",
        "id int, a int2, k int8",
        (
            (i, rng.choice([None, 0, 1, 2]), None if rng.random() < 0.1 else rng.randint(0, 60))
            for i in range(700)
        ),
    )
    bounds = [(5, 5), (9, 3), (-1, 61), (0, 60), (61, 70), (-9, -1), (7, 8), (20, 40)]
    db.load("probes", "id int, a int, low int, high int", ((0, 1, *pair) for pair in bounds))
    columns = f"{'a, ' if prefix else ''}k {ordering}"
    db.execute(f"create index i on t ({columns}) with (fillfactor = 10, deduplicate_items = off)")
    for condition in RANGES:
        check_search(db, probing(prefix + condition.format("t.k")))
        backward = f"{prefix}{condition.format('t.k')} order by k {REVERSED[ordering]}"
        check_search(db, probing(backward), has="search backward=yes")


@pytest.mark.parametrize("seed", range(12))
def test_random_shapes(db, seed):
    """Few values in each column make posting lists, and pivots that are cut at each column."""
    rng = random.Random(seed)
    types = ["int2", "int4", "int8", "float8", "uuid", "numeric", "date", "bool", "name"]
    types += ['text collate "C"', 'text collate "en-x-icu"' if db.has_icu() else "text"]
    types = rng.choices(types, k=rng.randint(2, 4))
    pools = [rng.sample(sample(rng, name, 30), 6) for name in types]
    names = [f"c{i}" for i in range(len(types))]
    declared = "id int, " + ", ".join(f"{n} {t}" for n, t in zip(names, types, strict=True))
    rows = [(i, *(rng.choice([None, *pool[1:]]) for pool in pools)) for i in range(1000)]
    db.load("t", declared, rows)
    db.load("probes", declared, ((i, *map(rng.choice, pools)) for i in range(40)))
    keys = ", ".join(f"{name} {rng.choice(ORDERINGS)}" for name in names)
    db.execute(f"""
        alter table t add {PADDING};
        create index i on t ({keys}) {SPARSE if seed % 2 else "with (fillfactor = 10)"}
    """)
    db.execute("vacuum t")
    assert levels(db, "i") >= 2 + seed % 2
    for count, name in enumerate(names):
        for operator in ("=", rng.choice(["<", "<=", ">", ">="])):
            clauses = [*(f"t.{n} = p.{n}" for n in names[:count]), f"t.{name} {operator} p.{name}"]
            rng.shuffle(clauses)
            check_search(db, probing(" and ".join(clauses), rng.choice(["ctid", ", ".join(names)])))


@pytest.mark.parametrize(("columns", "node"), [("id", "Index Scan"), ("k", "Index Only Scan")])
@pytest.mark.parametrize("persistence", ["", "unlogged", "temporary"])
def test_posting_lists_that_span_pages(db, columns, node, persistence):
    db.execute(f"""
        create {persistence} table t (id int, k int); create index i on t (k);
        insert into t select i, case when i % 2 = 0 then 7 else i % 50 end
        from generate_series(1, 12000) i;
        create table probes as select i id from generate_series(-1, 51) i
    """)
    db.execute("vacuum t")
    assert int(db.value("select pg_relation_size('i')")) < 12000 * 16
    sql = probing("t.k = p.id", columns)
    assert node in db.plan(sql)
    check_search(db, sql)
    backward = probing("t.k between p.id and p.id + 1 order by k desc", columns)
    check_search(db, backward, has="search backward=yes")


@pytest.mark.parametrize(
    ("declaration", "value"),
    [
        ('text collate "C"', "repeat('ab', i % 3 * 600) || i"),
        ('text collate "en-x-icu"', "repeat('ab', i % 3 * 600) || i"),
        ("numeric", "(repeat('1234', i % 3 * 600) || i)::numeric"),
    ],
)
def test_compressed_and_external_keys(db, declaration, value):
    if "icu" in declaration:
        db.require_icu()
    db.execute(f"""
        create table t (id int, k {declaration}); create table probes (like t);
        alter table probes alter k set storage external;
        insert into t select i, {value} from generate_series(1, 300) i;
        insert into probes select i, {value} from generate_series(1, 330, 2) i;
        create index i on t (k, id) with (fillfactor = 10)
    """)
    assert int(db.value("select pg_relation_size('i')")) < 300 * 1200
    check_search(db, probing("t.k = p.k"))
    check_search(db, probing("t.k = p.k and t.id >= p.id"))


def test_equal_under_a_nondeterministic_collation(db):
    db.require_icu()
    db.execute("""
        create collation folded (provider = icu, locale = '@colStrength=secondary',
                                 deterministic = false);
        create table t (id int, k text collate folded); create index on t (k);
        insert into t values (1, 'a'), (2, 'A'), (3, 'b')
    """)
    assert db.check(
        "select id from t where k = 'a'", SEARCH, has="search order=call", handed_back=0
    ) == [("1",), ("2",)]


@pytest.mark.parametrize("column", ["timestamp", "date"])
def test_local_times_are_not_bisected_by_a_moment(db, column):
    """2:30 never came on that day, and is taken for 3:30."""
    db.execute(f"""
        create table t as select k::{column}
        from generate_series(timestamp '2024-03-10 00:00', '2024-03-10 06:00', '1 min') k;
        create index on t (k); set timezone = 'America/New_York'
    """)
    sql = "select k from t where k >= '2024-03-10' and k < timestamptz '2024-03-10 03:15-04'"
    db.check_declined(sql, SEARCH, "may reorder them", ordered=True)


def test_an_operator_class_with_another_order(db):
    db.execute("create type mood as enum ('low', 'high')")
    db.execute("alter type mood add value 'middle' before 'high'")
    db.execute("""
        create type pair as (n numeric);
        create table t (id int, k pair, m mood);
        create index on t (k record_image_ops); create index on t (m);
        insert into t values (1, row(1.0), 'high'), (2, row(1.00), 'middle'), (3, row(2), 'low')
    """)
    assert db.check(
        "select id from t where k *= row(1.00)::pair",
        SEARCH,
        has="search order=call",
        handed_back=0,
    ) == [("2",)]
    assert db.check(
        "select id from t where m > 'low'",
        SEARCH,
        has="search order=call",
        handed_back=0,
        ordered=True,
    ) == [("2",), ("1",)]


@pytest.mark.parametrize("columns", ["a.id, b.id", "a.k, b.k"])
def test_a_merge_join_restores_its_mark(db, columns):
    db.execute("""
        create table t as select i id, i / 25 k from generate_series(1, 600) i;
        create index on t (k) with (fillfactor = 10, deduplicate_items = off);
        create table probes as select i id from generate_series(0, 25, 4) i;
        set enable_mergejoin = on; set enable_nestloop = off; set enable_sort = off
    """)
    db.execute("vacuum analyze t")
    join = f"select {columns} from t a join t b using (k) where a.k >= p.id and b.k >= p.id"
    sql = f"select array(select j::text from ({join}) j) from probes p"
    plan = db.plan(sql)
    assert "Merge Join" in plan
    assert "Materialize" not in plan
    check_search(db, sql)


def test_null_keys_are_left_to_the_server(db):
    db.execute("""
        create table t as select i id, nullif(i % 9, 0) k from generate_series(1, 90) i;
        create table probes as table t; create index on t (k)
    """)
    for operator in ("=", "<", ">="):
        db.check(
            probing(f"t.k {operator} p.k"), SEARCH, has="search", handed_back=(10, 10), ordered=True
        )


def test_an_index_that_grows_from_nothing_and_is_emptied(db):
    db.execute(f"""
        create table t (id int, {PADDING}); create index i on t (pad, id);
        create table probes as select i id from generate_series(0, 2000, 7) i
    """)
    sql = probing("t.pad = repeat('x', 500) and t.id = p.id")
    assert db.check(sql, SEARCH, has="search", handed_back=(286, 286)) == []
    for first, last in ((1, 7), (8, 50), (51, 2000)):
        db.execute(f"insert into t select generate_series({first}, {last})")
        assert len(db.check(sql, SEARCH, has="search", handed_back=1)) == last // 7
    for kept, found in (("id % 500 < 9", 5), ("id = 1001", 1), ("false", 0)):
        db.execute(f"delete from t where not ({kept})")
        db.execute("vacuum t")
        assert len(db.check(sql, SEARCH, has="search", handed_back=1)) == found


def test_statements_that_write_to_the_index_that_they_search(db):
    db.execute("create table t as select generate_series(1, 3000) id; create index on t (id)")
    db.check(
        "update t set id = id + 100 where id > 50 returning id", SEARCH, has="search", handed_back=0
    )
    db.check(
        "delete from t using generate_series(1, 900) g where id = g returning id",
        SEARCH,
        has="search",
        handed_back=0,
    )
    db.check(
        "insert into t select (select id from t where id = g) from generate_series(1, 3000) g"
        " returning id",
        SEARCH,
        has="search",
        handed_back=0,
    )


DECLINES = [
    ("", "select * from t where a in (1, 2)", "a key is an array"),
    ("", "select * from t where (a, b) > (8, 2)", "a key is a row comparison"),
    ("", "select * from t where a is null", "a key is a NULL test"),
    ("", "select * from t where a > 1 and a > 2", "a column has redundant keys"),
    ("", "select * from t where a = 3 and a > 2", "a column has redundant keys"),
    ("", "select * from t where b = 3", "a key follows a column that has no equality"),
    ("", "select * from t where a > 3 and b = 3", "a key follows a column that has no equality"),
    ("", "select * from t order by a, b", "the scan has no keys"),
    ("create index on t using hash (c)", "select * from t where c = 3", "is not a B-tree"),
    ("set specjit.enable_btree = off", "select * from t where a = 3", "enable_btree is off"),
    (
        "set enable_bitmapscan = on; set enable_indexscan = off",
        "select * from t where a = 3",
        "a bitmap scan",
    ),
    (
        """set max_parallel_workers_per_gather = 2; set parallel_setup_cost = 0;
        set parallel_tuple_cost = 0; set min_parallel_index_scan_size = 0;
        set min_parallel_table_scan_size = 0""",
        "select * from t where a > 0",
        "the scan is parallel",
    ),
    (
        """create function reversed(int, int) returns int immutable return btint4cmp($2, $1);
        create operator class reversed for type int using btree as operator 1 >, operator 2 >=,
            operator 3 =, operator 4 <=, operator 5 <, function 1 reversed(int, int);
        create index on t (c reversed)""",
        "select * from t where c > 3",
        "comparator is not built in",
    ),
]


@pytest.fixture
def grid(db):
    db.execute("""
        create table t as select i / 100 a, i % 100 b, i c from generate_series(0, 999) i;
        create index on t (a, b); analyze t
    """)


@pytest.mark.usefixtures("grid")
@pytest.mark.parametrize(("setup", "sql", "reason"), DECLINES, ids=[d[2] for d in DECLINES])
def test_declines(db, setup, sql, reason):
    db.execute(setup or "select")
    db.check_declined(sql, SEARCH, reason)


@pytest.mark.usefixtures("grid")
@pytest.mark.parametrize(("scroll", "probes"), [("scroll", 0), ("no scroll", 1)])
def test_only_a_cursor_that_cannot_scroll_is_compiled(db, scroll, probes):
    before = db.counter("rows")
    with db.rolled_back():
        db.execute(f"declare c {scroll} cursor for select * from t where a = 3 and b >= 98")
        assert db.rows("fetch 5 from c") == [("3", "98", "398"), ("3", "99", "399")]
        if scroll == "scroll":
            assert db.rows("fetch prior from c") == [("3", "99", "399")]
        db.execute("close c")
    assert db.counter("rows") - before == probes


def test_old_snapshot_threshold_is_declined_where_it_exists(db, new_cluster):
    if db.value("select current_setting('old_snapshot_threshold', true)") is None:
        pytest.skip("this server has no old_snapshot_threshold")
    with Database(new_cluster({"old_snapshot_threshold": 60})) as other:
        other.execute(f"{NESTED_LOOPS}; create table t (a int primary key)")
        (entry,) = searches(other, "select * from t where a = 1")
        assert entry.reason == "old_snapshot_threshold is set"

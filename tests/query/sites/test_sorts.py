"""Sorts whose tuples a kernel forms and, from PostgreSQL 16, compares. Ties keep their order."""

import re

import pytest

from support import COMPARE, FORM, PARALLEL, SCAN, values

ROWS = 3000

#: Every key has ties, and the computed column makes the scan return values rather than tuples.
SORTED = "select s, g, n, i + 1 from t order by s, g desc, n nulls first"

KEYS = {
    "int2": "-32768 -1 0 1 32767",
    "int4": "-2147483648 -1 0 1 2147483647",
    "int8": "-9223372036854775808 -1 0 4294967296 9223372036854775807",
    "oid": "0 1 2147483648 4294967295",
    "date": "-infinity 1999-12-31 2000-01-02 infinity",
    "float4": "-Infinity -1.5 -0 0 1e-40 Infinity NaN",
    "float8": "-Infinity -1.5 -0 0 1e-310 Infinity NaN",
    "numeric": "-Infinity -1e40 -1 0 0.00 1 1.0 1.00000000000000000001 1e-70 1e300 Infinity NaN",
    "uuid": " ".join(f"{a}{'0' * 14}{b}{c}{'0' * 15}" for a in "0f" for b in "01" for c in "78"),
    'text collate "C"': "|a|B|é|abcdefgh|abcdefghi|abcdefghé|abcdefghijklmnopq|abcdefghijklmnopr",
    "text": "|a|B|é|abcdefgh|abcdefghi",
    "char(9)": "|a|a\x01|B|abcdefghi",
    "bytea": r"\x \x00 \x0000 \x7f \x80 \x000000000000000000 \x0000000000000000ff",
    "interval": "1 day|24 hours|-1 mon|29 days",
}


@pytest.fixture(autouse=True)
def table(db):
    db.execute(f"""
        create table t as select i, nullif(i % 7 - 3, 2) as g,
            nullif('a long prefix ' || i % 11, 'a long prefix 4') collate "C" as s,
            round(nullif(i % 5, 0), i % 3) as n
        from generate_series(1, {ROWS}) as i;
        analyze t
    """)


def compares(db):
    return int(db.value("show server_version_num")) >= 160000


def check(db, sql, handed_back=0):
    """Kernels form the tuples, and compare them where they can."""
    __tracebackhide__ = True
    sites = (FORM, COMPARE) if compares(db) else FORM
    has = "form put" + " order" * compares(db)
    return db.check(sql, sites, has=has, handed_back=handed_back, ordered=True)


def measures(db, sql, jit):
    """The counts of rows, and each sort's method and size."""
    plan = db.outcome(f"explain (analyze, timing off, costs off) {sql}", jit=jit, ordered=True)
    return re.findall(r"rows=[\d.]+ loops=\d+|Sort Method: [^']*", str(plan.rows))


def test_both_kernels_take_the_rows(db):
    check(db, SORTED)
    assert db.site(SORTED, FORM).rows == ROWS
    assert compares(db) or "before PostgreSQL 16" in db.site(SORTED, COMPARE).reason


@pytest.mark.parametrize("key", KEYS)
def test_key_types(db, key):
    type_name = key.split()[0]
    source = values(type_name, KEYS[key])
    db.execute(f"""
        create table k (a {key}, b {key}, copy int);
        insert into k select * from {source} as a, {source} as b, generate_series(1, 3)
        order by random()
    """)
    for order in ("a, b desc", "a desc nulls last, b nulls first"):
        check(db, f"select a, b, -copy from k order by {order}")


@pytest.mark.parametrize("order", ["s", "n desc", "s using ~>~, g", "g, i % 2 = 0, array[n]"])
def test_other_orders(db, order):
    check(db, f"select s, g, n, i + 1 from t order by {order}")


def test_a_collation_in_which_other_bytes_are_equal(db):
    db.require_icu()
    db.execute("""
        create collation blind (provider = icu, locale = 'und-u-ks-level1', deterministic = false)
    """)
    word = "(array['a', 'A', 'á', 'b', 'B'])[i % 5 + 1] collate blind"
    check(db, f"select {word}, g, i from t order by 1, 2")


@pytest.mark.parametrize(
    ("work_mem", "limit", "method"),
    [("4MB", "all", "quicksort"), ("4MB", "500", "top-N"), ("64kB", "all", "external")],
)
def test_methods_and_their_sizes(db, work_mem, limit, method):
    db.set("work_mem", work_mem)
    sql = f"{SORTED} limit {limit}"
    check(db, sql)
    expected = measures(db, sql, False)
    assert method in str(expected)
    assert measures(db, sql, True) == expected


def test_abbreviation_is_given_up(db):
    db.execute("set trace_sort = on; set client_min_messages = log")
    sql = """select ('a long prefix ' || i * 7919 % 5000) collate "C", i % 3, i
        from generate_series(1, 12000) as i order by 1, 2"""
    assert "aborted abbreviation" in str(db.outcome(sql, jit=True).notices)
    db.set("trace_sort", False)
    check(db, sql)


@pytest.mark.parametrize("count", [8, 9, 64, 65])
def test_null_bitmaps(db, count):
    types = ("int2", "int8", "text", "int4", "numeric")
    columns = [f"nullif(i % 70, {n})::{types[n % 5]}" for n in range(count)]
    sql = f"select {', '.join(columns)} from t where i < 150 order by {count}, 1"
    if count > 64:
        db.check(sql, SCAN, has="int_modulo", handed_back=0, ordered=True)
        assert "too many" in db.site(sql, FORM).reason
    else:
        check(db, sql)


def test_lengths_around_each_limit(db):
    lengths = "generate_series(0, 140) union all select generate_series(2010, 2060)"
    sql = f"""
        select i % 2 = 0, repeat('x', i), i::int8, 'n'::name, repeat('y', i % 3), '1 2'::oidvector,
            pg_column_size(repeat('x', i))
        from (select {lengths}) as lengths (i) order by 1, 5
    """
    sizes = f"select *, pg_column_size(b) from ({sql} offset 0) as sorted (a, b)"
    check(db, sizes, handed_back=(1, 51))
    assert measures(db, sql, True) == measures(db, sql, False)


@pytest.mark.parametrize("storage", ["extended", "external"])
def test_toasted_values(db, storage):
    db.execute(f"""
        create table k (i int, s text collate "C", n numeric);
        alter table k alter s set storage {storage}, alter n set storage {storage};
        insert into k select i, repeat('x', i % 2 * 9000) || i % 3,
            (repeat('1', i / 2 % 2 * 9000) || i % 5)::numeric
        from generate_series(1, 120) as i
    """)
    check(
        db,
        "select md5(s), md5(n::text), j from (select s, n, -i as j from k order by s, n) as k",
        handed_back=90 if storage == "external" else 0,
    )


def test_expanded_values(db):
    db.execute("""
        create function pair(x int) returns int[] language plpgsql
        as $$ declare a int[] := array[x]; begin a[2] := -x; return a; end $$
    """)
    sql = "select g, case when i % 3 = 0 then pair(i % 4) else '{1}' end from t order by 1, 2"
    check(db, sql, handed_back=ROWS // 3)


def test_stored_tuples_that_lack_the_last_columns(db):
    db.execute("""
        alter table t add late int, add later text;
        insert into t select i, g, s, n, i % 3, 'x' || i % 2 from t where i % 4 = 0
    """)
    sql = "select * from t order by g, late, later desc"
    db.check_declined(sql, FORM, "the rows are already tuples", ordered=True)
    if compares(db):
        db.check(sql, COMPARE, has="order", handed_back=0, ordered=True)


def test_children_with_both_kinds_of_rows(db):
    db.execute("create table u (extra int) inherits (t); insert into u select *, 0 from t")
    check(db, "select * from t order by s, g")


@pytest.mark.parametrize("work_mem", ["4MB", "64kB"])
def test_a_scrolling_cursor(db, work_mem):
    db.set("work_mem", work_mem)
    expected = db.outcome(SORTED, jit=False, ordered=True).rows
    before = db.counter("rows")
    with db.rolled_back():
        db.execute(f"declare plain no scroll cursor for {SORTED}")
        db.execute(f"declare scrolling scroll cursor for {SORTED}")
        assert db.rows("fetch 100 plain") == expected[:100]
        scrolled = db.rows("fetch all scrolling")
        assert db.rows("fetch backward all scrolling") == scrolled[::-1]
        assert db.rows("fetch all plain") == expected[100:]
    assert db.counter("rows") - before >= 2 * ROWS
    with db.rolled_back():
        db.execute(f"set local jit = off; declare scrolling scroll cursor for {SORTED}")
        assert db.rows("fetch all scrolling") == scrolled


def test_rescans_with_other_rows_and_bounds(db):
    inner = "select s, g, i + o from t where i % 4 <= o order by s, g limit nullif(o * 9, 18)"
    check(db, f"select * from generate_series(0, 4) as o, lateral ({inner}) as l")


def test_a_merge_join_marks_and_restores(db):
    db.execute("set enable_hashjoin = off; set enable_nestloop = off; set enable_material = off")
    sql = "select a.i, b.i from t as a join t as b using (s, g) where a.i < 200 and b.i < 400"
    assert "Merge Join" in db.plan(sql)
    check(db, sql)


def test_an_error_in_the_input(db):
    db.check(
        "select s, g, 1 / (i - 2000) from t order by s, g",
        (SCAN, FORM),
        has="int_divide form",
        handed_back=1,
        error="22012",
    )
    check(db, SORTED)


def test_sorts_in_workers(db):
    db.execute(PARALLEL)
    sql = f"{SORTED}, 4"
    assert "Gather Merge" in db.plan(sql)
    db.check(sql, FORM, has="form", handed_back=0, ordered=True)


@pytest.mark.parametrize("limit", ["all", "20"])
def test_the_kernels_start_after_the_sort_has_compared_rows(db, limit):
    db.set("work_mem", "64kB")
    sql = f"{SORTED} limit {limit}"
    check(db, sql)
    db.set("specjit.mode", "adaptive")
    check(db, sql)
    assert db.site(sql, FORM).rows < ROWS


def test_the_setting(db):
    db.set("specjit.enable_sorts", False)
    db.check_declined(SORTED, FORM | COMPARE, "specjit.enable_sorts is off", ordered=True)

"""A kernel finds a group by a quick hash of a row's keys and their bits, and never another's."""

import pytest

from support import FUSED

MULTIPLIER = 0x9E3779B97F4A7C15


def int8(number):
    return f"'{(number + 2**63) % 2**64 - 2**63}'::int8"


def check(db, sql, handed_back=0):
    __tracebackhide__ = True
    db.execute("analyze t; set enable_sort = off")
    return db.check(sql, FUSED, has="find_group", handed_back=handed_back, ordered=True)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("null::int8", "1::int8"),
        ("1::int8, 0::int8", f"0::int8, {int8(MULTIPLIER)}"),
        ("1::int4, -1::int4", "0::int4, -1::int4"),
        ("''::text, 'a'::text", "'a'::text, ''::text"),
        ("null::text", "repeat('a', 10000)"),
        ("repeat('a', 10000)", "repeat('b', 10000)"),
    ],
    ids=[
        "null and a number",
        "two long keys",
        "a sign",
        "short strings",
        "null and a compressed value",
        "compressed values",
    ],
)
def test_keys_that_could_be_taken_for_each_other(db, first, second):
    keys = "a, b" if first.count("::") == 2 else "a"
    db.execute(f"""
        create table t as select keys.*, i from generate_series(1, 600) i,
            (values ({first}), ({second})) keys ({keys}) order by i / 3, keys.*
    """)
    sql = f"select count(*), sum(i) from t group by {keys}"
    assert len(check(db, sql, handed_back=1200 if "repeat" in second else 0)) == 2


def test_six_keys_of_mixed_types(db):
    db.execute("""
        create table t as select i, nullif(i % 3, 0)::int2 a, nullif(i % 2, 0)::text b,
            (i % 5)::int8 << 40 c, repeat('k', i % 7 * 30) d, md5((i % 2)::text)::uuid e,
            (i % 11)::char(3) f
        from generate_series(1, 5000) i;
        analyze t; set enable_sort = off
    """)
    sql = "select a, b, c, d, e, f, sum(i) from t group by a, b, c, d, e, f"
    rows = db.check(
        sql, FUSED, has="group_hash_add group_hash count_row", lacks="call", handed_back=0
    )
    assert len(rows) == 2310


def test_keys_that_have_the_same_hash(db):
    """Among so many, a few pairs are sure to share all 32 bits."""
    db.execute("create table t as select hashint8(i)::int8 * i k from generate_series(1, 300000) i")
    db.set("work_mem", "64MB")
    sql = "select count(*), max(n) from (select count(*) n from t group by k) g"
    check(db, sql)


@pytest.mark.parametrize("key", ["i / 4", "i / 50 % 300 + i % 3", "(i / 4)::text"])
def test_a_table_that_keeps_growing(db, key):
    db.execute(f"create table t as select {key} as k, i from generate_series(1, 80000) i")
    check(db, "select k, sum(i) from t where i + 0 > i - 1 and i % 1 = 0 group by k")


def test_a_table_that_is_made_again(db):
    db.execute("create table t as select i % 5 as k, i from generate_series(1, 2000) i")
    check(
        db,
        """select * from generate_series(1, 20) n,
           lateral (select k, sum(i) from t where i % 20 < n group by k) g""",
    )

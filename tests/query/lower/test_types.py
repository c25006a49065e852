"""The rows of types.def: that they agree with the catalog, and what they give bytea and enums."""

import re

import pytest

from manual_support import read
from support import JOIN, PRESORT, PROJECTION, QUAL, TRANSITION, pairs, select, values

ALIGNMENTS = {"CHAR": "c", "SHORT": "s", "INT": "i", "DOUBLE": "d"}

# One label is out of the order of OIDs, and one has an OID that is negative as an int4.
MOODS = """
    create type mood as enum ('low', 'high', 'top');
    alter type mood add value 'middle' before 'high';
    update pg_enum set oid = oid::int8 + 2147483648
    where enumtypid = 'mood'::regtype and enumlabel = 'top'
"""
LABELS = "low middle high top"


@pytest.fixture
def moods(db):
    db.execute(MOODS)
    db.execute(f"""
        create table t as select n, v as m
        from {values("mood", LABELS)} x, generate_series(1, 100) n; analyze t
    """)


def test_each_layout_is_the_catalogs(db):
    rows = re.findall(
        r"^TYPE\((\w+), +(-?\d+), +(\w+), +(\w+),", read("ir_templates/types.def"), re.M
    )
    assert rows
    for name, length, align, native in rows:
        layout = f"select typlen, typalign, typbyval from pg_type where oid = '{name}'::regtype"
        assert db.rows(layout) == [(length, ALIGNMENTS[align], "tf"[native == "SPEC_DATUM"])], name


@pytest.mark.parametrize("storage", ["external", "extended"])
def test_bytea_equality(db, storage):
    short = values("bytea", r"\x \x00 \x0000 \x20 \xff \x000000000000000000 \x010000000000000000")
    long = "select decode(repeat('00', 9000) || n, 'hex') from generate_series(10, 11) n"
    db.execute(f"""
        create table t (a bytea, b bytea); alter table t alter a set storage {storage};
        insert into t {pairs(f"({short} union all {long})", f"({short} union all {long})")}
    """)
    sql = select(["a = b", "a <> b", "a is distinct from b"], "t")
    rows = db.check(sql, PROJECTION, has="text_equal", lacks="call interpret", handed_back=0)
    assert rows.count(("t", "f", "f")) == 9


@pytest.mark.parametrize("count", [2, 20])
def test_bytea_lists(db, count):
    db.execute("create table t as select int4send(n) as v from generate_series(0, 99) n")
    members = ", ".join(f"'\\x{n:08x}'" for n in range(count))
    sql = f"select v from t where v in ({members})"
    assert len(db.check(sql, QUAL, has="bytes_in_list", handed_back=0)) == count


def test_enum_equality(db, moods):
    db.execute(f"create table p as {pairs(values('mood', LABELS), values('mood', LABELS))}")
    sql = select(["a = b", "a <> b", "a = 'top'", "nullif(a, b)", "coalesce(a, b)"], "p")
    rows = db.check(
        sql, PROJECTION, has="as_oid int_compare", lacks="call interpret", handed_back=0
    )
    assert [row[:2] for row in rows].count(("t", "f")) == 4


def test_enums_are_in_the_order_of_their_labels(db, moods):
    sql = "select m from t where m < 'high' and m <> 'low'"
    rows = db.check(sql, QUAL, has="enum_compare int_compare", handed_back=0)
    assert rows == [("middle",)] * 100


@pytest.mark.parametrize("repeats", [1, 10])
def test_enum_lists(db, moods, repeats):
    members = ", ".join(["'middle', 'top'"] * repeats)
    sql = f"select m from t where m in ({members})"
    rows = db.check(sql, QUAL, has="int_in_list", handed_back=0)
    assert rows == [("middle",)] * 100 + [("top",)] * 100


def test_enums_in_sets_and_as_keys(db, moods):
    sql = "select count(distinct m), count(distinct n) from t"
    sites = PRESORT if db.presorts() else TRANSITION
    assert db.check(sql, sites, has="collect_member", handed_back=0) == [("4", "100")]
    sql = "select m, count(distinct n), count(*) from t group by m"
    rows = db.check(sql, PRESORT, has="group_hash_word", handed_back=0, ordered=True)
    assert rows == [(label, "100", "100") for label in [*LABELS.split(), None]]


def test_bytea_as_a_key_before_a_sort(db):
    db.execute("""
        create table t as select n, decode(repeat('00', n % 10), 'hex') as k
        from generate_series(1, 1000) n; analyze t
    """)
    sql = "select k, count(distinct n) from t group by k"
    rows = db.check(sql, PRESORT, has="group_hash_bytes", handed_back=0)
    assert [count for _, count in rows] == ["100"] * 10


def test_a_join_on_enums(db, moods):
    db.execute("set enable_mergejoin = off; set enable_nestloop = off")
    sql = "select count(*) from t a join t b using (m)"
    assert db.check(sql, JOIN, has="as_oid", handed_back=0) == [("40000",)]

"""A search that starts from a guessed or remembered leaf finds what one from the root does."""

import pytest

from btree_support import NESTED_LOOPS, levels
from support import FORESIGHT, HINT, SEARCH

PROBES = 1500
KEYS = {
    "int": "{}",
    "numeric": "{} * 1.5",
    "numeric with ties": "{} + 1e20",
    "uuid": "md5({}::text)::uuid",
    "text": "(repeat('a', {0} % 150) || {0}) collate \"C\"",
}


def create_tables(db, key="{}", order="md5(i::text)"):
    """One probe in four has no match, and some have a NULL."""
    db.execute(f"""
        create table t as select i id, {key.format("(i / 2 * 4 / 3)")} k, i % 2 side
        from generate_series(1, 6000) i;
        insert into t (id) values (0); create index i on t (k, side) with (fillfactor = 10);
        create table probes as select i id, {key.format("nullif(i * 3, 300)")} k
        from generate_series(1, {PROBES}) i order by {order};
        create index on probes (id); analyze t, probes; {NESTED_LOOPS}; set join_collapse_limit = 1;
        set enable_sort = off
    """)
    assert levels(db, "i") >= 2


def lateral(inner, outer="probes"):
    return f"select p.id, s.* from {outer} p left join lateral ({inner}) s on true"


def check(db, sql, least):
    __tracebackhide__ = True
    db.check(sql, SEARCH, has="search", handed_back=1, ordered=True)
    assert sum(entry.rows for entry in db.explain(sql) if entry.site in HINT) >= least


@pytest.mark.parametrize("key", KEYS)
def test_key_types(db, key):
    create_tables(db, KEYS[key])
    sql = lateral("select id from t where k = p.k offset 0")
    check(db, sql, 0 if "ties" in key else PROBES / 2)
    assert db.site(sql, FORESIGHT).rows > 500


@pytest.mark.parametrize(
    "sql",
    [
        lateral("select id from t where k = p.k and side = 1 offset 0"),
        lateral("select id from t where k > p.k order by k, side limit 2"),
        lateral("select id from t where k <= p.k order by k desc, side desc limit 2"),
        lateral("select side from t where k = p.k offset 0"),
        lateral(
            "select id from t where k = p.k offset 0", "(select * from probes where id % 5 > 0)"
        ),
        "select id, (select sum(t.id) from t where t.k = p.k) from probes p",
        "select id from probes p where not exists (select from t where t.k = p.k)",
    ],
)
def test_shapes(db, sql):
    create_tables(db)
    check(db, sql, PROBES / 3)


def test_keys_that_come_from_an_index_scan(db):
    create_tables(db, order="i")
    db.execute("update probes set k = k * 37 % 4001; create table p as table probes order by id")
    db.execute("create index on p (id)")
    check(db, lateral("select id from t where k = p.k offset 0", "p") + " order by p.id", 500)


@pytest.mark.parametrize("key", ["p.id + 0", f"{PROBES} - p.id"], ids=["asc", "desc"])
def test_keys_in_order_stay_on_their_leaf(db, key):
    create_tables(db, order="i")
    check(db, lateral(f"select id from t where k = {key} offset 0"), PROBES * 0.8)


def test_guesses_pause_while_few_are_wanted(db):
    create_tables(db)
    sql = lateral(
        "select id from t where k = p.k offset 0", "(select * from probes where id % 9 = 0)"
    )
    check(db, sql, 0)
    assert 0 < db.site(sql, FORESIGHT).rows < 700


def test_a_remembered_leaf_splits_between_searches(db):
    create_tables(db, order="i")
    sql = lateral("select id from t where k = p.id / 100 + 2000 offset 0")
    check(db, sql, PROBES / 2)
    expected = db.outcome(sql, jit=False, ordered=True).rows
    with db.another() as writer, db.rolled_back():
        db.execute(f"declare c no scroll cursor for {sql}")
        first = db.rows("fetch 50 c")
        writer.execute("insert into t select -i, 1990 + i % 30 from generate_series(1, 3000) i")
        assert first + db.rows("fetch all c") == expected

"""A query goes on as the server's would when objects and rights change after it has started."""

import pytest

from support import SCAN

OBJECTS = """
    create table t as select n, n::text as s, n % 10 as g from generate_series(1, 1000) n;
    create index on t (n);
    analyze t;
    create collation own from "C";
    create type mood as enum ('1', '2');
    create type pair as (a int, b text);
    create operator === (function = int4eq, leftarg = int, rightarg = int,
                         hashes, commutator = ===);
    create operator class same for type int using hash
        as operator 1 ===, function 1 hashint4(int);
"""

MOOD = "case when g < 5 then '1'::mood else '2' end"


def after_change(db, sql, change, *, jit, fetched):
    """The rows of a cursor, across a change that comes before any of its sites is lowered."""
    with db.rolled_back():
        db.execute(
            f"set local jit = {jit}; set local specjit.debug_arrival_row = {fetched * 50 + 1}"
        )
        db.execute(f"declare c no scroll cursor for {sql}")
        first = db.rows("fetch 1 from c") if fetched else []
        db.execute(change)
        return first + db.rows("fetch all from c")


@pytest.mark.parametrize(
    ("sql", "change"),
    [
        ("select n from t where s <> 'x' collate own", "drop collation own"),
        ("select n from t where s not like 'x%' collate own", "drop collation own"),
        ("select n from t where s collate own not in ('x', 'y')", "drop collation own"),
        ("select n + 1, array['1'::mood, null] is null from t", "drop type mood"),
        (
            "select n + 1, array[case when g < 0 then '1'::mood end] is null from t",
            "drop type mood",
        ),
        ("select n + 1, (case when g < 0 then '1'::mood end)::text from t", "drop type mood"),
        (f"select n from t where {MOOD} = '1' or {MOOD} < '2'", "drop type mood"),
        (f"select n from t where {MOOD} in ('1', '2')", "drop type mood"),
        ("select n + 1, row(n, s)::pair is null from t", "drop type pair"),
        ("select n + 1, to_json(row(n, s)::pair) is null from t where g < 0", "drop type pair"),
        ("select a.n from t a join t b on a.n === b.n", "drop operator === (int, int) cascade"),
    ],
)
def test_a_dropped_object_is_no_error(db, sql, change):
    db.execute(f"{OBJECTS}; set enable_nestloop = off")
    expected = after_change(db, sql, change, jit=False, fetched=True)
    assert after_change(db, sql, change, jit=True, fetched=True) == expected


def test_a_collation_dropped_before_the_first_fetch_is_no_error(db):
    db.execute(OBJECTS)
    sql = "select count(distinct s collate own) from t"
    db.rows(sql)
    for jit in (False, True):
        assert after_change(db, sql, "drop collation own", jit=jit, fetched=False) == [("1000",)]


def test_groups_outlive_the_enum_that_is_their_key(db):
    db.execute(OBJECTS)
    sql = f"select count(distinct n), count(*) from t group by {MOOD}"
    with db.rolled_back(), db.kernels_take_rows(900):
        db.execute(f"declare c no scroll cursor for {sql}")
        first = db.rows("fetch 1 from c")
        db.execute("drop type mood")
        assert first + db.rows("fetch all from c") == [("500", "500")] * 2
        db.execute("close c")


def test_a_domains_check_is_not_prepared_again(db):
    role = f"{db.schema}_reader"
    db.execute(f"""{OBJECTS};
        create function ok(int) returns bool language plpgsql as 'begin return true; end';
        revoke execute on function ok from public; create domain checked as int check (ok(value))
    """)
    sql = "select n + 1, ('{' || s || '}')::checked[] from t"
    change = f"create role {role}; set role {role}"
    expected = after_change(db, sql, change, jit=False, fetched=True)
    assert after_change(db, sql, change, jit=True, fetched=True) == expected


@pytest.mark.parametrize(
    ("expression", "function"),
    [
        ("array[abs(n)]", "abs(int)"),
        ("n * 2 + (random() * 0)::int", "int4mul"),
        ("array[n::text]", "int4out"),
    ],
)
def test_a_right_that_is_lost_is_no_error_and_is_not_borrowed(db, expression, function):
    role = f"{db.schema}_reader"
    db.execute(OBJECTS)
    sql = f"select {expression} from t where n + 1 > 0"
    db.check(sql, SCAN, has="int_add", handed_back=0)
    change = (
        f"create role {role}; revoke execute on function {function} from public; set role {role}"
    )
    expected = after_change(db, sql, change, jit=False, fetched=True)
    before = db.counter("declined")
    assert after_change(db, sql, change, jit=True, fetched=True) == expected
    assert db.counter("declined") > before

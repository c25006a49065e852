"""GREATEST, LEAST, comparisons of rows and enums, domains, and expressions that are repeated."""

import random

import psycopg
import pytest

from support import FUSED, PROJECTION, comparisons, select

COLUMNS = {
    "i": ("int", [0, 1, -1]),
    "n": ("numeric", ["1", "1.0", "1.00", "-2.5", "NaN"]),
    "m": ("numeric(9, 2)", ["1", "-2.5", "0"]),
    "f": ("float8", ["0", "-0", "NaN", "1"]),
    "s": ("varchar", ["", "a", "B"]),
    "v": ("interval", ["1 day", "24 h", "1 mon"]),
    "z": ("timestamptz", ["2000-01-01 01:00+00", "2000-01-01 23:00+00"]),
}

LOUD = """
    create function loud(v anyelement) returns anyelement language plpgsql as $$
    begin
        raise notice '%', v;
        perform set_config('timezone', case current_setting('timezone')
                                       when 'Asia/Tokyo' then 'UTC' else 'Asia/Tokyo' end, true);
        return v;
    end $$
"""


def load(db, count=1000):
    """Two columns of each kind, such as i1 and i2, with many ties."""
    rng = random.Random(8)
    names = [f"{name}{side} {kind}" for name, (kind, _) in COLUMNS.items() for side in (1, 2)]
    rows = [
        [rng.choice([None, *words]) for _, words in COLUMNS.values() for _ in (1, 2)]
        for _ in range(count)
    ]
    db.load("t", ", ".join(names), rows)


def test_the_first_of_equal_extremes_is_kept(db):
    load(db)
    extremes = [f"{name}({c}1, {c}2)" for name in ("greatest", "least") for c in COLUMNS]
    extremes += ["greatest(i1, null, i2, 0)", "least(m1 * 2, m2, 1) + 1", "greatest(m1, 0) * m2"]
    db.check(select(extremes, "t"), PROJECTION, has="case", lacks="interpret", handed_back=0)


def test_rows_are_compared_as_far_as_they_tie(db):
    load(db)
    tests = comparisons("(i1, n1, f1)", "(i2, n2, f2)")[2:]
    tests += ["(s1, v1) <= (s2, v2)", "(i1, 1 / i1) > (0::int8 + i1 * i1 - 1, 0)"]
    db.check(select(tests, "t"), PROJECTION, has="case", lacks="interpret", handed_back=0)


def test_every_argument_of_an_extreme_is_evaluated(db):
    load(db, 100)
    expressions = ["greatest(i1, 1 / i2)", "least(1 / i1, i2)", "(i1, 1 / i2) < (0, 1 / i1)"]
    assert db.check_each(expressions, "select i1, i2 from t", has="case", handed_back=0) == {
        "22012"
    }


@pytest.mark.parametrize(
    "targets",
    [
        "loud(greatest(z1::date, z2::date)), least(z1::date, z2::date), loud(i1), z1::date",
        "(z1::date, i1) < (z2::date, 1) or loud(i1) = 0, date_trunc('hour', loud(z1)), z2::time",
        "loud(m1) * 2, loud(m1) * 2, to_char(z1, 'HH') || s1, loud(1), to_char(z1, 'HH') || s1",
    ],
    ids=["extremes", "rows", "repeats"],
)
def test_beside_a_call_that_changes_the_zone(db, targets):
    load(db, 60)
    db.execute(LOUD)
    # While the zone is not the query's first, a term that reads it falls back to the interpreter.
    db.check(f"select {targets} from t", PROJECTION, has="call timestamp_shift", handed_back=120)


def test_repeated_expressions_in_branches(db):
    load(db)
    repeats = [
        "case when i1 <> 0 then m1 / i1 end",
        "case when i1 > 0 then m1 / i1 else m1 * 2 end",
    ]
    repeats += ["m1 * 2", "m1 * 2.0", "coalesce(v2, v1 + v1)", "v1 + v1", "round(m1, 1)"]
    repeats += ["round(m1, 1) + round(m2, 1)"]
    db.check(select(repeats, "t"), PROJECTION, has="fixed_divide interval_add", handed_back=0)


def test_labels_that_were_added_before_others(db):
    db.execute("create type mood as enum ('c', 'f')")
    for label, place in zip("abdeg", ["before 'c'"] * 2 + ["before 'f'"] * 2 + [""], strict=True):
        db.execute(f"alter type mood add value '{label}' {place}")
    db.execute("""
        create table t as select a, b
        from unnest(enum_range(null::mood) || null::mood) a, unnest(enum_range(null::mood)) b
    """)
    sql = select([*comparisons("a", "b"), "a < 'd'", "(a, b) >= (b, 'c')"], "t")
    db.check(sql, PROJECTION, has="enum_compare", lacks="call interpret", handed_back=0)


DOMAINS = """
    create domain positive as int check (value > 0);
    create domain digit as positive not null check (value < 10);
    create domain amount as numeric(6, 2) check (value * 2 <> 3);
    create domain price as amount check (value + 1 > 0);
    create domain small_oid as oid check (value < 5);
    create domain word as text check (value <> '' and value::varchar(1) <> 'B');
    create table t as select n::int, n / 2.0 as m, (n / 3.0)::amount as a,
                             (array['', 'a', 'Bb'])[n + 3]::varchar as s
    from generate_series(-2, 11) n;
    insert into t values (null)
"""


def test_domains_are_checked_in_place(db):
    db.execute(DOMAINS)
    casts = ["n::positive", "n::digit + 1", "(n + 1)::positive::digit", "m::amount * 2", "a::price"]
    casts += ["n::small_oid", "s::word"]
    targets = [f"case when k = {k} then {cast} end" for k, cast in enumerate(casts)]
    db.execute(f"""
        create table cases as select row_number() over () as id, k, t.*
        from t, generate_series(0, {len(casts) - 1}) as k
    """)
    states = set()
    for (number,) in db.rows("select id from cases"):
        sql = select(targets, f"cases where id = {number}")
        expected = db.outcome(sql, jit=False)
        assert db.outcome(sql, jit=True) == expected, db.rows(f"table cases offset {number} - 1")[0]
        states.add(expected.error and expected.error[0])
    assert states == {None, "23502", "23514"}
    passing = select(targets, "cases where n = 1")
    db.check(passing, PROJECTION, has="hand_back", lacks="interpret", handed_back=0)


def test_a_domain_has_the_scale_of_its_base_type(db):
    db.execute(DOMAINS)
    db.check("select sum(a * a), max(a + 1) from t", FUSED, has="fixed_sum scale=4", handed_back=0)


@pytest.mark.parametrize(
    "change", ["add check (value > 100) not valid", "drop constraint positive_check"]
)
def test_a_cursor_keeps_the_constraints_that_it_began_with(db, change):
    db.execute(DOMAINS)

    def fetched(jit, before):
        with db.rolled_back():
            db.execute(
                f"set local jit = {jit}; declare c cursor for select (4 - n)::positive from t"
            )
            rows = db.rows(f"fetch {before} from c") if before else []
            db.execute(f"alter domain positive {change}")
            rows += db.rows("fetch 3 from c")
            with pytest.raises(psycopg.errors.CheckViolation, match='"positive_check"'):
                db.rows("fetch all from c")
            return rows

    for before in (0, 2):
        assert fetched(True, before) == fetched(False, before)

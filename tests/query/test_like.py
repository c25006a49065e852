"""LIKE with a constant pattern, against the server's matcher."""

import random

import pytest

from support import PROJECTION, QUAL, Database, select

pytestmark = pytest.mark.usefixtures("batching")

SHAPES = ["{}%", "%{}", "%{}%", "{}%{}", "%{}%{}%", "{}%{}%{}", "{}%%{}%{}%", "%{}%{}"]


def escape(text):
    return "".join(f"\\{char}" if char in "%_\\" else char for char in text)


@pytest.mark.parametrize("alphabet", ["ab", "aé€😀", "a%_\\ "])
def test_seeded_patterns(db, alphabet):
    """Parts are cut from the strings, in sizes around the 8 and 16 bytes that are read at once."""
    rng = random.Random(alphabet)
    strings = ["".join(rng.choices(alphabet, k=n % 70)) for n in range(700)]
    strings += ["".join(rng.choices(alphabet, k=n)) for n in range(120, 140)]
    db.load("t", "s text", [(None,), *((text,) for text in strings)])
    for shape in SHAPES:
        tests = []
        for size in (1, 2, 3, 7, 9, 17):
            text = rng.choice([text for text in strings if len(text) >= 3 * size])
            pieces = shape.split("%")
            inner = iter(sorted(rng.sample(range(len(text) - size), 2)))
            starts = [0, *(next(inner) if piece else 0 for piece in pieces[1:-1]), len(text) - size]
            parts = [escape(text[at : at + size]) for at in starts]
            pattern = "%".join(
                piece.format(part) for piece, part in zip(pieces, parts, strict=True)
            )
            tests.append(f"s {'not ' * (size == 3)}like {db.quote(pattern)}")
        rows = db.check(select(tests, "t"), PROJECTION, ordered=True, has="text_like", lacks="call")
        assert {row[0] for row in rows} == {"t", "f", None}


def test_a_needle_at_every_place(db):
    db.execute("""
        create table t as select overlay(repeat('n', size) placing 'needle' from place) as s
        from generate_series(0, 60) size, generate_series(1, size + 1) place
        union all select repeat('n', size) || 'needl' from generate_series(0, 60) size
    """)
    assert len(db.check("select s from t where s not like '%needle%'", QUAL)) == 61


def test_parts_do_not_overlap(db):
    db.load("t", "s text", [("a" * n,) for n in range(8)] + [("aba",), ("abba",), ("ababa",)])
    patterns = ["%", "%%", "a%a", "aa%aa", "ab%ba", "%aba%aba%", "a%a%a", "%aa%aa", "aa%aa%"]
    db.check(select(["s", *(f"s like '{p}'" for p in patterns)], "t"), PROJECTION, lacks="call")


def test_padded_and_toasted_values(db):
    db.execute("""
        create table t (c char(6), v varchar(9), x text, z text);
        alter table t alter x set storage external;
        insert into t select 'ab' || s, 'ab' || s, 'ab' || long || s, 'ab' || long || s
        from unnest('{""," ",c,cdeb}'::text[]) s, repeat('xy', 9000) long
    """)
    patterns = ["ab%", "%b", "% ", "%yc%", "a%y%b"]
    tests = [f"{column} like '{pattern}'" for column in "cvxz" for pattern in patterns]
    db.check(select(tests, "t"), PROJECTION, lacks="call")


def test_other_patterns_are_left_to_the_server(db):
    db.load("t", "i int, s text", enumerate(["abc", "ABC", "a%", "", "a\\", None]))
    tests = ["s like 'a_c%'", "s like 'abc'", "s like ''", "s ilike 'a%'", "'abc' like s || '%'"]
    db.check(select(["i + 1", *tests], "t"), PROJECTION, lacks="text_like")
    db.check("select s like 'a!%%' escape '!' from t", PROJECTION, has="text_like")
    db.check("select i + 1, s like 'a%\\' from t", error="22025")


def test_a_nondeterministic_collation_is_left_to_the_server(db):
    db.require_icu()
    db.execute("""
        create collation loose (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
        create table t as select 1 as i, 'ABC' collate loose as s
    """)
    supported = int(db.value("show server_version_num")) >= 180000
    sql = "select i + 1, s like 'a%' from t"
    db.check(sql, error=None if supported else "0A000", lacks="text_like")


def test_the_pattern_as_a_parameter(db):
    db.load("t", "s text", [("abc",), ("cab",), ("b",), (None,)])
    db.execute("set plan_cache_mode = force_generic_plan")
    db.execute("prepare p (text) as select s from t where s like $1")
    before = db.counter("rows")
    for pattern in ("'a%'", "'%b'", "'%b%'", "'_'", "null", "'c%'"):
        db.check(f"execute p ({pattern})", None)
    assert db.counter("rows") >= before + 16


def test_an_encoding_whose_characters_contain_one_another(db):
    """In EUC_JP, the end of one character and the start of the next can spell a third."""
    db.execute("create database japanese encoding 'EUC_JP' locale 'C' template template0")
    try:
        with Database(db.cluster, dbname="japanese", client_encoding="UTF8") as other:
            other.execute("""
                create extension specjit;
                create table t as select 1 as i, convert_from('\\xa4a2a4a4', 'EUC_JP') as s
            """)
            inner = other.value("select convert_from('\\xa2a4', 'EUC_JP')")
            sql = f"select i + 1, s like '%{inner}%' from t"
            assert other.check(sql, PROJECTION, lacks="text_like") == [("2", "f")]
    finally:
        db.execute("drop database japanese with (force)")

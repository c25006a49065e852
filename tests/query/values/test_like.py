"""LIKE with a constant pattern, against the server's matcher."""

import random

import pytest

from copy_support import UNCHECKED
from support import PROJECTION, QUAL, Database, select

pytestmark = pytest.mark.usefixtures("batching")

SHAPES = ["{}%", "%{}", "%{}%", "{}%{}", "%{}%{}%", "{}%{}%{}", "{}%%{}%{}%", "%{}%{}"]


def check_patterns(db, tests, lacks="call"):
    sql = select(tests, "t")
    return db.check(sql, PROJECTION, ordered=True, has="text_like", lacks=lacks, handed_back=0)


def check_by_server(db, tests):
    """The sum gives the kernel something to do. It is not among the columns that are returned."""
    sql = select(["i + 1", *tests], "t")
    rows = db.check(sql, PROJECTION, ordered=True, has="int_add", lacks="text_like", handed_back=0)
    return [row[1:] for row in rows]


def check_refused(db, test, error):
    sql = f"select i + 1, {test} from t"
    db.check(sql, PROJECTION, error=error, has="int_add call", lacks="text_like", handed_back=0)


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
        rows = check_patterns(db, tests)
        assert {row[0] for row in rows} == {"t", "f", None}


def test_a_needle_at_every_place(db):
    db.execute("""
        create table t as select overlay(repeat('n', size) placing 'needle' from place) as s
        from generate_series(0, 60) size, generate_series(1, size + 1) place
        union all select repeat('n', size) || 'needl' from generate_series(0, 60) size
    """)
    sql = "select s from t where s not like '%needle%'"
    assert len(db.check(sql, QUAL, has="text_like", handed_back=0)) == 61


def test_parts_do_not_overlap(db):
    db.load("t", "s text", [("a" * n,) for n in range(8)] + [("aba",), ("abba",), ("ababa",)])
    patterns = ["%", "%%", "a%a", "aa%aa", "ab%ba", "%aba%aba%", "a%a%a", "%aa%aa", "aa%aa%"]
    check_patterns(db, ["s", *(f"s like '{p}'" for p in patterns)])


def test_padded_and_toasted_values(db):
    db.execute("""
        create table t (c char(6), v varchar(9), x text, z text);
        alter table t alter x set storage external;
        insert into t select 'ab' || s, 'ab' || s, 'ab' || long || s, 'ab' || long || s
        from unnest('{""," ",c,cdeb}'::text[]) s, repeat('xy', 9000) long
    """)
    patterns = ["ab%", "%b", "% ", "%yc%", "a%y%b"]
    tests = [f"{column} like '{pattern}'" for column in "cvxz" for pattern in patterns]
    check_patterns(db, tests)


def test_other_patterns_are_left_to_the_server(db):
    db.load("t", "i int, s text", enumerate(["abc", "ABC", "a%", "", "a\\", None]))
    check_by_server(db, ["s ilike 'é%'", f"s like '{'%a' * 100}%'"])
    check_patterns(db, ["s like 'a!%%' escape '!'", "s like 'abc'", "s like ''"])
    check_refused(db, "s like 'a%\\'", "22025")


def raw(data):
    return f"raw_text('\\x{data.hex()}')"


def load_bytes(db, strings):
    listed = ", ".join(f"(1, {raw(text)})" for text in strings)
    db.execute(f"{UNCHECKED}; create table t (i, s) as values {listed}")


def test_zero_bytes(db):
    load_bytes(db, [b"a\0b", b"ab", b"a", b"\0"])
    patterns = [b"%\0%", b"a%\0b", b"a\\\0%", b"%\0"]
    rows = check_patterns(db, [f"s like {raw(pattern)}" for pattern in patterns])
    assert ["".join(row) for row in rows] == ["tttf", "ffff", "ffff", "tfft"]
    sql = select(["s like " + raw(b"%\0_")], "t")
    rows = db.check(sql, PROJECTION, ordered=True, has="text_like_loosely", handed_back=0)
    assert rows[:2] == [("t",), ("f",)]


def test_invalid_utf8(db):
    """The server's % does not stop at a byte that continues a character."""
    load_bytes(db, ["aéb".encode(), b"a\xc3", b"\xa9b", b"a\xc3b"])
    rows = check_patterns(db, [f"s like {raw(p)}" for p in (b"%\xc3%", b"\xa9%", b"a\xc3%b")])
    assert ["".join(row) for row in rows] == ["tft", "tff", "ftf", "tft"]
    rows = check_by_server(db, [f"s like {raw(p)}" for p in (b"%\xa9%", b"%\xa9b")])
    assert ["".join(row) for row in rows] == ["ff", "ff", "tt", "ff"]


@pytest.mark.parametrize(("text", "noticed"), [("a-c", True), ("---", False)])
def test_a_cancel_is_noticed_after_a_near_miss(db, text, noticed):
    """Near misses can make a search quadratic. The sequence shows whether the row went on."""
    db.execute(f"create sequence later; create table t as select '{text}' s")
    sql = "select pg_cancel_backend(pg_backend_pid()), s like '%abc%', nextval('later') from t"
    assert db.outcome(sql, jit=True).error[0] == "57014"
    assert db.value("select not is_called from later") == "ft"[noticed]


def test_a_nondeterministic_collation_is_left_to_the_server(db):
    db.require_icu()
    db.execute("""
        create collation loose (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
        create table t as select 1 as i, 'ABC' collate loose as s
    """)
    supported = int(db.value("show server_version_num")) >= 180000
    if supported:
        assert check_by_server(db, ["s like 'a%'"]) == [("t",)]
    else:
        check_refused(db, "s like 'a%'", "0A000")


def test_the_pattern_as_a_parameter(db):
    db.load("t", "s text", [("abc",), ("cab",), ("b",), (None,)])
    db.execute("set plan_cache_mode = force_generic_plan")
    db.execute("prepare p (text) as select s from t where s like $1")
    before = db.counter("rows")
    for pattern in ("'a%'", "'%b'", "'%b%'", "'_'", "null", "'c%'"):
        sql = f"execute p ({pattern})"
        assert db.outcome(sql, jit=True) == db.outcome(sql, jit=False)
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
            assert check_by_server(other, [f"s like '%{inner}%'"]) == [("f",)]
    finally:
        db.execute("drop database japanese with (force)")

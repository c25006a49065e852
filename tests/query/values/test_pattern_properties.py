"""Seeded patterns of LIKE with _, of ILIKE and of regular expressions, against the server's."""

import random

import pytest

from copy_support import UNCHECKED
from support import PROJECTION, Database, select

ATOMS = [*"aabbAi .é", "\\n", "[ab]", "[^a]", "[a-z]", "\\w", "\\W", "\\d", "\\s", "[[:upper:]]"]
CONSTRAINTS = ["^", "$", "\\m", "\\M", "\\y", "\\Y", "\\A", "\\Z"]
REPEATS = ["", "", "", "", "*", "+", "?", "*?", "{2}", "{0,2}", "{2,}"]
OPTIONS = ["", "", "", "(?n)", "(?i)", "(?p)", "(?w)", "(?x)", "(?ni)"]


def load_strings(db, rng, alphabets):
    """They are shuffled, since the server takes an execution's first rows."""
    strings = [
        "".join(rng.choices(alphabet, k=rng.choice([rng.randrange(6), rng.randrange(40)])))
        for alphabet in alphabets
        for _ in range(150)
    ]
    strings += [None, "ab" * 9000]
    strings += [
        start + "b" * 300 + end for start in ("", "aiia", "iéa", "aé") for end in ("", "iia")
    ]
    rng.shuffle(strings)
    db.load("t", "s text", [(text,) for text in strings])
    return [text for text in strings if text and len(text) < 100]


def like_pattern(rng, strings):
    """Made from one of the strings, so that it nearly matches that."""
    text = rng.choice(strings)
    chars = [
        rng.choice(["_", char.swapcase()] + ["\\" * (char in "%_\\") + char] * 8) for char in text
    ]
    for _ in range(rng.randrange(4)):
        at = rng.randint(0, len(chars))
        chars[at : at + rng.randrange(20)] = ["%"]
    return "".join(chars)


def regex(rng, depth=0):
    pieces = []
    for _ in range(rng.randint(1, 4)):
        if rng.random() < 0.2:
            pieces.append(rng.choice(CONSTRAINTS))
        elif depth < 2 and rng.random() < 0.2:
            pieces.append(f"({regex(rng, depth + 1)}|{regex(rng, 2)}){rng.choice(REPEATS)}")
        else:
            pieces.append(rng.choice(ATOMS).replace(" ", "[ ]") + rng.choice(REPEATS))
    return "".join(pieces)


def check_regexes(db, patterns, collation="default"):
    """Ten at a time, so that one kernel serves them all."""
    operators = ["~", "~", "~*", "!~", "!~*"] * 2
    for start in range(0, len(patterns), len(operators)):
        batch = zip(operators, (patterns * 10)[start:], strict=False)
        tests = [f's {op} {db.quote(pattern)} collate "{collation}"' for op, pattern in batch]
        db.check(select(["s", *tests], "t"), PROJECTION, has="text_matches", handed_back=0)


def check_loose_patterns(db, collation="default"):
    patterns = ["a_", "_i%", "%a_", "%i_a%", "%i__a%", "a%i_", "a_%b%_", "%é_%", "_\\_%"]
    tests = [f"s like '{pattern}'" for pattern in patterns]
    tests += [f"s ilike '{pattern}'" for pattern in ["ai", "I%", "%k", "%a@%", "%[a%", "_a%b%i"]]
    sql = select(["s", *(f'{test} collate "{collation}"' for test in tests)], "t")
    db.check(sql, PROJECTION, has="text_like_loosely", lacks="call", handed_back=0)


def test_seeded_regular_expressions(db):
    rng = random.Random(1)
    load_strings(db, rng, ["ab", "abAI1 _\n", "aaabbé É\n"])
    check_regexes(db, [rng.choice(OPTIONS) + regex(rng) for _ in range(150)])


def test_regular_expressions_that_the_server_keeps(db):
    """Lookaround, back references, and too many states of ours or of the server's."""
    load_strings(db, random.Random(2), ["ab", "ab", "ab."])
    patterns = ["a(?=b.)", "a(?!ab)", "(?<=ab)a", "(?<!a)b$", "(.)(.)\\2\\1", "a.{12}$", "^$"]
    check_regexes(db, [*patterns, "^((ab){100}){11}", "", "***=a.", "^.{3,5}$", "a^", "(?b)a+"])
    sql = "select s ~ 'a(' from t"
    db.check(sql, PROJECTION, error="2201B", has="text_matches", handed_back=0)


def test_loose_patterns(db):
    load_strings(db, random.Random(3), ["aib", "aAiIbk_@`[{", "aiéİ\u212a", "aib~"])
    db.execute(rf"""
        {UNCHECKED}; update t set s = raw_text(replace(s, '~', '\000')::bytea) where s like '%~%'
    """)
    for collation in ["default", "C", *["tr-x-icu"] * db.has_icu()]:
        check_loose_patterns(db, collation)
        check_regexes(db, ["i$", "\\w\\W", "i", "[[:alpha:]]{3}", "k"], collation)


def test_patterns_that_vary_by_row(db):
    """Each comes for a run of rows, which may be too short for it to be taken apart."""
    rng = random.Random(4)
    strings = load_strings(db, rng, ["aB", "aAiI%_@`", "aaaé€"])
    rows = []
    for _ in range(600):
        text = rng.choice(strings)
        pattern = rng.choice([like_pattern(rng, [text])] * 20 + ["", "%a" * 70])
        others = [text, text.swapcase(), text + "é", text[:-1], rng.choice(strings)]
        rows += [(rng.choice(others), pattern) for _ in range(rng.choice([1, 5, 14]))]
    db.load("pairs", "s text, p text", rows)
    for collation in ["default", *["tr-x-icu"] * db.has_icu()]:
        sql = f'select s like p, s ilike p collate "{collation}", s, p from pairs'
        found = db.check(sql, PROJECTION, has="text_like_varying", lacks="call", handed_back=0)
        assert {row[:2] for row in found} >= {("t", "t"), ("f", "t"), ("f", "f")}
    db.execute("insert into pairs select s, 'a\\' from unnest('{b,b,b,b,b,b,ab}'::text[]) as s")
    db.check(sql, PROJECTION, error="22025", has="text_like_varying", handed_back=0)


@pytest.mark.parametrize(("encoding", "alphabet"), [("LATIN1", "aiéÉ"), ("EUC_JP", "aiéあ")])
def test_other_encodings(db, encoding, alphabet):
    db.execute(f"create database patterns encoding '{encoding}' locale 'C' template template0")
    try:
        with Database(db.cluster, dbname="patterns", client_encoding="UTF8") as other:
            other.execute("create extension specjit")
            rng = random.Random(encoding)
            load_strings(other, rng, ["aiIb", alphabet])
            check_loose_patterns(other)
            check_regexes(other, [regex(rng) for _ in range(20)])
    finally:
        db.execute("drop database patterns with (force)")

"""Seeded strings, against the server's functions, in several collations and encodings."""

import random

import pytest

from copy_support import UNCHECKED
from support import FINDS_GROUPS, JOIN, PROJECTION, Database, comparisons, select

PARTS = ["length(s)", "substr(s, n, abs(m))", "substr(s, n)", "left(s, n)", "right(s, n)"]
PARTS += ["btrim(s)", "ltrim(s, u)", "rtrim(s, u)", "lower(s)", "upper(s)", "md5(s)", "s || u"]
PARTS += ["concat(s, '-', n, nullif(m, 1), u)", "length(s::bpchar)", "s::bpchar::text"]
PARTS += ["upper(left(lower(s), n)) || md5(right(s, m))", "left(s, n) = u", "s <> u || s"]
SEARCHES = ["strpos(s, u)", "split_part(s, u, nullif(m, 0))", "replace(s, u, left(s, 2))"]
SEARCHES += ["strpos(substr(s, n), lower(u))"]


def load_strings(db, alphabets):
    """Lengths are around a word, a block of MD5, a casing's buffer and a toasted value."""
    rng = random.Random(1)
    sizes = [*range(20), *range(53, 67), 119, 120, 128, *range(246, 258), 1023, 1024, 3000]
    rows = [(None, "a", 1, 1), ("a", None, None, None), ("aB, " * 3000, ", ", 9, -2)]
    for alphabet in alphabets:
        for size in sizes * 3:
            text = "".join(rng.choices(alphabet, k=size))
            at = rng.choice([0, rng.randint(0, size)])
            part = text[at : at + rng.choice([0, 1, 2, 3, 9, 17])]
            place = rng.choice([rng.randint(-9, 9), rng.randint(-size, size + 2), 2**31 - 1])
            place = rng.choice([place] * 9 + [-(2**31)])
            rows.append((text, rng.choice([part, part, "b "]), place, rng.randint(-4, 9)))
    db.load("t", "s text, u text, n int, m int", rows)
    db.execute("""
        alter table t alter s set storage external;
        insert into t select s || '', u, n, m from t where length(s) >= 3000
    """)


def check_parts(db):
    db.check(
        select(PARTS, "t"),
        PROJECTION,
        has="as_slice slice_datum slice_length slice_substring slice_rest slice_end slice_trim"
        " slice_case slice_md5 slice_concat slice_compare",
        lacks="call interpret",
        handed_back=0,
    )


def check_searches(db):
    db.check(
        select(SEARCHES, "t"),
        PROJECTION,
        has="slice_position slice_field slice_replace",
        lacks="call interpret",
        handed_back=0,
    )


def test_seeded_strings(db):
    load_strings(db, ["ab ", "@AZ[`az{\x01\x7f ", "aaaaIiİß é€😀"])
    check_parts(db)
    check_searches(db)
    orders = [*comparisons('lower(s) collate "C"', "u"), "s ~<~ u", "s ~>=~ u"]
    db.check(
        select([*orders, "starts_with(s, u)", "starts_with(lower(s), u)"], "t"),
        PROJECTION,
        has="slice_compare slice_starts_with",
        lacks="call interpret",
        handed_back=0,
    )


def test_zero_bytes(db):
    load_strings(db, ["ab~ ", "aaaaaaaaaB~é"])
    db.execute(rf"""
        {UNCHECKED};
        update t set s = raw_text(replace(s, '~', '\000')::bytea),
            u = raw_text(replace(u, '~', '\000')::bytea)
    """)
    check_parts(db)
    check_searches(db)


@pytest.mark.parametrize(
    ("encoding", "alphabet"), [("LATIN1", "aBÉé "), ("SQL_ASCII", "aB "), ("EUC_JP", "aBあいい ")]
)
def test_other_encodings(db, encoding, alphabet):
    db.execute(f"create database strings encoding '{encoding}' locale 'C' template template0")
    try:
        with Database(db.cluster, dbname="strings", client_encoding="UTF8") as other:
            other.execute("create extension specjit")
            load_strings(other, ["aB ", alphabet + "é" * (encoding == "SQL_ASCII")])
            if encoding == "SQL_ASCII":
                other.execute("set client_encoding = 'LATIN1'")
            check_parts(other)
            if encoding != "EUC_JP":
                check_searches(other)
            else:
                other.compare(select(SEARCHES, "t"))
    finally:
        db.execute("drop database strings with (force)")


def test_each_collation_has_its_own_cases(db):
    db.require_icu()
    db.execute("""
        create collation loose (provider = icu, locale = 'und-u-ks-level2', deterministic = false)
    """)
    load_strings(db, ["aIiJ ", "Iiİ\u0131ßΣé"])
    for collation in ("C", "default", "und-x-icu", "tr-x-icu", "lt-x-icu", "loose"):
        sql = f'select lower(s collate "{collation}"), upper(s collate "{collation}") from t'
        db.check(sql, PROJECTION, has="slice_case", handed_back=0)
    sql = "select lower(s) = upper(s) collate loose, lower(s) < u collate loose from t"
    db.check(sql, PROJECTION, has="slice_case", lacks="slice_compare", handed_back=0)


def test_errors_are_the_servers(db):
    source = "select 'a,b' as s, n from generate_series(-1, 1) as n"
    tests = ["substr(s, 1, n)", "split_part(s, ',', n)"]
    states = db.check_each(tests, source, has="slice_substring slice_field", handed_back=0)
    assert states == {"22011", "22023"}


def test_a_character_that_is_cut_short(db):
    """The server's later releases raise an error for it."""
    db.execute(UNCHECKED)
    source = r"select raw_text(b) as s from unnest('{a\\303,a\\342\\202,ab}'::bytea[]) as b"
    db.execute(f"create table t as {source}")
    for row in (1, 2, 3):
        for test in ("starts_with(s, 'a')", "length(s)", "length(btrim(s))"):
            sql = f"select {test} from t where ctid = '(0,{row})'"
            assert db.outcome(sql, jit=True) == db.outcome(sql, jit=False)
    db.check(sql, PROJECTION, has="slice_trim", handed_back=0)


def test_a_result_outlives_the_buffer_that_it_was_made_in(db):
    """lower, upper and md5 write each row's result over the last."""
    db.execute("""
        create table t as select i, 'Key' || i % 37 as s from generate_series(1, 500) as i;
        create table u as select 'KEY' || i % 50 as s from generate_series(1, 100) as i;
        analyze t, u; set enable_mergejoin = off; set enable_sort = off
    """)
    sql = """
        select lower(s), min(md5(i::text)), max(upper(s || i)), array_agg(lower(s || i)),
            string_agg(case when i % 2 = 0 then upper(s) else md5(s) end, lower(s))
        from t group by 1
    """
    db.check(sql, FINDS_GROUPS, has="slice_case slice_md5", handed_back=0)
    sql = """
        select lower(t.s), md5(u.s), lower(u.s) || upper(t.s)
        from t left join u on lower(t.s) = lower(u.s) and md5(t.s) < md5(u.s) order by 2, 3, 1
    """
    db.check(sql, JOIN, has="slice_case slice_md5", handed_back=0)

"""The order of each kind of sort key, by each method, with ties that can be seen and without."""

import itertools
import random

import pytest

from sort_support import check_sort, digest, without_kernels
from support import COMPARE, PARALLEL, values

LONG = "abcdefghijklmnopqrstuvwxyz" * 2
STRINGS = (
    "|a|a\x01|B|b|é|e\u0301|abcdef|abcdefg|abcdefgh|abcdefghi|abcdefghé|abcdefg\x01"
    f"|{LONG}|{LONG}a|{LONG}B|{LONG}é"
)

KEYS = {
    "bool": "f t",
    "int2": "-32768 -1 0 1 32767",
    "int4": "-2147483648 -1 0 1 2147483647",
    "int8": "-9223372036854775808 -9223372036854775807 -1 0 4294967296 9223372036854775807",
    "oid": "0 1 2147483648 4294967295",
    "date": "-infinity 1999-12-31 2000-01-02 infinity",
    "time": "00:00 12:00:00.000001 24:00",
    "timestamp": "-infinity 1999-12-31 2000-01-02 infinity",
    "timestamptz": "-infinity 1999-12-31 2000-01-02 infinity",
    "float4": "-Infinity -1.5 -0 0 1e-40 Infinity NaN -NaN",
    "float8": "-Infinity -1.5 -1e-310 -0 0 1e-310 Infinity NaN -NaN",
    "numeric": "-Infinity -2e600 -1e600 -1e40 -1.00000000000000000002 -1.00000000000000000001 -1"
    " -1e-600 0 0.00 1e-600 2e-600 1e-70 1 1.0 1.000000000001 1.0000000000010001 9999 10000 1e300"
    " 1e600 2e600 Infinity NaN",
    "uuid": " ".join(f"{a}{'0' * 14}{b}{c}{'0' * 15}" for a in "0f" for b in "01" for c in "78"),
    'text collate "C"': STRINGS,
    'varchar collate "C.utf8"': STRINGS,
    'text collate "und-x-icu"': STRINGS,
    'char(60) collate "C"': STRINGS,
    'char(60) collate "und-x-icu"': STRINGS,
    "bytea": r"\x \x00 \x0000 \x7f \x80 \x00000000000000 \x000000000000000000 \x0000000000000000ff",
    "interval": "1 day|24 hours|-1 mon|29 days",
    "mood": "low added middle high",
}

COLLATIONS = {
    "root": "locale = 'und'",
    "czech": "locale = 'cs'",
    "danish": "locale = 'da'",
    "croatian": "locale = 'hr'",
    "russian": "locale = 'ru'",
    "numbers": "locale = 'und-u-kn'",
    "no punctuation": "locale = 'und-u-ka-shifted'",
    "capitals first": "locale = 'und-u-kf-upper'",
    "nondeterministic": "locale = 'und-u-ks-level1', deterministic = false",
    "rules": "locale = 'und', rules = '&z < abc'",
}

#: A backend learns a collation's weights once it has sorted this many strings.
STRINGS_BEFORE_WEIGHTS = 8192


@pytest.fixture(autouse=True)
def library_only(db):
    without_kernels(db)


def check_methods(db, selects, limit=40):
    """In memory, in a heap and on disk."""
    __tracebackhide__ = True
    for sql in selects:
        for work_mem, rows in (("16MB", "all"), ("16MB", limit), ("64kB", "all")):
            db.set("work_mem", work_mem)
            check_sort(db, digest(f"{sql} limit {rows}"))


@pytest.mark.parametrize("key", KEYS)
def test_key_types(db, key):
    if "icu" in key:
        db.require_icu()
    db.execute("create type mood as enum ('low', 'middle', 'high')")
    db.execute("alter type mood add value 'added' before 'middle'")
    source = values(key.split()[0], KEYS[key])
    db.execute(f"""
        create table k (a {key}, b {key}, id serial primary key);
        with pairs as (select a.v as a, b.v as b from {source} as a, {source} as b)
        insert into k select a, b
        from pairs, generate_series(0, 2800 / (select count(*) from pairs)) as copy
        order by md5(concat(a, '/', b, '/', copy));
        analyze k
    """)
    check_methods(
        db,
        [
            "select * from k order by a, b desc",
            "select * from k order by a desc nulls last, b nulls first, id",
            "select * from k order by a desc",
            "select a from k order by a",
            "select a from k order by a desc",
        ],
    )


@pytest.mark.parametrize("order", ["s using ~>~, i % 3", "s::bpchar desc", "s::bytea nulls first"])
def test_one_string_under_other_orders(db, order):
    db.execute("""
        create table k as select i, ('Ab' || i % 13 || repeat(' ', i % 3)) collate "C" as s
        from generate_series(1, 2000) as i
    """)
    check_methods(db, [f"select * from k order by {order}"])


def test_keys_that_are_left_to_the_server(db):
    sql = "select array[i % 5], i from generate_series(1, 300) as i order by 1"
    db.check_declined(sql, COMPARE, "that is not compiled", ordered=True)


def test_strings_that_agree_for_longer_and_longer(db):
    db.execute("""
        create table k as select i, (repeat('abcdefgh', i * 7 % 30) || i % 4) collate "C" as s
        from generate_series(1, 900) as i
    """)
    check_methods(db, ["select * from k order by s desc", "select s from k order by s"])


def strings(count):
    """Most are ASCII, and many differ only after a shared start, or next to a letter's accent."""
    chosen = random.Random(1)
    starts = ("", "", "a", "abc", "shared start c", "shared start d", "Shared start 1", "é start ")
    plain = [*"aAbcCdhHilz019 -_", "ch", "aa", "abc", "10"]
    other = ["\x01", "\t", "é", "\u0301", "\u030a", "z\u030c", "l·", "ß", "\u03b1", "\u0323\u030a"]
    for _ in range(count):
        pieces = chosen.choices(plain + other * (chosen.random() < 0.3), k=chosen.randrange(5))
        yield chosen.choice(starts) + "".join(pieces)


@pytest.mark.parametrize("name", COLLATIONS)
def test_icu_collations_before_and_after_their_weights_are_learnt(db, name):
    db.require_icu()
    if name == "rules" and int(db.value("show server_version_num")) < 160000:
        pytest.skip("rules are new in 16")
    db.execute(f"create collation chosen (provider = icu, {COLLATIONS[name]})")
    db.load("k", "i int, s text collate chosen", enumerate(strings(3000)))
    db.execute("analyze k")
    copies = STRINGS_BEFORE_WEIGHTS // 3000 + 1
    check_sort(db, digest(f"select * from k, generate_series(1, {copies}) as copy order by s"))
    check_methods(db, ["select * from k order by s desc", "select s from k order by s"], 300)
    check_sort(db, digest("select * from k order by i % 2, s"))


@pytest.mark.parametrize("locale", ["und-u-kr-latn-digit", "@colReorder=latn-digit"])
def test_a_collation_whose_sort_keys_contradict_its_comparison(db, locale):
    db.require_icu()
    db.execute(f"create collation chosen (provider = icu, locale = '{locale}')")
    db.load("k", "i int, s text collate chosen", enumerate(strings(500)))
    db.check_declined("select * from k order by s", COMPARE, "that is not compiled", ordered=True)


def test_a_collation_that_cannot_be_chosen(db):
    db.execute("""
        create table k (a text collate "C", b text collate "POSIX");
        insert into k values ('a', 'b'), ('c', 'd');
        set enable_hashjoin = off; set enable_nestloop = off
    """)
    sql = "select * from k as x join k as y on x.a || x.b = y.a || y.b"
    db.compare(sql, error="42P22")


@pytest.mark.parametrize("storage", ["extended", "external"])
@pytest.mark.parametrize("collation", ["C", "und-x-icu"])
def test_toasted_values(db, storage, collation):
    if collation != "C":
        db.require_icu()
    db.execute(f"""
        create table k (i int, s text collate "{collation}", n numeric);
        alter table k alter s set storage {storage}, alter n set storage {storage};
        insert into k select i, repeat('x', 10 + i % 2 * 3000) || i % 3,
            (repeat('1', i / 2 % 2 * 5000) || i % 5)::numeric
        from generate_series(1, 120) as i
    """)
    for sql in (
        "* from k order by s, n",
        "* from k order by n desc limit 9",
        "s from k order by s",
    ):
        check_sort(db, digest(f"select {sql}" if "limit" in sql else f"select {sql} limit all"))


#: What the first 1100 rows hold, and what the rest do.
UNLIKE = {
    "int": ("i % 9", "(i * 7919 % 101 - 50) * 10 ^ (i % 17)"),
    "null": ("null", "i % 50 - 25"),
    "list": ("i % 4 * 2.0", "round(i % 19 / 2.0 - 1, 1 + i % 2)"),
    "called": ("i % 3 * interval '2 days'", "(i % 15 - 3) * interval '12 hours'"),
    "prefix": ("'prefix/' || i % 90", "left('prefix/' || i % 90, i % 11) || chr(40 + i % 80)"),
}


@pytest.mark.parametrize(
    ("kind", "type_name"),
    zip(UNLIKE, ("int8", "int4", "numeric", "interval", 'text collate "C"'), strict=True),
)
def test_packed_keys_with_rows_unlike_the_sample(db, kind, type_name):
    first, rest = UNLIKE[kind]
    db.execute(f"""
        create table k (i int, g int, a {type_name});
        insert into k select i, i % 3, {first} from generate_series(1, 1100) as i;
        insert into k select i, nullif(i % 7 - 2, 3), case when i % 23 > 0 then {rest} end
        from generate_series(1101, 5000) as i;
        analyze k;
        set work_mem = '128kB'
    """)
    for one, other in itertools.permutations("ag"):
        for order in (f"{one}, {other} desc", f"{one} desc nulls last, {other} nulls first, i % 2"):
            check_sort(db, digest(f"select * from k order by {order}"))


@pytest.mark.parametrize("key", ["n", "s desc"])
def test_merges(db, key):
    db.require_icu()
    db.load(
        "k",
        'i int, n numeric, s text collate "und-x-icu"',
        (
            (i, None if i % 50 == 0 else f"{i % 7}.{'0' * (i % 25)}{i % 3}", string)
            for i, string in enumerate(strings(9000))
        ),
    )
    db.execute("analyze k")
    parts = [f"(select * from k where i % 3 = {part} order by {key})" for part in range(3)]
    sql = digest(f"select * from ({' union all '.join(parts)}) as parts order by {key}")
    assert "Merge Append" in db.plan(sql)
    check_sort(db, sql)
    db.execute(PARALLEL)
    sql = f"select * from k order by {key}, i"
    assert "Gather Merge" in db.plan(sql)
    db.compare(sql, ordered=True)

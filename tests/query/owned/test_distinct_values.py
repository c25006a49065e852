"""Which values a DISTINCT aggregate takes to be equal, and which aggregates get a set."""

import pytest

from distinct_support import ROWS, TABLE, counting
from support import FINDS_GROUPS, PRESORT, QUAL, TRANSITION, select, values

FLOATS = "0 -0 NaN -NaN Infinity -Infinity 1 1.0 -1 1e-40 0.1"
NUMERICS = "0 0.00 -0.0 1 1.0 1.00 -1 10000 1e4 0.0001 1e-4 1e200 1e-200 NaN Infinity -Infinity"
ZEROS = "00000000-0000-0000-0000-00000000000"

# A type, its values, and how many of them differ.
WORDS = [
    ("int2", "0 1 -1 32767 -32768", 5),
    ("int4", "0 1 -1 65536 2147483647 -2147483648", 6),
    ("int8", "0 1 -1 4294967296 4294967295 -9223372036854775808", 6),
    ("oid", "0 1 4294967295", 3),
    ("date", "2000-01-01 1999-12-31 infinity -infinity", 4),
    ("time", "00:00 24:00 12:00:00.000001", 3),
    ("timestamp", "2000-01-01 1999-12-31 infinity -infinity", 4),
    ("timestamptz", "2000-01-01 00:00+00|2000-01-01 01:00+01|infinity", 2),
    ("float4", FLOATS, 8),
    ("float8", FLOATS, 8),
]
BYTES = [
    ("text", "|a|A|é|abcdefg|abcdefgh|abcdefghi|abcdefghj", 8),
    ("varchar", "a b ab", 3),
    ("bytea", r"\x \x00 \x0000 \x01", 4),
    ("uuid", f"{ZEROS}0 {ZEROS}1 1{ZEROS[1:]}0", 3),
    ("numeric", NUMERICS, 10),
]


@pytest.fixture
def table(db):
    db.execute(TABLE)


def load_types(db, types):
    """A column for each type, in which each value is repeated. Returns the counts' SQL."""
    columns = [
        f"(select a[1 + n % cardinality(a)] from (select array_agg(v) as a from "
        f"{values(name, words)} as listed) as all_values) as c{i}"
        for i, (name, words, _) in enumerate(types)
    ]
    db.execute(f"create table typed as {select(['n', *columns], 'generate_series(1, 600) as n')}")
    return [f"count(distinct c{i})" for i in range(len(types))]


@pytest.mark.parametrize("types", [WORDS, BYTES], ids=["words", "bytes"])
def test_each_type_has_its_own_equality(db, plain, types):
    counts = load_types(db, types)
    rows = db.check(
        select(counts, "typed"),
        plain,
        has="collect_member",
        handed_back=0,
    )
    assert rows == [tuple(str(count) for _, _, count in types)]
    db.check(
        select(["n % 3", *counts], "typed group by 1"),
        PRESORT,
        has="collect_member",
        handed_back=0,
        ordered=True,
    )


def test_trailing_spaces_matter_except_to_char(db, plain):
    db.execute("""
        create table padded as select s, s::bpchar as c
        from generate_series(1, 200) as n, concat(n % 5, repeat(' ', n % 4)) as s
    """)
    sql = "select count(distinct c), count(distinct s) from padded"
    assert db.check(sql, plain, has="collect_member member=bpchar member=text", handed_back=0) == [
        ("5", "20")
    ]


def test_long_compressed_and_external_values(db, plain):
    db.execute("""
        create table long (s text, m numeric);
        create view source as select repeat('x', length) || n % 2, repeat('7', length)::numeric
        from unnest('{1,126,253,254,255,256,9000}'::int[]) as length, generate_series(1, 6) as n;
        insert into long select * from source;
        alter table long alter s set storage external, alter m set storage external;
        insert into long select * from source
    """)
    sql = "select count(distinct s), count(distinct m) from long"
    assert db.check(sql, plain, has="collect_member", handed_back=0) == [("14", "7")]
    db.check(
        "select md5(s), count(distinct m), count(*) from long group by s",
        PRESORT,
        has="collect_member find_group",
        handed_back=12,
    )


def test_types_without_a_set(db, table, plain):
    db.execute("""
        create table other as select
            case n % 2 when 0 then interval '1 day' else '24 hours' end as i,
            array[round(1, n % 3)] as a, to_jsonb(round(1, n % 3)) as j from t where n < 100
    """)
    sql = "select count(distinct i), count(distinct a), count(distinct j), count(*) from other"
    rows = db.check(sql, TRANSITION, has="advance", lacks="collect_member", handed_back=0)
    assert rows == [("1", "1", "1", "99")]


def test_a_nondeterministic_collation(db, plain):
    db.require_icu()
    db.execute("""
        create collation blind (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
        create table words as select n % 5 as v, (array['a', 'A', 'b'])[1 + n % 3] as s
        from generate_series(1, 300) as n
    """)
    sql = "select count(distinct s collate blind), count(*) from words"
    assert db.check(sql, TRANSITION, has="advance", lacks="collect_member", handed_back=0) == [
        ("2", "300")
    ]
    sql = "select count(distinct v), count(*) from words group by s collate blind"
    assert db.check(sql, TRANSITION, has=counting(db), handed_back=0) == [
        ("5", "100"),
        ("5", "200"),
    ]


def test_other_aggregates_drop_repeats(db, table, plain):
    aggregates = ["sum(distinct v)", "avg(distinct m)", "array_agg(distinct s)", "count(*)"]
    # A row goes to the sort if any of its values is new to its group.
    db.check(
        select(aggregates, "t"),
        plain,
        has="member_repeats",
        handed_back=1000,
    )
    db.check(
        select(["g", *aggregates], "t group by g"),
        PRESORT,
        has="member_repeats",
        handed_back=4200,
        ordered=True,
    )


def test_other_aggregates_get_the_servers_choice_among_equal_values(db, plain):
    db.execute("""
        create table alike as select round(n % 5, n % 3) as m, (n % 3 - 1) * 0::float8 as f
        from generate_series(1, 300) as n
    """)
    sql = "select sum(distinct m), array_agg(distinct f), count(*) from alike"
    db.check(sql, TRANSITION, has="advance", lacks="collect_member", handed_back=0)


def test_an_aggregate_that_shares_the_state_of_a_count(db, table, plain):
    db.execute("""
        create aggregate tally("any") (sfunc = int8inc_any, stype = int8, initcond = '0')
    """)
    assert db.check(
        "select count(distinct v), tally(distinct v) from t",
        plain,
        has="collect_member",
        handed_back=501,
    ) == [("500", "500")]


def test_filters_nulls_and_no_rows(db, table, plain):
    aggregates = [
        "count(distinct v)",
        "count(distinct v) filter (where g > 4 and n < 900)",
        "count(distinct s) filter (where n < 0)",
        "count(distinct v) filter (where v is null)",
        "count(*)",
    ]
    sql = select(aggregates, "t where n > {}")
    db.check(sql.format(0), plain, has="collect_member", handed_back=0)
    for least in (ROWS - 1, ROWS):
        db.check(sql.format(least), QUAL, has="int_compare", handed_back=0)
    db.check(
        select(["g", *aggregates], "t group by g"),
        PRESORT,
        has="collect_member",
        handed_back=0,
        ordered=True,
    )


@pytest.mark.parametrize("grouping", ["", "group by n % 3"])
def test_several_columns(db, plain, grouping):
    db.execute("""
        create table t as select n, nullif(n % 5, 0) a, nullif(repeat('x', n % 3), 'x') b,
            repeat('x', n / 3 % 3) c, round(n % 2, n % 3) m, 0::float8 * (n % 3 - 1) f
        from generate_series(1, 3000) n
    """)
    counts = ["count(distinct (a, b))", "count(distinct (b, c))", "count(distinct (m, f, a))"]
    sql = select(counts, f"t {grouping}")
    db.check(sql, FINDS_GROUPS, has="collect_joined join_field", handed_back=0, ordered=True)

"""The library's builders of json and jsonb, against the server's."""

import random

import pytest

from copy_support import UNCHECKED
from support import JSON, PROJECTION, TRANSITION, select

SAMPLES = {
    "bool": "t|f",
    "int2": "0|-32768",
    "int4": "10000|-2147483648",
    "int8": "100000000|-9223372036854775808",
    "oid": "4294967295",
    "float4": "-0|1.1|1e30|NaN|-Infinity",
    "float8": "0.1|1e-300|1e15|123456789.123456789|Infinity",
    "numeric": "0|0.000|-1.50|1e100|1e-100|1e300|NaN|Infinity|-Infinity",
    "date": "2024-02-29|0001-01-01 BC|12345-01-01|infinity",
    "timestamp": "2024-02-29 01:02:03.45|0001-01-01|0044-03-15 BC|12345-01-01|-infinity",
    "timestamptz": "2024-07-01 12:00+00|1800-01-01 00:00+00|9999-12-31 23:59+00|infinity",
    "time": "01:02:03.5",
    "timetz": "01:02+05:30",
    "interval": "1 year 2 days 3 s",
    "uuid": "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11",
    "inet": "10.0.0.1/8",
    "text": '|é😀|a"b\\c/|\b\t\n\v\f\r\x01\x1f\x7f',
    "varchar(5)": "ab",
    "char(5)": "ab",
    '"char"': "a",
    "name": "a name",
    "bytea": "\\x00ff",
    "point": "(1,2)",
    "int4range": "[1,5)",
    "int2vector": "1 2",
    "json": '{"b": 1,  "a": [], "b": 2}| 1.0 |"s"|null',
    "jsonb": '{"b": 1.50, "a": ["x", {}]}|1.0|"s"|null|true',
    "int[]": "{}|{1,null}|{{1,2},{3,4}}|[3:4]={1,2}",
    "text[]": '{"a b","\\""}',
    "jsonb[]": '{1,"[2]",null}',
    "positive": "7",
    "positive[]": "{7}",
    "mood": 'sad|"ok"',
    "rank": "low",
    "rank[]": "{low,high}",
    "pair": "(1,x)|(,)",
    "pair[]": '{"(1,x)",null}',
    "nothing": "()",
}
COLUMNS = [f"c{number}" for number in range(len(SAMPLES))]
TYPES = """
    create domain positive as int check (value > 0);
    create type mood as enum ('sad', '"ok"');
    create type rank as enum ('low', 'high');
    create function rank_json(r rank) returns json language plpgsql
    as $$ begin raise notice '%', r; return '{"rank": ' || length(r::text) || '}'; end $$;
    create cast (rank as json) with function rank_json;
    create type pair as (z int, a text);
    create type nothing as ()
"""


@pytest.fixture
def samples(db):
    rng = random.Random(1)
    choices = [[None, *words.split("|")] for words in SAMPLES.values()]
    columns = ", ".join(f"{name} {kind}" for name, kind in zip(COLUMNS, SAMPLES, strict=True))
    db.execute(TYPES)
    rows = [(i, 0, *map(rng.choice, choices)) for i in range(70)]
    db.load("t", f"i int, gone int, {columns}", rows)
    db.execute("alter table t drop gone, add added text default 'since'")


def check_built(db, expressions, source="t"):
    """A jsonb's stored bytes are compared too: byteasend returns any varlena as it is."""
    db.execute("""
        create or replace function stored(jsonb) returns bytea strict language internal
        as 'byteasend'
    """)
    stored = [f"stored({text})" for text in expressions if "jsonb" in text.split("(")[0]]
    sql = select([*expressions, *stored], source)
    rows = db.compare(sql)
    assert any(entry.site in JSON and entry.rows for entry in db.explain(sql))
    return rows


@pytest.mark.usefixtures("samples")
@pytest.mark.parametrize(
    "settings",
    [
        "set timezone = 'UTC'",
        "set timezone = 'Asia/Kolkata'; set extra_float_digits = 0; set bytea_output = escape",
        "set timezone = 'America/New_York'; set datestyle = 'German'; set intervalstyle = iso_8601",
    ],
)
def test_every_type(db, settings):
    db.execute(settings)
    check_built(db, ["row_to_json(t)", "to_json(t)", "to_jsonb(t)"])
    check_built(db, [f"to_{kind}({name})" for kind in ("json", "jsonb") for name in COLUMNS])


@pytest.mark.usefixtures("samples")
def test_objects_and_arrays(db):
    members = ", ".join(f"'{name}\"é', {name}" for name in reversed(COLUMNS))
    arguments = [f"object({members})", f"array({', '.join(COLUMNS)}, 'word', null)"]
    arguments += ["object('a', i, 'a', c0)", "object(i, i)", "array(row(i, row(c0), row()), t)"]
    built = [f"{kind}_build_{call}" for kind in ("json", "jsonb") for call in arguments]
    check_built(db, [*built, "array_to_json(array[t, null])"])


def test_seeded_strings(db):
    """Escapes fall at each place in a word, and some strings are toasted or have a zero byte."""
    rng = random.Random(2)
    sizes = [*range(40)] * 5 + [500, 520, 9000]
    rows = [("".join(rng.choices('aaaaaaaaaaaa !#]"\\\n\x1fé', k=size)),) for size in sizes]
    db.load("t", "s text", [*rows, ("ab" * 9000,)])
    db.execute(rf"{UNCHECKED}; insert into t values (raw_text('a\000b'))")
    check_built(db, ["to_json(s)", "to_jsonb(s)", "row_to_json(t)", "jsonb_build_array(s, 1, s)"])


def test_a_jsonbs_values_are_converted_in_the_order_given(db):
    """Its keys are stored in another, and the first of two equal keys is not stored at all."""
    db.execute(rf"""
        {TYPES};
        create table t as select 'low'::rank as x, 'high'::rank as y,
            '"\u0000"'::json as zero, '1e999999'::json as huge
    """)
    check_built(db, ["jsonb_build_object('b', x, 'a', array[y], 'c', 1)"])
    check_built(db, ["to_jsonb(r)"], "(select x as a, 1 as a from t offset 0) as r")
    db.compare("select jsonb_build_object('b', zero, 'a', huge) from t", error="22P05")
    db.compare("select to_jsonb(r) from (select zero a, 1 a from t offset 0) r", error="22P05")


@pytest.mark.usefixtures("samples")
def test_aggregates_of_every_type(db):
    names = [*COLUMNS, "t"]
    check_built(db, [f"{kind}_agg({name})" for kind in ("json", "jsonb") for name in names])


@pytest.mark.parametrize(
    "source",
    [
        "t where i % 100 = 0",
        "t group by i % 7",
        "t group by rollup (i % 2, i % 3)",
        "t group by i / 2",
    ],
)
def test_aggregates_in_groups(db, source):
    """The last has so many that they spill."""
    db.execute("""
        create table t as select i, nullif(repeat('x', i % 5), '') as s
        from generate_series(1, 3000) as i;
        set work_mem = 64; set enable_sort = off
    """)
    check_built(db, ["json_agg(t)", "jsonb_agg(s) filter (where i > 1500)"], source)


def test_ordered_and_rescanned_aggregates(db):
    db.execute("create table t as select i, i % 9 * 1.5 as n from generate_series(1, 200) as i")
    check_built(db, ["json_agg(t order by n, i)", "jsonb_agg(distinct n)"], "t group by i % 3")
    inner = "select json_agg(n) a, jsonb_agg(t) b, json_agg(n) c from t where i < most"
    check_built(db, ["found.*"], f"generate_series(0, 40, 8) as most, lateral ({inner}) as found")


@pytest.mark.parametrize("kind", ["json", "jsonb"])
def test_a_row_that_is_only_made_into_json_is_not_formed(db, batching, kind):
    db.execute("""
        create table loose as select n, nullif(repeat('x', n % 3 * 3000), '') s,
            (case when n % 7 = 0 then 'NaN' else n / 4.0 end)::numeric(9, 2) m
        from generate_series(1, 60) n
    """)
    rows = "(select n, s, m * 2 as twice, row(n, null) as inner from loose) r"
    for sql, site in (
        (f"select to_{kind}(r) from {rows}", PROJECTION),
        (f"select {kind}_agg(r) filter (where n > 2) from {rows} group by n % 4", TRANSITION),
    ):
        db.check(sql, site, has="loose_field", handed_back=60)
        db.check(
            sql.replace(", row(n, null) as inner", ""), site, has="loose_field", handed_back=60
        )
    db.check_library(
        f"select {kind}_agg(r order by -n), {kind}_agg(r order by s, n) from {rows}", JSON
    )

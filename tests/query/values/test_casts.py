"""Casts to text are written by COPY's encoders."""

import pytest

from copy_support import SAMPLES, create_odd_strings, create_samples
from support import PROJECTION, QUAL, TRANSITION, select

SCALARS = [
    "int2",
    "int4",
    "int8",
    "float4",
    "float8",
    "numeric",
    "date",
    "timestamp",
    "timestamptz",
    "uuid",
    "bytea",
]
ARRAYS = [*SCALARS, "bool", "text", "varchar", "bpchar"]


@pytest.fixture(autouse=True)
def samples(db):
    create_samples(db)


@pytest.mark.parametrize(
    "settings",
    [
        "set timezone = 'UTC'",
        "set timezone = 'X3:30'; set extra_float_digits = 0; set bytea_output = escape",
        "set timezone = 'Europe/London'; set datestyle = 'Postgres'",
    ],
)
def test_every_encoder(db, settings):
    db.execute(settings)
    casts = [f"c_{name}::text" for name in SCALARS] + [f"a_{name}::text" for name in ARRAYS]
    sql = select(casts, "samples")
    db.check(sql, PROJECTION, has="cast_to_text as=array", lacks="interpret", handed_back=0)


def test_other_types_are_interpreted(db):
    others = [name for name in SAMPLES if name not in ARRAYS]
    casts = [f"{kind}_{name}::text" for name in others for kind in "ca"]
    of_json = [cast for cast in casts if cast.startswith("c_json")]
    db.check(select(of_json, "samples"), PROJECTION, has="cast_to_text", handed_back=0)
    casts = [cast for cast in casts if cast not in of_json]
    sql = select([*casts, "c_int4 / 2"], "samples")
    db.check(sql, PROJECTION, has="interpret int_divide", lacks="cast_to_text", handed_back=0)


def test_computed_values_and_other_targets(db):
    casts = ["(c_int2 * 1.50)::text", "(c_int4 / 2)::varchar", "c_uuid::varchar(8)"]
    casts += ["c_int8::char(30)", "c_uuid::name", "array[a_int4, a_int4]::text"]
    db.check(select(casts, "samples"), PROJECTION, has="cast_to_text", handed_back=0)


def test_in_filters_and_aggregates(db):
    sql = "select c_uuid from samples where c_uuid::text like '%89ab-cd%'"
    assert db.check(sql, QUAL, has="cast_to_text", handed_back=0)
    sql = (
        "select c_int4::text, max(c_numeric::text), array_agg(a_uuid::text) from samples group by 1"
    )
    db.check(sql, TRANSITION, has="cast_to_text", handed_back=0)


def test_the_switch(db):
    db.set("specjit.enable_copy", False)
    sql = "select c_uuid::text, c_int4 / 2 from samples"
    db.check(sql, PROJECTION, has="int_divide", lacks="cast_to_text", handed_back=0)


def test_zero_bytes_and_invalid_characters_in_an_array(db):
    create_odd_strings(db)
    sql = "select textsend(a::text), textsend(p::varchar) from odd"
    rows = db.check(sql, PROJECTION, has="cast_to_text", handed_back=0, ordered=True)
    assert [bytes.fromhex(text[2:]) for text in rows[1]] == [b"{a,NULL,a}", b"{a}"]


def test_a_long_value_leaves_no_memory_behind(db):
    db.execute("""
        create table t as select convert_to(repeat('x', n), 'utf8') b
        from unnest('{8000000, 1, 1}'::int[]) n;
        create function used() returns int8 language sql set jit = off
        as 'select sum(total_bytes) from pg_backend_memory_contexts'
    """)
    sql = "select length(b::text), length(b) = 1 and used() > 12e6 from t"
    rows = db.check(sql, PROJECTION, has="cast_to_text", handed_back=0, ordered=True)
    assert rows == [("16000002", "f"), ("4", "f"), ("4", "f")]

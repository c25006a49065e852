"""Casts to text are written by COPY's encoders."""

import pytest

from copy_support import SAMPLES, create_samples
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
    db.check(select(casts, "samples"), PROJECTION, has="cast_to_text as=array", lacks="interpret")


def test_other_types_are_interpreted(db):
    others = [name for name in SAMPLES if name not in ARRAYS]
    casts = [f"{kind}_{name}::text" for name in others for kind in "ca"]
    sql = select([*casts, "c_int4 / 2"], "samples")
    db.check(sql, PROJECTION, has="interpret", lacks="cast_to_text")


def test_computed_values_and_other_targets(db):
    casts = ["(c_int2 * 1.50)::text", "(c_int4 / 2)::varchar", "c_uuid::varchar(8)"]
    casts += ["c_int8::char(30)", "c_uuid::name", "array[a_int4, a_int4]::text"]
    db.check(select(casts, "samples"), PROJECTION, has="cast_to_text")


def test_in_filters_and_aggregates(db):
    sql = "select c_uuid from samples where c_uuid::text like '%89ab-cd%'"
    assert db.check(sql, QUAL, has="cast_to_text")
    sql = (
        "select c_int4::text, max(c_numeric::text), array_agg(a_uuid::text) from samples group by 1"
    )
    db.check(sql, TRANSITION, has="cast_to_text")


def test_the_switch(db):
    db.set("specjit.enable_copy", False)
    db.check("select c_uuid::text, c_int4 / 2 from samples", PROJECTION, lacks="cast_to_text")

"""Every type in types.def as a join's key, and as a group's.

A kernel computes the server's own hash. Any other would still find the matches in a table that a
kernel had filled, so here the server takes a share of each side. The groups' order shows it too.
"""

import re

import pytest

from manual_support import read
from pipeline_support import AS_WRITTEN
from support import BUILD, FUSED, JOIN, values

MOMENTS = "-infinity | 0001-01-01 BC | 1999-12-31 23:59:59.999999 | 2000-01-01 | infinity"
FLOATS = "0 -0 1 -1 0.1 1e-30 NaN -NaN inf -inf"
# The hash takes twelve bytes at a time, and then what is left.
STRINGS = "|".join("abcdefghijklmnopqrstuvwxyzé"[:length] for length in range(28))

#: The operation that hashes the type, and values. Some of them are equal, but differ in bytes.
SAMPLES = {
    "BOOL": ("key_hash_int", "t f"),
    "INT2": ("key_hash_int", "-32768 -1 0 1 32767"),
    "INT4": ("key_hash_int", "-2147483648 -1 0 1 2147483647"),
    "INT8": ("key_hash_int", "-9223372036854775808 -4294967296 -1 0 4294967297 4294967296"),
    "OID": ("key_hash_int", "0 1 2147483648 4294967295"),
    "ANYENUM": ("key_hash_int", "low high"),
    "FLOAT4": ("key_hash_float", FLOATS),
    "FLOAT8": ("key_hash_float", FLOATS),
    "NUMERIC": (
        "key_hash_numeric",
        "0 0.00 1 1.0 -1 10000 0.0001 12345.678 1e300 1e-300 1.5e-70 NaN inf -inf",
    ),
    "DATE": ("key_hash_int", MOMENTS),
    "TIME": ("key_hash_int", "00:00 00:00:00.000001 12:00 24:00"),
    "TIMESTAMP": ("key_hash_int", MOMENTS),
    "TIMESTAMPTZ": ("key_hash_int", MOMENTS),
    "INTERVAL": ("key_hash_call", "0 | 1 day | 24 hours | 1 mon | 30 days | -1 sec"),
    "TEXT": ("key_hash_string", STRINGS),
    "VARCHAR": ("key_hash_string", STRINGS),
    "BPCHAR": ("key_hash_string", STRINGS),
    "BYTEA": ("key_hash_string", rf"{STRINGS}|\x00|\x0000|\xff"),
    "UUID": ("key_hash_uuid", f"{'0' * 32} {'f' * 32} 1{'0' * 31} {'0' * 31}1"),
}


def test_every_type_has_samples():
    assert set(re.findall(r"^TYPE\((\w+),", read("ir_templates/types.def"), re.M)) == set(SAMPLES)


def create_tables(db, outer, inner, words):
    """The last column is never selected, so that the scans project."""
    db.execute(f"""
        set jit = off; create type mood as enum ('low', 'high'); {AS_WRITTEN};
        create table probing as select v, row_number() over ()::int as id, 0 as unused
        from generate_series(1, 20), {values(outer, words)} as samples;
        create table built as select v, row_number() over ()::int as id, 0 as unused
        from generate_series(1, 3), {values(inner, words)} as samples;
        analyze probing, built; reset jit
    """)


def check_join(db, hashing):
    db.set("specjit.debug_hand_back_interval", 7)
    sql = "select p.id, b.id from probing p full join built b on p.v = b.v"
    for side in (JOIN, BUILD):
        db.check(sql, side, has=f"{hashing} key_hash_add", handed_back=(1, 700), ordered=True)
    db.set("specjit.debug_hand_back_interval", 0)


@pytest.mark.parametrize("name", SAMPLES)
def test_each_type(db, name):
    hashing, words = SAMPLES[name]
    type_name = "mood" if name == "ANYENUM" else name
    create_tables(db, type_name, type_name, words)
    if name == "BPCHAR":
        db.execute("update probing set v = v::text || repeat(' ', id % 11); analyze probing")
    check_join(db, hashing)
    db.set("enable_hashagg", True)
    sql = "select v, count(*) from probing group by v"
    db.check(sql, FUSED, has="find_group", handed_back=0, ordered=True)


def test_floats_of_two_widths(db):
    create_tables(db, "float4", "float8", FLOATS)
    db.set("specjit.debug_hand_back_interval", 7)
    sql = "select p.id, b.id from probing p full join built b on p.v = b.v"
    db.check(sql, (JOIN, BUILD), has="key_hash_float", handed_back=(1, 200), ordered=True)


def test_a_type_that_is_hashed_by_a_call(db):
    create_tables(db, "jsonb", "jsonb", '1 | 1.0 | null | [] | {"a": 1, "b": 2} | {"b": 2, "a": 1}')
    db.set("enable_hashagg", True)
    sql = "select v, count(*) from probing group by v"
    db.check(sql, FUSED, has="key_hash_call", handed_back=0, ordered=True)


def test_looking_ahead_skips_toasted_keys(db):
    db.execute(f"""
        create table t as select repeat(n::text, case when n % 500 = 0 then 2000 else 1 end) as v
        from generate_series(1, 20000) n;
        analyze t; {AS_WRITTEN}; set work_mem = '16MB'
    """)
    sql = "select count(*), sum(length(b.v)) from t a join t b using (v)"
    db.check(sql, JOIN, has="look_ahead key_hash_in_place", handed_back=0)

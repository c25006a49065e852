"""Casts between numerics, floats and text, and the rounding of floats."""

import math
import random

from support import PROJECTION, select, values

FROM_FLOATS = ["f::numeric", "r::numeric", "f::numeric(30, 2)"]
ROUNDED = ["floor(f)", "ceil(f)", "ceiling(f)", "round(f)", "trunc(f)"]
FROM_TEXT = ["v::numeric", "v::float8", "v::float4", "v::int2", "v::int4", "v::int8", "v::bool"]


def floats(rng, count):
    for exponent in range(-6, 19):
        power = float(f"1e{exponent}")
        yield from (power, math.nextafter(power, 0), math.nextafter(power, math.inf))
    for _ in range(count):
        yield rng.uniform(-1, 1) * 10 ** rng.randint(-5, 18)
        yield round(rng.uniform(-1000, 1000), rng.randrange(6))
        # Ties, in the sixteenth digit or the seventh.
        yield rng.randrange(10 ** rng.choice((5, 6, 13, 14, 15))) + rng.choice((0.5, 0.25, 0.125))


def decimals(rng, count):
    for _ in range(count):
        digits, scale = rng.randint(1, 35), rng.randint(0, 30)
        yield f"{rng.randint(1, 10**digits) * rng.choice((1, -1))}e-{scale}"
        # Halfway between two floats, or all but.
        tie = (rng.getrandbits(bits := rng.choice((24, 53))) | 1 << bits - 1) * 2 + 1
        halvings = rng.randint(0, 12)
        yield f"{tie * 5**halvings * 10**7 + rng.randint(-1, 1)}e-{halvings + 7}"


def test_from_floats(db, count=1500):
    db.load("t", "f float8, r float4", [(f, f) for f in floats(random.Random(5), count)])
    db.check(
        select([*FROM_FLOATS, *ROUNDED, "sqrt(abs(f))", "|/ abs(r)"], "t"),
        PROJECTION,
        has="float_to_fixed float_round float_root",
        lacks="call interpret",
        handed_back=0,
    )


def test_from_unusual_floats(db):
    unusual = values("float8", "0 -0 -0.5 0.5 NaN Infinity -Infinity 1e-30 1e-40 3e38 1e37 -1")
    states = db.check_each(
        [*FROM_FLOATS, *ROUNDED, "sqrt(f)"],
        f"select v as f, v::float4 as r from {unusual} as unusual",
        has="float_to_fixed float_root",
        handed_back=14,
    )
    assert states == {"22003", "2201F"}


def test_to_floats(db, count=2000):
    rows = [*decimals(random.Random(6), count), "0", "0e-20", "1e-38", "1.7e38"]
    db.load("t", "v numeric", [(row,) for row in rows])
    db.check(
        "select v::float8, v::float4, (-v)::float8 from t",
        PROJECTION,
        has="fixed_to_float",
        lacks="call interpret",
        handed_back=0,
    )


def test_from_plain_text(db):
    rng = random.Random(7)
    rows = [
        (number, rng.randint(-(2**63), 2**63 - 1), rng.choice(("t", "f", "true", "false")))
        for number in decimals(rng, 1000)
    ]
    db.load("seeds", "n numeric, i text, b varchar", rows)
    db.execute("create table t as select n::text as v, i, b from seeds")
    db.check(
        select([*FROM_TEXT[:3], "v::numeric(38, 1)", "i::int8", "b::bool"], "t"),
        PROJECTION,
        has="slice_to_fixed slice_to_bool",
        lacks="call interpret",
        handed_back=0,
    )


def test_from_any_text(db):
    words = ["", " 1", "1 ", "+1", "-", "-0", "-0.0", "007", "1.", ".5", "1.50", "1.2.3", "1e3"]
    words += ["--1", "1_0", "0x1F", "NaN", "inf", "32768", "-32768", "2147483648", str(2**63)]
    words += ["9" * 38, "9" * 39, "0." + "0" * 35 + "1", "t", "T", "tru", "true ", "falsee", "no"]
    db.load("t", "v text", [(word,) for word in [*words, None]])
    states = db.check_each(FROM_TEXT, "table t", has="slice_to_fixed", handed_back=60)
    assert states == {"22003", "22P02"}

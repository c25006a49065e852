"""Seeded dates and timestamps, against the server's functions."""

import random

import pytest

from support import PROJECTION, comparisons, select, values

pytestmark = pytest.mark.usefixtures("batching")

DATES = """2000-01-01|1999-12-31|2024-02-29|4714-11-24 BC|0001-12-31 BC|294276-12-31|294277-01-01
    |5874897-12-31|infinity|-infinity"""
TIMESTAMPS = """2000-01-01|1999-12-31 23:59:59.999999|2024-01-31 12:00|4714-11-24 BC
    |4713-01-31 BC|294276-12-31 23:59:59.999999|294276-01-31|infinity|-infinity"""
INTERVALS = """0|1 us|-1 us|1 day|-1 day|1 mon|-1 mon|1 mon -31 days|-1 day 24 hours|290000 years
    |2147483647 mons|-2147483648 mons|2147483647 days|-2147483648 days|2562047788 hours"""


@pytest.mark.parametrize("days", [1500, 150_000, 2_000_000])
def test_arithmetic_in_range(db, days):
    rng = random.Random(days)
    rows = [
        (
            rng.randint(-days, days),
            rng.randint(-days, days),
            f"{rng.choice((0, 1, 86_399_999_999, rng.randrange(86_400_000_000)))} us",
            f"{rng.randint(-1300, 1300) * rng.randint(0, 1)} mons {rng.randint(-400, 400)} days"
            f" {rng.randint(-(10**12), 10**12)} us",
        )
        for _ in range(4000)
    ]
    db.load("seeds", "x int, y int, clock interval, span interval", rows)
    db.execute("""
        set timezone = 'America/New_York';
        create table t as select d, e, d + clock as s, e + clock * 0.5 as u, span, x % 9999 as n,
            (d + clock)::timestamptz as z
        from seeds, lateral (select date '2000-01-01' + x as d, date '2000-01-01' + y as e) days
    """)
    expressions = ["d + n", "d - n", "d - e", "d::timestamp", "s::date", "s + span", "s - span"]
    expressions += ["d + span", "d - span", "s - u", "s + interval '1 mon'", "s - interval '1 y'"]
    expressions += ["z + interval '36 h'", "z - timestamptz '2000-01-01'", "s < u", "d < e"]
    db.check(
        select([*expressions, *comparisons("d", "s"), "s > d"], "t"),
        PROJECTION,
        ordered=True,
        handed_back=0,
        has="date_add_days date_difference date_to_timestamp timestamp_to_date timestamp_add"
        " timestamp_difference",
        lacks="call interpret",
    )
    zoned = ["z + interval '1 day'", "z - span", "z::date", "z < d", "z = s"]
    db.check(
        select(zoned, "t"),
        PROJECTION,
        has="timestamp_add_zoned timestamp_shift",
        lacks="call",
        handed_back=0,
        ordered=True,
    )


@pytest.mark.parametrize(
    ("left", "right", "expressions", "has"),
    [
        (
            ("date", DATES),
            ("int", "0 1 -1 2147483647 -2147483648"),
            ["a + b", "a - b"],
            "date_add_days",
        ),
        (("date", DATES), ("date", DATES), ["a - b", "a::timestamp", "a < b"], "date_difference"),
        (
            ("date", DATES),
            ("timestamp", TIMESTAMPS),
            [*comparisons("a", "b"), "b::date - a"],
            "date_to_timestamp",
        ),
        (("date", DATES), ("interval", INTERVALS), ["a + b", "a - b"], "timestamp_add"),
        (("timestamp", TIMESTAMPS), ("interval", INTERVALS), ["a + b", "a - b"], "timestamp_add"),
        (
            ("timestamp", TIMESTAMPS),
            ("timestamp", TIMESTAMPS),
            ["a - b", "a + interval '1 y'"],
            "timestamp_difference",
        ),
    ],
)
def test_the_ends_of_time(db, left, right, expressions, has):
    source = f"select x.v as a, y.v as b from {values(*left)} x, {values(*right)} y"
    assert db.check_each(expressions, source, has=has, handed_back=120) == {"22008"}

"""date_trunc, extract and time zones on seeded moments, against the server's functions."""

import random

import pytest

from support import FUSED, PROJECTION, SCAN, comparisons, select, values

FIXED_ZONES = ["UTC", "<+0545>-05:45", "Etc/GMT+11"]
ZONES = [*FIXED_ZONES, "America/New_York"]

TRUNCATED = ["year", "quarter", "month", "week", "day", "hour", "minute", "second"]
OF_DATES = ["year", "quarter", "month", "week", "day", "dow", "isodow", "doy"]
FIELDS = [*OF_DATES, "hour", "minute", "second", "epoch"]
OTHER_UNITS = ["millennium", "century", "decade", "milliseconds", "microseconds", "mons", "YEARS"]

#: Days from 2000-01-01: the common era's start, and a little inside the range of timestamps.
COMMON_ERA, FIRST_DAY, LAST_DAY = -730119, -2451545 + 400, 106751983 - 400
DAY = 86_400_000_000

ENDS = """4714-11-24 BC|4714-11-24 12:00 BC|4714-12-31 BC|4713-01-01 BC|0001-12-31 23:59:59 BC
    |0001-01-01|0002-01-01|1999-12-31 23:59:59.999999|294247-01-10|294276-12-31 23:59:59.999999
    |infinity|-infinity"""


def load(db, first, last):
    """Half are drawn evenly. The rest are near new years, leap days and clock changes."""
    rng = random.Random(first)
    rows = [
        (
            rng.randint(first, last),
            rng.choice((None, rng.randint(-5, 5), rng.choice((58, 59, 60, 68, 90, 306))))
            if n % 4
            else None,
            f"{rng.choice((0, 1, DAY - 1, DAY // 24 * rng.randrange(24), rng.randrange(DAY)))} us",
        )
        for n in range(1500)
    ]
    db.load("seeds", "days int, of_year int, clock interval", rows)
    db.execute("""
        create table t as select d, d + clock as s, (d + clock) at time zone 'UTC' as z
        from seeds, lateral (select date '2000-01-01' + days as drawn) x, lateral (
            select coalesce(drawn - extract(doy from drawn)::int + 1 + of_year, drawn) as d) y;
        insert into t values (null, null, null)
    """)


def calls(column, truncated, fields):
    return [
        *(f"date_trunc('{unit}', {column})" for unit in truncated),
        *(f"extract({unit} from {column})" for unit in fields),
        *(f"date_part('{unit}', {column})" for unit in fields if unit not in ("second", "epoch")),
    ]


@pytest.mark.parametrize("zone", ZONES)
@pytest.mark.parametrize(
    ("first", "last"),
    [(-40_000, 40_000), (FIRST_DAY, COMMON_ERA + 2000), (0, LAST_DAY)],
    ids=["modern", "ancient", "remote"],
)
def test_every_unit(db, zone, first, last):
    """Each unit that can hand back has its own query, so that it cannot hide the others."""
    load(db, first, last)
    db.set("timezone", zone)
    for column, fields in (("d", OF_DATES), ("s", FIELDS), ("z", FIELDS)):
        safe = [sorted(set(units) - {"week", "epoch"}) for units in (TRUNCATED, fields)]
        has, lacks = "timestamp_truncate timestamp_field", "call"
        sql = select(["d + 1", *calls(column, *safe)], "t")
        db.check(sql, PROJECTION, has=has, lacks=lacks, handed_back=0, ordered=True)
        # Far from our own time, these may hand back any row.
        most = 0 if first == -40_000 else 1500
        sql = select(["d + 1", *calls(column, ["week"], ["week"])], "t")
        db.check(sql, PROJECTION, has=has, lacks=lacks, handed_back=most, ordered=True)
        sql = f"select d + 1, extract(epoch from {column}) from t"
        has = "int_to_fixed" if column == "d" else "microseconds_to_fixed"
        db.check(sql, PROJECTION, has=has, lacks=lacks, handed_back=most, ordered=True)


@pytest.mark.parametrize("zone", ZONES)
def test_casts_and_comparisons(db, batching, zone):
    load(db, FIRST_DAY, LAST_DAY)
    db.set("timezone", zone)
    casts = ["z::date", "z::timestamp", "s::timestamptz", "d::timestamptz", "d + 1"]
    tests = [test for sides in ("dz", "zd", "sz", "zs") for test in comparisons(*sides)]
    proof = {"has": "timestamp_shift", "lacks": "call"}
    db.check(select([*casts, *tests], "t"), PROJECTION, ordered=True, handed_back=0, **proof)


@pytest.mark.parametrize("zone", FIXED_ZONES)
def test_the_ends_of_time(db, zone):
    db.execute(f"""
        create table t as select v::date as d, v as s, v at time zone 'UTC' as z
        from {values("timestamp", ENDS)} x;
        insert into t (d) values ('294277-01-01'), ('5874897-12-31')
    """)
    db.set("timezone", zone)
    for column, fields in (("d", OF_DATES), ("s", FIELDS), ("z", FIELDS)):
        db.check_each(
            calls(column, TRUNCATED, fields),
            "table t",
            has="timestamp_truncate timestamp_field",
            handed_back=170,
        )
    db.check_each(
        ["z::date", "z::timestamp", "s::timestamptz", "d::timestamptz", "d < z", "s >= z"],
        "table t",
        has="timestamp_shift",
        handed_back=20,  # within two days of either end
    )


def test_other_units_are_left_to_the_server(db):
    load(db, -40_000, 40_000)
    others = [
        f"{name}('{unit}', s)" for name in ("date_trunc", "date_part") for unit in OTHER_UNITS
    ]
    others += ["extract(isoyear from d)", "extract(julian from s)", "extract(timezone from z)"]
    others += ["date_part('second', s)", "date_trunc('day', z, 'Japan')"]
    db.check(
        select(["d + 1", *others], "t"),
        PROJECTION,
        has="call",
        lacks="timestamp_truncate timestamp_field",
        handed_back=0,
    )
    db.check(
        "select d + 1, extract(hour from d) from t",
        PROJECTION,
        has="call",
        handed_back=0,
        error="0A000",
    )
    db.check(
        "select d + 1, date_trunc('fortnight', s) from t",
        PROJECTION,
        has="call",
        handed_back=0,
        error="22023",
    )


def test_filters_and_groups(db):
    load(db, 0, 3000)
    db.execute("set timezone = 'UTC'; set enable_sort = off")
    condition = "s between date '2001-01-01' and date '2006-01-01' and z >= date '2002-03-04'"
    db.check(
        f"select s from t where {condition} and extract(dow from d) < 6",
        SCAN,
        has="timestamp_field timestamp_shift",
        lacks="call",
        handed_back=0,
    )
    keys = "date_trunc('month', z), extract(isodow from d)"
    sql = f"select {keys}, sum(extract(second from s)) from t where {condition} group by 1, 2"
    db.check(sql, FUSED, handed_back=0, has="microseconds_to_fixed", lacks="call")


def test_the_zone_changes_under_a_cursor(db, batching):
    db.execute("""
        set timezone = 'UTC';
        create table t as select timestamptz '2020-06-01 12:00' as z from generate_series(1, 3)
    """)
    sql = "select extract(hour from z) from t"
    db.check(sql, PROJECTION, has="timestamp_shift", handed_back=0)
    with db.rolled_back():
        db.execute(f"declare c cursor for {sql}")
        for zone, hour in (("UTC", "12"), ("America/New_York", "8"), ("UTC", "12")):
            db.set("timezone", zone)
            assert db.value("fetch c") == hour

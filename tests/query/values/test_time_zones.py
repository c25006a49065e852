"""Times at and around the changes of a zone's clocks, against the server's functions."""

import pytest

from support import PROJECTION, comparisons, pairs, select, values

ZONES = [
    "America/New_York",
    "America/Sao_Paulo",  # skipped midnight
    "America/Havana",  # has it twice
    "Australia/Lord_Howe",  # moves by half an hour
    "Africa/Casablanca",  # changes twice in five weeks
    "Africa/Monrovia",  # had seconds in its offset
    "Europe/Dublin",  # saves daylight in winter
    "Pacific/Apia",  # skipped a day
    "Pacific/Kiritimati",
    "AAA-23:59BBB23:59,M3.2.0,M11.1.0",
    "AAA3BBB,J1/0,J365/25",
    "AAA0BBB,J1/0,J2/0",  # changes at the server's epoch
]

# The moments are around so many changes of each century, and around the edges of the table's spans.
MOMENTS = """
    create function offset_at(z timestamptz) returns interval language sql stable
    return z::timestamp - (z at time zone 'UTC');

    create function change_after(z timestamptz) returns timestamptz language plpgsql as $$
    begin
        for bits in reverse 19..0 loop
            if offset_at(z + 2 ^ bits * interval '1 s') = offset_at(z) then
                z := z + 2 ^ bits * interval '1 s';
            end if;
        end loop;
        return z + interval '1 s';
    end $$;

    create table changes as select change_after(z) as z from (
        select z, row_number() over (partition by century order by size desc, hashint8(n)) as rank
        from (values (1710, 8), (1910, 110), (2035, 5), (2283, 4), (4000, 2)) c (century, years),
            generate_series(0, years * 52) as n,
            lateral (select make_timestamptz(century, 1, 1, 12, 0, 0, 'UTC')
                            + n * interval '168 h' as z) as weeks,
            abs(extract(epoch from offset_at(z + interval '168 h') - offset_at(z))) as size
        where size > 0
    ) as ranked where rank <= {changes};
    insert into changes
    select timestamptz '2000-01-01 UTC' + n * 2 ^ 42 * interval '1 us'
    from unnest('{{-2048, 0, 1, 2048}}'::int[]) as n;

    create table t as
    select z + step as z, s, s::date as d, (array['1 day', '-1 day', '1 mon', '1 mon -30 days 1 h',
        '-6 mons 1 day', '0', '25 h'])[row_number() over () % 7 + 1]::interval as span
    from changes,
        unnest('{{0, 1 us, 30 min, 1 h, 23 h, 24 h, 24 h 30 min, 72 h}}'::interval[]) as distance,
        lateral (values (distance), (-distance)) as steps (step),
        lateral (values (z), (z - interval '1 s')) as sides (side),
        lateral (select (z at time zone 'UTC') + offset_at(side) + step as s) as locals
"""

UNITS = ["year", "quarter", "month", "week", "day", "hour", "minute", "second"]

SHIFTED = [
    *(f"date_trunc('{unit}', z)" for unit in UNITS),
    *(f"extract({unit} from z)" for unit in [*UNITS, "dow", "doy", "epoch"]),
    *comparisons("s", "z"),
    *["date_part('hour', z)", "date_part('epoch', z)", "z = d", "d < z", "z >= s"],
    *["z::date", "z::time", "z::timestamp", "s::timestamptz", "d::timestamptz"],
    *["z + span", "z - span", "z + interval '1 day'", "z::text", "to_char(z, 'DD HH24:MI:SS')"],
]


def load_moments(db, zone, changes=4):
    db.set("timezone", zone)
    with db.another() as loader:
        loader.set("timezone", zone)
        loader.execute(f"set jit = off; {MOMENTS.format(changes=changes)}")


def in_zone(zone):
    truncations = [f"date_trunc('{unit}', z, '{zone}')" for unit in ("month", "day", "hour")]
    return [f"z at time zone '{zone}'", f"s at time zone '{zone}'", *truncations]


@pytest.mark.parametrize("zone", ZONES)
def test_around_each_change(db, zone):
    load_moments(db, zone)
    proof = {"handed_back": 0, "lacks": "call interpret"}
    has = "timestamp_shift cast_to_text"
    db.check(select(SHIFTED, "t"), PROJECTION, has=f"timestamp_add_zoned {has}", **proof)
    if "/" in zone:
        db.set("timezone", "Asia/Kathmandu")
        sql = select([*in_zone(zone), *in_zone("utc")], "t")
        db.check(sql, PROJECTION, has="timestamp_shift", **proof)


@pytest.mark.parametrize("zone", ["AAA0BBB160", "AAA0BBB-160", "AAA-100"])
def test_offsets_of_several_days(db, zone):
    """In some year, a change comes just after the end of a span. A first row fills the span."""
    db.set("timezone", zone)
    db.execute("""
        create table t as select s, s at time zone 'UTC' as z from generate_series(0, 700) as n,
        generate_series(1, 2) as twice,
        lateral (select timestamp '2000-01-01 23:00' + n * 2 ^ 42 * interval '1 us' as s) as ends
    """)
    db.check("select s::timestamptz from t", PROJECTION, has="timestamp_shift", handed_back=0)
    db.check("select z::text from t", PROJECTION, has="cast_to_text", handed_back=0)
    db.check("select z::timestamp from t", PROJECTION, has="timestamp_shift", handed_back=1402)


def test_copy_writes_each_offset(copier):
    load_moments(copier, "Europe/Dublin")
    for zone in ("Europe/Dublin", "Africa/Monrovia", "America/St_Johns", "AAA0BBB160"):
        copier.set("timezone", zone)
        copier.check_copy("(select z from t)", to=(False,))


@pytest.mark.parametrize("zone", ["America/New_York", "Pacific/Kiritimati"])
def test_the_ends_of_time(db, zone):
    times = """4714-11-24 00:00+00 BC|4714-11-27 00:00+00 BC|294276-12-31 23:59:59.999999+00
        |294276-12-28 00:00+00|2024-03-10 07:00+00|infinity|-infinity"""
    spans = "0|1 us|-4 days|4 days|1 mon -31 days|-1 mon|2147483647 mons|-2147483648 days"
    if db.connection.info.server_version >= 170000:
        spans += "|infinity|-infinity"
    db.set("timezone", zone)
    states = db.check_each(
        ["a + b", "a - b", "a::time", "date_trunc('month', a)", "a at time zone 'Asia/Tokyo'"],
        pairs(values("timestamptz", times), values("interval", spans)),
        has="timestamp_add_zoned",
        handed_back=150,
    )
    assert states == {"22008"}


def test_the_session_may_give_utc_another_meaning(db):
    db.execute("create table t as select now() as z, 1 as n; set timezone = 'UTC+3'")
    db.check("select z at time zone 'UTC', n + 1 from t", PROJECTION, has="int_add", handed_back=0)


def test_the_zone_changes_between_fetches(db):
    load_moments(db, ZONES[0], changes=1)

    def fetched(jit):
        with db.rolled_back():
            db.execute(f"set local jit = {jit}; declare c cursor for {select(SHIFTED, 't')}")
            rows = []
            for zone in (ZONES[0], "Europe/Dublin", ZONES[0], "UTC"):
                db.execute(f"set local timezone = '{zone}'")
                rows += db.rows("fetch 30 from c")
            db.execute("close c")
            return rows

    with db.kernels_take_rows(30):
        assert fetched(True) == fetched(False)

"""Arithmetic on intervals, bins of time, and times from an epoch."""

import random

from support import PROJECTION, comparisons, pairs, select, values

EXTREMES = """0|1 us|-1 day|1 mon|30 days|720 hours|-13 mons|290000 years|300000 years
    |2147483647 mons|-2147483648 mons|2147483647 days|-2147483648 days|2562047788 hours
    |-2562047788 hours|9007199254740993 us"""

ARITHMETIC = ["a + b", "a - b", "a * n", "n * b", "extract(epoch from a)", *comparisons("a", "b")]


def test_arithmetic_in_range(db):
    rng = random.Random(1)

    def span():
        months, days = (rng.choice((0, 1, 30, rng.randint(-3000, 3000))) for _ in range(2))
        time = rng.choice((0, 86_400_000_000, rng.randint(-(10**12), 10**12)))
        return f"{months} mons {days} days {time} us"

    rows = [(span(), span(), rng.randint(-5000, 5000)) for _ in range(3000)]
    db.load("t", "a interval, b interval, n int", rows)
    db.check(
        select([*ARITHMETIC, "extract(epoch from a - b) / 60"], "t"),
        PROJECTION,
        has="interval_compare interval_add interval_repeat interval_length",
        lacks="call interpret",
        handed_back=0,
    )


def test_arithmetic_at_the_extremes(db):
    infinite = "|infinity|-infinity" if db.connection.info.server_version >= 170000 else ""
    spans = values("interval", EXTREMES + infinite)
    source = f"""
        select *, (array[0, 1, -1, 3, 2147483648])[row_number() over () % 5 + 1] as n
        from ({pairs(spans, spans)}) as spans
    """
    assert db.check_each(ARITHMETIC[:8], source, has="interval_add", handed_back=650) == {"22008"}


def test_bins_and_epochs(db):
    rng = random.Random(2)
    rows = [
        (
            rng.choice(("15 min", "1 day", "7 days -1 us", f"{rng.randint(10**6, 10**13)} us")),
            rng.choice((rng.uniform(-9e10, 9e10), rng.uniform(0, 2e9), rng.randrange(10**9) / 128)),
        )
        for _ in range(3000)
    ]
    db.load("t", "stride interval, f float8", rows)
    db.check(
        """select to_timestamp(f), date_bin(stride, to_timestamp(f), '2001-02-03 04:05:06.7'),
               date_bin('1 h', to_timestamp(f)::timestamp, '4000-01-01 BC') from t""",
        PROJECTION,
        has="timestamp_bin timestamp_of_epoch",
        lacks="call interpret",
        handed_back=0,
    )


def test_bins_and_epochs_at_the_extremes(db):
    times = values("timestamp", "4714-11-24 BC|1999-12-31|2000-01-01|294276-12-31|infinity")
    source = f"""
        select *, (array['NaN', '-Infinity', '1e11', '-3e11', '1e13', '-0', '5e-7']::float8[])
                  [row_number() over () % 7 + 1] as f
        from ({pairs(times, times)}) as times,
            {values("interval", "0|1 us|1 day|11 days|-1 day|1 mon|2147483647 days")} as strides
    """
    states = db.check_each(
        ["date_bin(v, a, b)", "to_timestamp(f)"], source, has="timestamp_bin", handed_back=160
    )
    assert states == {"0A000", "22008"}

"""to_char of timestamps, with seeded formats."""

import random

from support import PROJECTION, select, values

FIELDS = ["YYYY", "YY", "IYYY", "Q", "MM", "IW", "DDD", "DD", "HH24", "HH12", "HH", "MI", "SS"]
FIELDS += ["MS", "US"]
FIELDS += [*map(str.lower, FIELDS), "Mon", "Dy"]
SEPARATORS = ["-", " ", ":", ",", ".", '"T"', '"DD"', '""', "/0"]


def load(db):
    rng = random.Random(3)
    edges = ["1000-01-01", "9999-12-31 23:59:59.999999", "2021-01-03 12:00", "2024-12-30", None]
    rows = [
        f"{rng.randint(1000, 9999)}-{rng.choice((1, 12, rng.randint(1, 12)))}-{rng.randint(1, 28)}"
        f" {rng.randrange(24)}:{rng.randrange(60)}:{rng.uniform(0, 59):.6f}"
        for _ in range(300)
    ]
    db.load("t", "s timestamp", [(row,) for row in edges + rows])


def test_fields_of_a_fixed_width(db):
    load(db)
    rng = random.Random(4)
    for _ in range(6):
        formats = [
            "".join(field + rng.choice(SEPARATORS) + " " for field in rng.sample(FIELDS, 8))
            for _ in range(3)
        ]
        formats += [rng.choice(("YYYYMMDDHH24MISSUS", "DDDDyYYYYYY", '""', 'DD "open'))]
        sql = select([f"to_char(s, '{text}')" for text in formats], "t")
        db.check(sql, PROJECTION, has="timestamp_format", lacks="call", handed_back=0)


def test_other_formats_are_left_to_the_server(db):
    load(db)
    formats = ["Month", "MON", "dy", "DDth", "FMDD", "SSSS", "ssss", "Y,YYY", "YYY", "DDDD", ""]
    formats += ["TMMon", "DDSP", r"\"DD\"", "HH AM", "MM é", "Yyyy"]
    sql = select(["s::date", *(f"to_char(s, '{text}')" for text in formats)], "t")
    db.check(sql, PROJECTION, has="call", lacks="timestamp_format", handed_back=0)


def test_other_years_are_handed_back(db):
    times = values("timestamp", "0999-12-31|10000-01-01|2000-01-01 BC|infinity|-infinity")
    db.check_each(
        ["to_char(v, 'YYYY IYYY')"],
        f"select * from {times} x",
        has="timestamp_format",
        handed_back=(5, 5),
    )

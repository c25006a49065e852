"""Searching arrays that are not constants, and comparing arrays and ranges."""

import itertools
import random

import pytest

from support import PROJECTION, QUAL, select

UUID = "00000000-0000-0000-0000-00000000000"

ELEMENTS = {
    "int2": ["0", "-1", "255", "-32768"],
    "int4": ["0", "-1", "65535", "-2147483648"],
    "int8": ["0", "-1", "4294967295", "4294967296"],
    "oid": ["0", "1", "4294967295", "2147483648"],
    "bool": ["t", "f"],
    "date": ["2000-01-01", "1999-12-31", "infinity"],
    "uuid": [UUID + "1", UUID + "2", "1" + UUID[1:] + "1"],
    "text": ['""', "a", '"a "', "abcde", "x" * 17, "x" * 8 + "y" + "x" * 8, "z" * 200],
    "bpchar": ['""', '" "', "a", '"a  "', "abcde"],
}

SEARCHES = ["v = any(a)", "v <> all(a)", "a @> b", "a <@ b", "a && b"]


def array(rng, words):
    def row(length):
        return "{" + ",".join(rng.choices(words, k=length)) + "}"

    words = rng.sample([*words, "NULL"], rng.randint(1, 3))
    length = rng.choice((1, 1, 2, 3, 9, 40))
    shapes = [row(length), row(length), f"{{{row(length)},{row(length)}}}", "[-1:0]=" + row(2)]
    return rng.choice([*shapes, *shapes, "{}", None])


def load_arrays(db, name, count=500):
    rng = random.Random(name)
    words = ELEMENTS[name]
    sought = [None, *(word.strip('"') for word in words)]
    rows = [
        ("x" * (n % 4), array(rng, words), array(rng, words), rng.choice(sought))
        for n in range(count)
    ]
    db.load("t", f"padding text, a {name}[], b {name}[], v {name}", rows)
    # These are compressed, or out of line.
    db.execute("""
        alter table t alter b set storage external;
        insert into t select '', array_fill(v, '{3000}') || w, array_fill(w, '{1500}'), w
        from (select v, lead(v) over () as w from t limit 6) as neighbours
    """)


@pytest.mark.parametrize("name", ELEMENTS)
def test_arrays(db, name):
    load_arrays(db, name)
    db.check(
        select(SEARCHES, "t"),
        PROJECTION,
        has="array_has array_includes",
        lacks="call interpret",
        handed_back=0,
    )


def test_arrays_from_elsewhere(db):
    load_arrays(db, "int4")
    db.check(
        "select v from t where v = any((select array_agg(v) from t where v <> 0)::int[])",
        QUAL,
        has="array_has parameter",
        handed_back=1,  # to run the initplan
    )
    wider = ["v::int8 + 4294967296 = any(a)", "v::int8 = any(a)", "a @> '{-1}'", "'{}' <@ a"]
    db.check(select(wider, "t"), PROJECTION, has="array_has", lacks="interpret", handed_back=0)


def test_the_value_is_computed_once_even_for_no_array(db):
    load_arrays(db, "int4", count=40)
    db.execute("""
        create function loud(v int) returns int language plpgsql
        as $$ begin raise notice '%', v; return v; end $$
    """)
    db.check("select loud(v) = any(a) from t", PROJECTION, has="array_has call", handed_back=0)


@pytest.mark.parametrize(
    ("name", "element", "bounds"),
    [
        ("int4range", "int4", ["-2147483648", "-1", "0", "2147483646"]),
        ("daterange", "date", ["-infinity", "1999-12-31", "2000-01-01", "infinity"]),
        ("int8range", "int8", ["-9223372036854775808", "0", "1", "4294967296"]),
        (
            "tsrange",
            "timestamp",
            ["-infinity", "2000-01-01", "2000-01-01 0:0:0.000001", "infinity"],
        ),
    ],
)
def test_every_pair_of_ranges(db, name, element, bounds):
    ends = [*itertools.combinations_with_replacement(bounds, 2), ("", "")]
    ends += [pair for bound in bounds for pair in ((bound, ""), ("", bound))]
    ranges = [f"{x}{low},{high}{y}" for low, high in ends for x in "[(" for y in ")]"]
    ranges += ["empty", None]
    rows = [(a, b, bounds[n % 4]) for a in ranges for n, b in enumerate(ranges)]
    db.load("t", f"a {name}, b {name}, v {element}", rows)
    db.check(
        select(["a @> b", "a <@ b", "a && b", "a @> v", "v <@ b"], "t"),
        PROJECTION,
        has="range_has range_includes",
        lacks="call interpret",
        handed_back=0,
    )

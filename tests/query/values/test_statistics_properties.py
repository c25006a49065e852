"""Means, variances and their roots under GROUP BY, over many magnitudes and scales."""

import random
from decimal import Decimal

import pytest

from support import TRANSITION, select

NAMES = ("sum", "avg", "var_samp", "var_pop", "stddev_samp", "stddev_pop")
GROUPS = 1200


def groups(chance, most_digits, most_scale):
    """Each has a magnitude, a scale and a spread of its own, and enough rows for an accumulator."""
    for group in range(GROUPS):
        digits = chance.randint(0, most_digits)
        scale = chance.randint(0, chance.choice([min(most_scale, 4), most_scale]))
        middle = chance.choice([0, 10**digits, -(10**digits), chance.randrange(10**digits)])
        spread = chance.choice([0, 1, 10 ** chance.randint(0, digits)])
        unit = chance.choice([1, 1, min(10 ** chance.randint(0, 8), max(spread, 1))])
        for _ in range(chance.choice([1, 2, 10, 16, 25])):
            value = middle + chance.randint(-spread, spread) // unit * unit
            places = chance.randint(0, scale) if group % 9 == 0 else scale
            yield group, Decimal(f"{value}e-{places}")


@pytest.mark.parametrize(
    ("type_name", "digits", "scale"),
    [
        ("int2", 4, 0),
        ("int4", 9, 0),
        ("int8", 18, 0),
        ("numeric", 12, 8),
        ("numeric", 20, 20),
        ("numeric", 38, 38),
    ],
)
def test_every_digit(db, type_name, digits, scale):
    rows = groups(random.Random(f"{type_name} {digits}"), digits, scale)
    db.load("t", f"g int, v {type_name}", ((group, f"{value:f}") for group, value in rows))
    db.execute("analyze t; set enable_sort = off")
    # The bytes show a digit or a weight that the text would hide.
    results = [f"{name}(v)" for name in NAMES] + [f"numeric_send({name}(v))" for name in NAMES[1:]]
    db.check(
        select(["g", *results], "t group by g"),
        TRANSITION,
        has="fixed_sum",
        handed_back=25 * GROUPS if digits > 12 and scale else 0,
    )

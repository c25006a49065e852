"""Seeded values of every weight, scale and sign, against the server's numeric functions."""

import random
from fractions import Fraction

import pytest

from support import PROJECTION, TRANSITION, comparisons, select

pytestmark = pytest.mark.usefixtures("batching")

TOTALS = ["sum(v)", "avg(v)", "min(v)", "max(v)", "var_samp(v)", "stddev_pop(v)"]


def text(units, scale):
    return f"{units}e{-scale}"


def draw(rng, digits):
    """An integer of at most that many digits, often with zeros, nines or a half at its end."""
    length = rng.randint(1, digits)
    unit = 10 ** rng.randrange(length)
    number = rng.randrange(10**length)
    rounded = number // unit * unit
    power = 2 ** rng.randrange((10**digits).bit_length()) + rng.randint(-1, 1)
    shapes = [number, number, rounded, rounded + unit - 1, rounded + unit // 2, unit, power]
    return rng.choice((1, -1)) * min(rng.choice(shapes), 10**digits - 1)


def column(rng, precision, scale):
    """A value for a column; with no scale, for one that is declared as plain numeric."""
    if rng.random() < 0.01:
        return None
    return text(draw(rng, precision), rng.randint(0, 9) if scale is None else scale)


def declared(precision, scale):
    return "numeric" if scale is None else f"numeric({precision},{scale})"


def load_pairs(db, left, right, count):
    rng = random.Random(f"{left}{right}")
    rows = [(column(rng, *left), column(rng, *right)) for _ in range(count)]
    db.load("t", f"a {declared(*left)}, b {declared(*right)}", rows)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ((4, 0), (9, 1)),
        ((9, 2), (9, 3)),
        ((18, 2), (18, 2)),
        ((18, 4), (17, 5)),
        ((18, 18), (12, 7)),
        ((19, 0), (16, 8)),
        ((28, 6), (9, 2)),
        ((7, -3), (3, 9)),
        ((18, None), (18, None)),
        ((15, None), (12, 2)),
    ],
    ids=str,
)
def test_arithmetic_that_always_fits(db, left, right):
    """No row is handed back, so every answer here is a kernel's."""
    load_pairs(db, left, right, 3000)
    expressions = ["a + b", "a - b", "a * b", "-a", "abs(b)", "a * 3 - 0.125", "a - a", "b * 0"]
    expressions += [f"{name}(a, {places})" for name in ("round", "trunc") for places in (-2, 0, 3)]
    expressions += [*comparisons("a", "b"), "a + b - b = a", "a > 0.005", "round(a * b, 1)"]
    sql = select(["a", "b", *expressions], "t")
    db.check(
        sql,
        PROJECTION,
        has="fixed_add fixed_multiply fixed_round fixed_compare",
        lacks="call interpret",
        handed_back=0,
        ordered=True,
    )


@pytest.mark.parametrize(
    ("left", "right"),
    [((38, 0), (38, 0)), ((38, 2), (20, 11)), ((38, 37), (18, 1)), ((42, None), (24, None))],
    ids=str,
)
def test_arithmetic_that_may_overflow(db, left, right):
    load_pairs(db, left, right, 1500)
    expressions = ["a + b", "a - b", "a * b", "-a < b", "round(a, -18)", "round(a, 20)"]
    # A product of these two would seldom fit in 128 bits.
    product = "product_pack" if left == (38, 37) else "fixed_multiply"
    db.check_each(
        [*expressions, "trunc(a, 1)", "b::numeric(20,3)"],
        "select * from t",
        has=f"fixed_add fixed_round fixed_limit {product}",
        handed_back=8 * 1500 // 3,
    )


def test_reading_and_writing_every_scale(db):
    rng = random.Random(1)
    for precision in (18, 38):
        scales = range(0, precision + 1, 1 if precision == 18 else 3)
        rows = [[column(rng, precision, scale) for scale in scales] for _ in range(2000)]
        columns = ", ".join(f"c{scale} numeric({precision},{scale})" for scale in scales)
        db.load(f"t{precision}", columns, rows)
        sql = select([f"-c{scale}" for scale in scales], f"t{precision}")
        db.check(sql, PROJECTION, has="fixed_unpack fixed_pack", handed_back=0, ordered=True)


def test_comparison_of_any_weight_and_scale(db):
    rng = random.Random(2)
    rows = []
    for _ in range(6000):
        units, scale, zeros = draw(rng, 60), rng.randint(-300, 300) // rng.choice((1, 30)), 0
        zeros = rng.randint(0, 9)
        near = text(units * 10**zeros + rng.randint(-1, 1), scale + zeros)
        rows.append((text(units, scale), rng.choice([near, near, text(draw(rng, 60), scale)])))
    db.load("t", "a numeric, b numeric", rows)
    db.check(
        select(comparisons("a", "b"), "t"),
        PROJECTION,
        has="packed_compare",
        handed_back=0,
        ordered=True,
    )


def boundaries(digits, scale):
    """In units of the scale. The last is 4.5e14, where 2^52 and 2^62 / 10^4 also lie."""
    powers = [10**n for n in range(1, digits + 2)] + [2**n for n in range(1, 132)]
    return [n for n in (*powers, 45 * 10 ** (13 + max(scale, 0))) if n <= 20 * 10**digits]


@pytest.mark.parametrize(
    ("precision", "scale"),
    [(9, 2), (18, 0), (18, 2), (18, 4), (19, 3), (38, 0), (38, 2), (38, 21), (18, -2), (38, None)],
    ids=str,
)
def test_grouped_sums_across_every_power_of_ten_and_two(db, precision, scale):
    rng = random.Random(f"{precision},{scale}")
    stored_scale = 2 if scale is None else scale
    most = 10**precision - 1
    rows, totals = [], []
    for boundary in boundaries(precision, stored_scale):
        for total in (sign * (boundary + step) for sign in (1, -1) for step in (-1, 0, 1)):
            count = 2 * abs(total) // most + 3
            parts = [total // count] * (count - 1)
            parts.append(total - sum(parts))
            detour = draw(rng, precision)
            rows += [(len(totals), text(part, stored_scale)) for part in (*parts, detour, -detour)]
            totals.append(total)
    rng.shuffle(rows)
    db.load("t", f"g int, v {declared(precision, scale)}", rows)
    for disabled in ("enable_sort", "enable_hashagg"):
        with db.rolled_back():
            db.set(disabled, "off")
            found = db.check(
                select(["g", *TOTALS], "t group by g"), TRANSITION, has="fixed_sum", handed_back=0
            )
        sums = {int(row[0]): Fraction(row[1]) * Fraction(10) ** stored_scale for row in found}
        assert sums == dict(enumerate(totals))


@pytest.mark.parametrize("digits", [12, 28, 38])
def test_grouped_totals_of_mixed_scales(db, digits):
    rng = random.Random(digits)
    rows = [
        (rng.randrange(600), text(draw(rng, digits), rng.randint(-2, digits))) for _ in range(4000)
    ]
    db.load("t", "g int, v numeric", rows)
    # Twelve digits at any of twelve scales always fit in 128 bits.
    # Otherwise two kernels may each hand back 1000 rows, and the scan's then finishes its page.
    most = 0 if digits == 12 else 2000 + 170
    db.check(
        select(["g", *TOTALS], "t group by g"),
        TRANSITION,
        has="fixed_sum packed_extreme",
        handed_back=most,
    )
    db.check(select(TOTALS, "t"), TRANSITION, has="fixed_sum packed_extreme", handed_back=most)

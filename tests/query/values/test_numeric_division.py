"""Quotients, remainders and whole parts of numerics, and products that are longer than 128 bits."""

import random

import pytest

from support import FUSED, PARALLEL, PROJECTION, TRANSITION, pairs, select, values

DIVISIONS = ["a / b", "a % b", "floor(a)", "ceil(a)", "sign(a)", "a / 7", "round(a / b, 2)"]

EDGES = """0 0.000 1 -1 0.5 -0.5 9999 10000 0.0001 0.00009999 NaN Infinity 1e40 1e-38
    -9223372036854775808 9223372036854775808 -170141183460469231731687303715884105727"""


def number(rng, whole, scale):
    """Rich in nines, zeros and fives, which decide a quotient's scale and its rounding."""
    alphabet = rng.choice(("0123456789", "0123456789", "09", "01", "05", "9"))
    digits = "".join(rng.choices(alphabet, k=rng.randint(1, whole + scale))).zfill(scale + 1)
    point = len(digits) - scale
    return f"{rng.choice('+-')}{digits[:point]}.{digits[point:]}"


def load(db, declared, left, right, count=3000):
    """Each side is its most digits before the point, and the scales that it may have."""
    rng = random.Random(declared)
    rows = [
        (n % 700, *(number(rng, whole, rng.choice(scales)) for whole, scales in (left, right)))
        for n in range(count)
    ]
    db.load("t", f"g int, a {declared}, b {declared}", [*rows, (1, None, 1), (2, 1, None)])


@pytest.mark.parametrize(
    ("declared", "left", "right"),
    [
        ("numeric(15, 2)", (13, [2]), (13, [2])),
        ("numeric", (12, range(9)), (8, range(9))),
        ("numeric", (20, range(5)), (14, range(2))),
    ],
)
def test_division_in_range(db, declared, left, right):
    load(db, declared, left, right)
    db.execute("update t set b = 3 where b = 0")
    db.check(
        select(DIVISIONS, "t"),
        PROJECTION,
        has="fixed_divide fixed_modulo fixed_whole fixed_sign",
        lacks="call interpret",
        handed_back=10,  # quotients with a scale above 38
    )


def test_division_at_the_extremes(db):
    edges = values("numeric", EDGES)
    states = db.check_each(DIVISIONS, pairs(edges, edges), has="fixed_divide", handed_back=700)
    assert states == {"22012"}


@pytest.mark.parametrize(
    ("declared", "whole", "scale"), [("numeric(38, 18)", 9, 18), ("numeric(38, 30)", 4, 30)]
)
def test_long_products(db, declared, whole, scale):
    load(db, declared, (whole, [scale]), (whole, [scale]))
    rounded = ["round(a * b, 2)", "round(a * b)", "trunc(a * b, 7)", "(a * b)::numeric(38, 18)"]
    db.check(
        select(["a * b", *rounded, "a * b + 1"], "t"),
        PROJECTION,
        has="product_pack product_round",
        handed_back=0,
    )


def test_long_products_at_the_edges_of_the_short_form(db):
    edges = ["0", "1", "-1", "9999", "0.0001", "5000", "2e-30", "1e125", "-1e128", "1e200", "'NaN'"]
    edges += [f"{'9' * whole}.{'9' * 30}" for whole in (1, 96, 97)]
    db.execute(f"""
        create table t as
        with edge (v) as (select unnest(array[{", ".join(edges)}]::numeric[]))
        select a.v::numeric(300, 30) as a, b.v::numeric(300, 30) as b from edge a, edge b
    """)
    sql = "select a * b, pg_column_size(a * b), numeric_send(a * b) from t"
    unfit = 60  # pairs with a NaN, too many digits or too great a weight
    db.check(sql, PROJECTION, has="product_pack", handed_back=3 * unfit)


def test_products_of_quotients(db):
    """Their scales are not known until they are computed."""
    load(db, "numeric", (20, range(5)), (14, range(5)), count=400)
    product = "(a / 3) * (b / 7)"
    states = db.check_each(
        [product, f"round({product}, 30)", f"trunc({product})", f"({product})::numeric(20, 2)"],
        "select a, b from t",
        has="product_pack product_round",
        handed_back=400,
    )
    assert states == {"22003"}


def test_sums_of_long_products(db):
    """Products and sums that are too long for the accumulator go to the server's state."""
    load(db, "numeric(38, 18)", (6, [18]), (6, [18]), count=6000)
    db.execute("""
        insert into t select g, a, 1e10
        from (values (3, 3e10), (4, -3e10), (6, 4e10), (7, -9e19), (5, 'NaN')) as long (g, a),
            generate_series(1, 20);
        analyze t; set enable_sort = off
    """)
    plain = "select sum(a * b), avg(a * b) filter (where g > 7) from t where g <> 5"
    grouped = "select g, sum(a * b), avg(a * b), sum(a * b) > 0 from t group by g"
    most = 2 * 100  # by a pipeline, and again by its aggregate's own kernel
    db.check(plain, FUSED, has="product_sum", lacks="product_pack", handed_back=most)
    for setup in ("reset work_mem", "set work_mem = '64kB'", f"reset work_mem; {PARALLEL}"):
        db.execute(setup)
        db.check(grouped, TRANSITION, has="product_sum", handed_back=most)
    db.check(plain, TRANSITION, has="product_sum", handed_back=most)

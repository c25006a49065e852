"""Seeded expression trees, which nest the forms in ways that nobody thought to write down."""

import random
import re

import pytest

from support import COMPARISONS, TRANSITION, select

pytestmark = pytest.mark.usefixtures("batching")

COLUMNS = {
    "s int2": "0 1 -1 7 32767",
    "i int4": "0 2 -3 100 50000 -2147483648",
    "b int8": "0 1 -5 4294967296 9223372036854775807",
    "f float8": "0 -0 0.5 -2.5 1e10 1e300 NaN",
    "m numeric(9,2)": "0 1 -0.5 12.34 9999999.99 NaN",
    "w numeric(30,6)": "0 1 -0.000005 123456789012345.678901 -9e23",
    "n numeric": "0.000 1.0 1.00 -2.5 1e-20 3e30 Infinity",
    "p bool": "t f",
}

#: {I}, {F}, {N} and {B} stand for an integer, a float, a numeric and a boolean; {T} for the same.
LEAVES = {"I": "s i b 1 3", "F": "f", "N": "m m w n 1.0 0.125 100.", "B": "p"}
CHOICES = [
    "case when {B} then {T} else {T} end",
    "case when {B} then {T} when {B} then {T} end",
    "case {I} when 0 then {T} when {I} then {T} else {T} end",
    "coalesce({T}, {T})",
    "nullif({T}, {T})",
]
ARITHMETIC = ["{T} + {T}", "{T} - {T}", "{T} * {T}", "{T} / {T}", "- {T}", "abs({T})"]
SHAPES = {
    "I": [*ARITHMETIC, "{I} % {I}", "{N}::int8", "{F}::int4", "{B}::int", "greatest({I}, {I})"],
    "F": [*ARITHMETIC, "{I}::float8", "{F}::float4", "{N}::float8"],
    "N": [*ARITHMETIC, "{N} * {I}", "round({N}, 1)", "trunc({N})", "{N}::numeric(12,3)"],
    "B": [
        *(
            f"{{{kind}}} {test} {{{kind}}}"
            for kind, test in zip("NINFNN", COMPARISONS, strict=True)
        ),
        "{B} and {B}",
        "{B} or {B}",
        "not {B}",
        "{N} is null",
        "{N} is distinct from {N}",
        "{N} in (1, 0, null)",
        "{I} not in (1, {I})",
    ],
}
SAFE_SHAPES = ["{N} + {N}", "{N} - {N}", "{N} * {N}", "- {N}", "round({N}, 1)", "{N} * s"]


def tree(rng, kind, depth, shapes=SHAPES):
    if depth == 0 or kind not in shapes:
        return rng.choice(LEAVES[kind].split())

    def child(hole):
        return tree(rng, hole[1].replace("T", kind), depth - rng.randint(1, min(depth, 2)), shapes)

    return "(" + re.sub(r"{(.)}", child, rng.choice(shapes[kind] + CHOICES)) + ")"


def load(db, rng, count):
    rows = [
        [rng.randrange(count // 3), *(rng.choice([None, *v.split() * 2]) for v in COLUMNS.values())]
        for _ in range(count)
    ]
    db.load("t", ", ".join(["g int", *COLUMNS]), rows)


@pytest.mark.parametrize("seed", range(8))
def test_expressions(db, seed):
    rng = random.Random(seed)
    load(db, rng, 120)
    trees = [tree(rng, kind, 3) for kind in "NNNNBBBIIF"]
    # The planner raises the errors of constants, for the whole query.
    trees = [
        text for text in trees if not db.outcome(f"select {text} from t limit 0", jit=False)[1]
    ]
    db.check_each(trees, "select * from t", has="case", lacks="", handed_back=120)


@pytest.mark.parametrize("seed", range(6))
def test_aggregates_of_expressions(db, seed):
    rng = random.Random(seed)
    load(db, rng, 900)
    aggregates = [
        f"{name}({tree(rng, 'N', 2, {'N': SAFE_SHAPES})}) filter (where p or s > 0)"
        for name in rng.sample(["sum", "avg", "min", "max", "count", "variance"], 5)
    ]
    db.check(
        select(["g", "count(*)", *aggregates], "t group by g"),
        TRANSITION,
        has="fixed_sum",
        handed_back=900 // 3,
    )

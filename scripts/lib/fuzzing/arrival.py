"""When a trial's kernels take over from the interpreter, and how often they hand a row back.

Each site counts its own rows, so one number falls at different places in a plan's nodes. Those
that are not chosen for a table's edges mostly fall inside a page, a group and a hash bucket.
"""

from random import Random

from fuzzing.schema import Table

ADAPTIVE = "set specjit.mode = adaptive"
EAGER = "set specjit.mode = eager; reset specjit.debug_arrival_row"


def at_row(row: int) -> str:
    return f"{ADAPTIVE}; set specjit.debug_arrival_row = {row}"


def _near_last_row_of(rows: str, offset: int) -> str:
    """Only the server knows how many rows a page holds."""
    row = f"greatest(count(*) + {offset}, 1)::text"
    return f"{ADAPTIVE}; select set_config('specjit.debug_arrival_row', {row}, false) from {rows}"


def random_arrival(rng: Random, table: Table) -> str | None:
    size = max(len(table.rows), 2)
    choices = (
        *[None] * 5,
        ADAPTIVE,
        at_row(rng.randint(1, 2)),
        at_row(rng.randint(2, 9)),
        at_row(2 ** rng.randint(1, size.bit_length()) + rng.randint(-1, 1)),
        *[at_row(rng.randint(2, size))] * 3,
        _near_last_row_of(table.name, rng.randint(-2, 1)),
        _near_last_row_of(
            f"{table.name} where ctid < '({rng.randint(1, 3)},0)'", rng.randint(-1, 2)
        ),
    )
    return rng.choice(choices)


def random_hand_back_interval(rng: Random) -> int:
    return rng.choice((1, 2, 2, 3, 3, 7, 7, 50, 997)) if rng.random() < 0.5 else 0

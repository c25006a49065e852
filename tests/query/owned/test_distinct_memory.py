"""Large sets: their size, and what happens when they reach work_mem."""

import pytest

from support import PRESORT

# The allocator keeps the blocks that a set used while it was small.
SLACK = 32 * 1024

# Sets go when their aggregate ends, so a scan's filter calls this. The last call's answer is kept.
NOTE = """
    create function note() returns bool set jit = off language sql as $$
        select set_config('noted.bytes', sum(total_bytes)::text, false) is not null
        from pg_backend_memory_contexts where name ~ '^(ExprContext|specjit (sets|early))'
    $$
"""


def load(db, value, count):
    """Each value twice, far apart."""
    db.execute(f"""
        create table big as select n, {value} as v
        from generate_series(1, 2), generate_series(0, {count - 1}) as n
    """)


def set_of(value):
    return "distinct_bytes" if "text" in value else "distinct_words"


def memory_of_sets(db):
    db.execute(NOTE)

    def held(limit):
        # The second row in which n is 1 comes after every value has been seen.
        noting = f"case when n = 1 then note() else n < {limit} end"
        db.rows(f"select count(distinct v) from big where {noting}")
        return int(db.value("show noted.bytes"))

    # The function's first call takes more memory than later ones.
    _, small, large = map(held, (2, 2, 10**9))
    return large - small


# A set of 32,768 slots grows at its 26,215th member, and is then at its emptiest.
@pytest.mark.parametrize(
    ("value", "size", "count"),
    [
        ("n", 4, 26300),
        ("n::int8", 8, 26300),
        ("n::int8", 8, 26000),
        ("md5(n::text)::uuid", 16, 26300),
        ("lpad(n::text, 10)", 10, 26300),
    ],
)
def test_a_set_is_at_most_two_and_a_half_times_its_values(db, plain, value, size, count):
    load(db, value, count)
    assert db.check(
        "select count(distinct v) from big where n < 99999", plain, has=set_of(value), handed_back=0
    ) == [(str(count),)]
    assert size * count <= memory_of_sets(db) <= 2.5 * size * count + SLACK


@pytest.mark.parametrize("value", ["n", "n::int8", "lpad(n::text, 10)"])
@pytest.mark.parametrize("kilobytes", [64, 200])
def test_past_work_mem_the_count_is_exact(db, plain, value, kilobytes):
    load(db, value, 30000)
    db.set("work_mem", f"{kilobytes}kB")
    # A full set sends new values to the sort, but even the smallest has kept some hundreds.
    assert db.check(
        "select count(distinct v) from big where n < 99999",
        plain,
        has=set_of(value),
        handed_back=2 * 30000 - 1000,
    ) == [("30000",)]
    assert memory_of_sets(db) <= kilobytes * 1024 + SLACK


@pytest.mark.parametrize("groups", [3, 300, 10000])
def test_groups_past_work_mem(db, groups):
    load(db, f"n % {groups}", 15000)
    db.set("work_mem", "64kB")
    sql = "select v, count(distinct n), sum(distinct n), count(*) from big group by v"
    db.check(sql, PRESORT, has="distinct_words counts=no", handed_back=15000, ordered=True)
    db.check(
        sql.replace("sum(distinct n)", "sum(n)"),
        PRESORT,
        has="distinct_words int_sum",
        handed_back=20000,
        ordered=True,
    )


def test_keys_that_collide_under_simple_hashes(db, plain):
    """Keys with equal low bits, equal halves, and equal high bits after a Fibonacci hash."""
    inverse = pow(0x9E3779B97F4A7C15, -1, 2**64)
    keys = {n << 48 for n in range(8000)} | {n << 32 | n for n in range(8000)}
    keys |= {n * inverse % 2**64 for n in range(8000)}
    db.load("big", "n int, v int8", [(0, key - (key >> 63 << 64)) for key in keys])
    rows = db.check(
        "select count(distinct v) from big where n < 1", plain, has="distinct_words", handed_back=0
    )
    assert rows == [(str(len(keys)),)]

"""A join whose table does not fit in memory, with other parts below it and above it.

The kernel files the rows of later batches, and another pipeline reads them back. A join that spills
may return its rows in another order, so only their totals are compared.
"""

import re

import pytest

from pipeline_support import FACTS, SMALL_MEMORY, TABLES, assert_counts, require_plan, use_schema
from support import GROUPING, JOIN, PARALLEL, shared_schema

SCHEMA = "join_batches"

# The table "large" does not fit in SMALL_MEMORY, and has every fifth id twice. The facts are made
# larger still, so that they stay on the outer side.
LARGE = f"""
    create table large as select id, copy, id % 47 as c, repeat('x', id % 40) || copy as trail
    from generate_series(300, {FACTS}) id, generate_series(1, 1 + (id % 5 = 0)::int) copy;
    insert into facts select id * n, a, b, c, trail from facts, generate_series(2, 4) n;
    analyze facts, large
"""

TOTALS = "select count(*), sum(f.id * l.copy), sum(length(l.trail) * s.id)"


@pytest.fixture(scope="module")
def tables(shared_cluster):
    with shared_schema(shared_cluster, SCHEMA, f"{TABLES}; {LARGE}"):
        yield


@pytest.fixture
def db(db, tables):
    db.execute(SMALL_MEMORY)
    return use_schema(db, SCHEMA)


def spilling_joins(db, sql):
    return sum(int(count) > 1 for count in re.findall(r"Batches: (\d+)", db.counts(sql, jit=True)))


@pytest.mark.parametrize("kind", ["inner", "full"])
def test_later_batches_go_through_the_joins_above(db, kind):
    sql = f"{TOTALS} from facts f {kind} join large l using (id) left join small s on s.c = l.c"
    require_plan(db, sql, kind)
    assert spilling_joins(db, sql) == 1
    db.check(sql, (JOIN, GROUPING), has="defer saved_hash int_sum", handed_back=0)
    assert {"heap probe probe aggregate", "batches probe probe aggregate"} <= set(db.pipelines(sql))
    assert_counts(db, sql)


@pytest.mark.parametrize(
    ("source", "filing"),
    [
        ("facts f left join (select distinct on (a) * from small) s using (a)", "heap probe probe"),
        ("facts f left join small s using (a)", "rows probe"),
    ],
    ids=["one match", "several matches"],
)
def test_a_row_is_filed_once_for_each_match_below(db, source, filing):
    """Filing cannot be undone, so after a join with several matches another pipeline does it."""
    sql = f"{TOTALS} from {source} left join large l on l.id = f.id"
    assert spilling_joins(db, sql) == 1
    db.check(sql, (JOIN, GROUPING), has="defer saved_hash", handed_back=0)
    assert {f"{filing} aggregate", "batches probe aggregate"} <= set(db.pipelines(sql))
    assert_counts(db, sql)


BOTH_SPILL = (
    f"{TOTALS} from facts f left join large l using (id) left join large s on s.id = l.id + 1"
)


def test_two_joins_that_spill(db):
    assert spilling_joins(db, BOTH_SPILL) == 2
    db.check(BOTH_SPILL, (JOIN, GROUPING), has="defer saved_hash", handed_back=0)
    assert_counts(db, BOTH_SPILL)


@pytest.mark.parametrize("interval", [3, 17])
@pytest.mark.parametrize("plan", ["", PARALLEL], ids=["private", "shared"])
def test_rows_of_later_batches_are_handed_back(db, plan, interval):
    db.execute(f"set specjit.debug_hand_back_interval = {interval}; {plan}")
    assert ("Parallel Hash" in db.plan(BOTH_SPILL)) == bool(plan)
    db.check(BOTH_SPILL, (JOIN, GROUPING), has="defer saved_hash", handed_back=(1, 8 * FACTS))
    db.set("max_parallel_workers", 0)
    report = db.explain(BOTH_SPILL)
    reading = {entry.pipeline for entry in report if entry.part == "batches"}
    assert sum(entry.handed_back for entry in report if entry.pipeline in reading) > 0
    assert_counts(db, BOTH_SPILL)


def test_a_rescan_in_a_later_batch(db):
    """Some of the limits are reached in the first batch, some in a later one, and one never."""
    joined = "select f.id from facts f left join large l using (id) where f.id > n limit n * n"
    inner = f"select count(*), bool_and(id > n) from ({joined}) j"
    sql = f"select n, t.* from unnest('{{3, 55, 70, 40, 5}}'::int[]) n, lateral ({inner}) t"
    assert spilling_joins(db, sql) == 1
    db.check(sql, JOIN, has="defer saved_hash note_outer_row", handed_back=0)
    assert_counts(db, sql)

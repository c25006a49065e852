"""Hash joins one above another, which one kernel probes.

Rows must come in the server's order, with the server's matches, and EXPLAIN ANALYZE must count them
as it does without a kernel. Each chain ends once in an aggregate, which takes rows in the kernel,
and once at the client, to which the top join returns them.
"""

import pytest

from pipeline_support import (
    DIGEST,
    FACTS,
    TABLES,
    assert_counts,
    chain,
    fetches,
    require_plan,
    use_schema,
)
from support import BUILD, GROUPING, JOIN, PARALLEL, SCAN, shared_schema

SCHEMA = "join_chains"

# Each kind is at the bottom, in the middle and at the top of one of these.
CHAINS = [
    ("inner", "left", "semi"),
    ("left", "semi", "full"),
    ("semi", "full", "anti"),
    ("full", "anti", "right"),
    ("anti", "right", "inner"),
    ("right", "inner", "left"),
]


@pytest.fixture(scope="module")
def tables(shared_cluster):
    with shared_schema(shared_cluster, SCHEMA, TABLES):
        yield


@pytest.fixture
def db(db, tables):
    return use_schema(db, SCHEMA)


def rows_of(joined):
    return f"select id, trail from {joined} as joined"


@pytest.mark.parametrize("kinds", CHAINS, ids="-".join)
def test_each_kind_at_each_depth(db, kinds):
    for sql, end in ((DIGEST.format(chain(*kinds)), "aggregate"), (rows_of(chain(*kinds)), "emit")):
        for kind in kinds:
            require_plan(db, sql, kind)
        assert db.check(sql, JOIN, has="probe slot=5 tally consume", handed_back=0, ordered=True)
        assert f"heap probe probe probe {end}" in db.pipelines(sql)
        assert_counts(db, sql)


@pytest.mark.parametrize("kinds", CHAINS[::2], ids="-".join)
def test_join_filters(db, kinds):
    sql = DIGEST.format(chain(*kinds, also="(p.id + s.id) % 3 > 0"))
    db.check(sql, JOIN, has="probe int_modulo", handed_back=0)
    assert "heap probe probe probe aggregate" in db.pipelines(sql)
    assert "Removed by Join Filter" in db.counts(sql, jit=True)
    assert_counts(db, sql)


def test_unmatched_inner_rows_go_through_the_joins_above(db):
    sql = DIGEST.format(chain("full", "left", "left"))
    db.check(sql, JOIN, has="probe match_mark", handed_back=0)
    assert "rows probe probe aggregate" in db.pipelines(sql)


def test_a_right_antijoin(db):
    sql = DIGEST.format(chain("left", "right anti", "left", also="(p.id + s.id) % 90 > 87"))
    require_plan(db, sql, "right anti")
    db.check(sql, JOIN, has="probe match_mark yields=neither", handed_back=0)
    assert {"heap probe probe probe aggregate", "rows probe aggregate"} <= set(db.pipelines(sql))
    assert_counts(db, sql)


def test_a_right_semijoin(db):
    """The kernel drops the rows that have no new match, and the server returns the others'."""
    sql = DIGEST.format(chain("right semi", "left", rows="(select a + 0 as a from facts)"))
    require_plan(db, sql, "right semi")
    db.check(sql, (SCAN, JOIN), has="match_is_unmarked", handed_back=0)
    assert {"heap probe emit", "rows probe aggregate"} <= set(db.pipelines(sql))
    assert_counts(db, sql)


def test_a_right_semijoin_above_another_join(db):
    sql = DIGEST.format(chain("left", "right semi"))
    require_plan(db, sql, "right semi")
    db.check(sql, JOIN, has="probe", handed_back=0)
    assert_counts(db, sql)


def test_rows_with_one_match_and_with_several_are_returned(db):
    """A row whose matches are not all known to be its last goes up to the server."""
    sql = rows_of(chain("inner", "inner"))
    rows = db.check(sql, JOIN, has="match_is_last expect flag", handed_back=0, ordered=True)
    (emit,) = (entry for entry in db.explain(sql) if entry.part == "emit")
    assert 0 < emit.rows < len(rows)


def test_keys_computed_from_the_joins_below(db):
    sql = """
        select count(*), sum(f.id * z.id), string_agg(z.trail, '') from facts f
        join small x on f.a + 1 = x.a * 2
        left join small y on (f.b + x.id) % 50 = y.b
        join small z on coalesce(y.trail, '7') = z.trail and f.c % 2 = z.id % 2
    """
    db.check(sql, JOIN, has="int_add int_modulo key_hash_string", handed_back=0)
    assert "heap probe probe probe aggregate" in db.pipelines(sql)
    assert_counts(db, sql)


def test_a_join_that_fills_another_joins_table(db):
    inner = "small x join small y using (a) left join small z on z.b = y.b"
    sql = f"select count(*), string_agg(z.trail, '') from facts f join ({inner}) on f.c = x.c"
    db.check(sql, (JOIN, BUILD), has="probe build_add", handed_back=0)
    assert "heap probe probe build" in db.pipelines(sql)
    assert_counts(db, sql)


def test_joins_that_are_too_large_for_one_kernel(db):
    tests = " and ".join(f"f.id + {{0}}.id <> {n}" for n in range(70))
    joins = [f"left join small {s} on {s}.id = f.a and {tests.format(s)}" for s in "xyz"]
    sql = f"select count(*), sum(x.id + y.id + z.id) from facts f {' '.join(joins)}"
    db.check(sql, (JOIN, GROUPING), has="probe int_sum", handed_back=0)
    probing = sorted(parts for parts in db.pipelines(sql) if "probe" in parts)
    assert probing == ["heap probe probe emit", "rows probe aggregate"]
    assert_counts(db, sql)


def test_a_volatile_filter_is_called_once_for_each_match(db):
    db.execute("""
        create function noted(a int, b int) returns bool language plpgsql as $$ begin
            raise notice '% %', a, b; return (a + b) % 2 = 0;
        end $$
    """)
    sql = """
        select count(*), sum(z.id) from facts f join small x using (a)
        join small y on y.b = f.b and noted(f.id, y.id) join small z on z.c = f.c where f.id < 400
    """
    db.check(sql, (JOIN, GROUPING), has="probe int_sum", handed_back=0)
    assert "rows probe aggregate" in db.pipelines(sql)


@pytest.mark.parametrize("limit", [1, 2, 3, 700])
def test_a_limit_reads_no_further_than_the_server(db, limit):
    sql = f"{rows_of(chain('inner', 'inner'))} limit {limit}"
    with db.kernels_take_rows():
        assert len(db.compare(sql, ordered=True)) == limit
    assert_counts(db, sql)


def test_a_cursor_stops_between_a_rows_matches(db):
    sql = rows_of(chain("right", "inner", "left"))
    moves = [*["1"] * 20, "500", "backward 70", "absolute 3", "all", "first"]
    with db.kernels_take_rows(FACTS):
        assert fetches(db, sql, moves, jit=True) == fetches(db, sql, moves, jit=False)


@pytest.mark.parametrize("changing", ["f.id > n * 1100", "x.id > n * 20", "y.id > n * 20"])
@pytest.mark.parametrize("targets", ["sum(f.id * x.id + y.id)", "f.id * x.id + y.id"])
def test_rescans(db, changing, targets):
    """The outer side changes, or either table does, and at last has no rows."""
    joined = f"facts f join small x using (a) join small y on y.b = f.b where {changing}"
    inner = f"select {targets} from {joined} limit n * 7 + 1"
    sql = f"select n, array({inner}) from unnest('{{0, 1, 4, 2, 4, 4, 3}}'::int[]) n"
    db.check(sql, JOIN, has="probe note_outer_row", handed_back=0)
    assert any(parts.startswith("heap probe probe") for parts in db.pipelines(sql))
    assert_counts(db, sql)


@pytest.mark.parametrize("shared", [False, True])
def test_workers_and_the_leader(db, shared):
    db.execute(f"{PARALLEL}; set enable_parallel_hash = {shared}")
    sql = """
        select count(*), sum(f.id * x.id), count(y.id) from facts f
        join facts x on x.id = f.a left join facts y on y.id = f.id + x.b
    """
    plan = db.plan(sql)
    assert "Partial Aggregate" in plan and plan.count("Parallel Hash ") == 2 * shared
    db.check(sql, (JOIN, BUILD), has="probe int_sum", handed_back=0)
    db.set("max_parallel_workers", 0)
    assert "heap probe probe aggregate" in db.pipelines(sql)
    assert_counts(db, sql)

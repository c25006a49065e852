"""A row that a kernel cannot finish is returned from the source, and the server does all of it.

The sink must have each of the row's matches once, also if it had some before the kernel gave up.
specjit.debug_hand_back_interval gives up just before the sink, on one in so many of its rows.
"""

import pytest

from pipeline_support import DIGEST, FACTS, TABLES, assert_counts, chain, fetches, use_schema
from support import BUILD, FUSED, GROUPING, JOIN, PARALLEL, SCAN, shared_schema

SCHEMA = "replay"
MATCHES = chain("inner", "left", "inner")
FEW_MATCHES = chain("inner", "inner", rows="small")

#: A query, and the sites that hand its rows back.
SHAPES = {
    "scan": ("select id + 1 from facts where a > 5", SCAN),
    "scan and aggregate": ("select a, sum(id), min(trail) from facts group by a", FUSED),
    "several matches": (DIGEST.format(MATCHES), GROUPING),
    "marked matches": (DIGEST.format(chain("full", "anti", "right")), GROUPING),
    "groups": (f"select c, string_agg(trail, '') from {MATCHES} j group by c", GROUPING),
    "returned rows": (f"select id, trail from {chain('right', 'inner', 'left')} j", JOIN),
    "a table": (
        f"select f.id, j.trail from facts f join {FEW_MATCHES} j using (c)",
        BUILD,
    ),
}


@pytest.fixture(scope="module")
def tables(shared_cluster):
    with shared_schema(shared_cluster, SCHEMA, TABLES):
        yield


@pytest.fixture
def db(db, tables):
    return use_schema(db, SCHEMA)


@pytest.mark.parametrize("interval", [1, 3, 101])
@pytest.mark.parametrize("shape", SHAPES)
def test_each_ending(db, shape, interval):
    sql, sites = SHAPES[shape]
    db.execute(f"set enable_hashagg = {'group by' in sql}")
    db.set("specjit.debug_hand_back_interval", interval)
    db.check(sql, sites, has="fail_at_intervals passed", handed_back=(1, 4 * FACTS), ordered=True)
    assert_counts(db, sql)


def test_a_value_that_fails_at_a_later_match(db):
    """Here the cause is the data's: one of some rows' four matches is NaN."""
    db.execute("""
        create table prices as select a, n,
            case when n = 3 and a % 9 = 0 then 'NaN' else n * 1.0 end::numeric(8, 2) as price
        from generate_series(0, 60) a, generate_series(1, 4) n; analyze prices
    """)
    sql = """
        select count(*), sum(f.id * n), string_agg(n::text, '') from facts f
        join prices p on p.a = f.a and p.price * 2 > f.id % 3
    """
    failing = int(db.value("select count(*) from facts where a % 9 = 0"))
    db.check(sql, (JOIN, GROUPING), has="fixed_multiply", handed_back=(failing - 1, failing))
    assert_counts(db, sql)


@pytest.mark.parametrize("match", [1, 2, 3])
def test_an_error_comes_after_the_rows_before_it(db, match):
    db.compile_every_site()
    db.execute("""
        create table triples as select a, n from generate_series(0, 60) a, generate_series(1, 3) n;
        analyze triples
    """)
    failing = f"1 / (f.id * 10 + n - {2000 * 10 + match}) < 5"
    joined = f"facts f join triples t on t.a = f.a and {failing}"
    # The join's own filter has a kernel too, which hands back the replayed row.
    db.check(f"select sum(n) from {joined}", JOIN, has="int_divide", handed_back=2, error="22012")
    db.compare(f"select f.id, n from {joined}", error="22012")


def test_calls_in_the_sink_are_not_repeated(db):
    db.execute("""
        create function noted(trail text) returns int language plpgsql as $$ begin
            raise notice '%', trail; return 1;
        end $$;
        set specjit.debug_hand_back_interval = 3
    """)
    sql = f"select sum(noted(trail)) from {FEW_MATCHES} j"
    db.check(sql, (JOIN, GROUPING), has="probe call", handed_back=(10, 200))


def test_a_cursor_and_rescans_stop_during_a_replay(db):
    db.set("specjit.debug_hand_back_interval", 2)
    sql, _ = SHAPES["returned rows"]
    moves = [*["1"] * 30, "absolute 2", "300"]
    assert fetches(db, sql, moves, jit=True) == fetches(db, sql, moves, jit=False)
    joined = "facts f join small x using (a) join small y on y.b = f.b"
    inner = f"select f.id * x.id + y.id from {joined} where f.id > n limit n"
    sql = f"select array({inner}) from generate_series(1, 30) n"
    db.check(sql, JOIN, has="note_outer_row", handed_back=(10, 500))
    assert_counts(db, sql)


def test_workers_replay_too(db):
    db.execute(f"{PARALLEL}; set specjit.debug_hand_back_interval = 5")
    sql = "select count(*), sum(f.id * x.id) from facts f join facts x on x.id / 3 = f.a"
    assert "Parallel Hash Join" in db.plan(sql)
    db.check(sql, (BUILD, GROUPING), has="fail_at_intervals", handed_back=(100, 2 * FACTS))

"""A nested loop as a stage above its inner child: an index scan, a Memoize or a Materialize."""

import pytest

from pipeline_support import assert_counts
from support import FUSED, JOIN, PARALLEL

TABLES = """
    create table o as select i id, nullif(i % 45, 7) k, 'outer ' || i % 9 s
    from generate_series(1, 120) i;
    create table n as select i id, nullif(i % 40, 8) k, (i / 4.0)::numeric(9, 2) amount,
        repeat('inner', i % 5) s
    from generate_series(1, 700) i;
    create index on n (k); analyze o, n;
    set enable_hashjoin = off; set enable_mergejoin = off; set enable_bitmapscan = off;
    set enable_memoize = off; set enable_hashagg = off; set join_collapse_limit = 1
"""
#: The source, and a condition that leads to it.
INNERS = {"index": "n.k = o.k", "material": "n.k + o.k between 40 and 41"}
FILTER = "(n.id + o.id) % 3 > 0"


@pytest.fixture(autouse=True)
def tables(db):
    db.execute(TABLES)


@pytest.fixture(params=INNERS)
def inner(request):
    return request.param


def joined(inner, kind="left"):
    return f"o {kind} join n on {INNERS[inner]} and {FILTER}"


def test_matches_go_on_to_an_aggregate(db, inner):
    sql = f"select count(*), sum(amount * o.id), max(o.s || n.s) from {joined(inner)}"
    db.check(sql, JOIN, has="held_column raise_flag fixed_sum", handed_back=0)
    assert f"{inner} loop aggregate" in db.pipelines(sql)
    assert_counts(db, sql)


def test_matches_are_returned_in_order(db, inner):
    sql = f"select o.id + n.id, o.s, n.s from {joined(inner)} where coalesce(n.id, 1) % 5 > 0"
    db.check(sql, JOIN, has="held_column", handed_back=0, ordered=True)
    assert_counts(db, sql)
    db.check(f"{sql} limit 33", JOIN, has="held_column", handed_back=0, ordered=True)


@pytest.mark.parametrize("condition", ["n.k = o.k", "n.amount between o.id and o.id + 2"])
def test_an_inner_join(db, condition):
    sql = f"select o.s, sum(amount) from o join n on {condition} and {FILTER} group by 1"
    db.execute("set enable_hashagg = on; set enable_sort = off")
    db.check(sql, JOIN, has="held_column find_group", handed_back=0, ordered=True)
    assert_counts(db, sql)


@pytest.mark.parametrize("test", ["exists", "not exists"])
def test_a_join_that_wants_one_match_stops_there(db, test):
    """Rows that come after the first match would divide by zero."""
    match = f"{INNERS['material']} and n.id > 300 + o.id and 1 / (n.id / 650 - 1) < 9 + o.id"
    sql = f"select id from o where k between 10 and 29 and {test} (select from n where {match})"
    db.set("enable_sort", False)
    db.check(sql, JOIN, has="held_column", handed_back=0, ordered=True)
    assert_counts(db, sql)


def test_it_gives_way_if_the_first_row_always_matches(db):
    db.execute("insert into o select o.* from o, generate_series(1, 99); analyze o")
    sql = "select count(*) from o where exists (select from n where o.id + n.id > 0)"
    db.compare(sql)
    assert "retired" in str([entry.reason for entry in db.explain(sql)])


def test_memoize(db):
    db.execute("""
        insert into o select o.* from o, generate_series(1, 9); analyze o;
        set enable_memoize = on; set enable_material = off
    """)
    sql = "select sum(amount * o.id), count(*) from o left join n using (k)"
    assert "Memoize" in db.plan(sql)
    db.check(sql, JOIN, has="held_column fixed_sum", handed_back=0)
    assert_counts(db, sql)


def test_lateral_with_a_limit(db):
    newest = "select amount from n where n.k <= o.k and n.id % 2 = 0 order by k desc limit 20"
    sql = f"select sum(amount * o.id) from o, lateral ({newest}) l"
    db.check(sql, JOIN, has="quota held_column", handed_back=0)
    assert_counts(db, sql)


def test_a_hash_join_and_another_loop_above(db, inner):
    db.set("enable_hashjoin", True)
    rows = f"select * from n where {INNERS[inner]} offset 0"
    sql = f"""
        select sum(amount + x.id) from o, lateral ({rows}) n join o x on x.id = n.id % 100
    """
    db.check(sql, JOIN, has="probe", handed_back=0)
    assert_counts(db, sql)


@pytest.mark.parametrize("row", [1, 699, 1500, 2200])
@pytest.mark.parametrize("interval", [0, 1, 7])
def test_late_kernels_and_hand_backs(db, inner, row, interval):
    db.execute(f"""
        set specjit.debug_arrival_row = {row // (1 if inner == "material" else 3)};
        set specjit.debug_hand_back_interval = {interval}
    """)
    for columns in ("o.id, n.id + 1", "sum(amount), string_agg(o.id || '.' || n.id, ' ')"):
        with db.kernels_take_rows(interval != 1):
            db.compare(f"select {columns} from {joined(inner)}", ordered=True)


def test_rows_before_an_error(db, inner):
    db.compile_every_site()
    sql = f"select o.id, 1 / (n.id * 0 + o.id - 60) from {joined(inner)}"
    db.check(
        sql, JOIN, has="int_divide", handed_back=1 if inner == "material" else 3, error="22012"
    )


def test_a_store_is_read_in_stretches_unless_it_spills(db):
    db.execute("update n set s = repeat('x', 300)")
    sql = f"select sum(amount), max(n.s) from {joined('material')}"

    def batch():
        db.check(sql, JOIN, has="held_column", handed_back=0)
        return next(entry.batch_max for entry in db.explain(sql) if entry.part == "material")

    assert batch() > 10
    db.set("work_mem", "64kB")
    assert batch() == 1


def test_a_store_that_is_made_again(db):
    changing = "select * from n where id % 5 <> g offset 0"
    total = f"select sum(amount + o.id) from o left join ({changing}) n on {INNERS['material']}"
    sql = f"select g, ({total}) from generate_series(0, 5) g"
    assert "Materialize" in db.plan(sql)
    db.check(sql, JOIN, has="held_column", handed_back=0, ordered=True)


def test_workers(db):
    db.execute(PARALLEL)
    sql = f"select count(*), sum(amount * o.id) from {joined('index')}"
    assert "Gather" in db.plan(sql)
    db.check(sql, FUSED | JOIN, has="held_column", handed_back=0)


def test_the_switch(db):
    db.set("specjit.enable_joins", False)
    db.check_declined(f"select sum(amount) from {joined('index')}", JOIN, "enable_joins is off")

"""The filter that lets a sequential scan drop rows for the hash join above it."""

import pytest

from support import JOIN, PARALLEL, SCAN, shared_schema

SCHEMA = "joins"
LEAST_FILTER_BYTES = 4096

# One key in eleven is NULL, and half are negative. The far keys differ in their upper halves.
KEYS = """
    i as id, k::int2 as small, k as medium, k::int8 as big, k * 4294967311 as far, k % 7 as residue,
    date '2000-01-01' + k as day, time '12:00' + k * interval '1s' as clock,
    timestamp '2000-01-01' + k * interval '1h' as moment,
    timestamptz '2000-01-01 00:00+00' + k * interval '1h' as instant,
    k::text as label, k::oid as object, k::char(8) as padded, md5(k::text)::uuid as token,
    k::numeric as amount
"""

TABLES = f"""
    create table facts as select {KEYS} from generate_series(1, 20000) i,
        lateral (select case when i % 11 > 0 then i * 37 % 4001 - 2000 end) as keys (k);
    create table few as select {KEYS} from generate_series(1, 300) i,
        lateral (select case when i % 11 > 0 then i % 250 * 19 - 2375 end) as keys (k);
    create table many as select * from facts where id % 3 = 0;
    analyze facts, few, many;
    create function table_bytes() returns int8 language plpgsql set jit = off as $$ begin
        return (select sum(used_bytes) from pg_backend_memory_contexts
                where name = 'HashTableContext');
    end $$
"""


@pytest.fixture(scope="module")
def tables(shared_cluster):
    with shared_schema(shared_cluster, SCHEMA, TABLES):
        yield


@pytest.fixture
def db(db, tables):
    db.execute(f"""
        set search_path = {db.schema}, {SCHEMA}, public;
        set enable_mergejoin = off; set enable_nestloop = off
    """)
    return db


def check_filtered(db, sql, node="Hash Join"):
    assert node in db.plan(sql)
    return db.check(sql, SCAN, has="sieve", handed_back=0, ordered=True)


def dropped(db, sql):
    return sum(entry.dropped for entry in db.explain(sql))


def has_filter(db, source):
    """Late in the join, does its table's memory hold more than it does with jit = off?"""
    sql = f"select max(case when f.id between 15000 and 15100 then table_bytes() end) from {source}"
    off, on = (int(db.outcome(sql, jit=jit).rows[0][0]) for jit in (False, True))
    return on - off >= LEAST_FILTER_BYTES


@pytest.mark.parametrize(
    ("node", "source"),
    [
        ("Hash Join", "facts f join few d on f.medium = d.medium"),
        ("Hash Join", "facts f join few d on f.medium = d.medium and f.id > d.id * 50"),
        ("Hash Right Join", "facts f right join few d on f.medium = d.medium"),
        ("Hash Semi Join", "facts f where exists (select from many d where f.id = d.medium)"),
    ],
)
def test_joins_that_return_no_unmatched_outer_row(db, node, source):
    db.execute("set enable_hashagg = off; set enable_sort = off")
    assert check_filtered(db, f"select f.id, f.label from {source}", node)


@pytest.mark.parametrize(("test", "kind"), [("exists", "Semi"), ("not exists", "Anti")])
def test_joins_that_return_only_inner_rows(db, test, kind):
    """The planner can hash the side that is returned from 16 on, and for a semijoin from 18 on."""
    sql = f"select id from few d where {test} (select from facts f where f.id = d.medium)"
    reversed_sides = f"Hash Right {kind} Join" in db.plan(sql)
    sites, has = ((SCAN, JOIN), "sieve probe") if reversed_sides else (JOIN, "probe")
    if reversed_sides and kind == "Semi":
        # The scan's kernel probes only to drop rows, and the server returns the matches.
        sites, has = SCAN, "sieve probe match_is_unmarked"
    assert db.check(sql, sites, has=has, handed_back=0)


@pytest.mark.parametrize(
    ("node", "source"),
    [
        ("Hash Left Join", "left join few d on f.medium = d.medium"),
        ("Hash Full Join", "full join few d on f.medium = d.medium"),
        ("Hash Anti Join", "where not exists (select from few where big = f.big)"),
    ],
)
def test_unmatched_outer_rows_are_kept(db, node, source):
    sql = f"select f.id from (select * from facts where id % 3 = 0) f {source}"
    assert node in db.plan(sql)
    db.check(sql, JOIN, has="probe", lacks="sieve", handed_back=0, ordered=True)
    assert dropped(db, sql) == 0


@pytest.mark.parametrize("outer", ["small", "medium", "big"])
@pytest.mark.parametrize("inner", ["small", "medium", "big"])
def test_mixed_widths(db, outer, inner):
    source = f"facts f join few d on f.{outer} = d.{inner}"
    check_filtered(db, f"select f.id, d.id from {source}")
    assert has_filter(db, source)


@pytest.mark.parametrize(
    "keys",
    [
        *["far", "day", "clock", "moment", "instant", "object", "label", "padded", "token"],
        *["medium, residue", "far, day, small", "medium, label"],
    ],
)
def test_other_keys(db, keys):
    source = f"facts f join few d using ({keys})"
    sql = f"select f.id, d.id from {source}"
    assert check_filtered(db, sql)
    assert dropped(db, sql) > 10000


def test_extreme_keys(db):
    db.execute("""
        create table edges as select (sign * 2::numeric ^ bits + step)::int8 as k
        from unnest('{-1, 1}'::int[]) sign, unnest('{0, 15, 31, 32, 62}'::int[]) bits,
            generate_series(-1, 1) step
        union values (-9223372036854775808), (9223372036854775807), (null);
        create table repeated as select k from generate_series(1, 100), edges;
        analyze edges, repeated
    """)
    check_filtered(db, "select k from repeated join edges using (k)")


@pytest.mark.parametrize(
    "condition",
    [
        "f.amount = d.amount",
        "f.medium + 1 = d.medium",
        "f.medium = d.medium and f.amount = d.amount",
    ],
)
def test_numeric_and_computed_keys(db, condition):
    sql = f"select f.id, d.id from facts f join few d on {condition} where f.id > 5"
    assert check_filtered(db, sql)
    assert dropped(db, sql) > 10000


def test_an_operator_with_its_own_hash(db):
    db.execute("""
        create function same(int, int) returns bool language internal immutable strict as 'int4eq';
        create function coarse(int) returns int language sql immutable strict as 'select $1 / 3';
        create operator === (function = same, leftarg = int, rightarg = int, commutator = ===,
                             hashes);
        create operator class coarse_ops for type int using hash
            as operator 1 ===, function 1 coarse(int)
    """)
    sql = "select f.id, d.id from facts f join few d on f.medium === d.medium"
    assert "Hash Join" in db.plan(sql)
    assert db.check_declined(sql, JOIN, "a key is not")
    db.check(f"{sql} where f.id > 5", SCAN, has="int_compare", lacks="sieve", handed_back=0)


def test_a_row_without_a_match_still_meets_the_scans_filter(db):
    """Row 15,004 has a NULL key."""
    sql = "select f.id from facts f join few d using (medium) where 1 / (f.id - 15004) <> 7"
    db.check(sql, SCAN, has="sieve int_divide", handed_back=1, error="22012")


def test_several_batches(db):
    source = "facts f join many d on f.id = d.id"
    assert has_filter(db, source)
    db.execute("set work_mem = '64kB'; set hash_mem_multiplier = 1")
    sql = f"select f.id, d.label from {source}"
    assert "Batches: 1 " not in db.counts(sql, jit=True)
    check_filtered(db, sql)
    assert dropped(db, sql) > 5000


def test_batches_that_the_planner_did_not_expect(db):
    db.execute("set work_mem = '64kB'; set hash_mem_multiplier = 1")
    sql = "select f.id, d.label from facts f join many d using (medium) where d.id % 1 = 0"
    assert "(originally 1)" in db.counts(sql, jit=True)
    check_filtered(db, sql)


def test_a_join_in_which_every_row_matches(db):
    """The filter is given up part of the way through."""
    check_filtered(db, "select f.id from facts f join generate_series(-6, 6) r on f.residue = r")


@pytest.mark.parametrize(
    "condition",
    ["f.id % 5 = n", "d.id % 5 = n", "d.id < n * 40 - 40", "d.id % 5 = n and f.id > n * 4500"],
    ids=["table kept", "table rebuilt", "table empty at first", "both sides change"],
)
@pytest.mark.parametrize("limit", ["all", "70"])
def test_rescans(db, condition, limit):
    inner = f"select f.id from facts f join few d using (medium) where {condition} limit {limit}"
    check_filtered(db, f"select n, array({inner}) from generate_series(0, 5) n")


@pytest.mark.parametrize("shared", [False, True])
def test_parallel_joins(db, shared):
    db.execute(f"{PARALLEL}; set enable_parallel_hash = {shared}")
    sql = "select f.id, d.id from facts f join many d on f.id = d.medium where f.id > 5"
    plan = db.plan(sql)
    assert "Gather" in plan and ("Parallel Hash Join" in plan) == shared
    assert db.check(sql, SCAN, has="sieve", handed_back=0)
    db.set("max_parallel_workers", 0)
    assert db.check(sql, SCAN, has="sieve", handed_back=0, ordered=True)
    assert dropped(db, sql) > 10000


@pytest.mark.parametrize("rest", ["", "where f.id % 3 = 0", "where f.id > d.id * 50 limit 200"])
def test_explain_counts_dropped_rows_as_returned(db, rest):
    sql = f"select f.id from facts f join few d using (medium) {rest}"
    check_filtered(db, sql)
    assert db.counts(sql, jit=True) == db.counts(sql, jit=False)


def test_most_unmatched_rows_are_dropped(db):
    sql = "select f.id from facts f join few d using (medium)"
    matched = {row[0] for row in check_filtered(db, sql)}
    assert 0.9 * (20000 - len(matched)) < dropped(db, sql) <= 20000 - len(matched)


@pytest.mark.parametrize("kind", ["inner", "left"])
@pytest.mark.parametrize(
    "plan", ["", f"{PARALLEL}; set max_parallel_workers = 0"], ids=["private", "shared"]
)
def test_a_table_large_enough_to_look_ahead(db, kind, plan):
    db.execute(f"set work_mem = '16MB'; {plan}")
    sql = f"select f.id, d.id from facts f {kind} join facts d on f.medium = d.id"
    db.check(sql, SCAN, has="look_ahead", handed_back=0, ordered=True)


def test_an_update_through_a_join(db):
    sql = "update facts f set label = d.id from (select distinct on (big) * from few) d"
    db.check(
        f"{sql} where f.big = d.big returning f.id", JOIN, has="sieve system_column", handed_back=0
    )


def test_a_setting_turns_the_filter_off(db):
    db.set("specjit.enable_joins", False)
    assert not has_filter(db, "facts f join few d using (medium)")

"""The kernels that fill and probe a hash join's table.  Rows must come in the server's order."""

import re

import pytest

from support import BUILD, JOIN, PARALLEL, PROJECTION, SCAN, shared_schema

SCHEMA = "join_kernels"
BOTH = (JOIN, BUILD)
SMALL_MEMORY = "set work_mem = '64kB'; set hash_mem_multiplier = 1"
LEADER_ALONE = f"{PARALLEL}; set max_parallel_workers = 0"

# The last column is never selected, so that a scan projects, and its rows have to be formed.
COLUMNS = """
    i as id, k, k::int8 as big, k % 3 as residue, k::text as label, k::varchar as name,
    md5(k::text)::uuid as token, k::oid as object, k::numeric as amount, 0 as unused
"""

# On both sides, keys repeat, are NULL, and lack a match.
INNER = "select p.id, b.id from probing p join built b using (k)"
KINDS = {
    "Hash Join": INNER,
    "Hash Left Join": "select p.id, b.id from probing p left join built b using (k)",
    "Hash Right Join": "select p.id, b.id from probing p right join built b using (k)",
    "Hash Full Join": "select p.id, b.id from probing p full join built b using (k)",
    "Hash Semi Join": "select id from probing p where exists (select from built b where b.k = p.k)",
    "Hash Anti Join": "select id from probing p where not exists (select from built where k = p.k)",
}

TABLES = f"""
    create table probing as select {COLUMNS} from generate_series(1, 9000) i,
        lateral (select case when i % 11 > 0 then i * 37 % 3001 - 1500 end) as keys (k);
    create table built as select {COLUMNS} from generate_series(1, 3000) i,
        lateral (select case when i % 13 > 0 then i * 7 % 2003 - 300 end) as keys (k);
    analyze probing, built;
    create function memory_used() returns int8 language plpgsql set jit = off as $$ begin
        return (select sum(total_bytes) from pg_backend_memory_contexts
                where name in ('ExecutorState', 'ExprContext'));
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
        set enable_mergejoin = off; set enable_nestloop = off;
        set enable_hashagg = off; set enable_sort = off
    """)
    return db


def check(db, sql, ran=BOTH, has="probe", handed_back=0):
    """The same rows in the same order, and the same counts of rows, buckets, batches and memory."""
    rows = db.check(sql, ran, has=has, handed_back=handed_back, ordered=True)
    assert rows
    assert db.counts(sql, jit=True) == db.counts(sql, jit=False)
    return rows


def check_declined(db, sql, reason):
    assert db.check_declined(sql, JOIN | BUILD, reason, ordered=True)
    assert db.counts(sql, jit=True) == db.counts(sql, jit=False)


def check_full_join(db, condition, has="probe"):
    """From 19, one with several keys is the server's, and only an inner join has a kernel."""
    sql = f"select p.id, b.id from probing p full join built b on {condition}"
    if " and " in condition and db.cluster.installation.major >= 19:
        check_declined(db, sql, "several keys")
        check(db, sql.replace("full join", "join"), JOIN, has=has)
    else:
        check(db, sql, has=has)


def batches(db, sql):
    return int(re.search(r"Batches: (\d+)", db.counts(sql, jit=True))[1])


def test_a_null_in_the_first_of_two_keys_takes_the_room_that_the_server_gives_it(db):
    """Some servers put such a row in the table, with the hash of the row before it."""
    db.execute("""
        create temp table gaps as
        select nullif(n % 2, 0) * n as a, nullif(n, 1) as b from generate_series(1, 2000) n;
        analyze gaps; set work_mem = '64kB'
    """)
    sql = "select p.id, g.b from probing p join gaps g on g.a = p.id and g.b = p.id % 5000"
    assert db.compare(sql, ordered=True)
    assert db.counts(sql, jit=True) == db.counts(sql, jit=False)
    assert db.site(sql, JOIN).rows > 0


def test_a_probe_and_a_build(db):
    check(db, INNER, has="probe key_hash_int key_hash_add build_add form put", handed_back=0)
    assert db.site(INNER, BUILD).rows == 3000


@pytest.mark.parametrize("node", KINDS)
@pytest.mark.parametrize("spills", [False, True])
def test_each_kind_of_join(db, node, spills):
    if spills:
        db.execute(SMALL_MEMORY)
    sql = KINDS[node]
    plan = db.plan(sql)
    assert node in plan or node.replace("Hash", "Hash Right") in plan
    assert (batches(db, sql) > 1) == spills
    check(db, sql)


@pytest.mark.parametrize("test", ["exists", "not exists"])
@pytest.mark.parametrize("condition", ["true", "p.id > b.id"])
@pytest.mark.parametrize("memory", ["reset work_mem", SMALL_MEMORY], ids=["one batch", "several"])
def test_joins_that_may_hash_the_side_they_return(db, test, condition, memory):
    """These are a right antijoin from 16 on, and a right semijoin from 18 on."""
    db.execute(memory)
    matches = f"select from probing p where p.k = b.k and {condition}"
    sql = f"select id from built b where {test} ({matches})"
    if "Right Semi" in db.plan(sql):
        check(db, sql, (SCAN, BUILD), has="probe match_is_unmarked build_add")
    else:
        check(db, sql)


@pytest.mark.parametrize("kind", ["inner", "left", "right", "full"])
def test_conditions_besides_the_keys(db, kind):
    sql = f"""
        select p.id, b.id + 1 from probing p {kind} join built b on p.k = b.k and p.id > b.id
        where coalesce(p.id, 1) % 5 <> coalesce(b.id, 2) % 5
    """
    assert "Removed by Join Filter" in db.counts(sql, jit=True)
    check(db, sql)


def test_a_unique_inner_side(db):
    db.execute("create table once as table built; alter table once add unique (id); analyze once")
    sql = "select p.id, b.k from probing p left join once b on p.k = b.id and p.id > b.k"
    assert "Inner Unique: true" in db.plan(sql, "verbose")
    check(db, sql)


@pytest.mark.parametrize(
    "condition",
    [
        "p.big = b.k",
        "p.k = b.big",
        "p.object = b.k",
        "p.k = b.object",
        "p.k = b.k and p.residue = b.residue",
    ],
)
def test_integer_keys(db, condition):
    check_full_join(db, condition)


@pytest.mark.parametrize(
    "condition", ["p.label = b.name", "p.token = b.token", "p.k = b.k and p.name = b.label"]
)
def test_keys_that_are_bytes(db, condition):
    db.execute(SMALL_MEMORY)
    check_full_join(
        db, condition, has="key_hash_uuid" if "token" in condition else "key_hash_string"
    )


@pytest.mark.parametrize("type_name", ["text", "bpchar"])
def test_strings_in_every_form(db, type_name):
    """Empty, padded, with either header, compressed, and out of line."""
    db.execute(f"""
        create table strings (id serial, v {type_name}, unused int);
        create view samples as select repeat('é', n) || repeat(' ', spaces)
            from unnest('{{0, 1, 4, 8, 63, 64, 900, 3000}}'::int[]) n,
                unnest('{{0, 1, 9}}'::int[]) spaces;
        insert into strings (v) table samples;
        alter table strings alter v set storage external;
        insert into strings (v) table samples;
        analyze strings
    """)
    sql = "select a.id, b.id, length(b.v) from strings a join strings b using (v)"
    # The server forms the three tuples that have a value out of line.
    check(db, sql, has="probe key_hash_string text_equal", handed_back=3)


def test_one_null_among_several_keys(db):
    db.execute(SMALL_MEMORY)
    condition = "p.k = b.k and p.id = b.id"
    assert batches(db, f"select p.id, b.id from probing p full join built b on {condition}") > 1
    check_full_join(db, condition)


@pytest.mark.parametrize("condition", ["p.amount = b.amount", "p.k + 1 = b.k", "p.k = b.k + 1"])
def test_numeric_and_computed_keys(db, condition):
    sql = f"select p.id, b.id from probing p join built b on {condition}"
    check(db, sql)


def test_keys_with_no_collation(db):
    db.execute("""
        create table c as select id, label collate "C" from probing;
        create table posix as select id, label collate "POSIX" from built
    """)
    sql = "select c.id from c join posix on c.label = posix.label"
    # The server's hash function raises this, so no kernel may have hashed the key in its place.
    db.compare(sql, error="42P22")
    assert not any("(key_hash_string" in spec for spec in db.ir(sql, "spec"))


def test_columns_of_every_layout(db):
    """Memory usage, which the counts include, shows that the tuples have the server's lengths."""
    columns = """
        nullif(id % 2 = 0, id % 7 = 0) as flag, big, id::int2 as small, token, amount,
        repeat('x', id % 140) as filler, id * interval '1s' as span, label::name as word,
        array[k, id] as list, case when id % 100 = 0 then repeat('y', 2100) end as long
    """
    inner = f"select k, {columns} from built offset 0"
    sql = f"select p.id, b.* from probing p join ({inner}) b using (k)"
    check(db, sql, handed_back=(1, 30))


def test_stored_tuples_are_copied_as_they_are(db):
    sql = "select p.id, b.* from probing p join built b using (k)"
    check(db, sql, has="form_as_stored")


def test_an_inner_side_with_rows_of_both_kinds(db):
    """Rows that wait for their buckets must be inserted before one that the server inserts."""
    inner = "select id, k from built where id < 900 union all table pairs"
    db.execute("create table pairs as select id, k from built where id < 900; analyze pairs")
    check(db, f"select p.id, b.id from probing p join ({inner}) b using (k)")


def test_a_table_that_outgrows_its_plan(db):
    sql = f"{INNER} where b.id % 1 = 0"
    assert "Buckets: 4096 (originally 1024)" in db.counts(sql, jit=True)
    check(db, sql)
    db.execute(SMALL_MEMORY)
    assert "(originally 1)" in db.counts(sql, jit=True)
    check(db, sql)


@pytest.mark.parametrize("kind", ["inner", "full"])
@pytest.mark.parametrize("copies", [1, 60], ids=["kept", "evicted"])
def test_skew_buckets(db, kind, copies):
    """The outer side's commonest keys have buckets of their own, while those have room."""
    db.execute(f"""
        create table skewed as select id, case when id % 9 = 0 then id % 4 else k end as k
            from probing;
        create table common as select id, k, unused from built
            union all select -i, i % 4, 0 from generate_series(1, {copies}) i;
        analyze skewed, common; {SMALL_MEMORY}
    """)
    sql = f"select p.id, b.id from skewed p {kind} join common b using (k)"
    assert batches(db, sql) > 1
    check(db, sql)


@pytest.mark.parametrize("side", ["p", "b"])
def test_an_empty_side(db, side):
    sql = f"""
        select p.id, b.id from (select * from probing p where {side == "b"} or id % 1 = 1) p
        full join (select * from built b where {side == "p"} or id % 1 = 1) b using (k)
    """
    check(db, sql, JOIN)


@pytest.mark.parametrize("kind", ["inner", "full"])
@pytest.mark.parametrize("changing", ["probing", "built"])
@pytest.mark.parametrize("memory", ["reset work_mem", SMALL_MEMORY], ids=["one batch", "several"])
def test_rescans(db, kind, changing, memory):
    """The limit stops some scans part of the way through a bucket, and lets others finish."""
    db.execute(memory)
    sql = f"select p.id, b.id from probing p {kind} join built b using (k)".replace(
        changing, f"(select id, k from {changing} where id > n)"
    )
    check(db, f"select n, j.* from generate_series(0, 4) n, lateral ({sql} limit n ^ 7 + 2) j")


def test_a_join_in_a_recursive_query(db):
    sql = """
        with recursive walk (id, depth) as (
            select id, 0 from built where id < 200
            union all select b.id, depth + 1 from walk join built b on b.k = walk.id where depth < 4
        ) table walk
    """
    check(db, sql)


def test_joins_of_joins(db):
    sql = """
        select p.id, b.id, c.id, d.id from probing p join built b using (k)
        left join (built c join built d on c.id = d.k) on c.k = b.id
    """
    check(db, sql)


def test_a_cursor(db):
    sql = KINDS["Hash Full Join"]

    def fetched(jit):
        with db.rolled_back():
            db.execute(f"set local jit = {jit}; declare c scroll cursor for {sql}")
            moves = ["1", "2", "500", "backward 70", "absolute 3", "all", "first"]
            return [db.rows(f"fetch {move} from c") for move in moves]

    db.execute("set cursor_tuple_fraction = 1")
    expected = fetched(False)
    before = db.counter("rows")
    assert fetched(True) == expected
    assert db.counter("rows") - before > 2 * 9000


@pytest.mark.parametrize(
    "sql",
    [
        "select 1 / (p.id - 5000) + b.id from probing p left join built b using (k)",
        f"{INNER} where 1 / (b.id - 2000) < 7",
    ],
    ids=["probing", "building"],
)
def test_an_error_part_of_the_way(db, sql):
    db.check(sql, PROJECTION, has="int_divide", handed_back=1, error="22012")
    assert any("(probe" in spec for spec in db.ir(sql, "spec"))
    check(db, INNER)


def test_detoasted_keys_are_freed(db):
    db.execute("""
        create table long_keys as select id, repeat('x', 5000) || id as v, unused from built;
        analyze long_keys
    """)
    sql = """
        select max(case when a.id % 1000 = 0 then memory_used() end + b.id * 0)
        from long_keys a join long_keys b using (v)
    """
    assert db.site(sql, JOIN).rows > 2900
    off, on = (int(db.outcome(sql, jit=jit).rows[0][0]) for jit in (False, True))
    assert on - off < 1_000_000


@pytest.mark.parametrize("node", KINDS)
def test_parallel_joins(db, node):
    """Before 16, right and full joins have no parallel plan."""
    db.execute(PARALLEL)
    sql = KINDS[node]
    assert "Parallel Hash" in db.plan(sql) or node in ("Hash Right Join", "Hash Full Join")
    assert db.check(sql, JOIN, has="probe", handed_back=0)
    db.execute(LEADER_ALONE)
    check(db, sql, JOIN)


def test_a_private_table_in_each_process(db):
    db.execute(f"{PARALLEL}; set enable_parallel_hash = off")
    assert "Gather" in db.plan(INNER)
    assert db.check(INNER, BOTH, has="probe", handed_back=0)
    db.execute(LEADER_ALONE)
    check(db, INNER)


@pytest.mark.parametrize("rest", ["", "where b.id % 1 = 0"], ids=["planned", "grown"])
def test_a_shared_table_with_several_batches(db, rest):
    db.execute(f"{PARALLEL}; {SMALL_MEMORY}; set max_parallel_workers_per_gather = 1")
    sql = f"select p.id, b.token, b.label, b.amount from probing p join built b using (k) {rest}"
    assert "Parallel Hash" in db.plan(sql) and batches(db, sql) > 1
    assert db.check(sql, BOTH, has="defer saved_hash build_add", handed_back=0)
    db.execute("set max_parallel_workers = 0")
    (batches_source,) = (entry for entry in db.explain(sql) if entry.part == "batches")
    assert batches_source.rows > 1000


def test_a_shared_table_that_is_built_again(db):
    db.execute(f"{PARALLEL}; set enable_material = off; set enable_nestloop = on")
    joined = f"select sum(a # b) from ({INNER}) j (a, b)"
    sql = f"select * from ({joined}) j right join (values (1), (2), (3)) v on true"
    assert re.search(r"Nested Loop.*Gather.*Parallel Hash", db.plan(sql), re.S)
    assert db.check(sql, BOTH, has="probe", handed_back=0)
    db.execute(LEADER_ALONE)
    check(db, sql)


def test_joins_can_be_turned_off(db):
    db.set("specjit.enable_joins", False)
    check_declined(db, INNER, "specjit.enable_joins is off")
    assert not any("(probe" in spec for spec in db.ir(INNER, "spec"))

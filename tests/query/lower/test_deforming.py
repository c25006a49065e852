"""Tuple deforming, for heap and minimal tuples."""

import random

import pytest

from support import PROJECTION, TRANSITION, select

pytestmark = pytest.mark.usefixtures("batching")

#: Every length and alignment, with negative values where a wrong extension would show.
TYPES = {
    "bool": "i % 2 = 0",
    '"char"': "(i % 256 - 128)",
    "int2": "-i",
    "int4": "-i * 70000",
    "int8": "-i * 5000000000",
    "float4": "-i / 3.0",
    "float8": "i / 7.0",
    "date": "date '2000-01-01' - i",
    "tid": "format('(%s,1)', i)",
    "macaddr": "left(md5(i::text), 12)",
    "uuid": "md5(i::text)",
    "name": "i::text",
    "timetz": "'12:00+03'::timetz + i * interval '1 s'",
    "text": "repeat('x', i % 140)",
    "numeric": "i / 8.0",
    "float8[]": "array_fill(i, array[i % 20])",
}


def table_format(db):
    return "format=page" if db.value("show specjit.enable_batching") == "on" else "format=heap"


def check_both_formats(db, columns):
    targets = ["i + 1", *columns]
    sql = select(targets, "t")
    db.check(sql, PROJECTION, has=f"int_add input attributes {table_format(db)}", handed_back=0)
    # A CTE scan returns the minimal tuples that it has stored.
    sql = f"with m as materialized (select * from t) {select(targets, 'm')}"
    db.check(sql, PROJECTION, has="int_add format=minimal", handed_back=0)


@pytest.mark.parametrize("seed", range(6))
def test_random_layouts(db, seed):
    rng = random.Random(seed)
    types = rng.sample([*TYPES] * 2, 24)
    if seed % 2:
        types.sort(key=lambda name: name in ("text", "numeric", "float8[]"))
    columns = [
        f"case when i % 3 = 0 or hashint4(i * 100 + {n}) % 6 <> 0 then ({TYPES[name]})::{name} end"
        f" as c{n}"
        for n, name in enumerate(types)
    ]
    db.execute(f"create table t as {select([*columns, 'i'], 'generate_series(1, 600) i')}")
    check_both_formats(db, [f"c{n}" for n in rng.sample(range(24), rng.choice([3, 12, 24]))])


def test_signed_narrow_values(db):
    db.execute("""
        create table t (c "char" not null, s int2 not null, i int4 not null, f float4 not null);
        insert into t select (n % 128)::"char", n, n, n from generate_series(-200, 200) n
    """)
    check_both_formats(db, ["c::int", "s::int8", "i::int8", "f::float8", "s < 0", "hashint2(s)"])
    db.check(
        "select count(j) from t a join (select s, i + 0 as j from t offset 0) b using (s)",
        (PROJECTION, TRANSITION),
        has="int_add count",
        handed_back=0,
    )


def test_dropped_and_added_columns(db, batching):
    db.execute("""
        create table t (a text, i int, b int8, c int2, d text);
        insert into t values ('a', 1, 2, 3, 'd'), (null, 2, null, 3, null);
        alter table t drop a, drop b, add e int2 not null default -5;
        insert into t values (3, 4, 'dd', 6);
        alter table t add f text default 'missing', add g int8, add h numeric(6,2) default 1.5;
        insert into t values (4, null, null, 7, null, 8, null), (5, 1, 'x', 2, 'y', 3, 4);
        alter table t alter f set default 'later', add j uuid default md5('j')::uuid
    """)
    check_both_formats(db, ["c", "d", "e", "f", "g", "h * 2", "j"])
    sql = "select h + 1, array[f, d] from t"
    db.check(
        sql,
        PROJECTION,
        has="fixed_add interpret default=yes" + ("" if batching else " fill"),
        handed_back=0,
    )


def test_tuples_with_no_columns(db):
    db.execute("create table t (); insert into t default values; alter table t add i int default 4")
    assert db.check(
        "select i + 1 from t", PROJECTION, has="int_add default=yes", handed_back=0
    ) == [("5",)]


def test_tables_share_a_kernel_but_not_their_defaults(db):
    for name, default in (("t", 10), ("u", 20)):
        db.execute(f"create table {name} as select 1 as i")
        db.execute(f"alter table {name} add d int default {default}")
        assert db.check(
            f"select i + d from {name}", PROJECTION, has="int_add default=yes", handed_back=0
        ) == [(str(default + 1),)]
    assert (
        db.explain("select i + d from t")[0].kernel == db.explain("select i + d from u")[0].kernel
    )


def test_every_kind_of_varlena(db):
    db.execute("""
        create table t (f bool, a text, s int2, b text, c text, p text, i int8);
        alter table t alter b set storage external, alter c set storage main,
            alter p set storage plain;
        insert into t select true, repeat('a', n), n % 99, repeat('b', n), repeat('c', n),
            repeat('p', n % 300), n
        from unnest('{0,1,2,3,60,124,125,126,127,128,252,256,3000,50000,300000}'::int[]) n
    """)
    check_both_formats(db, ["md5(a)", "s", "md5(b)", "md5(c)", "p"])
    check_both_formats(db, [])


def test_1600_columns(db):
    kinds = ["int2", "text", "int4", "int2"]
    columns = ", ".join(f"c{n} {kinds[n % 4]}" for n in range(1599))
    rng = random.Random(0)
    rows = [
        [None if rng.random() < share else n % 97 for n in range(1600)]
        for share in (0, 0, 0.001, 0.1, 0.5, 0.99, 1)
    ]
    db.load("t", f"{columns}, i int", rows)
    db.check(
        "select i + 1, c0, c7, c8, c801, c1598 from t",
        PROJECTION,
        has=f"int_add {table_format(db)}",
        handed_back=0,
    )
    # The server deforms for a kernel that reads this many columns.
    many = select(["i + 1", *(f"c{n}" for n in range(0, 1599, 9))], "t")
    db.check(many, PROJECTION, has="int_add format=deformed", handed_back=0)
    db.check(
        "with m as materialized (select * from t) select i + 1, c801 from m",
        PROJECTION,
        has="int_add format=minimal",
        handed_back=0,
    )


def test_wide_tables_make_bounded_code(db):
    def code_lines(width):
        columns = ", ".join(f"c{n} text" for n in range(width))
        db.execute(f"create table t{width} ({columns}, i int)")
        return len(db.ir(f"select i + 1 from t{width}")[0].splitlines())

    assert code_lines(1599) < 2 * code_lines(100)


def test_partitions_with_different_layouts(db):
    db.execute("""
        create table t (i int, s text, n int8) partition by range (i);
        create table low partition of t for values from (0) to (50);
        create table high (n int8, gone int, s text, i int); alter table high drop gone;
        alter table t attach partition high for values from (50) to (100);
        insert into t select i, repeat('s', i), -i from generate_series(0, 99) i
    """)
    db.check("select s, n + i from t where n < -3", PROJECTION, has="int_add", handed_back=0)
    db.check("select sum(n), max(i) from t", TRANSITION, has="fixed_sum int_extreme", handed_back=0)


def test_index_and_sorted_inputs(db):
    db.execute("""
        create table t as select repeat('s', i % 9) as s, nullif(i % 7, 0) as k, i
        from generate_series(1, 500) i;
        create index on t (i); set enable_seqscan = off; set enable_hashagg = off
    """)
    for disabled in ("bitmapscan", "indexscan"):
        with db.rolled_back():
            db.set(f"enable_{disabled}", "off")
            db.check(
                "select s, k + i from t where i < 300 and k <> 2",
                PROJECTION,
                has="int_add",
                handed_back=0,
            )
    db.check(
        "select s, sum(k), max(i) from t group by s",
        TRANSITION,
        has="int_sum int_extreme format=minimal",
        handed_back=0,
    )


def test_a_recursive_querys_work_table(db):
    db.execute("create table t as select i from generate_series(1, 9) i")
    db.check(
        """
        with recursive r (a) as (
            select i from t
            union all
            select u.i + r.a from r join (select i from t limit 5) u on u.i = r.a + 1)
        select * from r
        """,
        PROJECTION,
        has="int_add",
        handed_back=0,
    )

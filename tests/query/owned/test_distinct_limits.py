"""DISTINCT aggregates keep to the server's memory, temporary files, spellings and row counts."""

import pytest

from memory_support import WATCH, peaks
from support import FINDS_GROUPS, PRESORT


def load(db, value, count):
    """Each value twice, far apart."""
    db.execute(f"""
        create table big as select n, {value} as v
        from generate_series(1, 2), generate_series(0, {count - 1}) as n;
        analyze big
    """)


@pytest.mark.parametrize("value", ["n", "n::int8", "md5(n::text)::uuid", "lpad(n::text, 10)"])
@pytest.mark.parametrize("kilobytes", [64, 200])
def test_past_work_mem_the_count_is_exact(db, plain, value, kilobytes):
    load(db, value, 30000)
    db.set("work_mem", f"{kilobytes}kB")
    sql = "select count(distinct v) from big where n < 99999"
    assert db.check(sql, plain, has="collect_member", handed_back=0) == [("30000",)]


@pytest.mark.parametrize("above", ["{}", "select sum(c), max(s) from ({}) g"])
@pytest.mark.parametrize("groups", [3, 300, 10000])
def test_groups_past_work_mem(db, groups, above):
    load(db, f"n % {groups}", 15000)
    db.set("work_mem", "64kB")
    for total, has in (("sum(n)", "int_sum"), ("sum(distinct n)", "member_repeats")):
        sql = above.format(f"select v, count(distinct n) c, {total} s from big group by v")
        db.check(sql, PRESORT, has=f"collect_member {has}", handed_back=30000, ordered=True)


def test_values_larger_than_work_mem(db, plain):
    load(db, "(select string_agg(md5((n * i)::text), '') from generate_series(1, 3000) i)", 12)
    db.set("work_mem", "64kB")
    sql = "select count(distinct v), count(distinct v || 'x') from big"
    assert db.check(sql, FINDS_GROUPS, has="collect_member", handed_back=0) == [("12", "12")]


def test_keys_that_collide_under_simple_hashes(db, plain):
    """Keys with equal low bits, equal halves, and equal high bits after a Fibonacci hash."""
    inverse = pow(0x9E3779B97F4A7C15, -1, 2**64)
    keys = {n << 48 for n in range(8000)} | {n << 32 | n for n in range(8000)}
    keys |= {n * inverse % 2**64 for n in range(8000)}
    db.load("big", "n int, v int8", [(0, key - (key >> 63 << 64)) for key in keys])
    sql = "select count(distinct v) from big where n < 1"
    assert db.check(sql, plain, has="collect_member", handed_back=0) == [(str(len(keys)),)]


@pytest.mark.parametrize("arrival", [1, 5000])
@pytest.mark.parametrize(
    ("targets", "grouping"),
    [
        ("count(distinct n)", ""),
        ("count(distinct s)", ""),
        ("sum(distinct n)", ""),
        ("count(distinct n), sum(n::numeric)", "group by g"),
        (", ".join(f"count(distinct n + {i})" for i in range(6)), "group by many"),
    ],
)
def test_sets_and_their_sort_share_work_mem(db, plain, targets, grouping, arrival):
    db.execute(f"""
        create table t as
        select hashint4(i % 100000)::int8 as n, md5((i % 70000)::text) as s, i % 10 as g,
               case when i % 2 = 0 then 0 else i / 2 % 8000 end as many, i
        from generate_series(1, 150000) i;
        analyze t; {WATCH}; set work_mem = '1MB'; set specjit.debug_arrival_row = {arrival}
    """)
    watched = "case when i % 5000 = 0 then watch() else true end"
    sql = f"select {targets} from t where {watched} {grouping}"
    stock, ours = peaks(db, sql)
    # The allocator's last block, and the small contexts of our own, come on top of the eighth.
    assert ours <= stock + 1024 * 1024 // 8 + 150_000


@pytest.mark.parametrize("grouping", ["", "group by n", "group by n / 2"])
def test_no_sort_spills_that_would_not_have(db, plain, grouping):
    db.execute("""
        create table t as select hashint4(i)::int8 as n from generate_series(1, 30000) i; analyze t
    """)
    sql = f"select sum(c) from (select count(distinct n) c from t {grouping}) s"
    db.assert_spills_no_sooner(sql)


@pytest.mark.parametrize(
    ("value", "sql"),
    [
        (
            "repeat(md5((i / 2)::text), 12)",
            "select max(distinct v) from t where i < 2000 group by g",
        ),
        (
            "case when i <= 80 then repeat(md5(i::text), 300) else 'v' || i end",
            "select count(distinct v) from t",
        ),
        (
            "case when i < 2000 then repeat('1234', 5000) || i / 2 else '1' end::numeric",
            "select count(distinct v) from t",
        ),
    ],
)
def test_a_set_takes_only_what_it_has_spared_its_sort(db, plain, value, sql):
    db.execute(f"""
        create table t as select i, i % 2 as g, {value} as v from generate_series(1, 20000) i;
        analyze t
    """)
    db.assert_spills_no_sooner(sql)


@pytest.mark.parametrize("aggregate", ["count(distinct n)", "sum(distinct n % 9000)"])
def test_a_finished_aggregate_holds_no_sets(db, plain, aggregate):
    db.execute(f"""
        create table t as select i::int8 as n from generate_series(1, 60000) i; analyze t; {WATCH};
        set work_mem = '1MB'
    """)
    branches = " union all ".join(
        f"select {aggregate} as a from t where n > {i}" for i in range(20)
    )
    sql = f"select sum(a), watch() from ({branches}) s"
    stock, ours = peaks(db, sql)
    # Each branch keeps its pipelines' own state, which is less than one table of values.
    assert ours <= stock + 20 * 50_000


@pytest.mark.parametrize("size", ["64kB", "64GB", "2147483647kB"])
def test_the_least_and_greatest_work_mem(db, size):
    db.execute(f"""
        create table t as select i % 100 as g, i % 1000 as x from generate_series(1, 30000) i;
        analyze t; set work_mem = '{size}'; set hash_mem_multiplier = 1000
    """)
    sql = "select g, count(distinct x) from t group by g"
    assert len(db.check(sql, PRESORT, has="collect_member", handed_back=30000)) == 100


@pytest.mark.parametrize(
    "sql",
    [
        "select octet_length(padded), count(distinct x) from t group by padded",
        "select count(distinct x) from t group by padded having octet_length(padded) > 2",
        "select g, scaled, count(distinct x) from t where scaled = 1 group by g, scaled",
    ],
)
def test_a_group_is_spelt_as_the_server_spells_it(db, sql):
    db.execute("""
        create table t as
        select (('a' || i % 3) || repeat(' ', i % 4))::bpchar as padded, i % 50 as g,
               round(1, i % 7) as scaled, i * 31 % 101 as x
        from generate_series(1, 20000) i;
        analyze t
    """)
    assert db.outcome(sql, jit=True, ordered=True) == db.outcome(sql, jit=False, ordered=True)
    assert "can differ among rows that tie" in db.site(sql, PRESORT).reason


def test_a_key_of_declared_length_is_absorbed(db):
    db.execute("""
        create table t as select ('a' || i % 3)::char(5) as k, i % 101 as x
        from generate_series(1, 5000) i
    """)
    sql = "select k, count(distinct x) from t group by k"
    db.check(sql, PRESORT, has="group_hash_bytes", handed_back=0)


@pytest.mark.parametrize(
    "sql",
    [
        "select * from generate_series(0, 3) p, lateral ({} having count(*) > p) s",
        "{} order by g limit 2",
    ],
)
def test_the_sort_counts_the_rows_that_it_would_have_returned(db, sql):
    db.execute("""
        create table t as select i % 50 as g, i * 31 % 101 as x from generate_series(1, 20000) i;
        analyze t; set enable_material = off; set enable_hashjoin = off; set enable_mergejoin = off
    """)
    sql = sql.format("select g, count(distinct x) from t group by g")
    db.check(sql, PRESORT, has="collect_member", handed_back=0)
    assert db.counts(sql, jit=True) == db.counts(sql, jit=False)

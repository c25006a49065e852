"""DISTINCT aggregates keep to the server's memory, temporary files, spellings and row counts."""

import pytest

from support import PRESORT

#: Called from a scan's filter, this notes the most memory that the backend's queries have held.
WATCH = """
    create function held() returns int8 set jit = off language sql as $$
        select sum(total_bytes)::int8 from pg_backend_memory_contexts
        where name ~ 'TupleSort|Caller tuples|ExprContext|specjit (sets|early|sorting)'
    $$;
    create function watch() returns bool cost 1000 set jit = off language sql as $$
        select set_config('watch.peak', greatest(held(), current_setting('watch.peak')::int8)::text,
                          false) is not null
    $$
"""


def peak(db, sql, *, jit):
    with db.rolled_back():
        db.execute(f"set local jit = {jit}; set watch.peak = 0")
        rows = db.rows(sql)
        return rows, int(db.value("show watch.peak"))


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
    expected, stock = peak(db, sql, jit=False)
    rows, ours = peak(db, sql, jit=True)
    assert rows == expected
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
    ],
)
def test_a_set_takes_only_what_it_has_spared_its_sort(db, plain, value, sql):
    db.execute(f"""
        create table t as select i, i % 2 as g, {value} as v from generate_series(1, 20000) i;
        analyze t
    """)
    db.assert_spills_no_sooner(sql)


def test_unique_strings_in_order_take_nothing_from_their_sort(db):
    db.execute("""
        create table t as
        select lpad(i::text, 12, '0') as rising, lpad((i % 15000)::text, 12, '0') as cycling,
               lpad((i * 7919 % 200000)::text, 12, '0') as shuffled
        from generate_series(1, 200000) i;
        analyze t; set work_mem = '1MB'
    """)
    sql = "select count(distinct {}) from t group by length(rising) > 0"
    for column in ("rising", "shuffled"):
        assert db.compare(sql.format(column)) == [("200000",)]
    rising, shuffled = (db.site(sql.format(column), PRESORT) for column in ("rising", "shuffled"))
    assert 0 < 3 * (rising.rows - rising.handed_back) < shuffled.rows - shuffled.handed_back
    db.check(sql.format("cycling"), PRESORT, has="distinct_bytes", handed_back=0)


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
    expected, stock = peak(db, sql, jit=False)
    rows, ours = peak(db, sql, jit=True)
    assert rows == expected
    # Each branch keeps its pipelines' own state, which is far less than one set.
    assert ours <= stock + 20 * 32_000


@pytest.mark.parametrize("size", ["64kB", "64GB", "2147483647kB"])
def test_the_least_and_greatest_work_mem(db, size):
    db.execute(f"""
        create table t as select i % 100 as g, i % 1000 as x from generate_series(1, 30000) i;
        analyze t; set work_mem = '{size}'; set hash_mem_multiplier = 1000
    """)
    sql = "select g, count(distinct x) from t group by g"
    assert len(db.check(sql, PRESORT, has="distinct_words", handed_back=30000)) == 100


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
    assert "can be equal without having the same bits" in db.site(sql, PRESORT).reason


def test_a_key_of_declared_length_is_absorbed(db):
    db.execute("""
        create table t as select ('a' || i % 3)::char(5) as k, i % 101 as x
        from generate_series(1, 5000) i
    """)
    sql = "select k, count(distinct x) from t group by k"
    db.check(sql, PRESORT, has="bpchar_trim", handed_back=0)


@pytest.mark.parametrize(
    "sql",
    [
        "select * from generate_series(0, 3) p left join ({}) s on g < p",
        "{} order by g limit 2",
    ],
)
def test_the_sort_counts_the_rows_that_it_would_have_returned(db, sql):
    db.execute("""
        create table t as select i % 50 as g, i * 31 % 101 as x from generate_series(1, 20000) i;
        analyze t; set enable_material = off; set enable_hashjoin = off; set enable_mergejoin = off
    """)
    sql = sql.format("select g, count(distinct x) from t group by g")
    db.check(sql, PRESORT, has="distinct_words", handed_back=0)
    assert db.counts(sql, jit=True) == db.counts(sql, jit=False)


@pytest.mark.parametrize(
    "sql",
    ["select count(distinct s) from t", "select length(s), count(distinct x) from t group by s"],
)
def test_strings_that_a_locale_cannot_tell_apart_are_left_to_the_sort(db, plain, sql):
    db.execute("""
        create table t as
        select ('a' || ''::"char"::char(1)::text || i % 3) as s, i % 2 as x
        from generate_series(1, 30) i
    """)
    assert db.outcome(sql, jit=True, ordered=True) == db.outcome(sql, jit=False, ordered=True)

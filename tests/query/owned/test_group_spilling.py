"""A hashed aggregate whose groups do not fit: its answers, its memory and its files."""

import re

import pytest

from memory_support import WATCH, peaks
from support import FINDS_GROUPS, FUSED, GROUP_TABLE, GROUPING, PARALLEL

ROWS = 60000
SMALL = "set work_mem = '64kB'; set hash_mem_multiplier = 1"
SUMS = "select k, count(*), sum(m), avg(i), max(s) from t group by k"


@pytest.fixture(autouse=True)
def table(db):
    db.execute(f"""
        create table t as select i, nullif(i * 7919 % 20011, 5) as k, 'row ' || i % 977 as s,
            (i % 1000 / 8.0)::numeric(10, 3) as m
        from generate_series(1, {ROWS}) i;
        analyze t; set enable_sort = off
    """)


def figure(db, sql, name):
    found = re.search(rf"{name}: (\d+)", db.plan(sql, "analyze"))
    return int(found[1]) if found else 0


@pytest.mark.parametrize("interval", [0, 7])
@pytest.mark.parametrize(
    "targets",
    [
        "count(*), sum(m)",
        "string_agg(s, ','), array_agg(i), sum(1 / i::float8)",
        "variance(m)",
        "1",
    ],
)
def test_each_group_sees_its_rows_in_order(db, targets, interval):
    db.execute(f"{SMALL}; set specjit.debug_hand_back_interval = {interval}")
    sql = f"select k, {targets} from t group by k"
    rows = db.check(sql, (FUSED, GROUPING), has="saved_hash", handed_back=ROWS * interval)
    assert len(rows) == 20011
    assert "spilled aggregate" in db.pipelines(sql)
    assert figure(db, sql, "Batches") > 20


def test_the_library_alone(db):
    db.execute(f"{SMALL}; set specjit.enable_batching = off")
    db.check_library(SUMS, GROUP_TABLE)
    assert figure(db, SUMS, "Disk Usage") > 0


def test_rows_larger_than_a_page_and_than_the_limit(db):
    db.execute(f"""
        create table long as select i % 90 as k,
            (select string_agg(md5(n::text), '') from generate_series(1, i % 90 * 30) n) as s
        from generate_series(1, 270) i;
        {SMALL}
    """)
    sql = "select md5(s), sum(k) from (select k, s || 'x' s from long offset 0) l group by s"
    assert len(db.check(sql, FINDS_GROUPS, has="find_group", handed_back=270)) == 90
    assert figure(db, sql, "Batches") > 1


def test_a_spilled_rows_arguments_fail_when_the_servers_do(db):
    db.execute(SMALL)
    db.compare(f"select k, sum(1 / (i - {ROWS - 3})) from t group by k", error="22012")
    assert db.site(SUMS, FUSED).rows == ROWS


@pytest.mark.parametrize("kilobytes", [256, 1024])
@pytest.mark.parametrize("sql", [SUMS, "select s, k from t group by s, k"])
def test_it_stays_within_the_limit(db, sql, kilobytes):
    db.execute(f"{WATCH}; set work_mem = {kilobytes}; set hash_mem_multiplier = 1")
    assert figure(db, sql, "Batches") > 1
    assert kilobytes / 2 < figure(db, sql, "Memory Usage") <= kilobytes * 9 / 8
    watched = sql.replace(
        "from t", "from t where case when i % 5000 = 0 then watch() else true end"
    )
    stock, ours = peaks(db, watched)
    # The buffers of the server's own spill are in no context that can be told apart.
    assert ours <= stock + kilobytes * 1024 / 8 + 64 * 1024


@pytest.mark.parametrize(
    "sql",
    [
        "select k from t group by k",
        "select k, count(*) from t group by k",
        "select k, max(s), avg(i) from t group by k",
        "select k % 9000, sum(m) from t group by 1",
        "select k % 500, string_agg(s, '') from t group by 1",
        "select count(*) from (select k, s from t where i < 9000 group by cube (k, s)) g",
    ],
)
def test_it_spills_no_sooner_than_the_server(db, sql):
    db.set("hash_mem_multiplier", 1)
    db.assert_spills_no_sooner(sql)


def test_the_server_makes_one_group_past_its_limit(db):
    db.execute(f"{SMALL}; set temp_file_limit = 0")
    sql = "select 3 - i / 40000, length(string_agg(s, '')) from t group by 1"
    db.check(sql, FUSED, has="string_append", handed_back=0, ordered=True)


@pytest.mark.parametrize(
    "grouped",
    [
        "select i, k, s from t where i < 20000 group by rollup (i, k, s)",
        "select i, k from t where i < 20000 group by rollup ((i, k))",
        "select i, k from t where i < 20000 except select i, k + 1 from t where i < 20000",
        "select sum(m) from t where i < 20000 group by i",
    ],
)
def test_it_spills_no_sooner_than_the_sort_that_it_replaces(db, grouped):
    db.execute("set enable_sort = on; set enable_hashagg = off")
    db.assert_spills_no_sooner(f"select count(*) from ({grouped}) g")


@pytest.mark.parametrize(
    "grouped",
    [
        "select max(long) from {} group by k",
        "select distinct on (k) long from {} order by k, i desc",
        "select mode() within group (order by long || k) from {} where i > 2000 group by k",
        "select percentile_disc(array[{fractions}]) within group (order by i) from {} group by k",
        "select count(distinct repeat(long, 40) || i) from {} where i between 2000 and 2300",
    ],
)
def test_states_that_grow_keep_to_the_memory_of_the_sort(db, grouped):
    db.execute(f"""
        create table w as
        select i, i % 2000 k, repeat('x', case when i > 2000 then 1900 else 1 end) long
        from generate_series(1, 6000) i;
        analyze w; {WATCH}; set enable_sort = on; set enable_hashagg = off; set work_mem = '1MB'
    """)
    rows = "(select * from w where case when i % 100 = 0 then watch() else true end) w"
    fractions = ", ".join(str(n / 100) for n in range(100))
    sql = f"select count(x), watch() from ({grouped.format(rows, fractions=fractions)}) g (x)"
    stock, ours = peaks(db, sql)
    assert ours <= stock + 1024 * 1024


def test_more_groups_fit(db):
    sql = "select count(*), max(s) from (select sum(m) s, avg(i) from t group by k) g"
    db.execute("set work_mem = '3MB'; set hash_mem_multiplier = 1")
    assert figure(db, sql, "Batches") == 1
    db.set("jit", False)
    assert figure(db, sql, "Batches") > 1


@pytest.mark.parametrize("where", ["i % 4 < n", "true"])
def test_rescans(db, where):
    db.execute(f"{SMALL}; set enable_material = off; set enable_memoize = off")
    inner = f"select k, sum(i) c from t where {where} group by k having sum(i) > n"
    sql = f"select n, count(*), sum(c) from generate_series(0, 3) n, lateral ({inner}) g group by n"
    db.check(sql, FINDS_GROUPS, has="saved_hash", handed_back=0)


def test_in_workers(db):
    db.execute(f"{SMALL}; {PARALLEL}")
    sql = "select s, count(*), sum(m), avg(i), stddev(m), max(s) from t group by s"
    assert "Finalize HashAggregate" in db.plan(sql)
    db.check(sql, FINDS_GROUPS, has="find_group fixed_sum", handed_back=0)


def test_files_go_with_their_query(db):
    files = "select count(*) from pg_ls_tmpdir()"
    db.execute(SMALL)
    with db.rolled_back():
        db.execute(f"declare c cursor for {SUMS}; fetch 3 from c")
        assert db.value(files) == "1"
        db.execute("close c")
        assert db.value(files) == "0"
    failing = "select 1 / (count(*) - 2) from t group by k"
    assert db.outcome(failing, jit=True).error[0] == "22012"
    assert db.value(files) == "0"
    db.set("temp_file_limit", 64)
    assert db.outcome(SUMS, jit=True).error == db.outcome(SUMS, jit=False).error is not None
    assert not db.notices

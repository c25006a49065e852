"""Windows whose rows do not fit in work_mem."""

import re

import pytest

from pipeline_support import SMALL_MEMORY
from support import shared_schema
from window_support import assert_owned, check, over

# Each is read in the order stored, so that no sort needs memory or a file.
TABLES = """
    create table narrow as select n, n / 2500 as p, n / 4 as k, nullif(n * 37 % 101, 5) as v,
        (n * 1.5)::numeric as m, lpad(n::text, 20, '0') as s
    from generate_series(0, 5200) n;
    create table wide (like narrow);
    alter table wide alter s set storage plain;
    insert into wide select n, n / 70, k, v, m, rpad(s, (array[20, 7000, 300, 4100])[1 + n % 4], s)
    from narrow where n < 150;
    create index on narrow (p, k); create index on wide (p, k);
    analyze narrow, wide
"""

CALLS = ["lag(s, v * 9)", "lead(s, 2)", "first_value(s)", "last_value(s)", "sum(m)", "min(s)"]
ORDERED = "partition by p order by k"


@pytest.fixture(scope="module")
def schema(shared_cluster):
    with shared_schema(shared_cluster, "window_spilling", TABLES):
        yield "window_spilling"


@pytest.fixture(autouse=True)
def tables(db, schema):
    db.execute(f"set search_path = {db.schema}, {schema}, public; {SMALL_MEMORY}")
    db.execute("set enable_sort = off")


def needs_file(db, sql, *, jit=True):
    with db.rolled_back():
        db.execute("set local temp_file_limit = 0")
        return db.outcome(sql, jit=jit).error is not None


def digest(sql):
    return f"select md5(s::text) from ({sql}) s"


@pytest.mark.parametrize("table", ["narrow", "wide"])
@pytest.mark.parametrize(
    "frame",
    [
        "rows between 3 preceding and 2 following",
        "range between 2 preceding and 1 preceding",
        "groups between 1 following and 2 following",
        "range between unbounded preceding and unbounded following",
    ],
)
def test_partitions_on_disk(db, table, frame):
    # The server is slow to seek in its file, and the answer does not depend on where rows are.
    sql = digest(over([*CALLS, "cume_dist()"], table, f"{ORDERED} {frame}"))
    assert needs_file(db, sql)
    spilled = db.outcome(sql, jit=True, ordered=True)
    assert_owned(db, sql)
    db.execute("reset work_mem")
    assert spilled == db.outcome(sql, jit=False, ordered=True)


def test_rows_larger_than_work_mem(db):
    source = "(select n, repeat(s, 1 + n % 3 * 2500) s from narrow where n < 20 offset 0) t"
    sql = digest(over(["lag(s, 4)", "lead(s, 3)", "max(s)"], source, "rows 2 preceding"))
    assert needs_file(db, sql)
    check(db, sql)


def test_rescans_that_stop_on_disk(db):
    inner = over(["lead(s, o)", "count(*)"], "narrow", "partition by p")
    sql = f"select * from generate_series(1, 4) o, lateral ({inner} offset o * 1100 limit 3) s"
    assert needs_file(db, sql)
    check(db, sql)


@pytest.mark.parametrize("value", ["rpad(s, 900)", "rpad(lpad((n % 170 + v)::text, 4), 900)"])
def test_more_candidates_than_fit(db, value):
    source = f'(select n, {value} collate "C" s from narrow where n < 500 offset 0) t'
    check(db, digest(over(["min(s)", "max(s)"], source, "rows 120 preceding")))


@pytest.mark.parametrize(
    ("call", "frame"),
    [
        ("rank()", ""),
        ("sum(m)", ""),
        ("lag(s, 40)", ""),
        ("lead(s, 40)", ""),
        ("last_value(s)", "groups between unbounded preceding and 3 following"),
        ("first_value(s)", "range 5 preceding"),
        ("min(s)", "rows between 20 preceding and 20 following"),
    ],
)
def test_rows_are_released(db, call, frame):
    sql = over([call], "narrow", f"{ORDERED} {frame}")
    assert not needs_file(db, sql, jit=False) and not needs_file(db, sql)
    check(db, sql)


@pytest.mark.parametrize(
    ("table", "call"),
    [("narrow", "ntile(3)"), ("wide", "ntile(3)"), ("wide", "lag(s, 50)")],
)
def test_it_needs_a_file_no_sooner_than_the_server(db, table, call):
    sql = f"select count(w), count(s) from (select {call} over ({ORDERED}) w, s from {table}) t"
    db.assert_spills_no_sooner(sql)
    assert_owned(db, sql)


@pytest.mark.parametrize(("call", "storage"), [("rank()", "Memory"), ("ntile(2)", "Disk")])
def test_explain_says_where_the_rows_were(db, call, storage):
    if int(db.value("show server_version_num")) < 180000:
        pytest.skip("EXPLAIN shows a window's storage from 18")
    sql = over([call, "lag(s)"], "narrow", ORDERED)
    for jit in (False, True):
        plan = db.outcome(f"explain (analyze) {sql}", jit=jit, ordered=True).rows
        assert re.findall(r"  Storage: (\w+)", str(plan)) == [storage]
    assert_owned(db, sql)

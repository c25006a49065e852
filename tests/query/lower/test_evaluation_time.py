"""Nothing is evaluated twice, sooner or later than the server would, and callees see its state."""

import pytest

from support import FUSED, PRESORT, PROJECTION, SCAN

MOVE_ZONE = """
    create table t as
    select n, n % 3 as g, n % 7 as v, timestamptz '2024-01-01 22:00+00' as at,
           date '2024-03-04' as day
    from generate_series(1, 3000) n;
    analyze t;
    create function move_zone() returns float8 language plpgsql as $$
    begin
        perform set_config('timezone', case current_setting('timezone')
                                       when 'UTC' then 'Etc/GMT-3' else 'UTC' end, true);
        return -1;
    end $$;
    set timezone = 'UTC'
"""


def same_script(db, *statements):
    """Run the statements in one transaction, with jit off and on; return what they gave."""

    def run(jit):
        with db.rolled_back():
            db.execute(f"set local jit = {jit}")
            return [db.rows(statement) for statement in statements]

    expected = run("off")
    assert run("on") == expected
    return expected


@pytest.mark.parametrize(
    ("value", "before", "after"),
    [
        ("date_part('hour', at)", "22", "1"),
        ("extract(hour from at)::float8", "22", "1"),
        ("(at::date - date '2024-01-01')::float8", "0", "1"),
        ("length(at::text || date_part('hour', at))::float8", "24", "23"),
    ],
)
def test_a_simple_case_computes_its_value_once(db, batching, value, before, after):
    db.execute(MOVE_ZONE)
    arms = f"when move_zone() then 'never' when {before} then 'before' when {after} then 'after'"
    (rows,) = same_script(db, f"select case {value} {arms} end from t where n = 1")
    assert rows == [("before",)]


def test_equal_expressions_are_each_evaluated(db):
    db.execute(MOVE_ZONE)
    hour = "extract(hour from at) + 1"
    sql = f"select min(move_zone()), sum({hour}) from t where {hour} > 0 and n = 1"
    rows = db.check(sql, FUSED, has="timestamp_shift call", handed_back=1)
    assert rows == [("-1", "2")]
    db.check(sql.replace("n = 1", "n < 9"), FUSED, has="timestamp_shift call", handed_back=3000)


def test_a_group_key_is_computed_once_for_each_row(db):
    db.execute(f"{MOVE_ZONE}; set enable_sort = off")
    same_script(
        db, "select at::date, min(move_zone()), max(at::date), min(at::date) from t group by 1"
    )


def test_null_aware_equality_computes_its_operands_once(db):
    db.execute(MOVE_ZONE)
    hour = "date_part('hour', at)"
    sql = f"select nullif({hour}, move_zone()), {hour} is distinct from move_zone() from t"
    db.check(f"{sql} where n < 5", PROJECTION, has="guard call", handed_back=8)


@pytest.mark.parametrize(
    ("aggregate", "change"),
    [
        ("min(at::date)", "timezone = 'Asia/Tokyo'"),
        ("count(*) filter (where at < timestamp '2024-01-02')", "timezone = 'Asia/Tokyo'"),
        ("count(*) filter (where day::text = '2024-03-04')", "datestyle = 'German'"),
    ],
)
def test_a_group_is_aggregated_with_the_settings_of_its_fetch(db, aggregate, change):
    db.execute(MOVE_ZONE)
    sql = f"select {aggregate}, count(distinct v) from t group by g"
    cursor = f"declare c cursor for {sql}"
    _, first, _, rest = same_script(db, cursor, "fetch c", f"set local {change}", "fetch all c")
    assert first[0] != rest[0]
    assert "reads a setting" in db.site(sql, PRESORT).reason


@pytest.mark.parametrize(
    "place", ["id, mark(id) from cur where", "id from cur where mark(id) > 0 and"]
)
def test_a_function_finds_its_own_cursor_on_the_current_row(db, place):
    db.execute("""
        create table cur as select n as id, false as seen from generate_series(1, 20) n;
        create function mark(wanted int) returns int language plpgsql cost 1000 as $$
        declare marked int := wanted;
        begin
            if wanted > 5 and current_setting('application_name') = 'fetching' then
                execute 'update cur set seen = true where current of c returning id' into marked;
            end if;
            return marked;
        end $$
    """)
    sql = f"select {place} id % 5 = 0"
    db.check(sql, SCAN, has="call int_modulo", handed_back=0)
    steps = ("set local application_name = fetching", f"declare c cursor for {sql}", "fetch c")
    *_, seen = same_script(db, *steps, "fetch 3 c", "select id from cur where seen order by 1")
    assert seen == [("10",), ("15",), ("20",)]


def test_a_function_sees_how_many_rows_the_scan_has_read(db):
    db.execute(MOVE_ZONE)
    read = "pg_stat_get_xact_tuples_returned('t'::regclass)"
    sql = f"select {read} - (select {read}) from t where n % 100 = 0"
    rows = db.check(sql, SCAN, ordered=True, has="call", handed_back=1)
    assert rows[:3] == [("0",), ("100",), ("200",)]

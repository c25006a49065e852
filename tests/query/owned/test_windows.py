"""The window node: what it reads and evaluates, its rescans and errors, and what it declines."""

import pytest

from pipeline_support import assert_counts
from support import ARGUMENT, PARALLEL, PROJECTION, QUAL, WINDOW
from window_support import assert_owned, check, frames, over

# The table is in the order of each window, and its index gives it so without reading ahead.
TABLE = """
    create table t as select n, n / 20 as p, n / 3 as k, nullif(n * 7 % 11, 3) as v,
        (n * 1.25)::numeric(8, 2) as m, 'row ' || n as s
    from generate_series(0, 99) n;
    create index on t (p, k); create index on t (k); analyze t;
    set enable_sort = off; set enable_seqscan = off; set enable_bitmapscan = off;
    create function noted(n int) returns int stable language plpgsql as $$
        begin raise notice '%', n; return n; end
    $$;
    create function loud(n int) returns int language plpgsql as $$
        begin raise notice 'loud %', n; return n; end
    $$
"""

NOTED = "(select * from t where noted(n) >= 0) t"
ORDERED = "partition by p order by k"


@pytest.fixture(autouse=True)
def table(db):
    db.execute(TABLE)


@pytest.mark.parametrize("mode", ["rows", "range", "groups"])
@pytest.mark.parametrize("call", ["lag(v)", "max(v)", "first_value(v)", "last_value(v)"])
def test_each_row_reads_as_far_as_the_server(db, mode, call):
    offsets = iter([2, 1, 1, 3, 0] * 9)
    for frame in frames(mode, lambda: next(offsets)):
        check(db, over([call], NOTED, f"{ORDERED} {frame}", also="loud(n)") + " limit 24")
    assert "Sort" not in db.plan(over([call], NOTED, ORDERED))


@pytest.mark.parametrize(
    "call",
    ["row_number()", "rank()", "percent_rank()", "cume_dist()", "ntile(3)", "lead(n, v - 4)"],
)
def test_each_function_reads_as_far_as_the_server(db, call):
    check(db, over([call], NOTED, f"{ORDERED} rows current row", also="loud(n)") + " limit 24")


@pytest.mark.parametrize("frame", ["rows 2 preceding", "groups current row", ""])
def test_arguments_are_evaluated_as_by_the_server(db, frame):
    calls = [
        *("sum(noted(v))", "min(noted(n))", "avg(loud(v))", "avg(loud(v))", "ntile(loud(2))"),
        *("count(*) filter (where noted(k) > 2)", "lag(loud(n), noted(v) - 3, loud(-1))"),
        *("last_value(loud(n))", "sum(noted(v) / 4.0)", "sum((select noted(v)))"),
    ]
    check(db, over(calls, "t", f"{ORDERED} {frame}") + " limit 30")


def test_volatile_calls_are_not_shared(db):
    db.execute("create sequence counter")
    call = "abs(sum(nextval('counter') - currval('counter') + loud(n)) over w)"
    check(db, f"select {call} + 1, {call} + 2 from t window w as (order by k) limit 5")


def test_an_error_further_on(db):
    source = "(select * from t where 1 / (n - 50) < 9) t"
    sql = over(["lead(n, 2)", "sum(v)"], source, "order by k rows 1 preceding")
    check(db, f"{sql} limit 48")
    db.compare(f"{sql} limit 49", error="22012")


def test_a_cursor(db):
    sql = over(["lead(s)", "max(s)"], NOTED, ORDERED)
    seen = []
    for jit in (False, True):
        with db.rolled_back():
            db.execute(f"set local jit = {jit}; declare c scroll cursor for {sql}")
            db.notices.clear()
            moves = ("1", "4", "backward 2", "20", "first", "all")
            seen.append([(db.rows(f"fetch {move} from c"), list(db.notices)) for move in moves])
    assert seen[0] == seen[1]
    assert_owned(db, sql)


@pytest.mark.parametrize(
    ("call", "error"),
    [
        ("ntile(2 - p)", "22014"),
        ("sum(1 / (n - 50))", "22012"),
        ("min(1 / (n - 50))", "22012"),
        ("lead(1 / (n - 50), 3)", "22012"),
        ("sum(case when n < 50 then 1 else 1e308::float8 end)", "22003"),
    ],
)
def test_errors_come_after_the_same_rows(db, call, error):
    sql = over([call], "t", f"{ORDERED} rows between 1 preceding and 2 following")
    check(db, f"{sql} limit 30")
    db.compare(sql, error=error)


def test_strings_with_no_collation(db):
    db.execute("""create table u as select n, s collate "C" a, s collate "POSIX" b from t""")
    check(db, over(["max(a || b)"], "u", "rows current row"))
    db.compare(over(["max(a || b)"], "u", "rows 1 preceding"), error="42P22")


@pytest.mark.parametrize("partition", ["", "partition by p"])
@pytest.mark.parametrize(
    "condition", ["a <= 4", "a = 3", "b < 9", "a < 9 and b <= 12 and c > 'row 1'", "a < 1"]
)
def test_run_conditions(db, partition, condition):
    inner = f"""
        select n, row_number() over w a, lag(s) over w c, avg(m) over w d, count(*) over x b,
            max(s) over x e
        from {NOTED} window w as ({partition} order by k rows 2 preceding),
            x as ({partition} order by k groups between unbounded preceding and 1 following)
    """
    sql = f"select * from ({inner}) s where {condition}"
    assert "Run Condition" in db.plan(sql)
    check(db, sql, windows=2)
    assert_counts(db, sql)


def test_kernels_for_arguments_results_and_run_conditions(db):
    sql = f"""
        select * from (
            select rank() over w r, sum(m * 2 + v) filter (where v > 1) over w - m,
                lag(s || '!', v % 2, upper(s)) over w, max(n * v) over w + 1
            from t window w as ({ORDERED} rows 2 preceding)
        ) s where r < 12
    """
    db.check(sql, (ARGUMENT, PROJECTION, QUAL), has="aggregate_result int_compare", handed_back=0)
    for row in (2, 30):
        db.set("specjit.debug_arrival_row", row)
        check(db, sql)


def test_results_in_what_only_the_server_evaluates(db):
    targets = "n + 1, row(rank() over w, sum(m) over w), array[lag(v) over w, n]"
    check(db, f"select {targets} from t window w as ({ORDERED})")


@pytest.mark.parametrize("mode", ["rows", "range", "groups"])
@pytest.mark.parametrize("limit", ["all", "7"])
def test_rescans_with_other_offsets(db, mode, limit):
    window = f"{ORDERED} {mode} between o preceding and o % 3 following"
    calls = ["sum(m)", "min(s)", "lag(s, o)", "ntile(o + 1)", "first_value(n + o)"]
    inner = over(calls, "(select * from t where o <> 2) t", window)
    sql = f"select * from generate_series(0, 5) o, lateral ({inner} limit {limit}) s"
    check(db, sql)
    assert_counts(db, sql)


def test_a_parameter_as_offset(db):
    sql = over(["lag(n, $1)", "sum(v)"], "t", "order by k rows $1 preceding")
    db.execute(f"set plan_cache_mode = force_generic_plan; prepare q (int) as {sql}")
    for offset in (0, 3):
        with db.kernels_take_rows():
            db.compare(f"execute q ({offset})", ordered=True)


@pytest.mark.parametrize("mode", ["rows", "range", "groups"])
@pytest.mark.parametrize("frame", ["{} preceding", "between 1 preceding and {} following"])
@pytest.mark.parametrize(("offset", "error"), [("null", "22004"), ("-1", "22013")])
def test_a_bad_offset_in_a_later_scan(db, mode, frame, offset, error):
    inner = over(["sum(v)"], "t", f"order by k {mode} {frame.format('o')}")
    sql = f"select * from unnest(array[1, {offset}]) o, lateral ({inner}) s"
    check(db, f"{sql} limit 100")
    db.compare(sql, error=error)


@pytest.mark.parametrize("offset", ["null", "-1"])
def test_a_bad_offset_is_evaluated_once(db, offset):
    sql = over(["sum(v)"], "t", f"rows between noted(1) preceding and noted({offset}) following")
    db.compare(sql, error="22004" if offset == "null" else "22013")
    db.assert_declined(sql.replace(f"({offset})", "(2)"), WINDOW, "an offset of the frame")


def test_a_huge_offset_is_left_to_the_server(db):
    inner = over(["sum(v)", "lag(s)"], "t", f"{ORDERED} rows o preceding")
    sql = f"select * from unnest(array[1, 1::int8 << 62, 2]) o, lateral ({inner} limit 30) s"
    db.compare(sql, ordered=True)
    assert "huge" in db.site(sql, WINDOW).reason
    assert_counts(db, sql)


@pytest.mark.parametrize(
    ("call", "window", "reason"),
    [
        ("sum(v)", "order by k rows 2 preceding exclude ties", "EXCLUDE"),
        ("sum(v)", "order by k rows (2 + random() / 9)::int preceding", "volatile"),
        ("nth_value(v, 2)", "order by k", "nth_value"),
        ("total(v)", "order by k", "not built in"),
        ("rank()", "order by array[k]", "a key of the window"),
        ("sum(v)", "partition by to_jsonb(p)", "a key of the window"),
    ],
)
def test_declined(db, call, window, reason):
    db.execute("create aggregate total(int) (sfunc = int4pl, stype = int)")
    db.check_declined(over([call], "t", window), WINDOW, reason, ordered=True)


def test_turned_off(db):
    db.set("specjit.enable_windows", False)
    db.check_declined(over(["rank()"], "t", ORDERED), WINDOW, "enable_windows", ordered=True)


def test_rows_stored_before_a_column_was_added(db):
    db.execute("""
        reset enable_seqscan; alter table t add late int; insert into t (n, late) values (100, 1)
    """)
    sql = over(["lag(late)", "sum(late)"], "t", "rows 1 preceding", also="*")
    check(db, sql)
    db.execute("alter table t add later int default 7")
    check(db, sql.replace("(late)", "(later)"))


def test_above_a_gather(db):
    db.execute(f"reset all; set search_path = {db.schema}, public; {PARALLEL}")
    sql = over(["rank()", "avg(m)", "min(s)"], "t", "partition by p order by n rows 2 preceding")
    assert "Gather" in db.plan(sql)
    check(db, sql)


@pytest.mark.parametrize(
    ("call", "error"),
    [
        ("lag(v) ignore nulls", None),
        ("last_value(v) ignore nulls", None),
        ("rank() respect nulls", "0A000"),
    ],
)
def test_null_treatment(db, call, error):
    db.require_server(19)
    sql = over([call], "t", ORDERED)
    if error is None:
        db.check_declined(sql, WINDOW, "IGNORE NULLS", ordered=True)
    else:
        assert db.outcome(sql, jit=True).error[0] == error

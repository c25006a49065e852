"""What a kernel leaves to the server: function calls and interpreted subtrees."""

import pytest

from support import PROJECTION, QUAL, TRANSITION, select

pytestmark = pytest.mark.usefixtures("batching")

NANS = 8


@pytest.fixture(autouse=True)
def table(db):
    """Arithmetic on n hands back every fifth row, without an error."""
    db.execute("""
        create table t as select i, nullif('row ' || i, 'row 3') as s, array[i, 2] as list,
            (case when i % 5 = 0 then 'NaN' else i / 4.0 end)::numeric(8,2) as n
        from generate_series(1, 40) i;
        create function loud(x anyelement) returns anyelement immutable language plpgsql cost 1
        as $$ begin raise notice 'saw %', x; return x; end $$;
        create function strictly(x text) returns text strict language plpgsql
        as $$ begin raise notice 'saw %', x; return nullif(x, 'row 4'); end $$
    """)


def test_built_in_functions(db):
    calls = ["initcap(s)", "ascii(s) + i", "s < 'row 2'", "concat_ws(s, i, n)", "sqrt(n)"]
    sql = select([*calls, "ln(i)", "cardinality(list)"], "t")
    db.check(sql, PROJECTION, has="call", handed_back=0)


def test_explain_names_the_functions_that_are_still_calls(db):
    def calls(sql):
        return {entry.calls for entry in db.explain(sql)} - {None}

    assert calls("select upper(s), n / 3 from t where i % 5 > 0") == set()
    assert calls("select initcap(s), array[ascii(s)], initcap(s) || 'x', i + 1 from t") == {
        "initcap(text), ascii(text)"
    }
    assert calls("select bit_or(i + 1) from t") == {"int4or(integer,integer)"}


def test_strict_functions_skip_nulls(db):
    db.check(
        "select strictly(s), loud(s), strictly(strictly(s)) is null from t",
        PROJECTION,
        has="call",
        handed_back=0,
    )


@pytest.mark.parametrize(
    "sql",
    [
        "select loud(i), n + 1, loud(n * 2), n - loud(n) from t",
        "select n + 1, loud(i) from t",
        "select case when loud(i) > 9 then n * n else -n end from t",
        "select i from t where loud(i) > 3 and n * 2 + 1 > 5",
        "select sum(n + 1), sum(loud(i)), max(n * 2), sum(loud(n)) from t",
        "select sum(n * 2) filter (where loud(i) > 7), count(*) from t",
    ],
)
def test_notices_come_once_and_in_order(db, sql):
    sites = TRANSITION if "sum" in sql else QUAL if "where" in sql else PROJECTION
    # Each guard hands back for itself.
    db.check(sql, sites, has="call fixed_unpack", handed_back=(1, 6 * NANS))
    assert len(db.outcome(sql, jit=True).notices) >= 40


@pytest.mark.parametrize(
    ("form", "has"),
    [
        ("case loud(i) when 1 then 0 when 2 then 1 end", "fill kind=deform"),
        ("nullif(loud(i), 2)", "call case"),
    ],
)
def test_forms_that_reuse_a_value_compute_it_once(db, form, has):
    db.check(f"select {form}, i + 1 from t", PROJECTION, has=has, handed_back=0)


def test_other_forms_that_reuse_a_value(db):
    forms = ["loud(i) is distinct from 2", "loud(i) in (1, 2)", "coalesce(loud(s), 'x')"]
    db.check(
        select([*forms, "loud(n) + 1", "loud(n) + 1", "loud(i)", "loud(i)"], "t"),
        PROJECTION,
        has="call coalesce int_in_list",
        handed_back=0,
    )


def test_volatile_functions_run_once_for_each_row(db):
    db.execute("create sequence numbers")
    rows = db.rows("select nextval('numbers'), n * 2, nextval('numbers') + n from t")
    assert [int(row[0]) for row in rows] == list(range(1, 80, 2))
    db.check(
        "select nextval('numbers') > 0, n * 2 from t",
        PROJECTION,
        has="call guard",
        handed_back=NANS,
    )


def test_notices_before_an_error(db):
    db.check(
        "select loud(i), 1 / (i - 9), loud(-i) from t",
        PROJECTION,
        has="call int_divide",
        handed_back=1,
        error="22012",
    )


def test_track_functions(db):
    db.set("track_functions", "all")
    with db.rolled_back():
        report = db.explain("select strictly(s), n + 1 from t")
        assert sum(entry.rows for entry in report if entry.site) == 40
        assert db.value("select pg_stat_get_xact_function_calls('strictly'::regproc)") == "39"


def test_execute_privilege(db):
    with db.rolled_back():
        db.execute(f"""
            create role caller; grant usage on schema {db.schema}, specjit to caller;
            grant execute on all functions in schema specjit to caller; grant select on t to caller;
            revoke execute on function strictly, upper(text), int4mul from public; set role caller
        """)
        db.check("select loud(i) + 1 from t", PROJECTION, has="call", handed_back=0)
        for call in ("strictly(s)", "upper(s)", "i * 2"):
            # The server refuses these as the plan starts, before any site exists.
            db.compare(f"select {call} from t", error="42501")


def test_a_cursor_keeps_the_privileges_that_it_was_opened_with(db):
    with db.rolled_back():
        db.execute("""
            create role nobody;
            revoke execute on function strictly, upper(text), lower(text) from public;
            declare c cursor for select strictly(s), upper(s), greatest(lower(s), 'a'), n + 1
            from t;
            set role nobody
        """)
        assert db.rows("fetch 5 from c")[4] == ("row 5", "ROW 5", "row 5", "NaN")


def test_interpreted_subtrees(db, batching):
    subtrees = ["greatest(i, 7) + 1", "list[1] * 2", "array[i, i + 1]", "i::oid::text", "row(i, s)"]
    sql = select([*subtrees, "ctid", "n + 1"], "t")
    db.check(sql, PROJECTION, has="interpret" if batching else "interpret fill", handed_back=NANS)


@pytest.mark.parametrize(
    "sql",
    [
        "select n + 1, t from t",
        "select n + 1, i::positive from t",
    ],
)
def test_what_cannot_be_compiled_runs_behind_compiled_deforming(db, sql):
    db.execute("create domain positive as int check (loud(value) > 0)")
    db.check(sql, QUAL | PROJECTION, has="fill kind=deform", handed_back=0)
    assert any("only deforming is compiled" in (entry.reason or "") for entry in db.explain(sql))


def test_expanded_datums_are_not_changed_in_place(db):
    db.execute("""
        create function expanded(x int) returns int[] stable language plpgsql
        as $$ declare a int[] := array[x]; begin a[2] := x; return a; end $$;
        create function spoil(a int[]) returns int[] stable language plpgsql
        as $$ begin a[1] := -1; return a; end $$
    """)
    inner = "(select expanded(i) as a, i + 1 as j from t offset 0) s"
    db.check(
        f"select array_append(a, j), spoil(a), a, array_append(a, 0) from {inner}",
        PROJECTION,
        has="call",
        handed_back=0,
    )
    db.check(
        f"select a from {inner} where cardinality(array_append(a, j)) = 3",
        QUAL,
        has="call",
        handed_back=0,
    )
    db.check(
        f"select max(spoil(a)), min(a), sum(j) from {inner}",
        TRANSITION,
        has="advance call",
        handed_back=0,
    )
    db.check(
        "select array_append(coalesce(expanded(i), list), 1) from t",
        PROJECTION,
        has="call coalesce",
        handed_back=0,
    )


def test_a_stable_call_is_repeated_after_a_setting_changes(db):
    db.execute("alter table t add z timestamptz default '2000-01-01 00:00+00'")
    hour = "extract(hour from z) / 2"
    db.check(
        f"select {hour}, set_config('timezone', 'Etc/GMT-' || i % 9, true), {hour} from t",
        PROJECTION,
        has="call timestamp_shift",
        handed_back=2 * 40,
    )


def test_a_choice_with_a_parameter_and_a_branch_that_cannot_be_compiled(db):
    db.execute("""
        set plan_cache_mode = force_generic_plan;
        prepare p (bool) as
        select case when i = 1 then n + 1 when $1 then n + row_number() over () else 0 end
        from t where i + 1 > 0
    """)
    for argument in ("true", "false"):
        with db.kernels_take_rows(40):
            assert len(db.compare(f"execute p ({argument})")) == 40


@pytest.mark.parametrize("rest", ["where a + 1 > 0", "group by a + 1"])
def test_an_opaque_transition_after_something_that_can_hand_back(db, rest):
    db.execute("create table u as select a, array[a] as x from generate_series(1, 9) as a")
    db.set("enable_sort", False)
    sql = f"select every(x in (x || 1, '{{1}}')) from u {rest}"
    db.check(sql, (QUAL, TRANSITION) if "where" in rest else TRANSITION, has="call", handed_back=0)

"""A hashed subplan is searched inline, and any other leaves the rest of its expression compiled."""

import pytest

from pipeline_support import assert_counts
from support import FUSED, JOIN, PARALLEL, PROJECTION, QUAL, SCAN, SEARCH, values

TYPES = [
    ("int4", "int4", "0 1 -1 2147483647 7"),
    ("int8", "int2", "0 1 -1 32767 7"),
    ("int2", "int8", "0 1 -1 32767 7"),
    ("numeric", "numeric", "0 1.0 1 NaN 1e30 -Infinity 2.50"),
    ("text", "text", f"a|ab|é|{'x' * 40}|{'x' * 41}|b"),
    ("bpchar", "bpchar", "a|ab|b|c"),
    ("date", "date", "2020-01-01 infinity 1999-12-31 2020-01-02"),
    ("uuid", "uuid", " ".join(digit * 32 for digit in "01af")),
    ("oid", "oid", "0 1 4294967295 9"),
]
MEMBERS = {
    "some": "v is not null",
    "with a null": "true",
    "only a null": "v is null",
    "none": "false",
}


@pytest.fixture(autouse=True)
def tables(db):
    db.execute("""
        create table t as select i, nullif(i % 50, 3) k, i % 7 g from generate_series(1, 900) i;
        create table u as select i, nullif(i * 3 % 40, 6) k, i % 5 g from generate_series(1, 25) i;
        analyze t, u
    """)


@pytest.mark.parametrize(("left", "right", "words"), TYPES)
def test_types_and_the_rules_for_null(db, left, right, words):
    db.execute(f"""
        create table a as select v from {values(left, words)} s, generate_series(1, 9);
        create table b as select v from {values(right, words)} s limit 4; analyze a, b
    """)
    for members in MEMBERS.values():
        rows = f"(select v from b where {members} and (select true))"
        sql = f"select v, v in {rows}, v not in {rows} from a"
        db.check(sql, SCAN, has="subplan_has_rows", handed_back=1, ordered=True)


@pytest.mark.parametrize(
    "condition",
    [
        "k not in (select k from u where k is not null)",
        "g = 0 or k in (select k from u)",
        "g = 0 or exists (select from u where u.k = t.k)",
        "g = 0 or not exists (select from u where u.k = t.k)",
        "(k in (select k from u)) is null",
    ],
)
def test_in_a_filter(db, batching, condition):
    sql = f"select count(*), sum(i) from t where {condition}"
    assert "hashed" in db.plan(sql)
    db.check(sql, QUAL, has="subplan_has_rows", lacks="interpret", handed_back=1)
    assert_counts(db, sql)


def test_an_empty_table_does_not_evaluate_the_value(db):
    sql = "select i from t where 1 / (i - 500) not in (select k from u where i < 0)"
    assert len(db.check(sql, SCAN, has="subplan_has_rows", handed_back=1)) == 900


def test_a_table_is_not_built_until_a_row_needs_it(db):
    sql = "select i from t where i < {} or k in (select 1 / (i - 9) from u)"
    db.check(sql.format(9999), SCAN, has="subplan_has_rows", handed_back=0)
    db.check(sql.format(700), SCAN, has="subplan_has_rows", handed_back=2, error="22012")


def test_a_table_is_built_again_for_new_parameters(db):
    inner = "select sum(i) from t where k not in (select k + o from u where k > o * 9)"
    sql = f"select o, ({inner}) from generate_series(0, 5) o"
    assert "hashed" in db.plan(sql)
    db.check(sql, FUSED, has="subplan_has_rows", handed_back=6, ordered=True)


@pytest.mark.parametrize(
    "inner",
    [
        "select count(*) filter (where {0}) from t",
        "select count(*) from t where ({0} or i < 0) and i > (select min(i) from u where g = t.g)",
        "select count(*) from t where ((k, g) in (select k, g from u where i < o) or i < 0)",
        "select count(distinct g) filter (where {0}) from t group by i % 1",
    ],
)
def test_each_state_of_a_subplan_sees_a_new_table(db, inner):
    inner = inner.format("k in (select k from u where i < o)")
    with db.kernels_take_rows(900):
        rows = db.compare(f"select ({inner}) from generate_series(1, 25, 6) o")
    assert len(set(rows)) > 1


def test_an_aggregate_that_spills_builds_another_table(db):
    db.execute("""
        create table big as select i, i % 9 v from generate_series(1, 9000) i; analyze big;
        set work_mem = 64; set enable_sort = off
    """)
    members = "count(*) filter (where v in (select generate_series(1, 3)))"
    with db.kernels_take_rows(100):
        db.compare(f"select sum(i * n) from (select i, {members} n from big group by i) s")


def test_a_joins_key_and_its_clause_each_have_a_table(db):
    db.execute("set enable_nestloop = off; set enable_mergejoin = off")
    key = "case when t.k in (select k from u) then t.k else -1 end"
    sql = f"select count(*) from t join u on {key} = u.i"
    with db.kernels_take_rows(25):
        db.compare(sql)
    assert_counts(db, sql)


def test_toasted_members_and_values(db):
    db.execute("""
        create table a (v text); alter table a alter v set storage external;
        insert into a select repeat((i % 9)::text, i % 2 * 3000 + 1) from generate_series(1, 90) i
    """)
    sql = "select v in (select v from a where v < '5') from a"
    db.check(sql, SCAN, has="subplan_has_rows", handed_back=90, ordered=True)


@pytest.mark.parametrize(
    "subplan",
    [
        "((k, g) not in (select k, g from u))::int",
        "(k::float8 in (select k::float8 from u))::int",
        "(select max(u.i) from u where u.k < t.k)",
        "(k < any (select k from u where u.g = t.g))::int",
        "cardinality(array(select i from u where u.g = t.g))",
    ],
)
def test_any_other_is_one_call_in_a_kernel(db, batching, subplan):
    sql = f"select i * 2 + {subplan} from t where i % 3 > 0"
    db.check(sql, QUAL | PROJECTION, has="interpret int_multiply", handed_back=0, ordered=True)
    assert_counts(db, sql)


def test_a_correlated_one_searches_its_index(db):
    db.execute("create index on t (k); set enable_bitmapscan = off; set enable_seqscan = off")
    sql = "select i + (select sum(t.i) from t where t.k = u.k) from u where k is not null"
    db.check(
        sql, (SCAN, FUSED, SEARCH), has="interpret int_sum search", handed_back=0, ordered=True
    )


def test_an_initplan_runs_only_if_a_row_needs_it(db):
    sql = "select sum(i) from t where i < {} or k > (select 1 / (min(i) - 1) from u)"
    db.check(sql.format(9999), FUSED, has="int_sum", handed_back=0)
    db.compare(sql.format(700), error="22012")


@pytest.mark.parametrize("interval", [0, 3])
def test_a_volatile_one_runs_once_for_each_row(db, interval):
    db.execute(f"""
        create function loud(i int) returns int language plpgsql
        as $$ begin raise notice '%', i; return i; end $$;
        set specjit.debug_hand_back_interval = {interval}
    """)
    with db.kernels_take_rows(30):
        db.compare("select sum(i + (select loud(u.i) from u where u.i = t.k)) from t where i < 60")
        db.compare("select sum(i) from t where i < 60 and k not in (select loud(i) from u)")


def test_above_a_join(db):
    sql = """
        select sum(t.i + (select count(*) from u x where x.k < u.k + t.g))
        from t join u using (g) where t.k + u.k not in (select i from u)
    """
    db.execute("set enable_nestloop = off; set enable_mergejoin = off")
    db.check(sql, JOIN, has="probe subplan_has_rows interpret", handed_back=1)


def test_workers(db):
    db.execute(PARALLEL)
    sql = "select sum(i) from t where k not in (select i from u)"
    assert "Gather" in db.plan(sql)
    db.check(sql, FUSED, has="subplan_has_rows", handed_back=1)

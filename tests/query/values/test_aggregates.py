"""Aggregate transitions over types other than numeric."""

import pytest

from support import PARALLEL, PROJECTION, QUAL, TRANSITION, select, values

pytestmark = pytest.mark.usefixtures("batching")

INLINE = [
    "count(*)",
    "count(s)",
    "bool_and(s > -990)",
    "bool_or(s > 990)",
    "sum(i) filter (where s > 0)",
    *(f"{name}({column})" for name in ("sum", "avg", "min", "max") for column in "sibfd"),
    *(f"{name}({column})" for name in ("min", "max") for column in ("day", "at")),
]


@pytest.fixture
def table(db):
    db.execute("""
        create table t as select n, n % 7 as g, (h % 1000)::int2 as s, h as i,
            h * 4294967295 as b, (h % 64 / 4.0)::float4 as f, h::float8 as d,
            date '2000-01-01' + h % 9999 as day, timestamp '2000-01-01' + h * interval '1 s' as at
        from generate_series(1, 6000) n,
            lateral (select case when n % 7 <> 3 and n % 11 <> 1 then hashint4(n) end as h) x;
        analyze t
    """)


@pytest.mark.usefixtures("table")
class TestStrategies:
    def test_plain(self, db):
        db.check(
            select(INLINE, "t"),
            TRANSITION,
            handed_back=0,
            has="aggregate transition count int_sum int_average int_extreme float_sum"
            " float_average float_extreme fixed_sum",
            lacks="advance",
        )
        db.check(
            select(INLINE, "t where g = 3"),
            TRANSITION,
            has="count int_sum int_extreme float_sum",
            handed_back=0,
        )
        db.check(select(INLINE, "t where g = 9"), QUAL, has="int_compare", handed_back=0)

    @pytest.mark.parametrize("disabled", ["enable_hashagg", "enable_sort"])
    def test_grouped(self, db, disabled):
        db.set(disabled, "off")
        db.check(
            select(["g", *INLINE], "t group by g"),
            TRANSITION,
            has="count int_sum int_extreme float_sum fixed_sum",
            handed_back=0,
        )

    def test_spilled(self, db):
        db.execute("set work_mem = 64; set enable_sort = off")
        sql = select(["n % 2000", *INLINE], "t group by 1")
        assert "Disk Usage" in db.plan(sql, "analyze")
        db.check(
            sql, TRANSITION, has="count int_sum int_extreme float_sum fixed_sum", handed_back=0
        )

    def test_parallel(self, db):
        db.execute(PARALLEL)
        sql = select(["g", *INLINE], "t group by g")
        assert "Partial" in db.plan(sql)
        db.check(sql, TRANSITION, has="int_sum", handed_back=0)

    def test_having_and_results(self, db):
        db.check(
            "select g, sum(s) + count(*), max(d) / 2 from t group by g having count(s) > 0",
            (QUAL, PROJECTION),
            has="aggregate_result",
            handed_back=0,
        )

    def test_other_transition_functions_are_called(self, db):
        db.execute("""
            create aggregate from_ten(int) (sfunc = int4larger, stype = int, initcond = 10);
            create aggregate joined(text) (sfunc = textcat, stype = text)
        """)
        others = ["stddev(d)", "avg(d)", "corr(d, f)", "array_agg(s)", "max(s::text)", "bit_or(i)"]
        others += ["string_agg(s::text, ',')", "from_ten(s % 5)", "joined(s::text)", "sum(at - at)"]
        db.check(select(others, "t group by g"), TRANSITION, has="advance", handed_back=0)

    @pytest.mark.parametrize(
        "sql",
        [
            "select count(distinct s), sum(distinct b), sum(b), array_agg(i order by n) from t",
            "select g, s > 0, array_agg(i order by n), grouping(g) from t group by cube (1, 2)",
        ],
    )
    def test_transitions_that_stay_interpreted(self, db, sql):
        db.check(
            sql.replace("from t", "from t where n > 5"),
            QUAL,
            has="int_compare",
            lacks="aggregate",
            handed_back=0,
        )

    def test_rescans_start_afresh(self, db):
        inner = "select sum(b), max(s), count(*) from t where g = k group by n % 2"
        db.check(
            f"select * from generate_series(0, 8) k, lateral ({inner}) x",
            TRANSITION,
            has="fixed_sum int_extreme count",
            handed_back=0,
        )

    def test_errors_in_arguments(self, db):
        db.check(
            "select count(*), sum(1 / (n - 5000)) from t",
            TRANSITION,
            has="int_divide",
            handed_back=1,
            error="22012",
        )
        db.check(
            "select sum(1 / (n - 5000)) filter (where n <> 5000) from t",
            TRANSITION,
            has="int_divide int_sum",
            handed_back=0,
        )


@pytest.mark.parametrize("type_name", ["float4", "float8"])
def test_special_floats_in_every_order(db, type_name):
    source = values(type_name, "0 -0 0.1 -3 1e-40 NaN Infinity -Infinity")
    db.execute(f"""
        create table t as select g, unnest(items) as v from (
            select row_number() over () as g, array[a.v, b.v, c.v] as items
            from {source} a, {source} b, {source} c) x
    """)
    sql = "select g, {} from t group by g"
    extremes = sql.format("min(v), max(v), count(*), sum(v)")
    # Three of the nine values are not finite, and a sum may hand back from the first of them on.
    most = 9**3 * 3 // 2
    db.check(extremes, TRANSITION, has="float_extreme float_sum", handed_back=most)
    db.check(sql.format("avg(v), count(v)"), TRANSITION, has="float_average", handed_back=most)


@pytest.mark.parametrize(
    ("aggregate", "items"),
    [("sum(v::float4)", "3e38 3e38"), ("sum(v)", "1e308 1e308"), ("avg(v)", "1e200 -1e200")],
)
def test_float_overflow(db, aggregate, items):
    db.execute(f"create table t as {values('float8', items)}")
    operation = "float_average" if "avg" in aggregate else "float_sum"
    db.check(f"select {aggregate} from t", TRANSITION, has=operation, handed_back=1, error="22003")

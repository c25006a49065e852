"""In adaptive mode, a kernel that is already compiled is used only where it repays its cost."""

import pytest

from support import FUSED, QUAL


def compile_then_adapt(db, sql):
    db.explain(sql)
    db.set("specjit.mode", "adaptive")


def test_a_long_expression_over_few_rows_is_not_lowered(db):
    db.execute("""
        create table t as select n % 4 as g, (n / 7.0)::numeric(12, 2) as v
        from generate_series(1, 20000) n;
        create table few as table t limit 530; analyze t, few
    """)
    arms = " ".join(f"when g = {n} then v * {n}" for n in range(60))
    sql = f"select sum(case {arms} end) from {{}}"
    compile_then_adapt(db, sql.format("few"))
    before = db.counter("lowered")
    for _ in range(5):
        db.rows(sql.format("few"))
    assert db.counter("lowered") == before
    assert db.site(sql.format("t"), FUSED).source == "memory"


def test_a_repeated_query_that_stops_early_is_judged_by_its_last_run(db):
    db.execute("create table t as select n from generate_series(1, 50000) n; analyze t")
    sql = "select n from t where n % 100 = 0 limit {}"
    compile_then_adapt(db, sql.format(1))
    db.rows(sql.format(3))
    assert db.site(sql.format(3), QUAL).kernel is None
    db.rows(sql.format(15))
    assert db.site(sql.format(15), QUAL).rows > 1000


def test_a_kernel_retires_if_a_few_costly_rows_are_done_twice(db):
    """The roots take thousands of times as long as the test that rejects the other rows."""
    db.execute("""
        create table t as select n % 10 as g, (n + 1)::numeric(400, 300) as v
        from generate_series(1, 10000) n; analyze t
    """)
    sql = "select count(*) from t where g = 0 and sqrt(v) + 1 > 0"
    compile_then_adapt(db, sql)
    site = db.site(sql, FUSED)
    assert site.reason == "the kernel handed back costly rows, and was retired"
    assert site.handed_back < 200


def test_a_short_query_with_no_kernel_is_seldom_lowered_and_still_gets_one(db):
    db.execute("""
        create table t as select n, -n as m from generate_series(1, 1500) n; analyze t;
        select specjit.reset_cache(); set specjit.mode = adaptive
    """)
    sql = "select count(*) from t where n % 7 = m % 5"
    before = db.counter("lowered")
    for _ in range(40):
        db.rows(sql)
    assert db.counter("lowered") - before < 20
    db.cluster.wait_until(lambda: db.site(sql, FUSED).rows, "the kernel to be used")


def test_it_retires_after_a_handful_if_they_are_costly_enough(db):
    db.execute("""
        create table t as select case when n % 2000 = 0 then repeat('ab', 1000000) end as note,
                                 'NaN'::numeric(9, 2) as v
        from generate_series(1, 40000) n; analyze t
    """)
    sql = "select count(*) from t where length(replace(note, 'a', 'bb')) > 0 and v * 2 > 0"
    compile_then_adapt(db, sql)
    site = db.site(sql, FUSED)
    assert "costly rows" in site.reason
    assert site.handed_back <= 4


@pytest.mark.parametrize(
    "sql",
    [
        "select v from (select n, md5(note) as hash from t offset 0) s join twice using (n)"
        " where hash > v::text",
        "select v from t join twice using (note)",
    ],
)
def test_a_pipeline_retires_if_costly_rows_are_sent_up(db, sql):
    """The joins have several matches. Each note is 40 kB, compressed."""
    db.execute("""
        create table t as select n % 100 as n, repeat(md5((n % 100)::text), 1250) as note
        from generate_series(1, 3000) n;
        create table twice as select * from (table t limit 100) s, generate_series(1, 2) v;
        analyze t, twice;
        set enable_sort = off; set enable_mergejoin = off
    """)
    compile_then_adapt(db, sql)
    assert "costly rows" in str([site.reason for site in db.explain(sql)]), db.plan(sql)


def test_a_plan_that_keeps_proving_tiny_is_hooked_again_after_one_long_run(db):
    db.execute("""
        create table keyed as select i, i % 7 as g from generate_series(1, 50000) i;
        create index on keyed (i); analyze keyed;
        set plan_cache_mode = force_generic_plan;
        prepare upto (int) as select sum(i + g) from keyed where i <= $1;
        execute upto(50000); set specjit.mode = adaptive
    """)
    expected = db.rows("execute upto(50000)")
    db.execute("execute upto(1);" * 100)
    assert db.rows("execute upto(50000)") == expected
    db.execute("execute upto(1);" * 3)
    with db.kernels_take_rows(40000):
        assert db.rows("execute upto(50000)") == expected

"""Views, Result, UNION ALL and partitions between a scan and its aggregate or join.

Such a node is a stage of the scan's pipeline, so no row is returned through it. It must still
filter, project and count its rows as the server's would. Scans of one layout share a pipeline.
"""

import re

import pytest

from pipeline_support import FACTS, TABLES, assert_counts, use_schema
from support import FUSED, GROUPING, JOIN, PARALLEL, shared_schema

SCHEMA = "pass_through"

# Of the four partitions, the third has its columns in another order, and the fourth a default for
# rows that are older than its last column.
MORE_TABLES = """
    create view fenced as select c, id * 2 as twice, a, trail from facts where b > 3 offset 0;
    create view guarded with (security_barrier) as select * from facts where b > 3;
    create table parts (id int, a int, c int, trail text) partition by range (id);
    create table first partition of parts for values from (minvalue) to (1000);
    create table second partition of parts for values from (1000) to (2000);
    create table third (trail text, gone int8, c int, a int, id int);
    alter table third drop gone;
    alter table parts attach partition third for values from (2000) to (3000);
    create table fourth as select id, a, c from facts where id >= 3000;
    alter table fourth add trail text default 'missing';
    alter table parts attach partition fourth default;
    insert into parts select id, a, c, trail from facts where id < 3000;
    analyze parts
"""

#: Rows with the columns a and n, and the parts that take them to a sink.
SOURCES = {
    "a view": ("select a, twice + 1 as n from fenced where c < 30", "heap project"),
    "a barrier": ("select a, id as n from guarded where id / 7 > 30", "heap project"),
    "a result": ("select a, id as n from facts where now() is not null offset 0", "heap project"),
    "a union": ("select a, id as n from facts union all select b, -id from small", "heap append"),
    "views in a union": (
        "select a, twice as n from fenced union all select a, id from guarded where id / 7 > 30",
        "heap project append",
    ),
    "partitions": ("select a, id + length(trail) as n from parts where c > 3", "heap heap append"),
}


def assert_runs(db, sql, parts):
    """The planner may keep more Subquery Scans than the query needs."""
    __tracebackhide__ = True
    assert parts in [re.sub("( project)+", " project", found) for found in db.pipelines(sql)]


@pytest.fixture(scope="module")
def tables(shared_cluster):
    with shared_schema(shared_cluster, SCHEMA, f"{TABLES}; {MORE_TABLES}"):
        yield


@pytest.fixture
def db(db, tables):
    return use_schema(db, SCHEMA)


@pytest.mark.parametrize("name", SOURCES)
def test_under_an_aggregate(db, name):
    source, parts = SOURCES[name]
    db.set("enable_hashagg", True)
    sql = f"select a, count(*), sum(n) from ({source}) s group by a"
    db.check(sql, FUSED, has="find_group int_sum", handed_back=0, ordered=True)
    assert_runs(db, sql, f"{parts} aggregate")
    assert_counts(db, sql)


@pytest.mark.parametrize("name", SOURCES)
def test_under_a_join_that_hands_rows_back(db, name):
    source, parts = SOURCES[name]
    db.set("specjit.debug_hand_back_interval", 9)
    sql = f"select n, x.id from ({source}) s join small x using (a)"
    db.check(sql, JOIN, has="probe", handed_back=(1, FACTS), ordered=True)
    assert_runs(db, sql, f"{parts} probe emit")
    assert_counts(db, sql)


def test_a_union_with_a_child_that_is_no_scan(db):
    both = "select id from facts union all select generate_series(1, 500) union all select 7"
    sql = f"select count(*), sum(id) from ({both}) s"
    db.check(sql, (FUSED, GROUPING), has="int_sum", handed_back=0)
    assert sorted(db.pipelines(sql)) == ["heap append aggregate", "rows aggregate"]
    assert_counts(db, sql)


def test_a_one_time_filter_that_changes_with_each_rescan(db):
    inner = "select sum(id) from facts where n % 2 = 0"
    sql = f"select n, ({inner}) from generate_series(1, 6) n"
    assert "One-Time Filter" in db.plan(sql)
    db.check(sql, FUSED, has="int_sum", handed_back=0)
    assert_counts(db, sql)


def test_only_partitions_of_one_layout_share_a_pipeline(db):
    db.compile_every_site()
    sql = "select count(*), sum(length(trail)) from parts where c > 3"
    db.check(sql, FUSED, has="count", handed_back=0)
    scans = [entry for entry in db.explain(sql) if entry.part == "heap"]
    first, second, third, fourth = (entry.pipeline for entry in scans)
    assert first == second and len({first, third, fourth}) == 3
    assert [entry.rows for entry in scans] == [999, 1000, 1000, 1001]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("id from first where c > 3", "id from second where c > 4"),
        ("a from first", "c from second"),
    ],
    ids=["constants", "columns"],
)
def test_scans_with_other_expressions_do_not_share(db, one, other):
    sql = f"select sum(n) from (select {one} union all select {other}) s (n)"
    db.check(sql, FUSED, has="int_sum", handed_back=0)
    assert db.pipelines(sql) == ["heap append aggregate"] * 2


def test_partitions_that_are_pruned_at_each_rescan(db):
    inner = "select sum(x.id) from parts p join small x using (a) where p.id between n and n + 900"
    sql = f"select n, ({inner}) from unnest('{{1500, 0, 9999, 2500, 600}}'::int[]) n"
    db.check(sql, JOIN, has="probe parameter", handed_back=0)
    assert_counts(db, sql)


def test_a_parallel_append(db):
    db.execute(PARALLEL)
    sql = "select count(*), sum(p.id * x.id) from parts p join small x using (a)"
    assert "Parallel Append" in db.plan(sql)
    db.check(sql, (JOIN, GROUPING), has="probe int_sum", handed_back=0)

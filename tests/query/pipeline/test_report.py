"""What specjit.explain() says of each pipeline: its number, its parts in order, and their rows."""

import pytest

from pipeline_support import FACTS, TABLES, use_schema
from support import GROUPING, JOIN, shared_schema

SCHEMA = "report"
JOINED = "facts f left join small s using (a) where f.b > 1"


@pytest.fixture(scope="module")
def tables(shared_cluster):
    with shared_schema(shared_cluster, SCHEMA, TABLES):
        yield


@pytest.fixture
def db(db, tables):
    return use_schema(db, SCHEMA)


def listed(db, sql):
    """For each pipeline, in the order of their numbers, each part's name, node, site and rows."""
    report = db.explain(sql)
    assert all((entry.pipeline is None) == (entry.part is None) for entry in report)
    numbers = sorted({entry.pipeline for entry in report if entry.pipeline})
    assert numbers == list(range(1, len(numbers) + 1))
    pipelines = [[entry for entry in report if entry.pipeline == number] for number in numbers]
    assert all(len({entry.kernel for entry in entries}) == 1 for entries in pipelines)
    return [
        [(entry.part, entry.node, entry.site, entry.rows) for entry in entries]
        for entries in pipelines
    ]


def count(db, source):
    return int(db.outcome(f"select count(*) from {source}", jit=False).rows[0][0])


def test_a_scan_that_returns_its_rows(db):
    assert listed(db, "select id from facts where id <= 10") == [
        [
            ("heap", "Seq Scan on facts", "scan", FACTS),
            ("emit", "Seq Scan on facts", None, 10),
        ]
    ]


def test_a_scan_under_an_aggregate_is_one_site(db):
    assert listed(db, "select sum(id) from facts where id <= 10") == [
        [
            ("heap", "Seq Scan on facts", "scan+aggregate", FACTS),
            ("aggregate", "Aggregate", None, 10),
        ]
    ]


def test_each_part_counts_the_rows_that_reach_it(db):
    """The first row goes up, to start the aggregate. It has no match, and so comes out once."""
    sql = f"select sum(s.id) from {JOINED}"
    db.check(sql, (JOIN, GROUPING), has="probe int_sum", handed_back=0)
    probing, building = listed(db, sql)
    assert probing == [
        ("heap", "Seq Scan on facts", "scan", FACTS),
        ("probe", "Hash Join", "join", count(db, "facts where b > 1")),
        ("aggregate", "Aggregate", "aggregate", count(db, JOINED)),
    ]
    assert building == [("heap", "Seq Scan on small", "scan", 70), ("build", "Hash", "build", 70)]


def test_a_node_that_is_no_part_starts_another_pipeline(db):
    sql = "select sum(id) from (select id from facts where id > 10 for share) s"
    db.check(sql, GROUPING, has="int_sum", handed_back=0)
    assert sorted(db.pipelines(sql)) == ["heap emit", "rows project aggregate"]


def test_the_part_that_cannot_be_compiled_has_the_reason(db):
    sql = "select sum(s.id) from facts f join small s on f.a = s.a and f.id + s.id > random()"
    db.check_declined(sql, JOIN, "must not be called twice")
    (entry,) = (entry for entry in db.explain(sql) if entry.site in JOIN)
    assert (entry.part, entry.node) == ("probe", "Hash Join")
    assert {"heap sieve emit", "rows aggregate"} <= set(db.pipelines(sql))


def test_ir_heads_a_kernel_with_the_same_parts(db):
    specs = db.ir(f"select sum(s.id) from {JOINED}", "spec")
    (spec,) = (text for text in specs if "(probe" in text)
    headings = [line.split()[1] for line in spec.splitlines()[1:] if line.startswith(";")]
    assert headings == ["heap:", "probe:", "aggregate:"]


def test_every_node_is_named(db):
    both = "select id from facts union all select id from (table small offset 0) s where id > 9"
    (first, second) = listed(db, f"select sum(id) from ({both}) u")
    assert [node for _, node, *_ in first] == ["Seq Scan on facts", "Append", "Aggregate"]
    assert "Subquery Scan" in second[1][1]

"""The checks that the other tests rest on fail when their claims are false."""

import pytest

from harness import Cluster
from support import FUSED, PARALLEL, PROJECTION, QUAL, SCAN, TRANSITION

FILTERED = "select i from t where i % 2 = 0"
CLAIMS = {"ran": SCAN, "has": "int_modulo", "handed_back": 0}


@pytest.fixture(autouse=True)
def table(db):
    """differs() stands for a kernel that is wrong."""
    db.execute("""
        create table t as select generate_series(1, 3000) as i; analyze t;
        create table odd as select 'NaN'::numeric(9, 2) as v;
        create function differs() returns int stable parallel safe
        return case current_setting('jit') when 'on' then 1 else -1 end
    """)


@pytest.mark.parametrize("name", CLAIMS)
def test_each_claim_is_needed(db, name):
    db.check(FILTERED, **CLAIMS)
    with pytest.raises(TypeError, match=name):
        db.check(FILTERED, **{other: CLAIMS[other] for other in CLAIMS if other != name})


@pytest.mark.parametrize(
    "empty", [{"ran": None}, {"has": ""}, {"has": "kernel column kind=scan"}, {"handed_back": None}]
)
def test_a_claim_must_say_something(db, empty):
    with pytest.raises(TypeError, match=next(iter(empty))):
        db.check(FILTERED, **CLAIMS | empty)


@pytest.mark.parametrize(
    ("sql", "sites", "has", "complaint"),
    [
        (FILTERED, FUSED, "int_modulo", "no kernel at"),
        (f"{FILTERED} limit 0", SCAN, "int_modulo", "no kernel at"),
        ("select i + 1, t from t", PROJECTION, "fill", "no kernel at"),
        ("select sum(i) + 1 from t", FUSED, "int_add", "int_add is not in the spec"),
        ("select v + 1 from odd", PROJECTION, "fixed_add", "handed_back=[1-9]"),
    ],
    ids=["another site", "no rows", "only deforms", "another site's work", "hands back"],
)
def test_a_false_claim(db, sql, sites, has, complaint):
    with pytest.raises(AssertionError, match=complaint):
        db.check(sql, sites, has=has, handed_back=0)


def test_a_site_that_is_compiled_is_not_declined(db):
    with pytest.raises(AssertionError):
        db.check_declined(FILTERED, QUAL, "")


def test_only_a_spill_or_workers_excuse_another_order(db):
    db.execute("set enable_sort = off; set hash_mem_multiplier = 1")
    groups = "select abs(k) from (select i * differs() as k from t group by 1) as groups"
    with pytest.raises(AssertionError, match="with jit = off"):
        db.compare(groups)
    with db.rolled_back():
        db.execute(PARALLEL)
        db.compare(groups)
    db.set("work_mem", 64)
    db.compare(groups)


def test_a_join_that_spills_is_no_excuse(db):
    db.execute("set enable_mergejoin = off; set work_mem = 64; set hash_mem_multiplier = 1")
    sql = "select a.i from t a join t b using (i) order by a.i * differs()"
    assert "Batches: 1 " not in db.plan(sql, "analyze")
    with pytest.raises(AssertionError, match="with jit = off"):
        db.compare(sql)


def test_the_rows_before_an_error_are_compared(db):
    with pytest.raises(AssertionError):
        db.compare("select 0 / (i - 9 + differs()) from t", error="22012")


@pytest.mark.parametrize("field", ["detail", "hint"])
def test_the_whole_error_is_compared(db, field):
    db.execute(f"""
        create function fail() returns int language plpgsql
        as $$ begin raise 'failed' using {field} = differs(); end $$
    """)
    with pytest.raises(AssertionError, match=field.upper()):
        db.compare("select fail()", error="P0001")


def test_an_error_that_no_kernel_meets(db):
    sql = "select i + 1 from t limit (select -count(*) from t)"
    with pytest.raises(AssertionError, match="no kernel met the failing row"):
        db.check(sql, TRANSITION, has="count", handed_back=0, error="2201W")


def test_an_internal_error_is_found_in_the_log(installation):
    message = "specjit: internal error: lowering made an invalid spec: a pretended one"
    with Cluster(installation) as cluster:
        assert cluster.internal_errors() == []
        cluster.psql(f"--command=do $$ begin raise log '{message}'; end $$")
        assert cluster.internal_errors() == [message]
        assert cluster.internal_errors(cluster.log_position()) == []

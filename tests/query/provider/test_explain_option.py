"""EXPLAIN (ANALYZE, SPECJIT), and the same lines in auto_explain's plans."""

import json
import re
from xml.etree import ElementTree

import psycopg
import pytest

from support import PARALLEL

QUERY = "select i from t where 1000 / i > 0"


@pytest.fixture(autouse=True)
def table(copier):
    if int(copier.value("show server_version_num")) < 180000:
        pytest.skip("an extension's option of EXPLAIN needs PostgreSQL 18")
    copier.execute("create table t as select i from generate_series(1, 1000) i; analyze t")


def lines(db, sql=QUERY, options="analyze, specjit"):
    return re.findall(r"Specjit  (.*)", db.plan(sql, options))


def test_text(copier):
    copier.execute(QUERY)
    assert lines(copier) == [
        "Pipeline: 1  Part: heap  Site: scan  Source: memory  Rows: 1000",
        "Pipeline: 1  Part: emit  Source: memory  Rows: 1000",
    ]
    assert not lines(copier, options="analyze") + lines(copier, options="analyze, specjit off")


def test_the_other_formats(copier):
    def printed(name):
        return copier.plan(QUERY, f"analyze, specjit, format {name}")

    scan, _ = json.loads(printed("json"))[0]["Plan"]["Specjit"]
    assert (scan["Pipeline"], scan["Site"], scan["Rows"], scan["Handed Back"]) == (
        1,
        "scan",
        1000,
        0,
    )
    assert (
        ElementTree.fromstring(printed("xml")).findtext(".//{*}Specjit/{*}Item/{*}Rows") == "1000"
    )
    assert re.search(r'Specjit: \n +- Pipeline: 1\n +Part: "heap"', printed("yaml"))


def test_hand_backs_and_workers(copier):
    copier.execute(f"{PARALLEL}; set parallel_leader_participation = off")
    copier.set("specjit.debug_hand_back_interval", 100)
    assert re.search(r"Rows: 1000  Worker Rows: 1000  Handed Back: \d", lines(copier)[0])


def test_why_not(copier):
    framed = "select sum(i) over (order by i rows 1 preceding exclude ties) from t"
    assert "Site: window  Reason: the frame has EXCLUDE" in lines(copier, framed)
    copier.set("jit_above_cost", 1e6)
    (line,) = lines(copier, framed)
    assert re.fullmatch(r"Reason: the plan's cost, .*, is below jit_above_cost, 1e\+06", line)


def test_verbose_adds_kernels_and_idle_sites(copier):
    sql = "select sum(i) from t"
    assert not any("Kernel" in line or "Reason" in line for line in lines(copier, sql))
    verbose = "\n".join(lines(copier, sql, "analyze, verbose, specjit"))
    assert "Kernel: " in verbose and "a pipeline takes its rows" in verbose


def test_it_needs_analyze(copier):
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="SPECJIT requires ANALYZE"):
        copier.plan(QUERY, "specjit")


def test_the_setting_serves_plain_explain_and_auto_explain(copier):
    copier.set("specjit.explain", True)
    assert lines(copier, options="analyze")
    assert not lines(copier, options="costs off") + lines(copier, options="analyze, specjit off")
    copier.execute("""
        load 'auto_explain'; set auto_explain.log_min_duration = 0;
        set auto_explain.log_analyze = on; set auto_explain.log_level = notice
    """)
    copier.notices.clear()
    copier.execute(QUERY)
    assert "Site: scan  Source: memory  Rows: 1000" in str(copier.notices)


def test_a_plan_that_is_reported_twice_has_the_same_counts(copier):
    copier.execute("""
        load 'auto_explain'; set auto_explain.log_min_duration = 0; set specjit.explain = on;
        set auto_explain.log_analyze = on; set auto_explain.log_level = notice;
        set auto_explain.log_nested_statements = on; set specjit.debug_hand_back_interval = 100
    """)
    copier.notices.clear()
    (count,) = (e.handed_back for e in copier.explain("select sum(i) from t") if e.handed_back)
    assert re.findall(r"Handed Back: (\d+)", str(copier.notices)) == [str(count)]

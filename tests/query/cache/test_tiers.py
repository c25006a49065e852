"""A kernel is compiled quickly, and is replaced by optimised code once it is wanted again."""

import time

import pytest

from fault_support import (
    ANSWER,
    COMPILE,
    CRASH,
    HOT,
    HOT_ANSWER,
    QUERY,
    WAIT,
    check_scan,
    mapped_kernels,
    wait_for,
)
from support import FUSED, JOIN, PARALLEL, PROJECTION

pytest_plugins = ["fault_support"]

#: For Rig.replace_compiler(): the lines after it apply only to a compile that optimises.
QUICK_AS_USUAL = f'case "$*" in *--quick=true*) {COMPILE};; esac'

SPARSE = "select i from big where i > 0 and i % 50000 = 0"
SPARSE_ANSWER = [(str(i),) for i in range(50000, 300001, 50000)]


def connect(rig, optimize, mode="eager"):
    db = rig.connect(mode)
    db.execute(f"set specjit.optimize = {optimize}")
    return db


def tiers(rig):
    """Of each entry, by the word before its checksum."""
    rig.await_idle()
    return ["quick" if any(entry.read_bytes()[-24:-16]) else "optimised" for entry in rig.entries()]


def compile_quickly(rig, sql):
    db = connect(rig, "never")
    db.execute(sql)
    rig.disconnect(db)
    assert tiers(rig) == ["quick"]


def test_never(rig):
    db = connect(rig, "never")
    for _ in range(2):
        assert check_scan(db, HOT) == HOT_ANSWER
    assert tiers(rig) == ["quick"] and len(rig.compiles()) == 1


def test_always_does_not_settle_for_a_quick_entry(rig):
    compile_quickly(rig, QUERY)
    db = connect(rig, "always")
    check_scan(db)
    assert tiers(rig) == ["optimised"]
    assert len(mapped_kernels(db)) == 1
    check_scan(connect(rig, "never"))
    assert tiers(rig) == ["optimised"] and len(rig.compiles()) == 2


def test_only_a_shape_that_returns_is_optimised(rig):
    db = connect(rig, "adaptive")
    assert db.rows(HOT) == HOT_ANSWER
    assert tiers(rig) == ["quick"] and db.counter("compiles") == 1
    assert db.rows(HOT) == HOT_ANSWER
    rig.await_compile(2)
    assert tiers(rig) == ["optimised"]
    assert check_scan(db, HOT) == HOT_ANSWER


def test_code_is_replaced_under_open_cursors(rig):
    compile_quickly(rig, SPARSE)
    db = connect(rig, "adaptive")
    with rig.holding():
        db.execute(f"begin; declare a cursor for {SPARSE}; declare b cursor for {SPARSE}")
        early, late = db.rows("fetch 1 from a"), db.rows("fetch 4 from b")
        time.sleep(0.01)  # a backend rests between its looks at the disk
        late += db.rows("fetch 1 from b")
        rig.await_compile(2)
    assert tiers(rig) == ["optimised"]
    assert len(mapped_kernels(db)) == 1
    time.sleep(0.01)
    late += db.rows("fetch all from b")
    assert len(mapped_kernels(db)) == 2
    db.execute("close b; set local jit = off; select specjit.reset_cache()")
    early += db.rows("fetch all from a")
    assert early == late == SPARSE_ANSWER
    db.execute("commit")
    assert len(mapped_kernels(db)) == 1
    assert db.counter("rows") == 600000


@pytest.mark.parametrize("optimize", ["adaptive", "always"])
@pytest.mark.parametrize(("fault", "cause"), [(CRASH, "signal 11"), (WAIT, "timeout")])
def test_quick_code_outlasts_a_failure_to_optimise(rig, optimize, fault, cause):
    compile_quickly(rig, HOT)
    if fault == WAIT:
        rig.cluster.reload({"specjit.compile_timeout": "100ms"})
    with rig.holding():
        rig.replace_compiler(QUICK_AS_USUAL, fault)
        db = connect(rig, optimize)
        wait_for(lambda: db.rows(HOT) == HOT_ANSWER and rig.complaints(), "the failure")
    for session in (db, connect(rig, optimize)):
        assert check_scan(session, HOT) == HOT_ANSWER
    (complaint,) = rig.complaints()
    assert cause in complaint
    assert tiers(rig) == ["quick"] and len(rig.compiles()) == 2


def test_a_later_pipeline_is_compiled_early(rig):
    db = connect(rig, "never")
    with rig.holding():
        rows = rig.begin(db, f"{QUERY} - (select g from t where g + i < 3)")
        rig.await_compile(2)
    assert rows.result() == [("997",), *ANSWER]
    assert db.counter("rows") >= 2000 and len(rig.compiles()) == 2


def test_a_later_expression_is_compiled_early(rig):
    """The subquery's targets get no row until the scan below it has its kernel."""
    sql = f"select i * 2 from ({QUERY} offset 0) s"
    db = connect(rig, "never")
    with rig.holding():
        rows = rig.begin(db, sql)
        rig.await_compile(2)
    assert rows.result() == [("1996",), ("1998",), ("2000",)]
    assert ("Subquery Scan", "projection", 3) in [(e.node, e.site, e.rows) for e in db.explain(sql)]
    assert len(rig.compiles()) == 2


@pytest.mark.parametrize("target", ["count(*)", "max((a.i + b.i)::text::name::text)"])
def test_a_parallel_join_is_not_hooked_before_the_server_has_set_it_up(rig, target):
    """The InitPlan's pipeline comes first, and wants a compile."""
    sql = f"""
        select (select count(*) from generate_series(1, 9) n where n > 3),
            (select {target} from big a join (select g, i from big where i < 15) b using (g)
             where a.i < 3000)
    """
    db = connect(rig, "never")
    db.execute(f"{PARALLEL}; set max_parallel_workers = 0")
    assert "Parallel Hash Join" in db.plan(sql)
    first, second = ([(e.site, e.rows) for e in db.explain(sql) if e.rows] for _ in range(2))
    assert sorted(first, key=repr) == sorted(second, key=repr)
    db.check(sql, JOIN, has="probe", handed_back=0)


BITMAP_TABLE = """
    drop table if exists b; create table b as select n, n % 10 as m from generate_series(1, 3000) n;
    create index on b (n); analyze b; set enable_seqscan = off; set enable_indexscan = off
"""


def test_a_bitmap_scans_filter_is_not_lost_while_a_subquery_makes_its_key(rig):
    """Both kernels are at hand, with the filter and without, and the scan is expected to be hot."""
    db = rig.connect()
    db.execute(f"{BITMAP_TABLE}; update pg_class set reltuples = 1e6 where oid = 'b'::regclass")
    sql = "select sum(m), count(*) from b where (n > 5 or n = {}) and {}"
    for test in ("true", "m < 9"):
        db.rows(sql.format(1, test))
    db.set("specjit.mode", "adaptive")
    sql = sql.format("(select min(g % 7) from generate_series(1, 150000) g)", "m < 9")
    db.compare(sql)
    assert any(entry.site in FUSED and entry.rows > 0 for entry in db.explain(sql))


def test_a_bitmap_scans_targets_are_not_lost_while_a_subquery_makes_its_key(rig):
    """The whole-row reference leaves the scan with no pipeline, and with a site for its targets."""
    db = rig.connect()
    db.execute(BITMAP_TABLE)
    key = "select min(g % 7) from generate_series(1, 50) g"
    sql = f"select n + 1 from b where n > ({key}) and b is not null"
    db.compare(sql)
    assert any(entry.site in PROJECTION and entry.rows > 1000 for entry in db.explain(sql))

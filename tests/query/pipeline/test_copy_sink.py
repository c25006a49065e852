"""COPY's encoder as the sink of a query's pipeline. The bytes must be the server's, in its order.

specjit.explain() cannot see into a COPY. Each test has a backend of its own, so the proof is in the
kernels that it has loaded, and in how the counters move.
"""

import pytest

from copy_support import FORMATS, STOCK, assert_same
from pipeline_support import AS_WRITTEN, FACTS, SMALL_MEMORY, TABLES, chain
from support import assert_spec

JOINED = f"(select id, trail, a * 2.5 from {chain('inner', 'left')} j)"
LOADED = "select spec from specjit.kernels where kind = 'copy' and loaded_here"


@pytest.fixture
def db(copier):
    copier.execute(f"set jit = off; {TABLES}; reset jit; {AS_WRITTEN}")
    return copier


def check(db, source, options="", *, has="", lacks="", error=None, setup=""):
    """Compare with jit = off, and name what the encoder's kernels must and must not contain."""
    __tracebackhide__ = True
    expected, _ = db.copy(source, options, setup=f"{setup}; {STOCK}")
    assert expected.data and (expected.error and expected.error[0]) == error
    actual, rows = db.copy(source, options, setup=setup)
    assert_same(actual, expected, source)
    assert rows >= FACTS / 2
    specs = "\n".join(spec for (spec,) in db.outcome(LOADED, jit=False).rows)
    assert_spec([specs], f"field {has}", lacks)
    return actual.data


@pytest.mark.parametrize("options", FORMATS)
def test_through_joins(db, options):
    before = db.counter("handed_back")
    check(db, JOINED, options, has="format=page probe slot=4 send_row")
    assert db.counter("handed_back") == before


@pytest.mark.parametrize("interval", [1, 2, 7])
def test_a_replayed_rows_matches_are_sent_once(db, interval):
    db.set("specjit.debug_hand_back_interval", interval)
    before = db.counter("handed_back")
    check(db, JOINED, "(format binary)", has="probe fail_at_intervals")
    assert db.counter("handed_back") > before + 100


def test_unmatched_inner_rows_come_last(db):
    check(db, f"(select id, trail from {chain('full', 'right')} j)", has="probe match_mark")


def test_a_join_in_several_batches(db):
    db.execute(SMALL_MEMORY)
    query = "select a.id, b.trail from facts a left join facts b on b.id = a.id + a.c"
    assert "Batches: 1 " not in db.counts(query, jit=False)
    check(db, f"({query})", has="defer saved_hash")


def test_an_error_at_a_later_match_leaves_no_part_of_its_row(db):
    """Fact 3052 matches the small rows 46 and 1, in that order."""
    failing = "1 / (f.id * 100 + s.id - 305201)"
    query = f"select f.trail, {failing} from facts f join small s on s.a = f.a - 1"
    sent = check(db, f"({query})", has="probe int_divide", error="22012")
    assert sent[-1] == b"3052\t0\n"


@pytest.mark.parametrize(
    "query",
    [
        "select trail, a from facts order by c, id",
        "select trail from facts for update",
        "select f.trail, s.id from facts f left join small s using (a) group by 2, f.id, 1",
    ],
    ids=["a sort key", "a row's place", "a group key"],
)
def test_columns_that_only_the_plan_wants_are_left_out(db, query):
    check(db, f"({query})", has="send_row")


@pytest.mark.parametrize("source", ["facts f", "facts f left join small s using (a)"])
def test_a_volatile_column_is_computed_once_for_each_row(db, source):
    db.set("specjit.debug_hand_back_interval", 5)
    query = f"(select f.id, random(), f.trail from {source})"
    check(db, query, setup="select setseed(0.5)", has="send_row", lacks="call")


@pytest.mark.parametrize("setting", ["specjit.enable_batching", "jit_tuple_deforming"])
@pytest.mark.parametrize("source", ["facts", JOINED], ids=["a table", "joins"])
def test_with_no_kernel_for_pages(db, source, setting):
    db.set(setting, False)
    check(db, source, has="send_row", lacks="format=page")

"""A sequential scan reads visibility from hint bits, and leaves every other row to the server."""

import psycopg
import pytest

from support import FUSED, PARALLEL, SCAN

ROWS = "select ctid, i from t where i > 0"
LISTED = "select array_agg(ctid), array_agg(i) from t where i > 0"
TOTAL = "select count(*), sum(i) from t where i > 0"
SOME = "i % 7 = 0"
PAGES = "(i between 200 and 900 or i > 1700)"
INSERT = "insert into t select i from generate_series(2001, 2500) i"

CHANGES = {
    "inserted": INSERT,
    "deleted": f"delete from t where {SOME}",
    "pages deleted": f"delete from t where {PAGES}",
    "all deleted": "delete from t where i > 1",
    "updated": f"update t set i = i + 5000 where {SOME}",
    "locked": f"select from t where {SOME} for update",
    "locked and updated": f"""
        select from t where {SOME} for key share; savepoint s;
        update t set i = i + 5000 where i % 14 = 0; release s
    """,
    "locked twice": f"""
        select from t where {SOME} for key share; savepoint s;
        select from t where {SOME} for update; release s
    """,
    "undone": f"savepoint s; {INSERT}; delete from t where {SOME}; rollback to s",
}


def create(db, name="t"):
    db.execute(f"""
        create table {name} (i int) with (fillfactor = 80);
        insert into {name} select generate_series(1, 2000)
    """)


@pytest.fixture
def t(db):
    create(db)
    db.execute("select count(*) from t")


def check(db):
    """The kernel goes first, while the hint bits are yet to be set."""
    __tracebackhide__ = True
    with db.kernels_take_rows():
        first = db.outcome(LISTED, jit=True, ordered=True).rows
    assert first == db.outcome(LISTED, jit=False, ordered=True).rows
    return first


@pytest.mark.parametrize(
    ("change", "frozen"),
    [*((name, False) for name in CHANGES), ("updated", True), ("locked", True)],
)
def test_a_change_as_each_transaction_sees_it(db, t, change, frozen):
    if frozen:
        db.execute("vacuum freeze t")
    with db.another() as writer, db.another() as old:
        old.execute("begin isolation level repeatable read")
        before = check(old)
        writer.execute(f"begin; {CHANGES[change]}")
        assert check(db) == before
        writer.execute("rollback")
        assert check(db) == before
        writer.execute(f"begin; {CHANGES[change]}")
        after = check(writer)
        with db.another() as during:
            during.execute("select pg_current_xact_id()")
            during.execute("begin isolation level repeatable read; select 1")
            writer.execute("commit")
            assert check(db) == after
            assert check(during) == before
        assert check(old) == before


def test_a_cursor_does_not_see_its_transactions_later_commands(db, t):
    expected = db.outcome(ROWS, jit=False, ordered=True).rows
    with db.kernels_take_rows(2000):
        db.execute(f"begin; declare c no scroll cursor for {ROWS}")
        rows = db.rows("fetch 300 from c")
        db.execute(f"set local jit = off; delete from t where {PAGES}; {INSERT}")
        rows += db.rows("fetch all from c")
        db.execute("commit")
    assert rows == expected


def test_the_current_row_is_never_an_invisible_one(db, t):
    db.execute("begin; delete from t where i % 2 = 1; declare c no scroll cursor for table t")
    for step in (1, 89, 1, 1, 88, 1, 1):
        (row,) = db.rows(f"fetch relative {step} from c")
        assert db.rows("delete from t where current of c returning i") == [row]
    db.execute("commit")
    db.check_library("table t", SCAN, ordered=True)


def test_going_back_over_pages_that_were_listed(db, t):
    db.execute(f"begin; delete from t where {SOME} or {PAGES}")
    sql = f"declare c scroll cursor for {ROWS}; move 200 in c; fetch backward 150 from c"
    with db.kernels_take_rows():
        assert len(db.compare(sql, ordered=True)) == 150


def test_counters_hint_bits_and_pruning_are_the_servers(db):
    def traces(name, jit):
        create(db, name)
        db.execute(f"set jit = off; update {name} set i = i + 1 where i % 3 = 0")
        db.execute(f"delete from {name} where {PAGES}")
        db.execute(f"begin; delete from {name} where {SOME}; rollback")
        counters = f"""select pg_stat_get_xact_tuples_returned('{name}'::regclass),
            pg_stat_get_xact_blocks_fetched('{name}'::regclass)"""
        db.execute(f"begin; set local jit = {jit}")
        (before,) = db.rows(counters)
        total = db.rows(TOTAL.replace("from t", f"from {name}"))
        (after,) = db.rows(counters)
        db.execute("commit")
        db.execute("checkpoint")
        path = db.cluster.data_dir / db.value(f"select pg_relation_filepath('{name}')")
        return total, [int(a) - int(b) for a, b in zip(after, before, strict=True)], items(path)

    def items(path):
        """Each line pointer's state and, if it has a row, that row's t_infomask."""
        data, found = path.read_bytes(), []
        for start in range(0, len(data), 8192):
            page = data[start : start + 8192]
            for at in range(24, int.from_bytes(page[12:14], "little"), 4):
                pointer = int.from_bytes(page[at : at + 4], "little")
                offset, state = pointer & 0x7FFF, pointer >> 15 & 3
                found.append((state, page[offset + 20 : offset + 22] if state == 1 else None))
        return found

    expected = traces("interpreted", False)
    assert any(state != 1 for state, _ in expected[2]), "nothing was pruned"
    with db.kernels_take_rows():
        assert traces("compiled", True) == expected


def test_a_serializable_scan_conflicts_with_a_row_that_it_does_not_see(db, t):
    db.execute("create table other (i int)")
    with db.another() as writer:
        db.execute("begin isolation level serializable; insert into other values (1)")
        writer.execute(f"begin isolation level serializable; table other; {INSERT}")
        with db.kernels_take_rows():
            assert db.rows(TOTAL) == [("2000", "2001000")]
        writer.execute("commit")
        with pytest.raises(psycopg.errors.SerializationFailure):
            db.execute("commit")


def test_workers(db, t):
    db.execute(f"{PARALLEL}; set parallel_leader_participation = off")
    db.execute(f"delete from t where {PAGES}")
    with db.another() as writer:
        writer.execute(f"begin; {INSERT}; delete from t where i % 5 = 0")
        db.execute(f"begin; delete from t where {SOME} and i % 5 > 0")
        assert "Workers Launched: 2" in db.plan(TOTAL, "analyze")
        db.check(TOTAL, FUSED, has="int_compare", handed_back=0)

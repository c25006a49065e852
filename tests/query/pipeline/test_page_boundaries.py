"""A hand-back, and the change of tier, on the first, a middle and the last row of a page."""

import pytest

from support import FUSED, SCAN

PER_PAGE = 10

SHAPES = {
    "select i from t where v * 2 > 9": SCAN,
    "select i from t where v * 2 < 99999": SCAN,
    "select i, v * 2 from t where i % 7 <> 3": SCAN,
    "select count(*), sum(i) from t where v * 2 > 9": FUSED,
    "select count(*), min(v * 2), sum(i), sum(v) from t": FUSED,
    "select i % 3, count(*), min(v * 2), sum(i) from t group by 1": FUSED,
    "select round(v, -2), count(*), sum(i) from t group by 1": FUSED,
}


def create_table(db, rows, value):
    """Row i is at place i % PER_PAGE of page i / PER_PAGE."""
    width = (8168 // PER_PAGE - 4) // 8 * 8 - 48
    db.execute(f"""
        drop table if exists t; create table t (i int, v numeric(9,2), padding text);
        alter table t alter padding set storage plain;
        insert into t select i, {value}, repeat('x', {width}) from generate_series(0, {rows - 1}) i;
        analyze t; set enable_sort = off
    """)
    misplaced = f"ctid <> format('(%s,%s)', i / {PER_PAGE}, i % {PER_PAGE} + 1)::tid"
    assert db.value(f"select count(*) from t where {misplaced}") == "0"


@pytest.mark.parametrize("places", [[0], [4], [9], [0, 9], [8, 9], range(PER_PAGE)], ids=str)
def test_a_hand_back(db, places):
    """On the first page, on two neighbours, and on the last."""
    odd = [page * PER_PAGE + place for page in (0, 5, 6, 19) for place in places]
    create_table(db, 200, f"case when i = any (array{odd}) then 'NaN' else i * 1.0 end")
    # Where NaN starts one of the three groups, the server must also replace it as the minimum.
    replaced = len({0, 1, 2}.intersection(odd))
    for sql, site in SHAPES.items():
        # A row may be rejected, or go up to start a group, before its NaN is read.
        bounds = (len(odd) // 2, len(odd) + (replaced if "i % 3" in sql else 0))
        db.check(sql, site, has="fixed_unpack", handed_back=bounds, ordered=True)


@pytest.mark.parametrize("row", [0, 50, 54, 59, 199])
def test_an_error(db, row):
    db.compile_every_site()
    create_table(db, 200, "i")
    failing = f"1 / (i - {row})"
    db.check(
        f"select i from t where {failing} > 5", SCAN, has="int_divide", handed_back=1, error="22012"
    )
    db.check(
        f"select count(*), sum({failing}) from t",
        FUSED,
        has="int_divide",
        handed_back=1,
        error="22012",
    )
    db.check(
        f"select count(*) from t group by {failing}",
        FUSED,
        has="int_divide find_group",
        handed_back=1,
        error="22012",
    )
    stopping = f"select {failing} from t limit {row}"
    if row:
        db.check(stopping, SCAN, has="int_divide", handed_back=0)
    else:
        db.check_declined(stopping, SCAN, "never executed")


@pytest.mark.parametrize("place", [0, 4, PER_PAGE - 1])
def test_the_change_of_tier(db, place):
    """Deleting the table's first rows moves the change, which comes after a fixed count."""
    rows = 3000
    create_table(db, rows, "i")
    for sql, site in SHAPES.items():
        db.set("specjit.mode", "eager")
        db.check(sql, site, has="fixed_unpack", handed_back=0)
        db.set("specjit.mode", "adaptive")
        db.explain(sql)
        cold = rows - db.site(sql, site).rows
        assert 0 < cold < rows
        with db.rolled_back():
            skipped = (place - cold) % PER_PAGE
            db.execute(f"delete from t where i < {skipped}")
            # A backend looks for the kernel sooner if its last run of the plan was busy.
            db.explain(sql)
            db.check(sql, site, has="fixed_unpack", handed_back=0, ordered=True)
            assert (rows - db.site(sql, site).rows) % PER_PAGE == place

"""The table and the helper that the tests of DISTINCT aggregates share."""

ROWS = 6000

TABLE = f"""
    create table t as select
        n, nullif(n % 7, 3) as g, nullif(n * 37 % 501, 5) - 9 as v,
        'string ' || nullif(n % 211, 4) as s, (n % 97 / 4.0)::numeric(10, 2) as m
    from generate_series(1, {ROWS}) as n;
    analyze t
"""


def counting(db):
    """The step for count(DISTINCT) above a Sort, which needs no set if the values come sorted."""
    return "advance" if db.presorts() else "collect_member"

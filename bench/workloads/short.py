"""Short statements of rising cost, to show from what cost a kernel that is ready repays its use."""

from bench.data import table
from bench.model import Repeated, Size, Workload

_ROWS = (1, 10, 100, 300, 1000, 3000, 8000)

# The bounds are constants: a generic plan with parameters would cost the same for every range.
_RANGE = "id between 1001 and {}"
_AGGREGATE = f"select count(*), sum(amount) from sales where {_RANGE} and quantity > 0"
_STATEMENTS = {
    "aggregate": _AGGREGATE,
    "unprepared": _AGGREGATE,
    "top-N": f"select id, amount from sales where {_RANGE} order by amount desc, id limit 10",
    "join": "select region, sum(amount) from sales join shops using (shop)"
    f" where {_RANGE} group by region",
}


def short(size: Size) -> Workload:
    """The table is large enough for the index to be used, and gains nothing from being larger."""
    tables = (table("short", min(max(size.rows, 50_000), 200_000)),)
    cases = [
        Repeated(f"{name}, {rows:,}", sql.format(1000 + rows), tables, name != "unprepared")
        for name, sql in _STATEMENTS.items()
        for rows in _ROWS
    ]
    return Workload("short", [*cases], {"jit_above_cost": 0}, preload=True, specjit_only=True)

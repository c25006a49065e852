"""A list page that builds its WHERE clause from the filters ticked, so that no shape comes back."""

from bench.data import table
from bench.model import Batch, Size, Workload

_FILTERS = (
    "status = 'open'",
    "prio > 2",
    "cost > 100",
    "parent is null",
    "org < 300",
    "created > '2023-03-01'",
    "subject like '%a%'",
)
_SHAPES = 100

#: Of --rows, so 600,000 by default: a statement then ends at about the time its kernel could come.
_SHARE_OF_ROWS = 0.12


def shapes(size: Size) -> Workload:
    statements = tuple(
        "select count(*), sum(cost) from tickets where "
        + " and ".join(test for bit, test in enumerate(_FILTERS) if ticked >> bit & 1)
        for ticked in range(1, _SHAPES + 1)
    )
    tickets = table("tickets", round(size.rows * _SHARE_OF_ROWS))
    case = Batch(f"CPU time of {_SHAPES} shapes", statements, (tickets,))
    return Workload("shapes", [case], preload=True, specjit_only=True)

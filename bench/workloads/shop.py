"""An application's database, with its real queries and with one for each capability."""

import re
from dataclasses import replace
from pathlib import Path

from bench.data import table
from bench.model import Dataset, Query, Size, Workload
from bench.sqlfile import parse_queries

#: Its largest tables have this share of --rows, so a million by default.
_SHARE_OF_ROWS = 5

SETTINGS = {"work_mem": "4MB", "timezone": "America/New_York", "random_page_cost": 1.1}


def shop(size: Size) -> Workload:
    return _workload("shop", size)


def operators(size: Size) -> Workload:
    return _workload("operators", size)


def orders_only(orders: int) -> Dataset:
    """Quick to load: the tables of full size, which are twice that of orders, are left empty."""
    tables = _tables(2 * orders)
    script = tables.script.replace(
        "generate_series(1::bigint, :rows)", "generate_series(1::bigint, 0)"
    )
    return replace(tables, schema=f"orders_{orders}", script=script)


def queries(name: str, tables: Dataset) -> list[Query]:
    _, *texts = re.split(r"(?m)^(?=-- name:)", Path(__file__).with_name(f"{name}.sql").read_text())
    return [_case(text, tables) for text in texts]


def _workload(name: str, size: Size) -> Workload:
    tables = _tables(size.rows // _SHARE_OF_ROWS)
    return Workload(name, [*queries(name, tables)], SETTINGS, preload=True)


def _tables(rows: int) -> Dataset:
    return replace(table("shop", rows), icu_locale="en-US", frozen=False)


def _case(text: str, tables: Dataset) -> Query:
    """One that writes has statements between BEGIN and ROLLBACK, of which the last answers."""
    first, *rest = parse_queries(text, (tables,))
    if not rest:
        return first
    body = rest[:-1]
    return replace(body[-1], name=first.name, sql="\n".join(q.sql for q in body), rolled_back=True)

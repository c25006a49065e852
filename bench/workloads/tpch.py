"""Queries derived from TPC-H, on data from tpchgen-cli. The results are not TPC-H results."""

import re
import shlex
from dataclasses import replace
from pathlib import Path

from bench.model import Dataset, Query, Size, Wait, Workload
from bench.sqlfile import read_queries
from harness.cli import ROOT

_SCHEMA = ROOT / "bench" / "tables" / "tpch.sql"
_KEYS = ROOT / "bench" / "tables" / "tpch_keys.sql"
_QUERIES = Path(__file__).with_suffix(".sql")


def as_specified(size: Size) -> Workload:
    """Columns declared integer and char(n)."""
    return _workload("tpch", _SCHEMA.read_text(), size.scale)


def with_bigint_and_varchar(size: Size) -> Workload:
    schema = _SCHEMA.read_text().replace(" integer", " bigint").replace(" char(", " varchar(")
    return _workload("tpch-varchar", schema, size.scale)


def waits(size: Size) -> Workload:
    """jit_above_cost = 0, so that every query is compiled at any scale."""
    queries = [case for case in with_bigint_and_varchar(size).cases if isinstance(case, Query)]
    return Workload(
        "wait",
        [Wait(query.name, query.sql, query.datasets) for query in queries],
        {"jit_above_cost": 0},
        specjit_only=True,
    )


def _workload(name: str, schema: str, scale: float) -> Workload:
    script = schema
    for table in re.findall(r"create table (\w+)", schema):
        generate = shlex.join([str(ROOT / "scripts" / "tool"), "tpchgen-cli", "csv", "--stdout"])
        program = f"{generate} --scale-factor={scale} --tables={table}".replace("'", "''")
        script += f"\\copy {table} from program '{program}' (format csv, header)\n"
    dataset = Dataset(re.sub(r"\W", "_", f"{name}_{scale:g}"), script + _KEYS.read_text())
    return Workload(
        name,
        [
            replace(query, sql=query.sql.replace(":scale", f"{scale:g}"))
            for query in read_queries(_QUERIES, (dataset,))
        ],
    )

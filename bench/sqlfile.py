"""Reading queries from a file of SQL."""

import re
from pathlib import Path

import sqlparse

from bench.model import Dataset, Query
from harness import HarnessError


def read_queries(path: Path, datasets: tuple[Dataset, ...] = ()) -> list[Query]:
    try:
        return parse_queries(path.read_text(), datasets)
    except HarnessError as error:
        raise HarnessError(f"{path} {error}") from None


def parse_queries(text: str, datasets: tuple[Dataset, ...]) -> list[Query]:
    """One query for each statement. A comment `-- name: NAME` before a statement names it."""
    queries: dict[str, Query] = {}
    for statement in sqlparse.parse(text):
        if statement.token_first(skip_cm=True) is None:
            continue
        sql = str(statement).strip()
        named = re.search(r"^-- name: *(.*\S)", sql, re.MULTILINE)
        name = named[1] if named else f"query {len(queries) + 1}"
        if name in queries:
            raise HarnessError(f"has two queries named '{name}'")
        # Only top-level tokens: a subquery's or a window's ORDER BY does not order the result.
        ordered = any(token.normalized.split() == ["ORDER", "BY"] for token in statement.tokens)
        queries[name] = Query(name, sql, datasets, ordered)
    if not queries:
        raise HarnessError("holds no SQL statement")
    return list(queries.values())

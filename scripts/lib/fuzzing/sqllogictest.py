"""Compare the queries of SQLite's sqllogictest corpus with jit = off.

The results in the files are not used: they are rounded and hashed, and some are not PostgreSQL's.
The server's own text, in its own order, is the stricter test, and so are its errors.
"""

import random
import re
import time
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import psycopg

from fuzzing import campaign
from harness import HarnessError, Session, cli

_PROGRAM = "scripts/sqllogictest"
_RECORD = re.compile(
    r"(?P<conditions>(?:(?:skipif|onlyif) .*\n)*)(?P<kind>statement|query) .*\n"
    r"(?P<sql>(?s:.*?))(?:\n----(?s:.*))?"
)


def records(text: str) -> Iterator[tuple[str, str]]:
    """The kind and the SQL of each record that applies to PostgreSQL."""
    for block in re.split(r"\n{2,}", re.sub(r"(?m)^#.*\n", "", text)):
        if record := _RECORD.fullmatch(block.strip()):
            conditions = [line.split() for line in record["conditions"].splitlines()]
            if all((word == "onlyif") == (name == "postgresql") for word, name, *_ in conditions):
                yield record["kind"], record["sql"]


def _outcome(session: Session, sql: str, jit: str) -> object:
    session.execute(f"set jit = {jit}")
    try:
        return session.rows(sql)
    except psycopg.Error as error:
        if session.connection.closed:
            raise HarnessError(f"the server crashed in: {sql}") from error
        return str(error)


def run_file(session: Session, path: Path, seconds: float, seed: int) -> Counter[str]:
    """Every statement is run. Between two of them the queries may run in any order."""
    counts = Counter[str]()
    listed = list(records(path.read_text(encoding="utf-8-sig")))
    queries = sum(kind == "query" for kind, _ in listed)
    if not queries:
        raise HarnessError(f"{path} has no sqllogictest query")
    session.execute("drop schema if exists corpus cascade; create schema corpus")
    deadline = time.monotonic()
    for kind, group in groupby(listed, key=lambda record: record[0]):
        texts = [sql for _, sql in group]
        if kind == "statement":
            for sql in texts:
                _outcome(session, sql, "off")
            continue
        random.Random(seed).shuffle(texts)
        deadline += seconds * len(texts) / queries
        for sql in texts:
            if time.monotonic() > deadline:
                break
            expected, actual = _outcome(session, sql, "off"), _outcome(session, sql, "on")
            counts.update(
                queries=1, errors=isinstance(expected, str), differences=actual != expected
            )
            if actual != expected:
                print(f"FOUND in {path}:\n{sql}\n{expected}\n{actual}\n", flush=True)
    return counts


def main() -> int:
    parser = campaign.new_parser(_PROGRAM, __doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--seconds", type=float, default=float("inf"))
    options = parser.parse_args()

    totals = Counter[str]()
    with campaign.server(options) as cluster:
        with cluster.connect(options="-c search_path=corpus") as session:
            for path in options.files:
                totals.update(run_file(session, path, options.seconds, options.seed))
                print(f"after {path}: {dict(totals)}", flush=True)
            session.execute("set jit = off")
            ((compiles, failures, rows),) = session.rows(
                "select compiles, failures, rows from specjit.stats"
            )
        print(f"{compiles} kernels compiled, {failures} failed; {rows} rows through kernels")
    return int(totals["differences"] > 0 or failures != "0" or rows == "0")


if __name__ == "__main__":
    cli.run_main(_PROGRAM, main)

"""What the statements in the file of --sql are for: to be timed, to be applied, or neither."""

import re
from pathlib import Path

from bench.model import Dataset, OwnQuery, Preparation
from bench.sqlfile import Statement, read_text, split
from harness import HarnessError, cli

# Each matches the start of a statement's tokens, joined by spaces.
_TRANSACTION = re.compile(
    r"(begin|start|commit|end|rollback|abort|savepoint|release|set local"
    r"|(set|prepare) transaction)\b"
)
_PREPARATION = re.compile(
    r"(set|reset|discard|prepare|deallocate|load|show|create (or replace )?temp(orary)?"
    r"|select (pg_catalog \. )?set_config)\b"
)
# A read-only transaction allows some of these, such as ANALYZE.
_SETUP = re.compile(
    r"(create|alter|drop|truncate|grant|revoke|comment|refresh|import|reassign|security"
    r"|analy[sz]e|vacuum|cluster|reindex|checkpoint|lock)\b"
)
_SETTING = re.compile(
    r"""(?:set (?:session )?|reset |select (?:pg_catalog \. )?set_config \( )['"]?(\w+)"""
)
_VALUE = re.compile(r"\s*(?:'((?:[^']|'')*)'|([^\s,']+))\s*(?:,(?!$)|$)")


def read(path: Path, datasets: tuple[Dataset, ...]) -> list[OwnQuery]:
    text = read_text(path)
    try:
        return _queries(text, datasets)
    except HarnessError as error:
        raise HarnessError(f"{path}: {error}") from None


def _queries(text: str, datasets: tuple[Dataset, ...]) -> list[OwnQuery]:
    queries: dict[str, OwnQuery] = {}
    before: list[Preparation] = []
    notes: dict[str, str] = {}
    for statement in split(text):
        words, place = " ".join(statement.tokens), f"line {statement.line}"
        notes |= statement.notes
        if found := _TRANSACTION.match(words):
            raise HarnessError(
                f"{place}: {found[0].upper()} cannot be used, because each query runs in a"
                " transaction of its own; remove it, or write SET for SET LOCAL"
            )
        if _PREPARATION.match(words):
            setting = found[1] if (found := _SETTING.match(words)) else ""
            if setting in ("jit", "client_encoding", "names"):
                cli.say(f"warning: {place} is ignored, because the runner itself sets {setting}")
                continue
            if setting.startswith("jit_") or setting == "specjit":
                cli.say(f"note: {place} changes what is compiled, for the queries after it")
            command = statement.tokens[0]
            resets = command in ("reset", "discard") or statement.tokens[-1] == "default"
            before.append(Preparation(f"{command.upper()} on {place}", statement.sql, resets))
            continue
        if found := _SETUP.match(words):
            raise HarnessError(
                f"{place}: {found[0].upper()} is not a query; put it in the script of --setup,"
                " or with --connect run it yourself first"
            )
        name = notes.get("name", f"query {len(queries) + 1}")
        if name in queries:
            raise HarnessError(f"{place}: two queries are named '{name}'")
        if statement.tokens[0] in ("insert", "update", "delete", "merge"):
            cli.say(f"note: {place} is rolled back after each run; no later query sees its rows")
        values = _values(notes.get("values", ""), place)
        queries[name] = OwnQuery(
            name,
            statement.sql,
            datasets,
            statement.ordered,
            values,
            tuple(before),
            _obstacle(statement, len(values)),
        )
        notes = {}
    if not queries:
        raise HarnessError("there is no query to time")
    return list(queries.values())


def _values(text: str, place: str) -> tuple[str | None, ...]:
    values: list[str | None] = []
    position = 0
    while position < len(text):
        found = _VALUE.match(text, position)
        if not found:
            raise HarnessError(
                f"{place}: cannot read `-- values: {text}`; it takes numbers, 'strings' and null,"
                " with commas between them, and no expressions or casts"
            )
        quoted, bare = found.groups()
        if quoted is not None:
            values.append(quoted.replace("''", "'"))
        else:
            values.append(None if bare.lower() == "null" else bare)
        position = found.end()
    return tuple(values)


def _obstacle(statement: Statement, given: int) -> str | None:
    if statement.tokens[0] == "explain":
        return "EXPLAIN describes JIT, so its output cannot be compared; give the query alone"
    numbers = [int(token[1:]) for token in statement.tokens if re.fullmatch(r"\$\d{1,5}", token)]
    wanted = max(numbers, default=0)
    if wanted == given:
        return None
    if not wanted:
        return "it has a `-- values:` comment, but no parameter such as $1"
    return (
        f"it has parameters up to ${wanted}, and values for {given}; give one for each in a"
        " comment before it, such as -- values: 5, 'x', null"
    )

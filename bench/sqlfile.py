"""Reading statements from a file of SQL."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.model import Dataset, Query
from harness import HarnessError

# The server's lexical rules. General SQL parsers get backslashes and nested comments wrong.
_LETTER = r"A-Za-z_\x80-\U0010ffff"
_TOKEN = re.compile(
    rf"""(?P<space> \s+ )
       | (?P<comment> --[^\n]* | /\* )
       | [eE]'(?:[^'\\]|\\.|'')*+' | '[^']*' | "[^"]*"
       | (?P<tag> \$(?:[{_LETTER}][{_LETTER}0-9]*)?\$ ) .*? (?P=tag)
       | (?P<unclosed> [eE]?' | " | \$(?:[{_LETTER}][{_LETTER}0-9]*)?\$ )
       | (?P<psql> \\(?:[A-Za-z]+\+?|\S)? )
       | \$[0-9]+ | [{_LETTER}][{_LETTER}0-9$]* | .""",
    re.VERBOSE | re.DOTALL,
)
_COMMENT_MARK = re.compile(r"/\*|\*/")


@dataclass(frozen=True)
class Statement:
    sql: str  # with the comments before it
    line: int  # of its first token
    tokens: tuple[str, ...]  # in lower case, without comments or the semicolon
    notes: dict[str, str]  # from comments of the form `-- name: X` and `-- values: X`

    @property
    def ordered(self) -> bool:
        """A subquery's or a window's ORDER BY does not order the result."""
        depth = 0
        for token, following in zip(self.tokens, self.tokens[1:], strict=False):
            depth += (token == "(") - (token == ")")
            if depth == 0 and (token, following) == ("order", "by"):
                return True
        return False


def read_text(path: Path) -> str:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise HarnessError(f"{path} is not UTF-8, at line {line}; save it as UTF-8") from None
    if "\0" in text:
        raise HarnessError(f"{path} holds zero bytes, as UTF-16 does; save it as UTF-8")
    return text


def read_queries(path: Path, datasets: tuple[Dataset, ...] = ()) -> list[Query]:
    return parse_queries(read_text(path), datasets)


def parse_queries(text: str, datasets: tuple[Dataset, ...]) -> list[Query]:
    """For a built-in workload: one query for each statement."""
    return [
        Query(found.notes.get("name", f"query {number}"), found.sql, datasets, found.ordered)
        for number, found in enumerate(split(text), 1)
    ]


def split(text: str) -> Iterator[Statement]:
    tokens: list[str] = []
    notes: dict[str, str] = {}
    start = end = 0
    line = first_line = 1
    while match := _TOKEN.match(text, end):
        token, end = match[0], match.end()
        if match["psql"]:
            raise HarnessError(
                f"line {line}: {token} is a command of psql, and only SQL can be run; remove it"
            )
        if match["unclosed"]:
            raise HarnessError(f"line {line}: the quote {token} is never closed")
        if token == "/*":
            end = _end_of_comment(text, match.start(), line)
        elif match["comment"]:
            if note := re.match(r"--\s*(name|values):\s*(.*\S)", token, re.IGNORECASE):
                notes[note[1].lower()] = note[2]
        elif token == ";":
            if tokens:
                yield Statement(text[start:end].strip(), first_line, tuple(tokens), notes)
                tokens, notes = [], {}
            start = end
        elif not match["space"]:
            if not tokens:
                first_line = line
            tokens.append(token.lower())
        line += text.count("\n", match.start(), end)
    if tokens:
        yield Statement(text[start:].strip(), first_line, tuple(tokens), notes)


def _end_of_comment(text: str, start: int, line: int) -> int:
    depth = 0
    for mark in _COMMENT_MARK.finditer(text, start):
        depth += 1 if mark[0] == "/*" else -1
        if depth == 0:
            return mark.end()
    raise HarnessError(f"line {line}: the comment /* is never closed")

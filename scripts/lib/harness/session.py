"""A connection whose results are the server's own text."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

import psycopg
from psycopg.sql import Literal

from harness.process import HarnessError

Row = tuple[str | None, ...]


class Session:
    """One backend, in autocommit. SQL is sent as written, and errors are psycopg's.

    Values are never converted: 1.0 and 1.00 are equal as Decimals, and differ as answers.
    """

    def __init__(self, conninfo: str) -> None:
        self.conninfo = conninfo
        self.connection = psycopg.connect(conninfo, autocommit=True, prepare_threshold=None)
        self.pid = self.connection.info.backend_pid
        self.notices: list[str] = []
        self.connection.add_notice_handler(
            lambda notice: self.notices.append(f"{notice.severity}: {notice.message_primary}")
        )

    def execute(self, sql: str) -> None:
        """Run one statement, or several separated by semicolons."""
        self.connection.execute(sql)

    def timed(self, sql: str) -> tuple[float, list[Row]]:
        """The seconds until the whole result arrived, and the last statement's rows."""
        start = time.perf_counter()
        cursor = self.connection.execute(sql)
        seconds = time.perf_counter() - start
        while cursor.nextset():
            pass
        result = cursor.pgresult
        assert result is not None
        return seconds, [
            tuple(self._decode(result.get_value(row, column)) for column in range(result.nfields))
            for row in range(result.ntuples)
        ]

    def rows(self, sql: str) -> list[Row]:
        return self.timed(sql)[1]

    def value(self, sql: str) -> str | None:
        """The only value of the only row."""
        match self.rows(sql):
            case [(value,)]:
                return value
            case rows:
                raise HarnessError(f"expected one value from {sql}, got {rows[:5]}")

    def copy_out(self, sql: str) -> bytes:
        """The bytes of a COPY ... TO STDOUT."""
        with self.connection.cursor().copy(sql) as copy:
            return b"".join(copy)

    def quote(self, text: str) -> str:
        """`text` as an SQL string literal."""
        return Literal(text).as_string(self.connection)

    def set(self, name: str, value: object) -> None:
        self.connection.execute("select set_config(%s, %s, false)", (name, str(value)))

    @contextmanager
    def rolled_back(self) -> Iterator[None]:
        """Undo the block's changes to data and settings. May be nested in a transaction."""
        with self.connection.transaction(force_rollback=True):
            yield

    def close(self) -> None:
        self.connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _decode(self, value: bytes | None) -> str | None:
        if value is None:
            return None
        return value.decode(self.connection.info.encoding, "surrogateescape")

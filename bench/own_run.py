"""Timing the queries of --sql, any of which may fail, or answer differently each time."""

import hashlib
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import psycopg
from psycopg import generators
from psycopg.pq import DiagnosticField, ExecStatus
from psycopg.pq.abc import PGresult

from bench.model import OwnQuery, Preparation, Timing
from harness import Session, Settings

#: Further runs with jit off, which must all agree before a difference is blamed on JIT.
_CONFIRMATIONS = 5


@dataclass(frozen=True)
class _Run:
    seconds: float = 0
    digest: bytes = b""
    error: str | None = None


class Runner:
    """One connection, made again if it is lost. `settings` are what a RESET goes back to."""

    def __init__(
        self, connect: Callable[[], Session], settings: Settings, *, read_only: bool
    ) -> None:
        self._connect = connect
        self._settings = settings
        # After a transaction's first query, the server refuses to make it writable.
        self._begin = "begin read only; select 1" if read_only else "begin"
        self._open()

    def measure(self, queries: Sequence[OwnQuery], repeats: int) -> Iterator[tuple[str, Timing]]:
        """Each query's result, and one for each preparation that fails."""
        for query in queries:
            try:
                if self._lost:
                    self._open()
                for preparation in query.before[self._applied :]:
                    self._applied += 1
                    if error := self._apply(preparation):
                        yield preparation.name, Timing.failed(error)
                yield query.name, self._measure(query, repeats)
            except psycopg.Error as error:
                yield query.name, Timing.failed(str(error).strip())

    def close(self) -> None:
        self._session.close()

    @property
    def _lost(self) -> bool:
        return self._session.connection.closed

    def _open(self) -> None:
        self._session = self._connect()
        self._applied = 0
        for name, value in self._settings.items():
            self._session.set(name, value)

    def _apply(self, preparation: Preparation) -> str | None:
        # DISCARD ALL cannot run in a transaction, and cannot write.
        bare = preparation.name.startswith("DISCARD")
        self._session.execute("set jit = off" if bare else f"set jit = off; {self._begin}")
        error = self._send(preparation.sql).error
        if not bare:
            self._session.execute("commit")
        if preparation.resets:
            kept = self._session.rows(
                "select lower(name) from pg_catalog.pg_settings where source = 'session'"
            )
            for name, value in self._settings.items():
                if (name.lower(),) not in kept:
                    self._session.set(name, value)
        return error

    def _measure(self, query: OwnQuery, repeats: int) -> Timing:
        if query.obstacle:
            return Timing.failed(query.obstacle)
        runs: dict[str, list[_Run]] = {"off": [], "on": []}
        off, on = runs.values()
        # The first pair's run with jit off warms the caches, and its time is not used.
        for _ in range(1 + repeats):
            for jit, side in runs.items():
                side.append(self._run(query, jit))
                if self._lost:
                    lost = f"the connection was lost with jit = {jit}: {side[-1].error}"
                    return Timing.failed(lost) if jit == "off" else Timing.wrong(lost)
            if off[-1].error or on[-1].error:
                break
        off_times, on_times = [r.seconds for r in off[1:]], [r.seconds for r in on]

        def varies(side: list[_Run]) -> bool:
            return len({(run.digest, run.error) for run in side}) > 1

        for _ in range(_CONFIRMATIONS):
            if varies(off) or not varies(off + on) or self._lost:
                break
            off.append(self._run(query, "off"))

        off_error = next((run.error for run in off if run.error), None)
        on_error = on[-1].error
        if off_error and (varies(off) or not varies(off + on)):
            always = all(run.error for run in off)
            return Timing.failed(off_error if always else f"on some runs only: {off_error}")
        if off_error or on_error:
            said = [
                f"with jit = {jit}: {side[-1].error or 'no error'}" for jit, side in runs.items()
            ]
            return Timing.wrong("; ".join(said))
        same = not varies(off + on)
        message = None if same else "its rows differ from those of jit = off"
        if varies(off):
            message = "its rows differ between runs with jit = off, so they cannot be checked"
        return Timing(
            off_times,
            on_times,
            min(off_times),
            min(on_times[1:]),
            same,
            statistics.median(off_times) / on_times[0],
            problem="unrepeatable" if varies(off) else None,
            message=message,
        )

    def _run(self, query: OwnQuery, jit: str) -> _Run:
        # A cached plan, of an EXECUTE or in a function, keeps the JIT flags it was made with.
        self._session.execute(f"{self._begin}; set local jit = {jit}; discard plans")
        run = self._send(query.sql, query.values, ordered=query.ordered)
        with suppress(psycopg.OperationalError):  # The caller sees that the connection is lost.
            self._session.execute("rollback")
        return run

    def _send(self, sql: str, values: Sequence[str | None] = (), *, ordered: bool = True) -> _Run:
        """By the extended protocol, in which the server accepts only one statement."""
        connection = self._session.connection
        wire = connection.pgconn
        parameters = [None if value is None else value.encode() for value in values]
        rows: list[object] = []
        start = time.perf_counter()
        try:
            wire.send_query_params(sql.encode(), parameters)
            result = connection.wait(generators.execute(wire))[0]
            if result.status == ExecStatus.COPY_IN:
                wire.put_copy_end(b"the runner has no data to send")
            elif result.status == ExecStatus.COPY_OUT:
                while (line := wire.get_copy_data(0))[0] > 0:
                    rows.append(bytes(line[1]))
            if result.status in (ExecStatus.COPY_IN, ExecStatus.COPY_OUT):
                result = connection.wait(generators.execute(wire))[0]
        except psycopg.OperationalError as error:
            return _Run(error=str(error).strip().partition("\n")[0])
        seconds = time.perf_counter() - start
        if result.status == ExecStatus.FATAL_ERROR:
            return _Run(error=_message(result))
        for row in range(result.ntuples):
            rows.append([result.get_value(row, column) for column in range(result.nfields)])
        lines = [repr(row) for row in rows]
        answer = (result.command_status, lines if ordered else sorted(lines))
        return _Run(seconds, hashlib.sha256(repr(answer).encode()).digest())


def _message(result: PGresult) -> str:
    text = result.error_field(DiagnosticField.MESSAGE_PRIMARY) or result.error_message
    return text.decode(errors="replace").strip()

"""Comparing the messages that a client gets with the server's own, and proving who wrote them."""

import itertools
import re
import socket
import struct

from copy_support import create_samples
from support import Database

#: The server writes this many rows of each fetch.
SERVERS_ROWS = 8

_WRITTEN = re.compile(r"specjit wrote (\d+) rows to the client")


def rows_written(text):
    """The counts in specjit's messages at level DEBUG1, of which each fetch has one."""
    return [int(count) for count in _WRITTEN.findall(text)]


def socket_path(cluster):
    return str(cluster.directory / f".s.PGSQL.{cluster.client_environment()['PGPORT']}")


def create_many_samples(cluster, schema, rows):
    """For a fixture: gives a new schema that has the table "samples", and then drops it."""
    with Database(cluster, options=f"-c search_path={schema}") as db:
        db.execute(f"create schema {schema}")
        create_samples(db, rows)
    yield schema
    with cluster.connect() as session:
        session.execute(f"drop schema {schema} cascade")


def _message(kind, body=b""):
    return kind + struct.pack("!i", len(body) + 4) + body


def _report(body):
    """An error's or a notice's fields, without the place in the source that raised it."""
    return b"\0".join(field for field in body.split(b"\0") if field[:1] not in b"FLR")


class Wire:
    """A connection that gives each message as (kind, body). libpq cannot mix formats."""

    def __init__(self, cluster, **parameters):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.connect(socket_path(cluster))
        self.reader = self.socket.makefile("rb")
        parameters = {"user": "postgres", "database": "postgres", **parameters}
        pairs = "".join(f"{name}\0{value}\0" for name, value in parameters.items())
        self._exchange(_message(b"", struct.pack("!hh", 3, 0) + pairs.encode() + b"\0"))
        self.execute("select pg_jit_available()")  # loads the library

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.sendall(_message(b"X"))
        self.reader.read()  # until the backend has let go of its locks
        self.reader.close()
        self.socket.close()

    def query(self, sql):
        return self._exchange(_message(b"Q", sql.encode() + b"\0"))

    def execute(self, sql):
        errors = [body for kind, body in self.query(sql) if kind == b"E"]
        assert not errors

    def fetch(self, portal, limit):
        run = _message(b"E", portal.encode() + struct.pack("!xi", limit))
        return self._exchange(run + _message(b"S"))

    def extended(self, sql, formats, limit=0, between=()):
        """In a transaction, fetch `limit` rows at a time, and after each run one of `between`."""
        parse = _message(b"P", b"\0" + sql.encode() + b"\0\0\0")
        described = self._exchange(parse + _message(b"D", b"S\0") + _message(b"S"))
        assert described[-2][0] == b"T", described
        (count,) = struct.unpack_from("!h", described[-2][1])
        codes = itertools.islice(itertools.cycle(formats), count)
        bind = _message(b"B", b"p\0\0" + struct.pack(f"!3h{count}h", 0, 0, count, *codes))
        messages = self._exchange(bind + _message(b"D", b"Pp\0") + _message(b"S"))
        for command in itertools.chain(between, itertools.repeat(None)):
            part = self.fetch("p", limit)
            messages += part
            if (b"s", b"") not in part:
                break
            if command:
                messages += self.query(command)
        self._exchange(_message(b"C", b"Pp\0") + _message(b"S"))
        return messages

    def check(self, sql, formats=None, *, limit=0, between=(), written=(), error=None):
        """Like compare(), for a query. With no formats, it uses the simple protocol."""
        __tracebackhide__ = True
        return self.compare(
            lambda: self.extended(sql, formats, limit, between) if formats else self.query(sql),
            written=written,
            error=error,
        )

    def compare(self, action, *, written=(), error=None):
        """Assert that an action gets the same messages as with jit = off. Gives its count of rows.

        written: how many rows specjit must write in each fetch. One that fails does not report it.
        error: the SQLSTATE that both runs must raise.
        """
        __tracebackhide__ = True
        expected, none = self._record(action, "off")
        actual, counts = self._record(action, "on")
        errors = [body for kind, body in expected if kind == b"E"]
        raised = [re.search(rb"\0C(\w+)", body)[1].decode() for body in errors]
        assert raised == ([error] if error else []), errors
        for number, (got, wanted) in enumerate(itertools.zip_longest(actual, expected)):
            if got != wanted:  # a diff of all the messages takes minutes
                raise AssertionError(f"message {number}: {got!r:.2000}, not {wanted!r:.2000}")
        assert not none
        assert counts == list(written), counts
        return sum(kind == b"D" for kind, _ in actual)

    def _record(self, action, jit):
        # In adaptive mode these short queries compile nothing.
        self.execute(f"""
            begin; set local jit = {jit}; set local specjit.mode = adaptive;
            set local client_min_messages = debug1
        """)
        messages = action()
        self.execute("rollback")
        debug = [body for kind, body in messages if kind == b"N" and body.startswith(b"SDEBUG")]
        kept = [message for message in messages if message[1] not in debug]
        return kept, rows_written(b"".join(debug).decode(errors="replace"))

    def _exchange(self, request):
        self.socket.sendall(request)
        messages = []
        while not messages or messages[-1][0] != b"Z":
            kind, length = struct.unpack("!ci", self.reader.read(5))
            body = self.reader.read(length - 4)
            messages.append((kind, _report(body) if kind in b"EN" else body))
        return messages

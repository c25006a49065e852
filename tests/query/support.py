"""Comparing a query with the interpreter, and proving that a kernel ran it."""

import re
from collections import namedtuple

import psycopg
from psycopg.rows import namedtuple_row

from harness import Session

#: For check(ran=...): a kernel at whichever site.
ANY_SITE = object()

#: `rows` is None after an error, and `error` is otherwise (SQLSTATE, message).
Outcome = namedtuple("Outcome", "rows error notices")


def _as_tuple(names):
    return (names,) if isinstance(names, str) else tuple(names)


def _mentions(spec, operation):
    return re.search(rf"(?<!\w){re.escape(operation)}(?!\w)", spec) is not None


class Database(Session):
    """A connection to a cluster that has the extension."""

    def __init__(self, cluster, **conninfo):
        super().__init__(cluster.conninfo(**conninfo))
        self.cluster = cluster
        self._overrides = conninfo

    def another(self, **conninfo):
        """A second connection with the same schema. Use it in a `with` block."""
        return Database(self.cluster, **(self._overrides | conninfo))

    def check(
        self, sql, ran=ANY_SITE, *, ordered=False, error=None, handed_back=None, has=(), lacks=()
    ):
        """Assert that `sql` gives the same text and notices with jit off and on; return its rows.

        Each run is rolled back, so a statement that writes starts from the same data.

        ran: the site, or sites, at which a kernel must have taken rows. None asks for no proof.
        ordered: compare the rows in the order given, rather than sorted.
        error: the SQLSTATE that both runs must raise, with the same message. A failed query
            reports no counts, so `ran` then proves only that it has a kernel.
        handed_back: the most rows that those sites may hand back, or (least, most).
        has, lacks: operation names that the query's specs must, or must not, contain.
        """
        __tracebackhide__ = True
        expected = self.outcome(sql, jit=False, ordered=ordered)
        sqlstate = expected.error[0] if expected.error else None
        assert sqlstate == error, f"with jit = off, the error is {expected.error}: {sql}"
        actual = self.outcome(sql, jit=True, ordered=ordered)
        assert actual.error == expected.error, sql
        assert actual.rows == expected.rows, sql
        assert actual.notices == expected.notices, sql

        if ran is None or error:
            assert handed_back is None, "handed_back needs a site and a query that succeeds"
            assert ran is None or self.ir(sql, "spec"), f"no kernel for {sql}"
        else:
            self._assert_ran(sql, ran, handed_back)
        if has or lacks:
            self._assert_spec(sql, has, lacks)
        return actual.rows

    def outcome(self, sql, *, jit, ordered=False):
        """Run `sql` once and roll it back."""
        self.notices.clear()
        try:
            with self.rolled_back():
                self._set_jit(jit)
                rows = self.rows(sql)
        except psycopg.Error as failure:
            if failure.sqlstate is None or self.connection.closed:
                raise
            error = (failure.sqlstate, failure.diag.message_primary)
            return Outcome(None, error, list(self.notices))
        return Outcome(rows if ordered else sorted(rows, key=repr), None, list(self.notices))

    def explain(self, sql):
        """The rows of specjit.explain() as named tuples, with numbers as numbers. Rolled back."""
        with self.rolled_back():
            self._set_jit(True)
            cursor = self.connection.cursor(row_factory=namedtuple_row)
            return cursor.execute("select * from specjit.explain(%s)", (sql,)).fetchall()

    def ir(self, sql, stage="llvm-opt"):
        """The text of each of the query's kernels at a stage: spec, llvm, llvm-opt or asm."""
        return [text for (text,) in self.rows(f"select specjit.ir({self.quote(sql)}, '{stage}')")]

    def _set_jit(self, enabled):
        # A cached plan keeps the JIT flags that it was made with.
        self.execute(f"set local jit = {enabled}; discard plans")

    def _assert_ran(self, sql, ran, handed_back):
        __tracebackhide__ = True
        report = self.explain(sql)
        context = "\n".join([sql, *map(str, report)])
        kernels = [entry for entry in report if entry.kernel is not None]
        if ran is not ANY_SITE:
            sites = set(_as_tuple(ran))
            kernels = [entry for entry in kernels if entry.site in sites]
            idle = sites - {entry.site for entry in kernels if entry.rows}
            assert not idle, f"no kernel took rows at {sorted(idle)}: {context}"
        assert any(entry.rows for entry in kernels), f"no kernel took rows: {context}"
        if handed_back is not None:
            least, most = handed_back if isinstance(handed_back, tuple) else (0, handed_back)
            assert least <= sum(entry.handed_back for entry in kernels) <= most, context

    def _assert_spec(self, sql, has, lacks):
        __tracebackhide__ = True
        spec = "\n".join(self.ir(sql, "spec"))
        assert spec, f"no kernel for {sql}"
        for operation in _as_tuple(has):
            assert _mentions(spec, operation), f"{operation} is not in the spec:\n{spec}"
        for operation in _as_tuple(lacks):
            assert not _mentions(spec, operation), f"{operation} is in the spec:\n{spec}"

"""Comparing a query with the interpreter, and proving that a kernel ran it."""

import re
from collections import namedtuple
from contextlib import contextmanager

import psycopg
import pytest
from psycopg.rows import namedtuple_row

from harness import Session

#: For check(ran=...): a kernel at whichever site.
ANY_SITE = object()

# The work that a test wants compiled, and the sites of specjit.explain() that may do it.
# Tests never spell a site's name, so a site that fuses several of these is added only here.
SCAN = frozenset({"scan"})
FUSED = frozenset({"scan+aggregate"})
JOIN = frozenset({"join"})
BUILD = frozenset({"build"})
GROUPING = frozenset({"aggregate"})
FORM = frozenset({"form"})
COMPARE = frozenset({"compare"})
SEARCH = frozenset({"search"})
PREFETCH = frozenset({"prefetch"})
QUAL = frozenset({"qual"}) | SCAN | FUSED
PROJECTION = frozenset({"projection"}) | SCAN | JOIN
TRANSITION = frozenset({"transition"}) | FUSED | GROUPING
PRESORT = frozenset({"presort"})
JOIN_QUAL = frozenset({"join qual"})
HASH_CLAUSE = frozenset({"hash clause"}) | JOIN

COMPARISONS = ("=", "<>", "<", "<=", ">", ">=")

PARALLEL = """
    set max_parallel_workers_per_gather = 2; set min_parallel_table_scan_size = 0;
    set parallel_setup_cost = 0; set parallel_tuple_cost = 0
"""

# Runs a statement for each row of "cases" that passes a condition, and reports those that fail.
_FAILURES = """
    create or replace function failures() returns table (place tid, failure text)
    set enable_seqscan = off set plan_cache_mode = force_generic_plan language plpgsql as $body$
    declare
        chosen int;
    begin
        for place, chosen in select ctid, expression from cases where {condition} loop
            begin
                {statement}
            exception when data_exception or feature_not_supported then
                failure := sqlstate || ' ' || sqlerrm;
                return next;
            end;
        end loop;
    end $body$
"""

_COUNTED = re.compile("actual rows|Removed|Buckets|Heap Blocks")

_MAY_REORDER = re.compile(r"Gather|HashAggregate|MixedAggregate|Async ")

#: `rows` is None after an error, and `error` is otherwise (SQLSTATE, message).
Outcome = namedtuple("Outcome", "rows error notices")


def select(expressions, source):
    return f"select {', '.join(expressions)} from {source}"


def comparisons(left, right):
    return [f"{left} {operator} {right}" for operator in COMPARISONS]


def values(type_name, words):
    """A subquery whose column, v, holds NULL and each of the words, which "|" or spaces divide."""
    items = words.split("|") if "|" in words else words.split()
    rows = "".join(f", ('{item.strip()}')" for item in items)
    return f"(select v::{type_name} from (values (null){rows}) as listed (v))"


def pairs(left, right):
    """A query whose columns, a and b, hold each pair from two of those."""
    return f"select x.v as a, y.v as b from {left} as x, {right} as y"


@contextmanager
def shared_schema(cluster, name, sql):
    """A schema that `sql` fills once, with jit off, for the tests of a module."""
    with cluster.connect(options=f"-c jit=off -c search_path={name}") as session:
        session.execute(f"create schema {name}; {sql}")
        yield
        session.execute(f"drop schema {name} cascade")


def _mentions(spec, word):
    before = " " if "=" in word else r"\("
    return re.search(rf"{before}{re.escape(word)}(?!\w)", spec) is not None


def _assert_same_rows(actual, expected, sql):
    """Names the first value that differs: a diff of thousands of wide rows takes minutes."""
    __tracebackhide__ = True
    if actual == expected:
        return
    assert len(actual) == len(expected), sql
    got, wanted = next(pair for pair in zip(actual, expected, strict=True) if pair[0] != pair[1])
    column = next(i for i in range(len(got)) if got[i] != wanted[i])
    raise AssertionError(
        f"column {column + 1} is {got[column]!r:.200}, and {wanted[column]!r:.200} with jit = off"
        f"\nin the row {wanted!r:.1000}\nof {sql:.3000}"
    )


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
        self, sql, ran=ANY_SITE, *, ordered=False, error=None, handed_back=None, has="", lacks=""
    ):
        """Assert that `sql` gives the same text and notices with jit off and on; return its rows.

        Each run is rolled back, so a statement that writes starts from the same data.

        ran: QUAL or the like, or a tuple of them, where a kernel must have taken rows.
            None asks for no proof.
        ordered: return the rows in the order given, and compare them so whatever the plan.
            Otherwise they are compared sorted only if the plan has workers or can spill groups.
        error: the SQLSTATE that both runs must raise, with the same message. A failed query
            reports no counts, so `ran` then proves only that it has a kernel.
        handed_back: the most rows that those sites may hand back, or (least, most).
        has, lacks: operations, and immediates such as wide=no, that the query's specs must, or
            must not, contain. Spaces divide them.
        """
        __tracebackhide__ = True
        expected = self.outcome(sql, jit=False, ordered=True)
        sqlstate = expected.error[0] if expected.error else None
        assert sqlstate == error, f"with jit = off, the error is {expected.error}: {sql}"
        actual = self.outcome(sql, jit=True, ordered=True)
        assert actual.error == expected.error, sql
        if not ordered and actual.rows != expected.rows and _MAY_REORDER.search(self.plan(sql)):
            _assert_same_rows(sorted(actual.rows, key=repr), sorted(expected.rows, key=repr), sql)
        else:
            _assert_same_rows(actual.rows, expected.rows, sql)
        assert actual.notices == expected.notices, sql

        if ran is None or error:
            assert handed_back is None, "handed_back needs a site and a query that succeeds"
            assert ran is None or self.ir(sql, "spec"), f"no kernel for {sql}"
        else:
            self._assert_ran(sql, ran, handed_back)
        if has or lacks:
            self._assert_spec(sql, has, lacks)
        return actual.rows if ordered or error else sorted(actual.rows, key=repr)

    def check_each(self, expressions, source, *, handed_back=None, has="", lacks="call interpret"):
        """Check each expression on each row of a query, whether it gives a value or an error.

        One kernel holds them all, but a row evaluates only one, so that an expression that hands
        back cannot hide another's wrong answer. Returns the SQLSTATEs that were raised.
        """
        __tracebackhide__ = True
        numbered = list(enumerate(expressions))
        targets = [f"case when expression = {number} then {text} end" for number, text in numbered]
        alone = " ".join(
            f"when {number} then perform {text} from cases where ctid = place;"
            for number, text in numbered
        )
        with self.rolled_back():
            self._set_jit(False)
            self.execute(f"""
                create table cases as select expression, source.*, null::text as expected
                from ({source}) as source, generate_series(0, {len(targets) - 1}) as expression;
                {_FAILURES.format(condition="true", statement=f"case chosen {alone} end case;")};
                create table failed as select * from failures();
                update cases set expected = failure from failed where cases.ctid = place
            """)
            sql = select(["expression", *targets], "cases where expected is null")
            self.check(sql, PROJECTION, ordered=True, handed_back=handed_back, has=has, lacks=lacks)

            together = f"perform expression, {', '.join(targets)} from cases where ctid = place;"
            self.execute(_FAILURES.format(condition="expected is not null", statement=together))
            states = [
                state for (state,) in self.rows("select left(expected, 5) from cases") if state
            ]
            self._set_jit(True)
            before = self.counter("rows")
            self.execute("create table failed_again as select * from failures()")
            assert self.counter("rows") - before >= len(states), "no kernel saw the failing rows"
            self._set_jit(False)
            wrong = self.rows("""
                select cases::text, failure from cases left join failed_again on cases.ctid = place
                where expected is distinct from failure limit 5
            """)
            assert not wrong, numbered
        return set(states)

    def load(self, table, columns, rows):
        """Create a table and copy the rows into it."""
        self.execute(f"create table {table} ({columns})")
        with self.connection.cursor().copy(f"copy {table} from stdin") as copy:
            for row in rows:
                copy.write_row(row)

    def counter(self, name):
        """One of the counters in specjit.stats."""
        with self.rolled_back():
            self.execute("set local jit = off")
            return int(self.value(f"select {name} from specjit.stats"))

    def has_icu(self):
        return self.value("select count(*) from pg_collation where collname = 'und-x-icu'") != "0"

    def require_icu(self):
        if not self.has_icu():
            pytest.skip("the server has no ICU")

    def presorts(self):
        """From 16 on, the planner may put a Sort under a DISTINCT aggregate."""
        return self.value("select current_setting('enable_presorted_aggregate', true)") == "on"

    def plan(self, sql, options="costs off"):
        return "\n".join(line for (line,) in self.rows(f"explain ({options}) {sql}"))

    def counts(self, sql, *, jit):
        """What EXPLAIN ANALYZE counts: rows, loops, a hash join's table and a bitmap's blocks."""
        explain = f"explain (analyze, costs off, timing off, summary off) {sql}"
        lines = [line for (line,) in self.outcome(explain, jit=jit, ordered=True).rows]
        return "\n".join(line for line in lines if _COUNTED.search(line))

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

    def site(self, sql, sites):
        """The query's only row in specjit.explain() at one of these sites."""
        report = self.explain(sql)
        found = [entry for entry in report if entry.site in sites]
        assert len(found) == 1, report
        return found[0]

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
        kernels = [entry for entry in report if entry.kernel not in (None, "library")]
        if ran is not ANY_SITE:
            wanted = ran if isinstance(ran, tuple) else (ran,)
            kernels = [entry for entry in kernels if any(entry.site in sites for sites in wanted)]
            busy = {entry.site for entry in kernels if entry.rows}
            for sites in wanted:
                assert sites & busy, f"no kernel took rows at {sorted(sites)}: {context}"
        assert any(entry.rows for entry in kernels), f"no kernel took rows: {context}"
        if handed_back is not None:
            least, most = handed_back if isinstance(handed_back, tuple) else (0, handed_back)
            assert least <= sum(entry.handed_back for entry in kernels) <= most, context

    def _assert_spec(self, sql, has, lacks):
        __tracebackhide__ = True
        spec = "\n".join(self.ir(sql, "spec"))
        assert spec, f"no kernel for {sql}"
        for operation in has.split():
            assert _mentions(spec, operation), f"{operation} is not in the spec:\n{spec:.3000}"
        for operation in lacks.split():
            assert not _mentions(spec, operation), f"{operation} is in the spec:\n{spec:.3000}"

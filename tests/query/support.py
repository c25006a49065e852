"""Comparing a query with the interpreter, and proving what ran it.

A query that is never compiled gives the interpreter's answer too. So a comparison says little
until the test has also named where a kernel ran, what it held, and how much it left to the server.
"""

import bisect
import re
from collections import namedtuple
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest
from psycopg.pq import DiagnosticField, ExecStatus
from psycopg.rows import namedtuple_row

from harness import Session

# The work that a test wants compiled, and the sites of specjit.explain() that may do it.
# Tests never spell a site's name, so a site that fuses several of these is added only here.
SCAN = frozenset({"scan"})
FUSED = frozenset({"scan+aggregate"})
JOIN = frozenset({"join"})
BUILD = frozenset({"build"})
GROUPING = frozenset({"aggregate"})
FINISH = frozenset({"finish"})
GROUP_TABLE = frozenset({"grouping"})
FORM = frozenset({"form"})
COMPARE = frozenset({"compare"})
SEARCH = frozenset({"search"})
INDEX = frozenset({"index"})
HINT = frozenset({"hint"})
FORESIGHT = frozenset({"foresight"})
PREFETCH = frozenset({"prefetch"})
RECHECK = frozenset({"recheck"})
JSON = frozenset({"json"})
WINDOW = frozenset({"window"})
ARGUMENT = frozenset({"argument"})
QUAL = frozenset({"qual"}) | SCAN | FUSED
PROJECTION = frozenset({"projection"}) | SCAN | JOIN
TRANSITION = frozenset({"transition"}) | FUSED | GROUPING
PRESORT = frozenset({"presort"})
JOIN_QUAL = frozenset({"join qual"}) | JOIN
HASH_CLAUSE = frozenset({"hash clause"}) | JOIN
FINDS_GROUPS = FUSED | GROUPING | PRESORT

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
        detail text;
        hint text;
    begin
        for place, chosen in select ctid, expression from cases where {condition} loop
            begin
                {statement}
            exception when data_exception or feature_not_supported then
                get stacked diagnostics detail = pg_exception_detail, hint = pg_exception_hint;
                failure := concat_ws(' | ', sqlstate, sqlerrm, detail, hint);
                return next;
            end;
        end loop;
    end $body$
"""

_COUNTED = re.compile("actual rows|Removed|Buckets|Heap Blocks")

# In EXPLAIN ANALYZE. A hash join's line has its buckets before its batches, and does not match.
_MAY_REORDER = re.compile(
    r"Workers Launched: [1-9]|->  Async |^ *(Planned Partitions: \d+ +)?Batches: (?!1 )", re.M
)

# Nearly every kernel has some of these, whatever it was made for.
_NOT_WORK = {"kernel", "input", "attributes", "column", "constant"}
_DEFORMS_ONLY = "kind=deform"

_SPEC_HEADING = re.compile(r";.*: (?P<site>[^:]+), kernel (?P<kernel>\S+)\n")
_PART_HEADING = re.compile(r"^;   \w+: .* \(([a-z+]+)\)$", re.M)
_KERNEL_MAPPING = re.compile(r"^(\w+)-(\w+) .*/memfd:specjit_\S*?([0-9a-f]+-[0-9a-f]+) ", re.M)

# A kernel may raise the server's error from another line than the interpreter does.
_DIAGNOSTICS = [field for field in DiagnosticField if not field.name.startswith("SOURCE_")]

#: The rows that were sent before an error, its fields by name, and the C function that raised it.
Failure = namedtuple("Failure", "rows diagnostics notices function")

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


def assert_spec(specs, has, lacks):
    __tracebackhide__ = True
    spec = re.sub(r"(?m)^;.*", "", "\n".join(specs))
    for operation in has.split():
        assert _mentions(spec, operation), f"{operation} is not in the spec:\n{spec:.3000}"
    for operation in lacks.split():
        assert not _mentions(spec, operation), f"{operation} is in the spec:\n{spec:.3000}"


def _working_kernels(found, wanted, has, context):
    """Of the (site, spec) pairs, those at the wanted sites, each of which must have one."""
    __tracebackhide__ = True
    deforming = _DEFORMS_ONLY in has.split()
    working = [(site, spec) for site, spec in found if deforming or _DEFORMS_ONLY not in spec]
    for sites in wanted:
        assert any(site in sites for site, _ in working), f"no kernel at {sorted(sites)}: {context}"
    return [spec for site, spec in working if any(site in sites for sites in wanted)]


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

    def check(self, sql, ran, *, has, handed_back, lacks="", ordered=False, error=None):
        """Compare `sql` with jit = off, prove that kernels did its work, and return its rows.

        ran: QUAL or the like, or a tuple of them, at each of which a kernel must have taken rows.
            One that only deforms counts only if `has` includes kind=deform. A parallel plan is
            compared with its workers, and then counted with the leader running it alone.
        has, lacks: operations, and immediates such as wide=no, that those kernels must, or must
            not, contain. Spaces divide them.
        handed_back: the most rows that those sites may hand back, or (least, most).
        ordered: see compare().
        error: the SQLSTATE that both runs must raise. Either a call from one of those kernels
            raises it, or the failing row is the last that `handed_back` allows. A failed query
            reports only totals, so the count is then of all its sites.
        """
        __tracebackhide__ = True
        wanted = ran if isinstance(ran, tuple) else (ran,)
        bounds = handed_back if isinstance(handed_back, tuple) else (0, handed_back)
        if not wanted or not all(sites and isinstance(sites, frozenset) for sites in wanted):
            raise TypeError("ran must name sites; see check_declined() if nothing is compiled")
        if not {word for word in has.split() if "=" not in word} - _NOT_WORK:
            raise TypeError("has must name an operation that does some of the query's work")
        if not all(isinstance(bound, int) for bound in bounds):
            raise TypeError("handed_back must be a number of rows, or (least, most)")

        if error:
            rows, specs = None, self._kernels_that_failed(sql, error, wanted, has, bounds)
        else:
            rows = self.compare(sql, ordered=ordered)
            specs = self._kernels_that_ran(sql, wanted, has, bounds)
        assert_spec(specs, has, lacks)
        return rows

    def check_declined(self, sql, sites, reason, *, ordered=False):
        """Like check(), where these sites must run no kernel, for a reason that has this text."""
        __tracebackhide__ = True
        rows = self.compare(sql, ordered=ordered)
        self.assert_declined(sql, sites, reason)
        return rows

    def assert_declined(self, sql, sites, reason):
        __tracebackhide__ = True
        report = self.explain(sql)
        found = [entry for entry in report if entry.site in sites]
        assert not any(entry.kernel for entry in found), report
        assert any(reason in entry.reason for entry in found), report

    def check_library(self, sql, sites, *, ordered=False):
        """Like check(), for sites whose fast path is in the library and needs no kernel."""
        __tracebackhide__ = True
        rows = self.compare(sql, ordered=ordered)
        entry = self.site(sql, sites)
        assert entry.kernel == "library" and entry.rows > 0, entry
        return rows

    def compare(self, sql, *, ordered=False, error=None):
        """Assert that `sql` gives the same text and notices with jit off and on; return its rows.

        This proves nothing about kernels. It is for what check() cannot see into, such as EXECUTE,
        and the test must bring its own proof, such as kernels_take_rows().
        Each run is rolled back, so a statement that writes starts from the same data.

        ordered: return the rows in the order given, and compare them so whatever the plan.
            Otherwise they are returned sorted, but compared so only if, with jit = off, workers or
            asynchronous scans ran or a hashed aggregate spilled.
        error: the SQLSTATE that both runs must raise, with the same diagnostics, and after the
            same rows.
        """
        __tracebackhide__ = True
        if error:
            self._assert_fails_alike(sql, self._expected_failure(sql, error))
            return None
        expected = self.outcome(sql, jit=False, ordered=True)
        assert expected.error is None, f"with jit = off, the error is {expected.error}: {sql}"
        actual = self.outcome(sql, jit=True, ordered=True)
        assert actual.error is None, f"the error is {actual.error}: {sql}"
        if not ordered and actual.rows != expected.rows and self._may_reorder(sql):
            _assert_same_rows(sorted(actual.rows, key=repr), sorted(expected.rows, key=repr), sql)
        else:
            _assert_same_rows(actual.rows, expected.rows, sql)
        assert actual.notices == expected.notices, sql
        return actual.rows if ordered else sorted(actual.rows, key=repr)

    def assert_spills_no_sooner(self, sql):
        """At the least work_mem at which `sql` needs no temporary file, it needs none with jit."""

        def fits(kilobytes, jit):
            self.execute(f"set work_mem = {kilobytes}; set temp_file_limit = 0")
            return self.outcome(sql, jit=jit).error is None

        sizes = range(100, 8000, 50)
        least = bisect.bisect_left(sizes, True, key=lambda size: fits(size, False))
        assert least > 0 and fits(sizes[least], True)

    @contextmanager
    def kernels_take_rows(self, least=1):
        """Assert that kernels keep at least this many rows in queries that end in the block."""
        before = self.counter("rows") - self.counter("handed_back")
        yield
        assert self.counter("rows") - self.counter("handed_back") - before >= least

    def check_each(self, expressions, source, *, has, handed_back, lacks="call interpret"):
        """Check each expression on each row of a query, whether it gives a value or an error.

        One kernel holds them all, but a row evaluates only one, so that an expression that hands
        back cannot hide another's wrong answer. `handed_back` is of the rows that give a value.
        Returns the SQLSTATEs that were raised.
        """
        __tracebackhide__ = True
        numbered = list(enumerate(expressions))
        count = len(numbered)
        targets = [f"case when expression = {number} then {text} end" for number, text in numbered]
        alone = " ".join(
            f"when {number} then perform {text} from cases where ctid = place;"
            for number, text in numbered
        )
        each = f"case chosen {alone} end case;"
        with self.rolled_back():
            self._set_jit(False)
            # Rows with a negative number evaluate nothing. They keep hand-backs under half of all.
            self.execute(f"""
                create table cases as select expression, source.*, null::text as expected
                from ({source}) as source, generate_series({-count}, {count - 1}) as expression;
                {_FAILURES.format(condition="expression >= 0", statement=each)};
                create table failed as select * from failures();
                update cases set expected = failure from failed where cases.ctid = place
            """)
            sql = select(["expression", *targets], "cases where expected is null")
            retired = self.counter("retired")
            self.check(sql, PROJECTION, ordered=True, handed_back=handed_back, has=has, lacks=lacks)
            assert self.counter("retired") == retired, "the last rows met no kernel"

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

    def fuses(self):
        """Was the server built with fused multiply-adds, as is usual on AArch64?"""
        sql = "select var_pop(0.1::float8) > 0 from generate_series(1, 3)"
        return self.outcome(sql, jit=False).rows == [("t",)]

    def require_unfused(self):
        if self.fuses():
            pytest.skip("the server has fused multiply-adds")

    def has_icu(self):
        return self.value("select count(*) from pg_collation where collname = 'und-x-icu'") != "0"

    def require_server(self, major):
        if self.cluster.installation.major < major:
            pytest.skip(f"needs PostgreSQL {major}")

    def require_icu(self):
        if not self.has_icu():
            pytest.skip("the server has no ICU")

    def compile_every_site(self):
        """Eager mode spares the sites behind a pipeline, until it has sent them many rows."""
        self.set("specjit.debug_arrival_row", 1)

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

    def pipelines(self, sql):
        """Each pipeline whose kernel took rows, as its parts' names: "heap probe aggregate"."""
        parts = {}
        for entry in self.explain(sql):
            if entry.pipeline and entry.kernel not in (None, "library"):
                parts.setdefault(entry.pipeline, []).append(entry)
        return [
            " ".join(entry.part for entry in entries)
            for entries in parts.values()
            if any(entry.rows for entry in entries)
        ]

    def ir(self, sql, stage="llvm-opt"):
        """The text of each of the query's kernels at a stage: spec, llvm, llvm-opt or asm."""
        return [text for (text,) in self.rows(f"select specjit.ir({self.quote(sql)}, '{stage}')")]

    def _set_jit(self, enabled):
        # A cached plan keeps the JIT flags that it was made with.
        self.execute(f"set local jit = {enabled}; discard plans")

    def _may_reorder(self, sql):
        """Asks of a run with jit = off, so that a spill which only specjit causes is no excuse."""
        with self.rolled_back():
            self._set_jit(False)
            return _MAY_REORDER.search(self.plan(sql, "analyze, costs off, timing off"))

    def _lowered(self, sql):
        """The site, kernel's name and spec of all that can be lowered without running the query."""
        with self.rolled_back():
            headings = [_SPEC_HEADING.match(text) for text in self.ir(sql, "spec")]
        return [
            (site, found["kernel"], found.string)
            for found in headings
            for site in {found["site"], *_PART_HEADING.findall(found.string)}
        ]

    def _kernels_that_ran(self, sql, wanted, has, bounds):
        __tracebackhide__ = True
        with self.rolled_back():
            # The plan stays the same, and the counts do not depend on how workers share the rows.
            self.execute("set local max_parallel_workers = 0")
            report = self.explain(sql)
        context = "\n".join([sql, *map(str, report)])
        named = [entry for entry in report if any(entry.site in sites for sites in wanted)]
        busy = [entry for entry in named if entry.rows and entry.kernel not in (None, "library")]
        specs = {kernel: spec for _, kernel, spec in self._lowered(sql)}
        # Some sites appear only as the query runs. The view is dear, as it reads the whole cache.
        if any(entry.kernel not in specs for entry in busy):
            with self.rolled_back():
                self._set_jit(False)
                specs |= dict(self.rows("select kernel, spec from specjit.kernels"))
        found = [(entry.site, specs[entry.kernel]) for entry in busy]
        working = _working_kernels(found, wanted, has, context)
        assert bounds[0] <= sum(entry.handed_back for entry in named) <= bounds[1], context
        return working

    def _kernels_that_failed(self, sql, sqlstate, wanted, has, bounds):
        __tracebackhide__ = True
        expected = self._expected_failure(sql, sqlstate)
        since = self.cluster.log_position()
        before = self.counter("handed_back"), self.counter("retired")
        with self.rolled_back():
            self.set("backtrace_functions", expected.function)
            self._assert_fails_alike(sql, expected)
        handed_back = self.counter("handed_back") - before[0]
        assert self.counter("retired") == before[1], f"a kernel retired before the error: {sql}"
        assert bounds[0] <= handed_back <= bounds[1], f"{handed_back} handed back: {sql}"

        found = [(site, spec) for site, _, spec in self._lowered(sql)]
        working = _working_kernels(found, wanted, has, sql)
        callers = self._kernels_in_backtrace(self.cluster.log(since))
        raised_in_call = any(_SPEC_HEADING.match(spec)["kernel"] in callers for spec in working)
        assert raised_in_call or handed_back == bounds[1] > 0, (
            f"no kernel met the failing row; {handed_back} handed back: {sql}"
        )
        return working

    def _kernels_in_backtrace(self, log):
        """The C library has no symbol for a kernel's frame, but its code's mapping is named."""
        frames = [int(address, 16) for address in re.findall(r"\[(0x\w+)\]$", log, re.M)]
        mappings = _KERNEL_MAPPING.findall(Path(f"/proc/{self.pid}/maps").read_text())
        return {
            kernel
            for start, end, kernel in mappings
            if any(int(start, 16) <= frame < int(end, 16) for frame in frames)
        }

    def _expected_failure(self, sql, sqlstate):
        __tracebackhide__ = True
        expected = self._failure(sql, jit=False)
        assert expected.diagnostics.get("SQLSTATE") == sqlstate, (
            f"with jit = off, the error is {expected.diagnostics}: {sql}"
        )
        return expected

    def _assert_fails_alike(self, sql, expected):
        __tracebackhide__ = True
        actual = self._failure(sql, jit=True)
        assert actual.diagnostics == expected.diagnostics, sql
        _assert_same_rows(actual.rows, expected.rows, sql)
        assert actual.notices == expected.notices, sql

    def _failure(self, sql, *, jit):
        """Run `sql` in single-row mode, as libpq otherwise drops the rows before an error."""
        self.notices.clear()
        rows, diagnostics, function = [], {}, None
        pgconn = self.connection.pgconn
        with self.rolled_back():
            self._set_jit(jit)
            pgconn.send_query(sql.encode(self.connection.info.encoding))
            pgconn.set_single_row_mode()
            for result in iter(pgconn.get_result, None):
                if result.status == ExecStatus.SINGLE_TUPLE:
                    rows.append([result.get_value(0, column) for column in range(result.nfields)])
                elif result.status == ExecStatus.FATAL_ERROR:
                    diagnostics = {
                        field.name: self._decode(result.error_field(field))
                        for field in _DIAGNOSTICS
                    }
                    function = self._decode(result.error_field(DiagnosticField.SOURCE_FUNCTION))
        return Failure(rows, diagnostics, list(self.notices), function)

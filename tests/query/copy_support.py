"""Comparing a COPY TO with the server's own, and proving that the copy kernel ran it."""

from collections import namedtuple

import psycopg

from support import Database

#: No plan costs this much, so only the copy kernel counts rows.
ALONE = "set local jit_above_cost = 1e30"
STOCK = "set local jit = off"
ADAPTIVE = "set local specjit.mode = adaptive"

FORMATS = ("(format text)", "(format csv)", "(format binary)")

#: `data` is the list of CopyData messages, or a file's bytes. `count` is the command tag's.
Copied = namedtuple("Copied", "data count error notices")

_BYTES = "".join(map(chr, range(1, 128)))
_MOMENTS = [
    *("2000-01-01 00:00:00", "1999-12-31 23:59:59.999999", "2024-02-29 12:34:56.5"),
    *("1969-07-20 20:17:40.00012", "0001-01-01 00:00:00", "0001-12-31 23:59:59 BC"),
    *("9999-12-31 23:59:59.999999", "10000-01-01 00:00:00", "4713-01-02 00:00:00 BC"),
    *("294276-12-30 00:00:00", "2021-07-01 01:00:00.01", "infinity", "-infinity"),
]
_FLOATS = [
    "0",
    "-0",
    "1",
    "-1.5",
    "0.1",
    "100000",
    "1e6",
    "1e15",
    "1e-5",
    "3.4028235e38",
    "1.17549435e-38",
    "NaN",
    "inf",
    "-inf",
]
_STRINGS = [
    *("", " ", "a", "NULL", "null", "\\N", "\\.", ".", "\\", '"', "'", ",", "{}", "a b", "t", "0"),
    *("\t", "\n", "\r\n", "\b\f\v", "\x01", "é€😀", "1234567,", "12345678\\", 'say "so"', _BYTES),
]

#: Edge values of each type that has an encoder, and of a few that have none.
SAMPLES = {
    "bool": ["t", "f"],
    "int2": ["0", "-1", "32767", "-32768"],
    "int4": ["0", "1", "-10", "2147483647", "-2147483648"],
    "int8": ["0", "-1", "9223372036854775807", "-9223372036854775808"],
    "float4": _FLOATS,
    "float8": [*_FLOATS, "-2.2250738585072014e-308", "1.7976931348623157e308", "5e-324"],
    "numeric": [
        *[
            "0",
            "0.000",
            "1",
            "-1",
            "10",
            "999",
            "1000",
            "9999",
            "10000",
            "-0.5",
            "0.0001",
            "0.00001",
            "12345.678900",
            "1e-70",
            "1e300",
        ],
        *("NaN", "Infinity", "-Infinity", "-100000000.00000001", "1234567890" * 150 + ".5"),
    ],
    "date": [*_MOMENTS, "5874897-12-31"],
    "timestamp": _MOMENTS,
    "timestamptz": _MOMENTS,
    "uuid": ["0" * 32, "f" * 32, "0123456789abcdef1032547698badcfe"],
    "text": [*_STRINGS, "x" * 5000, '"\\\n' * 700],
    "varchar": _STRINGS,
    "bpchar": ["", "a  ", " ", "\\.", "null"],
    "bytea": ["", "\\x00", "\\x5c2e", "\\x" + bytes(range(256)).hex() * 5],
    "interval": ["0", "1 year 2 mons -3 days 04:05:06.7"],
    "jsonb": ['{"a": "b\\n"}', "null", "[1, 2]"],
    "box": ["(1,2),(3,4)"],
}


#: Functions that make a value of any bytes, as an old server, another encoding or a cast can.
UNCHECKED = """
    create function raw_text(bytea) returns text immutable strict language internal as 'byteasend';
    create function raw_date(int4) returns date immutable strict language internal as 'int4up';
    create function raw_stamp(int8) returns timestamp immutable strict language internal as 'int8up'
"""


def literals(db, type_name):
    """NULL and the type's samples, as an SQL array."""
    return f"array[null, {', '.join(map(db.quote, SAMPLES[type_name]))}]::{type_name}[]"


def create_samples(db, rows=40):
    """The table "samples", with the columns c_TYPE and a_TYPE, which is an array, of each type."""
    columns = []
    for name, words in SAMPLES.items():
        array, place = f"({literals(db, name)})", f"n % {len(words) + 1} + 1"
        columns.append(f"{array}[{place}] as c_{name}")
        part = f"{array}[{place}:n % 7 + {place} - 1]"
        columns.append(f"case when n % 11 > 0 then {part} end as a_{name}")
    db.execute(f"""
        set jit = off;
        create table samples as select {", ".join(columns)} from generate_series(1, {rows}) n;
        reset jit
    """)


def create_odd_strings(db):
    """The table "odd", whose text, varchar, bpchar and arrays hold zero bytes and invalid UTF-8."""
    strings = [b"\0", b"a\0b", b"\0,", b"NULL\0x", b"\\.\0x", b"\\N\0", b'12345678\0"\n', b"a\t\0"]
    strings += [b"\xc3", b"\xc3,", b"\xe2\\", b'\xf0"', b"\x80\xff", b"x" * 9000 + b"\0y"]
    listed = ", ".join(f"('\\x{text.hex()}'::bytea)" for text in strings)
    db.execute(f"""
        set jit = off;
        {UNCHECKED};
        create table odd as
        select s, s::varchar v, s::bpchar c, array[s, null, s] a, array[s::bpchar] p
        from (values {listed}) listed (b), raw_text(b) s;
        reset jit
    """)


class CopyDatabase(Database):
    """A connection to a cluster that has preloaded the library."""

    def __init__(self, cluster, **conninfo):
        super().__init__(cluster, **conninfo)
        self.path = cluster.directory / "copied"

    def copy(self, source, options="", *, to_file=False, setup="", role=None):
        """Run a COPY and roll it back. Gives a Copied, and the rows that kernels took."""
        self.path.unlink(missing_ok=True)
        self.notices.clear()
        before = self.counter("rows")
        data = count = error = None
        try:
            with self.rolled_back():
                self.execute(f"{setup}; set local role {role or 'none'}")
                cursor = self.connection.cursor()
                if to_file:
                    target = f"'{self.path}'" if to_file is True else to_file
                    cursor.execute(f"copy {source} to {target} {options}")
                else:
                    with cursor.copy(f"copy {source} to stdout {options}") as copy:
                        data = []
                        for message in copy:
                            data.append(bytes(message))  # one by one, as an error may follow
                count = cursor.rowcount
        except psycopg.Error as failure:
            if failure.sqlstate is None or self.connection.closed:
                raise
            report = failure.diag
            error = (
                failure.sqlstate,
                report.message_primary,
                report.message_detail,
                report.message_hint,
            )
            error += (report.statement_position, report.context)
        if self.path.exists():
            data = self.path.read_bytes()
        return Copied(data, count, error, list(self.notices)), self.counter("rows") - before

    def check_copy(self, source, options="", *, ran=True, error=None, to=(False, True), role=None):
        """Assert that a COPY is as with jit = off, to the client and to a file; return the last.

        It runs with the copy kernel alone, with the plan's kernels too, and in adaptive mode, where
        a short query is encoded by the library's loop.

        ran: whether the kernel must take every row, or none; or how many it must take.
        error: the SQLSTATE that every run must raise.
        to: False for the client, True for a file, or what is to follow TO.
        """
        __tracebackhide__ = True
        for to_file in to:
            how = {"to_file": to_file, "role": role}
            expected, _ = self.copy(source, options, setup=STOCK, **how)
            assert (expected.error and expected.error[0]) == error, expected.error
            for setup in (ADAPTIVE, ALONE, ""):
                actual, rows = self.copy(source, options, setup=setup, **how)
                context = f"copy {source:.300} {options}, to_file={to_file}, after {setup!r}"
                assert_same(actual, expected, context)
                if setup == ALONE and not error:
                    assert rows == (expected.count if ran is True else int(ran)), context
        return expected


def assert_same(actual, expected, context):
    """Names the first difference: a diff of all the data takes minutes."""
    __tracebackhide__ = True
    assert actual[1:] == expected[1:], context
    if actual.data == expected.data:
        return
    got, wanted = (b"|".join(d) if isinstance(d, list) else d for d in (actual.data, expected.data))
    assert got is not None and wanted is not None, f"only one run made a file: {context}"
    pairs = enumerate(zip(got, wanted, strict=False))
    at = next((i for i, (a, b) in pairs if a != b), min(len(got), len(wanted)))
    near = slice(max(at - 60, 0), at + 60)
    raise AssertionError(f"byte {at}: {got[near]}, and {wanted[near]} with jit = off: {context}")

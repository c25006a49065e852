"""Inline scalar expressions, at their edges."""

import itertools

import pytest

from support import HASH_CLAUSE, JOIN_QUAL, PROJECTION, QUAL, comparisons, pairs, select, values

pytestmark = pytest.mark.usefixtures("batching")

OUT_OF_RANGE, DIVISION_BY_ZERO = "22003", "22012"
BITS = {"int2": 15, "int4": 31, "int8": 63}
FLOATS = {
    "float4": "0 -0 1 -1.5 0.1 16777216 1e-45 1e-30 3.4028235e38 -3e38 NaN Infinity -Infinity",
    "float8": "0 -0 1 -1.5 0.1 16777217 5e-324 1e-200 1.7976931348623157e308 -1e308 NaN Inf -Inf",
}


def edges(type_name):
    if type_name in FLOATS:
        return values(type_name, FLOATS[type_name])
    limit = 2 ** BITS[type_name]
    root = int(limit**0.5) + 1
    return values(type_name, f"0 1 -1 2 -7 {root} {-root} {limit - 1} {1 - limit} {-limit}")


@pytest.mark.parametrize(("left", "right"), list(itertools.product(BITS, repeat=2)))
def test_integer_operators(db, left, right):
    raised = db.check_each(
        [*(f"a {operator} b" for operator in "+-*/%&|#"), *comparisons("a", "b")],
        pairs(edges(left), edges(right)),
        has="as_int int_datum int_add int_subtract int_multiply int_divide int_modulo int_bitwise"
        " int_compare bool_datum",
        handed_back=0,
    )
    assert raised == {OUT_OF_RANGE, DIVISION_BY_ZERO}


@pytest.mark.parametrize("type_name", BITS)
def test_integer_signs_and_casts(db, type_name):
    near = [sign * 2**bits + step for bits in BITS.values() for sign in (1, -1) for step in (-1, 0)]
    near += [0, -1, 2**24 + 1, 2**53 + 1, 2**60 + 2**36 + 1]
    limit = 2 ** BITS[type_name]
    source = values(type_name, " ".join(str(n) for n in near if -limit <= n < limit))
    casts = [f"v::{target}" for target in (*BITS, *FLOATS, "int4::bool")]
    raised = db.check_each(
        ["-v", "abs(v)", "@ v", "(v > 0)::int", "(v / 2)::int2", "(v + 0::int8)::int4", *casts],
        source,
        has="int_negate int_abs int_cast int_to_float int_to_bool bool_to_int",
        handed_back=0,
    )
    assert raised == {OUT_OF_RANGE}


@pytest.mark.parametrize(("left", "right"), list(itertools.product(FLOATS, repeat=2)))
def test_float_operators(db, left, right):
    raised = db.check_each(
        ["a + b", "a - b", "a * b", "a / b", "a * b + a", "-a", "abs(a)", *comparisons("a", "b")],
        pairs(edges(left), edges(right)),
        has="as_float float_datum float_add float_subtract float_multiply float_divide"
        " float_negate float_abs float_compare",
        handed_back=120,
    )
    assert raised == {OUT_OF_RANGE, DIVISION_BY_ZERO}


def test_float_casts(db):
    words = """0.5 1.5 2.5 -0.5 -2.5 32767.4 32767.5 -32768.5 -32768.6 2147483647.4 2147483647.5
        -2147483648.5 -2147483649 9223372036854774784 9223372036854775808 -9223372036854775808
        -9223372036854777856 3.4028235e38 3.4028236e38 1e-45 1e-46 """
    raised = db.check_each(
        [f"v{via}::{target}" for via in ("", "::float4") for target in (*BITS, *FLOATS)],
        values("float8", words + FLOATS["float8"]),
        has="float_to_int float_cast",
        handed_back=0,
    )
    assert raised == {OUT_OF_RANGE}


def test_three_valued_logic(db):
    truth = values("bool", "t f")
    db.execute(f"create table t as select *, z.v as c from ({pairs(truth, truth)}) p, {truth} z")
    tests = [f"a is {no} {what}" for no in ("", "not") for what in ("true", "false", "unknown")]
    logic = ["a and b and c", "a or b or c", "not a", "a and (b or not c)", "a or null"]
    nulls = ["a is null", "a is distinct from b", "nullif(a, b)", "coalesce(a, b, c)"]
    choices = ["case when a then b when b then c end", "case when a then null else c end"]
    db.check(
        select([*tests, *logic, *nulls, *choices, *comparisons("a", "b")], "t"),
        PROJECTION,
        handed_back=0,
        has="kernel assign column as_bool and or bool_not is_null case coalesce null bool",
        lacks="interpret call",
    )
    db.check(
        "select * from t where (a or b) and c is not false", QUAL, has="require", handed_back=0
    )


@pytest.mark.parametrize(
    ("type_name", "words"),
    [
        ("int2", "-1 0 1"),
        ("float8", "0 -0 1 NaN"),
        ("numeric", "1 1.0 1.00 -2 NaN Infinity"),
        ("numeric(6,2)", "0 1 -2 NaN"),
        ("text", "|a|a |1"),
        ("date", "2000-01-01 infinity"),
    ],
)
def test_null_aware_forms(db, type_name, words):
    source = values(type_name, words)
    db.check_each(
        [
            "a is distinct from b",
            "a is not distinct from b",
            "nullif(a, b)",
            "coalesce(a, b)",
            "coalesce(nullif(a, b), b) = a",
            "case a when b then a else b end",
            "case a when null then 1 when b then 2 when a then 3 end",
        ],
        pairs(source, source),
        has="case coalesce is_null",
        handed_back=54 if "numeric" in type_name else 0,
    )


def test_unreached_errors_are_not_raised(db):
    db.execute("create table t as select i % 5 as a, i from generate_series(1, 50) i")
    guarded = ["case when a <> 0 then i / a end", "a = 0 or i / a > 2", "a <> 0 and i % a = 1"]
    lazy = ["coalesce(i, i / (a - a))", "case a when 0 then 0 else i / a end", "i / nullif(a, 0)"]
    db.check(select(guarded + lazy, "t"), PROJECTION, has="int_divide case coalesce", handed_back=0)
    db.check(
        "select i from t where a + 0 <> 0 and i / a > 2", QUAL, has="int_divide", handed_back=0
    )


def test_the_first_error_is_raised(db):
    overflow, division = "a * 2147483647", "1 / b"
    raised = db.check_each(
        [
            f"{overflow} + {division}",
            f"{division} + {overflow}",
            f"c + {division}",
            f"{overflow} > c and {division} > 0",
            f"c > 0 or {division} > 0",
            f"nullif(c, {division})",
            f"c is distinct from {division}",
            f"({division}) is null",
            f"a in (2, {division})",
            f"case {division} when null then 1 else 2 end",
            f"power(-a::float8, 0.5) + {division}",
            f"{division} + power(-a::float8, 0.5)",
            "c + power(-a::float8, 0.5)",
            "power(-a::float8, 0.5) is null",
            f"c::numeric * ({division})",
        ],
        "select * from (values (2, 0, null::int), (2, 1, 1), (0, 0, 1), (0, 1, 0)) v (a, b, c)",
        has="int_divide int_multiply call",
        lacks="",
        handed_back=0,
    )
    assert raised == {OUT_OF_RANGE, DIVISION_BY_ZERO, "2201F"}


def test_other_ordered_types(db):
    uuids = " ".join(f"{n:032x}" for n in (0, 1, 255, 256, 2**63, 2**64, 2**127, 2**128 - 1))
    sources = {
        "u": values("uuid", uuids),
        "o": values("oid", "0 1 2147483647 2147483648 4294967295"),
        "t": values("time", "00:00 12:00:00.000001 24:00"),
    }
    for name, source in sources.items():
        db.execute(f"create table {name} as {pairs(source, source)}")
    db.check(select(comparisons("a", "b"), "u"), PROJECTION, has="uuid_compare", handed_back=0)
    db.check(
        select([*comparisons("a", "b"), "a::int4 < 0"], "o"),
        PROJECTION,
        has="as_oid",
        handed_back=0,
    )
    db.check(
        select(comparisons("a", "b"), "t"),
        PROJECTION,
        has="int_compare",
        lacks="call",
        handed_back=0,
    )


def test_text_equality_at_every_length_and_position(db):
    db.execute("""
        create table t as
        select a, b, a::bpchar as c, (b || repeat(' ', at % 3))::bpchar as d, b::varchar as e
        from generate_series(0, 140) size, generate_series(0, size + 1) at,
            lateral (select left(repeat('abcdefg', 21), size) as a) x,
            lateral (select case at when 0 then a else overlay(a placing ' ' from at) end as b) y;
        insert into t values ('é', 'é', 'é', 'é ', 'e'), (null, '', null, ' ', null)
    """)
    tests = ["a = b", "a <> b", "c = d", "c <> d", "a = e", "a = ''", "d = 'abc  '", "a = 'abcd'"]
    db.check(select(tests, "t"), PROJECTION, handed_back=0, has="text_equal constant", lacks="call")


def test_toasted_text_equality(db):
    db.execute("""
        create table t (a text, b text, c bpchar, d bpchar);
        alter table t alter b set storage external, alter d set storage external;
        with s (v) as (values ('x'), (repeat('x', 9000)), (repeat('x', 8999) || 'y'),
            (repeat('x', 9000) || ' '), (repeat('x', 900000)))
        insert into t select x.v, y.v, x.v, y.v from s x, s y
    """)
    tests = ["a = b", "c = d", "b <> repeat('x', 9000)", "a in ('x', repeat('x', 9000))"]
    db.check(select(tests, "t"), PROJECTION, handed_back=0, has="text_equal bytes_in_list")


def test_collations(db):
    db.require_icu()
    db.execute("""
        create collation loose (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
        create table t (a text collate loose, b text collate "C", c text collate "POSIX");
        insert into t values ('abc', 'ABC', 'abc'), ('ABC', 'x', 'x'), (null, null, null)
    """)
    loose = ["a = 'Abc'", "a in ('aBc', 'q')", "nullif(a, 'abC')", "b = c collate loose"]
    rows = db.check(
        select(loose, "t"),
        PROJECTION,
        has="call",
        lacks="text_equal bytes_in_list",
        handed_back=0,
        ordered=True,
    )
    assert rows[0] == ("t", "t", None, "t")
    db.check('select a = b collate "und-x-icu" from t', PROJECTION, has="text_equal", handed_back=0)
    db.check("select b = c from t", PROJECTION, has="call", handed_back=0, error="42P22")


@pytest.mark.parametrize("size", [1, 2, 3, 5, 8, 9, 300])
def test_in_lists(db, size):
    shapes = {
        "int2": "({} - 3)",
        "int8": "(({} - 3) * 4294967296)",
        "float4": "(({} - 3) / 10.0)",
        "numeric": "(({} - 3) * 0.25)",
        "text": "repeat('é', {})",
        "bpchar": "({0} || repeat(' ', {0} % 3))",
        "uuid": "md5({}::text)",
    }
    columns = [f"{shape.format('i')}::{name} as c_{name}" for name, shape in shapes.items()]
    db.execute(f"create table t as {select(columns, 'generate_series(0, 400) i')}")
    db.execute("insert into t default values")
    tests = []
    for name, shape in shapes.items():
        members = db.value(
            f"select array_agg({shape.format('i')}::{name}) from generate_series(0, {size - 1}) i"
        )
        for array in (members, members[:-1] + ",NULL}"):
            tests += [f"c_{name} {test} ('{array}'::{name}[])" for test in ("= any", "<> all")]
    db.check(
        select(tests, "t"),
        PROJECTION,
        handed_back=0,
        has="int_in_list float_in_list bytes_in_list packed_in_list",
        lacks="interpret",
    )


def test_odd_lists(db):
    floats, numerics = edges("float8"), values("numeric", "0 1 1.00 NaN Infinity -Infinity 1e50")
    db.execute(f"""
        create table t as select f.v as f, n.v as n, i.v as i
        from {floats} f, {numerics} n, {edges("int4")} i
    """)
    tests = [
        "f in ('NaN', '-0')",
        "f in ('NaN', 0, 'Infinity', 2, 3, 4, 5, 6, 7, 8)",
        "n in (1.0, 'NaN', '-Infinity', 1e50)",
        "i in (4294967297, -1, -1)",
        "i = any ('{}')",
        "i <> all ('{}')",
        "i = any ('{NULL}')",
        "i = any (null::int[])",
        "i = any ('{{1,2},{-7,NULL}}')",
        "i <> any ('{1,2}')",
        "i = all ('{1,1}')",
        "i < any ('{0,2}')",
        "f = any (array[i, 1, null])",
    ]
    db.check(
        select(tests, "t"),
        PROJECTION,
        has="float_in_list int_in_list packed_in_list",
        handed_back=0,
    )


def test_executor_parameters_change_on_rescan(db):
    db.execute("create table t as select nullif(i, 7) as i from generate_series(1, 40) i")
    db.check(
        "select i, (select count(*) from t where t.i + 1 < o.i) from t o",
        QUAL,
        has="parameter",
        handed_back=0,
    )
    db.check(
        "select i from t where i * 2 > (select avg(i) from t)", QUAL, has="parameter", handed_back=1
    )
    # The subquery would fail, but no row needs it.
    db.check(
        "select i from t where i < 0 and i + 0 > (select 1 / (min(i) - 1) from t)",
        QUAL,
        has="parameter",
        handed_back=0,
    )


@pytest.mark.parametrize("method", ["hashjoin", "mergejoin", "nestloop"])
def test_join_quals(db, method):
    db.execute(f"""
        create table t as select nullif(i % 9, 0) as k, i, i / 4.0 as n
        from generate_series(1, 90) i;
        set enable_hashjoin = off; set enable_mergejoin = off; set enable_nestloop = off;
        set enable_{method} = on
    """)
    db.check(
        "select a.i - b.i, b.n from t a left join t b on a.k = b.k and a.i + 3 < b.n * 4",
        (JOIN_QUAL, PROJECTION, HASH_CLAUSE) if method == "hashjoin" else (JOIN_QUAL, PROJECTION),
        has="fixed_compare int_subtract",
        handed_back=0,
    )


ORDERED = {
    "bool": "f t",
    "oid": "0 1 2147483647 2147483648 4294967295",
    "time": "00:00 12:00:00.000001 24:00",
    "uuid": " ".join(f"{n:032x}" for n in (0, 1, 255, 256, 2**63, 2**64, 2**127, 2**128 - 1)),
    "numeric": "-Infinity -1 -0.5 -1e-38 0 0.000 1e-70 1e-38 0.5 1 10000 1e300 Infinity NaN",
}
COMPARED = {"uuid": "uuid_compare", "numeric": "packed_compare"}


@pytest.mark.parametrize("type_name", ORDERED)
def test_which_of_each_pair_is_less(db, type_name):
    """Each row says which it is, as any order, right or wrong, gives the same set of answers."""
    source = values(type_name, ORDERED[type_name])
    db.execute(f"create table t as select x.v as a, y.v as b from {source} x, {source} y")
    db.check(
        select(["a", "b", *comparisons("a", "b")], "t"),
        PROJECTION,
        has=COMPARED.get(type_name, "int_compare"),
        lacks="call interpret",
        handed_back=0,
    )

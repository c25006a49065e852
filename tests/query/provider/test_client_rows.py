"""A SELECT's rows reach the client in the server's own messages, byte for byte."""

import pytest

from client_support import SERVERS_ROWS, Wire, create_many_samples
from copy_support import UNCHECKED, create_odd_strings

ROWS = 60
SAMPLES = "table samples"
SERIES = "from generate_series(1, 30) n"

#: None is the simple protocol. The others are repeated to give each column a format.
FORMATS = {"simple": None, "text": [0], "binary": [1], "mixed": [0, 1, 1], "reversed": [1, 0, 0]}
each_format = pytest.mark.parametrize("formats", FORMATS.values(), ids=FORMATS)
both_formats = pytest.mark.parametrize("formats", [[0], [1]], ids=["text", "binary"])


@pytest.fixture(scope="module")
def samples(shared_cluster):
    yield from create_many_samples(shared_cluster, "client_rows", ROWS)


@pytest.fixture
def wire(db, samples):
    with Wire(db.cluster, search_path=f"{db.schema},{samples}") as connected:
        yield connected


@each_format
def test_every_type(wire, formats):
    wire.check(SAMPLES, formats, written=[ROWS - SERVERS_ROWS])


@pytest.mark.parametrize(
    ("limit", "written"), [(1, []), (15, []), (16, [8, 8, 8, 4]), (20, [12] * 3), (61, [52])]
)
def test_a_portal_that_is_fetched_in_parts(wire, limit, written):
    wire.check(SAMPLES, [0, 1, 1], limit=limit, written=written)


@pytest.mark.parametrize(("rows", "written"), [(0, []), (1, []), (15, []), (16, [8])])
def test_short_results(wire, rows, written):
    wire.check(f"{SAMPLES} limit {rows}", written=written)


@pytest.mark.parametrize(("rows", "written"), [(64, []), (65, [1])])
def test_more_rows_than_the_planner_expects(wire, rows, written):
    wire.check(f"select n from generate_series(1, {rows}) n where n + 0 = n", written=written)


@pytest.mark.parametrize("zone", ["America/New_York", "Africa/Monrovia", "Asia/Kolkata"])
def test_offsets_that_have_seconds(wire, zone):
    wire.execute(f"set timezone = '{zone}'")
    wire.check("select c_timestamptz, a_timestamptz from samples", written=[ROWS - SERVERS_ROWS])


@pytest.mark.parametrize(
    "setting", ["specjit.enable_copy = off", "jit_expressions = off", "jit_above_cost = 1e9"]
)
def test_settings_that_leave_it_to_the_server(wire, setting):
    wire.execute(f"set {setting}")
    wire.check(SAMPLES, written=[])


def test_rows_that_gain_nothing(wire):
    wire.check("select c_box, c_interval from samples", written=[])
    wire.check("select from samples", written=[])


@both_formats
def test_settings_that_change_between_rows(wire, formats):
    sql = f"""
        select 1 / 3::float8, timestamptz '2020-01-02 03:04', '\\x00ff'::bytea, chr(233),
            array[chr(233)],
            set_config('extra_float_digits', (n % 3 - 1)::text, true),
            set_config('timezone', (n % 20 - 5)::text, true),
            set_config('datestyle', (array['ISO', 'German'])[n % 2 + 1], true),
            set_config('bytea_output', (array['hex', 'escape'])[n % 2 + 1], true),
            set_config('client_encoding', (array['utf8', 'latin1', 'sql_ascii'])[n % 3 + 1], true)
        {SERIES}"""
    wire.check(sql, formats, written=[22])


@both_formats
def test_settings_that_change_between_fetches(wire, formats):
    between = [
        "set local timezone = 'Asia/Kathmandu'; set local client_encoding = gb18030",
        "set local datestyle = 'SQL'; set local extra_float_digits = 0",
        "set local specjit.enable_copy = off",
    ]
    wire.check(SAMPLES, formats, limit=16, between=between, written=[8, 8, 8])


@both_formats
def test_text_that_cannot_be_converted(wire, formats):
    wire.execute("set client_encoding = latin1")
    sql = f"select n, chr(case when n = 20 then 8364 else 200 + n end) {SERIES}"
    assert wire.check(sql, formats, error="22P05") == 19


@both_formats
def test_zero_bytes_and_invalid_characters(db, wire, formats):
    create_odd_strings(db)
    wire.check("table odd union all table odd", formats, written=[20])


def test_a_database_without_an_encoding(db):
    """Its text is not converted for a client that has an encoding, but it is checked."""
    db.execute("create database bare encoding 'SQL_ASCII' locale 'C' template template0")
    with Wire(db.cluster, database="bare", client_encoding="UTF8") as wire:
        sql = f"select n, case when n = 20 then chr(200) else 'a' end {SERIES}"
        for formats in ([0], [1]):
            assert wire.check(sql, formats, error="22021") == 19
    db.execute("drop database bare with (force)")


@each_format
def test_domains_users_types_and_toasted_values(db, wire, formats):
    db.execute(f"""
        create domain positive as int check (value > 0);
        create domain words as text[];
        create type mood as enum ('sad', 'so so');
        create type pair as (a int, b text);
        create table t (p positive, ps positive[], w words, m mood, r pair, packed text, far text,
                        b bytea, big numeric, a int[]);
        alter table t alter far set storage external, alter b set storage external;
        insert into t select n, array[n], array['a b', null], 'so so', (n, 'x,y')::pair,
            repeat('ab', 3000 * n), repeat(md5(n::text), 200), repeat('\\001', 5000)::bytea,
            repeat('7', 9000)::numeric, array_fill(n, array[2000], array[n % 2]) {SERIES}
    """)
    wire.check("select *, row(p, m), null, m::name, '(0,1)'::tid from t", formats, written=[22])


def test_a_send_function_that_raises_notices_and_changes_the_encoding(db, wire):
    db.execute("""
        create type loud;
        create function loud_in(cstring) returns loud strict language internal as 'int4in';
        create function loud_out(loud) returns cstring strict language internal as 'int4out';
        create type loud (input = loud_in, output = loud_out, like = int4);
        create cast (int as loud) without function;
        create cast (loud as int) without function;
        create function loud_send(v loud) returns bytea stable language plpgsql as $$ begin
            raise notice 'sending %', v;
            perform set_config('client_encoding', (array['utf8', 'latin1'])[v::int % 2 + 1], true);
            return int4send(100 / (40 - v::int));
        end $$;
        alter type loud set (send = loud_send)
    """)
    wire.check(f"select chr(233), n::loud, chr(233), chr(233) {SERIES}", [0, 1], written=[22])
    assert wire.check(f"select n, (n + 20)::loud {SERIES}", [1], error="22012") == 19


def test_a_type_that_is_dropped_during_the_first_rows(db, wire):
    db.execute("""
        create domain brief as int;
        create function drop_at(n int) returns int language plpgsql as $$ begin
            if n = 3 then drop domain brief; end if;
            return n;
        end $$
    """)
    wire.check(f"select drop_at(n), n::brief {SERIES}", written=[])


def test_errors(db, wire):
    db.execute(UNCHECKED)
    acl = "makeaclitem(10, 10, 'select', false)"
    assert wire.check(f"select n, {acl} {SERIES}", [1], error="42883") == 0
    late = f"select n, case when n = 20 then array[{acl}] end {SERIES}"
    assert wire.check(late, [1], error="42883") == 19
    assert wire.check(f"select n {SERIES}", [2], error="22023") == 0
    assert (
        wire.check(f"select 1 / (30 - n) {SERIES}", [1], limit=16, written=[8], error="22012") == 29
    )
    stamp = f"raw_stamp(case when n = 20 then {1 - 2**63} else n end)"
    assert wire.check(f"select n, {stamp} {SERIES}", error="22008") == 19
    wire.check(SAMPLES, written=[ROWS - SERVERS_ROWS])


@both_formats
def test_plans_whose_rows_come_in_several_slots(db, wire, formats):
    db.execute(f"""
        create table parted (n int, s varchar) partition by list ((n % 2));
        create table even partition of parted for values in (0);
        create table odd (s varchar, n int);
        alter table parted attach partition odd for values in (1);
        insert into parted select n, n {SERIES};
        create index on parted (n);
        analyze parted
    """)
    wire.check("select s from parted order by -n", formats, written=[22])
    wire.execute("set enable_sort = off")
    wire.check("table parted order by n", formats, written=[22])
    wire.execute("""
        set max_parallel_workers_per_gather = 1; set min_parallel_table_scan_size = 0;
        set parallel_setup_cost = 0; set parallel_tuple_cost = 0; reset enable_sort
    """)
    wire.check("table parted order by s", formats, written=[22])


def test_a_scroll_cursor(wire):
    """FETCH stores its rows before the server sends them, but a client can also run the portal."""

    def scroll():
        return [
            *wire.query(f"declare c scroll cursor for {SAMPLES}"),
            *wire.fetch("c", 25),
            *wire.query("fetch backward 20 c"),
            *wire.fetch("c", 0),
            *wire.fetch("c", 0),
            *wire.query("fetch absolute 3 c"),
        ]

    wire.compare(scroll, written=[17, 47])


def test_only_the_portals_own_query_is_written(db, wire):
    db.execute(f"""
        create table t (n int);
        create function inner_rows() returns int8 language plpgsql as $$
            declare total int8 = 0; r record;
            begin for r in select n {SERIES} loop total = total + r.n; end loop; return total; end
        $$
    """)
    wire.check(f"select inner_rows() {SERIES}", [1], written=[22])
    wire.check(f"insert into t select n {SERIES} returning n", [1], written=[])
    wire.execute(f"prepare p as select n {SERIES}")
    wire.check("execute p", [1], written=[])


def test_memory_grows_with_neither_rows_nor_fetches(db, wire):
    db.execute("""
        create function held() returns int8 set jit = off language sql as $$
            select sum(total_bytes)::int8 from pg_backend_memory_contexts
            where name ~ 'ExecutorState|specjit client' $$
    """)
    sql = """select repeat('x', 500)::name, array[n], n * interval '1 day',
        case when n in (1000, 9000) then held() end from generate_series(1, 9000) n"""
    wire.execute("begin; set local client_min_messages = debug1")
    for limit in (0, 50):
        messages = wire.extended(sql, [1], limit)
        rows = [body for kind, body in messages if kind == b"D"]
        early, late = (int.from_bytes(rows[n - 1][-8:], "big") for n in (1000, 9000))
        assert late - early < 50_000
        assert any(b"specjit wrote" in body for kind, body in messages if kind == b"N")

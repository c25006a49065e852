"""COPY TO writes the server's bytes for every type, option and setting."""

import pytest

from copy_support import FORMATS, UNCHECKED, CopyDatabase, create_odd_strings, create_samples

SAMPLES = "(table samples)"
MOMENTS = "(select c_date, c_timestamp, c_timestamptz, a_date, a_timestamptz from samples)"
PLAIN = "(select c_bool, c_int4, c_float8, c_numeric, c_uuid, c_timestamptz, c_text from samples)"


@pytest.fixture
def db(copier):
    create_samples(copier)
    return copier


def assert_kernel(db, has):
    specs = [spec for (spec,) in db.rows("select spec from specjit.kernels where kind = 'copy'")]
    assert any(all(word in spec for word in has.split()) for spec in specs), specs


@pytest.mark.parametrize("options", FORMATS)
def test_every_type(db, options):
    db.execute("select specjit.reset_cache()")
    db.check_copy("samples", options)
    db.check_copy(SAMPLES, options)
    assert_kernel(db, has="field as=bool as=float4 as=numeric as=uuid as=array as=server")


@pytest.mark.parametrize(
    "options",
    [
        *(f"delimiter '{delimiter}'" for delimiter in "|-: E"),
        "delimiter e'\\x01', null ''",
        "null 't', header",
        f"null '{'long' * 400}'",
        *(f"format csv, delimiter '{delimiter}'" for delimiter in "0.t\\"),
        *(f"format csv, null '{null}'" for null in ("t", "0", "NaN", "-infinity", "\\N")),
        *(f"format csv, quote '{quote}'" for quote in ("1", "-", "''")),
        "format csv, escape '\\', header",
        "format csv, escape '0', force_quote *",
        "format csv, force_quote (c_text, c_int4)",
    ],
    ids=lambda options: options[:40],
)
def test_options(db, options):
    db.check_copy(PLAIN, f"({options})")


@pytest.mark.parametrize("options", FORMATS[:2])
def test_a_lone_end_marker(db, options):
    db.check_copy("samples (c_text)", options)


@pytest.mark.parametrize("style", ["ISO", "SQL, DMY", "Postgres", "German"])
def test_date_styles_and_zones(db, style):
    db.set("datestyle", style)
    for zone in ("UTC", "Etc/GMT+12", "<+0545>-05:45", "X0:30", "X100", "Asia/Tokyo"):
        db.set("timezone", zone)
        db.check_copy(MOMENTS, to=[False])
    db.check_copy(MOMENTS, "(format csv, delimiter '/')")


@pytest.mark.parametrize("options", FORMATS[:2])
def test_a_zone_whose_name_needs_escaping(db, options):
    db.execute("set datestyle = 'SQL'; set timezone = '<a,\"\\b>5'")
    db.check_copy(MOMENTS, options)


@pytest.mark.parametrize(
    "setting",
    [
        *(f"extra_float_digits = {digits}" for digits in (-15, 0, 3)),
        "bytea_output = escape",
        "intervalstyle = iso_8601",
        "jit_tuple_deforming = off",
    ],
)
def test_settings(db, setting):
    db.execute(f"set {setting}")
    db.check_copy(SAMPLES)


def test_a_setting_that_changes_between_rows(copier):
    copier.check_copy("""(
        select 1 / 3::float8, timestamptz '2020-01-02 03:04', '\\x00ff'::bytea,
            set_config('extra_float_digits', (n % 3 - 1)::text, true),
            set_config('timezone', (n - 5)::text, true),
            set_config('datestyle', (array['ISO', 'German'])[n % 2 + 1], true),
            set_config('bytea_output', (array['hex', 'escape'])[n % 2 + 1], true)
        from generate_series(1, 12) n)""")


def test_encodings(copier):
    copier.execute(
        "create table t as select 'é\\' || n as s, array['ü'] a from generate_series(1, 5) n"
    )
    copier.check_copy("t", "(encoding 'latin1')", ran=False)
    copier.set("client_encoding", "latin1")
    copier.check_copy("t", ran=False)
    copier.check_copy("t", "(encoding 'utf8')")
    copier.check_copy("t", "(format binary)")
    copier.execute("insert into t values (chr(8364))")
    for options in FORMATS:
        copier.check_copy("t", options, error="22P05")


@pytest.mark.parametrize("form", ["text", "csv", "csv, quote '|'"])
def test_an_encoding_with_ascii_bytes_inside_its_characters(copier, form):
    """In Shift JIS, the second byte of 表 is a backslash, and that of ポ is a bar."""
    copier.execute(r"""
        create table t as select n as "表", s, array[s] a
        from unnest(array['表', 'ポ|表\', e'表\t"ポ', '無', null]) with ordinality u (s, n)
    """)
    options = f"(format {form}, encoding 'sjis', header, null '無')"
    assert "表".encode("sjis") in copier.check_copy("t", options, ran=False).data


def test_a_client_encoding_that_changes_as_the_query_is_planned(copier):
    copier.execute("""
        create function latin() returns text immutable language plpgsql
        as $$ begin return set_config('client_encoding', 'latin1', true); end $$
    """)
    copied = copier.check_copy("(select latin(), chr(233))", ran=False)
    assert copied.data == b"LATIN1\t\xe9\n"


@pytest.mark.parametrize("options", [*FORMATS, "(format csv, null 'a')"])
def test_zero_bytes_and_invalid_characters(copier, options):
    create_odd_strings(copier)
    data = copier.check_copy("odd", options).data
    assert (b"a\0b" in data) == (b"\0" in data) == ("binary" in options)
    copier.check_copy("odd (s)", options)
    copier.set("client_encoding", "latin1")
    copier.check_copy("odd", options, error="22021")


def test_a_database_without_an_encoding(copier):
    """Its text is not converted for a client that has an encoding, but it is checked."""
    copier.execute("create database unencoded encoding 'SQL_ASCII' locale 'C' template template0")
    with CopyDatabase(copier.cluster, dbname="unencoded", client_encoding="UTF8") as db:
        db.execute("create extension specjit")
        create_odd_strings(db)
        for options in FORMATS:
            db.check_copy("odd", options, error="22021")
        db.check_copy("odd", "(encoding 'sql_ascii')")
        db.check_copy(
            "odd", r"(format csv, encoding 'sql_ascii', delimiter e'\xc3', quote e'\xff')"
        )
        assert db.check_copy("(select 'é')", ran=False).data == "é\n".encode()
    copier.execute("drop database unencoded with (force)")


@pytest.mark.parametrize("options", FORMATS[::2])
def test_stored_dates_that_are_out_of_range(copier, options):
    copier.execute(UNCHECKED)
    dates = "unnest('{-2147483647, -2451546, 2147483646}'::int4[]) n"
    copier.check_copy(f"(select raw_date(n), array[raw_date(n)] from {dates})", options)
    for number in (-(2**63) + 1, 2**63 - 2):
        stamp = f"raw_stamp({number})"
        error = "22008" if number < 0 and "text" in options else None
        copier.check_copy(f"(values (null, array[{stamp}]))", options, error=error)
        copier.check_copy(f"(values (null), ({stamp}))", options, error=error)


@pytest.mark.parametrize("options", FORMATS)
def test_unusual_arrays_and_domains(copier, options):
    copier.execute("""
        create domain positive as int check (value > 0);
        create domain list as text[];
        create table t (i int[], s list, p positive[], d positive, v int2vector);
        insert into t select i::int[], i::list, i::positive[], 1, '1 2'
        from unnest(array['{1}', '{}', '{null}', '{1,null,2}', '{{1,2},{null,4}}', '[0:1]={1,2}',
                          '[-5:-5][2:3]={{1,2}}', '{1,2,3,4,5,6,7,8,null,10}', null]) i;
        insert into t (i) values ('{null,1}');
        insert into t (i) select array_fill(7, '{300, 300}');
        update t set i[1] = 7 where i = '{null,1}';
        insert into t (i, s) select array_agg(n), array_agg(md5(n::text))
        from generate_series(1, 5000) n;
        create function expanded(a int[]) returns int[] language plpgsql
        as 'begin a := a || 0; return a; end'
    """)
    copier.check_copy("t", options)
    copier.check_copy("(select expanded(i) from t where array_ndims(i) = 1)", options)


@pytest.mark.parametrize("options", FORMATS)
def test_fields_that_end_at_every_place_near_the_buffers_end(copier, options):
    source = """(
        select repeat('x', n), repeat('"', n % 5), array[repeat('\\', n % 3), null], -1e-9, n::int8
        from generate_series(900, 2300) n)"""
    copier.check_copy(source, options, to=[True])

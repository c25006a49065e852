"""COPY TO writes the server's bytes for every type, option and setting."""

import pytest

from copy_support import FORMATS, create_samples

# As a query, so that adaptive mode takes it though it is small.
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

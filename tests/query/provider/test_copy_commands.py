"""COPY TO keeps the server's rows, order, refusals, locks and progress reports."""

import stat
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from copy_support import ADAPTIVE, ALONE, FORMATS, STOCK, CopyDatabase, assert_same, create_samples
from support import PARALLEL


@pytest.fixture
def db(copier):
    copier.execute("""
        create table t (i int primary key, s text, n numeric);
        insert into t select 21 - n, 'row ' || n, n / 4.0 from generate_series(1, 20) n
    """)
    return copier


@pytest.fixture
def role(db):
    """A role that may write files, and has no privilege on the table."""
    db.execute(f"create role {db.schema} in role pg_write_server_files")
    return db.schema


@pytest.mark.parametrize("options", [*FORMATS, "(format csv, header, force_quote (s))"])
def test_dropped_generated_added_and_inherited_columns(db, options):
    db.execute("""
        alter table t add g int generated always as (i * 2) stored, drop n;
        alter table t add "Odd, ""name" text default 'missing';
        alter table t add t int;
        create table child () inherits (t);
        insert into child (i, s) values (100, 'child'), (101, 'child');
        delete from only t where i % 5 = 0
    """)
    assert db.check_copy("t", options).count == 16
    db.check_copy("t (s, t, i)", options)


@pytest.mark.parametrize("rows", [0, 1])
@pytest.mark.parametrize("options", ["(header)", "(format binary)"])
def test_the_header_with_no_row_or_one(db, rows, options):
    db.execute(f"delete from t where i > {rows}")
    assert db.check_copy("t", options).count == rows
    assert db.check_copy("(table t)", options).count == rows


@pytest.mark.parametrize("options", [*FORMATS, "(header)"])
def test_a_query_without_columns(db, options):
    assert db.check_copy("(select from t)", options, ran=False).count == 20


@pytest.mark.parametrize("options", FORMATS)
def test_the_message_that_starts_the_stream(db, options):
    with db.connection.cursor().copy(f"copy t to stdout {options}") as copy:
        result = copy.cursor.pgresult
        formats = [result.binary_tuples, *map(result.fformat, range(result.nfields))]
        list(copy)
    assert formats == ["binary" in options] * 4


def create_wide_table(db, count):
    columns = ", ".join(f"(n + {i})::int2 as c{i}" for i in range(count))
    db.execute(f"set jit = off; create table wide as select {columns} from generate_series(1, 3) n")
    db.execute("reset jit")


@pytest.mark.parametrize(("count", "ran"), [(0, False), (100, True), (1600, False)])
def test_numbers_of_columns(db, count, ran):
    create_wide_table(db, count)
    db.check_copy("wide", ran=ran)


def test_more_columns_than_a_kernel_deforms(db):
    """The scan's pipeline gives way to one that takes slots, which starts at the second row."""
    create_wide_table(db, 110)
    db.check_copy("wide", ran=2)


def test_a_table_is_copied_in_the_order_of_its_pages(db):
    db.execute("vacuum analyze t")
    db.execute(f"set enable_seqscan = off; {PARALLEL}")
    assert db.check_copy("t (i)").data.split()[0] == b"20"


@pytest.mark.parametrize(
    "query",
    [
        "select s from t order by n desc",
        "select * from t order by s",
        "select i % 3, sum(n), array_agg(s) from t group by 1",
        "select * from t union all select 1, 'a', 2",
        "select t, null, 'unknown' from t",
        "update t set n = n + 1 returning n, s",
        "select * from parted",
    ],
)
def test_queries(db, query):
    db.execute("""
        create table parted (i int, s text) partition by range (i);
        create table low partition of parted for values from (0) to (10);
        create table high (gone int8, s text, i int);
        alter table high drop gone;
        alter table parted attach partition high default;
        insert into parted select i, s from t
    """)
    db.check_copy(f"({query})")


def test_a_parallel_query(db):
    db.execute(PARALLEL)
    query = "select * from t order by n"
    assert "Gather" in db.plan(query)
    db.check_copy(f"({query})")


@pytest.mark.parametrize(
    "setting", ["jit", "jit_expressions", "specjit.enable_copy", "jit_above_cost"]
)
def test_switches(db, setting):
    off = f"{ALONE}; set local {setting} = {-1 if setting == 'jit_above_cost' else 'off'}"
    assert db.copy("t", setup=ALONE)[1] == 20
    assert db.copy("t", setup=off)[1] == 0


def test_the_library_must_be_preloaded(cluster):
    with CopyDatabase(cluster) as db:
        db.check_copy("(select generate_series(1, 5))", ran=False)


def reasons(db, source, **how):
    """What a user is told of a COPY that is left to the server."""
    copied, _ = db.copy(source, setup="set local client_min_messages = debug1", **how)
    return [note.partition("server: ")[2] for note in copied.notices if "this COPY" in note]


@pytest.mark.parametrize("first", [True, False])
def test_no_other_utility_hook_is_skipped(new_cluster, first):
    libraries = "specjit, pg_stat_statements" if first else "pg_stat_statements, specjit"
    with CopyDatabase(new_cluster({"shared_preload_libraries": libraries})) as db:
        db.execute("create table t as select generate_series(1, 5) i")
        for source in ("t", "(select i from t)"):
            db.check_copy(source, ran=first)
            assert ["utility hook" in text for text in reasons(db, source)] == [True] * (not first)


def test_a_user_can_see_why_the_server_ran_it(db, role):
    db.execute(f"grant select on t to {role}; alter table t enable row level security")
    assert reasons(db, "t") == []
    assert reasons(db, "t", role=role) == ["the table has row security"]
    assert reasons(db, "t", to_file=f"program 'cat > {db.path}'") == ["it writes to a program"]


def test_a_table_whose_name_changes_its_meaning_once_it_is_locked(db):
    """A lock on pg_attribute stops the COPY as it reads the definition of its table."""
    live, stage = f"{db.schema}_live", f"{db.schema}_stage"
    db.set("jit_above_cost", "1e30")
    db.copy_out(f"copy {db.schema}.t to stdout")
    before = db.counter("rows")
    with ThreadPoolExecutor(1) as pool, db.another() as other:
        other.execute(f"""
            set jit = off;
            create schema {live}; create table {live}.t as select 1 a, 'old' b;
            create schema {stage}; create table {stage}.t as select 2 a, 'new' b, 3 c
        """)
        stopped = f"""
            select count(*) from pg_locks where pid = {db.pid}
            and (not granted or relation = '{live}.t'::regclass)
        """
        other.execute("begin; lock pg_attribute")
        copied = pool.submit(db.copy_out, f"copy {live}.t to stdout")
        db.cluster.wait_until(lambda: other.value(stopped) == "2", "a COPY that has its table")
        other.execute(f"alter schema {live} rename to {live}_old")
        other.execute(f"alter schema {stage} rename to {live}; commit")
        assert copied.result() == b"1\told\n"
    assert db.counter("rows") - before == 1
    assert db.copy_out(f"copy {live}.t to stdout") == b"2\tnew\t3\n"


def test_a_program_is_the_servers(db):
    assert db.check_copy("t", to=[f"program 'cat > {db.path}'"], ran=False).data


@pytest.mark.parametrize(
    ("source", "options", "error"),
    [
        ("absent", "", "42P01"),
        ("t (absent)", "", "42703"),
        ("t (ctid)", "", "42703"),
        ("t (i, i)", "", "42701"),
        ("t (g)", "", "42P10"),
        ("t (i)", "(format csv, force_quote (s))", "42P10"),
        ("t", "(format csv, force_quote (absent))", "42703"),
        ("t", "(format unknown)", "22023"),
        ("t", "where i > 1", "42601"),
        ("viewed", "", "42809"),
        ("counter", "", "42809"),
        ("t_pkey", "", "42809"),
        ("(select 'postgres=r/postgres'::aclitem from t)", "(format binary)", "42883"),
        ("(select 1 / (i - 5) from t)", "", "22012"),
        ("(select absent from t)", "", "42703"),
        ("(select absent from t)", "(format unknown)", "22023"),
        ("(table t)", "(format csv, force_quote (absent))", "42703"),
        ("(select * into other from t)", "", "0A000"),
        ("(delete from t)", "", "0A000"),
        ("(insert into ruled values (1) returning i)", "", "0A000"),
        ("(delete from ruled)", "", "0A000"),
    ],
)
def test_errors(db, source, options, error):
    db.execute("""
        alter table t add g int generated always as (i) stored;
        create view viewed as table t;
        create sequence counter;
        create table ruled (i int);
        create rule twice as on insert to ruled do also delete from t;
        create rule never as on delete to ruled do instead nothing
    """)
    db.check_copy(source, options, error=error)


def test_what_only_a_later_server_can_copy(db):
    """From 19 it copies a partitioned table, and writes JSON."""
    can = db.cluster.installation.major >= 19
    db.execute("""
        create table parted (i int) partition by list (i);
        create table part partition of parted default;
        insert into parted select i from t
    """)
    db.check_copy("parted", ran=False, error=None if can else "42809")
    for source in ("t", "(table t)"):
        db.check_copy(source, "(format 'json')", ran=False, error=None if can else "22023")


def test_files_that_cannot_be_written(db):
    directory = db.cluster.directory
    db.check_copy("t", to=["'relative'"], error="42602")
    db.check_copy("t", to=[f"'{directory}/absent/file'"], error="58P01")
    db.check_copy("t", to=[f"'{directory}'"], error="42809")
    db.check_copy("t")


@pytest.mark.parametrize(("rows", "message"), [(20, "close file"), (2000, "write to COPY file")])
def test_a_full_device(db, rows, message):
    source = f"(select n, 1 / (n - 1999) from generate_series(1, {rows}) n)"
    assert message in db.check_copy(source, to=["'/dev/full'"], error="53100").error[1]


def test_a_file_has_the_rows_before_an_error(db):
    source = "(select repeat('x', 100), 1 / (n - 2000) from generate_series(1, 2000) n)"
    assert db.check_copy(source, error="22012").data.count(b"\n") == 1999


@pytest.mark.parametrize(
    "value", ["repeat('x', 99)", "array[1]", "'a'::bytea", "'[1, 2, 3, 4]'::jsonb"]
)
@pytest.mark.parametrize("options", FORMATS[:2])
def test_a_cancel_is_noticed_inside_a_value(db, value, options):
    source = f"(select pg_cancel_backend(pg_backend_pid()), {value})"
    copied, _ = db.copy(source, options, to_file=True, setup=ALONE)
    assert (copied.error[0], copied.data) == ("57014", b"")


def test_rows_longer_than_a_files_batch(db):
    db.check_copy("(select n, repeat('x', n * n % 7 * 20000) from generate_series(1, 20) n)")


def test_triggers_fire_after_the_last_row(db):
    db.execute("""
        create function refuse() returns trigger language plpgsql as $$ begin raise 'no'; end $$;
        create trigger refuse after delete on t execute function refuse()
    """)
    assert db.check_copy("(delete from t returning i)", error="P0001").data.count(b"\n") == 20


def test_a_copy_sees_and_is_seen_by_the_rest_of_its_function(db):
    db.execute(f"""
        do $$ begin
            insert into t values (21);
            copy (delete from t where i > 19 returning i) to '{db.path}';
            assert (select count(*) from t) = 19;
        end $$
    """)
    assert db.path.read_text() == "20\n21\n"


def test_a_tables_statistics(db):
    counts = (
        "select seq_scan, seq_tup_read from pg_stat_xact_user_tables where relid = 't'::regclass"
    )
    with db.rolled_back():
        (before,) = db.rows(counts)
        db.copy_out("copy t to stdout")
        (after,) = db.rows(counts)
    assert [int(a) - int(b) for a, b in zip(after, before, strict=True)] == [1, 20]


def test_a_files_mode(db):
    modes = []
    for setup in (STOCK, ALONE):
        db.copy("t", to_file=True, setup=setup)
        modes.append(stat.S_IMODE(db.path.stat().st_mode))
    assert modes[0] == modes[1]


def test_table_and_column_privileges(db, role):
    assert db.check_copy("t", role=role, error="42501").data is None
    db.check_copy("(table t)", role=role, error="42501")
    db.execute(f"grant select (i, s) on t to {role}")
    db.check_copy("t", role=role, error="42501")
    db.check_copy("t (i, n)", role=role, error="42501")
    db.check_copy("t (s, i)", role=role)
    db.execute(f"revoke usage on schema {db.schema} from public")
    db.check_copy(f"{db.schema}.t (s, i)", role=role, error="42501")


def test_privileges_are_checked_before_options(db, role):
    db.check_copy("t", "(format unknown)", role=role, error="42501")


def test_the_right_to_write_files(db, role):
    db.execute(f"grant select on t to {role}; revoke pg_write_server_files from {role}")
    db.check_copy("t", role=role, to=[False])
    for source in ("t", "(table t)"):
        for target in (True, f"program 'cat > {db.path}'"):
            assert db.check_copy(source, role=role, to=[target], error="42501").data is None


def test_row_security(db, role):
    db.execute(f"""
        grant select on t to {role};
        alter table t enable row level security;
        create policy even on t using (i % 2 = 0)
    """)
    assert db.check_copy("t").count == 20
    assert db.check_copy("t", role=role, ran=False).count == 10
    db.check_copy("t (n, i)", "(format csv, force_quote (i))", role=role, ran=False)
    assert db.check_copy("(table t)", role=role).count == 10
    db.set("row_security", False)
    db.check_copy("t", role=role, error="42501")


def test_no_index_is_opened(db):
    """A dump must not wait for REINDEX, fill the lock table, or fail on a damaged index."""
    with db.rolled_back():
        db.copy_out("copy t to stdout")
        assert db.rows("select mode from pg_locks where relation = 't_pkey'::regclass") == []


@pytest.mark.parametrize("options", ["", "(format csv, quote 'ab')"])
def test_nothing_outlives_a_copy_in_a_function(db, options):
    settings = "select name, setting, source from pg_settings where name !~ '^plpgsql' order by 1"
    with db.rolled_back():
        before = db.rows(settings)
        db.execute(f"""
            do $$ begin copy t to '{db.path}' {options};
            exception when feature_not_supported then null; end $$
        """)
        assert db.rows(settings) == before
        assert db.copy_out("copy t (i) to stdout").count(b"\n") == 20


def test_a_copy_after_one_that_failed_midway(db):
    with pytest.raises(psycopg.errors.DivisionByZero):
        db.execute(f"copy (select 1 / (i - 5) from t) to '{db.path}'")
    db.check_copy("t")


def test_a_copy_and_notices_within_a_copy(db):
    inner = db.cluster.directory / "inner"
    db.execute(f"""
        create function nested(i int) returns text language plpgsql as $$ begin
            raise notice 'row %', i;
            copy t to '{inner}' (format csv);
            begin
                copy (select 1 / (t.i - 5) from t) to '{inner}.failed';
            exception when division_by_zero then null;
            end;
            return pg_read_file('{inner}');
        end $$
    """)
    source = "(select nested(n) from generate_series(1, 3) n)"
    for to_file in (False, True):
        expected, _ = db.copy(source, to_file=to_file, setup=STOCK)
        actual, rows = db.copy(source, to_file=to_file, setup=ALONE)
        assert_same(actual, expected, source)
        assert len(actual.notices) == 3
        assert rows >= 3 + 3 * 20


@pytest.mark.parametrize("options", ["(header)", "(format binary)"])
def test_progress_at_each_row(db, options):
    db.execute("""
        create function progress() returns text language plpgsql as $$ begin
            perform pg_stat_clear_snapshot();
            return (select (relid, command, type, bytes_processed, tuples_processed)::text
                    from pg_stat_progress_copy where pid = pg_backend_pid());
        end $$
    """)
    assert b"FILE" in db.check_copy("(select progress() from t)", options).data


def test_progress_names_the_table(db):
    db.execute("create table big as select repeat('x', 9999) from generate_series(1, 1000)")
    db.set("jit_above_cost", "1e30")
    before = db.counter("rows")
    waiting = f"select wait_event from pg_stat_activity where pid = {db.pid}"
    with db.another() as watcher, db.connection.cursor().copy("copy big to stdout") as copy:
        watcher.execute("set jit = off")
        db.cluster.wait_until(lambda: watcher.value(waiting) == "ClientWrite", "a full socket")
        report = watcher.rows("""
            select relid::regclass, command, type, bytes_processed / tuples_processed
            from pg_stat_progress_copy
        """)
        assert sum(1 for _ in copy) == 1000
    assert report == [("big", "COPY TO", "PIPE", "10000")]
    assert db.counter("rows") - before == 1000


def test_no_kernel_is_sought_for_a_few_rows(db):
    before = db.counter("lowered")
    assert db.copy("t", setup=ADAPTIVE)[1] == 0
    assert db.counter("lowered") == before


@pytest.mark.parametrize("options", FORMATS)
def test_the_loop_and_then_the_change_to_a_kernel(db, options):
    db.execute("insert into t select n, repeat('a,\\', 40), n from generate_series(21, 6000) n")
    db.execute("select specjit.reset_cache()")
    expected, _ = db.copy("t", options, setup=STOCK)
    adaptive = f"{ALONE}; {ADAPTIVE}"

    before = db.counter("lowered")
    actual, rows = db.copy("t", options, setup=adaptive)
    assert_same(actual, expected, "the loop")
    assert (rows, db.counter("lowered") - before) == (0, 1)

    db.copy("t", options, setup=ALONE)
    actual, rows = db.copy("t", options, setup=adaptive)
    assert_same(actual, expected, "the change of tier")
    assert 0 < rows < expected.count


def test_dump_and_restore(copier):
    cluster = copier.cluster
    copier.execute("create database dumped")
    copier.execute("create database restored")
    with cluster.connect(dbname="dumped") as session:
        create_samples(session)
        session.execute("""
            create table parent (i int primary key, gone int, s text,
                                 g int generated always as (i + 1) stored);
            alter table parent drop gone;
            create table child (extra uuid) inherits (parent);
            insert into parent values (2, e'\\\\.'), (1, e'a\\nb'), (3, null);
            insert into child (i, extra) values (4, gen_random_uuid()), (5, null)
        """)

    def dump(database, options):
        lines = cluster.run("pg_dump", database, options=options).split("\n")
        # These hold a random key.
        return [line for line in lines if not line.startswith(("\\restrict", "\\unrestrict"))]

    before = copier.counter("rows")
    compiled = dump("dumped", "-c jit_above_cost=1e30")
    assert copier.counter("rows") - before == 40 + 3 + 2
    assert compiled == dump("dumped", "-c jit=off")
    cluster.run("psql", "-Xq", "--set=ON_ERROR_STOP=1", "restored", stdin="\n".join(compiled))
    # Loading puts short rows in the gaps of earlier pages.
    assert sorted(compiled) == sorted(dump("restored", "-c jit=off"))

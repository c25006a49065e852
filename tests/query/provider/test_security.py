"""Who can reach the cache, what is written to it, and what the compiler and a caller are given."""

import os
import stat
from pathlib import Path

import psycopg
import pytest

from fault_support import ANSWER, QUERY, mapped_kernels
from harness.process import give_to_server
from support import FUSED, SCAN

pytest_plugins = ["fault_support"]


def test_the_cache_is_private_even_with_group_access(rig):
    rig.cluster.data_dir.chmod(0o750)
    try:
        rig.cluster.restart()
        rig.connect().check(QUERY, SCAN, has="int_compare", handed_back=0)
    finally:
        rig.cluster.data_dir.chmod(0o700)
    assert rig.entries()
    for path in (rig.cache, *rig.cache.rglob("*")):
        assert path.stat().st_uid == rig.cluster.data_dir.stat().st_uid
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0, path


@pytest.mark.parametrize("flaw", ["a link", "another owner"])
def test_an_untrusted_directory_is_not_used(rig, flaw):
    rig.connect().check(QUERY, SCAN, has="int_compare", handed_back=0)
    if flaw == "a link":
        rig.cache.symlink_to(rig.cache.rename(rig.cluster.directory / "elsewhere"))
    elif os.geteuid() == 0:
        rig.cache.chmod(0o755)
        os.chown(rig.cache, 0, 0)
    else:
        pytest.skip("needs the privilege to change a file's owner")
    db = rig.connect()
    assert db.rows(QUERY) == ANSWER
    assert not mapped_kernels(db)
    (complaint,) = rig.complaints()
    assert "only the server's user" in complaint


@pytest.mark.parametrize("flaw", ["writable by others", "a link", "a pipe"])
def test_an_untrusted_entry_is_replaced(rig, flaw):
    rig.connect().check(QUERY, SCAN, has="int_compare", handed_back=0)
    (entry,) = rig.entries()
    if flaw == "writable by others":
        entry.chmod(0o666)
    elif flaw == "a link":
        entry.symlink_to(entry.rename(rig.cluster.directory / "moved.so"))
    else:
        entry.unlink()
        os.mkfifo(entry, 0o600)
        give_to_server(entry)
    rig.connect().check(QUERY, SCAN, has="int_compare", handed_back=0)
    assert len(rig.compiles()) == 2
    assert entry.lstat().st_mode == stat.S_IFREG | 0o400
    (complaint,) = rig.complaints()
    assert "not private" in complaint


def test_the_cache_stays_out_of_base_backups(rig):
    rig.connect().check(QUERY, SCAN, has="int_compare", handed_back=0)
    (entry,) = rig.entries()
    with rig.cluster.standby() as copy:
        assert not copy.cache_dir.exists()
        assert entry.stem not in (copy.data_dir / "backup_manifest").read_text()


def test_no_page_of_a_kernel_is_writable_and_executable(rig):
    db = rig.connect()
    db.check(QUERY, SCAN, has="int_compare", handed_back=0)
    assert "r-xp" in [line.split()[1] for line in mapped_kernels(db)]
    assert " rwx" not in Path(f"/proc/{db.pid}/maps").read_text()


def test_no_user_text_reaches_the_disk_or_a_command_line(rig):
    number = 1936287828
    db = rig.connect()
    db.execute(f"""
        set local jit = off;
        create temp table secret_table (secret_int, secret_text, secret_amount) as
            select i, i::text, i::numeric(14, 2) from t;
        alter table secret_table add secret_default text default 'secret value',
                                 add secret_count int default {number};
        create function pg_temp.secret_function(int) returns int language plpgsql
            as 'begin return $1; end'
    """)
    sql = f"""
        select /* secret comment */ sum(secret_amount * {number}.25) as secret_alias,
               max(secret_count), count(secret_default)
        from secret_table
        where secret_int <> {number} and secret_text <> 'secret literal'
          and secret_text not like '%secret%' and secret_text not in ('secret a', 'secret b')
          and secret_int not in ({number}, 0, -1) and pg_temp.secret_function(secret_int) > 0"""
    with rig.holding():
        rows = rig.begin(db, sql)
        processes = [Path(f"/proc/{pid}") for pid in rig.await_compile()]
        exposed = [
            (path / name).read_bytes() for path in processes for name in ("cmdline", "environ")
        ]
        exposed += [job.read_bytes() for job in rig.cache.glob("jobs/*")]
    rows.result()
    db.check(sql, FUSED, has="call text_like bytes_in_list", handed_back=0)
    exposed += [bytes(path.name, "ascii") + path.read_bytes() for path in rig.entries()]
    for text in exposed:
        for secret in (b"secret", str(number).encode(), number.to_bytes(4, "little")):
            assert secret not in text


def test_the_compiler_inherits_no_descriptors_or_environment(rig):
    db = rig.connect()
    db.execute("create temp table written as select 1; select pg_current_xact_id()")
    with rig.holding():
        rig.begin(db, QUERY)
        run = rig.await_compile()
        for pid in run:
            variables = Path(f"/proc/{pid}/environ").read_bytes().split(b"\0")[:-1]
            # glibc cuts its own variable into pieces where it lies.
            assert all(text.startswith((b"GLIBC_TUNABLES=", b"glibc.")) for text in variables)
        inherited = {
            link.name: os.readlink(link) for link in Path(f"/proc/{run.supervisor}/fd").iterdir()
        }
    assert inherited.pop("0").endswith(".job")
    assert inherited.pop("1") == "/dev/null"
    assert inherited.pop("2").startswith("/memfd:")
    # The two ends of the pipe for the compiler's messages.
    assert [target[:5] for target in inherited.values()] == ["pipe:"] * 2
    assert inherited["3"] == inherited["4"]

    # Listing a directory takes the lowest free descriptor.
    rig.replace_compiler("echo $(ls /proc/self/fd) >&2; exit 1")
    with pytest.raises(psycopg.Error, match=r"the compiler failed: 0 1 2 3$"):
        db.ir(QUERY)


def test_no_setting_names_a_path_and_the_caps_are_the_administrators(db):
    db.execute("select pg_jit_available()")
    listed = db.rows("select name, vartype, context from pg_settings where name like 'specjit.%'")
    assert "string" not in {kind for _, kind, _ in listed}
    assert {name for name, _, context in listed if context == "sighup"} == {
        "specjit.cache_size",
        "specjit.compile_timeout",
        "specjit.enabled",
        "specjit.max_compilers",
    }


def test_nothing_is_granted_to_public(db):
    functions = db.rows("""
        select has_function_privilege('public', oid, 'execute'), prosecdef
        from pg_proc where pronamespace = 'specjit'::regnamespace""")
    views = db.rows("""
        select has_table_privilege('public', oid, 'select')
        from pg_class where relnamespace = 'specjit'::regnamespace""")
    assert (set(functions), set(views)) == ({("f", "f")}, {("f",)})
    assert db.value("select has_schema_privilege('public', 'specjit', 'usage')") == "f"


@pytest.fixture
def tenant(db):
    """A role that may call the functions, and read some rows and columns of a table."""
    with db.rolled_back():
        db.execute(f"""
            create table accounts (i, owner, pin) as
                select i, i % 10, i from generate_series(1, 100) i;
            alter table accounts enable row level security;
            create policy own on accounts using (owner = 3);
            create function shown(int) returns bool language plpgsql cost 0.0001
                as $$begin raise notice '%', $1; return true; end$$;
            create role tenant;
            grant usage on schema specjit, {db.schema} to tenant;
            grant execute on function specjit.ir, specjit.explain to tenant;
            grant select (i, owner) on accounts to tenant;
            set role tenant
        """)
        yield db


def test_row_security_applies(tenant):
    sql = "select i from accounts where shown(i) and i + 1 > 0"
    visible = [str(i) for i in range(3, 100, 10)]
    assert tenant.check(sql, SCAN, has="call int_add", handed_back=0, ordered=True) == [
        (i,) for i in visible
    ]
    tenant.notices.clear()
    tenant.explain(sql)
    assert tenant.notices == [f"NOTICE: {i}" for i in visible]


@pytest.mark.parametrize("function", ["ir", "explain"])
@pytest.mark.parametrize(
    ("setting", "sql"),
    [
        ("on", "select i from accounts where pin > 5"),
        ("on", "delete from accounts where i > 5"),
        ("on", "select i from accounts where pg_read_file('PG_VERSION') > i::text"),
        ("off", "select i from accounts where i > 5"),
    ],
    ids=["column", "write", "function", "row_security off"],
)
def test_the_callers_privileges_apply(tenant, function, setting, sql):
    tenant.set("row_security", setting)
    with pytest.raises(psycopg.errors.InsufficientPrivilege), tenant.rolled_back():
        tenant.rows(f"select specjit.{function}({tenant.quote(sql)})")

"""psql, psycopg, JDBC and pgbouncer get the same rows as with jit = off."""

import select
import shutil
import socket
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest

from client_support import SERVERS_ROWS, create_many_samples, rows_written, socket_path
from harness.process import as_server, environment, run
from support import Database

ROWS = 60
WRITTEN = [ROWS - SERVERS_ROWS]
DRIVER = Path("/usr/share/java/postgresql.jar")
PGBOUNCER = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")


@pytest.fixture(scope="module")
def sql(shared_cluster):
    for schema in create_many_samples(shared_cluster, "client_programs", ROWS):
        yield f"select * from {schema}.samples"


def fields(db, sql, jit, **how):
    """Each field's bytes, and how many rows specjit wrote."""
    with db.rolled_back():
        db.execute(f"select pg_jit_available(); set local jit = {jit}")
        db.execute("set local client_min_messages = debug1")
        db.notices.clear()
        result = db.connection.execute(sql, **how).pgresult
        values = [
            [result.get_value(row, column) for column in range(result.nfields)]
            for row in range(result.ntuples)
        ]
        return values, rows_written(" ".join(db.notices))


def check_psycopg(db, sql, **how):
    for binary in (False, True):
        expected, _ = fields(db, sql, "off", binary=binary, **how)
        assert fields(db, sql, "on", binary=binary, **how) == (expected, WRITTEN)


def test_psycopg(db, sql):
    check_psycopg(db, sql)
    db.connection.prepare_threshold = 1000  # so that only the query is prepared
    check_psycopg(db, sql, prepare=True)


def test_psql(cluster, sql):
    def printed(jit):
        setup = f"select pg_jit_available(); set jit = {jit}; set client_min_messages = debug1"
        return subprocess.run(
            [cluster.installation.program("psql"), "-XAqt", "-c", setup, "-c", sql],
            env=environment(cluster.client_environment()),
            capture_output=True,
            check=True,
        )

    actual = printed("on")
    assert actual.stdout == printed("off").stdout
    assert rows_written(actual.stderr.decode()) == WRITTEN


@contextmanager
def loopback_port(cluster):
    """Relays one connection to the cluster, since the driver cannot use a Unix socket."""

    def relay():
        with listener.accept()[0] as client, socket.socket(socket.AF_UNIX) as server:
            server.connect(socket_path(cluster))
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                for source in select.select([client, server], [], [])[0]:
                    if not (data := source.recv(65536)):
                        return
                    (server if source is client else client).sendall(data)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=relay, daemon=True).start()
        yield listener.getsockname()[1]


@pytest.mark.skipif(not (DRIVER.exists() and shutil.which("javac")), reason="needs a JDK and JDBC")
def test_jdbc(cluster, sql):
    program = Path(__file__).with_name("Fetch.java")
    with loopback_port(cluster) as port:
        url = f"jdbc:postgresql://127.0.0.1:{port}/postgres?user=postgres&prepareThreshold=2"
        url += "&sslmode=disable&gssEncMode=disable"
        printed = run(["java", "-XX:TieredStopAtLevel=1", "-cp", DRIVER, program, url, sql])
    _, stock, ours = printed.split("RUN\n")
    expected, actual = (
        [line for line in text.splitlines() if line.startswith("ROW")] for text in (stock, ours)
    )
    assert len(actual) == len(expected) == 3 * ROWS
    assert not [n for n, row in enumerate(actual) if row != expected[n]]
    assert actual[0] != actual[-ROWS], "the driver never asked for binary"
    assert (rows_written(stock), rows_written(ours)) == ([], [17, 17, 2] * 3)


@pytest.mark.skipif(not PGBOUNCER, reason="needs pgbouncer")
def test_pgbouncer(cluster, sql):
    directory, port = cluster.directory, cluster.client_environment()["PGPORT"]
    (directory / "pgbouncer.ini").write_text(
        "[databases]\n"
        f"postgres = host={directory} port={port} user=postgres\n"
        "[pgbouncer]\n"
        f"unix_socket_dir = {directory}\n"
        "listen_addr =\n"
        "listen_port = 6432\n"
        "auth_type = any\n"
        "pool_mode = transaction\n"
    )
    conninfo = cluster.conninfo(port="6432").encode()
    with subprocess.Popen(as_server([PGBOUNCER, "-q", directory / "pgbouncer.ini"])) as pooler:
        try:
            cluster.wait_until(
                lambda: (
                    pooler.poll() is not None
                    or psycopg.pq.PGconn.ping(conninfo) == psycopg.pq.Ping.OK
                ),
                "pgbouncer",
            )
            with Database(cluster, port="6432") as db:
                check_psycopg(db, sql)
        finally:
            pooler.terminate()

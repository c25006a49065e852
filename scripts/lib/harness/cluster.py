"""A throwaway cluster that listens on a private Unix socket."""

import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Literal, Self

import psycopg
from psycopg.conninfo import make_conninfo

from harness.installation import Installation
from harness.process import (
    Command,
    HarnessError,
    as_server,
    environment,
    give_to_server,
    require_server_access,
    run,
)
from harness.session import Session

Settings = Mapping[str, object]
StopMode = Literal["smart", "fast", "immediate"]

#: For tests and campaigns: every site gets its kernel at once, from one of the two compiles.
EAGER_SETTINGS: Settings = {
    "specjit.mode": "eager",
    "specjit.optimize": os.environ.get("SPECJIT_OPTIMIZE", "always"),
}

_STOP_SIGNALS = {"smart": signal.SIGTERM, "fast": signal.SIGINT, "immediate": signal.SIGQUIT}
_CRASH_LINE = re.compile(r"terminating any other active server processes|PANIC: |TRAP: ")
_INTERNAL_ERROR_LINE = re.compile(r"LOG:  (specjit: internal error: .*)")
_PORT = 5432  # only names the socket file, whose directory is ours alone
_SUPERUSER = "postgres"
_TIMEOUT_SECONDS = 120


class Cluster:
    """A data directory and, between start() and stop(), its postmaster.

    close() stops the server and removes everything but a `data_dir` given by the caller.
    Call start() from a thread that outlives the server, which is told to quit when it ends.
    """

    def __init__(
        self,
        installation: Installation,
        settings: Settings | None = None,
        *,
        data_dir: Path | None = None,
    ) -> None:
        self.installation = installation
        self.settings = dict(settings or {})
        #: Holds the socket and the log. The server can read and write files here.
        self.directory = Path(tempfile.mkdtemp(prefix="specjit-cluster-"))
        self.data_dir = data_dir.resolve() if data_dir else self.directory / "data"
        self.cache_dir = self.data_dir / "base" / "pgsql_tmp_specjit"
        self.log_path = self.directory / "server.log"
        #: Options of unshare(1), if the next start() is to be in namespaces of its own.
        self.namespaces: Command = ()
        self._keeps_data = data_dir is not None
        self._postmaster: subprocess.Popen[bytes] | None = None
        give_to_server(self.directory)
        self.log_path.touch()

    def start(self, settings: Settings | None = None) -> Self:
        """Add to the settings, create the data directory if need be, and wait until it serves."""
        if self.running:
            raise HarnessError("the server is already running")
        if not (self.data_dir / "PG_VERSION").exists():
            self._initdb()
        self._configure(settings)
        command: Command = [self.installation.program("postgres"), "-D", self.data_dir]
        # For a sanitizer's runtime, which must be in the server and in nothing that starts it.
        if preload := os.environ.get("SPECJIT_SERVER_PRELOAD"):
            command = ["env", f"LD_PRELOAD={preload}", *command]
        command = as_server(command)
        if self.namespaces:
            command = ["setpriv", "--pdeathsig=QUIT", "unshare", *self.namespaces, *command]
        # A session of its own keeps the terminal's Ctrl-C from racing with our shutdown.
        with self.log_path.open("ab") as log:
            self._postmaster = subprocess.Popen(
                command,
                env=environment(),
                cwd=self.directory,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.wait_until_ready()
        return self

    def stop(self, mode: StopMode = "fast") -> None:
        if self._postmaster is None:
            return
        self._signal(mode)
        try:
            self._postmaster.wait(_TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            self._signal("immediate")
            self._postmaster.wait()
            raise self._failure(f"{mode} shutdown took over {_TIMEOUT_SECONDS} s") from None
        finally:
            if not self.running:
                self._postmaster = None

    def restart(self, settings: Settings | None = None, mode: StopMode = "fast") -> None:
        self.stop(mode)
        self.start(settings)

    def reload(self, settings: Settings) -> None:
        """Change the configuration file, and wait until new connections see the change."""

        def load_time() -> str | None:
            with self.connect() as session:
                return session.value("select pg_conf_load_time()")

        self._configure(settings)
        with self.connect() as session:
            before = session.value("select pg_conf_load_time()")
            session.execute("select pg_reload_conf()")
        self.wait_until(lambda: load_time() != before, "the configuration to be reloaded")

    @property
    def running(self) -> bool:
        return self._postmaster is not None and self._postmaster.poll() is None

    @property
    def pid(self) -> int:
        """The postmaster's process id."""
        if self._postmaster is None:
            raise HarnessError("the server is not running")
        started = self._postmaster.pid
        if "--fork" not in self.namespaces:
            return started
        return int(Path(f"/proc/{started}/task/{started}/children").read_text())

    def conninfo(self, **overrides: str) -> str:
        # The empty values keep PGHOSTADDR and PGOPTIONS from applying.
        ours = {"host": str(self.directory), "hostaddr": "", "port": str(_PORT), "options": ""}
        return make_conninfo(**{**ours, "user": _SUPERUSER, "dbname": "postgres", **overrides})

    def connect(self, **overrides: str) -> Session:
        """Connect as the superuser, unless libpq keywords such as user= say otherwise."""
        return Session(self.conninfo(**overrides))

    def client_environment(self) -> dict[str, str]:
        """The variables that point a client program at this cluster."""
        return {"PGHOST": str(self.directory), "PGPORT": str(_PORT), "PGUSER": _SUPERUSER}

    def run(self, program: str, *arguments: str | Path, options: str = "", stdin: str = "") -> str:
        """Run a client such as pgbench or pg_dump, with `options` as its PGOPTIONS."""
        return run(
            [self.installation.program(program), *arguments],
            env={**self.client_environment(), "PGOPTIONS": options},
            stdin=stdin,
        )

    def psql(self, *arguments: str | Path) -> str:
        return self.run("psql", "-XAqt", "--set=ON_ERROR_STOP=1", *arguments)

    def log(self, since: int = 0) -> str:
        """The server's log, across restarts, from a position given by log_position()."""
        with self.log_path.open("rb") as log:
            log.seek(since)
            return log.read().decode(errors="replace")

    def log_position(self) -> int:
        return self.log_path.stat().st_size

    def crashed(self, since: int = 0) -> bool:
        """Whether the postmaster died unasked, or has logged a crash since that position."""
        died = self._postmaster is not None and not self.running
        return died or _CRASH_LINE.search(self.log(since)) is not None

    def internal_errors(self, since: int = 0) -> list[str]:
        """The faults of its own, such as an invalid spec, that specjit has logged since then.

        The interpreter answers such a query, so nothing but the log shows them.
        """
        return _INTERNAL_ERROR_LINE.findall(self.log(since))

    def wait_until(self, condition: Callable[[], object], what: str) -> None:
        """Poll until `condition` holds; fail if the server ends or it takes too long."""
        deadline = time.monotonic() + _TIMEOUT_SECONDS
        while not condition():
            if not self.running:
                raise self._failure(f"the server ended while we waited for {what}")
            if time.monotonic() > deadline:
                raise self._failure(f"timed out waiting for {what}")
            time.sleep(0.02)

    def wait_until_ready(self) -> None:
        self.wait_until(
            lambda: psycopg.pq.PGconn.ping(self.conninfo().encode()) == psycopg.pq.Ping.OK,
            "it to accept connections",
        )

    def standby(self, settings: Settings | None = None) -> "Cluster":
        """Start a hot standby that streams from this cluster. The caller closes it."""
        standby = Cluster(self.installation, self.settings)
        try:
            backup: Command = [
                self.installation.program("pg_basebackup"),
                f"--pgdata={standby.data_dir}",
                f"--dbname={self.conninfo()}",
                "--checkpoint=fast",
                "--write-recovery-conf",
                "--no-sync",
            ]
            run(as_server(backup), cwd=standby.directory)
            return standby.start(settings)
        except BaseException:
            standby.close()
            raise

    def catch_up(self, primary: "Cluster") -> None:
        """Wait until this standby has replayed what `primary` has flushed."""
        with primary.connect() as source, self.connect() as replica:
            position = source.value("select pg_current_wal_flush_lsn()")
            replayed = f"select pg_last_wal_replay_lsn() >= '{position}'"
            self.wait_until(lambda: replica.value(replayed) == "t", "the standby to catch up")

    def close(self) -> None:
        try:
            self.stop("fast" if self._keeps_data else "immediate")
        finally:
            shutil.rmtree(self.directory, ignore_errors=True)

    def __enter__(self) -> Self:
        """Start the server unless it is running."""
        try:
            return self if self.running else self.start()
        except BaseException:
            self.close()
            raise

    def __exit__(self, *_: object) -> None:
        self.close()

    def _signal(self, mode: StopMode) -> None:
        if self.running:
            os.kill(self.pid, _STOP_SIGNALS[mode])

    def _initdb(self) -> None:
        self.data_dir.mkdir(mode=0o700, exist_ok=True)
        give_to_server(self.data_dir)
        require_server_access(self.data_dir)
        initdb: Command = [
            self.installation.program("initdb"),
            f"--pgdata={self.data_dir}",
            f"--username={_SUPERUSER}",
            "--auth=trust",
            "--encoding=UTF8",
            "--locale=C.UTF-8",
            "--no-sync",
        ]
        run(as_server(initdb), env={"TZ": "UTC"}, cwd=self.directory)
        with (self.data_dir / "postgresql.conf").open("a") as configuration:
            configuration.write("include 'harness.conf'\n")

    def _configure(self, changes: Settings | None) -> None:
        """Write a file, not command-line options, which ALTER SYSTEM could not override."""
        self.settings.update(changes or {})
        fixed = {"listen_addresses": "", "port": _PORT, "unix_socket_directories": self.directory}
        lines = []
        for name, value in {**self.settings, **fixed}.items():
            escaped = str(value).replace("\\", "\\\\").replace("'", "''")
            lines.append(f"{name} = '{escaped}'\n")
        path = self.data_dir / "harness.conf"
        path.write_text("".join(lines))
        give_to_server(path)

    def _failure(self, message: str) -> HarnessError:
        tail = "\n".join(self.log().splitlines()[-15:])
        return HarnessError(f"{message}; the server's log ends:\n{tail}")

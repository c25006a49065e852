"""One pass over a suite, on a new cluster."""

import os
import re
import shutil
import signal
import subprocess
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psycopg

from harness import EAGER_SETTINGS, Cluster, HarnessError, Installation, Session, Settings
from harness.process import Command, as_server, environment
from regression.suite import Suite

INTERPRETED: Settings = {"jit": "off"}

# These go in the configuration file, and so outlast a script's RESET ALL and \connect.
COMPILED: Settings = {
    "jit": "on",
    "jit_provider": "specjit",
    "jit_above_cost": 0,
    "shared_preload_libraries": "specjit",
    **EAGER_SETTINGS,
    "specjit.cache_size": "1GB",  # nothing is evicted, so the cache lists every kernel
    "specjit.compile_timeout": "10min",  # a busy machine is not a fault
}

_COMMON: Settings = {
    "fsync": "off",
    "autovacuum": "off",  # its timing would change plans, and the order of rows
    "max_prepared_transactions": 2,  # the suite skips two-phase commit without it
}

_COUNTERS = ("failures", "memory_hits", "disk_loads", "rows", "handed_back")
_FAULT_LINE = re.compile(r"LOG:  (specjit: .*)")
_CRASH_CAUSE = re.compile(r"was terminated by .*|Failed process was running: .*|(?:PANIC|TRAP): .*")
_OTHER_CLIENTS = """
    select count(*) from pg_stat_activity
    where backend_type = 'client backend' and pid <> pg_backend_pid()
"""


@dataclass(frozen=True)
class Outcome:
    """What one script did."""

    output: bytes
    #: Whether the output is the one that PostgreSQL ships for the script.
    as_expected: bool
    #: Crashes, hangs, invalid specs and failures to compile.
    faults: list[str]
    #: What it added to specjit.stats.
    counters: Counter[str]


class Runner:
    """Runs scripts one at a time, so that a crash or a count belongs to one script."""

    def __init__(self, cluster: Cluster, workspace: Path, timeout: int) -> None:
        self.cluster = cluster
        self._workspace = workspace
        self._timeout = timeout
        self._has_database = False

    def run(self, script: str) -> Outcome:
        since, before = self.cluster.log_position(), self._counters()
        status = self._pg_regress(script)
        faults = []
        if status is None:
            faults.append(f"did not end within {self._timeout} s")
            self.cluster.restart(mode="immediate")
        self.cluster.wait_until(self._is_idle, f"the sessions of {script} to end")

        log = self.cluster.log(since)
        if self.cluster.crashed(since):
            faults.append("; ".join(["the server crashed", *_CRASH_CAUSE.findall(log)]))
        # A restart clears the counters.
        counters = self._counters() - (Counter() if faults else before)
        faults += dict.fromkeys(_FAULT_LINE.findall(log))
        if counters["failures"]:
            faults.append(f"failures to compile or load a kernel: {counters['failures']}")
        results = self._workspace / "results" / f"{script}.out"
        output = b"" if status is None and not results.exists() else results.read_bytes()
        return Outcome(output, status == 0, faults, counters)

    def kernels(self) -> dict[str, int]:
        """The number of distinct kernels of each kind, commonest first."""
        with self._connect() as session:
            rows = session.rows(
                "select kind, count(*) from specjit.kernels group by 1 order by 2 desc, 1"
            )
        return {str(kind): int(str(count)) for kind, count in rows}

    def _connect(self) -> Session:
        return self.cluster.connect(options="-c jit=off")

    def _counters(self) -> Counter[str]:
        with self._connect() as session:
            (row,) = session.rows(f"select {', '.join(_COUNTERS)} from specjit.stats")
        return Counter({name: int(str(value)) for name, value in zip(_COUNTERS, row, strict=True)})

    def _is_idle(self) -> bool:
        """A backend that crashed stays listed until the server has noticed, and restarted."""
        try:
            with self._connect() as session:
                return session.value(_OTHER_CLIENTS) == "0"
        except psycopg.OperationalError:
            return False

    def _pg_regress(self, script: str) -> int | None:
        """Its exit status, or None if it ran out of time."""
        installation = self.cluster.installation
        command: Command = [
            _driver(installation),
            f"--bindir={installation.program('psql').parent}",
            f"--dlpath={self._workspace}",
            *(["--use-existing"] if self._has_database else []),
            script,
        ]
        self._has_database = True
        with subprocess.Popen(
            as_server(command),
            env=environment(self.cluster.client_environment()),
            cwd=self._workspace,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        ) as process:
            try:
                messages, _ = process.communicate(timeout=self._timeout)
            except subprocess.TimeoutExpired:
                return None
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)
        if process.returncode not in (0, 1):
            raise HarnessError(f"pg_regress could not run {script}:\n{messages.strip()}")
        return process.returncode


@contextmanager
def new_pass(
    installation: Installation, suite: Suite, settings: Settings, timeout: int, keep: Path | None
) -> Iterator[Runner]:
    """Start a cluster. At the end, leave the scripts' output and the server's log in `keep`."""
    if not _driver(installation).exists():
        raise HarnessError(f"{installation.version} was installed without pgxs and its pg_regress")
    # Errors quote this path, so every pass uses the same one.
    workspace = installation.root / "regress"
    with Cluster(installation, {**_COMMON, **settings}) as cluster:
        with cluster.connect() as session:
            # In another database than the suite's, and in every pass, so that OIDs agree.
            session.execute("create extension specjit")
            if settings["jit"] == "on" and session.value("select pg_jit_available()") != "t":
                raise HarnessError("the server cannot load specjit as its provider")
        suite.copy_to(workspace)
        try:
            yield Runner(cluster, workspace, timeout)
        finally:
            if keep:
                keep.mkdir()
                for path in (cluster.log_path, *workspace.glob("results/*.out")):
                    shutil.copyfile(path, keep / path.name)
            shutil.rmtree(workspace)


def _driver(installation: Installation) -> Path:
    return installation.pkglibdir / "pgxs/src/test/regress/pg_regress"

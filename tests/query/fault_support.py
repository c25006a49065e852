"""A server whose compiler, cache and namespaces a test may tamper with.

Test modules import this before they name it as a plugin, hence PYTEST_DONT_REWRITE.
"""

import fcntl
import os
import re
import shlex
import shutil
import subprocess
import time
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest

from harness import Cluster, Installation
from harness.process import give_to_server
from support import SCAN, Database

_SETTINGS = {
    "jit": "on",
    "jit_provider": "specjit",
    "jit_above_cost": 0,
    "specjit.mode": "eager",
    "fsync": "off",
    "autovacuum": "off",
    "max_parallel_workers_per_gather": 0,
    "statement_timeout": "60s",
}

_TABLES = """
    create extension specjit;
    create table t as select i, i % 7 as g from generate_series(1, 1000) i;
    create table big as select i, i % 7 as g from generate_series(1, 300000) i;
    analyze
"""

#: Each has one kernel. HOT asks for its compile in adaptive mode too, in a single run.
QUERY = "select i from t where i > 997"
ANSWER = [("998",), ("999",), ("1000",)]
HOT = "select i from big where i > 299999"
HOT_ANSWER = [("300000",)]

#: Lines for Rig.replace_compiler(). WAIT blocks while the test is within Rig.holding().
WAIT = 'flock --shared "$gate" true'
COMPILE = 'exec "$real" "$@"'
CRASH = "kill -SEGV $$"
#: Each kernel takes 3 MB, so that five fill a backend.
BLOAT = '"$real" "$@" && for output; do :; done && truncate --size=+3M "$output"'

Compile = namedtuple("Compile", "compiler supervisor")


def shape(number):
    """One of 1,024 queries over t, each with a spec of its own."""
    terms = " + ".join("ig"[number >> bit & 1] for bit in range(10))
    return f"select i from t where {terms} > 5000"


def check_scan(db, sql=QUERY):
    """Check QUERY, HOT or a shape(), and that its kernel did all the work. Gives the rows."""
    __tracebackhide__ = True
    return db.check(sql, SCAN, ordered=True, has="int_compare", handed_back=0)


def check_interpreted(db, sql):
    """Check a query that can get no kernel."""
    __tracebackhide__ = True
    assert db.outcome(sql, jit=True) == db.outcome(sql, jit=False)
    assert not any(entry.rows for entry in db.explain(sql))


def wait_for(condition, what):
    """Unlike Cluster.wait_until, this needs no running server."""
    deadline = time.monotonic() + 30
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.005)
    return result


def process_status(pid):
    """The fields of /proc/PID/stat from the state on, or None once it has been reaped."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()
    except (FileNotFoundError, ProcessLookupError):
        return None


def has_ended(*pids):
    return all(status is None or status[0] == "Z" for status in map(process_status, pids))


def running(program):
    """The ids of a program's processes."""
    pids = []
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with suppress(FileNotFoundError, ProcessLookupError):
            if Path(f"/proc/{pid}/cmdline").read_bytes().startswith(bytes(program)):
                pids.append(int(pid))
    return pids


def mapped_kernels(session):
    lines = Path(f"/proc/{session.pid}/maps").read_text().splitlines()
    return [line for line in lines if "/memfd:specjit_" in line]


def children(session):
    """A backend's child processes, zombies included."""
    return Path(f"/proc/{session.pid}/task/{session.pid}/children").read_text().split()


def descriptors(session):
    """What a backend has open, other than the files of relations and of the log."""
    targets = [os.readlink(link) for link in Path(f"/proc/{session.pid}/fd").iterdir()]
    return sorted(target for target in targets if not re.search(r"/[\dtA-F_]+(_\w+)?$", target))


class Rig:
    """One cluster, restarted for each test, whose compiler is a script that notes each run."""

    def __init__(self, cluster):
        self.cluster = cluster
        self.cache = cluster.cache_dir
        self.compiler = cluster.installation.compiler
        self.supervisor = self.compiler.with_name("specjit-supervise")
        self._real = self.compiler.rename(self.compiler.with_name("real-compile"))
        self._spare_supervisor = shutil.copy(self.supervisor, cluster.directory)
        self._gate = cluster.directory / "gate"
        self._runs = cluster.directory / "runs"
        for path in (self._gate, self._runs):
            path.touch()
            give_to_server(path)

    @contextmanager
    def for_one_test(self):
        self.cluster.stop()
        self._remove_cache()
        self._runs.write_text("")
        self.replace_compiler(COMPILE)
        if not self.supervisor.exists():
            shutil.copy(self._spare_supervisor, self.supervisor)
        self.cluster.settings = dict(_SETTINGS)
        self._since = self.cluster.log_position()
        self.cluster.start()
        with ThreadPoolExecutor(8) as self._threads, ExitStack() as self._sessions:
            try:
                yield self
                assert not self.cluster.crashed(self._since), self.cluster.log(self._since)
                assert not self.cluster.internal_errors(self._since)
            finally:
                self.cluster.stop()
                self.cluster.namespaces = ()

    def connect(self, mode="eager", **conninfo):
        """A connection that is closed after the test."""
        options = f"-c specjit.mode={mode}"
        return self._sessions.enter_context(Database(self.cluster, options=options, **conninfo))

    def begin(self, session, sql):
        """The future rows of a query."""
        return self.submit(session.rows, sql)

    def submit(self, function, *arguments, **keywords):
        """The future result of a call."""
        return self._threads.submit(function, *arguments, **keywords)

    def administer(self, sql):
        """The rows of a statement that itself asks for no kernel."""
        with self.cluster.connect(options="-c jit=off") as session:
            return session.rows(sql)

    def disconnect(self, session):
        """Close a connection, and wait until its backend has gone."""
        session.close()
        listed = f"select from pg_stat_activity where pid = {session.pid}"
        wait_for(lambda: not self.administer(listed), "the backend to exit")

    def replace_compiler(self, *lines):
        # /proc gives the numbers that the test sees, even from within a PID namespace.
        script = [
            "#!/bin/sh",
            f"real={shlex.quote(str(self._real))} gate={shlex.quote(str(self._gate))}",
            "read -r self _ _ parent _ < /proc/self/stat",
            f'echo "$self $parent" >> {shlex.quote(str(self._runs))}',
            *lines,
        ]
        self.compiler.unlink(missing_ok=True)
        self.compiler.write_text("\n".join(script) + "\n")
        self.compiler.chmod(0o755)

    @contextmanager
    def holding(self, then=COMPILE):
        """Keep every compiler waiting, before it does anything, until the block ends."""
        self.replace_compiler(WAIT, then)
        with self.locking(self._gate):
            yield

    @contextmanager
    def locking(self, path):
        """Hold flock's lock on a file or a directory."""
        descriptor = os.open(path, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)

    def compiles(self):
        """Every run of the compiler so far, even one whose supervisor has only just started."""

        def noted():
            return [Compile(*map(int, row.split())) for row in self._runs.read_text().splitlines()]

        for pid in running(self.supervisor):
            wait_for(
                lambda pid=pid: has_ended(pid) or any(pid in run for run in noted()),
                "a compiler to note its run",
            )
        return noted()

    def await_compile(self, number=1):
        wait_for(lambda: len(self.compiles()) >= number, "a compiler to start")
        return self.compiles()[number - 1]

    def await_waiting(self, session, event="Extension"):
        """Wait until a backend waits: for a compiler, unless another event is named."""
        asked = f"select wait_event from pg_stat_activity where pid = {session.pid}"
        wait_for(lambda: self.administer(asked) == [(event,)], f"the wait event {event}")

    def await_idle(self):
        wait_for(lambda: all(has_ended(*run) for run in self.compiles()), "compiles to end")

    def entries(self):
        return sorted(self.cache.glob("*.so"))

    def log(self):
        """The server's log of this test."""
        return self.cluster.log(self._since)

    def complaints(self):
        """What specjit has logged during this test."""
        lines = self.log().splitlines()
        return [line.partition("LOG:  specjit: ")[2] for line in lines if "LOG:  specjit: " in line]

    def restart_within(self, *namespaces):
        """Restart under unshare(1) with these options, or skip the test if it is not permitted."""
        command = ["unshare", *namespaces, "true"]
        probe = subprocess.run(command, capture_output=True, text=True, check=False)
        if probe.returncode != 0:
            pytest.skip(f"needs the privilege to make namespaces: {probe.stderr.strip()}")
        self.cluster.stop()
        self.cluster.namespaces = namespaces
        self.cluster.start()

    def mount_cache(self, options, fill=False):
        """Restart with a tmpfs, which only the server sees, as the cache directory."""
        self.cache.mkdir()
        owner = self.cluster.data_dir.stat().st_uid
        script = f'mount -t tmpfs -o {options},mode=700,uid={owner} tmpfs "$0"'
        if fill:
            script += ' && fallocate --length 4096 "$0/filler"'
        self.restart_within("--mount", "sh", "-c", f'{script} && exec "$@"', self.cache)

    def _remove_cache(self):
        if self.cache.is_symlink():
            self.cache.unlink()
        elif self.cache.exists():
            self.cache.chmod(0o700)
            shutil.rmtree(self.cache)


@pytest.fixture(scope="module")
def shared_rig():
    with (
        Installation(os.environ["PG_CONFIG"], os.environ["SPECJIT_BUILD_DIR"]) as installation,
        Cluster(installation, _SETTINGS) as cluster,
    ):
        with cluster.connect(options="-c jit=off") as session:
            session.execute(_TABLES)
        yield Rig(cluster)


@pytest.fixture
def rig(shared_rig):
    """A newly started server with an empty cache. The test fails if it crashes."""
    with shared_rig.for_one_test() as fresh:
        yield fresh

"""The server's processes, as Linux sees them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from harness import Cluster


@dataclass(frozen=True)
class _Process:
    pid: int
    parent: int
    cpu_seconds: float  # with those of the children that it has reaped


def cpu_seconds(cluster: Cluster, backend: int) -> float:
    """Of an idle backend and every compiler that it started, once those have ended."""
    cluster.wait_until(lambda: len(_family(backend)) == 1, "compiles to end")
    return _family(backend)[0].cpu_seconds


@contextmanager
def on_one_core(cluster: Cluster) -> Iterator[None]:
    """Keep the server, this thread and all that either starts on the same core."""
    allowed = os.sched_getaffinity(0)

    def confine(cores: set[int]) -> None:
        for pid in (0, *(process.pid for process in _family(cluster.pid))):
            with suppress(ProcessLookupError):
                os.sched_setaffinity(pid, cores)

    confine({max(allowed)})
    try:
        yield
    finally:
        confine(allowed)


def _family(pid: int) -> list[_Process]:
    """A process and its children."""
    return [process for process in _processes() if pid in (process.pid, process.parent)]


def _processes() -> Iterator[_Process]:
    for directory in Path("/proc").glob("[0-9]*"):
        try:
            _, parent, *rest = (directory / "stat").read_bytes().rpartition(b")")[2].split()
        except OSError:
            continue
        seconds = sum(map(int, rest[9:13])) / os.sysconf("SC_CLK_TCK")  # utime to cstime
        yield _Process(int(directory.name), int(parent), seconds)

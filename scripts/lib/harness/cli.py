"""What the command lines of the benchmarks and the campaigns share."""

import signal
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import psycopg

from arguments import ROOT, at_least
from harness.process import HarnessError

__all__ = ["ROOT", "at_least", "build", "local_pg_config", "run_main", "say"]


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def local_pg_config() -> str:
    return _script("local-server")


def build(pg_config: str) -> Path:
    """Bring the build for that server up to date, and return its directory."""
    return Path(_script("build", "--pg-config", pg_config))


def run_main(name: str, main: Callable[[], int], failure_status: int = 1) -> None:
    """Exit with main's status, stopping servers on a signal and stating failures plainly."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        sys.exit(main())
    except (HarnessError, psycopg.Error, OSError) as error:
        say("\n".join([f"{name}: {error}", *getattr(error, "__notes__", [])]))
    except KeyboardInterrupt:
        say(f"{name}: interrupted")
    sys.exit(failure_status)


def _script(name: str, *arguments: str) -> str:
    """Run one of scripts/, letting its progress through to the terminal."""
    command = [str(ROOT / "scripts" / name), *arguments]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode != 0:
        raise HarnessError(f"scripts/{name} failed")
    return done.stdout.strip()

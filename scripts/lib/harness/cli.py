"""What the command lines of the benchmarks and the campaigns share."""

import argparse
import signal
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import psycopg

from harness.process import HarnessError

ROOT = Path(__file__).resolve().parents[3]


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def at_least(minimum: int) -> Callable[[str], int]:
    """An argparse type."""

    def integer(text: str) -> int:
        if int(text) < minimum:
            raise argparse.ArgumentTypeError(f"must be at least {minimum}")
        return int(text)

    return integer


def local_pg_config() -> str:
    return _script("local-server")


def build(pg_config: str) -> Path:
    """Bring the build for that server up to date, and return its directory."""
    return Path(_script("build", "--pg-config", pg_config))


def run_main(name: str, main: Callable[[], int]) -> None:
    """Exit with main's status, stopping servers on a signal and stating failures plainly."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        sys.exit(main())
    except (HarnessError, psycopg.Error, OSError) as error:
        sys.exit("\n".join([f"{name}: {error}", *getattr(error, "__notes__", [])]))
    except KeyboardInterrupt:
        sys.exit(f"{name}: interrupted")


def _script(name: str, *arguments: str) -> str:
    """Run one of scripts/, letting its progress through to the terminal."""
    command = [str(ROOT / "scripts" / name), *arguments]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode != 0:
        raise HarnessError(f"scripts/{name} failed")
    return done.stdout.strip()

"""Running programs, as ourselves or as the account that owns a throwaway server."""

import os
import pwd
import shlex
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

Command = Sequence[str | Path]

# PostgreSQL refuses to run as root. Not "postgres": that account can reach real clusters.
_UNPRIVILEGED_ACCOUNT = "nobody"


class HarnessError(Exception):
    """A failure whose message is complete without a traceback."""


def environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    """Our environment, less the PG* variables that could point a program at another server."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("PG")}
    return {**kept, "LC_ALL": "C.UTF-8", **(extra or {})}


def run(
    command: Command,
    *,
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
    stdin: str = "",
) -> str:
    """Run a program to its end and return its standard output."""
    try:
        done = subprocess.run(
            command,
            env=environment(env),
            cwd=cwd,
            input=stdin,
            capture_output=True,
            text=True,
            check=False,
        )
    except OSError as error:
        raise HarnessError(f"cannot run {command[0]}: {error.strerror}") from error
    if done.returncode != 0:
        raise HarnessError(
            f"{shlex.join(map(str, command))} ended with status {done.returncode}:\n"
            f"{done.stderr.strip() or done.stdout.strip()}"
        )
    return done.stdout


def as_server(command: Command) -> Command:
    """Wrap a command so that it runs as the server's account and does not outlive this thread.

    setpriv replaces itself with the command, so the child's process id is the command's.
    SIGQUIT is the postmaster's immediate shutdown.
    """
    wrapper = ["setpriv", "--pdeathsig=QUIT"]
    if os.geteuid() == 0:
        account = pwd.getpwnam(_UNPRIVILEGED_ACCOUNT)
        wrapper += [f"--reuid={account.pw_uid}", f"--regid={account.pw_gid}", "--clear-groups"]
    return [*wrapper, "--", *command]


def give_to_server(path: Path) -> None:
    """Make the server's account the owner of a file or directory."""
    if os.geteuid() == 0:
        account = pwd.getpwnam(_UNPRIVILEGED_ACCOUNT)
        os.chown(path, account.pw_uid, account.pw_gid)


def require_server_access(path: Path) -> None:
    """Fail with the cause now, rather than with the server's account of it later."""
    if subprocess.run(as_server(["test", "-r", path]), check=False).returncode != 0:
        raise HarnessError(
            f"the server's account cannot read {path}; under root the server runs as "
            f"'{_UNPRIVILEGED_ACCOUNT}', so every directory above it must be open to others"
        )

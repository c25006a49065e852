"""Starting a program of bench/: its arguments are checked before anything is installed."""

import os
import subprocess
import sys
from importlib.util import find_spec

from arguments import ROOT
from bench import options


def main(module: str) -> None:
    packages = ["python3-psycopg"]
    match module:
        case "main":
            chosen = options.for_run()
            if chosen.connect is not None:
                _require_psycopg()
                return
            packages.append("python3-matplotlib")
            if {"pgbench", "short"} & set(chosen.workloads):
                packages.append("python3-scipy")
        case "groups":
            options.for_groups()
            packages += ["python3-matplotlib", "python3-tabulate"]
        case "memory":
            options.for_memory()
            packages.append("python3-tabulate")
        case "demo":
            options.for_demo()
    script = 'source "$1"; need_packages "${@:2}"'
    command = ["bash", "-c", script, "bench", str(ROOT / "scripts/lib/common.sh"), *packages]
    if subprocess.run(command, check=False).returncode != 0:
        sys.exit(options.COULD_NOT_RUN)


def _require_psycopg() -> None:
    if find_spec("psycopg") is None:
        print(
            f"bench/run: {sys.executable} lacks psycopg 3, and --connect installs nothing. Get it"
            " with `apt-get install python3-psycopg`, or run this on another machine",
            file=sys.stderr,
        )
        sys.exit(options.COULD_NOT_RUN)


if __name__ == "__main__":
    name = sys.argv.pop(1)
    main(name)
    # A new interpreter, to see what has just been installed. Text is UTF-8 in any locale.
    flags = ["-P", "-B", "-Xutf8", "-m", f"bench.{name}"]
    os.execv(sys.executable, [sys.executable, *flags, *sys.argv[1:]])

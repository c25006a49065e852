"""Runs a script in psql, and brings the server back if the script crashes it or hangs."""

import os
import select
import subprocess
import tempfile
from dataclasses import dataclass
from typing import Literal

from harness import Cluster
from harness.process import environment


@dataclass(frozen=True)
class Run:
    output: bytes
    end: Literal["done", "crash", "hang"]


def run(cluster: Cluster, script: str, patience: float) -> Run:
    """A script hangs if it prints nothing for `patience` seconds."""
    since, output = cluster.log_position(), bytearray()
    with tempfile.TemporaryFile() as source:
        source.write(script.encode())
        source.seek(0)
        with subprocess.Popen(
            [cluster.installation.program("psql"), "-XAqt"],
            stdin=source,
            env=environment(cluster.client_environment()),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        ) as psql:
            assert psql.stdout
            while select.select([psql.stdout], [], [], patience)[0]:
                if not (chunk := os.read(psql.stdout.fileno(), 1 << 16)):
                    break
                output += chunk
            else:
                # A loop that checks for no interrupts ends only with its server.
                psql.kill()
                cluster.restart(mode="immediate")
                return Run(bytes(output), "hang")
    if psql.returncode == 0:
        return Run(bytes(output), "done")
    what = f"the cause of psql's failure: {bytes(output[-500:])!r}"
    cluster.wait_until(lambda: cluster.crashed(since), what)
    cluster.wait_until(lambda: "ready to accept" in cluster.log(since), "it to recover")
    return Run(bytes(output), "crash")

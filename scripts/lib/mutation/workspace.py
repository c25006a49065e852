"""A copy of the tree and its build, kept between runs so that each rebuild is small."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from harness.process import HarnessError, environment, run
from mutation.table import ROOT, Mutation

_UNCOPIED = {"build", ".git"}


def _files(root: Path) -> set[Path]:
    found: set[Path] = set()
    for directory, subdirectories, names in os.walk(root):
        subdirectories[:] = set(subdirectories) - _UNCOPIED
        found.update(Path(directory, name).relative_to(root) for name in names)
    return {path for path in found if (root / path).is_file()}


class Workspace:
    def __init__(self, pg_config: Path) -> None:
        if not (found := re.match(r"PostgreSQL (\d+)", run([pg_config, "--version"]))):
            raise HarnessError(f"{pg_config} is not a pg_config")
        self.major = int(found[1])
        self._pg_config = pg_config
        self._tree = ROOT / "build" / f"mutate-pg{self.major}"
        self._build_dir = self._tree / "build" / f"pg{self.major}"

    def refresh(self) -> None:
        """Write only what differs, which also undoes a mutation that a killed run left behind."""
        wanted = _files(ROOT)
        for path in _files(self._tree) - wanted:
            (self._tree / path).unlink()
        for path in wanted:
            copy, content = self._tree / path, (ROOT / path).read_bytes()
            if not copy.exists() or copy.read_bytes() != content:
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(content)
        options = ["-GNinja", f"-DPG_CONFIG={self._pg_config}", "-DBUILD_TESTING=OFF"]
        run(["cmake", "-S", self._tree, "-B", self._build_dir, *options])

    @contextmanager
    def mutated(self, mutation: Mutation) -> Iterator[None]:
        path = self._tree / mutation.file
        original = path.read_text()
        try:
            path.write_text(mutation.apply(original))
            yield
        finally:
            path.write_text(original)

    def test(self, nodes: Sequence[str]) -> subprocess.CompletedProcess[str]:
        """Rebuild, and run these tests until one fails."""
        run(["cmake", "--build", self._build_dir, "--parallel", str(os.cpu_count())])
        variables = {
            "PG_CONFIG": str(self._pg_config),
            "SPECJIT_BUILD_DIR": str(self._build_dir),
            "PYTHONPATH": "",
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        options = ["-xq", "--tb=line", "-p", "no:cacheprovider"]
        return subprocess.run(
            [sys.executable, "-m", "pytest", *options, *(f"tests/query/{node}" for node in nodes)],
            cwd=self._tree,
            env=environment(variables),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            check=False,
        )

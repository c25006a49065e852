"""A private, relocated copy of a PostgreSQL installation, with a specjit build installed in it."""

import os
import shutil
import stat
import tempfile
from pathlib import Path
from typing import Self

from harness.process import HarnessError, require_server_access, run

_COPIED_PROGRAMS = ("postgres", "initdb", "pg_config")


class Installation:
    """The server's directories, mirrored under a temporary root that close() removes.

    The server finds its libraries and shared files relative to its own executable, after
    resolving links. So the executable is copied and the rest is linked. specjit's files are
    always real copies, which a test may replace or delete.
    """

    def __init__(self, pg_config: Path | str, build_dir: Path | str | None = None) -> None:
        options = ["--version", "--bindir", "--libdir", "--pkglibdir", "--sharedir"]
        self.version, *directories = run([pg_config, *options]).splitlines()
        bindir, libdir, pkglibdir, sharedir = map(Path, directories)
        if not (bindir / "postgres").exists():
            raise HarnessError(f"{pg_config} names {bindir}, which holds no PostgreSQL server")
        require_server_access(pkglibdir)

        self.major = int(self.version.removeprefix("PostgreSQL ")[:2])
        self.root = Path(tempfile.mkdtemp(prefix="specjit-install-")).resolve()
        self.bindir = self._mirror(bindir)
        self.pkglibdir = self._mirror(pkglibdir)
        self.sharedir = self._mirror(sharedir)
        self._original_bindir = bindir
        try:
            self.bindir.mkdir(parents=True)
            for name in _COPIED_PROGRAMS:
                shutil.copy(bindir / name, self.bindir)
            # Deepest first, so that a directory we install into is never a link to the original.
            linked = {pkglibdir, sharedir, sharedir / "extension"}
            if libdir.parent == bindir.parent:
                linked.add(libdir)  # conda's executables look in $ORIGIN/../lib
            for directory in sorted(linked, reverse=True):
                self._link_entries(directory)
            if not self._is_relocated():
                self._rewrite_paths(pkglibdir, sharedir)
            if not self._is_relocated():
                raise HarnessError(f"a copy of the server in {bindir} still uses the original")
            if build_dir is not None:
                self._install(Path(build_dir))
            self._open_to_server()
        except BaseException:
            self.close()
            raise

    @property
    def compiler(self) -> Path:
        """The specjit-compile that this installation's library starts."""
        return self.pkglibdir / "specjit-compile"

    def program(self, name: str) -> Path:
        """The path of postgres, psql, pgbench, pg_dump or another of the server's programs."""
        private = self.bindir / name
        return private if private.exists() else self._original_bindir / name

    def close(self) -> None:
        shutil.rmtree(self.root, ignore_errors=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _mirror(self, directory: Path) -> Path:
        return self.root / directory.relative_to("/")

    def _link_entries(self, directory: Path) -> None:
        mirror = self._mirror(directory)
        mirror.mkdir(parents=True, exist_ok=True)
        for entry in directory.iterdir():
            link = mirror / entry.name
            # A specjit that is installed for real must be neither used nor overwritten.
            if not entry.name.startswith("specjit") and not link.exists():
                link.symlink_to(entry)

    def _is_relocated(self) -> bool:
        found = run([self.bindir / "pg_config", "--pkglibdir", "--sharedir"]).splitlines()
        return [*map(Path, found)] == [self.pkglibdir, self.sharedir]

    def _rewrite_paths(self, *directories: Path) -> None:
        """Point our copies at the mirror, in the way conda pointed the originals at its prefix.

        conda builds with a long placeholder prefix, and overwrites it on installing, padded with
        NULs. The placeholder's length stays compiled in, which defeats the server's relative
        look-up; but the padding leaves room for a longer path.
        """
        for name in _COPIED_PROGRAMS:
            image = (self.bindir / name).read_bytes()
            for directory in directories:
                new = bytes(self._mirror(directory)) + b"\0"
                image = image.replace(bytes(directory).ljust(len(new), b"\0"), new)
            (self.bindir / name).write_bytes(image)

    def _install(self, build_dir: Path) -> None:
        if not (build_dir / "cmake_install.cmake").exists():
            raise HarnessError(f"{build_dir} is not a build directory; run scripts/build")
        run(["cmake", "--install", build_dir], env={"DESTDIR": str(self.root)})
        if not (self.pkglibdir / "specjit.so").exists():
            raise HarnessError(f"{build_dir} was built for another server than {self.version}")
        # The server's own programs are wrapped already; see scripts/test-aarch64.
        if emulator := os.environ.get("SPECJIT_EMULATOR"):
            for program in list(self.pkglibdir.glob("specjit-*")):
                real = program.rename(program.with_suffix(".real"))
                program.write_text(f'#!/bin/sh\nexec {emulator} -0 "$0" "{real}" "$@"\n')
                program.chmod(0o755)

    def _open_to_server(self) -> None:
        """Undo mkdtemp's mode and a strict umask, as the server may run under another account."""
        for path in [self.root, *self.root.rglob("*")]:
            if not path.is_symlink():
                path.chmod(0o755 if path.stat().st_mode & stat.S_IXUSR else 0o644)

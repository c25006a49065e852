"""The user's src/test/regress folder, which is only ever read."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from harness import HarnessError
from harness.process import give_to_server

_SCHEDULE = "parallel_schedule"


class Suite:
    """The scripts to run, in the schedule's order: those chosen, or else all."""

    def __init__(self, directory: Path, chosen: Sequence[str]) -> None:
        self.directory = directory
        if not (directory / _SCHEDULE).is_file():
            raise HarnessError(
                f"{directory} has no {_SCHEDULE}; "
                "name the src/test/regress folder of a PostgreSQL source tree"
            )
        lines = (directory / _SCHEDULE).read_text(errors="replace").splitlines()
        scheduled = [
            name
            for line in lines
            if line.startswith("test:")
            for name in line.removeprefix("test:").split()
        ]
        if unknown := [name for name in chosen if name not in scheduled]:
            raise HarnessError(f"{directory / _SCHEDULE} does not list {', '.join(unknown)}")
        self.scripts = [name for name in dict.fromkeys(scheduled) if name in chosen or not chosen]
        if not self.scripts:
            raise HarnessError(f"{directory / _SCHEDULE} lists no scripts")
        for name in self.scripts:
            for needed in (f"sql/{name}.sql", f"expected/{name}.out"):
                if not (directory / needed).is_file():
                    raise HarnessError(f"{directory} has no {needed}")

    def copy_to(self, target: Path) -> None:
        """Make a copy for the server's account, which may be unable to read the original."""
        target.mkdir()
        for folder in ("sql", "expected", "data"):
            (target / folder).mkdir()
            for path in (self.directory / folder).glob("*"):
                if path.is_file():
                    shutil.copyfile(path, target / folder / path.name)
        for path in (target, *target.rglob("*")):
            give_to_server(path)

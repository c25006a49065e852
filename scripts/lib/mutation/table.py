"""The mutations, which mutations.toml lists."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from harness import HarnessError

ROOT = Path(__file__).resolve().parents[3]
_FOLDERS = ("ir_templates", "ir_templates/operators", "ir_templates/values", "jit_plugin")


@dataclass(frozen=True)
class Mutation:
    family: str
    name: str
    file: str  # from the top of the tree
    old: str
    new: str
    test: str  # a pytest node in tests/query
    since: int = 15

    def __str__(self) -> str:
        return f"{self.family}.{self.name}"

    def apply(self, source: str) -> str:
        if (count := source.count(self.old)) != 1:
            raise HarnessError(f"{self}: {self.old!r} is in {self.file} {count} times, not once")
        return source.replace(self.old, self.new)


def _locate(name: str) -> str:
    for folder in _FOLDERS:
        if (ROOT / folder / name).exists():
            return f"{folder}/{name}"
    raise HarnessError(f"mutations.toml names {name}, which is in none of {', '.join(_FOLDERS)}")


def load() -> list[Mutation]:
    families = tomllib.loads(Path(__file__).with_name("mutations.toml").read_text())
    return [
        Mutation(family, name, **fields | {"file": _locate(fields.get("file", f"{family}.c"))})
        for family, mutations in families.items()
        for name, fields in mutations.items()
    ]

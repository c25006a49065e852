"""Checks that the product's folders include one another one way only. scripts/lint runs it.

A file may include files of its own layer and of those below it, so each layer can be read, and
changed, without knowing those above. Differences between servers stay in the lowest.
"""

import argparse
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

SERVER = "ir_templates/server"
TEMPLATES = "ir_templates"
SPEC = "jit_plugin/spec"

#: From the bottom. The folders of one layer may include each other. A subfolder must be listed too.
LAYERS = (
    (SERVER,),
    (TEMPLATES,),
    ("ir_templates/values",),
    ("ir_templates/operators",),
    ("ir_templates/runtime",),
    (SPEC,),
    ("jit_plugin/base",),
    ("jit_plugin/cache", "jit_plugin/cache/supervisor"),
    ("jit_plugin/lower", "jit_plugin/lower/functions"),
    ("jit_plugin/sites",),
    ("jit_plugin/owned", "jit_plugin/owned/sort", "jit_plugin/owned/window"),
    (
        "jit_plugin/pipeline",
        "jit_plugin/pipeline/sources",
        "jit_plugin/pipeline/stages",
        "jit_plugin/pipeline/sinks",
    ),
    ("jit_plugin/provider", "jit_plugin/provider/inspect"),
)

#: A program of its own, built without the server's headers. No layer includes it.
COMPILER = "jit_plugin/compiler"

_HEIGHTS = {folder: height for height, layer in enumerate(LAYERS) for folder in layer}
_SUFFIXES = {".c", ".cpp", ".h", ".def", ".S"}
_INCLUDE = re.compile(r'\s*#\s*include\s*(["<])(.+?)[">]')
_VERSION = re.compile(r"\bPG_(VERSION_NUM|MAJORVERSION_NUM)\b")
_STRING_OR_COMMENT = re.compile(
    r"""("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|/\*.*?\*/|//[^\n]*""", re.S
)


def _folder(file: str) -> str:
    return str(PurePosixPath(file).parent)


def _lines(path: Path) -> list[str]:
    """The lines of a file, with its comments left blank."""
    code = _STRING_OR_COMMENT.sub(lambda at: at[1] or "\n" * at[0].count("\n"), path.read_text())
    return code.split("\n")


class Tree:
    """The product's source files, by their paths from the root."""

    def __init__(self, root: Path) -> None:
        self._files = {
            str(path.relative_to(root)): _lines(path)
            for top in ("ir_templates", "jit_plugin")
            for path in sorted((root / top).rglob("*"))
            if path.suffix in _SUFFIXES
        }

    def violations(self) -> Iterator[str]:
        for folder in sorted({*map(_folder, self._files)} - {*_HEIGHTS, COMPILER}):
            yield f"{folder}: this folder is in no layer; add it to scripts/lib/layers.py"
        for file, lines in self._files.items():
            for number, line in enumerate(lines, 1):
                if complaint := self._complaint(file, line):
                    yield f"{file}:{number}: {complaint}"

    def _complaint(self, file: str, line: str) -> str | None:
        source = _folder(file)
        if (version := _VERSION.search(line)) and source != SERVER:
            return f"only {SERVER} may test {version[0]}"
        included = self._included(file, line)
        if included is None or (target := _folder(included)) == source:
            return None
        if target == COMPILER:
            return f"includes {included}, which is the compiler's own"
        if source == COMPILER:
            if target == SPEC or (target == TEMPLATES and not self._needs_server(included)):
                return None
            return (
                f"includes {included}, but the compiler may include only {SPEC} "
                f"and the files at the top of {TEMPLATES} that need no server"
            )
        if source in _HEIGHTS and _HEIGHTS.get(target, 0) > _HEIGHTS[source]:
            return f"includes {included}, but {target} is above {source}"
        return None

    def _included(self, file: str, line: str) -> str | None:
        """The file of ours that a line includes, looked for in the preprocessor's order."""
        if not (include := _INCLUDE.match(line)):
            return None
        quote, name = include.groups()
        places = [f"{_folder(file)}/{name}", name] if quote == '"' else [name]
        return next((at for at in map(os.path.normpath, places) if at in self._files), None)

    def _needs_server(self, file: str, within: tuple[str, ...] = ()) -> bool:
        """The server's headers are those that are named in quotes, and are not ours."""
        for line in self._files[file]:
            if included := self._included(file, line):
                if included not in within and self._needs_server(included, (*within, file)):
                    return True
            elif (include := _INCLUDE.match(line)) and include[1] == '"':
                return True
        return _folder(file) == SERVER


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="the top of the source tree")
    sys.exit("\n".join(Tree(parser.parse_args().root).violations()) or None)


if __name__ == "__main__":
    main()

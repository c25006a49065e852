"""Compares the structs and enums in two servers' headers. scripts/test-minors runs it.

It reads the headers that specjit includes, and lists each field, size and enumerator that the
second server has changed or dropped. It fails if specjit's source names one of them. Names are all
that it goes by, so it cannot see a use inside one of the server's macros or inline functions.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SIZE = "(size)"

#: One node of LLVM's debug information, such as {"tag": "DW_TAG_member", "name": "xmin"}.
Node = dict[str, str]
#: By type and member: where a field is, how large a struct is, or an enumerator's value.
Layouts = dict[tuple[str, str], str]


def output(*command: str, stdin: str = "") -> str:
    return subprocess.run(
        command, input=stdin, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def product_source() -> str:
    """The code that is compiled with the server's headers, less its comments."""
    paths = [*ROOT.glob("jit_plugin/**/*.[ch]"), *ROOT.glob("ir_templates/**/*.[ch]")]
    ours = {"compiler", "spec", "supervisor"}
    text = "".join(path.read_text() for path in sorted(paths) if path.parent.name not in ours)
    return re.sub(r"/\*.*?\*/", "", text, flags=re.S)


def debug_information(clang: str, pg_config: str, source: str) -> str:
    server, client = output(pg_config, "--includedir-server", "--includedir").splitlines()
    included = sorted(set(re.findall(r'#include "(.+)"', source)))
    # Ours comes first, because it keeps out a header that needs OpenSSL's and Kerberos's.
    headers = [f"{ROOT}/ir_templates/server/client.h"]
    headers += [name for name in included if Path(server, name).exists()]
    unit = "".join(f'#include "{name}"\n' for name in headers)
    with tempfile.TemporaryDirectory() as fallback:
        # As in Dependencies.cmake.
        Path(fallback, "xlocale.h").write_text("#include <locale.h>\n")
        return output(
            *(clang, "-xc", "-", "-S", "-emit-llvm", "-o-", "-D_GNU_SOURCE"),
            *("-g", "-fno-eliminate-unused-debug-types"),
            *(f"-isystem{server}", f"-idirafter{client}", f"-idirafter{fallback}"),
            stdin=unit,
        )


def read_layouts(module: str) -> Layouts:
    nodes: dict[str, Node] = {}
    lists: dict[str, list[str]] = {}
    for number, body in re.findall(r"^(!\d+) = (.*)", module, re.M):
        nodes[number] = dict(re.findall(r'(\w+): "?([^,")]+)', body))
        lists[number] = re.findall(r"!\d+", body)

    def members(composite: Node, prefix: str = "", start: int = 0) -> Iterator[tuple[str, str]]:
        for number in lists[composite["elements"]]:
            member = nodes[number]
            name = prefix + member.get("name", "")
            if "value" in member:
                yield name, member["value"]
                continue
            offset = start + int(member.get("offset", 0))
            inner = nodes.get(member.get("baseType", ""), {})
            if is_composite(inner) and "name" not in inner:
                yield from members(inner, f"{name}.", offset)
            else:
                yield name, f"{int(member.get('size', 0)) / 8:g} bytes at {offset / 8:g}"

    layouts: Layouts = {}
    for node in nodes.values():
        composite = nodes.get(node.get("baseType", ""), {})
        if node.get("tag") != "DW_TAG_typedef" or "name" in composite:
            composite = node
        if is_composite(composite) and "name" in node:
            layouts[node["name"], SIZE] = f"{int(composite.get('size', 0)) // 8} bytes"
            layouts |= {(node["name"], name): place for name, place in members(composite)}
    return layouts


def is_composite(node: Node) -> bool:
    return "elements" in node and node.get("tag") != "DW_TAG_array_type"


def is_named(source: str, owner: str, member: str) -> bool:
    if member == SIZE:
        return bool(re.search(rf"(sizeof|makeNode)\({owner}\)|\b{owner}\s+\w", source))
    return bool(re.search(rf"(->|\.){re.escape(member)}\b", source)) or (
        not member.islower() and bool(re.search(rf"\b{member}\b", source))
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clang")
    parser.add_argument("early", help="a pg_config")
    parser.add_argument("latest", help="another")
    options = parser.parse_args()

    source = product_source()
    try:
        early, latest = (
            read_layouts(debug_information(options.clang, pg_config, source))
            for pg_config in (options.early, options.latest)
        )
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"cannot read the headers: {error}")

    changed = [key for key in early if latest.get(key) != early[key]]
    named = [key for key in changed if is_named(source, *key)]
    for key in changed:
        note = "  <- NAMED IN SPECJIT" if key in named else ""
        print(f"{' '.join(key)}: {early[key]}, now {latest.get(key, 'gone')}{note}")
    print(f"{len(changed)} of {len(early)} changed; specjit names {len(named)} of those")
    return 1 if named else 0


if __name__ == "__main__":
    sys.exit(main())

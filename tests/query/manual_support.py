"""Reading the manual's Markdown, and running its examples."""

import re
from collections import namedtuple
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

_FENCED = re.compile(r"^```(\w*)\n(.*?)^```\n", re.M | re.S)

#: `output` is the block with no language that directly follows the SQL, or "".
Example = namedtuple("Example", "sql output")


def read(page):
    return (ROOT / page).read_text()


def prose(page):
    return _FENCED.sub("", read(page))


def blocks(page, language):
    return [text for name, text in _FENCED.findall(read(page)) if name == language]


def examples(page):
    text = read(page)
    for block in _FENCED.finditer(text):
        if block[1] == "sql":
            after = _FENCED.match(text, block.end() + 1)
            yield Example(block[2], after[2] if after and not after[1] else "")


def run_example(cluster, example, *arguments):
    """Run it in psql, which must print the lines of its output, in order, among any others."""
    __tracebackhide__ = True
    printed = cluster.run("psql", "-Xq", "--set=ON_ERROR_STOP=1", *arguments, stdin=example.sql)
    # psql ends each line of a value but the last with "+".
    lines = (line.removesuffix("+").split() for line in printed.splitlines())
    for line in example.output.splitlines():
        assert line.split() in lines, f"{line!r} is missing from\n{printed}\nof\n{example.sql}"

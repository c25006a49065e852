"""Reads from EXPLAIN's text what a plan's hash joins were like, for a campaign's totals.

The planner may turn a join round, simplify it or drop it, so only the plan says what was tested.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

_JOIN = re.compile(r"(?:Parallel )?Hash ((?:\w+ )*)Join")
_BETWEEN = re.compile(r"(?:Parallel )?(Append|Subquery Scan|Result|Limit)")
_AGGREGATE = re.compile(r"(?:Partial |Finalize )?(\w*Aggregate)")
_PLAIN_KEYS = re.compile(r"(?:[()]|\w+\.\w+|::text| = | AND )+")


@dataclass
class _Node:
    title: str
    indent: int
    details: str = ""
    children: list["_Node"] = field(default_factory=list)

    def below(self) -> Iterator["_Node"]:
        """Itself, and all that it reads from."""
        yield self
        for child in self.children:
            yield from child.below()

    @property
    def joins(self) -> int:
        return sum(bool(_JOIN.match(node.title)) for node in self.below())


def of(text: str) -> Iterator[str]:
    """Each trait completes the words "a hash join"."""
    for root in _parse(text):
        if root.joins:
            yield f"among {root.joins} in all"
            if not any(_AGGREGATE.match(node.title) for node in root.below()):
                yield "under no aggregate"
        for node in root.below():
            if join := _JOIN.match(node.title):
                yield f"of type {join[1].strip().lower() or 'inner'}"
                yield from _keys(node)
                yield from _inputs(node)
                yield from _run(node, workers="Workers Planned" in text)
            elif node.joins and (
                above := _BETWEEN.match(node.title) or _AGGREGATE.match(node.title)
            ):
                yield f"under {above[1]}"
                if "Disk Usage" in node.details:
                    yield "under groups that spilled"


def _parse(text: str) -> list[_Node]:
    """A subplan is a tree of its own. So is any line that is no part of a plan."""
    roots: list[_Node] = []
    path: list[_Node] = []
    for line in text.splitlines():
        title = line.lstrip()
        node = _Node(title.removeprefix("->  "), len(line) - len(title))
        is_child = title.startswith("->  ")
        if node.indent and not is_child and not title.startswith(("SubPlan", "InitPlan")):
            if path:
                path[-1].details += f"{title}\n"
            continue
        path = [above for above in path if above.indent < node.indent]
        (path[-1].children if is_child and path else roots).append(node)
        path.append(node)
    return roots


def _keys(join: _Node) -> Iterator[str]:
    for condition in re.findall(r"^Hash Cond: (.*)", join.details, re.M):
        yield from (f"on {kind}" for kind in re.findall(r"([a-z]+)_key\d", condition))
        if " AND " in condition:
            yield "with several keys"
        if not _PLAIN_KEYS.fullmatch(condition):
            yield "with a computed key"
    if "Join Filter" in join.details:
        yield "with a join filter"
    if "Inner Unique: true" in join.details:
        yield "with a unique inner side"


def _probes(node: _Node) -> int:
    """How many hash tables a row meets on its way from a scan up to this node."""
    if _JOIN.match(node.title):
        return 1 + max(map(_probes, node.children[:1]), default=0)
    return max(map(_probes, node.children), default=0) if _BETWEEN.match(node.title) else 0


def _inputs(join: _Node) -> Iterator[str]:
    yield f"that is probe {_probes(join)} of a row"
    if all(child.joins for child in join.children):
        yield "with joins on both sides"
    for side, parent in zip(("outer", "inner"), (join, *join.children[1:]), strict=False):
        if parent.children and (between := _BETWEEN.match(parent.children[0].title)):
            yield f"whose {side} side is {between[1]}"


def _run(join: _Node, *, workers: bool) -> Iterator[str]:
    for table in join.children[1:]:
        shared = "shared " * table.title.startswith("Parallel")
        if batches := re.search(r"Batches: (\d+)", table.details):
            yield f"with a {shared}table in {'one batch' if batches[1] == '1' else 'batches'}"
        # Each worker counts as a loop.
        if not workers and re.search(r"loops=([2-9]|\d\d)", join.title):
            yield f"rescanned, with its table {'kept' if 'loops=1)' in table.title else 'rebuilt'}"

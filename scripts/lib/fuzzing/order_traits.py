"""What the sorts and windows of a plan were like, by the site of the library that runs them."""

import re

#: From a node's name to that of its first child.
_ABOVE = r" \(actual.*\n(?:(?!.*->).*\n)* *->  "
TRAITS = {
    "compare": {
        "a sort in memory": r"Sort Method: quicksort",
        "a sort of a thousand rows or more": r"(?<!Incremental )Sort \(actual rows=\d{4}",
        "a bounded sort": r"top-N heapsort",
        "a sort that spilled": r"Sort Methods?: .*external",
        "an incremental sort": r"Full-sort Groups",
        "an incremental sort of a large group": r"Pre-sorted Groups",
        "a rescanned sort": r"Sort \(actual .*loops=([2-9]|\d\d)",
        "a sort above a join": rf"Sort{_ABOVE}.*(Join|Loop)",
        "a sort in workers": r"Worker \d+: +Sort Method",
    },
    "window": {
        "stacked windows": r"(?s)WindowAgg \(actual.*WindowAgg \(actual",
        "a window with a run condition": r"Run Condition",
        "a window under a limit": rf"Limit{_ABOVE}WindowAgg",
        "a rescanned window": r"WindowAgg \(actual .*loops=([2-9]|\d\d)",
        "a window in a plan that spilled": r"LOG:  \w+: temporary file",
    },
}


def of(explained: str) -> set[tuple[str, str]]:
    if "Workers Launched" in explained:  # Each worker counts as a loop.
        explained = re.sub(r"loops=\d+", "loops=1", explained)
    return {
        (site, trait)
        for site, traits in TRAITS.items()
        for trait, pattern in traits.items()
        if re.search(pattern, explained)
    }

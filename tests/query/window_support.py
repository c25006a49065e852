"""What the tests of windows share."""

from support import WINDOW

#: In the order of a frame, whose end may not be of an earlier kind than its start.
BOUNDS = (
    "unbounded preceding",
    "{} preceding",
    "current row",
    "{} following",
    "unbounded following",
)


def frames(mode, offset):
    """A frame with each kind of start and end. `offset()` gives each offset."""
    return [
        f"{mode} between {start.format(offset())} and {end.format(offset())}"
        for number, start in enumerate(BOUNDS[:-1])
        for end in BOUNDS[max(number, 1) :]
    ]


def over(calls, source, window, also="n"):
    targets = ", ".join(f"{call} over w" for call in calls)
    return f"select {also}, {targets} from {source} window w as ({window})"


def assert_owned(db, sql, windows=1):
    """The library ran each of the query's windows."""
    __tracebackhide__ = True
    found = [entry for entry in db.explain(sql) if entry.site in WINDOW]
    assert [entry.kernel for entry in found if entry.rows] == ["library"] * windows, found


def check(db, sql, windows=1):
    __tracebackhide__ = True
    rows = db.compare(sql, ordered=True)
    assert_owned(db, sql, windows)
    return rows

"""Throwaway PostgreSQL servers for the tests, the benchmark and the demo."""

from harness.cluster import EAGER_SETTINGS, Cluster, Settings
from harness.installation import Installation
from harness.process import HarnessError
from harness.session import Row, Session

__all__ = [
    "EAGER_SETTINGS",
    "Cluster",
    "HarnessError",
    "Installation",
    "Row",
    "Session",
    "Settings",
]

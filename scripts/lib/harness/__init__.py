"""Throwaway PostgreSQL servers for the tests, the benchmark and the demo."""

from harness.cluster import Cluster, Settings
from harness.installation import Installation
from harness.process import HarnessError
from harness.session import Row, Session

__all__ = ["Cluster", "HarnessError", "Installation", "Row", "Session", "Settings"]

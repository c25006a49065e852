"""Campaigns of random SQL against a throwaway server: scripts/fuzz-queries and scripts/sqlsmith."""

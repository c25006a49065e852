"""The benchmark runner (bench/run) and the demo (scripts/demo)."""

"""Breaking the templates on purpose, to see a test fail. See scripts/mutate."""

"""The table behind scripts/mutate keeps up with the templates and the tests."""

import re

import pytest

from mutation import table

MUTATIONS = table.load()
TEMPLATES = table.ROOT / "ir_templates"


@pytest.mark.parametrize("mutation", MUTATIONS, ids=str)
def test_it_applies_and_names_a_test(mutation):
    source = (table.ROOT / mutation.file).read_text()
    assert mutation.apply(source) != source
    file, *_, function = mutation.test.partition("[")[0].split("::")
    assert re.search(rf"def {function}\(", (table.ROOT / "tests/query" / file).read_text())


def test_every_file_of_templates_is_a_family():
    folders = (TEMPLATES, TEMPLATES / "operators", TEMPLATES / "values")
    files = {path.stem for folder in folders for path in folder.glob("*.c")}
    # That one only prefetches, so no slip in it can change an answer.
    assert files - {"ahead"} <= {each.family for each in MUTATIONS}

"""Every operation that a spec can name is required of some query in the folders here."""

import ast
import re
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


def required_operations():
    for path in HERE.rglob("test_*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.keyword) and node.arg == "has":
                for part in ast.walk(node.value):
                    if isinstance(part, ast.Constant):
                        yield from str(part.value).split()


def test_every_operation_is_required_by_a_test():
    templates = (ROOT / "ir_templates/templates.def").read_text()
    forms = (ROOT / "jit_plugin/spec/forms.def").read_text()
    declared = re.findall(r"^TEMPLATE\((\w+)", templates, re.M)
    declared += re.findall(r'^FORM\(\w+,\s*"(\w+)"', forms, re.M)
    assert not set(declared) - set(required_operations())

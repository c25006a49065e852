"""usage: uncovered.py SOURCE_ROOT SPEC_DIRECTORY. Lists the operations that have no IR test."""

import re
import sys
from pathlib import Path


def declared(path: Path, pattern: str) -> set[str]:
    names = set(re.findall(pattern, path.read_text(), re.MULTILINE))
    if not names:
        sys.exit(f"found no declarations in {path}")
    return names


def main(root: Path, specs: Path) -> int:
    forms = declared(root / "jit_plugin/spec/forms.def", r'^FORM\(\w+,\s*"(\w+)"')
    templates = declared(root / "ir_templates/templates.def", r"^TEMPLATE\((\w+),")
    for path in specs.glob("*.spec"):
        text = path.read_text()
        used = set(re.findall(r"\((\w+)", re.sub(r";.*", "", text)))
        checked = re.findall(r"^; CHECK(?:-NEXT|-DAG)?:.*@(\w+?)(?:_advance)?\(", text, re.M)
        forms -= used
        templates -= used.intersection(checked)
    for name in sorted(forms):
        print(f"no IR test has the form {name}")
    for name in sorted(templates):
        print(f"no IR test uses and checks the template {name}")
    return 1 if forms or templates else 0


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))

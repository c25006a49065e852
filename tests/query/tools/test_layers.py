"""The check of scripts/lint that folders include one another one way only."""

import subprocess
import sys

import pytest

import layers

HEADERS = {
    "ir_templates/server/executor.h": '#include "postgres.h"\n#if PG_VERSION_NUM >= 160000\n#endif',
    "ir_templates/status.h": "#include <stdint.h>",
    "ir_templates/template.h": '#include "postgres.h"',
    "ir_templates/frame.h": '#include "frame.h"\n#include "template.h"',
    "ir_templates/values/bytes.h": "",
    "jit_plugin/spec/spec.h": "",
    "jit_plugin/base/clock.h": "",
    "jit_plugin/compiler/Kernel.h": "",
    "jit_plugin/sites/site.h": "",
    "jit_plugin/pipeline/sinks/sink.h": "",
}


def violations(root, file, text):
    for name, content in (HEADERS | {file: text}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content + "\n")
    return list(layers.Tree(root).violations())


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("jit_plugin/provider/a.c", '#include "jit_plugin/sites/site.h"'),
        ("jit_plugin/pipeline/a.c", '#include "sinks/sink.h"'),
        ("jit_plugin/base/a.c", '#include "utils/guc.h"'),
        ("jit_plugin/base/a.c", '/*\n#include "jit_plugin/sites/site.h"\nPG_VERSION_NUM */'),
        ("jit_plugin/compiler/A.cpp", '#include "Kernel.h"\n#include "llvm/IR/Module.h"'),
        ("jit_plugin/compiler/A.cpp", '#include "jit_plugin/spec/spec.h"'),
        ("jit_plugin/compiler/A.cpp", '#include "ir_templates/status.h"'),
    ],
)
def test_what_is_allowed(tmp_path, file, text):
    assert violations(tmp_path, file, text) == []


@pytest.mark.parametrize(
    ("file", "text", "complaint"),
    [
        ("jit_plugin/lower/a.c", '#include "jit_plugin/sites/site.h"', "is above"),
        ("jit_plugin/lower/functions/a.c", '#include "../../sites/site.h"', "is above"),
        ("jit_plugin/owned/a.h", "# include <jit_plugin/pipeline/sinks/sink.h>", "is above"),
        ("ir_templates/runtime/a.c", '#include "jit_plugin/spec/spec.h"', "is above"),
        ("ir_templates/a.def", '#include "values/bytes.h"', "is above"),
        ("ir_templates/server/a.c", '#include "ir_templates/status.h"', "is above"),
        ("jit_plugin/provider/a.c", '#include "jit_plugin/compiler/Kernel.h"', "compiler's own"),
        ("jit_plugin/compiler/A.cpp", '#include "jit_plugin/base/clock.h"', "may include only"),
        ("jit_plugin/compiler/A.cpp", '#include "ir_templates/values/bytes.h"', "may include only"),
        ("jit_plugin/compiler/A.cpp", '#include "ir_templates/template.h"', "need no server"),
        ("jit_plugin/compiler/A.cpp", '#include "ir_templates/frame.h"', "need no server"),
        ("jit_plugin/sites/a.c", "#if PG_VERSION_NUM >= 170000", "may test PG_VERSION_NUM"),
        ("ir_templates/a.c", 'f("/*", PG_VERSION_NUM, "*/");', "may test PG_VERSION_NUM"),
    ],
)
def test_what_is_refused(tmp_path, file, text, complaint):
    (found,) = violations(tmp_path, file, f"/* Two\n   lines. */\n{text}")
    assert found.startswith(f"{file}:3: ")
    assert complaint in found


@pytest.mark.parametrize("folder", ["jit_plugin", "jit_plugin/new", "jit_plugin/sites/new"])
def test_a_folder_in_no_layer_fails_the_command(tmp_path, folder):
    (found,) = violations(tmp_path, f"{folder}/a.c", '#include "jit_plugin/spec/spec.h"')
    assert found.startswith(f"{folder}: this folder is in no layer")
    command = [sys.executable, layers.__file__, tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (1, found + "\n")

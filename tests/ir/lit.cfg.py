"""The IR tests. ctest sets SPECJIT_BUILD_DIR, PG_CONFIG and PYTHONPATH, and passes llvm_bindir."""

import os
import shlex
import sys
from pathlib import Path

import lit.formats

if "llvm_bindir" not in lit_config.params or "SPECJIT_BUILD_DIR" not in os.environ:
    lit_config.fatal("run these through ctest, or set SPECJIT_BUILD_DIR and pass -Dllvm_bindir=")
build_dir = Path(os.environ["SPECJIT_BUILD_DIR"]).resolve()

config.name = "ir"
config.suffixes = [".spec", ".sql", ".test"]
config.test_format = lit.formats.ShTest()
config.test_source_root = str(Path(__file__).parent)
config.test_exec_root = lit_config.params.get("output_dir", str(build_dir / "tests" / "ir"))
compiler_dir = lit_config.params.get("compiler_dir", str(build_dir / "bin"))
config.environment["PATH"] = os.pathsep.join(
    [compiler_dir, lit_config.params["llvm_bindir"], os.environ["PATH"]]
)
config.substitutions += [
    ("%{llvm}", "specjit-compile --emit=llvm %s"),
    ("%{opt}", "specjit-compile --emit=llvm-opt %s"),
    # Only the runtime's slow paths, named specjit_*, may allocate or detoast.
    ("%{in-place}", "--implicit-check-not='{{@(pg_detoast|palloc|MemoryContext|numeric_)}}'"),
    ("%{no-fmgr}", "--implicit-check-not='{{call [^@]*%%[a-z0-9._]+\\(|@[A-Za-z]*FunctionCall}}'"),
    ("%{python}", shlex.quote(sys.executable)),
]

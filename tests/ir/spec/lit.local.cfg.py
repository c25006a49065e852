"""Before its own RUN lines, every spec must link for this machine and generate code for AArch64."""

import lit.formats

config.test_format = lit.formats.ShTest(
    preamble_commands=[
        "specjit-compile %s -o %t.so",
        "specjit-compile --target=aarch64-linux-gnu --emit=asm %s | FileCheck %S/aarch64.check",
    ]
)

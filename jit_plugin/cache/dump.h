/* What jit_dump_bitcode asks for. */
#ifndef SPECJIT_DUMP_H
#define SPECJIT_DUMP_H

#include "cache.h"

/* Waits for the compiler.  A failure is logged, and is not an error. */
extern void dump_bitcode(const Kernel *kernel);

#endif

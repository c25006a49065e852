/*
 * The microseconds that may yet be spent on compiling what no running query will repay.  Compiles
 * draw on them and kernels earn them, so shapes that never come back cost a bounded share.
 */
#ifndef SPECJIT_ALLOWANCE_H
#define SPECJIT_ALLOWANCE_H

#include "postgres.h"

extern int64 allowance_left(void);
extern void allowance_add(int64 microseconds);

#endif

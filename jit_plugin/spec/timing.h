/* The part of spec_check that judges when operations run.  timing.c gives the rules. */
#ifndef SPECJIT_SPEC_TIMING_H
#define SPECJIT_SPEC_TIMING_H

#include "spec.h"

/* For a kernel that has passed every other check. */
extern bool check_timing(const SpecNode *kernel, SpecError *error);

#endif

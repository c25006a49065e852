/* Making the sieve of ir_templates/operators/probe.h from a join's table. */
#ifndef SPECJIT_SIEVE_H
#define SPECJIT_SIEVE_H

#include "ir_templates/operators/probe.h"

/* It is allocated with the table, which must be complete.  It has no words if that is too large. */
extern Sieve sieve_create(HashJoinTable table);

#endif

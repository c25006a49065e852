/*
 * What all backends have in common if the library is preloaded.  Otherwise each has its own copy,
 * and nothing else changes.
 */
#ifndef SPECJIT_SHARED_H
#define SPECJIT_SHARED_H

#include "postgres.h"

#include "port/atomics.h"

#include "counters.h"

typedef struct SharedState
{
	/* counters.c */
	pg_atomic_uint64 counters[COUNTERS];
	pg_atomic_uint64 counted_since;
	Declines declines;

	/* allowance.c */
	pg_atomic_uint64 allowance;

	/* failures.c */
	pg_atomic_uint64 last_cause; /* a hash */
	pg_atomic_uint64 last_report;
} SharedState;

extern SharedState *shared_state;

extern void shared_state_init(void);
extern bool state_is_shared(void);

#endif

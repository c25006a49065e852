/*
 * What we keep about one run of a plan.  It lives in the executor's memory, and releases its
 * kernels when that goes, whether the query ends or fails.
 */
#ifndef SPECJIT_EXECUTION_H
#define SPECJIT_EXECUTION_H

#include "ir_templates/server/executor.h"

#include "lib/ilist.h"

typedef struct Execution
{
	EState *estate;
	bool eager;
	int32 arrival_row;	/* at which each site waits for its kernel; 0 if heat decides */
	bool inspecting;	/* sites that can never be compiled are listed too, with their reasons */
	bool only_lists;	/* the plan will not run */
	struct Site *sites; /* most recent first */

	/* A source that was pumped from above, and that the server is on its way down to. */
	struct Source *awaited;

	/* How many are in scan_fetch_unfiltered, and so seem to have no filter and no projection. */
	int disguised_scans;

	struct Findings *findings; /* once EXPLAIN has asked for them */

	/* For heat.c. */
	int32 *tiny_runs;
	int64 rows;
	uint32 fingerprint;
	bool sampled;
	bool anticipates; /* it has wanted a compile, so others may be worth starting early */
	int64 started;	  /* when the first site was polled */
	int64 spent;	  /* microseconds, on lowering that has not led to a kernel */

	dlist_node link;
	MemoryContextCallback on_end;
	JitContext *jit; /* for EXPLAIN; made when the first kernel runs */
} Execution;

typedef enum Intent
{
	TO_RUN,
	TO_INSPECT, /* run it, and be able to say what became of each site */
	TO_LIST		/* only say what sites it has */
} Intent;

/* The current memory context must be the executor's. */
extern Execution *execution_begin(EState *estate, Intent intent);

extern Execution *execution_find(const EState *estate);

/* Adds a kernel, and the microseconds that it took to lower and to wait for, to EXPLAIN's block. */
extern void execution_count_kernel(Execution *execution, int64 lowering, int64 waiting);

/* The provider's release_context callback. */
extern void execution_release_context(JitContext *context);

#endif

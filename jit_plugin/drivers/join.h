/* Keeping the filter of ir_templates/join.h in step with a hash join's table. */
#ifndef SPECJIT_DRIVERS_JOIN_H
#define SPECJIT_DRIVERS_JOIN_H

#include "ir_templates/join.h"
#include "nodes/execnodes.h"

typedef struct Probe
{
	HashJoinState *join;
	JoinFilter filter;
	int64 offered; /* rows that have reached the test since the table, or the filter, was made */
	int64 dropped;

	/* Private.  The filter goes with the table's memory. */
	bool built;
	MemoryContextCallback on_destroy;
} Probe;

/* Call between pages.  Builds the filter once that will pay, and stops using one that does not. */
extern void probe_review(Probe *probe);

#endif

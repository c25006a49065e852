/* Keeping what a scan knows of the hash table above it (ir_templates/operators/join.h) in step with
 * that. */
#ifndef SPECJIT_DRIVERS_PROBE_H
#define SPECJIT_DRIVERS_PROBE_H

#include "jit_plugin/sites/execution.h"
#include "ir_templates/operators/join.h"

typedef struct Probe
{
	JoinFilter filter;
	int64 offered; /* rows that have reached the test since the table, or the filter, was made */
	int64 dropped;

	/* Private.  The filter goes with the table's memory. */
	bool built;
	MemoryContextCallback on_destroy;
	int64 scanned; /* rows of the pages begun, and those of them that have gone up, of late */
	int64 kept;
} Probe;

/* For a scan under that node: a hash join, or a hashed aggregate. */
extern Probe *probe_begin(const Execution *execution, PlanState *node);

/*
 * Call before each page, with its number of rows.  Builds the filter once that will pay, stops
 * using one that does not, and decides whether the kernel is to look ahead.
 */
extern void probe_review(Probe *probe, int rows);

static inline void
probe_count(Probe *probe, int dropped, int kept)
{
	probe->offered += dropped + kept;
	probe->dropped += dropped;
	probe->kept += kept;
	/* From this the join decides, when it is next rescanned, which of its sides to read first. */
	if (dropped > 0)
		probe->filter.join->hj_OuterNotEmpty = true;
}

#endif

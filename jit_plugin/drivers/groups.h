/*
 * An Agg node whose input rows are aggregated before they reach it.  Each group's first row
 * still goes up to the node, which makes the states, decides about spilling, and finishes them.
 */
#ifndef SPECJIT_DRIVERS_GROUPS_H
#define SPECJIT_DRIVERS_GROUPS_H

#include "ir_templates/operators/groups.h"
#include "jit_plugin/sites/site.h"

typedef struct Fusion
{
	AggState *agg;
	PlanState *append; /* between the node and the scans, or NULL */
	bool abandoned;	   /* too few rows were finding their group in the cache */
	bool has_miss;	   /* the last row that went up is described in table->missed */
	int64 hits;		   /* since the cache was last emptied */

	/* Private.  The cache goes when the aggregate resets its memory, for a rescan or a new batch.
	 */
	MemoryContext memory;
	MemoryContextCallback on_reset;
	GroupTable *table;
	const Kernel *kernel; /* that the cache is for; another may encode the keys differently */
	int64 misses;
	GroupTable *empty; /* takes the cache's place for a row that must go up */
	bool bypassed;
} Fusion;

/* Starts a fusion if the node is an Agg over scans that could take its rows; otherwise NULL. */
extern Fusion *fusion_begin(PlanState *node);

/*
 * Call after each row that has gone up, before that row's memory is reset and the kernel runs
 * again. False if the kernel is of too little use, in which case the site has been declined.
 */
extern bool fusion_prepare(Fusion *fusion, Site *site);

#endif

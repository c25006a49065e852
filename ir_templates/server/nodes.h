/*
 * Keeping our own state with the server's plan nodes.  The server passes our hooks nothing but the
 * node, which has no field for an extension's use.
 */
#ifndef SPECJIT_SERVER_NODES_H
#define SPECJIT_SERVER_NODES_H

#include "executor.h"

/* The pointer is in "innerops", which the server reads only if a flag that it never sets is set. */
static inline void *
node_attachment(const PlanState *node)
{
	return (void *) node->innerops;
}

static inline void
node_set_attachment(PlanState *node, void *attachment)
{
	Assert(!node->inneropsset);
	node->innerops = attachment;
}

/* Has a node of our own making count its rows. */
static inline void
node_begin_counting(PlanState *node)
{
#if PG_VERSION_NUM >= 190000
	node->instrument = InstrAllocNode(0, false);
#else
	node->instrument = InstrAlloc(1, 0, false);
#endif
}

/* Counts rows in EXPLAIN ANALYZE as if the node had returned them. */
static inline void
node_count_rows(PlanState *node, int64 rows)
{
	if (node->instrument != NULL)
		node->instrument->tuplecount += (double) rows;
}

#endif

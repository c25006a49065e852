/*
 * Keeping our own state with the server's plan nodes.  The server passes our hooks nothing but the
 * node, or a sort's descriptor, and has no field for an extension's use in either.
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

/* A copy of the descriptor, with the pointer in front of it. */
static inline TupleDesc
descriptor_with_attachment(TupleDesc original, void *attachment)
{
	void **memory = palloc(sizeof(void *) + TupleDescSize(original));

	memory[0] = attachment;
	TupleDescCopy((TupleDesc) &memory[1], original);
	return (TupleDesc) &memory[1];
}

static inline void *
descriptor_attachment(TupleDesc descriptor)
{
	return ((void **) descriptor)[-1];
}

/* Counts rows in EXPLAIN ANALYZE as if the node had returned them. */
static inline void
node_count_rows(PlanState *node, int64 rows)
{
	if (node->instrument != NULL)
		node->instrument->tuplecount += (double) rows;
}

#endif

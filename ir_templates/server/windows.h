/* Differences between the supported servers' WindowAgg nodes. */
#ifndef SPECJIT_SERVER_WINDOWS_H
#define SPECJIT_SERVER_WINDOWS_H

#include "executor.h"

#include "miscadmin.h"
#include "utils/tuplestore.h"

/*
 * From 18, EXPLAIN ANALYZE shows where the node kept its rows, and asks its store.  This gives it
 * one to ask, which the node ends.  A store with no memory goes to the disk with its first row.
 */
static inline void
window_explain_storage(WindowAggState *node, TupleTableSlot *row, bool on_disk)
{
#if PG_VERSION_NUM >= 180000
	if (node->buffer != NULL)
		tuplestore_end(node->buffer);
	node->buffer = tuplestore_begin_heap(false, false, on_disk ? 0 : work_mem);
	if (on_disk)
		tuplestore_puttupleslot(node->buffer, row);
#endif
}

/* IGNORE NULLS or RESPECT NULLS, from 19.  Some functions raise an error for either. */
static inline bool
has_null_treatment(const WindowFunc *function)
{
#if PG_VERSION_NUM >= 190000
	return function->ignore_nulls != NO_NULLTREATMENT;
#else
	return false;
#endif
}

/* Before the server's own code runs the node. */
static inline void
window_forget_storage(WindowAggState *node)
{
	if (node->buffer != NULL)
		tuplestore_end(node->buffer);
	node->buffer = NULL;
}

#endif

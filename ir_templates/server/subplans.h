/* The table of a hashed subplan, which is part of its SubPlanState. */
#ifndef SPECJIT_SERVER_SUBPLANS_H
#define SPECJIT_SERVER_SUBPLANS_H

#include "executor.h"

/* For a table of one column, and a value that is not NULL. */
static inline bool
subplan_table_has(SubPlanState *node, Datum value)
{
	TupleTableSlot *slot = ExecClearTuple(node->projLeft->pi_state.resultslot);
	bool found;

	slot->tts_values[0] = value;
	slot->tts_isnull[0] = false;
	found = FindTupleHashEntry(node->hashtable, ExecStoreVirtualTuple(slot), node->cur_eq_comp,
#if PG_VERSION_NUM >= 180000
							   node->lhs_hash_expr
#else
							   node->lhs_hash_funcs
#endif
							   ) != NULL;
	ExecClearTuple(slot);
	MemoryContextReset(node->hashtable->tempcxt);
	return found;
}

/*
 * Some minor releases have a flag, "hashtablestale", in what is otherwise zeroed padding.  A build
 * must serve them all, so it is found by its place.
 */
#define STALE_FLAG (offsetof(SubPlanState, havenullrows) + sizeof(bool))
StaticAssertDecl(STALE_FLAG < MAXALIGN(STALE_FLAG), "the flag has room");

/* Would the server search the table as it is, and not first build it? */
static inline bool
subplan_table_is_current(const SubPlanState *node)
{
	return node->hashtable != NULL && node->planstate->chgParam == NULL &&
		   !((const char *) node)[STALE_FLAG];
}

/*
 * Memory that is emptied or deleted when the table is next built.  From 19 nothing can be freed in
 * the table's own, so each call makes a child of that.
 */
static inline MemoryContext
subplan_table_memory(const SubPlanState *node)
{
#if PG_VERSION_NUM >= 190000
	return AllocSetContextCreate(node->tuplesContext, "specjit subplan", ALLOCSET_DEFAULT_SIZES);
#else
	return node->hashtablecxt;
#endif
}

/* Gives one state the table of another of the same subplan, built or not. */
static inline void
subplan_share_table(SubPlanState *to, const SubPlanState *from)
{
	size_t start = offsetof(SubPlanState, hashtable);

	memcpy((char *) to + start, (const char *) from + start,
		   offsetof(SubPlanState, innerecontext) - start);
#if PG_VERSION_NUM >= 190000
	/* A state empties only its own memory after a search. */
	if (to->hashtable != NULL)
		to->hashtable->tempcxt = to->innerecontext->ecxt_per_tuple_memory;
	if (to->hashnulls != NULL)
		to->hashnulls->tempcxt = to->innerecontext->ecxt_per_tuple_memory;
#endif
}

#endif

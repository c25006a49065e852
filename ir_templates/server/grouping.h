/*
 * The server's nodes that group rows: the differences between versions, and what they keep private.
 */
#ifndef SPECJIT_SERVER_GROUPING_H
#define SPECJIT_SERVER_GROUPING_H

#include "executor.h"

#include "access/htup_details.h"
#include "access/parallel.h"
#include "common/hashfn.h"
#include "port/pg_bitutils.h"

/*
 * A look-up that would have to step further than this from a hash's own entry makes the table grow,
 * even if the group is there.  It is SH_GROW_MAX_DIB, which the server's header undefines.
 */
#define GROUP_MOST_STEPS 25

/* The least that the server's table takes for a group, as it is at most nine tenths full. */
#define SERVERS_ENTRY_BYTES (sizeof(TupleHashEntryData) * 10 / 9)

/* What the hash of a row's keys starts from.  Each process of a partial aggregate has its own. */
static inline uint32
group_hash_seed(const AggState *agg)
{
	return DO_AGGSPLIT_SKIPFINAL(agg->aggsplit) ? murmurhash32(ParallelWorkerNumber) : 0;
}

/*
 * Returns the zeroed entries of an empty table.  The node's rescan still has a tiny one to reset.
 */
static inline void *
hash_table_take_entries(TupleHashTable table)
{
	tuplehash_hash *old = table->hashtab;

	Assert(old->members == 0);
	table->hashtab = tuplehash_create(old->ctx, 1, table);
	return old->data;
}

static inline MinimalTuple
form_minimal_tuple(TupleDesc descriptor, Datum *values, bool *nulls)
{
#if PG_VERSION_NUM >= 180000
	return heap_form_minimal_tuple(descriptor, values, nulls, 0);
#else
	return heap_form_minimal_tuple(descriptor, values, nulls);
#endif
}

/*
 * A SetOp's plan.  Before 18 it has one child, in whose rows a flag tells the left from the right.
 */
typedef struct SetOpShape
{
	const AttrNumber *columns;
	const Oid *operators; /* of equality, unless "by_ordering" */
	const Oid *collations;
	bool by_ordering;
	AttrNumber flag; /* or 0 */
	int first_side;	 /* -1 if the two are mixed */
} SetOpShape;

static inline SetOpShape
set_operation_shape(const SetOp *plan)
{
#if PG_VERSION_NUM >= 180000
	return (SetOpShape) {plan->cmpColIdx,
						 plan->cmpOperators,
						 plan->cmpCollations,
						 plan->strategy == SETOP_SORTED,
						 0,
						 0};
#else
	return (SetOpShape) {plan->dupColIdx, plan->dupOperators, plan->dupCollations,
						 false,			  plan->flagColIdx,	  plan->firstFlag};
#endif
}

/* Does any aggregate count on its input having been sorted below the node? */
static inline bool
aggregate_wants_order(const AggState *agg)
{
#if PG_VERSION_NUM >= 160000
	for (int i = 0; i < agg->numtrans; i++)
	{
		if (agg->pertrans[i].aggref->aggpresorted)
			return true;
	}
#endif
	return false;
}

/* Makes a DISTINCT aggregate an ordinary one, for transitions that are prepared after this. */
static inline void
aggregate_forget_distinct(AggStatePerTrans pertrans)
{
	pertrans->numDistinctCols = pertrans->numSortCols = 0;
#if PG_VERSION_NUM >= 160000
	pertrans->aggsortrequired = false;
#endif
}

/*
 * Prepares the node's transitions as a hashed aggregate's, for so many sets of states in that
 * memory.  They find those in "all_pergroups", where any may be NULL, and take any kind of slot.
 * Only the "wanted" ones run, unless that is NULL.  None sorts its input, or looks for repeats.
 */
extern ExprState *transitions_prepare(AggState *agg, int nsets, ExprContext *memory,
									  const bool *wanted);

/* From 18, they insist that no result is asked for. */
static inline void
transitions_run(ExprState *transitions, ExprContext *econtext)
{
#if PG_VERSION_NUM >= 180000
	ExecEvalExprNoReturnSwitchContext(transitions, econtext);
#else
	bool isnull;

	(void) ExecEvalExprSwitchContext(transitions, econtext, &isnull);
#endif
}

/* Prepares the transitions of each of a sorted or plain node's phases again. */
extern void transitions_renew(AggState *agg);

#endif

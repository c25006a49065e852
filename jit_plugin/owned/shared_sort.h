/*
 * A Sort node whose work_mem is shared with the early states in front of it.
 *
 * Those may always take a small extra.  What they take beyond that is taken from the sort, up to
 * what the rows that they have absorbed would have taken there, so it never spills where it would
 * not have alone.  A sort's limit is fixed when it begins, so it is then begun again with a lower
 * one, and what it held is moved over.  There must be room for both copies.
 */
#ifndef SPECJIT_SHARED_SORT_H
#define SPECJIT_SHARED_SORT_H

#include "jit_plugin/sites/node.h"

typedef struct SharedSort
{
	const NodeHook *hook; /* on the Sort */
	Feed *feed;

	/* Private. */
	size_t yielded;		   /* to the early states */
	MemoryContext caller;  /* in which the Sort's input runs */
	MemoryContext sorting; /* holds the sort, so that it can be measured */
	size_t sorted_bytes;   /* the most that it has been seen to take */
	int saved_work_mem;	   /* while a sort is being begun; otherwise 0 */
	bool outgrown;		   /* it is to be begun again */
	bool paused;		   /* it has been told that its input has ended, though that has not */
	Tuplesortstate *old;
	TupleTableSlot *old_row; /* that has been read from the old sort, and not yet passed on */
} SharedSort;

/* Call every so many sorted rows.  The sort gives up that much, if it is worth beginning again. */
extern void shared_sort_yield(SharedSort *self, size_t bytes);

/* What the early states may take beside the sort as it now is. */
extern size_t shared_sort_leaves(const SharedSort *self);

/* Runs a Sort that has yet to read its input, and returns its first row. */
extern TupleTableSlot *shared_sort_fill(SharedSort *self);

/* For the feed's function.  "next" gives the input's next row that is to be sorted. */
extern TupleTableSlot *shared_sort_input(SharedSort *self, ExecProcNodeMtd next);

#endif

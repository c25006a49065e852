/*
 * A Sort node whose work_mem is shared with the early states in front of it, by the rules of
 * runtime/sort_share.h.  The states are granted no more than the rows that they have absorbed would
 * have taken in the sort, so it never spills where it would not have alone.
 */
#ifndef SPECJIT_SHARED_SORT_H
#define SPECJIT_SHARED_SORT_H

#include "ir_templates/operators/distinct.h"
#include "jit_plugin/sites/node.h"

typedef struct SharedSort
{
	EarlyMemory early;
	const NodeHook *hook; /* on the Sort */
	Feed *feed;
	double expected_values; /* of the aggregate that has the most distinct ones */
	int64 absorbed;			/* rows */
	size_t absorbed_bytes;	/* that they are known to have held */
	int64 rising;			/* those of them that brought a new greatest record */
	size_t granted;			/* to the early states */
	bool exhausted;			/* they will be granted no more */

	/* Private. */
	MemoryContext caller;  /* in which the Sort's input runs */
	MemoryContext sorting; /* holds the sort, so that it can be measured */
	size_t sorted_bytes;   /* the most that it has been seen to take */
	uint32 rows;
	int saved_work_mem; /* while a sort is being begun; otherwise 0 */
	bool outgrown;		/* it is to be begun again */
	bool paused;		/* it has been told that its input has ended, though that has not */
	Tuplesortstate *old;
	TupleTableSlot *old_row; /* that has been read from the old sort, and not yet passed on */
} SharedSort;

/* After each row that the early states have been given. */
static inline void
shared_sort_count_row(SharedSort *self, bool absorbed)
{
	if (likely(absorbed))
	{
		self->absorbed++;
		self->absorbed_bytes += self->early.row_bytes;
		self->rising += self->early.row_rises;
	}
	self->early.row_bytes = 0;
	self->early.row_rises = false;
}

/* Makes the early states' memory, in the current context. */
extern EarlyMemory *shared_sort_memory(SharedSort *self);

/* The early states will grow no more, so the sort may have whatever they have not used. */
extern void shared_sort_give_back(SharedSort *self);

/* Frees the early states, and takes back what they were granted. */
extern void shared_sort_reset(SharedSort *self);

/* Runs a Sort that has yet to read its input, and returns its first row. */
extern TupleTableSlot *shared_sort_fill(SharedSort *self);

/* For the feed's function.  "next" gives the input's next row that is to be sorted. */
extern TupleTableSlot *shared_sort_input(SharedSort *self, ExecProcNodeMtd next);

#endif

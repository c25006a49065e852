/*
 * The Sort node begins its own sort, with whatever work_mem then is, and keeps the pointer to
 * itself while it reads.  So to lower its limit, it is told that its input has ended, and is then
 * run again under a lower work_mem: first on the rows of its old sort, and then on the rest of its
 * input.
 */
#include "shared_sort.h"

#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/tuplesort.h"

#include "ir_templates/server/sorting.h"

static size_t
work_mem_bytes(void)
{
	return (size_t) work_mem * 1024;
}

static size_t
extra_bytes(void)
{
	return Max(work_mem_bytes() / 8, (size_t) LEAST_WORK_MEM * 1024);
}

static SortState *
sort_node(const SharedSort *self)
{
	return (SortState *) self->hook->node;
}

/* It is left a quarter at least.  Each yield must be half as much again as the last. */
void
shared_sort_yield(SharedSort *self, size_t bytes)
{
	size_t kept;

	self->sorted_bytes = Max(self->sorted_bytes, MemoryContextMemAllocated(self->sorting, true));
	kept = Min(Max(2 * self->sorted_bytes, work_mem_bytes() / 4), work_mem_bytes());
	bytes = Min(bytes - Min(bytes, extra_bytes()), work_mem_bytes() - kept);
	if (bytes < Max(self->yielded + self->yielded / 2, extra_bytes() / 2))
		return;
	self->yielded = bytes;
	self->outgrown = true;
}

size_t
shared_sort_leaves(const SharedSort *self)
{
	return extra_bytes() + work_mem_bytes() - Min(self->sorted_bytes, work_mem_bytes());
}

static void
restore_work_mem(SharedSort *self)
{
	if (self->saved_work_mem != 0)
		work_mem = self->saved_work_mem;
	self->saved_work_mem = 0;
}

/* The setting is put back as soon as the Sort asks for a row, before anything else can see it. */
static TupleTableSlot *
run_within_share(SharedSort *self)
{
	TupleTableSlot *volatile first = NULL;

	self->outgrown = self->paused = false;
	self->saved_work_mem = work_mem;
	work_mem = Max(work_mem - (int) (self->yielded / 1024), LEAST_WORK_MEM);
	PG_TRY();
	{
		first = feed_run(self->feed, self->hook->node, self->hook);
	}
	PG_FINALLY();
	{
		restore_work_mem(self);
	}
	PG_END_TRY();
	return first;
}

TupleTableSlot *
shared_sort_fill(SharedSort *self)
{
	SortState *node = sort_node(self);
	TupleTableSlot *first;

	if (self->sorting == NULL)
		self->sorting = AllocSetContextCreate(node->ss.ps.state->es_query_cxt, "specjit sorting",
											  ALLOCSET_SMALL_SIZES);
	self->yielded = self->sorted_bytes = 0;
	self->caller = MemoryContextSwitchTo(self->sorting);
	for (first = run_within_share(self); self->paused; first = run_within_share(self))
	{
		self->old = node->tuplesortstate;
		self->old_row = first;
		node->sort_Done = false;
	}
	Assert(self->old == NULL);
	MemoryContextSwitchTo(self->caller);
	return first;
}

/* By the node's own code, which knows whether the sort holds tuples or values. */
static TupleTableSlot *
read_old_sort(SharedSort *self)
{
	SortState *node = sort_node(self);
	Tuplesortstate *new = node->tuplesortstate;
	TupleTableSlot *row = self->old_row;

	self->old_row = NULL;
	if (row != NULL)
		return row;
	node->tuplesortstate = self->old;
	node->sort_Done = true;
	row = self->hook->original(&node->ss.ps);
	node->tuplesortstate = new;
	node->sort_Done = false;
	return row;
}

TupleTableSlot *
shared_sort_input(SharedSort *self, ExecProcNodeMtd next)
{
	MemoryContext sorting;
	TupleTableSlot *row;

	restore_work_mem(self);
	if (unlikely(self->old != NULL))
	{
		row = read_old_sort(self);
		if (!TupIsNull(row))
			return row;
		tuplesort_end(self->old);
		self->old = NULL;
	}
	/* While every row is absorbed we are not called, and the sort does not grow. */
	self->paused = self->outgrown;
	if (unlikely(self->paused))
		return NULL;
	sorting = MemoryContextSwitchTo(self->caller);
	row = next(self->feed);
	MemoryContextSwitchTo(sorting);
	return row;
}

/*
 * The Sort node begins its own sort, with whatever work_mem then is, and keeps the pointer to
 * itself while it reads.  So to lower its limit, it is told that its input has ended, and is then
 * run again under a lower work_mem: first on the rows of its old sort, and then on the rest of its
 * input.
 */
#include "shared_sort.h"

#include "ir_templates/runtime/sort_share.h"

/* The sort is measured at every such row, since it gives memory back when it spills. */
#define MEASURED_ROWS 16

static SortState *
sort_node(const SharedSort *self)
{
	return (SortState *) self->hook->node;
}

static void
measure_sort(SharedSort *self)
{
	size_t now = MemoryContextMemAllocated(self->sorting, true);

	self->sorted_bytes = Max(self->sorted_bytes, now);
}

static size_t
saved_bytes(const SharedSort *self)
{
	return self->absorbed_bytes +
		   self->absorbed *
			   (SORT_ENTRY_BYTES + (sort_node(self)->datumSort ? 0 : SORT_TUPLE_BYTES));
}

/*
 * Unique strings in ascending order cost the server hardly more than the merging of its runs.  A
 * smaller sort would make more runs, and only sets that held most of the values could repay that.
 */
static bool
is_better_sorted(const SharedSort *self, size_t needed, size_t most)
{
	return self->rising > self->absorbed - self->absorbed / 16 &&
		   self->expected_values / (double) self->rising > 2.0 * (double) most / (double) needed;
}

/* Each grant begins the sort again, so it must be worth half as much again as the last. */
static bool
may_allocate(EarlyMemory *early, size_t size)
{
	SharedSort *self = (SharedSort *) early;
	size_t needed = MemoryContextMemAllocated(early->context.ecxt_per_tuple_memory, false) + size;
	size_t most = sets_greatest_share(self->sorted_bytes);
	size_t grant = Min(Max(needed, self->granted + self->granted / 2), most);

	if (likely(needed <= self->granted))
		return true;
	self->exhausted = needed > most || is_better_sorted(self, needed, most);
	if (self->exhausted || grant > sets_extra() + saved_bytes(self))
		return false;
	self->granted = grant;
	self->outgrown = true;
	return true;
}

/* A smaller sort makes more runs, and may need another pass to merge them. */
void
shared_sort_give_back(SharedSort *self)
{
	size_t used = MemoryContextMemAllocated(self->early.context.ecxt_per_tuple_memory, false);

	if (sort_share(used) == sort_share(self->granted) ||
		used > sets_greatest_share(self->sorted_bytes))
		return;
	self->granted = used;
	self->outgrown = true;
}

/* Memory is taken a block at a time, and so can pass its limit by one. */
EarlyMemory *
shared_sort_memory(SharedSort *self)
{
	size_t block = Min(MAXALIGN(sets_extra() / 8), ALLOCSET_DEFAULT_MAXSIZE);

	self->early.may_allocate = may_allocate;
	self->early.context.ecxt_per_tuple_memory =
		AllocSetContextCreate(CurrentMemoryContext, "specjit early states", ALLOCSET_SMALL_MINSIZE,
							  ALLOCSET_SMALL_INITSIZE, block);
	return &self->early;
}

void
shared_sort_reset(SharedSort *self)
{
	if (self->early.context.ecxt_per_tuple_memory != NULL)
		MemoryContextReset(self->early.context.ecxt_per_tuple_memory);
	self->absorbed_bytes = self->sorted_bytes = 0;
	self->absorbed = self->rising = 0;
	self->granted = sets_extra();
	self->exhausted = false;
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
	work_mem = sort_share(self->granted);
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
	if (self->rows++ % MEASURED_ROWS == 0)
		measure_sort(self);
	sorting = MemoryContextSwitchTo(self->caller);
	row = next(self->feed);
	MemoryContextSwitchTo(sorting);
	return row;
}

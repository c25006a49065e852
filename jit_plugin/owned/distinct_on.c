/*
 * DISTINCT ON, which sorts every row to keep the first of each group.  A table of ours keeps the
 * best so far instead, and only the winners are sorted.
 *
 * If two different rows tie for a group's first place, then which of them the server returns
 * depends on the whole of its sort.  So unless that cannot happen, every row is also written down,
 * in order.  After such a tie, or if the groups do not fit, the Sort is given them all.
 */
#include "grouping.h"

#include "miscadmin.h"
#include "utils/sortsupport.h"

#include "ir_templates/server/grouping.h"
#include "jit_plugin/base/tuning.h"
#include "tuples.h"

/* A group's states. */
enum
{
	BEST_ROW,
	IS_TIED,
	ROWS_BEATEN,
	NSTATES
};

typedef enum Step
{
	READING,
	GIVING_WINNERS,
	GIVING_RECORD,
	PASSING_ON
} Step;

typedef struct DistinctOn
{
	Grouper grouper;
	Feed feed;
	SortSupport keys; /* those of the Sort's that come after the groups' */
	int nkeys;
	bool records;
	TupleTableSlot *slot;

	Step step;
	bool has_winners;
	TupleTableSlot *last_row; /* of the input, that was not taken */
	int64 tied;				  /* groups */
	GroupScan winners;
	SpillReader reader;
	Bytes page;
	int64 uncounted; /* beaten rows that EXPLAIN has yet to be told of */
} DistinctOn;

static int
compare_with_best(DistinctOn *self, TupleTableSlot *row, MinimalTuple best)
{
	int order = 0;

	store_minimal_tuple(best, self->slot);
	for (SortSupport key = self->keys; order == 0 && key < self->keys + self->nkeys; key++)
	{
		bool nulls[2];
		Datum value = slot_getattr(row, key->ssup_attno, &nulls[0]);
		Datum other = slot_getattr(self->slot, key->ssup_attno, &nulls[1]);

		order = ApplySortComparator(value, nulls[0], other, nulls[1], key);
	}
	return order;
}

static void
record(DistinctOn *self, MinimalTuple tuple)
{
	Spill *spill = &self->grouper.table.spill;
	char *entry;

	if (spill->open == NULL)
		spill_open(spill, 1, NULL);
	spill_charge(spill, 1, tuple->t_len - SizeofMinimalTupleHeader);
	entry = partition_reserve(spill, spill->open, MAXALIGN(tuple->t_len));
	memset(entry + MAXALIGN(tuple->t_len) - sizeof(uint64), 0, sizeof(uint64));
	memcpy(entry, tuple, tuple->t_len);
}

static void
keep_best(DistinctOn *self, AggStatePerGroup states, MinimalTuple tuple)
{
	MinimalTuple best = (MinimalTuple) DatumGetPointer(states[BEST_ROW].transValue);

	if (best != NULL && best->t_len < tuple->t_len)
		pfree(best);
	else if (best != NULL)
	{
		memcpy(best, tuple, tuple->t_len);
		return;
	}
	best = MemoryContextAlloc(self->grouper.table.memory->ecxt_per_tuple_memory, tuple->t_len);
	states[BEST_ROW].transValue = PointerGetDatum(memcpy(best, tuple, tuple->t_len));
}

/* False if its group does not fit.  The row has then been neither kept nor recorded. */
static bool
take(DistinctOn *self, TupleTableSlot *row)
{
	AggStatePerGroup states =
		grouper_find(&self->grouper, row) ? self->grouper.table.groups.found[0] : NULL;
	MinimalTuple best =
		states != NULL ? (MinimalTuple) DatumGetPointer(states[BEST_ROW].transValue) : NULL;
	int order = best != NULL ? compare_with_best(self, row, best) : -1;
	MinimalTuple tuple = NULL;
	bool is_copy = false;

	if (states == NULL)
		return false;
	if (self->records || order < 0)
		tuple = ExecFetchSlotMinimalTuple(row, &is_copy);
	if (order < 0 && best != NULL && best->t_len < tuple->t_len &&
		group_table_bytes(&self->grouper.table) + tuple->t_len > self->grouper.table.limit)
		return false;
	if (self->records)
		record(self, tuple);
	if (order < 0 || (order == 0 && self->records && !have_same_data(tuple, best)))
	{
		self->tied += (order == 0) - (int64) states[IS_TIED].transValue;
		states[IS_TIED].transValue = order == 0;
	}
	if (order < 0)
		keep_best(self, states, tuple);
	states[ROWS_BEATEN].transValue += best != NULL;
	self->grouper.table.groups.rows++;
	if (is_copy)
		pfree(tuple);
	return true;
}

/* Where ties are common now, some are likely to last. */
static bool
is_hopeless(const DistinctOn *self)
{
	const GroupTable *table = &self->grouper.table;

	return table->groups.rows % PRESORT_REVIEW_ROWS == PRESORT_REVIEW_ROWS - 1 &&
		   (self->tied > 0 ||
			group_table_is_hopeless(table, table->count, table->groups.rows - table->count));
}

/* Returns the row that did not fit, if one has not. */
static TupleTableSlot *
read_input(DistinctOn *self)
{
	Spill *spill = &self->grouper.table.spill;
	TupleTableSlot *row;

	grouper_begin(&self->grouper);
	for (row = feed_next(&self->feed); !TupIsNull(row) && !is_hopeless(self) && take(self, row);)
		row = feed_next(&self->feed);
	self->has_winners = !self->records || (TupIsNull(row) && self->tied == 0);
	self->step = self->has_winners ? GIVING_WINNERS : GIVING_RECORD;
	grouper_end_input(&self->grouper);
	self->winners = group_table_scan(&self->grouper.table);
	if (self->has_winners)
		spill_reset(spill);
	else
	{
		(void) spill_close(spill);
		ReScanExprContext(self->grouper.table.memory);
		self->reader = spill_reader(spill_next(spill), false);
		self->page.length = 0;
	}
	return row;
}

static MinimalTuple
next_kept(DistinctOn *self)
{
	GroupTable *table = &self->grouper.table;
	MinimalTuple tuple;

	if (self->step == GIVING_WINNERS && (tuple = group_table_next(table, &self->winners)) != NULL)
		return (MinimalTuple) DatumGetPointer(
			group_states(&table->groups, tuple)[BEST_ROW].transValue);
	if (self->step == GIVING_RECORD &&
		(self->page.length > 0 || spill_read(&table->spill, &self->reader, &self->page)))
		return take_tuple(&self->page);
	spill_reset(&table->spill);
	return NULL;
}

/* The child's last row stays in its slot until the child is called again. */
static TupleTableSlot *
run_feed(PlanState *feed)
{
	DistinctOn *self = node_attachment(feed);
	MinimalTuple kept;

	if (likely(self->step == PASSING_ON))
		return feed_next(feed);
	if (self->step == READING)
		self->last_row = read_input(self);
	if ((kept = next_kept(self)) != NULL)
		return store_minimal_tuple(kept, self->slot);
	self->step = PASSING_ON;
	return self->last_row;
}

static TupleTableSlot *
run_sort(PlanState *node)
{
	DistinctOn *self = hook_owner(node, RANK_FIRST_ROWS);
	TupleTableSlot *row;

	if (likely(((SortState *) node)->sort_Done))
		row = self->grouper.hook.original(node);
	else
	{
		self->step = READING;
		self->tied = self->uncounted = 0;
		row = feed_run(&self->feed, node, &self->grouper.hook);
	}
	if (unlikely(node->instrument != NULL) && self->has_winners)
		grouper_count_absorbed(&self->grouper, row, &self->uncounted);
	return row;
}

/* The Sort's keys that are not the node's own.  False unless they all come last. */
static bool
describe_order(DistinctOn *self, const Unique *unique, const Sort *sort)
{
	self->keys = palloc0(sort->numCols * sizeof(SortSupportData));
	for (int i = 0; i < sort->numCols; i++)
	{
		SortSupport key = &self->keys[self->nkeys];
		bool is_own = false;

		for (int own = 0; own < unique->numCols; own++)
			is_own |= unique->uniqColIdx[own] == sort->sortColIdx[i];
		if (is_own && (self->nkeys > 0 || i >= unique->numCols))
			return false;
		if (is_own)
			continue;
		*key = (SortSupportData) {.ssup_cxt = CurrentMemoryContext,
								  .ssup_collation = sort->collations[i],
								  .ssup_nulls_first = sort->nullsFirst[i],
								  .ssup_attno = sort->sortColIdx[i]};
		PrepareSortSupportFromOrderingOp(sort->sortOperators[i], key);
		self->nkeys++;
	}
	return true;
}

/* The record's file and the Sort's could be there at once, and pass a limit that one would not. */
bool
distinct_on_attach(Execution *execution, PlanState *node)
{
	const Unique *plan = (const Unique *) node->plan;
	PlanState *sort = outerPlanState(node);
	DistinctOn *self = grouper_create(execution, sort, ExecGetResultType(sort), sizeof(DistinctOn));
	List *keys = grouper_add_keys(&self->grouper, plan->numCols, plan->uniqColIdx,
								  plan->uniqOperators, plan->uniqCollations, NULL);

	self->records = !ignores_ties(node);
	if (keys == NIL || !describe_order(self, plan, (const Sort *) sort->plan) ||
		(self->records && (self->nkeys == 0 || temp_file_limit >= 0)))
		return false;
	self->grouper.early = true;
	grouper_finish(&self->grouper, list_make1(keys), NSTATES, CreateWorkExprContext(node->state));
	grouper_share_work_mem(&self->grouper, (SortState *) sort);
	self->grouper.table.states_allocate = true;
	self->slot =
		MakeSingleTupleTableSlot(CreateTupleDescCopy(self->grouper.input), &TTSOpsMinimalTuple);
	feed_init(&self->feed, sort, run_feed, self);
	node_hook(&self->grouper.hook, sort, RANK_FIRST_ROWS, run_sort, self);
	return true;
}

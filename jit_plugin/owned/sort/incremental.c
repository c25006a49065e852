/*
 * The Incremental Sort node, whose input is already in order by its first keys.
 *
 * Rows are cut into the same batches as the server's, so no more of them are read, and ties come
 * out alike.  A batch has 32 rows, and then the rest of the last one's group.  If that takes it
 * past 64, reading stops.  Those rows are sorted, and each of their groups is then a batch of its
 * own, sorted by the remaining keys.  The last takes in the rest of its rows.
 */
#include "sort.h"

#include "access/parallel.h"
#include "miscadmin.h"

#include "ir_templates/server/catalog.h"

/* These are the server's, and must be, for ties to come out alike. */
#define LEAST_BATCH 32
#define MOST_MIXED_BATCH 64

/* A sorter, and the sort of the server's that it falls back on. */
typedef struct BatchSorter
{
	Sorter sorter;
	IncrementalSortState *node;
	Tuplesortstate **servers; /* in the node, which ends it */
	int first_key;
	bool began_bounded;

	/* A sort that is used again does not count its first array, unless it had outgrown that. */
	bool counts_array;
	bool was_servers;

	/* What the server's sort would have counted for the tuples that it has not been given. */
	size_t batch_bytes;
	size_t earlier_bytes;
} BatchSorter;

typedef struct Incremental
{
	Taker taker;
	Intake intake;
	Ordering presorted;
	BatchSorter mixed;
	BatchSorter grouped;
	bool is_prepared;

	BatchSorter *filling; /* or NULL */
	BatchSorter *current;
	int64 least_rows;
	MinimalTuple member; /* a row of the group that is being read, or of the next */
	size_t member_room;
	bool member_waits; /* to start the next batch */
	bool has_ended;
	int64 ungrouped; /* rows of a mixed batch that are yet to be split into groups */
	TupleTableSlot *moving;
} Incremental;

/* Leaves the server's sort empty, and as the batches that it has missed would have left it. */
static void
catch_up(BatchSorter *batch)
{
	Tuplesortstate *servers = *batch->servers;

	tuplesort_reset(servers);
	do
	{
		size_t some = Min(batch->earlier_bytes, batch->sorter.limit / 2);

		CHECK_FOR_INTERRUPTS();
		sort_add_blank(servers, some);
		tuplesort_reset(servers);
		batch->earlier_bytes -= some;
	} while (batch->earlier_bytes > 0);
	for (int i = 0; batch->counts_array && i < SORT_FIRST_ENTRIES; i++)
		sort_add_blank(servers, 0);
	tuplesort_reset(servers);
}

static Tuplesortstate *
begin_servers(Sorter *sorter)
{
	BatchSorter *batch = (BatchSorter *) sorter;
	const Sort *plan = (const Sort *) batch->node->ss.ps.plan;
	MemoryContext caller = MemoryContextSwitchTo(batch->node->ss.ps.state->es_query_cxt);
	int first = batch->first_key;

	if (*batch->servers == NULL || (!SORT_REMEMBERS_BATCHES && !batch->was_servers))
	{
		if (*batch->servers != NULL)
			tuplesort_end(*batch->servers);
		*batch->servers = tuplesort_begin_heap(
			sorter->ordering.layout->descriptor, plan->numCols - first, plan->sortColIdx + first,
			plan->sortOperators + first, plan->collations + first, plan->nullsFirst + first,
			(int) (sorter->limit / 1024), NULL,
			sorter->may_be_bounded ? TUPLESORT_ALLOWBOUNDED : TUPLESORT_NONE);
	}
	if (SORT_REMEMBERS_BATCHES && !batch->was_servers)
		catch_up(batch);
	else if (batch->was_servers || !batch->counts_array)
		tuplesort_reset(*batch->servers);
	if (sorter->bound != NO_BOUND)
		tuplesort_set_bound(*batch->servers, sorter->bound);
	MemoryContextSwitchTo(caller);
	return *batch->servers;
}

/* The server makes each of its two sorts once, with the work_mem and the options of that moment. */
static void
begin_batch(BatchSorter *batch, int64 bound)
{
	Sorter *sorter = &batch->sorter;

	if (sorter->limit == 0)
	{
		sorter->limit = (size_t) work_mem * 1024;
		batch->began_bounded = batch->node->bounded;
	}
	sorter->may_be_bounded = batch->began_bounded || batch->node->bounded;
	batch->batch_bytes = 0;
	sorter_begin(sorter, bound, SIZE_MAX);
}

static inline bool
batch_add(BatchSorter *batch, MinimalTuple tuple)
{
	if (SORT_REMEMBERS_BATCHES)
		batch->batch_bytes += sort_counts(tuple->t_len, batch->sorter.may_be_bounded);
	return sorter_add(&batch->sorter.intake, tuple);
}

static void
record(BatchSorter *batch, TuplesortInstrumentation statistics)
{
	IncrementalSortState *node = batch->node;
	IncrementalSortInfo *all = node->shared_info != NULL && node->am_worker
								   ? &node->shared_info->sinfo[ParallelWorkerNumber]
								   : &node->incsort_info;
	IncrementalSortGroupInfo *info =
		batch->first_key == 0 ? &all->fullsortGroupInfo : &all->prefixsortGroupInfo;
	bool on_disk = statistics.spaceType == SORT_SPACE_TYPE_DISK;
	int64 *greatest = on_disk ? &info->maxDiskSpaceUsed : &info->maxMemorySpaceUsed;

	info->groupCount++;
	info->sortMethods |= statistics.sortMethod;
	*(on_disk ? &info->totalDiskSpaceUsed : &info->totalMemorySpaceUsed) += statistics.spaceUsed;
	*greatest = Max(*greatest, statistics.spaceUsed);
}

static void
sort_batch(Incremental *self, BatchSorter *batch)
{
	Sorter *sorter = &batch->sorter;
	TuplesortInstrumentation statistics;

	batch->was_servers = sorter->step == SORTER_PASSES_ON;
	batch->counts_array = sorter->use.sure_rows > SORT_FIRST_ENTRIES;
	batch->earlier_bytes += batch->was_servers ? 0 : batch->batch_bytes;
	if (batch->was_servers)
		tuplesort_performsort(sorter->servers);
	else
		sorter_finish(sorter);
	self->current = batch;
	if (batch->node->ss.ps.instrument == NULL)
		return;
	if (batch->was_servers)
		tuplesort_get_stats(sorter->servers, &statistics);
	record(batch, batch->was_servers ? statistics : sorter_statistics(sorter));
}

static inline TupleTableSlot *
batch_next(BatchSorter *batch, TupleTableSlot *slot)
{
	if (likely(batch->sorter.step != SORTER_PASSES_ON))
		return sorter_next(&batch->sorter, slot);
	(void) tuplesort_gettupleslot(batch->sorter.servers, true, false, slot, NULL);
	return slot;
}

static void
remember(Incremental *self, MinimalTuple tuple)
{
	if (unlikely(tuple->t_len > self->member_room))
	{
		self->member_room = tuple->t_len + tuple->t_len / 2;
		self->member = repalloc_huge(self->member, self->member_room);
	}
	copy_tuple(self->member, tuple);
}

static inline bool
is_member(const Incremental *self, MinimalTuple tuple)
{
	return compare_rows(&self->presorted, 0, PointerGetDatum(self->member),
						PointerGetDatum(tuple)) == 0;
}

/* Takes a row, unless it ends the reading of the batch. */
static bool
add(Intake *intake, MinimalTuple tuple)
{
	Incremental *self = (Incremental *) ((char *) intake - offsetof(Incremental, intake));
	Sorter *sorter = &self->filling->sorter;

	if (sorter->rows >= self->least_rows &&
		((self->filling == &self->mixed && sorter->rows == MOST_MIXED_BATCH) ||
		 !is_member(self, tuple)))
		return false;
	if (sorter->rows + 1 == self->least_rows)
		remember(self, tuple);
	return batch_add(self->filling, tuple);
}

/* Returns the row that the batch did not take, or NULL at the end of the input. */
static MinimalTuple
read_batch(Incremental *self, BatchSorter *batch)
{
	PlanState *child = outerPlanState(batch->node);
	MinimalTuple tuple;

	self->filling = batch;
	do
	{
		TupleTableSlot *row = ExecProcNode(child);

		tuple = TupIsNull(row) ? NULL : layout_form(&self->taker.layout, row);
	} while (tuple != NULL && add(&self->intake, tuple));
	self->has_ended = tuple == NULL;
	return tuple;
}

static int64
rows_wanted(const IncrementalSortState *node)
{
	return node->bounded ? node->bound - node->bound_Done : NO_BOUND;
}

static void
end_batch(Incremental *self, BatchSorter *batch, MinimalTuple next, int64 counted)
{
	IncrementalSortState *node = batch->node;

	self->member_waits = next != NULL;
	if (next != NULL)
		remember(self, next);
	if (node->bounded)
		node->bound_Done = Min(node->bound, node->bound_Done + counted);
	if (self->taker.site != NULL)
		self->taker.site->rows += batch->sorter.rows;
	sort_batch(self, batch);
}

/* Where a mixed batch had several groups, the server forgets to count the last one's first rows. */
static void
sort_group(Incremental *self, bool is_first)
{
	BatchSorter *batch = &self->grouped;
	MinimalTuple tuple = ((MinimalTupleTableSlot *) self->moving)->mintuple;
	int64 uncounted;

	begin_batch(batch, rows_wanted(batch->node));
	remember(self, tuple);
	while (is_member(self, tuple))
	{
		(void) batch_add(batch, tuple);
		if (--self->ungrouped == 0)
			break;
		tuple = ((MinimalTupleTableSlot *) batch_next(&self->mixed, self->moving))->mintuple;
	}
	uncounted = is_first || self->ungrouped > 0 ? 0 : batch->sorter.rows;
	self->least_rows = 0;
	tuple = self->ungrouped == 0 ? read_batch(self, batch) : NULL;
	end_batch(self, batch, tuple, batch->sorter.rows - uncounted);
}

static void
sort_mixed(Incremental *self)
{
	BatchSorter *batch = &self->mixed;
	Sorter *sorter = &batch->sorter;
	int64 wanted = rows_wanted(batch->node);
	bool wants_few = wanted != NO_BOUND && wanted < LEAST_BATCH;
	MinimalTuple next;

	begin_batch(batch, wants_few ? wanted : NO_BOUND);
	self->least_rows = wants_few ? wanted : LEAST_BATCH;
	if (self->member_waits)
		(void) batch_add(batch, self->member);
	next = read_batch(self, batch);
	if (next == NULL || !is_member(self, next))
	{
		end_batch(self, batch, next, sorter->rows);
		return;
	}
	(void) batch_add(batch, next);
	sort_batch(self, batch);
	self->ungrouped = sorter->rows;
	if (batch->was_servers ? tuplesort_used_bound(sorter->servers)
						   : sorter->step == SORTER_KEEPS_HEAP)
		self->ungrouped = wanted;
	(void) batch_next(batch, self->moving);
	sort_group(self, true);
}

/* A rescan has reset the server's sorts once more. */
static void
restart(Incremental *self, IncrementalSortState *node)
{
	MemoryContext caller = MemoryContextSwitchTo(node->ss.ps.state->es_query_cxt);

	if (!self->is_prepared)
	{
		prepare_keys(self->presorted.keys, (const Sort *) node->ss.ps.plan);
		sorter_init(&self->mixed.sorter, node->ss.ps.state);
		sorter_init(&self->grouped.sorter, node->ss.ps.state);
	}
	MemoryContextSwitchTo(caller);
	self->mixed.counts_array = self->mixed.sorter.limit == 0;
	self->grouped.counts_array = self->grouped.sorter.limit == 0;
	self->is_prepared = true;
	self->member_waits = self->has_ended = false;
	self->ungrouped = 0;
	node->execution_status = INCSORT_READFULLSORT;
	sort_mixed(self);
}

/* The server's rescan puts back the status that the node starts with. */
static TupleTableSlot *
run(PlanState *node)
{
	Incremental *self = hook_owner(node, RANK_OWN);
	TupleTableSlot *row;

	CHECK_FOR_INTERRUPTS();
	if (unlikely(((IncrementalSortState *) node)->execution_status == INCSORT_LOADFULLSORT))
		restart(self, (IncrementalSortState *) node);
	row = batch_next(self->current, node->ps_ResultTupleSlot);
	if (likely(!TTS_EMPTY(row)) || self->has_ended)
		return row;
	if (self->ungrouped > 0)
		sort_group(self, false);
	else
		sort_mixed(self);
	return batch_next(self->current, node->ps_ResultTupleSlot);
}

static void
describe_batch(Incremental *self, BatchSorter *batch, const Lineage *lineage, int first_key)
{
	IncrementalSortState *node = (IncrementalSortState *) lineage->node;

	batch->node = node;
	batch->first_key = first_key;
	batch->servers = first_key == 0 ? &node->fullsort_state : &node->prefixsort_state;
	batch->sorter.ordering =
		(Ordering) {&self->taker.layout, self->presorted.keys + first_key,
					((const Sort *) node->ss.ps.plan)->numCols - first_key, false};
	batch->sorter.ties_are_seen =
		first_key == 0 ? needs_servers_runs(lineage) : self->mixed.sorter.ties_are_seen;
	batch->sorter.uncounted = SORT_FIRST_ENTRIES * SORT_ENTRY_BYTES + MOST_CHUNK_HEADER;
	batch->sorter.begin_servers = begin_servers;
}

/* The server finds its groups by "=", which heeds the collation even where the order is of bytes.
 */
static bool
ties_are_equals(const SortKey *keys, const IncrementalSort *plan)
{
	for (int i = 0; i < plan->nPresortedCols; i++)
	{
		if (keys[i].order == ORDER_BYTES && OidIsValid(plan->sort.collations[i]) &&
			!collation_equates_bytes(plan->sort.collations[i]))
			return false;
	}
	return true;
}

void
incremental_attach(Execution *execution, const Lineage *lineage)
{
	PlanState *node = lineage->node;
	const IncrementalSort *plan = (const IncrementalSort *) node->plan;
	SortKey *keys = describe_keys(&plan->sort);
	Incremental *self;

	if (keys == NULL || !ties_are_equals(keys, plan))
	{
		site_skip(execution, node, &compare_site, UNKNOWN_KEY);
		return;
	}
	if ((keys[0].may_go_by_radix || keys[plan->nPresortedCols].may_go_by_radix) &&
		needs_servers_runs(lineage))
	{
		site_skip(execution, node, &compare_site,
				  "its ties can be seen, and the server orders those by a radix sort");
		return;
	}
	self = palloc0(sizeof(Incremental));
	layout_init(&self->taker.layout, ExecGetResultType(node), false);
	self->presorted = (Ordering) {&self->taker.layout, keys, plan->nPresortedCols, false};
	describe_batch(self, &self->mixed, lineage, 0);
	describe_batch(self, &self->grouped, lineage, plan->nPresortedCols);
	self->intake.add = add;
	self->member = palloc(0);
	self->moving = MakeSingleTupleTableSlot(ExecGetResultType(node), &TTSOpsMinimalTuple);
	self->taker.intake = &self->intake;
	self->taker.site = library_site(execution, node, &compare_site);
	node_hook(&self->taker.hook, node, RANK_OWN, run, self);
}

/*
 * Aggregating before a Sort, so that few rows are left to sort.
 *
 * While the Sort reads its input, rows are absorbed into "early" states, one set of them for each
 * group.  Every group's first row, and any row that cannot be absorbed, is sorted as usual.  When
 * the Agg starts a group it is given the early states, and it goes on with the sorted rows.  So the
 * order of groups, the time of any error, and spilling all remain the server's.  A node that only
 * drops repeats needs no states: a row is absorbed if there has been one like it.
 *
 * A collector cannot go on with its values once it is settled.  So it is given those of every row
 * whose group is in the table, sorted or not, and no group is made after one has been refused.
 */
#include "grouping.h"

#include "catalog/pg_operator_d.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"

#include "ir_templates/runtime/collector.h"
#include "ir_templates/server/grouping.h"
#include "jit_plugin/base/tuning.h"
#include "jit_plugin/lower/facts.h"
#include "shared_sort.h"

typedef struct Presort
{
	Grouper grouper;
	Feed feed;
	SharedSort sort;
	PlanState *merge; /* between the Sort and the node, or NULL */
	size_t table_limit;
	bool library_absorbs;  /* nothing can raise an error, and no aggregate waits for the sort */
	ExprState *collecting; /* the transitions that have collectors, if any have */
	ExprState starter;	   /* stands in for the Agg's transitions */
	ExprState *servers_transitions;

	/* Since the Sort began. */
	bool started;
	bool stopped;
	int64 sorted;
	int64 misses;	 /* sorted rows whose groups were not in the table */
	int64 reviewed;	 /* how many others there had been, at the last review */
	int64 uncounted; /* absorbed rows that EXPLAIN has yet to be told of */
} Presort;

static const SiteType presort_site = {"presort", NULL, 2};

/* One more state follows the aggregates', and counts the rows that have been absorbed. */
static AggStatePerGroup
absorbed_rows(const Presort *self, int set)
{
	const Groups *groups = &self->grouper.table.groups;

	return groups->found[set] != NULL ? &groups->found[set][groups->nstates - 1] : NULL;
}

static bool
waits_for_sort(const AggStatePerTransData *pertrans)
{
	return pertrans->aggref->aggdistinct != NIL && collector_of(pertrans) == NULL;
}

/* States can grow after their group was made. */
static inline bool
has_outgrown_limit(const Presort *self)
{
	const GroupTable *table = &self->grouper.table;

	return table->states_allocate &&
		   MemoryContextMemAllocated(table->memory->ecxt_per_tuple_memory, true) >
			   self->table_limit + self->table_limit / 8;
}

/* The right to call their functions may have been lost since the query started. */
static void
start(Grouper *grouper)
{
	Presort *self = (Presort *) grouper;
	AggState *agg = grouper->agg;

	if (self->started)
	{
		grouper->taking = grouper->taking && !has_outgrown_limit(self);
		return;
	}
	if (self->library_absorbs && agg != NULL && grouper->transitions == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(grouper->execution->estate->es_query_cxt);

		self->library_absorbs = may_prepare_again(aggregate_inputs(agg));
		if (self->library_absorbs)
			grouper->transitions =
				transitions_prepare(agg, grouper->table.nsets, grouper->table.memory, NULL);
		MemoryContextSwitchTo(caller);
	}
	self->started = true;
	grouper->table.limit = self->table_limit;
	grouper_begin(grouper);
}

/*
 * Keys that come round in turn look like unique ones at first, so the planner is given its chance.
 */
static bool
awaits_repeats(const Presort *self)
{
	const GroupTable *table = &self->grouper.table;

	return (double) table->count < 1.5 * table->expected_groups &&
		   table->expected_groups * PRESORT_LEAST_SHARE < self->grouper.node->plan->plan_rows &&
		   table->expected_groups * (double) group_table_bytes(table) <
			   (double) table->count * (double) self->table_limit;
}

/*
 * No more groups are made once it is plain that they will not all fit.  If the table then absorbs
 * too few rows to repay the search of it, the rest are only sorted.
 */
static void
review(Presort *self)
{
	GroupTable *table = &self->grouper.table;
	int64 hits = table->groups.rows + self->sorted - self->misses;

	if (!table->full && !awaits_repeats(self) && group_table_is_hopeless(table, self->misses, hits))
		table->full = true;
	if (table->full && hits - self->reviewed < PRESORT_REVIEW_ROWS / PRESORT_LEAST_SHARE)
	{
		self->stopped = true;
		self->grouper.taking = false;
		self->grouper.kernel_unwanted = "most rows had to be sorted, and the kernel was retired";
	}
	self->reviewed = hits;
}

/* The Sort gives up no more than the absorbed rows would have taken there. */
static void
share_memory(Presort *self)
{
	GroupTable *table = &self->grouper.table;
	size_t held = group_table_bytes(table);

	for (int i = 0; i < list_length(table->stores); i++)
		held += store_bytes(list_nth(table->stores, i));
	shared_sort_yield(&self->sort, Min(held, table->groups.rows * table->spill.servers_row_bytes));
	table->limit = Min(self->table_limit, shared_sort_leaves(&self->sort));
}

/* True if the row is not to be sorted. */
static inline bool
absorb(Presort *self, TupleTableSlot *row)
{
	Grouper *grouper = &self->grouper;
	int64 before = grouper->table.count;
	bool is_hit = grouper_find(grouper, row) && grouper->table.count == before;

	if (is_hit && self->library_absorbs && !has_outgrown_limit(self))
	{
		if (grouper->agg != NULL && grouper->agg->numtrans > 0)
			grouper_run_transitions(grouper, grouper->transitions, row);
		absorbed_rows(self, 0)->transValue++;
		grouper->table.groups.rows++;
		return true;
	}
	if (self->collecting != NULL)
		grouper_run_transitions(grouper, self->collecting, row);
	if (++self->sorted % PRESORT_SHARING_ROWS == 0)
		share_memory(self);
	if (!is_hit && ++self->misses % PRESORT_REVIEW_ROWS == 0)
		review(self);
	return false;
}

static TupleTableSlot *
next_row_to_sort(PlanState *feed)
{
	Presort *self = node_attachment(feed);

	for (;;)
	{
		TupleTableSlot *row = feed_next(feed);

		if (TupIsNull(row) || (self->stopped && self->collecting == NULL))
			return row;
		if (likely(self->started))
		{
			if (absorb(self, row))
				continue;
		}
		else if (self->library_absorbs && ++self->misses == PRESORT_FIRST_ROWS)
		{
			start(&self->grouper);
			self->misses = 0;
		}
		return row;
	}
}

static TupleTableSlot *
run_feed(PlanState *feed)
{
	return shared_sort_input(&((Presort *) node_attachment(feed))->sort, next_row_to_sort);
}

static TupleTableSlot *
fill(Presort *self)
{
	TupleTableSlot *first;

	self->started = self->stopped = false;
	self->sorted = self->misses = self->reviewed = self->uncounted = 0;
	if (self->collecting != NULL)
		start(&self->grouper);
	first = shared_sort_fill(&self->sort);
	if (self->started)
		grouper_end_input(&self->grouper);
	return first;
}

static bool
has_early_states(const Presort *self)
{
	return self->started && (self->grouper.table.groups.rows > 0 || self->collecting != NULL);
}

static TupleTableSlot *
run_sort(PlanState *node)
{
	Presort *self = hook_owner(node, RANK_GROUP);
	TupleTableSlot *row =
		likely(((SortState *) node)->sort_Done) ? self->grouper.hook.original(node) : fill(self);

	if (likely(node->instrument == NULL) || !has_early_states(self))
		return row;
	if (self->merge != NULL)
		node_count_rows(self->merge, self->uncounted);
	grouper_count_absorbed(&self->grouper, row, &self->uncounted);
	return row;
}

/* They are moved, once.  A set's first row is the first of a group in each finer set too. */
static void
install_states(Presort *self, TupleTableSlot *row)
{
	AggState *agg = self->grouper.agg;

	(void) grouper_find(&self->grouper, row);
	for (int set = 0; set < self->grouper.table.nsets; set++)
	{
		AggStatePerGroup mark = absorbed_rows(self, set);

		if (mark == NULL || mark->transValueIsNull)
			continue;
		mark->transValueIsNull = true;
		for (int transno = 0; transno < agg->numtrans; transno++)
		{
			if (!waits_for_sort(&agg->pertrans[transno]))
				agg->pergroups[set][transno] = self->grouper.table.groups.found[set][transno];
		}
	}
}

/* The Agg passes each group's first row, and no other, in a slot of its own. */
static Datum
run_transitions(ExprState *starter, ExprContext *econtext, bool *isnull)
{
	Presort *self = starter->evalfunc_private;

	if (econtext->ecxt_outertuple == self->grouper.agg->ss.ss_ScanTupleSlot &&
		has_early_states(self))
		install_states(self, econtext->ecxt_outertuple);
	return self->servers_transitions->evalfunc(self->servers_transitions, econtext, isnull);
}

static bool
describe_aggregate(Presort *self, AggState *agg, ExprContext *memory)
{
	bool *collects = palloc0(agg->numtrans + 1);
	bool any_collects = false;

	if (agg->numphases > 2 || agg->num_hashes > 0 ||
		!grouper_describe_aggregate(&self->grouper, agg, 1, memory))
		return false;
	for (int transno = 0; transno < agg->numtrans; transno++)
	{
		collects[transno] = collector_of(&agg->pertrans[transno]) != NULL;
		any_collects |= collects[transno];
		self->library_absorbs &=
			!waits_for_sort(&agg->pertrans[transno]) && transition_risk(agg, transno) == RISK_NONE;
	}
	if (any_collects)
		self->collecting = transitions_prepare(agg, self->grouper.table.nsets, memory, collects);
	/* The copy has the same steps, in which lowering looks for calls. */
	self->servers_transitions = agg->phase->evaltrans;
	self->starter = *agg->phase->evaltrans;
	self->starter.evalfunc = run_transitions;
	self->starter.evalfunc_private = self;
	agg->phase->evaltrans = &self->starter;
	return true;
}

/* The Sort has the node's keys, and any that settle which of a group's rows is first. */
static bool
describe_repeats(Presort *self, PlanState *node, const Sort *sort, ExprContext *memory)
{
	const SetOp *plan = (const SetOp *) node->plan;
	AttrNumber flag = IsA(plan, SetOp) ? set_operation_shape(plan).flag : 0;
	List *keys = grouper_add_sort_keys(&self->grouper, sort->numCols, sort->sortColIdx,
									   sort->sortOperators, sort->collations);

	if (keys == NIL || counts_copies(node))
		return false;
	if (flag != 0)
		keys =
			list_concat(keys, grouper_add_keys(&self->grouper, 1, &flag, &(Oid) {Int4EqualOperator},
											   &(Oid) {InvalidOid}, NULL));
	grouper_finish(&self->grouper, list_make1(keys), 1, memory);
	self->grouper.table.expected_groups = node->plan->plan_rows;
	return true;
}

static void
attach_to_sort(Execution *execution, PlanState *node, PlanState *sort)
{
	Presort *self = grouper_create(execution, sort, ExecGetResultType(sort), sizeof(Presort));
	ExprContext *memory = CreateWorkExprContext(node->state);

	self->grouper.early = self->library_absorbs = true;
	self->grouper.start = start;
	self->merge = IsA(outerPlanState(node), MergeAppendState) ? outerPlanState(node) : NULL;
	if (IsA(node, AggState) ? !describe_aggregate(self, (AggState *) node, memory)
							: !describe_repeats(self, node, (const Sort *) sort->plan, memory))
	{
		site_skip(execution, sort, &presort_site,
				  "a key has no hash, it has several sorts, or it counts copies");
		return;
	}
	grouper_share_work_mem(&self->grouper, (SortState *) sort);
	self->table_limit = self->grouper.table.limit;
	feed_init(&self->feed, sort, run_feed, self);
	self->sort = (SharedSort) {.hook = &self->grouper.hook, .feed = &self->feed};
	node_hook(&self->grouper.hook, sort, RANK_GROUP, run_sort, self);
}

/* Only the left rows of a set operation are returned, so the ties on the right are never seen. */
void
presort_attach(Execution *execution, PlanState *node)
{
	PlanState *inner = innerPlanState(node);
	const char *reason;
	ListCell *cell;

	foreach(cell, sorts_of_union(node))
		attach_to_sort(execution, node, lfirst(cell));
	if (is_distinct_on(node) && distinct_on_attach(execution, node))
		return;
	if (!may_group_before_sort(node, &reason))
	{
		if (reason != NULL)
			site_skip(execution, outerPlanState(node), &presort_site, reason);
		return;
	}
	attach_to_sort(execution, node, outerPlanState(node));
	if (inner != NULL && IsA(inner, SortState) && !((SortState *) inner)->randomAccess)
		attach_to_sort(execution, node, inner);
}

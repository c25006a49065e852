/*
 * The Sort node.  The server's code still begins its sort and keeps its flags, so rescans and
 * EXPLAIN work as ever.  But its first request for a row is answered only once our sorter has had
 * them all, and that has either sorted them or put them in the server's sort.
 */
#include "sort.h"

#include "access/parallel.h"
#include "miscadmin.h"

#include "ir_templates/server/catalog.h"
#include "jit_plugin/base/tuning.h"

typedef struct OwnedSort
{
	Taker taker;
	Feed feed;
	Sorter sorter;
	bool is_prepared;
	bool by_server; /* its rows must be in the server's sort */
	bool serves;	/* they are in ours */
} OwnedSort;

const SiteType compare_site = {"compare", NULL, 1};
static const SiteType form_site = {"form", NULL, 1};

/* Once digits are moved, ICU's comparison can contradict its sort keys.  The server uses both. */
SortKey *
describe_keys(const Sort *plan)
{
	SortKey *keys = palloc(plan->numCols * sizeof(SortKey));

	for (int i = 0; i < plan->numCols; i++)
	{
		if (!key_is_known(plan->sortOperators[i]) ||
			(OidIsValid(plan->collations[i]) &&
			 collation_icu_kind(plan->collations[i]) == ICU_REORDERED))
			return NULL;
		key_describe(&keys[i], plan->sortOperators[i], plan->collations[i]);
		keys[i].column = plan->sortColIdx[i] - 1;
	}
	return keys;
}

void
prepare_keys(SortKey *keys, const Sort *plan)
{
	for (int i = 0; i < plan->numCols; i++)
		key_prepare(&keys[i], plan->sortOperators[i], plan->collations[i], plan->nullsFirst[i]);
}

/* Each of our runs ends on a block, so they can take a little more of the disk than the server's.
 */
bool
needs_servers_runs(const Lineage *lineage)
{
	const Plan *plan = lineage->node->plan;

	return ties_are_seen(lineage) ||
		   (temp_file_limit >= 0 &&
			plan->plan_rows * (plan->plan_width + SORT_ENTRY_BYTES) * FILE_LIMIT_MARGIN >
				1024.0 * temp_file_limit);
}

static Tuplesortstate *
nodes_sort(Sorter *sorter)
{
	const OwnedSort *self = (const OwnedSort *) ((char *) sorter - offsetof(OwnedSort, sorter));

	return ((SortState *) self->taker.hook.node)->tuplesortstate;
}

/* Of rows that are going to the server's sort in the end, no more than a sample are copied first.
 */
static size_t
most_rows(const OwnedSort *self, const SortState *node)
{
	const Plan *plan = node->ss.ps.plan;
	bool will_spill =
		plan->plan_rows * (plan->plan_width + SORT_ENTRY_BYTES) > SURE_TO_SPILL * 1024.0 * work_mem;

	if (sorter_ties_go_by_radix(&self->sorter) && (self->by_server || !node->bounded))
		return self->by_server ? 0 : SORT_LEAST_RADIX_ROWS;
	if (!self->by_server && (node->bounded || !will_spill || !self->sorter.ties_are_seen))
		return SIZE_MAX;
	return SORT_TAKES_WORDS && self->sorter.ordering.nkeys > 0 && !node->bounded &&
				   !node->datumSort && plan->plan_rows > SAMPLED_ROWS &&
				   !node_has_hook(&node->ss.ps, RANK_GROUP)
			   ? SAMPLED_ROWS
			   : 0;
}

/* By now the server has raised any error that preparing the keys could. */
static TupleTableSlot *
run_feed(PlanState *feed)
{
	OwnedSort *self = node_attachment(feed);
	SortState *node = (SortState *) self->taker.hook.node;
	TupleTableSlot *row;

	if (!self->is_prepared)
	{
		MemoryContext caller = MemoryContextSwitchTo(node->ss.ps.state->es_query_cxt);

		if (self->sorter.ordering.nkeys > 0)
			prepare_keys(self->sorter.ordering.keys, (const Sort *) node->ss.ps.plan);
		sorter_init(&self->sorter, node->ss.ps.state);
		MemoryContextSwitchTo(caller);
		self->is_prepared = true;
	}
	self->sorter.may_be_bounded = node->bounded;
	self->sorter.limit = (size_t) work_mem * 1024;
	sorter_begin(&self->sorter, node->bounded ? node->bound : NO_BOUND, most_rows(self, node));
	for (row = feed_next(feed); !TupIsNull(row); row = feed_next(feed))
		sorter_add_row(&self->sorter, row);
	if (self->by_server && self->sorter.step != SORTER_PASSES_ON)
		sorter_pass_on(&self->sorter);
	/* A bounded sort that has had too few rows to make a heap. */
	if (sorter_ties_go_by_radix(&self->sorter) && self->sorter.step == SORTER_COLLECTS &&
		self->sorter.rows >= SORT_LEAST_RADIX_ROWS)
		sorter_pass_on(&self->sorter);
	return NULL;
}

/* The server's sort has had no rows, and would say only that it had used a quicksort. */
static void
explain_method(const OwnedSort *self, SortState *node)
{
	TuplesortInstrumentation statistics = sorter_statistics(&self->sorter);

	if (node->shared_info != NULL && node->am_worker)
		node->shared_info->sinstrument[ParallelWorkerNumber] = statistics;
	else if (statistics.sortMethod != SORT_TYPE_QUICKSORT)
	{
		tuplesort_end(node->tuplesortstate);
		node->tuplesortstate = sort_for_explain(statistics.sortMethod);
	}
}

static pg_noinline TupleTableSlot *
fill(OwnedSort *self, SortState *node)
{
	TupleTableSlot *first = feed_run(&self->feed, &node->ss.ps, &self->taker.hook);

	if (self->taker.site != NULL)
		self->taker.site->rows += self->sorter.rows;
	self->serves = self->sorter.step != SORTER_PASSES_ON;
	if (!self->serves)
		return first;
	sorter_finish(&self->sorter);
	if (node->ss.ps.instrument != NULL)
		explain_method(self, node);
	return sorter_next(&self->sorter, node->ss.ps.ps_ResultTupleSlot);
}

static TupleTableSlot *
run_sort(PlanState *node)
{
	OwnedSort *self = hook_owner(node, RANK_OWN);

	if (unlikely(!((SortState *) node)->sort_Done))
		return fill(self, (SortState *) node);
	if (!self->serves)
		return self->taker.hook.original(node);
	CHECK_FOR_INTERRUPTS();
	return sorter_next(&self->sorter, node->ps_ResultTupleSlot);
}

/* Whatever groups its rows first reads the server's sort itself, and must see each row go by. */
static void
attach(Execution *execution, const Lineage *lineage)
{
	SortState *node = (SortState *) lineage->node;
	const Sort *plan = (const Sort *) node->ss.ps.plan;
	OwnedSort *self = palloc0(sizeof(OwnedSort));
	Sorter *sorter = &self->sorter;
	SortKey *keys = describe_keys(plan);
	bool is_grouped = node_has_hook(&node->ss.ps, RANK_GROUP);

	if (keys == NULL)
		site_skip(execution, &node->ss.ps, &compare_site, UNKNOWN_KEY);
	self->by_server = keys == NULL || node->randomAccess || is_grouped;
	if (self->by_server && node->datumSort)
	{
		site_skip(execution, &node->ss.ps, &form_site, SORTS_VALUES);
		return;
	}
	layout_init(&self->taker.layout, ExecGetResultType(&node->ss.ps), node->datumSort);
	sorter->ordering =
		(Ordering) {&self->taker.layout, keys, keys != NULL ? plan->numCols : 0, false};
	sorter->ties_are_seen = self->by_server || needs_servers_runs(lineage);
	sorter->of_values = node->datumSort;
	sorter->ordering.is_bare =
		node->datumSort && !sorter->ties_are_seen && self->taker.layout.columns[0].byval;
	sorter->begin_servers = nodes_sort;
	if (!is_grouped && !node_has_hook(&node->ss.ps, RANK_FIRST_ROWS))
		self->taker.intake = &sorter->intake;
	if (!self->by_server && may_be_bounded(lineage))
		self->taker.leader = keys;
	if (keys != NULL)
		self->taker.site = library_site(execution, &node->ss.ps, &compare_site);
	feed_init(&self->feed, &node->ss.ps, run_feed, self);
	node_hook(&self->taker.hook, &node->ss.ps, RANK_OWN, run_sort, self);
}

void
sort_attach(Execution *execution, const Lineage *lineage)
{
	PlanState *node = lineage->node;
	bool merges = IsA(node, GatherMergeState) || IsA(node, MergeAppendState);

	if (!merges && !IsA(node, SortState) && !IsA(node, IncrementalSortState))
		return;
	if (!settings.enable_sorts)
		site_skip(execution, node, merges ? &compare_site : &form_site,
				  "specjit.enable_sorts is off");
	else if (merges)
		merge_attach(execution, node);
	else if (IsA(node, SortState))
		attach(execution, lineage);
	else
		incremental_attach(execution, lineage);
}

#include "presort.h"

#include "utils/datum.h"
#include "utils/fmgrprotos.h"

#include "ir_templates/runtime/accumulators.h"
#include "ir_templates/runtime/group_table.h"
#include "ir_templates/runtime/sets.h"
#include "ir_templates/runtime/sort_share.h"
#include "ir_templates/values/integer.h"
#include "distinct.h"
#include "estimate.h"
#include "jit_plugin/base/tuning.h"
#include "jit_plugin/sites/node.h"
#include "shared_sort.h"

typedef struct PresortSite
{
	NodeSite base; /* on the Sort */
	AggState *agg;
	Feed feed;
	ExprState starter; /* stands in for the Agg's transitions */
	ExprState *transitions;
	const SqlType *key_types[MAX_GROUP_KEYS]; /* as the kernel holds them */

	QualHook on_group_end;

	SharedSort sort;
	bool absorbing;
	int64 sorted;	/* of the rows that the kernel has been given */
	int64 reviewed; /* how many had been absorbed at the last review */
} PresortSite;

static bool
is_distinct(const AggStatePerTransData *pertrans)
{
	return pertrans->numDistinctCols > 0;
}

static double
expected_values(const AggState *agg)
{
	const PlanState *sort = outer_node(&agg->ss.ps);
	double most = 0;

	for (int i = 0; i < agg->numtrans; i++)
	{
		const Expr *argument;
		double values = sort->plan->plan_rows;

		if (!is_distinct(&agg->pertrans[i]))
			continue;
		argument = linitial_node(TargetEntry, agg->pertrans[i].aggref->args)->expr;
		if (IsA(argument, RelabelType))
			argument = ((const RelabelType *) argument)->arg;
		if (IsA(argument, Var))
			values = estimate_distinct_values(sort, ((const Var *) argument)->varattno);
		most = Max(most, values);
	}
	return most;
}

static Lowered
lower_presort_site(Site *site)
{
	PresortSite *self = (PresortSite *) site;
	const Agg *plan = (const Agg *) self->agg->ss.ps.plan;
	TupleDesc input = ExecGetResultType(site->node);

	/* Before lowering, which declines if one of them has been dropped by then. */
	for (int i = 0; i < Min(plan->numCols, MAX_GROUP_KEYS); i++)
		self->key_types[i] = sql_type(TupleDescAttr(input, plan->grpColIdx[i] - 1)->atttypid);
	self->sort.expected_values = expected_values(self->agg);
	return lower_before_sort(self->agg, outer_node(site->node),
							 CreateExprContext(site->execution->estate),
							 shared_sort_memory(&self->sort));
}

static const SiteType presort_site = {"presort", lower_presort_site, 2};

static MemoryContext
early_states(const PresortSite *self)
{
	return self->sort.early.context.ecxt_per_tuple_memory;
}

/* One more state follows the aggregates', and counts the rows that have been absorbed. */
static AggStatePerGroup
new_states(PresortSite *self)
{
	MemoryContext caller = MemoryContextSwitchTo(early_states(self));
	AggStatePerGroup states = palloc0(sizeof(AggStatePerGroupData) * (self->agg->numtrans + 1));

	for (int i = 0; i < self->agg->numtrans; i++)
	{
		const AggStatePerTransData *pertrans = &self->agg->pertrans[i];
		bool squares;

		if (is_distinct(pertrans))
			continue;
		/* Made now, so that the memory which a group will need is counted when it is let in. */
		if (accumulator_is_installed(pertrans, &squares))
		{
			states[i].transValue = PointerGetDatum(palloc0(accumulator_size(squares)));
			continue;
		}
		states[i].transValueIsNull = states[i].noTransValue = pertrans->initValueIsNull;
		if (!pertrans->initValueIsNull)
			states[i].transValue =
				datumCopy(pertrans->initValue, pertrans->transtypeByVal, pertrans->transtypeLen);
	}
	MemoryContextSwitchTo(caller);
	return states;
}

static bool
sort_may_split_group(const PresortSite *self, TupleTableSlot *slot)
{
	const Agg *plan = (const Agg *) self->agg->ss.ps.plan;

	for (int i = 0; i < plan->numCols; i++)
	{
		bool isnull;
		Datum key = slot_getattr(slot, plan->grpColIdx[i], &isnull);

		if (!isnull && OidIsValid(plan->grpCollations[i]) && has_zero_byte(key) &&
			is_sorted_by_locale(plan->grpCollations[i]))
			return true;
	}
	return false;
}

static void
add_group(PresortSite *self)
{
	Grouping *grouping = &self->base.site.frame.grouping;
	EarlyMemory *early = &self->sort.early;

	if (grouping->table == NULL)
	{
		grouping->states = new_states(self);
		return;
	}
	/* Without this, the table may still be able to take a group as it is. */
	(void) early->may_allocate(early, group_table_growth(grouping->table));
	if (group_table_make_room(grouping->table, self->sort.granted))
		group_table_add_missed(grouping->table, new_states(self));
}

/* While there is memory to be had, rows that are sorted now may let later ones be absorbed. */
static void
review(PresortSite *self)
{
	const GroupTable *table = self->base.site.frame.grouping.table;
	int64 absorbed = self->sort.absorbed;
	bool pays = absorbed >= self->sorted / PRESORT_LEAST_SHARE;

	if (self->sort.exhausted)
		pays = absorbed - self->reviewed >= PRESORT_REVIEW_ROWS / PRESORT_LEAST_SHARE;
	else if (table != NULL && self->sorted < 2 * table->count)
		pays = !group_table_is_hopeless(table, self->sorted, absorbed, work_mem_bytes() / 4);
	self->reviewed = absorbed;
	if (pays)
		return;
	self->absorbing = false;
	shared_sort_give_back(&self->sort);
	site_decline(&self->base.site, "most rows had to be sorted, and the kernel was retired");
}

/* True if the row is not to be sorted. */
static inline bool
absorb(PresortSite *self, TupleTableSlot *slot)
{
	int status = site_run_on_row(&self->base.site, slot);

	shared_sort_count_row(&self->sort, status == KERNEL_DONE);
	if (likely(status == KERNEL_DONE))
	{
		self->base.site.frame.grouping.states[self->agg->numtrans].transValue++;
		return true;
	}
	if (status == KERNEL_SEND_UP && !sort_may_split_group(self, slot))
		add_group(self);
	if (++self->sorted % PRESORT_REVIEW_ROWS == 0)
		review(self);
	return false;
}

static void
start_absorbing(PresortSite *self)
{
	int nkeys = ((const Agg *) self->agg->ss.ps.plan)->numCols;

	if (nkeys > 0)
		self->base.site.frame.grouping.table =
			group_table_create(early_states(self), nkeys, sets_extra() / 8);
	self->absorbing = true;
}

static TupleTableSlot *
next_row_to_sort(PlanState *feed)
{
	PresortSite *self = node_attachment(feed);
	Site *site = &self->base.site;

	for (;;)
	{
		TupleTableSlot *slot = feed_next(feed);

		if (TupIsNull(slot) || site->declined)
			return slot;
		if (unlikely(!self->absorbing))
		{
			if (site->function == NULL && !site_is_ready(site))
				return slot;
			start_absorbing(self);
		}
		if (!absorb(self, slot))
			return slot;
	}
}

static TupleTableSlot *
run_feed(PlanState *feed)
{
	return shared_sort_input(&((PresortSite *) node_attachment(feed))->sort, next_row_to_sort);
}

static void
forget_early_states(PresortSite *self)
{
	shared_sort_reset(&self->sort);
	self->base.site.frame.grouping = (Grouping) {0};
	self->absorbing = false;
	self->sorted = self->reviewed = 0;
}

/* The Sort reads all of its input in one call. */
static TupleTableSlot *
run_sort(PlanState *node)
{
	PresortSite *self = hook_owner(node, RANK_PRESORT);

	if (likely(((SortState *) node)->sort_Done))
		return self->base.hook.original(node);
	forget_early_states(self);
	return shared_sort_fill(&self->sort);
}

/*
 * After the last group the early states are needed again only if the Sort can be rewound.  So are
 * the sorted rows, which without those states might have been on disk, rather than kept in memory.
 */
static Datum
end_group(ExprState *stand_in, ExprContext *econtext, bool *isnull)
{
	PresortSite *self = stand_in->evalfunc_private;
	const SortState *sort = (SortState *) self->base.site.node;

	if (self->agg->agg_done && !sort->randomAccess)
	{
		if (self->sort.absorbed > 0)
			tuplesort_reset(sort->tuplesortstate);
		forget_early_states(self);
	}
	return qual_run_original(&self->on_group_end, econtext, isnull);
}

/* The keys are made as the kernel makes them, after undoing any toasting by the Sort's input. */
static AggStatePerGroup
find_early_states(const PresortSite *self, TupleTableSlot *slot)
{
	const Grouping *grouping = &self->base.site.frame.grouping;
	const Agg *plan = (const Agg *) self->agg->ss.ps.plan;
	GroupKeys keys;

	if (grouping->table == NULL)
		return grouping->states;
	keys.tag = 0;
	for (int i = 0; i < plan->numCols; i++)
	{
		const SqlType *type = self->key_types[i];
		bool isnull;
		Datum value = slot_getattr(slot, plan->grpColIdx[i], &isnull);

		if (!isnull && type->equality == EQUAL_BPCHAR)
			value = DirectFunctionCall1(rtrim1, value);
		else if (!isnull && type->length == -1)
			value = PointerGetDatum(PG_DETOAST_DATUM_PACKED(value));
		else if (!isnull && type->byval)
			value = Int64GetDatum(type_int_value(type, value));
		group_keys_add(grouping->table, &keys, value, isnull, i, type->byval ? 0 : type->length);
	}
	return group_table_find(grouping->table, &keys, plan->numCols);
}

/* Copies, because a rescan may rewind the Sort and start the same groups again. */
static void
install_state(AggState *agg, int transno, const AggStatePerGroupData *early)
{
	const AggStatePerTransData *pertrans = &agg->pertrans[transno];
	AggStatePerGroup state = &agg->pergroups[0][transno];
	bool squares;

	if (is_distinct(pertrans))
	{
		DistinctSet *set = set_in_state(early->transValue);

		if (set != NULL && set_counts(pertrans))
			state->transValue = set_resume(pertrans, set);
		return;
	}
	if (early->transValueIsNull)
		return;
	*state = (AggStatePerGroupData) {0};
	if (accumulator_is_installed(pertrans, &squares))
		state->transValue = datumCopy(early->transValue, false, (int) accumulator_size(squares));
	else
		state->transValue =
			datumCopy(early->transValue, pertrans->transtypeByVal, pertrans->transtypeLen);
}

/* The Agg passes each group's first row, and no other, in a slot of its own. */
static Datum
run_transitions(ExprState *starter, ExprContext *econtext, bool *isnull)
{
	PresortSite *self = starter->evalfunc_private;
	AggState *agg = self->agg;
	AggStatePerGroup early = NULL;

	if (self->sort.absorbed > 0 && econtext->ecxt_outertuple == agg->ss.ss_ScanTupleSlot)
		early = find_early_states(self, econtext->ecxt_outertuple);
	if (early != NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(agg->aggcontexts[0]->ecxt_per_tuple_memory);
		Instrumentation *counts = self->base.site.node->instrument;

		for (int transno = 0; transno < agg->numtrans; transno++)
			install_state(agg, transno, &early[transno]);
		/* The Sort would have returned the absorbed rows now. */
		if (counts != NULL)
			counts->tuplecount += (double) early[agg->numtrans].transValue;
		MemoryContextSwitchTo(caller);
	}
	return self->transitions->evalfunc(self->transitions, econtext, isnull);
}

static bool
sorts_for_distinct(const PlanState *node)
{
	return IsA(node, AggState) && IsA(outerPlanState(node), SortState) &&
		   has_distinct_aggregate((const AggState *) node) &&
		   ((const Agg *) node->plan)->groupingSets == NIL;
}

bool
presort_applies(const PlanState *node)
{
	return settings.enable_distinct && sorts_for_distinct(node);
}

void
presort_attach(Execution *execution, PlanState *node)
{
	AggState *agg = (AggState *) node;
	PlanState *sort = outerPlanState(node);
	PresortSite *self;

	if (!sorts_for_distinct(node))
		return;
	if (!settings.enable_distinct)
	{
		site_skip(execution, sort, &presort_site, "specjit.enable_distinct is off");
		return;
	}
	self = site_create(execution, sort, &presort_site, sizeof(PresortSite));
	self->base.site.steps += expression_steps(agg->phase->evaltrans);
	self->agg = agg;
	feed_init(&self->feed, sort, run_feed, self);
	self->sort = (SharedSort) {.hook = &self->base.hook, .feed = &self->feed};
	qual_hook(&self->on_group_end, &node->qual, end_group, self);
	self->transitions = agg->phase->evaltrans;
	self->starter =
		(ExprState) {.type = T_ExprState, .evalfunc = run_transitions, .evalfunc_private = self};
	agg->phase->evaltrans = &self->starter;
	node_hook(&self->base.hook, sort, RANK_PRESORT, run_sort, self);
}

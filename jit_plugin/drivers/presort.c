#include "presort.h"

#include "catalog/pg_type_d.h"
#include "miscadmin.h"
#include "utils/datum.h"
#include "utils/fmgrprotos.h"

#include "jit_plugin/runtime/accumulators.h"
#include "jit_plugin/runtime/group_table.h"
#include "jit_plugin/runtime/sets.h"
#include "node.h"
#include "sort.h"

/* At every such number of sorted rows, the kernel retires unless it has absorbed its share. */
#define REVIEW_ROWS 4096
#define LEAST_SHARE 8

typedef struct PresortSite
{
	NodeSite base; /* on the Sort */
	AggState *agg;
	Feed feed;
	ExprState starter; /* stands in for the Agg's transitions */
	ExprState *transitions;

	ExprContext early; /* only its memory is used */
	bool absorbing;
	bool has_room; /* for more groups */
	int64 absorbed;
	int64 sorted;
} PresortSite;

static Lowered
lower_presort_site(Site *site)
{
	PresortSite *self = (PresortSite *) site;

	self->early.ecxt_per_tuple_memory =
		AllocSetContextCreate(CurrentMemoryContext, "specjit early states", ALLOCSET_SMALL_MINSIZE,
							  ALLOCSET_SMALL_INITSIZE, Max(work_mem * 1024L / 16, 1024) & ~1023L);
	return lower_before_sort(self->agg, outer_node(site->node),
							 CreateExprContext(site->execution->estate), &self->early);
}

static const SiteType presort_site = {"presort", lower_presort_site, 2};

static size_t
memory_limit(void)
{
	return (size_t) work_mem * 1024;
}

static bool
is_distinct(const AggStatePerTransData *pertrans)
{
	return pertrans->numDistinctCols > 0;
}

static AggStatePerGroup
new_states(PresortSite *self)
{
	MemoryContext caller = MemoryContextSwitchTo(self->early.ecxt_per_tuple_memory);
	AggStatePerGroup states = palloc0(sizeof(AggStatePerGroupData) * self->agg->numtrans);

	for (int i = 0; i < self->agg->numtrans; i++)
	{
		const AggStatePerTransData *pertrans = &self->agg->pertrans[i];

		if (is_distinct(pertrans))
			continue;
		states[i].transValueIsNull = states[i].noTransValue = pertrans->initValueIsNull;
		if (!pertrans->initValueIsNull)
			states[i].transValue =
				datumCopy(pertrans->initValue, pertrans->transtypeByVal, pertrans->transtypeLen);
	}
	MemoryContextSwitchTo(caller);
	return states;
}

static void
add_group(PresortSite *self)
{
	Grouping *grouping = &self->base.site.frame.grouping;

	if (grouping->table == NULL)
		grouping->states = new_states(self);
	else if (self->has_room)
	{
		group_table_add_missed(grouping->table, new_states(self));
		self->has_room = group_table_make_room(grouping->table, memory_limit() / 2);
	}
}

static void
review(PresortSite *self)
{
	const GroupTable *table = self->base.site.frame.grouping.table;
	bool still_learning = table != NULL && self->has_room && self->sorted < 2 * table->count;

	if (still_learning
			? !group_table_is_hopeless(table, self->sorted, self->absorbed, memory_limit() / 4)
			: self->absorbed >= self->sorted / LEAST_SHARE)
		return;
	self->absorbing = false;
	site_decline(&self->base.site, "most rows had to be sorted, and the kernel was retired");
}

/* True if the row is not to be sorted. */
static inline bool
absorb(PresortSite *self, TupleTableSlot *slot)
{
	int status = site_run_on_row(&self->base.site, slot);

	if (likely(status == KERNEL_DONE))
	{
		self->absorbed++;
		return true;
	}
	if (status == KERNEL_NEW_GROUP)
		add_group(self);
	if (++self->sorted % REVIEW_ROWS == 0)
		review(self);
	return false;
}

static void
start_absorbing(PresortSite *self)
{
	int nkeys = ((const Agg *) self->agg->ss.ps.plan)->numCols;

	if (nkeys > 0)
		self->base.site.frame.grouping.table =
			group_table_create(self->early.ecxt_per_tuple_memory, nkeys);
	self->absorbing = self->has_room = true;
}

static TupleTableSlot *
run_feed(PlanState *feed)
{
	PresortSite *self = node_site(feed);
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

static void
forget_early_states(PresortSite *self)
{
	if (self->early.ecxt_per_tuple_memory != NULL)
		MemoryContextReset(self->early.ecxt_per_tuple_memory);
	self->base.site.frame.grouping.table = NULL;
	self->base.site.frame.grouping.states = NULL;
	self->absorbing = false;
	self->absorbed = self->sorted = 0;
}

/* The Sort reads all of its input in one call. */
static TupleTableSlot *
run_sort(PlanState *node)
{
	PresortSite *self = node_site(node);
	TupleTableSlot *first;

	if (likely(((SortState *) node)->sort_Done))
		return self->base.original(node);
	forget_early_states(self);
	first = feed_run(&self->feed, node, &self->base);
	if (node->instrument != NULL)
		node->instrument->tuplecount += (double) self->absorbed;
	return first;
}

/* The keys are made as the kernel makes them, after undoing any toasting by the Sort's input. */
static AggStatePerGroup
find_early_states(const PresortSite *self, TupleTableSlot *slot)
{
	const Grouping *grouping = &self->base.site.frame.grouping;
	const Agg *plan = (const Agg *) self->agg->ss.ps.plan;
	GroupKey keys[MAX_GROUP_KEYS];
	uint64 tag = 0;

	if (grouping->table == NULL)
		return grouping->states;
	for (int i = 0; i < plan->numCols; i++)
	{
		Form_pg_attribute column = TupleDescAttr(slot->tts_tupleDescriptor, plan->grpColIdx[i] - 1);
		bool isnull;
		Datum value = slot_getattr(slot, plan->grpColIdx[i], &isnull);

		if (!isnull && column->atttypid == BPCHAROID)
			value = DirectFunctionCall1(rtrim1, value);
		else if (!isnull && column->attlen == -1)
			value = PointerGetDatum(PG_DETOAST_DATUM_PACKED(value));
		else if (!isnull && column->attbyval)
			value = Int64GetDatum(int_from_datum_of(value, column->atttypid));
		group_key_make(&keys[i], &tag, value, isnull, i, column->attbyval ? 0 : column->attlen);
	}
	return group_table_find(grouping->table, tag, keys);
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

	if (self->absorbed > 0 && econtext->ecxt_outertuple == agg->ss.ss_ScanTupleSlot)
		early = find_early_states(self, econtext->ecxt_outertuple);
	if (early != NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(agg->aggcontexts[0]->ecxt_per_tuple_memory);

		for (int transno = 0; transno < agg->numtrans; transno++)
			install_state(agg, transno, &early[transno]);
		MemoryContextSwitchTo(caller);
	}
	return self->transitions->evalfunc(self->transitions, econtext, isnull);
}

static bool
has_distinct(const AggState *agg)
{
	for (int i = 0; i < agg->numtrans; i++)
	{
		if (is_distinct(&agg->pertrans[i]))
			return true;
	}
	return false;
}

bool
presort_attach(Execution *execution, PlanState *node)
{
	AggState *agg = (AggState *) node;
	PlanState *sort = outerPlanState(node);
	PresortSite *self;

	if (!IsA(node, AggState) || !IsA(sort, SortState) || !has_distinct(agg) ||
		((const Agg *) node->plan)->groupingSets != NIL)
		return false;
	if (!settings.enable_distinct)
	{
		site_skip(execution, sort, &presort_site, "specjit.enable_distinct is off");
		return false;
	}
	self = site_create(execution, sort, &presort_site, sizeof(PresortSite));
	self->agg = agg;
	feed_init(&self->feed, sort, run_feed, self);
	self->transitions = agg->phase->evaltrans;
	self->starter =
		(ExprState) {.type = T_ExprState, .evalfunc = run_transitions, .evalfunc_private = self};
	agg->phase->evaltrans = &self->starter;
	sort_attach(execution, sort); /* first, so that its feed comes after ours */
	node_hook(&self->base, run_sort);
	return true;
}

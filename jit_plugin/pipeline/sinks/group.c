/*
 * A grouper as a sink: a hashed aggregate, a set operation, or a Sort whose rows are grouped first.
 * The kernel finds each row's group and advances its states.  The library makes groups, and spills.
 *
 * Spilled rows come back through a pipeline of their own, which ends in the same grouper.
 */
#include "ir_templates/runtime/collector.h"
#include "jit_plugin/owned/grouper.h"
#include "jit_plugin/pipeline/draft.h"
#include "jit_plugin/pipeline/run.h"

typedef struct GroupSink
{
	Part part;
	Grouper *grouper;
	bool of_spilled_rows;
} GroupSink;

static GroupSink *
create(Grouper *grouper, PlanState *node)
{
	GroupSink *self =
		part_create(grouper->execution, node, IsA(node, SortState) ? &presort_sink : &group_sink,
					sizeof(GroupSink));

	self->grouper = grouper;
	return self;
}

static void
attach_spilled(InnerNode *inner, double rows)
{
	GroupSink *self = create(inner->grouper, inner->user);

	self->of_spilled_rows = true;
	inner_rows_attach(inner->grouper->execution, &inner->node.ss.ps, &self->part, "spilled", rows);
}

/* specjit.ir() runs nothing, and goes by the planner's estimate. */
static void
await_spill(Grouper *grouper, PlanState *node)
{
	const GroupTable *table = &grouper->table;
	double bytes =
		table->expected_groups * (double) (table->prototype_size + 2 * sizeof(GroupHeader));

	grouper->spilled.on_use = attach_spilled;
	grouper->spilled.user = node;
	if ((node->state->es_top_eflags & EXEC_FLAG_EXPLAIN_ONLY) && bytes > (double) table->limit &&
		node != innerPlanState(grouper->node))
		inner_node_use(&grouper->spilled, table->expected_groups, 0);
}

static Part *
match(Execution *execution, PlanState *node, const Part *parent)
{
	Grouper *grouper = grouper_fed_by(node);
	const char *reason = NULL;
	GroupSink *self;

	if (grouper == NULL)
		return NULL;
	if (!settings.enable_batching)
		reason = "specjit.enable_batching is off";
	else if (grouper->agg != NULL && !grouper->early)
		reason = aggregate_is_unsupported(grouper->agg);
	if (reason != NULL)
	{
		site_skip(execution, node, IsA(node, SortState) ? &presort_sink.site : &group_sink.site,
				  reason);
		return NULL;
	}
	self = create(grouper, node);
	if (innerPlanState(node) != NULL)
		self->part.for_inner = &create(grouper, node)->part;
	if (grouper->table.spills)
		await_spill(grouper, node);
	return &self->part;
}

static const SpecNode *
count_if(int number, const SpecNode *condition)
{
	return NODE(OP_TRANSITION, IMMEDIATES(number), NODE(OP_count, NULL, condition));
}

/* The states that are no aggregate's. */
static List *
lower_counts(Lowering *lowering, Grouper *grouper)
{
	int64 nstates = grouper->table.groups.nstates;
	List *counts = NIL;

	for (int side = 0; grouper->has_sides && side < 2; side++)
		counts = lappend(counts,
						 (void *) count_if(
							 side, LEAF(OP_flag, bind_pointer(lowering, &grouper->on_side[side]))));
	if (grouper->early && nstates > 0)
		counts = list_make1((void *) count_if((int) nstates - 1, LEAF(OP_BOOL, true)));
	return counts;
}

/* The library changes sides, at the first row of the other. */
static void
lower_side(Draft *draft, Grouper *grouper)
{
	Lowering *lowering = &draft->lowering;
	Term flag = lower_attribute(lowering, OUTER_VAR, grouper->input, grouper->flag);

	draft_add(draft, NODE(OP_EXPECT, NULL,
						  NODE(OP_int_compare, IMMEDIATES(TEST_EQ), as(lowering, flag, SPEC_INT),
							   NODE(OP_bool_to_int, NULL,
									LEAF(OP_flag, bind_pointer(lowering, &grouper->on_side[1]))))));
}

static void
lower_transitions_of(Draft *draft, Grouper *grouper, const SpecNode *count_row)
{
	Lowering *lowering = &draft->lowering;
	AggState *agg = grouper->agg;
	List *counts = lower_counts(lowering, grouper);
	int known_filters = list_length(grouper->repeat_filters);
	const SpecNode *aggregate = agg != NULL
									? lower_aggregate(lowering, agg, counts)
									: node_of_list(OP_AGGREGATE, IMMEDIATES(FALLBACK_REST), counts);

	if (agg != NULL && grouper->of_sort)
		draft_add_all(draft, lower_early_checks(lowering, agg, aggregate));
	for (int i = known_filters; i < list_length(grouper->repeat_filters); i++)
		((Collector *) list_nth(grouper->repeat_filters, i))->group = grouper->table.groups.found;
	if (agg != NULL)
		draft_guard_settings(draft, agg, aggregate);
	draft_add(draft, count_row);
	draft_add(draft, aggregate);
}

static void
lower(Draft *draft, Link *link)
{
	GroupSink *self = (GroupSink *) link->part;
	Lowering *lowering = &draft->lowering;
	Grouper *grouper = self->grouper;
	GroupTable *table = &grouper->table;
	const SpecNode *hash = NULL;
	const Row *row;

	lowering->unfolds_records =
		grouper->agg != NULL && grouper->early && aggregate_wants_fields(grouper->agg);
	row = draft_take_row(draft);
	if (self->of_spilled_rows)
	{
		row = row_of_group(table, grouper->input, row);
		hash = LEAF(OP_saved_hash, bind_pointer(lowering, &grouper->spilled_hash));
	}
	enter_scope_above(lowering, row);
	lowering->frame.agg = grouper->agg;
	lowering->frame.aggcontext = table->memory;
	lowering->frame.grouping = (Grouping) {
		.sets = table->groups.found, .nsets = table->nsets, .out_of_order = grouper->of_sort};
	lowering->repeat_filters = &grouper->repeat_filters;
	if (grouper->agg != NULL)
		lowering_add_original(lowering, grouper->agg->phase->evaltrans);
	draft_add(draft, draft_expect_flag(draft, &link->ready));
	if (grouper->flag != 0 && !self->of_spilled_rows)
		lower_side(draft, grouper);
	if (table->layout.nkeys > 0)
		draft_add_all(draft,
					  lower_find_group(lowering, table, grouper->input, hash, !grouper->early));
	else if (table->nsets > 1)
		lowering->reason = "none of its grouping sets has a key";
	lower_transitions_of(
		draft, grouper,
		NODE(OP_EVALUATE, NULL, LEAF(OP_count_row, bind_pointer(lowering, &table->groups))));
}

/* With no keys, the library makes the one group from the first row. */
static bool
ready(Pipeline *pipeline, Link *link)
{
	Grouper *grouper = ((GroupSink *) link->part)->grouper;

	if (grouper->start != NULL)
		grouper->start(grouper);
	if (grouper->table.layout.nkeys > 0)
		return grouper->taking;
	pipeline->site.frame.grouping.states = grouper->taking ? grouper->table.groups.found[0] : NULL;
	return pipeline->site.frame.grouping.states != NULL;
}

static void
review(Pipeline *pipeline, Link *link)
{
	Grouper *grouper = ((GroupSink *) link->part)->grouper;
	GroupTable *table = &grouper->table;

	if (grouper->start != NULL && link->ready)
		link->ready = ready(pipeline, link);
	table->groups.ahead.wanted = table->count >= LOOK_AHEAD_GROUPS && link->ready &&
								 link_is_busy(pipeline, link, LOOK_AHEAD_SHARE);
}

/* The first row of each group is sent up, and that is no waste while later ones are absorbed. */
static const char *
gives_up(Pipeline *pipeline, Link *link)
{
	const Grouper *grouper = ((GroupSink *) link->part)->grouper;

	if (pipeline->sent_up > PRESORT_PATIENT_ROWS &&
		pipeline->site.frame.tallies[link->tally] < pipeline->sent_up / PRESORT_LEAST_SHARE)
		return "most rows had to be sorted, and the kernel was retired";
	return grouper->kernel_unwanted;
}

const PartKind group_sink = {
	.name = "aggregate",
	.site = {"aggregate", NULL, 1},
	.role = ROLE_SINK,
	.kernel = KIND_AGGREGATE,
	.match = match,
	.lower = lower,
	.ready = ready,
	.review = review,
};

const PartKind presort_sink = {
	.name = "presort",
	.site = {"presort", NULL, 2},
	.role = ROLE_SINK,
	.kernel = KIND_PRESORT,
	.lower = lower,
	.ready = ready,
	.review = review,
	.gives_up = gives_up,
};

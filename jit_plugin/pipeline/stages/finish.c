/*
 * The last of a hashed aggregate's work as a stage: its final functions, HAVING and targets.  The
 * pipeline starts from the groups of its table, and is made only once there prove to be many.
 */
#include "jit_plugin/owned/grouper.h"
#include "jit_plugin/pipeline/draft.h"
#include "jit_plugin/pipeline/run.h"

typedef struct FinishStage
{
	Part part;
	Grouper *grouper;
} FinishStage;

/* The server finishes every aggregate before it tests the group. */
static void
lower(Draft *draft, Link *link)
{
	Grouper *grouper = ((FinishStage *) link->part)->grouper;
	Lowering *lowering = &draft->lowering;
	AggState *agg = grouper->agg;

	if (link->partial)
		lowering->reason = "its groups cannot be finished by a kernel";
	draft->row =
		row_of_targets(agg->ss.ps.plan->targetlist, SLOT_OUTER,
					   row_of_group(&grouper->table, grouper->input, draft_take_row(draft)),
					   row_of_results(lowering, &grouper->finished));
	draft->is_stored = false;
	enter_scope(lowering, draft->row->reads);
	for (int aggno = 0; aggno < agg->numaggs; aggno++)
	{
		const SpecNode *result = lower_expr(lowering, (Expr *) agg->peragg[aggno].aggref).node;

		if (result->traits & (SPEC_FALLIBLE | SPEC_RAISES))
			draft_add(draft, NODE(OP_EVALUATE, NULL, result));
	}
	(void) draft_filter(draft, agg->ss.ps.qual);
	DRAFT_COUNT(draft, &agg->ss.ps, nfiltered1, link->tally, draft->tally);
}

static bool
would_ask(Part *part, const PlanState *child)
{
	const Grouper *grouper = ((FinishStage *) part)->grouper;

	return !grouper->rescanned && !grouper->agg->agg_done;
}

static const PartKind finish_stage = {
	.name = "finish",
	.site = {"finish", NULL, 2},
	.role = ROLE_JOIN,
	.kernel = KIND_FINISH,
	.lower = lower,
	.would_ask = would_ask,
};

static void
attach_groups(InnerNode *inner, double rows)
{
	Grouper *grouper = inner->grouper;
	FinishStage *self =
		part_create(grouper->execution, grouper->node, &finish_stage, sizeof(FinishStage));

	self->grouper = grouper;
	self->part.parent = self->part.next = inner->user;
	inner_rows_attach(grouper->execution, &inner->node.ss.ps, &self->part, "groups", rows);
}

/* specjit.ir() runs nothing, and goes by the planner's estimate. */
void
finish_attach(PlanState *node, Part *consumer)
{
	Grouper *grouper = grouper_behind(node);

	if (grouper == NULL || !settings.enable_batching)
		return;
	grouper->groups.on_use = attach_groups;
	grouper->groups.user = consumer;
	if (node->state->es_top_eflags & EXEC_FLAG_EXPLAIN_ONLY)
		inner_node_use(&grouper->groups, grouper->table.expected_groups, LEAST_FINISHED_GROUPS);
}

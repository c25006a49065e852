/*
 * A Limit as a stage.  The kernel keeps the node's own position, and drops the rows of an OFFSET.
 * The first row after those goes up, since the node changes its state for it.  So does the last:
 * the node tests its count before it asks for a row, and would return any that came.
 */
#include "jit_plugin/pipeline/draft.h"
#include "jit_plugin/pipeline/run.h"

static Part *
match(Execution *execution, PlanState *node, const Part *parent)
{
	if (!IsA(node, LimitState) || parent == NULL ||
		((const Limit *) node->plan)->limitOption != LIMIT_OPTION_COUNT ||
		(node->plan->plan_rows < LEAST_LIMIT && !execution->eager))
		return NULL;
	return part_create(execution, node, &limit_stage, sizeof(Part));
}

static void
lower(Draft *draft, Link *link)
{
	(void) draft_take_row(draft);
	draft_add(draft, LEAF(OP_QUOTA, bind_pointer(&draft->lowering, link->part->node), link->tally));
	draft->tally = draft_tally(draft, &draft->statements);
}

static bool
would_ask(Part *part, const PlanState *child)
{
	const LimitState *limit = (const LimitState *) part->node;

	return limit->lstate == LIMIT_INWINDOW &&
		   (limit->noCount || limit->position - limit->offset < limit->count);
}

const PartKind limit_stage = {
	.name = "limit",
	.role = ROLE_PASS,
	.match = match,
	.lower = lower,
	.would_ask = would_ask,
};

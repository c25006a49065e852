/*
 * A Subquery Scan or a Result, which filters and projects its child's rows and keeps no state.  It
 * needs no hook: its filter becomes statements, and its targets are followed by the part that reads
 * them.
 */
#include "jit_plugin/pipeline/draft.h"

static Part *
match(Execution *execution, PlanState *node, const Part *parent)
{
	if (parent == NULL ||
		!(IsA(node, SubqueryScanState) || (IsA(node, ResultState) && outerPlanState(node) != NULL)))
		return NULL;
	return part_create(execution, node, &through_stage, sizeof(Part));
}

/* A Result tests its one-time filter before it first asks for a row, and has no other. */
static void
lower(Draft *draft, Link *link)
{
	PlanState *node = link->part->node;
	bool is_scan = IsA(node, SubqueryScanState);

	draft->row = row_of_targets(node->plan->targetlist, is_scan ? SLOT_SCAN : SLOT_OUTER,
								draft_take_row(draft), NULL);
	draft->is_stored &= node->ps_ProjInfo == NULL;
	enter_scope(&draft->lowering, draft->row->reads);
	(void) draft_filter(draft, is_scan ? node->qual : NULL);
	DRAFT_COUNT(draft, node, nfiltered1, link->tally, draft->tally);
}

static bool
would_ask(Part *part, const PlanState *child)
{
	const ResultState *result = (const ResultState *) part->node;

	return !IsA(result, ResultState) || !(result->rs_checkqual || result->rs_done);
}

const PartKind through_stage = {
	.name = "project",
	.role = ROLE_PASS,
	.match = match,
	.lower = lower,
	.would_ask = would_ask,
};

/*
 * A nested loop as a stage, above its *inner* child.  The server fetches each outer row, sets the
 * parameters and rescans.  That row then stays in its slot while the kernel runs the join's filters
 * over the inner rows, and carries the matches on.  Unmatched outer rows are the server's.
 *
 * A join that wants only its first match must stop there, so the kernel just drops the inner rows
 * that come before it.
 */
#include "jit_plugin/pipeline/draft.h"
#include "jit_plugin/pipeline/run.h"

typedef struct LoopStage
{
	Part part;
	HeldRow outer;
} LoopStage;

static bool
takes_all_matches(const NestLoopState *join)
{
	return !join->js.single_match && join->js.jointype != JOIN_ANTI;
}

/* With one inner row for each outer one, it is better to start above the join. */
static Part *
match(Execution *execution, PlanState *node, const Part *parent)
{
	const NestLoopState *join = (NestLoopState *) node;
	LoopStage *self;

	if (!IsA(node, NestLoopState) || (!takes_all_matches(join) && join->js.joinqual == NULL) ||
		(innerPlan(node->plan)->plan_rows < LEAST_INNER_ROWS && !execution->eager))
		return NULL;
	if (!settings.enable_joins)
	{
		site_skip(execution, node, &loop_stage.site, "specjit.enable_joins is off");
		return NULL;
	}
	self = part_create(execution, node, &loop_stage, sizeof(LoopStage));
	self->outer.slot = &node->ps_ExprContext->ecxt_outertuple;
	self->outer.descriptor = ExecGetResultType(outerPlanState(node));
	return &self->part;
}

static void
lower(Draft *draft, Link *link)
{
	LoopStage *self = (LoopStage *) link->part;
	NestLoopState *join = (NestLoopState *) link->part->node;
	Lowering *lowering = &draft->lowering;
	int matched;

	draft->row = row_of_targets(join->js.ps.plan->targetlist, SLOT_OUTER,
								row_held(lowering, &self->outer), draft_take_row(draft));
	draft->is_stored = false;
	enter_scope(lowering, draft->row->reads);
	if (!link->partial && !takes_all_matches(join) && lowering->reason == NULL)
		lowering->reason = "the server returns the match of a nested loop that wants only one";
	if (link->partial && join->js.joinqual == NULL)
		draft_split(draft, "no row can be dropped before the join");
	link->probes = true;
	(void) draft_filter(draft, join->js.joinqual);
	DRAFT_COUNT(draft, &join->js.ps, nfiltered1, link->tally, draft->tally);
	if (link->partial)
		return;
	if (join->js.jointype == JOIN_LEFT)
	{
		draft_add(draft, NODE(OP_EVALUATE, NULL,
							  LEAF(OP_raise_flag, bind_pointer(lowering, &join->nl_MatchedOuter))));
		resume_above(link->part);
	}
	matched = draft_filter(draft, join->js.ps.qual);
	DRAFT_COUNT(draft, &join->js.ps, nfiltered2, matched, draft->tally);
}

static bool
ready(Pipeline *pipeline, Link *link)
{
	const HeldRow *outer = &((LoopStage *) link->part)->outer;

	/* The server tests each match again. */
	if (link->partial && pipeline->emitted >= SENT_UP_REVIEW_ROWS &&
		pipeline->emitted * LEAST_ROWS_PER_MATCH > pipeline->site.rows && !pipeline->site.declined)
	{
		site_decline(&pipeline->site, "few rows came before a match, and the kernel was retired");
		pipeline_give_way(pipeline, pipeline->nlinks - 1, false);
	}
	slot_getsomeattrs(*outer->slot, outer->last_column);
	return true;
}

static bool
would_ask(Part *part, const PlanState *child)
{
	return !((const NestLoopState *) part->node)->nl_NeedNewOuter;
}

const PartKind loop_stage = {
	.name = "loop",
	.site = {"join", NULL, 1},
	.role = ROLE_JOIN,
	.kernel = KIND_JOIN,
	.reads_inner = true,
	.match = match,
	.lower = lower,
	.ready = ready,
	.would_ask = would_ask,
};

/*
 * The ending of a pipeline that has no sink: it returns its rows to whichever node is above.
 *
 * With no join they are returned from the source.  After a join they are returned from that, which
 * can be done only if the pipeline was entered there, so it has a hook that pumps the source.  If
 * the server has asked the source instead, or the row has more matches to come, the kernel sends
 * the row up, and has merely dropped those before it that had none.
 */
#include "jit_plugin/pipeline/draft.h"
#include "jit_plugin/pipeline/run.h"

static void
lower_targets(Draft *draft, PlanState *node, const Row *row)
{
	Lowering *lowering = &draft->lowering;

	lowering_add_original(lowering, &node->ps_ProjInfo->pi_state);
	lowering->frame.result = node->ps_ProjInfo->pi_state.resultslot;
	draft_add_all(draft,
				  lower_assignments(lowering, row_lower_targets(lowering, row), row->targets));
}

void
lower_emit(Draft *draft)
{
	Pipeline *pipeline = draft->pipeline;
	ListCell *cell;

	if (pipeline->ending == ENDS_AT_SOURCE)
	{
		if (pipeline->first_source->kind->filters && pipeline->site.node->ps_ProjInfo != NULL)
			lower_targets(draft, pipeline->site.node, draft->source_row);
		return;
	}
	draft_add(draft, draft_expect_flag(draft, &pipeline->at_top));
	foreach(cell, draft->last_matches)
		draft_add(draft, NODE(OP_EXPECT, NULL, lfirst(cell)));
	lower_targets(draft, last_link(pipeline)->part->node, draft->row);
	draft_add(draft, LEAF(OP_CONSUME, true));
}

/* Would calling it start neither a rescan nor a new loop of EXPLAIN's? */
static inline bool
is_under_way(const PlanState *node)
{
	return node->chgParam == NULL && (node->instrument == NULL || node->instrument->running);
}

/* If the server were called now, would it go straight down to the source? */
static inline bool
would_ask_source(const Source *source, const Part *top)
{
	const Pipeline *pipeline = source->pipeline;
	const PlanState *child = source->hook.node;

	if (pipeline->site.function == NULL || pipeline->ending != ENDS_AT_JOIN ||
		last_link(pipeline)->part != top)
		return false;
	for (int i = 0; i < pipeline->nlinks; i++)
	{
		Part *part = pipeline->links[i].part;

		if (!is_under_way(child) || !part->kind->would_ask(part, child))
			return false;
		child = part->node;
	}
	return true;
}

/* The time and the buffers are also those of the nodes that the server would have gone through. */
static pg_noinline int
pump_instrumented(Source *source)
{
	const Pipeline *pipeline = source->pipeline;
	int status;

	for (int i = pipeline->nlinks - 2; i >= 0; i--)
		InstrStartNode(pipeline->links[i].part->node->instrument);
	InstrStartNode(source->hook.node->instrument);
	status = source->kind->pump(source);
	InstrStopNode(source->hook.node->instrument, 0);
	for (int i = 0; i < pipeline->nlinks - 1; i++)
		InstrStopNode(pipeline->links[i].part->node->instrument, 0);
	return status;
}

/*
 * A join further down can have a pipeline of its own, whose rows must not overtake an awaited one.
 */
static TupleTableSlot *
run(PlanState *node)
{
	Part *top = hook_owner(node, RANK_EMIT);
	Source *source = top->entry;

	if (source != NULL && top->execution->awaited == NULL &&
		ScanDirectionIsForward(node->state->es_direction) && would_ask_source(source, top))
	{
		source->outcome = likely(node->instrument == NULL) ? source->kind->pump(source)
														   : pump_instrumented(source);
		if (likely(source->outcome == KERNEL_DONE))
			return mark_projected(source->pipeline->site.frame.result);
		top->execution->awaited = source;
	}
	return top->hook.original(node);
}

void
emit_hook(Part *top)
{
	if (top->hook.node == NULL)
		node_hook(&top->hook, top->node, RANK_EMIT, run, top);
}

/*
 * A scan's filter becomes the first statements of its pipeline, and its targets the row that the
 * next part reads.  The rest of this file readies a scan for its kernel, and leaves to the server's
 * code whatever a kernel cannot take, such as a backward fetch.
 */
#include "scans.h"

#include "executor/execExpr.h"

#include "jit_plugin/pipeline/draft.h"

void
scan_lower(Draft *draft, Source *source)
{
	Lowering *lowering = &draft->lowering;
	PlanState *node = source->hook.node;
	Row *targets = row_of_targets(node->plan->targetlist, SLOT_SCAN, draft->row, NULL);

	lowering->by_page = true;
	lowering->slots[SLOT_SCAN] = scan_of(source)->ss_ScanTupleSlot;
	if (!(node->state->es_jit_flags & PGJIT_DEFORM))
		lowering->reason = CANNOT_DEFORM;
	if (node->ps_ProjInfo != NULL)
		draft->row = targets;
	draft->is_stored = node->ps_ProjInfo == NULL && TTS_IS_BUFFERTUPLE(lowering->slots[SLOT_SCAN]);
	enter_scope(lowering, targets->reads);
	lowering_add_original(lowering, node->qual);
	if (node->qual != NULL)
		draft_add_all(draft, lower_requirements(lowering, (List *) node->qual->expr));
}

/* The interpreter would make these checks, but may never be given a row. */
static void
check_expressions(PlanState *node)
{
	if (node->qual != NULL)
		CheckExprStillValid(node->qual, node->ps_ExprContext);
	if (node->ps_ProjInfo != NULL)
		CheckExprStillValid(&node->ps_ProjInfo->pi_state, node->ps_ExprContext);
}

void
scan_turn_to(ScanSource *self, Pipeline *pipeline, void (*present)(Frame *frame))
{
	ScanState *node = scan_of(&self->source);
	Frame *frame = &pipeline->site.frame;

	if (!self->checked)
		check_expressions(&node->ps);
	self->checked = true;
	frame->page.node = node;
	frame->page.present = present;
	if (frame->econtext != NULL)
		frame->econtext->ecxt_scantuple = node->ss_ScanTupleSlot;
	if (pipeline->ending == ENDS_AT_SOURCE && node->ps.ps_ProjInfo != NULL)
		frame->result = node->ps.ps_ProjInfo->pi_state.resultslot;
}

TupleTableSlot *
scan_run_otherwise(Source *source)
{
	PlanState *node = source->hook.node;

	if (source->pipeline == NULL)
	{
		append_start_scan(source->consumer, source);
		return source->kind->run(node);
	}
	source->pipeline->site.frame.page.node = NULL;
	if (ScanDirectionIsForward(node->state->es_direction))
		node_unhook(&source->hook);
	return source->hook.original(node);
}

bool
scan_has_work(const PlanState *node, const Part *consumer)
{
	return settings.enable_batching &&
		   (node->qual != NULL || node->ps_ProjInfo != NULL || leads_to_work(consumer));
}

/* Most of an Append's scans may be pruned as it runs, so theirs are found at their first row. */
void *
scan_start(Execution *execution, PlanState *node, const SourceKind *kind, Part *consumer,
		   size_t size)
{
	Source *source = source_create(execution, node, kind, consumer, size);

	if (node->ps_ExprContext != NULL)
		node->ps_ExprContext->ecxt_scantuple = scan_of(source)->ss_ScanTupleSlot;
	if (consumer == NULL || consumer->kind != &append_stage)
		source_start(source);
	else if (execution->inspecting)
		append_start_scan(consumer, source);
	return source;
}

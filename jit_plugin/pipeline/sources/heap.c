/*
 * A sequential scan as a source, a page at a time.  The server still reads each page and decides
 * what is visible.  The position stays in its scan descriptor, so its own code can take over
 * between any two rows.
 */
#include "postgres.h"

#include "executor/execExpr.h"

#include "ir_templates/runtime/buffers.h"
#include "ir_templates/server/scans.h"
#include "ir_templates/server/storage.h"
#include "ir_templates/operators/page.h"
#include "jit_plugin/pipeline/draft.h"
#include "jit_plugin/pipeline/run.h"

typedef struct HeapSource
{
	Source source;
	bool checked;	  /* that the expressions still fit the table */
	int first_row;	  /* of the kernel's current run */
	int counted_rows; /* of the page, that the table's statistics include */
} HeapSource;

static const SourceKind heap_source;

static inline ScanState *
scan_of(const Source *source)
{
	return (ScanState *) source->hook.node;
}

static void
lower(Draft *draft, Source *source)
{
	Lowering *lowering = &draft->lowering;
	PlanState *node = source->hook.node;
	Row *targets = row_of_targets(node->plan->targetlist, SLOT_SCAN, draft->row, NULL);

	lowering->by_page = true;
	lowering->slots[SLOT_SCAN] = scan_of(source)->ss_ScanTupleSlot;
	if (!(node->state->es_jit_flags & PGJIT_DEFORM))
		lowering->reason = CANNOT_DEFORM;
	if (node->plan->targetlist != NIL || node->ps_ProjInfo != NULL)
		draft->row = targets;
	draft->is_stored = node->ps_ProjInfo == NULL;
	enter_scope(lowering, targets->reads);
	lowering_add_original(lowering, node->qual);
	if (node->qual != NULL)
		draft_add_all(draft, lower_requirements(lowering, (List *) node->qual->expr));
}

static inline TupleTableSlot *
output_row(ScanState *node)
{
	return node->ps.ps_ProjInfo != NULL ? ExecProject(node->ps.ps_ProjInfo)
										: node->ss_ScanTupleSlot;
}

static inline TupleTableSlot *
end(Source *source)
{
	PlanState *node = source->hook.node;

	return node->ps_ProjInfo != NULL ? ExecClearTuple(node->ps_ResultTupleSlot) : NULL;
}

static inline bool
filter_by_server(ScanState *node, TupleTableSlot **row)
{
	if (node->ps.qual != NULL && !ExecQual(node->ps.qual, node->ps.ps_ExprContext))
	{
		InstrCountFiltered1(node, 1);
		return false;
	}
	*row = output_row(node);
	return true;
}

static inline bool
by_server(Source *source, TupleTableSlot **row)
{
	ScanState *node = scan_of(source);

	CHECK_FOR_INTERRUPTS();
	reset_if_used(node->ps.ps_ExprContext->ecxt_per_tuple_memory);
	if (scan_fetch(node))
		return filter_by_server(node, row);
	*row = end(source);
	return true;
}

static inline void
store_row(ScanState *node, const PageRows *rows, int row)
{
	scan_store_row(node, rows->page, page_item(rows, row), rows->offsets[row]);
}

static inline void
count_rows(Source *source, Site *site, ScanState *node, int rows)
{
	SiteReport *report = source->report;

	Assert(rows >= 0);
	count_heap_rows(node->ss_currentRelation, rows);
	site->rows += rows;
	report->rows += rows;
}

/* A row is counted when it is first presented. */
static void
present_row(Frame *frame)
{
	HeapSource *self = hook_owner(&frame->page.node->ps, RANK_OWN);
	int end = frame->page.row + 1;

	if (self->counted_rows == end)
		return;
	store_row(frame->page.node, &frame->page.rows, frame->page.row);
	count_rows(&self->source, &self->source.pipeline->site, frame->page.node,
			   end - self->counted_rows);
	self->counted_rows = end;
}

/* The interpreter would make these checks, but may never be given a row. */
static void
check_expressions(HeapSource *self)
{
	PlanState *node = self->source.hook.node;

	if (node->qual != NULL)
		CheckExprStillValid(node->qual, node->ps_ExprContext);
	if (node->ps_ProjInfo != NULL)
		CheckExprStillValid(&node->ps_ProjInfo->pi_state, node->ps_ExprContext);
	self->checked = true;
}

/* The pipeline may last have been on another partition. */
static void
turn_to_scan(HeapSource *self, Pipeline *pipeline)
{
	ScanState *node = scan_of(&self->source);
	Frame *frame = &pipeline->site.frame;

	if (!self->checked)
		check_expressions(self);
	frame->page.node = node;
	frame->page.present = present_row;
	if (frame->econtext != NULL)
		frame->econtext->ecxt_scantuple = node->ss_ScanTupleSlot;
	if (pipeline->ending == ENDS_AT_SOURCE && node->ps.ps_ProjInfo != NULL)
		frame->result = node->ps.ps_ProjInfo->pi_state.resultslot;
}

static void
enter_page(HeapSource *self, Pipeline *pipeline, HeapScanDesc scan)
{
	PageScan *page = &pipeline->site.frame.page;
	SiteReport *report = self->source.report;
	int count = (int) scan->rs_ntuples;

	Assert(count > 0 && BufferIsValid(scan->rs_cbuf));
	if (page->node != scan_of(&self->source))
		turn_to_scan(self, pipeline);
	page->rows = (PageRows) {
		.page = BufferGetPage(scan->rs_cbuf),
		.offsets = scan->rs_vistuples,
		.count = count,
		.next_page = prefetch_next_page(scan->rs_cbuf, scan->rs_cblock, count),
		.reach = SizeofHeapTupleHeader + (size_t) (page->share_read * BLCKSZ) / count,
	};
	pipeline_review(pipeline, count);
	report->least_batch = report->batches++ == 0 ? count : Min(report->least_batch, count);
	report->greatest_batch = Max(report->greatest_batch, count);
	report->batch_rows += count;
}

/* Takes the row off the scan's counter if the server has counted it. */
static pg_noinline int
first_row_of_page(HeapSource *self, Pipeline *pipeline)
{
	ScanState *node = scan_of(&self->source);
	HeapScanDesc scan = heap_scan(node);

	if (scan != NULL && scan->rs_inited && scan->rs_cindex + 1 < scan->rs_ntuples)
	{
		enter_page(self, pipeline, scan);
		return (int) scan->rs_cindex + 1;
	}
	if (!scan_fetch(node))
		return -1;
	count_heap_rows(node->ss_currentRelation, -1);
	enter_page(self, pipeline, heap_scan(node));
	return (int) heap_scan(node)->rs_cindex;
}

/* Its place among the rows of the frame's page, or -1 at the end. */
static inline int
next_row(Source *source, Pipeline *pipeline, ScanState *node)
{
	HeapScanDesc scan = heap_scan(node);

	if (likely(pipeline->site.frame.page.node == node) && likely(scan->rs_inited) &&
		likely(scan->rs_cindex + 1 < scan->rs_ntuples))
		return (int) scan->rs_cindex + 1;
	return first_row_of_page((HeapSource *) source, pipeline);
}

static pg_attribute_always_inline bool
fetch(Source *source, Pipeline *pipeline)
{
	HeapSource *self = (HeapSource *) source;
	int row = next_row(source, pipeline, scan_of(source));

	self->first_row = self->counted_rows = pipeline->site.frame.page.row = row;
	return row >= 0;
}

/* WHERE CURRENT OF cannot see through a join, so an emitted row need not be in the scan's slot. */
static pg_attribute_always_inline int
advance(Source *source, Pipeline *pipeline, int status)
{
	HeapSource *self = (HeapSource *) source;
	ScanState *node = scan_of(source);
	int row = pipeline->site.frame.page.row;
	int end = row + (status != KERNEL_REJECTED);

	Assert(end > self->first_row);
	scan_move_to_row(node, end - 1);
	count_rows(source, &pipeline->site, node, end - self->counted_rows);
	return row - self->first_row;
}

static pg_attribute_always_inline bool
give(Source *source, Pipeline *pipeline, int status, TupleTableSlot **row)
{
	ScanState *node = scan_of(source);
	Frame *frame = &pipeline->site.frame;

	store_row(node, &frame->page.rows, frame->page.row);
	if (likely(status == KERNEL_DONE))
	{
		*row = frame->result != NULL ? mark_projected(frame->result) : node->ss_ScanTupleSlot;
		return true;
	}
	reset_if_used(node->ps.ps_ExprContext->ecxt_per_tuple_memory);
	if (status == KERNEL_HAND_BACK)
		return filter_by_server(node, row);
	*row = output_row(node);
	return true;
}

/* With no filter and no projection, every row is returned as it is. */
static pg_noinline TupleTableSlot *
run_bare(ScanState *node, Source *source, Pipeline *pipeline)
{
	int row;

	CHECK_FOR_INTERRUPTS();
	row = next_row(source, pipeline, node);
	if (unlikely(row < 0))
		return NULL;
	scan_move_to_row(node, row);
	store_row(node, &pipeline->site.frame.page.rows, row);
	count_rows(source, &pipeline->site, node, 1);
	return node->ss_ScanTupleSlot;
}

static pg_noinline TupleTableSlot *
run_pipeline(Source *source)
{
	return source_run(source, &heap_source);
}

static pg_noinline TupleTableSlot *
run_unusual(PlanState *node, Source *source)
{
	if (source->pipeline == NULL)
	{
		append_start_scan(source->consumer, source);
		return heap_source.run(node);
	}
	source->pipeline->site.frame.page.node = NULL;
	return source->hook.original(node);
}

/* It only jumps, so that a row pays for one stack frame. */
static TupleTableSlot *
run(PlanState *node)
{
	Source *source = hook_owner(node, RANK_OWN);
	Pipeline *pipeline = source->pipeline;

	if (unlikely(pipeline == NULL || !ScanDirectionIsForward(node->state->es_direction)))
		return run_unusual(node, source);
	return pipeline->is_bare ? run_bare((ScanState *) node, source, pipeline)
							 : run_pipeline(source);
}

static int
pump(Source *source)
{
	return source_pump(source, &heap_source, true);
}

static const SourceKind heap_source = {
	.name = "heap",
	.site = "scan",
	.weight = 1,
	.filters = true,
	.counts = true,
	.rank = RANK_OWN,
	.run = run,
	.lower = lower,
	.by_server = by_server,
	.fetch = fetch,
	.end = end,
	.advance = advance,
	.give = give,
	.pump = pump,
};

static const char *
reason_to_decline(const ScanState *node)
{
	if (!settings.enable_batching)
		return "specjit.enable_batching is off";
	if (node->ss_currentRelation->rd_tableam != GetHeapamTableAmRoutine())
		return "the table is not a heap";
	return IsMVCCSnapshot(node->ps.state->es_snapshot) ? NULL
													   : "the snapshot is not an ordinary one";
}

/* Most of an Append's scans may be pruned as it runs, so theirs are found at their first row. */
bool
heap_attach(Execution *execution, PlanState *node, Part *consumer)
{
	static const SiteType scan_site = {"scan", NULL, 1};
	const char *reason;
	Source *source;

	if (!IsA(node, SeqScanState))
		return false;
	reason = reason_to_decline((ScanState *) node);
	if (reason != NULL)
	{
		site_skip(execution, node, &scan_site, reason);
		return false;
	}
	node->ps_ExprContext->ecxt_scantuple = ((ScanState *) node)->ss_ScanTupleSlot;
	source = source_create(execution, node, &heap_source, consumer, sizeof(HeapSource));
	if (consumer == NULL || consumer->kind != &append_stage)
		source_start(source);
	else if (execution->inspecting)
		append_start_scan(consumer, source);
	return true;
}

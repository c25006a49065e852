/*
 * What the sources that give their kernel several stored rows at a time have in common: scans, and
 * a Materialize.  The position always stays the server's, so its own code can take over between any
 * two rows.
 *
 * A kind's file includes this, and defines "scan_source" and the four functions that are declared
 * below.  That gives each kind loops of its own, with nothing called through a pointer.
 */
#ifndef SPECJIT_SOURCES_SCAN_H
#define SPECJIT_SOURCES_SCAN_H

#include "ir_templates/runtime/pages.h"
#include "jit_plugin/pipeline/run.h"
#include "scans.h"

static const SourceKind scan_source;

/* Puts the next row into the scan slot, the server's way.  False at the end. */
static inline bool next_by_server(ScanSource *self);

/* Gives the frame's page the next rows, if it lacks them.  Returns the first, or -1 at the end. */
static inline int next_rows(ScanSource *self, Pipeline *pipeline);

/* Moves to the row before "end".  So many of those up to there have not been passed before. */
static inline void pass_rows(ScanSource *self, int end, int count);

/* Puts one of the page's rows into the scan slot. */
static inline void store_row(ScanSource *self, const PageRows *rows, int row);

/* A Materialize has no memory for its rows. */
static inline void
scan_reset_memory(ScanState *node)
{
	if (node->ps.ps_ExprContext != NULL)
		reset_if_used(node->ps.ps_ExprContext->ecxt_per_tuple_memory);
}

static inline TupleTableSlot *
end(Source *source)
{
	return scan_end(scan_of(source));
}

static inline bool
by_server(Source *source, TupleTableSlot **row)
{
	ScanState *node = scan_of(source);

	CHECK_FOR_INTERRUPTS();
	scan_reset_memory(node);
	if (next_by_server((ScanSource *) source))
		return scan_filter(node, row);
	*row = end(source);
	return true;
}

static inline void
take_rows(ScanSource *self, Site *site, int end)
{
	int count = end - self->passed_rows;

	Assert(count >= 0);
	pass_rows(self, end, count);
	self->passed_rows = end;
	site->rows += count;
	self->source.report->rows += count;
}

static void
present_row(Frame *frame)
{
	ScanSource *self = hook_owner(&frame->page.node->ps, RANK_SCAN);

	if (self->passed_rows > frame->page.row)
		return;
	take_rows(self, &self->source.pipeline->site, frame->page.row + 1);
	store_row(self, &frame->page.rows, frame->page.row);
}

/* For next_rows.  The pipeline may last have been on another partition. */
static inline void
enter_page(ScanSource *self, Pipeline *pipeline, PageRows rows)
{
	PageScan *page = &pipeline->site.frame.page;
	SiteReport *report = self->source.report;

	Assert(rows.count > 0);
	if (unlikely(page->node != scan_of(&self->source)))
		scan_turn_to(self, pipeline, present_row);
	page->rows = rows;
	report->least_batch =
		report->batches++ == 0 ? rows.count : Min(report->least_batch, rows.count);
	report->greatest_batch = Max(report->greatest_batch, rows.count);
	report->batch_rows += rows.count;
	self->unreviewed += rows.count;
	if (rows.count >= ROWS_WORTH_REVIEW || self->unreviewed >= ROWS_IN_BATCH ||
		report->batches == 1)
	{
		pipeline_review(pipeline, self->unreviewed);
		self->unreviewed = 0;
	}
}

static pg_attribute_always_inline bool
fetch(Source *source, Pipeline *pipeline)
{
	ScanSource *self = (ScanSource *) source;
	int row = next_rows(self, pipeline);

	self->first_row = self->passed_rows = pipeline->site.frame.page.row = row;
	return row >= 0;
}

/* WHERE CURRENT OF cannot see through a join, so an emitted row need not be in the scan's slot. */
static pg_attribute_always_inline int
advance(Source *source, Pipeline *pipeline, int status)
{
	ScanSource *self = (ScanSource *) source;
	int row = pipeline->site.frame.page.row;

	Assert(row + (status != KERNEL_REJECTED) > self->first_row);
	take_rows(self, &pipeline->site, row + (status != KERNEL_REJECTED));
	return row - self->first_row;
}

static pg_attribute_always_inline bool
give(Source *source, Pipeline *pipeline, int status, TupleTableSlot **row)
{
	ScanState *node = scan_of(source);
	Frame *frame = &pipeline->site.frame;

	store_row((ScanSource *) source, &frame->page.rows, frame->page.row);
	if (likely(status == KERNEL_DONE))
	{
		*row = frame->result != NULL ? mark_projected(frame->result) : node->ss_ScanTupleSlot;
		return true;
	}
	scan_reset_memory(node);
	if (status == KERNEL_HAND_BACK)
		return scan_filter(node, row);
	*row = scan_output(node);
	return true;
}

static int
pump(Source *source)
{
	return source_pump(source, &scan_source, true);
}

static pg_noinline TupleTableSlot *
run_pipeline(Source *source)
{
	return source_run(source, &scan_source);
}

/* For a kind that has no loop of its own for a pipeline with nothing to compile. */
static inline TupleTableSlot *
run_unless_bare(PlanState *node)
{
	Source *source = (Source *) hook_of_rank(node, RANK_SCAN);

	return scan_is_running(source, node) && !source->pipeline->is_bare ? run_pipeline(source)
																	   : scan_run_otherwise(source);
}

/* The fields of "scan_source" that are alike for every kind. */
#define SCAN_SOURCE_FIELDS \
	.filters = true, .counts = true, .rank = RANK_SCAN, .lower = scan_lower, \
	.by_server = by_server, .fetch = fetch, .end = end, .advance = advance, .give = give, \
	.pump = pump

#endif

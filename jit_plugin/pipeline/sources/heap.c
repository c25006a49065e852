/* A sequential scan as a source, a page at a time.  The server still reads each page. */
#include "scan.h"

#include "ir_templates/runtime/buffers.h"
#include "ir_templates/runtime/visibility.h"
#include "ir_templates/server/storage.h"

static inline bool
next_by_server(ScanSource *self)
{
	return scan_fetch(scan_of(&self->source));
}

static void
enter_heap_page(ScanSource *self, Pipeline *pipeline, HeapScanDesc scan)
{
	PageRows rows = heap_scan_rows(scan);

	rows.next_page = prefetch_next_page(scan->rs_cbuf, scan->rs_cblock, rows.count);
	rows.reach = SizeofHeapTupleHeader +
				 (size_t) (pipeline->site.frame.page.share_read * BLCKSZ) / rows.count;
	enter_page(self, pipeline, rows);
}

/* Takes the row off the scan's counter if the server has counted it. */
static pg_noinline int
first_row_of_page(ScanSource *self, Pipeline *pipeline)
{
	ScanState *node = scan_of(&self->source);
	HeapScanDesc scan = heap_scan(node);

	if (scan != NULL && scan->rs_inited && scan->rs_cindex + 1 < scan->rs_ntuples)
	{
		enter_heap_page(self, pipeline, scan);
		return (int) scan->rs_cindex + 1;
	}
	if (!scan_turn_page(node))
		return -1;
	count_returned_rows(node->ss_currentRelation, -1);
	enter_heap_page(self, pipeline, heap_scan(node));
	return (int) heap_scan(node)->rs_cindex;
}

static inline int
next_rows(ScanSource *self, Pipeline *pipeline)
{
	ScanState *node = scan_of(&self->source);
	HeapScanDesc scan = heap_scan(node);

	if (likely(pipeline->site.frame.page.node == node) && likely(scan->rs_inited) &&
		likely(scan->rs_cindex + 1 < scan->rs_ntuples))
		return (int) scan->rs_cindex + 1;
	return first_row_of_page(self, pipeline);
}

/* The server would read past a position that was not one of the page's rows. */
static inline void
pass_rows(ScanSource *self, int end, int count)
{
	ScanState *node = scan_of(&self->source);

	Assert(end > 0 && end <= heap_scan(node)->rs_ntuples);
	heap_scan(node)->rs_cindex = end - 1;
	count_returned_rows(node->ss_currentRelation, count);
}

static inline void
store_row(ScanSource *self, const PageRows *rows, int row)
{
	HeapScanDesc scan = heap_scan(scan_of(&self->source));

	scan_store_row(scan_of(&self->source), &scan->rs_ctup, scan->rs_cbuf, rows->offsets[row]);
}

/* With no filter and no projection, every row is returned as it is. */
static pg_noinline TupleTableSlot *
run_bare(ScanSource *self, Pipeline *pipeline)
{
	int row;

	CHECK_FOR_INTERRUPTS();
	row = self->passed_rows = next_rows(self, pipeline);
	if (unlikely(row < 0))
		return NULL;
	take_rows(self, &pipeline->site, row + 1);
	store_row(self, &pipeline->site.frame.page.rows, row);
	return scan_of(&self->source)->ss_ScanTupleSlot;
}

/* It only jumps, so that a row pays for one stack frame.  A source starts with its hook. */
static TupleTableSlot *
run(PlanState *node)
{
	Source *source = (Source *) hook_of_rank(node, RANK_SCAN);

	if (!scan_is_running(source, node))
		return scan_run_otherwise(source);
	return source->pipeline->is_bare ? run_bare((ScanSource *) source, source->pipeline)
									 : run_pipeline(source);
}

static const SourceKind scan_source = {
	.name = "heap",
	.site = "scan",
	.weight = 1,
	.run = run,
	SCAN_SOURCE_FIELDS,
};

bool
heap_attach(Execution *execution, PlanState *node, Part *consumer)
{
	static const SiteType scan_site = {"scan", NULL, 1};
	const char *reason;

	if (!IsA(node, SeqScanState))
		return false;
	reason = settings.enable_batching ? scan_is_unusual((ScanState *) node)
									  : "specjit.enable_batching is off";
	if (reason != NULL)
		site_skip(execution, node, &scan_site, reason);
	else
		(void) scan_start(execution, node, &scan_source, consumer, sizeof(ScanSource));
	return reason == NULL;
}

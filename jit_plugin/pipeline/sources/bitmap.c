/*
 * A Bitmap Heap Scan as a source, a page at a time.  The server makes the bitmap, from any kind of
 * index, shares it out, reads each page and decides what is visible.  Where a page's rows must be
 * rechecked it does that too, and the kernel is given those that pass, one by one.
 */
#include "scan.h"

#include "ir_templates/server/storage.h"
#include "jit_plugin/sites/expression.h"

static inline bool
next_by_server(ScanSource *self)
{
	return scan_fetch_unfiltered(scan_of(&self->source), self->source.hook.original,
								 &self->source.execution->disguised_scans);
}

/* The scan's position is the row that comes next. */
static inline int
next_rows(ScanSource *self, Pipeline *pipeline)
{
	const BitmapHeapScanState *node = (BitmapHeapScanState *) scan_of(&self->source);
	HeapScanDesc scan = heap_scan(&node->ss);
	PageRows rows;

	if (likely(pipeline->site.frame.page.node == &node->ss) && bitmap_is_on_page(node) &&
		!bitmap_page_needs_recheck(node) && scan->rs_cindex < scan->rs_ntuples)
		return (int) scan->rs_cindex;
	if (!next_by_server(self))
		return -1;
	count_fetched_rows(node->ss.ss_currentRelation, -1);
	scan = heap_scan(&node->ss);
	rows = heap_scan_rows(scan);
	if (bitmap_page_needs_recheck(node))
		rows.count = (int) scan->rs_cindex;
	enter_page(self, pipeline, rows);
	return (int) scan->rs_cindex - 1;
}

static inline void
pass_rows(ScanSource *self, int end, int count)
{
	ScanState *node = scan_of(&self->source);

	heap_scan(node)->rs_cindex = end;
	count_fetched_rows(node->ss_currentRelation, count);
}

static inline void
store_row(ScanSource *self, const PageRows *rows, int row)
{
	HeapScanDesc scan = heap_scan(scan_of(&self->source));

	scan_store_row(scan_of(&self->source), &scan->rs_ctup, scan->rs_cbuf, rows->offsets[row]);
}

static const SourceKind scan_source = {
	.name = "bitmap",
	.site = "scan",
	.weight = 1,
	.run = run_unless_bare,
	SCAN_SOURCE_FIELDS,
};

bool
bitmap_attach(Execution *execution, PlanState *node, Part *consumer)
{
	if (!IsA(node, BitmapHeapScanState))
		return false;
	expression_attach_recheck(execution, (BitmapHeapScanState *) node);
	if (!scan_has_work(node, consumer) || scan_is_unusual((ScanState *) node) != NULL ||
		bitmap_may_skip_pages((BitmapHeapScanState *) node))
		return false;
	(void) scan_start(execution, node, &scan_source, consumer, sizeof(ScanSource));
	return true;
}

/* The rows of the heap page that a scan is on, as a kernel takes them. */
#ifndef SPECJIT_RUNTIME_PAGES_H
#define SPECJIT_RUNTIME_PAGES_H

#include "ir_templates/operators/page.h"
#include "ir_templates/server/scans.h"

/* Of rows that are gathered for a kernel, which has room for no more than a heap page's. */
#define MOST_BATCH_ROWS Min(256, MaxHeapTuplesPerPage)

static inline PageRows
page_rows(Buffer buffer, const OffsetNumber *offsets, int count)
{
	const char *page = BufferGetPage(buffer);

	return (PageRows) {page, ((const PageHeaderData *) page)->pd_linp, offsets, count, page, 0};
}

static inline PageRows
heap_scan_rows(HeapScanDesc scan)
{
	return page_rows(scan->rs_cbuf, scan->rs_vistuples, (int) scan->rs_ntuples);
}

#endif

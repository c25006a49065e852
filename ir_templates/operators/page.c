/*
 * The loop over a heap page's visible tuples.  The library has pinned the page and listed those
 * tuples, so a kernel reads them with no lock, and tells it only where it has stopped.
 */
#include "page.h"

#include "miscadmin.h"

PageRows sample_page_rows;

/* A copy, which stores to aggregate states cannot be thought to change. */
int
page_start(const Frame *frame, PageRows *rows)
{
	*rows = frame->page.rows;
	return frame->page.row;
}

int
page_count(const PageRows *rows)
{
	return rows->count;
}

/* Pages of a table tend to be alike, so the same bytes of the next one are fetched meanwhile. */
HeapTupleHeader
page_tuple(const PageRows *rows, int row)
{
	size_t start = page_item(rows, row)->lp_off;
	size_t ahead = 0;

	do
		__builtin_prefetch(rows->next_page + start + ahead, 0, 2);
	while ((ahead += 64) < rows->reach);
	return (HeapTupleHeader) (rows->page + start);
}

/* Only in kernels that call out or allocate.  The others finish a page in microseconds. */
void
page_begin_row(Frame *frame, int row)
{
	frame->page.row = row;
	CurrentMemoryContext = frame->econtext->ecxt_per_tuple_memory;
	reset_if_used(CurrentMemoryContext);
	CHECK_FOR_INTERRUPTS();
}

/* A function can ask where a cursor is, by WHERE CURRENT OF, and how many rows have been read. */
void
page_show_row(Frame *frame)
{
	frame->page.present(frame);
}

void
system_column(Frame *frame, int number, Datum *result, bool *isnull)
{
	*result = specjit_system_column(frame, -number, isnull);
}

void
page_stop(Frame *frame, int row)
{
	frame->page.row = row;
}

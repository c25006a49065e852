/* Differences between the supported servers' buffers, heap scans and bitmaps. */
#ifndef SPECJIT_SERVER_STORAGE_H
#define SPECJIT_SERVER_STORAGE_H

#include "executor.h"

#include "access/heapam.h"
#include "nodes/tidbitmap.h"
#include "pgstat.h"
#include "storage/buf_internals.h"
#include "storage/bufmgr.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

/* What ReadBuffer counts for a page that it finds in a shared buffer, but for EXPLAIN's figure. */
static inline void
count_relation_hit(Relation relation)
{
	pgstat_count_buffer_read(relation);
	pgstat_count_buffer_hit(relation);
#if PG_VERSION_NUM >= 180000
	pgstat_count_io_op(IOOBJECT_RELATION, IOCONTEXT_NORMAL, IOOP_HIT, 1, 0);
#elif PG_VERSION_NUM >= 160000
	pgstat_count_io_op(IOOBJECT_RELATION, IOCONTEXT_NORMAL, IOOP_HIT);
#endif
}

/* Pins the buffer if it holds that block.  That counts as a hit in EXPLAIN alone. */
static inline bool
pin_recent_buffer(Relation relation, BlockNumber block, Buffer buffer)
{
#if PG_VERSION_NUM >= 160000
	return ReadRecentBuffer(relation->rd_locator, MAIN_FORKNUM, block, buffer);
#else
	return ReadRecentBuffer(relation->rd_node, MAIN_FORKNUM, block, buffer);
#endif
}

/* Its flags and counts, read without a lock. */
static inline uint64
buffer_state(Buffer buffer)
{
#if PG_VERSION_NUM >= 190000
	return pg_atomic_read_u64(&GetBufferDescriptor(buffer - 1)->state);
#else
	return pg_atomic_read_u32(&GetBufferDescriptor(buffer - 1)->state);
#endif
}

/* What an index scan's heap does when it has pinned another page. */
static inline void
fetch_enter_page(IndexFetchHeapData *fetch, BlockNumber block)
{
#if PG_VERSION_NUM >= 190000
	fetch->xs_blk = block;
	heap_page_prune_opt(fetch->xs_base.rel, fetch->xs_cbuf, &fetch->xs_vmbuffer,
						fetch->xs_base.flags & SO_HINT_REL_READ_ONLY);
#else
	heap_page_prune_opt(fetch->xs_base.rel, fetch->xs_cbuf);
#endif
}

/* From 19 a sequential scan tests a page's rows all at once, and only by an ordinary snapshot. */
#define PAGE_SCAN_TAKES_ANY_SNAPSHOT (PG_VERSION_NUM < 190000)

static inline void
tag_block(BufferTag *tag, Relation relation, BlockNumber block)
{
#if PG_VERSION_NUM >= 160000
	InitBufferTag(tag, &relation->rd_locator, MAIN_FORKNUM, block);
#else
	INIT_BUFFERTAG(*tag, relation->rd_node, MAIN_FORKNUM, block);
#endif
}

/*
 * An iterator over a bitmap that is not shared.  It can be closed after the bitmap has been freed.
 */
#if PG_VERSION_NUM >= 180000
typedef TBMPrivateIterator *BitmapCursor;
#define bitmap_close tbm_end_private_iterate
#else
typedef TBMIterator *BitmapCursor;
#define bitmap_close tbm_end_iterate
#endif

static inline BitmapCursor
bitmap_open(TIDBitmap *bitmap, MemoryContext memory)
{
	MemoryContext caller = MemoryContextSwitchTo(memory);
#if PG_VERSION_NUM >= 180000
	BitmapCursor cursor = tbm_begin_private_iterate(bitmap);
#else
	BitmapCursor cursor = tbm_begin_iterate(bitmap);
#endif

	MemoryContextSwitchTo(caller);
	return cursor;
}

/* Returns how many of the next page's first offsets it has stored, or 0 at the end. */
static inline int
bitmap_next_page(BitmapCursor cursor, BlockNumber *block, OffsetNumber *offsets, int room)
{
	int count;
#if PG_VERSION_NUM >= 180000
	TBMIterateResult page;

	if (!tbm_private_iterate(cursor, &page))
		return 0;
	*block = page.blockno;
	count = page.lossy ? 0 : Min(tbm_extract_page_tuple(&page, offsets, room), room);
#else
	const TBMIterateResult *page = tbm_iterate(cursor);

	if (page == NULL)
		return 0;
	*block = page->blockno;
	count = Max(Min(page->ntuples, room), 0);
	memcpy(offsets, page->offsets, count * sizeof(OffsetNumber));
#endif

	/* A lossy page has none of its own. */
	if (count == 0)
		offsets[count++] = FirstOffsetNumber;
	return count;
}

static inline void
count_returned_rows(Relation relation, int rows)
{
	if (pgstat_should_count_relation(relation))
#if PG_VERSION_NUM >= 160000
		relation->pgstat_info->counts.tuples_returned += rows;
#else
		relation->pgstat_info->t_counts.t_tuples_returned += rows;
#endif
}

/* Of the table for a bitmap scan, and of the index for an index scan. */
static inline void
count_fetched_rows(Relation relation, int rows)
{
	if (pgstat_should_count_relation(relation))
#if PG_VERSION_NUM >= 160000
		relation->pgstat_info->counts.tuples_fetched += rows;
#else
		relation->pgstat_info->t_counts.t_tuples_fetched += rows;
#endif
}

static inline bool
bitmap_is_on_page(const BitmapHeapScanState *node)
{
#if PG_VERSION_NUM >= 180000
	return node->initialized;
#else
	return node->initialized && node->tbmres != NULL;
#endif
}

/* Must the rows of a bitmap scan's current page be tested against its conditions? */
static inline bool
bitmap_page_needs_recheck(const BitmapHeapScanState *node)
{
#if PG_VERSION_NUM >= 180000
	return node->recheck;
#else
	return node->tbmres->recheck;
#endif
}

/* Some releases return empty rows, where no column is wanted, rather than read the page. */
static inline bool
bitmap_may_skip_pages(const BitmapHeapScanState *node)
{
#if PG_VERSION_NUM >= 180000
	return false;
#elif PG_VERSION_NUM >= 170000
	return node->ss.ps.plan->qual == NIL && node->ss.ps.plan->targetlist == NIL;
#else
	return node->can_skip_fetch;
#endif
}

/* Until 17, a reader may have to test each page for "snapshot too old". */
static inline bool
old_snapshots_are_tested(void)
{
#if PG_VERSION_NUM < 170000
	return old_snapshot_threshold >= 0;
#else
	return false;
#endif
}

#endif

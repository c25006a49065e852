/* Differences between the supported servers' buffers, heap scans and B-trees. */
#ifndef SPECJIT_SERVER_STORAGE_H
#define SPECJIT_SERVER_STORAGE_H

#include "executor.h"

#include "access/nbtree.h"
#include "nodes/tidbitmap.h"
#include "pgstat.h"
#include "storage/buf_internals.h"
#include "storage/bufmgr.h"
#include "utils/snapmgr.h"

/* Pins the buffer if it holds that block, and counts a hit for the relation as ReadBuffer would. */
static inline bool
pin_recent_buffer(Relation relation, BlockNumber block, Buffer buffer)
{
#if PG_VERSION_NUM >= 160000
	if (!ReadRecentBuffer(relation->rd_locator, MAIN_FORKNUM, block, buffer))
#else
	if (!ReadRecentBuffer(relation->rd_node, MAIN_FORKNUM, block, buffer))
#endif
		return false;
	pgstat_count_buffer_read(relation);
	pgstat_count_buffer_hit(relation);
#if PG_VERSION_NUM >= 180000
	pgstat_count_io_op(IOOBJECT_RELATION, IOCONTEXT_NORMAL, IOOP_HIT, 1, 0);
#elif PG_VERSION_NUM >= 160000
	pgstat_count_io_op(IOOBJECT_RELATION, IOCONTEXT_NORMAL, IOOP_HIT);
#endif
	return true;
}

static inline void
tag_block(BufferTag *tag, Relation relation, BlockNumber block)
{
#if PG_VERSION_NUM >= 160000
	InitBufferTag(tag, &relation->rd_locator, MAIN_FORKNUM, block);
#else
	INIT_BUFFERTAG(*tag, relation->rd_node, MAIN_FORKNUM, block);
#endif
}

/* An iterator over a bitmap that is not shared.  It can be closed after the bitmap has been freed.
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
count_heap_rows(Relation relation, int rows)
{
	if (pgstat_should_count_relation(relation))
#if PG_VERSION_NUM >= 160000
		relation->pgstat_info->counts.tuples_returned += rows;
#else
		relation->pgstat_info->t_counts.t_tuples_returned += rows;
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

/* May the scan unpin a leaf that it has read? */
static inline bool
btree_drops_pin(IndexScanDesc scan)
{
#if PG_VERSION_NUM >= 180000
	return ((BTScanOpaque) scan->opaque)->dropPin;
#else
	return IsMVCCSnapshot(scan->xs_snapshot) && RelationNeedsWAL(scan->indexRelation) &&
		   !scan->xs_want_itup;
#endif
}

/* Records the leaf on which a forward scan stands. */
static inline void
btree_set_leaf(BTScanPos position, Buffer buffer)
{
	BTPageOpaque special = BTPageGetOpaque(BufferGetPage(buffer));

	position->buf = buffer;
	position->currPage = BufferGetBlockNumber(buffer);
	position->nextPage = special->btpo_next;
#if PG_VERSION_NUM >= 170000
	position->dir = ForwardScanDirection;
#endif
#if PG_VERSION_NUM >= 180000
	position->prevPage = special->btpo_prev;
#endif
}

static inline void
btree_count_search(IndexScanDesc scan)
{
	pgstat_count_index_scan(scan->indexRelation);
#if PG_VERSION_NUM >= 180000
	if (scan->instrument != NULL)
		scan->instrument->nsearches++;
#endif
}

/* Begins an Index Scan's or Index Only Scan's descriptor, without keys. */
static inline IndexScanDesc
begin_index_scan(ScanState *node, Relation index, int nkeys)
{
#if PG_VERSION_NUM >= 180000
	return index_beginscan(node->ss_currentRelation, index, node->ps.state->es_snapshot,
						   IsA(node, IndexScanState)
							   ? &((IndexScanState *) node)->iss_Instrument
							   : &((IndexOnlyScanState *) node)->ioss_Instrument,
						   nkeys, 0);
#else
	return index_beginscan(node->ss_currentRelation, index, node->ps.state->es_snapshot, nkeys, 0);
#endif
}

#endif

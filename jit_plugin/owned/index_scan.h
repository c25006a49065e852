/*
 * The steps of an Index Scan or an Index Only Scan over a B-tree, from one entry to the next.  The
 * server still moves from leaf to leaf, and with that checks keys, advances arrays, shares out a
 * parallel scan and marks dead entries.  The position stays in its descriptor, so it can mark and
 * restore that, or take over, between any two rows.
 *
 * Entries are taken in *runs*: neighbours on a leaf whose rows are visible, and either are on one
 * heap page, which is then locked once, or need no heap page at all.
 */
#ifndef SPECJIT_INDEX_SCAN_H
#define SPECJIT_INDEX_SCAN_H

#include "ir_templates/runtime/pages.h"
#include "ir_templates/server/indexes.h"
#include "ir_templates/server/scans.h"
#include "jit_plugin/sites/node.h"
#include "search.h"

typedef struct IndexCursor
{
	NodeSite base;
	IndexNode fields;
	SearchSite *search;
	bool index_only;
	bool holds_names; /* so its entries are not laid out as its rows are */
	int step;		  /* from one of a leaf's items to the next: 1 or -1 */

	/* The run. */
	int64 runs; /* that there have been */
	int first_item;
	int count;
	int taken; /* the scan stands on the last of so many */
	BlockNumber block;

	int allowance; /* how far to work ahead: little, until the scan has shown that it goes on */
	int first_allowance;  /* of a rescan, which is taken to be much like the last that had rows */
	bool has_ended;		  /* as opposed to being started again before its end */
	int64 entries_before; /* this scan */
	int prefetched;		  /* items, from the next on */
	int64 entries;
	int64 prefetched_entries;

	OffsetNumber offsets[MOST_BATCH_ROWS]; /* of the run's rows on their heap page */
} IndexCursor;

/* Does nothing to other nodes.  "setters" is as for search_create. */
extern void index_scan_attach(Execution *execution, PlanState *node, List *setters);

/* For a scan that is about to run: why it cannot be taken over, or NULL; and doing that alone. */
extern const char *index_scan_obstacle(ScanState *node);
extern void index_scan_attach_kept(Execution *execution, PlanState *node, KernelFunction function,
								   struct Search *search);

/* Makes a new run, and stands on its first row.  False at the end of the scan. */
extern bool index_cursor_next_run(IndexCursor *self);

extern void index_cursor_store_entry(IndexCursor *self, int row);

/* NULL if the node is left to the server. */
static inline IndexCursor *
index_cursor_of(const PlanState *node)
{
	return (IsA(node, IndexScanState) || IsA(node, IndexOnlyScanState)) &&
				   node_has_hook(node, RANK_OWN)
			   ? hook_owner(node, RANK_OWN)
			   : NULL;
}

static inline Buffer
index_cursor_buffer(const IndexCursor *self)
{
	return ((const IndexFetchHeapData *) (*self->fields.scan)->xs_heapfetch)->xs_cbuf;
}

static inline const BTScanPosItem *
index_cursor_item(const IndexCursor *self, int row)
{
	return &btree_position(*self->fields.scan)->items[self->first_item + row * self->step];
}

static inline IndexTuple
index_cursor_tuple(const IndexCursor *self, int row)
{
	return (IndexTuple) (((BTScanOpaque) (*self->fields.scan)->opaque)->currTuples +
						 index_cursor_item(self, row)->tupleOffset);
}

/* A rescan and the restoring of a mark may move the position. */
static inline bool
index_cursor_is_in_run(const IndexCursor *self)
{
	IndexScanDesc scan = *self->fields.scan;
	BTScanPos position = btree_position(scan);

	if (RESCAN_RELEASES_HEAP_PAGE && !self->index_only)
		return index_cursor_buffer(self) != InvalidBuffer;
	return BTScanPosIsValid(*position) &&
		   position->itemIndex == self->first_item + (self->taken - 1) * self->step &&
		   memcmp(&position->items[position->itemIndex].heapTid, &scan->xs_heaptid,
				  sizeof(ItemPointerData)) == 0;
}

/* The next row's place in the run, or -1 at the end.  It must then be passed. */
static inline int
index_cursor_next(IndexCursor *self)
{
	if (self->taken < self->count && likely(index_cursor_is_in_run(self)))
		return self->taken;
	return index_cursor_next_run(self) ? 0 : -1;
}

/* Stands on the row before "end", and counts those up to there as the server would have. */
static inline void
index_cursor_pass(IndexCursor *self, int end)
{
	IndexScanDesc scan = *self->fields.scan;
	int rows = end - self->taken;

	if (rows == 0)
		return;
	btree_position(scan)->itemIndex += rows * self->step;
	scan->xs_heaptid = index_cursor_item(self, end - 1)->heapTid;
	count_returned_rows(scan->indexRelation, rows);
	if (!self->index_only)
		count_fetched_rows(scan->indexRelation, rows);
	self->taken = end;
	self->entries += rows;
}

/* Puts a row of the run into the node's scan slot. */
static inline void
index_cursor_store(IndexCursor *self, int row)
{
	ScanState *node = (ScanState *) self->base.hook.node;
	HeapTuple tuple = &((BufferHeapTupleTableSlot *) node->ss_ScanTupleSlot)->base.tupdata;

	if (self->index_only)
	{
		index_cursor_store_entry(self, row);
		return;
	}
	tuple->t_tableOid = RelationGetRelid(node->ss_currentRelation);
	ItemPointerSetBlockNumber(&tuple->t_self, self->block);
	node->ss_ScanTupleSlot->tts_tableOid = tuple->t_tableOid;
	scan_store_row(node, tuple, index_cursor_buffer(self), self->offsets[row]);
}

/* Moves to the next row, and puts it into the scan slot.  False at the end. */
static inline bool
index_cursor_fetch(IndexCursor *self)
{
	int row = index_cursor_next(self);

	if (row < 0)
		return false;
	index_cursor_pass(self, row + 1);
	index_cursor_store(self, row);
	return true;
}

#endif

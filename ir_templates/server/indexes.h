/* The server's two kinds of index scan node as one, and what differs between versions' B-trees. */
#ifndef SPECJIT_SERVER_INDEXES_H
#define SPECJIT_SERVER_INDEXES_H

#include "storage.h"

#include "access/nbtree.h"

/* The fields that an Index Scan and an Index Only Scan have under different names. */
typedef struct IndexNode
{
	Oid index_oid;
	List *clauses; /* one for each key */
	ScanDirection direction;

	Relation index; /* NULL if the node was started only to be explained */
	IndexScanDesc *scan;
	ScanKey keys;
	int nkeys;
	const bool *keys_ready; /* NULL if they are constants */
} IndexNode;

#define INDEX_NODE(node, scan_plan, prefix) \
	(IndexNode) \
	{ \
		.index_oid = (scan_plan)->indexid, .clauses = (scan_plan)->indexqual, \
		.direction = (scan_plan)->indexorderdir, .index = (node)->prefix##_RelationDesc, \
		.scan = &(node)->prefix##_ScanDesc, .keys = (node)->prefix##_ScanKeys, \
		.nkeys = (node)->prefix##_NumScanKeys, \
		.keys_ready = \
			(node)->prefix##_NumRuntimeKeys != 0 ? &(node)->prefix##_RuntimeKeysReady : NULL \
	}

static inline IndexNode
index_node(ScanState *node)
{
	if (IsA(node, IndexScanState))
		return INDEX_NODE((IndexScanState *) node, (const IndexScan *) node->ps.plan, iss);
	return INDEX_NODE((IndexOnlyScanState *) node, (const IndexOnlyScan *) node->ps.plan, ioss);
}

static inline BTScanPos
btree_position(IndexScanDesc scan)
{
	return &((BTScanOpaque) scan->opaque)->currPos;
}

/* What _bt_checkpage raises an error for. */
static inline bool
is_btree_page(Page page)
{
	return !PageIsNew(page) && PageGetSpecialSize(page) == MAXALIGN(sizeof(BTPageOpaqueData));
}

/* Does a backward search by "<" go to the right of a pivot that equals its key, and step back? */
#define BACKWARD_SEARCH_PASSES_PIVOT (PG_VERSION_NUM < 170000)

/* Before 19, even a backward scan returns a posting list's rows in the order of the heap. */
#define POSTINGS_ALWAYS_ASCEND (PG_VERSION_NUM < 190000)

/* Before 19, a rescan and the restoring of a mark both release the scan's heap page. */
#define RESCAN_RELEASES_HEAP_PAGE (PG_VERSION_NUM < 190000)

/* The visibility map has two bits for each block. */
static inline bool
share_visibility_page(BlockNumber a, BlockNumber b)
{
	uint32 blocks = (BLCKSZ - MAXALIGN(SizeOfPageHeaderData)) * BITS_PER_BYTE / 2;

	return a / blocks == b / blocks;
}

/* May the scan unpin the first leaf, which it has read? */
static inline bool
btree_drops_pin(IndexScanDesc scan)
{
#if PG_VERSION_NUM >= 180000
	return ((BTScanOpaque) scan->opaque)->dropPin;
#else
	return IsMVCCSnapshot(scan->xs_snapshot) && RelationNeedsWAL(scan->indexRelation) &&
		   !scan->xs_want_itup && btree_position(scan)->lastItem >= btree_position(scan)->firstItem;
#endif
}

/* Records the leaf on which a scan stands. */
static inline void
btree_set_leaf(BTScanPos position, Buffer buffer, bool backward)
{
	BTPageOpaque special = BTPageGetOpaque(BufferGetPage(buffer));

	position->buf = buffer;
	position->currPage = BufferGetBlockNumber(buffer);
	position->nextPage = special->btpo_next;
#if PG_VERSION_NUM >= 170000
	position->dir = backward ? BackwardScanDirection : ForwardScanDirection;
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

/* Begins the node's descriptor, as its first call would. */
static inline void
begin_index_scan(ScanState *node, const IndexNode *fields)
{
#if PG_VERSION_NUM >= 190000
	IndexScanDesc scan = index_beginscan(
		node->ss_currentRelation, fields->index, node->ps.state->es_snapshot,
		IsA(node, IndexScanState) ? ((IndexScanState *) node)->iss_Instrument
								  : ((IndexOnlyScanState *) node)->ioss_Instrument,
		fields->nkeys, 0, ScanRelIsReadOnly(node) ? SO_HINT_REL_READ_ONLY : SO_NONE);
#else
	IndexScanDesc scan =
		index_beginscan(node->ss_currentRelation, fields->index, node->ps.state->es_snapshot,
#if PG_VERSION_NUM >= 180000
						IsA(node, IndexScanState) ? &((IndexScanState *) node)->iss_Instrument
												  : &((IndexOnlyScanState *) node)->ioss_Instrument,
#endif
						fields->nkeys, 0);
#endif

	*fields->scan = scan;
	if (IsA(node, IndexOnlyScanState))
	{
		scan->xs_want_itup = true;
		((IndexOnlyScanState *) node)->ioss_VMBuffer = InvalidBuffer;
	}
	index_rescan(scan, fields->keys, fields->nkeys, NULL, 0);
}

#endif

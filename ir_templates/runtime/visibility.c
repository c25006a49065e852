/*
 * The server still chooses the next page, reads it and prunes it.  For that one call it is given a
 * snapshot that sees everything, so it lists the rows without reading them.
 */
#include "visibility.h"

#include "access/xact.h"
#include "utils/snapmgr.h"

/* From that one on, under the page's lock.  Returns how many are then listed. */
static pg_noinline int
ask_server(HeapScanDesc scan, int first)
{
	const char *page = BufferGetPage(scan->rs_cbuf);
	HeapTupleData tuple = {.t_tableOid = RelationGetRelid(scan->rs_base.rs_rd)};
	int kept = first;

	LockBuffer(scan->rs_cbuf, BUFFER_LOCK_SHARE);
	for (int i = first; i < (int) scan->rs_ntuples; i++)
	{
		OffsetNumber offset = scan->rs_vistuples[i];
		const ItemIdData *item = &((const PageHeaderData *) page)->pd_linp[offset - 1];

		tuple.t_data = (HeapTupleHeader) (page + item->lp_off);
		tuple.t_len = item->lp_len;
		ItemPointerSet(&tuple.t_self, scan->rs_cblock, offset);
		if (is_settled_and_visible(tuple.t_data, scan->rs_base.rs_snapshot) ||
			HeapTupleSatisfiesVisibility(&tuple, scan->rs_base.rs_snapshot, scan->rs_cbuf))
			scan->rs_vistuples[kept++] = offset;
	}
	LockBuffer(scan->rs_cbuf, BUFFER_LOCK_UNLOCK);
	return kept;
}

/* Our pin keeps the listed rows where they are. */
static inline int
keep_visible(HeapScanDesc scan)
{
	const PageHeaderData *page = (const PageHeaderData *) BufferGetPage(scan->rs_cbuf);
	Snapshot snapshot = scan->rs_base.rs_snapshot;
	int count = (int) scan->rs_ntuples;

	if ((page->pd_flags & PD_ALL_VISIBLE) && !snapshot->takenDuringRecovery)
		return count;
	for (int i = 0; i < count; i++)
	{
		const char *tuple = (const char *) page + page->pd_linp[scan->rs_vistuples[i] - 1].lp_off;

		if (unlikely(!is_settled_and_visible((const HeapTupleHeaderData *) tuple, snapshot)))
			return ask_server(scan, i);
	}
	return count;
}

/* A serializable transaction must have the server look at every row, for its conflicts. */
bool
scan_turn_page(ScanState *node)
{
	HeapScanDesc scan = heap_scan(node);

	if (!PAGE_SCAN_TAKES_ANY_SNAPSHOT || scan == NULL || IsolationIsSerializable() ||
		old_snapshots_are_tested())
		return scan_fetch(node);
	for (;;)
	{
		Snapshot snapshot = scan->rs_base.rs_snapshot;
		int visible;
		bool found;

		scan->rs_base.rs_snapshot = SnapshotAny;
		found = scan_fetch(node);
		scan->rs_base.rs_snapshot = snapshot;
		if (!found)
			return false;
		visible = keep_visible(scan);
		if (likely(visible > 0))
		{
			scan->rs_ntuples = visible;
			return true;
		}
		count_returned_rows(node->ss_currentRelation, -1);
		scan->rs_cindex = scan->rs_ntuples - 1;
	}
}

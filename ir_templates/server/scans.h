/* The steps that the server takes for each row of a sequential scan, for us to take singly. */
#ifndef SPECJIT_SERVER_SCANS_H
#define SPECJIT_SERVER_SCANS_H

#include "executor.h"

#include "access/heapam.h"

static inline HeapScanDesc
heap_scan(const ScanState *node)
{
	return (HeapScanDesc) node->ss_currentScanDesc;
}

/* A parallel scan's descriptor is made by the server; any other, on first use. */
static inline bool
scan_fetch(ScanState *node)
{
	if (unlikely(node->ss_currentScanDesc == NULL))
		node->ss_currentScanDesc =
			table_beginscan(node->ss_currentRelation, node->ps.state->es_snapshot, 0, NULL);
	return heap_getnextslot(node->ss_currentScanDesc, ForwardScanDirection, node->ss_ScanTupleSlot);
}

/* The last of the page's rows to have been taken.  The server would read past a greater number. */
static inline void
scan_move_to_row(ScanState *node, int row)
{
	Assert(row >= 0 && row < heap_scan(node)->rs_ntuples);
	heap_scan(node)->rs_cindex = row;
}

/* Puts a row of the current page into the scan's slot. */
static inline void
scan_store_row(ScanState *node, const char *page, const ItemIdData *item, OffsetNumber offset)
{
	HeapScanDesc scan = heap_scan(node);
	BufferHeapTupleTableSlot *slot = (BufferHeapTupleTableSlot *) node->ss_ScanTupleSlot;

	scan->rs_ctup.t_data = (HeapTupleHeader) (page + item->lp_off);
	scan->rs_ctup.t_len = item->lp_len;
	scan->rs_ctup.t_self.ip_posid = offset;

	/* If the slot holds another row of this page, its pin and most of its fields can stay. */
	if (unlikely(slot->buffer != scan->rs_cbuf || slot->base.tuple != &scan->rs_ctup))
		ExecStoreBufferHeapTuple(&scan->rs_ctup, &slot->base.base, scan->rs_cbuf);
	slot->base.base.tts_nvalid = 0;
	slot->base.base.tts_tid.ip_posid = offset;
	slot->base.off = 0;
}

/*
 * A sequential scan of a whole table that belongs to no plan, as COPY's is.  The server's own
 * would open the table again through a range table.  The executor state needs only its snapshot.
 */
extern PlanState *lone_scan_begin(EState *estate, Relation table);
extern void lone_scan_end(PlanState *scan);

#endif

/* The steps that the server takes for each row of a sequential scan, for a driver to take singly.
 */
#ifndef SPECJIT_SCAN_STEPS_H
#define SPECJIT_SCAN_STEPS_H

#include "ir_templates/operators/page.h"

#include "access/heapam.h"

static inline HeapScanDesc
heap_scan(const ScanState *node)
{
	return (HeapScanDesc) node->ss_currentScanDesc;
}

/* A parallel scan's descriptor is made by the server; any other, on first use. */
static inline bool
fetch_by_server(ScanState *node)
{
	if (unlikely(node->ss_currentScanDesc == NULL))
		node->ss_currentScanDesc =
			table_beginscan(node->ss_currentRelation, node->ps.state->es_snapshot, 0, NULL);
	return heap_getnextslot(node->ss_currentScanDesc, ForwardScanDirection, node->ss_ScanTupleSlot);
}

static inline TupleTableSlot *
output_row(ScanState *node)
{
	return node->ps.ps_ProjInfo != NULL ? ExecProject(node->ps.ps_ProjInfo)
										: node->ss_ScanTupleSlot;
}

static inline TupleTableSlot *
end_of_rows(ScanState *node)
{
	return node->ps.ps_ProjInfo != NULL ? ExecClearTuple(node->ps.ps_ResultTupleSlot) : NULL;
}

static inline bool
passes_by_server(ScanState *node)
{
	if (node->ps.qual == NULL || ExecQual(node->ps.qual, node->ps.ps_ExprContext))
		return true;
	InstrCountFiltered1(node, 1);
	return false;
}

/* Puts a row of the current page into the scan's slot. */
static inline void
store_row(ScanState *node, const PageRows *rows, int row)
{
	HeapScanDesc scan = heap_scan(node);
	BufferHeapTupleTableSlot *slot = (BufferHeapTupleTableSlot *) node->ss_ScanTupleSlot;
	const ItemIdData *item = page_item(rows, row);

	scan->rs_ctup.t_data = (HeapTupleHeader) (rows->page + item->lp_off);
	scan->rs_ctup.t_len = item->lp_len;
	scan->rs_ctup.t_self.ip_posid = rows->offsets[row];

	/* If the slot holds another row of this page, its pin and most of its fields can stay. */
	if (unlikely(slot->buffer != scan->rs_cbuf || slot->base.tuple != &scan->rs_ctup))
		ExecStoreBufferHeapTuple(&scan->rs_ctup, &slot->base.base, scan->rs_cbuf);
	slot->base.base.tts_nvalid = 0;
	slot->base.base.tts_tid.ip_posid = rows->offsets[row];
	slot->base.off = 0;
}

static inline void
reset_row_memory(const ScanState *node)
{
	reset_if_used(node->ps.ps_ExprContext->ecxt_per_tuple_memory);
}

#endif

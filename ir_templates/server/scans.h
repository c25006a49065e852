/* The steps that the server takes for each row of a scan, for us to take singly. */
#ifndef SPECJIT_SERVER_SCANS_H
#define SPECJIT_SERVER_SCANS_H

#include "storage.h"

#include "access/heapam.h"

static inline HeapScanDesc
heap_scan(const ScanState *node)
{
	return (HeapScanDesc) node->ss_currentScanDesc;
}

/* As the node's first call would.  From 19, a scan that only reads may mark pages all-visible. */
static inline TableScanDesc
begin_heap_scan(ScanState *node)
{
	const EState *estate = node->ps.state;

#if PG_VERSION_NUM >= 190000
	return table_beginscan(
		node->ss_currentRelation, estate->es_snapshot, 0, NULL,
		(ScanRelIsReadOnly(node) ? SO_HINT_REL_READ_ONLY : SO_NONE) |
			(estate->es_instrument & INSTRUMENT_IO ? SO_SCAN_INSTRUMENT : SO_NONE));
#else
	return table_beginscan(node->ss_currentRelation, estate->es_snapshot, 0, NULL);
#endif
}

/* A parallel scan's descriptor is made by the server; any other, on first use. */
static inline bool
scan_fetch(ScanState *node)
{
	if (unlikely(node->ss_currentScanDesc == NULL))
		node->ss_currentScanDesc = begin_heap_scan(node);
	return heap_getnextslot(node->ss_currentScanDesc, ForwardScanDirection, node->ss_ScanTupleSlot);
}

/*
 * Has the node's own code put its next row in its scan slot, and neither filter nor project it.
 * That code may run subqueries, during which the node is counted in *disguised.
 */
static inline bool
scan_fetch_unfiltered(ScanState *node, ExecProcNodeMtd function, int *disguised)
{
	ExprState *qual = node->ps.qual;
	ProjectionInfo *projection = node->ps.ps_ProjInfo;
	const TupleTableSlot *row;

	node->ps.qual = NULL;
	node->ps.ps_ProjInfo = NULL;
	++*disguised;
	row = function(&node->ps);
	--*disguised;
	node->ps.qual = qual;
	node->ps.ps_ProjInfo = projection;
	return !TupIsNull(row);
}

/* Why the rows of its table's pages cannot be taken several at a time; or NULL. */
static inline const char *
scan_is_unusual(const ScanState *node)
{
	if (node->ss_currentRelation->rd_tableam != GetHeapamTableAmRoutine())
		return "the table is not a heap";
	return IsMVCCSnapshot(node->ps.state->es_snapshot) ? NULL
													   : "the snapshot is not an ordinary one";
}

/* What the node returns for the row in its scan slot. */
static inline TupleTableSlot *
scan_output(ScanState *node)
{
	return node->ps.ps_ProjInfo != NULL ? ExecProject(node->ps.ps_ProjInfo)
										: node->ss_ScanTupleSlot;
}

/* And what it returns when it has no more. */
static inline TupleTableSlot *
scan_end(ScanState *node)
{
	return node->ps.ps_ProjInfo != NULL ? ExecClearTuple(node->ps.ps_ResultTupleSlot) : NULL;
}

/* If the row in the scan slot passes the node's filter, sets *row to the node's output. */
static inline bool
scan_filter(ScanState *node, TupleTableSlot **row)
{
	if (node->ps.qual != NULL && !ExecQual(node->ps.qual, node->ps.ps_ExprContext))
	{
		InstrCountFiltered1(node, 1);
		return false;
	}
	*row = scan_output(node);
	return true;
}

/* Puts a row of a pinned page into the scan slot.  "tuple" already has its table and its block. */
static inline void
scan_store_row(ScanState *node, HeapTuple tuple, Buffer buffer, OffsetNumber offset)
{
	const char *page = BufferGetPage(buffer);
	BufferHeapTupleTableSlot *slot = (BufferHeapTupleTableSlot *) node->ss_ScanTupleSlot;
	const ItemIdData *item = &((const PageHeaderData *) page)->pd_linp[(size_t) offset - 1];

	tuple->t_data = (HeapTupleHeader) (page + item->lp_off);
	tuple->t_len = item->lp_len;
	tuple->t_self.ip_posid = offset;

	/* If the slot holds another row of this page, its pin and most of its fields can stay. */
	if (unlikely(slot->buffer != buffer || slot->base.tuple != tuple))
		ExecStoreBufferHeapTuple(tuple, &slot->base.base, buffer);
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

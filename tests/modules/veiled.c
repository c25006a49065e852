/*
 * Table access methods that store rows as the heap does, and hide every fifth row of a page from
 * scans and fetches.  Their descriptors are the heap's, so code that took such a table for a heap
 * would run, and find too many rows.  One returns the heap's kind of slot, and one virtual slots.
 */
#include "postgres.h"

#include "access/heapam.h"
#include "access/tableam.h"
#include "catalog/pg_am_d.h"
#include "fmgr.h"

PG_MODULE_MAGIC;
PG_FUNCTION_INFO_V1(veiled_handler);
PG_FUNCTION_INFO_V1(veiled_virtual_handler);

#define HEAP GetHeapamTableAmRoutine()

/* A slot that the heap can fill, for pass_on() to drop. */
static TupleTableSlot *
heap_slot(const TupleTableSlot *slot)
{
	return MakeSingleTupleTableSlot(slot->tts_tupleDescriptor, &TTSOpsBufferHeapTuple);
}

static bool
is_hidden(TupleTableSlot *row)
{
	return ItemPointerGetOffsetNumber(&row->tts_tid) % 5 == 0;
}

static bool
pass_on(bool found, TupleTableSlot *row, TupleTableSlot *slot)
{
	ExecClearTuple(slot);
	if (found)
	{
		ExecCopySlot(slot, row);
		slot->tts_tid = row->tts_tid;
		slot->tts_tableOid = row->tts_tableOid;
	}
	ExecDropSingleTupleTableSlot(row);
	return found;
}

static bool
scan_getnextslot(TableScanDesc scan, ScanDirection direction, TupleTableSlot *slot)
{
	TupleTableSlot *row = heap_slot(slot);
	bool found;

	do
		found = HEAP->scan_getnextslot(scan, direction, row);
	while (found && is_hidden(row));
	return pass_on(found, row, slot);
}

static bool
#if PG_VERSION_NUM >= 180000
scan_bitmap_next_tuple(TableScanDesc scan, TupleTableSlot *slot, bool *recheck, uint64 *lossy,
					   uint64 *exact)
#else
scan_bitmap_next_tuple(TableScanDesc scan, struct TBMIterateResult *page, TupleTableSlot *slot)
#endif
{
	TupleTableSlot *row = heap_slot(slot);
	bool found;

	do
#if PG_VERSION_NUM >= 180000
		found = HEAP->scan_bitmap_next_tuple(scan, row, recheck, lossy, exact);
#else
		found = HEAP->scan_bitmap_next_tuple(scan, page, row);
#endif
	while (found && is_hidden(row));
	return pass_on(found, row, slot);
}

static bool
index_fetch_tuple(IndexFetchTableData *fetch, ItemPointer place, Snapshot snapshot,
				  TupleTableSlot *slot, bool *call_again, bool *all_dead)
{
	TupleTableSlot *row = heap_slot(slot);
	bool found = HEAP->index_fetch_tuple(fetch, place, snapshot, row, call_again, all_dead);

	return pass_on(found && !is_hidden(row), row, slot);
}

/* The heap's code insists on a heap.  So the hidden rows have entries too. */
static double
index_build_range_scan(Relation table, Relation index, struct IndexInfo *info, bool allow_sync,
					   bool any_visible, bool progress, BlockNumber start, BlockNumber count,
					   IndexBuildCallback callback, void *state, TableScanDesc scan)
{
	const TableAmRoutine *own = table->rd_tableam;
	volatile double rows = 0;

	table->rd_tableam = HEAP;
	PG_TRY();
	{
		rows = HEAP->index_build_range_scan(table, index, info, allow_sync, any_visible, progress,
											start, count, callback, state, scan);
	}
	PG_FINALLY();
	{
		table->rd_tableam = own;
	}
	PG_END_TRY();
	return rows;
}

static Oid
relation_toast_am(Relation table)
{
	return HEAP_TABLE_AM_OID;
}

static const TupleTableSlotOps *
virtual_slots(Relation table)
{
	return &TTSOpsVirtual;
}

static TableAmRoutine
veiled_heap(void)
{
	TableAmRoutine routine = *HEAP;

	routine.scan_getnextslot = scan_getnextslot;
	routine.scan_bitmap_next_tuple = scan_bitmap_next_tuple;
	routine.index_fetch_tuple = index_fetch_tuple;
	routine.index_build_range_scan = index_build_range_scan;
	routine.relation_toast_am = relation_toast_am;
	return routine;
}

Datum
veiled_handler(PG_FUNCTION_ARGS)
{
	static TableAmRoutine routine;

	routine = veiled_heap();
	PG_RETURN_POINTER(&routine);
}

/* Such a table cannot be analysed, updated or deleted from: the heap would fill its slots. */
Datum
veiled_virtual_handler(PG_FUNCTION_ARGS)
{
	static TableAmRoutine routine;

	routine = veiled_heap();
	routine.slot_callbacks = virtual_slots;
	PG_RETURN_POINTER(&routine);
}

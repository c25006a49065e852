/* A scan node with just the fields that a pipeline's sources read. */
#include "scans.h"

#include "miscadmin.h"

static TupleTableSlot *
next_row(PlanState *node)
{
	ScanState *scan = (ScanState *) node;

	CHECK_FOR_INTERRUPTS();
	return table_scan_getnextslot(scan->ss_currentScanDesc, ForwardScanDirection,
								  scan->ss_ScanTupleSlot)
			   ? scan->ss_ScanTupleSlot
			   : NULL;
}

PlanState *
lone_scan_begin(EState *estate, Relation table)
{
	ScanState *scan = &makeNode(SeqScanState)->ss;

	scan->ps.plan = (Plan *) makeNode(SeqScan);
	scan->ps.state = estate;
	scan->ps.ps_ExprContext = CreateExprContext(estate);
	scan->ps.ps_ResultTupleDesc = RelationGetDescr(table);
	scan->ps.resultops = table_slot_callbacks(table);
	scan->ps.resultopsset = scan->ps.resultopsfixed = true;
	scan->ss_currentRelation = table;
#if PG_VERSION_NUM >= 190000
	scan->ss_currentScanDesc = table_beginscan(table, estate->es_snapshot, 0, NULL, SO_NONE);
#else
	scan->ss_currentScanDesc = table_beginscan(table, estate->es_snapshot, 0, NULL);
#endif
	scan->ss_ScanTupleSlot = table_slot_create(table, NULL);
	ExecSetExecProcNode(&scan->ps, next_row);
	return &scan->ps;
}

void
lone_scan_end(PlanState *scan)
{
	ExecDropSingleTupleTableSlot(((ScanState *) scan)->ss_ScanTupleSlot);
	table_endscan(((ScanState *) scan)->ss_currentScanDesc);
}

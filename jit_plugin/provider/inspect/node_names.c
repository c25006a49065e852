#include "node_names.h"

#include "utils/builtins.h"
#include "utils/rel.h"

static const char *
node_kind(const PlanState *node)
{
	static const struct
	{
		NodeTag tag;
		const char *name;
	} names[] = {
		{T_SeqScanState, "Seq Scan"},
		{T_SampleScanState, "Sample Scan"},
		{T_IndexScanState, "Index Scan"},
		{T_IndexOnlyScanState, "Index Only Scan"},
		{T_BitmapIndexScanState, "Bitmap Index Scan"},
		{T_BitmapHeapScanState, "Bitmap Heap Scan"},
		{T_TidScanState, "Tid Scan"},
		{T_TidRangeScanState, "Tid Range Scan"},
		{T_SubqueryScanState, "Subquery Scan"},
		{T_FunctionScanState, "Function Scan"},
		{T_TableFuncScanState, "Table Function Scan"},
		{T_ValuesScanState, "Values Scan"},
		{T_CteScanState, "CTE Scan"},
		{T_NamedTuplestoreScanState, "Named Tuplestore Scan"},
		{T_WorkTableScanState, "WorkTable Scan"},
		{T_ForeignScanState, "Foreign Scan"},
		{T_NestLoopState, "Nested Loop"},
		{T_MergeJoinState, "Merge Join"},
		{T_HashJoinState, "Hash Join"},
		{T_HashState, "Hash"},
		{T_SortState, "Sort"},
		{T_GroupState, "Group"},
		{T_WindowAggState, "WindowAgg"},
		{T_ResultState, "Result"},
		{T_AppendState, "Append"},
		{T_MergeAppendState, "Merge Append"},
		{T_RecursiveUnionState, "Recursive Union"},
		{T_ProjectSetState, "ProjectSet"},
		{T_MaterialState, "Materialize"},
		{T_MemoizeState, "Memoize"},
		{T_IncrementalSortState, "Incremental Sort"},
		{T_UniqueState, "Unique"},
		{T_SetOpState, "SetOp"},
		{T_LockRowsState, "LockRows"},
		{T_LimitState, "Limit"},
		{T_ModifyTableState, "ModifyTable"},
		{T_CustomScanState, "Custom Scan"},
		{T_GatherState, "Gather"},
		{T_GatherMergeState, "Gather Merge"},
	};
	static const char *const aggregates[] = {[AGG_PLAIN] = "Aggregate",
											 [AGG_SORTED] = "GroupAggregate",
											 [AGG_HASHED] = "HashAggregate",
											 [AGG_MIXED] = "MixedAggregate"};

	if (IsA(node, AggState))
		return aggregates[((const AggState *) node)->aggstrategy];
	for (int i = 0; i < lengthof(names); i++)
	{
		if (names[i].tag == nodeTag(node))
			return names[i].name;
	}
	return "Node";
}

const char *
node_name(const PlanState *node)
{
	const ScanState *scan = (const ScanState *) node;

	if (strstr(node_kind(node), "Scan") == NULL || scan->ss_currentRelation == NULL)
		return node_kind(node);
	return psprintf("%s on %s", node_kind(node),
					quote_identifier(RelationGetRelationName(scan->ss_currentRelation)));
}

/*
 * The columns are followed down the plan, through nodes that return no row twice.  The proof ends
 * at a table's primary key or an aggregate's keys, and fails at any node that is not known here.
 */
#include "uniqueness.h"

#include "miscadmin.h"
#include "nodes/nodeFuncs.h"

#include "ir_templates/server/catalog.h"
#include "jit_plugin/lower/facts.h"
#include "jit_plugin/lower/lower.h"

/* Which columns of that input the targets copy.  A scan has only one, whatever its number. */
static Bitmapset *
copied_from(const List *targets, const Bitmapset *columns, int varno)
{
	Bitmapset *sources = NULL;
	int attno = -1;

	while ((attno = bms_next_member(columns, attno)) >= 0)
	{
		const Var *var = (const Var *) list_nth_node(TargetEntry, targets, attno - 1)->expr;

		if (IsA(var, Var) && var->varattno > 0 && (varno == 0 || var->varno == varno))
			sources = bms_add_member(sources, var->varattno);
	}
	return sources;
}

static bool
include_primary_key(const ScanState *scan, const Bitmapset *columns)
{
	Bitmapset *key = primary_key_under(scan->ss_currentRelation, scan->ps.state->es_snapshot);

	return key != NULL && bms_is_subset(key, columns);
}

/* A partial aggregate gives a group once in each worker. */
static bool
include_group_keys(const PlanState *node, const Bitmapset *columns)
{
	const Agg *agg = (const Agg *) node->plan;
	bool included = agg->groupingSets == NIL && !DO_AGGSPLIT_SKIPFINAL(agg->aggsplit) &&
					keys_have_own_equality(node);

	for (int i = 0; included && i < agg->numCols; i++)
		included =
			bms_is_member(agg->grpColIdx[i], columns) &&
			agg->grpCollations[i] == exprCollation((Node *) outer_column(node, agg->grpColIdx[i]));
	return included;
}

static bool
tell_joined_rows_apart(const PlanState *node, const Bitmapset *columns)
{
	const Join *join = (const Join *) node->plan;
	bool matches_once =
		join->inner_unique || join->jointype == JOIN_SEMI || join->jointype == JOIN_ANTI;

	if (join->jointype != JOIN_INNER && join->jointype != JOIN_LEFT &&
		join->jointype != JOIN_SEMI && join->jointype != JOIN_ANTI)
		return false;
	return tell_rows_apart(outer_node(node),
						   copied_from(join->plan.targetlist, columns, OUTER_VAR)) &&
		   (matches_once || tell_rows_apart(innerPlanState(node), copied_from(join->plan.targetlist,
																			  columns, INNER_VAR)));
}

bool
tell_rows_apart(const PlanState *node, const Bitmapset *columns)
{
	if (node == NULL || columns == NULL || stack_is_too_deep())
		return false;
	if (IsA(node, HashJoinState) || IsA(node, NestLoopState) || IsA(node, MergeJoinState))
		return tell_joined_rows_apart(node, columns);
	columns = copied_from(node->plan->targetlist, columns, 0);
	switch (nodeTag(node))
	{
		case T_IndexOnlyScanState:
			return include_primary_key(
				(const ScanState *) node,
				copied_from(((const IndexOnlyScan *) node->plan)->indextlist, columns, 0));
		case T_SeqScanState:
		case T_IndexScanState:
		case T_BitmapHeapScanState:
			return include_primary_key((const ScanState *) node, columns);
		case T_AggState:
			return include_group_keys(node, columns);
		case T_SubqueryScanState:
			return tell_rows_apart(((const SubqueryScanState *) node)->subplan, columns);
		case T_SortState:
		case T_IncrementalSortState:
		case T_MaterialState:
		case T_MemoizeState:
		case T_HashState:
		case T_LimitState:
		case T_UniqueState:
		case T_ResultState:
		case T_WindowAggState:
			return tell_rows_apart(outer_node(node), columns);
		default:
			return false;
	}
}

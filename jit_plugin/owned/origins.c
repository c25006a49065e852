/*
 * A parameter is set by a nested loop or a subplan, from an expression over its outer row.  If that
 * is a plain column, it is followed down through nodes that take one row at a time, to a scan that
 * has a page of rows in hand.  The next values of the parameter are then likely to be on that page.
 */
#include "origins.h"

#include "index_scan.h"
#include "ir_templates/runtime/pages.h"
#include "jit_plugin/lower/lower.h"

static const Expr *
without_relabel(const Expr *value)
{
	while (IsA(value, RelabelType))
		value = ((const RelabelType *) value)->arg;
	return value;
}

/* Does the node work on each row of its outer child before it asks for the next? */
static bool
keeps_step(const PlanState *node)
{
	return IsA(node, NestLoopState) || IsA(node, HashJoinState) || IsA(node, AggState) ||
		   IsA(node, ResultState) || IsA(node, LimitState);
}

static bool
has_rows_in_hand(const PlanState *node)
{
	if (IsA(node, IndexScanState))
		return index_cursor_of(node) != NULL;
	return (IsA(node, SeqScanState) || IsA(node, BitmapHeapScanState)) &&
		   scan_is_unusual((const ScanState *) node) == NULL;
}

/* Of an expression that the node evaluates. */
static Origin
origin_below(PlanState *node, const Expr *value)
{
	const Var *var = (const Var *) without_relabel(value);

	while (IsA(var, Var) && var->varno == OUTER_VAR && var->varattno > 0 && keeps_step(node))
	{
		node = outer_node(node);
		var = (const Var *) without_relabel(
			list_nth_node(TargetEntry, node->plan->targetlist, var->varattno - 1)->expr);
	}
	if (!IsA(var, Var) || var->varattno <= 0 || !has_rows_in_hand(node))
		return (Origin) {0};
	return (Origin) {(ScanState *) node, var->varattno};
}

/* What the node sets the parameter to, or NULL. */
static const Expr *
value_given(const PlanState *setter, int id)
{
	const ListCell *cell;

	foreach(cell, IsA(setter, NestLoopState) ? ((NestLoop *) setter->plan)->nestParams : NIL)
	{
		if (lfirst_node(NestLoopParam, cell)->paramno == id)
			return (Expr *) lfirst_node(NestLoopParam, cell)->paramval;
	}
	foreach(cell, setter->subPlan)
	{
		const SubPlan *subplan = lfirst_node(SubPlanState, cell)->subplan;

		for (int i = 0; i < list_length(subplan->parParam); i++)
		{
			if (list_nth_int(subplan->parParam, i) == id)
				return list_nth(subplan->args, i);
		}
	}
	return NULL;
}

Origin
find_origin(const Expr *value, const List *setters)
{
	const Param *param = (const Param *) without_relabel(value);
	const ListCell *cell;

	foreach(cell, IsA(param, Param) && param->paramkind == PARAM_EXEC ? setters : NIL)
	{
		const Expr *given = value_given(lfirst(cell), param->paramid);

		if (given != NULL)
			return origin_below(lfirst(cell), given);
	}
	return (Origin) {0};
}

static int
row_of_run(const IndexCursor *cursor, PageRows *rows, BlockNumber *block)
{
	if (cursor->count == 0 || !index_cursor_is_in_run(cursor))
		return -1;
	*rows = page_rows(index_cursor_buffer(cursor), cursor->offsets, cursor->count);
	*block = cursor->block;
	return cursor->taken - 1;
}

/* A bitmap scan's position is the row that comes next. */
int
origin_row(const ScanState *node, PageRows *rows, BlockNumber *block)
{
	HeapScanDesc scan = heap_scan(node);
	bool is_bitmap = IsA(node, BitmapHeapScanState);
	int row;

	if (IsA(node, IndexScanState))
		return row_of_run(index_cursor_of(&node->ps), rows, block);
	if (scan == NULL || !BufferIsValid(scan->rs_cbuf) ||
		!(is_bitmap ? bitmap_is_on_page((const BitmapHeapScanState *) node) : scan->rs_inited))
		return -1;
	*rows = heap_scan_rows(scan);
	*block = scan->rs_cblock;
	row = (int) scan->rs_cindex - is_bitmap;
	return row < rows->count ? row : -1;
}

/* Follows an output column down the plan to a table, and reads what ANALYZE found there. */
#include "estimate.h"

#include "access/htup_details.h"
#include "catalog/pg_statistic.h"
#include "executor/executor.h"
#include "parser/parsetree.h"
#include "utils/syscache.h"

#include "jit_plugin/lower/lower.h"

/* As pg_statistic has it: a count, a negated share of the rows, or 0 if it is not known. */
static double
analyzed_distinct(Oid table, AttrNumber column)
{
	HeapTuple row = SearchSysCache3(STATRELATTINH, ObjectIdGetDatum(table), Int16GetDatum(column),
									BoolGetDatum(false));
	double distinct;

	if (row == NULL)
		return 0;
	distinct = ((Form_pg_statistic) GETSTRUCT(row))->stadistinct;
	ReleaseSysCache(row);
	return distinct;
}

double
estimate_distinct_values(const PlanState *node, AttrNumber column)
{
	const TargetEntry *target = get_tle_by_resno(node->plan->targetlist, column);
	double rows = node->plan->plan_rows;
	double distinct = 0;
	const Var *var;

	if (target == NULL || !IsA(target->expr, Var))
		return rows;
	var = (const Var *) target->expr;
	if (var->varno == OUTER_VAR && outer_node(node) != NULL)
		distinct = estimate_distinct_values(outer_node(node), var->varattno);
	else if (var->varno == INNER_VAR && innerPlanState(node) != NULL)
		distinct = estimate_distinct_values(innerPlanState(node), var->varattno);
	else if (!IS_SPECIAL_VARNO(var->varno))
		distinct = analyzed_distinct(exec_rt_fetch(var->varno, node->state)->relid, var->varattno);
	if (distinct == 0)
		return rows;
	return distinct < 0 ? -distinct * rows : Min(distinct, rows);
}

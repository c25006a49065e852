/*
 * The search up the plan for a node that hides the order of rows.  A Sort does if it leaves no
 * ties, as one on all the keys of some groups does.  So does an aggregate that ignores the order of
 * its rows, such as count, or sum of integers.  Some other nodes only pass the order on, and those
 * must be unable to raise an error, since which error came first would show it.
 */
#include "order.h"

#include "access/parallel.h"
#include "utils/lsyscache.h"

#include "ir_templates/server/catalog.h"
#include "ir_templates/server/grouping.h"
#include "jit_plugin/lower/facts.h"
#include "jit_plugin/lower/lower.h"
#include "uniqueness.h"

static bool
own_expressions_are_safe(const PlanState *node)
{
	const Plan *plan = node->plan;
	List *trees = list_make2(plan->targetlist, plan->qual);

	if (IsA(node, HashJoinState))
		trees = lappend(lappend(trees, ((const Join *) plan)->joinqual),
						((const HashJoin *) plan)->hashclauses);
	if (IsA(node, HashState))
		trees = lappend(trees, ((const Hash *) plan)->hashkeys);
	for (int i = 0; IsA(node, AggState) && i < ((const AggState *) node)->numaggs; i++)
	{
		const Aggref *aggref = ((const AggState *) node)->peragg[i].aggref;

		if (aggref != NULL && !is_built_in(aggref->aggfnoid))
			return false;
		if (aggref != NULL)
			trees = lappend(trees, aggref->aggdirectargs);
	}
	return risk_of(node, trees) == RISK_NONE;
}

static bool
aggregates_ignore_order(const AggState *agg)
{
	for (int transno = 0; transno < agg->numtrans; transno++)
	{
		if (!transition_ignores_order(agg, transno) || transition_risk(agg, transno) != RISK_NONE)
			return false;
	}
	return first_row_is_unseen(&agg->ss.ps);
}

static bool
columns_are_identical(const PlanState *node)
{
	for (int attno = 1; attno <= list_length(outer_node(node)->plan->targetlist); attno++)
	{
		if (!values_are_identical(node, outer_column(node, (AttrNumber) attno)))
			return false;
	}
	return true;
}

/* A MergeAppend's keys are those of the Unique above it. */
static bool
sorts_by_all_columns(const PlanState *node)
{
	const Sort *sort = (const Sort *) outer_node(node)->plan;
	const Unique *unique = (const Unique *) node->plan;
	Bitmapset *keys = NULL;

	for (int i = 0; i < (IsA(sort, Sort) ? sort->numCols : unique->numCols); i++)
		keys = bms_add_member(keys, (IsA(sort, Sort) ? sort->sortColIdx : unique->uniqColIdx)[i]);
	return bms_num_members(keys) == list_length(outer_node(node)->plan->targetlist);
}

bool
ignores_ties(const PlanState *node)
{
	switch (nodeTag(node))
	{
		case T_AggState:
			return ((const AggState *) node)->num_hashes == 0 &&
				   aggregates_ignore_order((const AggState *) node);
		case T_GroupState:
			return first_row_is_unseen(node);
		case T_UniqueState:
			return sorts_by_all_columns(node) && columns_are_identical(node) &&
				   keys_have_own_equality(node);
		case T_SetOpState:
			return ((const SetOp *) node->plan)->strategy == SETOP_SORTED &&
				   columns_are_identical(node);
		default:
			return false;
	}
}

/* Those of the node's columns that are copies of these of its child's.  NULL unless all are. */
static Bitmapset *
passed_on(const PlanState *node, const Bitmapset *columns)
{
	Bitmapset *copies = NULL;
	int attno = -1;

	while ((attno = bms_next_member(columns, attno)) >= 0)
	{
		const TargetEntry *copy = NULL;

		for (int i = 0; copy == NULL && i < list_length(node->plan->targetlist); i++)
		{
			const TargetEntry *target = list_nth(node->plan->targetlist, i);

			if (IsA(target->expr, Var) && ((const Var *) target->expr)->varattno == attno)
				copy = target;
		}
		if (copy == NULL)
			return NULL;
		copies = bms_add_member(copies, copy->resno);
	}
	return copies;
}

/* An order of the server's own, under the column's collation, ties only values that are equal. */
static Bitmapset *
equated_columns(const Sort *sort)
{
	Bitmapset *keys = NULL;

	for (int i = 0; i < sort->numCols; i++)
	{
		const TargetEntry *column = list_nth(sort->plan.targetlist, sort->sortColIdx[i] - 1);

		if (!is_built_in(sort->sortOperators[i]))
			return NULL;
		if (IsA(column->expr, Var) &&
			((const Var *) column->expr)->varcollid == sort->collations[i] &&
			is_own_equality(column->expr,
							get_equality_op_for_ordering_op(sort->sortOperators[i], NULL)))
			keys = bms_add_member(keys, sort->sortColIdx[i]);
	}
	return keys;
}

static bool
leaves_no_ties(const PlanState *sort, const Bitmapset *unique)
{
	Bitmapset *keys = equated_columns((const Sort *) sort->plan);

	return (unique != NULL && bms_is_subset(unique, keys)) || tell_rows_apart(sort, keys);
}

/* "unique" are columns of the node in which no two rows are equal, or NULL. */
static bool
is_hidden(const Lineage *lineage, const Bitmapset *unique)
{
	const Lineage *above = lineage->parent;
	const PlanState *parent = above != NULL ? above->node : NULL;
	const Agg *agg = parent != NULL ? (const Agg *) parent->plan : NULL;

	switch (parent != NULL ? nodeTag(parent) : T_Invalid)
	{
		case T_AggState:
			if (!aggregates_ignore_order((const AggState *) parent) ||
				aggregate_wants_order((const AggState *) parent))
				return false;
			if (agg->aggstrategy == AGG_HASHED)
				return !order_is_seen(above, agg->grpColIdx,
									  agg->groupingSets == NIL ? agg->numCols : 0);
			return agg->aggstrategy == AGG_PLAIN && agg->chain == NIL;
		case T_SortState:
			return leaves_no_ties(parent, unique) ||
				   (above->parent != NULL && ignores_ties(above->parent->node)) ||
				   is_hidden(above, unique);
		case T_SubqueryScanState:
		case T_ResultState:
			return own_expressions_are_safe(parent) && is_hidden(above, passed_on(parent, unique));
		case T_AppendState:
		case T_GatherState:
		case T_HashState:
		case T_HashJoinState:
			return own_expressions_are_safe(parent) && is_hidden(above, NULL);
		default:
			return false;
	}
}

bool
order_is_seen(const Lineage *lineage, const AttrNumber *keys, int nkeys)
{
	Bitmapset *columns = NULL;

	if (lineage->parent == NULL)
		return true;
	if (!keys_have_own_equality(lineage->node))
		nkeys = 0;
	for (int i = 0; i < nkeys; i++)
		columns = bms_add_member(columns, keys[i]);
	return !is_hidden(lineage, passed_on(lineage->node, columns)) ||
		   !own_expressions_are_safe(lineage->node);
}

/* Rows that tie in the window's input are peers, and come out in the order that they went in. */
static bool
hides_order_of_peers(const Lineage *window)
{
	return window_ignores_ties((const WindowAggState *) window->node) &&
		   own_expressions_are_safe(window->node) && is_hidden(window, NULL);
}

bool
ties_are_seen(const Lineage *lineage)
{
	const PlanState *sort = lineage->node;
	const PlanState *parent = lineage->parent != NULL ? lineage->parent->node : NULL;
	Bitmapset *keys = equated_columns((const Sort *) sort->plan);

	if ((bms_num_members(keys) == list_length(sort->plan->targetlist) &&
		 columns_are_identical(sort)) ||
		tell_rows_apart(sort, keys))
		return false;
	if (parent != NULL && IsA(parent, WindowAggState))
		return !hides_order_of_peers(lineage->parent);
	return parent == NULL || !(IsA(sort, SortState) && ignores_ties(parent));
}

/* These are the nodes that the server passes a bound through. */
bool
may_be_bounded(const Lineage *lineage)
{
	const Lineage *above = lineage->parent;

	if (above == NULL)
		return IsParallelWorker();
	switch (nodeTag(above->node))
	{
		case T_LimitState:
			return ((const Limit *) above->node->plan)->limitCount != NULL;
		case T_AppendState:
		case T_MergeAppendState:
		case T_ResultState:
		case T_SubqueryScanState:
		case T_GatherState:
		case T_GatherMergeState:
			return may_be_bounded(above);
		default:
			return false;
	}
}

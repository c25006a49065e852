/*
 * Choosing how a node that groups is served, and passing by the Sort that it would have read.  A
 * Sort may be passed by, or given fewer rows, only if that cannot change a result or lose an error.
 * The tests for that are here.
 */
#include "grouping.h"

#include "nodes/nodeFuncs.h"
#include "utils/fmgroids.h"

#include "ir_templates/runtime/accumulators.h"
#include "ir_templates/server/catalog.h"
#include "jit_plugin/base/tuning.h"
#include "jit_plugin/lower/collectors.h"
#include "jit_plugin/lower/facts.h"

/* Comparing values of a known type raises no error, so nothing is lost if they are not compared. */
static bool
compares_safely(const PlanState *sort, int key)
{
	const Sort *plan = (const Sort *) sort->plan;
	Oid comparator = is_built_in(plan->sortOperators[key])
						 ? ordering_comparator(plan->sortOperators[key])
						 : InvalidOid;
	List *fields;
	ListCell *cell;

	if (comparator != F_BTRECORDCMP)
		return OidIsValid(comparator) && sql_type_of_function(comparator)->comparator == comparator;
	fields = record_fields(sort, outer_column(sort, plan->sortColIdx[key]));
	foreach(cell, fields)
	{
		const SqlType *type = sql_type(exprType(lfirst(cell)));

		if (type_by_equality(type->equal, exprCollation(lfirst(cell)))->equality == EQUAL_CALL)
			return false;
	}
	return fields != NIL;
}

static const char *
sort_is_needed(const PlanState *sort)
{
	if (((const SortState *) sort)->randomAccess)
		return "the sort may be read again";
	for (int key = 0; key < ((const Sort *) sort->plan)->numCols; key++)
	{
		if (!compares_safely(sort, key))
			return "a sort key is of a type that is not compiled";
	}
	return NULL;
}

/* A collector must be given every row of its groups, so the library must be able to. */
static const char *
aggregates_need_sort(AggState *agg)
{
	for (int transno = 0; transno < agg->numtrans; transno++)
	{
		Risk risk = transition_risk(agg, transno);

		if (risk == RISK_ANY)
			return "an aggregate's argument calls a function, or reads a setting or a parameter";
		if (transition_commutes(agg, transno))
			continue;
		if (transition_can_batch(agg, transno) ? risk != RISK_NONE
											   : !repeats_can_be_dropped(agg, transno))
			return settings.enable_distinct || agg->pertrans[transno].aggref->aggdistinct == NIL
					   ? "an aggregate depends on the order of its rows, or may raise an error"
					   : "specjit.enable_distinct is off";
	}
	return NULL;
}

bool
may_group_before_sort(PlanState *node, const char **reason)
{
	const PlanState *sort = outer_node(node);

	*reason = NULL;
	if (sort == NULL || !IsA(sort, SortState) ||
		!(IsA(node, UniqueState) || IsA(node, GroupState) ||
		  (IsA(node, SetOpState) && ((const SetOp *) node->plan)->strategy == SETOP_SORTED) ||
		  (IsA(node, AggState) && ((const AggState *) node)->aggstrategy != AGG_HASHED)))
		return false;
	*reason = settings.enable_grouping ? sort_is_needed(sort) : "specjit.enable_grouping is off";
	if (*reason == NULL && IsA(node, AggState))
		*reason = aggregates_need_sort((AggState *) node);
	if (*reason == NULL && !(IsA(node, AggState) ? first_row_is_unseen(node) : ignores_ties(node)))
		*reason = "a column that is returned can differ among rows that tie";
	return *reason == NULL;
}

List *
sorts_of_union(const PlanState *node)
{
	const MergeAppendState *merge = (const MergeAppendState *) outer_node(node);
	List *sorts = NIL;

	if (!IsA(node, UniqueState) || !IsA(merge, MergeAppendState) || !settings.enable_grouping ||
		!ignores_ties(node))
		return NIL;
	for (int i = 0; i < merge->ms_nplans; i++)
	{
		if (IsA(merge->mergeplans[i], SortState) && sort_is_needed(merge->mergeplans[i]) == NULL)
			sorts = lappend(sorts, merge->mergeplans[i]);
	}
	return sorts;
}

bool
is_distinct_on(const PlanState *node)
{
	const PlanState *sort = outer_node(node);

	return IsA(node, UniqueState) && IsA(sort, SortState) && settings.enable_grouping &&
		   ((const Unique *) node->plan)->numCols < list_length(sort->plan->targetlist) &&
		   sort->plan->plan_rows >= LEAST_UNSORTED_ROWS && sort_is_needed(sort) == NULL;
}

/* A Sort that has not sorted does not pass a rescan on to its input. */
static TupleTableSlot *
run_bypass(PlanState *sort)
{
	Grouper *grouper = hook_owner(sort, RANK_GROUP);
	bool *was_read = &grouper->sort_was_read[sort == innerPlanState(grouper->node)];
	int64 before = grouper->table.groups.rows;

	if (*was_read && outerPlanState(sort)->chgParam == NULL)
		ExecReScan(outerPlanState(sort));
	*was_read = true;
	grouper_read(grouper, outerPlanState(sort));
	node_count_rows(sort, grouper->table.groups.rows - before);
	return NULL;
}

void
sort_bypass(Grouper *grouper, PlanState *sort)
{
	grouper_share_work_mem(grouper, (SortState *) sort);
	grouper->table.spills = true;
	node_hook(palloc(sizeof(NodeHook)), sort, RANK_GROUP, run_bypass, grouper);
}

/* A few rows are sorted as soon as they could be hashed. */
static bool
may_replace_sort(PlanState *node)
{
	const PlanState *inner = innerPlanState(node);
	const char *reason;

	return outer_node(node) != NULL && outer_node(node)->plan->plan_rows >= LEAST_UNSORTED_ROWS &&
		   may_group_before_sort(node, &reason) &&
		   (inner == NULL || (IsA(inner, SortState) && sort_is_needed(inner) == NULL));
}

static bool
take_over_aggregate(Execution *execution, const Lineage *lineage)
{
	AggState *agg = (AggState *) lineage->node;
	const char *reason;

	if (settings.enable_numeric)
		accumulators_install(agg);
	if (agg->num_hashes > 0)
		return settings.enable_grouping && hash_aggregate_attach(execution, lineage, false);
	collectors_install(agg, agg->numphases == 2 && may_group_before_sort(lineage->node, &reason));
	return agg->aggstrategy == AGG_SORTED && may_replace_sort(lineage->node) &&
		   hash_aggregate_attach(execution, lineage, true);
}

bool
grouping_take_over(Execution *execution, const Lineage *lineage)
{
	PlanState *node = lineage->node;

	if (IsA(node, AggState))
		return take_over_aggregate(execution, lineage);
	if (!settings.enable_grouping)
		return false;
	if (IsA(node, RecursiveUnionState))
		return recursive_union_attach(execution, node);
	if (IsA(node, SetOpState) && ((const SetOp *) node->plan)->strategy == SETOP_HASHED)
		return set_operation_attach(execution, lineage, false);
	return (IsA(node, SetOpState) || IsA(node, UniqueState)) && may_replace_sort(node) &&
		   set_operation_attach(execution, lineage, true);
}

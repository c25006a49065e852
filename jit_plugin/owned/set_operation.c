/*
 * INTERSECT, EXCEPT and a Unique node, served by a table of ours.  A group of the first two counts
 * its rows on each side.  One that the server hashes has no limit on its memory, so nor has ours.
 */
#include "grouping.h"

#include "ir_templates/server/grouping.h"

static void
read_child(Grouper *grouper, PlanState *child)
{
	if (grouper->of_sort)
		(void) ExecProcNode(child);
	else
		grouper_read(grouper, child);
}

/* With nothing on the left, the server never starts on the right. */
static void
fill(Grouper *grouper)
{
	grouper_begin(grouper);
	read_child(grouper, outerPlanState(grouper->node));
	if (innerPlanState(grouper->node) != NULL && grouper->table.count > 0)
	{
		grouper_set_side(grouper, 1);
		read_child(grouper, innerPlanState(grouper->node));
	}
	grouper_end_input(grouper);
}

static int64
copies_returned(SetOpCmd command, int64 left, int64 right)
{
	switch (command)
	{
		case SETOPCMD_INTERSECT:
			return left > 0 && right > 0;
		case SETOPCMD_INTERSECT_ALL:
			return Min(left, right);
		case SETOPCMD_EXCEPT:
			return left > 0 && right == 0;
		default:
			return Max(left - right, 0);
	}
}

/* After a rescan, "table_filled" says whether the server would have kept its own table. */
static TupleTableSlot *
run_set_operation(PlanState *node)
{
	Grouper *grouper = hook_owner(node, node_has_hook(node, RANK_OWN) ? RANK_OWN : RANK_GROUP);
	SetOpState *state = (SetOpState *) node;

	if (grouper_was_rescanned(grouper))
	{
		if (state->table_filled)
			grouper_rewind(grouper);
		else
			fill(grouper);
		state->table_filled = !grouper->of_sort;
	}
	while (state->numOutput == 0)
	{
		state->setop_done =
			state->setop_done || grouper_next(grouper, node->ps_ResultTupleSlot) == NULL;
		if (state->setop_done)
			return ExecClearTuple(node->ps_ResultTupleSlot);
		state->numOutput = copies_returned(((const SetOp *) node->plan)->cmd,
										   DatumGetInt64(grouper->finished.states[0].transValue),
										   DatumGetInt64(grouper->finished.states[1].transValue));
	}
	state->numOutput--;
	return node->ps_ResultTupleSlot;
}

static TupleTableSlot *
run_unique(PlanState *node)
{
	Grouper *grouper = hook_owner(node, RANK_OWN);

	if (grouper_was_rescanned(grouper))
		fill(grouper);
	return grouper_next(grouper, node->ps_ResultTupleSlot);
}

bool
counts_copies(const PlanState *node)
{
	const SetOp *plan = (const SetOp *) node->plan;

	return IsA(plan, SetOp) &&
		   (plan->cmd == SETOPCMD_INTERSECT_ALL || plan->cmd == SETOPCMD_EXCEPT_ALL);
}

static SetOpShape
shape_of(const PlanState *node, int *nkeys)
{
	const Unique *unique = (const Unique *) node->plan;

	if (IsA(node, SetOpState))
	{
		*nkeys = ((const SetOp *) node->plan)->numCols;
		return set_operation_shape((const SetOp *) node->plan);
	}
	*nkeys = unique->numCols;
	return (SetOpShape) {.columns = unique->uniqColIdx,
						 .operators = unique->uniqOperators,
						 .collations = unique->uniqCollations};
}

bool
set_operation_attach(Execution *execution, const Lineage *lineage, bool is_sorted)
{
	PlanState *node = lineage->node;
	SetOpState *state = (SetOpState *) node;
	TupleDesc input = ExecGetResultType(outerPlanState(node));
	Grouper *grouper = grouper_create(execution, node, input, sizeof(Grouper));
	int nkeys;
	SetOpShape shape = shape_of(node, &nkeys);
	bool is_seen = order_is_seen(lineage, shape.columns, nkeys);
	List *keys;

	if ((is_sorted && is_seen) || nkeys + (shape.flag != 0) != input->natts)
		return false;
	keys = shape.by_ordering
			   ? grouper_add_sort_keys(grouper, nkeys, shape.columns, shape.operators,
									   shape.collations)
			   : grouper_add_keys(grouper, nkeys, shape.columns, shape.operators, shape.collations,
								  is_sorted ? NULL : state->hashfunctions);
	if (keys == NIL)
		return false;
	if (shape.flag != 0)
		(void) grouper_add_column(grouper, shape.flag, true);
	grouper->has_sides = IsA(node, SetOpState);
	grouper->flag = shape.flag;
	grouper->first_side = shape.first_side;
	grouper_finish(grouper, list_make1(keys), grouper->has_sides ? 2 : 0,
				   CreateWorkExprContext(node->state));
	grouper->table.ignores_repeats = !counts_copies(node);
	grouper->table.expected_groups = node->plan->plan_rows;
	if (!is_sorted)
		grouper_replace_table(grouper, 0, state->hashtable, is_seen);
	if (is_sorted)
		sort_bypass(grouper, outerPlanState(node));
	if (is_sorted && innerPlanState(node) != NULL)
	{
		sort_bypass(grouper, innerPlanState(node));
		grouper->table.spill.servers_limit *= 2;
	}
	node_hook(&grouper->hook, node, is_sorted ? RANK_OWN : RANK_GROUP,
			  grouper->has_sides ? run_set_operation : run_unique, grouper);
	return true;
}

/*
 * A recursive UNION's table of the rows that it has returned.  Each child discards its own rows
 * that are in a table of ours, and the node runs as if it were a UNION ALL.  No row is read ahead,
 * so a recursion that never ends still stops at a LIMIT.
 */
#include "grouping.h"

#include "ir_templates/server/grouping.h"

typedef struct RecursiveTable
{
	Grouper grouper;
	RecursiveUnion union_all;
	NodeHook on_children[2];
} RecursiveTable;

static TupleTableSlot *
next_new_row(PlanState *child)
{
	const NodeHook *hook = hook_of_rank(child, RANK_NEW_ROWS);
	Grouper *grouper = hook->owner;

	for (;;)
	{
		TupleTableSlot *row = hook->original(child);
		int64 before = grouper->table.count;

		if (TupIsNull(row))
			return row;
		(void) grouper_find(grouper, row);
		if (grouper->site != NULL)
			grouper->site->rows++;
		if (grouper->table.count > before)
			return row;
		node_count_rows(child, 1);
	}
}

/* A plan that has raised an error is never looked at again. */
static TupleTableSlot *
run(PlanState *node)
{
	RecursiveTable *self = hook_owner(node, RANK_GROUP);
	Plan *plan = node->plan;
	TupleTableSlot *row;

	if (grouper_was_rescanned(&self->grouper))
		grouper_begin(&self->grouper);
	node->plan = &self->union_all.plan;
	row = self->grouper.hook.original(node);
	node->plan = plan;
	return row;
}

bool
recursive_union_attach(Execution *execution, PlanState *node)
{
	RecursiveUnionState *state = (RecursiveUnionState *) node;
	const RecursiveUnion *plan = (const RecursiveUnion *) node->plan;
	RecursiveTable *self;
	List *keys;

	if (plan->numCols == 0)
		return false;
	self = grouper_create(execution, node, ExecGetResultType(outerPlanState(node)),
						  sizeof(RecursiveTable));
	keys = grouper_add_keys(&self->grouper, plan->numCols, plan->dupColIdx, plan->dupOperators,
							plan->dupCollations, state->hashfunctions);
	if (keys == NIL)
		return false;
	self->grouper.early = true;
	self->union_all = *plan;
	self->union_all.numCols = 0;
	grouper_finish(&self->grouper, list_make1(keys), 0, CreateWorkExprContext(node->state));
	grouper_replace_table(&self->grouper, 0, state->hashtable, false);
	/* The node has no use for one, but a rescan shuts it down all the same. */
	node->ps_ExprContext = CreateExprContext(node->state);
	node_hook(&self->grouper.hook, node, RANK_GROUP, run, self);
	node_hook(&self->on_children[0], outerPlanState(node), RANK_NEW_ROWS, next_new_row, self);
	node_hook(&self->on_children[1], innerPlanState(node), RANK_NEW_ROWS, next_new_row, self);
	return true;
}

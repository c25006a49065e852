/*
 * Subplans.  A hashed one that tests a single value becomes an IN list.  Any other is a subtree for
 * the interpreter, with a second SubPlanState over the same plan; the rest of its expression is
 * still compiled, and so is the plan itself.
 */
#include "internal.h"

#include "ir_templates/operators/list.h"

/* A SubPlan in a copy of a tree. */
typedef struct CopiedSubPlan
{
	const SubPlan *copy;
	SubPlanState *state;
} CopiedSubPlan;

/* A node has two for one expression if it has prepared that twice, and then either may be used. */
SubPlanState *
subplan_state(const Lowering *lowering, const SubPlan *subplan)
{
	SubPlanState *found = NULL;
	ListCell *cell;

	foreach(cell, lowering->subplan_aliases)
	{
		if (((CopiedSubPlan *) lfirst(cell))->copy == subplan)
			return ((CopiedSubPlan *) lfirst(cell))->state;
	}
	foreach(cell, lowering->subplans)
	{
		if (lfirst_node(SubPlanState, cell)->subplan != subplan)
			continue;
		if (found != NULL)
			return NULL;
		found = lfirst(cell);
	}
	return found;
}

void
subplan_note_copy(Lowering *lowering, const SubPlan *subplan, const SubPlan *copy)
{
	CopiedSubPlan *alias = lowering_allocate(sizeof(CopiedSubPlan));

	*alias = (CopiedSubPlan) {copy, subplan_state(lowering, subplan)};
	lowering->subplan_aliases = lappend(lowering->subplan_aliases, alias);
}

const char *
subplan_needs_its_original(const Lowering *lowering, const SubPlan *subplan)
{
	const Node *test = subplan->testexpr;
	ListCell *cell;

	if (subplan->setParam != NIL)
		return "a subplan sets several columns";
	if (!subplan->useHashTable)
		return NULL;
	foreach(cell, is_andclause(test) ? ((const BoolExpr *) test)->args : list_make1((Node *) test))
	{
		if (!is_built_in(lfirst_node(OpExpr, cell)->opno))
			return "a subplan is hashed by an operator that is not built in";
	}
	return subplan_state(lowering, subplan) == NULL ? "a subplan has more than one table" : NULL;
}

/* The server evaluates nothing for an empty table.  A float's key is not its value. */
Term
lower_subplan(Lowering *lowering, SubPlan *subplan)
{
	SubPlanState *state = subplan->useHashTable ? subplan_state(lowering, subplan) : NULL;
	const OpExpr *test = (OpExpr *) subplan->testexpr;
	const SpecNode *found;
	const SqlType *type;
	InList *list;
	Term value;

	if (state == NULL || !IsA(test, OpExpr) ||
		!tests_equality(test->opfuncid, test->inputcollid, true))
		return lower_interpreted(lowering, (Expr *) subplan);
	type = sql_type(exprType(lsecond(test->args)));
	if (type->equality == EQUAL_CALL || type->equality == EQUAL_FLOAT)
		return lower_interpreted(lowering, (Expr *) subplan);
	value = lower_expr(lowering, linitial(test->args));
	if (is_opaque(&value, 1))
		return lower_interpreted(lowering, (Expr *) subplan);

	list = palloc(sizeof(InList));
	*list = (InList) {.type = type, .subplan = state};
	found = lower_membership(lowering, list, value);
	if (subplan->unknownEqFalse)
		found = NODE(OP_COALESCE, NULL, found, LEAF(OP_BOOL, false));
	return term(NODE(OP_CASE, NULL, LEAF(OP_subplan_has_rows, bind_pointer(lowering, list)), found,
					 LEAF(OP_BOOL, false)),
				(Expr *) subplan);
}

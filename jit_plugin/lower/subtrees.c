/*
 * Parts of an expression that a kernel gives to the interpreter, always or when it fails.  The
 * server's own ExprState cannot be entered in the middle, so each part is prepared a second time.
 *
 * That happens here, long after the query started, and as whoever the user now is.  The server's
 * copy goes on working if a right has been lost or an object dropped since, so preparing ours must
 * not raise an error.  Whatever it would look up is checked first, and the site declined instead.
 */
#include "internal.h"

#include "miscadmin.h"
#include "utils/lsyscache.h"

#include "facts.h"
#include "ir_templates/runtime/json.h"
#include "ir_templates/server/catalog.h"

typedef struct Survey
{
	const Lowering *lowering;
	const char *obstacle;
	bool replaces; /* the original, which has not run */
	bool has_subplan;
	bool has_users_type;
	bool looks_into_types;
} Survey;

/* Other people's functions may keep state in fn_extra, which a second copy would split. */
static bool
cannot_call(Oid function, void *argument)
{
	Survey *survey = argument;

	if (!is_built_in(function) && !survey->replaces)
		survey->obstacle =
			"it calls a function that is not built in, in a place that is not compiled";
	else if (!may_execute(function))
		survey->obstacle = "the current user may not execute one of its functions";
	return survey->obstacle != NULL;
}

/* Is it prepared and run without asking more of a type than its layout, which can never change? */
static bool
reads_only_layouts(const Node *node)
{
	switch (nodeTag(node))
	{
		case T_Var:
		case T_Const:
		case T_Param:
		case T_OpExpr:
		case T_DistinctExpr:
		case T_NullIfExpr:
		case T_ScalarArrayOpExpr:
		case T_BoolExpr:
		case T_NullTest:
		case T_BooleanTest:
		case T_CaseExpr:
		case T_CaseTestExpr:
		case T_CoalesceExpr:
		case T_RelabelType:
		case T_ArrayCoerceExpr:
		case T_ArrayExpr:
		case T_FieldSelect:
			return true;
		case T_FuncExpr:
		case T_CoerceViaIO:
			/*
			 * At its first call, one that makes a container prepares the checks of any domain in
			 * it.
			 */
			return is_built_in(exprType(node)) ? get_typtype(exprType(node)) != TYPTYPE_PSEUDO
											   : type_is_enum(exprType(node));
		case T_MinMaxExpr:
			return OidIsValid(sql_type(exprType(node))->oid) && is_built_in(exprType(node));
		case T_RowExpr:
			return ((const RowExpr *) node)->row_typeid == RECORDOID;
		case T_SubscriptingRef:
			return OidIsValid(get_element_type(((const SubscriptingRef *) node)->refcontainertype));
		default:
			return false;
	}
}

static bool
are_built_in(const List *objects)
{
	ListCell *cell;

	foreach(cell, objects)
	{
		if (!is_built_in(lfirst_oid(cell)))
			return false;
	}
	return true;
}

/* Why the node, apart from its operands, cannot be evaluated away from its plan node; or NULL. */
static const char *
needs_its_original(const Lowering *lowering, const Node *node)
{
	const RowCompareExpr *comparison = (const RowCompareExpr *) node;

	switch (nodeTag(node))
	{
		case T_SubPlan:
			return subplan_needs_its_original(lowering, (const SubPlan *) node);
		case T_Aggref:
		case T_GroupingFunc:
		case T_WindowFunc:
			return "it has a window function, or an aggregate in a place that is not compiled";
		case T_CoerceToDomain:
		case T_CoerceToDomainValue:
			return "it checks a domain";
		case T_Var:
			return ((const Var *) node)->varattno == 0 ? "it has a whole-row reference" : NULL;
		case T_RowCompareExpr:
			return are_built_in(comparison->opnos) && are_built_in(comparison->opfamilies)
					   ? NULL
					   : "it compares rows by an operator that is not built in";
		default:
			return node_needs_statement(node) ? "it belongs to a MERGE or a RETURNING" : NULL;
	}
}

/*
 * A long IN list is hashed, and NOT IN then uses "=".  The server's walk visits neither function.
 */
static bool
cannot_hash(const ScalarArrayOpExpr *list, Survey *survey)
{
	return (OidIsValid(list->hashfuncid) && cannot_call(list->hashfuncid, survey)) ||
		   (OidIsValid(list->negfuncid) && cannot_call(list->negfuncid, survey));
}

static bool
finds_obstacle(Node *node, Survey *survey)
{
	if (node == NULL)
		return false;
	survey->has_subplan |= IsA(node, SubPlan);
	if (survey->replaces && survey->has_subplan)
		return true;
	survey->obstacle = stack_is_too_deep() ? TOO_LARGE : needs_its_original(survey->lowering, node);
	/* The operands come first, since a cast's functions are found from its operand's type. */
	if (survey->obstacle != NULL || expression_tree_walker(node, finds_obstacle, survey))
		return true;
	if (IsA(node, List) || IsA(node, TargetEntry))
		return false;
	if (!type_exists(exprType(node)))
	{
		survey->obstacle = TYPE_IS_GONE;
		return true;
	}
	survey->has_users_type |= !is_built_in(exprType(node));
	survey->looks_into_types |= !reads_only_layouts(node);
	return check_functions_in_node(node, cannot_call, survey) ||
		   (IsA(node, ScalarArrayOpExpr) && cannot_hash((ScalarArrayOpExpr *) node, survey));
}

bool
may_prepare_again(const void *tree)
{
	Survey survey = {.replaces = true};

	return !finds_obstacle((Node *) tree, &survey) &&
		   !(survey.has_users_type && survey.looks_into_types);
}

void
subtree_init(Lowering *lowering, Subtree *subtree, Expr *expr, int unrepeatable)
{
	Survey survey = {.lowering = lowering};

	*subtree = (Subtree) {.expr = expr};
	if (expr == NULL || lowering->reason != NULL)
		return;
	if (lowering->scope != NULL)
		subtree->expr = flatten_subtree(lowering, subtree, expr, unrepeatable);
	if (lowering->reason != NULL)
		return;
	if (finds_obstacle((Node *) subtree->expr, &survey))
		lowering->reason = survey.obstacle;
	else if (survey.has_users_type && survey.looks_into_types)
		lowering->reason =
			"it depends on the definition of a type that is not built in, in a place that is not "
			"compiled";
	else
		lowering->subtrees = lappend(lowering->subtrees, subtree);
	subtree->has_subplan = survey.has_subplan;
}

/* A subplan needs a parent, to find its plan through and to be listed in.  A blank one serves. */
static void
prepare_with_subplans(const Lowering *lowering, Subtree *subtree)
{
	PlanState *parent = &makeNode(ResultState)->ps;
	ListCell *cell;

	parent->plan = (Plan *) makeNode(Result);
	parent->state = lowering->node->state;
	subtree->state = ExecInitExpr(subtree->expr, parent);
	foreach(cell, parent->subPlan)
	{
		SubPlanState *copy = lfirst(cell);

		if (copy->subplan->useHashTable)
			subtree->hashed_subplans = lappend(lappend(subtree->hashed_subplans, copy),
											   subplan_state(lowering, copy->subplan));
	}
}

/* With no parent node, the result assumes nothing about its slots and is not offered to us. */
void
subtrees_prepare(const Lowering *lowering)
{
	static int64 uncounted;
	ListCell *cell;

	foreach(cell, lowering->subtrees)
	{
		Subtree *subtree = lfirst(cell);

		if (subtree->has_subplan)
			prepare_with_subplans(lowering, subtree);
		else
			subtree->state = ExecInitExpr(subtree->expr, NULL);
		if (settings.enable_copy)
			(void) json_install(subtree->state, &uncounted);
	}
}

static int
bind_subtree(Lowering *lowering, Expr *expr, int unrepeatable)
{
	Subtree *subtree = palloc(sizeof(Subtree));

	subtree_init(lowering, subtree, expr, unrepeatable);
	return bind_pointer(lowering, subtree);
}

static bool
note_function(Oid function, void *lowering)
{
	note_call(lowering, function);
	return false;
}

static bool
note_functions(Node *node, void *lowering)
{
	return node != NULL && (check_functions_in_node(node, note_function, lowering) ||
							expression_tree_walker(node, note_functions, lowering));
}

/* It runs for each row, so it must not repeat costly work. */
Term
lower_interpreted(Lowering *lowering, Expr *expr)
{
	int binding = bind_subtree(lowering, expr, SPEC_COSTLY | SPEC_READS_SETTING);

	if (lowering->reason == NULL)
	{
		inputs_note_interpreted(lowering, (Node *) expr);
		(void) note_functions((Node *) expr, lowering);
	}
	return term(LEAF(OP_interpret, binding), expr);
}

/* After this, a failure sends only that term to the interpreter, and not the whole row. */
void
guard_all(Lowering *lowering, Term *terms, int count)
{
	for (Term *value = terms; value < terms + count; value++)
	{
		if (value->node->traits & SPEC_FALLIBLE)
			value->node =
				NODE(OP_GUARD, IMMEDIATES(bind_subtree(lowering, value->expr, SPEC_READS_SETTING)),
					 as(lowering, *value, SPEC_DATUM));
	}
}

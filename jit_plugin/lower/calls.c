/* What a kernel leaves to the server: function calls, whole subtrees, and guards' fallbacks. */
#include "internal.h"

#include "catalog/pg_proc_d.h"
#include "utils/lsyscache.h"

static bool
is_built_in(Oid function)
{
	return function < FirstGenbkiObjectId;
}

static bool
is_date_or_time(Oid type)
{
	return type == DATEOID || type == TIMESTAMPOID || type == TIMESTAMPTZOID || type == INTERVALOID;
}

static bool
is_plain_scalar(Oid type)
{
	return native_type(type) != SPEC_DATUM || type == NUMERICOID || type == TEXTOID ||
		   type == VARCHAROID || type == BPCHAROID || type == BYTEAOID || type == UUIDOID ||
		   type == INTERVALOID;
}

/*
 * Could nobody tell if the call were made twice?  Volatility alone does not say: an immutable
 * function may raise notices, and one on arrays or records may call a user's code.  The stable
 * functions of dates and times depend only on settings.
 */
static bool
is_repeatable(Oid function, Oid result_type, const Term *arguments, int count)
{
	bool has_date_or_time = false;
	char volatility;

	if (!is_built_in(function) || !is_plain_scalar(result_type))
		return false;
	for (int i = 0; i < count; i++)
	{
		if (!is_plain_scalar(arguments[i].type))
			return false;
		has_date_or_time |= is_date_or_time(arguments[i].type);
	}
	volatility = func_volatile(function);
	return volatility == PROVOLATILE_IMMUTABLE ||
		   (volatility == PROVOLATILE_STABLE && has_date_or_time);
}

/* Sharing the interpreter's keeps one fn_extra, and does not check the right to execute again. */
static FunctionCallInfo
borrow_fcinfo(Lowering *lowering, Expr *expr, bool *tracked)
{
	ListCell *cell;

	foreach(cell, lowering->originals)
	{
		ExprState *state = lfirst(cell);

		for (int step = 0; step < state->steps_len; step++)
		{
			FunctionCallInfo fcinfo = compat_step_fcinfo(state, step, tracked);

			if (fcinfo != NULL && fcinfo->flinfo->fn_expr == (Node *) expr)
				return fcinfo;
		}
	}
	return NULL;
}

static FunctionCallInfo
make_fcinfo(Expr *expr, Oid function, Oid collation, int count)
{
	FunctionCallInfo fcinfo = palloc0(SizeForFunctionCallInfo(count));
	FmgrInfo *info = palloc(sizeof(FmgrInfo));

	fmgr_info(function, info);
	fmgr_info_set_expr((Node *) expr, info);
	InitFunctionCallInfoData(*fcinfo, info, count, collation, NULL, NULL);
	return fcinfo;
}

Term
lower_call(Lowering *lowering, Expr *expr, Oid function, Oid collation, Term *arguments, int count)
{
	bool repeatable = is_repeatable(function, exprType((Node *) expr), arguments, count);
	bool tracked = false;
	FunctionCallInfo fcinfo = repeatable ? make_fcinfo(expr, function, collation, count)
										 : borrow_fcinfo(lowering, expr, &tracked);
	List *nodes = NIL;

	if (fcinfo == NULL)
		return lower_interpreted(lowering, expr);
	if (!repeatable)
		guard_all(lowering, arguments, count);
	for (int i = 0; i < count; i++)
		nodes = lappend(nodes, (void *) as(lowering, arguments[i], SPEC_DATUM));
	return term(node_of_list(OP_CALL,
							 IMMEDIATES(bind_pointer(lowering, fcinfo), fcinfo->flinfo->fn_strict,
										tracked, repeatable),
							 nodes),
				expr);
}

static bool
is_not_built_in(Oid function, void *context)
{
	return !is_built_in(function);
}

/*
 * Finds what cannot be prepared a second time, apart from its plan node, with the same effect.
 * Other people's functions may keep state in fn_extra, which a second copy would split.
 */
static bool
needs_its_original(Node *node, const char **what)
{
	if (node == NULL)
		return false;
	switch (nodeTag(node))
	{
		case T_SubPlan:
			*what = "it has a subplan";
			return true;
		case T_Aggref:
		case T_GroupingFunc:
		case T_WindowFunc:
			*what = "it has a window function, or an aggregate in a place that is not compiled";
			return true;
		case T_CoerceToDomain:
			*what = "it checks a domain";
			return true;
		case T_Var:
			*what = "it has a whole-row reference";
			return ((Var *) node)->varattno == 0;
		default:
			*what = "it calls a function that is not built in, in a place that is not compiled";
			return node_needs_statement(node) ||
				   check_functions_in_node(node, is_not_built_in, NULL) ||
				   expression_tree_walker(node, needs_its_original, (void *) what);
	}
}

static bool
reads_outer(Node *node, void *context)
{
	if (node != NULL && IsA(node, Var))
		return ((Var *) node)->varno == OUTER_VAR;
	return node != NULL && expression_tree_walker(node, reads_outer, context);
}

Subtree *
make_subtrees(List *exprs)
{
	Subtree *subtrees = palloc0(sizeof(Subtree) * list_length(exprs));

	for (int i = 0; i < list_length(exprs); i++)
		subtrees[i] = (Subtree) {.expr = list_nth(exprs, i),
								 .reads_outer = reads_outer(list_nth(exprs, i), NULL)};
	return subtrees;
}

static int
bind_subtree(Lowering *lowering, Expr *expr)
{
	const char *what = NULL;

	if (lowering->reason == NULL && needs_its_original((Node *) expr, &what))
		decline(lowering, expr, what);
	return bind_pointer(lowering, make_subtrees(list_make1(expr)));
}

Term
lower_interpreted(Lowering *lowering, Expr *expr)
{
	int binding = bind_subtree(lowering, expr);

	if (lowering->reason == NULL)
		inputs_note_interpreted(lowering, (Node *) expr);
	return term(LEAF(OP_interpret, binding), expr);
}

/* After this, a failure sends only that term to the interpreter, and not the whole row. */
void
guard_all(Lowering *lowering, Term *terms, int count)
{
	for (Term *value = terms; value < terms + count; value++)
	{
		if (value->node->traits & SPEC_FALLIBLE)
			value->node = NODE(OP_GUARD, IMMEDIATES(bind_subtree(lowering, value->expr)),
							   as(lowering, *value, SPEC_DATUM));
	}
}

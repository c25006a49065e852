/*
 * The walk over an expression tree, and its control flow.  Each expression becomes a Term, whose
 * operations run in the server's order.  One of a kind that is not known here becomes a subtree for
 * the interpreter.
 */
#include "internal.h"

#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "utils/lsyscache.h"

#include "ir_templates/values/fixed.h"

/* Looking for an equal expression takes a search, so only this many are remembered. */
#define MAX_SHARED 32

static const SpecNode *
negate(const SpecNode *node)
{
	return NODE(OP_bool_not, NULL, node);
}

static const SpecNode *
is_null(const SpecNode *node)
{
	return NODE(OP_IS_NULL, NULL, node);
}

Term
lower_constant(Lowering *lowering, Expr *expr, Datum value, bool isnull)
{
	Term result;

	if (isnull)
		return term(LEAF(OP_NULL, SPEC_DATUM), expr);
	result = term(LEAF(OP_CONSTANT, bind_datum(lowering, value)), expr);
	result.is_constant = true;
	result.constant = value;
	if (result.type == NUMERICOID)
		numeric_describe(&result);
	return result;
}

/*
 * A statement's parameters cannot change while it runs, so they are bound like literals.  Nor are
 * they copied: the server too keeps pointers to them from one row to the next.  One that
 * is missing or of the wrong type is an error only if it is reached, so the interpreter gets it.
 */
static Term
lower_statement_parameter(Lowering *lowering, Param *param)
{
	ParamListInfo list = lowering->frame.econtext->ecxt_param_list_info;
	ParamExternData workspace;
	const ParamExternData *found = NULL;

	if (list != NULL && param->paramid > 0 && param->paramid <= list->numParams)
		found = list->paramFetch != NULL ? list->paramFetch(list, param->paramid, true, &workspace)
										 : &list->params[param->paramid - 1];
	if (found == NULL || found->ptype != param->paramtype)
		return lower_interpreted(lowering, (Expr *) param);
	return lower_constant(lowering, (Expr *) param, found->value, found->isnull);
}

static Term
lower_parameter(Lowering *lowering, Param *param)
{
	const ParamExecData *values = lowering->frame.econtext->ecxt_param_exec_vals;

	if (param->paramkind == PARAM_EXTERN)
		return lower_statement_parameter(lowering, param);
	return term(LEAF(OP_parameter, bind_pointer(lowering, &values[param->paramid])),
				(Expr *) param);
}

/* If any is opaque, none can hand the row back any more. */
Term *
lower_exprs(Lowering *lowering, List *exprs)
{
	int count = list_length(exprs);
	Term *terms = lowering_allocate(sizeof(Term) * count);

	for (int i = 0; i < count; i++)
	{
		/* One placeholder serves for the rest of a long list. */
		if (i > 0 && lowering->reason != NULL && terms[i - 1].node->op == OP_NULL)
			terms[i] = terms[i - 1];
		else
			terms[i] = lower_expr(lowering, list_nth(exprs, i));
	}
	if (is_opaque(terms, count))
		guard_all(lowering, terms, count);
	return terms;
}

static Term
lower_function(Lowering *lowering, Expr *expr, Oid function, Oid collation, List *args)
{
	Term *arguments;
	Term result;

	if (list_length(args) == 1 && IsA(linitial(args), RowExpr) && call_builds_json(lowering, expr))
		lowering->for_json = linitial(args);
	arguments = lower_exprs(lowering, args);
	if (lowering->reason != NULL)
		return decline(lowering, expr, NULL);
	if (lower_inline(lowering, expr, function, collation, arguments, &result))
		return result;
	result = lower_call(lowering, expr, function, collation, arguments, list_length(args));
	numeric_describe_call(function, arguments, &result);
	return result;
}

/* Equal literals get separate bindings, so the emitter alone would not see that these are equal. */
static Term
lower_shared_function(Lowering *lowering, Expr *expr, Oid function, Oid collation, List *args)
{
	Term *result;
	ListCell *cell;

	foreach(cell, lowering->shared)
	{
		if (equal(((Term *) lfirst(cell))->expr, expr))
			return *(Term *) lfirst(cell);
	}
	result = lowering_allocate(sizeof(Term));
	*result = lower_function(lowering, expr, function, collation, args);
	/* The server evaluates each of them, and an opaque call in between may change a setting. */
	if ((result->type == NUMERICOID || (result->node->traits & SPEC_ALLOCATES)) &&
		!(result->node->traits & SPEC_READS_SETTING) && lowering->domain_value == NULL &&
		list_length(lowering->shared) < MAX_SHARED)
		lowering->shared = lappend(lowering->shared, result);
	return *result;
}

static Term
lower_logic(Lowering *lowering, BoolExpr *expr)
{
	Term *operands = lower_exprs(lowering, expr->args);
	List *nodes = NIL;

	for (int i = 0; i < list_length(expr->args); i++)
		nodes = lappend(nodes, (void *) as(lowering, operands[i], SPEC_BOOL));
	if (expr->boolop == NOT_EXPR)
		return term(negate(linitial(nodes)), (Expr *) expr);
	return term(node_of_list(expr->boolop == AND_EXPR ? OP_AND : OP_OR, NULL, nodes),
				(Expr *) expr);
}

static Term
lower_null_test(Lowering *lowering, NullTest *test)
{
	const SpecNode *node;

	if (test->argisrow)
		return lower_interpreted(lowering, (Expr *) test);
	node = is_null(lower_expr(lowering, test->arg).node);
	return term(test->nulltesttype == IS_NULL ? node : negate(node), (Expr *) test);
}

static Term
lower_boolean_test(Lowering *lowering, BooleanTest *test)
{
	const SpecNode *node = as(lowering, lower_expr(lowering, test->arg), SPEC_BOOL);
	BoolTestType type = test->booltesttype;

	if (type == IS_UNKNOWN || type == IS_NOT_UNKNOWN)
		node = is_null(node);
	else
		node =
			NODE(OP_COALESCE, NULL, node, LEAF(OP_BOOL, type == IS_FALSE || type == IS_NOT_FALSE));
	if (type == IS_NOT_TRUE || type == IS_FALSE || type == IS_NOT_UNKNOWN)
		node = negate(node);
	return term(node, (Expr *) test);
}

/* IS DISTINCT FROM and NULLIF, which both rest on an equality that must be inline. */
static Term
lower_null_aware_equality(Lowering *lowering, OpExpr *op)
{
	Term *sides = lower_exprs(lowering, op->args);
	OpExpr *comparison = (OpExpr *) make_opclause(op->opno, BOOLOID, false, linitial(op->args),
												  lsecond(op->args), InvalidOid, op->inputcollid);
	const SpecNode *left = sides[0].node;
	const SpecNode *right = sides[1].node;
	const SpecNode *node;
	Term equal;

	if (lowering->reason != NULL ||
		!lower_inline(lowering, (Expr *) comparison, op->opfuncid, op->inputcollid, sides, &equal))
		return lower_interpreted(lowering, (Expr *) op);
	if (IsA(op, DistinctExpr))
		node = NODE(OP_COALESCE, NULL, negate(equal.node),
					negate(NODE(OP_AND, NULL, is_null(left), is_null(right))));
	else
		node = NODE(OP_CASE, NULL, equal.node, LEAF(OP_NULL, left->type), left);
	sides[0].node = node;
	sides[0].expr = (Expr *) op;
	sides[0].is_constant = false;
	sides[0].factors = sides[0].jsonb = NULL;
	return IsA(op, DistinctExpr) ? term(node, (Expr *) op) : sides[0];
}

/*
 * Gives the results of a CASE or COALESCE, which are every "step"th term from the last, one type.
 * Numerics become fixed if any of them already is.
 */
static Term
lower_choice(Lowering *lowering, Expr *expr, SpecOp op, List *exprs, int step)
{
	int count = list_length(exprs);
	Term *terms = lower_exprs(lowering, exprs);
	Term result = term(NULL, expr);
	SpecType type = native_type(result.type);
	bool any_fixed = false;
	bool all_can_be = result.type == NUMERICOID && !is_opaque(terms, count);
	bool first = true;
	List *nodes = NIL;

#define IS_RESULT(i) ((i) == count - 1 || (i) % step == step - 1)
	for (int i = 0; i < count; i++)
	{
		if (!IS_RESULT(i) || terms[i].node->op == OP_NULL)
			continue;
		any_fixed |= terms[i].node->type == SPEC_FIXED;
		result.overlong |= terms[i].overlong;
		result.is_quotient |= terms[i].is_quotient;
		all_can_be &= numeric_can_be_fixed(&terms[i]);
		result.scale = first || result.scale == terms[i].scale ? terms[i].scale : FIXED_ANY_SCALE;
		result.digits = first ? terms[i].digits : Max(result.digits, terms[i].digits);
		first = false;
	}
	if (any_fixed && all_can_be)
		type = SPEC_FIXED;
	for (int i = 0; i < count; i++)
		nodes = lappend(nodes, (void *) as(lowering, terms[i], IS_RESULT(i) ? type : SPEC_BOOL));
#undef IS_RESULT
	result.node = node_of_list(op, NULL, nodes);
	return result;
}

/* Puts the tested value into the left operand of a simple CASE's comparison.  NULL if it is odd. */
static Expr *
with_case_value(Expr *operand, Expr *value)
{
	if (IsA(operand, CaseTestExpr))
		return value;
	if (IsA(operand, RelabelType))
	{
		RelabelType *copy = memcpy(palloc(sizeof(RelabelType)), operand, sizeof(RelabelType));

		copy->arg = with_case_value(copy->arg, value);
		return copy->arg != NULL ? (Expr *) copy : NULL;
	}
	if (IsA(operand, FuncExpr) && list_length(((FuncExpr *) operand)->args) == 1)
	{
		FuncExpr *copy = memcpy(palloc(sizeof(FuncExpr)), operand, sizeof(FuncExpr));

		copy->args = list_make1(with_case_value(linitial(copy->args), value));
		return linitial(copy->args) != NULL ? (Expr *) copy : NULL;
	}
	return NULL;
}

static Expr *
simple_case_condition(Expr *condition, Expr *value)
{
	OpExpr *copy;

	if (!IsA(condition, OpExpr) || list_length(((OpExpr *) condition)->args) != 2)
		return NULL;
	copy = memcpy(palloc(sizeof(OpExpr)), condition, sizeof(OpExpr));
	copy->args = list_make2(with_case_value(linitial(copy->args), value), lsecond(copy->args));
	return linitial(copy->args) != NULL ? (Expr *) copy : NULL;
}

/*
 * The conditions all get the same node for the value, which the emitter then computes once.  Under
 * guards it cannot, so a value that is dear, opaque or reads a setting is then left to the
 * interpreter.
 */
static Term
lower_simple_case(Lowering *lowering, CaseExpr *expr, List *exprs)
{
	Term value = lower_expr(lowering, expr->arg);
	Term result;

	value.expr = expr->arg;
	lowering->known = lcons(&value, lowering->known);
	result = lower_choice(lowering, (Expr *) expr, OP_CASE, exprs, 2);
	lowering->known = list_delete_first(lowering->known);
	if (is_opaque(&result, 1) && (value.node->traits & (SPEC_ALLOCATES | SPEC_READS_SETTING)))
		return lower_interpreted(lowering, (Expr *) expr);
	return result;
}

/* A simple CASE becomes a searched one. */
static Term
lower_case(Lowering *lowering, CaseExpr *expr)
{
	List *exprs = NIL;
	ListCell *cell;

	if (list_length(expr->args) > SPEC_MAX_NODES / 2)
		return decline(lowering, (Expr *) expr, TOO_LARGE);
	foreach(cell, expr->args)
	{
		CaseWhen *when = lfirst(cell);
		Expr *condition =
			expr->arg != NULL ? simple_case_condition(when->expr, expr->arg) : when->expr;

		if (condition == NULL)
			return lower_interpreted(lowering, (Expr *) expr);
		exprs = lappend(lappend(exprs, condition), when->result);
	}
	exprs = lappend(exprs, expr->defresult);
	if (expr->arg != NULL)
		return lower_simple_case(lowering, expr, exprs);
	return lower_choice(lowering, (Expr *) expr, OP_CASE, exprs, 2);
}

/* A domain's values have the scale of its base type. */
static Term
lower_relabel(Lowering *lowering, RelabelType *relabel)
{
	Term value = lower_expr(lowering, relabel->arg);
	RelabelType as_declared = *relabel;
	Term result;

	if (value.type == relabel->resulttype)
		return value;
	if (value.is_constant)
		return lower_constant(lowering, (Expr *) relabel, value.constant, false);
	if (value.node->type == SPEC_SLICE &&
		(relabel->resulttype == TEXTOID || relabel->resulttype == VARCHAROID))
		return term(value.node, (Expr *) relabel);
	if (relabel->resulttype == NUMERICOID && relabel->resulttypmod < 0 && type_exists(value.type))
		(void) getBaseTypeAndTypmod(value.type, &as_declared.resulttypmod);
	result = term(as(lowering, value, SPEC_DATUM), (Expr *) &as_declared);
	result.expr = (Expr *) relabel;
	return result;
}

/* What is checked may be of another type with the same bits, such as an int4 for an oid. */
static Term
lower_domain_value(Lowering *lowering, Expr *expr)
{
	Term value = *lowering->domain_value;

	return value.type == exprType((Node *) expr) ? value
												 : term(as(lowering, value, SPEC_DATUM), expr);
}

/* A window's node is in no pipeline, so only its own expressions can come here. */
static Term
lower_window_result(Lowering *lowering, Expr *expr)
{
	const WindowAggState *window = (const WindowAggState *) lowering->node;
	ListCell *cell;

	foreach(cell, IsA(window, WindowAggState) ? window->funcs : NIL)
	{
		const WindowFuncExprState *function = lfirst(cell);

		if ((Expr *) function->wfunc == expr)
			return term(LEAF(OP_aggregate_result, function->wfuncno), expr);
	}
	return lower_interpreted(lowering, expr);
}

static Term
lower_by_kind(Lowering *lowering, Expr *expr)
{
	FuncExpr *call = (FuncExpr *) expr;
	OpExpr *op = (OpExpr *) expr;

	switch (nodeTag(expr))
	{
		case T_Var:
			return lower_column(lowering, (Var *) expr);
		case T_Const:
			return lower_constant(lowering, expr, ((Const *) expr)->constvalue,
								  ((Const *) expr)->constisnull);
		case T_Param:
			return lower_parameter(lowering, (Param *) expr);
		case T_Aggref:
			if (lowering->scope != NULL)
				return lower_result(lowering, lowering->scope[SLOT_INNER], (Aggref *) expr);
			return term(LEAF(OP_aggregate_result, ((Aggref *) expr)->aggno), expr);
		case T_WindowFunc:
			return lower_window_result(lowering, expr);
		case T_FuncExpr:
			return lower_shared_function(lowering, expr, call->funcid, call->inputcollid,
										 call->args);
		case T_OpExpr:
			return lower_shared_function(lowering, expr, op->opfuncid, op->inputcollid, op->args);
		case T_DistinctExpr:
		case T_NullIfExpr:
			return lower_null_aware_equality(lowering, op);
		case T_ScalarArrayOpExpr:
			return lower_list(lowering, (ScalarArrayOpExpr *) expr);
		case T_BoolExpr:
			return lower_logic(lowering, (BoolExpr *) expr);
		case T_NullTest:
			return lower_null_test(lowering, (NullTest *) expr);
		case T_BooleanTest:
			return lower_boolean_test(lowering, (BooleanTest *) expr);
		case T_CaseExpr:
			return lower_case(lowering, (CaseExpr *) expr);
		case T_CoalesceExpr:
			return lower_choice(lowering, expr, OP_COALESCE, ((CoalesceExpr *) expr)->args, 1);
		case T_CoerceViaIO:
			if (!type_exists(exprType((Node *) ((CoerceViaIO *) expr)->arg)))
				return decline(lowering, expr, TYPE_IS_GONE);
			return lower_text_cast(lowering, (CoerceViaIO *) expr);
		case T_RowExpr:
			return lower_loose_record(lowering, (RowExpr *) expr);
		case T_MinMaxExpr:
			return lower_extreme(lowering, (MinMaxExpr *) expr);
		case T_RowCompareExpr:
			return lower_row_comparison(lowering, (RowCompareExpr *) expr);
		case T_CoerceToDomain:
			return lower_domain_check(lowering, (CoerceToDomain *) expr);
		case T_CoerceToDomainValue:
			return lower_domain_value(lowering, expr);
		case T_SubPlan:
			return lower_subplan(lowering, (SubPlan *) expr);
		case T_RelabelType:
			return lower_relabel(lowering, (RelabelType *) expr);
		default:
			return lower_interpreted(lowering, expr);
	}
}

Term
lower_expr(Lowering *lowering, Expr *expr)
{
	Term result;
	ListCell *cell;

	foreach(cell, lowering->known)
	{
		if (((Term *) lfirst(cell))->expr == expr)
			return *(Term *) lfirst(cell);
	}
	/*
	 * A level of the tree can take several of the spec.  The stack must not fail where stock's
	 * held.
	 */
	if (lowering->reason != NULL || ++lowering->visited > SPEC_MAX_NODES ||
		lowering->depth >= SPEC_MAX_DEPTH || stack_is_too_deep())
		return decline(lowering, expr, TOO_LARGE);
	if (!type_exists(exprType((Node *) expr)))
		return decline(lowering, expr, TYPE_IS_GONE);
	lowering->depth++;
	result = lower_by_kind(lowering, expr);
	lowering->depth--;
	return result;
}

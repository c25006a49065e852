/*
 * Expressions that are lowered as others which mean the same: GREATEST and LEAST, comparisons of
 * rows, and the checks of domains.  The new form reads some operands twice, so none of them may be
 * opaque.
 */
#include "internal.h"

#include "access/stratnum.h"
#include "nodes/makefuncs.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

/* Each further argument doubles the size of the spec. */
#define MOST_EXTREMES 5

static Expr *
make_comparison(Oid operator, Expr * left, Expr *right, Oid collation)
{
	OpExpr *comparison =
		(OpExpr *) make_opclause(operator, BOOLOID, false, left, right, InvalidOid, collation);

	comparison->opfuncid = get_opcode(operator);
	return (Expr *) comparison;
}

static Expr *
make_choice(Expr *condition, Expr *then, Expr *otherwise)
{
	CaseWhen *when = makeNode(CaseWhen);
	CaseExpr *choice = makeNode(CaseExpr);

	when->expr = condition;
	when->result = then;
	choice->casetype = exprType((Node *) otherwise);
	choice->casecollid = exprCollation((Node *) otherwise);
	choice->args = list_make1(when);
	choice->defresult = otherwise;
	return (Expr *) choice;
}

/* Wherever the new form has this very expression, it is to use the same node. */
static bool
make_known(Lowering *lowering, Expr *expr)
{
	Term *value = lowering_allocate(sizeof(Term));

	*value = lower_expr(lowering, expr);
	value->expr = expr;
	lowering->known = lcons(value, list_copy(lowering->known));
	return !is_opaque(value, 1) && value->node->size <= SPEC_MAX_NODES;
}

static Term
lower_instead(Lowering *lowering, Expr *original, Expr *rewritten, List *known)
{
	Term result = rewritten != NULL ? lower_expr(lowering, rewritten) : (Term) {0};

	lowering->known = known;
	if (rewritten == NULL || is_opaque(&result, 1))
		return lower_interpreted(lowering, original);
	result.expr = original;
	return result;
}

/* Of equal values, the first is kept. */
Term
lower_extreme(Lowering *lowering, MinMaxExpr *expr)
{
	const TypeCacheEntry *type =
		lookup_type_cache(expr->minmaxtype, TYPECACHE_LT_OPR | TYPECACHE_GT_OPR);
	Oid loses = expr->op == IS_GREATEST ? type->lt_opr : type->gt_opr;
	List *known = lowering->known;
	Expr *best = linitial(expr->args);

	if (!OidIsValid(sql_type(expr->minmaxtype)->oid) || !OidIsValid(loses) ||
		list_length(expr->args) > MOST_EXTREMES ||
		(type_is_collatable(expr->minmaxtype) && !OidIsValid(expr->inputcollid)))
		return lower_interpreted(lowering, (Expr *) expr);
	for (int i = 1; best != NULL && i < list_length(expr->args); i++)
	{
		Expr *next = list_nth(expr->args, i);
		CoalesceExpr *either = makeNode(CoalesceExpr);

		either->coalescetype = expr->minmaxtype;
		either->coalescecollid = expr->minmaxcollid;
		either->args = list_make2(best, next);
		best = make_known(lowering, best) && make_known(lowering, next)
				   ? make_choice(make_comparison(loses, best, next, expr->inputcollid), next,
								 (Expr *) either)
				   : NULL;
	}
	return lower_instead(lowering, (Expr *) expr, best, known);
}

/* The first pair that is not equal decides, and later ones are not evaluated. */
Term
lower_row_comparison(Lowering *lowering, RowCompareExpr *expr)
{
	List *known = lowering->known;
	Expr *rest = NULL;

	for (int i = list_length(expr->opnos) - 1; i >= 0; i--)
	{
		Expr *left = list_nth(expr->largs, i);
		Expr *right = list_nth(expr->rargs, i);
		Oid operator= list_nth_oid(expr->opnos, i);
		Oid family = list_nth_oid(expr->opfamilies, i);
		Oid collation = list_nth_oid(expr->inputcollids, i);
		Expr *decides;
		Oid types[2];
		Oid equal;

		if (!is_built_in(operator) || !is_built_in(family) || !make_known(lowering, left) ||
			!make_known(lowering, right))
			return lower_instead(lowering, (Expr *) expr, NULL, known);
		op_input_types(operator, & types[0], &types[1]);
		equal = get_opfamily_member(family, types[0], types[1], BTEqualStrategyNumber);
		if (!OidIsValid(equal) || (type_is_collatable(types[0]) && !OidIsValid(collation)))
			return lower_instead(lowering, (Expr *) expr, NULL, known);
		decides = make_comparison(operator, left, right, collation);
		rest = rest != NULL
				   ? make_choice(make_comparison(equal, left, right, collation), rest, decides)
				   : decides;
	}
	return lower_instead(lowering, (Expr *) expr, rest, known);
}

/*
 * The constraints that the server took when the query started.  False if they have changed since.
 */
static bool
find_constraints(const Lowering *lowering, Oid domain, List **constraints)
{
	DomainConstraintRef *reference = palloc(sizeof(DomainConstraintRef));
	List *found = NIL;
	ListCell *cell;

	InitDomainConstraintRef(domain, reference, CurrentMemoryContext, false);
	*constraints = reference->constraints;
	foreach(cell, lowering->originals)
	{
		for (int step = 0; step < ((ExprState *) lfirst(cell))->steps_len; step++)
		{
			const char *name = step_constraint_name(lfirst(cell), step, domain);

			if (name != NULL)
				found = list_append_unique_ptr(found, (void *) name);
		}
	}
	foreach(cell, *constraints)
	{
		if (!list_member_ptr(found, ((DomainConstraintState *) lfirst(cell))->name))
			return false;
	}
	return list_length(found) == list_length(*constraints);
}

/* A value that fails a check is handed back, for the server to say which. */
Term
lower_domain_check(Lowering *lowering, CoerceToDomain *expr)
{
	Term *outer = lowering->domain_value;
	Term value = lower_expr(lowering, expr->arg);
	const SpecNode *datum = as(lowering, value, SPEC_DATUM);
	List *branches = NIL;
	List *constraints;
	Term result;
	ListCell *cell;

	if (lowering->reason != NULL || !find_constraints(lowering, expr->resulttype, &constraints))
		return lower_interpreted(lowering, (Expr *) expr);
	lowering->domain_value = &value;
	foreach(cell, constraints)
	{
		const DomainConstraintState *constraint = lfirst(cell);
		const SpecNode *fails = NODE(OP_IS_NULL, NULL, value.node);

		if (constraint->constrainttype == DOM_CONSTRAINT_CHECK)
			fails = NODE(OP_bool_not, NULL,
						 as(lowering, lower_expr(lowering, constraint->check_expr), SPEC_BOOL));
		branches = lappend(lappend(branches, (void *) fails), LEAF(OP_hand_back, 0));
	}
	lowering->domain_value = outer;
	result = term(node_of_list(OP_CASE, NULL, lappend(branches, (void *) datum)), (Expr *) expr);
	if (constraints == NIL)
		result.node = datum;
	return is_opaque(&result, 1) ? lower_interpreted(lowering, (Expr *) expr) : result;
}

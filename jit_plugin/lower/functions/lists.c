/*
 * IN and NOT IN.  A constant array becomes an InList, which operators/list.h describes, and a short
 * list of columns or parameters becomes a chain of comparisons.
 */
#include "jit_plugin/lower/internal.h"

#include "lib/ilist.h"
#include "nodes/makefuncs.h"
#include "port/pg_bitutils.h"
#include "utils/array.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "ir_templates/operators/list.h"

/*
 * Up to so many constants, comparing with each is quicker than a hash.  Strings cost more to
 * compare than integers do.
 */
#define MAX_SHORT_INTS 8
#define MAX_SHORT_BYTES 4

/*
 * ARRAY[$1, $2, ...] up to this long becomes a chain of comparisons.  Each adds to the spec, and so
 * to the time that it takes to compile.
 */
#define MAX_CHAIN 32

/* Building a table costs about as much as searching its whole array this many times. */
#define SEARCHES_BEFORE_BUILDING 32

/* Partitions share a list's table.  The search for one to share looks at only this many. */
#define RECENT_LISTS 32

typedef struct SharedList
{
	InList list;
	dlist_node link;
	MemoryContextCallback on_reset;
} SharedList;

/* Of every running query, the newest first. */
static dlist_head shared_lists = DLIST_STATIC_INIT(shared_lists);

/* How many elements it has, NULLs included.  A toasted array is not read: it has some, or more. */
static int
count_elements(Datum datum)
{
	AnyArrayType *array;

	if (VARATT_IS_EXTERNAL_NON_EXPANDED(DatumGetPointer(datum)) ||
		VARATT_IS_COMPRESSED(DatumGetPointer(datum)))
		return INT_MAX;
	array = VARATT_IS_EXTERNAL_EXPANDED(DatumGetPointer(datum))
				? DatumGetAnyArrayP(datum)
				: (AnyArrayType *) DatumGetArrayTypeP(datum);
	return ArrayGetNItems(AARR_NDIM(array), AARR_DIMS(array));
}

static SpecOp
membership_template(const SqlType *type)
{
	if (type->equality == EQUAL_NUMERIC)
		return OP_packed_in_list;
	if (type->equality == EQUAL_INT)
		return OP_int_in_list;
	return type->equality == EQUAL_FLOAT ? OP_float_in_list : OP_bytes_in_list;
}

static void
forget_list(void *argument)
{
	dlist_delete(&((SharedList *) argument)->link);
}

/* Each partition's scan has its own copy of an expression, but they all point to one array. */
static InList *
shared_list(Datum array, const SqlType *type)
{
	SharedList *shared;
	dlist_iter iter;
	int tried = 0;

	dlist_foreach(iter, &shared_lists)
	{
		shared = dlist_container(SharedList, link, iter.cur);
		if (shared->list.array == array && shared->list.type == type &&
			shared->list.memory == CurrentMemoryContext)
			return &shared->list;
		if (++tried == RECENT_LISTS)
			break;
	}
	shared = palloc(sizeof(SharedList));
	shared->list = (InList) {.array = array, .type = type, .memory = CurrentMemoryContext};
	shared->on_reset = (MemoryContextCallback) {.func = forget_list, .arg = shared};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, &shared->on_reset);
	dlist_push_head(&shared_lists, &shared->link);
	return &shared->list;
}

const SpecNode *
lower_membership(Lowering *lowering, InList *list, Term value)
{
	SpecOp op = membership_template(list->type);

	return NODE(op,
				IMMEDIATES(bind_pointer(lowering, list), list->size,
						   equality_bytes_kind(list->type->equality)),
				as(lowering, value, spec_ops[op].operands[0]));
}

static const SpecNode *
membership(Lowering *lowering, const ScalarArrayOpExpr *expr, const Term *operands,
		   const SqlType *type, int count)
{
	SpecOp op = membership_template(type);
	int most_short = op == OP_bytes_in_list ? MAX_SHORT_BYTES : MAX_SHORT_INTS;
	InList *list = shared_list(operands[1].constant, type);
	const SpecNode *node;

	/* Where the server hashes, it builds its own table for the first row. */
	list->searches = OidIsValid(expr->hashfuncid) ? 0 : SEARCHES_BEFORE_BUILDING;
	if (list->table.entries == NULL && op != OP_packed_in_list && count <= most_short)
	{
		list->size = (int) pg_nextpower2_32(Max(count, 2));
		list_build(list);
	}
	node = lower_membership(lowering, list, operands[0]);
	return list->size != LIST_HASHED && list->has_null
			   ? NODE(OP_OR, NULL, node, LEAF(OP_NULL, SPEC_BOOL))
			   : node;
}

/* Is it "=", or else "<>", of a type that has a template for membership? */
bool
tests_equality(Oid function, Oid collation, bool equal)
{
	bool negated = function == F_NUMERIC_NE;

	if (negated || function == F_NUMERIC_EQ)
		return settings.enable_numeric && negated != equal;
	return is_equality(function, collation, &negated) && negated != equal;
}

/* NULL if the array is not a constant, or is empty: that has an answer even for a NULL. */
static const SpecNode *
lower_constant_list(Lowering *lowering, const ScalarArrayOpExpr *expr, const Term *operands)
{
	const SqlType *type = sql_type(get_element_type(operands[1].type));
	int count;

	if (!operands[1].is_constant || type->equality == EQUAL_CALL ||
		!tests_equality(expr->opfuncid, expr->inputcollid, expr->useOr) ||
		(count = count_elements(operands[1].constant)) == 0)
		return NULL;
	return membership(lowering, expr, operands, type, count);
}

/* The server evaluates every element first, so each must be one whose evaluation has no effect. */
static Term
lower_chain(Lowering *lowering, ScalarArrayOpExpr *expr, Term value, const ArrayExpr *array)
{
	List *comparisons = NIL;
	ListCell *cell;

	if (array->multidims || array->elements == NIL || list_length(array->elements) > MAX_CHAIN ||
		is_opaque(&value, 1))
		return lower_interpreted(lowering, (Expr *) expr);
	foreach(cell, array->elements)
	{
		Term sides[] = {value, lower_expr(lowering, lfirst(cell))};
		Expr *comparison = make_opclause(expr->opno, BOOLOID, false, value.expr, lfirst(cell),
										 InvalidOid, expr->inputcollid);
		Term result;

		if (lowering->reason != NULL || sides[1].node->traits != 0 ||
			!lower_inline(lowering, comparison, expr->opfuncid, expr->inputcollid, sides, &result))
			return lower_interpreted(lowering, (Expr *) expr);
		comparisons = lappend(comparisons, (void *) result.node);
	}
	return term(node_of_list(expr->useOr ? OP_OR : OP_AND, NULL, comparisons), (Expr *) expr);
}

Term
lower_list(Lowering *lowering, ScalarArrayOpExpr *expr)
{
	Node *array = lsecond(expr->args);
	const SpecNode *node = NULL;

	while (IsA(array, RelabelType))
		array = (Node *) ((RelabelType *) array)->arg;
	if (IsA(array, ArrayExpr))
		return lower_chain(lowering, expr, lower_expr(lowering, linitial(expr->args)),
						   (ArrayExpr *) array);
	if (IsA(array, Const) || IsA(array, Param) || IsA(array, Var))
	{
		const Term *operands = lower_exprs(lowering, expr->args);

		if (lowering->reason == NULL)
			node = (operands[1].is_constant ? lower_constant_list
											: lower_array_search)(lowering, expr, operands);
	}
	if (node == NULL)
		return lower_interpreted(lowering, (Expr *) expr);
	return term(expr->useOr ? node : NODE(OP_bool_not, NULL, node), (Expr *) expr);
}

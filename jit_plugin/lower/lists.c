/* IN and NOT IN. */
#include "internal.h"

#include "nodes/makefuncs.h"
#include "port/pg_bitutils.h"
#include "utils/array.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "ir_templates/floating.h"
#include "ir_templates/list.h"
#include "ir_templates/packed.h"

#define MAX_SHORT_INTS 8
#define MAX_SHORT_BYTES 4

/* ARRAY[$1, $2, ...] up to this long becomes a chain of comparisons. */
#define MAX_CHAIN 32

typedef struct Members
{
	Oid type;
	Datum *values; /* those that are not NULL */
	int count;
	bool has_null;
} Members;

static Members
array_members(Datum datum)
{
	ArrayType *array = DatumGetArrayTypeP(datum);
	Members members = {.type = ARR_ELEMTYPE(array)};
	bool *nulls;
	int total;
	int16 length;
	bool byval;
	char align;

	get_typlenbyvalalign(members.type, &length, &byval, &align);
	deconstruct_array(array, members.type, length, byval, align, &members.values, &nulls, &total);
	for (int i = 0; i < total; i++)
	{
		if (nulls[i])
			members.has_null = true;
		else
			members.values[members.count++] = members.values[i];
	}
	return members;
}

/* Returns the list's size class, and the number of positions to allocate. */
static int
size_class(int count, int most_short, uint32 *positions)
{
	*positions = pg_nextpower2_32(count <= most_short ? Max(count, 2) : 4 * count);
	return count <= most_short ? (int) *positions : LIST_HASHED;
}

static int64
int_member(const Members *members, int index)
{
	Datum value = members->values[index];

	if (native_type(members->type) == SPEC_FLOAT)
		return float_key(float_from_datum(value, precision_of(members->type)));
	return int_from_datum_of(value, members->type);
}

/* False if a member is the value that marks free positions. */
static bool
fill_int_table(IntList *list, const Members *members)
{
	for (uint64 i = 0; i <= list->mask; i++)
		list->items[i] = list->empty;
	for (int i = 0; i < members->count; i++)
	{
		int64 value = int_member(members, i);

		if (value == list->empty)
			return false;
		list->items[int_list_position(list, value)] = value;
	}
	return true;
}

static const SpecNode *
int_membership(Lowering *lowering, Term value, const Members *members)
{
	bool is_float = native_type(members->type) == SPEC_FLOAT;
	uint32 positions;
	int size = size_class(members->count, MAX_SHORT_INTS, &positions);
	IntList *list = palloc(offsetof(IntList, items) + positions * sizeof(int64));

	list->shift = 64 - pg_ceil_log2_32(positions);
	list->mask = positions - 1;
	list->empty = (int64) HASH_MULTIPLIER;
	for (int i = 0; i < size; i++)
		list->items[i] = int_member(members, Min(i, members->count - 1));
	while (size == LIST_HASHED && !fill_int_table(list, members))
		list->empty++;
	return NODE(is_float ? OP_float_in_list : OP_int_in_list,
				IMMEDIATES(bind_pointer(lowering, list), size),
				as(lowering, value, is_float ? SPEC_FLOAT : SPEC_INT));
}

static const SpecNode *
bytes_membership(Lowering *lowering, Term value, const Members *members, BytesKind kind)
{
	uint32 positions;
	int size = size_class(members->count, MAX_SHORT_BYTES, &positions);
	BytesList *list = palloc0(offsetof(BytesList, items) + positions * sizeof(Bytes));

	list->shift = 64 - pg_ceil_log2_32(positions);
	list->mask = positions - 1;
	for (int i = 0; i < Max(size, members->count); i++)
	{
		Bytes member = bytes_of(members->values[Min(i, members->count - 1)], kind);

		list->items[size == LIST_HASHED ? bytes_list_position(list, member) : i] = member;
	}
	return NODE(OP_bytes_in_list, IMMEDIATES(bind_pointer(lowering, list), size, kind), value.node);
}

static int
compare_packed(const void *a, const void *b)
{
	return packed_order(*(const Datum *) a, *(const Datum *) b);
}

static const SpecNode *
numeric_membership(Lowering *lowering, Term value, const Members *members)
{
	PackedList *list = palloc(offsetof(PackedList, items) + members->count * sizeof(Datum));

	list->count = members->count;
	memcpy(list->items, members->values, members->count * sizeof(Datum));
	qsort(list->items, list->count, sizeof(Datum), compare_packed);
	return NODE(OP_packed_in_list, IMMEDIATES(bind_pointer(lowering, list)),
				as(lowering, value, SPEC_DATUM));
}

static const SpecNode *
membership(Lowering *lowering, Oid function, Term value, const Members *members)
{
	if (members->type == NUMERICOID)
		return numeric_membership(lowering, value, members);
	if (native_type(members->type) != SPEC_DATUM)
		return int_membership(lowering, value, members);
	if (function == F_BPCHAREQ || function == F_BPCHARNE)
		return bytes_membership(lowering, value, members, BYTES_BPCHAR);
	return bytes_membership(lowering, value, members,
							members->type == UUIDOID ? BYTES_UUID : BYTES_TEXT);
}

/* "= ANY" or "<> ALL" of a type that has a template. */
static bool
tests_membership(const ScalarArrayOpExpr *expr)
{
	bool negated = expr->opfuncid == F_NUMERIC_NE;

	if (negated || expr->opfuncid == F_NUMERIC_EQ)
		return settings.enable_numeric && negated != expr->useOr;
	return is_equality(expr->opfuncid, expr->inputcollid, &negated) && negated != expr->useOr;
}

/* NULL if the array is not a constant, is empty, or is too large to index. */
static const SpecNode *
lower_constant_list(Lowering *lowering, ScalarArrayOpExpr *expr, const Term *operands)
{
	Members members;
	const SpecNode *node;

	if (!operands[1].is_constant || !tests_membership(expr))
		return NULL;
	members = array_members(operands[1].constant);
	if (members.count == 0 || members.count > MaxAllocSize / (16 * sizeof(Bytes)))
		return NULL;
	node = membership(lowering, expr->opfuncid, operands[0], &members);
	if (members.has_null)
		node = NODE(OP_OR, NULL, node, LEAF(OP_NULL, SPEC_BOOL));
	return expr->useOr ? node : NODE(OP_bool_not, NULL, node);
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
	if (IsA(array, Const) || IsA(array, Param))
	{
		const Term *operands = lower_exprs(lowering, expr->args);

		if (lowering->reason == NULL)
			node = lower_constant_list(lowering, expr, operands);
	}
	return node != NULL ? term(node, (Expr *) expr) : lower_interpreted(lowering, (Expr *) expr);
}

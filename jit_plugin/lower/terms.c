/*
 * Bindings, terms, and converting between the ways in which a kernel holds a value.  A Term is an
 * expression in the making.  It stays in whichever form its template gave it until a use asks for
 * another, so a chain of arithmetic makes no datums.
 */
#include "internal.h"

#include "port/pg_bitutils.h"
#include "ir_templates/values/integer.h"
#include "ir_templates/values/slice.h"

MemoryContext
lowering_scratch(void)
{
	static MemoryContext scratch;

	if (scratch == NULL)
		scratch =
			AllocSetContextCreate(TopMemoryContext, "specjit lowering", ALLOCSET_DEFAULT_SIZES);
	return scratch;
}

/* For what no kernel reads: specs and terms. */
void *
lowering_allocate(size_t size)
{
	return MemoryContextAlloc(lowering_scratch(), size);
}

const SpecNode *
node_of_list(SpecOp op, const int32 *immediates, List *children)
{
	StaticAssertStmt(sizeof(ListCell) == sizeof(SpecNode *), "a list's cells are not an array");
	return spec_node(lowering_allocate, op, immediates,
					 (const SpecNode *const *) list_head(children), list_length(children));
}

List *
target_exprs(const List *targets)
{
	List *exprs = NIL;
	ListCell *cell;

	foreach(cell, targets)
		exprs = lappend(exprs, lfirst_node(TargetEntry, cell)->expr);
	return exprs;
}

int
bind_datum(Lowering *lowering, Datum value)
{
	int count = lowering->nbindings;

	if (count == 0)
		lowering->bindings = palloc(8 * sizeof(Datum));
	else if (count >= 8 && pg_nextpower2_32(count) == count)
		lowering->bindings = repalloc(lowering->bindings, sizeof(Datum) * 2 * count);
	lowering->bindings[count] = value;
	return lowering->nbindings++;
}

int
bind_pointer(Lowering *lowering, const void *value)
{
	return bind_datum(lowering, PointerGetDatum(value));
}

Term
term(const SpecNode *node, Expr *expr)
{
	Term result = {.node = node, .expr = expr, .type = exprType((Node *) expr)};

	if (result.type == NUMERICOID)
		numeric_describe(&result);
	return result;
}

Term
decline(Lowering *lowering, Expr *expr, const char *reason)
{
	if (lowering->reason == NULL)
		lowering->reason = reason;
	return term(LEAF(OP_NULL, SPEC_DATUM), expr);
}

bool
is_opaque(const Term *terms, int count)
{
	for (int i = 0; i < count; i++)
	{
		if (terms[i].node->traits & SPEC_OPAQUE)
			return true;
	}
	return false;
}

/* Could nobody tell if the second were evaluated first? */
bool
can_be_swapped(const Term *sides)
{
	const int effects = SPEC_FALLIBLE | SPEC_RAISES | SPEC_READS_SETTING;

	return !(sides[0].node->traits & effects) || !(sides[1].node->traits & effects);
}

SpecType
native_type(Oid type)
{
	return sql_type(type)->native;
}

Width
width_of(Oid type)
{
	return type_width(sql_type(type));
}

Precision
precision_of(Oid type)
{
	return type_precision(sql_type(type));
}

static const SpecNode *
to_datum(Term value)
{
	switch (value.node->type)
	{
		case SPEC_BOOL:
			return NODE(OP_bool_datum, NULL, value.node);
		case SPEC_INT:
			return NODE(OP_int_datum, NULL, value.node);
		case SPEC_FLOAT:
			return NODE(OP_float_datum, IMMEDIATES(precision_of(value.type)), value.node);
		case SPEC_SLICE:
			return NODE(value.type == JSONBOID ? OP_jsonb_datum : OP_slice_datum, NULL, value.node);
		default:
			return NODE(OP_fixed_pack, NULL, value.node);
	}
}

/* Only the conversion to SPEC_FIXED can fail. */
const SpecNode *
as(Lowering *lowering, Term value, SpecType type)
{
	const SpecNode *node = value.node;
	const SqlType *sql;

	if (node->type == type)
		return node;
	if (node->op == OP_NULL)
		return LEAF(OP_NULL, type);
	if (type == SPEC_DATUM)
		return to_datum(value);
	if (type == SPEC_SLICE)
		return value.type == JSONBOID ? NODE(OP_jsonb_root, NULL, node)
									  : NODE(OP_as_slice, IMMEDIATES(false), node);
	if (type == SPEC_FIXED)
		return numeric_as_fixed(lowering, value);
	if (type == SPEC_BOOL && node->type == SPEC_DATUM)
		return NODE(OP_as_bool, NULL, node);
	if (type == SPEC_INT && node->type == SPEC_BOOL)
		return NODE(OP_bool_to_int, NULL, node);
	sql = sql_type(value.type);
	if (type == SPEC_INT && sql->native == SPEC_BOOL)
		return NODE(OP_bool_to_int, NULL, NODE(OP_as_bool, NULL, node));
	if (node->type != SPEC_DATUM || type != sql->native)
	{
		decline(lowering, value.expr, "an argument is not of its function's type");
		return LEAF(OP_NULL, type);
	}
	if (type == SPEC_FLOAT)
		return NODE(OP_as_float, IMMEDIATES(type_precision(sql)), node);
	if (sql->traits & TYPE_UNSIGNED)
		return NODE(OP_as_oid, NULL, node);
	return NODE(OP_as_int, IMMEDIATES(type_width(sql)), node);
}

const SpecNode *
as_lazy_slice(Lowering *lowering, Term value)
{
	if (value.node->type != SPEC_DATUM || value.node->op == OP_NULL)
		return as(lowering, value, SPEC_SLICE);
	return NODE(OP_as_slice, IMMEDIATES(true), value.node);
}

const SpecNode *
int_literal(Lowering *lowering, int64 value)
{
	return NODE(OP_as_int, IMMEDIATES(WIDTH_INT8),
				LEAF(OP_CONSTANT, bind_datum(lowering, Int64GetDatum(value))));
}

const SpecNode *
text_literal(Lowering *lowering, Bytes bytes)
{
	return NODE(OP_as_slice, IMMEDIATES(false),
				LEAF(OP_CONSTANT, bind_datum(lowering, specjit_text_datum(bytes))));
}

bool
constant_bytes(const Term *value, Bytes *bytes)
{
	return value->is_constant && bytes_in_place(value->constant, bytes);
}

/*
 * Casts to text, by the encoders that COPY uses, and casts from it.  A cast from
 * text is inline only for the plain spellings of numbers and bools, and hands back any other.
 */
#include "internal.h"

#include "ir_templates/runtime/output.h"
#include "ir_templates/values/fixed.h"

/*
 * NULL if the type has no encoder.  A json is stored as text is, and a jsonb's function is
 * harmless.
 */
static Column *
encoded_column(Oid type)
{
	Column *column = palloc0(sizeof(Column));

	if (!settings.enable_copy || !type_exists(type))
		return NULL;
	column_init(column, type, false);
	if (type == JSONOID)
		column->encoder = ENCODE_TEXT;
	return column->encoder != ENCODE_SERVER || type == JSONBOID ? column : NULL;
}

const SpecNode *
lower_output(Lowering *lowering, Term value)
{
	const Column *column = encoded_column(value.type);

	if (column == NULL)
		return NULL;
	return NODE(OP_cast_to_text, IMMEDIATES(bind_pointer(lowering, column), column->encoder),
				as(lowering, value, SPEC_DATUM));
}

static bool
is_text(Oid type)
{
	return type == TEXTOID || type == VARCHAROID;
}

static bool
can_be_read(Oid type)
{
	if (type == BOOLOID)
		return true;
	return settings.enable_numeric && (type == NUMERICOID || type == INT2OID || type == INT4OID ||
									   type == INT8OID || type == FLOAT4OID || type == FLOAT8OID);
}

/* The text of a number in a jsonb is never made. */
static const SpecNode *
lower_input(Lowering *lowering, Term text, Oid type)
{
	int scale = native_type(type) == SPEC_INT ? 0 : FIXED_ANY_SCALE;
	const SpecNode *number;

	if (type == BOOLOID)
		return NODE(OP_slice_to_bool, NULL, as(lowering, text, SPEC_SLICE));
	if (text.jsonb != NULL)
		number = NODE(OP_jsonb_number, IMMEDIATES(scale, true), text.jsonb->node);
	else
		number = NODE(OP_slice_to_fixed, IMMEDIATES(scale), as(lowering, text, SPEC_SLICE));
	if (type == NUMERICOID)
		return number;
	return scale == 0 ? NODE(OP_fixed_to_int, IMMEDIATES(width_of(type)), number)
					  : NODE(OP_fixed_to_float, IMMEDIATES(precision_of(type)), number);
}

Term
lower_text_cast(Lowering *lowering, CoerceViaIO *expr)
{
	Oid type = exprType((Node *) expr->arg);
	Term result;

	if (is_text(type) && can_be_read(expr->resulttype))
	{
		result = term(lower_input(lowering, lower_expr(lowering, expr->arg), expr->resulttype),
					  (Expr *) expr);
		if (!is_opaque(&result, 1))
			return result;
	}
	else if (is_text(expr->resulttype) && encoded_column(type) != NULL)
	{
		result = term(lower_output(lowering, lower_expr(lowering, expr->arg)), (Expr *) expr);
		if (result.node != NULL)
			return result;
	}
	return lower_interpreted(lowering, (Expr *) expr);
}

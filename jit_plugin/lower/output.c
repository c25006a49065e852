/* Casts to text, by the encoders that COPY uses. */
#include "internal.h"

#include "ir_templates/runtime/output.h"

Term
lower_text_cast(Lowering *lowering, CoerceViaIO *expr)
{
	Oid type = exprType((Node *) expr->arg);
	Column *column = palloc0(sizeof(Column));
	Term value;

	column->encoder = ENCODE_SERVER;
	if (settings.enable_copy && (expr->resulttype == TEXTOID || expr->resulttype == VARCHAROID))
		column_init(column, type, false);
	if (column->encoder == ENCODE_SERVER)
		return lower_interpreted(lowering, (Expr *) expr);
	value = lower_expr(lowering, expr->arg);
	return term(NODE(OP_cast_to_text, IMMEDIATES(bind_pointer(lowering, column), column->encoder),
					 as(lowering, value, SPEC_DATUM)),
				(Expr *) expr);
}

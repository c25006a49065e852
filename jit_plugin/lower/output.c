/* COPY's fields, and casts to text. */
#include "internal.h"

#include "nodes/makefuncs.h"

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

List *
lower_fields(Lowering *lowering, const List *attnos, Column *columns, bool binary)
{
	List *statements = NIL;

	for (int i = 0; i < list_length(attnos); i++)
	{
		Var *var =
			makeVar(OUTER_VAR, (AttrNumber) list_nth_int(attnos, i), ANYOID, -1, InvalidOid, 0);
		bool escaped = !binary && column_needs_escaping(&columns[i], lowering->frame.output);

		statements = lappend(statements, NODE(OP_FIELD,
											  IMMEDIATES(bind_pointer(lowering, &columns[i]),
														 columns[i].encoder, binary, escaped),
											  lower_column(lowering, var).node));
	}
	return statements;
}

/*
 * A ROW that is only going to be made into JSON.  Its fields are stored loose, where the library's
 * builders of JSON read them, so no record is formed and then taken apart.
 */
#include "internal.h"

#include "funcapi.h"

#include "ir_templates/runtime/output.h"

/* Any other record is the interpreter's to make. */
Term
lower_loose_record(Lowering *lowering, RowExpr *record)
{
	const SpecNode *stored = LEAF(OP_BOOL, true);
	int count = list_length(record->args);
	TupleDesc descriptor;
	LooseRecord *loose;
	const Term *fields;
	int binding;

	if ((Expr *) record != lowering->for_json || record->row_typeid != RECORDOID ||
		count > SPEC_MAX_DEPTH / 2)
		return lower_interpreted(lowering, (Expr *) record);
	fields = lower_exprs(lowering, record->args);
	if (lowering->reason != NULL)
		return decline(lowering, (Expr *) record, NULL);
	descriptor = ExecTypeFromExprList(record->args);
	ExecTypeSetColNames(descriptor, record->colnames);
	loose = palloc(offsetof(LooseRecord, fields) + count * sizeof(NullableDatum));
	SET_VARTAG_1B_E(loose, LOOSE_RECORD_TAG);
	loose->typmod = BlessTupleDesc(descriptor)->tdtypmod;
	binding = bind_pointer(lowering, loose);
	for (int i = 0; i < count; i++)
		stored = NODE(OP_loose_field, IMMEDIATES(binding, i), stored,
					  datum_or_zero(as(lowering, fields[i], SPEC_DATUM)),
					  NODE(OP_IS_NULL, NULL, fields[i].node));
	return term(NODE(OP_CASE, NULL, stored, LEAF(OP_CONSTANT, binding), LEAF(OP_NULL, SPEC_DATUM)),
				(Expr *) record);
}

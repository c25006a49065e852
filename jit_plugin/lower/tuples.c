/*
 * Forming the minimal tuples that sorts and hash tables hold.  The spec has each column's layout,
 * so the tuple is written in straight code, with the bytes that the server would give it.
 */
#include "internal.h"

#include "ir_templates/bounds.h"

const SpecNode *
lower_form(Lowering *lowering, TupleDesc descriptor, struct Formed *formed)
{
	List *columns = NIL;

	if (descriptor->natts == 0 || descriptor->natts > MAX_FORMED_COLUMNS)
		lowering->reason = "the rows have no columns, or too many";
	for (int i = 0; i < descriptor->natts && lowering->reason == NULL; i++)
	{
		const FormData_pg_attribute *column = TupleDescAttr(descriptor, i);
		Term value = lower_attribute(lowering, OUTER_VAR, descriptor, (AttrNumber) (i + 1));

		if (column->attlen < -1)
			decline(lowering, value.expr, "a column is a C string");
		columns = lappend(columns,
						  NODE(OP_PUT,
							   IMMEDIATES(column->attlen, attribute_alignment(column),
										  column->attbyval, column->attstorage != TYPSTORAGE_PLAIN),
							   as(lowering, value, SPEC_DATUM)));
	}
	return node_of_list(OP_FORM, IMMEDIATES(bind_pointer(lowering, formed)), columns);
}

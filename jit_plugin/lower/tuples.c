/* Forming the minimal tuples that sorts and hash tables hold, and comparing those of a sort. */
#include "internal.h"

#include "access/nbtree.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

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

static KeyOrder
sort_order(Oid ordering, Oid collation)
{
	Oid comparator = ordering_comparator(ordering);
	KeyOrder order = order_of(comparator, collation);

	if (order == ORDER_CALL && (comparator == F_BTTEXTCMP || comparator == F_BPCHARCMP) &&
		OidIsValid(collation))
		return ORDER_COLLATED;
	return order;
}

/* The server has compared the first key already, in full unless it is passed by reference. */
List *
lower_sort_keys(Lowering *lowering, const Sort *plan, TupleDesc descriptor,
				struct Comparison *comparison)
{
	int binding = bind_pointer(lowering, comparison);
	List *statements = NIL;

	for (int i = 0; i < plan->numCols; i++)
	{
		AttrNumber attno = plan->sortColIdx[i];
		const FormData_pg_attribute *column = TupleDescAttr(descriptor, attno - 1);
		KeyOrder order = sort_order(plan->sortOperators[i], plan->collations[i]);

		if (plan->numCols == 1 && (order == ORDER_CALL || order == ORDER_COLLATED))
			lowering->reason = "the only key has no inline comparison";
		if (i == 0 && order <= ORDER_FLOAT)
			continue;
		statements =
			lappend(statements, NODE(OP_ORDER, IMMEDIATES(binding, i, order, column->attlen),
									 lower_attribute(lowering, OUTER_VAR, descriptor, attno).node,
									 lower_attribute(lowering, INNER_VAR, descriptor, attno).node));
	}
	return statements;
}

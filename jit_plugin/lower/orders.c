/*
 * Which of the server's comparators have a template, for searches and sorts.  Any other has
 * ORDER_CALL, for which the server's function is called.
 */
#include "internal.h"

#include "utils/fmgroids.h"

/* The comparators that are no type's default: those of two types, and text_pattern_ops's. */
static KeyOrder
other_order(Oid comparator)
{
	switch (comparator)
	{
		case F_BTINT24CMP:
		case F_BTINT42CMP:
		case F_BTINT28CMP:
		case F_BTINT82CMP:
		case F_BTINT48CMP:
		case F_BTINT84CMP:
			return ORDER_INT;
		case F_BTFLOAT48CMP:
		case F_BTFLOAT84CMP:
			return ORDER_FLOAT;
		case F_BTTEXT_PATTERN_CMP:
			return ORDER_BYTES;
		default:
			return ORDER_CALL;
	}
}

/* By the operator family's comparator, since a type can have several orders. */
KeyOrder
order_of(Oid comparator, Oid collation)
{
	const SqlType *type = sql_type_of_function(comparator);

	if (type->comparator != comparator)
		return other_order(comparator);
	if (type->order == ORDER_NUMERIC && !settings.enable_numeric)
		return ORDER_CALL;
	if ((type->traits & TYPE_COLLATED) && !collation_orders_bytes(collation))
		return ORDER_CALL;
	return type->order;
}

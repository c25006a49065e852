/* Which of the server's comparators have a template, for searches and sorts. */
#include "internal.h"

#include "utils/fmgroids.h"

/* By the operator family's comparator, since a type can have several orders. */
KeyOrder
order_of(Oid comparator, Oid collation)
{
	switch (comparator)
	{
		case F_BTINT2CMP:
		case F_BTINT4CMP:
		case F_BTINT8CMP:
		case F_BTINT24CMP:
		case F_BTINT42CMP:
		case F_BTINT28CMP:
		case F_BTINT82CMP:
		case F_BTINT48CMP:
		case F_BTINT84CMP:
		case F_DATE_CMP:
		case F_TIME_CMP:
		case F_TIMESTAMP_CMP:
		case F_TIMESTAMPTZ_CMP:
			return ORDER_INT;
		case F_BTOIDCMP:
			return ORDER_OID;
		case F_BTFLOAT4CMP:
		case F_BTFLOAT8CMP:
		case F_BTFLOAT48CMP:
		case F_BTFLOAT84CMP:
			return ORDER_FLOAT;
		case F_UUID_CMP:
			return ORDER_UUID;
		case F_NUMERIC_CMP:
			return settings.enable_numeric ? ORDER_NUMERIC : ORDER_CALL;
		case F_BTTEXT_PATTERN_CMP:
		case F_BYTEACMP:
			return ORDER_BYTES;
		case F_BTTEXTCMP:
			return collation_orders_bytes(collation) ? ORDER_BYTES : ORDER_CALL;
		default:
			return ORDER_CALL;
	}
}

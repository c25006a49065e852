/* One key of a sort's comparison. */
#include "sort.h"

#include "ir_templates/values/floating.h"
#include "ir_templates/values/packed.h"

INLINE int
compare_values(SortSupport key, Datum a, Datum b, KeyOrder order, int length)
{
	Precision precision = length == sizeof(float4) ? PRECISION_FLOAT4 : PRECISION_FLOAT8;
	Bytes left;
	Bytes right;

	switch (order)
	{
		case ORDER_INT:
			return ORDER(DatumGetInt64(a), DatumGetInt64(b));
		case ORDER_OID:
			return ORDER(DatumGetObjectId(a), DatumGetObjectId(b));
		case ORDER_FLOAT:
			return float8_gt(float_from_datum(a, precision), float_from_datum(b, precision)) -
				   float8_lt(float_from_datum(a, precision), float_from_datum(b, precision));
		case ORDER_UUID:
			return ORDER(uuid_number(a), uuid_number(b));
		case ORDER_NUMERIC:
			if (bytes_in_place(a, &left) && bytes_in_place(b, &right) && bytes_equal(left, right))
				return 0;
			return packed_order(a, b);
		case ORDER_BYTES:
			if (likely(bytes_in_place(a, &left) && bytes_in_place(b, &right)))
				return compare_bytes(left, right);
			break;
		case ORDER_COLLATED:
			if (bytes_in_place(a, &left) && bytes_in_place(b, &right) && bytes_equal(left, right))
				return 0;
			break;
		default:
			break;
	}
	return (key->abbrev_converter != NULL ? key->abbrev_full_comparator : key->comparator)(a, b,
																						   key);
}

/* True if the two are equal.  The server has compared the first key, unless it is abbreviated. */
bool
sort_ties(Datum a, bool a_is_null, Datum b, bool b_is_null, Datum binding, int number,
		  KeyOrder order, int length)
{
	Comparison *comparison = (Comparison *) DatumGetPointer(binding);
	SortSupport key = &comparison->keys[number];
	int result;

	if ((number == 0 && key->abbrev_converter == NULL) || unlikely(a_is_null && b_is_null))
		return true;
	if (unlikely(a_is_null || b_is_null))
	{
		comparison->result = a_is_null == key->ssup_nulls_first ? -1 : 1;
		return false;
	}
	result = compare_values(key, a, b, order, length);
	if (result == 0)
		return true;
	comparison->result = (result < 0) != key->ssup_reverse ? -1 : 1;
	return false;
}

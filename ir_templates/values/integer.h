/* Integers of every width, dates and timestamps are held as 64-bit values. */
#ifndef SPECJIT_INTEGER_H
#define SPECJIT_INTEGER_H

#include "ir_templates/types.h"

/* The upper bits of a narrow datum are not reliable: an oid relabelled as int4 has zeros there. */
INLINE int64
int_from_datum(Datum datum, Width width)
{
	if (width == WIDTH_INT2)
		return DatumGetInt16(datum);
	return width == WIDTH_INT4 ? DatumGetInt32(datum) : DatumGetInt64(datum);
}

INLINE bool
int_fits(int64 value, Width width)
{
	return value == int_from_datum(Int64GetDatum(value), width);
}

/* A bool or an integer, as a kernel holds it. */
INLINE int64
type_int_value(const SqlType *type, Datum value)
{
	if (type->native == SPEC_BOOL)
		return DatumGetBool(value);
	return type->traits & TYPE_UNSIGNED ? DatumGetObjectId(value)
										: int_from_datum(value, type_width(type));
}

#endif

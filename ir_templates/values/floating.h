/* Both precisions are held as doubles, which represent every float4 exactly. */
#ifndef SPECJIT_FLOATING_H
#define SPECJIT_FLOATING_H

#include "ir_templates/template.h"

#include "utils/float.h"

INLINE double
float_from_datum(Datum datum, Precision precision)
{
	return precision == PRECISION_FLOAT4 ? DatumGetFloat4(datum) : DatumGetFloat8(datum);
}

INLINE Datum
float_to_datum(double value, Precision precision)
{
	return precision == PRECISION_FLOAT4 ? Float4GetDatum((float) value) : Float8GetDatum(value);
}

/* The server's order, in which NaN equals itself and is above everything else. */
INLINE bool
float_passes(double a, double b, Test test)
{
	switch (test)
	{
		case TEST_EQ:
			return float8_eq(a, b);
		case TEST_NE:
			return float8_ne(a, b);
		case TEST_LT:
			return float8_lt(a, b);
		case TEST_LE:
			return float8_le(a, b);
		case TEST_GT:
			return float8_gt(a, b);
		default:
			return float8_ge(a, b);
	}
}

/* Bits that are equal exactly when the values are: one zero and one NaN. */
INLINE int64
float_key(double value)
{
	return isnan(value) ? -1 : (int64) Float8GetDatum(value + 0.0);
}

#define FLOAT_APPLY(precision, a, operator, b) \
	((precision) == PRECISION_FLOAT4 ? (double) ((float) (a) operator(float)(b)) : (a) operator(b))

/* False if the server would report an overflow. */
INLINE bool
float_plus(double a, double b, Precision precision, double *result)
{
	*result = FLOAT_APPLY(precision, a, +, b);
	return likely(!isinf(*result)) || isinf(a) || isinf(b);
}

#endif

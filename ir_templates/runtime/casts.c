/*
 * Numerics from text, and to and from floats.  Each gives exactly the server's digits or bits.
 * What that is not sure of goes to the server's function, or is handed back.
 */
#include "ir_templates/values/fixed.h"

#include <float.h>
#include <math.h>

#include "port/pg_bitutils.h"
#include "utils/fmgrprotos.h"

/* A number of 128 bits, divided by ten to this power, has at least 58 left. */
#define MOST_DIVIDED_SCALE 21

/* Minus zero is left out, since the result may be on its way to a float. */
bool
specjit_fixed_parse(Bytes text, int expected_scale, Fixed *result)
{
	const char *end = text.data + text.length;
	bool negative = text.length > 0 && *text.data == '-';
	const char *first = text.data + negative;
	const char *point = NULL;
	int128 value = 0;

	if (first == end || text.length > FIXED_WIDE_DIGITS)
		return false;
	for (const char *at = first; at < end; at++)
	{
		if ((uint8) (*at - '0') <= 9)
			value = value * 10 + (*at - '0');
		else if (*at == '.' && point == NULL && at > first && at + 1 < end)
			point = at;
		else
			return false;
	}
	*result = (Fixed) {.value = negative ? -value : value,
					   .scale = point != NULL ? (int32) (end - point - 1) : 0};
	return (expected_scale == FIXED_ANY_SCALE || result->scale == expected_scale) &&
		   !(negative && value == 0);
}

/* Its mantissa, times a power of ten, over a power of two.  A half rounds to even. */
static inline uint64
scale_exactly(double magnitude, int scale)
{
	uint64 bits = DatumGetUInt64(Float8GetDatum(magnitude));
	uint64 hidden = UINT64CONST(1) << (DBL_MANT_DIG - 1);
	int shift = DBL_MAX_EXP + DBL_MANT_DIG - 2 - (int) (bits / hidden);
	uint128 product = (uint128) (bits % hidden + hidden) * (uint64) power_of_ten(scale);

	return (uint64) ((product + ((uint128) 1 << (shift - 1)) - 1 + (product >> shift & 1)) >>
					 shift);
}

/* The server prints so many significant digits, with no zeros at the end, and reads them back. */
bool
specjit_fixed_of_float(double value, bool single, Fixed *result)
{
	static const double small_powers[] = {1e-4, 1e-3, 1e-2, 1e-1};
	int digits = single ? FLT_DIG : DBL_DIG;
	double magnitude = fabs(value);
	int scale = digits - 1;
	uint64 scaled;

	*result = (Fixed) {0};
	if (value == 0)
		return true;
	if (unlikely(
			!(magnitude >= small_powers[0] && magnitude < (double) (int64) power_of_ten(digits))))
		return specjit_fixed_unpack(
			single ? DirectFunctionCall1(float4_numeric, Float4GetDatum((float) value))
				   : DirectFunctionCall1(float8_numeric, Float8GetDatum(value)),
			result);
	while (magnitude >= (double) (int64) power_of_ten(digits - scale))
		scale--;
	for (int i = lengthof(small_powers);
		 magnitude < (i == lengthof(small_powers) ? 1 : small_powers[i]); i--)
		scale++;
	for (scaled = scale_exactly(magnitude, scale); scale > 0 && scaled % 10 == 0; scale--)
		scaled /= 10;
	*result = (Fixed) {.value = value < 0 ? -(int64) scaled : (int64) scaled, .scale = scale};
	return true;
}

/* The quotient has more bits than a double.  Its last is set if it is inexact, to break any tie. */
static double
nearest_float(uint128 magnitude, int scale, bool single)
{
	int shift = magnitude >> 64 != 0 ? 63 - pg_leftmost_one_pos64(magnitude >> 64)
									 : 127 - pg_leftmost_one_pos64((uint64) magnitude | 1);
	uint128 divisor = (uint128) power_of_ten(scale);
	uint128 quotient = (magnitude << shift) / divisor;

	quotient |= quotient * divisor != magnitude << shift;
	return ldexp(single ? (float) quotient : (double) quotient, -shift);
}

double
specjit_fixed_to_float(const Fixed *value, bool single)
{
	Datum packed;

	if (value->scale <= MOST_DIVIDED_SCALE)
		return value->value < 0 ? -nearest_float(-(uint128) value->value, value->scale, single)
								: nearest_float(value->value, value->scale, single);
	packed = fixed_to_datum(value);
	return single ? DatumGetFloat4(DirectFunctionCall1(numeric_float4, packed))
				  : DatumGetFloat8(DirectFunctionCall1(numeric_float8, packed));
}

/*
 * Numeric comparison and arithmetic, with no intermediate numeric.  A value stays a Fixed, which
 * fixed.h describes, until it leaves the kernel.  Whatever does not fit in one is handed back.
 */
#include "fixed.h"
#include "integer.h"
#include "slice.h"

/* Tells the emitter how much room a Fixed needs. */
Fixed sample_fixed;

bool
packed_compare(Datum a, Datum b, Test test)
{
	int order = packed_order(a, b);

	return PASSES(test, order, 0);
}

bool
fixed_unpack(Datum datum, int scale, bool wide, Fixed *result)
{
	return fixed_from_datum(datum, scale, wide, result);
}

/* A narrow constant is the binding itself; a wide one is behind it. */
void
fixed_constant(Datum binding, int scale, bool wide, Fixed *result)
{
	int128 value = wide ? *(const int128 *) DatumGetPointer(binding) : DatumGetInt64(binding);

	*result = (Fixed) {.value = value, .scale = scale};
}

Datum
fixed_pack(const Fixed *fixed)
{
	Fixed copy = *fixed;

	return copy.packed != 0 ? copy.packed : specjit_fixed_pack(&copy);
}

void
int_to_fixed(int64 value, Fixed *result)
{
	*result = (Fixed) {.value = value, .scale = 0};
}

void
microseconds_to_fixed(int64 value, Fixed *result)
{
	*result = (Fixed) {.value = value, .scale = 6};
}

bool
fixed_compare(const Fixed *a, const Fixed *b, Test test, bool wide, bool *result)
{
	int scale = Max(a->scale, b->scale);
	int128 left;
	int128 right;

	if (!fixed_at_scale(a, scale, wide, &left) || !fixed_at_scale(b, scale, wide, &right))
		return false;
	*result = wide ? PASSES(test, left, right) : PASSES(test, (int64) left, (int64) right);
	return true;
}

INLINE bool
scaled_add(int128 a, int128 b, bool subtract, bool wide, int128 *result)
{
	int64 narrow;
	bool overflow;

	if (wide)
		return !(subtract ? __builtin_sub_overflow(a, b, result)
						  : __builtin_add_overflow(a, b, result));
	overflow = subtract ? __builtin_sub_overflow((int64) a, (int64) b, &narrow)
						: __builtin_add_overflow((int64) a, (int64) b, &narrow);
	*result = narrow;
	return !overflow;
}

bool
fixed_add(const Fixed *a, const Fixed *b, bool subtract, bool wide, Fixed *result)
{
	int128 left;
	int128 right;

	result->packed = 0;
	result->scale = Max(a->scale, b->scale);
	return fixed_at_scale(a, result->scale, wide, &left) &&
		   fixed_at_scale(b, result->scale, wide, &right) &&
		   scaled_add(left, right, subtract, wide, &result->value);
}

bool
fixed_multiply(const Fixed *a, const Fixed *b, bool wide, Fixed *result)
{
	result->packed = 0;
	result->scale = a->scale + b->scale;
	return result->scale <= FIXED_MAX_SCALE &&
		   scaled_multiply(a->value, b->value, wide, &result->value);
}

bool
fixed_negate(const Fixed *fixed, bool wide, Fixed *result)
{
	result->packed = 0;
	result->scale = fixed->scale;
	return scaled_add(0, fixed->value, true, wide, &result->value);
}

bool
fixed_abs(const Fixed *fixed, bool wide, Fixed *result)
{
	result->packed = 0;
	result->scale = fixed->scale;
	return scaled_add(0, fixed->value, fixed->value < 0, wide, &result->value);
}

/* Drops decimal digits.  A half rounds away from zero. */
INLINE int128
scaled_divide(int128 value, int digits, bool truncate)
{
	uint64 magnitude = value < 0 ? -(uint64) value : (uint64) value;
	uint64 divisor;

	if (unlikely(!fits_narrow(value) || digits > FIXED_NARROW_DIGITS))
	{
		int128 copy = value;

		specjit_wide_divide(&copy, digits, truncate);
		return copy;
	}
	divisor = (uint64) power_of_ten(digits);
	magnitude = (magnitude + (truncate ? 0 : divisor / 2)) / divisor;
	return value < 0 ? -(int64) magnitude : (int64) magnitude;
}

/* Negative places round to tens, hundreds and so on, and leave a scale of 0. */
bool
fixed_round(const Fixed *fixed, int places, bool truncate, bool wide, Fixed *result)
{
	Fixed rounded = *fixed;

	if (places < fixed->scale)
	{
		rounded.value = scaled_divide(fixed->value, fixed->scale - places, truncate);
		rounded.scale = places;
	}
	result->packed = 0;
	result->scale = Max(places, 0);
	return (wide || fits_narrow(rounded.value)) &&
		   fixed_at_scale(&rounded, result->scale, wide, &result->value);
}

/* The range check of a cast to numeric(p, s). */
bool
fixed_limit(const Fixed *fixed, int digits, Fixed *result)
{
	*result = *fixed;
	return fixed->value < power_of_ten(digits) && fixed->value > -power_of_ten(digits);
}

bool
fixed_to_int(const Fixed *fixed, Width width, int64 *result)
{
	Fixed rounded;

	if (!fixed_round(fixed, 0, false, false, &rounded))
		return false;
	*result = (int64) rounded.value;
	return int_fits(*result, width);
}

/* floor and ceil. */
void
fixed_whole(const Fixed *fixed, Rounding rounding, Fixed *result)
{
	int128 whole = scaled_divide(fixed->value, fixed->scale, true);
	int128 dropped = fixed->value - whole * power_of_ten(fixed->scale);

	*result = (Fixed) {.value = whole + (rounding == ROUND_UP ? dropped > 0 : -(dropped < 0))};
}

void
fixed_sign(const Fixed *fixed, Fixed *result)
{
	*result = (Fixed) {.value = (fixed->value > 0) - (fixed->value < 0)};
}

bool
fixed_divide(const Fixed *a, const Fixed *b, Fixed *result)
{
	Fixed copies[] = {*a, *b};

	return specjit_fixed_divide(&copies[0], &copies[1], result);
}

bool
fixed_modulo(const Fixed *a, const Fixed *b, Fixed *result)
{
	int scale = Max(a->scale, b->scale);
	int128 sides[2];

	if (!fixed_at_scale(a, scale, true, &sides[0]) || !fixed_at_scale(b, scale, true, &sides[1]) ||
		sides[1] == 0)
		return false;
	*result = (Fixed) {.scale = scale};
	if (likely(fits_narrow(sides[0]) && fits_narrow(sides[1]) && sides[1] != -1))
		result->value = (int64) sides[0] % (int64) sides[1];
	else
		specjit_wide_remainder(sides, &result->value);
	return true;
}

bool
product_pack(Datum a, Datum b, Datum *result)
{
	*result = specjit_product_pack(a, b);
	return *result != 0;
}

bool
product_round(const Fixed *a, const Fixed *b, int places, bool truncate, Fixed *result)
{
	Fixed copies[] = {*a, *b};
	int128 value = 0;
	bool fits = specjit_product_round(&copies[0], &copies[1], places, truncate, &value);

	*result = (Fixed) {.value = value, .scale = places};
	return fits;
}

/*
 * Where both the integer and the power of ten are exact floats, their quotient is correctly
 * rounded.
 */
double
fixed_to_float(const Fixed *fixed, Precision precision)
{
	bool single = precision == PRECISION_FLOAT4;
	int64 most = INT64CONST(1) << (single ? 24 : 53);
	Fixed copy = *fixed;

	if (unlikely(fixed->value < -most || fixed->value > most ||
				 fixed->scale > (single ? 10 : FIXED_NARROW_DIGITS)))
		return specjit_fixed_to_float(&copy, single);
	if (single)
		return (float) (int64) fixed->value / (float) (int64) power_of_ten(fixed->scale);
	return (double) (int64) fixed->value / (double) (int64) power_of_ten(fixed->scale);
}

bool
float_to_fixed(double value, Precision precision, Fixed *result)
{
	return specjit_fixed_of_float(value, precision == PRECISION_FLOAT4, result);
}

bool
slice_to_fixed(const Slice *text, int scale, Fixed *result)
{
	Fixed parsed = {0};
	bool is_number = specjit_fixed_parse(text->bytes, scale, &parsed);

	*result =
		(Fixed) {.value = parsed.value, .scale = scale == FIXED_ANY_SCALE ? parsed.scale : scale};
	return is_number;
}

/* Numeric comparison and arithmetic, with no intermediate numeric. */
#include "fixed.h"
#include "integer.h"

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

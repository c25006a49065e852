/*
 * Products of numerics that are longer than 128 bits, as those of two numeric(38,18) are.  They are
 * made in limbs, and then either rounded back into 128 bits or written as a numeric.
 */
#include "limbs.h"

#define PRODUCT_LIMBS 4

Datum
specjit_product_pack(const Fixed *a, const Fixed *b)
{
	uint64 limbs[PRODUCT_LIMBS];

	if (a->scale + b->scale > MOST_SHORT_SCALE)
		return 0;
	multiply_magnitudes(a->value, b->value, limbs);
	if ((a->value < 0) != (b->value < 0))
		limbs_negate(limbs, PRODUCT_LIMBS);
	return limbs_to_numeric(limbs, PRODUCT_LIMBS, a->scale + b->scale);
}

/* A half rounds away from zero, so only the first of the digits that are dropped counts. */
bool
specjit_product_round(const Fixed *a, const Fixed *b, int places, bool truncate, int128 *result)
{
	uint64 limbs[PRODUCT_LIMBS];
	int count = PRODUCT_LIMBS;
	bool rounds_up = false;
	int128 value;

	if (places > a->scale + b->scale)
		return specjit_wide_multiply(&a->value, &b->value, &value) &&
			   fixed_at_scale(&(Fixed) {.value = value, .scale = a->scale + b->scale}, places, true,
							  result);
	multiply_magnitudes(a->value, b->value, limbs);
	for (int left = a->scale + b->scale - places; left > 0; left -= FIXED_NARROW_DIGITS)
	{
		uint64 divisor = (uint64) power_of_ten(Min(left, FIXED_NARROW_DIGITS));

		while (count > 1 && limbs[count - 1] == 0)
			count--;
		rounds_up = limbs_divide(limbs, count, divisor) >= divisor / 2 && !truncate;
	}
	value = (int128) ((uint128) limbs[1] << 64 | limbs[0]);
	if (limbs[3] != 0 || limbs[2] != 0 || value < 0 ||
		__builtin_add_overflow(value, rounds_up, &value))
		return false;
	*result = (a->value < 0) != (b->value < 0) ? -value : value;
	return true;
}

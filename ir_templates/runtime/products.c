/*
 * Products of numerics that are longer than 128 bits, as those of two numeric(38,18) are.  One that
 * is rounded back into 128 bits is made in limbs.  One that is wanted as a numeric is made from its
 * factors' own digits, since stored values seldom fill their scale, and limbs would have to.
 */
#include "limbs.h"

#include "unpacked.h"

#define PRODUCT_LIMBS 4

/* The most digits of a factor, in base 10000.  So many products of two digits fit in 32 bits. */
#define FACTOR_DIGITS 32

Datum
specjit_product_pack(Datum a, Datum b)
{
	Unpacked left;
	Unpacked right;
	int16 digits[2 * FACTOR_DIGITS];
	uint32 carry = 0;
	int first = 0;
	int end;
	int weight;

	if (!take_apart(a, &left) || !take_apart(b, &right) || !is_finite(&left) ||
		!is_finite(&right) || Max(left.count, right.count) > FACTOR_DIGITS ||
		left.scale + right.scale > MOST_SHORT_SCALE)
		return 0;
	if (left.rank == 0 || right.rank == 0)
		return make_numeric(digits, 0, false, 0, left.scale + right.scale, 0);
	end = left.count + right.count;
	for (int column = end - 2; column >= 0; column--)
	{
		for (int i = Max(column - right.count + 1, 0); i <= Min(column, left.count - 1); i++)
			carry += (uint32) (digit(&left, i) * digit(&right, column - i));
		digits[column + 1] = (int16) (carry % PACKED_BASE);
		carry /= PACKED_BASE;
	}
	digits[0] = (int16) carry;
	while (first < end && digits[first] == 0)
		first++;
	while (end > first && digits[end - 1] == 0)
		end--;
	weight = left.weight + right.weight + 1 - first;
	if (abs(weight) > PACKED_SHORT_WEIGHT / 2)
		return 0;
	return make_numeric(digits + first, end - first, left.rank != right.rank, weight,
						left.scale + right.scale, end - first);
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

/*
 * Dividing numerics as the server does.  A quotient's
 * scale is part of its value as text, so it is chosen by the server's own rule.
 */
#include "limbs.h"

#include "port/pg_bitutils.h"
#include "utils/fmgrprotos.h"

/* The server aims at a quotient with this many significant digits. */
#define QUOTIENT_DIGITS 16

static inline uint128
magnitude_of(int128 value)
{
	return value < 0 ? -(uint128) value : (uint128) value;
}

static inline int
decimal_digits(uint128 magnitude)
{
	int bits = magnitude >> 64 != 0 ? 65 + pg_leftmost_one_pos64(magnitude >> 64)
									: 1 + pg_leftmost_one_pos64((uint64) magnitude);
	int guess = bits * 1233 >> 12;

	return guess + (magnitude >= (uint128) power_of_ten(guess));
}

/* Returns the weight of its first digit in base 10000.  Zero has a 0 of weight 0. */
static inline int
leading_digit(uint128 magnitude, int scale, uint64 *digit)
{
	int weight = magnitude != 0 ? (decimal_digits(magnitude) - 1 - scale) >> 2 : 0;
	int shift = weight * PACKED_BASE_DIGITS + scale;

	if (shift <= 0 || magnitude == 0)
		*digit = (uint64) magnitude * (uint64) power_of_ten(Max(-shift, 0));
	else if (likely(magnitude >> 64 == 0))
		*digit = (uint64) magnitude / (uint64) power_of_ten(shift);
	else
		*digit = (uint64) (magnitude / (uint128) power_of_ten(shift));
	return weight;
}

/* The server guesses the quotient's weight from the first digits, and takes its scale from that. */
bool
specjit_fixed_divide(const Fixed *a, const Fixed *b, Fixed *result)
{
	uint128 dividend = magnitude_of(a->value);
	uint128 divisor = magnitude_of(b->value);
	uint64 digits[2];
	int weight = leading_digit(dividend, a->scale, &digits[0]) -
				 leading_digit(divisor, b->scale, &digits[1]);
	int scale = Max(QUOTIENT_DIGITS - (weight - (digits[0] <= digits[1])) * PACKED_BASE_DIGITS,
					Max(a->scale, b->scale));
	int shift = scale - a->scale + b->scale;
	int128 quotient;

	if (unlikely(divisor == 0 || scale > FIXED_MAX_SCALE))
		return false;
	if (unlikely(shift >= FIXED_WIDE_DIGITS ||
				 dividend >= (uint128) power_of_ten(FIXED_WIDE_DIGITS - shift)))
		return specjit_fixed_unpack(
			DirectFunctionCall2(numeric_div, fixed_to_datum(a), fixed_to_datum(b)), result);
	quotient = (int128) ((dividend * (uint128) power_of_ten(shift) + divisor / 2) / divisor);
	*result =
		(Fixed) {.value = (a->value < 0) != (b->value < 0) ? -quotient : quotient, .scale = scale};
	return true;
}

void
specjit_wide_remainder(const int128 *sides, int128 *result)
{
	*result = sides[1] == -1 ? 0 : sides[0] % sides[1];
}

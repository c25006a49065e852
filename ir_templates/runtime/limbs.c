/*
 * Sums of numerics outgrow 128 bits, so they are kept in several limbs, in two's complement.  A
 * result is turned into the server's digits of base 10000 by dividing out four of those at a time.
 * Most have no more than eight digits, and are converted with no loop.
 */
#include "limbs.h"

#include "unpacked.h"

#define FOUR_DIGITS UINT64CONST(10000000000000000)

/* With three zeros to line up the point, so many decimal digits are eight in base 10000. */
#define SHORT_DIGITS 29

bool
limbs_are_negative(const uint64 *limbs, int count)
{
	return (int64) limbs[count - 1] < 0;
}

void
limbs_negate(uint64 *limbs, int count)
{
	bool carry = true;

	for (int i = 0; i < count; i++)
	{
		limbs[i] = ~limbs[i] + carry;
		carry = carry && limbs[i] == 0;
	}
}

uint64
limbs_multiply(uint64 *limbs, int count, uint64 factor)
{
	uint64 carry = 0;

	for (int i = 0; i < count; i++)
	{
		uint128 product = (uint128) limbs[i] * factor + carry;

		limbs[i] = (uint64) product;
		carry = (uint64) (product >> 64);
	}
	return carry;
}

uint64
limbs_divide(uint64 *limbs, int count, uint64 divisor)
{
	uint64 remainder = 0;

	for (int i = count - 1; i >= 0; i--)
	{
		uint128 dividend = (uint128) remainder << 64 | limbs[i];

		limbs[i] = (uint64) (dividend / divisor);
		remainder = (uint64) dividend - limbs[i] * divisor;
	}
	return remainder;
}

void
limbs_to_digits(const uint64 *limbs, int count, int scale, Digits *digits)
{
	int fraction = (scale + PACKED_BASE_DIGITS - 1) / PACKED_BASE_DIGITS;
	uint64 magnitude[SQUARES_LIMBS + 1] = {0};
	int16 *end = digits->room + MAX_DIGITS;
	int16 *first = end;

	Assert(count <= SQUARES_LIMBS && scale >= 0);
	memcpy(magnitude, limbs, count * sizeof(uint64));
	digits->negative = limbs_are_negative(limbs, count);
	if (digits->negative)
		limbs_negate(magnitude, count);
	magnitude[count] = limbs_multiply(magnitude, count,
									  (uint64) power_of_ten(fraction * PACKED_BASE_DIGITS - scale));

	for (int top = count; top > 0;)
	{
		uint64 four;

		if (magnitude[top] == 0)
		{
			top--;
			continue;
		}
		four = limbs_divide(magnitude, top + 1, FOUR_DIGITS);
		for (int i = 0; i < 4; i++, four /= PACKED_BASE)
			*--first = (int16) (four % PACKED_BASE);
	}
	for (uint64 rest = magnitude[0]; rest != 0; rest /= PACKED_BASE)
		*--first = (int16) (rest % PACKED_BASE);

	digits->weight = first == end ? 0 : (int) (end - first) - fraction - 1;
	while (end > first && end[-1] == 0)
		end--;
	digits->scale = scale;
	digits->first = first;
	digits->count = (int) (end - first);
}

/* Four digits, with the most significant in the lowest bits, as they lie in memory. */
static inline uint64
spread_digits(uint64 value)
{
	uint32 upper = (uint32) (value / (PACKED_BASE * PACKED_BASE));
	uint32 lower = (uint32) (value % (PACKED_BASE * PACKED_BASE));

	return upper / PACKED_BASE | (uint64) (upper % PACKED_BASE) << 16 |
		   (uint64) (lower / PACKED_BASE) << 32 | (uint64) (lower % PACKED_BASE) << 48;
}

/* With no loop, for a magnitude of up to eight digits that is lined up with the point. */
static inline Datum
short_numeric(uint128 magnitude, bool negative, int fraction, int scale)
{
	uint64 upper = magnitude >> 64 == 0 ? (uint64) magnitude / FOUR_DIGITS
										: (uint64) (magnitude / FOUR_DIGITS);
	uint64 first = upper != 0 ? spread_digits(upper) : 0;
	uint64 second = spread_digits((uint64) magnitude - upper * FOUR_DIGITS);
	int leading = first != 0 ? __builtin_ctzll(first) / 16 : 4 + __builtin_ctzll(second) / 16;
	int trailing = second != 0 ? __builtin_clzll(second) / 16 : 4 + __builtin_clzll(first) / 16;
	uint128 digits = ((uint128) second << 64 | first) >> (16 * leading);

	return make_numeric((const int16 *) &digits, 8 - leading - trailing, negative,
						7 - leading - fraction, scale, 8);
}

/* Our scales and weights are small enough for the short form, which the server would choose too. */
Datum
limbs_to_numeric(const uint64 *limbs, int count, int scale)
{
	int fraction = (scale + PACKED_BASE_DIGITS - 1) / PACKED_BASE_DIGITS;
	Digits digits;
	int128 value;

	if (likely(count >= 2 && limbs_narrow(limbs, count, &value) && value != 0 &&
			   value < power_of_ten(SHORT_DIGITS) && value > -power_of_ten(SHORT_DIGITS)))
		return short_numeric((uint128) (value < 0 ? -value : value) *
								 (uint64) power_of_ten(fraction * PACKED_BASE_DIGITS - scale),
							 value < 0, fraction, scale);
	limbs_to_digits(limbs, count, scale, &digits);
	return make_numeric(digits.first, digits.count, digits.negative, digits.weight, scale,
						digits.count);
}

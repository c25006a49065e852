#include "limbs.h"

#define FOUR_DIGITS UINT64CONST(10000000000000000)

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

/* Our scales and weights are small enough for the short form, which the server would choose too. */
Datum
limbs_to_numeric(const uint64 *limbs, int count, int scale)
{
	Digits digits;
	size_t size;
	char *numeric;
	uint16 *words;

	limbs_to_digits(limbs, count, scale, &digits);
	Assert(scale <= PACKED_SHORT_SCALE >> PACKED_SHORT_SCALE_SHIFT);
	size = VARHDRSZ + (1 + digits.count) * sizeof(uint16);
	numeric = palloc(size);
	SET_VARSIZE(numeric, size);
	words = (uint16 *) VARDATA(numeric);
	words[0] = PACKED_SHORT | (digits.negative ? PACKED_SHORT_NEGATIVE : 0) |
			   scale << PACKED_SHORT_SCALE_SHIFT | (digits.weight & PACKED_SHORT_WEIGHT);
	memcpy(words + 1, digits.first, digits.count * sizeof(uint16));
	return PointerGetDatum(numeric);
}

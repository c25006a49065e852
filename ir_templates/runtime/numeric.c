/*
 * The general cases of the numeric templates.  A kernel has inline code only for short values.
 * These take any numeric, by reading its digits one at a time.
 */
#include "limbs.h"

#include "utils/fmgrprotos.h"

#include "ir_templates/values/words.h"
#include "store.h"
#include "unpacked.h"

static int
compare_magnitudes(const Unpacked *a, const Unpacked *b)
{
	if (a->weight != b->weight)
		return a->weight - b->weight;
	for (int i = 0; i < Min(a->count, b->count); i++)
	{
		if (digit(a, i) != digit(b, i))
			return digit(a, i) - digit(b, i);
	}
	return a->count - b->count;
}

int
specjit_packed_order(Datum a, Datum b)
{
	Unpacked left;
	Unpacked right;

	if (!take_apart(a, &left) || !take_apart(b, &right))
		return DatumGetInt32(DirectFunctionCall2(numeric_cmp, a, b));
	if (left.rank != right.rank || !is_finite(&left))
		return left.rank - right.rank;
	return left.rank * compare_magnitudes(&left, &right);
}

/* Those whose weights do not fit share a word, at either end. */
uint64
specjit_numeric_word(Datum datum)
{
	const int most_weight = WORD_WEIGHT_BIAS - 3;
	const uint64 infinite = (uint64) (2 * WORD_WEIGHT_BIAS - 1) << WORD_WEIGHT_SHIFT;
	Unpacked value;
	uint64 magnitude;

	if (!take_apart(datum, &value))
	{
		void *plain = PG_DETOAST_DATUM(datum);
		uint64 word = specjit_numeric_word(PointerGetDatum(plain));

		pfree(plain);
		return word;
	}
	if (value.rank == 0)
		return WORD_MIDDLE;
	if (!is_finite(&value))
		magnitude = infinite + 2 * (uint64) abs(value.rank);
	else if (abs(value.weight) > most_weight)
		magnitude = value.weight > 0 ? infinite - 1 : 1;
	else
		return digits_word(value.digits, value.count, value.weight, value.rank < 0);
	return value.rank < 0 ? WORD_MIDDLE - magnitude : WORD_MIDDLE + magnitude;
}

bool
specjit_fixed_unpack(Datum datum, Fixed *result)
{
	Unpacked value;
	int128 magnitude = 0;
	int exponent = 0; /* of ten, for the last digit that has been added */

	if (!take_apart(datum, &value) || !is_finite(&value) || value.scale > FIXED_MAX_SCALE ||
		value.weight * PACKED_BASE_DIGITS + value.scale > FIXED_WIDE_DIGITS)
		return false;
	for (int i = 0; i < value.count; i++)
	{
		int padding;

		exponent = (value.weight - i) * PACKED_BASE_DIGITS + value.scale;
		padding = Max(-exponent, 0);
		if (padding >= PACKED_BASE_DIGITS ||
			__builtin_mul_overflow(magnitude, power_of_ten(PACKED_BASE_DIGITS - padding),
								   &magnitude) ||
			__builtin_add_overflow(magnitude, digit(&value, i) / (int) power_of_ten(padding),
								   &magnitude))
			return false;
	}
	if (exponent > FIXED_WIDE_DIGITS ||
		__builtin_mul_overflow(magnitude, power_of_ten(Max(exponent, 0)), &magnitude))
		return false;
	*result = (Fixed) {.value = value.rank * magnitude, .packed = datum, .scale = value.scale};
	return true;
}

Bytes
numeric_identity(Datum datum)
{
	Unpacked value = {0};
	int16 *identity;

	if (!take_apart(datum, &value))
		take_apart(PointerGetDatum(PG_DETOAST_DATUM(datum)), &value);
	identity = palloc(sizeof(int16) * (2 + value.count));
	identity[0] = (int16) value.rank;
	identity[1] = (int16) (value.count > 0 ? value.weight : 0);
	if (value.count > 0)
		memcpy(identity + 2, value.digits, sizeof(int16) * value.count);
	return (Bytes) {(const char *) identity, sizeof(int16) * (2 + value.count)};
}

bool
specjit_wide_multiply(const int128 *a, const int128 *b, int128 *result)
{
	return !__builtin_mul_overflow(*a, *b, result);
}

void
specjit_wide_divide(int128 *value, int digits, bool truncate)
{
	uint128 magnitude = *value < 0 ? -(uint128) *value : (uint128) *value;

	/* No 128-bit value reaches half of a larger divisor. */
	if (digits > FIXED_WIDE_DIGITS)
		magnitude = 0;
	else
		magnitude = (magnitude + (truncate ? 0 : power_of_ten(digits) / 2)) / power_of_ten(digits);
	*value = *value < 0 ? -(int128) magnitude : (int128) magnitude;
}

Datum
specjit_fixed_pack(const Fixed *value)
{
	uint64 limbs[2] = {(uint64) value->value, (uint64) (value->value >> 64)};

	return limbs_to_numeric(limbs, 2, value->scale);
}

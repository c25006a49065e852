/*
 * A finite numeric as a scaled integer.  The scale is always the display scale that the server
 * would give the value, so packing it again yields the same bytes.
 *
 * When a kernel knows the scale, that field is a constant and folds away.  Likewise a value that is
 * not "wide" has been checked to fit in 64 bits, and its upper half folds away.
 */
#ifndef SPECJIT_FIXED_H
#define SPECJIT_FIXED_H

#include "packed.h"

#define FIXED_MAX_SCALE 38
#define FIXED_ANY_SCALE (-1)
#define FIXED_NARROW_DIGITS 18 /* every number this long fits in 64 bits */
#define FIXED_WIDE_DIGITS 38   /* and this long, in 128 */

typedef struct Fixed
{
	int128 value; /* in units of ten to the power of -scale */
	Datum packed; /* the numeric that it was read from, or 0 */
	int32 scale;
} Fixed;

/* The general cases of what follows, kept out of kernels.  Those that can fail return false. */
RUNTIME bool specjit_fixed_unpack(Datum datum, Fixed *result);
RUNTIME bool specjit_wide_multiply(const int128 *a, const int128 *b, int128 *result);
RUNTIME void specjit_wide_divide(int128 *value, int digits, bool truncate);

RUNTIME bool specjit_fixed_divide(const Fixed *a, const Fixed *b, Fixed *result);
RUNTIME void specjit_wide_remainder(const int128 *sides, int128 *result);

/* Of a product that may be too long for a Fixed.  The first gives 0 if it fails. */
RUNTIME Datum specjit_product_pack(Datum a, Datum b);
RUNTIME bool specjit_product_round(const Fixed *a, const Fixed *b, int places, bool truncate,
								   int128 *result);

/* Casts.  Text is taken only if it is digits, with perhaps a sign, and a point among them. */
RUNTIME bool specjit_fixed_parse(Bytes text, int expected_scale, Fixed *result);
RUNTIME bool specjit_fixed_of_float(double value, bool single, Fixed *result);
RUNTIME double specjit_fixed_to_float(const Fixed *value, bool single);

/* The product of two magnitudes, in four limbs from the least significant. */
INLINE void
multiply_magnitudes(int128 a, int128 b, uint64 *limbs)
{
	uint128 left = a < 0 ? -(uint128) a : (uint128) a;
	uint128 right = b < 0 ? -(uint128) b : (uint128) b;
	uint128 low = (uint128) (uint64) left * (uint64) right;
	uint128 middle = (left >> 64) * (uint64) right + (right >> 64) * (uint64) left + (low >> 64);
	uint128 high = (left >> 64) * (right >> 64) + (middle >> 64);

	limbs[0] = (uint64) low;
	limbs[1] = (uint64) middle;
	limbs[2] = (uint64) high;
	limbs[3] = (uint64) (high >> 64);
}

/* Makes a numeric in the current memory context. */
RUNTIME Datum specjit_fixed_pack(const Fixed *value);

INLINE int128
power_of_ten(int exponent)
{
#define TEN_POWERS(first) \
	(first), (first) * 10, (first) * 100, (first) * 1000, (first) * 10000, (first) * 100000, \
		(first) * 1000000, (first) * 10000000, (first) * 100000000, (first) * 1000000000, \
		(first) * 10000000000, (first) * 100000000000, (first) * 1000000000000
	static const int128 powers[] = {TEN_POWERS((int128) 1), TEN_POWERS((int128) 10000000000000),
									TEN_POWERS((int128) 10000000000000 * 10000000000000)};
#undef TEN_POWERS

	return powers[exponent];
}

INLINE bool
fits_narrow(int128 value)
{
	return value == (int64) value;
}

/* With "wide" false both operands are narrow, and so must the result be. */
INLINE bool
scaled_multiply(int128 a, int128 b, bool wide, int128 *result)
{
	int64 narrow;

	if (wide && unlikely(!fits_narrow(a) || !fits_narrow(b)))
	{
		/* Copies, so that taking their addresses does not force the caller's into memory. */
		int128 operands[3] = {a, b, 0};
		bool fits = specjit_wide_multiply(&operands[0], &operands[1], &operands[2]);

		*result = operands[2];
		return fits;
	}
	if (wide)
	{
		*result = (int128) (int64) a * (int64) b;
		return true;
	}
	if (__builtin_mul_overflow((int64) a, (int64) b, &narrow))
		return false;
	*result = narrow;
	return true;
}

/* The value at a scale that is no less than its own. */
INLINE bool
fixed_at_scale(const Fixed *fixed, int scale, bool wide, int128 *result)
{
	int digits = scale - fixed->scale;

	*result = fixed->value;
	return digits == 0 || ((wide || digits <= FIXED_NARROW_DIGITS) &&
						   scaled_multiply(fixed->value, power_of_ten(digits), wide, result));
}

/* The number that the upper "count" of the four digits in a word spell, without a loop. */
INLINE uint64
digits_value(uint64 word, int count)
{
	const uint64 alternate = UINT64CONST(0x0000FFFF0000FFFF);
	uint64 digits = word & (~UINT64CONST(0) << (64 - 16 * count));
	uint64 pairs = (digits & alternate) * PACKED_BASE + (digits >> 16 & alternate);

	return (uint32) pairs * (uint64) (PACKED_BASE * PACKED_BASE) + (pairs >> 32);
}

/*
 * Divides by 1, 10, 100 or 1000 when no remainder is possible: a shift and an inverse modulo 2^64.
 */
INLINE uint64
drop_zeros(uint64 value, int zeros)
{
	static const uint64 inverse_of_five_to_the[] = {1, UINT64CONST(0xCCCCCCCCCCCCCCCD),
													UINT64CONST(0x8F5C28F5C28F5C29),
													UINT64CONST(0x1CAC083126E978D5)};

	return (value >> zeros) * inverse_of_five_to_the[zeros];
}

/* A short-form value that is stored in place, seen from its end. */
typedef struct Tail
{
	const char *end;
	int64 sign; /* 0 or -1 */
	int scale;
	int padding; /* decimal zeros, beyond the scale, in the last digit that the scale reaches */
	int places;	 /* digits from the first to that one */
	int dropped; /* those of them, all zeros, that are not stored */
} Tail;

INLINE bool
find_tail(Datum datum, int expected_scale, Tail *tail)
{
	Bytes bytes;
	uint16 header;
	int fraction;

	if (unlikely(!bytes_in_place(datum, &bytes)))
		return false;
	header = packed_word(bytes.data);
	tail->end = bytes.data + bytes.length;
	tail->sign = (header & PACKED_SHORT_NEGATIVE) ? -1 : 0;
	tail->scale = expected_scale;
	if (expected_scale == FIXED_ANY_SCALE)
		tail->scale =
			Min((header & PACKED_SHORT_SCALE) >> PACKED_SHORT_SCALE_SHIFT, FIXED_MAX_SCALE);
	fraction = (tail->scale + PACKED_BASE_DIGITS - 1) / PACKED_BASE_DIGITS;
	tail->padding = fraction * PACKED_BASE_DIGITS - tail->scale;
	tail->places = packed_short_weight(header) + 1 + fraction;
	tail->dropped = tail->places - (int) (bytes.length / sizeof(uint16) - 1);
	return likely((header & (PACKED_FORM | PACKED_SHORT_SCALE)) ==
					  (PACKED_SHORT | tail->scale << PACKED_SHORT_SCALE_SHIFT) &&
				  (unsigned) tail->dropped < 4);
}

/* The last "count" places, at most four, in units of the scale. */
INLINE int64
tail_low(const Tail *tail, int count)
{
	uint64 word = load_word_before(tail->end) >> (16 * tail->dropped);

	return (int64) drop_zeros(digits_value(word, count), tail->padding);
}

/* Up to 18 decimal digits.  Their number decides only one branch, so few are mispredicted. */
INLINE bool
tail_narrow(const Tail *tail, int64 *value)
{
	if (likely((unsigned) (tail->places - 1) < 4))
		*value = tail_low(tail, tail->places);
	else if (tail->places != 5 ||
			 __builtin_mul_overflow(packed_word(tail->end - sizeof(uint16) * (5 - tail->dropped)),
									(int64) power_of_ten(16 - tail->padding), value) ||
			 __builtin_add_overflow(*value, tail_low(tail, 4), value))
		return false;
	*value = (*value ^ tail->sign) - tail->sign;
	return true;
}

/* Up to 32 decimal digits. */
INLINE bool
tail_wide(const Tail *tail, int128 *value)
{
	if (unlikely((unsigned) (tail->places - 1) >= 8))
		return false;
	*value = (uint64) tail_low(tail, Min(tail->places, 4));
	if (tail->places > 4)
		*value += (int128) digits_value(
					  load_word_before(tail->end - sizeof(uint16) * (4 - tail->dropped)),
					  tail->places - 4) *
				  (uint64) power_of_ten(16 - tail->padding);
	*value = (*value ^ tail->sign) - tail->sign;
	return true;
}

/* False for NaN and the infinities, a scale other than the expected one, or too many digits. */
INLINE bool
fixed_from_datum(Datum datum, int expected_scale, bool wide, Fixed *result)
{
	Tail tail;
	int64 narrow = 0;
	int128 value = 0;

	if (unlikely(!find_tail(datum, expected_scale, &tail) ||
				 !(wide ? tail_wide(&tail, &value) : tail_narrow(&tail, &narrow))))
	{
		Fixed uncommon;

		if (!specjit_fixed_unpack(datum, &uncommon) || (!wide && !fits_narrow(uncommon.value)) ||
			(expected_scale != FIXED_ANY_SCALE && uncommon.scale != expected_scale))
			return false;
		value = uncommon.value;
		narrow = (int64) value;
		tail.scale = uncommon.scale;
	}
	result->value = wide ? value : narrow;
	result->packed = datum;
	result->scale = expected_scale != FIXED_ANY_SCALE ? expected_scale : tail.scale;
	return true;
}

/* The numeric that it was read from, if there is one, and otherwise a new one. */
INLINE Datum
fixed_to_datum(const Fixed *value)
{
	return value->packed != 0 ? value->packed : specjit_fixed_pack(value);
}

#endif

/*
 * A value's word: 64 bits that never fall as the value rises, so that rows can be sorted without
 * being read.  A word is "whole" if no other value has it.  Integers' and floats' always are.
 */
#ifndef SPECJIT_WORDS_H
#define SPECJIT_WORDS_H

#include "fixed.h"
#include "floating.h"

#define WORD_MIDDLE (UINT64CONST(1) << 63)

/* A string's word has this many of its bytes, and then one more than its length, up to one more. */
#define WORD_BYTES 7

/* A numeric's has its weight, its first four digits, and a last bit that is set if it has more. */
#define WORD_DIGITS 4
#define WORD_WEIGHT_SHIFT 55
#define WORD_WEIGHT_BIAS 128

INLINE uint64
int_word(Datum datum, int length)
{
	int unused = 64 - 8 * length;

	return (uint64) ((int64) (datum << unused) >> unused) ^ WORD_MIDDLE;
}

/* All NaNs are equal, and the greatest.  So are the two zeros equal. */
INLINE uint64
float_word(Datum datum, int length)
{
	double value =
		float_from_datum(datum, length == sizeof(float4) ? PRECISION_FLOAT4 : PRECISION_FLOAT8);
	uint64 bits;

	memcpy(&bits, &value, sizeof(bits));
	if (unlikely(isnan(value)))
		return PG_UINT64_MAX - 1;
	return bits & WORD_MIDDLE ? -bits : bits | WORD_MIDDLE;
}

INLINE uint64
bytes_word(Bytes bytes)
{
	if (bytes.length > WORD_BYTES)
		return (__builtin_bswap64(load_word(bytes.data)) & ~UINT64CONST(0xFF)) | (WORD_BYTES + 2);
	return __builtin_bswap64(bytes_tail(bytes)) | (bytes.length + 1);
}

/* For a finite numeric that is not zero, whose weight fits. */
INLINE uint64
digits_word(const char *digits, size_t count, int weight, bool negative)
{
	size_t used = Min(count, WORD_DIGITS) * sizeof(uint16);
	uint64 first = digits_value(load_word_before(digits + used) >> (64 - 8 * used), WORD_DIGITS);
	uint64 magnitude = (uint64) (weight + WORD_WEIGHT_BIAS) << WORD_WEIGHT_SHIFT | first << 1 |
					   (count > WORD_DIGITS);

	return negative ? WORD_MIDDLE - magnitude : WORD_MIDDLE + magnitude;
}

/* Of any numeric. */
RUNTIME uint64 specjit_numeric_word(Datum datum);

INLINE uint64
numeric_word(Datum datum)
{
	Bytes bytes;
	uint16 header;

	if (unlikely(!bytes_in_place(datum, &bytes) ||
				 (packed_word(bytes.data) & PACKED_FORM) != PACKED_SHORT))
		return specjit_numeric_word(datum);
	if (bytes.length == sizeof(uint16))
		return WORD_MIDDLE;
	header = packed_word(bytes.data);
	return digits_word(bytes.data + sizeof(uint16), bytes.length / sizeof(uint16) - 1,
					   packed_short_weight(header), (header & PACKED_SHORT_NEGATIVE) != 0);
}

INLINE bool
orders_numbers(KeyOrder order)
{
	return order == ORDER_INT || order == ORDER_OID || order == ORDER_FLOAT ||
		   order == ORDER_NUMERIC;
}

/* For one of those orders. */
INLINE uint64
number_word(Datum datum, KeyOrder order, int length)
{
	if (order == ORDER_INT)
		return int_word(datum, length);
	if (order == ORDER_NUMERIC)
		return numeric_word(datum);
	return order == ORDER_OID ? WORD_MIDDLE + DatumGetObjectId(datum) : float_word(datum, length);
}

#endif

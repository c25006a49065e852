/*
 * A numeric as the server stores it, read in place.  The server's own macros for this format are
 * private to numeric.c, but the format is on disk and so cannot change.
 *
 * After the varlena header come 16 bits whose top two give the form.  The short form has the sign,
 * display scale and weight in those same bits; the long form has the weight in 16 more.  Digits in
 * base 10000 follow, most significant first, with no zeros at either end.  The first is worth
 * 10000 to the power of the weight.  Zero has no digits.
 */
#ifndef SPECJIT_PACKED_H
#define SPECJIT_PACKED_H

#include "bytes.h"

#define PACKED_BASE 10000
#define PACKED_BASE_DIGITS 4

#define PACKED_FORM 0xC000
#define PACKED_LONG_NEGATIVE 0x4000
#define PACKED_SHORT 0x8000
#define PACKED_SPECIAL 0xC000
#define PACKED_NAN 0xC000
#define PACKED_MINUS_INFINITY 0xF000

#define PACKED_LONG_SCALE 0x3FFF
#define PACKED_SHORT_NEGATIVE 0x2000
#define PACKED_SHORT_SCALE 0x1F80
#define PACKED_SHORT_SCALE_SHIFT 7
#define PACKED_SHORT_WEIGHT 0x007F

#define MOST_SHORT_SCALE (PACKED_SHORT_SCALE >> PACKED_SHORT_SCALE_SHIFT)

INLINE uint16
packed_word(const char *at)
{
	uint16 word;

	memcpy(&word, at, sizeof(word));
	return word;
}

INLINE int
packed_short_weight(uint16 header)
{
	return (int8) (header << 1) >> 1;
}

/* Compares any two numerics.  Only a toasted one makes it allocate, and that is freed again. */
RUNTIME int specjit_packed_order(Datum a, Datum b);

/*
 * A number that grows with a short-form value, made from its sign, weight and first two digits.
 * Different keys decide a comparison.
 */
INLINE bool
packed_leading_key(Datum datum, int64 *key)
{
	Bytes bytes;
	uint16 header;
	size_t used;
	uint64 digits;
	int64 magnitude;

	if (unlikely(!bytes_in_place(datum, &bytes)))
		return false;
	header = packed_word(bytes.data);
	used = Min(bytes.length, 3 * sizeof(uint16));
	digits = load_word_before(bytes.data + used) >> (64 - 8 * used) >> 16;
	magnitude = (int64) (packed_short_weight(header) + 128) << 32 | (uint32) (digits << 16) |
				(uint32) (digits >> 16);
	if (digits == 0)
		magnitude = 0;
	*key = (header & PACKED_SHORT_NEGATIVE) ? -magnitude : magnitude;
	return (header & PACKED_FORM) == PACKED_SHORT;
}

INLINE int
packed_order(Datum a, Datum b)
{
	int64 left;
	int64 right;

	if (likely(packed_leading_key(a, &left) && packed_leading_key(b, &right) && left != right))
		return left < right ? -1 : 1;
	return specjit_packed_order(a, b);
}

#endif

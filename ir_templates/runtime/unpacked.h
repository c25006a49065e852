/* The library's reader and writer of numerics, for the values that kernels leave to it. */
#ifndef SPECJIT_UNPACKED_H
#define SPECJIT_UNPACKED_H

#include "ir_templates/values/packed.h"

/* A numeric of any form, taken apart. */
typedef struct Unpacked
{
	const char *digits;
	int rank; /* -2 and 2 for the infinities, 3 for NaN, else the sign */
	int weight;
	int scale;
	int count;
} Unpacked;

static inline int
digit(const Unpacked *value, int index)
{
	return packed_word(value->digits + index * sizeof(uint16));
}

static inline bool
is_finite(const Unpacked *value)
{
	return value->rank >= -1 && value->rank <= 1;
}

/* False if it is toasted. */
static inline bool
take_apart(Datum datum, Unpacked *value)
{
	Bytes bytes;
	uint16 header;
	bool negative;

	if (!bytes_in_place(datum, &bytes))
		return false;
	header = packed_word(bytes.data);
	if ((header & PACKED_FORM) == PACKED_SPECIAL)
	{
		*value = (Unpacked) {.rank = header == PACKED_NAN ? 3 : 2};
		if (header == PACKED_MINUS_INFINITY)
			value->rank = -2;
		return true;
	}
	if ((header & PACKED_FORM) == PACKED_SHORT)
	{
		negative = (header & PACKED_SHORT_NEGATIVE) != 0;
		value->scale = (header & PACKED_SHORT_SCALE) >> PACKED_SHORT_SCALE_SHIFT;
		value->weight = packed_short_weight(header);
		value->digits = bytes.data + sizeof(uint16);
	}
	else
	{
		negative = (header & PACKED_LONG_NEGATIVE) != 0;
		value->scale = header & PACKED_LONG_SCALE;
		value->weight = (int16) packed_word(bytes.data + sizeof(uint16));
		value->digits = bytes.data + 2 * sizeof(uint16);
	}
	value->count = (int) ((bytes.data + bytes.length - value->digits) / sizeof(uint16));
	value->rank = negative ? -1 : 1;
	if (value->count == 0)
		value->rank = 0;
	return true;
}

/* In the short form.  It reads "room" digits, which may be more than it keeps. */
static inline Datum
make_numeric(const int16 *digits, int count, bool negative, int weight, int scale, size_t room)
{
	char *numeric = palloc(VARHDRSZ + (1 + room) * sizeof(uint16));
	uint16 *words = (uint16 *) VARDATA(numeric);

	Assert(scale <= MOST_SHORT_SCALE);
	SET_VARSIZE(numeric, VARHDRSZ + (1 + count) * sizeof(uint16));
	words[0] = PACKED_SHORT | (negative ? PACKED_SHORT_NEGATIVE : 0) |
			   scale << PACKED_SHORT_SCALE_SHIFT | (weight & PACKED_SHORT_WEIGHT);
	memcpy(words + 1, digits, room * sizeof(uint16));
	return PointerGetDatum(numeric);
}

#endif

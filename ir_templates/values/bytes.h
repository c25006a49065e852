/* Values that are equal exactly when their bytes are, read in place. */
#ifndef SPECJIT_BYTES_H
#define SPECJIT_BYTES_H

#include "ir_templates/template.h"

#include "utils/uuid.h"

#define HASH_MULTIPLIER UINT64CONST(0x9E3779B97F4A7C15)
#define EIGHT_SPACES UINT64CONST(0x2020202020202020)

typedef struct Bytes
{
	const char *data;
	size_t length;
} Bytes;

/* With its header of four bytes, which is not aligned in an array or a jsonb that has a short one.
 */
INLINE size_t
long_value_size(const char *value)
{
	varattrib_4b header;

	memcpy(&header, value, VARHDRSZ);
	return VARSIZE_4B(&header);
}

/* False for a compressed or external value. */
INLINE bool
bytes_in_place(Datum datum, Bytes *bytes)
{
	const char *value = DatumGetPointer(datum);

	if (likely(VARATT_IS_1B(value)))
	{
		*bytes = (Bytes) {VARDATA_1B(value), VARSIZE_1B(value) - VARHDRSZ_SHORT};
		return !VARATT_IS_1B_E(value);
	}
	*bytes = (Bytes) {value + VARHDRSZ, long_value_size(value) - VARHDRSZ};
	return VARATT_IS_4B_U(value);
}

INLINE void
bytes_trim_spaces(Bytes *bytes)
{
	while (bytes->length > 0)
	{
		uint64 differing = load_word_before(bytes->data + bytes->length) ^ EIGHT_SPACES;
		size_t spaces = differing == 0 ? 8 : __builtin_clzll(differing) / 8;

		bytes->length -= Min(spaces, bytes->length);
		if (differing != 0)
			break;
	}
}

/* The bytes that decide equality.  Detoasts into the current memory context if it must. */
INLINE Bytes
bytes_of(Datum datum, BytesKind kind)
{
	Bytes bytes = {DatumGetPointer(datum), UUID_LEN};

	if (kind != BYTES_UUID && unlikely(!bytes_in_place(datum, &bytes)))
		bytes_in_place(PointerGetDatum(PG_DETOAST_DATUM(datum)), &bytes);
	if (kind == BYTES_BPCHAR)
		bytes_trim_spaces(&bytes);
	return bytes;
}

/* The last eight bytes, or all of a shorter value. */
INLINE uint64
bytes_tail(Bytes bytes)
{
	size_t half_of_the_excess = 32 - 4 * Min(bytes.length, 8);

	return load_word_before(bytes.data + bytes.length) >> half_of_the_excess >> half_of_the_excess;
}

INLINE bool
bytes_equal(Bytes a, Bytes b)
{
	if (a.length != b.length || bytes_tail(a) != bytes_tail(b))
		return false;
	if (a.length <= 8)
		return true;
	if (a.length <= 16)
		return load_word(a.data) == load_word(b.data);
	return memcmp(a.data, b.data, a.length - 8) == 0;
}

/* Uuids are in the order of these numbers. */
INLINE uint128
uuid_number(Datum uuid)
{
	const char *data = DatumGetPointer(uuid);

	return (uint128) __builtin_bswap64(load_word(data)) << 64 |
		   __builtin_bswap64(load_word(data + 8));
}

#endif

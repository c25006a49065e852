/*
 * A string that is not copied: part of a stored value, or of a buffer.  As with any datum, the
 * eight bytes before it can be read.
 *
 * "Plain" strings are those of ASCII with no zero byte.  Each of their bytes is a character in
 * every encoding that a database can have.  What counts characters gives any other string to the
 * server's own function, and does not hand back, since a table may hold nothing else.
 */
#ifndef SPECJIT_SLICE_H
#define SPECJIT_SLICE_H

#include "bytes.h"

#include "miscadmin.h"

#define EVERY_BYTE(byte) (UINT64CONST(0x0101010101010101) * (uint8) (byte))

/* A "lazy" one has no bytes if it is toasted, for functions that need not read all of it. */
typedef struct Slice
{
	Bytes bytes;
	Datum origin; /* the datum that has just these bytes, or 0.  jsonb.h has another use. */
} Slice;

/* What lower or upper does under a collation.  The server is asked, at the first row. */
typedef struct Casing
{
	Oid collation;
	bool upper;
	bool is_known;
	bool is_usual; /* on ASCII, which in Turkish it is not */
	char buffer[256];
} Casing;

typedef struct Digest
{
	int64 calls;
	char hex[32];
} Digest;

/* Each allocates in the current memory context, if at all. */
RUNTIME Datum specjit_text_datum(Bytes bytes);
RUNTIME bool specjit_casing_is_usual(Casing *casing);
RUNTIME void specjit_change_case(Casing *casing, Slice *text);
RUNTIME void specjit_split_part(Slice *text, Bytes separator, int64 number);
RUNTIME void specjit_trim(Slice *text, Bytes set, bool left, bool right);
RUNTIME void specjit_replace(Slice *text, Bytes old, Bytes new);
RUNTIME void specjit_md5(Digest *digest, Bytes bytes);

/* Where the needle first occurs, or NULL.  It must not be empty. */
RUNTIME const char *specjit_find(Bytes text, Bytes needle);

INLINE Slice
slice_of(Datum datum)
{
	Slice slice = {.origin = datum};

	if (unlikely(!bytes_in_place(datum, &slice.bytes)))
	{
		slice.origin = PointerGetDatum(PG_DETOAST_DATUM(datum));
		(void) bytes_in_place(slice.origin, &slice.bytes);
	}
	return slice;
}

INLINE Datum
slice_to_datum(const Slice *slice)
{
	return slice->origin != 0 ? slice->origin : specjit_text_datum(slice->bytes);
}

INLINE Bytes
bytes_from(Bytes bytes, size_t start)
{
	return (Bytes) {bytes.data + start, bytes.length - start};
}

INLINE bool
is_plain_text(Bytes bytes)
{
	uint64 word = load_word_before(bytes.data + bytes.length);
	uint64 marks;

	if (bytes.length < 8)
	{
		uint64 before = PG_UINT64_MAX >> 8 * bytes.length;

		word = (word & ~before) | (EVERY_BYTE(1) & before);
	}
	marks = word | (word - EVERY_BYTE(1));
	for (size_t at = 0; at + 8 < bytes.length; at += 8)
		marks |= load_word(bytes.data + at) | (load_word(bytes.data + at) - EVERY_BYTE(1));
	return (marks & EVERY_BYTE(0x80)) == 0;
}

#endif

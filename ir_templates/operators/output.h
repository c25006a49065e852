/*
 * Writing values in their external forms, straight into a buffer.  An encoder that meets a value or
 * a setting that it does not handle writes nothing, and the server's own function is called.
 * Settings are read for each value, because a query can change them as it runs.
 *
 * The buffer has the limit of the server's, just under 1 GB, but an encoder never raises that
 * error: it declines a value that might not fit.  What the server's function returns is then
 * appended in the same pieces as the server would append it, since the error's detail gives their
 * sizes.
 */
#ifndef SPECJIT_OUTPUT_H
#define SPECJIT_OUTPUT_H

#include "ir_templates/values/bytes.h"
#include "ir_templates/frame.h"

#include "port/pg_bswap.h"
#include "utils/builtins.h"

#define PLAIN_PUNCTUATION "+-.: "

/* Enough for any value of a fixed-width type, with its length and a delimiter. */
#define SMALL_FIELD 64

typedef struct Output
{
	char *end; /* of what has been written */
	char *limit;
	char *start;

	/* COPY's options. */
	bool csv;
	bool single_column;
	char delimiter;
	char quote;
	char escape;
	Bytes null;
	Bytes converted_null;
	bool converts; /* text goes out in another encoding, so no encoder of ours may write it */
	int encoding;

	void (*send)(struct Output *out); /* takes a COPY's row when it is complete */
} Output;

typedef struct Column
{
	Encoder encoder;
	Output *output; /* of a COPY */
	bool force_quote;
	FmgrInfo function; /* the type's output or send function */

	/* Of an array, and in "element" of its elements. */
	struct Column *element;
	Oid type;
	int16 length;
	bool byval;
	char align;
} Column;

/* The fields of a ROW, which a kernel gives to our builders of JSON in place of the record. */
typedef struct LooseRecord
{
	char header; /* of an external datum, with a tag that none has */
	uint8 tag;
	int32 typmod;
	NullableDatum fields[FLEXIBLE_ARRAY_MEMBER];
} LooseRecord;

#define LOOSE_RECORD_TAG 255

/* Each makes that many bytes free.  At the limit, one returns false and the other raises. */
RUNTIME bool specjit_output_try_grow(Output *out, size_t size);
RUNTIME void specjit_output_grow(Output *out, size_t size);

/* The encoders that are too long to repeat in every kernel.  SMALL_FIELD bytes are free. */
RUNTIME bool specjit_encode_float(Output *out, Datum value, bool single);
RUNTIME bool specjit_encode_date(Output *out, Datum value);
RUNTIME bool specjit_encode_timestamp(Output *out, Datum value, bool zoned);
RUNTIME bool specjit_encode_uuid(Output *out, Datum value);
RUNTIME bool specjit_encode_numeric(Output *out, Datum value, bool binary);
RUNTIME bool specjit_encode_string(Output *out, Datum value, bool is_text, bool binary);
RUNTIME bool specjit_encode_array(Output *out, Datum *value, Column *column, bool binary);

RUNTIME Datum specjit_cast_by_server(Datum value, Column *column);

/* These write a whole field of a COPY, and in text leave a byte free for the delimiter. */
RUNTIME void specjit_field_by_server(Output *out, Datum value, Column *column, bool binary);
RUNTIME void specjit_null_field(Output *out);

/* Escapes or quotes, for COPY, what has been written since that offset.  Keeps a byte free. */
RUNTIME void specjit_escape_field(Output *out, size_t offset, bool force_quote);

/* The last byte is never used, as in a StringInfo, which is what the buffer grows as. */
INLINE void
output_allocate(Output *out, int size)
{
	out->start = out->end = palloc(size);
	out->limit = out->start + size - 1;
}

INLINE size_t
output_length(const Output *out)
{
	return out->end - out->start;
}

/* Makes that many bytes free, or returns false. */
INLINE bool
output_reserve(Output *out, size_t size)
{
	return likely((size_t) (out->limit - out->end) >= size) || specjit_output_try_grow(out, size);
}

/* Makes that many bytes free, or raises the server's error. */
INLINE void
output_require(Output *out, size_t size)
{
	if (unlikely((size_t) (out->limit - out->end) < size))
		specjit_output_grow(out, size);
}

INLINE void
output_append(Output *out, const void *data, size_t length)
{
	output_require(out, length);
	out->end = (char *) memcpy(out->end, data, length) + length;
}

/* The low "size" bytes, most significant first.  It writes eight. */
INLINE bool
put_big_endian(Output *out, uint64 value, int size)
{
	uint64 swapped = pg_hton64(value << (64 - 8 * size));

	memcpy(out->end, &swapped, sizeof(swapped));
	out->end += size;
	return true;
}

INLINE bool
encode_binary(Output *out, Datum value, Encoder encoder)
{
	switch (encoder)
	{
		case ENCODE_BOOL:
			return put_big_endian(out, DatumGetBool(value), 1);
		case ENCODE_INT2:
			return put_big_endian(out, value, 2);
		case ENCODE_INT4:
		case ENCODE_FLOAT4:
		case ENCODE_DATE:
			return put_big_endian(out, value, 4);
		case ENCODE_UUID:
			memcpy(out->end, DatumGetPointer(value), UUID_LEN);
			out->end += UUID_LEN;
			return true;
		case ENCODE_NUMERIC:
			return specjit_encode_numeric(out, value, true);
		case ENCODE_TEXT:
		case ENCODE_BYTEA:
			return specjit_encode_string(out, value, encoder == ENCODE_TEXT, true);
		case ENCODE_ARRAY:
		case ENCODE_SERVER:
			return false;
		default:
			return put_big_endian(out, value, 8);
	}
}

INLINE bool
encode_text(Output *out, Datum value, Encoder encoder)
{
	switch (encoder)
	{
		case ENCODE_BOOL:
			*out->end++ = DatumGetBool(value) ? 't' : 'f';
			return true;
		case ENCODE_INT2:
		case ENCODE_INT4:
			out->end += pg_ltoa(
				encoder == ENCODE_INT2 ? DatumGetInt16(value) : DatumGetInt32(value), out->end);
			return true;
		case ENCODE_INT8:
			out->end += pg_lltoa(DatumGetInt64(value), out->end);
			return true;
		case ENCODE_FLOAT4:
		case ENCODE_FLOAT8:
			return specjit_encode_float(out, value, encoder == ENCODE_FLOAT4);
		case ENCODE_DATE:
			return specjit_encode_date(out, value);
		case ENCODE_TIMESTAMP:
		case ENCODE_TIMESTAMPTZ:
			return specjit_encode_timestamp(out, value, encoder == ENCODE_TIMESTAMPTZ);
		case ENCODE_UUID:
			return specjit_encode_uuid(out, value);
		case ENCODE_NUMERIC:
			return specjit_encode_numeric(out, value, false);
		case ENCODE_TEXT:
		case ENCODE_BYTEA:
			return specjit_encode_string(out, value, encoder == ENCODE_TEXT, false);
		default:
			return false;
	}
}

/*
 * Writes a value that is not NULL, in binary after its length, and leaves a byte free.  Or writes
 * nothing and returns false; an array is then left in *value as it was detoasted.
 */
INLINE bool
encode_value(Output *out, Datum *value, Column *column, Encoder encoder, bool binary)
{
	size_t offset = output_length(out);
	uint32 length;
	bool written;

	if (encoder == ENCODE_SERVER || !output_reserve(out, SMALL_FIELD))
		return false;
	if (binary)
		out->end += sizeof(length);
	if (encoder == ENCODE_ARRAY)
		written = specjit_encode_array(out, value, column, binary);
	else
		written = binary ? encode_binary(out, *value, encoder) : encode_text(out, *value, encoder);
	if (unlikely(!written))
		out->end = out->start + offset;
	else if (binary)
	{
		length = pg_hton32(output_length(out) - offset - sizeof(length));
		memcpy(out->start + offset, &length, sizeof(length));
	}
	return written;
}

/* One column of a COPY row.  Text is followed by a delimiter, which the row's end replaces. */
INLINE void
encode_field(Output *out, Datum value, bool isnull, Column *column, Encoder encoder, bool binary,
			 bool escaped)
{
	size_t offset = output_length(out);
	const int32 null_length = -1;

	if (unlikely(isnull) && binary)
		output_append(out, &null_length, sizeof(null_length));
	else if (unlikely(isnull))
		specjit_null_field(out);
	else if (unlikely(!encode_value(out, &value, column, encoder, binary)))
		specjit_field_by_server(out, value, column, binary);
	else if (!binary && escaped)
		specjit_escape_field(out, offset, column->force_quote);
	if (!binary)
		*out->end++ = out->delimiter;
}

#endif

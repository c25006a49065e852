/*
 * Functions of strings, under deterministic collations where they compare, and the order of uuids.
 * Most take and return slices, which slice.h describes, so a part of a string is not copied until
 * it leaves the kernel.
 */
#include "order.h"
#include "slice.h"

#include "catalog/pg_collation_d.h"
#include "mb/pg_wchar.h"
#include "utils/fmgrprotos.h"

/* Reading a string of up to this length costs no more than asking about the encoding. */
#define SHORT_TEXT 64

/* For toasted values the server is asked, because it can often answer from their sizes alone. */
bool
text_equal(Datum a, Datum b, BytesKind kind)
{
	Bytes left;
	Bytes right;

	if (unlikely(!bytes_in_place(a, &left) || !bytes_in_place(b, &right)))
		return DatumGetBool(DirectFunctionCall2Coll(kind == BYTES_BPCHAR ? bpchareq : texteq,
													C_COLLATION_OID, a, b));
	if (kind == BYTES_BPCHAR)
	{
		bytes_trim_spaces(&left);
		bytes_trim_spaces(&right);
	}
	return bytes_equal(left, right);
}

bool
uuid_compare(Datum a, Datum b, Test test)
{
	return PASSES(test, uuid_number(a), uuid_number(b));
}

/* Tells the emitter how much room a Slice needs. */
Slice sample_slice;

void
as_slice(Datum datum, bool lazy, Slice *result)
{
	*result = (Slice) {.origin = datum};
	if (!lazy)
		*result = slice_of(datum);
	else if (unlikely(!bytes_in_place(datum, &result->bytes)))
		result->bytes = (Bytes) {0};
}

Datum
slice_datum(const Slice *slice)
{
	return slice_to_datum(slice);
}

INLINE bool
is_read(const Slice *slice)
{
	return likely(slice->bytes.data != NULL);
}

/* In the order of their bytes.  For "=" and "<>" they may be lazy. */
bool
slice_compare(const Slice *a, const Slice *b, Test test)
{
	if (test != TEST_EQ && test != TEST_NE)
	{
		int order = compare_bytes(a->bytes, b->bytes);

		return PASSES(test, order, 0);
	}
	if (is_read(a) && is_read(b))
		return bytes_equal(a->bytes, b->bytes) == (test == TEST_EQ);
	return DatumGetBool(DirectFunctionCall2Coll(texteq, C_COLLATION_OID, slice_to_datum(a),
												slice_to_datum(b))) == (test == TEST_EQ);
}

/* Where each byte is a character the server reads none of them, so a long string is not read. */
INLINE int64
count_characters(Bytes bytes)
{
	if (unlikely(bytes.length > SHORT_TEXT) && pg_database_encoding_max_length() == 1)
		return (int64) bytes.length;
	return likely(is_plain_text(bytes)) ? (int64) bytes.length
										: pg_mbstrlen_with_len(bytes.data, (int) bytes.length);
}

/* The first operand of this and of the next four may be lazy. */
int64
slice_length(const Slice *text, BytesKind kind)
{
	Bytes bytes = text->bytes;

	if (!is_read(text))
		return DatumGetInt32(
			DirectFunctionCall1(kind == BYTES_BPCHAR ? bpcharlen : textlen, text->origin));
	if (kind == BYTES_BPCHAR)
		bytes_trim_spaces(&bytes);
	return count_characters(bytes);
}

void
slice_substring(const Slice *text, int64 start, int64 count, Slice *result)
{
	Bytes head = {text->bytes.data, Min(Max(start + count - 1, 0), (int64) text->bytes.length)};

	if (is_read(text) && likely(count >= 0) && likely(is_plain_text(head)))
		*result = (Slice) {bytes_from(head, Min(Max(start - 1, 0), (int64) head.length))};
	else
		*result = slice_of(DirectFunctionCall3(text_substr, slice_to_datum(text),
											   Int32GetDatum(start), Int32GetDatum(count)));
}

void
slice_rest(const Slice *text, int64 start, Slice *result)
{
	if (is_read(text) && likely(is_plain_text(text->bytes)))
		*result =
			(Slice) {bytes_from(text->bytes, Min(Max(start - 1, 0), (int64) text->bytes.length))};
	else
		*result = slice_of(
			DirectFunctionCall2(text_substr_no_len, slice_to_datum(text), Int32GetDatum(start)));
}

/* left and right.  A negative count is of the characters to leave out, at the other end. */
void
slice_end(const Slice *text, int64 count, bool suffix, Slice *result)
{
	int64 length = (int64) text->bytes.length;
	int64 kept = count >= 0 ? Min(count, length) : Max(length + count, 0);
	Bytes head = {text->bytes.data, kept};

	if (is_read(text) && likely(count > PG_INT32_MIN) &&
		likely(is_plain_text(suffix || count < 0 ? text->bytes : head)))
		*result = (Slice) {suffix ? bytes_from(text->bytes, length - kept) : head};
	else
		*result = slice_of(DirectFunctionCall2(suffix ? text_right : text_left,
											   slice_to_datum(text), Int32GetDatum(count)));
}

/* Of UTF-8 that is cut short, for which the server raises an error.  Others may seem so too. */
INLINE bool
may_end_inside_character(Bytes bytes)
{
	const uint8 *end = (const uint8 *) bytes.data + bytes.length;

	return end[-1] >= 0xC0 || end[-2] >= 0xE0 || end[-3] >= 0xF0;
}

bool
slice_starts_with(const Slice *text, const Slice *prefix)
{
	if (!is_read(text) || unlikely(may_end_inside_character(text->bytes)))
		return DatumGetBool(DirectFunctionCall2Coll(text_starts_with, C_COLLATION_OID,
													slice_to_datum(text), slice_to_datum(prefix)));
	return text->bytes.length >= prefix->bytes.length &&
		   bytes_equal((Bytes) {text->bytes.data, prefix->bytes.length}, prefix->bytes);
}

int64
slice_position(const Slice *text, const Slice *needle)
{
	const char *found =
		needle->bytes.length > 0 ? specjit_find(text->bytes, needle->bytes) : text->bytes.data;

	return found != NULL
			   ? count_characters((Bytes) {text->bytes.data, found - text->bytes.data}) + 1
			   : 0;
}

void
slice_field(const Slice *text, const Slice *separator, int64 number, Slice *result)
{
	*result = *text;
	specjit_split_part(result, separator->bytes, number);
}

void
slice_trim(const Slice *text, const Slice *set, bool prefix, bool suffix, Slice *result)
{
	*result = *text;
	specjit_trim(result, set->bytes, prefix, suffix);
}

void
slice_replace(const Slice *text, const Slice *old, const Slice *new, Slice *result)
{
	*result = *text;
	specjit_replace(result, old->bytes, new->bytes);
}

void
slice_concat(const Slice *a, const Slice *b, Slice *result)
{
	size_t length = a->bytes.length + b->bytes.length;
	char *joined = palloc(VARHDRSZ + length);

	SET_VARSIZE(joined, VARHDRSZ + length);
	memcpy(joined + VARHDRSZ, a->bytes.data, a->bytes.length);
	memcpy(joined + VARHDRSZ + a->bytes.length, b->bytes.data, b->bytes.length);
	*result = (Slice) {{joined + VARHDRSZ, length}, PointerGetDatum(joined)};
}

void
slice_case(const Slice *text, Datum binding, Slice *result)
{
	*result = *text;
	specjit_change_case((Casing *) DatumGetPointer(binding), result);
}

void
slice_md5(const Slice *text, Datum binding, Slice *result)
{
	Digest *digest = (Digest *) DatumGetPointer(binding);

	specjit_md5(digest, text->bytes);
	*result = (Slice) {{digest->hex, sizeof(digest->hex)}};
}

/* The spellings that the server itself writes. */
bool
slice_to_bool(const Slice *text, bool *result)
{
	uint64 word = bytes_tail(text->bytes);
	size_t length = text->bytes.length;

	*result = (length == 1 && word == 't') || (length == 4 && word == load_word("true\0\0\0"));
	return *result || (length == 1 && word == 'f') ||
		   (length == 5 && word == load_word("false\0\0"));
}

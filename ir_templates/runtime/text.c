/*
 * The functions of strings that are too long to repeat in every kernel.  Those that depend on what
 * a character is do their own work only on ASCII, and give any other string to the server's
 * function.
 */
#include "ir_templates/values/search.h"

#include "catalog/pg_collation_d.h"
#include "lib/stringinfo.h"
#include "utils/builtins.h"

#define ASCII 128

/* A long text whose needle nearly matches in many places is quicker by the C library's search. */
#define LONG_TEXT 256

Datum
specjit_text_datum(Bytes bytes)
{
	return PointerGetDatum(cstring_to_text_with_len(bytes.data, (int) bytes.length));
}

const char *
specjit_find(Bytes text, Bytes needle)
{
	if (needle.length == 1)
		return memchr(text.data, needle.data[0], text.length);
	if (text.length >= LONG_TEXT)
		return memmem(text.data, text.length, needle.data, needle.length);
	return find_needle(text, &(Needle) {.bytes = needle}, false);
}

/* Eight bytes of ASCII at once. */
static inline uint64
change_case(uint64 word, bool upper)
{
	uint8 first = upper ? 'a' : 'A';
	uint64 letters = (word + EVERY_BYTE(0x80 - first)) & ~(word + EVERY_BYTE(0x80 - first - 26));

	return word ^ (letters & EVERY_BYTE(0x80)) >> 2;
}

/* No language's rule for a letter of ASCII depends on a neighbour that is ASCII too. */
bool
specjit_casing_is_usual(Casing *casing)
{
	char sample[ASCII - 1];
	Bytes changed;

	if (casing->is_known)
		return casing->is_usual;
	for (int i = 0; i < sizeof(sample); i++)
		sample[i] = (char) (i + 1);
	changed =
		slice_of(DirectFunctionCall1Coll(casing->upper ? upper : lower, casing->collation,
										 specjit_text_datum((Bytes) {sample, sizeof(sample)})))
			.bytes;
	casing->is_usual = changed.length == sizeof(sample);
	for (int i = 0; casing->is_usual && i < sizeof(sample); i++)
		casing->is_usual = changed.data[i] == (char) change_case(sample[i], casing->upper);
	casing->is_known = true;
	return casing->is_usual;
}

/* A short result is in the casing's buffer, after a word that may be written too. */
void
specjit_change_case(Casing *casing, Slice *text)
{
	Bytes from = text->bytes;
	char *to = casing->buffer;
	uint64 word;

	if (unlikely(!is_plain_text(from)) || unlikely(!specjit_casing_is_usual(casing)))
	{
		*text = slice_of(DirectFunctionCall1Coll(casing->upper ? upper : lower, casing->collation,
												 slice_to_datum(text)));
		return;
	}
	if (unlikely(sizeof(word) + from.length > sizeof(casing->buffer)))
		to = palloc_extended(sizeof(word) + from.length, MCXT_ALLOC_HUGE);
	to += sizeof(word);
	for (size_t at = 0; at + sizeof(word) < from.length; at += sizeof(word))
	{
		word = change_case(load_word(from.data + at), casing->upper);
		memcpy(to + at, &word, sizeof(word));
	}
	word = change_case(load_word_before(from.data + from.length) & EVERY_BYTE(0x7F), casing->upper);
	memcpy(to + from.length - sizeof(word), &word, sizeof(word));
	*text = (Slice) {.bytes = {to, from.length}};
}

static int64
count_fields(Bytes text, Bytes separator)
{
	int64 count = 1;

	for (const char *found; (found = specjit_find(text, separator)) != NULL; count++)
		text = bytes_from(text, found - text.data + separator.length);
	return count;
}

/* A text with no separator is returned as it came, as by the server. */
void
specjit_split_part(Slice *text, Bytes separator, int64 number)
{
	Bytes rest = text->bytes;
	const char *found;

	if (unlikely(number == 0 || separator.length == 0 || rest.length == 0))
	{
		*text =
			slice_of(DirectFunctionCall3Coll(split_part, C_COLLATION_OID, slice_to_datum(text),
											 specjit_text_datum(separator), Int32GetDatum(number)));
		return;
	}
	if (number < 0)
		number += count_fields(rest, separator) + 1;
	for (; (found = specjit_find(rest, separator)) != NULL && number > 1; number--)
		rest = bytes_from(rest, found - rest.data + separator.length);
	if (number != 1)
		rest.length = 0;
	else if (found != NULL)
		rest.length = found - rest.data;
	if (rest.length != text->bytes.length)
		*text = (Slice) {.bytes = rest};
}

static inline bool
is_in_set(char c, Bytes set)
{
	return set.length == 1 ? c == set.data[0] : memchr(set.data, c, set.length) != NULL;
}

void
specjit_trim(Slice *text, Bytes set, bool left, bool right)
{
	Bytes rest = text->bytes;

	if (unlikely(!is_plain_text(rest) || !is_plain_text(set)))
	{
		PGFunction one_side = left ? ltrim : rtrim;

		*text = slice_of(DirectFunctionCall2(left && right ? btrim : one_side, slice_to_datum(text),
											 specjit_text_datum(set)));
		return;
	}
	while (left && rest.length > 0 && is_in_set(rest.data[0], set))
		rest = bytes_from(rest, 1);
	while (right && rest.length > 0 && is_in_set(rest.data[rest.length - 1], set))
		rest.length--;
	*text = (Slice) {.bytes = rest};
}

/* It is appended in the server's pieces, so a result that is too long has the server's error. */
void
specjit_replace(Slice *text, Bytes old, Bytes new)
{
	Bytes rest = text->bytes;
	const char *found = old.length > 0 ? specjit_find(rest, old) : NULL;
	StringInfoData result;

	if (found == NULL)
		return;
	initStringInfo(&result);
	for (; found != NULL; found = specjit_find(rest, old))
	{
		CHECK_FOR_INTERRUPTS();
		appendBinaryStringInfoNT(&result, rest.data, (int) (found - rest.data));
		appendBinaryStringInfoNT(&result, new.data, (int) new.length);
		rest = bytes_from(rest, found - rest.data + old.length);
	}
	appendBinaryStringInfoNT(&result, rest.data, (int) rest.length);
	*text = (Slice) {.bytes = {result.data, result.len}};
}

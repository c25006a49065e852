/*
 * The buffer, choosing an encoder, and COPY's escapes and quotes.  Escaped and quoted text is
 * appended in the runs and single bytes that the server appends, so that a row of over 1 GB fails
 * at the same place, with the same numbers in its error.
 *
 * A field is written first, and escapes or quotes are added only if a scan of it finds a need.
 */
#include "output.h"

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "ir_templates/types.h"

#define FIRST_SIZE 1024

void
output_init(Output *out)
{
	output_allocate(out, FIRST_SIZE);
}

void
specjit_output_grow(Output *out, size_t size)
{
	StringInfoData buffer = {
		.data = out->start,
		.len = (int) output_length(out),
		.maxlen = (int) (out->limit - out->start) + 1,
	};

	Assert(out->end <= out->limit);
	enlargeStringInfo(&buffer, (int) Min(size, INT_MAX));
	out->start = buffer.data;
	out->end = buffer.data + buffer.len;
	out->limit = buffer.data + buffer.maxlen - 1;
}

bool
specjit_output_try_grow(Output *out, size_t size)
{
	if (size >= MaxAllocSize - output_length(out))
		return false;
	specjit_output_grow(out, size);
	return true;
}

Bytes
column_call_server(Column *column, Datum value, bool binary)
{
	const bytea *sent;
	const char *string;

	if (binary)
	{
		sent = SendFunctionCall(&column->function, value);
		return (Bytes) {VARDATA(sent), VARSIZE(sent) - VARHDRSZ};
	}
	string = OutputFunctionCall(&column->function, value);
	return (Bytes) {string, strlen(string)};
}

Datum
specjit_cast_by_server(Datum value, Column *column)
{
	return CStringGetTextDatum(OutputFunctionCall(&column->function, value));
}

/* By the function, so that a domain gets its base type's encoder. */
static Encoder
encoder_for(Oid function)
{
	const SqlType *type = sql_type_of_function(function);

	if (function == F_ARRAY_OUT || function == F_ARRAY_SEND)
		return ENCODE_ARRAY;
	return function == type->output || function == type->send ? type->encoder : ENCODE_SERVER;
}

void
column_init(Column *column, Oid type, bool binary)
{
	Column element = {0};
	Oid function;
	Oid parameter;
	char delimiter;
	bool is_varlena;

	(binary ? getTypeBinaryOutputInfo : getTypeOutputInfo)(type, &function, &is_varlena);
	fmgr_info(function, &column->function);
	column->encoder = encoder_for(function);
	if (column->encoder != ENCODE_ARRAY)
		return;

	column->encoder = ENCODE_SERVER;
	element.type = get_base_element_type(type);
	if (!OidIsValid(element.type))
		return;
	get_type_io_data(element.type, binary ? IOFunc_send : IOFunc_output, &element.length,
					 &element.byval, &element.align, &delimiter, &parameter, &function);
	element.encoder = encoder_for(function);
	if (element.encoder >= ENCODE_ARRAY || delimiter != ',')
		return;
	column->encoder = ENCODE_ARRAY;
	column->element = memcpy(palloc(sizeof(Column)), &element, sizeof(Column));
	fmgr_info(function, &column->element->function);
}

static bool
is_plain(char c)
{
	return isalnum((unsigned char) c) || strchr(PLAIN_PUNCTUATION, c) != NULL;
}

bool
column_needs_escaping(const Column *column, const Output *out)
{
	if (column->encoder > ENCODE_NUMERIC || column->force_quote || is_plain(out->delimiter))
		return true;
	return out->csv &&
		   (is_plain(out->quote) || (out->null.length > 0 && is_plain(out->null.data[0])));
}

/* Bytes to look for: two, and any below a bound, which is ' ' for control characters or else 0. */
typedef struct Specials
{
	char first;
	char second;
	uint8 bound;
} Specials;

/* Marks the first byte that is one of them, and perhaps later ones. */
static inline uint64
special_bytes(uint64 word, Specials specials)
{
	return bytes_below(word, specials.bound) | bytes_below(word ^ EVERY_BYTE(specials.first), 1) |
		   bytes_below(word ^ EVERY_BYTE(specials.second), 1);
}

/*
 * Does a field in the buffer have such a byte?  It may err towards yes.  A short one is read as it
 * was written, a whole word from its start, for which the encoder had room.
 */
INLINE bool
may_have(Bytes text, Specials specials)
{
	const char *end = text.data + text.length;

	if (text.length < 8)
		return special_bytes(load_word(text.data) | ~UINT64CONST(0) << 8 * text.length, specials) !=
			   0;
	for (const char *at = text.data; end - at > 8; at += 8)
	{
		if (special_bytes(load_word(at), specials) != 0)
			return true;
		CHECK_FOR_INTERRUPTS();
	}
	return special_bytes(load_word_before(end), specials) != 0;
}

/* Only in an encoding that no database can have may an ASCII byte be part of a longer character. */
static inline bool
embeds_ascii(const Output *out)
{
	return out->converts && PG_ENCODING_IS_CLIENT_ONLY(out->encoding);
}

static inline const char *
next_character(const Output *out, const char *at)
{
	return at +
		   (IS_HIGHBIT_SET(*at) && embeds_ascii(out) ? pg_encoding_mblen(out->encoding, at) : 1);
}

/* The next of them, or else the end. */
static const char *
next_special(const Output *out, const char *at, const char *end, Specials specials)
{
	for (; !embeds_ascii(out) && end - at >= 8; at += 8)
	{
		uint64 found = special_bytes(load_word(at), specials);

		CHECK_FOR_INTERRUPTS();
		if (found != 0)
			return at + __builtin_ctzll(found) / 8;
	}
	while (at < end && (uint8) *at >= specials.bound && *at != specials.first &&
		   *at != specials.second)
	{
		at = next_character(out, at);
		CHECK_FOR_INTERRUPTS();
	}
	return Min(at, end);
}

static inline void
put(Output *out, char c)
{
	output_append(out, &c, 1);
}

static void
append_escaped(Output *out, Bytes text)
{
	const char *end = text.data + text.length;
	const char *run = text.data;

	for (const char *at = run;
		 (at = next_special(out, at, end, (Specials) {'\\', out->delimiter, ' '})) < end; at++)
	{
		bool has_letter = *at >= '\b' && *at <= '\r';

		if (!has_letter && *at != '\\' && *at != out->delimiter)
			continue;
		output_append(out, run, at - run);
		put(out, '\\');
		run = at;
		if ((uint8) *at < ' ')
		{
			put(out, (char) (has_letter ? "btnvfr"[*at - '\b'] : *at));
			run++;
		}
	}
	output_append(out, run, end - run);
}

/* Quotes may be everywhere, as in JSON, so a word that has one is copied without a branch. */
static void
copy_with_escapes(Output *out, Bytes text)
{
	const Specials specials = {out->quote, out->escape, 0};
	const char *end = text.data + text.length;
	char *to = out->end;

	for (const char *at = text.data; at < end;)
	{
		const char *stop = at + Min(end - at, 8);

		CHECK_FOR_INTERRUPTS();
		if (stop - at == 8 && special_bytes(load_word(at), specials) == 0)
		{
			to = (char *) memcpy(to, at, 8) + 8;
			at = stop;
		}
		for (; at < stop; at++)
		{
			char c = *at;

			*to = specials.second;
			to += (c == specials.first) | (c == specials.second);
			*to++ = c;
		}
	}
	out->end = to;
}

/* Near the limit on a row's length, it is appended in the server's pieces, to fail as that does. */
static void
append_quoted(Output *out, Bytes text)
{
	const char *end = text.data + text.length;
	const char *run = text.data;

	put(out, out->quote);
	if (!embeds_ascii(out) && output_reserve(out, 2 * text.length + 2))
	{
		copy_with_escapes(out, text);
		run = end;
	}
	for (const char *at = run;
		 (at = next_special(out, at, end, (Specials) {out->quote, out->escape, 0})) < end;
		 at = next_character(out, at))
	{
		output_append(out, run, at - run);
		put(out, out->escape);
		run = at;
	}
	output_append(out, run, end - run);
	put(out, out->quote);
}

static inline bool
reads_as_null(const Output *out, Bytes text)
{
	return text.length == out->null.length && memcmp(text.data, out->null.data, text.length) == 0;
}

static inline bool
reads_as_end_marker(const Output *out, Bytes text)
{
	return out->single_column && text.length == 2 && text.data[0] == '\\' && text.data[1] == '.';
}

static bool
has_csv_syntax(const Output *out, Bytes text)
{
	const char *end = text.data + text.length;

	return next_special(out, text.data, end, (Specials) {out->delimiter, out->quote, 0}) < end ||
		   next_special(out, text.data, end, (Specials) {'\n', '\r', 0}) < end;
}

/* Takes back what has been written since the offset. */
static Bytes
take_back(Output *out, size_t offset)
{
	size_t length = output_length(out) - offset;

	out->end = out->start + offset;
	return (Bytes) {memcpy(palloc(length), out->end, length), length};
}

static void
quote_in_buffer(Output *out, size_t offset)
{
	size_t length = output_length(out) - offset;

	if (may_have((Bytes) {out->start + offset, length}, (Specials) {out->quote, out->escape, 0}) ||
		!output_reserve(out, 2))
	{
		append_quoted(out, take_back(out, offset));
		return;
	}
	memmove(out->start + offset + 1, out->start + offset, length);
	out->end += 2;
	out->start[offset] = out->end[-1] = out->quote;
}

void
specjit_escape_field(Output *out, size_t offset, bool force_quote)
{
	Bytes text = {out->start + offset, output_length(out) - offset};

	Assert(!out->converts && out->limit - text.data >= SMALL_FIELD);
	if (!out->csv && may_have(text, (Specials) {'\\', out->delimiter, ' '}))
		append_escaped(out, take_back(out, offset));
	else if (out->csv &&
			 (force_quote || reads_as_null(out, text) || reads_as_end_marker(out, text) ||
			  (may_have(text, (Specials) {out->delimiter, out->quote, ' '}) &&
			   has_csv_syntax(out, text))))
		quote_in_buffer(out, offset);
	output_require(out, 1);
}

Bytes
output_convert(const Output *out, Bytes text)
{
	const char *converted;

	if (!out->converts)
		return text;
	converted = pg_server_to_any(text.data, (int) text.length, out->encoding);
	return converted == text.data ? text : (Bytes) {converted, strlen(converted)};
}

void
output_append_field(Output *out, const char *string, bool force_quote)
{
	Bytes original = {string, strlen(string)};
	Bytes text = output_convert(out, original);

	if (!out->csv)
		append_escaped(out, text);
	else if (force_quote || reads_as_null(out, original) || reads_as_end_marker(out, text) ||
			 has_csv_syntax(out, text))
		append_quoted(out, text);
	else
		output_append(out, text.data, text.length);
	output_require(out, 1);
}

void
specjit_field_by_server(Output *out, Datum value, Column *column, bool binary)
{
	Bytes sent;
	uint32 length;

	if (!binary)
	{
		output_append_field(out, OutputFunctionCall(&column->function, value), column->force_quote);
		return;
	}
	sent = column_call_server(column, value, true);
	length = pg_hton32(sent.length);
	output_append(out, &length, sizeof(length));
	output_append(out, sent.data, sent.length);
}

void
specjit_null_field(Output *out)
{
	output_append(out, out->converted_null.data, out->converted_null.length);
	output_require(out, 1);
}

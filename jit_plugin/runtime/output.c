/* The buffer, choosing an encoder, and COPY's escapes and quotes. */
#include "output.h"

#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#define FIRST_SIZE 1024

void
output_init(Output *out)
{
	out->start = out->end = palloc(FIRST_SIZE);
	out->limit = out->start + FIRST_SIZE;
}

/* The limit on a row, and the error, are the server's. */
void
specjit_output_grow(Output *out, size_t size)
{
	size_t used = out->end - out->start;
	size_t capacity = Max(Min(2 * (used + size), MaxAllocSize), used + size);

	if (!AllocSizeIsValid(capacity))
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED), errmsg("out of memory")));
	out->start = repalloc(out->start, capacity);
	out->end = out->start + used;
	out->limit = out->start + capacity;
}

void
output_append(Output *out, const char *data, size_t length)
{
	output_reserve(out, length + 1);
	memcpy(out->end, data, length);
	out->end += length;
}

void
specjit_encode_by_server(Output *out, Datum value, Column *column, bool binary)
{
	if (binary)
	{
		const bytea *sent = SendFunctionCall(&column->function, value);

		output_append(out, VARDATA(sent), VARSIZE(sent) - VARHDRSZ);
	}
	else
	{
		const char *string = OutputFunctionCall(&column->function, value);

		output_append(out, string, strlen(string));
	}
}

/* By the function, so that a domain gets its base type's encoder. */
static Encoder
encoder_for(Oid function)
{
	static const struct
	{
		Oid output;
		Oid send;
		Encoder encoder;
	} encoders[] = {
		{F_BOOLOUT, F_BOOLSEND, ENCODE_BOOL},
		{F_INT2OUT, F_INT2SEND, ENCODE_INT2},
		{F_INT4OUT, F_INT4SEND, ENCODE_INT4},
		{F_INT8OUT, F_INT8SEND, ENCODE_INT8},
		{F_FLOAT4OUT, F_FLOAT4SEND, ENCODE_FLOAT4},
		{F_FLOAT8OUT, F_FLOAT8SEND, ENCODE_FLOAT8},
		{F_DATE_OUT, F_DATE_SEND, ENCODE_DATE},
		{F_TIMESTAMP_OUT, F_TIMESTAMP_SEND, ENCODE_TIMESTAMP},
		{F_TIMESTAMPTZ_OUT, F_TIMESTAMPTZ_SEND, ENCODE_TIMESTAMPTZ},
		{F_UUID_OUT, F_UUID_SEND, ENCODE_UUID},
		{F_NUMERIC_OUT, F_NUMERIC_SEND, ENCODE_NUMERIC},
		{F_TEXTOUT, F_TEXTSEND, ENCODE_TEXT},
		{F_VARCHAROUT, F_VARCHARSEND, ENCODE_TEXT},
		{F_BPCHAROUT, F_BPCHARSEND, ENCODE_TEXT},
		{F_BYTEAOUT, F_BYTEASEND, ENCODE_BYTEA},
		{F_ARRAY_OUT, F_ARRAY_SEND, ENCODE_ARRAY},
	};

	for (int i = 0; i < lengthof(encoders); i++)
	{
		if (encoders[i].output == function || encoders[i].send == function)
			return encoders[i].encoder;
	}
	return ENCODE_SERVER;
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

#define EVERY_BYTE(byte) (UINT64CONST(0x0101010101010101) * (uint8) (byte))

static inline uint64
bytes_below(uint64 word, uint8 bound)
{
	return (word - EVERY_BYTE(bound)) & ~word & EVERY_BYTE(0x80);
}

/* Does the text have a control character, or either of two others?  It may err towards yes. */
static bool
may_have(const char *at, const char *end, char first, char second)
{
	for (; at < end; at += 8)
	{
		uint64 word = end - at >= 8
						  ? load_word(at)
						  : bytes_tail((Bytes) {at, end - at}) | EVERY_BYTE(0xFF) << 8 * (end - at);

		if ((bytes_below(word, ' ') | bytes_below(word ^ EVERY_BYTE(first), 1) |
			 bytes_below(word ^ EVERY_BYTE(second), 1)) != 0)
			return true;
	}
	return false;
}

/* Takes back what has been written since the offset. */
static Bytes
take_back(Output *out, size_t offset)
{
	size_t length = out->end - out->start - offset;

	out->end = out->start + offset;
	return (Bytes) {memcpy(palloc(length), out->end, length), length};
}

static inline void
put(Output *out, char c)
{
	output_reserve(out, 2);
	*out->end++ = c;
}

static void
escape_text(Output *out, Bytes text)
{
	for (const char *at = text.data; at < text.data + text.length; at++)
	{
		bool has_letter = *at >= '\b' && *at <= '\r';

		if (has_letter || *at == '\\' || *at == out->delimiter)
			put(out, '\\');
		put(out, (char) (has_letter ? "btnvfr"[*at - '\b'] : *at));
	}
}

static bool
needs_quotes(const Output *out, Bytes text)
{
	const char triggers[] = {out->delimiter, out->quote, '\n', '\r'};

	if (bytes_equal(text, out->null) ||
		(out->single_column && text.length == 2 && text.data[0] == '\\' && text.data[1] == '.'))
		return true;
	if (!may_have(text.data, text.data + text.length, out->delimiter, out->quote))
		return false;
	for (int i = 0; i < lengthof(triggers); i++)
	{
		if (memchr(text.data, triggers[i], text.length) != NULL)
			return true;
	}
	return false;
}

static void
quote_text(Output *out, size_t offset)
{
	Bytes text = {out->start + offset, out->end - out->start - offset};

	if (!may_have(text.data, out->end, out->quote, out->escape))
	{
		output_reserve(out, 1);
		memmove(out->start + offset + 1, out->start + offset, text.length);
		out->start[offset] = out->quote;
		out->end++;
	}
	else
	{
		text = take_back(out, offset);
		put(out, out->quote);
		for (const char *at = text.data; at < text.data + text.length; at++)
		{
			if (*at == out->quote || *at == out->escape)
				put(out, out->escape);
			put(out, *at);
		}
	}
	put(out, out->quote);
}

/* No server encoding has an ASCII byte inside a longer character, and the text is in the server's.
 */
void
specjit_escape_field(Output *out, size_t offset, bool force_quote)
{
	Bytes text = {out->start + offset, out->end - out->start - offset};

	if (!out->csv && may_have(text.data, out->end, '\\', out->delimiter))
		escape_text(out, take_back(out, offset));
	else if (out->csv && (force_quote || needs_quotes(out, text)))
		quote_text(out, offset);
}

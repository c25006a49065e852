/*
 * Writing values as the text of a json.  The text must be the server's to the byte, so a value that
 * an encoder declines is taken back and written by the server's function.
 */
#include "json.h"

#include "utils/datetime.h"
#include "utils/json.h"

#include "ir_templates/values/jsonb.h"

/* Of YYYY-MM-DD, after which JSON has a T where the usual text has a space. */
#define DATE_LENGTH 10

static inline void
put(Output *out, char c)
{
	output_append(out, &c, 1);
}

static inline bool
encode(Output *out, JsonShape *shape, Datum value)
{
	return encode_value(out, &value, &shape->column, shape->column.encoder, false);
}

static pg_noinline void
write_time_by_server(Output *out, Encoder encoder, Datum value)
{
	Oid stamp = encoder == ENCODE_TIMESTAMP ? TIMESTAMPOID : TIMESTAMPTZOID;
	char text[MAXDATELEN + 1];

	(void) JsonEncodeDateTime(text, value, encoder == ENCODE_DATE ? DATEOID : stamp, NULL);
	output_append(out, text, strlen(text));
}

/* JSON has a T before the time, and always the minutes of an offset. */
static void
write_time(Output *out, JsonShape *shape, Datum value)
{
	size_t start = output_length(out);

	if (!encode(out, shape, value))
	{
		out->end = out->start + start;
		write_time_by_server(out, shape->column.encoder, value);
		return;
	}
	if (shape->column.encoder != ENCODE_DATE)
		out->start[start + DATE_LENGTH] = 'T';
	if (shape->column.encoder == ENCODE_TIMESTAMPTZ && out->end[-3] != ':')
		output_append(out, ":00", 3);
}

/* What the server makes of a zero byte depends on its release. */
bool
json_write_string(Output *out, JsonShape *shape, Datum value)
{
	Bytes bytes;

	if (shape->kind == AS_TIME)
	{
		write_time(out, shape, value);
		return true;
	}
	if (shape->kind == AS_LABEL && encode(out, shape, value))
		return true;
	bytes = shape->kind == AS_LABEL ? column_call_server(&shape->column, value, false)
									: bytes_of(value, BYTES_TEXT);
	if (!is_plain_text(bytes) && memchr(bytes.data, 0, bytes.length) != NULL)
		return false;
	output_append(out, bytes.data, bytes.length);
	return true;
}

static inline uint64
needs_escapes(uint64 word)
{
	return bytes_below(word, ' ') | bytes_below(word ^ EVERY_BYTE('"'), 1) |
		   bytes_below(word ^ EVERY_BYTE('\\'), 1);
}

/* How many bytes at its start need no escape.  The word after it can be read. */
static inline size_t
clean_length(Bytes text)
{
	for (size_t at = 0; at < text.length; at += sizeof(uint64))
	{
		uint64 marks = needs_escapes(load_word(text.data + at));

		if (marks != 0)
			return Min(at + __builtin_ctzll(marks) / 8, text.length);
	}
	return text.length;
}

static pg_noinline void
escape_from(Output *out, size_t offset)
{
	size_t length = output_length(out) - offset;
	Bytes rest = {memcpy(palloc0(length + sizeof(uint64)), out->start + offset, length), length};

	out->end = out->start + offset;
	for (;;)
	{
		size_t clean = clean_length(rest);
		uint8 c = rest.data[clean];
		char escape[8] = {'\\', (char) (c >= '\b' && c <= '\r' ? "btnufr"[c - '\b']
										: c < ' '			   ? 'u'
															   : c)};

		CHECK_FOR_INTERRUPTS();
		output_append(out, rest.data, clean);
		if (clean == rest.length)
			return;
		output_append(out, escape,
					  escape[1] == 'u' ? snprintf(escape, sizeof(escape), "\\u%04x", c) : 2);
		rest = bytes_from(rest, clean + 1);
	}
}

static bool
write_quoted(Output *out, JsonShape *shape, Datum value)
{
	size_t start = output_length(out) + 1;
	size_t clean;

	put(out, '"');
	if (!json_write_string(out, shape, value))
		return false;
	output_require(out, sizeof(uint64));
	memset(out->end, ' ', sizeof(uint64));
	clean = clean_length((Bytes) {out->start + start, output_length(out) - start});
	if (unlikely(start + clean < output_length(out)))
		escape_from(out, start + clean);
	put(out, '"');
	return true;
}

static bool
write_array(Output *out, JsonShape *shape, Datum array)
{
	Datum *values;
	bool *nulls;
	int count;

	if (!json_open_array(shape, array, &values, &nulls, &count))
		return false;
	put(out, '[');
	for (int i = 0; i < count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		if (i > 0)
			put(out, ',');
		json_write(out, shape->element, (NullableDatum) {values[i], nulls[i]});
	}
	put(out, ']');
	return true;
}

/* NaN and the infinities are strings. */
static void
write_number(Output *out, JsonShape *shape, Datum value)
{
	size_t start = output_length(out);
	Bytes text;
	bool is_string;

	if (likely(encode(out, shape, value) && (uint8) (out->end[-1] - '0') <= 9))
		return;
	out->end = out->start + start;
	text = column_call_server(&shape->column, value, false);
	is_string = (uint8) (text.data[text.length - 1] - '0') > 9;
	output_append(out, "\"", is_string);
	output_append(out, text.data, text.length);
	output_append(out, "\"", is_string);
}

/* If it returns false, the caller takes back what it has written. */
static inline bool
write_known(Output *out, JsonShape *shape, Datum value)
{
	Bytes text;

	switch (shape->kind)
	{
		case AS_NUMBER:
			write_number(out, shape, value);
			return true;
		case AS_BOOL:
			output_append(out, DatumGetBool(value) ? "true" : "false", DatumGetBool(value) ? 4 : 5);
			return true;
		case AS_STRING:
		case AS_TIME:
		case AS_LABEL:
			return write_quoted(out, shape, value);
		case AS_JSON:
		case AS_JSONB:
			text = shape->kind == AS_JSON ? bytes_of(value, BYTES_TEXT)
										  : column_call_server(&shape->column, value, false);
			output_append(out, text.data, strnlen(text.data, text.length));
			return true;
		case AS_ARRAY:
			return write_array(out, shape, value);
		case AS_RECORD:
			json_write_object(out, json_open_record(shape, value));
			return true;
		default:
			return false;
	}
}

void
json_write(Output *out, JsonShape *shape, NullableDatum value)
{
	size_t start = output_length(out);
	Bytes text = {"null", 4};

	if (!value.isnull && likely(write_known(out, shape, value.value)))
		return;
	out->end = out->start + start;
	if (!value.isnull)
		text = bytes_of(FunctionCall1(&shape->by_server, value.value), BYTES_TEXT);
	output_append(out, text.data, text.length);
}

void
json_write_object(Output *out, const JsonObject *object)
{
	put(out, object->is_array ? '[' : '{');
	for (JsonMember *member = object->members; member < object->members + object->count; member++)
	{
		output_append(out, member->label.data, member->label.length);
		json_write(out, &member->shape, object->values[member->number]);
	}
	put(out, object->is_array ? ']' : '}');
}

/*
 * The external forms of floats, dates, uuids, numerics, strings and arrays.  Nothing is assumed of
 * a value but its type's layout: a date may be out of range, and text may hold zero bytes or bytes
 * that its encoding forbids.  An encoder that returns false may have written something, which its
 * caller takes back.
 */
#include "output.h"

#include "access/detoast.h"
#include "access/tupmacs.h"
#include "common/shortest_dec.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/bytea.h"
#include "utils/float.h"
#include "utils/memutils.h"

#include "ir_templates/values/zone.h"
#include "unpacked.h"

/* How many bytes of a bytea are written between two checks for interrupts. */
#define HEX_STRETCH 65536

#define DECADE(tens) \
	tens "0" tens "1" tens "2" tens "3" tens "4" tens "5" tens "6" tens "7" tens "8" tens "9"
#define SIXTEEN(high) DECADE(high) high "a" high "b" high "c" high "d" high "e" high "f"

static const char decimal_pairs[] = DECADE("0") DECADE("1") DECADE("2") DECADE("3") DECADE("4")
	DECADE("5") DECADE("6") DECADE("7") DECADE("8") DECADE("9");

static const char hex_pairs[] = SIXTEEN("0") SIXTEEN("1") SIXTEEN("2") SIXTEEN("3") SIXTEEN("4")
	SIXTEEN("5") SIXTEEN("6") SIXTEEN("7") SIXTEEN("8") SIXTEEN("9") SIXTEEN("a") SIXTEEN("b")
		SIXTEEN("c") SIXTEEN("d") SIXTEEN("e") SIXTEEN("f");

static inline char *
two_digits(char *at, size_t value)
{
	return (char *) memcpy(at, decimal_pairs + 2 * value, 2) + 2;
}

static inline char *
four_digits(char *at, uint32 value)
{
	return two_digits(two_digits(at, value / 100), value % 100);
}

static inline char *
after(char *at, char separator)
{
	*at = separator;
	return at + 1;
}

static inline char *
hex_digits(char *at, const char *bytes, size_t count)
{
	for (size_t i = 0; i < count; i++)
		memcpy(at + 2 * i, hex_pairs + 2 * (size_t) (uint8) bytes[i], 2);
	return at + 2 * count;
}

bool
specjit_encode_float(Output *out, Datum value, bool single)
{
	if (extra_float_digits <= 0)
		return false;
	out->end += single ? float_to_shortest_decimal_bufn(DatumGetFloat4(value), out->end)
					   : double_to_shortest_decimal_bufn(DatumGetFloat8(value), out->end);
	return true;
}

static inline bool
can_encode_day(int64 days)
{
	return DateStyle == USE_ISO_DATES && days >= calendar_days(1, 1, 1) &&
		   days <= calendar_days(9999, 12, 31);
}

static bool
encode_day(Output *out, int64 days)
{
	CalendarDate date;

	if (!can_encode_day(days))
		return false;
	date = calendar_date(days);
	out->end = two_digits(
		after(two_digits(after(four_digits(out->end, date.year), '-'), date.month), '-'), date.day);
	return true;
}

bool
specjit_encode_date(Output *out, Datum value)
{
	return encode_day(out, DatumGetDateADT(value));
}

bool
specjit_encode_timestamp(Output *out, Datum value, bool zoned)
{
	int64 timestamp = DatumGetTimestamp(value);
	long offset = 0;
	uint64 time;
	char *at;

	if (!IS_VALID_TIMESTAMP(timestamp))
		return false;

	/* A remote time's offset is dear, and the server would have to find it again. */
	if (zoned && !can_encode_day(timestamp_days(timestamp)))
		return false;
	if (zoned)
		offset = zone_offset(zone_for(session_timezone), timestamp, false);
	if (offset == NO_OFFSET)
		return false;
	timestamp += offset * USECS_PER_SEC;
	if (!IS_VALID_TIMESTAMP(timestamp) || !encode_day(out, timestamp_days(timestamp)))
		return false;
	time = timestamp - timestamp_days(timestamp) * USECS_PER_DAY;
	at = two_digits(after(out->end, ' '), time / USECS_PER_HOUR);
	at = two_digits(after(at, ':'), time / USECS_PER_MINUTE % MINS_PER_HOUR);
	at = two_digits(after(at, ':'), time / USECS_PER_SEC % SECS_PER_MINUTE);
	time %= USECS_PER_SEC;
	if (time != 0)
		at = four_digits(two_digits(after(at, '.'), time / 10000), time % 10000);
	while (time != 0 && at[-1] == '0')
		at--;
	if (zoned)
		at = two_digits(after(at, offset < 0 ? '-' : '+'), labs(offset) / SECS_PER_HOUR);
	if (offset % SECS_PER_HOUR != 0)
		at = two_digits(after(at, ':'), labs(offset) / SECS_PER_MINUTE % MINS_PER_HOUR);
	if (offset % SECS_PER_MINUTE != 0)
		at = two_digits(after(at, ':'), labs(offset) % SECS_PER_MINUTE);
	out->end = at;
	return true;
}

bool
specjit_encode_uuid(Output *out, Datum value)
{
	const char *bytes = DatumGetPointer(value);
	char *at = hex_digits(out->end, bytes, 4);

	at = hex_digits(after(at, '-'), bytes + 4, 2);
	at = hex_digits(after(at, '-'), bytes + 6, 2);
	at = hex_digits(after(at, '-'), bytes + 8, 2);
	out->end = hex_digits(after(at, '-'), bytes + 10, 6);
	return true;
}

static inline int
digit_or_zero(const Unpacked *number, int index)
{
	return index >= 0 && index < number->count ? digit(number, index) : 0;
}

static bool
write_numeric(Output *out, const Unpacked *number)
{
	int first = number->weight >= 0 ? digit_or_zero(number, 0) : 0;
	int zeros = (first < 1000) + (first < 100) + (first < 10);
	char leading[8] = {0};
	char *at;

	if (!output_reserve(out, (size_t) Max(number->weight, 0) * PACKED_BASE_DIGITS + number->scale +
								 SMALL_FIELD))
		return false;
	at = after(out->end, '-') - (number->rank >= 0);
	four_digits(leading, first);
	memcpy(at, leading + zeros, PACKED_BASE_DIGITS);
	at += PACKED_BASE_DIGITS - zeros;
	for (int i = 1; i <= number->weight; i++)
		at = four_digits(at, digit_or_zero(number, i));
	if (number->scale > 0)
		at = after(at, '.');
	for (int place = 0; place < number->scale; place += PACKED_BASE_DIGITS)
		four_digits(at + place,
					digit_or_zero(number, number->weight + 1 + place / PACKED_BASE_DIGITS));
	out->end = at + number->scale;
	return true;
}

bool
specjit_encode_numeric(Output *out, Datum value, bool binary)
{
	Unpacked number;

	if (!take_apart(value, &number) || !is_finite(&number))
		return false;
	if (!binary)
		return write_numeric(out, &number);
	if (!output_reserve(out, number.count * sizeof(int16) + SMALL_FIELD))
		return false;
	put_big_endian(out,
				   (uint64) number.count << 48 | (uint64) (uint16) number.weight << 32 |
					   (number.rank < 0 ? PACKED_LONG_NEGATIVE << 16 : 0) | number.scale,
				   8);
	for (int i = 0; i < number.count; i++)
		put_big_endian(out, digit(&number, i), sizeof(int16));
	return true;
}

static void
write_hex(Output *out, Bytes bytes)
{
	out->end = after(after(out->end, '\\'), 'x');
	for (size_t done = 0; done < bytes.length; done += HEX_STRETCH)
	{
		CHECK_FOR_INTERRUPTS();
		out->end = hex_digits(out->end, bytes.data + done, Min(bytes.length - done, HEX_STRETCH));
	}
}

/* A short one takes no call: the bytes after it in its word are zero, and so end it. */
static inline void
write_to_first_zero(Output *out, Bytes text)
{
	uint64 word;

	if (text.length >= 8)
	{
		output_append(out, text.data, strnlen(text.data, text.length));
		return;
	}
	word = bytes_tail(text);
	memcpy(out->end, &word, sizeof(word));
	out->end += __builtin_ctzll(bytes_below(word, 1)) / 8;
}

/*
 * A text's send function converts to the client's encoding, whatever COPY's is, and otherwise
 * passes every byte.  Its output function returns a C string, which ends at the first zero byte.
 * Room is found before detoasting, so that a value which is declined is not fetched twice.
 */
bool
specjit_encode_string(Output *out, Datum value, bool is_text, bool binary)
{
	bool in_hex = !is_text && !binary;
	Bytes bytes;
	bool in_place = bytes_in_place(value, &bytes);
	size_t size = in_place ? bytes.length : toast_raw_datum_size(value);

	if ((in_hex && bytea_output != BYTEA_OUTPUT_HEX) ||
		(is_text && binary && pg_get_client_encoding() != GetDatabaseEncoding()) ||
		!output_reserve(out, (in_hex ? 2 * size : size) + SMALL_FIELD))
		return false;
	if (!in_place)
		bytes = bytes_of(value, BYTES_TEXT);
	if (in_hex)
		write_hex(out, bytes);
	else if (binary)
		output_append(out, bytes.data, bytes.length);
	else
		write_to_first_zero(out, bytes);
	return true;
}

#define QUOTED 1
#define ESCAPED 2

/* What each byte makes an array do to an element's text. */
static const uint8 in_element[256] = {
	['{'] = QUOTED,	 ['}'] = QUOTED,  [','] = QUOTED,	[' '] = QUOTED,
	['\t'] = QUOTED, ['\n'] = QUOTED, ['\v'] = QUOTED,	['\f'] = QUOTED,
	['\r'] = QUOTED, ['"'] = ESCAPED, ['\\'] = ESCAPED,
};

static bool
quote_element(Output *out, size_t offset)
{
	size_t length = output_length(out) - offset;
	int needs = length == 0 || (length == 4 && pg_strncasecmp(out->start + offset, "NULL", 4) == 0)
					? QUOTED
					: 0;
	size_t extra = 2;
	const char *from;
	char *to;

	for (const char *at = out->start + offset; at < out->end; at++)
	{
		CHECK_FOR_INTERRUPTS();
		needs |= in_element[(uint8) *at];
		extra += in_element[(uint8) *at] == ESCAPED;
	}
	if (needs == 0)
		return true;
	if (!output_reserve(out, extra + 1))
		return false;

	/* From the end, where there is room. */
	from = out->end;
	to = out->end += extra;
	*--to = '"';
	while (from > out->start + offset)
	{
		CHECK_FOR_INTERRUPTS();
		*--to = *--from;
		if (in_element[(uint8) *from] == ESCAPED)
			*--to = '\\';
	}
	*--to = '"';
	return true;
}

static bool
element_by_server(Output *out, Datum value, Column *element, bool binary)
{
	Bytes bytes = column_call_server(element, value, binary);

	if (!output_reserve(out, bytes.length + SMALL_FIELD))
		return false;
	if (binary)
		put_big_endian(out, bytes.length, sizeof(int32));
	output_append(out, bytes.data, bytes.length);
	return true;
}

static bool
null_element(Output *out, bool binary)
{
	if (!output_reserve(out, SMALL_FIELD))
		return false;
	output_append(out, binary ? "\377\377\377\377" : "NULL", 4);
	return true;
}

/* Leaves a byte free. */
INLINE bool
encode_element(Output *out, Datum value, Column *element, Encoder encoder, bool binary)
{
	size_t offset = output_length(out);
	bool may_need_quotes =
		!binary && encoder >= ENCODE_DATE && encoder != ENCODE_UUID && encoder != ENCODE_NUMERIC;

	return (likely(encode_value(out, &value, element, encoder, binary)) ||
			element_by_server(out, value, element, binary)) &&
		   (!may_need_quotes || quote_element(out, offset));
}

/* Inlined once for each of the commonest encoders. */
INLINE bool
encode_elements(Output *out, ArrayType *array, Column *element, Encoder encoder, bool binary)
{
	const uint8 *present = ARR_NULLBITMAP(array);
	char *at = ARR_DATA_PTR(array);
	int count = ARR_DIMS(array)[0];

	for (int i = 0; i < count; i++)
	{
		bool written;

		CHECK_FOR_INTERRUPTS();
		if (present != NULL && att_isnull(i, present))
			written = null_element(out, binary);
		else
		{
			written = encode_element(out, fetch_att(at, element->byval, element->length), element,
									 encoder, binary);
			at = att_addlength_pointer(at, element->length, at);
			at = (char *) att_align_nominal(at, element->align);
		}
		if (unlikely(!written))
			return false;
		if (!binary)
			*out->end++ = i < count - 1 ? ',' : '}';
	}
	return output_reserve(out, 1);
}

/*
 * The usual array has one dimension, counted from 1.  The server allocates a pointer for each
 * element, and so refuses some arrays whose text would fit.
 */
static bool
is_usual_array(const ArrayType *array, const Column *element)
{
	return ARR_NDIM(array) == 1 && ARR_LBOUND(array)[0] == 1 && ARR_DIMS(array)[0] > 0 &&
		   AllocSizeIsValid(ARR_DIMS(array)[0] * sizeof(char *)) &&
		   ARR_ELEMTYPE(array) == element->type;
}

bool
specjit_encode_array(Output *out, Datum *value, Column *column, bool binary)
{
	Column *element = column->element;
	ArrayType *array;

	/* An expanded array has its own idea of whether it has NULLs. */
	if (VARATT_IS_EXTERNAL_EXPANDED(DatumGetPointer(*value)))
		return false;
	array = DatumGetArrayTypeP(*value);
	*value = PointerGetDatum(array);
	if (!is_usual_array(array, element))
		return false;
	if (binary)
	{
		put_big_endian(out, UINT64CONST(1) << 32 | ARR_HASNULL(array), 8);
		put_big_endian(out, (uint64) element->type << 32 | ARR_DIMS(array)[0], 8);
		put_big_endian(out, 1, 4);
	}
	else
		*out->end++ = '{';

	if (element->encoder == ENCODE_UUID)
		return encode_elements(out, array, element, ENCODE_UUID, binary);
	if (element->encoder == ENCODE_INT4)
		return encode_elements(out, array, element, ENCODE_INT4, binary);
	return encode_elements(out, array, element, element->encoder, binary);
}

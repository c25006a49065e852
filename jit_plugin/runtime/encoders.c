/* The external forms of floats, dates, uuids, numerics, strings and arrays. */
#include "output.h"

#include "access/tupmacs.h"
#include "common/shortest_dec.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/bytea.h"
#include "utils/float.h"

#include "ir_templates/calendar.h"
#include "unpacked.h"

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

static bool
encode_day(Output *out, int64 days)
{
	CalendarDate date;

	if (DateStyle != USE_ISO_DATES || days < calendar_days(1, 1, 1) ||
		days > calendar_days(9999, 12, 31))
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

/* Finding a zone's offset at a given moment is most of the work, so only fixed zones are ours. */
bool
specjit_encode_timestamp(Output *out, Datum value, bool zoned)
{
	int64 timestamp = DatumGetTimestamp(value);
	long offset = 0;
	uint64 time;
	char *at;

	if (!IS_VALID_TIMESTAMP(timestamp) ||
		(zoned && (!pg_get_timezone_offset(session_timezone, &offset) ||
				   offset % SECS_PER_MINUTE != 0 || labs(offset) >= SECS_PER_DAY)))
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

static void
write_numeric(Output *out, const Unpacked *number)
{
	int first = number->weight >= 0 ? digit_or_zero(number, 0) : 0;
	int zeros = (first < 1000) + (first < 100) + (first < 10);
	char leading[8] = {0};
	char *at;

	output_reserve(out, (size_t) Max(number->weight, 0) * PACKED_BASE_DIGITS + number->scale +
							SMALL_FIELD);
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
}

bool
specjit_encode_numeric(Output *out, Datum value, bool binary)
{
	Unpacked number;

	if (!take_apart(value, &number) || !is_finite(&number))
		return false;
	if (!binary)
	{
		write_numeric(out, &number);
		return true;
	}
	output_reserve(out, number.count * sizeof(int16) + SMALL_FIELD);
	put_big_endian(out,
				   (uint64) number.count << 48 | (uint64) (uint16) number.weight << 32 |
					   (number.rank < 0 ? PACKED_LONG_NEGATIVE << 16 : 0) | number.scale,
				   8);
	for (int i = 0; i < number.count; i++)
		put_big_endian(out, digit(&number, i), sizeof(int16));
	return true;
}

/* A text's send function converts to the client's encoding, whatever COPY's is. */
bool
specjit_encode_string(Output *out, Datum value, bool is_text, bool binary)
{
	Bytes bytes;

	if (binary ? is_text && pg_get_client_encoding() != GetDatabaseEncoding()
			   : !is_text && bytea_output != BYTEA_OUTPUT_HEX)
		return false;
	bytes = bytes_of(value, BYTES_TEXT);
	if (is_text || binary)
	{
		output_append(out, bytes.data, bytes.length);
		return true;
	}
	output_reserve(out, 2 * bytes.length + SMALL_FIELD);
	out->end = hex_digits(after(after(out->end, '\\'), 'x'), bytes.data, bytes.length);
	return true;
}

static void
quote_element(Output *out, size_t offset)
{
	size_t length = out->end - out->start - offset;
	bool needed =
		length == 0 || (length == 4 && pg_strncasecmp(out->start + offset, "NULL", 4) == 0);
	size_t extra = 2;
	const char *from;
	char *to;

	for (const char *at = out->start + offset; at < out->end; at++)
	{
		extra += *at == '"' || *at == '\\';
		needed |=
			*at == '{' || *at == '}' || *at == ',' || *at == ' ' || (*at >= '\t' && *at <= '\r');
	}
	if (!needed && extra == 2)
		return;

	/* From the end, where there is room. */
	output_reserve(out, extra + 1);
	from = out->end;
	to = out->end += extra;
	*--to = '"';
	while (from > out->start + offset)
	{
		*--to = *--from;
		if (*from == '"' || *from == '\\')
			*--to = '\\';
	}
	*--to = '"';
}

/* Inlined once for each of the commonest encoders. */
INLINE void
encode_elements(Output *out, ArrayType *array, Column *element, Encoder encoder, bool binary)
{
	const bits8 *present = ARR_NULLBITMAP(array);
	char *at = ARR_DATA_PTR(array);
	int count = ARR_DIMS(array)[0];

	for (int i = 0; i < count; i++)
	{
		bool isnull = present != NULL && att_isnull(i, present);
		size_t offset = out->end - out->start;
		Datum value = 0;

		if (!isnull)
		{
			value = fetch_att(at, element->byval, element->length);
			at = att_addlength_pointer(at, element->length, at);
			at = (char *) att_align_nominal(at, element->align);
		}
		encode_value(out, value, isnull, element, encoder, binary);
		if (binary)
			continue;
		if (isnull)
			output_append(out, "NULL", 4);
		else if (encoder >= ENCODE_DATE && encoder != ENCODE_UUID && encoder != ENCODE_NUMERIC)
			quote_element(out, offset);
		*out->end++ = i < count - 1 ? ',' : '}';
	}
}

/* The usual array has one dimension, counted from 1.  Others are the server's. */
bool
specjit_encode_array(Output *out, Datum value, Column *column, bool binary)
{
	Column *element = column->element;
	ArrayType *array;

	/* An expanded array has its own idea of whether it has NULLs. */
	if (VARATT_IS_EXTERNAL_EXPANDED(DatumGetPointer(value)))
		return false;
	array = DatumGetArrayTypeP(value);
	if (ARR_NDIM(array) != 1 || ARR_DIMS(array)[0] == 0 || ARR_LBOUND(array)[0] != 1 ||
		ARR_ELEMTYPE(array) != element->type)
	{
		specjit_encode_by_server(out, PointerGetDatum(array), column, binary);
		return true;
	}
	if (binary)
	{
		put_big_endian(out, UINT64CONST(1) << 32 | ARR_HASNULL(array), 8);
		put_big_endian(out, (uint64) element->type << 32 | ARR_DIMS(array)[0], 8);
		put_big_endian(out, 1, 4);
	}
	else
		*out->end++ = '{';

	if (element->encoder == ENCODE_UUID)
		encode_elements(out, array, element, ENCODE_UUID, binary);
	else if (element->encoder == ENCODE_INT4)
		encode_elements(out, array, element, ENCODE_INT4, binary);
	else
		encode_elements(out, array, element, element->encoder, binary);
	output_reserve(out, 1);
	return true;
}

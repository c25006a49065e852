/*
 * to_char of a timestamp.  The format's other text is written once, and each row fills in the
 * fields.
 */
#include "ir_templates/values/format.h"

#include "ir_templates/values/calendar.h"
#include "ir_templates/values/slice.h"

/* A longer format is rare, and is left to the server. */
#define MOST_FORMAT_BYTES 128

typedef enum Field
{
	FIELD_YEAR,
	FIELD_ISO_YEAR,
	FIELD_QUARTER,
	FIELD_MONTH,
	FIELD_MONTH_NAME,
	FIELD_ISO_WEEK,
	FIELD_DAY_OF_YEAR,
	FIELD_DAY,
	FIELD_DAY_NAME,
	FIELD_HOUR,
	FIELD_HOUR_OF_CLOCK,
	FIELD_MINUTE,
	FIELD_SECOND,
	FIELD_MILLISECOND,
	FIELD_MICROSECOND,
	FIELD_OTHER /* that begins as one of these does */
} Field;

typedef struct Keyword
{
	const char *name;
	Field field;
	int width;
} Keyword;

/* Longer names come before those that they begin with. */
static const Keyword keywords[] = {
	{"YYYY", FIELD_YEAR, 4},		{"YY", FIELD_YEAR, 2},		   {"IYYY", FIELD_ISO_YEAR, 4},
	{"Q", FIELD_QUARTER, 1},		{"MM", FIELD_MONTH, 2},		   {"Mon", FIELD_MONTH_NAME, 3},
	{"IW", FIELD_ISO_WEEK, 2},		{"DDD", FIELD_DAY_OF_YEAR, 3}, {"DD", FIELD_DAY, 2},
	{"Dy", FIELD_DAY_NAME, 3},		{"HH24", FIELD_HOUR, 2},	   {"HH12", FIELD_HOUR_OF_CLOCK, 2},
	{"HH", FIELD_HOUR_OF_CLOCK, 2}, {"MI", FIELD_MINUTE, 2},	   {"SSSS", FIELD_OTHER, 0},
	{"SS", FIELD_SECOND, 2},		{"MS", FIELD_MILLISECOND, 3},  {"US", FIELD_MICROSECOND, 6},
};

typedef struct Place
{
	Field field;
	int width;
	char *at;
} Place;

struct TimeFormat
{
	Bytes result;
	int nplaces;
	Place places[FLEXIBLE_ARRAY_MEMBER];
};

/* A number's name may be all in lower case too. */
static const Keyword *
keyword_at(Bytes text)
{
	for (const Keyword *keyword = keywords; keyword < keywords + lengthof(keywords); keyword++)
	{
		size_t length = strlen(keyword->name);
		bool is_lower = keyword->field != FIELD_MONTH_NAME && keyword->field != FIELD_DAY_NAME;

		if (length > text.length)
			continue;
		for (size_t i = 0; i < length; i++)
			is_lower &= text.data[i] == (char) pg_ascii_tolower(keyword->name[i]);
		if (is_lower || memcmp(text.data, keyword->name, length) == 0)
			return keyword;
	}
	return NULL;
}

/* A letter that is not in quotes could begin a field or a modifier that is not known here. */
TimeFormat *
format_parse(Bytes text)
{
	TimeFormat *format;
	char *out;
	bool quoted = false;

	if (text.length == 0 || text.length > MOST_FORMAT_BYTES || !is_plain_text(text) ||
		memchr(text.data, '\\', text.length) != NULL)
		return NULL;
	format = palloc0(offsetof(TimeFormat, places) + text.length * sizeof(Place));
	format->result.data = out = palloc(3 * text.length);
	while (text.length > 0)
	{
		bool is_letter = !quoted && (uint8) (pg_ascii_tolower(*text.data) - 'a') <= 'z' - 'a';
		const Keyword *keyword = is_letter ? keyword_at(text) : NULL;

		if (is_letter && (keyword == NULL || keyword->field == FIELD_OTHER))
			return NULL;
		if (is_letter)
		{
			format->places[format->nplaces++] = (Place) {keyword->field, keyword->width, out};
			out += keyword->width;
		}
		else if (*text.data == '"')
			quoted = !quoted;
		else
			*out++ = *text.data;
		text = bytes_from(text, is_letter ? strlen(keyword->name) : 1);
	}
	format->result.length = out - format->result.data;
	return format;
}

static inline uint32
field_value(Field field, int64 days, CalendarDate date, uint64 time)
{
	switch (field)
	{
		case FIELD_YEAR:
			return date.year;
		case FIELD_ISO_YEAR:
			return calendar_date(thursday_of_week(days)).year;
		case FIELD_QUARTER:
			return (date.month + 2) / 3;
		case FIELD_ISO_WEEK:
			return iso_week(days);
		case FIELD_DAY_OF_YEAR:
			return days - calendar_days(date.year, 1, 1) + 1;
		case FIELD_DAY:
			return date.day;
		case FIELD_HOUR:
			return time / USECS_PER_HOUR;
		case FIELD_HOUR_OF_CLOCK:
			return (time / USECS_PER_HOUR + 11) % 12 + 1;
		case FIELD_MINUTE:
			return time / USECS_PER_MINUTE % MINS_PER_HOUR;
		case FIELD_SECOND:
			return time / USECS_PER_SEC % SECS_PER_MINUTE;
		case FIELD_MILLISECOND:
			return time % USECS_PER_SEC / 1000;
		case FIELD_MICROSECOND:
			return time % USECS_PER_SEC;
		default:
			return date.month;
	}
}

Bytes
specjit_format_timestamp(TimeFormat *format, int64 timestamp)
{
	int64 days = timestamp_days(timestamp);
	CalendarDate date;

	/* The ISO year of both ends has four digits too. */
	if (!IS_VALID_TIMESTAMP(timestamp) || days < calendar_days(1000, 1, 1) ||
		days > calendar_days(9999, 12, 31))
		return (Bytes) {0};
	date = calendar_date(days);
	for (const Place *place = format->places; place < format->places + format->nplaces; place++)
	{
		uint32 value = field_value(place->field, days, date, timestamp - days * USECS_PER_DAY);

		if (place->field == FIELD_MONTH_NAME)
			memcpy(place->at, &"JanFebMarAprMayJunJulAugSepOctNovDec"[3L * (value - 1)], 3);
		else if (place->field == FIELD_DAY_NAME)
			memcpy(place->at, &"MonTueWedThuFriSatSun"[3 * days_since_monday(days)], 3);
		else
		{
			for (int i = place->width; i > 0; value /= 10)
				place->at[--i] = (char) ('0' + value % 10);
		}
	}
	return format->result;
}

/* Date and timestamp arithmetic.  Anything out of range is handed back. */
#include "format.h"
#include "slice.h"
#include "zone.h"

#include <math.h>

/* Larger steps are rare, and include the infinite intervals.  Below it nothing here overflows. */
#define MOST_MONTHS 1000000

bool
date_add_days(int64 date, int64 days, bool subtract, int64 *result)
{
	if (unlikely(DATE_NOT_FINITE(date)))
	{
		*result = date;
		return true;
	}
	*result = subtract ? date - days : date + days;
	return IS_VALID_DATE(*result);
}

bool
date_difference(int64 a, int64 b, int64 *result)
{
	*result = a - b;
	return !DATE_NOT_FINITE(a) && !DATE_NOT_FINITE(b);
}

static bool
days_fit_timestamp(int64 days)
{
	return days >= MIN_TIMESTAMP / USECS_PER_DAY && days < END_TIMESTAMP / USECS_PER_DAY;
}

bool
date_to_timestamp(int64 date, int64 *result)
{
	if (likely(days_fit_timestamp(date)))
	{
		*result = date * USECS_PER_DAY;
		return true;
	}
	*result = DATE_IS_NOBEGIN(date) ? DT_NOBEGIN : DT_NOEND;
	return DATE_NOT_FINITE(date);
}

int64
timestamp_to_date(int64 timestamp)
{
	if (unlikely(TIMESTAMP_NOT_FINITE(timestamp)))
		return TIMESTAMP_IS_NOBEGIN(timestamp) ? DATEVAL_NOBEGIN : DATEVAL_NOEND;
	return timestamp_days(timestamp);
}

/* Moves a day by whole months, stopping at the end of a shorter month. */
static bool
add_months(int64 *days, int64 months)
{
	CalendarDate date = calendar_date(*days);
	int64 index = (int64) (date.year - FIRST_YEAR) * MONTHS_PER_YEAR + date.month - 1 + months;
	int32 year = (int32) (index / MONTHS_PER_YEAR) + FIRST_YEAR;
	int32 month = (int32) (index % MONTHS_PER_YEAR) + 1;
	int64 last;

	if (index < MONTHS_PER_YEAR || months < -MOST_MONTHS || months > MOST_MONTHS)
		return false;
	last = calendar_days(year + month / MONTHS_PER_YEAR, month % MONTHS_PER_YEAR + 1, 1) - 1;
	*days = Min(calendar_days(year, month, date.day), last);
	return days_fit_timestamp(*days);
}

/* Months, then days, then time, each of which must land in range. */
bool
timestamp_add(int64 timestamp, Datum interval, bool subtract, int64 *result)
{
	const Interval *span = DatumGetIntervalP(interval);
	int64 sign = subtract ? -1 : 1;
	int64 days = timestamp_days(timestamp);
	int64 time = timestamp - days * USECS_PER_DAY;

	if (span->time == PG_INT64_MIN)
		return false;
	/* An infinity stays as it is, unless the interval is infinite too. */
	*result = timestamp;
	if (unlikely(!IS_VALID_TIMESTAMP(timestamp)))
		return TIMESTAMP_NOT_FINITE(timestamp) && span->month >= -MOST_MONTHS &&
			   span->month <= MOST_MONTHS && span->day != PG_INT32_MIN;
	if (span->month != 0 && !add_months(&days, sign * span->month))
		return false;
	days += sign * span->day;
	return days_fit_timestamp(days) &&
		   !__builtin_add_overflow(days * USECS_PER_DAY + time, sign * span->time, result) &&
		   IS_VALID_TIMESTAMP(*result);
}

bool
timestamp_difference(int64 a, int64 b, Datum *result)
{
	Interval *span;
	int64 time;

	if (TIMESTAMP_NOT_FINITE(a) || TIMESTAMP_NOT_FINITE(b) || __builtin_sub_overflow(a, b, &time))
		return false;
	span = palloc(sizeof(Interval));
	span->month = 0;
	span->day = (int32) (time / USECS_PER_DAY);
	span->time = time % USECS_PER_DAY;
	*result = IntervalPGetDatum(span);
	return true;
}

/* From timestamptz to local time, or back. */
bool
timestamp_shift(int64 timestamp, Datum binding, bool subtract, int64 *result)
{
	const ZoneUse *use = (const ZoneUse *) DatumGetPointer(binding);
	int64 offset;

	*result = timestamp;
	if (unlikely(timestamp < MIN_TIMESTAMP + 2 * USECS_PER_DAY ||
				 timestamp >= END_TIMESTAMP - 2 * USECS_PER_DAY))
		return TIMESTAMP_NOT_FINITE(timestamp) && session_timezone == use->session;
	offset = zone_offset(use->zone, timestamp, subtract);
	*result += (subtract ? -offset : offset) * USECS_PER_SEC;
	return session_timezone == use->session && offset != NO_OFFSET && IS_VALID_TIMESTAMP(*result);
}

/* Months and then days are each added to the local time, which is settled again after each. */
bool
timestamp_add_zoned(int64 timestamp, Datum interval, Datum binding, bool subtract, int64 *result)
{
	const Interval *span = DatumGetIntervalP(interval);

	*result = timestamp;
	for (int step = 0; step < 3; step++)
	{
		Interval part = {.month = step == 0 ? span->month : 0,
						 .day = step == 1 ? span->day : 0,
						 .time = step == 2 ? span->time : 0};

		if ((part.month != 0 || part.day != 0 || part.time != 0) &&
			((step < 2 && !timestamp_shift(*result, binding, false, result)) ||
			 !timestamp_add(*result, IntervalPGetDatum(&part), subtract, result) ||
			 (step < 2 && !timestamp_shift(*result, binding, true, result))))
			return false;
	}
	return IS_VALID_TIMESTAMP(*result) || TIMESTAMP_NOT_FINITE(*result);
}

/* On a bin's edge before the origin, the server's answer depends on its release. */
bool
timestamp_bin(Datum interval, int64 timestamp, int64 origin, int64 *result)
{
	const Interval *span = DatumGetIntervalP(interval);
	int64 stride;
	int64 since;

	if (span->month != 0 || __builtin_mul_overflow(span->day, USECS_PER_DAY, &stride) ||
		__builtin_add_overflow(stride, span->time, &stride) || stride <= 0 ||
		stride > PG_INT64_MAX / 2 || !IS_VALID_TIMESTAMP(timestamp) ||
		!IS_VALID_TIMESTAMP(origin) || __builtin_sub_overflow(timestamp, origin, &since))
		return false;
	*result = timestamp - since % stride - (since < 0 ? stride : 0);
	return (since >= 0 || since % stride != 0) && IS_VALID_TIMESTAMP(*result);
}

bool
timestamp_of_epoch(double seconds, int64 *result)
{
	const double most_seconds = 1e11;

	if (unlikely(!(fabs(seconds) < most_seconds)))
		return false;
	seconds -= (double) (POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE) * SECS_PER_DAY;
	*result = (int64) rint(seconds * USECS_PER_SEC);
	return true;
}

bool
timestamp_format(int64 timestamp, Datum binding, Slice *result)
{
	*result =
		(Slice) {specjit_format_timestamp((TimeFormat *) DatumGetPointer(binding), timestamp)};
	return result->bytes.data != NULL;
}

bool
timestamp_truncate(int64 timestamp, TimeUnit unit, int64 *result)
{
	int64 days = timestamp_days(timestamp);
	uint64 time = timestamp - days * USECS_PER_DAY;
	CalendarDate date = calendar_date(days);

	if (unit == UNIT_HOUR)
		time -= time % USECS_PER_HOUR;
	else if (unit == UNIT_MINUTE)
		time -= time % USECS_PER_MINUTE;
	else
		time = unit == UNIT_SECOND ? time - time % USECS_PER_SEC : 0;

	if (unit == UNIT_YEAR)
		days = calendar_days(date.year, 1, 1);
	else if (unit == UNIT_QUARTER)
		days = calendar_days(date.year, date.month - (date.month - 1) % 3, 1);
	else if (unit == UNIT_MONTH)
		days -= date.day - 1;
	else if (unit == UNIT_WEEK)
		days -= days_since_monday(days);

	/* The server's weeks are odd before the common era. */
	*result = days * USECS_PER_DAY + (int64) time;
	return IS_VALID_TIMESTAMP(timestamp) && IS_VALID_TIMESTAMP(*result) &&
		   (unit != UNIT_WEEK || date.year > 1);
}

/* Seconds, and the epoch, are given in microseconds. */
bool
timestamp_field(int64 timestamp, TimeUnit unit, int64 *result)
{
	int64 days = timestamp_days(timestamp);
	int64 time = timestamp - days * USECS_PER_DAY;
	CalendarDate date = calendar_date(days);

	switch (unit)
	{
		case UNIT_YEAR:
			*result = date.year > 0 ? date.year : date.year - 1;
			break;
		case UNIT_QUARTER:
			*result = (date.month + 2) / 3;
			break;
		case UNIT_MONTH:
			*result = date.month;
			break;
		case UNIT_WEEK:
			*result = iso_week(days);
			return IS_VALID_TIMESTAMP(timestamp) && date.year > 1;
		case UNIT_DAY:
			*result = date.day;
			break;
		case UNIT_HOUR:
			*result = time / USECS_PER_HOUR;
			break;
		case UNIT_MINUTE:
			*result = time / USECS_PER_MINUTE % MINS_PER_HOUR;
			break;
		case UNIT_SECOND:
			*result = time % USECS_PER_MINUTE;
			break;
		case UNIT_DOW:
			*result = days_since_monday(days + 1);
			break;
		case UNIT_ISODOW:
			*result = days_since_monday(days) + 1;
			break;
		case UNIT_DOY:
			*result = days - calendar_days(date.year, 1, 1) + 1;
			break;
		default:
			/* Thousands of years out, the server's own answer depends on its release. */
			*result = timestamp + (POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE) * USECS_PER_DAY;
			return *result > -PG_INT64_MAX / 100 && *result < PG_INT64_MAX / 100;
	}
	return IS_VALID_TIMESTAMP(timestamp);
}

/* Intervals.  The infinite ones, and any near them, are handed back. */
#include "calendar.h"

/* Below this, the server's arithmetic in floats is exact. */
#define MOST_EXACT (INT64CONST(1) << 53)

INLINE int128
interval_span(Datum interval)
{
	const Interval *span = DatumGetIntervalP(interval);

	return (int128) ((int64) span->month * DAYS_PER_MONTH + span->day) * USECS_PER_DAY + span->time;
}

bool
interval_compare(Datum a, Datum b, Test test)
{
	return PASSES(test, interval_span(a), interval_span(b));
}

INLINE bool
is_moderate(int64 months_or_days)
{
	return months_or_days > PG_INT32_MIN && months_or_days < PG_INT32_MAX;
}

INLINE bool
make_interval_of(int64 months, int64 days, int64 time, Datum *result)
{
	Interval *span = palloc(sizeof(Interval));

	*span = (Interval) {.time = time, .day = (int32) days, .month = (int32) months};
	*result = IntervalPGetDatum(span);
	return is_moderate(months) && is_moderate(days);
}

bool
interval_add(Datum left, Datum right, bool subtract, Datum *result)
{
	const Interval *a = DatumGetIntervalP(left);
	const Interval *b = DatumGetIntervalP(right);
	int64 sign = subtract ? -1 : 1;
	int64 time;

	return is_moderate(a->month) && is_moderate(b->month) &&
		   !(subtract ? __builtin_sub_overflow(a->time, b->time, &time)
					  : __builtin_add_overflow(a->time, b->time, &time)) &&
		   make_interval_of(a->month + sign * b->month, a->day + sign * b->day, time, result);
}

/* A product by a float that is an integer. */
bool
interval_repeat(Datum interval, int64 times, Datum *result)
{
	const Interval *span = DatumGetIntervalP(interval);
	int64 time;

	return is_moderate(times) && is_moderate(span->month) &&
		   !__builtin_mul_overflow(span->time, times, &time) && time > -MOST_EXACT &&
		   time < MOST_EXACT &&
		   make_interval_of(span->month * times, span->day * times, time, result);
}

/* Its epoch, in microseconds.  Here, unlike in comparisons, a year has 365.25 days. */
bool
interval_length(Datum interval, int64 *result)
{
	const int64 extra_per_year = 21 * USECS_PER_DAY / 4;
	int64 years = DatumGetIntervalP(interval)->month / MONTHS_PER_YEAR;
	int128 length = interval_span(interval) + (int128) years * extra_per_year;

	*result = (int64) length;
	return length == *result;
}

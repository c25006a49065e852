/*
 * The proleptic Gregorian calendar, in days since 2000-01-01.  Years are counted from March inside
 * these functions, which puts the leap day last and makes the months' lengths a linear pattern.
 */
#ifndef SPECJIT_CALENDAR_H
#define SPECJIT_CALENDAR_H

#include "ir_templates/template.h"

#include "pgtime.h"
#include "utils/date.h"
#include "utils/timestamp.h"

#define DAYS_PER_ERA 146097 /* 400 years */

/*
 * Counting starts on 1 March of this year, before the server's first date, so nothing is negative.
 */
#define FIRST_YEAR (-4800)
#define DAYS_BEFORE_2000 ((2000 - FIRST_YEAR) / 400 * DAYS_PER_ERA - 60)

typedef struct CalendarDate
{
	int32 year; /* 0 is 1 BC */
	int32 month;
	int32 day;
} CalendarDate;

INLINE CalendarDate
calendar_date(int64 days)
{
	uint64 quarters = 4 * (uint64) (days + DAYS_BEFORE_2000) + 3;
	uint32 century = quarters / DAYS_PER_ERA;
	uint32 in_century = (quarters % DAYS_PER_ERA) | 3;
	uint32 in_year = in_century % 1461 / 4;
	uint32 month = (5 * in_year + 2) / 153;

	return (CalendarDate) {
		.year = FIRST_YEAR + (int32) (100 * century + in_century / 1461 + (month >= 10)),
		.month = (int32) (month < 10 ? month + 3 : month - 9),
		.day = (int32) (in_year - (153 * month + 2) / 5 + 1),
	};
}

INLINE int64
calendar_days(int32 year, int32 month, int32 day)
{
	uint64 years = year - FIRST_YEAR - (month <= 2);
	uint32 from_march = month > 2 ? month - 3 : month + 9;

	return (int64) (years * 365 + years / 4 - years / 100 + years / 400 +
					(153 * from_march + 2) / 5) +
		   day - 1 - DAYS_BEFORE_2000;
}

/* The day of a finite timestamp, rounding down. */
INLINE int64
timestamp_days(int64 timestamp)
{
	return (int64) (((uint64) timestamp - (uint64) MIN_TIMESTAMP) / USECS_PER_DAY) +
		   MIN_TIMESTAMP / USECS_PER_DAY;
}

/* 2000-01-01 was a Saturday. */
INLINE int64
days_since_monday(int64 days)
{
	return (int64) ((uint64) (days + 5 + INT64CONST(7) * POSTGRES_EPOCH_JDATE) % 7);
}

/* An ISO week belongs to the year of this day. */
INLINE int64
thursday_of_week(int64 days)
{
	return days + 3 - days_since_monday(days);
}

INLINE int64
iso_week(int64 days)
{
	int64 thursday = thursday_of_week(days);

	return (thursday - calendar_days(calendar_date(thursday).year, 1, 1)) / 7 + 1;
}

#endif

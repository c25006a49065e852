/*
 * A time zone's offsets, in a table that is filled from the server's own data as it is used.  Time
 * is cut into spans of 51 days, nearly all of which have at most one change of the clocks.
 */
#ifndef SPECJIT_ZONE_H
#define SPECJIT_ZONE_H

#include "calendar.h"

/*
 * A span is a power of two of microseconds, so a shift finds it.  The spans cover the years 1714 to
 * 2285, in 64 kB for each zone that the process uses.  The server is asked about any other time.
 */
#define ZONE_SPAN_BITS 42
#define ZONE_SPANS 4096
#define NO_OFFSET PG_INT32_MIN

/* Offsets are in seconds east of Greenwich. */
typedef struct ZoneSpan
{
	int64 change; /* 0 if the library must be asked */
	int32 before;
	int32 after;
} ZoneSpan;

typedef struct Zone
{
	pg_tz *source;
	ZoneSpan spans[ZONE_SPANS];
} Zone;

/* The session's zone decides what even the name of another means, and it can change. */
typedef struct ZoneUse
{
	const pg_tz *session;
	Zone *zone;
} ZoneUse;

/* It lasts as long as the process, as the server's does. */
extern Zone *zone_for(pg_tz *source);

RUNTIME int32 specjit_zone_offset(Zone *zone, int64 time, bool is_local);

/* To settle a local time, the server looks for the first change since a day before. */
INLINE uint64
zone_span_number(int64 time, bool is_local)
{
	return ((time - (is_local ? USECS_PER_DAY : 0)) >> ZONE_SPAN_BITS) + ZONE_SPANS / 2;
}

/*
 * At a valid timestamp, which is universal or local.  A local time that never was has the offset
 * from before the change, and one that came twice has that from after.
 */
INLINE int32
zone_offset(Zone *zone, int64 time, bool is_local)
{
	uint64 number = zone_span_number(time, is_local);
	const ZoneSpan *span = &zone->spans[number % ZONE_SPANS];

	if (unlikely(number >= ZONE_SPANS || span->change == 0))
		return specjit_zone_offset(zone, time, is_local);
	return time - (is_local ? span->after * USECS_PER_SEC : 0) >= span->change ? span->after
																			   : span->before;
}

#endif

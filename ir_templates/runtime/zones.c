/*
 * Filling the tables of time zones, and asking the server about the times that they do not cover.
 * A span is filled when it is first needed, and only if it has at most one change of the clocks.
 */
#include "ir_templates/values/zone.h"

#include "nodes/pg_list.h"
#include "utils/datetime.h"
#include "utils/memutils.h"

#define SECONDS_BEFORE_2000 ((int64) (POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE) * SECS_PER_DAY)

/* A local time can lie this far past the span that it is looked up in. */
#define MARGIN_SECONDS (INT64CONST(3) * SECS_PER_DAY)

Zone *
zone_for(pg_tz *source)
{
	static List *zones;
	static Zone *last;
	MemoryContext caller;
	ListCell *cell;

	if (likely(last != NULL && last->source == source))
		return last;
	foreach(cell, zones)
	{
		if (((Zone *) lfirst(cell))->source == source)
			return last = lfirst(cell);
	}
	caller = MemoryContextSwitchTo(TopMemoryContext);
	last = palloc0(sizeof(Zone));
	last->source = source;
	zones = lappend(zones, last);
	MemoryContextSwitchTo(caller);
	return last;
}

static pg_time_t
unix_time(int64 time)
{
	return time / USECS_PER_SEC - (time % USECS_PER_SEC < 0) + SECONDS_BEFORE_2000;
}

static int32
offset_at(const Zone *zone, pg_time_t time)
{
	const struct pg_tm *local = pg_localtime(&time, zone->source);

	return local != NULL && labs(local->tm_gmtoff) < SECS_PER_DAY ? (int32) local->tm_gmtoff
																  : NO_OFFSET;
}

/* The first after that time and up to the limit, or else the greatest time.  False on failure. */
static bool
next_change(const Zone *zone, pg_time_t time, pg_time_t limit, ZoneSpan *span)
{
	long before;
	long after;
	int is_dst;
	int found =
		pg_next_dst_boundary(&time, &before, &is_dst, &span->change, &after, &is_dst, zone->source);

	/* With an offset of days, a change beyond the limit would bear on local times before it. */
	if (found > 0 && labs(after) >= SECS_PER_DAY)
		return false;
	if (found == 0 || (found > 0 && span->change > limit))
	{
		span->change = PG_INT64_MAX;
		after = before;
	}
	if (found < 0 || before != offset_at(zone, time))
		return false;
	span->before = (int32) before;
	span->after = (int32) after;
	return span->change > time;
}

/* One that has several changes is marked as tried. */
static void
fill_span(Zone *zone, uint64 number)
{
	int64 start = ((int64) number - ZONE_SPANS / 2) * (INT64CONST(1) << ZONE_SPAN_BITS);
	pg_time_t limit = unix_time(start + (INT64CONST(1) << ZONE_SPAN_BITS)) + MARGIN_SECONDS;
	ZoneSpan span;
	ZoneSpan later;

	zone->spans[number].before = NO_OFFSET;
	if (!next_change(zone, unix_time(start), limit, &span))
		return;
	if (span.change != PG_INT64_MAX)
	{
		if (!next_change(zone, span.change, limit, &later) || later.change != PG_INT64_MAX ||
			later.before != span.after || span.change == SECONDS_BEFORE_2000)
			return;
		span.change = (span.change - SECONDS_BEFORE_2000) * USECS_PER_SEC;
	}
	zone->spans[number] = span;
}

int32
specjit_zone_offset(Zone *zone, int64 time, bool is_local)
{
	uint64 number = zone_span_number(time, is_local);
	struct pg_tm local;
	fsec_t fraction;

	if (number < ZONE_SPANS && zone->spans[number].before != NO_OFFSET)
		fill_span(zone, number);
	if (!is_local)
		return offset_at(zone, unix_time(time));
	if (timestamp2tm(time, NULL, &local, &fraction, NULL, NULL) != 0)
		return NO_OFFSET;
	return -DetermineTimeZoneOffset(&local, zone->source);
}

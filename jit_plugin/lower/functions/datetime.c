/*
 * The functions of dates and timestamps that have a unit, a format or a time zone.  Those must be
 * known now, since they choose the template or its binding.  The session's zone can change, so a
 * kernel checks it as it runs.
 */
#include "jit_plugin/lower/internal.h"

#include "utils/fmgroids.h"
#include "utils/fmgrprotos.h"

#include "ir_templates/values/format.h"
#include "ir_templates/values/slice.h"
#include "ir_templates/values/zone.h"

#define MICROSECOND_SCALE 6

static int
bind_zone(Lowering *lowering, pg_tz *zone)
{
	ZoneUse *use = palloc(sizeof(ZoneUse));

	*use = (ZoneUse) {session_timezone, zone_for(zone)};
	return bind_pointer(lowering, use);
}

static const SpecNode *
shift(Lowering *lowering, const SpecNode *timestamp, pg_tz *zone, bool to_utc)
{
	return NODE(OP_timestamp_shift, IMMEDIATES(bind_zone(lowering, zone), to_utc), timestamp);
}

/*
 * The server first looks for an abbreviation, which a setting defines.  None has a slash, and each
 * set of them has UTC.  A zone with leap seconds is left to the server.
 */
static pg_tz *
named_zone(const Term *name)
{
	Bytes given;
	const char *word;
	pg_tz *zone = NULL;

	if (!constant_bytes(name, &given) || given.length >= TZ_STRLEN_MAX || !is_plain_text(given))
		return NULL;
	word = pnstrdup(given.data, given.length);
	if (strchr(word, '/') != NULL)
		zone = pg_tzset(word);
	else if (pg_strcasecmp(word, "UTC") == 0 &&
			 DirectFunctionCall2(timestamptz_zone, name->constant, 0) == 0)
		zone = pg_tzset("GMT");
	return zone != NULL && pg_tz_acceptable(zone) ? zone : NULL;
}

static const SpecNode *
local_time(Lowering *lowering, Term value)
{
	const SpecNode *node = as(lowering, value, SPEC_INT);

	if (value.type == DATEOID)
		return NODE(OP_date_to_timestamp, NULL, node);
	return value.type == TIMESTAMPTZOID ? shift(lowering, node, session_timezone, false) : node;
}

static const SpecNode *
universal_time(Lowering *lowering, Term value)
{
	if (value.type == TIMESTAMPTZOID)
		return as(lowering, value, SPEC_INT);
	return shift(lowering, local_time(lowering, value), session_timezone, true);
}

/* Only the units' plain names; the server's other spellings are left to it. */
static bool
find_unit(const Term *name, TimeUnit *unit)
{
	Bytes given;
	const char *word;
	size_t length;

	if (!constant_bytes(name, &given))
		return false;
	for (*unit = 0; (word = spec_word(IMM_UNIT, *unit, &length)) != NULL; ++*unit)
	{
		if (given.length == length && pg_strncasecmp(given.data, word, length) == 0)
			return true;
	}
	return false;
}

static const SpecNode *
difference(const SpecNode *a, const SpecNode *b)
{
	return NODE(OP_int_subtract, IMMEDIATES(WIDTH_INT8), a, b);
}

static const SpecNode *
time_since(const SpecNode *local, TimeUnit unit)
{
	return difference(local, NODE(OP_timestamp_truncate, IMMEDIATES(unit), local));
}

/* The start of a day is settled afresh.  That of an hour keeps the offset that the time had. */
static const SpecNode *
lower_truncation(Lowering *lowering, const Term *arguments, pg_tz *zone)
{
	const SpecNode *time = as(lowering, arguments[1], SPEC_INT);
	const SpecNode *local;
	TimeUnit unit;

	if (zone == NULL || !find_unit(&arguments[0], &unit) || unit > UNIT_SECOND)
		return NULL;
	if (arguments[1].type != TIMESTAMPTZOID)
		return NODE(OP_timestamp_truncate, IMMEDIATES(unit), time);
	local = shift(lowering, time, zone, false);
	if (unit >= UNIT_HOUR)
		return difference(time, time_since(local, unit));
	return shift(lowering, NODE(OP_timestamp_truncate, IMMEDIATES(unit), local), zone, true);
}

static const SpecNode *
in_seconds(Lowering *lowering, const SpecNode *microseconds)
{
	return NODE(
		OP_float_divide, IMMEDIATES(PRECISION_FLOAT8),
		NODE(OP_int_to_float, IMMEDIATES(PRECISION_FLOAT8), microseconds),
		NODE(OP_int_to_float, IMMEDIATES(PRECISION_FLOAT8), int_literal(lowering, USECS_PER_SEC)));
}

static const SpecNode *
lower_field(Lowering *lowering, const Term *arguments, Term *result)
{
	bool is_date = arguments[1].type == DATEOID;
	const SpecNode *node;
	bool fractional;
	TimeUnit unit;

	if (!find_unit(&arguments[0], &unit) || (is_date && unit >= UNIT_HOUR && unit <= UNIT_SECOND) ||
		(result->type == FLOAT8OID ? unit == UNIT_SECOND : !settings.enable_numeric))
		return NULL;
	fractional = unit == UNIT_SECOND || (unit == UNIT_EPOCH && !is_date);
	node = NODE(OP_timestamp_field, IMMEDIATES(unit),
				unit == UNIT_EPOCH && !is_date ? as(lowering, arguments[1], SPEC_INT)
											   : local_time(lowering, arguments[1]));
	if (unit == UNIT_EPOCH && is_date)
		node =
			NODE(OP_int_divide, IMMEDIATES(WIDTH_INT8), node, int_literal(lowering, USECS_PER_SEC));
	if (result->type == FLOAT8OID)
		return fractional ? in_seconds(lowering, node)
						  : NODE(OP_int_to_float, IMMEDIATES(PRECISION_FLOAT8), node);
	result->scale = fractional ? MICROSECOND_SCALE : 0;
	result->digits = unit == UNIT_EPOCH ? 17 : 8;
	return NODE(fractional ? OP_microseconds_to_fixed : OP_int_to_fixed, NULL, node);
}

static const SpecNode *
lower_format(Lowering *lowering, const Term *arguments)
{
	Bytes text;
	const TimeFormat *format = constant_bytes(&arguments[1], &text) ? format_parse(text) : NULL;

	if (format == NULL)
		return NULL;
	return NODE(OP_timestamp_format, IMMEDIATES(bind_pointer(lowering, format)),
				local_time(lowering, arguments[0]));
}

/* Only days and months depend on the zone. */
static const SpecNode *
lower_zoned_sum(Lowering *lowering, const Term *arguments, bool subtract)
{
	const Interval *span = DatumGetIntervalP(arguments[1].constant);
	const SpecNode *time = as(lowering, arguments[0], SPEC_INT);
	const SpecNode *interval = as(lowering, arguments[1], SPEC_DATUM);

	if (arguments[1].is_constant && span->month == 0 && span->day == 0)
		return NODE(OP_timestamp_add, IMMEDIATES(subtract), time, interval);
	return NODE(OP_timestamp_add_zoned, IMMEDIATES(bind_zone(lowering, session_timezone), subtract),
				time, interval);
}

#define COMPARISONS(left, right) \
	{F_##left##_EQ_##right, F_##left##_NE_##right, F_##left##_LT_##right, \
	 F_##left##_LE_##right, F_##left##_GT_##right, F_##left##_GE_##right}

static const SpecNode *
lower_zoned_comparison(Lowering *lowering, Oid function, const Term *sides)
{
	static const Oid comparisons[][TEST_GE + 1] = {
		COMPARISONS(DATE, TIMESTAMPTZ), COMPARISONS(TIMESTAMPTZ, DATE),
		COMPARISONS(TIMESTAMP, TIMESTAMPTZ), COMPARISONS(TIMESTAMPTZ, TIMESTAMP)};
	Test test;

	for (int i = 0; i < lengthof(comparisons); i++)
	{
		const SpecNode *left;

		if (!find_test(function, comparisons[i], &test))
			continue;
		left = universal_time(lowering, sides[0]);
		return NODE(OP_int_compare, IMMEDIATES(test), left, universal_time(lowering, sides[1]));
	}
	return NULL;
}

const SpecNode *
lower_datetime_function(Lowering *lowering, Oid function, Oid collation, const Term *arguments,
						Term *result)
{
	pg_tz *zone;

	switch (function)
	{
		case F_DATE_TRUNC_TEXT_TIMESTAMP:
		case F_DATE_TRUNC_TEXT_TIMESTAMPTZ:
			return lower_truncation(lowering, arguments, session_timezone);
		case F_DATE_TRUNC_TEXT_TIMESTAMPTZ_TEXT:
			return lower_truncation(lowering, arguments, named_zone(&arguments[2]));
		case F_EXTRACT_TEXT_DATE:
		case F_EXTRACT_TEXT_TIMESTAMP:
		case F_EXTRACT_TEXT_TIMESTAMPTZ:
		case F_DATE_PART_TEXT_TIMESTAMP:
		case F_DATE_PART_TEXT_TIMESTAMPTZ:
			return lower_field(lowering, arguments, result);
		case F_TIMEZONE_TEXT_TIMESTAMP:
		case F_TIMEZONE_TEXT_TIMESTAMPTZ:
			zone = named_zone(&arguments[0]);
			return zone != NULL ? shift(lowering, as(lowering, arguments[1], SPEC_INT), zone,
										function == F_TIMEZONE_TEXT_TIMESTAMP)
								: NULL;
		case F_TIMESTAMPTZ_DATE:
		case F_TIMESTAMPTZ_TIMESTAMP:
			return universal_time(lowering, arguments[0]);
		case F_TIMESTAMP_TIMESTAMPTZ:
			return local_time(lowering, arguments[0]);
		case F_DATE_TIMESTAMPTZ:
			return NODE(OP_timestamp_to_date, NULL, local_time(lowering, arguments[0]));
		case F_TIME_TIMESTAMP:
		case F_TIME_TIMESTAMPTZ:
			return time_since(local_time(lowering, arguments[0]), UNIT_DAY);
		case F_TIMESTAMPTZ_PL_INTERVAL:
		case F_TIMESTAMPTZ_MI_INTERVAL:
			return lower_zoned_sum(lowering, arguments, function == F_TIMESTAMPTZ_MI_INTERVAL);
		case F_TO_CHAR_TIMESTAMP_TEXT:
		case F_TO_CHAR_TIMESTAMPTZ_TEXT:
			return lower_format(lowering, arguments);
		default:
			return lower_zoned_comparison(lowering, function, arguments);
	}
}

/* A factor that was cast from an integer is taken as that. */
static const SpecNode *
lower_repetition(Lowering *lowering, Term interval, Term factor)
{
	if (factor.node->op != OP_int_to_float ||
		spec_immediate(factor.node, IMM_PRECISION) != PRECISION_FLOAT8 ||
		!can_be_swapped((Term[]) {interval, factor}))
		return NULL;
	return NODE(OP_interval_repeat, NULL, as(lowering, interval, SPEC_DATUM),
				factor.node->children[0]);
}

const SpecNode *
lower_interval_function(Lowering *lowering, Oid function, Oid collation, const Term *arguments,
						Term *result)
{
	static const Oid comparisons[] = {F_INTERVAL_EQ, F_INTERVAL_NE, F_INTERVAL_LT,
									  F_INTERVAL_LE, F_INTERVAL_GT, F_INTERVAL_GE};
	TimeUnit unit;
	Test test;

	if (find_test(function, comparisons, &test))
		return NODE(OP_interval_compare, IMMEDIATES(test), arguments[0].node, arguments[1].node);
	if (function == F_INTERVAL_PL || function == F_INTERVAL_MI)
		return NODE(OP_interval_add, IMMEDIATES(function == F_INTERVAL_MI), arguments[0].node,
					arguments[1].node);
	if (function == F_INTERVAL_MUL || function == F_MUL_D_INTERVAL)
		return lower_repetition(lowering, arguments[function != F_INTERVAL_MUL],
								arguments[function == F_INTERVAL_MUL]);
	if (function != F_EXTRACT_TEXT_INTERVAL || !settings.enable_numeric ||
		!find_unit(&arguments[0], &unit) || unit != UNIT_EPOCH)
		return NULL;
	result->scale = MICROSECOND_SCALE;
	result->digits = 18;
	return NODE(OP_microseconds_to_fixed, NULL, NODE(OP_interval_length, NULL, arguments[1].node));
}

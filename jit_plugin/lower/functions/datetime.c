/* date_trunc, extract, and conversions to and from timestamptz. */
#include "jit_plugin/lower/internal.h"

#include "utils/fmgroids.h"

#include "ir_templates/values/calendar.h"

#define MICROSECOND_SCALE 6

/* NULL unless the session's zone has always had one offset, as UTC has. */
static const SpecNode *
shift(Lowering *lowering, const SpecNode *timestamp, bool to_utc)
{
	FixedZone *zone;
	long seconds;

	if (timestamp == NULL || !pg_get_timezone_offset(session_timezone, &seconds))
		return NULL;
	zone = palloc(sizeof(FixedZone));
	*zone = (FixedZone) {session_timezone, seconds * USECS_PER_SEC};
	return NODE(OP_timestamp_shift, IMMEDIATES(bind_pointer(lowering, zone), to_utc), timestamp);
}

static const SpecNode *
local_time(Lowering *lowering, Term value)
{
	const SpecNode *node = as(lowering, value, SPEC_INT);

	if (value.type == DATEOID)
		return NODE(OP_date_to_timestamp, NULL, node);
	return value.type == TIMESTAMPTZOID ? shift(lowering, node, false) : node;
}

static const SpecNode *
universal_time(Lowering *lowering, Term value)
{
	if (value.type == TIMESTAMPTZOID)
		return as(lowering, value, SPEC_INT);
	return shift(lowering, local_time(lowering, value), true);
}

/* Only the units' plain names; the server's other spellings are left to it. */
static bool
find_unit(const Term *name, TimeUnit *unit)
{
	Bytes given;
	const char *word;
	size_t length;

	if (!name->is_constant || !bytes_in_place(name->constant, &given))
		return false;
	for (*unit = 0; (word = spec_word(IMM_UNIT, *unit, &length)) != NULL; ++*unit)
	{
		if (given.length == length && pg_strncasecmp(given.data, word, length) == 0)
			return true;
	}
	return false;
}

static const SpecNode *
lower_truncation(Lowering *lowering, const Term *arguments)
{
	const SpecNode *node = local_time(lowering, arguments[1]);
	TimeUnit unit;

	if (node == NULL || !find_unit(&arguments[0], &unit) || unit > UNIT_SECOND)
		return NULL;
	node = NODE(OP_timestamp_truncate, IMMEDIATES(unit), node);
	return arguments[1].type == TIMESTAMPTZOID ? shift(lowering, node, true) : node;
}

static const SpecNode *
lower_field(Lowering *lowering, const Term *arguments, Term *result)
{
	const SpecNode *node;
	bool fractional;
	TimeUnit unit;

	if (!find_unit(&arguments[0], &unit))
		return NULL;
	fractional = unit == UNIT_SECOND || unit == UNIT_EPOCH;
	if ((arguments[1].type == DATEOID &&
		 (fractional || unit == UNIT_HOUR || unit == UNIT_MINUTE)) ||
		(result->type == FLOAT8OID ? fractional : !settings.enable_numeric))
		return NULL;
	node = unit == UNIT_EPOCH ? as(lowering, arguments[1], SPEC_INT)
							  : local_time(lowering, arguments[1]);
	if (node == NULL)
		return NULL;
	node = NODE(OP_timestamp_field, IMMEDIATES(unit), node);
	if (result->type == FLOAT8OID)
		return NODE(OP_int_to_float, IMMEDIATES(PRECISION_FLOAT8), node);
	result->scale = fractional ? MICROSECOND_SCALE : 0;
	result->digits = unit == UNIT_EPOCH ? 17 : 8;
	return NODE(fractional ? OP_microseconds_to_fixed : OP_int_to_fixed, NULL, node);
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

	for (int i = 0; i < lengthof(comparisons) * (TEST_GE + 1); i++)
	{
		Test test = i % (TEST_GE + 1);
		const SpecNode *left;
		const SpecNode *right;

		if (comparisons[i / (TEST_GE + 1)][test] != function)
			continue;
		left = universal_time(lowering, sides[0]);
		right = universal_time(lowering, sides[1]);
		if (left != NULL && right != NULL)
			return NODE(OP_int_compare, IMMEDIATES(test), left, right);
	}
	return NULL;
}

const SpecNode *
lower_datetime_function(Lowering *lowering, Oid function, const Term *arguments, Term *result)
{
	const SpecNode *node;

	switch (function)
	{
		case F_DATE_TRUNC_TEXT_TIMESTAMP:
		case F_DATE_TRUNC_TEXT_TIMESTAMPTZ:
			return lower_truncation(lowering, arguments);
		case F_EXTRACT_TEXT_DATE:
		case F_EXTRACT_TEXT_TIMESTAMP:
		case F_EXTRACT_TEXT_TIMESTAMPTZ:
		case F_DATE_PART_TEXT_TIMESTAMP:
		case F_DATE_PART_TEXT_TIMESTAMPTZ:
			return lower_field(lowering, arguments, result);
		case F_TIMESTAMPTZ_DATE:
		case F_TIMESTAMPTZ_TIMESTAMP:
			return universal_time(lowering, arguments[0]);
		case F_TIMESTAMP_TIMESTAMPTZ:
			return local_time(lowering, arguments[0]);
		case F_DATE_TIMESTAMPTZ:
			node = local_time(lowering, arguments[0]);
			return node != NULL ? NODE(OP_timestamp_to_date, NULL, node) : NULL;
		default:
			return lower_zoned_comparison(lowering, function, arguments);
	}
}

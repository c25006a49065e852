/*
 * Which of the server's functions have a template.  The simple ones are rows of a table here, and
 * the rest are found by the file for their family.  A function that has none is called.
 */
#include "jit_plugin/lower/internal.h"

#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

/* A cast that changes nothing, because of how kernels hold values. */
#define OP_SAME OP_LIMIT

typedef enum Rule
{
	RULE_NONE,
	RULE_DATES_AS_TIMESTAMPS,
	RULE_NEGATED
} Rule;

/* A template's width or precision comes from the result's type; this gives its other immediate. */
typedef struct Inline
{
	Oid function;
	SpecOp op;
	int32 immediate;
	Rule rule;
} Inline;

#define ROW(function, op, immediate, rule) {function, op, immediate, rule}
#define PLAIN(function, op) ROW(function, op, 0, RULE_NONE)

#define ORDERINGS(before, after, op, rule) \
	ROW(F_##before##LT##after, op, TEST_LT, rule), ROW(F_##before##LE##after, op, TEST_LE, rule), \
		ROW(F_##before##GT##after, op, TEST_GT, rule), \
		ROW(F_##before##GE##after, op, TEST_GE, rule)

/* Of two different types.  A type's own "=" and "<>" are in types.def. */
#define COMPARISONS(before, after, op, rule) \
	ROW(F_##before##EQ##after, op, TEST_EQ, rule), ROW(F_##before##NE##after, op, TEST_NE, rule), \
		ORDERINGS(before, after, op, rule)

#define OPERATORS(prefix, family) \
	PLAIN(F_##prefix##PL, OP_##family##_add), PLAIN(F_##prefix##MI, OP_##family##_subtract), \
		PLAIN(F_##prefix##MUL, OP_##family##_multiply), \
		PLAIN(F_##prefix##DIV, OP_##family##_divide)

#define ARITHMETIC(type, family) \
	ORDERINGS(type, , OP_##family##_compare, RULE_NONE), OPERATORS(type, family)

#define MIXED_ARITHMETIC(types, family) \
	COMPARISONS(types, , OP_##family##_compare, RULE_NONE), OPERATORS(types, family)

#define SIGNS(type, family) \
	PLAIN(F_##type##UM, OP_##family##_negate), PLAIN(F_##type##ABS, OP_##family##_abs), \
		PLAIN(F_ABS_##type, OP_##family##_abs)

#define INTEGER(type) \
	ARITHMETIC(type, int), SIGNS(type, int), PLAIN(F_##type##MOD, OP_int_modulo), \
		PLAIN(F_MOD_##type##_##type, OP_int_modulo), \
		ROW(F_##type##AND, OP_int_bitwise, BITWISE_AND, RULE_NONE), \
		ROW(F_##type##OR, OP_int_bitwise, BITWISE_OR, RULE_NONE), \
		ROW(F_##type##XOR, OP_int_bitwise, BITWISE_XOR, RULE_NONE), \
		PLAIN(F_FLOAT4_##type, OP_int_to_float), PLAIN(F_FLOAT8_##type, OP_int_to_float), \
		PLAIN(F_##type##_FLOAT4, OP_float_to_int), PLAIN(F_##type##_FLOAT8, OP_float_to_int)

static const Inline inlines[] = {
	INTEGER(INT4),
	INTEGER(INT8),
	INTEGER(INT2),
	MIXED_ARITHMETIC(INT48, int),
	MIXED_ARITHMETIC(INT84, int),
	MIXED_ARITHMETIC(INT24, int),
	MIXED_ARITHMETIC(INT42, int),
	MIXED_ARITHMETIC(INT28, int),
	MIXED_ARITHMETIC(INT82, int),
	PLAIN(F_INT4_INT2, OP_SAME),
	PLAIN(F_INT8_INT2, OP_SAME),
	PLAIN(F_INT8_INT4, OP_SAME),
	PLAIN(F_INT2_INT4, OP_int_cast),
	PLAIN(F_INT2_INT8, OP_int_cast),
	PLAIN(F_INT4_INT8, OP_int_cast),
	PLAIN(F_INT4_BOOL, OP_bool_to_int),
	PLAIN(F_BOOL_INT4, OP_int_to_bool),
	ORDERINGS(BOOL, , OP_int_compare, RULE_NONE),
	ORDERINGS(OID, , OP_int_compare, RULE_NONE),

	ARITHMETIC(FLOAT8, float),
	ARITHMETIC(FLOAT4, float),
	MIXED_ARITHMETIC(FLOAT48, float),
	MIXED_ARITHMETIC(FLOAT84, float),
	SIGNS(FLOAT4, float),
	SIGNS(FLOAT8, float),
	PLAIN(F_FLOAT8_FLOAT4, OP_SAME),
	PLAIN(F_FLOAT4_FLOAT8, OP_float_cast),
	ROW(F_FLOOR_FLOAT8, OP_float_round, ROUND_DOWN, RULE_NONE),
	ROW(F_CEIL_FLOAT8, OP_float_round, ROUND_UP, RULE_NONE),
	ROW(F_CEILING_FLOAT8, OP_float_round, ROUND_UP, RULE_NONE),
	ROW(F_TRUNC_FLOAT8, OP_float_round, ROUND_TO_ZERO, RULE_NONE),
	ROW(F_ROUND_FLOAT8, OP_float_round, ROUND_TO_EVEN, RULE_NONE),
	PLAIN(F_SQRT_FLOAT8, OP_float_root),
	PLAIN(F_DSQRT, OP_float_root),

	ORDERINGS(DATE_, , OP_int_compare, RULE_NONE),
	ORDERINGS(TIME_, , OP_int_compare, RULE_NONE),
	ORDERINGS(TIMESTAMP_, , OP_int_compare, RULE_NONE),
	ORDERINGS(TIMESTAMPTZ_, , OP_int_compare, RULE_NONE),
	COMPARISONS(DATE_, _TIMESTAMP, OP_int_compare, RULE_DATES_AS_TIMESTAMPS),
	COMPARISONS(TIMESTAMP_, _DATE, OP_int_compare, RULE_DATES_AS_TIMESTAMPS),
	ROW(F_DATE_PLI, OP_date_add_days, false, RULE_NONE),
	ROW(F_DATE_MII, OP_date_add_days, true, RULE_NONE),
	PLAIN(F_DATE_MI, OP_date_difference),
	PLAIN(F_TIMESTAMP_DATE, OP_date_to_timestamp),
	PLAIN(F_DATE_TIMESTAMP, OP_timestamp_to_date),
	ROW(F_TIMESTAMP_PL_INTERVAL, OP_timestamp_add, false, RULE_NONE),
	ROW(F_TIMESTAMP_MI_INTERVAL, OP_timestamp_add, true, RULE_NONE),
	ROW(F_DATE_PL_INTERVAL, OP_timestamp_add, false, RULE_DATES_AS_TIMESTAMPS),
	ROW(F_DATE_MI_INTERVAL, OP_timestamp_add, true, RULE_DATES_AS_TIMESTAMPS),
	PLAIN(F_DATE_BIN_INTERVAL_TIMESTAMP_TIMESTAMP, OP_timestamp_bin),
	PLAIN(F_DATE_BIN_INTERVAL_TIMESTAMPTZ_TIMESTAMPTZ, OP_timestamp_bin),
	PLAIN(F_TO_TIMESTAMP_FLOAT8, OP_timestamp_of_epoch),
	PLAIN(F_TIMESTAMP_MI, OP_timestamp_difference),
	PLAIN(F_TIMESTAMPTZ_MI, OP_timestamp_difference),

	ORDERINGS(UUID_, , OP_uuid_compare, RULE_NONE),
};

/* For a type's "=" or "<>".  Numerics have a lowering of their own. */
static bool
find_equality(const SqlType *type, Oid function, Oid collation, Inline *found)
{
	bool negated = function == type->unequal;

	*found = (Inline) {function, OP_int_compare, negated ? TEST_NE : TEST_EQ, RULE_NONE};
	switch (type->equality)
	{
		case EQUAL_INT:
			return true;
		case EQUAL_FLOAT:
			found->op = OP_float_compare;
			return true;
		case EQUAL_UUID:
			found->op = OP_uuid_compare;
			return true;
		case EQUAL_BYTES:
		case EQUAL_BPCHAR:
			*found = (Inline) {function, OP_text_equal, equality_bytes_kind(type->equality),
							   negated ? RULE_NEGATED : RULE_NONE};
			return !(type->traits & TYPE_COLLATED) || collation_equates_bytes(collation);
		case EQUAL_CALL:
		case EQUAL_NUMERIC:
			break;
	}
	return false;
}

static bool
find_inline(Oid function, Oid collation, Inline *found)
{
	const SqlType *type = sql_type_of_function(function);

	if (function == type->equal || function == type->unequal)
		return find_equality(type, function, collation, found);
	for (int i = 0; i < lengthof(inlines); i++)
	{
		if (inlines[i].function == function)
		{
			*found = inlines[i];
			return true;
		}
	}
	return false;
}

bool
find_test(Oid function, const Oid *functions, Test *test)
{
	for (*test = TEST_EQ; *test <= TEST_GE; ++*test)
	{
		if (functions[*test] == function)
			return true;
	}
	return false;
}

static const SpecNode *
lower_enum_order(Lowering *lowering, Oid function, Oid collation, const Term *sides, Term *result)
{
	Test test;

	if (!find_test(function, (Oid[]) {0, 0, F_ENUM_LT, F_ENUM_LE, F_ENUM_GT, F_ENUM_GE}, &test) ||
		!is_enum(sides[0].type))
		return NULL;
	return NODE(OP_enum_compare,
				IMMEDIATES(bind_pointer(lowering, lookup_type_cache(sides[0].type, 0)), test),
				as(lowering, sides[0], SPEC_INT), as(lowering, sides[1], SPEC_INT));
}

static const SpecNode *
apply(Lowering *lowering, const Inline *entry, Oid result_type, const Term *arguments)
{
	const SpecOpInfo *info = &spec_ops[entry->op];
	const SpecNode *operands[SPEC_MAX_OPERANDS];
	int32 immediate = entry->immediate;
	const SpecNode *node;
	int count = 0;

	for (; info->operands[count] != SPEC_NONE; count++)
	{
		operands[count] = as(lowering, arguments[count], info->operands[count]);
		if (entry->rule == RULE_DATES_AS_TIMESTAMPS && arguments[count].type == DATEOID)
			operands[count] = NODE(OP_date_to_timestamp, NULL, operands[count]);
	}
	if (info->immediates[0] == IMM_WIDTH)
		immediate = width_of(result_type);
	else if (info->immediates[0] == IMM_PRECISION)
		immediate = precision_of(result_type);
	node = spec_node(lowering_allocate, entry->op, IMMEDIATES(immediate), operands, count);
	return entry->rule == RULE_NEGATED ? NODE(OP_bool_not, NULL, node) : node;
}

/* False if the function has to be called: it has no template, or one that could fail too late. */
bool
lower_inline(Lowering *lowering, Expr *expr, Oid function, Oid collation, Term *arguments,
			 Term *result)
{
	static Family *const families[] = {lower_numeric_function,	 lower_datetime_function,
									   lower_interval_function,	 lower_text_function,
									   lower_pattern_function,	 lower_jsonb_function,
									   lower_container_function, lower_enum_order};
	Inline entry;

	*result = term(NULL, expr);
	for (int i = 0; result->node == NULL && i < lengthof(families); i++)
		result->node = families[i](lowering, function, collation, arguments, result);
	if (result->node == NULL && find_inline(function, collation, &entry))
		result->node = entry.op == OP_SAME ? as(lowering, arguments[0], native_type(result->type))
										   : apply(lowering, &entry, result->type, arguments);
	if (result->node == NULL)
		return false;
	return !(result->node->traits & SPEC_FALLIBLE) || !is_opaque(result, 1);
}

/* Is it "=" or "<>" on values that are equal when their integers, floats or bytes are? */
bool
is_equality(Oid function, Oid collation, bool *negated)
{
	Inline entry;

	if (!find_inline(function, collation, &entry) || entry.rule == RULE_DATES_AS_TIMESTAMPS)
		return false;
	*negated = entry.rule == RULE_NEGATED;
	if (entry.op == OP_text_equal)
		return true;
	*negated = entry.immediate == TEST_NE;
	return spec_ops[entry.op].immediates[0] == IMM_TEST &&
		   (entry.immediate == TEST_EQ || entry.immediate == TEST_NE);
}

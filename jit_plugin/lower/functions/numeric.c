/*
 * Numeric expressions as scaled integers.  Scales follow the server's rules for display scale.
 * The count of digits only chooses between 64 and 128 bits: the templates check every result.
 */
#include "jit_plugin/lower/internal.h"

#include "utils/fmgroids.h"

#include "ir_templates/values/fixed.h"

/*
 * A product with room for fewer digits than this before its point would often overflow and be
 * handed back, so it is not made a Fixed.
 */
#define LEAST_WHOLE_DIGITS 6

/* A quotient's scale is usually this, or four less. */
#define QUOTIENT_SCALE 20

/* With a divisor of a greater scale, the dividend is unlikely to fit once it has been scaled. */
#define MOST_DIVISOR_SCALE 12

void
numeric_decode_typmod(int32 typmod, int *precision, int *scale)
{
	typmod -= VARHDRSZ;
	*precision = typmod >> 16 & 0xffff;
	*scale = ((typmod & 0x7ff) ^ 1024) - 1024;
}

/* Only a class, so that similar queries share a kernel. */
static int
literal_digits(int128 value)
{
	static const int classes[] = {4, 9, FIXED_NARROW_DIGITS};

	for (int i = 0; i < lengthof(classes); i++)
	{
		if (value < power_of_ten(classes[i]) && value > -power_of_ten(classes[i]))
			return classes[i];
	}
	return FIXED_WIDE_DIGITS;
}

/* Sets the scale and digits of a numeric that is held as a datum. */
void
numeric_describe(Term *value)
{
	int32 typmod = exprTypmod((Node *) value->expr);
	Fixed constant;
	int precision;
	int scale;

	value->scale = FIXED_ANY_SCALE;
	value->digits = FIXED_WIDE_DIGITS;
	if (value->is_constant && specjit_fixed_unpack(value->constant, &constant))
	{
		value->scale = constant.scale;
		value->digits = literal_digits(constant.value);
	}
	else if (!value->is_constant && typmod >= VARHDRSZ)
	{
		numeric_decode_typmod(typmod, &precision, &scale);
		value->digits = precision + Max(-scale, 0);
		value->scale = Max(scale, 0);
	}
}

/* Columns that are declared longer than 128 bits seldom hold such values, so they are tried. */
bool
numeric_can_be_fixed(const Term *value)
{
	if (value->is_constant)
		return value->scale != FIXED_ANY_SCALE;
	return value->scale <= FIXED_MAX_SCALE && !value->overlong;
}

/* Would the scale of their product leave too few digits before the point for ordinary amounts? */
static bool
product_is_overlong(const Term *sides)
{
	int scale = (sides[0].is_quotient ? QUOTIENT_SCALE : sides[0].scale) +
				(sides[1].is_quotient ? QUOTIENT_SCALE : sides[1].scale);

	return scale > FIXED_MAX_SCALE || (sides[0].digits + sides[1].digits > FIXED_WIDE_DIGITS &&
									   scale > FIXED_WIDE_DIGITS - LEAST_WHOLE_DIGITS);
}

/*
 * For a function that is called.  What is computed from an overlong value has at least its scale.
 */
void
numeric_describe_call(Oid function, const Term *arguments, Term *result)
{
	if (function == F_NUMERIC_MUL && product_is_overlong(arguments))
		result->overlong = true;
	else if (function == F_NUMERIC_MUL || function == F_NUMERIC_DIV || function == F_NUMERIC_ADD ||
			 function == F_NUMERIC_SUB)
		result->overlong = arguments[0].overlong || arguments[1].overlong;
	result->is_quotient = function == F_NUMERIC_DIV;
}

bool
numeric_is_wide(const Term *value)
{
	return value->scale == FIXED_ANY_SCALE || value->digits > FIXED_NARROW_DIGITS;
}

static const SpecNode *
fixed_literal(Lowering *lowering, int128 value, int scale)
{
	bool wide = literal_digits(value) > FIXED_NARROW_DIGITS;
	Datum binding = Int64GetDatum((int64) value);

	if (wide)
		binding = PointerGetDatum(memcpy(palloc(sizeof(value)), &value, sizeof(value)));
	return LEAF(OP_fixed_constant, bind_datum(lowering, binding), scale, wide);
}

const SpecNode *
numeric_as_fixed(Lowering *lowering, Term value)
{
	Fixed constant;

	if (value.is_constant && specjit_fixed_unpack(value.constant, &constant))
		return fixed_literal(lowering, constant.value, constant.scale);
	return NODE(OP_fixed_unpack, IMMEDIATES(value.scale, numeric_is_wide(&value)), value.node);
}

/* Scales a literal once, here, rather than for each row. */
static void
match_scale(Lowering *lowering, Term *literal, const Term *other)
{
	Fixed constant;
	int128 scaled;

	if (literal->is_constant && other->scale > literal->scale &&
		specjit_fixed_unpack(literal->constant, &constant) &&
		fixed_at_scale(&constant, other->scale, true, &scaled))
	{
		literal->node = fixed_literal(lowering, scaled, other->scale);
		literal->scale = other->scale;
		literal->digits = literal_digits(scaled);
	}
}

static bool
either_scale_varies(const Term *sides)
{
	return sides[0].scale == FIXED_ANY_SCALE || sides[1].scale == FIXED_ANY_SCALE;
}

/* Brings two operands to one scale, as far as is known now, and describes them at that scale. */
static void
align(Lowering *lowering, Term *sides, Term *common)
{
	match_scale(lowering, &sides[0], &sides[1]);
	match_scale(lowering, &sides[1], &sides[0]);
	common->scale = Max(sides[0].scale, sides[1].scale);
	common->digits =
		Max(sides[0].digits - sides[0].scale, sides[1].digits - sides[1].scale) + common->scale;
	if (either_scale_varies(sides))
		common->scale = FIXED_ANY_SCALE;
}

static bool
both_can_be_fixed(const Term *sides)
{
	return numeric_can_be_fixed(&sides[0]) && numeric_can_be_fixed(&sides[1]) &&
		   !is_opaque(sides, 2);
}

/* Stored values of unknown or great length are compared digit by digit, which cannot fail. */
static const SpecNode *
lower_comparison(Lowering *lowering, Test test, Term *sides)
{
	bool computed = sides[0].node->type == SPEC_FIXED || sides[1].node->type == SPEC_FIXED;
	bool bounded = !either_scale_varies(sides) &&
				   Max(sides[0].digits - sides[0].scale, sides[1].digits - sides[1].scale) +
						   Max(sides[0].scale, sides[1].scale) <=
					   FIXED_WIDE_DIGITS;
	Term common;

	if (!both_can_be_fixed(sides) || (!computed && !bounded))
		return NODE(OP_packed_compare, IMMEDIATES(test), as(lowering, sides[0], SPEC_DATUM),
					as(lowering, sides[1], SPEC_DATUM));
	align(lowering, sides, &common);
	return NODE(OP_fixed_compare, IMMEDIATES(test, numeric_is_wide(&common)),
				as(lowering, sides[0], SPEC_FIXED), as(lowering, sides[1], SPEC_FIXED));
}

static const SpecNode *
lower_sum(Lowering *lowering, bool subtract, Term *sides, Term *result)
{
	if (!both_can_be_fixed(sides))
		return NULL;
	align(lowering, sides, result);
	result->digits++;
	result->is_quotient = sides[0].is_quotient || sides[1].is_quotient;
	return NODE(OP_fixed_add, IMMEDIATES(subtract, numeric_is_wide(result)),
				as(lowering, sides[0], SPEC_FIXED), as(lowering, sides[1], SPEC_FIXED));
}

static const SpecNode *
lower_product(Lowering *lowering, const Term *sides, Term *result)
{
	if (!both_can_be_fixed(sides) || sides[0].scale + sides[1].scale > MOST_SHORT_SCALE)
		return NULL;
	result->is_quotient = sides[0].is_quotient || sides[1].is_quotient;
	if (product_is_overlong(sides))
	{
		Term *factors = memcpy(lowering_allocate(2 * sizeof(Term)), sides, 2 * sizeof(Term));

		factors[0].node = as(lowering, sides[0], SPEC_FIXED);
		factors[1].node = as(lowering, sides[1], SPEC_FIXED);
		result->overlong = true;
		result->factors = factors;
		return NODE(OP_product_pack, NULL, as(lowering, sides[0], SPEC_DATUM),
					as(lowering, sides[1], SPEC_DATUM));
	}
	result->scale = either_scale_varies(sides) ? FIXED_ANY_SCALE : sides[0].scale + sides[1].scale;
	result->digits = Min(sides[0].digits + sides[1].digits, FIXED_WIDE_DIGITS);
	return NODE(OP_fixed_multiply, IMMEDIATES(numeric_is_wide(result)),
				as(lowering, sides[0], SPEC_FIXED), as(lowering, sides[1], SPEC_FIXED));
}

static const SpecNode *
lower_quotient(Lowering *lowering, const Term *sides, Term *result)
{
	if (!both_can_be_fixed(sides) || sides[1].is_quotient || sides[1].scale > MOST_DIVISOR_SCALE)
		return NULL;
	result->is_quotient = true;
	return NODE(OP_fixed_divide, NULL, as(lowering, sides[0], SPEC_FIXED),
				as(lowering, sides[1], SPEC_FIXED));
}

static const SpecNode *
lower_remainder(Lowering *lowering, Term *sides, Term *result)
{
	if (!both_can_be_fixed(sides))
		return NULL;
	align(lowering, sides, result);
	return NODE(OP_fixed_modulo, NULL, as(lowering, sides[0], SPEC_FIXED),
				as(lowering, sides[1], SPEC_FIXED));
}

/* floor, ceil and sign. */
static const SpecNode *
lower_whole(Lowering *lowering, SpecOp op, Rounding rounding, const Term *value, Term *result)
{
	if (!numeric_can_be_fixed(value))
		return NULL;
	result->scale = 0;
	if (value->scale != FIXED_ANY_SCALE || op == OP_fixed_sign)
		result->digits = op == OP_fixed_sign ? 1 : Max(value->digits - value->scale, 0) + 1;
	return NODE(op, IMMEDIATES(rounding), as(lowering, *value, SPEC_FIXED));
}

static const SpecNode *
lower_sign(Lowering *lowering, SpecOp op, const Term *value, Term *result)
{
	if (!numeric_can_be_fixed(value))
		return NULL;
	result->scale = value->scale;
	result->digits = value->digits;
	result->is_quotient = value->is_quotient;
	return NODE(op, IMMEDIATES(numeric_is_wide(value)), as(lowering, *value, SPEC_FIXED));
}

static const SpecNode *
lower_rounding(Lowering *lowering, const Term *value, int places, bool truncate, Term *result)
{
	if (places < spec_immediates[IMM_PLACES].least || places > spec_immediates[IMM_PLACES].greatest)
		return NULL;
	if (value->factors != NULL && value->node->op == OP_product_pack && places >= 0 &&
		places <= FIXED_WIDE_DIGITS - LEAST_WHOLE_DIGITS)
	{
		result->scale = places;
		result->digits = FIXED_WIDE_DIGITS;
		return NODE(OP_product_round, IMMEDIATES(places, truncate), value->factors[0].node,
					value->factors[1].node);
	}
	if (!numeric_can_be_fixed(value))
		return NULL;
	result->scale = Max(places, 0);
	result->digits = value->scale == FIXED_ANY_SCALE
						 ? FIXED_WIDE_DIGITS
						 : Max(value->digits - value->scale, 0) + 1 + result->scale;
	return NODE(OP_fixed_round, IMMEDIATES(places, truncate, numeric_is_wide(result)),
				as(lowering, *value, SPEC_FIXED));
}

static const SpecNode *
lower_typmod_cast(Lowering *lowering, const Term *arguments, Term *result)
{
	Term value = arguments[0];
	const SpecNode *rounded;
	int precision;
	int scale;

	if (!arguments[1].is_constant || DatumGetInt32(arguments[1].constant) < VARHDRSZ)
		return NULL;
	numeric_decode_typmod(DatumGetInt32(arguments[1].constant), &precision, &scale);
	precision += Max(-scale, 0);
	/* On its way from one domain to another, the value is not relabelled as a numeric. */
	if (value.type != NUMERICOID)
		numeric_describe(&value);
	rounded = lower_rounding(lowering, &value, scale, false, result);
	if (rounded == NULL || precision < 1 || precision > FIXED_WIDE_DIGITS)
		return NULL;
	result->digits = Min(result->digits, precision);
	return NODE(OP_fixed_limit, IMMEDIATES(precision), rounded);
}

static const SpecNode *
lower_from_integer(Lowering *lowering, const Term *value, Term *result)
{
	static const int digits[] = {[WIDTH_INT2] = 5, [WIDTH_INT4] = 10, [WIDTH_INT8] = 18};

	result->scale = 0;
	result->digits = digits[width_of(value->type)];
	return NODE(OP_int_to_fixed, NULL, as(lowering, *value, SPEC_INT));
}

static const SpecNode *
lower_numeric_cast(Lowering *lowering, Oid function, const Term *value, Term *result)
{
	switch (function)
	{
		case F_NUMERIC_NUMERIC_INT4:
			return lower_typmod_cast(lowering, value, result);
		case F_NUMERIC_INT2:
		case F_NUMERIC_INT4:
		case F_NUMERIC_INT8:
			return lower_from_integer(lowering, value, result);
		case F_NUMERIC_FLOAT4:
		case F_NUMERIC_FLOAT8:
			result->is_quotient = true;
			return NODE(OP_float_to_fixed, IMMEDIATES(precision_of(value->type)),
						as(lowering, *value, SPEC_FLOAT));
		case F_INT2_NUMERIC:
		case F_INT4_NUMERIC:
		case F_INT8_NUMERIC:
			if (!numeric_can_be_fixed(value))
				return NULL;
			return NODE(OP_fixed_to_int, IMMEDIATES(width_of(result->type)),
						as(lowering, *value, SPEC_FIXED));
		case F_FLOAT4_NUMERIC:
		case F_FLOAT8_NUMERIC:
			if (!numeric_can_be_fixed(value))
				return NULL;
			return NODE(OP_fixed_to_float, IMMEDIATES(precision_of(result->type)),
						as(lowering, *value, SPEC_FIXED));
		default:
			return NULL;
	}
}

const SpecNode *
lower_numeric_function(Lowering *lowering, Oid function, Oid collation, const Term *arguments,
					   Term *result)
{
	static const Oid comparisons[] = {F_NUMERIC_EQ, F_NUMERIC_NE, F_NUMERIC_LT,
									  F_NUMERIC_LE, F_NUMERIC_GT, F_NUMERIC_GE};
	Test test;

	if (!settings.enable_numeric)
		return NULL;
#define SIDES ((Term[]) {arguments[0], arguments[1]})
	if (find_test(function, comparisons, &test))
		return lower_comparison(lowering, test, SIDES);
	switch (function)
	{
		case F_NUMERIC_ADD:
		case F_NUMERIC_SUB:
			return lower_sum(lowering, function == F_NUMERIC_SUB, SIDES, result);
		case F_NUMERIC_MOD:
		case F_MOD_NUMERIC_NUMERIC:
			return lower_remainder(lowering, SIDES, result);
#undef SIDES
		case F_NUMERIC_DIV:
			return lower_quotient(lowering, arguments, result);
		case F_FLOOR_NUMERIC:
			return lower_whole(lowering, OP_fixed_whole, ROUND_DOWN, arguments, result);
		case F_CEIL_NUMERIC:
		case F_CEILING_NUMERIC:
			return lower_whole(lowering, OP_fixed_whole, ROUND_UP, arguments, result);
		case F_SIGN_NUMERIC:
			return lower_whole(lowering, OP_fixed_sign, 0, arguments, result);
		case F_NUMERIC_MUL:
			return lower_product(lowering, arguments, result);
		case F_NUMERIC_UMINUS:
			return lower_sign(lowering, OP_fixed_negate, arguments, result);
		case F_NUMERIC_ABS:
		case F_ABS_NUMERIC:
			return lower_sign(lowering, OP_fixed_abs, arguments, result);
		case F_ROUND_NUMERIC_INT4:
		case F_TRUNC_NUMERIC_INT4:
			if (!arguments[1].is_constant)
				return NULL;
			return lower_rounding(lowering, arguments, DatumGetInt32(arguments[1].constant),
								  function == F_TRUNC_NUMERIC_INT4, result);
		default:
			return lower_numeric_cast(lowering, function, arguments, result);
	}
}

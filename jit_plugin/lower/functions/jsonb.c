/*
 * The operators of jsonb, and its casts to numbers.  Each step gives a slice of the stored value.
 * A constant path or list of keys is unrolled into one template for each.
 */
#include "jit_plugin/lower/internal.h"

#include "utils/array.h"
#include "utils/fmgroids.h"

#include "ir_templates/values/fixed.h"

/* A step that could be an index or a key doubles the size of the spec. */
#define MOST_STEPS 8

/* An index of this many digits is sure to fit in an int. */
#define MOST_INDEX_DIGITS 9

#define SLICE(number) as(lowering, arguments[number], SPEC_SLICE)

/* False unless it is a short constant list with no NULL. */
static bool
constant_strings(const Term *array, Datum **strings, int *count)
{
	Bytes bytes;
	bool *nulls;

	if (!constant_bytes(array, &bytes) || bytes.length > BLCKSZ ||
		array_contains_nulls(DatumGetArrayTypeP(array->constant)))
		return false;
	deconstruct_array(DatumGetArrayTypeP(array->constant), TEXTOID, -1, false, TYPALIGN_INT,
					  strings, &nulls, count);
	return *count > 0 && *count <= MOST_STEPS;
}

/* NULL if it has a digit, and yet is not simply a number: the server allows spaces, and more. */
static const SpecNode *
lower_step(Lowering *lowering, const SpecNode *value, Bytes step)
{
	const SpecNode *field = NODE(OP_jsonb_field, NULL, value, text_literal(lowering, step));
	const char *word = pnstrdup(step.data, step.length);
	size_t digits = strspn(word + (*word == '-'), "0123456789");

	if (strlen(word) == step.length &&
		(strpbrk(word, "0123456789") == NULL || isalpha((uint8) *word)))
		return field;
	if (digits + (*word == '-') != step.length || digits > MOST_INDEX_DIGITS)
		return NULL;
	return NODE(OP_COALESCE, NULL, field,
				NODE(OP_jsonb_element, IMMEDIATES(true), value,
					 int_literal(lowering, strtol(word, NULL, 10))));
}

static const SpecNode *
lower_path(Lowering *lowering, const Term *arguments)
{
	const SpecNode *value = SLICE(0);
	Datum *steps;
	int count;

	if (!constant_strings(&arguments[1], &steps, &count))
		return NULL;
	for (int i = 0; value != NULL && i < count; i++)
		value = lower_step(lowering, value, bytes_of(steps[i], BYTES_TEXT));
	return value;
}

static const SpecNode *
lower_keys(Lowering *lowering, const Term *arguments, SpecOp combination)
{
	const SpecNode *value = SLICE(0);
	List *tests = NIL;
	Datum *keys;
	int count;

	if (!constant_strings(&arguments[1], &keys, &count))
		return NULL;
	for (int i = 0; i < count; i++)
		tests = lappend(tests, NODE(OP_jsonb_has, NULL, value,
									text_literal(lowering, bytes_of(keys[i], BYTES_TEXT))));
	return node_of_list(combination, NULL, tests);
}

/* Gives the value, or its text if that is what the function returns. */
static const SpecNode *
as_result(const SpecNode *value, Term *result)
{
	Term *found;

	if (value == NULL || result->type == JSONBOID)
		return value;
	result->jsonb = found = lowering_allocate(sizeof(Term));
	*found = (Term) {.node = value, .type = JSONBOID};
	return NODE(OP_jsonb_text, NULL, value);
}

static const SpecNode *
lower_cast(Lowering *lowering, const Term *arguments, Oid type)
{
	const SpecNode *number = NODE(OP_jsonb_number, IMMEDIATES(FIXED_ANY_SCALE, false), SLICE(0));

	if (!settings.enable_numeric || type == NUMERICOID)
		return settings.enable_numeric ? number : NULL;
	return native_type(type) == SPEC_INT
			   ? NODE(OP_fixed_to_int, IMMEDIATES(width_of(type)), number)
			   : NODE(OP_fixed_to_float, IMMEDIATES(precision_of(type)), number);
}

const SpecNode *
lower_jsonb_function(Lowering *lowering, Oid function, Oid collation, const Term *arguments,
					 Term *result)
{
	switch (function)
	{
		case F_JSONB_OBJECT_FIELD:
		case F_JSONB_OBJECT_FIELD_TEXT:
			return as_result(NODE(OP_jsonb_field, NULL, SLICE(0), SLICE(1)), result);
		case F_JSONB_ARRAY_ELEMENT:
		case F_JSONB_ARRAY_ELEMENT_TEXT:
			return as_result(NODE(OP_jsonb_element, IMMEDIATES(false), SLICE(0),
								  as(lowering, arguments[1], SPEC_INT)),
							 result);
		case F_JSONB_EXTRACT_PATH:
		case F_JSONB_EXTRACT_PATH_TEXT:
			return as_result(lower_path(lowering, arguments), result);
		case F_JSONB_EXISTS:
			return NODE(OP_jsonb_has, NULL, SLICE(0), SLICE(1));
		case F_JSONB_EXISTS_ANY:
		case F_JSONB_EXISTS_ALL:
			return lower_keys(lowering, arguments, function == F_JSONB_EXISTS_ANY ? OP_OR : OP_AND);
		case F_JSONB_CONTAINS:
			return NODE(OP_jsonb_includes, NULL, SLICE(0), SLICE(1));
		case F_JSONB_CONTAINED:
			return can_be_swapped(arguments) ? NODE(OP_jsonb_includes, NULL, SLICE(1), SLICE(0))
											 : NULL;
		case F_NUMERIC_JSONB:
		case F_INT2_JSONB:
		case F_INT4_JSONB:
		case F_INT8_JSONB:
		case F_FLOAT4_JSONB:
		case F_FLOAT8_JSONB:
			return lower_cast(lowering, arguments, result->type);
		default:
			return NULL;
	}
}

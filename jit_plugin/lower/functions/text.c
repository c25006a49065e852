/*
 * The functions of strings.  They have templates only where working on bytes gives the server's
 * answer, which depends on the collation and on the database's encoding.
 */
#include "jit_plugin/lower/internal.h"

#include "mb/pg_wchar.h"
#include "utils/fmgroids.h"

#include "ir_templates/values/slice.h"

#define SLICE(number) as(lowering, arguments[number], SPEC_SLICE)
#define LAZY(number) as_lazy_slice(lowering, arguments[number])
#define INTEGER(number) as(lowering, arguments[number], SPEC_INT)

/* Two stored strings have a template of their own for "=". */
static const SpecNode *
lower_comparison(Lowering *lowering, Oid function, Oid collation, const Term *arguments)
{
	static const Oid collated[] = {F_TEXTEQ, F_TEXTNE, F_TEXT_LT, F_TEXT_LE, F_TEXT_GT, F_TEXT_GE};
	static const Oid bytewise[] = {
		0, 0, F_TEXT_PATTERN_LT, F_TEXT_PATTERN_LE, F_TEXT_PATTERN_GT, F_TEXT_PATTERN_GE};
	Test test;

	if (find_test(function, bytewise, &test))
		return NODE(OP_slice_compare, IMMEDIATES(test), SLICE(0), SLICE(1));
	if (!find_test(function, collated, &test))
		return NULL;
	if (test > TEST_NE)
		return collation_orders_bytes(collation)
				   ? NODE(OP_slice_compare, IMMEDIATES(test), SLICE(0), SLICE(1))
				   : NULL;
	if ((arguments[0].node->type != SPEC_SLICE && arguments[1].node->type != SPEC_SLICE) ||
		!collation_equates_bytes(collation))
		return NULL;
	return NODE(OP_slice_compare, IMMEDIATES(test), LAZY(0), LAZY(1));
}

/* In other encodings, one character's bytes can occur inside another's. */
static const SpecNode *
lower_search_in_text(Lowering *lowering, Oid function, Oid collation, const Term *arguments)
{
	if (!collation_equates_bytes(collation) ||
		(GetDatabaseEncoding() != PG_UTF8 && pg_database_encoding_max_length() > 1))
		return NULL;
	if (function == F_STARTS_WITH)
		return NODE(OP_slice_starts_with, NULL, LAZY(0), SLICE(1));
	if (function == F_SPLIT_PART)
		return NODE(OP_slice_field, NULL, SLICE(0), SLICE(1), INTEGER(2));
	if (function == F_REPLACE)
		return NODE(OP_slice_replace, NULL, SLICE(0), SLICE(1), SLICE(2));
	return NODE(OP_slice_position, NULL, SLICE(0), SLICE(1));
}

static const SpecNode *
lower_trim(Lowering *lowering, const Term *arguments, bool has_set, bool left, bool right)
{
	return NODE(OP_slice_trim, IMMEDIATES(left, right), SLICE(0),
				has_set ? SLICE(1) : text_literal(lowering, (Bytes) {" ", 1}));
}

static const SpecNode *
lower_case_change(Lowering *lowering, const Term *arguments, Oid collation, bool upper)
{
	Casing *casing = palloc0(sizeof(Casing));

	casing->collation = collation;
	casing->upper = upper;
	return NODE(OP_slice_case, IMMEDIATES(bind_pointer(lowering, casing)), SLICE(0));
}

/* By halves, so that a byte is not copied again for each part that follows it. */
static const SpecNode *
join_parts(const SpecNode **parts, int count)
{
	if (count == 1)
		return parts[0];
	return NODE(OP_slice_concat, NULL, join_parts(parts, count / 2),
				join_parts(parts + count / 2, count - count / 2));
}

/* The server evaluates every argument before it writes any, by settings that one could change. */
static const SpecNode *
lower_concat(Lowering *lowering, const FuncExpr *call, const Term *arguments)
{
	const SpecNode *empty = text_literal(lowering, (Bytes) {"", 0});
	const SpecNode *parts[FUNC_MAX_ARGS] = {empty};

	if (call->funcvariadic || is_opaque(arguments, list_length(call->args)))
		return NULL;
	for (int i = 0; i < list_length(call->args); i++)
	{
		const SpecNode *part;

		if (arguments[i].type == UNKNOWNOID && arguments[i].is_constant)
			part = text_literal(lowering, (Bytes) {DatumGetCString(arguments[i].constant),
												   strlen(DatumGetCString(arguments[i].constant))});
		else if ((part = lower_output(lowering, arguments[i])) != NULL)
			part = NODE(OP_COALESCE, NULL, NODE(OP_as_slice, IMMEDIATES(false), part), empty);
		else
			return NULL;
		parts[i] = part;
	}
	return join_parts(parts, Max(list_length(call->args), 1));
}

const SpecNode *
lower_text_function(Lowering *lowering, Oid function, Oid collation, const Term *arguments,
					Term *result)
{
	switch (function)
	{
		case F_TEXTLEN:
		case F_LENGTH_TEXT:
		case F_CHAR_LENGTH_TEXT:
		case F_CHARACTER_LENGTH_TEXT:
			return NODE(OP_slice_length, IMMEDIATES(BYTES_TEXT), LAZY(0));
		case F_LENGTH_BPCHAR:
		case F_CHAR_LENGTH_BPCHAR:
			return NODE(OP_slice_length, IMMEDIATES(BYTES_BPCHAR), LAZY(0));
		case F_SUBSTR_TEXT_INT4_INT4:
		case F_SUBSTRING_TEXT_INT4_INT4:
			return NODE(OP_slice_substring, NULL, LAZY(0), INTEGER(1), INTEGER(2));
		case F_SUBSTR_TEXT_INT4:
		case F_SUBSTRING_TEXT_INT4:
			return NODE(OP_slice_rest, NULL, LAZY(0), INTEGER(1));
		case F_LEFT:
		case F_RIGHT:
			return NODE(OP_slice_end, IMMEDIATES(function == F_RIGHT), LAZY(0), INTEGER(1));
		case F_STRPOS:
		case F_POSITION_TEXT_TEXT:
		case F_STARTS_WITH:
		case F_SPLIT_PART:
		case F_REPLACE:
			return lower_search_in_text(lowering, function, collation, arguments);
		case F_BTRIM_TEXT:
		case F_BTRIM_TEXT_TEXT:
			return lower_trim(lowering, arguments, function == F_BTRIM_TEXT_TEXT, true, true);
		case F_LTRIM_TEXT:
		case F_LTRIM_TEXT_TEXT:
			return lower_trim(lowering, arguments, function == F_LTRIM_TEXT_TEXT, true, false);
		case F_TEXT_BPCHAR:
		case F_RTRIM_TEXT:
		case F_RTRIM_TEXT_TEXT:
			return lower_trim(lowering, arguments, function == F_RTRIM_TEXT_TEXT, false, true);
		case F_LOWER_TEXT:
		case F_UPPER_TEXT:
			return lower_case_change(lowering, arguments, collation, function == F_UPPER_TEXT);
		case F_TEXTCAT:
			return NODE(OP_slice_concat, NULL, SLICE(0), SLICE(1));
		case F_CONCAT:
			return lower_concat(lowering, (const FuncExpr *) result->expr, arguments);
		case F_MD5_TEXT:
			return NODE(OP_slice_md5, IMMEDIATES(bind_pointer(lowering, palloc0(sizeof(Digest)))),
						SLICE(0));
		default:
			return lower_comparison(lowering, function, collation, arguments);
	}
}

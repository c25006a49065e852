/*
 * LIKE, ILIKE and regular expressions.  A constant pattern is prepared once, and bound.  Matching
 * is by bytes, so the collation must be deterministic.
 */
#include "jit_plugin/lower/internal.h"

#include "utils/fmgroids.h"
#include "utils/memutils.h"

#include "ir_templates/values/like.h"

typedef struct Matcher
{
	Oid function;
	bool is_regex;
	bool ignores_case;
	bool negated;
} Matcher;

#define MATCHERS(type) \
	{F_##type##LIKE, false, false, false}, {F_##type##NLIKE, false, false, true}, \
		{F_##type##ICLIKE, false, true, false}, {F_##type##ICNLIKE, false, true, true}, \
		{F_##type##REGEXEQ, true, false, false}, {F_##type##REGEXNE, true, false, true}, \
		{F_##type##ICREGEXEQ, true, true, false}, \
	{ \
		F_##type##ICREGEXNE, true, true, true \
	}

static const Matcher matchers[] = {
	MATCHERS(TEXT), MATCHERS(BPCHAR), {F_REGEXP_LIKE_TEXT_TEXT, true, false, false}};

static const SpecNode *
lower_varying(Lowering *lowering, const Matcher *matcher, Oid collation, const Term *arguments)
{
	VaryingPattern *varying = palloc0(sizeof(VaryingPattern));

	varying->casing.collation = collation;
	varying->ignores_case = matcher->ignores_case;
	varying->memory =
		AllocSetContextCreate(CurrentMemoryContext, "specjit pattern", ALLOCSET_SMALL_SIZES);
	return NODE(OP_text_like_varying, IMMEDIATES(bind_pointer(lowering, varying)),
				as(lowering, arguments[0], SPEC_SLICE), as(lowering, arguments[1], SPEC_SLICE));
}

static const SpecNode *
lower_match(Lowering *lowering, const Matcher *matcher, Oid collation, const Term *arguments)
{
	const SpecNode *text = as(lowering, arguments[0], SPEC_SLICE);
	const LikePattern *pattern;
	Bytes source;

	if (!constant_bytes(&arguments[1], &source))
		return matcher->is_regex ? NULL : lower_varying(lowering, matcher, collation, arguments);
	if (matcher->is_regex)
		return NODE(OP_text_matches,
					IMMEDIATES(bind_pointer(lowering, regex_create(arguments[1].constant, collation,
																   matcher->ignores_case))),
					text);
	pattern = like_parse(source, collation, matcher->ignores_case);
	if (pattern == NULL)
		return NULL;
	return NODE(pattern->is_loose ? OP_text_like_loosely : OP_text_like,
				IMMEDIATES(bind_pointer(lowering, pattern), pattern->prefix.bytes.length > 0,
						   pattern->nmiddles > 0, pattern->suffix.bytes.length > 0),
				text);
}

const SpecNode *
lower_pattern_function(Lowering *lowering, Oid function, Oid collation, const Term *arguments,
					   Term *result)
{
	for (const Matcher *matcher = matchers; matcher < matchers + lengthof(matchers); matcher++)
	{
		const SpecNode *node;

		if (matcher->function != function || !collation_equates_bytes(collation))
			continue;
		node = lower_match(lowering, matcher, collation, arguments);
		return node != NULL && matcher->negated ? NODE(OP_bool_not, NULL, node) : node;
	}
	return NULL;
}

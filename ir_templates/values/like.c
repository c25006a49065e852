/*
 * Matching strings against patterns, under deterministic collations.  The parts that a pattern has
 * are immediates, and its bytes are a binding, so patterns of one shape share a kernel.
 */
#include "like.h"

bool
text_like(const Slice *text, Datum binding, bool prefix, bool middles, bool suffix)
{
	return like_matches((const LikePattern *) DatumGetPointer(binding), text->bytes, false, prefix,
						middles, suffix);
}

/* ILIKE, and a pattern that has a _. */
bool
text_like_loosely(const Slice *text, Datum binding, bool prefix, bool middles, bool suffix)
{
	LikePattern *pattern = (LikePattern *) DatumGetPointer(binding);
	Slice copy = *text;

	if (middles && !suffix && unlikely(text->bytes.length > LIKE_LONG_TEXT) &&
		specjit_like_matches_early(pattern, text->bytes))
		return true;
	if (likely(can_match_loosely(pattern, text->bytes, !middles && !suffix)))
		return like_matches(pattern, text->bytes, true, prefix, middles, suffix);
	return specjit_like_by_server(&copy, pattern->source, pattern->casing.collation,
								  pattern->ignores_case);
}

bool
text_like_varying(const Slice *text, const Slice *pattern, Datum binding)
{
	Slice copies[] = {*text, *pattern};

	return specjit_like_varying((VaryingPattern *) DatumGetPointer(binding), &copies[0],
								&copies[1]);
}

bool
text_matches(const Slice *text, Datum binding)
{
	Slice copy = *text;

	return specjit_regex_matches((Regex *) DatumGetPointer(binding), &copy);
}

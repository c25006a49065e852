/* LIKE patterns, taken apart at each %, and regular expressions. */
#ifndef SPECJIT_LIKE_H
#define SPECJIT_LIKE_H

#include "search.h"

/* To find that a longer string is plain can take more time than the server's whole match. */
#define LIKE_LONG_TEXT 256

typedef struct LikePattern
{
	Datum source;
	Casing casing; /* has the collation, for either kind */
	bool ignores_case;
	bool is_loose;
	bool is_whole; /* it has no %, and is all prefix */
	Needle prefix; /* either may be empty */
	Needle suffix;
	int nmiddles;
	Needle middles[FLEXIBLE_ARRAY_MEMBER]; /* to be found in this order; none is empty */
} LikePattern;

/*
 * A pattern that can differ from row to row is taken apart once it has come several times running.
 */
typedef struct VaryingPattern
{
	Casing casing;
	bool ignores_case;
	MemoryContext memory;
	int64 repeats;
	LikePattern *parsed;
	size_t length;
	char last[128];
} VaryingPattern;

typedef struct Regex Regex;

/* In the current memory context.  NULL for a pattern that only the server can match. */
extern LikePattern *like_parse(Bytes text, Oid collation, bool ignores_case);
extern Regex *regex_create(Datum pattern, Oid collation, bool ignores_case);

RUNTIME bool specjit_like_by_server(const Slice *text, Datum pattern, Oid collation,
									bool ignores_case);
RUNTIME bool specjit_like_matches_early(const LikePattern *pattern, Bytes text);
RUNTIME bool specjit_like_varying(VaryingPattern *varying, const Slice *text, const Slice *pattern);
RUNTIME bool specjit_regex_matches(Regex *regex, const Slice *text);

/*
 * If the prefix decides, the server reads no further, so the rest need not be plain.  That is not
 * so for ILIKE, which may first change the case of the whole string.
 */
INLINE bool
can_match_loosely(LikePattern *pattern, Bytes text, bool only_prefix)
{
	Bytes head = {text.data, Min(text.length, pattern->prefix.bytes.length)};

	if (pattern->ignores_case)
		return is_plain_text(text) &&
			   (likely(pattern->casing.is_usual) || specjit_casing_is_usual(&pattern->casing));
	if (head.length > 0 && (only_prefix || head.length < pattern->prefix.bytes.length ||
							!needle_is_at(head.data, &pattern->prefix, true)))
		text = head;
	return is_plain_text(text);
}

INLINE bool
like_matches(const LikePattern *pattern, Bytes text, bool loose, bool prefix, bool middles,
			 bool suffix)
{
	if (prefix)
	{
		if (text.length < pattern->prefix.bytes.length ||
			!needle_is_at(text.data, &pattern->prefix, loose))
			return false;
		text = bytes_from(text, pattern->prefix.bytes.length);
	}
	if (suffix)
	{
		if (text.length < pattern->suffix.bytes.length)
			return false;
		text.length -= pattern->suffix.bytes.length;
		if (!needle_is_at(text.data + text.length, &pattern->suffix, loose))
			return false;
	}
	for (int i = 0; middles && i < pattern->nmiddles; i++)
	{
		const char *found = find_needle(text, &pattern->middles[i], loose);

		if (found == NULL)
			return false;
		text = bytes_from(text, found - text.data + pattern->middles[i].bytes.length);
	}
	return !pattern->is_whole || text.length == 0;
}

#endif

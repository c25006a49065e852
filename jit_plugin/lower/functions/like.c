/*
 * LIKE with a constant pattern whose only wildcard is %.  Such a pattern is a list of byte strings
 * to be found in order.  Neither it nor the text need be valid in its encoding, or free of zero
 * bytes.
 */
#include "jit_plugin/lower/internal.h"

#include "access/detoast.h"
#include "mb/pg_wchar.h"
#include "utils/fmgroids.h"

#include "ir_templates/values/like.h"

/* The server recurses for each %, so with many it may find its stack too small. */
#define MOST_MIDDLES 64

/* NULL if it has a _, has no %, or ends in an escape. */
static LikePattern *
parse_pattern(Bytes text)
{
	LikePattern *pattern =
		palloc0(offsetof(LikePattern, middles) + (text.length / 2 + 1) * sizeof(Bytes));
	const char *end = text.data + text.length;
	char *out = palloc(text.length);
	Bytes part = {out, 0};
	bool wild = false;

	for (const char *at = text.data; at < end; at++)
	{
		if (*at == '%')
		{
			if (!wild)
				pattern->prefix = part;
			else if (part.length > 0)
				pattern->middles[pattern->nmiddles++] = part;
			part = (Bytes) {out, 0};
			wild = true;
			continue;
		}
		if (*at == '_' || (*at == '\\' && ++at == end))
			return NULL;
		*out++ = *at;
		part.length++;
	}
	pattern->suffix = part;
	return wild ? pattern : NULL;
}

static bool
starts_inside_character(Bytes part)
{
	return GetDatabaseEncoding() == PG_UTF8 && part.length > 0 && (part.data[0] & 0xC0) == 0x80;
}

/* A % passes over whole characters, so the server misses a part that starts inside one. */
static bool
matches_by_bytes(const LikePattern *pattern)
{
	for (int i = 0; i < pattern->nmiddles; i++)
	{
		if (starts_inside_character(pattern->middles[i]))
			return false;
	}
	return !starts_inside_character(pattern->suffix);
}

const SpecNode *
lower_like(Lowering *lowering, Oid function, Oid collation, const Term *arguments)
{
	bool negated = function == F_TEXTNLIKE || function == F_BPCHARNLIKE;
	const LikePattern *pattern;
	const SpecNode *node;

	if ((!negated && function != F_TEXTLIKE && function != F_BPCHARLIKE) ||
		!arguments[1].is_constant || !collation_equates_bytes(collation) ||
		(GetDatabaseEncoding() != PG_UTF8 && pg_database_encoding_max_length() > 1) ||
		toast_raw_datum_size(arguments[1].constant) > BLCKSZ)
		return NULL;
	pattern = parse_pattern(bytes_of(arguments[1].constant, BYTES_TEXT));
	if (pattern == NULL || pattern->nmiddles > MOST_MIDDLES || !matches_by_bytes(pattern))
		return NULL;
	node = NODE(OP_text_like,
				IMMEDIATES(bind_pointer(lowering, pattern), pattern->prefix.length > 0,
						   pattern->nmiddles > 0, pattern->suffix.length > 0),
				arguments[0].node);
	return negated ? NODE(OP_bool_not, NULL, node) : node;
}

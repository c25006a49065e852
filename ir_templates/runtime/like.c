/*
 * Taking a LIKE pattern apart, into byte strings that are to be found in order.  Neither it nor the
 * text need be valid in its encoding, or free of zero bytes.
 */
#include "ir_templates/values/like.h"

#include "mb/pg_wchar.h"
#include "utils/fmgrprotos.h"
#include "utils/memutils.h"

/* The server recurses for each %, so with many it may find its stack too small. */
#define MOST_MIDDLES 64

#define CASE_BIT 0x20

/* Taking a pattern apart costs about as much as so many of the server's matches. */
#define VARYING_REPEATS 4

/* A % passes over whole characters, so the server misses a part that starts inside one. */
static bool
starts_inside_character(const Needle *part)
{
	return GetDatabaseEncoding() == PG_UTF8 && part->bytes.length > 0 &&
		   (part->bytes.data[0] & 0xC0) == 0x80;
}

static bool
matches_by_bytes(const LikePattern *pattern)
{
	for (int i = 0; i < pattern->nmiddles; i++)
	{
		if (starts_inside_character(&pattern->middles[i]))
			return false;
	}
	return !starts_inside_character(&pattern->suffix) &&
		   (GetDatabaseEncoding() == PG_UTF8 || pg_database_encoding_max_length() == 1);
}

static void
end_part(LikePattern *pattern, Needle *part)
{
	if (pattern->is_whole)
		pattern->prefix = *part;
	else if (part->bytes.length > 0)
		pattern->middles[pattern->nmiddles++] = *part;
	*part =
		(Needle) {{part->bytes.data + part->bytes.length, 0}, part->ignored + part->bytes.length};
	pattern->is_whole = false;
}

LikePattern *
like_parse(Bytes text, Oid collation, bool ignores_case)
{
	LikePattern *pattern;
	const char *end = text.data + text.length;
	char *out;
	Needle part;

	if (text.length > BLCKSZ || (ignores_case && !is_plain_text(text)))
		return NULL;
	pattern = palloc0(offsetof(LikePattern, middles) + (text.length / 2 + 1) * sizeof(Needle));
	pattern->source = specjit_text_datum(text);
	pattern->casing.collation = collation;
	pattern->is_loose = pattern->ignores_case = ignores_case;
	pattern->is_whole = true;
	out = palloc(2 * text.length);
	part = (Needle) {{out, 0}, out + text.length};
	for (const char *at = text.data; at < end; at++)
	{
		bool is_wild = *at == '_';

		if (*at == '%')
		{
			end_part(pattern, &part);
			continue;
		}
		if (*at == '\\' && ++at == end)
			return NULL;
		out[text.length] = (char) (is_wild ? -1 : 0);
		if (ignores_case && (uint8) ((*at | CASE_BIT) - 'a') <= 'z' - 'a')
			out[text.length] = CASE_BIT;
		*out = (char) (*at | out[text.length]);
		out++;
		part.bytes.length++;
		pattern->is_loose |= is_wild;
	}
	*(pattern->is_whole ? &pattern->prefix : &pattern->suffix) = part;
	return pattern->nmiddles <= MOST_MIDDLES && (pattern->is_loose || matches_by_bytes(pattern))
			   ? pattern
			   : NULL;
}

bool
specjit_like_by_server(const Slice *text, Datum pattern, Oid collation, bool ignores_case)
{
	return DatumGetBool(DirectFunctionCall2Coll(ignores_case ? texticlike : textlike, collation,
												slice_to_datum(text), pattern));
}

/* A pattern that ends with % matches a long string if it matches the start of it. */
bool
specjit_like_matches_early(const LikePattern *pattern, Bytes text)
{
	Bytes head = {text.data, LIKE_LONG_TEXT / 2};

	return !pattern->ignores_case && like_matches(pattern, head, true, true, true, false) &&
		   is_plain_text(head);
}

static void
note_pattern(VaryingPattern *varying, Bytes pattern)
{
	MemoryContext caller;

	if (pattern.length > sizeof(varying->last) ||
		!bytes_equal(pattern, (Bytes) {varying->last, varying->length}))
	{
		varying->length = pattern.length <= sizeof(varying->last) ? pattern.length : 0;
		memcpy(varying->last, pattern.data, varying->length);
		varying->repeats = 0;
		varying->parsed = NULL;
	}
	else if (++varying->repeats == VARYING_REPEATS)
	{
		MemoryContextReset(varying->memory);
		caller = MemoryContextSwitchTo(varying->memory);
		varying->parsed = like_parse(pattern, varying->casing.collation, varying->ignores_case);
		if (varying->parsed != NULL && varying->ignores_case)
			varying->parsed->casing =
				(Casing) {.collation = varying->casing.collation,
						  .is_known = true,
						  .is_usual = specjit_casing_is_usual(&varying->casing)};
		MemoryContextSwitchTo(caller);
	}
}

bool
specjit_like_varying(VaryingPattern *varying, const Slice *text, const Slice *pattern)
{
	LikePattern *parsed;

	note_pattern(varying, pattern->bytes);
	parsed = varying->parsed;
	if (parsed != NULL && !parsed->is_loose)
		return like_matches(parsed, text->bytes, false, parsed->prefix.bytes.length > 0, true,
							parsed->suffix.bytes.length > 0);
	if (parsed != NULL &&
		can_match_loosely(parsed, text->bytes,
						  parsed->nmiddles == 0 && parsed->suffix.bytes.length == 0))
		return like_matches(parsed, text->bytes, true, true, true, true);
	return specjit_like_by_server(text, slice_to_datum(pattern), varying->casing.collation,
								  varying->ignores_case);
}

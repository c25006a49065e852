/* LIKE with a constant pattern. */
#include "internal.h"

#include "access/detoast.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"

#include "ir_templates/like.h"

/* NULL if it has a _, has no %, or ends in an escape.  The text is unescaped where it is. */
static LikePattern *
parse_pattern(char *text)
{
	LikePattern *pattern =
		palloc0(offsetof(LikePattern, middles) + (strlen(text) / 2 + 1) * sizeof(Bytes));
	Bytes part = {text, 0};
	char *out = text;
	bool wild = false;

	for (const char *at = text; *at != '\0'; at++)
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
		if (*at == '_' || (*at == '\\' && *++at == '\0'))
			return NULL;
		*out++ = *at;
		part.length++;
	}
	pattern->suffix = part;
	return wild ? pattern : NULL;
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
	pattern = parse_pattern(TextDatumGetCString(arguments[1].constant));
	if (pattern == NULL)
		return NULL;
	node = NODE(OP_text_like,
				IMMEDIATES(bind_pointer(lowering, pattern), pattern->prefix.length > 0,
						   pattern->nmiddles > 0, pattern->suffix.length > 0),
				arguments[0].node);
	return negated ? NODE(OP_bool_not, NULL, node) : node;
}

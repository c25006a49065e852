/* Text to nodes.  The input may be anything at all, and need not be terminated. */
#include "spec.h"

#include <string.h>

/* Enough of a wrong word to recognise it in a message. */
#define SHOWN(token) (int) ((token).length < 40 ? (token).length : 40), (token).text

typedef struct Parser
{
	SpecAllocator allocate;
	const char *at;
	const char *end;
	int line;
	SpecError *error;
} Parser;

typedef struct Token
{
	const char *text;
	size_t length;
} Token;

/* The next byte that is not space or a comment, or -1 at the end. */
static int
peek(Parser *parser)
{
	bool in_comment = false;

	for (; parser->at < parser->end; parser->at++)
	{
		char c = *parser->at;

		if (c == '\n')
		{
			parser->line++;
			in_comment = false;
		}
		else if (c == ';')
			in_comment = true;
		else if (!in_comment && c != ' ' && c != '\t' && c != '\r')
			return (unsigned char) c;
	}
	return -1;
}

static bool
accept(Parser *parser, char c)
{
	if (peek(parser) != c)
		return false;
	parser->at++;
	return true;
}

static Token
read_word(Parser *parser)
{
	const char *start;

	peek(parser);
	start = parser->at;
	while (parser->at < parser->end && strchr(" \t\r\n();=", *parser->at) == NULL)
		parser->at++;
	return (Token) {start, parser->at - start};
}

static bool
token_is(Token token, const char *text, size_t length)
{
	return token.length == length && memcmp(token.text, text, length) == 0;
}

static bool
token_number(Token token, int32_t *value)
{
	bool negative = token.length > 0 && token.text[0] == '-';

	if (token.length == negative || token.length > 9)
		return false;
	*value = 0;
	for (size_t i = negative; i < token.length; i++)
	{
		if (token.text[i] < '0' || token.text[i] > '9')
			return false;
		*value = *value * 10 + (token.text[i] - '0');
	}
	if (negative)
		*value = -*value;
	return true;
}

static bool
parse_immediate(Parser *parser, const char *op_name, SpecImmediate which, int32_t *value)
{
	const SpecImmediateInfo *info = &spec_immediates[which];
	Token token = read_word(parser);
	const char *word;
	size_t length;

	if (!token_is(token, info->name, strlen(info->name)) || !accept(parser, '='))
		return spec_fail(parser->error, parser->line, "expected \"%s=\" in \"%s\"", info->name,
						 op_name);
	token = read_word(parser);
	if (info->words == NULL)
		return token_number(token, value) ||
			   spec_fail(parser->error, parser->line, "\"%s\" must be a number, not \"%.*s\"",
						 info->name, SHOWN(token));
	if (which == IMM_SLOT && token_number(token, value) && *value >= SLOT_COUNT)
		return true;
	for (*value = 0; (word = spec_word(which, *value, &length)) != NULL; ++*value)
	{
		if (token_is(token, word, length))
			return true;
	}
	return spec_fail(parser->error, parser->line, "\"%s\" must be one of \"%s\", not \"%.*s\"",
					 info->name, info->words, SHOWN(token));
}

static bool
parse_op(Parser *parser, SpecOp *op)
{
	Token token;

	if (!accept(parser, '('))
		return spec_fail(parser->error, parser->line, "expected \"(\"");
	token = read_word(parser);
	for (*op = 0; *op < OP_LIMIT; ++*op)
	{
		if (token_is(token, spec_ops[*op].name, strlen(spec_ops[*op].name)))
			return true;
	}
	return spec_fail(parser->error, parser->line, "unknown operation \"%.*s\"", SHOWN(token));
}

static bool
parse_node(Parser *parser, int depth, const SpecNode **result)
{
	int32_t immediates[SPEC_MAX_IMMEDIATES] = {0};
	const SpecNode **children = NULL;
	int nchildren = 0;
	SpecOp op = OP_KERNEL;
	SpecNode *node;
	int line;

	if (depth > SPEC_MAX_DEPTH)
		return spec_fail(parser->error, parser->line, "nested more than %d deep", SPEC_MAX_DEPTH);
	if (!parse_op(parser, &op))
		return false;
	line = parser->line;
	for (int i = 0; spec_ops[op].immediates[i] != IMM_NONE; i++)
	{
		if (!parse_immediate(parser, spec_ops[op].name, spec_ops[op].immediates[i], &immediates[i]))
			return false;
	}
	for (; peek(parser) == '('; nchildren++)
	{
		/* The array is full whenever its length is zero or a power of two. */
		if ((nchildren & (nchildren - 1)) == 0)
		{
			const SpecNode **larger = parser->allocate(sizeof(SpecNode *) * (2 * nchildren + 1));

			for (int i = 0; i < nchildren; i++)
				larger[i] = children[i];
			children = larger;
		}
		if (!parse_node(parser, depth + 1, &children[nchildren]))
			return false;
	}
	if (!accept(parser, ')'))
		return spec_fail(parser->error, parser->line, "expected \")\" to close \"%s\" from line %d",
						 spec_ops[op].name, line);
	node = spec_node(parser->allocate, op, immediates, children, nchildren);
	node->line = line;
	*result = node;
	return true;
}

const SpecNode *
spec_parse(SpecAllocator allocate, const char *text, size_t length, SpecError *error)
{
	Parser parser = {allocate, text, text + length, 1, error};
	const SpecNode *kernel = NULL;

	if (!parse_node(&parser, 1, &kernel))
		return NULL;
	if (peek(&parser) != -1)
	{
		spec_fail(error, parser.line, "text after the end of the kernel");
		return NULL;
	}
	return spec_check(kernel, error) ? kernel : NULL;
}

/* The canonical text of a spec.  Equal specs print the same, so the text can be a cache key. */
#include "spec.h"

#include <string.h>

/* A subtree no larger than this stays on one line. */
#define INLINE_NODES 3

typedef struct Output
{
	SpecAllocator allocate;
	char *text;
	size_t length;
	size_t capacity;
} Output;

static void
put(Output *out, const char *text, size_t length)
{
	if (out->length + length > out->capacity)
	{
		char *old = out->text;

		out->capacity = 2 * (out->length + length);
		out->text = memcpy(out->allocate(out->capacity), old, out->length);
	}
	memcpy(out->text + out->length, text, length);
	out->length += length;
}

static void
put_string(Output *out, const char *text)
{
	put(out, text, strlen(text));
}

/* snprintf would be most of the cost of looking a kernel up. */
static void
put_number(Output *out, int64_t number)
{
	char digit;

	if (number < 0)
	{
		put_string(out, "-");
		number = -number;
	}
	if (number >= 10)
		put_number(out, number / 10);
	digit = (char) ('0' + number % 10);
	put(out, &digit, 1);
}

static void
put_immediate(Output *out, SpecImmediate which, int32_t value)
{
	size_t length;
	const char *word;

	put_string(out, " ");
	put_string(out, spec_immediates[which].name);
	put_string(out, "=");
	word = spec_immediates[which].words != NULL ? spec_word(which, value, &length) : NULL;
	if (word != NULL)
		put(out, word, length);
	else
		put_number(out, value);
}

static void
put_node(Output *out, const SpecNode *node, int level)
{
	const SpecOpInfo *info = &spec_ops[node->op];
	bool one_line = node->size <= INLINE_NODES && node->type != SPEC_STRUCTURE;

	put_string(out, "(");
	put_string(out, info->name);
	for (int i = 0; info->immediates[i] != IMM_NONE; i++)
		put_immediate(out, info->immediates[i], node->immediates[i]);
	for (int i = 0; i < node->nchildren; i++)
	{
		put_string(out, one_line ? " " : "\n");
		for (int indent = 0; !one_line && indent <= level; indent++)
			put_string(out, "  ");
		put_node(out, node->children[i], level + 1);
	}
	put_string(out, ")");
}

char *
spec_print(SpecAllocator allocate, const SpecNode *kernel)
{
	size_t capacity = 1024;
	Output out = {allocate, allocate(capacity), 0, capacity};

	put_node(&out, kernel, 0);
	put(&out, "\n", 2); /* with the terminator */
	return out.text;
}

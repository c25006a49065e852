/* Any bytes are refused with a message, or are a spec that survives printing and parsing again. */
#include "jit_plugin/spec/spec.h"

#include <string.h>

#include "fuzz.h"

static void
require_same(const SpecNode *a, const SpecNode *b)
{
	REQUIRE(a->op == b->op && a->type == b->type && a->traits == b->traits);
	REQUIRE(memcmp(a->immediates, b->immediates, sizeof(a->immediates)) == 0);
	REQUIRE(a->nchildren == b->nchildren);
	for (int i = 0; i < a->nchildren; i++)
		require_same(a->children[i], b->children[i]);
}

void
fuzz_one(const uint8_t *data, size_t size)
{
	SpecError error = {0};
	const SpecNode *first = spec_parse(fuzz_allocate, (const char *) data, size, &error);
	const SpecNode *second;
	const char *text;

	if (first == NULL)
	{
		REQUIRE(error.line >= 1 && (size_t) error.line <= size + 1);
		REQUIRE(error.message[0] != '\0' && strlen(error.message) < sizeof(error.message));
		return;
	}
	REQUIRE(first->size <= SPEC_MAX_NODES && first->depth <= SPEC_MAX_DEPTH);
	text = spec_print(fuzz_allocate, first);
	second = spec_parse(fuzz_allocate, text, strlen(text), &error);
	REQUIRE(second != NULL);
	require_same(first, second);
	REQUIRE(strcmp(spec_print(fuzz_allocate, second), text) == 0);
}

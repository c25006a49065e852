/* Runs the unit tests. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "unit.h"

typedef struct Block
{
	struct Block *next;
	char data[];
} Block;

static Block *blocks;
static int checks;
static int failures;

bool
check(bool passed, const char *file, int line, const char *what)
{
	checks++;
	if (!passed)
	{
		failures++;
		printf("%s:%d: failed: %s\n", file, line, what);
	}
	return passed;
}

void *
allocate(size_t size)
{
	Block *block = malloc(sizeof(Block) + size);

	if (block == NULL)
		abort();
	block->next = blocks;
	blocks = block;
	return block->data;
}

const SpecNode *
parse_bytes(const char *text, size_t length, SpecError *error)
{
	*error = (SpecError) {0};
	return spec_parse(allocate, memcpy(allocate(length), text, length), length, error);
}

const SpecNode *
parse(const char *text, SpecError *error)
{
	return parse_bytes(text, strlen(text), error);
}

int
main(void)
{
	test_round_trip();
	test_rejections();
	test_limits();
	test_hash();
	while (blocks != NULL)
	{
		Block *next = blocks->next;

		free(blocks);
		blocks = next;
	}
	printf("%d checks, %d failed\n", checks, failures);
	return failures > 0;
}

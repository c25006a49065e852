#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>

static void **blocks;
static size_t used;
static size_t capacity;

void
fuzz_fail(const char *condition, const char *file, int line)
{
	(void) fprintf(stderr, "%s:%d: failed: %s\n", file, line, condition);
	abort();
}

void *
fuzz_allocate(size_t size)
{
	if (used == capacity)
	{
		capacity = 2 * capacity + 64;
		/* NOLINTNEXTLINE(bugprone-suspicious-realloc-usage): ASan aborts rather than fail */
		blocks = realloc(blocks, capacity * sizeof(void *));
	}
	return blocks[used++] = malloc(size);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	fuzz_one(data, size);
	while (used > 0)
		free(blocks[--used]);
	return 0;
}

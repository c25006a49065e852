/* The limits on a spec's size and depth, on either side of each. */
#include <string.h>

#include "unit.h"

static const int32_t zeros[SPEC_MAX_IMMEDIATES];

static const SpecNode *
repeat(SpecOp op, const SpecNode *child, int count)
{
	const SpecNode *children[SPEC_MAX_NODES];

	for (int i = 0; i < count; i++)
		children[i] = child;
	return spec_node(allocate, op, zeros, children, count);
}

/* Adds two operations and two levels. */
static const SpecNode *
qual(const SpecNode *condition)
{
	return repeat(OP_KERNEL, repeat(OP_REQUIRE, condition, 1), 1);
}

static const SpecNode *
nest(int depth, int width)
{
	const SpecNode *node = repeat(OP_BOOL, NULL, 0);

	for (int i = 1; i < depth; i++)
		node = repeat(OP_AND, node, width);
	return node;
}

static void
check_limit(const SpecNode *largest, const SpecNode *too_large, const char *message)
{
	SpecError error;

	CHECK(spec_check(largest, &error));
	CHECK(parse(spec_print(allocate, largest), &error) != NULL);
	CHECK(!spec_check(too_large, &error));
	CHECK(parse(spec_print(allocate, too_large), &error) == NULL);
	CHECK(strstr(error.message, message) != NULL);
}

void
test_limits(void)
{
	const SpecNode *leaf = nest(1, 0);
	const SpecNode *doubling = qual(nest(80, 2));
	SpecError error;

	check_limit(qual(repeat(OP_AND, leaf, SPEC_MAX_NODES - 3)),
				qual(repeat(OP_AND, leaf, SPEC_MAX_NODES - 2)), "operations");
	check_limit(qual(nest(SPEC_MAX_DEPTH - 2, 1)), qual(nest(SPEC_MAX_DEPTH - 1, 1)), "nested");

	/* Shared nodes that would print as 2^80 are refused without being walked. */
	CHECK(doubling->size == SPEC_MAX_NODES + 1);
	CHECK(!spec_check(doubling, &error));

	/* The widest table is not a large spec. */
	CHECK(repeat(OP_INPUT, repeat(OP_ATTRIBUTES, NULL, 0), SPEC_MAX_NODES)->size == 1);
}

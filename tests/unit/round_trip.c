/* Printing and parsing are inverses, and the printed text is canonical. */
#include <string.h>

#include "unit.h"

static const char canonical[] =
	"(kernel kind=qual\n"
	"  (input slot=scan format=heap binding=65535\n"
	"    (attributes count=2 length=-1 align=4 byval=no default=yes))\n"
	"  (input slot=31 format=tuple binding=1\n"
	"    (attributes count=1 length=4 align=4 byval=yes default=no))\n"
	"  (require\n"
	"    (packed_compare test=ge (column slot=scan attno=2) (constant binding=0))))\n";

static const char untidy[] =
	"; a comment (with a bracket\r\n"
	"( kernel kind = qual(input slot=scan\tformat=heap binding=065535 ; another\n"
	"(attributes count=2 length=-1 align=4 byval=no default=yes))(input slot=031 format=tuple\n"
	"binding=1(attributes count=1 length=4 align=4 byval=yes default=no))(require(packed_compare\n"
	"test=ge(column slot=scan attno=2)(constant binding=0))));";

static void
check_prints_as(const char *text, const char *expected)
{
	SpecError error;
	const SpecNode *kernel = parse(text, &error);

	CHECK(kernel != NULL && strcmp(spec_print(allocate, kernel), expected) == 0);
}

static int32_t
extreme_value(SpecImmediate which, bool greatest)
{
	int32_t value = 0;
	size_t length;

	if (spec_immediates[which].words == NULL)
		return greatest ? spec_immediates[which].greatest : spec_immediates[which].least;
	while (greatest && spec_word(which, value + 1, &length) != NULL)
		value++;
	return value;
}

static const SpecNode *
wrap(SpecOp op, int32_t immediate, const SpecNode *child)
{
	return spec_node(allocate, op, (int32_t[SPEC_MAX_IMMEDIATES]) {immediate}, &child,
					 child != NULL);
}

static void
check_template(SpecOp op, bool greatest)
{
	const SpecOpInfo *info = &spec_ops[op];
	int32_t immediates[SPEC_MAX_IMMEDIATES] = {0};
	const SpecNode *operands[SPEC_MAX_OPERANDS];
	const SpecNode *node;
	SpecError error;
	int count = 0;

	for (int i = 0; info->immediates[i] != IMM_NONE; i++)
		immediates[i] = extreme_value(info->immediates[i], greatest);
	for (; info->operands[count] != SPEC_NONE; count++)
		operands[count] = wrap(OP_NULL, (int32_t) info->operands[count], NULL);
	node = spec_node(allocate, op, immediates, operands, count);
	if (info->result == SPEC_STATE)
		node = wrap(OP_AGGREGATE, FALLBACK_REST, wrap(OP_TRANSITION, 0, node));
	else
		node = wrap(OP_REQUIRE, 0, wrap(OP_IS_NULL, 0, node));

	node = parse(spec_print(allocate, wrap(OP_KERNEL, KIND_QUAL, node)), &error);
	if (check(node != NULL, __FILE__, __LINE__, info->name) && node != NULL)
	{
		node = node->children[0]->children[0]->children[0];
		CHECK(node->op == op && node->nchildren == count);
		CHECK(memcmp(node->immediates, immediates, sizeof(immediates)) == 0);
	}
}

void
test_round_trip(void)
{
	SpecError error;

	check_prints_as(canonical, canonical);
	check_prints_as(untidy, canonical);
	for (SpecOp op = 0; op < OP_LIMIT; op++)
	{
		if (!spec_ops[op].is_template)
			continue;
		check_template(op, false);
		check_template(op, true);
	}

	/* No part of a spec is a spec. */
	for (size_t length = 0; length < strlen(canonical) - 1; length++)
		CHECK(parse_bytes(canonical, length, &error) == NULL && error.line >= 1);
}

/*
 * The table of operations, and making nodes.  A node's type, traits and size are worked out from
 * its children when it is made, so nobody has to walk a tree to learn them.
 */
#include "spec.h"

#include <stdlib.h>
#include <string.h>

#define LIST(...) {__VA_ARGS__}
#define INHERITED_TRAITS \
	(SPEC_FALLIBLE | SPEC_OPAQUE | SPEC_ALLOCATES | SPEC_RAISES | SPEC_READS_SETTING | \
	 SPEC_DETOASTS)

const SpecImmediateInfo spec_immediates[] = {
#define NUMBER(symbol, name, least, greatest) [symbol] = {name, NULL, least, greatest},
#define FLAG(symbol, name) [symbol] = {name, "no yes", 0, 0},
#define CHOICE(symbol, name, type, words) [symbol] = {name, &(words)[1], 0, 0},
#define WORD(symbol, word) " " word /* the first one's space is skipped above */
#define NO_WORD(symbol)
#include "ir_templates/immediates.def"
};

const SpecOpInfo spec_ops[] = {
#define FORM(symbol, name, result, immediates, traits) \
	{name, false, result, {SPEC_NONE}, LIST immediates, traits},
#include "forms.def"
#define TEMPLATE(name, result, operands, immediates, traits) \
	{#name, true, result, LIST operands, LIST immediates, traits},
#include "ir_templates/templates.def"
};

static SpecType
node_type(const SpecNode *node)
{
	if (node->op == OP_NULL)
		return (SpecType) spec_immediate(node, IMM_TYPE);
	if (spec_ops[node->op].result == SPEC_NONE && node->nchildren > 0)
		return node->children[node->nchildren - 1]->type;
	return spec_ops[node->op].result;
}

static unsigned
node_traits(const SpecNode *node)
{
	unsigned traits = spec_ops[node->op].traits & INHERITED_TRAITS;

	for (int i = 0; i < node->nchildren; i++)
		traits |= node->children[i]->traits;
	if (node->op == OP_CALL && !spec_immediate(node, IMM_REPEATABLE))
		traits |= SPEC_OPAQUE;
	/* These deal with a failure themselves, and never repeat what came before it. */
	if (node->op == OP_GUARD || node->op == OP_LOOK_AHEAD || node->op == OP_AGGREGATE)
		traits &= ~SPEC_FALLIBLE;
	return traits;
}

SpecNode *
spec_node(SpecAllocator allocate, SpecOp op, const int32_t *immediates,
		  const SpecNode *const *children, int nchildren)
{
	SpecNode *node = allocate(sizeof(SpecNode) + nchildren * sizeof(SpecNode *));

	/* Layouts are not counted: the emitter bounds their code itself, however wide the table. */
	*node = (SpecNode) {.op = op, .size = op != OP_ATTRIBUTES, .depth = 1, .nchildren = nchildren};
	node->children = (const SpecNode **) (node + 1);
	for (int i = 0; spec_ops[op].immediates[i] != IMM_NONE; i++)
		node->immediates[i] = immediates[i];
	for (int i = 0; i < nchildren; i++)
	{
		node->children[i] = children[i];
		if (node->size <= SPEC_MAX_NODES)
			node->size += children[i]->size;
		if (node->depth <= children[i]->depth)
			node->depth = children[i]->depth + 1;
	}
	if (node->size > SPEC_MAX_NODES)
		node->size = SPEC_MAX_NODES + 1;
	node->type = node_type(node);
	node->traits = node_traits(node);
	return node;
}

int32_t
spec_immediate(const SpecNode *node, SpecImmediate which)
{
	for (int i = 0; i < SPEC_MAX_IMMEDIATES; i++)
	{
		if (spec_ops[node->op].immediates[i] == which)
			return node->immediates[i];
	}
	abort();
}

const char *
spec_word(SpecImmediate which, int32_t value, size_t *length)
{
	const char *word = spec_immediates[which].words;

	for (; value > 0; value--)
	{
		word = strchr(word, ' ');
		if (word == NULL)
			return NULL;
		word++;
	}
	*length = strcspn(word, " ");
	return word;
}

bool
spec_contains(const SpecNode *node, SpecOp op)
{
	for (int i = 0; i < node->nchildren; i++)
	{
		if (spec_contains(node->children[i], op))
			return true;
	}
	return node->op == op;
}

uint32_t
spec_inputs_read(const SpecNode *node)
{
	uint32_t inputs = node->op == OP_COLUMN ? UINT32_C(1) << spec_immediate(node, IMM_SLOT) : 0;

	for (int i = 0; i < node->nchildren; i++)
		inputs |= spec_inputs_read(node->children[i]);
	return inputs;
}

/*
 * Keeping a node's hooks in the order of their ranks.  They form a list from the highest, and each
 * has the function of the next, so one can be added or removed at any time.
 */
#include "node.h"

/* The lowest of the node's hooks that outrank that one, or NULL. */
static NodeHook *
hook_above(const PlanState *node, HookRank rank)
{
	NodeHook *above = NULL;

	for (NodeHook *hook = node_attachment(node); hook != NULL && hook->rank > rank;
		 hook = hook->below)
		above = hook;
	return above;
}

static void
link_below(PlanState *node, NodeHook *above, NodeHook *hook, ExecProcNodeMtd function)
{
	if (above != NULL)
	{
		above->below = hook;
		above->original = function;
		return;
	}
	node_set_attachment(node, hook);
	ExecSetExecProcNode(node, function);
}

void
node_hook(NodeHook *hook, PlanState *node, HookRank rank, ExecProcNodeMtd function, void *owner)
{
	NodeHook *above = hook_above(node, rank);

	*hook = (NodeHook) {
		.node = node,
		.rank = rank,
		.owner = owner,
		.original = above != NULL ? above->original : node->ExecProcNodeReal,
		.below = above != NULL ? above->below : node_attachment(node),
	};
	Assert(hook->below == NULL || hook->below->rank < rank);
	link_below(node, above, hook, function);
}

void
node_unhook(const NodeHook *hook)
{
	link_below(hook->node, hook_above(hook->node, hook->rank), hook->below, hook->original);
}

bool
node_has_hook(const PlanState *node, HookRank rank)
{
	const NodeHook *above = hook_above(node, rank);
	const NodeHook *next = above != NULL ? above->below : node_attachment(node);

	return next != NULL && next->rank == rank;
}

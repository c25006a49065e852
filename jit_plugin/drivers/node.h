/* Sites that stand in for a scan's or a Sort's ExecProcNode. */
#ifndef SPECJIT_NODE_H
#define SPECJIT_NODE_H

#include "site.h"

typedef struct NodeSite
{
	Site site;
	ExecProcNodeMtd original;
} NodeSite;

/*
 * ExecProcNode is given nothing but the node, so the site is kept there: in "innerops", which the
 * server neither sets nor reads on a node that has no inner child.
 */
static inline void *
node_site(const PlanState *node)
{
	return (void *) node->innerops;
}

/* Through the server's function, which keeps its stack check and its instrumentation around ours.
 */
static inline void
node_hook(NodeSite *self, ExecProcNodeMtd function)
{
	PlanState *node = self->site.node;

	self->original = node->ExecProcNodeReal;
	node->innerops = (const TupleTableSlotOps *) self;
	ExecSetExecProcNode(node, function);
}

static inline void
node_unhook(NodeSite *self)
{
	self->site.node->innerops = NULL;
	ExecSetExecProcNode(self->site.node, self->original);
}

#endif

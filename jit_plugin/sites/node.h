/* Ways of standing in for part of a plan node: its ExecProcNode, its input, or one of its quals. */
#ifndef SPECJIT_NODE_H
#define SPECJIT_NODE_H

#include "site.h"

typedef struct NodeSite
{
	Site site;
	ExecProcNodeMtd original;
	struct NodeSite *below; /* the node's earlier hook, which "original" leads to */
} NodeSite;

/*
 * ExecProcNode is given nothing but the node, so its last hook's site is kept there: in "innerops",
 * which the server reads only if a flag that it never sets is set.
 */
static inline void *
node_site(const PlanState *node)
{
	return (void *) node->innerops;
}

/* For a hook that may not be the node's last. */
static inline void *
node_site_of(const PlanState *node, const SiteType *type)
{
	NodeSite *self = node_site(node);

	while (self->site.type != type)
		self = self->below;
	return self;
}

/* Through the server's function, which keeps its stack check and instrumentation around ours. */
static inline void
node_hook(NodeSite *self, ExecProcNodeMtd function)
{
	PlanState *node = self->site.node;

	Assert(!node->inneropsset);
	self->original = node->ExecProcNodeReal;
	self->below = node_site(node);
	node->innerops = (const TupleTableSlotOps *) self;
	ExecSetExecProcNode(node, function);
}

/* Only the node's last hook can be removed. */
static inline void
node_unhook(NodeSite *self)
{
	Assert(node_site(self->site.node) == self);
	self->site.node->innerops = (const TupleTableSlotOps *) self->below;
	ExecSetExecProcNode(self->site.node, self->original);
}

/*
 * A feed takes the place of a node's outer child for the length of one call, and so comes between
 * the two outside the child's instrumentation.  Its function gets the site from node_site(), and
 * its rows from feed_next().  A plan that has raised an error is never looked at again.
 */
typedef PlanState Feed;

static inline void
feed_init(Feed *feed, const PlanState *consumer, ExecProcNodeMtd function, void *site)
{
	feed->ExecProcNode = function;
	feed->plan = outerPlanState(consumer)->plan;
	feed->ps_ResultTupleDesc = ExecGetResultType(outerPlanState(consumer));
	feed->innerops = site;
}

static inline void
feed_insert(Feed *feed, PlanState *consumer)
{
	outerPlanState(feed) = outerPlanState(consumer);
	outerPlanState(consumer) = feed;
}

/* Runs the hooked node's own code, during which "consumer" reads from the feed. */
static inline TupleTableSlot *
feed_run(Feed *feed, PlanState *consumer, const NodeSite *hook)
{
	TupleTableSlot *result;

	feed_insert(feed, consumer);
	result = hook->original(hook->site.node);
	Assert(outerPlanState(consumer) == feed);
	outerPlanState(consumer) = outerPlanState(feed);
	return result;
}

static inline TupleTableSlot *
feed_next(const Feed *feed)
{
	return ExecProcNode(outerPlanState(feed));
}

/* Gives a driver a call wherever the server evaluates a qual, even one that is absent. */
typedef struct QualHook
{
	ExprState stand_in; /* its evalfunc_private is the site */
	ExprState **place;
	ExprState *original;
} QualHook;

static inline void
qual_hook(QualHook *hook, ExprState **place, ExprStateEvalFunc function, void *site)
{
	hook->stand_in.type = T_ExprState;
	hook->stand_in.flags = EEO_FLAG_IS_QUAL;
	hook->stand_in.evalfunc = function;
	hook->stand_in.evalfunc_private = site;
	hook->place = place;
	hook->original = *place;
	*place = &hook->stand_in;
}

/* The server may have a copy of the pointer, so the function can still be called after this. */
static inline void
qual_unhook(const QualHook *hook)
{
	Assert(*hook->place == &hook->stand_in || *hook->place == hook->original);
	*hook->place = hook->original;
}

static inline Datum
qual_run_original(const QualHook *hook, ExprContext *econtext, bool *isnull)
{
	*isnull = false;
	return hook->original != NULL ? ExecEvalExpr(hook->original, econtext, isnull)
								  : BoolGetDatum(true);
}

/* Does the node always return tuples, rather than values from which one would have to be formed? */
static inline bool
returns_stored_tuples(PlanState *node)
{
	bool fixed;

	return ExecGetResultSlotOps(node, &fixed) != &TTSOpsVirtual && fixed;
}

/* A kernel has filled the slot's arrays.  The parent may have materialised its last row. */
static inline TupleTableSlot *
mark_projected(TupleTableSlot *slot)
{
	if (unlikely(TTS_SHOULDFREE(slot)))
		ExecClearTuple(slot);
	slot->tts_flags &= ~TTS_FLAG_EMPTY;
	slot->tts_nvalid = (AttrNumber) slot->tts_tupleDescriptor->natts;
	return slot;
}

#endif

/*
 * The two ways of getting control of part of a plan node without changing the plan.
 *
 * A "hook" replaces the node's ExecProcNode, inside the server's instrumentation.  A node can have
 * several, in a fixed order.  A "feed" takes the place of the node's child for one call, so that we
 * choose which rows the server's code is given.  Feeds are used under a Sort.
 */
#ifndef SPECJIT_NODE_H
#define SPECJIT_NODE_H

#include "ir_templates/server/nodes.h"
#include "site.h"

/*
 * A node can have one hook of each rank.  The highest is called first, whichever was added first.
 */
typedef enum HookRank
{
	RANK_OWN,		 /* does the node's own work */
	RANK_SCAN,		 /* does that for a pipeline, several rows at a time */
	RANK_GROUP,		 /* puts the rows of the node's input in a table of groups */
	RANK_FIRST_ROWS, /* keeps all but the first of each group from a Sort */
	RANK_EMIT,		 /* has a pipeline make the node's next row */
	RANK_SKIP,		 /* discards rows that a sink has had already */
	RANK_ROWS,		 /* gives the node's rows to a pipeline */
	RANK_NEW_ROWS	 /* discards rows that a recursive UNION has had */
} HookRank;

typedef struct NodeHook
{
	PlanState *node;
	HookRank rank;
	void *owner;
	ExecProcNodeMtd original; /* the next hook's function, or the server's */
	struct NodeHook *below;
} NodeHook;

typedef struct NodeSite
{
	Site site;
	NodeHook hook;
} NodeSite;

/* The server's stack check and instrumentation stay around all of a node's hooks. */
extern void node_hook(NodeHook *hook, PlanState *node, HookRank rank, ExecProcNodeMtd function,
					  void *owner);

/* A call that is under way goes on, and may still use "original". */
extern void node_unhook(const NodeHook *hook);

extern bool node_has_hook(const PlanState *node, HookRank rank);

/* For a hook's function, which is given nothing but the node. */
static inline NodeHook *
hook_of_rank(const PlanState *node, HookRank rank)
{
	NodeHook *hook = node_attachment(node);

	while (unlikely(hook->rank != rank))
		hook = hook->below;
	return hook;
}

static inline void *
hook_owner(const PlanState *node, HookRank rank)
{
	return hook_of_rank(node, rank)->owner;
}

/*
 * A feed takes the place of a node's outer child for the length of one call, and so comes between
 * the two outside the child's instrumentation.  Its function gets the site from node_attachment(),
 * and its rows from feed_next().  A plan that has raised an error is never looked at again.
 */
typedef PlanState Feed;

static inline void
feed_init(Feed *feed, const PlanState *consumer, ExecProcNodeMtd function, void *site)
{
	feed->ExecProcNode = function;
	feed->plan = outerPlanState(consumer)->plan;
	feed->ps_ResultTupleDesc = ExecGetResultType(outerPlanState(consumer));
	node_set_attachment(feed, site);
}

/* Runs the hooked node's own code, during which "consumer" reads from the feed. */
static inline TupleTableSlot *
feed_run(Feed *feed, PlanState *consumer, const NodeHook *hook)
{
	TupleTableSlot *result;

	outerPlanState(feed) = outerPlanState(consumer);
	outerPlanState(consumer) = feed;
	result = hook->original(hook->node);
	Assert(outerPlanState(consumer) == feed);
	outerPlanState(consumer) = outerPlanState(feed);
	return result;
}

static inline TupleTableSlot *
feed_next(const Feed *feed)
{
	return ExecProcNode(outerPlanState(feed));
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

/*
 * A hash join's Hash node as a sink.  The kernel hashes each row and forms its tuple.  The server
 * inserts it a few rows later, when its bucket has been prefetched, and in the same order.
 */
#include "ir_templates/operators/probe.h"
#include "jit_plugin/pipeline/draft.h"

typedef struct BuildSink
{
	Part part;
	Build build;
} BuildSink;

static Part *
match(Execution *execution, PlanState *node, const Part *parent)
{
	if (!IsA(node, HashState))
		return NULL;
	if (parent == NULL)
	{
		site_skip(execution, node, &build_sink.site, "specjit.enable_joins is off");
		return NULL;
	}
	return part_create(execution, node, &build_sink, sizeof(BuildSink));
}

/*
 * A row that has no hash, as its key is NULL, is handed back for the server to count, and to
 * discard or put aside.
 */
static void
lower(Draft *draft, Link *link)
{
	Lowering *lowering = &draft->lowering;
	Build *build = &((BuildSink *) link->part)->build;
	const HashJoinState *join = (const HashJoinState *) link->part->parent->node;
	const Hash *plan = (const Hash *) link->part->node->plan;
	const SpecNode *hash;

	enter_scope_above(lowering, draft_take_row(draft));
	hash =
		lower_join_hash(lowering, (const HashJoin *) join->js.ps.plan,
						lower_exprs(lowering, plan->hashkeys), true, returns_unmatched_inner(join));
	if (build->node == NULL)
	{
		build->node = (HashState *) link->part->node;
		build->slot = MakeSingleTupleTableSlot(NULL, &TTSOpsMinimalTuple);
		build->formed.buffer = build->buffers = palloc(WAITING_ROWS * sizeof(FormBuffer));
	}
	draft_add(draft, draft_expect_flag(draft, &link->ready));
	draft_add(draft, NODE(OP_EXPECT, NULL, NODE(OP_bool_not, NULL, NODE(OP_IS_NULL, NULL, hash))));
	draft_add(draft, draft_form(draft, &build->formed));
	draft_add(draft, NODE(OP_EXPECT, NULL,
						  NODE(OP_build_add, IMMEDIATES(bind_pointer(lowering, build)), hash)));
}

static void
flush(Part *part)
{
	build_flush(&((BuildSink *) part)->build);
}

const PartKind build_sink = {
	.name = "build",
	.site = {"build", NULL, 2},
	.role = ROLE_SINK,
	.kernel = KIND_BUILD,
	.match = match,
	.lower = lower,
	.pause = flush,
};

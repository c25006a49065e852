/*
 * The outer rows that a hash join has filed with its batches, as a source.  The join reads those
 * without calling its child, so this is a hook on the join, which is also the first stage.  A row
 * is handed back through the join's own fields.  The server still loads each batch's table.
 */
#include "ir_templates/operators/form.h"
#include "ir_templates/server/joins.h"
#include "jit_plugin/pipeline/draft.h"
#include "jit_plugin/pipeline/run.h"

typedef struct BatchesSource
{
	Source source;
	TupleTableSlot *slot;
	MinimalTuple tuple;
	uint32 hash;
} BatchesSource;

static const SourceKind batches_source;

static inline HashJoinState *
join_of(const Source *source)
{
	return (HashJoinState *) source->hook.node;
}

static void
lower(Draft *draft, Source *source)
{
	BatchesSource *self = (BatchesSource *) source;

	draft->node = outer_node(source->hook.node);
	if (self->slot == NULL)
		self->slot = MakeSingleTupleTableSlot(
			CreateTupleDescCopy(ExecGetResultType((PlanState *) draft->node)), &TTSOpsMinimalTuple);
	draft->lowering.slots[SLOT_SCAN] = draft->lowering.frame.econtext->ecxt_scantuple = self->slot;
	draft->is_stored = true;
	draft->hash = LEAF(OP_saved_hash, bind_pointer(&draft->lowering, &self->hash));
}

static inline TupleTableSlot *
end(Source *source)
{
	return source->hook.original(source->hook.node);
}

static inline bool
by_server(Source *source, TupleTableSlot **row)
{
	*row = end(source);
	return true;
}

static inline bool
fetch(Source *source, Pipeline *pipeline)
{
	BatchesSource *self = (BatchesSource *) source;
	MemoryContext caller =
		MemoryContextSwitchTo(pipeline->site.frame.econtext->ecxt_per_tuple_memory);

	self->tuple = join_read_outer_tuple(join_of(source), &self->hash);
	MemoryContextSwitchTo(caller);
	if (self->tuple != NULL)
		store_minimal_tuple(self->tuple, self->slot);
	return self->tuple != NULL;
}

static inline bool
give(Source *source, Pipeline *pipeline, int status, TupleTableSlot **row)
{
	BatchesSource *self = (BatchesSource *) source;

	if (status == KERNEL_DONE)
	{
		*row = mark_projected(pipeline->site.frame.result);
		return true;
	}
	join_resume_with(join_of(source), self->tuple, self->hash);
	return by_server(source, row);
}

static TupleTableSlot *
run(PlanState *node)
{
	Source *source = hook_owner(node, RANK_OWN);
	HashJoinState *join = (HashJoinState *) node;

	if (join->hj_HashTable == NULL || probes_rows_from_child(join->hj_HashTable) ||
		!join_wants_outer_row(join))
		return source->hook.original(node);
	return source_run(source, &batches_source);
}

static const SourceKind batches_source = {
	.name = "batches",
	.weight = 2,
	.rank = RANK_OWN,
	.run = run,
	.lower = lower,
	.by_server = by_server,
	.fetch = fetch,
	.end = end,
	.advance = source_advance_one,
	.give = give,
};

void
batches_attach(Part *join)
{
	source_start(
		source_create(join->execution, join->node, &batches_source, join, sizeof(BatchesSource)));
}

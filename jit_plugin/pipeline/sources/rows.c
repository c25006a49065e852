/*
 * Any node as a source, a slot at a time.  The node runs as it would have, inside its own
 * instrumentation, but returns only the rows that the kernel does not take.
 */
#include "jit_plugin/pipeline/draft.h"
#include "jit_plugin/pipeline/run.h"

typedef struct RowsSource
{
	Source source;
	TupleTableSlot *row; /* what the node last returned */
} RowsSource;

static const SourceKind rows_source;

static void
lower(Draft *draft, Source *source)
{
	bool is_fixed;

	draft->lowering.slots[SLOT_SCAN] = output_slot(source->hook.node);
	draft->is_stored =
		ExecGetResultSlotOps(source->hook.node, &is_fixed) != &TTSOpsVirtual || !is_fixed;
}

static inline bool
by_server(Source *source, TupleTableSlot **row)
{
	*row = source->hook.original(source->hook.node);
	return true;
}

/* A pipeline below may have begun a replay meanwhile, whose first rows the sink has had. */
static inline bool
fetch(Source *source, Pipeline *pipeline)
{
	RowsSource *self = (RowsSource *) source;

	self->row = source->hook.original(source->hook.node);
	pipeline->site.frame.econtext->ecxt_scantuple = self->row;
	if (unlikely(last_link(pipeline)->part->skip > 0))
		last_link(pipeline)->ready = false;
	return !TupIsNull(self->row);
}

static inline TupleTableSlot *
end(Source *source)
{
	return ((RowsSource *) source)->row;
}

static inline bool
give(Source *source, Pipeline *pipeline, int status, TupleTableSlot **row)
{
	*row = ((RowsSource *) source)->row;
	return true;
}

static TupleTableSlot *
run(PlanState *node)
{
	return source_run(hook_owner(node, RANK_ROWS), &rows_source);
}

static int
pump(Source *source)
{
	return source_pump(source, &rows_source, true);
}

static const SourceKind rows_source = {
	.name = "rows",
	.weight = 2,
	.counts = true,
	.rank = RANK_ROWS,
	.run = run,
	.lower = lower,
	.by_server = by_server,
	.fetch = fetch,
	.end = end,
	.advance = source_advance_one,
	.give = give,
	.pump = pump,
};

void
rows_attach(Execution *execution, PlanState *node, Part *consumer)
{
	Source *source = source_create(execution, node, &rows_source, consumer, sizeof(RowsSource));

	source_start(source);
	source->pipeline->site.expected_rows = node->plan->plan_rows;
}

void
inner_rows_attach(Execution *execution, PlanState *node, Part *consumer, const char *name,
				  double rows)
{
	Source *source = source_create(execution, node, &rows_source, consumer, sizeof(RowsSource));

	source->inner_name = name;
	source_start(source);
	source->pipeline->site.expected_rows = rows;
}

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
	bool has_begun;		 /* it has returned a row */
	bool is_held;		 /* that row has yet to be taken */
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

static inline TupleTableSlot *
next_row(RowsSource *self)
{
	if (likely(!self->is_held))
		return self->source.hook.original(self->source.hook.node);
	self->is_held = false;
	return self->row;
}

static inline bool
by_server(Source *source, TupleTableSlot **row)
{
	*row = next_row((RowsSource *) source);
	return true;
}

/* A pipeline below may have begun a replay meanwhile, whose first rows the sink has had. */
static inline bool
fetch(Source *source, Pipeline *pipeline)
{
	RowsSource *self = (RowsSource *) source;

	self->row = next_row(self);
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

/*
 * The first row may take most of the query to come, or never come.  So it is fetched before the
 * pipeline asks for a kernel, and a wait for that overlaps the work below.
 */
static TupleTableSlot *
run(PlanState *node)
{
	RowsSource *self = hook_owner(node, RANK_ROWS);

	if (unlikely(!self->has_begun))
	{
		self->row = next_row(self);
		if (TupIsNull(self->row))
			return self->row;
		self->has_begun = self->is_held = true;
	}
	return source_run(&self->source, &rows_source);
}

static TupleTableSlot *
run_unhooked(Source *source)
{
	return next_row((RowsSource *) source);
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
	.run_unhooked = run_unhooked,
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

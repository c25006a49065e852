/*
 * The one runner.  Until a pipeline has its kernel, its source takes rows the server's way and
 * counts them.  After that it pumps: it runs the kernel until that stops at a row.
 *
 * These functions are inline so that each kind of source, which passes its own constant SourceKind,
 * gets a loop with no indirect call but the kernel's.
 */
#ifndef SPECJIT_RUN_H
#define SPECJIT_RUN_H

#include "postgres.h"

#include "miscadmin.h"

#include "jit_plugin/base/tuning.h"
#include "pipeline.h"

/* How pumping can end, besides a kernel's status. */
#define PUMP_ENDED (KERNEL_HAND_BACK + 1)
#define PUMP_DECLINED (KERNEL_HAND_BACK + 2)

extern void pipeline_enter(Pipeline *pipeline, bool at_top);

/* When pumping ends without a row that the kernel has finished.  Returns the status. */
extern int pipeline_leave(Pipeline *pipeline, Source *source, int status);

/* Call before each page, or each so many rows. */
extern void pipeline_review(Pipeline *pipeline, int rows);

/* Does at least one in so many of the source's rows reach the link? */
extern bool link_is_busy(const Pipeline *pipeline, const Link *link, double share);

/* Adds what the kernel has just done to EXPLAIN ANALYZE's counts. */
extern void pipeline_count(Pipeline *pipeline, Source *source, int finished, int status);

/* Says whether the pipeline takes, or is waiting to take, the rows that its parts' nodes see. */
extern void pipeline_cover(Pipeline *pipeline, bool covering);

/* For a source whose pipeline is declined.  False if it has no other, and has been unhooked. */
extern bool source_move_on(Source *source);

/* Hooks the sink's child, to discard the first rows of a replay. */
extern void skip_hook(Part *sink, PlanState *child);

static pg_attribute_always_inline int
source_pump(Source *source, const SourceKind *kind, bool at_top)
{
	Pipeline *pipeline = source->pipeline;
	Site *site = &pipeline->site;
	int status;

	if (pipeline->nlinks > 0)
		pipeline_enter(pipeline, at_top);
	do
	{
		MemoryContext caller;
		int finished;

		CHECK_FOR_INTERRUPTS();
		if (unlikely(site->function == NULL || site_retires(site)))
			return pipeline_leave(pipeline, source, PUMP_DECLINED);
		if (!kind->filters || pipeline->nlinks > 0)
			reset_if_used(pipeline->memory);
		if (unlikely(!kind->fetch(source, pipeline)))
			return pipeline_leave(pipeline, source, PUMP_ENDED);
		caller = MemoryContextSwitchTo(pipeline->memory);
		status = site->function(&site->frame);
		MemoryContextSwitchTo(caller);
		finished = kind->advance(source, pipeline, status);
		if (unlikely(pipeline->counted != NULL))
			pipeline_count(pipeline, source, finished, status);
	} while (status == KERNEL_REJECTED);
	if (unlikely(status != KERNEL_DONE))
		return pipeline_leave(pipeline, source, status);
	pipeline->emitted++;
	return KERNEL_DONE;
}

/* True if the source is to return *row now. */
static pg_attribute_always_inline bool
source_answer(Source *source, const SourceKind *kind, int status, TupleTableSlot **row)
{
	if (unlikely(status == PUMP_DECLINED))
		return false;
	if (likely(status != PUMP_ENDED))
		return kind->give(source, source->pipeline, status, row);
	*row = kind->end(source);
	return true;
}

/* The server's own loop would not come back here while a selective filter was rejecting rows. */
static pg_attribute_always_inline bool
source_step_cold(Source *source, const SourceKind *kind, TupleTableSlot **row)
{
	Pipeline *pipeline = source->pipeline;
	bool is_cold = !site_count_cold(&pipeline->site, 1);
	bool answered;

	if (unlikely(pipeline->covering == pipeline->site.declined))
		pipeline_cover(pipeline, !pipeline->site.declined);
	answered = is_cold && kind->by_server(source, row);
	if (answered && unlikely(TupIsNull(*row)))
		pipeline_cover(pipeline, false);
	return answered;
}

/*
 * A row is evaluated only when the server would have: the kernel stops at the first that goes up.
 */
static pg_attribute_always_inline TupleTableSlot *
source_run(Source *source, const SourceKind *kind)
{
	PlanState *node = source->hook.node;
	TupleTableSlot *row;

	for (;;)
	{
		const Site *site = &source->pipeline->site;
		int status;

		if (unlikely(source->execution->awaited == source))
		{
			source->execution->awaited = NULL;
			status = source->outcome;
		}
		else if (likely(site->function != NULL))
			status = source_pump(source, kind, !kind->counts);
		else if (site->declined)
		{
			if (source_move_on(source))
				return kind->run(node);
			return kind->run_unhooked != NULL ? kind->run_unhooked(source)
											  : source->hook.original(node);
		}
		else if (source_step_cold(source, kind, &row))
			return row;
		else
			continue;
		if (source_answer(source, kind, status, &row))
			return row;
	}
}

/* For a source that gives the kernel one row at a time. */
static inline int
source_advance_one(Source *source, Pipeline *pipeline, int status)
{
	source->report->rows++;
	if (unlikely(++pipeline->site.rows % ROWS_IN_BATCH == 0))
		pipeline_review(pipeline, ROWS_IN_BATCH);
	return status == KERNEL_REJECTED;
}

#endif

/*
 * What the runner does between runs of a kernel: readying the parts, keeping EXPLAIN's counts,
 * replaying a row, and deciding that a pipeline should be shorter.
 *
 * A row with several matches can fail after the sink has had some of them.  It is replayed all the
 * same, and the server makes its matches again, in the same order.  Those that the sink has had are
 * then discarded on their way to its node.
 */
#include "run.h"

#include "jit_plugin/sites/expression.h"

void
pipeline_enter(Pipeline *pipeline, bool at_top)
{
	bool reachable = true;

	pipeline->at_top = at_top;
	for (Link *link = pipeline->links; link < pipeline->links + pipeline->nlinks; link++)
	{
		const Part *part = link->part;

		link->reachable = reachable;
		link->ready = part->kind->ready == NULL || part->kind->ready(pipeline, link);
		if (part->kind->role == ROLE_SINK)
			link->ready &= part->skip == 0 && (part->attended || !pipeline->repeats);
		reachable &= link->ready;
	}
}

static bool
has_join(const Pipeline *pipeline)
{
	for (int i = 0; i < pipeline->nlinks; i++)
	{
		if (pipeline->links[i].part->kind->role == ROLE_JOIN)
			return true;
	}
	return false;
}

/*
 * A scan still gains on a row that it sends straight up to an aggregate, since its group has been
 * prefetched.  A join that cannot emit its rows can still have them sieved and prefetched.
 */
static void
review_sent_up(Pipeline *pipeline)
{
	int64 taken = pipeline->site.frame.tallies[last_link(pipeline)->tally];
	bool emits = pipeline->ending == ENDS_AT_JOIN;

	if ((double) pipeline->sent_up <= MOST_SENT_UP * (double) (pipeline->sent_up + taken) ||
		(pipeline->first_source->kind->filters && !has_join(pipeline)))
		return;
	site_decline(&pipeline->site, emits
									  ? "most rows had several matches, and the kernel was retired"
									  : "too few rows shared a group, and the kernel was retired");
	pipeline_give_way(pipeline, pipeline->nlinks - 1, emits);
}

static void
ask_sink(Pipeline *pipeline)
{
	const char *reason = last_link(pipeline)->part->kind->gives_up(pipeline, last_link(pipeline));

	pipeline->sent_up++;
	if (reason == NULL)
		return;
	site_decline(&pipeline->site, reason);
	pipeline_give_way(pipeline, pipeline->nlinks - 1, false);
}

static void
leave_sink(Pipeline *pipeline, Part *sink, int status)
{
	if (sink->kind->pause != NULL)
		sink->kind->pause(sink);
	if (status != KERNEL_SEND_UP && status != KERNEL_REPLAY)
		return;
	Assert(pipeline->site.frame.taken == 0 || (sink->attended && sink->skip == 0));
	sink->skip += pipeline->site.frame.taken;
}

int
pipeline_leave(Pipeline *pipeline, Source *source, int status)
{
	pipeline->site.frame.handed_back += status_hands_back(status);
	pipeline->unfiltered += status == KERNEL_HAND_BACK;
	source->report->handed_back += status == KERNEL_HAND_BACK;
	pipeline_report_dropped(pipeline, source->report);
	pipeline->replayed += status == KERNEL_REPLAY;
	if (pipeline->ending == ENDS_IN_SINK)
		leave_sink(pipeline, last_link(pipeline)->part, status);
	if (status != KERNEL_SEND_UP)
		return status;
	if (pipeline->ending == ENDS_AT_JOIN && source->kind->counts)
		last_link(pipeline)->part->entry = source;
	if (pipeline->ending == ENDS_IN_SINK && last_link(pipeline)->part->kind->gives_up != NULL)
	{
		ask_sink(pipeline);
		return status;
	}
	pipeline->site.repeated += pipeline->site.works_early;
	if (++pipeline->sent_up % SENT_UP_REVIEW_ROWS == 0 && pipeline->ending != ENDS_AT_SOURCE)
		review_sent_up(pipeline);
	return status;
}

static int64
recent_rows(const Pipeline *pipeline, const Link *link)
{
	return link_rows(pipeline, link) - link->old_rows;
}

bool
link_is_busy(const Pipeline *pipeline, const Link *link, double share)
{
	return (double) recent_rows(pipeline, link) * share > (double) pipeline->scanned;
}

void
pipeline_review(Pipeline *pipeline, int rows)
{
	bool ages = pipeline->scanned > SHARE_REVIEW_ROWS;

	for (Link *link = pipeline->links; link < pipeline->links + pipeline->nlinks; link++)
	{
		if (link->part->kind->review != NULL)
			link->part->kind->review(pipeline, link);
		if (ages)
			link->old_rows += recent_rows(pipeline, link) / 2;
	}
	pipeline->scanned = (ages ? pipeline->scanned / 2 : pipeline->scanned) + rows;
}

static int64
uncounted(const Pipeline *pipeline, int tally)
{
	return tally != NO_TALLY ? pipeline->site.frame.tallies[tally] - pipeline->counted[tally] : 0;
}

/* The server's own wrapper counts a row that a node returns. */
void
pipeline_count(Pipeline *pipeline, Source *source, int finished, int status)
{
	bool emitted = status == KERNEL_DONE && pipeline->ending == ENDS_AT_JOIN;
	int64 passed = pipeline->nlinks > 0 ? uncounted(pipeline, pipeline->passed_tally) : 0;
	ListCell *cell;

	if (source->kind->counts)
	{
		InstrCountFiltered1(source->hook.node, finished + emitted - passed);
		node_count_rows(source->hook.node, passed);
	}
	foreach(cell, pipeline->counts)
	{
		const Count *count = lfirst(cell);

		*count->target +=
			(double) (uncounted(pipeline, count->more) - uncounted(pipeline, count->less));
	}
	if (emitted)
		node_count_rows(last_link(pipeline)->part->node, -1);
	memcpy(pipeline->counted, pipeline->site.frame.tallies, pipeline->ntallies * sizeof(int64));
}

void
pipeline_cover(Pipeline *pipeline, bool covering)
{
	pipeline->covering = covering;
	for (int i = 0; i < pipeline->nlinks && pipeline->ending != ENDS_AT_SOURCE; i++)
	{
		Part *part = pipeline->links[i].part;

		if (covering || part->covering == &pipeline->site)
			part->covering = covering ? &pipeline->site : NULL;
	}
}

/* Was it retired for what its parts handed back, rather than its source? */
static bool
parts_were_at_fault(const Pipeline *pipeline)
{
	return pipeline->nlinks > 0 && site_wasted_rows(&pipeline->site) > 2 * pipeline->unfiltered;
}

bool
source_move_on(Source *source)
{
	Pipeline *pipeline = source->pipeline;
	MemoryContext caller;

	pipeline_cover(pipeline, false);
	if (pipeline->successor == NULL && parts_were_at_fault(pipeline))
		pipeline_give_way(pipeline, pipeline->nlinks - 1, false);
	if (pipeline->successor != NULL)
	{
		source_join(source, pipeline->successor);
		return true;
	}
	node_unhook(&source->hook);
	if (source->kind->filters && pipeline->failed_link < 0)
	{
		caller = MemoryContextSwitchTo(source->execution->estate->es_query_cxt);
		expression_attach(source->execution, source->hook.node, NULL);
		resume_from(source->execution, source->hook.node, source->consumer);
		MemoryContextSwitchTo(caller);
	}
	return false;
}

static TupleTableSlot *
run_skipping(PlanState *node)
{
	Part *sink = hook_owner(node, RANK_SKIP);
	TupleTableSlot *row;

	sink->attended = true;
	for (row = sink->hook.original(node); unlikely(sink->skip > 0); row = sink->hook.original(node))
	{
		if (TupIsNull(row))
			elog(ERROR, "specjit: internal error: a replayed row had fewer matches than before");
		node_count_rows(node, 1);
		sink->skip--;
	}
	sink->attended = false;
	return row;
}

void
skip_hook(Part *sink, PlanState *child)
{
	if (sink->hook.node == NULL)
		node_hook(&sink->hook, child, RANK_SKIP, run_skipping, sink);
}

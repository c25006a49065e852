/*
 * A plain or a sorted Agg node as a sink.  The kernel advances the node's own states, and final
 * functions stay the server's.  The node starts a group only when it is given a row, so the first
 * row of each is sent up to it.
 */
#include "ir_templates/runtime/collector.h"
#include "jit_plugin/owned/grouper.h"
#include "jit_plugin/pipeline/draft.h"
#include "jit_plugin/pipeline/run.h"

typedef struct AggregateSink
{
	Part part;
	AttrNumber last_key; /* among a sorted aggregate's input columns */
	List *repeat_filters;
} AggregateSink;

static const char *
cannot_be_sink(const AggState *agg)
{
	if (!settings.enable_batching)
		return "specjit.enable_batching is off";
	if (agg->num_hashes > 0 && !settings.enable_grouping)
		return "specjit.enable_grouping is off";
	if (((const Agg *) agg->ss.ps.plan)->groupingSets != NIL)
		return "it has grouping sets that are sorted";
	return agg->num_hashes > 0 ? "a column cannot be stored in a group"
							   : aggregate_is_unsupported(agg);
}

static Part *
match(Execution *execution, PlanState *node, const Part *parent)
{
	const char *reason;

	if (!IsA(node, AggState) || grouper_behind(node) != NULL)
		return NULL;
	reason = cannot_be_sink((AggState *) node);
	if (reason == NULL)
		return part_create(execution, node, &aggregate_sink, sizeof(AggregateSink));
	site_skip(execution, node, &aggregate_sink.site, reason);
	return NULL;
}

/* The node keeps its group's first row in its scan slot. */
static void
lower_sorted_group(Draft *draft, AggregateSink *self)
{
	Lowering *lowering = &draft->lowering;
	const Agg *plan = (const Agg *) self->part.node->plan;
	TupleTableSlot *first = ((AggState *) self->part.node)->ss.ss_ScanTupleSlot;

	for (int i = 0; i < plan->numCols; i++)
	{
		AttrNumber attno = plan->grpColIdx[i];
		const FormData_pg_attribute *column = TupleDescAttr(first->tts_tupleDescriptor, attno - 1);
		Term key = lower_attribute(lowering, OUTER_VAR, first->tts_tupleDescriptor, attno);

		if (column->attlen < -1)
			decline(lowering, key.expr, "a group key is a C string");
		self->last_key = Max(self->last_key, attno);
		draft_add(draft, NODE(OP_EXPECT, NULL,
							  NODE(OP_key_continues,
								   IMMEDIATES(bind_pointer(lowering, first), attno, column->attlen,
											  column->attbyval),
								   datum_or_zero(as(lowering, key, SPEC_DATUM)),
								   NODE(OP_IS_NULL, NULL, key.node))));
	}
}

static void
lower(Draft *draft, Link *link)
{
	AggregateSink *self = (AggregateSink *) link->part;
	Lowering *lowering = &draft->lowering;
	AggState *agg = (AggState *) self->part.node;
	const SpecNode *aggregate;

	enter_scope_above(lowering, draft_take_row(draft));
	lowering->frame.agg = agg;
	lowering->frame.aggcontext = agg->aggcontexts[0];
	lowering->repeat_filters = &self->repeat_filters;
	lowering_add_original(lowering, agg->phase->evaltrans);
	draft_add(draft, draft_expect_flag(draft, &link->ready));
	lower_sorted_group(draft, self);
	aggregate = lower_aggregate(lowering, agg, NIL);
	draft_guard_settings(draft, agg, aggregate);
	draft_add(draft, aggregate);
}

/* A rescan empties the slot, and the node starts its states after it has fetched the first row. */
static bool
ready(Pipeline *pipeline, Link *link)
{
	AggregateSink *self = (AggregateSink *) link->part;
	AggState *agg = (AggState *) self->part.node;
	TupleTableSlot *first = agg->ss.ss_ScanTupleSlot;

	pipeline->site.frame.grouping.states = TTS_EMPTY(first) ? NULL : agg->pergroups[0];
	if (!TTS_EMPTY(first))
		slot_getsomeattrs(first, self->last_key);
	return !TTS_EMPTY(first);
}

/* The node may now end the group, and to forget its values is always safe. */
static void
forget_repeats(Part *part)
{
	ListCell *cell;

	foreach(cell, ((AggregateSink *) part)->repeat_filters)
		store_reset(((Collector *) lfirst(cell))->batch);
}

const PartKind aggregate_sink = {
	.name = "aggregate",
	.site = {"aggregate", NULL, 1},
	.role = ROLE_SINK,
	.kernel = KIND_AGGREGATE,
	.match = match,
	.lower = lower,
	.ready = ready,
	.pause = forget_repeats,
};

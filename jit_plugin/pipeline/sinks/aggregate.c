/*
 * An Agg node as a sink.  The kernel advances the node's own states, and final functions, spilling
 * and partial aggregation stay the server's.
 *
 * A hashed aggregate's groups are found, and made, in the node's own table.  A plain or a sorted
 * one starts a group only when it is given a row, so the first row of each is sent up to it.
 */
#include "postgres.h"

#include "port/pg_bitutils.h"

#include "ir_templates/operators/lookup.h"
#include "jit_plugin/pipeline/draft.h"
#include "jit_plugin/pipeline/run.h"

typedef struct AggregateSink
{
	Part part;
	Lookup lookup;
	Hint *hints;
	uint32 nhints;
	const ExprState *with_subplans; /* the transitions, if the kernel uses their subplans' states */
	AttrNumber last_key;			/* among a sorted aggregate's input columns */
} AggregateSink;

static Part *
match(Execution *execution, PlanState *node, const Part *parent)
{
	AggState *agg = (AggState *) node;
	const char *reason;
	AggregateSink *self;

	if (!IsA(node, AggState) || DO_AGGSPLIT_COMBINE(agg->aggsplit))
		return NULL;
	reason =
		settings.enable_batching ? aggregate_is_unsupported(agg) : "specjit.enable_batching is off";
	if (reason != NULL)
	{
		site_skip(execution, node, &aggregate_sink.site, reason);
		return NULL;
	}
	self = part_create(execution, node, &aggregate_sink, sizeof(AggregateSink));
	self->lookup.agg = agg;
	self->lookup.ahead.prefetch = lookup_prefetch;
	return &self->part;
}

static Term
lower_input(Draft *draft, AttrNumber attno)
{
	TupleDesc input = ExecGetResultType((PlanState *) draft->node);
	Term column = lower_attribute(&draft->lowering, OUTER_VAR, input, attno);

	if (TupleDescAttr(input, attno - 1)->attlen < -1)
		decline(&draft->lowering, column.expr, "a group key is a C string");
	return column;
}

/* The table's tuples have the keys, and then any other columns that the node returns. */
static void
lower_hashed_group(Draft *draft, AggregateSink *self)
{
	Lowering *lowering = &draft->lowering;
	const AggStatePerHashData *hashed = &self->lookup.agg->perhash[0];
	const SpecNode *hash =
		NODE(OP_as_int, IMMEDIATES(WIDTH_INT8),
			 LEAF(OP_CONSTANT, bind_datum(lowering, (Datum) group_hash_seed(self->lookup.agg))));
	List *columns = NIL;

	if (hashed->numCols == 0 && lowering->reason == NULL)
		lowering->reason = "there are no group keys";
	for (int i = 0; i < hashed->numhashGrpCols && lowering->reason == NULL; i++)
	{
		const FormData_pg_attribute *stored =
			TupleDescAttr(hashed->hashslot->tts_tupleDescriptor, i);
		Term column = lower_input(draft, hashed->hashGrpColIdxInput[i]);

		if (i < hashed->numCols)
			hash = hash_with_key(hash,
								 lower_key_hash(lowering, column, hashed->hashfunctions[i].fn_oid,
												&hashed->hashfunctions[i],
												hashed->aggnode->grpCollations[i]),
								 true);
		columns = lappend(
			columns,
			NODE(OP_KEPT, IMMEDIATES(stored->attlen, attribute_alignment(stored), stored->attbyval),
				 as(lowering, column, SPEC_DATUM)));
	}
	hash = NODE(OP_key_hash_scramble, NULL, hash);
	draft_add(draft, lower_look_ahead(lowering, hash, &self->lookup.ahead));
	draft_add(draft,
			  node_of_list(OP_FIND_GROUP,
						   IMMEDIATES(bind_pointer(lowering, &self->lookup), hashed->numCols),
						   lcons((void *) hash, columns)));
}

/* The node keeps its group's first row in its scan slot. */
static void
lower_sorted_group(Draft *draft, AggregateSink *self)
{
	Lowering *lowering = &draft->lowering;
	const Agg *plan = (const Agg *) self->part.node->plan;
	TupleTableSlot *first = self->lookup.agg->ss.ss_ScanTupleSlot;

	for (int i = 0; i < plan->numCols; i++)
	{
		AttrNumber attno = plan->grpColIdx[i];
		const FormData_pg_attribute *column = TupleDescAttr(first->tts_tupleDescriptor, attno - 1);
		const SpecNode *key = as(lowering, lower_input(draft, attno), SPEC_DATUM);
		const SpecNode *zero = NODE(OP_int_datum, NULL, hash_of_no_keys());

		self->last_key = Max(self->last_key, attno);
		draft_add(draft,
				  NODE(OP_EXPECT, NULL,
					   NODE(OP_key_continues,
							IMMEDIATES(bind_pointer(lowering, first), attno, column->attlen,
									   column->attbyval),
							NODE(OP_COALESCE, NULL, key, zero), NODE(OP_IS_NULL, NULL, key))));
	}
}

/* Would anything since the source's filter come out differently if a setting changed? */
static bool
reads_setting(const Draft *draft)
{
	for (int i = draft->passed; i < list_length(draft->statements); i++)
	{
		if (((const SpecNode *) list_nth(draft->statements, i))->traits & SPEC_READS_SETTING)
			return true;
	}
	return false;
}

static void
lower(Draft *draft, Link *link)
{
	AggregateSink *self = (AggregateSink *) link->part;
	Lowering *lowering = &draft->lowering;
	AggState *agg = self->lookup.agg;
	const SpecNode *aggregate;

	enter_scope_above(lowering, draft_take_row(draft));
	lowering->frame.agg = agg;
	lowering_add_original(lowering, agg->phase->evaltrans);
	draft_add(draft, draft_expect_flag(draft, &link->ready));
	if (agg->aggstrategy == AGG_HASHED)
		lower_hashed_group(draft, self);
	else
		lower_sorted_group(draft, self);
	aggregate = lower_aggregate(lowering, agg);
	if (agg->ss.ps.subPlan != NIL)
		self->with_subplans = agg->phase->evaltrans;

	/* A replay, or an argument that the interpreter evaluates, would compute it afresh. */
	if (aggregate_runs_users_code(agg, aggregate) && reads_setting(draft))
		draft_split(draft, "a column may read a setting that an aggregate could change");
	draft_add(draft, aggregate);
}

/* A rescan empties the slot, and the node starts its states after it has fetched the first row. */
static bool
ready(Pipeline *pipeline, Link *link)
{
	AggregateSink *self = (AggregateSink *) link->part;
	AggState *agg = self->lookup.agg;
	TupleTableSlot *first = agg->ss.ss_ScanTupleSlot;

	if (agg->aggstrategy == AGG_HASHED)
	{
		lookup_refresh(&self->lookup);
		/* A node that spills prepares its transitions again, and their subplans get new tables. */
		return self->with_subplans == NULL || self->with_subplans == agg->phase->evaltrans;
	}
	pipeline->site.frame.grouping.states = TTS_EMPTY(first) ? NULL : agg->pergroups[0];
	if (!TTS_EMPTY(first))
		slot_getsomeattrs(first, self->last_key);
	return !TTS_EMPTY(first);
}

/* More hints start empty, and are soon learned again. */
static void
review_hints(AggregateSink *self, uint32 groups)
{
	size_t allowed = Min(get_hash_memory_limit() / HINTS_SHARE_OF_LIMIT, HINTS_MOST_BYTES);
	uint32 wanted = Min(pg_nextpower2_32(Max(groups, HINTS_LEAST_GROUPS)) * HINTS_PER_GROUP,
						pg_prevpower2_32(allowed / sizeof(Hint)));

	if (wanted > self->nhints)
	{
		if (self->hints != NULL)
			pfree(self->hints);
		self->hints =
			MemoryContextAllocZero(self->part.node->state->es_query_cxt, wanted * sizeof(Hint));
		self->nhints = wanted;
		self->lookup.hints.shift = 64 - pg_leftmost_one_pos32(wanted);
	}
	self->lookup.hints.entries = groups < LOOK_AHEAD_ENTRIES ? self->hints : NULL;
}

static void
review(Pipeline *pipeline, Link *link)
{
	AggregateSink *self = (AggregateSink *) link->part;
	const TupleHashTableData *table = self->lookup.table;

	if (table == NULL)
		return;
	review_hints(self, table->hashtab->members);
	self->lookup.ahead.wanted =
		self->lookup.hints.entries == NULL && link_is_busy(pipeline, link, LOOK_AHEAD_SHARE);
}

const PartKind aggregate_sink = {
	.name = "aggregate",
	.site = {"aggregate", NULL, 1},
	.role = ROLE_SINK,
	.kernel = KIND_AGGREGATE,
	.match = match,
	.lower = lower,
	.ready = ready,
	.review = review,
};

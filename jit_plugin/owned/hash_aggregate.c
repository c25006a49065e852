/*
 * An Agg node that is served by a table of ours, from its first row to its last.
 *
 * The server still ends the node, explains it and rescans it, so the fields that it goes by are
 * kept true.  After a rescan, "table_filled" says whether it would have kept its own table.
 */
#include "grouping.h"

#include "miscadmin.h"
#include "utils/fmgroids.h"

#include "ir_templates/runtime/accumulators.h"
#include "ir_templates/runtime/collector.h"
#include "ir_templates/server/grouping.h"
#include "jit_plugin/lower/facts.h"

/* The pages of the partitions that are being filled take this share of the node's limit. */
#define SPILL_SHARE_OF_LIMIT 8

/* States that are allocated can take a block of this share at once. */
#define BLOCK_SHARE_OF_LIMIT 16

/* The server's state for sum or avg of numerics is larger than this. */
#define SERVERS_NUMERIC_STATE_BYTES 128

typedef struct HashAggregate
{
	Grouper grouper;
	bool is_sorted;
	Bitmapset **grouped_columns; /* of each set, for GROUPING */

	/* The least that the server holds for a group's states, besides those that we allocate. */
	size_t servers_group_bytes;
	int64 servers_last_group; /* the number of the one that must have filled its table */
} HashAggregate;

/*
 * While the server might still be in memory we stay there too, even a little past the limit.  It
 * looks at its memory only after it has made a group.
 */
static bool
server_might_not_spill(GroupTable *table, size_t bytes)
{
	HashAggregate *self = (HashAggregate *) table;
	const AggState *agg = self->grouper.agg;
	size_t least = table->count * self->servers_group_bytes + table->tuple_bytes;
	size_t entries = 0;

	for (int set = 0; table->ordered && set < table->nsets; set++)
		entries += table->sets[set].order != NULL ? group_order_size(table->sets[set].order) : 0;
	least += Max(entries * sizeof(TupleHashEntryData), table->count * SERVERS_ENTRY_BYTES);
	if (table->states_allocate)
		least += MemoryContextMemAllocated(table->memory->ecxt_per_tuple_memory, true) -
				 table->own_bytes;
	if (least > agg->hash_mem_limit)
		self->servers_last_group = Min(self->servers_last_group, table->count);
	return table->batch == NULL && table->count <= self->servers_last_group &&
		   table->count <= agg->hash_ngroups_limit;
}

static void
report_usage(const Grouper *grouper)
{
	AggState *agg = grouper->agg;

	agg->hash_mem_peak = Max(grouper->peak_bytes, 1);
	agg->hash_batches_used = 1 + grouper->batches;
	agg->hash_disk_used = grouper->disk_bytes / 1024;
}

/* A state that is neither small nor an accumulator may grow with each row, as the server fears. */
static bool
states_may_grow(const AggState *agg)
{
	for (int transno = 0; transno < agg->numtrans; transno++)
	{
		const AggStatePerTransData *pertrans = &agg->pertrans[transno];

		if ((!pertrans->transtypeByVal || pertrans->aggtranstype == INTERNALOID) &&
			!transition_commutes(agg, transno))
			return true;
	}
	return false;
}

static void
fill(HashAggregate *self)
{
	Grouper *grouper = &self->grouper;
	AggState *agg = grouper->agg;

	if (!self->is_sorted && grouper->table.states_allocate && states_may_grow(agg))
		grouper->table.most_groups = (int64) Min(agg->hash_ngroups_limit, PG_INT64_MAX - 2) + 1;
	self->servers_last_group = PG_INT64_MAX;
	grouper_begin(grouper);
	if (self->is_sorted)
		(void) ExecProcNode(outerPlanState(agg));
	else
		grouper_read(grouper, outerPlanState(agg));
	grouper_end_input(grouper);
	agg->table_filled = !self->is_sorted;
	agg->hash_ever_spilled = grouper->table.spill.waiting != NIL;
}

/* NULL if HAVING rejects the group. */
static TupleTableSlot *
finish_group(HashAggregate *self)
{
	const Finished *group = &self->grouper.finished;
	AggState *agg = group->agg;
	ExprContext *econtext = agg->ss.ps.ps_ExprContext;
	MemoryContext caller;

	reset_if_used(econtext->ecxt_per_tuple_memory);
	if (self->grouped_columns != NULL)
		agg->grouped_cols =
			self->grouped_columns[group_header((MinimalTuple) (group->states + agg->numtrans))
									  ->set];
	caller = MemoryContextSwitchTo(econtext->ecxt_per_tuple_memory);
	for (int aggno = 0; aggno < agg->numaggs; aggno++)
		econtext->ecxt_aggvalues[aggno] =
			specjit_finish_aggregate(group, aggno, &econtext->ecxt_aggnulls[aggno]);
	MemoryContextSwitchTo(caller);
	if (ExecQual(agg->ss.ps.qual, econtext))
		return ExecProject(agg->ss.ps.ps_ProjInfo);
	InstrCountFiltered1(agg, 1);
	return NULL;
}

static TupleTableSlot *
run(PlanState *node)
{
	HashAggregate *self = (HashAggregate *) grouper_behind(node);
	Grouper *grouper = &self->grouper;
	AggState *agg = (AggState *) node;
	TupleTableSlot *result = NULL;

	if (grouper_was_rescanned(grouper))
	{
		if (agg->table_filled)
			grouper_rewind(grouper);
		else
			fill(self);
	}
	while (result == NULL && !agg->agg_done)
	{
		node->ps_ExprContext->ecxt_outertuple = grouper_next(grouper, agg->ss.ss_ScanTupleSlot);
		agg->agg_done = node->ps_ExprContext->ecxt_outertuple == NULL;
		if (!agg->agg_done)
			result = finish_group(self);
	}
	if (!self->is_sorted)
		report_usage(grouper);
	return result;
}

/* In the order of the table's sets. */
static Bitmapset **
list_grouped_columns(const AggState *agg, int nsets)
{
	Bitmapset **columns = palloc(nsets * sizeof(Bitmapset *));
	int count = 0;

	for (int step = 1; step <= agg->numphases; step++)
	{
		const AggStatePerPhaseData *phase = &agg->phases[step % agg->numphases];

		for (int set = 0; set < phase->numsets; set++)
			columns[count++] = phase->grouped_cols[set];
	}
	Assert(count == nsets);
	return columns;
}

static size_t
servers_group_bytes(const GroupTable *table, const AggState *agg)
{
	size_t bytes = table->prototype_size - (table->layout.has_sets ? sizeof(uint64) : 0);

	for (int i = 0; i < table->nstarts; i++)
	{
		const AggStatePerTransData *pertrans = &agg->pertrans[table->starts[i].number];

		if (pertrans->transfn_oid == F_NUMERIC_AVG_ACCUM ||
			pertrans->transfn_oid == F_NUMERIC_ACCUM)
			bytes += SERVERS_NUMERIC_STATE_BYTES - accumulator_size(false);
	}
	return bytes;
}

/* Of a mixed node, the sets that are not hashed must have no keys, and so need no sort. */
static bool
attach_hashed(HashAggregate *self, const Lineage *lineage)
{
	Grouper *grouper = &self->grouper;
	GroupTable *table = &grouper->table;
	AggState *agg = (AggState *) lineage->node;
	const Agg *plan = (const Agg *) agg->ss.ps.plan;
	size_t limit = get_hash_memory_limit();
	bool is_seen;

	if (agg->perhash[0].hashtable == NULL &&
		!(agg->ss.ps.state->es_top_eflags & EXEC_FLAG_EXPLAIN_ONLY))
		return false;
	if (agg->numphases > 2 || (agg->numphases == 2 && agg->phases[1].aggnode->numCols > 0) ||
		!grouper_describe_aggregate(grouper, agg, 0, agg->hashcontext))
		return false;
	is_seen =
		order_is_seen(lineage, plan->grpColIdx, plan->groupingSets == NIL ? plan->numCols : 0);
	for (int i = 0; i < agg->num_hashes && agg->perhash[i].hashtable != NULL; i++)
		grouper_replace_table(grouper, table->nsets - agg->num_hashes + i,
							  agg->perhash[i].hashtable, is_seen);
	grouper->transitions = agg->phase->evaltrans;
	table->servers_seed = group_hash_seed(agg);
	table->limit = limit - limit / SPILL_SHARE_OF_LIMIT -
				   (table->states_allocate ? limit / BLOCK_SHARE_OF_LIMIT : 0);
	table->may_exceed = server_might_not_spill;
	table->spills = true;
	spill_init(&table->spill, agg->ss.ps.state, limit / SPILL_SHARE_OF_LIMIT,
			   limit / SPILL_SHARE_OF_LIMIT);
	table->spill.servers_limit = -1;
	self->servers_group_bytes = servers_group_bytes(table, agg);
	node_hook(&grouper->hook, lineage->node, RANK_GROUP, run, self);
	return true;
}

/* A min or a max can take a longer string at any row, when its group can no longer be spilled. */
static bool
keeps_a_string(const AggStatePerTransData *pertrans)
{
	return pertrans->transtypeLen < 0 && pertrans->initValueIsNull &&
		   pertrans->aggtranstype != NUMERICOID;
}

/*
 * The library must be able to take any row, and a spilled one has no way to be sorted.  A row would
 * be spilled for each set that has keys, where the Sort holds it once.
 */
static bool
attach_sorted(HashAggregate *self, const Lineage *lineage)
{
	Grouper *grouper = &self->grouper;
	AggState *agg = (AggState *) lineage->node;
	const Agg *plan = (const Agg *) agg->ss.ps.plan;

	for (int transno = 0; transno < agg->numtrans; transno++)
	{
		const Collector *collector = collector_of(&agg->pertrans[transno]);

		if (transition_risk(agg, transno) != RISK_NONE || keeps_a_string(&agg->pertrans[transno]) ||
			(collector != NULL ? collector->row != NULL : !transition_commutes(agg, transno)))
			return false;
	}
	if (agg->numphases > 2 || (agg->phases[1].numsets > 1 && agg->phases[1].gset_lengths[1] > 0) ||
		order_is_seen(lineage, plan->grpColIdx, plan->groupingSets == NIL ? plan->numCols : 0) ||
		!grouper_describe_aggregate(grouper, agg, 0, CreateWorkExprContext(agg->ss.ps.state)))
		return false;
	self->is_sorted = true;
	grouper->transitions = grouper->checked_transitions =
		transitions_prepare(agg, grouper->table.nsets, grouper->table.memory, NULL);
	sort_bypass(grouper, outerPlanState(agg));
	node_hook(&grouper->hook, lineage->node, RANK_OWN, run, self);
	return true;
}

bool
hash_aggregate_attach(Execution *execution, const Lineage *lineage, bool is_sorted)
{
	AggState *agg = (AggState *) lineage->node;
	HashAggregate *self = grouper_create(
		execution, lineage->node, ExecGetResultType(outerPlanState(agg)), sizeof(HashAggregate));

	if (!(is_sorted ? attach_sorted : attach_hashed)(self, lineage))
		return false;
	if (((const Agg *) agg->ss.ps.plan)->groupingSets != NIL)
		self->grouped_columns = list_grouped_columns(agg, self->grouper.table.nsets);
	return true;
}

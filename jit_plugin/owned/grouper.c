/*
 * Filling a grouper's table a row at a time, and going through its batches.  This is the way of
 * every row that no kernel takes.  Transitions are run by the interpreter, on the states in our
 * table.
 */
#include "grouper.h"

#include "miscadmin.h"

#include "ir_templates/runtime/collector.h"
#include "ir_templates/server/grouping.h"
#include "ir_templates/server/sorting.h"
#include "jit_plugin/base/tuning.h"
#include "jit_plugin/lower/facts.h"

/* The order of groups that have spilled depends on the seed, and must be the same in every run. */
#define REPEATABLE_SEED UINT64CONST(0x2545F4914F6CDD1D)

static const SiteType grouping_site = {"grouping", NULL, 1};

static TupleTableSlot *
inner_slot(InnerNode *inner)
{
	return inner->node.ss.ps.ps_ResultTupleSlot;
}

static bool
read_page(Grouper *grouper)
{
	GroupTable *table = &grouper->table;
	uint32 hashes[MaxHeapTuplesPerPage];
	int count = 0;

	if (!spill_read(&table->spill, &grouper->reader, &grouper->page))
		return false;
	if (table->count < LOOK_AHEAD_GROUPS)
		return true;
	for (size_t at = 0; at < grouper->page.length;)
	{
		const GroupHeader *row = (const GroupHeader *) (grouper->page.data + at);

		hashes[count++] = row->hash;
		at += MAXALIGN(row->length);
		if (count < lengthof(hashes) && at < grouper->page.length)
			continue;
		table->groups.ahead.prefetch(&table->groups.ahead, hashes, count);
		count = 0;
	}
	return true;
}

/* Such a row belongs to one set, or one side. */
static TupleTableSlot *
next_spilled_row(PlanState *node)
{
	Grouper *grouper = ((InnerNode *) node)->grouper;
	Groups *groups = &grouper->table.groups;
	MinimalTuple row;

	if (unlikely(grouper->page.length == 0) && !read_page(grouper))
		return NULL;
	row = take_tuple(&grouper->page);
	grouper->spilled_hash = group_header(row)->hash;
	if (grouper->table.layout.has_sets)
	{
		groups->found[groups->first_set] = NULL;
		groups->first_set = group_header(row)->set;
		groups->end_set = groups->first_set + 1;
	}
	else if (unlikely(grouper->side != group_header(row)->set))
		grouper_set_side(grouper, group_header(row)->set);
	return store_minimal_tuple(row, node->ps_ResultTupleSlot);
}

static TupleTableSlot *
next_group(PlanState *node)
{
	Grouper *grouper = ((InnerNode *) node)->grouper;
	MinimalTuple group = group_table_next(&grouper->table, &grouper->scan);

	if (unlikely(group == NULL))
		return NULL;
	grouper->finished.states = group_states(&grouper->table.groups, group);
	return store_minimal_tuple(group, node->ps_ResultTupleSlot);
}

static void
make_inner_node(Grouper *grouper, InnerNode *inner, ExecProcNodeMtd function)
{
	PlanState *node = &inner->node.ss.ps;

	inner->grouper = grouper;
	node->type = T_MaterialState;
	node->plan = grouper->node->plan;
	node->state = grouper->node->state;
	node->ps_ResultTupleDesc = grouper->table.layout.row->tts_tupleDescriptor;
	node->ExecProcNode = node->ExecProcNodeReal = function;
}

void
grouper_make_inner_nodes(Grouper *grouper)
{
	make_inner_node(grouper, &grouper->spilled, next_spilled_row);
	make_inner_node(grouper, &grouper->groups, next_group);
}

void
inner_node_use(InnerNode *inner, double rows, double least_rows)
{
	PlanState *node = &inner->node.ss.ps;
	MemoryContext caller = MemoryContextSwitchTo(node->state->es_query_cxt);

	if (inner_slot(inner) == NULL)
		node->ps_ResultTupleSlot =
			MakeSingleTupleTableSlot(node->ps_ResultTupleDesc, &TTSOpsMinimalTuple);
	if (inner->on_use != NULL && rows >= least_rows)
	{
		if (inner->grouper->node->instrument != NULL)
			node_begin_counting(node);
		inner->on_use(inner, rows);
		inner->on_use = NULL;
	}
	MemoryContextSwitchTo(caller);
}

void
grouper_replace_table(Grouper *grouper, int set, TupleHashTable servers, bool order_is_seen)
{
	if (!order_is_seen)
	{
		pfree(hash_table_take_entries(servers));
		return;
	}
	grouper->table.groups.seed = REPEATABLE_SEED;
	grouper->table.sets[set].order = group_order_create(servers, &grouper->table.groups);
}

static int
count_collectors(const Grouper *grouper)
{
	int count = 0;

	for (int i = 0; grouper->agg != NULL && i < grouper->agg->numtrans; i++)
		count += collector_of(&grouper->agg->pertrans[i]) != NULL;
	return count;
}

/*
 * The table stands in for a Sort or works beside it, so it has a part of that one work_mem: half,
 * or three eighths if the stores of collected values need the rest.
 */
void
grouper_share_work_mem(Grouper *grouper, const SortState *sort)
{
	GroupTable *table = &grouper->table;
	size_t memory = (size_t) work_mem * 1024;
	int collectors = count_collectors(grouper);

	grouper->of_sort = true;
	grouper->store_limit =
		(table->layout.nkeys == 0 ? memory : memory * 5 / 8) / Max(collectors, 1);
	table->limit = collectors > 0 ? memory * 3 / 8 : memory / 2;
	spill_init(&table->spill, grouper->execution->estate, collectors > 0 ? memory / 8 : memory / 2,
			   memory / 4);
	table->spill.servers_limit = (double) memory;
	table->spill.servers_row_bytes =
		SORT_ENTRY_BYTES + (sort->datumSort ? 0 : SizeofMinimalTupleHeader);
	table->spill.servers_counts_values =
		!sort->datumSort ||
		(DATUM_SORT_COUNTS_BYTES && !TupleDescAttr(grouper->input, 0)->attbyval);
}

static void
note_rescan(Datum argument)
{
	Grouper *grouper = (Grouper *) DatumGetPointer(argument);

	grouper->rescanned = true;
}

bool
grouper_was_rescanned(Grouper *grouper)
{
	if (likely(!grouper->rescanned))
		return false;
	grouper->rescanned = false;
	RegisterExprContextCallback(grouper->node->ps_ExprContext, note_rescan,
								PointerGetDatum(grouper));
	return true;
}

void
grouper_set_side(Grouper *grouper, int side)
{
	grouper->table.mark = grouper->side = side;
	grouper->on_side[0] = side == 0;
	grouper->on_side[1] = side == 1;
	if (grouper->first_side >= 0 && side != grouper->first_side)
		group_table_close(&grouper->table);
}

static void
begin_batch(Grouper *grouper, Partition *batch)
{
	GroupTable *table = &grouper->table;
	int collectors = count_collectors(grouper);

	ReScanExprContext(table->memory);
	table->batch = batch;
	table->stores = NIL;
	group_table_begin(table);
	memset(table->groups.found, 0, table->nsets * sizeof(AggStatePerGroup));
	table->groups.first_set = 0;
	table->groups.end_set = table->nsets;
	grouper_set_side(grouper, Max(grouper->first_side, 0));
	for (int i = 0; collectors > 0 && i < grouper->agg->numtrans; i++)
	{
		Collector *collector = collector_of(&grouper->agg->pertrans[i]);
		MemoryContext caller;

		if (collector == NULL)
			continue;
		caller = MemoryContextSwitchTo(table->memory->ecxt_per_tuple_memory);
		collector_begin_batch(collector, grouper->execution->estate->es_query_cxt,
							  grouper->store_limit);
		collector->batch->spill.servers_row_bytes = table->spill.servers_row_bytes / collectors;
		collector->batch->spill.servers_counts_values = table->spill.servers_counts_values;
		table->stores = lappend(table->stores, collector->batch);
		MemoryContextSwitchTo(caller);
	}
}

static void
forget_repeats(const Grouper *grouper)
{
	ListCell *cell;

	foreach(cell, grouper->repeat_filters)
		store_reset(((Collector *) lfirst(cell))->batch);
}

/* A grouping set that has no keys has its group even if there are no rows. */
void
grouper_begin(Grouper *grouper)
{
	GroupTable *table = &grouper->table;
	bool has_sets =
		grouper->agg != NULL && ((const Agg *) grouper->agg->ss.ps.plan)->groupingSets != NIL;

	spill_reset(&table->spill);
	begin_batch(grouper, NULL);
	forget_repeats(grouper);
	memset(table->groups.nulls, true, table->layout.ncolumns);
	for (int set = 0; has_sets && !grouper->early && set < table->nsets; set++)
	{
		groups_enter_set(&table->groups, set);
		if (table->sets[set].keys == NIL)
			(void) specjit_group_missed(&table->groups, row_hash(&table->layout, &table->groups),
										NULL);
	}
	grouper->taking = true;
	if (grouper->execution->inspecting && grouper->site == NULL)
	{
		grouper->site =
			site_create(grouper->execution, grouper->node, &grouping_site, sizeof(Site));
		site_use_library(grouper->site);
	}
}

/* The row is in the table's arrays.  "hash" is known only for a spilled one. */
static inline bool
find_in_sets(Grouper *grouper, const uint32 *hash)
{
	GroupTable *table = &grouper->table;
	Groups *groups = &table->groups;
	MemoryContext caller = MemoryContextSwitchTo(table->layout.scratch);
	bool all = groups->end_set - groups->first_set == table->nsets;

	for (int set = groups->first_set; set < groups->end_set; set++)
	{
		groups_enter_set(groups, set);
		groups->found[set] = specjit_group_missed(
			groups, hash != NULL ? *hash : row_hash(&table->layout, groups), NULL);
		all &= groups->found[set] != NULL;
	}
	MemoryContextSwitchTo(caller);
	reset_if_used(table->layout.scratch);
	return all;
}

bool
grouper_find(Grouper *grouper, TupleTableSlot *row)
{
	GroupTable *table = &grouper->table;

	slot_getsomeattrs(row, grouper->last_column);
	for (int i = 0; i < table->layout.ncolumns; i++)
	{
		table->groups.values[i] = row->tts_values[table->layout.columns[i].attno - 1];
		table->groups.nulls[i] = row->tts_isnull[table->layout.columns[i].attno - 1];
	}
	return find_in_sets(grouper, NULL);
}

void
grouper_count_absorbed(Grouper *grouper, TupleTableSlot *row, int64 *uncounted)
{
	Groups *groups = &grouper->table.groups;

	node_count_rows(grouper->node, *uncounted);
	*uncounted = 0;
	if (TupIsNull(row))
		return;
	(void) grouper_find(grouper, row);
	if (groups->found[0] == NULL)
		return;
	*uncounted = DatumGetInt64(groups->found[0][groups->nstates - 1].transValue);
	groups->found[0][groups->nstates - 1].transValue = 0;
}

void
grouper_run_transitions(Grouper *grouper, ExprState *transitions, TupleTableSlot *row)
{
	AggState *agg = grouper->agg;
	AggStatePerGroup *own = agg->all_pergroups;

	agg->all_pergroups = grouper->table.groups.found;
	agg->tmpcontext->ecxt_outertuple = row;
	transitions_run(transitions, agg->tmpcontext);
	agg->all_pergroups = own;
	reset_if_used(agg->tmpcontext->ecxt_per_tuple_memory);
}

/*
 * The server too prepares them again when it first spills, and evaluates a spilled row's arguments.
 */
static pg_noinline void
advance_some(Grouper *grouper, TupleTableSlot *row)
{
	if (grouper->checked_transitions == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(grouper->execution->estate->es_query_cxt);

		for (int i = 0; i < grouper->agg->numtrans; i++)
			grouper->arguments_matter |= transition_risk(grouper->agg, i) != RISK_NONE;
		grouper->checked_transitions = grouper->transitions;
		if (grouper->arguments_matter || grouper->table.layout.has_sets)
			grouper->checked_transitions = transitions_prepare(grouper->agg, grouper->table.nsets,
															   grouper->table.memory, NULL);
		MemoryContextSwitchTo(caller);
	}
	if (grouper->arguments_matter || grouper->table.layout.has_sets)
		grouper_run_transitions(grouper, grouper->checked_transitions, row);
}

static inline bool
has_transitions(const Grouper *grouper)
{
	return grouper->agg != NULL && grouper->agg->numtrans > 0;
}

static inline void
advance(Grouper *grouper, TupleTableSlot *row, bool all_found)
{
	grouper->table.groups.rows++;
	if (grouper->has_sides && all_found)
		grouper->table.groups.found[0][grouper->side].transValue++;
	else if (has_transitions(grouper) && likely(all_found))
		grouper_run_transitions(grouper, grouper->transitions, row);
	else if (has_transitions(grouper))
		advance_some(grouper, row);
}

void
grouper_read(Grouper *grouper, PlanState *child)
{
	for (TupleTableSlot *row = ExecProcNode(child); !TupIsNull(row); row = ExecProcNode(child))
	{
		bool isnull;

		if (grouper->flag != 0 && slot_getattr(row, grouper->flag, &isnull) != grouper->side)
			grouper_set_side(grouper, DatumGetInt32(slot_getattr(row, grouper->flag, &isnull)));
		advance(grouper, row, grouper_find(grouper, row));
	}
}

/* Columns that the table does not have are NULL. */
static TupleTableSlot *
widen(const Grouper *grouper, TupleTableSlot *stored, int count, TupleTableSlot *slot)
{
	slot_getsomeattrs(stored, count);
	ExecClearTuple(slot);
	memset(slot->tts_isnull, true, slot->tts_tupleDescriptor->natts);
	for (int i = count - 1; i >= 0; i--)
	{
		int index = grouper->table.layout.columns[i].attno - 1;

		/* A column that is two keys is present if either is in the group's set. */
		if (stored->tts_isnull[i])
			continue;
		slot->tts_values[index] = stored->tts_values[i];
		slot->tts_isnull[index] = false;
	}
	return ExecStoreVirtualTuple(slot);
}

static void
read_batch(Grouper *grouper)
{
	GroupTable *table = &grouper->table;
	PlanState *spilled = &grouper->spilled.node.ss.ps;
	int count = table->layout.ncolumns;

	if (grouper->wide == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(grouper->execution->estate->es_query_cxt);

		grouper->wide =
			MakeSingleTupleTableSlot(CreateTupleDescCopy(grouper->input), &TTSOpsVirtual);
		MemoryContextSwitchTo(caller);
	}
	grouper->reader = spill_reader(table->batch, false);
	grouper->page.length = 0;
	for (TupleTableSlot *row = ExecProcNode(spilled); row != NULL; row = ExecProcNode(spilled))
	{
		slot_getsomeattrs(row, count);
		for (int i = 0; i < count; i++)
		{
			table->groups.values[i] = row->tts_values[i];
			table->groups.nulls[i] = row->tts_isnull[i];
		}
		advance(grouper,
				has_transitions(grouper) ? widen(grouper, row, count, grouper->wide) : NULL,
				find_in_sets(grouper, &grouper->spilled_hash));
	}
}

void
grouper_rewind(Grouper *grouper)
{
	grouper->scan = group_table_scan(&grouper->table);
}

void
grouper_end_input(Grouper *grouper)
{
	GroupTable *table = &grouper->table;
	double spilled_rows = 0;

	grouper->taking = false;
	group_table_close(table);
	forget_repeats(grouper);
	for (int i = 0; i < list_length(table->stores); i++)
		store_settle(list_nth(table->stores, i));
	if (grouper->site != NULL && table->batch == NULL)
		grouper->site->rows += table->groups.rows;
	if (grouper->early)
		return;
	grouper->peak_bytes = Max(grouper->peak_bytes, group_table_bytes(table) + table->spill.held);
	grouper->batches += spill_close(&table->spill);
	grouper->disk_bytes = Max(grouper->disk_bytes, table->spill.nblocks * table->spill.block_size);
	for (int i = 0; table->batch == NULL && i < list_length(table->spill.waiting); i++)
		spilled_rows += (double) ((const Partition *) list_nth(table->spill.waiting, i))->entries;
	if (spilled_rows > 0)
		inner_node_use(&grouper->spilled, spilled_rows, 0);
	inner_node_use(&grouper->groups, (double) table->count + spilled_rows / 2,
				   LEAST_FINISHED_GROUPS);
	grouper_rewind(grouper);
}

/* If states can grow, the last batch shows how many groups are likely to fit. */
static bool
next_batch(Grouper *grouper)
{
	GroupTable *table = &grouper->table;
	Partition *batch = spill_next(&table->spill);

	if (batch == NULL)
	{
		spill_reset(&table->spill);
		return false;
	}
	if (table->most_groups != PG_INT64_MAX && table->count > 0)
		table->most_groups = (int64) ((double) table->count * (double) table->limit /
									  (double) group_table_bytes(table));
	begin_batch(grouper, batch);
	grouper->taking = true;
	read_batch(grouper);
	grouper_end_input(grouper);
	return true;
}

TupleTableSlot *
grouper_next(Grouper *grouper, TupleTableSlot *slot)
{
	TupleTableSlot *group;

	CHECK_FOR_INTERRUPTS();
	while ((group = ExecProcNode(&grouper->groups.node.ss.ps)) == NULL)
	{
		if (!next_batch(grouper))
			return NULL;
	}
	return widen(grouper, group, grouper->table.layout.nkept, slot);
}

Grouper *
grouper_fed_by(const PlanState *node)
{
	return node_has_hook(node, RANK_GROUP) ? hook_owner(node, RANK_GROUP) : NULL;
}

Grouper *
grouper_behind(const PlanState *node)
{
	if (!IsA(node, AggState))
		return NULL;
	return node_has_hook(node, RANK_OWN) ? hook_owner(node, RANK_OWN) : grouper_fed_by(node);
}

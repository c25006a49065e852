/*
 * Laying out a grouper's table: its columns, its grouping sets, and the states of a new group.  A
 * new group's states are copied from a prototype that is made here, so few need any work of their
 * own.
 */
#include "grouper.h"

#include "nodes/nodeFuncs.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "ir_templates/runtime/accumulators.h"
#include "ir_templates/runtime/table.h"
#include "ir_templates/server/grouping.h"
#include "jit_plugin/lower/facts.h"
#include "jit_plugin/lower/internal.h"

void *
grouper_create(Execution *execution, PlanState *node, TupleDesc input, size_t size)
{
	Grouper *grouper = palloc0(size);

	grouper->execution = execution;
	grouper->node = node;
	grouper->input = input;
	grouper->rescanned = true;
	grouper->column_room = 4;
	grouper->table.layout.columns = palloc(grouper->column_room * sizeof(GroupColumn));
	grouper->table.groups.seed = hash_table_new_seed();
	grouper->table.limit = SIZE_MAX / 4;
	grouper->table.most_groups = PG_INT64_MAX;
	spill_init(&grouper->table.spill, execution->estate, 0, 0);
	return grouper;
}

/* NULL for a C string. */
static GroupColumn *
add_column(Grouper *grouper, AttrNumber attno)
{
	const FormData_pg_attribute *attribute = TupleDescAttr(grouper->input, attno - 1);
	GroupLayout *layout = &grouper->table.layout;

	if (attribute->attlen < -1)
		return NULL;
	if (layout->ncolumns == grouper->column_room)
		layout->columns =
			repalloc(layout->columns, (grouper->column_room *= 2) * sizeof(GroupColumn));
	layout->columns[layout->ncolumns] = (GroupColumn) {
		.attno = attno,
		.length = attribute->attlen,
		.align = (int16) attribute_alignment(attribute),
		.byval = attribute->attbyval,
		.packable = attribute->attstorage != TYPSTORAGE_PLAIN,
	};
	grouper->last_column = Max(grouper->last_column, attno);
	return &layout->columns[layout->ncolumns++];
}

/* A node that sorts has no hash function, and can be served only where none has to be called. */
static FmgrInfo *
find_hash_function(const SqlType *type, Oid equality)
{
	RegProcedure left;
	RegProcedure right;
	FmgrInfo *function;

	if (type->hash == HASH_NONE || !get_op_hash_functions(equality, &left, &right))
		return NULL;
	function = palloc(sizeof(FmgrInfo));
	fmgr_info(left, function);
	return function;
}

static int
add_key(Grouper *grouper, AttrNumber attno, Oid equality, Oid collation, FmgrInfo *hash)
{
	GroupLayout *layout = &grouper->table.layout;
	Oid function = get_opcode(equality);
	const SqlType *type = type_by_equality(function, collation);
	GroupColumn *key;

	Assert(layout->ncolumns == layout->nkeys);
	for (key = layout->columns; key < layout->columns + layout->nkeys; key++)
	{
		if (key->attno == attno && key->equal.fn_oid == function && key->collation == collation)
			return (int) (key - layout->columns);
	}
	if (hash == NULL)
		hash = find_hash_function(type, equality);
	if (hash == NULL || !OidIsValid(function) || !function_exists(function) ||
		(key = add_column(grouper, attno)) == NULL)
		return -1;
	key->equality = type->equality;
	key->collation = collation;
	key->hash = hash;
	key->equal.fn_oid = function;
	if (!is_built_in(function))
		fmgr_info(function, &key->equal);
	layout->nkept = ++layout->nkeys;
	return layout->nkeys - 1;
}

List *
grouper_add_keys(Grouper *grouper, int count, const AttrNumber *columns, const Oid *equalities,
				 const Oid *collations, FmgrInfo *hashes)
{
	List *keys = NIL;

	for (int i = 0; i < count; i++)
	{
		keys = lappend_int(keys, add_key(grouper, columns[i], equalities[i], collations[i],
										 hashes != NULL ? &hashes[i] : NULL));
		if (llast_int(keys) < 0)
			return NIL;
	}
	return keys;
}

List *
grouper_add_sort_keys(Grouper *grouper, int count, const AttrNumber *columns, const Oid *orderings,
					  const Oid *collations)
{
	Oid *equalities = palloc(count * sizeof(Oid));

	for (int i = 0; i < count; i++)
		equalities[i] = get_equality_op_for_ordering_op(orderings[i], NULL);
	return grouper_add_keys(grouper, count, columns, equalities, collations, NULL);
}

bool
grouper_add_column(Grouper *grouper, AttrNumber attno, bool is_kept)
{
	GroupLayout *layout = &grouper->table.layout;

	for (int i = 0; i < layout->ncolumns; i++)
	{
		if (layout->columns[i].attno == attno)
			return true;
	}
	Assert(!is_kept || layout->nkept == layout->ncolumns);
	layout->nkept += is_kept;
	return add_column(grouper, attno) != NULL;
}

void
grouper_finish(Grouper *grouper, const List *sets, int nstates, ExprContext *memory)
{
	GroupTable *table = &grouper->table;
	GroupLayout *layout = &table->layout;
	TupleDesc descriptor = CreateTemplateTupleDesc(layout->ncolumns);
	uint64 *keys_of_sets = palloc0(list_length(sets) * sizeof(uint64));

	for (int i = 0; i < layout->ncolumns; i++)
		TupleDescCopyEntry(descriptor, (AttrNumber) (i + 1), grouper->input,
						   layout->columns[i].attno);
	layout->row = MakeSingleTupleTableSlot(descriptor_finish(descriptor), &TTSOpsVirtual);
	layout->scratch =
		AllocSetContextCreate(CurrentMemoryContext, "specjit keys", ALLOCSET_SMALL_SIZES);
	layout->formed.buffer = palloc(sizeof(FormBuffer));
	layout->has_sets = list_length(sets) > 1;
	table->nsets = list_length(sets);
	table->sets = palloc0(table->nsets * sizeof(GroupSet));
	for (int set = 0; set < table->nsets; set++)
	{
		table->sets[set].keys = list_nth(sets, set);
		for (int i = 0; layout->has_sets && i < list_length(table->sets[set].keys); i++)
			keys_of_sets[set] |= UINT64CONST(1) << list_nth_int(table->sets[set].keys, i);
	}
	table->memory = grouper->finished.memory = memory;
	table->groups.keys_of_sets = keys_of_sets;
	table->groups.values = layout->row->tts_values;
	table->groups.nulls = layout->row->tts_isnull;
	table->groups.dear_hashes = palloc(layout->nkeys * sizeof(uint32));
	table->groups.found = palloc0(table->nsets * sizeof(AggStatePerGroup));
	table->groups.nstates = nstates;
	table->ignores_repeats = nstates == 0 && !layout->has_sets;
	table->prototype_size = nstates * sizeof(AggStatePerGroupData);
	table->prototype = palloc0(table->prototype_size);
	grouper_make_inner_nodes(grouper);
}

/*
 * The node's sets in the order of its states: those that are sorted, or have no keys, come first.
 */
static bool
add_sets(Grouper *grouper, const AggState *agg, List **sets)
{
	for (int step = 1; step <= agg->numphases; step++)
	{
		const AggStatePerPhaseData *phase = &agg->phases[step % agg->numphases];
		bool is_hashed = step == agg->numphases;

		for (int set = 0; set < (is_hashed ? agg->num_hashes : Max(phase->numsets, 1)); set++)
		{
			const Agg *plan = is_hashed ? agg->perhash[set].aggnode : phase->aggnode;
			int count = is_hashed || phase->numsets == 0 ? plan->numCols : phase->gset_lengths[set];

			*sets = lappend(*sets,
							grouper_add_keys(grouper, count, plan->grpColIdx, plan->grpOperators,
											 plan->grpCollations,
											 is_hashed ? agg->perhash[set].hashfunctions : NULL));
			if (count > 0 && llast(*sets) == NIL)
				return false;
		}
	}
	return list_length(*sets) == 1 || grouper->table.layout.nkeys <= MAX_KEYS_OF_SETS;
}

typedef struct ColumnSearch
{
	Grouper *grouper;
	bool is_kept;
} ColumnSearch;

/* True if one cannot be stored. */
static bool
add_columns_read(Node *tree, ColumnSearch *search)
{
	if (tree == NULL || IsA(tree, GroupingFunc))
		return false;
	if (IsA(tree, Aggref))
		return add_columns_read((Node *) ((Aggref *) tree)->aggdirectargs, search);
	if (IsA(tree, Var))
		return !grouper_add_column(search->grouper, ((Var *) tree)->varattno, search->is_kept);
	return expression_tree_walker(tree, add_columns_read, search);
}

/* These update an array where it lies, and so never free it. */
static bool
keeps_its_array(const AggStatePerTransData *pertrans)
{
	switch (pertrans->transfn_oid)
	{
		case F_INT2_AVG_ACCUM:
		case F_INT4_AVG_ACCUM:
		case F_INT4_AVG_COMBINE:
		case F_FLOAT4_ACCUM:
		case F_FLOAT8_ACCUM:
		case F_FLOAT8_COMBINE:
		case F_FLOAT8_REGR_ACCUM:
		case F_FLOAT8_REGR_COMBINE:
			return is_built_in(pertrans->aggref->aggfnoid);
		default:
			return false;
	}
}

/* What the state points to in a new group, if that lies in the group.  Most rows fail a FILTER. */
static Bytes
value_in_line(const AggStatePerTransData *pertrans)
{
	static const Accumulator empty = {.in_line = true};
	bool squares;

	if (accumulator_is_installed(pertrans, &squares) && pertrans->aggref->aggfilter == NULL)
		return (Bytes) {(const char *) &empty, accumulator_size(squares)};
	if (keeps_its_array(pertrans))
		return (Bytes) {DatumGetPointer(pertrans->initValue),
						VARSIZE(DatumGetPointer(pertrans->initValue))};
	return (Bytes) {0};
}

static void
describe_states(GroupTable *table, const AggState *agg)
{
	size_t values_size = 0;
	AggStatePerGroup states;

	for (int i = 0; i < agg->numtrans; i++)
		values_size += MAXALIGN(value_in_line(&agg->pertrans[i]).length);
	table->prototype_size += values_size;
	table->prototype = palloc0(table->prototype_size);
	table->starts = palloc(agg->numtrans * sizeof(StateStart));
	states = (AggStatePerGroup) (table->prototype + values_size);
	for (int i = 0, offset = 0; i < agg->numtrans; i++)
	{
		const AggStatePerTransData *pertrans = &agg->pertrans[i];
		Bytes value = value_in_line(pertrans);
		bool isnull = pertrans->initValueIsNull && value.length == 0;

		states[i] = (AggStatePerGroupData) {isnull ? 0 : pertrans->initValue, isnull, isnull};
		if (value.length > 0)
		{
			table->starts[table->nstarts++] = (StateStart) {.number = i, .offset = offset};
			memcpy(table->prototype + offset, value.data, value.length);
			offset += MAXALIGN(value.length);
			continue;
		}
		if (!isnull && !pertrans->transtypeByVal)
			table->starts[table->nstarts++] =
				(StateStart) {i, -1, pertrans->initValue, pertrans->transtypeLen};
		table->states_allocate |=
			!pertrans->transtypeByVal || pertrans->aggtranstype == INTERNALOID;
	}
}

/* An early group is never spilled or returned, so it has only its keys. */
bool
grouper_describe_aggregate(Grouper *grouper, AggState *agg, int more_states, ExprContext *memory)
{
	const Plan *plan = agg->ss.ps.plan;
	List *sets = NIL;

	if (!add_sets(grouper, agg, &sets) ||
		(!grouper->early &&
		 (add_columns_read((Node *) list_make2(plan->targetlist, plan->qual),
						   &(ColumnSearch) {grouper, true}) ||
		  add_columns_read((Node *) aggregate_inputs(agg), &(ColumnSearch) {grouper, false}))))
		return false;
	grouper->agg = grouper->finished.agg = agg;
	grouper_finish(grouper, sets, agg->numtrans + more_states, memory);
	describe_states(&grouper->table, agg);
	grouper->table.expected_groups = (double) ((const Agg *) plan)->numGroups;
	return true;
}

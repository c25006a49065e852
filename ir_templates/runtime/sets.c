/*
 * Making, growing and freeing the sets of DISTINCT aggregates, and the functions that
 * count(DISTINCT) has in place of the server's.  A set shares its memory limit with the sort behind
 * it: the aggregate's own, which is dealt with here, or a Sort node, whose site hands out the
 * memory.
 */
#include "sets.h"

#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "port/pg_bitutils.h"
#include "utils/fmgroids.h"
#include "utils/memutils.h"

#include "ir_templates/server/aggregates.h"
#include "ir_templates/server/catalog.h"
#include "ir_templates/server/sorting.h"
#include "ir_templates/types.h"
#include "readers.h"
#include "sort_share.h"
#include "table.h"

#define FIRST_CAPACITY 8

/* Collisions cost mispredictions, so a lone set that is this small is kept at most a quarter full.
 */
#define SPARSE_BYTES (32 * 1024)

/* A slot of 0 is free, so no record starts there. */
#define FIRST_RECORD 1

static size_t
slots_size(const DistinctSet *set, const SetRules *rules)
{
	return hash_table_capacity(&set->table) * slot_size(rules->member);
}

static size_t
set_size(const DistinctSet *set, const SetRules *rules)
{
	return slots_size(set, rules) + set->records_size;
}

static size_t
sorted_bytes(const SetRules *rules)
{
	TuplesortInstrumentation usage;

	tuplesort_get_stats(rules->pertrans->sortstates[0], &usage);
	return usage.spaceType == SORT_SPACE_TYPE_DISK ? work_mem_bytes() : usage.spaceUsed * 1024;
}

static Oid
sorted_type(const SetRules *rules)
{
	return TupleDescAttr(rules->pertrans->sortdesc, 0)->atttypid;
}

/*
 * For "size" more bytes, of which "freed" come back at once.  Only a count can take memory from its
 * sort, and only what its members would have taken there.  Any other aggregate's go there too.
 * The sort must then begin again, which it cannot if its type, an enum, has been dropped.
 */
static bool
may_allocate(const SetUse *use, const DistinctSet *set, size_t size, size_t freed)
{
	size_t spared = (size_t) set->count * SORT_ENTRY_BYTES + set->stored_bytes;

	if (use->early != NULL)
		return use->early->may_allocate(use->early, size);
	size += set_size(set, use->rules);
	return size <= sets_extra() || (use->rules->counts && size - freed <= sets_extra() + spared &&
									size <= sets_greatest_share(sorted_bytes(use->rules)) &&
									type_exists(sorted_type(use->rules)));
}

/* Begins a count's sort again, with what its set leaves, and moves over the values that must be. */
static void
shrink_sort(DistinctSet *set, const SetRules *rules)
{
	AggStatePerTrans pertrans = rules->pertrans;
	Tuplesortstate *old = pertrans->sortstates[0];
	MemoryContext caller = MemoryContextSwitchTo(GetMemoryChunkContext(pertrans->sortstates));
	Datum value;
	bool isnull;

	pertrans->sortstates[0] = tuplesort_begin_datum(
		sorted_type(rules), pertrans->sortOperators[0], pertrans->sortCollations[0],
		pertrans->sortNullsFirst[0], sort_share(set_size(set, rules)), NULL, TUPLESORT_NONE);
	tuplesort_performsort(old);
	MemoryContextSwitchTo(AllocSetContextCreate(caller, "specjit value", ALLOCSET_SMALL_SIZES));
	while (sort_next_value(old, &value, &isnull))
	{
		Assert(!isnull); /* count is strict */
		CHECK_FOR_INTERRUPTS();
		if (set_look_up(set, rules, value, rules->member, true) == ABSENT)
			tuplesort_putdatum(pertrans->sortstates[0], value, false);
		reset_if_used(CurrentMemoryContext);
	}
	MemoryContextDelete(MemoryContextSwitchTo(caller));
	tuplesort_end(old);
}

/* For a table that has just been made, or has grown. */
static void
find_room(DistinctSet *set, const SetRules *rules)
{
	uint32 capacity = hash_table_capacity(&set->table);
	bool sparse = !rules->grouped && slots_size(set, rules) <= SPARSE_BYTES;

	/* A search ends only at a free slot. */
	Assert(set->count + 1 < capacity);
	set->room =
		Max(sparse ? capacity / 4 : capacity - (capacity + 4) / 5, set->count + 1) - set->count;
}

/* The record must not be in the table yet. */
static void
put_record(DistinctSet *set, const SetRules *rules, Bytes bytes, uint32 offset)
{
	uint64 hash = seeded_bytes_hash(rules->seed, bytes);
	uint32 *slot = hash_table_free_entry(&set->table, sizeof(uint32), hash);

	*slot = ((uint32) hash & ~rules->offset_mask) | offset;
}

/* Reading the records in their own order misses the cache less than following each old slot. */
static void
put_all_records(DistinctSet *set, const SetRules *rules)
{
	for (uint32 offset = FIRST_RECORD; offset < set->records_used;)
	{
		Bytes bytes = record_at(set, offset);

		CHECK_FOR_INTERRUPTS();
		put_record(set, rules, bytes, offset);
		offset = bytes.data + bytes.length - set->records;
	}
}

static uint64
word_slot_hash(const void *slot, size_t size, uint64 seed)
{
	return seeded_word_hash(seed, entry_word(slot, size));
}

static void
move_members(DistinctSet *set, const SetRules *rules, void *slots, size_t capacity)
{
	if (rules->member >= MEMBER_TEXT)
	{
		set->table = hash_table_make(slots, capacity);
		put_all_records(set, rules);
	}
	else if (slot_size(rules->member) == sizeof(uint64))
		hash_table_grow(&set->table, sizeof(uint64), slots, capacity, word_slot_hash, rules->seed);
	else
		hash_table_grow(&set->table, sizeof(uint32), slots, capacity, word_slot_hash, rules->seed);
}

static bool
grow(const SetUse *use, DistinctSet *set)
{
	const SetRules *rules = use->rules;
	void *old = set->table.entries;
	size_t capacity = hash_table_capacity(&set->table);
	size_t size;

	capacity *= capacity == FIRST_CAPACITY ? 4 : 2;
	size = capacity * slot_size(rules->member);
	if (!may_allocate(use, set, size, slots_size(set, rules)))
		return false;
	move_members(set, rules, MemoryContextAllocZero(set->memory, size), capacity);
	find_room(set, rules);
	if (rules->counts && rules->member < MEMBER_TEXT && size > SPARSE_BYTES && set->waiting == NULL)
		set->waiting = MemoryContextAllocZero(set->memory, sizeof(uint64) * WAITING_WORDS);
	if (old != set + 1)
		pfree(old);
	return true;
}

/* The records grow by a quarter at a time, to stay close to the size of the values. */
static bool
add_record(const SetUse *use, DistinctSet *set, Datum value)
{
	const SetRules *rules = use->rules;
	Bytes bytes = member_bytes(value, rules->member);
	size_t stored = rules->member == MEMBER_UUID ? UUID_LEN : VARSIZE_ANY(DatumGetPointer(value));
	uint32 length = bytes.length;
	size_t header = length < 255 ? 1 : 1 + sizeof(length);
	size_t needed = set->records_used + header + length;
	char *record;

	if (needed > set->records_size)
	{
		size_t size = needed + Max(needed / 4, 32);

		if (size > rules->offset_mask || !may_allocate(use, set, size - set->records_size, 0))
			return false;
		set->records = set->records == NULL ? MemoryContextAlloc(set->memory, size)
											: repalloc(set->records, size);
		set->records_size = size;
	}
	record = set->records + set->records_used;
	record[0] = (char) Min(length, 255);
	memcpy(record + 1, &length, header - 1);
	memcpy(record + header, bytes.data, length);
	put_record(set, rules, bytes, set->records_used);
	if (set->count == 0 || compare_bytes(bytes, record_at(set, set->least)) < 0)
		set->least = set->records_used;
	if (set->count == 0 || compare_bytes(bytes, record_at(set, set->greatest)) > 0)
		set->greatest = set->records_used;
	if (use->early != NULL)
	{
		use->early->row_bytes = Max(use->early->row_bytes, Min(stored, length));
		use->early->row_rises |= set->count > 0 && set->greatest == set->records_used;
	}
	set->records_used = needed;
	set->count++;
	set->room--;
	set->stored_bytes += Min(stored, length);
	return true;
}

static const char sets_memory_name[] = "specjit sets";

/* A child of the states' memory, which the server keeps until the next group or the query's end. */
static MemoryContext
find_sets_memory(MemoryContext states)
{
	MemoryContext child = states->firstchild;

	while (child != NULL && child->name != sets_memory_name)
		child = child->nextchild;
	return child;
}

static MemoryContext
sets_memory(MemoryContext states)
{
	MemoryContext found = find_sets_memory(states);

	return found != NULL
			   ? found
			   : AllocSetContextCreateInternal(states, sets_memory_name, ALLOCSET_SMALL_SIZES);
}

void
sets_release(const AggState *agg)
{
	MemoryContext found = find_sets_memory(agg->aggcontexts[0]->ecxt_per_tuple_memory);

	if (found != NULL)
		MemoryContextDelete(found);
}

/* NULL if there is no memory for it. */
static DistinctSet *
new_set(const SetUse *use)
{
	size_t size = sizeof(DistinctSet) + FIRST_CAPACITY * slot_size(use->rules->member);
	MemoryContext memory = use->early != NULL ? use->states : sets_memory(use->states);
	DistinctSet *set;

	if (use->early != NULL && !use->early->may_allocate(use->early, size))
		return NULL;
	set = MemoryContextAllocZero(memory, size);
	set->memory = memory;
	set->least = PG_UINT64_MAX;
	set->records_used = FIRST_RECORD;
	set->table = hash_table_make(set + 1, FIRST_CAPACITY);
	find_room(set, use->rules);
	return set;
}

static void
forget_current(void *use)
{
	((SetUse *) use)->current = NULL;
}

static DistinctSet *
group_set(SetUse *use, AggStatePerGroup group)
{
	DistinctSet *set;

	if (!use->rules->counts && use->early == NULL)
	{
		if (use->current == NULL)
		{
			MemoryContextCallback *on_reset;

			use->current = new_set(use);
			on_reset = MemoryContextAlloc(use->current->memory, sizeof(*on_reset));
			*on_reset = (MemoryContextCallback) {.func = forget_current, .arg = use};
			MemoryContextRegisterResetCallback(use->current->memory, on_reset);
		}
		return use->current;
	}
	set = set_in_state(group->transValue);
	if (set == NULL && (set = new_set(use)) != NULL)
	{
		/* No value has been counted yet: the sort gives them up only at the group's end. */
		Assert(group->transValue == 0);
		group->transValue = PointerGetDatum(set) + 1;
	}
	return set;
}

bool
is_sorted_by_locale(Oid collation)
{
	return OidIsValid(collation) && !collation_orders_bytes(collation);
}

bool
has_zero_byte(Datum string)
{
	Bytes bytes = bytes_of(string, BYTES_TEXT);

	return memchr(bytes.data, 0, bytes.length) != NULL;
}

static bool
add_member(const SetUse *use, DistinctSet *set, Datum value)
{
	const SetRules *rules = use->rules;

	if (set->room == 0 && !grow(use, set))
		return false;
	if (rules->member >= MEMBER_TEXT)
		return add_record(use, set, value);
	if (set_look_up(set, rules, value, rules->member, true) == ABSENT)
		set->has_zero = true;
	return true;
}

bool
specjit_set_add(SetUse *use, AggStatePerGroup group, Datum value)
{
	DistinctSet *set = group_set(use, group);
	size_t before;

	if (set == NULL || (use->rules->collated && has_zero_byte(value)))
		return false;
	before = set_size(set, use->rules);
	set->frozen = !add_member(use, set, value);
	if (use->early == NULL && set_size(set, use->rules) > Max(before, sets_extra()))
		shrink_sort(set, use->rules);
	return !set->frozen;
}

void
specjit_sort_value(const SetUse *use, Datum value, bool isnull)
{
	tuplesort_putdatum(use->rules->pertrans->sortstates[0], value, isnull);
}

/* A set that is large enough to have words waiting always has free slots for them. */
static void
settle(DistinctSet *set, const SetRules *rules)
{
	size_t size = slot_size(rules->member);

	for (int i = 0; set->waiting != NULL && i < WAITING_WORDS; i++)
	{
		uint64 word = set->waiting[i];
		void *slot = hash_table_find_word(&set->table, size, rules->seed, word);

		if (word != 0 && entry_word(slot, size) == 0)
			word_add(set, slot, size, word);
	}
	set->waiting = NULL;
}

/* The server calls this once for each distinct value that went its way. */
static Datum
count_sorted(PG_FUNCTION_ARGS)
{
	const SetRules *rules = fcinfo->flinfo->fn_extra;
	Datum state = PG_GETARG_DATUM(0);
	DistinctSet *set = set_in_state(state);

	if (set == NULL)
		return state + 2;
	settle(set, rules);
	set->outside += set_look_up(set, rules, PG_GETARG_DATUM(1), rules->member, false) == ABSENT;
	return state;
}

static Datum
count_final(PG_FUNCTION_ARGS)
{
	DistinctSet *set = set_in_state(PG_GETARG_DATUM(0));

	if (set == NULL)
		PG_RETURN_INT64(PG_GETARG_INT64(0) / 2);
	settle(set, fcinfo->flinfo->fn_extra);
	PG_RETURN_INT64(set->count + set->has_zero + set->outside);
}

/* The expression's type, or the unknown one if its collation has an equality of its own. */
static const SqlType *
collated_type(const Node *expr)
{
	const SqlType *type = sql_type(exprType(expr));

	if ((type->traits & TYPE_COLLATED) && !collation_equates_bytes(exprCollation(expr)))
		return sql_type(InvalidOid);
	return type;
}

bool
equal_values_are_identical(const Node *expr)
{
	Equality equality = collated_type(expr)->equality;

	if (equality == EQUAL_NUMERIC || equality == EQUAL_BPCHAR)
		return exprTypmod(expr) >= 0;
	return equality != EQUAL_CALL && equality != EQUAL_FLOAT;
}

/* A DISTINCT aggregate with an ORDER BY may have an equality of its own. */
static SetRules *
make_rules(const AggState *agg, AggStatePerTrans pertrans, bool counts)
{
	const Aggref *aggref = pertrans->aggref;
	size_t limit = sets_greatest_share(0);
	const Node *argument;
	SetRules *rules;
	Member member;

	if (aggref->aggdistinct == NIL || aggref->aggorder != NIL || pertrans->numInputs != 1 ||
		((const Agg *) agg->ss.ps.plan)->groupingSets != NIL)
		return NULL;
	argument = (Node *) linitial_node(TargetEntry, aggref->args)->expr;
	member = collated_type(argument)->member;
	/* Which of 1.0 and 1.00 an aggregate gets is up to the sort. */
	if (member == MEMBER_NONE || (!counts && !equal_values_are_identical(argument)))
		return NULL;
	rules = palloc(sizeof(SetRules));
	*rules = (SetRules) {.member = member,
						 .counts = counts,
						 .collated = is_sorted_by_locale(exprCollation(argument)),
						 .grouped = agg->aggstrategy != AGG_PLAIN,
						 .seed = hash_table_new_seed(),
						 .offset_mask = pg_nextpower2_32(limit) - 1,
						 .pertrans = pertrans};
	return rules;
}

void
sets_install(AggState *agg)
{
	for (int transno = 0; transno < agg->numtrans; transno++)
	{
		AggStatePerTrans pertrans = &agg->pertrans[transno];
		SetRules *rules = NULL;

		if (pertrans->numDistinctCols == 1 &&
			state_is_read_only_by(agg, transno, F_COUNT_ANY, InvalidOid))
			rules = make_rules(agg, pertrans, true);
		if (rules == NULL)
			continue;
		pertrans->transfn.fn_addr = count_sorted;
		pertrans->transfn.fn_extra = rules;
		for (AggStatePerAgg reader = agg->peragg; reader < agg->peragg + agg->numaggs; reader++)
		{
			if (reader->aggref != NULL && reader->transno == transno)
				aggregate_add_int8_final(reader, count_final, rules);
		}
	}
}

Datum
set_resume(const AggStatePerTransData *pertrans, DistinctSet *early)
{
	const SetRules *rules = pertrans->transfn.fn_extra;
	size_t size = slots_size(early, rules);
	DistinctSet *set = early;

	early->outside = 0;
	if (early->frozen && aggregate_sorts(pertrans) && set_size(early, rules) <= sets_extra())
	{
		MemoryContext caller = MemoryContextSwitchTo(sets_memory(CurrentMemoryContext));

		settle(early, rules);
		set = memcpy(palloc(sizeof(DistinctSet)), early, sizeof(DistinctSet));
		set->memory = CurrentMemoryContext;
		set->frozen = false;
		set->table.entries = memcpy(palloc(size), early->table.entries, size);
		if (early->records != NULL)
			set->records = memcpy(palloc(early->records_size), early->records, early->records_size);
		MemoryContextSwitchTo(caller);
	}
	/* The early memory lasts for every group, so nothing more may be taken from it. */
	early->frozen = true;
	return PointerGetDatum(set) + 1;
}

bool
set_counts(const AggStatePerTransData *pertrans)
{
	return pertrans->transfn.fn_addr == count_sorted;
}

const SetRules *
set_rules(AggState *agg, int transno)
{
	AggStatePerTrans pertrans = &agg->pertrans[transno];

	if (set_counts(pertrans))
		return pertrans->transfn.fn_extra;
	return make_rules(agg, pertrans, false);
}

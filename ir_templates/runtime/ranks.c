/*
 * The values at the ranks that percentiles want, found by selection.
 *
 * Values are kept as 64-bit keys, partitioned by their owners.  As many owners as fit in memory are
 * gathered in one pass over a partition.  For one that does not fit by itself, a pass counts its
 * keys by ranges, and only the ranges that hold a wanted rank are gathered.
 */
#include "store.h"

#include "catalog/pg_operator_d.h"
#include "catalog/pg_type_d.h"
#include "miscadmin.h"
#include "utils/datum.h"
#include "utils/fmgrprotos.h"
#include "utils/numeric.h"
#include "utils/typcache.h"

#include "ir_templates/server/sorting.h"
#include "select.h"

/* A pass that counts keys divides their span into so many ranges, whose counts stay in cache. */
#define RANGE_BITS 10
#define RANGES (1 << RANGE_BITS)

/* Owners that share a store are spread over this many, so that a pass reads few keys of others. */
#define MOST_PARTITIONS 64

/* The entries of some owners: a partition's, or the few that never left the inbox. */
typedef struct Entries
{
	Store *store;
	Partition *partition;
	Bytes few;
	int64 room; /* for keys in memory */
} Entries;

/* One owner's wanted ranks, in ascending order, and the keys at them. */
typedef struct Wanted
{
	uint32 owner;
	int count;
	int64 *ranks;
	int64 *keys;
	int *numbers; /* of their answers */
	int64 values; /* how many the owner has */
} Wanted;

static inline bool
next_page(const Entries *entries, SpillReader *reader, Bytes *page)
{
	if (entries->partition != NULL)
	{
		if (reader->partition == NULL)
			*reader = spill_reader(entries->partition, true);
		return spill_read(&entries->store->spill, reader, page);
	}
	*page = entries->few;
	return reader->block++ == 0;
}

/* Runs the statement for each entry, in the order that they came. */
#define FOR_EACH_ENTRY(entries, statement) \
	do \
	{ \
		SpillReader reader = {0}; \
		Bytes page; \
\
		while (next_page(entries, &reader, &page)) \
			for (size_t at = 0; at < page.length; at += RANKED_ENTRY_BYTES) \
			{ \
				uint32 owner = *(const uint32 *) (page.data + at); \
				int64 key = (int64) load_word(page.data + at + sizeof(owner)); \
\
				statement; \
			} \
	} while (0)

/* Is it the key of the float 0, or of -0? */
static inline bool
is_zero(int64 key)
{
	return key + FLOAT_KEY_SHIFT + 1 <= 1;
}

static void
survey(Store *store, Bytes few)
{
	Entries entries = {.few = few};

	FOR_EACH_ENTRY(&entries, {
		store->counts[owner]++;
		store->least = Min(store->least, key);
		store->greatest = Max(store->greatest, key);
		if (unlikely(is_zero(key)))
			store->has_zero[key & 1] = true;
	});
}

void
ranks_take(Store *store, Bytes few)
{
	Spill *spill = &store->spill;

	survey(store, few);
	if (spill->open == NULL)
		spill_open(spill, store->inbox.kind == OWNER_IN_BATCH ? MOST_PARTITIONS : 1, NULL);
	spill_charge(spill, (int64) (few.length / RANKED_ENTRY_BYTES), 0);
	for (const char *entry = few.data; entry < few.data + few.length; entry += RANKED_ENTRY_BYTES)
		memcpy(partition_reserve(spill, &spill->open[*(const uint32 *) entry & spill->mask],
								 RANKED_ENTRY_BYTES),
			   entry, RANKED_ENTRY_BYTES);
}

/*
 * Counting from 0 in ascending order.  Each fraction has two, which are the same if it is discrete.
 */
static int64
wanted_rank(const Contents *contents, int number, int64 count)
{
	const Fraction *fraction = &contents->fractions[number / 2];
	double place = fraction->value * (double) (count - fraction->continuous);
	int64 rank = (int64) place;

	if (!fraction->continuous || number % 2 == 1)
		rank += (double) rank < place;
	if (!fraction->continuous)
		rank = Max(rank, 1) - 1;
	return contents->descending ? count - 1 - rank : rank;
}

/* The answers stay in the last owner's order, which is all but right for this one. */
static void
want(const Store *store, Wanted *wanted, uint32 owner)
{
	wanted->owner = owner;
	if (wanted->values == store->counts[owner])
		return;
	wanted->values = store->counts[owner];
	for (int i = 0; i < wanted->count; i++)
	{
		int number = wanted->numbers[i];
		int64 rank = wanted_rank(store->contents, number, store->counts[owner]);
		int at = i;

		for (; at > 0 && wanted->ranks[at - 1] > rank; at--)
		{
			wanted->ranks[at] = wanted->ranks[at - 1];
			wanted->numbers[at] = wanted->numbers[at - 1];
		}
		wanted->ranks[at] = rank;
		wanted->numbers[at] = number;
	}
}

static Datum
value_of(const Contents *contents, int64 key)
{
	Fixed fixed = {.value = key, .scale = contents->scale};

	if (contents->type->order == ORDER_FLOAT)
		return float_to_datum(
			DatumGetFloat8((Datum) flip_if_negative((int64) (key + FLOAT_KEY_SHIFT))),
			type_precision(contents->type));
	return contents->type->order == ORDER_NUMERIC ? specjit_fixed_pack(&fixed) : Int64GetDatum(key);
}

Datum
ranks_answer(const Store *store, uint32 owner, int fraction, int side)
{
	size_t at = (size_t) owner * answers_per_owner(store->contents) + 2L * fraction + side;

	if (store->odd_answers != NULL && store->odd_answers[at] != 0)
		return store->odd_answers[at];
	return value_of(store->contents, DatumGetInt64(store->answers[at]));
}

/* Which of 0 and -0 is at a rank is up to the server's sort, so that is given the same input. */
static void
sort_as_server(const Entries *entries, Wanted *wanted)
{
	const Contents *contents = entries->store->contents;
	int64 count = entries->store->counts[wanted->owner];
	Tuplesortstate *sort =
		tuplesort_begin_datum(contents->sorted_type, contents->sort_operator, InvalidOid, false,
							  work_mem, NULL, contents->sort_options);
	Datum value;
	bool isnull;

	FOR_EACH_ENTRY(entries, if (owner == wanted->owner)
								tuplesort_putdatum(sort, value_of(contents, key), false));
	tuplesort_performsort(sort);
	for (int64 place = 0; sort_next_value(sort, &value, &isnull); place++)
	{
		CHECK_FOR_INTERRUPTS();
		for (int i = 0; i < wanted->count; i++)
		{
			if (wanted->ranks[i] == (contents->descending ? count - 1 - place : place))
				(void) order_key(value, ORDER_FLOAT, contents->type->length, 0, &wanted->keys[i]);
		}
	}
	tuplesort_end(sort);
}

static void
keep_answers(const Entries *entries, Wanted *wanted)
{
	Store *store = entries->store;
	bool wants_zero = false;

	for (int i = 0; store->has_zero[0] && store->has_zero[1] && i < wanted->count; i++)
		wants_zero |= is_zero(wanted->keys[i]);
	if (wants_zero && store->contents->type->order == ORDER_FLOAT)
		sort_as_server(entries, wanted);
	for (int i = 0; i < wanted->count; i++)
		store->answers[(size_t) wanted->owner * wanted->count + wanted->numbers[i]] =
			Int64GetDatum(wanted->keys[i]);
}

/* A division of the keys from "least" to "greatest", with the rank at which each range starts. */
typedef struct Ranges
{
	int64 least;
	int64 greatest;
	int shift;
	int64 starts[RANGES + 1];
	int64 lowest[RANGES]; /* of the keys that are there */
	int64 highest[RANGES];
	int64 places[RANGES]; /* in memory, of those that are being gathered; otherwise -1 */
} Ranges;

static inline bool
is_in_ranges(const Ranges *ranges, int64 key)
{
	return (uint64) key - (uint64) ranges->least <=
		   (uint64) ranges->greatest - (uint64) ranges->least;
}

static inline int
range_of_key(const Ranges *ranges, int64 key)
{
	return (int) (((uint64) key - (uint64) ranges->least) >> ranges->shift);
}

static inline void
count_key(Ranges *ranges, int64 key)
{
	int range = range_of_key(ranges, key);
	bool is_first = ranges->starts[range + 1]++ == 0;

	ranges->lowest[range] = is_first ? key : Min(ranges->lowest[range], key);
	ranges->highest[range] = is_first ? key : Max(ranges->highest[range], key);
}

static int
range_of_rank(const Ranges *ranges, int64 rank)
{
	int range = 0;

	while (ranges->starts[range + 1] <= rank)
		range++;
	return range;
}

/* Gathers the ranges of the first ranks, while they fit.  Returns how many ranks that answers. */
static int
gather_ranges(const Entries *entries, Ranges *ranges, Wanted wanted)
{
	int64 total = 0;
	int64 *keys;
	int count = 0;

	memset(ranges->places, -1, sizeof(ranges->places));
	for (; count < wanted.count; count++)
	{
		int range = range_of_rank(ranges, wanted.ranks[count]);
		int64 size =
			ranges->places[range] < 0 ? ranges->starts[range + 1] - ranges->starts[range] : 0;

		if (total + size > entries->room)
			break;
		if (size > 0)
			ranges->places[range] = total;
		total += size;
		wanted.keys[count] = ranges->places[range] + wanted.ranks[count] - ranges->starts[range];
	}
	if (count == 0)
		return 0;
	keys = palloc(total * sizeof(int64));
	FOR_EACH_ENTRY(entries, if (owner == wanted.owner && is_in_ranges(ranges, key) &&
								ranges->places[range_of_key(ranges, key)] >= 0)
								keys[ranges->places[range_of_key(ranges, key)]++] = key);
	select_places(keys, total, wanted.keys, count);
	for (int i = 0; i < count; i++)
		wanted.keys[i] = keys[wanted.keys[i]];
	pfree(keys);
	return count;
}

/* For ranks whose keys lie from "least" to "greatest".  So many of the owner's are below those. */
static void
narrow(const Entries *entries, Wanted wanted, int64 least, int64 greatest, int64 below)
{
	uint64 width = (uint64) greatest - (uint64) least;
	Ranges *ranges;

	for (int i = 0; i < wanted.count; i++)
		wanted.keys[i] = least;
	if (width == 0)
		return;
	ranges = palloc0(sizeof(Ranges));
	ranges->least = least;
	ranges->greatest = greatest;
	ranges->shift = Max(pg_leftmost_one_pos64(width) + 1 - RANGE_BITS, 0);
	FOR_EACH_ENTRY(entries,
				   if (owner == wanted.owner && is_in_ranges(ranges, key)) count_key(ranges, key));
	ranges->starts[0] = below;
	for (int range = 0; range < RANGES; range++)
		ranges->starts[range + 1] += ranges->starts[range];
	while (wanted.count > 0)
	{
		int range = range_of_rank(ranges, wanted.ranks[0]);
		Wanted some = wanted;

		some.count = ranges->lowest[range] < ranges->highest[range]
						 ? gather_ranges(entries, ranges, wanted)
						 : 0;
		if (some.count == 0)
		{
			while (some.count < wanted.count &&
				   wanted.ranks[some.count] < ranges->starts[range + 1])
				some.count++;
			narrow(entries, some, ranges->lowest[range], ranges->highest[range],
				   ranges->starts[range]);
		}
		wanted.count -= some.count;
		wanted.ranks += some.count;
		wanted.keys += some.count;
	}
	pfree(ranges);
}

/* Settles as many owners as fit, from that one, and returns the next.  "ends" is room for each. */
static uint32
settle_owners(const Entries *entries, Wanted *wanted, uint32 first, uint32 step, int64 *ends)
{
	const Store *store = entries->store;
	uint32 end = first;
	int64 total = 0;
	int64 *keys;

	for (; end <= store->nowners && total + store->counts[end] <= entries->room; end += step)
	{
		ends[end] = total;
		total += store->counts[end];
	}
	if (end == first)
	{
		want(store, wanted, first);
		narrow(entries, *wanted, store->least, store->greatest, 0);
		keep_answers(entries, wanted);
		return first + step;
	}
	keys = palloc(total * sizeof(int64));
	FOR_EACH_ENTRY(entries, if (owner >= first && owner < end) keys[ends[owner]++] = key);
	for (uint32 owner = first; owner < end; owner += step)
	{
		int64 *own = keys + ends[owner] - store->counts[owner];

		want(store, wanted, owner);
		select_places(own, store->counts[owner], wanted->ranks, wanted->count);
		for (int i = 0; i < wanted->count; i++)
			wanted->keys[i] = own[wanted->ranks[i]];
		keep_answers(entries, wanted);
	}
	pfree(keys);
	return end;
}

static void
end_odd(Datum argument)
{
	Store *store = (Store *) DatumGetPointer(argument);

	tuplesort_end(store->odd);
	store->odd = NULL;
}

/* A query can end before the store is settled. */
int64
ranks_keep_odd(Store *store, uint32 owner, Datum value)
{
	if (store->odd == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(store->work);
		TupleDesc descriptor = CreateTemplateTupleDesc(2);
		Oid operators[] = {Int4LessOperator,
						   lookup_type_cache(NUMERICOID, TYPECACHE_LT_OPR)->lt_opr};

		TupleDescInitEntry(descriptor, 1, NULL, INT4OID, -1, 0);
		TupleDescInitEntry(descriptor, 2, NULL, NUMERICOID, -1, 0);
		store->odd_slot =
			MakeSingleTupleTableSlot(descriptor_finish(descriptor), &TTSOpsMinimalTuple);
		store->odd =
			tuplesort_begin_heap(descriptor, 2, (AttrNumber[]) {1, 2}, operators, (Oid[2]) {0},
								 (bool[2]) {0}, work_mem, NULL, TUPLESORT_RANDOMACCESS);
		store->odd_closer = CreateExprContext(store->contents->estate);
		RegisterExprContextCallback(store->odd_closer, end_odd, PointerGetDatum(store));
		MemoryContextSwitchTo(caller);
	}
	ExecClearTuple(store->odd_slot);
	store->odd_slot->tts_values[0] = UInt32GetDatum(owner);
	store->odd_slot->tts_values[1] = value;
	store->odd_slot->tts_isnull[0] = store->odd_slot->tts_isnull[1] = false;
	tuplesort_puttupleslot(store->odd, ExecStoreVirtualTuple(store->odd_slot));
	return DatumGetBool(
			   DirectFunctionCall2(numeric_lt, value, NumericGetDatum(int64_to_numeric(0))))
			   ? PG_INT64_MIN
			   : PG_INT64_MAX;
}

/* False at the end.  The value is good until the next call. */
static bool
next_odd(Store *store, uint32 *owner, Datum *value)
{
	CHECK_FOR_INTERRUPTS();
	if (!tuplesort_gettupleslot(store->odd, true, false, store->odd_slot, NULL))
		return false;
	slot_getallattrs(store->odd_slot);
	*owner = DatumGetUInt32(store->odd_slot->tts_values[0]);
	*value = store->odd_slot->tts_values[1];
	return true;
}

/* An owner's odd numerics are its least and its greatest. */
static void
answer_from_odd(Store *store)
{
	int64 *counts = MemoryContextAllocExtended(store->work, (store->nowners + 1) * sizeof(int64),
											   MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
	int each = answers_per_owner(store->contents);
	uint32 owner;
	uint32 last = 0;
	Datum value;

	tuplesort_performsort(store->odd);
	while (next_odd(store, &owner, &value))
		counts[owner]++;
	tuplesort_rescan(store->odd);
	MemoryContextSwitchTo(store->kept);
	store->odd_answers = palloc_extended((store->nowners + 1L) * each * sizeof(Datum),
										 MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
	for (int64 place = 0; next_odd(store, &owner, &value); place++, last = owner)
	{
		place = owner == last ? place : 0;
		for (int i = 0; i < each; i++)
		{
			size_t at = (size_t) owner * each + i;
			int64 key = DatumGetInt64(store->answers[at]);
			int64 rank = wanted_rank(store->contents, i, store->counts[owner]);

			if ((key == PG_INT64_MIN && place == rank) ||
				(key == PG_INT64_MAX && place == rank - (store->counts[owner] - counts[owner])))
				store->odd_answers[at] = datumCopy(value, false, -1);
		}
	}
}

void
ranks_settle(Store *store, Bytes last_entries)
{
	MemoryContext caller = MemoryContextSwitchTo(store->work);
	int each = answers_per_owner(store->contents);
	Entries entries = {store, NULL, last_entries, (int64) (store->limit / 2 / sizeof(int64))};
	Wanted wanted = {0,
					 each,
					 palloc(each * sizeof(int64)),
					 palloc(each * sizeof(int64)),
					 palloc(each * sizeof(int)),
					 -1};
	int64 *ends = MemoryContextAllocHuge(store->work, (store->nowners + 1) * sizeof(int64));
	Partition *partitions = store->spill.open;
	uint32 step = partitions != NULL ? store->spill.mask + 1 : 1;

	for (int i = 0; i < each; i++)
		wanted.numbers[i] = store->contents->descending ? each - 1 - i : i;
	(partitions != NULL ? ranks_take : survey)(store, last_entries);
	(void) spill_close(&store->spill);
	for (uint32 first = 1; first <= step; first++)
	{
		entries.partition = partitions != NULL ? &partitions[first % step] : NULL;
		for (uint32 owner = first; owner <= store->nowners;)
			owner = settle_owners(&entries, &wanted, owner, step, ends);
	}
	if (store->odd != NULL)
		answer_from_odd(store);
	MemoryContextSwitchTo(caller);
}

/*
 * Making groups, growing their table, and spilling the rows for which it has no room.  Slots hold
 * only addresses, so a group never moves when the table grows.  The partitions are sized so that
 * each batch's groups should stay in the processor's cache.
 */
#include "group_table.h"

#include "utils/datum.h"

#include "store.h"
#include "table.h"

#define FIRST_CAPACITY 32

/* A group's hash has 32 bits, so more slots would not spread the groups further. */
#define MOST_CAPACITY (UINT64CONST(1) << 31)

/* Collisions cost mispredictions, so a table is kept very sparse until it outgrows fast memory. */
#define SPARSE_CAPACITY 16384
#define SPARSE_SHARE_OF_LIMIT 16

/* Chunks double, so a few groups take little, and the last chunk wastes little of the limit. */
#define FIRST_CHUNK_BYTES 512
#define MOST_CHUNK_BYTES (1024 * 1024)
#define CHUNK_SHARE_OF_LIMIT 32

/* A batch is quickest if its groups stay in the processor's cache. */
#define IDEAL_BATCH_BYTES (512 * 1024)
#define LEAST_PARTITIONS 16

/* When the slots are made anew, each is prefetched this many groups before it is filled. */
#define GROUPS_AHEAD 16

struct GroupChunk
{
	GroupChunk *next;
	char *end; /* of its groups, once it is not the last */
	char data[FLEXIBLE_ARRAY_MEMBER];
};

static inline MemoryContext
memory_of(const GroupTable *table)
{
	return table->memory->ecxt_per_tuple_memory;
}

size_t
group_table_bytes(const GroupTable *table)
{
	size_t bytes = MemoryContextMemAllocated(memory_of(table), true);

	for (int i = 0; i < list_length(table->stores); i++)
		bytes += table->count * store_owner_bytes(list_nth(table->stores, i));
	for (int set = 0; table->ordered && set < table->nsets; set++)
	{
		if (table->sets[set].order != NULL)
			bytes += group_order_bytes(table->sets[set].order);
	}
	return bytes;
}

/*
 * Among n rows drawn evenly from g groups, about n * n / 2g repeat an earlier one.  Far fewer hits
 * than that, for the most groups that could be kept, mean that there are more.
 */
bool
group_table_is_hopeless(const GroupTable *table, int64 misses, int64 hits)
{
	double most_groups =
		(double) table->count * (double) table->limit / (double) group_table_bytes(table);

	return (double) hits < (double) misses * Min((double) misses / (4 * most_groups), 0.25);
}

static void
for_each_order(GroupTable *table, void (*function)(GroupOrder *order))
{
	for (int set = 0; table->ordered && set < table->nsets; set++)
	{
		if (table->sets[set].order != NULL)
			function(table->sets[set].order);
	}
}

static inline MinimalTuple
next_in_chunks(const GroupTable *table, GroupScan *scan)
{
	MinimalTuple group;

	if (unlikely(scan->chunk == NULL))
		return NULL;
	group = (MinimalTuple) (scan->next + table->prototype_size);
	scan->next = (char *) group + MAXALIGN(group->t_len);
	if (unlikely(scan->next == (scan->chunk->next != NULL ? scan->chunk->end : table->cursor)))
	{
		scan->chunk = scan->chunk->next;
		scan->next = scan->chunk != NULL ? scan->chunk->data : NULL;
	}
	return group;
}

GroupScan
group_table_scan(GroupTable *table)
{
	GroupChunk *first = table->first_chunk;

	return (GroupScan) {first, first != NULL ? first->data : NULL, -1};
}

/* The sets that have no order are those with no keys, whose groups were made first. */
MinimalTuple
group_table_next(GroupTable *table, GroupScan *scan)
{
	MinimalTuple group = NULL;

	if (!table->ordered)
		return next_in_chunks(table, scan);
	while (group == NULL && scan->set < table->nsets)
	{
		if (scan->set >= 0 && table->sets[scan->set].order != NULL)
			group = group_order_next(table->sets[scan->set].order);
		if (group != NULL || ++scan->set == table->nsets)
			break;
		if (table->sets[scan->set].order != NULL)
			group_order_rewind(table->sets[scan->set].order);
		else
			group = next_in_chunks(table, scan);
	}
	return group;
}

static inline uint64 *
home_of(const Groups *groups, uint32 hash)
{
	return hash_table_entry(&groups->table, sizeof(uint64),
							hash_table_home(&groups->table, (uint64) hash << 32));
}

static inline void
fill_slot(Groups *groups, MinimalTuple group)
{
	uint32 hash = group_header(group)->hash;
	uint64 *slot = hash_table_free_entry(&groups->table, sizeof(uint64), (uint64) hash << 32);

	*slot = slot_tag(hash) | (uint64) group;
}

/* The groups have their hashes, so the old slots are freed first. */
static void
make_slots(GroupTable *table, size_t capacity)
{
	Groups *groups = &table->groups;
	GroupScan ahead = group_table_scan(table);
	GroupScan scan = ahead;
	bool sparse = capacity < SPARSE_CAPACITY &&
				  capacity * sizeof(uint64) < table->limit / SPARSE_SHARE_OF_LIMIT;

	table->own_bytes += capacity * sizeof(uint64);
	if (groups->table.entries != NULL)
	{
		table->own_bytes -= hash_table_capacity(&groups->table) * sizeof(uint64);
		pfree(groups->table.entries);
	}
	groups->table =
		hash_table_make(MemoryContextAllocExtended(memory_of(table), capacity * sizeof(uint64),
												   MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO),
						capacity);
	table->grow_at = (int64) capacity / (sparse ? 8 : 2);
	for (int64 i = -GROUPS_AHEAD; i < table->count && table->count > 0; i++)
	{
		MinimalTuple later = next_in_chunks(table, &ahead);

		CHECK_FOR_INTERRUPTS();
		if (later != NULL)
			__builtin_prefetch(home_of(groups, group_header(later)->hash));
		if (i >= 0)
			fill_slot(groups, next_in_chunks(table, &scan));
	}
	if (table->count > 0)
		for_each_order(table, group_order_hide);
}

static void
prefetch_groups(const Ahead *ahead, uint32 *hashes, int count)
{
	const GroupTable *table = (const GroupTable *) ahead;

	for (int i = 0; i < count; i++)
		__builtin_prefetch(home_of(&table->groups, hashes[i]));
	for (int i = 0; i < count; i++)
	{
		const uint64 *home = home_of(&table->groups, hashes[i]);
		const uint64 *second = home + (home != home_of(&table->groups, PG_UINT32_MAX));
		uint64 slot = (*home ^ slot_tag(hashes[i])) >> SLOT_ADDRESS_BITS == 0 ? *home : *second;
		const char *group = (slot ^ slot_tag(hashes[i])) >> SLOT_ADDRESS_BITS == 0
								? (const char *) slot_group(slot)
								: (const char *) table + table->prototype_size;

		__builtin_prefetch(group - table->prototype_size);
		__builtin_prefetch(group - 1);
		__builtin_prefetch(group + table->tuple_reach);
	}
}

void
group_table_begin(GroupTable *table)
{
	size_t capacity = FIRST_CAPACITY;

	if (table->batch != NULL)
		capacity = pg_nextpower2_64(Min(Min(2 * table->batch->entries, 4 * SPARSE_CAPACITY),
										table->limit / sizeof(uint64) / 8) +
									FIRST_CAPACITY);
	table->groups.ahead.prefetch = prefetch_groups;
	table->groups.table.entries = NULL;
	table->groups.rows = table->count = 0;
	table->tuple_bytes = table->own_bytes = 0;
	table->first_chunk = table->last_chunk = NULL;
	table->cursor = table->end = table->prototype;
	table->full = false;
	table->last_spilled = NULL;
	table->admits = true;
	table->ordered = table->batch == NULL && table->sets[table->nsets - 1].order != NULL;
	for_each_order(table, group_order_reset);
	make_slots(table, capacity);
}

void
group_table_close(GroupTable *table)
{
	if (table->admits)
		for_each_order(table, group_order_finish);
	table->admits = false;
}

/* The server would have spilled by then, so its order no longer binds us. */
static bool
has_room(GroupTable *table, size_t more)
{
	size_t bytes = group_table_bytes(table) + more;

	if (bytes <= table->limit || (table->may_exceed != NULL && table->may_exceed(table, bytes)))
		return true;
	if (!table->ordered)
		return false;
	for_each_order(table, group_order_drop);
	table->ordered = false;
	return has_room(table, more);
}

/* A table that could not double without passing its limit is filled further instead. */
static bool
grow(GroupTable *table)
{
	size_t capacity = hash_table_capacity(&table->groups.table);
	size_t bytes = capacity * sizeof(uint64);
	size_t used = group_table_bytes(table);
	int64 crowded = (int64) (capacity - capacity / 4);
	bool expects_many = capacity < SPARSE_CAPACITY || table->expected_groups > 2.0 * capacity;

	if (table->grow_at < crowded && used + used / 2 + bytes > table->limit)
		table->grow_at = crowded;
	else if (capacity == MOST_CAPACITY || !has_room(table, bytes))
		return false;
	else if (expects_many && 4 * used + 4 * bytes < table->limit && capacity < MOST_CAPACITY / 2)
		make_slots(table, 4 * capacity);
	else
		make_slots(table, 2 * capacity);
	return true;
}

static size_t
next_chunk_size(const GroupTable *table, size_t size)
{
	size_t so_far = table->tuple_bytes + table->count * table->prototype_size;
	size_t most = Min(table->limit / CHUNK_SHARE_OF_LIMIT, MOST_CHUNK_BYTES);

	return Max(offsetof(GroupChunk, data) + size,
			   pg_prevpower2_32(Max(Min(so_far, most), FIRST_CHUNK_BYTES)));
}

static void
add_chunk(GroupTable *table, size_t size)
{
	GroupChunk *chunk = MemoryContextAllocHuge(memory_of(table), size);

	if ((uint64) chunk + size >= SLOT_HIDDEN)
		elog(ERROR, "specjit: internal error: an address has over %d bits", SLOT_ADDRESS_BITS);
	chunk->next = NULL;
	table->own_bytes += size;
	if (table->last_chunk != NULL)
		*table->last_chunk = (GroupChunk) {chunk, table->cursor};
	else
		table->first_chunk = chunk;
	table->last_chunk = chunk;
	table->cursor = chunk->data;
	table->end = (char *) chunk + size;
}

/* Each batch takes one group in each set at least, and so comes nearer to the end. */
static pg_noinline bool
make_room(GroupTable *table, size_t size)
{
	size_t chunk = size > (size_t) (table->end - table->cursor) ? next_chunk_size(table, size) : 0;

	if (table->count >= table->nsets &&
		(table->count >= table->most_groups || !has_room(table, chunk) ||
		 (table->count >= table->grow_at && !grow(table))))
		return false;
	if (table->count >= table->grow_at)
		make_slots(table, 2 * hash_table_capacity(&table->groups.table));
	if (chunk > 0)
		add_chunk(table, chunk);
	return true;
}

/* Sizes are multiples of a word, and most are too small to be worth a call. */
static inline void
copy_words(char *to, const char *from, size_t size)
{
	if (size > 128)
	{
		memcpy(to, from, size);
		return;
	}
	for (size_t at = 0; at < size; at += sizeof(uint64))
	{
		*(uint64 *) (to + at) = load_word(from + at);
		pg_compiler_barrier();
	}
}

static inline void
start_states(const GroupTable *table, char *record, AggStatePerGroup states)
{
	copy_words(record, table->prototype, table->prototype_size);
	for (const StateStart *start = table->starts; start < table->starts + table->nstarts; start++)
	{
		MemoryContext caller;

		if (likely(start->offset >= 0))
		{
			states[start->number].transValue = PointerGetDatum(record + start->offset);
			continue;
		}
		caller = MemoryContextSwitchTo(memory_of(table));
		states[start->number].transValue = datumCopy(start->value, false, start->length);
		MemoryContextSwitchTo(caller);
	}
}

static void
note_in_order(GroupTable *table, MinimalTuple group)
{
	const GroupSet *set = &table->sets[table->groups.set];

	if (set->order != NULL)
		group_order_note(
			set->order, group,
			row_servers_hash(&table->layout, &table->groups, set->keys, table->servers_seed));
}

/* NULL if there is no room. */
static AggStatePerGroup
add_group(GroupTable *table, uint32 hash, uint64 *vacancy)
{
	Groups *groups = &table->groups;
	MinimalTuple formed =
		row_form(&table->layout, groups, false, table->cursor + table->prototype_size, table->end);
	size_t length = MAXALIGN(formed->t_len);
	size_t size = table->prototype_size + length;
	MinimalTuple group;

	if (unlikely(table->states_allocate || table->count >= table->grow_at ||
				 size > (size_t) (table->end - table->cursor)))
	{
		bool may_grow = table->count >= table->grow_at;

		if (!make_room(table, size))
			return NULL;
		if (may_grow)
			vacancy = hash_table_free_entry(&groups->table, sizeof(uint64), (uint64) hash << 32);
	}
	group = (MinimalTuple) (table->cursor + table->prototype_size);
	start_states(table, table->cursor, group_states(groups, group));
	if (unlikely(formed != group))
		memcpy(group, formed, length);
	group_header(group)->hash = hash;
	group_header(group)->set = groups->set;
	table->cursor += size;
	table->count++;
	table->tuple_bytes += length;
	table->tuple_reach = Min(length, PG_CACHE_LINE_SIZE / 2) - 1;
	*vacancy = slot_tag(hash) | (uint64) group;
	if (table->ordered)
		note_in_order(table, group);
	return group_states(groups, group);
}

static pg_noinline void
open_partitions(GroupTable *table)
{
	double group_bytes = (double) group_table_bytes(table) / (double) table->count;
	double groups = table->batch != NULL ? (double) table->batch->entries : table->expected_groups;
	double wanted = groups * group_bytes / (double) Min(table->limit / 2, IDEAL_BATCH_BYTES);

	for_each_order(table, group_order_drop);
	table->ordered = false;
	spill_open(&table->spill, Max(wanted, table->batch != NULL ? 4 : LEAST_PARTITIONS),
			   table->batch);
	spill_charge(&table->spill, table->groups.rows, 0);
}

/* Rows that are stored together often have the same keys. */
static inline bool
repeats_last_spilled(const GroupTable *table, uint32 hash)
{
	MinimalTuple last = table->last_spilled;

	return last != NULL && group_header(last)->hash == hash &&
		   group_header(last)->set == table->mark &&
		   row_is_in_group(&table->layout, &table->groups, last);
}

static void
spill_row(GroupTable *table, uint32 hash)
{
	Partition *partition;
	MinimalTuple formed;
	MinimalTuple copy;
	size_t length;

	if (unlikely(table->spill.open == NULL))
		open_partitions(table);
	partition = partition_of(&table->spill, hash);
	formed = row_form(&table->layout, &table->groups, true, partition->cursor, partition->end);
	length = MAXALIGN(formed->t_len);
	copy = partition_reserve(&table->spill, partition, length);
	if (unlikely(formed != copy))
		memcpy(copy, formed, length);
	__builtin_prefetch(partition->cursor + PG_CACHE_LINE_SIZE / 2, 1);
	table->last_spilled = table->ignores_repeats ? copy : NULL;
	group_header(copy)->hash = hash;
	group_header(copy)->set = table->layout.has_sets ? table->groups.set : table->mark;
	if (table->batch == NULL)
		spill_charge(&table->spill, 1, copy->t_len - SizeofMinimalTupleHeader);
}

/* If there is none, says which slot it would have. */
static inline AggStatePerGroup
find_group(GroupTable *table, uint32 hash, uint64 **vacancy)
{
	Groups *groups = &table->groups;
	uint64 *slot;

	hash_table_probe(slot, &groups->table, sizeof(uint64), (uint64) hash << 32)
	{
		MinimalTuple group = slot_group(*slot);

		if ((*slot ^ slot_tag(hash)) >> (SLOT_ADDRESS_BITS + 1) != 0 ||
			group_header(group)->hash != hash || group_header(group)->set != groups->set ||
			!row_is_in_group(&table->layout, groups, group))
			continue;
		if (unlikely(*slot & SLOT_HIDDEN) && table->ordered && table->admits)
			note_in_order(table, group);
		return group_states(groups, group);
	}
	*vacancy = slot;
	return NULL;
}

/* A row that may not make a group is still spilled, if its group may have been. */
AggStatePerGroup
specjit_group_missed(Groups *groups, uint32 hash, uint64 *vacancy)
{
	GroupTable *table = (GroupTable *) groups;
	AggStatePerGroup states = vacancy == NULL ? find_group(table, hash, &vacancy) : NULL;

	if (states == NULL && table->admits && !table->full)
	{
		states = add_group(table, hash, vacancy);
		table->full = states == NULL;
	}
	if (states == NULL && table->full && table->spills && !repeats_last_spilled(table, hash))
		spill_row(table, hash);
	return states;
}

/* Making, filling and growing a table of groups, and judging whether it pays. */
#include "group_table.h"

#include "utils/memutils.h"

#include "table.h"

#define FIRST_CAPACITY 64

/* Collisions cost mispredictions, so a table is kept this sparse until it outgrows fast memory. */
#define SPARSE_LOAD 8
#define SPARSE_CAPACITY 16384

static void *
allocate_entries(const GroupTable *groups, size_t capacity)
{
	return MemoryContextAllocZero(groups->memory, capacity * group_entry_size(groups->nkeys));
}

static GroupTable *
create(MemoryContext memory, int nkeys, size_t capacity)
{
	GroupTable *groups = MemoryContextAllocZero(memory, sizeof(GroupTable));

	groups->memory = memory;
	groups->nkeys = nkeys;
	groups->seed = hash_table_new_seed();
	groups->table = hash_table_make(allocate_entries(groups, capacity), capacity);
	return groups;
}

GroupTable *
group_table_create(MemoryContext memory, int nkeys, size_t spare_bytes)
{
	GroupTable *groups = create(memory, nkeys, FIRST_CAPACITY);

	groups->sparse_capacity = Min(spare_bytes / 2 / group_entry_size(nkeys), SPARSE_CAPACITY);
	return groups;
}

void
group_table_add_missed(GroupTable *groups, AggStatePerGroup states)
{
	const GroupKeys *keys = &groups->missed;
	GroupEntry *entry =
		hash_table_free_entry(&groups->table, group_entry_size(groups->nkeys), keys->tag);

	Assert(states != NULL);
	for (int i = 0; i < groups->nkeys; i++)
	{
		Bytes bytes = keys->key[i].bytes;
		Bytes *copy;

		entry->words[i] = keys->key[i].word;
		if (bytes.length == 0)
			continue;
		copy = MemoryContextAlloc(groups->memory, sizeof(Bytes) + bytes.length);
		*copy = (Bytes) {memcpy(copy + 1, bytes.data, bytes.length), bytes.length};
		entry->words[i] = (uint64) copy;
	}
	entry->tag = keys->tag;
	entry->groups = states;
	groups->count++;
}

static uint64
entry_tag(const void *entry, size_t size, uint64 seed)
{
	return ((const GroupEntry *) entry)->tag;
}

static void
grow(GroupTable *groups, size_t capacity)
{
	void *old = groups->table.entries;

	hash_table_grow(&groups->table, group_entry_size(groups->nkeys),
					allocate_entries(groups, capacity), capacity, entry_tag, groups->seed);
	pfree(old);
}

size_t
group_table_growth(const GroupTable *groups)
{
	uint64 capacity = hash_table_capacity(&groups->table);
	int load = capacity < groups->sparse_capacity ? SPARSE_LOAD : 2;

	return groups->count * load > capacity ? 2 * capacity * group_entry_size(groups->nkeys) : 0;
}

bool
group_table_make_room(GroupTable *groups, size_t allowed)
{
	uint64 capacity = hash_table_capacity(&groups->table);
	size_t used = MemoryContextMemAllocated(groups->memory, false);
	size_t larger = group_table_growth(groups);

	if (larger > 0 && used + larger <= allowed && AllocSizeIsValid(larger))
	{
		grow(groups, 2 * capacity);
		return true;
	}
	return groups->count * 2 <= capacity && used <= allowed;
}

/*
 * Among n rows drawn evenly from g groups, about n * n / 2g repeat an earlier one.  Fewer hits than
 * that, for the most groups that could be kept, mean that there are more.
 */
bool
group_table_is_hopeless(const GroupTable *groups, int64 misses, int64 hits, size_t allowed)
{
	double most_groups = (double) allowed / (double) (4 * group_entry_size(groups->nkeys));

	return (double) hits < (double) misses * Min((double) misses / (2 * most_groups), 0.5);
}

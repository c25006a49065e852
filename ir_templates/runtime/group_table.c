#include "group_table.h"

#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "utils/memutils.h"

#define FIRST_CAPACITY 64

/* Collisions cost mispredictions, so a table is kept this sparse until it outgrows fast memory. */
#define SPARSE_LOAD 8
#define SPARSE_CAPACITY 16384

static GroupEntry *
free_entry(const GroupTable *table, uint64 tag)
{
	uint64 position = tag >> table->shift;

	while (group_entry_at(table, position, table->nkeys)->groups != NULL)
		position++;
	return group_entry_at(table, position, table->nkeys);
}

static void
resize(GroupTable *table, uint64 capacity)
{
	GroupTable old = *table;
	size_t entry_size = group_entry_size(table->nkeys);

	table->entries = MemoryContextAllocZero(table->memory, capacity * entry_size);
	table->mask = capacity - 1;
	table->shift = 64 - pg_leftmost_one_pos64(capacity);
	if (old.entries == NULL)
		return;
	for (uint64 i = 0; i <= old.mask; i++)
	{
		const GroupEntry *entry = group_entry_at(&old, i, table->nkeys);

		CHECK_FOR_INTERRUPTS();
		if (entry->groups != NULL)
			memcpy(free_entry(table, entry->tag), entry, entry_size);
	}
	pfree(old.entries);
}

GroupTable *
group_table_create(MemoryContext memory, int nkeys, size_t spare_bytes)
{
	GroupTable *table = MemoryContextAllocZero(memory, sizeof(GroupTable));

	table->memory = memory;
	table->nkeys = nkeys;
	table->sparse_capacity = Min(spare_bytes / 2 / group_entry_size(nkeys), SPARSE_CAPACITY);
	resize(table, FIRST_CAPACITY);
	return table;
}

/* One of the two entries is always free, which ends a search. */
GroupTable *
group_table_create_single(MemoryContext memory, int nkeys)
{
	GroupTable *table = MemoryContextAllocZero(memory, sizeof(GroupTable));

	table->memory = memory;
	table->nkeys = nkeys;
	resize(table, 2);
	table->memory = AllocSetContextCreate(memory, "specjit group", ALLOCSET_SMALL_SIZES);
	return table;
}

void
group_table_keep_missed(GroupTable *table, AggStatePerGroup groups)
{
	group_entry_at(table, 0, table->nkeys)->groups = NULL;
	group_entry_at(table, 1, table->nkeys)->groups = NULL;
	reset_if_used(table->memory);
	if (groups != NULL)
		group_table_add_missed(table, groups);
}

void
group_table_add_missed(GroupTable *table, AggStatePerGroup groups)
{
	GroupEntry *entry = free_entry(table, table->missed_tag);

	Assert(groups != NULL && entry->groups == NULL);
	for (int i = 0; i < table->nkeys; i++)
	{
		Bytes bytes = table->missed[i].bytes;
		Bytes *copy;

		entry->words[i] = table->missed[i].word;
		if (bytes.data == NULL)
			continue;
		copy = MemoryContextAlloc(table->memory, sizeof(Bytes) + bytes.length);
		*copy = (Bytes) {memcpy(copy + 1, bytes.data, bytes.length), bytes.length};
		entry->words[i] = (uint64) copy;
	}
	entry->tag = table->missed_tag;
	entry->groups = groups;
	table->count++;
}

size_t
group_table_growth(const GroupTable *table)
{
	uint64 capacity = table->mask + 1;
	int load = capacity < table->sparse_capacity ? SPARSE_LOAD : 2;

	return table->count * load > capacity ? 2 * capacity * group_entry_size(table->nkeys) : 0;
}

bool
group_table_make_room(GroupTable *table, size_t allowed)
{
	uint64 capacity = table->mask + 1;
	size_t used = MemoryContextMemAllocated(table->memory, false);
	size_t larger = group_table_growth(table);

	if (larger > 0 && used + larger <= allowed && AllocSizeIsValid(larger))
	{
		resize(table, 2 * capacity);
		return true;
	}
	return table->count * 2 <= capacity && used <= allowed;
}

/*
 * Among n rows drawn evenly from g groups, about n * n / 2g repeat an earlier one.  Fewer hits than
 * that, for the most groups that could be kept, mean that there are more.
 */
bool
group_table_is_hopeless(const GroupTable *table, int64 misses, int64 hits, size_t allowed)
{
	double most_groups = (double) allowed / (double) (4 * group_entry_size(table->nkeys));

	return (double) hits < (double) misses * Min((double) misses / (2 * most_groups), 0.5);
}

AggStatePerGroup
group_table_find(const GroupTable *table, uint64 tag, const GroupKey *keys)
{
	for (uint64 position = tag >> table->shift;; position++)
	{
		const GroupEntry *entry = group_entry_at(table, position, table->nkeys);
		bool matches = entry->tag == tag;

		if (entry->groups == NULL)
			return NULL;
		for (int i = 0; matches && i < table->nkeys; i++)
			matches = group_key_equals(entry->words[i], &keys[i], keys[i].bytes.data != NULL);
		if (matches)
			return entry->groups;
	}
}

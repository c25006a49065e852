#include "groups.h"

#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "utils/memutils.h"

#define FIRST_CAPACITY 64

/* Collisions cost mispredictions, so a table is kept this sparse until it outgrows fast memory. */
#define SPARSE_LOAD 8
#define SPARSE_CAPACITY 16384

/* The cache is charged to the aggregate, and takes at most this share of its memory limit. */
#define SHARE_OF_LIMIT 8
#define SHARE_NEAR_LIMIT 64
#define MOST_BYTES (32L * 1024 * 1024)

/* The hit rate is judged each time that this many more groups have been seen. */
#define REVIEW_GROUPS 4096

static int
key_count(const Fusion *fusion)
{
	return fusion->agg->perhash[0].numCols;
}

static size_t
budget(const Fusion *fusion)
{
	const AggState *agg = fusion->agg;
	bool near_limit = agg->hash_ngroups_current > agg->hash_ngroups_limit / 4 * 3;

	return Min(get_hash_memory_limit() / (near_limit ? SHARE_NEAR_LIMIT : SHARE_OF_LIMIT),
			   MOST_BYTES);
}

static GroupEntry *
free_entry(const GroupTable *table, uint64 tag, int nkeys)
{
	uint64 position = tag >> table->shift;

	while (group_entry_at(table, position, nkeys)->groups != NULL)
		position++;
	return group_entry_at(table, position, nkeys);
}

static void
resize(Fusion *fusion, uint64 capacity)
{
	GroupTable *table = fusion->table;
	GroupTable old = *table;
	int nkeys = key_count(fusion);

	table->entries = MemoryContextAllocZero(fusion->memory, capacity * group_entry_size(nkeys));
	table->mask = capacity - 1;
	table->shift = 64 - pg_leftmost_one_pos64(capacity);
	if (old.entries == NULL)
		return;
	for (uint64 i = 0; i <= old.mask; i++)
	{
		const GroupEntry *entry = group_entry_at(&old, i, nkeys);

		if (entry->groups != NULL)
			memcpy(free_entry(table, entry->tag, nkeys), entry, group_entry_size(nkeys));
	}
	pfree(old.entries);
}

static void
forget_cache(void *argument)
{
	Fusion *fusion = argument;

	fusion->memory = NULL;
	fusion->table = NULL;
	fusion->has_miss = false;
}

static void
create_cache(Fusion *fusion)
{
	fusion->memory = AllocSetContextCreate(fusion->agg->hashcontext->ecxt_per_tuple_memory,
										   "specjit groups", ALLOCSET_SMALL_SIZES);
	fusion->on_reset = (MemoryContextCallback) {.func = forget_cache, .arg = fusion};
	MemoryContextRegisterResetCallback(fusion->memory, &fusion->on_reset);
	fusion->table = MemoryContextAllocZero(fusion->memory, sizeof(GroupTable));
	fusion->entries = fusion->hits = fusion->spilled = 0;
	resize(fusion, FIRST_CAPACITY);
}

static void
add_missed(Fusion *fusion, AggStatePerGroup groups)
{
	GroupTable *table = fusion->table;
	GroupEntry *entry = free_entry(table, table->missed_tag, key_count(fusion));

	for (int i = 0; i < key_count(fusion); i++)
	{
		Bytes bytes = table->missed[i].bytes;
		Bytes *copy;

		entry->words[i] = table->missed[i].word;
		if (bytes.data == NULL)
			continue;
		copy = MemoryContextAlloc(fusion->memory, sizeof(Bytes) + bytes.length);
		*copy = (Bytes) {memcpy(copy + 1, bytes.data, bytes.length), bytes.length};
		entry->words[i] = (uint64) copy;
	}
	entry->tag = table->missed_tag;
	entry->groups = groups;
	fusion->entries++;
}

/* False if the cache is full. */
static bool
make_room(Fusion *fusion)
{
	uint64 capacity = fusion->table->mask + 1;
	size_t used = MemoryContextMemAllocated(fusion->memory, false);
	size_t allowed = Max(budget(fusion), ALLOCSET_SMALL_MAXSIZE);
	int load = capacity < SPARSE_CAPACITY ? SPARSE_LOAD : 2;

	if (fusion->entries * load > capacity &&
		used + 2 * capacity * group_entry_size(key_count(fusion)) <= allowed)
	{
		resize(fusion, 2 * capacity);
		return true;
	}
	return fusion->entries * 2 <= capacity && used <= allowed;
}

/*
 * Among n rows drawn evenly from g groups, about n * n / 2g repeat an earlier one.  Fewer hits than
 * that, for the most groups that could be cached, mean that the cache will never pay.
 */
static bool
is_hopeless(const Fusion *fusion)
{
	double misses = (double) (fusion->entries + fusion->spilled);
	double most_groups =
		(double) budget(fusion) / (double) (4 * group_entry_size(key_count(fusion)));

	return (double) fusion->hits < misses * Min(misses / (2 * most_groups), 0.5);
}

/* The aggregate has just looked up the row that missed, and left its states where we can see them.
 */
static void
learn_miss(Fusion *fusion)
{
	const AggState *agg = fusion->agg;
	AggStatePerGroup groups = agg->hash_pergroup[0];
	bool full;

	/* With no aggregates there are no states, and any pointer says that the group exists. */
	if (agg->numtrans == 0)
		groups = agg->hash_spill_mode ? NULL : (AggStatePerGroup) fusion;
	if (groups != NULL)
		add_missed(fusion, groups);
	else
		fusion->spilled++;
	fusion->has_miss = false;

	full = !make_room(fusion);
	if (full || (fusion->entries + fusion->spilled) % REVIEW_GROUPS == 0)
		fusion->abandoned = is_hopeless(fusion);
	if (full || fusion->abandoned)
		MemoryContextDelete(fusion->memory);
}

void
fusion_prepare(Fusion *fusion, Site *site)
{
	PageScan *page = &site->frame.page;
	AggState *agg = fusion->agg;

	/* A plain aggregate makes its states after it has fetched its first row, which it then keeps.
	 */
	if (agg->aggstrategy == AGG_PLAIN)
	{
		page->groups = TTS_EMPTY(agg->ss.ss_ScanTupleSlot) ? NULL : agg->pergroups[0];
		return;
	}
	if (fusion->has_miss)
		learn_miss(fusion);
	if (fusion->table != NULL && fusion->kernel != site->kernel)
		MemoryContextDelete(fusion->memory);
	fusion->kernel = site->kernel;
	if (fusion->table == NULL && !fusion->abandoned)
		create_cache(fusion);
	page->table = fusion->table;
}

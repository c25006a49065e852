#include "join.h"

#include "executor/hashjoin.h"
#include "miscadmin.h"
#include "port/pg_bitutils.h"

#define VALUES_PER_WORD 4
#define LEAST_WORDS 512

/* Reading a tuple of the table costs about this much less than probing it with a row. */
#define PROBE_COST 8

/* Once this many rows have been tested, the filter stays only if it has dropped its share. */
#define REVIEW_ROWS 16384
#define LEAST_SHARE 8

static void
forget_filter(void *argument)
{
	Probe *probe = argument;

	probe->filter.words = NULL;
	probe->built = false;
	probe->offered = probe->dropped = 0;
}

/* With one batch, every tuple is in the table's list of chunks. */
static void
build_filter(Probe *probe, HashJoinTable table)
{
	uint64 count =
		pg_nextpower2_64(Max((uint64) table->totalTuples / VALUES_PER_WORD, LEAST_WORDS));
	uint64 *words = MemoryContextAllocExtended(table->hashCxt, count * sizeof(uint64),
											   MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
	int shift = 64 - pg_leftmost_one_pos64(count);

	for (HashMemoryChunk chunk = table->chunks; chunk != NULL; chunk = chunk->next.unshared)
	{
		for (size_t at = 0; at < chunk->used;)
		{
			HashJoinTuple tuple = (HashJoinTuple) (HASH_CHUNK_DATA(chunk) + at);

			words[filter_word(tuple->hashvalue, shift)] |= filter_bits(tuple->hashvalue);
			at += MAXALIGN(HJTUPLE_OVERHEAD + HJTUPLE_MINTUPLE(tuple)->t_len);
		}
		CHECK_FOR_INTERRUPTS();
	}
	probe->filter = (JoinFilter) {words, shift, (const void *const *) table->buckets.unshared,
								  table->nbuckets - 1};
	probe->built = true;
	probe->offered = probe->dropped = 0;
	probe->on_destroy = (MemoryContextCallback) {.func = forget_filter, .arg = probe};
	MemoryContextRegisterResetCallback(table->hashCxt, &probe->on_destroy);
}

/* The join reads its outer side either before it has a table or after the table is complete. */
void
probe_review(Probe *probe)
{
	HashJoinTable table = probe->join->hj_HashTable;

	if (probe->built)
	{
		if (probe->offered >= REVIEW_ROWS && probe->dropped < probe->offered / LEAST_SHARE)
			probe->filter.words = NULL;
	}
	else if (table != NULL && table->nbatch == 1 && !table->skewEnabled &&
			 (double) probe->offered * PROBE_COST > table->totalTuples)
		build_filter(probe, table);
}

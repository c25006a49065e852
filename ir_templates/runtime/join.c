/* Prefetching for a page's worth of probes.  Each pass reads what the one before it has asked for.
 */
#include "ir_templates/operators/join.h"

#include "access/parallel.h"
#include "common/hashfn.h"
#include "port/pg_bitutils.h"

/* Few buckets have more tuples than this. */
#define CHAIN_DEPTH 3

static inline void
prefetch_tuple(HashJoinTuple tuple)
{
	if (tuple == NULL)
		return;
	__builtin_prefetch(tuple);
	__builtin_prefetch((char *) tuple + HJTUPLE_OVERHEAD + 3 * sizeof(uint64));
}

static void
prefetch_join(const JoinFilter *filter)
{
	HashJoinTable table = filter->join->hj_HashTable;
	HashJoinTuple tuples[MaxHeapTuplesPerPage];
	int count = 0;

	for (int i = 0; i < filter->count; i++)
		prefetch_bucket(table, filter->hashes[i]);
	for (int i = 0; i < filter->count; i++)
	{
		tuples[count] = bucket_head(table, filter->hashes[i] & (table->nbuckets - 1));
		prefetch_tuple(tuples[count]);
		count += tuples[count] != NULL;
	}
	for (int depth = 1; depth < CHAIN_DEPTH; depth++)
	{
		int chains = count;

		count = 0;
		for (int i = 0; i < chains; i++)
		{
			tuples[count] = bucket_next(table, tuples[i]);
			prefetch_tuple(tuples[count]);
			count += tuples[count] != NULL;
		}
	}
}

/* An aggregate starts its hashes from a seed, which each key then rotates, and mixes the result. */
static void
prefetch_groups(JoinFilter *filter)
{
	const AggState *agg = filter->agg;
	TupleHashTable table = agg->perhash[0].hashtable;
	TupleHashEntry entries = table->hashtab->data;
	uint32 seed = DO_AGGSPLIT_SKIPFINAL(agg->aggsplit) ? murmurhash32(ParallelWorkerNumber) : 0;

	seed = pg_rotate_left32(seed, table->numCols);
	for (int i = 0; i < filter->count; i++)
	{
		filter->hashes[i] = murmurhash32(filter->hashes[i] ^ seed);
		__builtin_prefetch(&entries[filter->hashes[i] & table->hashtab->sizemask]);
	}
	for (int i = 0; i < filter->count; i++)
	{
		for (uint32 step = 0; step < CHAIN_DEPTH; step++)
		{
			TupleHashEntry entry = &entries[(filter->hashes[i] + step) & table->hashtab->sizemask];

			if (entry->status != tuplehash_SH_IN_USE || entry->hash != filter->hashes[i])
				continue;
			__builtin_prefetch(entry->firstTuple);
			__builtin_prefetch(hash_entry_states(table, entry));
			__builtin_prefetch((char *) entry->firstTuple + 96);
		}
	}
}

void
specjit_prefetch_matches(JoinFilter *filter)
{
	if (filter->join != NULL)
		prefetch_join(filter);
	else
		prefetch_groups(filter);
	filter->looks_ahead = false;
	filter->count = 0;
}

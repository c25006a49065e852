/* Prefetching for a page's worth of probes.  Each pass reads what the one before it has asked for.
 */
#include "ir_templates/join.h"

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

void
specjit_prefetch_matches(JoinFilter *filter)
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
	filter->looks_ahead = false;
	filter->count = 0;
}

/*
 * What a hash join's kernels leave to the library: prefetching, filing rows, and inserting them.
 * Rows are inserted by the server's own function and in the order that they came, so the table is
 * the one that it would have built.
 */
#include "ir_templates/operators/probe.h"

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

/* Each pass reads what the one before it has asked for. */
void
probe_prefetch(const Ahead *ahead, uint32 *hashes, int count)
{
	const Probe *probe = (const Probe *) ahead;
	HashJoinTuple tuples[MaxHeapTuplesPerPage];
	int kept = 0;
	int chains = 0;

	for (int i = 0; i < count; i++)
	{
		hashes[kept] = hashes[i];
		kept += (probe_batch(probe, hashes[i]) == probe->batch) &
				(probe->sieve.words == NULL || sieve_has(&probe->sieve, hashes[i]));
	}
	for (int i = 0; i < kept; i++)
		__builtin_prefetch(&probe->buckets[hashes[i] & probe->mask]);
	for (int i = 0; i < kept; i++)
	{
		tuples[chains] = join_follow(probe->area, probe->buckets[hashes[i] & probe->mask]);
		prefetch_tuple(tuples[chains]);
		chains += tuples[chains] != NULL;
	}
	for (int depth = 1; depth < CHAIN_DEPTH; depth++)
	{
		int before = chains;

		chains = 0;
		for (int i = 0; i < before; i++)
		{
			tuples[chains] = join_next_tuple(probe->area, tuples[i]);
			prefetch_tuple(tuples[chains]);
			chains += tuples[chains] != NULL;
		}
	}
}

void
specjit_defer(Probe *probe, uint32 hash)
{
	join_save_outer_tuple(probe->join, probe->deferred.tuple, hash);
}

/* On 15, a batch's file is made in the caller's memory. */
static void
insert_oldest(Build *build)
{
	MemoryContext caller = MemoryContextSwitchTo(build->node->ps.state->es_query_cxt);
	uint32 place = build->inserted++ % WAITING_ROWS;

	join_insert_inner(build->node->hashtable,
					  store_minimal_tuple(build->tuples[place], build->slot), build->hashes[place]);
	MemoryContextSwitchTo(caller);
}

bool
specjit_build_add(Build *build, uint32 hash)
{
	HashJoinTable table = build->node->hashtable;
	uint32 place = build->added % WAITING_ROWS;

	if (table->skewEnabled && ExecHashGetSkewBucket(table, hash) != INVALID_SKEW_BUCKET_NO)
		return false;
	__builtin_prefetch(&table->buckets.unshared[hash & (table->nbuckets - 1)]);
	build->tuples[place] = build->formed.tuple;
	build->hashes[place] = hash;
	if (++build->added - build->inserted == WAITING_ROWS)
		insert_oldest(build);
	build->formed.buffer = &build->buffers[build->added % WAITING_ROWS];
	return true;
}

void
build_flush(Build *build)
{
	while (build->inserted != build->added)
		insert_oldest(build);
}

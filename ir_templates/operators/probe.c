/*
 * The steps of a hash join's probe: the sieve, the batch, and the walk along a bucket.  The table
 * is the server's, and its tuples are tried in the server's order, so matches come out as they
 * would have.
 */
#include "probe.h"

#include "miscadmin.h"

#define PROBE(binding) ((Probe *) DatumGetPointer(binding))

bool
sieve_is_used(Datum binding)
{
	return PROBE(binding)->sieve.words != NULL;
}

bool
sieve_passes(Datum binding, int64 hash, bool isnull)
{
	Sieve *sieve = &PROBE(binding)->sieve;
	bool passes = !isnull && sieve_has(sieve, (uint32) hash);

	sieve->tested++;
	sieve->dropped += !passes;
	return passes;
}

INLINE int
skew_bucket(const Probe *probe, uint32 hash)
{
	return likely(!probe->has_skew) ? INVALID_SKEW_BUCKET_NO
									: ExecHashGetSkewBucket(probe->join->hj_HashTable, hash);
}

bool
probe_is_for_later(Datum binding, int64 hash, bool isnull)
{
	const Probe *probe = PROBE(binding);

	return !isnull && probe_batch(probe, (uint32) hash) != probe->batch &&
		   skew_bucket(probe, (uint32) hash) == INVALID_SKEW_BUCKET_NO;
}

void
probe_defer(Datum binding, int64 hash)
{
	specjit_defer(PROBE(binding), (uint32) hash);
}

/* The first tuple that has the hash, or NULL. */
HashJoinTuple
probe_first(Datum binding, int64 hash)
{
	const Probe *probe = PROBE(binding);
	int skew = skew_bucket(probe, (uint32) hash);

	if (unlikely(skew != INVALID_SKEW_BUCKET_NO))
		return join_candidate(NULL, probe->join->hj_HashTable->skewBucket[skew]->tuples,
							  (uint32) hash);
	return join_candidate(probe->area, join_follow(probe->area, probe->buckets[hash & probe->mask]),
						  (uint32) hash);
}

INLINE HashJoinTuple
next_candidate(const Probe *probe, HashJoinTuple tuple)
{
	return join_candidate(probe->area, join_next_tuple(probe->area, tuple), tuple->hashvalue);
}

/* One row can have any number of them. */
HashJoinTuple
probe_next(Datum binding, HashJoinTuple tuple)
{
	CHECK_FOR_INTERRUPTS();
	return next_candidate(PROBE(binding), tuple);
}

/* Makes it the inner row, and returns that as a tuple to deform. */
HeapTupleHeader
probe_enter(Datum binding, HashJoinTuple tuple)
{
	PROBE(binding)->match = HJTUPLE_MINTUPLE(tuple);
	return minimal_tuple_header(HJTUPLE_MINTUPLE(tuple));
}

/* A tuple with no attributes reads as all NULLs. */
HeapTupleHeader
probe_enter_nothing(Datum binding)
{
	static const HeapTupleHeaderData nothing;

	PROBE(binding)->match = NULL;
	return (HeapTupleHeader) &nothing;
}

/* What was allocated for the last match goes, and what was allocated for the outer row stays. */
void
probe_renew_memory(Datum binding)
{
	CurrentMemoryContext = PROBE(binding)->join->js.ps.ps_ExprContext->ecxt_per_tuple_memory;
	reset_if_used(CurrentMemoryContext);
}

MemoryContext
current_memory(void)
{
	return CurrentMemoryContext;
}

void
return_to_memory(MemoryContext memory)
{
	CurrentMemoryContext = memory;
}

/* If the row is then replayed, the server sets the same mark again. */
bool
match_mark(Datum binding)
{
	join_mark_matched(PROBE(binding)->match);
	return true;
}

bool
match_is_unmarked(Datum binding)
{
	return !HeapTupleHeaderHasMatch(PROBE(binding)->match);
}

bool
match_is_last(Datum binding)
{
	const Probe *probe = PROBE(binding);

	return probe->match == NULL ||
		   next_candidate(probe, (HashJoinTuple) ((char *) probe->match - HJTUPLE_OVERHEAD)) ==
			   NULL;
}

bool
note_outer_row(int64 hash, Datum binding)
{
	join_note_outer_row(PROBE(binding)->join);
	return true;
}

/* The hash that was filed with a later batch's row. */
int64
saved_hash(Datum binding)
{
	return *(const uint32 *) DatumGetPointer(binding);
}

bool
build_add(int64 hash, Datum binding)
{
	return specjit_build_add((Build *) DatumGetPointer(binding), (uint32) hash);
}

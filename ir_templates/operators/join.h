/*
 * Hash joins.  Kernels compute the same hash values as the server, and read the server's own table.
 *
 * A filter on the table's hash values lets the scan that feeds the join drop rows that cannot
 * match.  Each value sets two bits of one word.
 */
#ifndef SPECJIT_JOIN_H
#define SPECJIT_JOIN_H

#include "ir_templates/values/bytes.h"
#include "ir_templates/frame.h"

#include "access/htup_details.h"

#include "ir_templates/server/joins.h"

/* What a scan knows of the table that its rows will probe: a join's, or a hashed aggregate's. */
typedef struct JoinFilter
{
	const uint64 *words; /* NULL: every row may match */
	int shift;			 /* from a product to a word */

	/* The driver asks for the hashes of a new page's rows, to prefetch what they will meet. */
	bool looks_ahead;
	HashJoinState *join; /* one of these two */
	AggState *agg;
	int count;
	uint32 hashes[MaxHeapTuplesPerPage];
} JoinFilter;

/* Starts to fetch the buckets of the hashes that have been noted, and the tuples in them. */
RUNTIME void specjit_prefetch_matches(JoinFilter *filter);

INLINE size_t
filter_word(uint32 hash, int shift)
{
	return (hash * HASH_MULTIPLIER) >> shift;
}

INLINE uint64
filter_bits(uint32 hash)
{
	return UINT64CONST(1) << (hash % 64) | UINT64CONST(1) << (hash / 64 % 64);
}

INLINE bool
returns_unmatched_outer(const HashJoinState *join)
{
	return join->hj_NullInnerTupleSlot != NULL;
}

/* Not in a later batch; nor in a shared table with several, which first files every outer row. */
INLINE bool
probes_rows_from_child(const HashJoinTableData *table)
{
	return table->curbatch == 0 && (table->parallel_state == NULL || table->nbatch == 1);
}

/* A shared table's links are relative, and an ordinary one's are addresses. */
INLINE HashJoinTuple
bucket_head(HashJoinTable table, size_t bucket)
{
	if (table->parallel_state == NULL)
		return table->buckets.unshared[bucket];
	return dsa_get_address(table->area, dsa_pointer_atomic_read(&table->buckets.shared[bucket]));
}

INLINE HashJoinTuple
bucket_next(HashJoinTable table, HashJoinTuple tuple)
{
	if (table->parallel_state == NULL)
		return tuple->next.unshared;
	return dsa_get_address(table->area, tuple->next.shared);
}

INLINE void
prefetch_bucket(HashJoinTable table, uint32 hash)
{
	size_t bucket = hash & (table->nbuckets - 1);

	if (table->parallel_state == NULL)
		__builtin_prefetch(&table->buckets.unshared[bucket]);
	else
		__builtin_prefetch(&table->buckets.shared[bucket]);
}

#endif

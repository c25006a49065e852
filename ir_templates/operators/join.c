/* Hashing a join's keys, testing them against its filter, and walking a bucket of its table. */
#include "join.h"

#include "common/hashfn.h"
#include "executor/nodeHash.h"

#include "form.h"

/*
 * hash_bytes_uint32(), which is the last step of Bob Jenkins's lookup3.  Hash indexes and hash
 * partitions store its results, so the server cannot change it.
 */
INLINE uint32
hash_word(uint32 word)
{
	static const int rotations[] = {14, 11, 25, 16, 4, 14, 24};
	const uint32 start = 0x9e3779b9 + sizeof(uint32) + 3923095;
	uint32 state[] = {start + word, start, start};

#pragma unroll
	for (int step = 0; step < lengthof(rotations); step++)
	{
		uint32 from = state[(step + 1) % 3];
		uint32 *to = &state[(step + 2) % 3];

		*to = (*to ^ from) - __builtin_rotateleft32(from, rotations[step]);
	}
	return state[2];
}

/* Adds a key as the join does.  The server hashes equal integers of every width alike. */
int64
join_hash(int64 hash, int64 key)
{
	uint32 upper = (uint32) (key >> 32);

	return __builtin_rotateleft32((uint32) hash, 1) ^
		   hash_word((uint32) key ^ (key < 0 ? ~upper : upper));
}

int64
join_hash_bytes(int64 hash, Datum key, BytesKind kind)
{
	Bytes bytes = bytes_of(key, kind);

	return __builtin_rotateleft32((uint32) hash, 1) ^
		   hash_bytes((const unsigned char *) bytes.data, (int) bytes.length);
}

/* Records the hash of the row that is about to be formed for the table. */
bool
join_keep_hash(int64 hash, Datum binding)
{
	((Formed *) DatumGetPointer(binding))->hash = (uint32) hash;
	return true;
}

bool
join_is_filtered(Datum binding)
{
	return ((const JoinFilter *) DatumGetPointer(binding))->words != NULL;
}

bool
join_may_match(Datum binding, int64 hash, bool isnull)
{
	const JoinFilter *filter = (const JoinFilter *) DatumGetPointer(binding);
	uint64 bits = filter_bits((uint32) hash);

	return !isnull && (filter->words[filter_word((uint32) hash, filter->shift)] & bits) == bits;
}

bool
join_looks_ahead(Datum binding)
{
	return ((const JoinFilter *) DatumGetPointer(binding))->looks_ahead;
}

void
join_note(Datum binding, int64 hash, bool isnull)
{
	JoinFilter *filter = (JoinFilter *) DatumGetPointer(binding);

	filter->hashes[filter->count] = (uint32) hash;
	filter->count += filter->words != NULL ? join_may_match(binding, hash, isnull) : !isnull;
}

void
join_prefetch(Datum binding)
{
	specjit_prefetch_matches((JoinFilter *) DatumGetPointer(binding));
}

/* Is the outer row a new one, rather than one whose bucket has been walked part of the way? */
bool
join_starts(Datum binding)
{
	return ((const HashJoinState *) DatumGetPointer(binding))->hj_JoinState == JOIN_STATE_NEW_OUTER;
}

/* Puts the join before the first tuple of a bucket.  False if that is in a later batch. */
bool
join_enter(Datum binding, int64 hash)
{
	HashJoinState *join = (HashJoinState *) DatumGetPointer(binding);
	HashJoinTable table = join->hj_HashTable;
	int batch = 0;

	join->hj_OuterNotEmpty = true;
	join->hj_CurHashValue = (uint32) hash;
	join->hj_CurBucketNo = (int) (hash & (table->nbuckets - 1));
	join->hj_CurSkewBucketNo = INVALID_SKEW_BUCKET_NO;
	join->hj_CurTuple = NULL;
	if (unlikely(table->nbatch > 1))
	{
		ExecHashGetBucketAndBatch(table, (uint32) hash, &join->hj_CurBucketNo, &batch);
		join->hj_CurSkewBucketNo = ExecHashGetSkewBucket(table, (uint32) hash);
	}
	return batch == 0 || join->hj_CurSkewBucketNo != INVALID_SKEW_BUCKET_NO;
}

/* Moves to the bucket's next tuple that has the row's hash, and makes it the inner row. */
bool
join_advance(Datum binding)
{
	HashJoinState *join = (HashJoinState *) DatumGetPointer(binding);
	HashJoinTable table = join->hj_HashTable;
	HashJoinTuple tuple = join->hj_CurTuple;

	if (tuple != NULL)
		tuple = bucket_next(table, tuple);
	else if (unlikely(join->hj_CurSkewBucketNo != INVALID_SKEW_BUCKET_NO))
		tuple = table->skewBucket[join->hj_CurSkewBucketNo]->tuples;
	else
		tuple = bucket_head(table, join->hj_CurBucketNo);
	while (tuple != NULL && tuple->hashvalue != join->hj_CurHashValue)
		tuple = bucket_next(table, tuple);
	if (tuple == NULL)
		return false;
	join->hj_CurTuple = tuple;
	join->js.ps.ps_ExprContext->ecxt_innertuple =
		store_minimal_tuple(HJTUPLE_MINTUPLE(tuple), join->hj_HashTupleSlot);
	return true;
}

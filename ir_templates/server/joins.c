/*
 * Steps of the server's hash join whose own functions are private to it.  joins.h describes them.
 */
#include "joins.h"

#include "storage/buffile.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/sharedtuplestore.h"

bool
join_wants_outer_row(HashJoinState *join)
{
	HashJoinTuple last = join->hj_CurTuple;

	if (join->hj_JoinState == JOIN_STATE_SCAN_BUCKET && join->hj_MatchedOuter && last != NULL)
	{
		HashJoinTable table = join->hj_HashTable;
		dsa_area *area = table->parallel_state != NULL ? table->area : NULL;

		if (join_candidate(area, join_next_tuple(area, last), join->hj_CurHashValue) == NULL)
			join->hj_JoinState = JOIN_STATE_NEW_OUTER;
	}
	return join->hj_JoinState == JOIN_STATE_NEW_OUTER && TupIsNull(join->hj_FirstOuterTupleSlot);
}

static int
batch_of(HashJoinTable table, uint32 hash)
{
	int bucket;
	int batch;

	ExecHashGetBucketAndBatch(table, hash, &bucket, &batch);
	return batch;
}

/* On 15, a batch's file is made in the caller's memory. */
void
join_save_outer_tuple(HashJoinState *join, MinimalTuple tuple, uint32 hash)
{
	MemoryContext caller = MemoryContextSwitchTo(join->js.ps.state->es_query_cxt);
	HashJoinTable table = join->hj_HashTable;
	int batch = batch_of(table, hash);

	if (table->parallel_state != NULL)
		sts_puttuple(table->batches[batch].outer_tuples, &hash, tuple);
	else
#if PG_VERSION_NUM >= 160000
		ExecHashJoinSaveTuple(tuple, hash, &table->outerBatchFile[batch], table);
#else
		ExecHashJoinSaveTuple(tuple, hash, &table->outerBatchFile[batch]);
#endif
	MemoryContextSwitchTo(caller);
}

static MinimalTuple
read_shared(HashJoinState *join, uint32 *hash)
{
	MemoryContext caller = MemoryContextSwitchTo(join->js.ps.state->es_query_cxt);
	HashJoinTable table = join->hj_HashTable;
	MinimalTuple tuple = sts_parallel_scan_next(table->batches[table->curbatch].outer_tuples, hash);

	MemoryContextSwitchTo(caller);
	return tuple;
}

/* False at the end of the file, if that may come here. */
static bool
read_exactly(BufFile *file, void *to, size_t size, bool may_end)
{
	size_t count = BufFileRead(file, to, size);

	if (unlikely(count != size) && (count > 0 || !may_end))
		ereport(ERROR,
				(errcode_for_file_access(),
				 errmsg("could not read from a hash join's batch: %zu of %zu bytes are there",
						count, size)));
	return count == size;
}

/* A private batch's file has each tuple after its hash.  Either kind can be read past its end. */
MinimalTuple
join_read_outer_tuple(HashJoinState *join, uint32 *hash)
{
	HashJoinTable table = join->hj_HashTable;
	uint32 hash_and_length[2];
	MinimalTuple tuple;
	BufFile *file;

	if (table->parallel_state != NULL)
		return read_shared(join, hash);
	file = table->outerBatchFile[table->curbatch];
	if (file == NULL || !read_exactly(file, hash_and_length, sizeof(hash_and_length), true))
		return NULL;
	*hash = hash_and_length[0];
	tuple = palloc(hash_and_length[1]);
	tuple->t_len = hash_and_length[1];
	read_exactly(file, (char *) tuple + sizeof(uint32), tuple->t_len - sizeof(uint32), false);
	return tuple;
}

void
join_resume_with(HashJoinState *join, MinimalTuple tuple, uint32 hash)
{
	HashJoinTable table = join->hj_HashTable;
	MinimalTuple copy;
	int batch;

	ExecHashGetBucketAndBatch(table, hash, &join->hj_CurBucketNo, &batch);
	if (batch != table->curbatch)
	{
		join_save_outer_tuple(join, tuple, hash);
		return;
	}
	copy = memcpy(MemoryContextAlloc(join->js.ps.state->es_query_cxt, tuple->t_len), tuple,
				  tuple->t_len);
	ExecForceStoreMinimalTuple(copy, join->hj_OuterTupleSlot, true);
	join->js.ps.ps_ExprContext->ecxt_outertuple = join->hj_OuterTupleSlot;
	join->hj_MatchedOuter = false;
	join->hj_CurHashValue = hash;
	join->hj_CurSkewBucketNo = INVALID_SKEW_BUCKET_NO;
	join->hj_CurTuple = NULL;
	join->hj_JoinState = JOIN_STATE_SCAN_BUCKET;
}

void
join_insert_inner(HashJoinTable table, TupleTableSlot *slot, uint32 hash)
{
	if (table->parallel_state != NULL)
	{
		ExecParallelHashTableInsert(table, slot, hash);
#if PG_VERSION_NUM >= 190000
		table->reportTuples++;
#else
		table->partialTuples++;
#endif
	}
	else
	{
		ExecHashTableInsert(table, slot, hash);
		table->totalTuples++;
	}
}

/* The running server may be of another minor release than its headers were. */
bool
join_null_keys_get_stale_hashes(void)
{
	if (PG_VERSION_NUM / 10000 != 18)
		return PG_VERSION_NUM >= 190000;
	return pg_strtoint32(GetConfigOption("server_version_num", false, false)) < 180006;
}

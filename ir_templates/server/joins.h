/* Differences between the supported servers' hash joins and hashed aggregates. */
#ifndef SPECJIT_SERVER_JOINS_H
#define SPECJIT_SERVER_JOINS_H

#include "executor.h"

#include "executor/hashjoin.h"
#include "executor/nodeHash.h"
#include "executor/nodeHashjoin.h"

/* Values of hj_JoinState.  No header has them, but they are the same in every supported version. */
#define JOIN_STATE_BUILD 1
#define JOIN_STATE_NEW_OUTER 2
#define JOIN_STATE_SCAN_BUCKET 3

static inline bool
join_is_right_anti(JoinType type)
{
#if PG_VERSION_NUM >= 160000
	return type == JOIN_RIGHT_ANTI;
#else
	return false;
#endif
}

static inline bool
join_is_right_semi(JoinType type)
{
#if PG_VERSION_NUM >= 180000
	return type == JOIN_RIGHT_SEMI;
#else
	return false;
#endif
}

/* The server's hash of the outer row, for a join that keeps rows whose keys are NULL. */
static inline uint32
join_outer_hash(HashJoinState *join)
{
	ExprContext *econtext = join->js.ps.ps_ExprContext;
#if PG_VERSION_NUM >= 180000
	bool isnull;

	return DatumGetUInt32(ExecEvalExprSwitchContext(join->hj_OuterHash, econtext, &isnull));
#else
	uint32 hash;

	ExecHashGetHashValue(join->hj_HashTable, econtext, join->hj_OuterHashKeys, true, true, &hash);
	return hash;
#endif
}

static inline void
join_save_outer_tuple(HashJoinTable table, MinimalTuple tuple, uint32 hash)
{
	int bucket;
	int batch;

	ExecHashGetBucketAndBatch(table, hash, &bucket, &batch);
#if PG_VERSION_NUM >= 160000
	ExecHashJoinSaveTuple(tuple, hash, &table->outerBatchFile[batch], table);
#else
	ExecHashJoinSaveTuple(tuple, hash, &table->outerBatchFile[batch]);
#endif
}

/* The transition states of a group in a hashed aggregate's table. */
static inline AggStatePerGroup
hash_entry_states(TupleHashTable table, TupleHashEntry entry)
{
#if PG_VERSION_NUM >= 180000
	return TupleHashEntryGetAdditional(table, entry);
#else
	return entry->additional;
#endif
}

#endif

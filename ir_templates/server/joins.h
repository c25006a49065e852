/*
 * The server's hash joins: the differences between versions, and the steps of its own loop that we
 * take for it.  After each of these, that loop can go on from the node's fields.
 */
#ifndef SPECJIT_SERVER_JOINS_H
#define SPECJIT_SERVER_JOINS_H

#include "executor.h"

#include "access/htup_details.h"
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

static inline bool
returns_unmatched_outer(const HashJoinState *join)
{
	return join->hj_NullInnerTupleSlot != NULL;
}

static inline bool
returns_unmatched_inner(const HashJoinState *join)
{
	return join->hj_NullOuterTupleSlot != NULL;
}

/*
 * Before 19, a row that has a NULL key but must be returned is hashed as if that were 0.  From 19
 * it has no hash: the server puts it in a store, and returns it after the rest of the batch.
 */
#define JOIN_HASHES_NULL_KEYS (PG_VERSION_NUM < 190000)

/*
 * Where a NULL key means no hash, and is not the last key, some servers stop without setting the
 * result.  The row is then treated as the last one that they hashed was.  So it can take up room in
 * the table, or be returned at another point.  18.3 and 19 do this, and 18.6 does not.
 */
extern bool join_null_keys_get_stale_hashes(void);

/* Not in a later batch; nor in a shared table with several, which first files every outer row. */
static inline bool
probes_rows_from_child(const HashJoinTableData *table)
{
	return table->curbatch == 0 && (table->parallel_state == NULL || table->nbatch == 1);
}

/* Is the join reading its outer side only to divide it among a shared table's batches? */
static inline bool
join_is_partitioning(const HashJoinState *join)
{
	return join->hj_JoinState == JOIN_STATE_BUILD && join->hj_HashTable != NULL &&
		   join->hj_HashTable->parallel_state != NULL && join->hj_HashTable->nbatch > 1;
}

/* From this the join decides, when it is next rescanned, which of its sides to read first. */
static inline void
join_note_outer_row(HashJoinState *join)
{
	join->hj_OuterNotEmpty = true;
}

/* The test keeps processes that share the table from writing to the same lines over and over. */
static inline void
join_mark_matched(MinimalTuple tuple)
{
	if (!HeapTupleHeaderHasMatch(tuple))
		HeapTupleHeaderSetMatch(tuple);
}

/* A shared table's links are relative to its area.  A private one has none, and has addresses. */
static inline HashJoinTuple
join_follow(dsa_area *area, uint64 link)
{
	StaticAssertStmt(sizeof(dsa_pointer_atomic) == sizeof(HashJoinTuple), "buckets differ in size");
	return likely(area == NULL) ? (HashJoinTuple) link : dsa_get_address(area, link);
}

static inline HashJoinTuple
join_next_tuple(dsa_area *area, HashJoinTuple tuple)
{
	return join_follow(area, tuple->next.shared);
}

/* That tuple, or the first one after it in its bucket that has this hash. */
static inline HashJoinTuple
join_candidate(dsa_area *area, HashJoinTuple tuple, uint32 hash)
{
	while (tuple != NULL && tuple->hashvalue != hash)
		tuple = join_next_tuple(area, tuple);
	return tuple;
}

/*
 * Would the join's next step be to take a new outer row?  If it has only to find that the last one
 * has no more matches, this does that for it.
 */
extern bool join_wants_outer_row(HashJoinState *join);

/* Files an outer row with its batch. */
extern void join_save_outer_tuple(HashJoinState *join, MinimalTuple tuple, uint32 hash);

/* The current batch's next outer row, or NULL.  It may be in the current memory context. */
extern MinimalTuple join_read_outer_tuple(HashJoinState *join, uint32 *hash);

/* Has the server go on with such a row, which it copies. */
extern void join_resume_with(HashJoinState *join, MinimalTuple tuple, uint32 hash);

/* Adds an inner row that belongs in no skew bucket. */
extern void join_insert_inner(HashJoinTable table, TupleTableSlot *slot, uint32 hash);

#endif

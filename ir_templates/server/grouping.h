/*
 * The server's hashed aggregates: the differences between versions, and making a group in the
 * node's own table, as the node would.  That keeps its order of groups and its use of memory.
 */
#ifndef SPECJIT_SERVER_GROUPING_H
#define SPECJIT_SERVER_GROUPING_H

#include "executor.h"

#include "access/parallel.h"
#include "common/hashfn.h"

/*
 * A look-up that would have to step further than this from a hash's own entry makes the table grow,
 * even if the group is there.  It is SH_GROW_MAX_DIB, which the server's header undefines.
 */
#define GROUP_MOST_STEPS 25

/* The transition states of a group in a hashed aggregate's table. */
static inline AggStatePerGroup
hash_entry_states(TupleHashTable table, TupleHashEntry entry)
{
#if PG_VERSION_NUM >= 180000
	return (AggStatePerGroup) ((char *) entry->firstTuple - table->additionalsize);
#else
	return entry->additional;
#endif
}

/* What the hash of a row's keys starts from.  Each process of a partial aggregate has its own. */
static inline uint32
group_hash_seed(const AggState *agg)
{
	return DO_AGGSPLIT_SKIPFINAL(agg->aggsplit) ? murmurhash32(ParallelWorkerNumber) : 0;
}

/* Would the table grow at its next look-up, whatever that finds? */
static inline bool
group_table_is_due_to_grow(const AggState *agg)
{
	const tuplehash_hash *table = agg->perhash[0].hashtable->hashtab;

	return table->members >= table->grow_threshold && !agg->hash_spill_mode;
}

/*
 * Finds or makes the group whose columns are in the arrays of the node's "hashslot".  NULL if the
 * row must go to the node itself, because only that can spill, or decide to.
 */
extern TupleHashEntry group_find_or_make(AggState *agg, uint32 hash);

#endif

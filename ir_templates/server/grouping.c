/* Making a hashed aggregate's groups, for which the server's own functions are private. */
#include "grouping.h"

#include "miscadmin.h"
#include "utils/datum.h"
#include "utils/memutils.h"

/* No block of an aggregate's memory is larger than this share of work_mem, or the least block. */
#define BLOCKS_IN_WORK_MEM 16

#if PG_VERSION_NUM >= 180000
#define CONTEXTS_OF_GROUPS 2
#else
#define CONTEXTS_OF_GROUPS 1
#endif

/* What the node compares with its limit. */
static size_t
memory_in_use(const AggState *agg)
{
	size_t bytes = MemoryContextMemAllocated(agg->hash_metacxt, true) +
				   MemoryContextMemAllocated(agg->hashcontext->ecxt_per_tuple_memory, true);

#if PG_VERSION_NUM >= 180000
	bytes += MemoryContextMemAllocated(agg->hash_tablecxt, true);
#endif
	return bytes;
}

/*
 * Might one more group start the node spilling?  If one does pass the limit unforeseen, because it
 * is huge or the table grows early, then the node starts at the next group instead.
 */
static bool
is_near_limit(const AggState *agg)
{
	const tuplehash_hash *table = agg->perhash[0].hashtable->hashtab;
	size_t block = Min((size_t) work_mem * 1024 / BLOCKS_IN_WORK_MEM, ALLOCSET_DEFAULT_MAXSIZE);
	size_t growth = CONTEXTS_OF_GROUPS * Max(block, ALLOCSET_DEFAULT_INITSIZE);

	if (group_table_is_due_to_grow(agg))
		growth += table->size * sizeof(TupleHashEntryData);
	return agg->hash_ngroups_current >= agg->hash_ngroups_limit ||
		   memory_in_use(agg) + growth > agg->hash_mem_limit;
}

static void
start_states(AggState *agg, TupleHashTable table, TupleHashEntry entry)
{
	MemoryContext caller = MemoryContextSwitchTo(agg->hashcontext->ecxt_per_tuple_memory);
	AggStatePerGroup states;

#if PG_VERSION_NUM < 180000
	entry->additional =
		MemoryContextAlloc(table->tablecxt, sizeof(AggStatePerGroupData) * agg->numtrans);
#endif
	states = hash_entry_states(table, entry);
	for (int i = 0; i < agg->numtrans; i++)
	{
		const AggStatePerTransData *pertrans = &agg->pertrans[i];

		states[i].transValueIsNull = states[i].noTransValue = pertrans->initValueIsNull;
		states[i].transValue = pertrans->initValue;
		if (!pertrans->initValueIsNull)
			states[i].transValue =
				datumCopy(pertrans->initValue, pertrans->transtypeByVal, pertrans->transtypeLen);
	}
	MemoryContextSwitchTo(caller);
}

TupleHashEntry
group_find_or_make(AggState *agg, uint32 hash)
{
	TupleHashTable table = agg->perhash[0].hashtable;
	TupleTableSlot *slot = agg->perhash[0].hashslot;
	TupleHashEntry entry;
	bool is_new;

	if (agg->hash_spill_mode || is_near_limit(agg))
		return NULL;
	entry =
		LookupTupleHashEntryHash(table, ExecStoreVirtualTuple(ExecClearTuple(slot)), &is_new, hash);
	agg->hash_ngroups_current += is_new;
	if (is_new && agg->numtrans > 0)
		start_states(agg, table, entry);
	ResetExprContext(agg->tmpcontext);
	return entry;
}

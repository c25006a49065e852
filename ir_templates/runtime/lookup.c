/* What a kernel that finds groups leaves to the library: making them, and prefetching them. */
#include "ir_templates/operators/lookup.h"

/* Most groups are within this many entries of their hash's own. */
#define NEAR_ENTRIES 3

void
lookup_refresh(Lookup *lookup)
{
	static TupleHashEntryData free_entry;
	bool usable = !group_table_is_due_to_grow(lookup->agg);

	hints_forget(&lookup->hints);
	lookup->table = lookup->agg->perhash[0].hashtable;
	lookup->columns = lookup->agg->perhash[0].hashslot;
	lookup->entries = usable ? lookup->table->hashtab->data : &free_entry;
	lookup->mask = usable ? lookup->table->hashtab->sizemask : 0;
}

TupleHashEntry
specjit_find_group(Lookup *lookup, uint32 hash)
{
	TupleHashEntry entry = group_find_or_make(lookup->agg, hash);

	lookup_refresh(lookup);
	return entry;
}

void
lookup_prefetch(const Ahead *ahead, uint32 *hashes, int count)
{
	const Lookup *lookup = (const Lookup *) ahead;

	for (int i = 0; i < count; i++)
		__builtin_prefetch(&lookup->entries[hashes[i] & lookup->mask]);
	for (int i = 0; i < count; i++)
	{
		for (uint32 step = 0; step < NEAR_ENTRIES; step++)
		{
			TupleHashEntry entry = &lookup->entries[(hashes[i] + step) & lookup->mask];

			if (entry->status != tuplehash_SH_IN_USE || entry->hash != hashes[i])
				continue;
			__builtin_prefetch(entry->firstTuple);
			__builtin_prefetch(hash_entry_states(lookup->table, entry));
			__builtin_prefetch((char *) entry->firstTuple + 96);
		}
	}
}

/*
 * Making and growing the hash tables of ir_templates/operators/table.h.  The caller allocates the
 * entries, filled with zeros, and frees them, since each user accounts for memory in its own way.
 */
#ifndef SPECJIT_RUNTIME_TABLE_H
#define SPECJIT_RUNTIME_TABLE_H

#include "ir_templates/operators/table.h"

#include "common/pg_prng.h"
#include "miscadmin.h"
#include "port/pg_bitutils.h"

static inline uint64
hash_table_new_seed(void)
{
	return pg_prng_uint64(&pg_global_prng_state);
}

static inline HashTable
hash_table_make(void *entries, size_t capacity)
{
	Assert(capacity >= 2 && capacity <= PG_UINT32_MAX && capacity == pg_nextpower2_64(capacity));
	return (HashTable) {
		.entries = entries, .mask = capacity - 1, .shift = 64 - pg_leftmost_one_pos64(capacity)};
}

/* The hash of the key in an entry that is not free. */
typedef uint64 (*EntryHash)(const void *entry, size_t size, uint64 seed);

/*
 * Moves a table to more entries.  A position is the upper bits of a hash, so the keys stay in much
 * the same order, and both arrays are passed through from start to end.
 */
INLINE void
hash_table_grow(HashTable *table, size_t size, void *entries, size_t capacity, EntryHash hash_of,
				uint64 seed)
{
	const HashTable old = *table;
	HashTable larger = hash_table_make(entries, capacity);

	Assert(capacity > hash_table_capacity(&old));
	for (size_t position = 0; position <= old.mask; position++)
	{
		const void *entry = hash_table_entry(&old, size, position);

		CHECK_FOR_INTERRUPTS();
		if (entry_word(entry, size) != 0)
			memcpy(hash_table_free_entry(&larger, size, hash_of(entry, size, seed)), entry, size);
	}
	*table = larger;
}

#endif

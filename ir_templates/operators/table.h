/*
 * The hash table under IN lists, the members of DISTINCT aggregates, and tables of groups.
 * It is open addressing with linear probing, over a power of two of entries of one size.
 * Nothing is ever removed.  An entry is free if its first word is zero, and a search ends only at
 * its key or at a free entry, so a user must always leave one.
 *
 * Keys are hashed with a random seed, so that no pattern of them collides more than another.  The
 * order of the entries therefore differs from run to run, and must never reach a result.  The user
 * keeps the seed.
 *
 * The size of an entry is an argument and not a field, so that it is a constant in a kernel.  How
 * full a table may be is for its user to say, as each has its own limit on memory.
 * runtime/table.h makes and grows them.
 */
#ifndef SPECJIT_TABLE_H
#define SPECJIT_TABLE_H

#include "ir_templates/values/bytes.h"

typedef struct HashTable
{
	void *entries;
	uint32 mask; /* the capacity, less one */
	uint8 shift; /* from a hash to a position */
} HashTable;

INLINE uint64
fold_product(uint64 a, uint64 b)
{
	uint128 product = (uint128) a * b;

	return (uint64) product ^ (uint64) (product >> 64);
}

/*
 * The upper bits of these two hashes are the ones to use.  For a key of several parts, each part's
 * hash is the seed of the next.
 */
INLINE uint64
seeded_word_hash(uint64 seed, uint64 word)
{
	return fold_product(word ^ seed, HASH_MULTIPLIER) * (seed | 1);
}

INLINE uint64
seeded_bytes_hash(uint64 seed, Bytes bytes)
{
	uint64 hash = seed ^ HASH_MULTIPLIER;
	size_t at = 0;

	for (; unlikely(at + 64 < bytes.length); at += 32)
		hash =
			fold_product(load_word(bytes.data + at) ^ seed, load_word(bytes.data + at + 8) ^ hash) +
			fold_product(load_word(bytes.data + at + 16) ^ ~seed,
						 load_word(bytes.data + at + 24) ^ (seed + at));
	for (; at + 8 < bytes.length; at += 8)
		hash = fold_product(load_word(bytes.data + at) ^ seed, hash);
	return fold_product(bytes_tail(bytes) ^ seed, hash + bytes.length) * HASH_MULTIPLIER;
}

INLINE size_t
hash_table_capacity(const HashTable *table)
{
	return table->mask + (size_t) 1;
}

INLINE void *
hash_table_entry(const HashTable *table, size_t size, size_t position)
{
	return (char *) table->entries + position * size;
}

/* The position at which a search begins. */
INLINE size_t
hash_table_home(const HashTable *table, uint64 hash)
{
	return hash >> table->shift;
}

/* An entry is four bytes, or begins with a word of eight. */
INLINE uint64
entry_word(const void *entry, size_t size)
{
	return size == sizeof(uint32) ? *(const uint32 *) entry : load_word(entry);
}

/*
 * Runs the statement that follows with "entry" at each one that could hold a key of that hash.
 * Unless the statement leaves the loop, "entry" ends at the free one where the key belongs.
 */
#define hash_table_probe(entry, table, size, hash) \
	for (size_t position_ = hash_table_home(table, hash); \
		 entry_word((entry) = hash_table_entry(table, size, position_), size) != 0; \
		 position_ = (position_ + 1) & (table)->mask)

/* Where a key that is known to be absent belongs. */
INLINE void *
hash_table_free_entry(const HashTable *table, size_t size, uint64 hash)
{
	void *entry;

	hash_table_probe(entry, table, size, hash)
		continue;
	return entry;
}

/* In a table of bare words: the entry that is this one, or the free one where it belongs. */
INLINE void *
hash_table_find_word(const HashTable *table, size_t size, uint64 seed, uint64 word)
{
	void *entry;

	hash_table_probe(entry, table, size, seeded_word_hash(seed, word))
	{
		if (entry_word(entry, size) == word)
			break;
	}
	return entry;
}

#endif

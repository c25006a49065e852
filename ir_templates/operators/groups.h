/*
 * A table from group keys to an aggregate's states.
 *
 * Keys match by their bits, so 1.0 and 1.00 get two entries.  A kernel only reads the table.  After
 * a miss it returns the row, and the library may then add the keys that missed.
 */
#ifndef SPECJIT_GROUPS_H
#define SPECJIT_GROUPS_H

#include "ir_templates/bounds.h"
#include "ir_templates/frame.h"
#include "table.h"

/* A tag is the upper bits of the keys' hash, above a bit for each key that is NULL. */
#define TAG_NULLS ((UINT64CONST(1) << MAX_GROUP_KEYS) - 1)

/*
 * A key that is passed by value is its word.  One of up to seven bytes is packed into an odd word.
 * Only a longer one has bytes here, and its word in an entry is a pointer to a copy of them.
 */
typedef struct GroupKey
{
	uint64 word;
	Bytes bytes;
} GroupKey;

/* The keys of one row. */
typedef struct GroupKeys
{
	uint64 tag;
	GroupKey key[MAX_GROUP_KEYS];
} GroupKeys;

typedef struct GroupEntry
{
	AggStatePerGroup groups; /* NULL: a free entry */
	uint64 tag;
	uint64 words[FLEXIBLE_ARRAY_MEMBER];
} GroupEntry;

/* It is never more than half full. */
typedef struct GroupTable
{
	HashTable table;
	uint64 seed;
	int nkeys;
	int64 count;
	uint64 sparse_capacity; /* below this it is kept much emptier */
	MemoryContext memory;
	GroupKeys missed; /* the last keys that a kernel did not find */
} GroupTable;

INLINE size_t
group_entry_size(int nkeys)
{
	return offsetof(GroupEntry, words) + nkeys * sizeof(uint64);
}

/* Keys are added in order, from number 0.  False for a toasted one, which cannot be looked up. */
INLINE bool
group_keys_add(const GroupTable *groups, GroupKeys *keys, Datum value, bool isnull, int number,
			   int length)
{
	uint64 seed = number == 0 ? groups->seed : keys->tag;
	uint64 nulls = number == 0 ? 0 : keys->tag & TAG_NULLS;
	GroupKey key = {.word = value};
	uint64 hash;

	if (unlikely(isnull))
	{
		key.word = 1;
		nulls |= UINT64CONST(1) << number;
	}
	else if (length != 0)
	{
		Bytes bytes = {DatumGetPointer(value), length};

		if (length < 0 && unlikely(!bytes_in_place(value, &bytes)))
			return false;
		if (bytes.length < 8)
			key.word = bytes_tail(bytes) << 8 | bytes.length << 1 | 1;
		else
			key = (GroupKey) {.bytes = bytes};
	}
	hash = key.bytes.length > 0 ? seeded_bytes_hash(seed, key.bytes)
								: seeded_word_hash(seed, key.word);
	keys->key[number] = key;
	keys->tag = (hash & ~TAG_NULLS) | nulls;
	return true;
}

INLINE bool
group_key_equals(uint64 word, const GroupKey *key)
{
	if (key->bytes.length == 0)
		return word == key->word;
	return (word & 1) == 0 && bytes_equal(*(const Bytes *) word, key->bytes);
}

/* The loop is unrolled here, as nothing does that to a kernel, so that keys stay in registers. */
INLINE bool
group_keys_equal(const GroupEntry *entry, const GroupKeys *keys, int nkeys)
{
	bool equal = entry->tag == keys->tag;

#ifdef __clang__
#pragma clang loop unroll(full)
#endif
	for (int i = 0; i < MAX_GROUP_KEYS; i++)
	{
		if (i < nkeys)
			equal = likely(equal) && group_key_equals(entry->words[i], &keys->key[i]);
	}
	return equal;
}

/* The states under those keys, or NULL.  "nkeys" is the table's, and in a kernel a constant. */
INLINE AggStatePerGroup
group_table_find(const GroupTable *groups, const GroupKeys *keys, int nkeys)
{
	const GroupEntry *entry;

	hash_table_probe(entry, &groups->table, group_entry_size(nkeys), keys->tag)
	{
		if (likely(group_keys_equal(entry, keys, nkeys)))
			return entry->groups;
	}
	return NULL;
}

#endif

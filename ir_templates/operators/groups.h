/*
 * A cache in front of a hashed aggregate's own table: from group keys to the server's states.
 *
 * Keys match by their bits.  That is always safe: 1.0 and 1.00 merely get two entries, which lead
 * to the same states.  The kernel only reads the cache.  After a miss the row goes to the
 * aggregate, and the driver then adds what the aggregate found.
 */
#ifndef SPECJIT_GROUPS_H
#define SPECJIT_GROUPS_H

#include "ir_templates/bounds.h"
#include "ir_templates/values/bytes.h"
#include "ir_templates/frame.h"

/* A tag is the upper bits of the keys' hash, above a bit for each key that is NULL. */
#define TAG_NULLS ((UINT64CONST(1) << MAX_GROUP_KEYS) - 1)

/*
 * A key that is passed by value is its word.  One of up to seven bytes is packed into an odd word.
 * A longer one has the word 0 here, and in an entry a pointer to a copy of its Bytes.
 */
typedef struct GroupKey
{
	uint64 word;
	Bytes bytes;
} GroupKey;

typedef struct GroupEntry
{
	AggStatePerGroup groups; /* NULL: a free entry */
	uint64 tag;
	uint64 words[FLEXIBLE_ARRAY_MEMBER];
} GroupEntry;

/* Open addressing, never more than half full. */
typedef struct GroupTable
{
	char *entries;
	uint64 mask;
	int shift; /* from a tag to a position */

	int nkeys;
	int64 count;
	uint64 sparse_capacity; /* below this it is kept much emptier */
	MemoryContext memory;

	/* The last miss.  A key's bytes have no data unless it is a long one. */
	uint64 missed_tag;
	GroupKey missed[MAX_GROUP_KEYS];
} GroupTable;

INLINE size_t
group_entry_size(int nkeys)
{
	return offsetof(GroupEntry, words) + nkeys * sizeof(uint64);
}

INLINE GroupEntry *
group_entry_at(const GroupTable *table, uint64 position, int nkeys)
{
	return (GroupEntry *) (table->entries + (position & table->mask) * group_entry_size(nkeys));
}

/* Adds a key to the tag.  False for a toasted one, whose group is not cached. */
INLINE bool
group_key_make(GroupKey *key, uint64 *tag, Datum value, bool isnull, int number, int length)
{
	uint64 nulls = *tag & TAG_NULLS;
	uint64 hash = *tag;

	*key = (GroupKey) {.word = value};
	if (unlikely(isnull))
	{
		key->word = 1;
		nulls |= UINT64CONST(1) << number;
	}
	else if (length != 0)
	{
		Bytes bytes = {DatumGetPointer(value), length};

		if (length < 0 && unlikely(!bytes_in_place(value, &bytes)))
			return false;
		if (bytes.length < 8)
			key->word = bytes_tail(bytes) << 8 | bytes.length << 1 | 1;
		else
		{
			*key = (GroupKey) {.bytes = bytes};
			hash = bytes_hash(hash, bytes);
		}
	}
	*tag = (hash_mix(hash, key->word) & ~TAG_NULLS) | nulls;
	return true;
}

INLINE bool
group_key_equals(uint64 word, const GroupKey *key, bool is_long)
{
	if (!is_long)
		return word == key->word;
	return (word & 1) == 0 && bytes_equal(*(const Bytes *) word, key->bytes);
}

#endif

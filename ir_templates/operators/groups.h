/*
 * What a kernel sees of a table of groups.  runtime/group_table.h has the rest.
 *
 * A group is a minimal tuple, whose first columns are its keys, with its states just in front.  A
 * slot of the table is eight bytes: the group's address, a bit that hides it, and 15 bits of its
 * hash.  A kernel compares keys by their bits, which is always safe.  If they differ, as 1.0 and
 * 1.00 do, or there is no such group, the library searches again with the type's equality.
 *
 * The hash is our own, and its seed is random unless the order of groups can be seen.  It mixes
 * every bit of a key, so keys with a stride cost what random ones do.
 *
 * All grouping sets share the table.  A key that is not in a group's set is NULL there.
 */
#ifndef SPECJIT_GROUPS_H
#define SPECJIT_GROUPS_H

#include "ahead.h"
#include "deform.h"
#include "table.h"

/* Addresses in user space have no more bits than this.  Each chunk of groups is checked. */
#define SLOT_ADDRESS_BITS 48

/* Hides a group from kernels, so that the library hears of its next row. */
#define SLOT_HIDDEN (UINT64CONST(1) << SLOT_ADDRESS_BITS)

typedef struct Groups
{
	Ahead ahead;
	HashTable table;
	uint64 seed;
	int64 nstates;
	int64 rows; /* that have been taken */

	/* The columns of a row for the library. */
	Datum *values;
	bool *nulls;
	uint32 *dear_hashes; /* the server's, of the keys that took a call or were toasted */

	/* A row is looked up in each of these sets, and "found" gets its states there, or NULL. */
	int first_set;
	int end_set;
	const uint64 *keys_of_sets; /* a bit for each key */
	AggStatePerGroup *found;
	uint16 set; /* the one that is being searched */
	uint64 keys_of_set;
} Groups;

/*
 * Finds the row's group, or makes it.  NULL if the row has been spilled, or has no use for one.
 * "vacancy" is the free slot at which a search has ended, if that met no likely group; or NULL.
 */
RUNTIME AggStatePerGroup specjit_group_missed(Groups *groups, uint32 hash, uint64 *vacancy);

/* The server has no use for these bytes of a minimal tuple. */
typedef struct GroupHeader
{
	uint32 length;
	uint32 hash;
	uint16 set;
} GroupHeader;

INLINE GroupHeader *
group_header(MinimalTuple tuple)
{
	return (GroupHeader *) tuple;
}

INLINE AggStatePerGroup
group_states(const Groups *groups, MinimalTuple tuple)
{
	return (AggStatePerGroup) tuple - groups->nstates;
}

INLINE uint64
slot_tag(uint32 hash)
{
	return (uint64) hash << (SLOT_ADDRESS_BITS + 1);
}

INLINE MinimalTuple
slot_group(uint64 slot)
{
	return (MinimalTuple) (slot & (SLOT_HIDDEN - 1));
}

INLINE void
groups_enter_set(Groups *groups, int set)
{
	groups->set = (uint16) set;
	groups->keys_of_set = groups->keys_of_sets[set];
}

/* A row's hash is made from the sum of its keys' own, so each key has another seed. */
INLINE uint64
key_seed(const Groups *groups, int number)
{
	return groups->seed + number * HASH_MULTIPLIER;
}

/* Only the bytes that the value has in a tuple count. */
INLINE uint64
key_word_hash(const Groups *groups, int number, Datum value, int length)
{
	return fold_product((value & PG_UINT64_MAX >> (64 - 8 * length)) ^ key_seed(groups, number),
						HASH_MULTIPLIER);
}

INLINE uint32
keys_hash(const Groups *groups, uint64 sum)
{
	return (sum + groups->set * HASH_MULTIPLIER) * (groups->seed | 1) >> 32;
}

/* Toasted values never match. */
INLINE bool
same_bits(Datum a, Datum b, int length, bool byval)
{
	Bytes left = {DatumGetPointer(a), length};
	Bytes right = {DatumGetPointer(b), length};

	if (byval && length > 0)
		return (a ^ b) << (64 - 8 * length) == 0;
	if (length < 0 && unlikely(!bytes_in_place(a, &left) || !bytes_in_place(b, &right)))
		return false;
	return bytes_equal(left, right);
}

/* A place among a group's columns. */
typedef struct KeyCursor
{
	HeapTupleHeader tuple;
	uint64 offset;
} KeyCursor;

/* Columns are read in order.  False for a NULL. */
INLINE bool
next_key(KeyCursor *cursor, int number, int length, int align, bool byval, Datum *value)
{
	const char *data = tuple_data(cursor->tuple);
	uint64 start = 0;

	if (unlikely(cursor->tuple->t_infomask & HEAP_HASNULL) &&
		att_isnull(number, cursor->tuple->t_bits))
		return false;
	if (number > 0)
		start = attribute_start(data, cursor->offset, length, align);
	cursor->offset = attribute_end(data, start, length);
	*value = attribute_fetch(data + start, length, byval);
	return true;
}

#endif

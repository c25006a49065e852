/*
 * The constants of an IN list.  A short list is searched from end to end, and is padded with
 * repeats to the size that the kernel was compiled for.  A long one is an open-addressed table, at
 * most half full.  Until searching its array has cost as much as building that would, it has none.
 */
#ifndef SPECJIT_LIST_H
#define SPECJIT_LIST_H

#include "ir_templates/types.h"
#include "ir_templates/values/bytes.h"

#define LIST_HASHED 0

/* Hashing a longer string would cost more than the server's comparisons of lengths. */
#define LONGEST_HASHED 128

typedef struct InList
{
	void *items; /* int64s, Bytes or numerics; NULL until it has been built */
	int shift;	 /* from a hash to a position */
	uint64 mask; /* to wrap a position round */
	int64 empty; /* marks a free position among integers; not a member */
	bool has_null;

	/* The strings that are not in the table, by length and then by their bytes. */
	Bytes *long_items;
	int long_count;

	/* What it is built from. */
	Datum array; /* not empty */
	int size;
	const SqlType *type; /* of its elements */
	MemoryContext memory;
	int searches;	   /* of the whole array, or their equivalent, that come before the table */
	int64 comparisons; /* that have been made in the array */
	struct Elements *elements; /* of the array, once it has been read */
} InList;

extern void list_build(InList *list);

/* For a list that has no table yet.  An integer, or a float's key, is given in 64 bits. */
RUNTIME bool specjit_list_search(InList *list, Datum value);

/* For a string that is toasted, or too long to hash.  It is detoasted only if it must be. */
RUNTIME bool specjit_list_has_long(const InList *list, Datum value);

RUNTIME bool specjit_list_has_numeric(const InList *list, Datum value);

/* The position that holds the value, or the free one where it belongs. */
INLINE uint64
int_list_position(const InList *list, int64 value)
{
	const int64 *items = list->items;
	uint64 at = hash_mix(hash_mix(0, value), 0) >> list->shift;

	while (items[at] != value && items[at] != list->empty)
		at = (at + 1) & list->mask;
	return at;
}

/* A free position has no data. */
INLINE uint64
bytes_list_position(const InList *list, Bytes value)
{
	const Bytes *items = list->items;
	uint64 at = hash_mix(bytes_hash(0, value), 0) >> list->shift;

	while (items[at].data != NULL && !bytes_equal(items[at], value))
		at = (at + 1) & list->mask;
	return at;
}

INLINE bool
bytes_list_has(const InList *list, Bytes value, int size)
{
	const Bytes *items = list->items;

	if (size == LIST_HASHED)
		return items[bytes_list_position(list, value)].data != NULL;
	for (int i = 0; i < size; i++)
	{
		if (bytes_equal(items[i], value))
			return true;
	}
	return false;
}

#endif

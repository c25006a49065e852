/*
 * The constants of an IN list.  A short list is searched from end to end, and is padded with
 * repeats to the size that the kernel was compiled for.  A long one is a hash table, at
 * most half full.  Until searching its array has cost as much as building that would, it has none.
 */
#ifndef SPECJIT_LIST_H
#define SPECJIT_LIST_H

#include "ir_templates/frame.h"
#include "ir_templates/types.h"
#include "table.h"

#define LIST_HASHED 0

/* Hashing a longer string would cost more than the server's comparisons of lengths. */
#define LONGEST_HASHED 128

typedef struct InList
{
	/*
	 * Of int64s, Bytes or numerics.  It has no entries until it is built.  A short list's are bare.
	 */
	HashTable table;
	uint64 seed;
	bool has_zero; /* which a table of integers cannot hold */
	bool has_null;

	/* The strings that are not in the table, by length and then by their bytes. */
	Bytes *long_items;
	int long_count;

	/* What it is built from. */
	Datum array;		   /* not empty */
	SubPlanState *subplan; /* instead of that: a hashed one, of one column */
	int size;
	const SqlType *type; /* of its elements */
	MemoryContext memory;
	int searches;	   /* of the whole array, or their equivalent, that come before the table */
	int64 comparisons; /* that have been made in the array */
	struct Elements *elements; /* of the array, once it has been read */
} InList;

/* Those that are not NULL. */
typedef struct Members
{
	Datum *values;
	int count;
} Members;

extern void list_build(InList *list);
extern void list_build_from(InList *list, const Members *members);

/* For a list that has no table yet.  An integer, or a float's key, is given in 64 bits. */
RUNTIME bool specjit_list_search(InList *list, Datum value);

/* For a string that is toasted, or too long to hash.  It is detoasted only if it must be. */
RUNTIME bool specjit_list_has_long(const InList *list, Datum value);

RUNTIME bool specjit_list_has_numeric(const InList *list, Datum value);

/* The entry that holds the value, or the free one where it belongs, which has no data. */
INLINE Bytes *
bytes_list_entry(const InList *list, Bytes value)
{
	Bytes *entry;

	hash_table_probe(entry, &list->table, sizeof(Bytes), seeded_bytes_hash(list->seed, value))
	{
		if (bytes_equal(*entry, value))
			break;
	}
	return entry;
}

INLINE bool
bytes_list_has(const InList *list, Bytes value, int size)
{
	const Bytes *items = list->table.entries;

	if (size == LIST_HASHED)
		return bytes_list_entry(list, value)->data != NULL;
	for (int i = 0; i < size; i++)
	{
		if (bytes_equal(items[i], value))
			return true;
	}
	return false;
}

#endif

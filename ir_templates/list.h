/*
 * The constants of an IN list, arranged when they are bound.  A short list is searched from end to
 * end, and is padded with repeats to the size that the kernel was compiled for.  A long one is an
 * open-addressed table, at most a quarter full.
 */
#ifndef SPECJIT_LIST_H
#define SPECJIT_LIST_H

#include "bytes.h"

#define LIST_HASHED 0

typedef struct IntList
{
	int shift;	 /* from a hash to a position */
	uint64 mask; /* to wrap a position round */
	int64 empty; /* marks a free position; not a member */
	int64 items[FLEXIBLE_ARRAY_MEMBER];
} IntList;

typedef struct BytesList
{
	int shift;
	uint64 mask;
	Bytes items[FLEXIBLE_ARRAY_MEMBER]; /* no data: a free position */
} BytesList;

/* Numerics are kept in order instead. */
typedef struct PackedList
{
	int count;
	Datum items[FLEXIBLE_ARRAY_MEMBER];
} PackedList;

/* The position that holds the value, or the free one where it belongs. */
INLINE uint64
int_list_position(const IntList *list, int64 value)
{
	uint64 at = hash_mix(hash_mix(0, value), 0) >> list->shift;

	while (list->items[at] != value && list->items[at] != list->empty)
		at = (at + 1) & list->mask;
	return at;
}

INLINE uint64
bytes_list_position(const BytesList *list, Bytes value)
{
	uint64 at = hash_mix(bytes_hash(0, value), 0) >> list->shift;

	while (list->items[at].data != NULL && !bytes_equal(list->items[at], value))
		at = (at + 1) & list->mask;
	return at;
}

#endif

/*
 * Finding a row's group in the server's own table, by the server's own hash.
 *
 * A kernel compares keys by their bits, which is always safe.  If they differ, as 1.0 and 1.00 do,
 * or there is no such group, or the look-up could make the table grow, then the library makes the
 * server's own look-up.  So the table is at all times as it would have been without us.
 */
#ifndef SPECJIT_LOOKUP_H
#define SPECJIT_LOOKUP_H

#include "ahead.h"
#include "hints.h"
#include "ir_templates/server/grouping.h"

typedef struct Lookup
{
	Ahead ahead;
	AggState *agg;
	TupleHashTable table;
	TupleTableSlot *columns; /* of a group that may have to be made */

	/* The table's; or one free entry, while it is due to grow. */
	TupleHashEntry entries;
	uint32 mask;
	Hints hints;
} Lookup;

/* Call whenever the server may have changed the table. */
extern void lookup_refresh(Lookup *lookup);

/* NULL if the row must go to the node. */
RUNTIME TupleHashEntry specjit_find_group(Lookup *lookup, uint32 hash);

extern void lookup_prefetch(const Ahead *ahead, uint32 *hashes, int count);

#endif

/*
 * A B-tree search: find where a forward scan starts, and collect what it wants from that leaf.
 *
 * A scan has two bounds, each a list of keys on the index's leading columns.  It takes the tuples
 * from the first at or after its start, up to the last at or before its end.  An equality has the
 * same keys in both.
 */
#ifndef SPECJIT_BTREE_H
#define SPECJIT_BTREE_H

#include "ir_templates/frame.h"

#include "access/nbtree.h"

#include "ir_templates/values/order.h"

/* The library fills in the value for each probe, in whichever forms the order uses. */
typedef struct SearchKey
{
	Datum datum; /* never NULL, never toasted */
	int64 number;
	bool has_number; /* a numeric's leading key */
	double real;
	Bytes bytes;

	KeyOrder order;
	Oid type;
	Oid collation;
	FmgrInfo comparator;
} SearchKey;

typedef struct Search
{
	IndexScanDesc scan;
	Buffer buffer; /* pinned and share-locked while the kernel runs, and when it returns */
	int nkeys;
	SearchKey keys[FLEXIBLE_ARRAY_MEMBER]; /* one for each of the node's scan keys */
} Search;

/* Releases the search's page, and locks another. */
RUNTIME Page specjit_btree_move(Search *search, BlockNumber block);

/* Calls the operator family's comparison of an indexed value with a key. */
RUNTIME int specjit_btree_call(SearchKey *key, Datum value);

/* Adds a leaf tuple's heap pointers to the scan's position. */
RUNTIME void specjit_btree_save(BTScanOpaque state, IndexTuple tuple, OffsetNumber offset);

#endif

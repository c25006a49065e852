/*
 * A B-tree search: find the leaf on which a scan starts, and which of its tuples the scan wants.
 *
 * A scan has two bounds, each a list of keys on the index's leading columns.  It takes the tuples
 * from the first at or after its start, up to the last at or before its end.  An equality has the
 * same keys in both.  A forward scan descends by its start, and a backward one by its end.
 */
#ifndef SPECJIT_BTREE_H
#define SPECJIT_BTREE_H

#include "ir_templates/frame.h"
#include "ir_templates/types.h"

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
} SearchKey;

typedef struct KeyColumn
{
	KeyOrder order;
	const SqlType *type; /* of the key */
	Oid collation;
	FmgrInfo comparator;
} KeyColumn;

/*
 * One page of a search that is only guessed at, ahead of time.  The page is neither pinned nor
 * locked, so it may hold anything, and the result is no more than a hint.
 */
typedef struct Guess
{
	const SearchKey *keys;
	const char *page;
	uint32 first; /* of the tuples still in question; on return, the result */
	uint32 count;
} Guess;

/* A guess reads less than this far from the start of its page, whatever it finds there. */
#define GUESS_REACH (4 * BLCKSZ)
#define LONGEST_GUESSED_KEY BLCKSZ

typedef struct Search
{
	IndexScanDesc scan;
	Buffer buffer;		   /* pinned and share-locked while the kernel runs, and when it returns */
	bool from_hint;		   /* it is not the root, but what may be the leaf */
	uint32 hinted_place;   /* of the bound on that, or 0 */
	const SearchKey *keys; /* one for each of the node's scan keys */

	Guess *guesses; /* if there are any, the kernel makes these instead */
	int nguesses;

	bool backward;
	int nkeys;
	KeyColumn columns[FLEXIBLE_ARRAY_MEMBER];
} Search;

/* Releases the search's page, and locks another. */
RUNTIME Page specjit_btree_move(Search *search, BlockNumber block);

/* Calls the operator family's comparison of an indexed value with a key. */
RUNTIME int specjit_btree_call(Search *search, int number, Datum value);

/* Makes the leaf's tuples from "first" up to "end" the items of the scan's position. */
RUNTIME void specjit_btree_save(IndexScanDesc scan, Page page, uint32 first, uint32 end,
								bool backward);

INLINE const IndexTupleData *
guessed_tuple(const char *page, uint32 offset)
{
	return (const IndexTupleData *) (page +
									 (((const PageHeaderData *) page)->pd_linp[offset - 1].lp_off &
									  (BLCKSZ - MAXIMUM_ALIGNOF)));
}

#endif

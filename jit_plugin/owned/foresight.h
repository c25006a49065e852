/*
 * Searches that are still to come.  Where a scan's keys are columns of another scan's rows, as in a
 * nested loop or a correlated subquery, the rows that follow on that scan's page have the next
 * keys.  Their descents are guessed at together, so that their cache misses overlap.  No page is
 * pinned or locked for that, nothing can raise an error, and all that comes of it is a hint.
 */
#ifndef SPECJIT_FORESIGHT_H
#define SPECJIT_FORESIGHT_H

#include "ir_templates/operators/btree.h"
#include "jit_plugin/sites/site.h"

typedef struct Foresight Foresight;

typedef struct LeafHint
{
	BlockNumber leaf;
	OffsetNumber place;
} LeafHint;

#define NO_HINT ((LeafHint) {InvalidBlockNumber, InvalidOffsetNumber})

/* NULL if the keys cannot be foreseen.  "keys" will hold those of the search that is under way. */
extern Foresight *foresight_create(Site *search, const SearchKey *keys, List *setters);

/* Where the search under way probably leads, or NO_HINT. */
extern LeafHint foresee_leaf(Foresight *self, const BTMetaPageData *meta);

#endif

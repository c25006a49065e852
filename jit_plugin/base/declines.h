/*
 * The commonest reasons for which sites were declined, behind specjit.declines.  The table is small
 * and of a fixed size.  When it is full, a new reason takes the place of the one with the fewest
 * rows.
 */
#ifndef SPECJIT_DECLINES_H
#define SPECJIT_DECLINES_H

#include "postgres.h"

#include "storage/spin.h"

/* These hold nothing back: there is nothing to gain, or another kernel gains it.  They are not
 * kept. */
#define IS_TRIVIAL "the expression is trivial"
#define ONLY_COPIES "the projection only copies values"
#define ALREADY_TUPLES "the rows are already tuples"
#define SORTS_VALUES "the server's sort holds values, not tuples"
#define HAS_NO_KEYS "the scan has no keys"
#define BITMAP_SEARCHES "a bitmap scan always makes its own search"
#define NEEDS_BATCHES "a join has several batches, which takes another kernel"

#define MOST_DECLINES 128

typedef struct Decline
{
	char site[24];
	char reason[200];
	int64 times;
	double rows;
} Decline;

typedef struct Declines
{
	slock_t lock;
	int count;
	uint64 hashes[MOST_DECLINES];
	Decline entries[MOST_DECLINES];
} Declines;

extern bool decline_is_harmless(const char *reason);
extern void declines_add(Declines *declines, const char *site, const char *reason, double rows);
extern Declines *declines_copy(Declines *declines);
extern void declines_clear(Declines *declines);

#endif

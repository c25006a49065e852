/*
 * Partitions of entries that a table has no room for, to be taken up one at a time afterwards.
 *
 * A partition is a series of pages, each of whole entries, in the order that they came.  Pages stay
 * in memory up to a limit, and past it for as long as the server would not have used the disk
 * either.  The others go to one temporary file, whose blocks are used again once they are read.
 *
 * The user keeps a lower bound of what the server would be holding.  Until that passes the server's
 * limit nothing goes to disk, even if we must then pass the limit ourselves.  So a query that needs
 * no temporary file with jit off needs none with it on.
 */
#ifndef SPECJIT_SPILL_H
#define SPECJIT_SPILL_H

#include "ir_templates/values/bytes.h"

#include "access/htup_details.h"
#include "common/hashfn.h"
#include "storage/fd.h"

typedef struct SpillPage SpillPage;

typedef struct Partition
{
	char *cursor; /* in the last page */
	char *end;
	int64 entries;
	int depth;	  /* how many times its entries have been partitioned */
	List *blocks; /* of the file, which come before the pages */
	SpillPage *first;
	SpillPage *last;
} Partition;

typedef struct Spill
{
	size_t limit;	/* for pages in memory */
	size_t buffers; /* for those that are being filled */

	/* The disk is not used until the first is past the second.  The user adds to it. */
	double servers_bytes;
	double servers_limit;
	size_t servers_row_bytes;	/* that it would hold for each row, at least */
	bool servers_counts_values; /* besides */

	Partition *open; /* a power of two of them; NULL while none are being filled */
	uint32 mask;
	uint32 salt;
	List *waiting;

	/* Private, but for reading. */
	EState *estate;
	MemoryContext memory;
	ExprContext *closer;
	size_t block_size;
	size_t held;
	File file;
	int nblocks;
	List *free_blocks;
	Partition *oversized; /* whose last page is of several blocks */
} Spill;

typedef struct SpillReader
{
	Partition *partition;
	bool keeps; /* so that it can be read again */
	int block;
	SpillPage *next;
	SpillPage *done; /* to be freed */
} SpillReader;

extern void spill_init(Spill *spill, EState *estate, size_t limit, size_t buffers);

/* Frees every partition, and the file. */
extern void spill_reset(Spill *spill);

/* Starts as many partitions as are wanted and affordable, for the entries of that one, or NULL. */
extern void spill_open(Spill *spill, double wanted, const Partition *parent);

/* Adds those that have entries to the waiting ones, and returns how many. */
extern int spill_close(Spill *spill);

/* NULL after the last.  The deepest come first, so that few are waiting at any time. */
extern Partition *spill_next(Spill *spill);

extern SpillReader spill_reader(Partition *partition, bool keeps);

/* The next page, which is good until the one after it is asked for.  False at the end. */
extern bool spill_read(Spill *spill, SpillReader *reader, Bytes *entries);

extern void spill_turn_page(Spill *spill, Partition *partition, size_t size);

/* Counts rows as the server would have, whose values have so many bytes in all. */
INLINE void
spill_charge(Spill *spill, int64 rows, size_t bytes)
{
	spill->servers_bytes +=
		(double) (rows * spill->servers_row_bytes + (spill->servers_counts_values ? bytes : 0));
}

/* The first of the entries, which are minimal tuples. */
INLINE MinimalTuple
take_tuple(Bytes *entries)
{
	MinimalTuple tuple = (MinimalTuple) entries->data;

	entries->data += MAXALIGN(tuple->t_len);
	entries->length -= MAXALIGN(tuple->t_len);
	return tuple;
}

/* Room for an entry, which is aligned if all sizes are. */
INLINE void *
partition_reserve(Spill *spill, Partition *partition, size_t size)
{
	if (unlikely(size > (size_t) (partition->end - partition->cursor)))
		spill_turn_page(spill, partition, size);
	partition->entries++;
	partition->cursor += size;
	return partition->cursor - size;
}

/* Each depth divides by other bits, and none by those that place an entry in a table. */
INLINE Partition *
partition_of(const Spill *spill, uint32 hash)
{
	return &spill->open[murmurhash32(hash + spill->salt) & spill->mask];
}

INLINE void *
spill_reserve(Spill *spill, uint32 hash, size_t size)
{
	return partition_reserve(spill, partition_of(spill, hash), size);
}

#endif

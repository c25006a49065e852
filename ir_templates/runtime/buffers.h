/* Remembering which buffer held a page: to pin it without the shared table, and to prefetch it. */
#ifndef SPECJIT_BUFFERS_H
#define SPECJIT_BUFFERS_H

#include "postgres.h"

#include "access/nbtree.h"
#include "storage/bufmgr.h"
#include "utils/rel.h"

/* ReadBuffer, with the same effect on statistics and on which pages are evicted. */
extern Buffer read_remembered_buffer(Relation relation, BlockNumber block);

/*
 * Only if that is cheap, or else InvalidBuffer.  It counts a hit in EXPLAIN, but not the table's.
 */
extern Buffer pin_remembered_buffer(Relation relation, BlockNumber block);

/*
 * Finds where each block of a relation in shared buffers was a moment ago, or NULL, and starts to
 * fetch both its ends.  So many bytes can be read from there on, though they may be anything.
 */
extern void guess_pages(Relation relation, const BlockNumber *blocks, const char **pages, int count,
						size_t reach);

/* Where the page probably is, for prefetching only; or NULL. */
extern const char *guess_page(Relation relation, BlockNumber block);

/* Enough to overlap their cache misses, and few enough not to matter if a LIMIT wants only one. */
#define PREFETCHED_ROWS 32

/* Starts to fetch the first of these heap rows, whose positions are "stride" bytes apart. */
extern void prefetch_rows(Relation relation, const ItemPointerData *rows, ssize_t stride,
						  int count);

/*
 * Starts to fetch the line pointers of the block after this one, if it is in a buffer close behind,
 * as it is when a table was read or written in order.  Returns that page, or else this one.
 */
extern const char *prefetch_next_page(Buffer buffer, BlockNumber block, int items);

#endif

/*
 * The sorted runs of a sort that has outgrown its memory, and merging them.  They are on the
 * server's tapes, where a row takes no more than in its own, but each run ends a block.  Ties come
 * out in any order.
 */
#ifndef SPECJIT_SORT_RUNS_H
#define SPECJIT_SORT_RUNS_H

#include "keys.h"

typedef struct Runs Runs;

/* In the current memory context.  The reading of runs takes about that many bytes. */
extern Runs *runs_create(const Ordering *ordering, size_t limit);

/* Overwrites the tuples' headers. */
extern void runs_add(Runs *runs, const Entry *entries, size_t count);

/* No run can be added after the first call.  A tuple lasts until the next. */
extern bool runs_next(Runs *runs, Datum *row);

extern int64 runs_disk_bytes(const Runs *runs);

/* Closes the file, and frees nothing. */
extern void runs_close(Runs *runs);

#endif

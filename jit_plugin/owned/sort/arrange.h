/* Sorting the rows that are in memory. */
#ifndef SPECJIT_SORT_ARRANGE_H
#define SPECJIT_SORT_ARRANGE_H

#include "radix.h"

/*
 * The entries must have the words of the first key, and may be left with others.  Rows that tie
 * come out in any order.
 */
extern void arrange(const Ordering *ordering, Entry *entries, size_t count, const Scratch *scratch);

/* The same, with ties as the server's quicksort leaves them.  A tuple's note must be its place. */
extern void arrange_as_server(const Ordering *ordering, Entry *entries, size_t count,
							  const Scratch *scratch);

#endif

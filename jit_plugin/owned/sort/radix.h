/* Sorting entries by their words alone.  Those with equal words come out in any order. */
#ifndef SPECJIT_SORT_RADIX_H
#define SPECJIT_SORT_RADIX_H

#include "keys.h"

/* Ranges that fit here are distributed by copying, which is faster than in place. */
typedef struct Scratch
{
	Entry *entries;
	size_t room;
} Scratch;

/* So few are sorted by insertion, with no scratch. */
#define FEW_ENTRIES 24

extern void radix_sort(Entry *entries, size_t count, const Scratch *scratch);

static inline void
insertion_sort(Entry *entries, size_t count)
{
	for (size_t i = 1; i < count; i++)
	{
		Entry entry = entries[i];
		size_t at = i;

		for (; at > 0 && entries[at - 1].word > entry.word; at--)
			entries[at] = entries[at - 1];
		entries[at] = entry;
	}
}

#endif

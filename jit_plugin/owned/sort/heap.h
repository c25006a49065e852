/*
 * The first rows of a bounded sort, as a binary heap whose root is the last of them.  Rows move in
 * it just as they do in the server's, so the same ones of those that tie are kept, in the same
 * order.
 */
#ifndef SPECJIT_SORT_HEAP_H
#define SPECJIT_SORT_HEAP_H

#include "keys.h"

#include "miscadmin.h"

/* Takes in the entry that follows the first "count". */
static inline void
heap_grow(const Ordering *ordering, Entry *heap, size_t count)
{
	Entry entry = heap[count];
	size_t hole = count;

	for (; hole > 0 && compare_entries(ordering, &entry, &heap[(hole - 1) / 2]) > 0;
		 hole = (hole - 1) / 2)
		heap[hole] = heap[(hole - 1) / 2];
	heap[hole] = entry;
}

static inline void
heap_replace_root(const Ordering *ordering, Entry *heap, size_t count, Entry entry)
{
	size_t hole = 0;

	for (size_t child = 1; child < count; child = 2 * hole + 1)
	{
		child += child + 1 < count && compare_entries(ordering, &heap[child], &heap[child + 1]) < 0;
		if (compare_entries(ordering, &entry, &heap[child]) >= 0)
			break;
		heap[hole] = heap[child];
		hole = child;
	}
	heap[hole] = entry;
}

static inline void
heap_sort(const Ordering *ordering, Entry *heap, size_t count)
{
	while (count > 1)
	{
		Entry last = heap[0];

		CHECK_FOR_INTERRUPTS();
		count--;
		heap_replace_root(ordering, heap, count, heap[count]);
		heap[count] = last;
	}
}

#endif

/*
 * Dividing one work_mem between a sort and the sets that stand in front of it.
 *
 * Sets may always take a small extra.  Whatever they take beyond that is taken from the sort.  A
 * sort's limit is fixed when it begins, so it is then begun again with a lower one, and what it
 * held is moved over.  There must be room for both copies, so sets cannot grow once it holds much.
 */
#ifndef SPECJIT_SORT_SHARE_H
#define SPECJIT_SORT_SHARE_H

#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#define LEAST_WORK_MEM 64 /* kB */

/* The least that a sort takes for each row, and more for one that is not a single value. */
#define SORT_ENTRY_BYTES 24
#define SORT_TUPLE_BYTES 32

static inline size_t
work_mem_bytes(void)
{
	return (size_t) work_mem * 1024;
}

/* Positions within a set have 32 bits, and its parts are ordinary allocations. */
#define MOST_SET_BYTES (MaxAllocSize / 2)

static inline size_t
sets_extra(void)
{
	return Min(Max(work_mem_bytes() / 8, (size_t) LEAST_WORK_MEM * 1024), MOST_SET_BYTES);
}

/* The most that sets may take beside a sort that holds so much.  It is left a quarter at least. */
static inline size_t
sets_greatest_share(size_t sorted)
{
	size_t kept = Min(Max(2 * sorted, work_mem_bytes() / 4), work_mem_bytes());

	return Min(sets_extra() + work_mem_bytes() - kept, MOST_SET_BYTES);
}

/* The limit, in kB, of a sort beside sets that take so much. */
static inline int
sort_share(size_t sets)
{
	return (int) Max(work_mem - (int64) (sets - Min(sets, sets_extra())) / 1024, LEAST_WORK_MEM);
}

#endif

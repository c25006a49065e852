/* Differences between the supported servers' sorts, whose fields are public from 16 on. */
#ifndef SPECJIT_SERVER_SORTING_H
#define SPECJIT_SERVER_SORTING_H

#include "executor.h"

#include "utils/sortsupport.h"
#include "utils/tuplesort.h"

/* A value that is passed by reference is a copy, in the current memory context. */
static inline bool
sort_next_value(Tuplesortstate *sort, Datum *value, bool *isnull)
{
#if PG_VERSION_NUM >= 160000
	return tuplesort_getdatum(sort, true, true, value, isnull, NULL);
#else
	return tuplesort_getdatum(sort, true, value, isnull, NULL);
#endif
}

/* From 17, a sort of lone values does not count the bytes that they point to against work_mem. */
#define DATUM_SORT_COUNTS_BYTES (PG_VERSION_NUM < 170000)

#define SORT_COMPARISON_IS_PUBLIC (PG_VERSION_NUM >= 160000)

/* From 17, the sorts that have compared the first keys themselves call a second function. */
#if PG_VERSION_NUM >= 170000
#define SET_SORT_TIEBREAK(sort, function) ((sort)->comparetup_tiebreak = (function))
#else
#define SET_SORT_TIEBREAK(sort, function) ((void) 0)
#endif

/*
 * Defines "SortSupport install(SortState *)", which returns the keys of the node's sort.  From then
 * on, that calls "break_tie(descriptor, a, b)" for two minimal tuples whose leading words are
 * equal.
 */
#if SORT_COMPARISON_IS_PUBLIC
#define DEFINE_SORT_COMPARISON(install, break_tie) \
	static int install##_on_tie(const SortTuple *a, const SortTuple *b, Tuplesortstate *state) \
	{ \
		return break_tie(TuplesortstateGetPublic(state)->arg, a->tuple, b->tuple); \
	} \
	static int install##_always(const SortTuple *a, const SortTuple *b, Tuplesortstate *state) \
	{ \
		int order = ApplySortComparator(a->datum1, a->isnull1, b->datum1, b->isnull1, \
										TuplesortstateGetPublic(state)->sortKeys); \
		return order != 0 ? order : install##_on_tie(a, b, state); \
	} \
	static SortSupport install(SortState *node) \
	{ \
		TuplesortPublic *sort = TuplesortstateGetPublic(node->tuplesortstate); \
		sort->comparetup = install##_always; \
		SET_SORT_TIEBREAK(sort, install##_on_tie); \
		return sort->sortKeys; \
	}
#else
#define DEFINE_SORT_COMPARISON(install, break_tie) \
	static SortSupport install(SortState *node) \
	{ \
		(void) (break_tie); \
		return NULL; \
	}
#endif

#endif

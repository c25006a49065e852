/* Differences between the supported servers' sorts, whose fields are public from 16 on. */
#ifndef SPECJIT_SERVER_SORTING_H
#define SPECJIT_SERVER_SORTING_H

#include "executor.h"

#include "port/pg_bitutils.h"
#include "utils/memutils.h"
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

/* What the server's array has for each row, and how many it starts with. */
#define SORT_ENTRY_BYTES 24
#define SORT_FIRST_ENTRIES 1024

/* The least that the setting allows, in kB. */
#define LEAST_WORK_MEM 64

/* The largest header that a piece of memory has in any version, with assertions. */
#define MOST_CHUNK_HEADER 32

/* No less than a sort counts for a tuple.  From 17, only a bounded one frees them one at a time. */
static inline size_t
sort_counts_at_most(size_t length, bool bounded)
{
	if (PG_VERSION_NUM >= 170000 && !bounded)
		return MAXALIGN(length);
	return pg_nextpower2_64(length) + MOST_CHUNK_HEADER;
}

/*
 * From 17, a sort that is reset remembers what it has counted for tuples, and takes all that to be
 * free once it writes a run.  So its runs, and with them its ties, depend on its earlier batches.
 */
#define SORT_REMEMBERS_BATCHES (PG_VERSION_NUM >= 170000)

/* Exactly what it counts for a tuple, in those versions. */
static inline size_t
sort_counts(size_t length, bool bounded)
{
#ifdef MEMORY_CONTEXT_CHECKING
	const size_t header = 16;
	const size_t sentinel = 1;
#else
	const size_t header = 8;
	const size_t sentinel = 0;
#endif

	if (!bounded)
		return MAXALIGN(length);
	return header + (length > ALLOCSET_SEPARATE_THRESHOLD ? MAXALIGN(length + sentinel)
														  : pg_nextpower2_64(length));
}

/* Adds a row that takes those bytes and must never be compared, in those versions. */
static inline void
sort_add_blank(Tuplesortstate *sort, size_t bytes)
{
#if SORT_REMEMBERS_BATCHES
	tuplesort_puttuple_common(sort, &(SortTuple) {.isnull1 = true}, false, bytes);
#endif
}

/* It lasts until the sort is reset or ended, and is not counted.  NULL on 15. */
static inline MemoryContext
sort_memory(Tuplesortstate *sort)
{
#if PG_VERSION_NUM >= 160000
	return TuplesortstateGetPublic(sort)->sortcontext;
#else
	return NULL;
#endif
}

#define SORT_TAKES_WORDS (PG_VERSION_NUM >= 160000)

/*
 * From 19, a sort of at least so many rows is a radix sort if its first key, or that key's
 * abbreviation, is compared as an integer.  Its ties then depend on the bytes of that integer, and
 * not only on what comparisons say.
 */
#define SORT_HAS_RADIX (PG_VERSION_NUM >= 190000)
#define SORT_LEAST_RADIX_ROWS 40

/* Compares words.  The server knows its own function for that, and from 19 would sort by radix. */
#if SORT_HAS_RADIX
static inline int
compare_sort_words(Datum a, Datum b, SortSupport key)
{
	return (a > b) - (a < b);
}

static inline int
apply_sort_words(Datum a, bool a_is_null, Datum b, bool b_is_null, SortSupport key)
{
	if (unlikely(a_is_null || b_is_null))
		return ApplySortComparator(a, a_is_null, b, b_is_null, key);
	return key->ssup_reverse ? compare_sort_words(b, a, key) : compare_sort_words(a, b, key);
}
#else
#define compare_sort_words ssup_datum_unsigned_cmp
#define apply_sort_words ApplyUnsignedSortComparator
#endif

/* From 17, the sorts that have compared the first keys themselves call a second function. */
#if PG_VERSION_NUM >= 170000
#define SET_SORT_TIEBREAK(sort, function) ((sort)->comparetup_tiebreak = (function))
#else
#define SET_SORT_TIEBREAK(sort, function) ((void) 0)
#endif

/*
 * Defines "void install(Tuplesortstate *, void *extra, bool words_decide)", for a sort of tuples
 * that has no rows yet.  Its first key is then abbreviated by "word_of(extra, value, NULL)", and
 * by the same with the tuple as it merges, and rows with the same word, or NULLs, go to
 * "break_tie(extra, word, isnull, a, b)".  A bounded sort reverses its keys as it runs, which
 * "descends(extra)" serves to tell.  On 15 the sort's fields are private, and nothing is done.
 */
#if PG_VERSION_NUM >= 160000
#define DEFINE_SORT_COMPARISON(install, word_of, break_tie, descends) \
	static void (*install##_servers_read)(Tuplesortstate *, SortTuple *, LogicalTape *, unsigned); \
	static Datum install##_abbreviate(Datum value, SortSupport key) \
	{ \
		return word_of(key->ssup_extra, value, NULL); \
	} \
	static bool install##_never(int count, SortSupport key) \
	{ \
		return false; \
	} \
	static int install##_on_tie(const SortTuple *a, const SortTuple *b, Tuplesortstate *state) \
	{ \
		SortSupport key = TuplesortstateGetPublic(state)->sortKeys; \
		int order = break_tie(key->ssup_extra, a->datum1, a->isnull1, a->tuple, b->tuple); \
		return key->ssup_reverse == descends(key->ssup_extra) ? order : -order; \
	} \
	static int install##_always(const SortTuple *a, const SortTuple *b, Tuplesortstate *state) \
	{ \
		int order = apply_sort_words(a->datum1, a->isnull1, b->datum1, b->isnull1, \
									 TuplesortstateGetPublic(state)->sortKeys); \
		return order != 0 ? order : install##_on_tie(a, b, state); \
	} \
	static void install##_read(Tuplesortstate *state, SortTuple *row, LogicalTape *tape, \
							   unsigned length) \
	{ \
		install##_servers_read(state, row, tape, length); \
		if (!row->isnull1) \
			row->datum1 = word_of(TuplesortstateGetPublic(state)->sortKeys->ssup_extra, \
								  row->datum1, row->tuple); \
	} \
	static bool install##_is_installed(Tuplesortstate *state) \
	{ \
		return TuplesortstateGetPublic(state)->readtup == install##_read; \
	} \
	static void install(Tuplesortstate *state, void *extra, bool words_decide) \
	{ \
		TuplesortPublic *sort = TuplesortstateGetPublic(state); \
		SortSupport key = sort->sortKeys; \
		key->ssup_extra = extra; \
		key->comparator = key->abbrev_full_comparator = compare_sort_words; \
		key->abbrev_converter = install##_abbreviate; \
		key->abbrev_abort = install##_never; \
		if (!install##_is_installed(state)) \
			install##_servers_read = sort->readtup; \
		sort->readtup = install##_read; \
		sort->onlyKey = words_decide ? key : NULL; \
		sort->comparetup = install##_always; \
		SET_SORT_TIEBREAK(sort, install##_on_tie); \
	}
#else
#define DEFINE_SORT_COMPARISON(install, word_of, break_tie, descends) \
	static bool install##_is_installed(Tuplesortstate *state) \
	{ \
		return false; \
	} \
	static void install(Tuplesortstate *state, void *extra, bool words_decide) \
	{ \
		(void) (word_of); \
		(void) (break_tie); \
		(void) (descends); \
	}
#endif

#endif

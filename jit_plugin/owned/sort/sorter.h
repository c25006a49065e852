/*
 * A sort that stands in for one of the server's, and gives the same rows in the same order.
 *
 * It sorts in memory, keeps a heap of the first rows, or merges runs.  Where ties can be seen,
 * their order depends on which of those the server would have done, and on how it would have cut
 * its runs. So once it is not sure that the server would have kept all in memory, it gives its rows
 * to a sort of the server's, and from 16 on lends that its words and its comparison.
 */
#ifndef SPECJIT_SORT_SORTER_H
#define SPECJIT_SORT_SORTER_H

#include "ir_templates/operators/intake.h"
#include "ir_templates/server/sorting.h"
#include "packing.h"
#include "radix.h"
#include "runs.h"

#define NO_BOUND (-1)

typedef enum SorterStep
{
	SORTER_COLLECTS,
	SORTER_KEEPS_HEAP,
	SORTER_PASSES_ON /* to the server's sort */
} SorterStep;

/* What the server's sort would be holding. */
typedef struct ServersUse
{
	size_t least; /* for its tuples */
	size_t most;
	size_t sure_rows; /* that its array would have room for */
	size_t most_array;
	bool array_grows;
} ServersUse;

/* Our comparison, in a sort of the server's. */
typedef struct Loan
{
	const Ordering *ordering;
	Packing *packing;	 /* or NULL */
	MinimalTuple adding; /* of which the server shows only the first key */
} Loan;

/* So many rows show how to pack their keys. */
#define SAMPLED_ROWS 1024

typedef struct Sorter
{
	Intake intake;

	/* Set by its owner, before sorter_init. */
	Ordering ordering;
	bool ties_are_seen;
	bool of_values;	  /* the server would sort lone values, not tuples */
	size_t uncounted; /* bytes that the server's sort may hold beyond its limit */
	Tuplesortstate *(*begin_servers)(struct Sorter *sorter);

	/* And before sorter_begin: what the server's sort would have been made with. */
	bool may_be_bounded;
	size_t limit;

	SorterStep step;
	Tuplesortstate *servers;
	int64 bound;
	int64 rows; /* that it has been given */

	/* Private. */
	EState *estate;
	MemoryContext memory; /* for tuples and runs */
	ServersUse use;
	size_t most_rows; /* before they are passed on in any case */
	Loan *loan;		  /* or NULL */
	Entry *entries;
	size_t count;
	size_t room;
	size_t next;
	size_t nulls; /* of bare values, which have no entries */
	List *blocks; /* of tuples, in order */
	char *cursor;
	char *end;
	char *first_block; /* which is kept from one sort to the next */
	size_t held;
	Scratch scratch;
	Runs *runs;
	ExprContext *closer;
	Datum cutoff_value;
	TupleTableSlot *slot;
} Sorter;

extern void sorter_init(Sorter *sorter, EState *estate);

/* Forgets any earlier rows.  It passes them all on at the latest once it has "most_rows". */
extern void sorter_begin(Sorter *sorter, int64 bound, size_t most_rows);
extern void sorter_pass_on(Sorter *sorter);

/* Could only the server's sort leave the ties of many rows as they must be? */
static inline bool
sorter_ties_go_by_radix(const Sorter *sorter)
{
	return sorter->ties_are_seen && sorter->ordering.nkeys > 0 &&
		   sorter->ordering.keys->may_go_by_radix;
}

/* Always true.  It has this form in order to be an intake's. */
extern bool sorter_add(Intake *intake, MinimalTuple tuple);
extern void sorter_add_row(Sorter *sorter, TupleTableSlot *row);

/* These are for a sorter that has not passed its rows on.  The slot must be for minimal tuples. */
extern void sorter_finish(Sorter *sorter);
extern TupleTableSlot *sorter_next(Sorter *sorter, TupleTableSlot *slot);
extern TuplesortInstrumentation sorter_statistics(const Sorter *sorter);

/* loan.c.  For a sort of tuples that has none yet.  NULL if nothing is lent. */
extern Loan *lend_comparison(Tuplesortstate *servers, const Ordering *ordering, const Entry *sample,
							 size_t count);

/* servers.c.  False once the server's sort might have written a run, or might have made a heap
 * early. */
extern bool servers_use_add(ServersUse *use, size_t count, size_t limit);

/* A finished sort of the server's, with no rows, that EXPLAIN will show as having that method. */
extern Tuplesortstate *sort_for_explain(TuplesortMethod method);

#endif

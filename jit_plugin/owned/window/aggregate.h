/*
 * An aggregate over a window's frame.  Any that is built in can be run by the server's functions.
 * Some have a state of ours instead, and go over to those functions for what it cannot hold.
 */
#ifndef SPECJIT_WINDOW_AGGREGATE_H
#define SPECJIT_WINDOW_AGGREGATE_H

#include "internal.h"

#include "catalog/pg_aggregate.h"

typedef struct AggregateKind
{
	void (*reset)(WindowAggregate *self);

	/* These find the row's arguments in "call".  False if the frame must be aggregated afresh. */
	void (*add)(WindowAggregate *self, int64 position);
	bool (*remove)(WindowAggregate *self);

	/* In place of "remove", for a kind that need not see the rows that leave. */
	bool (*move_head)(WindowAggregate *self, int64 position);

	/* It must last until the state next changes, as what is in the current memory context will. */
	Datum (*result)(WindowAggregate *self, bool *isnull);
} AggregateKind;

typedef struct Candidate
{
	int64 position;
	Datum value;
} Candidate;

/* For min and max: the rows that have no better one after them, as a ring with the best first. */
typedef struct Extremes
{
	SortKey key;
	Oid ordering;
	bool is_numeric;
	bool is_prepared;
	bool has_overflowed; /* some were dropped for want of memory */
	Candidate *ring;
	uint64 mask;
	uint64 first;
	uint64 end;
	size_t bytes;
	int64 head;
	int64 last_two[2]; /* the positions of the last values */
} Extremes;

/* For sums, means and variances that are numerics. */
typedef struct Totals
{
	const Replacement *recipe;
	bool squares;
	int length; /* of the argument */
	Accumulator state;
	int64 at_scale; /* how many of its inputs have its scale */
} Totals;

struct WindowAggregate
{
	const AggregateKind *kind;
	const AggregateKind *own_kind; /* that it has whenever it starts afresh */
	Window *window;
	int number;
	Argument filter;
	Argument *arguments;
	int narguments;
	FunctionCallInfo call; /* whose first argument is for the state */
	bool restarts;
	MemoryContext memory; /* is reset with it */

	/* For the server's functions. */
	FmgrInfo transition;
	FmgrInfo inverse; /* with no OID if there is none, or it is not to be used; likewise "final" */
	FmgrInfo final;
	bool final_has_extras;
	NullableDatum initial;
	NullableDatum state;
	int16 state_length;
	bool state_byval;
	int64 count; /* of the rows that the transition function has had, or would have */

	union
	{
		Extremes extremes;
		Totals totals;
	};
};

/* calls.c */
extern const AggregateKind by_servers_functions;
extern void calls_prepare(WindowAggregate *self, const WindowFunc *function, HeapTuple row,
						  bool moves);

/* totals.c and extremes.c.  Each returns NULL unless the aggregate is one for it. */
extern const AggregateKind *totals_prepare(WindowAggregate *self, const WindowFunc *function,
										   const FormData_pg_aggregate *form);
extern const AggregateKind *extremes_prepare(WindowAggregate *self, const WindowFunc *function,
											 const FormData_pg_aggregate *form);

#endif

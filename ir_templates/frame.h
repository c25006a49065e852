/*
 * The contract between the library and a kernel.  A kernel is "int kernel(Frame *)".  It holds no
 * address and owns nothing, so an error may jump through it, and it allocates only in the current
 * memory context, which its caller sets to the per-tuple one.
 */
#ifndef SPECJIT_FRAME_H
#define SPECJIT_FRAME_H

#include "template.h"

#include "access/htup_details.h"
#include "executor/nodeAgg.h"
#include "nodes/execnodes.h"
#include "storage/itemid.h"
#include "utils/memutils.h"

#include "status.h"

/* A group whose aggregates' results are wanted. */
typedef struct Finished
{
	AggState *agg;
	ExprContext *memory; /* of its states */
	AggStatePerGroup states;
} Finished;

/* A column of a hash join's current inner row or a nested loop's outer one, or a group's result. */
typedef struct MatchedColumn
{
	const MinimalTuple *tuple;	 /* which is NULL for an outer row that has no match */
	TupleTableSlot *const *slot; /* if there is no tuple */
	TupleDesc descriptor;
	AttrNumber attno;
	const Finished *group; /* in place of either; then "attno" is the aggregate's, from 1 */
} MatchedColumn;

/*
 * Part of an expression that the interpreter can evaluate by itself.  In a pipeline it reads the
 * source's row as its scan row, and as its outer row whatever it needs of the joins' inner rows.
 */
typedef struct Subtree
{
	Expr *expr;
	ExprState *state;
	List *matched_columns;
	TupleTableSlot *matched;
	bool has_subplan;
	List *hashed_subplans; /* by twos: its own state, and the server's, whose table that uses */
} Subtree;

struct Frame;

/* A pinned heap page's visible tuples, or others that are laid out alike. */
typedef struct PageRows
{
	const char *page;
	const ItemIdData *items;
	const OffsetNumber *offsets; /* which of those, from 1 */
	int count;
	const char *next_page; /* a guess, for prefetching */
	size_t reach;		   /* about how many bytes of each tuple the kernel reads */
} PageRows;

typedef struct PageScan
{
	PageRows rows;
	int row; /* where to start; on return, where the kernel stopped */

	ScanState *node;
	double share_read; /* of the table's columns, up to the last that the kernel wants */

	/* The kernel leaves the scan's slot alone.  This fills it. */
	void (*present)(struct Frame *frame);
} PageScan;

/* For a kernel that finds each row's states itself, where the Agg node otherwise would. */
typedef struct Grouping
{
	AggStatePerGroup states; /* a plain aggregate's, if made */
	AggStatePerGroup *sets;	 /* the row's in each grouping set, where there are several */
	int nsets;
	int failed_set;	   /* at which a transition is to go on */
	bool out_of_order; /* the rows have not been sorted, whatever the plan says */
} Grouping;

typedef struct Frame
{
	const Datum *bindings;
	ExprContext *econtext;		 /* the input slots */
	TupleTableSlot *result;		 /* where a projection goes */
	AggState *agg;				 /* the node whose transitions the kernel runs */
	ExprContext *aggcontext;	 /* where their states live */
	Subtree **transition_inputs; /* for each that may need them, its filter and its arguments */
	Grouping grouping;
	PageScan page;
	struct Search *search;
	int64 *tallies;	   /* of rows that a pipeline has finished with, by how far they got */
	int64 taken;	   /* what its sink consumed of the row at which it last stopped */
	int64 handed_back; /* rows, and parts of rows, that went back to the server */
} Frame;

typedef int (*KernelFunction)(Frame *frame);

/* An expanded value is a child context, and making one does not mark its parent as used. */
INLINE void
reset_if_used(MemoryContext context)
{
	if (unlikely(!context->isReset || context->firstchild != NULL))
		MemoryContextReset(context);
}

/* Evaluates a subtree that the kernel has no code for, or that it has handed back. */
RUNTIME Datum specjit_interpret(Frame *frame, Subtree *subtree, bool *isnull);

/* Calls a function that track_functions is counting. */
RUNTIME Datum specjit_call_tracked(FunctionCallInfo fcinfo);

/* Runs a transition function, in each set, on the arguments that are already in its fcinfo. */
RUNTIME void specjit_advance(Frame *frame, AggStatePerGroup groups, int transno);

/* Runs one whole transition, filter and arguments included, with the server's code. */
RUNTIME void specjit_interpret_transition(Frame *frame, AggStatePerGroup groups, int transno);

/* The same for that transition and all those after it. */
RUNTIME void specjit_finish_transitions(Frame *frame, AggStatePerGroup groups, int first);

/* In the current memory context. */
RUNTIME Datum specjit_finish_aggregate(const Finished *group, int aggno, bool *isnull);

/* Of the row that a page's kernel is on. */
RUNTIME Datum specjit_system_column(Frame *frame, int attno, bool *isnull);

/* A minimal tuple is laid out as the end of a heap tuple. */
INLINE HeapTupleHeader
minimal_tuple_header(const void *tuple)
{
	return (HeapTupleHeader) ((const char *) tuple - MINIMAL_TUPLE_OFFSET);
}

#endif

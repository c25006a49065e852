/* What the files of the window node share.  Positions count its input's rows, over all partitions.
 */
#ifndef SPECJIT_WINDOW_INTERNAL_H
#define SPECJIT_WINDOW_INTERNAL_H

#include "window.h"

#include "miscadmin.h"

#include "ir_templates/runtime/accumulators.h"
#include "jit_plugin/owned/sort/keys.h"
#include "jit_plugin/sites/node.h"
#include "rows.h"

#define WHOLE_PARTITION PG_INT64_MAX

/* A column of PARTITION BY or ORDER BY. */
typedef struct WindowKey
{
	int column;
	const SqlType *type;
	bool bytes_decide; /* also that two values differ */
	FmgrInfo equal;
	Oid collation;
} WindowKey;

typedef struct Argument
{
	ExprState *state; /* NULL for a filter that there is none of */
	int column;		  /* that it only copies, or -1 */
} Argument;

/* An end of the frame.  In RANGE and GROUPS it is found by walking on from where it last was. */
typedef struct Edge
{
	int64 position; /* for the tail, of the first row after the frame */
	int64 known_at; /* the current row for which that is right */
	int64 group;	/* how many groups of peers have started, up to there */
	int64 rows;		/* its offset in ROWS or GROUPS, which is negative if it precedes */
	Datum offset;
	Reader reader;
} Edge;

typedef struct WindowFunction WindowFunction;
typedef struct WindowAggregate WindowAggregate;

typedef struct Window
{
	NodeHook hook;
	WindowAggState *node;
	const WindowAgg *plan;
	int options; /* of the frame */
	TupleLayout layout;
	Rows rows;
	Site *site;		   /* only for specjit.explain() */
	bool is_explained; /* the node has a store for EXPLAIN to ask, which says this: */
	bool explained_disk;

	WindowKey *partition_keys;
	WindowKey *order_keys; /* NULL if nothing asks which rows are peers */

	/* The partition.  Until it is complete, "end" is after the last row that has been read. */
	int64 start;
	int64 end;
	bool is_complete;
	bool has_next; /* whose first row has been read */

	int64 current;
	int64 group; /* of its peers, counted as an edge's is */
	int64 group_start;
	Reader reader;
	Edge head;
	Edge tail;

	List *functions;

	/* The aggregates hold the rows from "base" up to "upto". */
	List *aggregates;
	int64 base;
	int64 upto;
	Reader leaving;
	Reader entering;
	MemoryContext results;
} Window;

/* frame.c.  Reads the partition up to that position, if it goes so far. */
extern void read_rows(Window *window, int64 position);
extern void begin_partition(Window *window);
extern void find_head(Window *window);
extern void find_tail_edge(Window *window);

/* functions.c.  NULL if it is not one of ours. */
extern WindowFunction *function_create(Window *window, WindowFuncExprState *state);
extern void functions_evaluate(Window *window);
extern bool function_needs_peers(const WindowFunction *function);

/* The first position that any may yet read, if it is before that one. */
extern int64 functions_need(const Window *window, int64 position);

/* aggregates.c.  Likewise NULL. */
extern WindowAggregate *aggregate_create(Window *window, WindowFuncExprState *state);
extern void aggregates_evaluate(Window *window);

/* window.c */
extern Argument argument_of(ExprState *state);

static inline bool
has_row(Window *window, int64 position)
{
	if (position >= window->end && !window->is_complete)
		read_rows(window, position);
	return position < window->end;
}

static inline int64
frame_head(Window *window)
{
	if (window->head.known_at != window->current)
		find_head(window);
	return window->head.position;
}

static inline int64
frame_tail(Window *window)
{
	if (window->tail.known_at != window->current)
		find_tail_edge(window);
	return window->tail.position;
}

/* A stored row is marked if it is not a peer of the one before, by a bit that only joins use. */
#define STARTS_GROUP HEAP_TUPLE_HAS_MATCH

static inline bool
starts_group(MinimalTuple row)
{
	return (row->t_infomask2 & STARTS_GROUP) != 0;
}

/* For a row that is not before the frame, nor after the first that is past it. */
static inline bool
is_past_frame(Window *window, int64 position, Reader *reader)
{
	if (window->options & FRAMEOPTION_END_UNBOUNDED_FOLLOWING)
		return false;
	if (window->options & FRAMEOPTION_ROWS)
		return position > window->current + window->tail.rows;
	if (window->options & FRAMEOPTION_END_OFFSET)
		return position >= frame_tail(window);
	return position > window->current && starts_group(rows_at(&window->rows, reader, position));
}

static inline Datum
argument_value(Window *window, const Argument *argument, MinimalTuple row, ExprContext *econtext,
			   bool *isnull)
{
	if (likely(argument->column >= 0))
		return tuple_value(&window->layout, row, argument->column, isnull);
	econtext->ecxt_outertuple = store_minimal_tuple(row, window->node->temp_slot_1);
	return ExecEvalExprSwitchContext(argument->state, econtext, isnull);
}

#endif

/*
 * The window functions that are no aggregates: ranks, and the values of other rows.  Each is worked
 * out from the current row's position and the marks of its peers, in place of a call of the
 * server's function.
 */
#include "internal.h"

#include "utils/datum.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#define MOST_ARGUMENTS 3

typedef Datum Evaluate(Window *window, WindowFunction *self, bool *isnull);

struct WindowFunction
{
	Evaluate *evaluate;
	int number;
	int direction; /* of lag or lead */
	int narguments;
	Argument arguments[MOST_ARGUMENTS];
	bool has_fixed_offset;
	int16 length; /* of its result */
	bool byval;
	Reader reader;
	int64 needs; /* the first position that it may yet read */

	/* For ntile, in the partition that starts there. */
	int64 buckets_for;
	int64 first_row;
	int32 buckets;
};

static inline Datum
argument_at(Window *window, WindowFunction *self, int number, int64 position, bool *isnull)
{
	Reader *reader = position == window->current ? &window->reader : &self->reader;

	return argument_value(window, &self->arguments[number],
						  rows_at(&window->rows, reader, position),
						  window->node->ss.ps.ps_ExprContext, isnull);
}

/* It is copied, since the row can go to the disk before the results are projected. */
static inline Datum
result_at(Window *window, WindowFunction *self, int number, int64 position, bool *isnull)
{
	Datum value = argument_at(window, self, number, position, isnull);
	MemoryContext caller;

	if (self->byval || *isnull)
		return value;
	caller = MemoryContextSwitchTo(window->node->ss.ps.ps_ExprContext->ecxt_per_tuple_memory);
	value = datumCopy(value, false, self->length);
	MemoryContextSwitchTo(caller);
	return value;
}

static int64
partition_rows(Window *window)
{
	(void) has_row(window, WHOLE_PARTITION);
	return window->end - window->start;
}

static Datum
row_number(Window *window, WindowFunction *self, bool *isnull)
{
	return Int64GetDatum(window->current - window->start + 1);
}

static Datum
rank(Window *window, WindowFunction *self, bool *isnull)
{
	return Int64GetDatum(window->group_start - window->start + 1);
}

static Datum
dense_rank(Window *window, WindowFunction *self, bool *isnull)
{
	return Int64GetDatum(window->group + 1);
}

static Datum
percent_rank(Window *window, WindowFunction *self, bool *isnull)
{
	int64 others = partition_rows(window) - 1;

	return Float8GetDatum((double) (window->group_start - window->start) / (double) Max(others, 1));
}

/* Here "first_row" is that of the next group of peers. */
static Datum
cume_dist(Window *window, WindowFunction *self, bool *isnull)
{
	int64 total = partition_rows(window);

	if (window->current == window->group_start)
	{
		self->first_row = window->current + 1;
		while (self->first_row < window->end &&
			   !starts_group(rows_at(&window->rows, &self->reader, self->first_row)))
			self->first_row++;
	}
	return Float8GetDatum((double) (self->first_row - window->start) / (double) total);
}

/* Counting starts at the first row whose argument is not NULL.  The first buckets get one more. */
static Datum
ntile(Window *window, WindowFunction *self, bool *isnull)
{
	int64 total = partition_rows(window);
	int64 row;
	int64 size;
	int64 larger;

	if (self->buckets_for != window->start)
	{
		self->buckets = DatumGetInt32(argument_at(window, self, 0, window->current, isnull));
		if (*isnull)
			return 0;
		if (self->buckets <= 0)
			ereport(ERROR, (errcode(ERRCODE_INVALID_ARGUMENT_FOR_NTILE),
							errmsg("argument of ntile must be greater than zero")));
		self->buckets_for = window->start;
		self->first_row = window->current;
	}
	row = window->current - self->first_row;
	size = total / self->buckets;
	larger = total % self->buckets;
	return Int32GetDatum(
		(int32) (row < larger * (size + 1) ? row / (size + 1) : (row - larger) / size) + 1);
}

/* The least integer has no negative, and stays as it is. */
static Datum
lag_or_lead(Window *window, WindowFunction *self, bool *isnull)
{
	uint32 offset = self->narguments > 1
						? DatumGetInt32(argument_at(window, self, 1, window->current, isnull))
						: 1;
	int64 position = window->current + (int32) (offset * (uint32) self->direction);

	self->needs = self->has_fixed_offset ? (*isnull ? window->current : position) : window->start;
	if (*isnull)
		return 0;
	if (position >= window->start && has_row(window, position))
		return result_at(window, self, 0, position, isnull);
	*isnull = true;
	return self->narguments > 2 ? result_at(window, self, 2, window->current, isnull) : 0;
}

static Datum
first_value(Window *window, WindowFunction *self, bool *isnull)
{
	self->needs = frame_head(window);
	*isnull = !has_row(window, self->needs) || is_past_frame(window, self->needs, &self->reader);
	return *isnull ? 0 : result_at(window, self, 0, self->needs, isnull);
}

static Datum
last_value(Window *window, WindowFunction *self, bool *isnull)
{
	self->needs = frame_tail(window) - 1;
	*isnull = self->needs < window->start || self->needs < frame_head(window);
	return *isnull ? 0 : result_at(window, self, 0, self->needs, isnull);
}

static Evaluate *
evaluator_of(Oid function, int *direction)
{
	*direction = 1;
	switch (function)
	{
		case F_ROW_NUMBER:
			return row_number;
		case F_RANK_:
			return rank;
		case F_DENSE_RANK_:
			return dense_rank;
		case F_PERCENT_RANK_:
			return percent_rank;
		case F_CUME_DIST_:
			return cume_dist;
		case F_NTILE:
			return ntile;
		case F_LAG_ANYELEMENT:
		case F_LAG_ANYELEMENT_INT4:
		case F_LAG_ANYCOMPATIBLE_INT4_ANYCOMPATIBLE:
			*direction = -1;
			return lag_or_lead;
		case F_LEAD_ANYELEMENT:
		case F_LEAD_ANYELEMENT_INT4:
		case F_LEAD_ANYCOMPATIBLE_INT4_ANYCOMPATIBLE:
			return lag_or_lead;
		case F_FIRST_VALUE:
			return first_value;
		case F_LAST_VALUE:
			return last_value;
		default:
			return NULL;
	}
}

static bool
is_fixed(const Expr *expr)
{
	return IsA(expr, Const) ||
		   (IsA(expr, Param) && ((const Param *) expr)->paramkind == PARAM_EXTERN);
}

WindowFunction *
function_create(Window *window, WindowFuncExprState *state)
{
	WindowFunction *self = palloc0(sizeof(WindowFunction));

	self->evaluate = evaluator_of(state->wfunc->winfnoid, &self->direction);
	if (self->evaluate == NULL)
		return NULL;
	self->number = state->wfuncno;
	self->narguments = list_length(state->args);
	for (int i = 0; i < self->narguments; i++)
		self->arguments[i] = argument_of(list_nth(state->args, i));
	self->has_fixed_offset = self->narguments < 2 || is_fixed(lsecond(state->wfunc->args));
	self->needs = WHOLE_PARTITION;
	self->buckets_for = -1;
	get_typlenbyval(state->wfunc->wintype, &self->length, &self->byval);
	return self;
}

bool
function_needs_peers(const WindowFunction *function)
{
	return function->evaluate == rank || function->evaluate == dense_rank ||
		   function->evaluate == percent_rank || function->evaluate == cume_dist;
}

void
functions_evaluate(Window *window)
{
	ExprContext *econtext = window->node->ss.ps.ps_ExprContext;
	ListCell *cell;

	foreach(cell, window->functions)
	{
		WindowFunction *function = lfirst(cell);
		bool isnull = false;

		econtext->ecxt_aggvalues[function->number] = function->evaluate(window, function, &isnull);
		econtext->ecxt_aggnulls[function->number] = isnull;
	}
}

int64
functions_need(const Window *window, int64 position)
{
	ListCell *cell;

	foreach(cell, window->functions)
		position = Min(position, ((const WindowFunction *) lfirst(cell))->needs);
	return position;
}

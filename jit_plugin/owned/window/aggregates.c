/*
 * Moving a window's aggregates from one frame to the next.  Rows that have left are taken out, or
 * else the aggregate starts afresh, and then rows that have entered are added.  Floats have no way
 * of taking a row out, so they are summed in the server's order.
 */
#include "aggregate.h"

#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/syscache.h"

#include "ir_templates/server/catalog.h"

WindowAggregate *
aggregate_create(Window *window, WindowFuncExprState *state)
{
	const WindowFunc *function = state->wfunc;
	WindowAggregate *self = palloc0(sizeof(WindowAggregate));
	bool moves = !(window->options & FRAMEOPTION_START_UNBOUNDED_PRECEDING) &&
				 !contain_volatile_functions((Node *) function) &&
				 !contain_subplans((Node *) function);
	HeapTuple row;

	if (!is_built_in(function->winfnoid))
		return NULL;
	self->window = window;
	self->number = state->wfuncno;
	self->filter = argument_of(state->aggfilter);
	self->narguments = list_length(state->args);
	self->arguments = palloc(self->narguments * sizeof(Argument));
	for (int i = 0; i < self->narguments; i++)
		self->arguments[i] = argument_of(list_nth(state->args, i));
	self->memory = AllocSetContextCreate(CurrentMemoryContext, "specjit window aggregate",
										 ALLOCSET_SMALL_SIZES);

	row = SearchSysCache1(AGGFNOID, ObjectIdGetDatum(function->winfnoid));
	calls_prepare(self, function, row, moves);
	self->own_kind = totals_prepare(self, function, (Form_pg_aggregate) GETSTRUCT(row));
	if (self->own_kind == NULL)
		self->own_kind = extremes_prepare(self, function, (Form_pg_aggregate) GETSTRUCT(row));
	if (self->own_kind == NULL)
		self->own_kind = &by_servers_functions;
	ReleaseSysCache(row);
	return self;
}

/* False if the row is not for the aggregate. */
static pg_attribute_always_inline bool
load_arguments(Window *window, WindowAggregate *self, MinimalTuple row)
{
	ExprContext *econtext = window->node->tmpcontext;
	bool any_null = false;

	if (self->filter.state != NULL &&
		(!DatumGetBool(argument_value(window, &self->filter, row, econtext, &any_null)) ||
		 any_null))
		return false;
	for (int i = 0; i < self->narguments; i++)
	{
		NullableDatum *argument = &self->call->args[i + 1];

		argument->value =
			argument_value(window, &self->arguments[i], row, econtext, &argument->isnull);
		any_null |= argument->isnull;
	}
	return !(any_null && self->transition.fn_strict);
}

static inline void
reset(WindowAggregate *self)
{
	reset_if_used(self->memory);
	self->count = 0;
	self->kind = self->own_kind;
	self->kind->reset(self);
}

/* Returns whether any must start afresh, and says whether any must be shown the rows that leave. */
static inline bool
choose_restarts(Window *window, int64 head, bool *any_removes)
{
	bool all = window->current == window->start || window->upto <= head;
	bool any = all;
	ListCell *cell;

	*any_removes = false;
	foreach(cell, window->aggregates)
	{
		WindowAggregate *self = lfirst(cell);

		self->restarts = all;
		if (all || head == window->base)
			continue;
		self->restarts = self->kind->move_head != NULL ? !self->kind->move_head(self, head)
													   : !OidIsValid(self->inverse.fn_oid);
		any |= self->restarts;
		*any_removes |= !self->restarts && self->kind->move_head == NULL;
	}
	return any;
}

/* Returns whether any of them could not do it. */
static inline bool
remove_row(Window *window, int64 position)
{
	MinimalTuple row = rows_at(&window->rows, &window->leaving, position);
	bool any_failed = false;
	ListCell *cell;

	foreach(cell, window->aggregates)
	{
		WindowAggregate *self = lfirst(cell);

		if (self->restarts || self->kind->move_head != NULL || !load_arguments(window, self, row))
			continue;
		if (self->count == 1)
			reset(self);
		else if (self->kind->remove(self))
			self->count--;
		else
			any_failed = self->restarts = true;
	}
	reset_if_used(window->node->tmpcontext->ecxt_per_tuple_memory);
	return any_failed;
}

static inline void
add_row(Window *window, int64 position, bool is_new)
{
	MinimalTuple row = rows_at(&window->rows, &window->entering, position);
	ListCell *cell;

	CHECK_FOR_INTERRUPTS();
	foreach(cell, window->aggregates)
	{
		WindowAggregate *self = lfirst(cell);

		if ((is_new || self->restarts) && load_arguments(window, self, row))
		{
			self->kind->add(self, position);
			self->count++;
		}
	}
	reset_if_used(window->node->tmpcontext->ecxt_per_tuple_memory);
}

static inline void
find_results(Window *window)
{
	ExprContext *econtext = window->node->ss.ps.ps_ExprContext;
	MemoryContext caller = MemoryContextSwitchTo(window->results);
	ListCell *cell;

	reset_if_used(window->results);
	foreach(cell, window->aggregates)
	{
		WindowAggregate *self = lfirst(cell);

		econtext->ecxt_aggvalues[self->number] =
			self->kind->result(self, &econtext->ecxt_aggnulls[self->number]);
	}
	MemoryContextSwitchTo(caller);
}

/* The server reads the row after the frame too, in order to see that it is. */
void
aggregates_evaluate(Window *window)
{
	int64 head = frame_head(window);
	int64 old_base = window->base;
	int64 old_upto = window->upto;
	bool any_removes;
	bool any_restarts;
	ListCell *cell;

	if (unlikely(head < window->base))
		elog(ERROR, "window frame head moved backward");
	any_restarts = choose_restarts(window, head, &any_removes);
	for (int64 position = old_base; any_removes && position < head; position++)
		any_restarts |= remove_row(window, position);
	window->base = head;
	foreach(cell, any_restarts ? window->aggregates : NIL)
	{
		window->upto = head;
		if (((WindowAggregate *) lfirst(cell))->restarts)
			reset(lfirst(cell));
	}
	for (; has_row(window, window->upto) && !is_past_frame(window, window->upto, &window->entering);
		 window->upto++)
		add_row(window, window->upto, window->upto >= old_upto);
	if (any_restarts || head != old_base || window->upto != old_upto)
		find_results(window);
}

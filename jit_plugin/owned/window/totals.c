/*
 * Sums, means and variances over a frame, in an accumulator that values are added to and taken from
 * where they lie.  The result has the greatest scale in the frame.  When the last value with that
 * scale leaves, the frame is summed afresh, as it is by the server.
 */
#include "aggregate.h"

#include "nodes/nodeFuncs.h"

#include "ir_templates/runtime/limbs.h"

static void
reset(WindowAggregate *self)
{
	self->totals.state = (Accumulator) {0};
	self->totals.at_scale = 0;
}

static pg_attribute_always_inline bool
read_value(const WindowAggregate *self, Fixed *value)
{
	Datum datum = self->call->args[1].value;

	if (self->totals.length < 0)
		return fixed_from_datum(datum, FIXED_ANY_SCALE, true, value);
	*value = (Fixed) {.value = (int64) (int_word(datum, self->totals.length) ^ WORD_MIDDLE)};
	return true;
}

/* Only a numeric can fail to fit. */
static pg_noinline void
go_over_to_server(WindowAggregate *self)
{
	WindowAggState *node = self->window->node;
	MemoryContext caller = MemoryContextSwitchTo(node->tmpcontext->ecxt_per_tuple_memory);
	const Totals *totals = &self->totals;

	node->curaggcontext = self->memory;
	self->state.value =
		accumulator_to_servers(totals->recipe, &totals->state, totals->at_scale, self->call);
	self->state.isnull = false;
	self->kind = &by_servers_functions;
	MemoryContextSwitchTo(caller);
}

static void
add(WindowAggregate *self, int64 position)
{
	Totals *totals = &self->totals;
	int scale = totals->state.scale;
	Fixed value;

	if (self->call->args[1].isnull)
		return;
	if (likely(read_value(self, &value) &&
			   accumulator_add(&totals->state, &value, FIXED_ANY_SCALE, totals->squares)))
	{
		totals->at_scale = value.scale > scale ? 1 : totals->at_scale + (value.scale == scale);
		return;
	}
	go_over_to_server(self);
	self->kind->add(self, position);
}

static bool
remove_value(WindowAggregate *self)
{
	Totals *totals = &self->totals;
	Accumulator *state = &totals->state;
	Fixed value;
	int128 scaled;

	if (self->call->args[1].isnull)
		return true;
	if (state->count == 1)
	{
		reset(self);
		return true;
	}
	if (unlikely(!read_value(self, &value) || value.scale > state->scale ||
				 !fixed_at_scale(&value, state->scale, true, &scaled)))
	{
		go_over_to_server(self);
		return self->kind->remove(self);
	}
	if (value.scale == state->scale && --totals->at_scale == 0 && state->scale > 0)
		return false;
	state->count--;
	state->sum[2] += limbs_add(state->sum, -scaled) + (uint64) (-scaled >> 127);
	if (totals->squares)
	{
		limbs_negate(state->squares, SQUARES_LIMBS);
		accumulator_add_square(state, scaled);
		limbs_negate(state->squares, SQUARES_LIMBS);
	}
	return true;
}

static Datum
result(WindowAggregate *self, bool *isnull)
{
	Datum value = accumulator_result(self->totals.recipe, &self->totals.state, self->call);

	*isnull = value == 0;
	return value;
}

static const AggregateKind totals_kind = {
	.reset = reset, .add = add, .remove = remove_value, .result = result};

const AggregateKind *
totals_prepare(WindowAggregate *self, const WindowFunc *function, const FormData_pg_aggregate *form)
{
	Totals *totals = &self->totals;

	if (!settings.enable_numeric ||
		(totals->recipe =
			 accumulator_recipe(form->aggtransfn, form->aggfinalfn, &totals->squares)) == NULL)
		return NULL;
	totals->length = sql_type(exprType(linitial(function->args)))->length;
	return totals->length != 0 ? &totals_kind : NULL;
}

/* Transitions over numerics, in the three parts that aggregate.c describes. */
#include "numeric_aggregate.h"

typedef struct FixedExtreme
{
	Fixed best;
	bool empty;
	bool unreadable; /* the server's state is NaN, say, or of another scale */
	bool changed;
	bool compared;
} FixedExtreme;

typedef struct PackedExtreme
{
	Datum best;
	bool empty;
	bool changed;
	bool compared;
} PackedExtreme;

Accumulator sample_fixed_sum;
FixedExtreme sample_fixed_extreme;
PackedExtreme sample_packed_extreme;

void
fixed_sum_load(AggStatePerGroup group, Accumulator *state, int scale, bool squares)
{
	static const Accumulator nothing;
	static const Accumulator servers = {.count = -1, .scale = -1};
	const void *from = group->transValueIsNull ? &nothing : (void *) group->transValue;

	if (unlikely(is_servers_state((Datum) from)))
		from = &servers;
	memcpy(state, from, accumulator_size(squares));
}

bool
fixed_sum_advance(Accumulator *state, const Fixed *value, int scale, bool squares)
{
	return accumulator_add(state, value, scale, squares);
}

void
fixed_sum_store(Frame *frame, AggStatePerGroup group, const Accumulator *state, int scale,
				bool squares)
{
	Accumulator *to;

	if (unlikely(state->count < 0))
		return;
	if (unlikely(group->transValueIsNull))
		specjit_new_accumulator(frame, group, squares);
	to = (Accumulator *) DatumGetPointer(group->transValue);
	to->count = state->count;
	to->scale = state->scale;
	memcpy(to->sum, state->sum, sizeof(to->sum));
	if (squares)
		memcpy(to->squares, state->squares, sizeof(to->squares));
}

/* The server keeps a lone value as it came, but a comparison detoasts whichever value it keeps. */
INLINE bool
extreme_is_stale(AggStatePerGroup group, bool changed, bool compared)
{
	return changed || (compared && !VARATT_IS_4B_U(DatumGetPointer(group->transValue)));
}

void
fixed_extreme_load(AggStatePerGroup group, FixedExtreme *state, Keep keep, int scale, bool wide)
{
	state->best = (Fixed) {.scale = scale};
	state->empty = group->transValueIsNull;
	state->changed = state->compared = false;
	state->unreadable =
		!state->empty && !fixed_from_datum(group->transValue, scale, wide, &state->best);
}

/*
 * The scale is known here, so equal values have equal bytes and it does not matter which is kept.
 */
bool
fixed_extreme_advance(FixedExtreme *state, const Fixed *value, Keep keep, int scale, bool wide)
{
	Test better = keeps_old_value(keep);

	if (unlikely(state->unreadable))
		return false;
	state->compared |= !state->empty;
	if (state->empty || (wide ? PASSES(better, value->value, state->best.value)
							  : PASSES(better, (int64) value->value, (int64) state->best.value)))
	{
		state->best = *value;
		state->empty = false;
		state->changed = true;
	}
	return true;
}

void
fixed_extreme_store(Frame *frame, AggStatePerGroup group, const FixedExtreme *state, Keep keep,
					int scale, bool wide)
{
	if (unlikely(extreme_is_stale(group, state->changed, state->compared)))
	{
		Fixed copy = {.value = state->best.value, .packed = state->best.packed, .scale = scale};

		specjit_store_extreme(frame, group, &copy, state->compared);
	}
}

void
packed_extreme_load(AggStatePerGroup group, PackedExtreme *state, Keep keep)
{
	*state = (PackedExtreme) {.best = group->transValue, .empty = group->transValueIsNull};
}

/* Of 1.0 and 1.00 the later is kept, as in the server. */
void
packed_extreme_advance(PackedExtreme *state, Datum value, Keep keep)
{
	int order = state->empty ? 0 : packed_order(state->best, value);

	state->compared |= !state->empty;
	if (!PASSES(keeps_old_value(keep), order, 0))
		*state = (PackedExtreme) {.best = value, .changed = true, .compared = state->compared};
}

void
packed_extreme_store(Frame *frame, AggStatePerGroup group, const PackedExtreme *state, Keep keep)
{
	if (unlikely(extreme_is_stale(group, state->changed, state->compared)))
	{
		Fixed copy = {.packed = state->best};

		specjit_store_extreme(frame, group, &copy, state->compared);
	}
}

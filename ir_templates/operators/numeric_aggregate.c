/*
 * Transitions over numerics, in the three parts that aggregate.c describes.  Sums go to our
 * accumulator.  min and max keep the server's own state, and store the very bytes that the server
 * would have.
 */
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
Accumulator sample_product_sum;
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

void
product_sum_load(AggStatePerGroup group, Accumulator *state, int scale)
{
	fixed_sum_load(group, state, scale, false);
}

/* Such inputs could overflow the sum, which must keep room for any number of ordinary ones. */
bool
product_sum_advance(Accumulator *state, const Fixed *a, const Fixed *b, int scale)
{
	const int64 most = INT64CONST(1) << 60;
	uint64 limbs[SUM_LIMBS + 1];
	uint128 low;

	multiply_magnitudes(a->value, b->value, limbs);
	if (unlikely(limbs[3] != 0 || limbs[2] >= most || (int64) state->sum[2] >= most ||
				 (int64) state->sum[2] < -most) ||
		unlikely(state->scale != scale && state->count != 0))
		return false;
	low = (uint128) limbs[1] << 64 | limbs[0];
	if ((a->value < 0) != (b->value < 0))
	{
		limbs[2] = ~limbs[2] + (low == 0);
		low = -low;
	}
	state->scale = scale;
	state->count++;
	state->sum[2] += limbs[2] + limbs_add(state->sum, low);
	return true;
}

void
product_sum_store(Frame *frame, AggStatePerGroup group, const Accumulator *state, int scale)
{
	fixed_sum_store(frame, group, state, scale, false);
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

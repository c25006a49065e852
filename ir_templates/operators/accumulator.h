/*
 * The state of sum, avg and the variance family over numerics and int8, in place of the server's.
 *
 * An input has at most 127 bits and there are fewer than 2^63 of them, so 192 bits hold any sum and
 * 320 any sum of squares: adding needs no overflow check.  Raising the scale does, and it keeps the
 * same headroom.  An input that does not fit goes to a state of the server's, hung from this one.
 * If that happens in many groups, each keeps the server's state alone, and an odd word points to
 * it.
 */
#ifndef SPECJIT_ACCUMULATOR_H
#define SPECJIT_ACCUMULATOR_H

#include "ir_templates/values/fixed.h"

#define SUM_LIMBS 3
#define SQUARES_LIMBS 5

/* Limbs run from the least significant.  The sum is in two's complement. */
typedef struct Accumulator
{
	int64 count;  /* -1 stands for a state of the server's, and takes no input */
	int32 scale;  /* the greatest among the inputs; twice this for the squares */
	bool in_line; /* it is part of a group, and cannot be freed */
	uint64 sum[SUM_LIMBS];
	Datum overflow;				   /* the server's state, or 0 */
	uint64 squares[SQUARES_LIMBS]; /* allocated only for the variance family */
} Accumulator;

INLINE size_t
accumulator_size(bool squares)
{
	return squares ? sizeof(Accumulator) : offsetof(Accumulator, squares);
}

INLINE bool
is_servers_state(Datum state)
{
	return (state & 1) != 0;
}

/* If the result would not fit, returns false and leaves the state meaningless. */
RUNTIME bool specjit_accumulator_rescale(Accumulator *state, int scale, bool squares);

/* Adds to two limbs and returns the carry. */
INLINE bool
limbs_add(uint64 *limbs, uint128 addend)
{
	uint128 total;
	bool carry = __builtin_add_overflow((uint128) limbs[1] << 64 | limbs[0], addend, &total);

	limbs[0] = (uint64) total;
	limbs[1] = (uint64) (total >> 64);
	return carry;
}

INLINE void
accumulator_add_square(Accumulator *state, int128 value)
{
	uint128 magnitude = value < 0 ? -(uint128) value : (uint128) value;
	uint64 low = (uint64) magnitude;
	uint64 high = (uint64) (magnitude >> 64);
	uint128 middle;
	uint128 upper;

	if (fits_narrow(value))
	{
		if (unlikely(limbs_add(&state->squares[0], (int128) (int64) value * (int64) value)))
			state->squares[4] += limbs_add(&state->squares[2], 1);
		return;
	}
	middle = (uint128) low * high * 2; /* fits, as the magnitude is at most 2^127 */
	upper = (uint128) high * high + (middle >> 64);
	upper += limbs_add(&state->squares[0], (uint128) low * low);
	upper += limbs_add(&state->squares[0], middle << 64);
	state->squares[4] += limbs_add(&state->squares[2], upper);
}

/*
 * Returns false, with the totals as they were, if the input does not fit.  A caller that knows the
 * scale passes it, and gets no code for changing scales.
 */
INLINE bool
accumulator_add(Accumulator *state, const Fixed *input, int known_scale, bool squares)
{
	int128 value = input->value;

	if (unlikely(input->scale != state->scale))
	{
		if (state->count == 0)
			state->scale = input->scale;
		else if (state->count > 0 && known_scale == FIXED_ANY_SCALE && input->scale > state->scale)
		{
			/* A copy, so that a state that is in registers can stay there. */
			Accumulator copy;

			memcpy(&copy, state, accumulator_size(squares));
			if (!specjit_accumulator_rescale(&copy, input->scale, squares))
				return false;
			memcpy(state, &copy, accumulator_size(squares));
		}
		else if (state->count < 0 || known_scale != FIXED_ANY_SCALE ||
				 !fixed_at_scale(input, state->scale, true, &value))
			return false;
	}
	state->count++;
	state->sum[2] += limbs_add(state->sum, value) + (uint64) (value >> 127);
	if (squares)
		accumulator_add_square(state, value);
	return true;
}

#endif

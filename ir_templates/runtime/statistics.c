/* These take the server's steps in 128 bits.  Each is exact until the one rounding at its end. */
#include "statistics.h"

#include <math.h>

#include "limbs.h"

#define SQUARE_LIMBS 4

/* Each of Newton's steps gains the 50 bits that a double has, and the root has 127 at most. */
#define ROOT_STEPS 2

bool
accumulator_mean(const Accumulator *state, Fixed *result)
{
	Fixed sum = {.scale = state->scale};

	return state->scale <= FIXED_MAX_SCALE && limbs_narrow(state->sum, SUM_LIMBS, &sum.value) &&
		   specjit_fixed_divide(&sum, &(Fixed) {.value = state->count}, result);
}

/* The square less that of the root, in two's complement. */
static void
find_excess(const uint64 *square, int128 root, uint64 *excess)
{
	bool carry;

	multiply_magnitudes(root, root, excess);
	limbs_negate(excess, SQUARE_LIMBS);
	carry = limbs_add(excess, (uint128) square[1] << 64 | square[0]);
	(void) limbs_add(excess + 2, ((uint128) square[3] << 64 | square[2]) + carry);
}

static double
limbs_to_double(const uint64 *limbs)
{
	int128 narrow;

	if (limbs_narrow(limbs, SQUARE_LIMBS, &narrow))
		return (double) narrow;
	return ldexp((double) (int128) ((uint128) limbs[3] << 64 | limbs[2]), 128) +
		   ldexp((double) limbs[1], 64);
}

/* At the value's own scale.  The nearest root r is the one for which the excess is in (-r, r]. */
static bool
take_root(Fixed *value)
{
	uint64 square[SQUARE_LIMBS];
	uint64 excess[SQUARE_LIMBS];
	int128 root;
	int128 left;

	if (value->value == 0 || value->value >> 126 != 0)
		return value->value == 0;
	multiply_magnitudes(value->value, power_of_ten(value->scale), square);
	root = (int128) sqrt(limbs_to_double(square));
	for (int step = 0;; step++)
	{
		find_excess(square, root, excess);
		if (limbs_narrow(excess, SQUARE_LIMBS, &left) && left > -root && left <= root)
			break;
		if (step > ROOT_STEPS)
			return false;
		root += (int128) rint(limbs_to_double(excess) / (2 * (double) root));
	}
	*value = (Fixed) {.value = root, .scale = value->scale};
	return true;
}

bool
accumulator_spread(const Accumulator *state, bool of_sample, bool root, Fixed *result)
{
	Fixed numerator = {.scale = 2 * state->scale};
	Fixed denominator = {.value = (int128) state->count * (state->count - of_sample)};
	int128 sum;
	int128 squares;

	if (numerator.scale > FIXED_MAX_SCALE || !limbs_narrow(state->sum, SUM_LIMBS, &sum) ||
		!limbs_narrow(state->squares, SQUARES_LIMBS, &squares) ||
		!scaled_multiply(sum, sum, true, &sum) ||
		!scaled_multiply(squares, state->count, true, &squares))
		return false;
	numerator.value = squares - sum;
	*result = (Fixed) {0};
	return numerator.value <= 0 ||
		   (specjit_fixed_divide(&numerator, &denominator, result) && (!root || take_root(result)));
}

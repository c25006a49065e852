/* Integers of several 64-bit limbs, least significant first, and their conversion to numerics. */
#ifndef SPECJIT_LIMBS_H
#define SPECJIT_LIMBS_H

#include "ir_templates/operators/accumulator.h"

/* A limb is less than five digits in base 10000, and lining up the point can add a limb. */
#define MAX_DIGITS (5 * (SQUARES_LIMBS + 1))

/* The parts of a finite numeric, as packed.h describes them. */
typedef struct Digits
{
	bool negative;
	int weight;
	int scale;
	int count;
	const int16 *first; /* within "room" */
	int16 room[MAX_DIGITS];
} Digits;

extern bool limbs_are_negative(const uint64 *limbs, int count);
extern void limbs_negate(uint64 *limbs, int count);

/* Unsigned.  Returns what did not fit. */
extern uint64 limbs_multiply(uint64 *limbs, int count, uint64 factor);

/* Unsigned.  Returns the remainder. */
extern uint64 limbs_divide(uint64 *limbs, int count, uint64 divisor);

/* False unless two or more limbs, in two's complement, fit in 128 bits. */
static inline bool
limbs_narrow(const uint64 *limbs, int count, int128 *value)
{
	*value = (int128) ((uint128) limbs[1] << 64 | limbs[0]);
	for (int i = 2; i < count; i++)
	{
		if (limbs[i] != (uint64) (*value >> 127))
			return false;
	}
	return true;
}

/* The limbs are in two's complement, in units of ten to the power of -scale. */
extern void limbs_to_digits(const uint64 *limbs, int count, int scale, Digits *digits);
extern Datum limbs_to_numeric(const uint64 *limbs, int count, int scale);

#endif

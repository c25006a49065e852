/* The mean, variance and standard deviation of an accumulator, digit for digit as the server's. */
#ifndef SPECJIT_STATISTICS_H
#define SPECJIT_STATISTICS_H

#include "ir_templates/operators/accumulator.h"

/* Each needs enough inputs for the result not to be NULL, and is false if a step does not fit. */
extern bool accumulator_mean(const Accumulator *state, Fixed *result);
extern bool accumulator_spread(const Accumulator *state, bool of_sample, bool root, Fixed *result);

#endif

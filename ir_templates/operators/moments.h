/*
 * The running sums behind the variance and the regressions of floats, by the Youngs-Cramer method.
 * Each rounds where the server's code does, unless that was compiled with fused multiply-adds.
 * Values that are not finite, and overflows, are left to the server.
 */
#ifndef SPECJIT_MOMENTS_H
#define SPECJIT_MOMENTS_H

#include "ir_templates/server/aggregates.h"
#include "ir_templates/values/floating.h"

/* These are the elements of the server's arrays. */

typedef struct FloatAverage
{
	double count;
	double sum;
	double squared_deviations;
} FloatAverage;

typedef struct FloatRegression
{
	double count;
	double sum_x;
	double squares_x;
	double sum_y;
	double squares_y;
	double products;
#if REGRESSION_NOTES_CONSTANTS
	double constant_x;
	double constant_y;
#endif
} FloatRegression;

/* Do the server's own functions give the same bits as these?  It is tried once in each process. */
extern bool server_rounds_as_we_do(void);

/* avg ignores the deviations, but the server fails if they overflow. */
INLINE bool
moments_add(FloatAverage *state, double value)
{
	FloatAverage next = {state->count + 1.0, state->sum + value, state->squared_deviations};
	double deviation = value * next.count - next.sum;

	if (likely(state->count > 0.0))
		next.squared_deviations += deviation * deviation / (next.count * state->count);
	/* A server that fuses keeps the product's rounding error, whose square alone may overflow. */
	if (unlikely(fabs(value) > 1e130) && state->count > 0.0)
		return false;
	if (unlikely(!isfinite(value) || isinf(next.sum) || isinf(next.squared_deviations)))
		return false;
	*state = next;
	return true;
}

INLINE bool
moments_add_pair(FloatRegression *state, double y, double x)
{
	FloatRegression next = *state;
	bool x_varies = true;
	bool y_varies = true;

#if REGRESSION_NOTES_CONSTANTS
	x_varies = state->count > 0.0 && x != state->constant_x;
	y_varies = state->count > 0.0 && y != state->constant_y;
	next.constant_x = x_varies ? NAN : state->count > 0.0 ? state->constant_x : x;
	next.constant_y = y_varies ? NAN : state->count > 0.0 ? state->constant_y : y;
#endif
	next.count += 1.0;
	next.sum_x += x;
	next.sum_y += y;
	if (likely(state->count > 0.0))
	{
		double across = x * next.count - next.sum_x;
		double up = y * next.count - next.sum_y;
		double weight = 1.0 / (next.count * state->count);

		if (x_varies)
			next.squares_x += across * across * weight;
		if (y_varies)
			next.squares_y += up * up * weight;
		if (x_varies && y_varies)
			next.products += across * up * weight;
	}
	if (unlikely(!isfinite(x) || !isfinite(y) || isinf(next.sum_x) || isinf(next.sum_y) ||
				 isinf(next.squares_x) || isinf(next.squares_y) || isinf(next.products)))
		return false;
	*state = next;
	return true;
}

#endif

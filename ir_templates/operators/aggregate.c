/*
 * Transitions over integers and floats, on the server's own state formats.
 *
 * A transition is three functions, each of which ends with the template's immediates:
 *
 *   NAME_load(group, state)          copies the server's state to a local one
 *   NAME_advance(state, operands)    if it returns false, the totals are as they were
 *   NAME_store(frame, group, state)  copies it back
 *
 * A kernel runs all three for each row, or keeps the local state in registers for many rows.
 * The variable sample_NAME tells the emitter how much room the local state needs.
 */
#include "ir_templates/frame.h"

#include "utils/array.h"

#include "ir_templates/values/integer.h"
#include "moments.h"

typedef struct IntState
{
	int64 value;
	bool empty;
} IntState;

typedef struct FloatState
{
	double value;
	bool empty;
} FloatState;

/* The elements of the array that the server keeps for avg. */
typedef struct IntAverage
{
	int64 count;
	int64 sum;
} IntAverage;

int64 sample_count;
IntState sample_int_sum;
IntAverage sample_int_average;
IntState sample_int_extreme;
FloatState sample_float_sum;
FloatAverage sample_float_average;
FloatRegression sample_float_regression;
FloatState sample_float_extreme;

INLINE void
store_scalar(AggStatePerGroup group, Datum value, bool empty)
{
	group->transValue = value;
	group->transValueIsNull = empty;
	group->noTransValue = empty;
}

INLINE void *
array_elements(AggStatePerGroup group)
{
	return DatumGetPointer(group->transValue) + ARR_OVERHEAD_NONULLS(1);
}

void
count_load(AggStatePerGroup group, int64 *state)
{
	*state = DatumGetInt64(group->transValue);
}

void
count_advance(int64 *state, bool counts)
{
	*state += counts;
}

void
count_store(Frame *frame, AggStatePerGroup group, const int64 *state)
{
	group->transValue = Int64GetDatum(*state);
}

void
int_sum_load(AggStatePerGroup group, IntState *state)
{
	state->empty = group->transValueIsNull;
	state->value = state->empty ? 0 : DatumGetInt64(group->transValue);
}

/* The server does not check this sum of int2s or int4s for overflow either. */
void
int_sum_advance(IntState *state, int64 value)
{
	state->value += value;
	state->empty = false;
}

void
int_sum_store(Frame *frame, AggStatePerGroup group, const IntState *state)
{
	store_scalar(group, Int64GetDatum(state->value), state->empty);
}

void
int_average_load(AggStatePerGroup group, IntAverage *state)
{
	*state = *(IntAverage *) array_elements(group);
}

void
int_average_advance(IntAverage *state, int64 value)
{
	state->count++;
	state->sum += value;
}

void
int_average_store(Frame *frame, AggStatePerGroup group, const IntAverage *state)
{
	*(IntAverage *) array_elements(group) = *state;
}

/* An empty state is loaded as the worst possible value, so that advancing has no special case. */
void
int_extreme_load(AggStatePerGroup group, IntState *state, Keep keep, Width width)
{
	int64 worst = keep == KEEP_LEAST ? PG_INT64_MAX : PG_INT64_MIN;

	state->empty = group->transValueIsNull;
	state->value = state->empty ? worst : int_from_datum(group->transValue, width);
}

void
int_extreme_advance(IntState *state, int64 value, Keep keep, Width width)
{
	state->value = keep == KEEP_LEAST ? Min(state->value, value) : Max(state->value, value);
	state->empty = false;
}

void
int_extreme_store(Frame *frame, AggStatePerGroup group, const IntState *state, Keep keep,
				  Width width)
{
	store_scalar(group, Int64GetDatum(state->value), state->empty);
}

void
float_sum_load(AggStatePerGroup group, FloatState *state, Precision precision)
{
	state->empty = group->transValueIsNull;
	state->value = state->empty ? -0.0 : float_from_datum(group->transValue, precision);
}

/* Minus zero plus anything is that thing, so the first input is taken as it is. */
bool
float_sum_advance(FloatState *state, double value, Precision precision)
{
	double sum;

	if (!float_plus(state->value, value, precision, &sum))
		return false;
	*state = (FloatState) {.value = sum, .empty = false};
	return true;
}

void
float_sum_store(Frame *frame, AggStatePerGroup group, const FloatState *state, Precision precision)
{
	store_scalar(group, float_to_datum(state->value, precision), state->empty);
}

void
float_average_load(AggStatePerGroup group, FloatAverage *state)
{
	*state = *(FloatAverage *) array_elements(group);
}

bool
float_average_advance(FloatAverage *state, double value)
{
	return moments_add(state, value);
}

void
float_average_store(Frame *frame, AggStatePerGroup group, const FloatAverage *state)
{
	*(FloatAverage *) array_elements(group) = *state;
}

void
float_regression_load(AggStatePerGroup group, FloatRegression *state)
{
	*state = *(FloatRegression *) array_elements(group);
}

bool
float_regression_advance(FloatRegression *state, double y, double x)
{
	return moments_add_pair(state, y, x);
}

void
float_regression_store(Frame *frame, AggStatePerGroup group, const FloatRegression *state)
{
	*(FloatRegression *) array_elements(group) = *state;
}

void
float_extreme_load(AggStatePerGroup group, FloatState *state, Keep keep, Precision precision)
{
	float_sum_load(group, state, precision);
}

void
float_extreme_advance(FloatState *state, double value, Keep keep, Precision precision)
{
	if (state->empty || !float_passes(state->value, value, keeps_old_value(keep)))
		state->value = value;
	state->empty = false;
}

void
float_extreme_store(Frame *frame, AggStatePerGroup group, const FloatState *state, Keep keep,
					Precision precision)
{
	float_sum_store(frame, group, state, precision);
}

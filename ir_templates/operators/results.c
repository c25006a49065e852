/*
 * The results of a finished group's aggregates.  Reading a result does not change the group's
 * states, so the group can still be handed back.
 */
#include "accumulator.h"
#include "ir_templates/frame.h"

#define FINISHED(binding) ((const Finished *) DatumGetPointer(binding))

/* Of an aggregate that has no final function. */
void
state_value(Datum binding, int transno, Datum *result, bool *isnull)
{
	*result = FINISHED(binding)->states[transno].transValue;
	*isnull = FINISHED(binding)->states[transno].transValueIsNull;
}

/* The sum in an accumulator, if it holds all of the inputs and they fit. */
bool
state_total(Datum binding, int transno, int scale, Fixed *result, bool *isnull)
{
	const AggStatePerGroupData *group = &FINISHED(binding)->states[transno];
	const Accumulator *state = (const Accumulator *) DatumGetPointer(group->transValue);

	*result = (Fixed) {.scale = Max(scale, 0)};
	*isnull = true;
	if (group->transValueIsNull)
		return true;
	if (unlikely(is_servers_state(group->transValue) || state->overflow != 0))
		return false;
	*isnull = state->count == 0;
	result->value = (int128) ((uint128) state->sum[1] << 64 | state->sum[0]);
	result->scale = scale == FIXED_ANY_SCALE ? state->scale : scale;
	return state->sum[2] == (uint64) (result->value >> 127) &&
		   (result->scale == state->scale || *isnull);
}

/* Any other result comes from the library, which calls the final function. */
void
finished_aggregate(Datum binding, int aggno, Datum *result, bool *isnull)
{
	*result = specjit_finish_aggregate(FINISHED(binding), aggno, isnull);
}

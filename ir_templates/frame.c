/*
 * Reaching the executor: parameters, function calls, the interpreter and the result slot.  Each is
 * a few loads and stores around the frame or a binding, written in C so that the emitter need know
 * no struct of the server's.
 */
#include "frame.h"

#include "utils/expandeddatum.h"

const Datum *
frame_bindings(const Frame *frame)
{
	return frame->bindings;
}

/* An InitPlan that has not run yet is left to the server, which runs it only if it must. */
bool
parameter(Datum binding, Datum *result, bool *isnull)
{
	const ParamExecData *param = (const ParamExecData *) DatumGetPointer(binding);

	*result = param->value;
	*isnull = param->isnull;
	return param->execPlan == NULL;
}

void
aggregate_result(const Frame *frame, int number, Datum *result, bool *isnull)
{
	*result = frame->econtext->ecxt_aggvalues[number];
	*isnull = frame->econtext->ecxt_aggnulls[number];
}

void
interpret(Frame *frame, Datum binding, Datum *result, bool *isnull)
{
	*result = specjit_interpret(frame, (Subtree *) DatumGetPointer(binding), isnull);
}

void
interpret_failed(Frame *frame, Datum binding, Datum *result, bool *isnull)
{
	frame->handed_back++;
	interpret(frame, binding, result, isnull);
}

void
call_argument(Datum binding, int number, Datum value, bool isnull)
{
	FunctionCallInfo fcinfo = (FunctionCallInfo) DatumGetPointer(binding);

	fcinfo->args[number].value = value;
	fcinfo->args[number].isnull = isnull;
}

void
call_function(Datum binding, bool tracked, Datum *result, bool *isnull)
{
	FunctionCallInfo fcinfo = (FunctionCallInfo) DatumGetPointer(binding);

	fcinfo->isnull = false;
	*result = tracked ? specjit_call_tracked(fcinfo) : FunctionCallInvoke(fcinfo);
	*isnull = fcinfo->isnull;
}

void
assign(const Frame *frame, Datum value, bool isnull, int attno, bool read_only)
{
	if (read_only && !isnull && unlikely(VARATT_IS_EXTERNAL(DatumGetPointer(value))))
		value = MakeExpandedObjectReadOnlyInternal(value);
	frame->result->tts_values[attno - 1] = value;
	frame->result->tts_isnull[attno - 1] = isnull;
}

/* The states of the row's group, which the node has found. */
AggStatePerGroup
current_group(const Frame *frame)
{
	return frame->agg->all_pergroups[0];
}

AggStatePerGroup
group_state(AggStatePerGroup groups, int transno)
{
	return &groups[transno];
}

void
call_transition(Frame *frame, AggStatePerGroup groups, int transno)
{
	specjit_advance(frame, groups, transno);
}

void
interpret_transition(Frame *frame, AggStatePerGroup groups, int transno)
{
	frame->handed_back++;
	specjit_interpret_transition(frame, groups, transno);
}

void
finish_transitions(Frame *frame, AggStatePerGroup groups, int first)
{
	frame->handed_back++;
	specjit_finish_transitions(frame, groups, first);
}

bool
flag(Datum binding)
{
	return *(const bool *) DatumGetPointer(binding);
}

bool
raise_flag(Datum binding)
{
	return *(bool *) DatumGetPointer(binding) = true;
}

/* Of a nested loop's outer row, which has been deformed. */
void
held_column(Datum binding, int attno, Datum *result, bool *isnull)
{
	const TupleTableSlot *slot = *(TupleTableSlot *const *) DatumGetPointer(binding);

	*result = slot->tts_values[attno - 1];
	*isnull = slot->tts_isnull[attno - 1];
}

/* For specjit.debug_hand_back_interval.  It is bound to that, and then to a count of its uses. */
bool
fail_at_intervals(Datum binding, bool *result)
{
	int64 *interval_and_count = (int64 *) DatumGetPointer(binding);

	*result = true;
	return ++interval_and_count[1] % interval_and_count[0] != 0;
}

void
tally_add(Frame *frame, int number, int64 rows)
{
	frame->tallies[number] += rows;
}

void
report_taken(Frame *frame, int64 rows)
{
	frame->taken = rows;
}

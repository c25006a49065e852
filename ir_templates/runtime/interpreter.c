/* Where kernels hand work to the server's own code: subtrees, counted calls and transitions. */
#include "ir_templates/frame.h"

#include "executor/execExpr.h"
#include "pgstat.h"

Datum
specjit_interpret(Frame *frame, Subtree *subtree, bool *isnull)
{
	Assert(subtree->state != NULL);
	if (frame->page.present != NULL)
		frame->page.present(frame, subtree->reads_outer);
	return ExecEvalExpr(subtree->state, frame->econtext, isnull);
}

Datum
specjit_call_tracked(FunctionCallInfo fcinfo)
{
	PgStat_FunctionCallUsage usage;
	Datum result;

	pgstat_init_function_usage(fcinfo, &usage);
	result = FunctionCallInvoke(fcinfo);
	pgstat_end_function_usage(&usage, true);
	return result;
}

/* False if the row is not for the transition function, or not yet. */
static bool
passes_input(AggState *agg, AggStatePerTrans pertrans)
{
	const NullableDatum *arguments = pertrans->transfn_fcinfo->args;

	for (int i = 1; pertrans->transfn.fn_strict && i <= pertrans->numTransInputs; i++)
	{
		if (arguments[i].isnull)
			return false;
	}
	if (!aggregate_sorts(pertrans))
		return pertrans->numDistinctCols == 0 || !compat_is_repeat(agg, pertrans);
	tuplesort_putdatum(pertrans->sortstates[0], arguments[1].value, arguments[1].isnull);
	return false;
}

/* False if a strict function is not to be called, though its state may have been started. */
static bool
passes_state(Frame *frame, AggStatePerTrans pertrans, AggStatePerGroup group)
{
	if (!group->noTransValue)
		return !group->transValueIsNull;
	ExecAggInitGroup(frame->agg, pertrans, group, frame->aggcontext);
	return false;
}

void
specjit_advance(Frame *frame, AggStatePerGroup groups, int transno)
{
	AggState *agg = frame->agg;
	AggStatePerTrans pertrans = &agg->pertrans[transno];
	FunctionCallInfo fcinfo = pertrans->transfn_fcinfo;
	MemoryContext caller = CurrentMemoryContext;
	AggStatePerGroup group;
	Datum value;

	if (groups == NULL || !passes_input(agg, pertrans))
		return;
	group = &groups[transno];
	if (pertrans->transfn.fn_strict && !passes_state(frame, pertrans, group))
		return;

	agg->curaggcontext = frame->aggcontext;
	agg->current_set = 0;
	agg->curpertrans = pertrans;
	fcinfo->args[0] = (NullableDatum) {group->transValue, group->transValueIsNull};
	fcinfo->isnull = false;
	value = FunctionCallInvoke(fcinfo);
	if (!pertrans->transtypeByVal && value != group->transValue)
		value = compat_adopt_state(agg, pertrans, value, fcinfo->isnull, group);
	group->transValue = value;
	group->transValueIsNull = fcinfo->isnull;
	MemoryContextSwitchTo(caller);
}

void
specjit_interpret_transition(Frame *frame, AggStatePerGroup groups, int transno)
{
	AggStatePerTrans pertrans = &frame->agg->pertrans[transno];
	NullableDatum *arguments = pertrans->transfn_fcinfo->args;
	Subtree *inputs = frame->transition_inputs[transno];
	bool isnull;

	Assert(inputs != NULL);
	if (inputs[0].expr != NULL &&
		(!DatumGetBool(specjit_interpret(frame, &inputs[0], &isnull)) || isnull))
		return;
	for (int i = 1; i <= pertrans->numTransInputs; i++)
		arguments[i].value = specjit_interpret(frame, &inputs[i], &arguments[i].isnull);
	specjit_advance(frame, groups, transno);
}

void
finish_transitions(Frame *frame, AggStatePerGroup states, int status)
{
	MemoryContext caller = MemoryContextSwitchTo(frame->econtext->ecxt_per_tuple_memory);

	Assert(status >= KERNEL_HAND_BACK_FROM &&
		   status - KERNEL_HAND_BACK_FROM < frame->agg->numtrans);
	for (int transno = status - KERNEL_HAND_BACK_FROM; transno < frame->agg->numtrans; transno++)
		specjit_interpret_transition(frame, states, transno);
	MemoryContextSwitchTo(caller);
}

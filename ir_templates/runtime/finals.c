/*
 * From a group's states to one aggregate's result, for the nodes that we finish ourselves.  The
 * final function, or for a partial aggregate the serial one, is called with the arguments and
 * context that an Agg node would give it.
 */
#include "ir_templates/frame.h"

#include "utils/expandeddatum.h"

static Datum
call_unless_null(FunctionCallInfo call, int16 result_length, bool *isnull)
{
	Datum result;

	*isnull = true;
	for (int i = 0; call->flinfo->fn_strict && i < call->nargs; i++)
	{
		if (call->args[i].isnull)
			return 0;
	}
	call->isnull = false;
	result = FunctionCallInvoke(call);
	*isnull = call->isnull;
	return MakeExpandedObjectReadOnly(result, *isnull, result_length);
}

/* After the state come the direct arguments, and then a NULL for each of any others. */
static Datum
call_final(AggState *agg, AggStatePerAgg aggregate, NullableDatum state, bool *isnull)
{
	LOCAL_FCINFO(call, FUNC_MAX_ARGS);
	Datum result;

	InitFunctionCallInfoData(*call, &aggregate->finalfn, aggregate->numFinalArgs,
							 agg->pertrans[aggregate->transno].aggCollation, (Node *) agg, NULL);
	call->args[0] = state;
	for (int i = 1; i < call->nargs; i++)
	{
		call->args[i] = (NullableDatum) {0, true};
		if (i <= list_length(aggregate->aggdirectargs))
			call->args[i].value = ExecEvalExpr(list_nth(aggregate->aggdirectargs, i - 1),
											   agg->ss.ps.ps_ExprContext, &call->args[i].isnull);
	}
	agg->curperagg = aggregate;
	result = call_unless_null(call, aggregate->resulttypeLen, isnull);
	agg->curperagg = NULL;
	return result;
}

Datum
specjit_finish_aggregate(const Finished *group, int aggno, bool *isnull)
{
	AggState *agg = group->agg;
	AggStatePerAgg aggregate = &agg->peragg[aggno];
	AggStatePerTrans pertrans = &agg->pertrans[aggregate->transno];
	const AggStatePerGroupData *stored = &group->states[aggregate->transno];
	bool is_partial = DO_AGGSPLIT_SKIPFINAL(agg->aggsplit);
	NullableDatum state = {MakeExpandedObjectReadOnly(stored->transValue, stored->transValueIsNull,
													  pertrans->transtypeLen),
						   stored->transValueIsNull};

	*isnull = state.isnull;
	if (!OidIsValid(is_partial ? pertrans->serialfn_oid : aggregate->finalfn_oid))
		return state.value;
	agg->curaggcontext = group->memory;
	if (!is_partial)
		return call_final(agg, aggregate, state, isnull);
	pertrans->serialfn_fcinfo->args[0] = state;
	return call_unless_null(pertrans->serialfn_fcinfo, aggregate->resulttypeLen, isnull);
}

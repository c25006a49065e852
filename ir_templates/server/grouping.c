/*
 * Having the server prepare an Agg node's transitions in other ways than its plan says.  It goes by
 * the node's fields, which are changed for the length of the call.
 */
#include "grouping.h"

#include "nodes/makefuncs.h"

ExprState *
transitions_prepare(AggState *agg, int nsets, ExprContext *memory, const bool *wanted)
{
	const AggState saved = *agg;
	size_t size = sizeof(AggStatePerTransData) * agg->numtrans;
	AggStatePerTrans originals = memcpy(palloc(size), agg->pertrans, size);
	ExprState *transitions;

	for (int i = 0; i < agg->numtrans; i++)
	{
		AggStatePerTrans pertrans = &agg->pertrans[i];

		aggregate_forget_distinct(pertrans);
		if (wanted == NULL || wanted[i])
			continue;
		pertrans->aggref = memcpy(palloc(sizeof(Aggref)), pertrans->aggref, sizeof(Aggref));
		pertrans->aggref->aggfilter = (Expr *) makeBoolConst(false, false);
	}
	agg->aggstrategy = AGG_HASHED;
	agg->num_hashes = nsets;
	agg->hashcontext = memory;
	agg->ss.ps.outeropsfixed = false;
	transitions = ExecBuildAggTrans(agg, agg->phase, false, true, true);
	agg->aggstrategy = saved.aggstrategy;
	agg->num_hashes = saved.num_hashes;
	agg->hashcontext = saved.hashcontext;
	agg->ss.ps.outeropsfixed = saved.ss.ps.outeropsfixed;
	memcpy(agg->pertrans, originals, size);
	pfree(originals);
	return transitions;
}

/* Such a node has no hashed phase, which would be number 0. */
void
transitions_renew(AggState *agg)
{
	for (AggStatePerPhase phase = &agg->phases[1]; phase < &agg->phases[agg->numphases]; phase++)
		phase->evaltrans = phase->evaltrans_cache[0][0] =
			ExecBuildAggTrans(agg, phase, true, false, false);
}

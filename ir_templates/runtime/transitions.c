/*
 * Where kernels hand an aggregate's transition to the server's own code: one that has no template,
 * one that has failed, and a state that has to grow.
 */
#include "ir_templates/frame.h"

#include "executor/execExpr.h"
#include "utils/tuplesort.h"
#include "utils/varlena.h"

#include "ir_templates/operators/growing.h"

static void
sort_input(AggStatePerTrans pertrans)
{
	const NullableDatum *arguments = &pertrans->transfn_fcinfo->args[1];
	TupleTableSlot *slot = pertrans->sortslot;

	if (pertrans->numInputs == 1)
	{
		tuplesort_putdatum(pertrans->sortstates[0], arguments->value, arguments->isnull);
		return;
	}
	ExecClearTuple(slot);
	for (int i = 0; i < pertrans->numInputs; i++)
	{
		slot->tts_values[i] = arguments[i].value;
		slot->tts_isnull[i] = arguments[i].isnull;
	}
	tuplesort_puttupleslot(pertrans->sortstates[0], ExecStoreVirtualTuple(slot));
}

/* False if the row is not for the transition function, or not yet. */
static bool
passes_input(const Frame *frame, AggStatePerTrans pertrans)
{
	const NullableDatum *arguments = pertrans->transfn_fcinfo->args;

	for (int i = 1; pertrans->transfn.fn_strict && i <= pertrans->numTransInputs; i++)
	{
		if (arguments[i].isnull)
			return false;
	}
	if (frame->grouping.out_of_order)
		return true;
	if (!aggregate_sorts(pertrans))
		return pertrans->numDistinctCols == 0 || !compat_is_repeat(frame->agg, pertrans);
	sort_input(pertrans);
	return false;
}

/* False if a strict function is not to be called, though its state may have been started. */
static bool
passes_state(const Growing *use, AggStatePerGroup group)
{
	if (!group->noTransValue)
		return !group->transValueIsNull;
	ExecAggInitGroup(use->agg, use->pertrans, group, use->memory);
	return false;
}

static inline void
advance_state(const Growing *use, AggStatePerGroup group)
{
	AggState *agg = use->agg;
	AggStatePerTrans pertrans = use->pertrans;
	FunctionCallInfo fcinfo = pertrans->transfn_fcinfo;
	MemoryContext caller = CurrentMemoryContext;
	Datum value;

	if (pertrans->transfn.fn_strict && !passes_state(use, group))
		return;
	agg->curaggcontext = use->memory;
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

/* The kernel may allocate nothing itself, and so never reset its own memory. */
void
specjit_grow(const Growing *use, AggStatePerGroup group, Datum first, bool isnull, Datum second)
{
	MemoryContext caller = MemoryContextSwitchTo(use->scratch);
	NullableDatum *arguments = use->pertrans->transfn_fcinfo->args;

	arguments[1] = (NullableDatum) {first, isnull};
	if (use->pertrans->numTransInputs > 1)
		arguments[2] = (NullableDatum) {second, false};
	advance_state(use, group);
	MemoryContextSwitchTo(caller);
	reset_if_used(use->scratch);
}

void
specjit_replace_string(const Growing *use, AggStatePerGroup group, Datum value)
{
	size_t size = VARSIZE_ANY(DatumGetPointer(value));

	if (VARSIZE_ANY(DatumGetPointer(group->transValue)) < size)
	{
		pfree(DatumGetPointer(group->transValue));
		group->transValue =
			PointerGetDatum(MemoryContextAlloc(use->memory->ecxt_per_tuple_memory, size));
	}
	memcpy(DatumGetPointer(group->transValue), DatumGetPointer(value), size);
}

int
specjit_collate(const Growing *use, const char *a, size_t a_length, const char *b, size_t b_length)
{
	return varstr_cmp(a, (int) a_length, b, (int) b_length, use->pertrans->aggCollation);
}

void
specjit_advance(Frame *frame, AggStatePerGroup groups, int transno)
{
	AggStatePerTrans pertrans = &frame->agg->pertrans[transno];
	const Growing use = {frame->agg, pertrans, frame->aggcontext, NULL};
	Grouping *grouping = &frame->grouping;
	int first = grouping->failed_set;

	grouping->failed_set = 0;
	if (!passes_input(frame, pertrans))
		return;
	if (grouping->nsets <= 1 && groups != NULL)
		advance_state(&use, &groups[transno]);
	for (int set = first; grouping->nsets > 1 && set < grouping->nsets; set++)
	{
		if (grouping->sets[set] != NULL)
			advance_state(&use, &grouping->sets[set][transno]);
	}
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

/* The kernel itself may allocate nothing, and so never reset its own memory. */
void
specjit_finish_transitions(Frame *frame, AggStatePerGroup groups, int first)
{
	MemoryContext caller = MemoryContextSwitchTo(frame->agg->tmpcontext->ecxt_per_tuple_memory);

	for (int transno = first; transno < frame->agg->numtrans; transno++)
	{
		if (frame->transition_inputs[transno] != NULL)
			specjit_interpret_transition(frame, groups, transno);
	}
	MemoryContextSwitchTo(caller);
	ResetExprContext(frame->agg->tmpcontext);
}

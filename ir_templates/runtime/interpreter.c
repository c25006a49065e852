/* Where kernels hand work to the server's own code: subtrees, counted calls and transitions. */
#include "ir_templates/frame.h"

#include "executor/execExpr.h"
#include "pgstat.h"

#include "ir_templates/operators/form.h"
#include "ir_templates/server/subplans.h"

/* A page's kernel keeps its row out of the slot until somebody asks. */
static TupleTableSlot *
source_row(Frame *frame)
{
	if (frame->page.present != NULL)
		frame->page.present(frame);
	return frame->econtext->ecxt_scantuple;
}

static TupleTableSlot *
gather_matched(const Subtree *subtree)
{
	TupleTableSlot *slot = ExecClearTuple(subtree->matched);

	for (int i = 0; i < list_length(subtree->matched_columns); i++)
	{
		const MatchedColumn *column = list_nth(subtree->matched_columns, i);
		HeapTupleData tuple = {0};

		slot->tts_isnull[i] = true;
		if (column->slot != NULL)
			slot->tts_values[i] = slot_getattr(*column->slot, column->attno, &slot->tts_isnull[i]);
		if (column->slot != NULL || *column->tuple == NULL)
			continue;
		tuple.t_data = minimal_tuple_header(*column->tuple);
		slot->tts_values[i] =
			heap_getattr(&tuple, column->attno, column->descriptor, &slot->tts_isnull[i]);
	}
	return ExecStoreVirtualTuple(slot);
}

/* Either state may be the one that builds the table. */
static void
share_tables(const List *pairs, bool to_own)
{
	for (int i = 0; i < list_length(pairs); i += 2)
		subplan_share_table(list_nth(pairs, i + !to_own), list_nth(pairs, i + to_own));
}

Datum
specjit_interpret(Frame *frame, Subtree *subtree, bool *isnull)
{
	Datum result;

	Assert(subtree->state != NULL);
	(void) source_row(frame);
	if (subtree->matched != NULL)
		frame->econtext->ecxt_outertuple = gather_matched(subtree);
	share_tables(subtree->hashed_subplans, true);
	result = ExecEvalExpr(subtree->state, frame->econtext, isnull);
	share_tables(subtree->hashed_subplans, false);
	return result;
}

Datum
specjit_system_column(Frame *frame, int attno, bool *isnull)
{
	return slot_getsysattr(source_row(frame), attno, isnull);
}

bool
specjit_copy_row(Frame *frame, Formed *formed)
{
	bool is_copy;
	MinimalTuple tuple = ExecFetchSlotMinimalTuple(source_row(frame), &is_copy);
	bool fits = tuple->t_len <= sizeof(FormBuffer);

	if (fits)
		formed->tuple = memcpy(formed->buffer, tuple, tuple->t_len);
	if (is_copy)
		heap_free_minimal_tuple(tuple);
	return fits;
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

/* The kernel itself may allocate nothing, and so never reset its own memory. */
void
specjit_finish_transitions(Frame *frame, AggStatePerGroup groups, int first)
{
	MemoryContext caller = MemoryContextSwitchTo(frame->agg->tmpcontext->ecxt_per_tuple_memory);

	for (int transno = first; transno < frame->agg->numtrans; transno++)
		specjit_interpret_transition(frame, groups, transno);
	MemoryContextSwitchTo(caller);
	ResetExprContext(frame->agg->tmpcontext);
}

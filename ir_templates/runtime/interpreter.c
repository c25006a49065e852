/*
 * Where kernels hand work to the server's own code: subtrees and counted calls.  A
 * kernel keeps its rows out of slots, so they are first put where that code will look for them.
 */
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
		if (column->group != NULL)
			slot->tts_values[i] =
				specjit_finish_aggregate(column->group, column->attno - 1, &slot->tts_isnull[i]);
		if (column->slot != NULL)
			slot->tts_values[i] = slot_getattr(*column->slot, column->attno, &slot->tts_isnull[i]);
		if (column->tuple == NULL || *column->tuple == NULL)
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
	TupleTableSlot *row = source_row(frame);
	MinimalTuple tuple;
	bool is_copy;
	bool fits;

	if ((formed->tuple = copy_heap_row(row, formed->buffer)) != NULL)
		return true;
	tuple = ExecFetchSlotMinimalTuple(row, &is_copy);
	fits = tuple->t_len <= sizeof(FormBuffer);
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

/*
 * Reading a window's partitions, marking peers as they come, and finding the ends of its frame.
 * Peers are rows that tie in the window's order.  Each row is compared once, with the one before
 * it, and the marks are read after that.
 */
#include "internal.h"

static pg_noinline bool
are_equal_slowly(Window *window, WindowKey *key, Datum a, Datum b)
{
	ExprContext *econtext = window->node->tmpcontext;
	Bytes left = {DatumGetPointer(a), key->type->length};
	Bytes right = {DatumGetPointer(b), key->type->length};
	MemoryContext caller;
	bool equal;

	if (!key->type->byval &&
		(key->type->length > 0 || (bytes_in_place(a, &left) && bytes_in_place(b, &right))))
	{
		equal = bytes_equal(left, right);
		if (equal || key->bytes_decide)
			return equal;
		if (key->type->equality == EQUAL_NUMERIC)
			return packed_order(a, b) == 0;
	}
	caller = MemoryContextSwitchTo(econtext->ecxt_per_tuple_memory);
	equal = DatumGetBool(FunctionCall2Coll(&key->equal, key->collation, a, b));
	MemoryContextSwitchTo(caller);
	reset_if_used(econtext->ecxt_per_tuple_memory);
	return equal;
}

/* With the last row that was stored.  Later keys differ more often. */
static inline bool
continues(Window *window, WindowKey *keys, int nkeys, MinimalTuple row)
{
	for (int i = nkeys - 1; i >= 0; i--)
	{
		WindowKey *key = &keys[i];
		bool nulls[2];
		Datum value = tuple_value(&window->layout, row, key->column, &nulls[0]);
		Datum last = tuple_value(&window->layout, window->rows.last, key->column, &nulls[1]);

		if (nulls[0] != nulls[1])
			return false;
		if (value != last && ((key->type->byval && key->bytes_decide) ||
							  !are_equal_slowly(window, key, value, last)))
			return false;
	}
	return true;
}

static inline MinimalTuple
next_input(Window *window)
{
	TupleTableSlot *row = ExecProcNode(outerPlanState(window->node));

	return TupIsNull(row) ? NULL : layout_form(&window->layout, row);
}

static inline void
store(Window *window, MinimalTuple row, bool is_peer)
{
	row = rows_add(&window->rows, row);
	row->t_infomask2 = (row->t_infomask2 & ~STARTS_GROUP) | (is_peer ? 0 : STARTS_GROUP);
}

/* Like the server, it reads a partition to its end once any of it is on the disk. */
void
read_rows(Window *window, int64 position)
{
	const WindowAgg *plan = window->plan;

	if (unlikely(window->rows.on_disk > 0))
		position = WHOLE_PARTITION;
	while (!window->is_complete && window->end <= position)
	{
		MinimalTuple row = next_input(window);

		if (row == NULL || !continues(window, window->partition_keys, plan->partNumCols, row))
		{
			window->is_complete = true;
			window->has_next = row != NULL;
			if (row != NULL)
				store(window, row, true);
		}
		else if (window->node->status != WINDOWAGG_PASSTHROUGH_STRICT)
		{
			store(window, row,
				  window->order_keys == NULL ||
					  continues(window, window->order_keys, plan->ordNumCols, row));
			window->end++;
		}
	}
}

/* Leaves it empty if the input is. */
void
begin_partition(Window *window)
{
	MinimalTuple first = window->has_next ? NULL : next_input(window);
	int64 start;

	if (first != NULL)
		store(window, first, true);
	window->is_complete = first == NULL && !window->has_next;
	window->has_next = false;
	window->end = rows_end(&window->rows);
	start = window->end - !window->is_complete;
	window->start = window->current = window->group_start = window->base = window->upto = start;
	window->head.position = window->tail.position = start;
	window->head.known_at = window->tail.known_at = -1;
	window->group = window->head.group = window->tail.group = 0;
	if (window->rows.oldest_end <= start)
		rows_release(&window->rows, start);
}

/* As far as the partition goes. */
static inline int64
clamp(Window *window, int64 position)
{
	if (position <= window->current + 1)
		return Max(position, window->start);
	return has_row(window, position - 1) ? position : window->end;
}

static inline void
step(Window *window, Edge *edge)
{
	CHECK_FOR_INTERRUPTS();
	if (has_row(window, ++edge->position))
		edge->group += starts_group(rows_at(&window->rows, &edge->reader, edge->position));
}

/* NULLs are peers of one another, and are further from any value than any offset. */
static bool
is_before_edge(Window *window, Edge *edge, bool is_head)
{
	WindowAggState *node = window->node;
	int column = window->plan->ordColIdx[0] - 1;
	bool precedes = (window->options & (is_head ? FRAMEOPTION_START_OFFSET_PRECEDING
												: FRAMEOPTION_END_OFFSET_PRECEDING)) != 0;
	bool nulls[2];
	Datum value = tuple_value(
		&window->layout, rows_at(&window->rows, &edge->reader, edge->position), column, &nulls[0]);
	Datum current =
		tuple_value(&window->layout, rows_at(&window->rows, &window->reader, window->current),
					column, &nulls[1]);
	MemoryContext caller;
	bool is_inside;

	if (nulls[0] || nulls[1])
		return nulls[0] == nulls[1] ? !is_head : nulls[0] == node->inRangeNullsFirst;
	caller = MemoryContextSwitchTo(node->tmpcontext->ecxt_per_tuple_memory);
	is_inside = DatumGetBool(FunctionCall5Coll(
		is_head ? &node->startInRangeFunc : &node->endInRangeFunc, node->inRangeColl, value,
		current, edge->offset, BoolGetDatum(precedes == node->inRangeAsc),
		BoolGetDatum(is_head != node->inRangeAsc)));
	MemoryContextSwitchTo(caller);
	reset_if_used(node->tmpcontext->ecxt_per_tuple_memory);
	return is_inside != is_head;
}

void
find_head(Window *window)
{
	Edge *head = &window->head;

	head->known_at = window->current;
	if (window->options & FRAMEOPTION_START_UNBOUNDED_PRECEDING)
		return;
	if (window->options & FRAMEOPTION_ROWS)
		head->position = clamp(window, window->current + head->rows);
	else if (window->options & FRAMEOPTION_START_CURRENT_ROW)
		head->position = window->group_start;
	else
	{
		while (head->position < window->end &&
			   (window->options & FRAMEOPTION_RANGE ? is_before_edge(window, head, true)
													: head->group < window->group + head->rows))
			step(window, head);
	}
}

/* CURRENT ROW is an offset of no groups. */
void
find_tail_edge(Window *window)
{
	Edge *tail = &window->tail;
	bool by_values =
		(window->options & FRAMEOPTION_RANGE) && (window->options & FRAMEOPTION_END_OFFSET);

	tail->known_at = window->current;
	if (window->options & FRAMEOPTION_END_UNBOUNDED_FOLLOWING)
		tail->position = clamp(window, WHOLE_PARTITION);
	else if (window->options & FRAMEOPTION_ROWS)
		tail->position = clamp(window, window->current + tail->rows + 1);
	else
	{
		while (tail->position < window->end &&
			   (by_values ? is_before_edge(window, tail, false)
						  : tail->group <= window->group + tail->rows))
			step(window, tail);
	}
}

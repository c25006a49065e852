/*
 * Forming and deforming by a loop, for the rows that no kernel has taken.  Columns at fixed offsets
 * are found once, for the layout.  A row that does not fit in the buffer is formed by the server.
 */
#include "tuples.h"

#include "ir_templates/server/grouping.h"
#include "jit_plugin/lower/lower.h"

static TupleDesc
without_short_headers(TupleDesc descriptor)
{
	TupleDesc plain = CreateTemplateTupleDesc(descriptor->natts);
	TupleDesc source = CreateTupleDescCopy(descriptor);

	for (int i = 0; i < descriptor->natts; i++)
	{
		TupleDescAttr(source, i)->attstorage = TYPSTORAGE_PLAIN;
		TupleDescCopyEntry(plain, (AttrNumber) (i + 1), source, (AttrNumber) (i + 1));
	}
	return descriptor_finish(plain);
}

void
layout_init(TupleLayout *layout, TupleDesc descriptor, bool keeps_headers)
{
	int offset = 0;

	*layout = (TupleLayout) {
		.descriptor = keeps_headers ? without_short_headers(descriptor) : descriptor,
		.columns = palloc(sizeof(TupleColumn) * descriptor->natts),
		.formed.buffer = palloc(sizeof(FormBuffer)),
		.memory = CurrentMemoryContext,
	};
	for (int i = 0; i < descriptor->natts; i++)
	{
		const FormData_pg_attribute *attribute = TupleDescAttr(layout->descriptor, i);
		TupleColumn *column = &layout->columns[i];

		*column =
			(TupleColumn) {attribute->attlen, (int16) attribute_alignment(attribute),
						   attribute->attbyval, attribute->attstorage != TYPSTORAGE_PLAIN, -1};
		if (offset >= 0 && (column->length > 0 || offset % column->align == 0))
		{
			column->offset = (int32) TYPEALIGN(column->align, offset);
			layout->last_fixed = i;
		}
		offset = column->offset >= 0 && column->length > 0 ? column->offset + column->length : -1;
	}
}

/* NULL unless it fits in the buffer. */
static inline MinimalTuple
form_values(const TupleLayout *layout, const TupleTableSlot *row)
{
	int natts = layout->descriptor->natts;
	Forming forming = forming_begin(&layout->formed);

	if (natts == 0 || natts > MAX_FORMED_COLUMNS)
		return NULL;
	for (int i = 0; i < natts; i++)
	{
		const TupleColumn *column = &layout->columns[i];
		Datum value = row->tts_values[i];

		if (row->tts_isnull[i])
			continue;
		if (column->byval)
		{
			/* Whole words, so that nothing is called.  The buffer has room for the excess. */
			memset(forming.data + forming.offset, 0, sizeof(Datum));
			forming.offset = TYPEALIGN(column->align, forming.offset);
			memcpy(forming.data + forming.offset, &value, sizeof(Datum));
			forming.offset += column->length;
			forming.present |= UINT64CONST(1) << i;
		}
		else if (column->length < -1 || !forming_put(&forming, i, value, column->length,
													 column->align, false, column->packable))
			return NULL;
	}
	return forming_finish(&forming, natts);
}

MinimalTuple
layout_form(TupleLayout *layout, TupleTableSlot *row)
{
	MinimalTuple tuple =
		TTS_IS_MINIMALTUPLE(row) ? ((MinimalTupleTableSlot *) row)->mintuple : NULL;
	bool has_values = TTS_IS_VIRTUAL(row) || TTS_IS_MINIMALTUPLE(row);
	MemoryContext caller;

	if (tuple == NULL)
		tuple = has_values ? form_values(layout, row) : copy_heap_row(row, layout->formed.buffer);
	if (likely(tuple != NULL))
		return tuple;
	if (layout->oversized != NULL)
		pfree(layout->oversized);
	caller = MemoryContextSwitchTo(layout->memory);
	layout->oversized =
		has_values ? form_minimal_tuple(layout->descriptor, row->tts_values, row->tts_isnull)
				   : ExecCopySlotMinimalTuple(row);
	MemoryContextSwitchTo(caller);
	return layout->oversized;
}

Datum
tuple_walk(const TupleLayout *layout, MinimalTuple tuple, int column, bool *isnull)
{
	HeapTupleHeader header = minimal_tuple_header(tuple);
	const char *data = tuple_data(header);
	bool has_nulls = (tuple->t_infomask & HEAP_HASNULL) != 0;
	int i = has_nulls ? 0 : layout->last_fixed;
	uint64 offset = layout->columns[i].offset;

	*isnull = !tuple_has_attribute(header, column + 1);
	if (*isnull)
		return 0;
	for (;; i++)
	{
		const TupleColumn *next = &layout->columns[i];

		if (has_nulls && att_isnull(i, tuple->t_bits))
			continue;
		offset = attribute_start(data, offset, next->length, next->align);
		if (i == column)
			return attribute_fetch(data + offset, next->length, next->byval);
		offset = attribute_end(data, offset, next->length);
	}
}

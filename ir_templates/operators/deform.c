/* The steps of tuple deforming.  The emitter strings them together for one layout. */
#include "deform.h"

TupleTableSlot *
scan_slot(const Frame *frame)
{
	return frame->econtext->ecxt_scantuple;
}

TupleTableSlot *
outer_slot(const Frame *frame)
{
	return frame->econtext->ecxt_outertuple;
}

TupleTableSlot *
inner_slot(const Frame *frame)
{
	return frame->econtext->ecxt_innertuple;
}

/* Does the slot hold a tuple of the expected kind, with work still to do on it? */
bool
slot_needs_kernel(const TupleTableSlot *slot, Datum binding, int natts)
{
	const InputLayout *layout = (const InputLayout *) DatumGetPointer(binding);

	return slot->tts_nvalid < natts && slot->tts_ops == layout->ops &&
		   slot->tts_tupleDescriptor == layout->descriptor;
}

void
slot_deform_by_server(TupleTableSlot *slot, int natts)
{
	if (unlikely(slot->tts_nvalid < natts))
		slot_getsomeattrs_int(slot, natts);
}

Datum
slot_value(const TupleTableSlot *slot, int attno)
{
	return slot->tts_values[attno - 1];
}

bool
slot_is_null(const TupleTableSlot *slot, int attno)
{
	return slot->tts_isnull[attno - 1];
}

HeapTupleHeader
slot_tuple(const TupleTableSlot *slot, bool minimal)
{
	if (minimal)
		return ((const MinimalTupleTableSlot *) slot)->tuple->t_data;
	return ((const HeapTupleTableSlot *) slot)->tuple->t_data;
}

void
slot_set_value(TupleTableSlot *slot, int attno, Datum value, bool isnull)
{
	slot->tts_values[attno - 1] = value;
	slot->tts_isnull[attno - 1] = isnull;
}

/* Leaves the slot so that the server can go on deforming from where the kernel stopped. */
void
slot_set_deformed(TupleTableSlot *slot, bool minimal, int natts, uint64 offset)
{
	slot->tts_nvalid = (AttrNumber) natts;
	slot_distrust_offsets(slot);
	if (minimal)
		((MinimalTupleTableSlot *) slot)->off = offset;
	else
		((HeapTupleTableSlot *) slot)->off = offset;
}

/*
 * No NULLs, and no attribute missing from the end.  NOT NULL constraints are never relied on: an
 * old snapshot can see rows from before one was added.
 */
bool
tuple_is_dense(HeapTupleHeader tuple, int natts)
{
	return !(tuple->t_infomask & HEAP_HASNULL) && HeapTupleHeaderGetNatts(tuple) >= natts;
}

const char *
deform_data(HeapTupleHeader tuple)
{
	return tuple_data(tuple);
}

/*
 * A bit for each of the 64 attributes after the first "skipped": set if it is stored, and not NULL.
 */
uint64
deform_presence(HeapTupleHeader tuple, int skipped)
{
	int count = Min((int) HeapTupleHeaderGetNatts(tuple) - skipped, 64);
	int bytes = (count + 7) / 8;
	uint64 stored;

	if (count <= 0)
		return 0;
	stored = ~UINT64CONST(0) >> (64 - count);
	if (!(tuple->t_infomask & HEAP_HASNULL))
		return stored;
	return stored &
		   load_word_before((const char *) tuple->t_bits + skipped / 8 + bytes) >> (64 - 8 * bytes);
}

uint64
deform_start(const char *data, uint64 offset, int length, int align)
{
	return attribute_start(data, offset, length, align);
}

uint64
deform_end(const char *data, uint64 start, int length)
{
	return attribute_end(data, start, length);
}

Datum
deform_fetch(const char *data, uint64 start, int length, bool byval)
{
	return attribute_fetch(data + start, length, byval);
}

uint64
deform_skip(Datum binding, HeapTupleHeader tuple, uint64 offset, int first, int last)
{
	const InputLayout *layout = (const InputLayout *) DatumGetPointer(binding);

	return specjit_skip_attributes(layout, tuple, offset, first, last);
}

/* For an absent attribute that has a default: is it a stored NULL, rather than beyond the end? */
bool
deform_is_stored(HeapTupleHeader tuple, int attno)
{
	return attno <= HeapTupleHeaderGetNatts(tuple);
}

Datum
deform_default(Datum binding, int attno)
{
	return ((const InputLayout *) DatumGetPointer(binding))->attributes[attno - 1].default_value;
}

/*
 * Forming a minimal tuple, byte for byte as the server would, in memory that the library provides.
 */
#ifndef SPECJIT_FORM_H
#define SPECJIT_FORM_H

#include "ir_templates/frame.h"

#include "access/htup_details.h"

#include "ir_templates/bounds.h"

/*
 * The buffer is of a fixed size, so a row whose values are longer than this is handed back.  The
 * server toasts at about this length, so few stored rows are.
 */
#define FORM_DATA_BYTES 2048

/*
 * The header's length depends on whether there are NULLs, so it is written last, before the data.
 */
#define FORM_HEADER_BYTES MAXALIGN(SizeofMinimalTupleHeader + MAX_FORMED_COLUMNS / 8)

/* Values that are passed by value, and their padding, are written without looking for room. */
#define FORM_SLACK_BYTES ((MAX_FORMED_COLUMNS + 1) * sizeof(uint64))

typedef struct FormBuffer
{
	uint64 words[(FORM_HEADER_BYTES + FORM_DATA_BYTES + FORM_SLACK_BYTES) / sizeof(uint64)];
} FormBuffer;

typedef struct Formed
{
	FormBuffer *buffer; /* set by its owner */
	MinimalTuple tuple; /* within that */
} Formed;

typedef struct Forming
{
	char *data;
	uint64 offset;
	uint64 present; /* a bit for each column so far that is not NULL */
	uint16 flags;
} Forming;

INLINE Forming
forming_begin(const Formed *formed)
{
	return (Forming) {.data = (char *) formed->buffer + FORM_HEADER_BYTES};
}

/* Padding must be zeros, which is how a reader tells it from a one-byte header. */
INLINE char *
claim(Forming *forming, uint64 size, int align)
{
	uint64 start = TYPEALIGN(align, forming->offset);

	if (align > 1)
		memset(forming->data + forming->offset, 0, align);
	forming->offset = start + size;
	return forming->data + start;
}

INLINE bool
put_varlena(Forming *forming, const char *value, int align, bool packable)
{
	uint64 size;
	char *to;

	if (unlikely(VARATT_IS_EXTERNAL(value)))
		return false;
	size = VARSIZE_ANY(value);
	if (unlikely(forming->offset + size > FORM_DATA_BYTES))
		return false;
	forming->flags |= HEAP_HASVARWIDTH;
	if (likely(VARATT_IS_SHORT(value)))
		memcpy(claim(forming, size, 1), value, size);
	else if (packable && VARATT_CAN_MAKE_SHORT(value))
	{
		to = claim(forming, VARATT_CONVERTED_SHORT_SIZE(value), 1);
		SET_VARSIZE_SHORT(to, VARATT_CONVERTED_SHORT_SIZE(value));
		memcpy(to + VARHDRSZ_SHORT, VARDATA(value), size - VARHDRSZ);
	}
	else
		memcpy(claim(forming, size, align), value, size);
	return true;
}

/* For a value that is not NULL.  False if it is external, or does not fit. */
INLINE bool
forming_put(Forming *forming, int number, Datum value, int length, int align, bool byval,
			bool packable)
{
	forming->present |= UINT64CONST(1) << number;
	if (length < 0)
		return put_varlena(forming, DatumGetPointer(value), align, packable);
	if (!byval && unlikely(forming->offset + length > FORM_DATA_BYTES))
		return false;
	memcpy(claim(forming, length, align), byval ? (const char *) &value : DatumGetPointer(value),
		   length);
	return true;
}

INLINE MinimalTuple
forming_finish(const Forming *forming, int natts)
{
	bool has_nulls = forming->present != ~UINT64CONST(0) >> (64 - natts);
	size_t header = MAXALIGN(SizeofMinimalTupleHeader + (has_nulls ? BITMAPLEN(natts) : 0));
	MinimalTuple tuple = (MinimalTuple) (forming->data - header);

	memset(tuple, 0, MAXALIGN(SizeofMinimalTupleHeader));
	memset(forming->data - sizeof(uint64), 0, sizeof(uint64));
	tuple->t_len = header + forming->offset;
	tuple->t_infomask2 = natts;
	tuple->t_infomask = forming->flags | (has_nulls ? HEAP_HASNULL : 0);
	tuple->t_hoff = header + MINIMAL_TUPLE_OFFSET;
	if (unlikely(has_nulls))
		memcpy(tuple->t_bits, &forming->present, BITMAPLEN(natts));
	return tuple;
}

/* The slot's row, as the server would copy it.  NULL if it holds no heap tuple that fits. */
INLINE MinimalTuple
copy_heap_row(const TupleTableSlot *slot, FormBuffer *buffer)
{
	HeapTuple stored = TTS_IS_BUFFERTUPLE(slot) ? ((const HeapTupleTableSlot *) slot)->tuple : NULL;
	MinimalTuple tuple = (MinimalTuple) buffer;

	if (stored == NULL || stored->t_len > sizeof(FormBuffer))
		return NULL;
	memcpy(tuple, (char *) stored->t_data + MINIMAL_TUPLE_OFFSET,
		   stored->t_len - MINIMAL_TUPLE_OFFSET);
	tuple->t_len = stored->t_len - MINIMAL_TUPLE_OFFSET;
	return tuple;
}

/* Copies the source's row as it is stored.  False if it does not fit. */
RUNTIME bool specjit_copy_row(Frame *frame, Formed *formed);

/* ExecStoreMinimalTuple, for a tuple that the slot is not to free. */
INLINE TupleTableSlot *
store_minimal_tuple(MinimalTuple tuple, TupleTableSlot *slot)
{
	MinimalTupleTableSlot *minimal = (MinimalTupleTableSlot *) slot;

	if (unlikely(TTS_SHOULDFREE(slot)))
		ExecClearTuple(slot);
	slot->tts_flags &= ~TTS_FLAG_EMPTY;
	slot->tts_nvalid = 0;
	minimal->off = 0;
	minimal->mintuple = tuple;
	minimal->minhdr.t_len = tuple->t_len + MINIMAL_TUPLE_OFFSET;
	minimal->minhdr.t_data = minimal_tuple_header(tuple);
	return slot;
}

#endif

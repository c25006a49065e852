/* Forming a minimal tuple, byte for byte as the server would, in memory that the library provides.
 */
#ifndef SPECJIT_FORM_H
#define SPECJIT_FORM_H

#include "ir_templates/frame.h"

#include "access/htup_details.h"

#include "ir_templates/bounds.h"

/* A row whose values are longer than this is handed back. */
#define FORM_DATA_BYTES 2048

/* The header's length depends on whether there are NULLs, so it is written last, before the data.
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

/*
 * The minimal tuples that the library's sorts and windows hold: making them from slots, reading one
 * column at a time, and the form that they have on disk.
 */
#ifndef SPECJIT_OWNED_TUPLES_H
#define SPECJIT_OWNED_TUPLES_H

#include "ir_templates/operators/deform.h"
#include "ir_templates/operators/form.h"
#include "ir_templates/values/bytes.h"

typedef struct TupleColumn
{
	int16 length;
	int16 align;
	bool byval;
	bool packable;
	int32 offset; /* in a tuple that has no NULLs; -1 if that varies */
} TupleColumn;

typedef struct TupleLayout
{
	TupleDesc descriptor;
	TupleColumn *columns;
	int last_fixed; /* the last column that has an offset */
	Formed formed;
	MinimalTuple oversized; /* the last row that did not fit there */
	MemoryContext memory;
} TupleLayout;

/* In the current memory context.  With "keeps_headers", no value is given a shorter one. */
extern void layout_init(TupleLayout *layout, TupleDesc descriptor, bool keeps_headers);

/* The row as the server would copy it, which lasts until the next call or the slot changes. */
extern MinimalTuple layout_form(TupleLayout *layout, TupleTableSlot *row);

extern Datum tuple_walk(const TupleLayout *layout, MinimalTuple tuple, int column, bool *isnull);

/* Columns count from 0. */
static inline Datum
tuple_value(const TupleLayout *layout, MinimalTuple tuple, int column, bool *isnull)
{
	const TupleColumn *wanted = &layout->columns[column];
	HeapTupleHeader header = minimal_tuple_header(tuple);

	if (wanted->offset < 0 || (tuple->t_infomask & HEAP_HASNULL) ||
		unlikely(column >= (int) HeapTupleHeaderGetNatts(header)))
		return tuple_walk(layout, tuple, column, isnull);
	*isnull = false;
	return attribute_fetch(tuple_data(header) + wanted->offset, wanted->length, wanted->byval);
}

/* Before "t_hoff", a tuple that was stored in a table has bits that are not of its values. */
static inline bool
have_same_data(MinimalTuple a, MinimalTuple b)
{
	size_t start = offsetof(MinimalTupleData, t_hoff);

	return a->t_len == b->t_len &&
		   memcmp((char *) a + start, (char *) b + start, a->t_len - start) == 0;
}

static inline MinimalTuple
copy_tuple(void *to, MinimalTuple tuple)
{
	return memcpy(to, tuple, tuple->t_len);
}

/* A tuple's header has padding that nothing reads, where whoever holds it may keep a number. */
static inline uint32 *
tuple_note(MinimalTuple tuple)
{
	return (uint32 *) tuple->mt_padding;
}

/* On disk a tuple is its length and then its body, which takes as much as in the server's files. */
#define TUPLE_BODY MINIMAL_TUPLE_DATA_OFFSET

/* Overwrites the note. */
static inline Bytes
tuple_for_disk(MinimalTuple tuple)
{
	char *start = (char *) tuple + TUPLE_BODY - sizeof(uint32);

	memcpy(start, &tuple->t_len, sizeof(uint32));
	return (Bytes) {start, tuple->t_len - TUPLE_BODY + sizeof(uint32)};
}

#endif

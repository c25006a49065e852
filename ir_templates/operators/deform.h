/* What a kernel is told, at run time, about one of its input slots. */
#ifndef SPECJIT_DEFORM_H
#define SPECJIT_DEFORM_H

#include "ir_templates/frame.h"

#include "access/htup_details.h"

typedef struct AttributeLayout
{
	int16 length;
	int16 align;
	bool byval;
	bool has_default; /* a tuple that ends before this attribute reads as default_value, not NULL */
	Datum default_value;
} AttributeLayout;

typedef struct InputLayout
{
	/* A slot of another type or descriptor is deformed by the server. */
	const TupleTableSlotOps *ops;
	TupleDesc descriptor;
	AttributeLayout attributes[FLEXIBLE_ARRAY_MEMBER];
} InputLayout;

/* Steps over attributes "first" to "last" in a loop, which keeps a wide table's kernel small. */
RUNTIME uint64 specjit_skip_attributes(const InputLayout *layout, HeapTupleHeader tuple,
									   uint64 offset, int first, int last);

INLINE const char *
tuple_data(HeapTupleHeader tuple)
{
	return (const char *) tuple + tuple->t_hoff;
}

INLINE bool
tuple_has_attribute(HeapTupleHeader tuple, int attno)
{
	return attno <= HeapTupleHeaderGetNatts(tuple) &&
		   (!(tuple->t_infomask & HEAP_HASNULL) || !att_isnull(attno - 1, tuple->t_bits));
}

/*
 * A varlena with a one-byte header is not aligned.  Padding is zeros, which such a header is not.
 */
INLINE uint64
attribute_start(const char *data, uint64 offset, int length, int align)
{
	if (length == -1 && likely(VARATT_NOT_PAD_BYTE(data + offset)))
		return offset;
	return TYPEALIGN(align, offset);
}

INLINE Datum
attribute_fetch(const char *value, int length, bool byval)
{
	if (!byval)
		return PointerGetDatum(value);
	if (length == sizeof(char))
		return CharGetDatum(*value);
	if (length == sizeof(int16))
		return Int16GetDatum(*(const int16 *) value);
	return length == sizeof(int32) ? Int32GetDatum(*(const int32 *) value) : *(const Datum *) value;
}

INLINE uint64
attribute_end(const char *data, uint64 start, int length)
{
	const char *value = data + start;

	if (length > 0)
		return start + length;
	if (length == -2)
		return start + strlen(value) + 1;
	if (likely(VARATT_IS_1B(value) && !VARATT_IS_1B_E(value)))
		return start + VARSIZE_1B(value);
	return start + (VARATT_IS_1B_E(value) ? VARSIZE_EXTERNAL(value) : VARSIZE_4B(value));
}

#endif

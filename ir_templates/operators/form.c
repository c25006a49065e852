/* The steps of forming a minimal tuple.  The emitter strings them together for one layout. */
#include "form.h"

typedef struct Forming
{
	char *data;
	uint64 offset;
	uint64 present; /* a bit for each column so far that is not NULL */
	uint16 flags;
} Forming;

Forming sample_forming;

void
form_begin(Forming *forming, Datum binding)
{
	const Formed *formed = (const Formed *) DatumGetPointer(binding);

	*forming = (Forming) {.data = (char *) formed->buffer + FORM_HEADER_BYTES};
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

/* False for a value that is external, or does not fit. */
bool
form_put(Forming *forming, int number, Datum value, bool isnull, int length, int align, bool byval,
		 bool packable)
{
	if (unlikely(isnull))
		return true;
	forming->present |= UINT64CONST(1) << number;
	if (length < 0)
		return put_varlena(forming, DatumGetPointer(value), align, packable);
	if (!byval && unlikely(forming->offset + length > FORM_DATA_BYTES))
		return false;
	memcpy(claim(forming, length, align), byval ? (const char *) &value : DatumGetPointer(value),
		   length);
	return true;
}

void
form_finish(const Forming *forming, Datum binding, int natts)
{
	bool has_nulls = forming->present != ~UINT64CONST(0) >> (64 - natts);
	size_t header = MAXALIGN(SizeofMinimalTupleHeader + (has_nulls ? BITMAPLEN(natts) : 0));
	MinimalTuple tuple = (MinimalTuple) (forming->data - header);

	memset(forming->data - FORM_HEADER_BYTES, 0, FORM_HEADER_BYTES);
	tuple->t_len = header + forming->offset;
	tuple->t_infomask2 = natts;
	tuple->t_infomask = forming->flags | (has_nulls ? HEAP_HASNULL : 0);
	tuple->t_hoff = header + MINIMAL_TUPLE_OFFSET;
	if (unlikely(has_nulls))
		memcpy(tuple->t_bits, &forming->present, BITMAPLEN(natts));
	((Formed *) DatumGetPointer(binding))->tuple = tuple;
}

bool
form_as_stored(Frame *frame, Datum binding, bool *result)
{
	*result = true;
	return specjit_copy_row(frame, (Formed *) DatumGetPointer(binding));
}

/*
 * The transitions of string_agg, array_agg, and min and max of strings, in the three parts that
 * aggregate.c describes.  They do what needs no new state, and leave the rest to the server's.
 */
#include "growing.h"

#include "lib/stringinfo.h"
#include "utils/array.h"

#include "in_place.h"
#include "ir_templates/values/order.h"

#define USE(binding) ((const Growing *) DatumGetPointer(binding))

STATE_STAYS_IN_PLACE(text_extreme, Datum binding, Keep keep, BytesKind kind, KeyOrder order)

/* Strings with the same bytes need no comparing.  The server settles any other tie. */
void
text_extreme_advance(AggStatePerGroup *group, Datum value, Datum binding, Keep keep, BytesKind kind,
					 KeyOrder order)
{
	int comparison = 0;
	Bytes old;
	Bytes new;

	if (likely(!(*group)->transValueIsNull) && likely(bytes_in_place((*group)->transValue, &old)) &&
		likely(bytes_in_place(value, &new)))
	{
		if (bytes_equal(old, new))
			return;
		if (kind == BYTES_BPCHAR)
		{
			bytes_trim_spaces(&old);
			bytes_trim_spaces(&new);
		}
		comparison = order == ORDER_BYTES ? compare_bytes(old, new)
										  : specjit_collate(USE(binding), old.data, old.length,
															new.data, new.length);
	}
	if (unlikely(comparison == 0))
		specjit_grow(USE(binding), *group, value, false, 0);
	else if (!PASSES(keeps_old_value(keep), comparison, 0))
		specjit_replace_string(USE(binding), *group, value);
}

STATE_STAYS_IN_PLACE(string_append, Datum binding)

/* The delimiter is never NULL here: an empty one does the same.  On 15, a state may be 0. */
void
string_append_advance(AggStatePerGroup *group, Datum value, Datum delimiter, Datum binding)
{
	StringInfo state = (StringInfo) DatumGetPointer((*group)->transValue);
	Bytes between;
	Bytes bytes;
	char *end;

	if (unlikely((*group)->transValueIsNull || state == NULL) ||
		unlikely(!bytes_in_place(value, &bytes)) ||
		unlikely(!bytes_in_place(delimiter, &between)) ||
		unlikely(between.length + bytes.length >= (size_t) (state->maxlen - state->len)))
	{
		specjit_grow(USE(binding), *group, value, false, delimiter);
		return;
	}
	end = state->data + state->len;
	state->len += (int) (between.length + bytes.length);
	if (likely(between.length == 1))
		*end = *between.data;
	else
		memcpy(end, between.data, between.length);
	memcpy(end + between.length, bytes.data, bytes.length);
	end[between.length + bytes.length] = '\0';
}

STATE_STAYS_IN_PLACE(array_collect, Datum binding, int length, bool byval)

/* An element that is a varlena is kept with a header of four bytes. */
void
array_collect_advance(AggStatePerGroup *group, Datum value, bool isnull, Datum binding, int length,
					  bool byval)
{
	ArrayBuildState *state = (ArrayBuildState *) DatumGetPointer((*group)->transValue);
	Bytes bytes = {DatumGetPointer(value), length};
	size_t header = length < 0 ? VARHDRSZ : 0;

	if (unlikely((*group)->transValueIsNull) || unlikely(state->nelems >= state->alen) ||
		(length < 0 && !isnull && unlikely(!bytes_in_place(value, &bytes))))
	{
		specjit_grow(USE(binding), *group, value, isnull, 0);
		return;
	}
	if (!byval && !isnull)
	{
		char *copy = MemoryContextAlloc(state->mcontext, header + bytes.length);

		memcpy(copy + header, bytes.data, bytes.length);
		if (length < 0)
			SET_VARSIZE(copy, header + bytes.length);
		value = PointerGetDatum(copy);
	}
	state->dvalues[state->nelems] = value;
	state->dnulls[state->nelems++] = isnull;
}

/* Membership of an IN list of constants.  A value that is not found is NULL if the list has one. */
#include "list.h"

#include "floating.h"

INLINE const InList *
built_list(Datum binding, int size)
{
	InList *list = (InList *) DatumGetPointer(binding);

	if (size == LIST_HASHED && unlikely(list->items == NULL))
		specjit_list_build(list);
	return list;
}

/* Lowering has built a short list, and has made a NULL in it part of the spec. */
INLINE void
answer(const InList *list, int size, bool found, bool *result, bool *isnull)
{
	*result = found;
	*isnull = size == LIST_HASHED && list->has_null && !found;
}

void
int_in_list(int64 value, Datum binding, int size, bool *result, bool *isnull)
{
	const InList *list = built_list(binding, size);
	const int64 *items = list->items;
	bool found = size == LIST_HASHED && items[int_list_position(list, value)] != list->empty;

#pragma clang loop unroll(full)
	for (int i = 0; i < 8; i++)
		found |= i < size && items[i] == value;
	answer(list, size, found, result, isnull);
}

void
float_in_list(double value, Datum binding, int size, bool *result, bool *isnull)
{
	int_in_list(float_key(value), binding, size, result, isnull);
}

void
bytes_in_list(Datum datum, Datum binding, int size, BytesKind kind, bool *result, bool *isnull)
{
	const InList *list = built_list(binding, size);
	Bytes value = {DatumGetPointer(datum), UUID_LEN};
	bool in_place = kind == BYTES_UUID || bytes_in_place(datum, &value);

	if (kind == BYTES_BPCHAR && likely(in_place))
		bytes_trim_spaces(&value);
	answer(list, size,
		   likely(in_place && (size != LIST_HASHED || value.length <= LONGEST_HASHED))
			   ? bytes_list_has(list, value, size)
			   : specjit_list_has_long(list, datum),
		   result, isnull);
}

void
packed_in_list(Datum value, Datum binding, bool *result, bool *isnull)
{
	const InList *list = built_list(binding, LIST_HASHED);

	answer(list, LIST_HASHED, specjit_list_has_numeric(list, value), result, isnull);
}

/* Membership of an IN list of constants.  A value that is not found is NULL if the list has one. */
#include "list.h"

#include "ir_templates/server/subplans.h"

#include "ir_templates/values/floating.h"

/* Lowering has built a short list, and has made a NULL in it part of the spec. */
INLINE bool
is_built(const InList *list, int size)
{
	return size != LIST_HASHED || likely(list->table.entries != NULL);
}

INLINE void
answer(const InList *list, int size, bool found, bool *result, bool *isnull)
{
	*result = found;
	*isnull = size == LIST_HASHED && list->has_null && !found;
}

INLINE bool
has_int(const InList *list, int64 value, int size)
{
	const int64 *items = list->table.entries;
	bool found = false;

	if (size == LIST_HASHED)
	{
		if (unlikely(list->has_zero && value == 0))
			return true;
		return *(int64 *) hash_table_find_word(&list->table, sizeof(int64), list->seed, value) != 0;
	}
#pragma clang loop unroll(full)
	for (int i = 0; i < 8; i++)
		found |= i < size && items[i] == value;
	return found;
}

INLINE bool
has_bytes(const InList *list, Datum datum, int size, BytesKind kind)
{
	Bytes value = {DatumGetPointer(datum), UUID_LEN};
	bool in_place = kind == BYTES_UUID || bytes_in_place(datum, &value);

	if (kind == BYTES_BPCHAR && likely(in_place))
		bytes_trim_spaces(&value);
	if (likely(in_place && (size != LIST_HASHED || value.length <= LONGEST_HASHED)))
		return bytes_list_has(list, value, size);
	return specjit_list_has_long(list, datum);
}

/* Only the server builds the table: at its first use, and when the subplan's parameters change. */
bool
subplan_has_rows(Datum binding, bool *result)
{
	InList *list = (InList *) DatumGetPointer(binding);
	const SubPlanState *subplan = list->subplan;

	list->has_null = subplan->havenullrows;
	*result = subplan->havehashrows || subplan->havenullrows;
	return subplan_table_is_current(subplan);
}

void
int_in_list(int64 value, Datum binding, int size, bool *result, bool *isnull)
{
	InList *list = (InList *) DatumGetPointer(binding);

	answer(list, size,
		   is_built(list, size) ? has_int(list, value, size)
								: specjit_list_search(list, Int64GetDatum(value)),
		   result, isnull);
}

void
float_in_list(double value, Datum binding, int size, bool *result, bool *isnull)
{
	int_in_list(float_key(value), binding, size, result, isnull);
}

void
bytes_in_list(Datum value, Datum binding, int size, BytesKind kind, bool *result, bool *isnull)
{
	InList *list = (InList *) DatumGetPointer(binding);

	answer(list, size,
		   is_built(list, size) ? has_bytes(list, value, size, kind)
								: specjit_list_search(list, value),
		   result, isnull);
}

void
packed_in_list(Datum value, Datum binding, bool *result, bool *isnull)
{
	InList *list = (InList *) DatumGetPointer(binding);

	answer(list, LIST_HASHED,
		   is_built(list, LIST_HASHED) ? specjit_list_has_numeric(list, value)
									   : specjit_list_search(list, value),
		   result, isnull);
}

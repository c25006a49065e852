/* Membership of an IN list of constants. */
#include "list.h"

#include "floating.h"
#include "packed.h"

bool
int_in_list(int64 value, Datum binding, int size)
{
	const IntList *list = (const IntList *) DatumGetPointer(binding);
	bool found = false;

	if (size == LIST_HASHED)
		return list->items[int_list_position(list, value)] != list->empty;
#pragma clang loop unroll(full)
	for (int i = 0; i < 8; i++)
		found |= i < size && list->items[i] == value;
	return found;
}

bool
float_in_list(double value, Datum binding, int size)
{
	return int_in_list(float_key(value), binding, size);
}

bool
bytes_in_list(Datum datum, Datum binding, int size, BytesKind kind)
{
	const BytesList *list = (const BytesList *) DatumGetPointer(binding);
	Bytes value = bytes_of(datum, kind);

	if (size == LIST_HASHED)
		return list->items[bytes_list_position(list, value)].data != NULL;
	for (int i = 0; i < size; i++)
	{
		if (bytes_equal(list->items[i], value))
			return true;
	}
	return false;
}

bool
packed_in_list(Datum value, Datum binding)
{
	const PackedList *list = (const PackedList *) DatumGetPointer(binding);
	int low = 0;
	int high = list->count;

	while (low < high)
	{
		int middle = (low + high) / 2;
		int order = packed_order(value, list->items[middle]);

		if (order == 0)
			return true;
		if (order < 0)
			high = middle;
		else
			low = middle + 1;
	}
	return false;
}

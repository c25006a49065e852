/* Building the IN lists of ir_templates/list.h, and the look-ups that kernels do not make inline.
 */
#include "ir_templates/list.h"

#include "access/detoast.h"
#include "catalog/pg_type_d.h"
#include "common/pg_prng.h"
#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "utils/array.h"
#include "utils/arrayaccess.h"
#include "utils/lsyscache.h"

#include "ir_templates/floating.h"
#include "ir_templates/integer.h"
#include "unpacked.h"

/* The array's elements that are not NULL. */
typedef struct Members
{
	Oid type;
	int16 length;
	bool byval;
	Datum *values;
	int count;
} Members;

static void *
allocate(size_t size)
{
	return palloc_extended(size, MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
}

static Members
read_members(InList *list)
{
	AnyArrayType *array = DatumGetAnyArrayP(list->array);
	int total = ArrayGetNItems(AARR_NDIM(array), AARR_DIMS(array));
	Members members = {.type = AARR_ELEMTYPE(array), .values = allocate(total * sizeof(Datum))};
	array_iter position;
	char align;

	get_typlenbyvalalign(members.type, &members.length, &members.byval, &align);
	array_iter_setup(&position, array);
	for (int i = 0; i < total; i++)
	{
		bool isnull;

		CHECK_FOR_INTERRUPTS();
		members.values[members.count] =
			array_iter_next(&position, &isnull, i, members.length, members.byval, align);
		members.count += !isnull;
		list->has_null |= isnull;
	}
	return members;
}

static void *
allocate_items(InList *list, int count, size_t item_size)
{
	uint64 positions =
		list->size == LIST_HASHED ? pg_nextpower2_64(4 * (uint64) Max(count, 1)) : list->size;

	Assert(list->size == LIST_HASHED || (count > 0 && count <= list->size));
	list->shift = 64 - pg_leftmost_one_pos64(positions);
	list->mask = positions - 1;
	list->items = allocate(positions * item_size);
	return list->items;
}

static int64
int_member(const Members *members, int index)
{
	Datum value = members->values[index];

	if (members->type == FLOAT4OID)
		return float_key(DatumGetFloat4(value));
	if (members->type == FLOAT8OID)
		return float_key(DatumGetFloat8(value));
	if (members->type == OIDOID || members->type == BOOLOID)
		return members->type == OIDOID ? DatumGetObjectId(value) : DatumGetBool(value);
	if (members->length == sizeof(int16))
		return DatumGetInt16(value);
	return int_from_datum(value, members->length == sizeof(int32) ? WIDTH_INT4 : WIDTH_INT8);
}

/* False if a member is the value that marks free positions, which is chosen at random. */
static bool
fill_int_table(InList *list, const Members *members)
{
	int64 *items = list->items;

	list->empty = pg_prng_int64(&pg_global_prng_state);
	for (uint64 i = 0; i <= list->mask; i++)
		items[i] = list->empty;
	for (int i = 0; i < members->count; i++)
	{
		int64 value = int_member(members, i);

		CHECK_FOR_INTERRUPTS();
		if (value == list->empty)
			return false;
		items[int_list_position(list, value)] = value;
	}
	return true;
}

static void
build_ints(InList *list, const Members *members)
{
	int64 *items = allocate_items(list, members->count, sizeof(int64));

	for (int i = 0; i < list->size; i++)
		items[i] = int_member(members, Min(i, members->count - 1));
	while (list->size == LIST_HASHED && !fill_int_table(list, members))
		continue;
}

/* A string with no data stands for any of its length. */
static int
compare_long(const void *a, const void *b)
{
	const Bytes *left = a;
	const Bytes *right = b;

	CHECK_FOR_INTERRUPTS();
	if (left->length != right->length)
		return left->length < right->length ? -1 : 1;
	return left->data == NULL ? 0 : memcmp(left->data, right->data, left->length);
}

static void
build_strings(InList *list, const Members *members)
{
	Bytes *items = allocate_items(list, members->count, sizeof(Bytes));

	for (int i = 0; i < list->size; i++)
		items[i] = bytes_of(members->values[Min(i, members->count - 1)], list->kind);
	for (int i = 0; i < members->count; i++)
	{
		Bytes member = bytes_of(members->values[i], list->kind);

		CHECK_FOR_INTERRUPTS();
		if (member.length > LONGEST_HASHED)
		{
			if (list->long_items == NULL)
				list->long_items = allocate((members->count - i) * sizeof(Bytes));
			list->long_items[list->long_count++] = member;
		}
		else if (list->size == LIST_HASHED)
			items[bytes_list_position(list, member)] = member;
	}
	if (list->long_count > 1)
		qsort(list->long_items, list->long_count, sizeof(Bytes), compare_long);
}

static bool
has_long_item(const InList *list, Bytes value)
{
	return list->long_count > 0 &&
		   bsearch(&value, list->long_items, list->long_count, sizeof(Bytes), compare_long) != NULL;
}

/* The length of a "char" says nothing until its padding has been seen. */
bool
specjit_list_has_long(const InList *list, Datum value)
{
	Bytes bytes;

	if (list->kind == BYTES_TEXT && !bytes_in_place(value, &bytes))
	{
		bytes = (Bytes) {NULL, toast_raw_datum_size(value) - VARHDRSZ};
		if (bytes.length > LONGEST_HASHED && !has_long_item(list, bytes))
			return false;
	}
	bytes = bytes_of(value, list->kind);
	return bytes.length > LONGEST_HASHED ? has_long_item(list, bytes)
										 : bytes_list_has(list, bytes, list->size);
}

/* Equal numerics have the same sign, weight and digits, whatever their scales. */
static inline Unpacked *
numeric_place(const InList *list, const Unpacked *value)
{
	Unpacked *items = list->items;
	Bytes digits = {value->digits, value->count * sizeof(uint16)};
	uint64 hash = value->count > 0 ? bytes_hash(2 * value->weight + value->rank, digits) : 0;

	for (uint64 at = hash_mix(hash, 0) >> list->shift;; at = (at + 1) & list->mask)
	{
		Unpacked *item = &items[at];

		if (item->digits == NULL ||
			(item->rank == value->rank && item->count == value->count &&
			 (value->count == 0 || (item->weight == value->weight &&
									bytes_equal((Bytes) {item->digits, digits.length}, digits)))))
			return item;
	}
}

/* A free position has no digits, so NaN and the infinities are given some. */
static void
build_numerics(InList *list, const Members *members)
{
	allocate_items(list, members->count, sizeof(Unpacked));
	for (int i = 0; i < members->count; i++)
	{
		Unpacked member = {0};

		CHECK_FOR_INTERRUPTS();
		take_apart(PointerGetDatum(PG_DETOAST_DATUM_PACKED(members->values[i])), &member);
		if (member.digits == NULL)
			member.digits = "";
		*numeric_place(list, &member) = member;
	}
}

bool
specjit_list_has_numeric(const InList *list, Datum value)
{
	Unpacked unpacked;
	void *copy;
	bool found;

	if (likely(take_apart(value, &unpacked)))
		return numeric_place(list, &unpacked)->digits != NULL;
	copy = PG_DETOAST_DATUM(value);
	take_apart(PointerGetDatum(copy), &unpacked);
	found = numeric_place(list, &unpacked)->digits != NULL;
	pfree(copy);
	return found;
}

void
specjit_list_build(InList *list)
{
	MemoryContext caller = MemoryContextSwitchTo(list->memory);
	Members members = read_members(list);

	/* A short list is padded with its members, so it must have one. */
	if (members.count == 0)
		list->size = LIST_HASHED;
	if (members.type == NUMERICOID)
		build_numerics(list, &members);
	else if (members.byval)
		build_ints(list, &members);
	else
		build_strings(list, &members);
	pfree(members.values);
	MemoryContextSwitchTo(caller);
}

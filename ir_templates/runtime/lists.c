/*
 * Building the IN lists of operators/list.h, and the look-ups that kernels do not make inline.
 * Until a list has its table, it is searched here, in the array where it lies.
 */
#include "ir_templates/operators/list.h"

#include "access/detoast.h"
#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "utils/array.h"

#include "ir_templates/server/arrays.h"
#include "ir_templates/values/floating.h"
#include "ir_templates/values/integer.h"
#include "subplans.h"
#include "table.h"
#include "unpacked.h"

/*
 * Collisions cost mispredictions, so a table of fewer members than this is at most a quarter full,
 * and up to so many entries it is at most a sixteenth full.
 */
#define SPARSE_MEMBERS 4096
#define SPARSEST_ENTRIES 1024

typedef struct Elements
{
	AnyArrayType *array; /* detoasted */
	int count;
} Elements;

static void *
allocate(size_t size)
{
	return palloc_extended(size, MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
}

static const Elements *
elements_of(InList *list)
{
	MemoryContext caller;
	Elements *elements;

	if (list->elements != NULL)
		return list->elements;
	caller = MemoryContextSwitchTo(list->memory);
	elements = palloc(sizeof(Elements));
	elements->array = DatumGetAnyArrayP(list->array);
	elements->count = ArrayGetNItems(AARR_NDIM(elements->array), AARR_DIMS(elements->array));
	MemoryContextSwitchTo(caller);
	list->elements = elements;
	return elements;
}

/* False, having noted it, for a NULL. */
static inline bool
next_member(InList *list, array_iter *position, int index, Datum *member)
{
	const SqlType *type = list->type;
	bool isnull;

	CHECK_FOR_INTERRUPTS();
	*member = array_walk_next(position, &isnull, index, type->length, type->byval, type->align);
	list->has_null |= isnull;
	return !isnull;
}

static Members
read_members(InList *list)
{
	const Elements *elements = elements_of(list);
	Members members = {allocate(elements->count * sizeof(Datum)), 0};
	array_iter position;

	array_walk_begin(&position, elements->array, list->type->length, list->type->byval,
					 list->type->align);
	for (int i = 0; i < elements->count; i++)
		members.count += next_member(list, &position, i, &members.values[members.count]);
	return members;
}

static uint64
table_capacity(uint64 count)
{
	uint64 entries = (count < SPARSE_MEMBERS ? 4 : 2) * count;

	return pg_nextpower2_64(Max(entries, Min(16 * count, SPARSEST_ENTRIES)));
}

static void *
allocate_items(InList *list, int count, size_t item_size)
{
	uint64 positions = list->size == LIST_HASHED ? table_capacity(Max(count, 1)) : list->size;

	Assert(list->size == LIST_HASHED || (count > 0 && count <= list->size));
	list->seed = hash_table_new_seed();
	list->table = hash_table_make(allocate(positions * item_size), positions);
	return list->table.entries;
}

static inline int64
int_member(const SqlType *type, Datum value)
{
	if (type->equality == EQUAL_FLOAT)
		return float_key(float_from_datum(value, type_precision(type)));
	return type_int_value(type, value);
}

static void
build_ints(InList *list, const Members *members)
{
	int64 *items = allocate_items(list, members->count, sizeof(int64));

	for (int i = 0; i < list->size; i++)
		items[i] = int_member(list->type, members->values[Min(i, members->count - 1)]);
	for (int i = 0; list->size == LIST_HASHED && i < members->count; i++)
	{
		int64 value = int_member(list->type, members->values[i]);

		CHECK_FOR_INTERRUPTS();
		list->has_zero |= value == 0;
		*(int64 *) hash_table_find_word(&list->table, sizeof(int64), list->seed, value) = value;
	}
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
		items[i] = bytes_of(members->values[Min(i, members->count - 1)],
							equality_bytes_kind(list->type->equality));
	for (int i = 0; i < members->count; i++)
	{
		Bytes member = bytes_of(members->values[i], equality_bytes_kind(list->type->equality));

		CHECK_FOR_INTERRUPTS();
		if (member.length > LONGEST_HASHED)
		{
			if (list->long_items == NULL)
				list->long_items = allocate((members->count - i) * sizeof(Bytes));
			list->long_items[list->long_count++] = member;
		}
		else if (list->size == LIST_HASHED)
			*bytes_list_entry(list, member) = member;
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

/* A toasted text is left as its length alone.  That of a "char" depends on its padding. */
static Bytes
bytes_or_length(const InList *list, Datum value)
{
	Bytes bytes;

	if (list->type->equality == EQUAL_BYTES && !bytes_in_place(value, &bytes))
		return (Bytes) {NULL, toast_raw_datum_size(value) - VARHDRSZ};
	return bytes_of(value, equality_bytes_kind(list->type->equality));
}

bool
specjit_list_has_long(const InList *list, Datum value)
{
	Bytes bytes = bytes_or_length(list, value);

	if (bytes.data == NULL && bytes.length > LONGEST_HASHED && !has_long_item(list, bytes))
		return false;
	if (bytes.data == NULL)
		bytes = bytes_of(value, equality_bytes_kind(list->type->equality));
	return bytes.length > LONGEST_HASHED ? has_long_item(list, bytes)
										 : bytes_list_has(list, bytes, list->size);
}

/* Equal numerics have the same sign, weight and digits, whatever their scales. */
static inline Unpacked *
numeric_place(const InList *list, const Unpacked *value)
{
	Bytes digits = {value->digits, value->count * sizeof(uint16)};
	uint64 seed = list->seed + value->rank;
	uint64 hash = value->count > 0 ? seeded_bytes_hash(seed + 4 * (int64) value->weight, digits)
								   : seeded_word_hash(seed, 0);
	Unpacked *item;

	StaticAssertStmt(offsetof(Unpacked, digits) == 0, "an entry is free if its first word is zero");
	hash_table_probe(item, &list->table, sizeof(Unpacked), hash)
	{
		if (item->rank == value->rank && item->count == value->count &&
			(value->count == 0 || (item->weight == value->weight &&
								   bytes_equal((Bytes) {item->digits, digits.length}, digits))))
			break;
	}
	return item;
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
list_build_from(InList *list, const Members *members)
{
	MemoryContext caller = MemoryContextSwitchTo(list->memory);

	/* A short list is padded with its members, so it must have one. */
	if (members->count == 0)
		list->size = LIST_HASHED;
	if (list->type->equality == EQUAL_NUMERIC)
		build_numerics(list, members);
	else if (list->type->byval)
		build_ints(list, members);
	else
		build_strings(list, members);
	MemoryContextSwitchTo(caller);
}

void
list_build(InList *list)
{
	Members members = read_members(list);

	list_build_from(list, &members);
	pfree(members.values);
}

/* Detoasts the value when a member first has its length. */
static inline bool
equals_string(const InList *list, Datum value, Bytes *bytes, Datum member)
{
	Bytes other = bytes_of(member, equality_bytes_kind(list->type->equality));

	if (other.length != bytes->length)
		return false;
	if (bytes->data == NULL)
		*bytes = bytes_of(value, equality_bytes_kind(list->type->equality));
	return bytes_equal(*bytes, other);
}

static bool
search_array(InList *list, Datum value)
{
	const Elements *elements = elements_of(list);
	bool is_numeric = list->type->equality == EQUAL_NUMERIC;
	Bytes bytes = list->type->byval || is_numeric ? (Bytes) {0} : bytes_or_length(list, value);
	array_iter position;
	bool found = false;
	int i;

	array_walk_begin(&position, elements->array, list->type->length, list->type->byval,
					 list->type->align);
	for (i = 0; i < elements->count && !found; i++)
	{
		Datum member;

		if (!next_member(list, &position, i, &member))
			continue;
		if (list->type->byval)
			found = int_member(list->type, member) == DatumGetInt64(value);
		else
			found = is_numeric ? packed_order(value, member) == 0
							   : equals_string(list, value, &bytes, member);
	}
	list->comparisons += i;
	if (list->comparisons >= (int64) list->searches * elements->count)
		list_build(list);
	return found;
}

bool
specjit_list_search(InList *list, Datum value)
{
	return list->subplan != NULL ? subplan_list_search(list, value) : search_array(list, value);
}

/*
 * Hashing, comparing and forming a row for a table of groups, where no kernel has.  A kernel can
 * arrive between any two rows and must find the groups that were made before, so both use the
 * inline functions of operators/groups.h.
 */
#include "group_rows.h"

#include "ir_templates/server/grouping.h"

static inline bool
is_null_in_set(const GroupLayout *layout, const Groups *groups, int number)
{
	return groups->nulls[number] || (unlikely(layout->has_sets) && number < layout->nkeys &&
									 (groups->keys_of_set >> number & 1) == 0);
}

static inline uint32
servers_hash(const GroupColumn *key, Datum value)
{
	return DatumGetUInt32(FunctionCall1Coll(key->hash, key->collation, value));
}

static inline bool
is_dear(const GroupColumn *key, Datum value)
{
	Bytes bytes;

	return key->equality == EQUAL_CALL ||
		   (key->length < 0 && key_hashes_bits(key) && !bytes_in_place(value, &bytes));
}

static inline uint64
key_hash(const GroupColumn *key, const Groups *groups, int number)
{
	Datum value = groups->values[number];
	Bytes bytes;

	if (key->equality == EQUAL_INT)
		return key_word_hash(groups, number, value, key->length);
	if (!key_hashes_bits(key))
	{
		groups->dear_hashes[number] = servers_hash(key, value);
		return key_word_hash(groups, number, groups->dear_hashes[number], sizeof(uint32));
	}
	if (unlikely(is_dear(key, value)))
	{
		value = PointerGetDatum(PG_DETOAST_DATUM(value));
		groups->dear_hashes[number] = servers_hash(key, value);
	}
	bytes = bytes_of(value, equality_bytes_kind(key->equality));
	return seeded_bytes_hash(key_seed(groups, number), bytes);
}

uint32
row_hash(const GroupLayout *layout, const Groups *groups)
{
	uint64 sum = 0;

	for (int i = 0; i < layout->nkeys; i++)
	{
		if (!is_null_in_set(layout, groups, i))
			sum += key_hash(&layout->columns[i], groups, i);
	}
	return keys_hash(groups, sum);
}

uint32
row_servers_hash(const GroupLayout *layout, const Groups *groups, const List *keys, uint32 seed)
{
	MemoryContext caller = MemoryContextSwitchTo(layout->scratch);
	uint32 hash = seed;
	ListCell *cell;

	foreach(cell, keys)
	{
		int number = lfirst_int(cell);
		const GroupColumn *key = &layout->columns[number];

		hash = pg_rotate_left32(hash, 1);
		if (!groups->nulls[number])
			hash ^= is_dear(key, groups->values[number])
						? groups->dear_hashes[number]
						: servers_hash(key, groups->values[number]);
	}
	MemoryContextSwitchTo(caller);
	reset_if_used(layout->scratch);
	return murmurhash32(hash);
}

/* The server passes the row's value first. */
static pg_noinline bool
equal_by_server(const GroupLayout *layout, GroupColumn *key, Datum value, Datum stored)
{
	MemoryContext caller = MemoryContextSwitchTo(layout->scratch);
	LOCAL_FCINFO(call, 2);
	bool equal;

	if (key->equal.fn_addr == NULL)
		fmgr_info_cxt(key->equal.fn_oid, &key->equal, layout->row->tts_mcxt);
	InitFunctionCallInfoData(*call, &key->equal, 2, key->collation, NULL, NULL);
	call->args[0] = (NullableDatum) {value, false};
	call->args[1] = (NullableDatum) {stored, false};
	equal = DatumGetBool(FunctionCallInvoke(call)) && !call->isnull;
	MemoryContextSwitchTo(caller);
	reset_if_used(layout->scratch);
	return equal;
}

bool
row_is_in_group(const GroupLayout *layout, const Groups *groups, MinimalTuple group)
{
	KeyCursor cursor = {minimal_tuple_header(group), 0};

	for (int i = 0; i < layout->nkeys; i++)
	{
		GroupColumn *key = &layout->columns[i];
		Datum stored = 0;
		bool present = next_key(&cursor, i, key->length, key->align, key->byval, &stored);

		if (present == is_null_in_set(layout, groups, i))
			return false;
		if (present && !same_bits(stored, groups->values[i], key->length, key->byval) &&
			!equal_by_server(layout, key, groups->values[i], stored))
			return false;
	}
	return true;
}

/* For a row that is long or wide, or has an external value. */
static pg_noinline MinimalTuple
form_by_server(const GroupLayout *layout, const Groups *groups, int count, bool whole)
{
	MemoryContext caller = MemoryContextSwitchTo(layout->scratch);
	bool *nulls;
	MinimalTuple tuple;

	MemoryContextReset(layout->scratch);
	nulls = palloc(layout->ncolumns);
	for (int i = 0; i < layout->ncolumns; i++)
		nulls[i] = i >= count || (whole ? groups->nulls[i] : is_null_in_set(layout, groups, i));
	tuple = form_minimal_tuple(layout->row->tts_tupleDescriptor, groups->values, nulls);
	tuple = memcpy(palloc0(MAXALIGN(tuple->t_len)), tuple, tuple->t_len);
	MemoryContextSwitchTo(caller);
	return tuple;
}

/* Each common layout has code of its own. */
static inline bool
put_column(Forming *forming, int number, const GroupColumn *column, Datum value)
{
	if (column->length < 0)
		return forming_put(forming, number, value, -1, column->align, false, column->packable);
	if (column->byval && column->length == 8 && column->align == 8)
		return forming_put(forming, number, value, 8, 8, true, false);
	if (column->byval && column->length == 4 && column->align == 4)
		return forming_put(forming, number, value, 4, 4, true, false);
	if (column->length == UUID_LEN && column->align == 1)
		return forming_put(forming, number, value, UUID_LEN, 1, false, false);
	return forming_put(forming, number, value, column->length, column->align, column->byval, false);
}

/* The bytes that round a tuple up to a word are cleared too. */
MinimalTuple
row_form(GroupLayout *layout, const Groups *groups, bool whole, char *place, const char *end)
{
	int count = whole ? layout->ncolumns : layout->nkept;
	Forming forming = forming_begin(&layout->formed);
	uint64 nulls = 0;

	if (unlikely(count == 0 || count > MAX_FORMED_COLUMNS))
		return form_by_server(layout, groups, count, whole);
	for (int i = 0; i < count; i++)
		nulls |= (uint64) (whole ? groups->nulls[i] : is_null_in_set(layout, groups, i)) << i;
	if (likely(end - place >= (ptrdiff_t) sizeof(FormBuffer)))
		forming.data =
			place + MAXALIGN(SizeofMinimalTupleHeader + (nulls != 0 ? BITMAPLEN(count) : 0));
	for (int i = 0; i < count; i++)
	{
		if ((nulls >> i & 1) == 0 &&
			unlikely(!put_column(&forming, i, &layout->columns[i], groups->values[i])))
			return form_by_server(layout, groups, count, whole);
	}
	memset(forming.data + forming.offset, 0, sizeof(uint64));
	return forming_finish(&forming, count);
}

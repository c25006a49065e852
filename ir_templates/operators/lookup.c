/* The steps of finding a row's group: in a hashed aggregate's table, or as a sorted one's last. */
#include "lookup.h"

#include "deform.h"
#include "form.h"
#include "ir_templates/values/bytes.h"

#define LOOKUP(binding) ((Lookup *) DatumGetPointer(binding))

/* A place among a group's keys, which are the first columns of its tuple. */
typedef struct KeyCursor
{
	HeapTupleHeader tuple;
	uint64 offset;
} KeyCursor;

KeyCursor sample_key_cursor;

/* Only the bytes that a value passed in a datum has in a tuple count.  Toasted values never match.
 */
INLINE bool
same_bits(Datum a, Datum b, int length, bool byval)
{
	Bytes left = {DatumGetPointer(a), length};
	Bytes right = {DatumGetPointer(b), length};

	if (byval && length > 0)
		return (a ^ b) << (64 - 8 * length) == 0;
	if (length < 0 && unlikely(!bytes_in_place(a, &left) || !bytes_in_place(b, &right)))
		return false;
	return bytes_equal(left, right);
}

/* The first entry that has the hash, or NULL. */
TupleHashEntry
lookup_candidate(Datum binding, int64 hash)
{
	const Lookup *lookup = LOOKUP(binding);

	for (uint32 step = 0; step <= GROUP_MOST_STEPS; step++)
	{
		TupleHashEntry entry = &lookup->entries[((uint32) hash + step) & lookup->mask];

		if (unlikely(entry->status != tuplehash_SH_IN_USE))
			break;
		if (entry->hash == (uint32) hash)
			return entry;
	}
	return NULL;
}

MinimalTuple
entry_keys(TupleHashEntry entry)
{
	return entry->firstTuple;
}

void
lookup_open(KeyCursor *cursor, MinimalTuple keys)
{
	*cursor = (KeyCursor) {minimal_tuple_header(keys), 0};
}

bool
lookup_key_matches(KeyCursor *cursor, int number, Datum value, bool isnull, int length, int align,
				   bool byval)
{
	const char *data = tuple_data(cursor->tuple);
	bool stored_null = unlikely(cursor->tuple->t_infomask & HEAP_HASNULL) &&
					   att_isnull(number, cursor->tuple->t_bits);
	uint64 start = 0;

	if (unlikely(isnull || stored_null))
		return isnull && stored_null;
	if (number > 0)
		start = attribute_start(data, cursor->offset, length, align);
	cursor->offset = attribute_end(data, start, length);
	return same_bits(attribute_fetch(data + start, length, byval), value, length, byval);
}

void
lookup_set_column(Datum binding, int number, Datum value, bool isnull)
{
	LOOKUP(binding)->columns->tts_values[number] = value;
	LOOKUP(binding)->columns->tts_isnull[number] = isnull;
}

TupleHashEntry
lookup_by_server(Datum binding, int64 hash)
{
	return specjit_find_group(LOOKUP(binding), (uint32) hash);
}

AggStatePerGroup
lookup_states(Datum binding, TupleHashEntry entry)
{
	return hash_entry_states(LOOKUP(binding)->table, entry);
}

/* Is it the same as that column of the group's first row, which is deformed in the bound slot? */
bool
key_continues(Datum value, bool isnull, Datum binding, int attno, int length, bool byval)
{
	const TupleTableSlot *first = (const TupleTableSlot *) DatumGetPointer(binding);

	if (unlikely(isnull || first->tts_isnull[attno - 1]))
		return isnull && first->tts_isnull[attno - 1];
	return same_bits(first->tts_values[attno - 1], value, length, byval);
}

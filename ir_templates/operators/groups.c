/*
 * The steps of finding a row's group: in a table, or as the last of a sorted aggregate.  A kernel
 * tries only the first slot that has the hash's tag, and leaves anything harder to the library.  So
 * a miss here never means that there is no such group.
 */
#include "groups.h"

#define GROUPS(binding) ((Groups *) DatumGetPointer(binding))

KeyCursor sample_key_cursor;

/*
 * This and the next two hash key "number" with the table's seed.  A key that cannot be hashed by
 * its bits has the server's hash taken as a word.
 */
int64
group_hash_word(Datum value, Datum binding, int number, int length)
{
	return (int64) key_word_hash(GROUPS(binding), number, value, length);
}

/* For a hash that took a call of the server's.  It is kept, as the order of groups may need it. */
int64
group_hash_called(int64 hash, Datum binding, int number)
{
	GROUPS(binding)->dear_hashes[number] = (uint32) hash;
	return (int64) key_word_hash(GROUPS(binding), number, hash, sizeof(uint32));
}

bool
group_hash_bytes(Datum value, Datum binding, int number, BytesKind kind, int64 *hash)
{
	Bytes bytes = {DatumGetPointer(value), UUID_LEN};

	if (kind != BYTES_UUID && unlikely(!bytes_in_place(value, &bytes)))
		return false;
	if (kind == BYTES_BPCHAR)
		bytes_trim_spaces(&bytes);
	*hash = (int64) seeded_bytes_hash(key_seed(GROUPS(binding), number), bytes);
	return true;
}

int64
group_hash_add(int64 sum, int64 hash)
{
	return sum + hash;
}

/* The row's hash, from the sum of its keys' and the set that is being searched. */
int64
group_hash(int64 sum, Datum binding)
{
	return keys_hash(GROUPS(binding), sum);
}

/* Does the grouping set that is being searched have this key? */
bool
key_is_in_set(Datum binding, int number)
{
	return (GROUPS(binding)->keys_of_set >> number & 1) != 0;
}

/* Counts a row that the table has taken. */
bool
count_row(Datum binding)
{
	GROUPS(binding)->rows++;
	return true;
}

int
sets_begin(Datum binding)
{
	return GROUPS(binding)->first_set;
}

/* False after the last. */
bool
set_enter(Datum binding, int set)
{
	if (set == GROUPS(binding)->end_set)
		return false;
	groups_enter_set(GROUPS(binding), set);
	return true;
}

void
set_keep(Datum binding, int set, AggStatePerGroup states)
{
	GROUPS(binding)->found[set] = states;
}

AggStatePerGroup
set_states(const Frame *frame, int set)
{
	return frame->grouping.sets[set];
}

void
set_failed(Frame *frame, int set)
{
	frame->grouping.failed_set = set;
}

/* The first slot that has the hash's tag, or is free. */
uint64 *
group_slot(Datum binding, int64 hash)
{
	uint64 *slot;

	hash_table_probe(slot, &GROUPS(binding)->table, sizeof(uint64), (uint64) hash << 32)
	{
		if (likely((*slot ^ slot_tag(hash)) >> (SLOT_ADDRESS_BITS + 1) == 0))
			break;
	}
	return slot;
}

/* NULL if it is free or hidden. */
MinimalTuple
group_candidate(const uint64 *slot)
{
	return likely((*slot & SLOT_HIDDEN) == 0) ? slot_group(*slot) : NULL;
}

bool
group_is_in_set(Datum binding, MinimalTuple group)
{
	return group_header(group)->set == GROUPS(binding)->set;
}

void
group_open(KeyCursor *cursor, MinimalTuple group)
{
	*cursor = (KeyCursor) {minimal_tuple_header(group), 0};
}

bool
group_key_matches(KeyCursor *cursor, int number, Datum value, bool isnull, int length, int align,
				  bool byval)
{
	Datum stored;

	if (unlikely(!next_key(cursor, number, length, align, byval, &stored)))
		return isnull;
	return likely(!isnull) && same_bits(stored, value, length, byval);
}

AggStatePerGroup
group_found(Datum binding, MinimalTuple group)
{
	return group_states(GROUPS(binding), group);
}

void
group_set_column(Datum binding, int number, Datum value, bool isnull)
{
	GROUPS(binding)->values[number] = value;
	GROUPS(binding)->nulls[number] = isnull;
}

AggStatePerGroup
group_missed(Datum binding, int64 hash, uint64 *slot)
{
	return specjit_group_missed(GROUPS(binding), (uint32) hash, *slot == 0 ? slot : NULL);
}

AggStatePerGroup
plain_states(const Frame *frame)
{
	return frame->grouping.states;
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

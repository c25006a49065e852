/* The steps of looking a row's group up.  "length" is 0 for a key that is passed by value. */
#include "groups.h"

GroupKey sample_group_key;

GroupTable *
group_table(const Frame *frame)
{
	return frame->page.table;
}

/* Adds a key to the tag.  False for a toasted one, whose group is not cached. */
bool
group_key(GroupKey *key, uint64 *tag, Datum value, bool isnull, int number, int length)
{
	uint64 nulls = *tag & TAG_NULLS;
	uint64 hash = *tag;

	*key = (GroupKey) {.word = value};
	if (unlikely(isnull))
	{
		key->word = 1;
		nulls |= UINT64CONST(1) << number;
	}
	else if (length != 0)
	{
		Bytes bytes = {DatumGetPointer(value), length};

		if (length < 0 && unlikely(!bytes_in_place(value, &bytes)))
			return false;
		if (bytes.length < 8)
			key->word = bytes_tail(bytes) << 8 | bytes.length << 1 | 1;
		else
		{
			*key = (GroupKey) {.bytes = bytes};
			hash = bytes_hash(hash, bytes);
		}
	}
	*tag = (hash_mix(hash, key->word) & ~TAG_NULLS) | nulls;
	return true;
}

uint64
group_position(const GroupTable *table, uint64 tag)
{
	return tag >> table->shift;
}

const GroupEntry *
group_entry(const GroupTable *table, uint64 position, int nkeys)
{
	return group_entry_at(table, position, nkeys);
}

AggStatePerGroup
group_entry_states(const GroupEntry *entry)
{
	return entry->groups;
}

bool
group_tag_matches(const GroupEntry *entry, uint64 tag)
{
	return entry->tag == tag;
}

bool
group_key_matches(const GroupEntry *entry, const GroupKey *key, int number, int length)
{
	uint64 word = entry->words[number];

	if (length == 0 || key->word != 0)
		return word == key->word;
	return (word & 1) == 0 && bytes_equal(*(const Bytes *) word, key->bytes);
}

void
group_miss(GroupTable *table, uint64 tag, const GroupKey *key, int number)
{
	table->missed_tag = tag;
	table->missed[number] = *key;
}

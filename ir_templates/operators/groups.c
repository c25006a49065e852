/* The steps of looking a row's group up.  "length" is 0 for a key that is passed by value. */
#include "groups.h"

GroupKey sample_group_key;

AggStatePerGroup
plain_states(const Frame *frame)
{
	return frame->grouping.states;
}

void
report_states(Frame *frame, AggStatePerGroup states)
{
	frame->grouping.states = states;
}

GroupTable *
group_table(const Frame *frame)
{
	return frame->grouping.table;
}

bool
group_key(GroupKey *key, uint64 *tag, Datum value, bool isnull, int number, int length)
{
	return group_key_make(key, tag, value, isnull, number, length);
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
	return group_key_equals(entry->words[number], key, length != 0 && key->word == 0);
}

void
group_miss(GroupTable *table, uint64 tag, const GroupKey *key, int number)
{
	table->missed_tag = tag;
	table->missed[number] = *key;
}

/* Looking a row's group up.  "length" is 0 for a key that is passed by value. */
#include "groups.h"

GroupKeys sample_group_keys;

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
group_key(const GroupTable *table, GroupKeys *keys, Datum value, bool isnull, int number,
		  int length)
{
	return group_keys_add(table, keys, value, isnull, number, length);
}

/* NULL if the table has no such group.  It then remembers the keys. */
AggStatePerGroup
group_find(GroupTable *table, const GroupKeys *keys, int nkeys)
{
	AggStatePerGroup states = group_table_find(table, keys, nkeys);

	if (unlikely(states == NULL))
		memcpy(&table->missed, keys, offsetof(GroupKeys, key) + nkeys * sizeof(GroupKey));
	return states;
}

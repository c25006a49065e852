/*
 * The transitions of aggregates that collect their values, in the three parts that aggregate.c
 * describes.  Nothing of them stays in registers, so the local state is the group's own address.
 */
#include "collect.h"

#include "in_place.h"

#define COLLECTOR(binding) ((Collecting *) DatumGetPointer(binding))

INLINE bool
has_room(const Inbox *inbox, AggStatePerGroup group, size_t size)
{
	return likely((group->transValue & STATE_KIND_MASK) == inbox->kind) &&
		   likely(size <= (size_t) (inbox->end - inbox->cursor));
}

INLINE uint32
owner_of(AggStatePerGroup group)
{
	return group->transValue >> STATE_KIND_BITS;
}

INLINE bool
put_string(Inbox *inbox, AggStatePerGroup group, Datum value, Member member)
{
	BytesEntry *entry = (BytesEntry *) inbox->cursor;
	Bytes bytes;

	if (member == MEMBER_NUMERIC || unlikely(!bytes_in_place(value, &bytes)))
		return false;
	if (member == MEMBER_BPCHAR)
		bytes_trim_spaces(&bytes);
	if (!has_room(inbox, group, bytes_entry_size(bytes.length)))
		return false;
	inbox->cursor += bytes_entry_size(bytes.length);
	bytes_entry_fill(entry, owner_of(group), member_hash(inbox, owner_of(group), bytes), bytes,
					 false);
	return true;
}

STATE_STAYS_IN_PLACE(collect_member, Datum binding, Member member)

void
collect_member_advance(AggStatePerGroup *group, Datum value, Datum binding, Member member)
{
	Inbox *inbox = COLLECTOR(binding)->inbox;
	size_t size = member_entry_size(member);

	if (size > 0 && has_room(inbox, *group, size))
		inbox_put_member(inbox, owner_of(*group), value, member);
	else if (size > 0 || !put_string(inbox, *group, value, member))
		specjit_collect(COLLECTOR(binding), *group, value, false);
}

STATE_STAYS_IN_PLACE(collect_joined, Datum binding)

void
collect_joined_advance(AggStatePerGroup *group, bool joined, Datum binding)
{
	specjit_collect(COLLECTOR(binding), *group, 0, true);
}

STATE_STAYS_IN_PLACE(collect_ranked, Datum binding, KeyOrder order, int length, int scale)

void
collect_ranked_advance(AggStatePerGroup *group, Datum value, Datum binding, KeyOrder order,
					   int length, int scale)
{
	Inbox *inbox = COLLECTOR(binding)->inbox;
	int64 key;

	if (has_room(inbox, *group, RANKED_ENTRY_BYTES) && order_key(value, order, length, scale, &key))
		inbox_put(inbox, owner_of(*group), &key, RANKED_ENTRY_BYTES);
	else
		specjit_collect(COLLECTOR(binding), *group, value, false);
}

/* The first operand is the field before, or anything. */
bool
join_field(bool earlier, Datum value, bool isnull, Datum binding, int number)
{
	specjit_join_field(COLLECTOR(binding), number, value, isnull);
	return true;
}

bool
member_repeats(bool joined, Datum binding)
{
	return specjit_is_repeat(COLLECTOR(binding));
}

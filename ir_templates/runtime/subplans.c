/*
 * The server builds a hashed subplan's table, and at first that is what is searched.  Once enough
 * searches have come to repay it, its members are put into a list's table, in the same memory.  The
 * server empties that memory whenever it builds its table again.
 */
#include "subplans.h"

#include "miscadmin.h"

#include "ir_templates/server/subplans.h"

/* Copying a member costs about as much as a search of our table saves. */
#define MEMBERS_PER_SEARCH 1

static void
forget_members(void *argument)
{
	InList *list = argument;

	*list = (InList) {.type = list->type, .subplan = list->subplan};
}

/* False if one is toasted: the server keeps no more than a pointer to that. */
static bool
read_members(const InList *list, Members *members)
{
	TupleHashTable table = list->subplan->hashtable;
	TupleHashIterator iterator;
	TupleHashEntry entry;

	tuplehash_start_iterate(table->hashtab, &iterator);
	while ((entry = tuplehash_iterate(table->hashtab, &iterator)) != NULL)
	{
		const HeapTupleHeaderData *tuple = minimal_tuple_header(entry->firstTuple);
		Datum value =
			fetch_att((const char *) tuple + tuple->t_hoff, list->type->byval, list->type->length);
		Bytes bytes;

		CHECK_FOR_INTERRUPTS();
		if (list->type->length == -1 && !bytes_in_place(value, &bytes))
			return false;
		members->values[members->count++] = value;
	}
	return true;
}

static void
copy_members(InList *list, uint64 count)
{
	Members members = {MemoryContextAllocHuge(list->memory, count * sizeof(Datum)), 0};

	if (read_members(list, &members))
		list_build_from(list, &members);
	pfree(members.values);
}

bool
subplan_list_search(InList *list, Datum value)
{
	uint64 count = list->subplan->hashtable->hashtab->members;

	if (list->comparisons++ == 0)
	{
		MemoryContextCallback *on_reset;

		list->memory = subplan_table_memory(list->subplan);
		on_reset = MemoryContextAlloc(list->memory, sizeof(*on_reset));
		*on_reset = (MemoryContextCallback) {.func = forget_members, .arg = list};
		MemoryContextRegisterResetCallback(list->memory, on_reset);
	}
	if (list->comparisons == count / MEMBERS_PER_SEARCH + 1)
		copy_members(list, count);
	return subplan_table_has(list->subplan, value);
}

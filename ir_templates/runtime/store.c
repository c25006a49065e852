/*
 * A store's memory, its owners and its inbox.  Values wait in the inbox until it is full, and are
 * then passed all together to members.c or ranks.c.
 */
#include "store.h"

#include "ir_templates/server/grouping.h"
#include "ir_templates/server/sorting.h"
#include "table.h"

/* Enough entries for their cache misses to overlap, in a buffer that itself stays in cache. */
#define INBOX_BYTES 3072
#define FIRST_OWNERS 4

/* Positions in a table of members have 32 bits, and its parts are ordinary allocations. */
#define MOST_STORE_BYTES MaxAllocSize

/* Half of its limit is for working on values, and half for the pages of those that must wait. */
Store *
store_create(Contents *contents, MemoryContext parent, size_t limit, Datum kind)
{
	MemoryContext memory = AllocSetContextCreate(parent, "specjit store", ALLOCSET_SMALL_SIZES);
	Store *store = MemoryContextAllocZero(memory, sizeof(Store));

	store->inbox.kind = kind;
	store->inbox.seed = hash_table_new_seed();
	store->contents = contents;
	store->limit = Min(limit, MOST_STORE_BYTES);
	store->memory = memory;
	store->work = AllocSetContextCreate(memory, "specjit values", 0, ALLOCSET_DEFAULT_INITSIZE,
										ALLOCSET_DEFAULT_INITSIZE);
	store->kept = AllocSetContextCreate(memory, "specjit answers", ALLOCSET_SMALL_SIZES);
	store->room = FIRST_OWNERS;
	store->counts = MemoryContextAlloc(memory, FIRST_OWNERS * sizeof(int64));
	store->buffer = MemoryContextAlloc(memory, INBOX_BYTES);
	spill_init(&store->spill, contents->estate, limit / 2, limit / 3);
	store->spill.servers_limit = (double) work_mem * 1024;
	store->spill.servers_row_bytes = SORT_ENTRY_BYTES;
	store->spill.servers_counts_values = DATUM_SORT_COUNTS_BYTES;
	store_reset(store);
	return store;
}

static void
free_values(Store *store)
{
	if (store->odd != NULL)
		FreeExprContext(store->odd_closer, true);
	spill_reset(&store->spill);
	reset_if_used(store->work);
	store->table.entries = store->records = NULL;
	store->records_used = store->records_size = store->members = 0;
	store->partition = NULL;
}

void
store_destroy(Store *store)
{
	free_values(store);
	MemoryContextDelete(store->memory);
}

void
store_reset(Store *store)
{
	free_values(store);
	reset_if_used(store->kept);
	store->inbox.cursor = store->buffer;
	store->inbox.end = store->buffer + INBOX_BYTES;
	store->settled = store->has_zero[0] = store->has_zero[1] = false;
	store->counts[0] = store->nowners = 0;
	store->answers = store->odd_answers = NULL;
	store->least = PG_INT64_MAX;
	store->greatest = PG_INT64_MIN;
}

uint32
store_add_owner(Store *store)
{
	if (++store->nowners == store->room)
		store->counts = repalloc_huge(store->counts, (store->room *= 2) * sizeof(int64));
	store->counts[store->nowners] = 0;
	return store->nowners;
}

static Bytes
empty_inbox(Store *store)
{
	Bytes entries = {store->buffer, store->inbox.cursor - store->buffer};

	store->inbox.cursor = store->buffer;
	return entries;
}

bool
store_make_room(Store *store, size_t size)
{
	if (likely(size <= (size_t) (store->inbox.end - store->inbox.cursor)))
		return true;
	(store->contents->purpose == TO_RANK ? ranks_take : members_take)(store, empty_inbox(store));
	return size <= INBOX_BYTES;
}

void
store_settle(Store *store)
{
	size_t answers = (store->nowners + (size_t) 1) * answers_per_owner(store->contents);

	if (answers > 0)
		store->answers = MemoryContextAllocExtended(store->kept, answers * sizeof(Datum),
													MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
	if (store->contents->purpose == TO_RANK)
		ranks_settle(store, empty_inbox(store));
	else
	{
		members_take(store, empty_inbox(store));
		members_settle(store);
	}
	free_values(store);
	store->inbox.end = store->inbox.cursor;
	store->settled = true;
}

size_t
store_bytes(const Store *store)
{
	return MemoryContextMemAllocated(store->memory, true) + store->spill.held;
}

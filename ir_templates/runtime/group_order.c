/*
 * The server's hash table template, over entries that only point to our groups.  Since the code is
 * the server's own and is given the server's hashes, its entries move and grow just as the server's
 * would have.
 */
#include "group_order.h"

#include "ir_templates/server/grouping.h"

/* Groups are prefetched this many entries before they are returned. */
#define ENTRIES_AHEAD 16

typedef struct __attribute__((packed, aligned(4))) OrderEntry
{
	uint64 group : 56;
	uint64 status : 8;
	uint32 hash;
} OrderEntry;

#define SH_PREFIX order
#define SH_ELEMENT_TYPE OrderEntry
#define SH_KEY_TYPE uint64
#define SH_KEY group
#define SH_HASH_KEY(table, key) 0
#define SH_EQUAL(table, a, b) ((a) == (b))
#define SH_STORE_HASH
#define SH_GET_HASH(table, entry) ((entry)->hash)
#define SH_USE_NONDEFAULT_ALLOCATOR
#define SH_SCOPE static inline pg_attribute_unused()
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

struct GroupOrder
{
	Groups *groups;
	MemoryContext memory;
	order_hash *table; /* NULL while it is dropped */
	uint64 size;
	void *spare;	/* zeroed memory for its first entries */
	int64 last_row; /* that was noted */
	bool hides;		/* any group */
	order_iterator position;
};

static inline void *
order_allocate(order_hash *table, Size size)
{
	GroupOrder *order = table->private_data;
	void *spare = order->spare;

	order->spare = NULL;
	if (spare != NULL)
		return spare;
	return MemoryContextAllocExtended(order->memory, size, MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
}

static inline void
order_free(order_hash *table, void *pointer)
{
	pfree(pointer);
}

GroupOrder *
group_order_create(TupleHashTable servers, Groups *groups)
{
	MemoryContext memory = servers->hashtab->ctx;
	GroupOrder *order = MemoryContextAlloc(memory, sizeof(GroupOrder));

	StaticAssertStmt(sizeof(OrderEntry) <= sizeof(TupleHashEntryData), "entries do not fit");
	*order = (GroupOrder) {.groups = groups, .memory = memory, .size = servers->hashtab->size};
	order->spare = hash_table_take_entries(servers);
	return order;
}

/* The template is told how many entries to expect, and rounds up from there. */
void
group_order_reset(GroupOrder *order)
{
	if (order->table != NULL)
		order_reset(order->table);
	else
		order->table = order_create(order->memory, order->size * 3 / 4, order);
	Assert(order->table->size == order->size);
}

void
group_order_drop(GroupOrder *order)
{
	order_destroy(order->table);
	order->table = NULL;
}

uint64
group_order_size(const GroupOrder *order)
{
	return order->size;
}

size_t
group_order_bytes(const GroupOrder *order)
{
	return order->size * sizeof(OrderEntry);
}

static void
set_hidden(GroupOrder *order, MinimalTuple group, bool hidden)
{
	uint64 *slot;

	hash_table_probe(slot, &order->groups->table, sizeof(uint64),
					 (uint64) group_header(group)->hash << 32)
	{
		if (slot_group(*slot) == group)
			break;
	}
	Assert(*slot != 0);
	order->hides |= hidden;
	*slot = hidden ? *slot | SLOT_HIDDEN : *slot & ~SLOT_HIDDEN;
}

/* False for a free entry. */
static inline bool
hide_if_far(GroupOrder *order, uint32 position)
{
	const OrderEntry *entry = &order->table->data[position];

	if (entry->status != order_SH_IN_USE)
		return false;
	if (unlikely(((position - entry->hash) & order->table->sizemask) > GROUP_MOST_STEPS))
		set_hidden(order, (MinimalTuple) (uint64) entry->group, true);
	return true;
}

static void
hide_all_far(GroupOrder *order)
{
	for (uint64 position = 0; position < order->size; position++)
		(void) hide_if_far(order, position);
}

void
group_order_hide(GroupOrder *order)
{
	if (order->hides)
		hide_all_far(order);
}

/* An insertion moves the entries after it along, as far as a free one. */
void
group_order_note(GroupOrder *order, MinimalTuple group, uint32 hash)
{
	order_hash *table = order->table;
	bool found;
	const OrderEntry *entry = order_insert_hash(table, (uint64) group, hash, &found);

	order->last_row = order->groups->rows;
	if (found)
		set_hidden(order, group, false);
	if (unlikely(table->size != order->size))
	{
		order->size = table->size;
		order->hides = false;
		hide_all_far(order);
		return;
	}
	for (uint32 position = entry - table->data; hide_if_far(order, position);)
		position = (position + 1) & table->sizemask;
}

void
group_order_finish(GroupOrder *order)
{
	order_hash *table = order->table;

	if (table->members >= table->grow_threshold && order->groups->rows > order->last_row + 1)
		order_grow(table, 2 * table->size);
	order->size = table->size;
}

void
group_order_rewind(GroupOrder *order)
{
	order_start_iterate(order->table, &order->position);
}

/* The template goes backwards. */
MinimalTuple
group_order_next(GroupOrder *order)
{
	const order_hash *table = order->table;
	const OrderEntry *entry = order_iterate(order->table, &order->position);
	uint64 later = table->data[(order->position.cur - ENTRIES_AHEAD) & table->sizemask].group;

	__builtin_prefetch((void *) later);
	__builtin_prefetch(group_states(order->groups, (MinimalTuple) later));
	return entry != NULL ? (MinimalTuple) (uint64) entry->group : NULL;
}

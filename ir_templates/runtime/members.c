/*
 * The distinct values of a store's owners, in one hash table.
 *
 * An entry of a fixed size is its own slot.  Any other is copied to the store's records, and its
 * slot has its hash and its place there.  For a mode, a count of its rows follows each entry.
 *
 * When the table can grow no more, its members are moved to partitions, and so is every value that
 * comes later.  Each partition then goes through the table by itself, and is divided again if need
 * be.
 */
#include "store.h"

#include "utils/datum.h"
#include "utils/fmgrprotos.h"
#include "utils/numeric.h"

#include "table.h"

#define LEAST_CAPACITY 16

/* Collisions cost mispredictions, so a table that is this small is kept at most a quarter full. */
#define SPARSE_BYTES (128 * 1024)

/* An entry's slot is prefetched this many entries before its turn. */
#define ENTRIES_AHEAD 64

/* Only members whose hashes are the same could get this deep, and dividing would not part them. */
#define MOST_DEPTH 16

/* For the first spill, when nothing shows how many values are still to come. */
#define EXPECTED_PARTITIONS 64

/* Runs the statement with "size" as a constant. */
#define FOR_SIZE(contents, statement) \
	switch ((contents)->entry_size) \
	{ \
		case 8: \
		{ \
			const size_t size = 8; \
			statement; \
			break; \
		} \
		case 12: \
		{ \
			const size_t size = 12; \
			statement; \
			break; \
		} \
		case 20: \
		{ \
			const size_t size = 20; \
			statement; \
			break; \
		} \
		default: \
		{ \
			const size_t size = 0; \
			statement; \
			break; \
		} \
	}

size_t
member_size(const Contents *contents, size_t length)
{
	return bytes_entry_size(length) + (contents->purpose == TO_FIND_MODE ? sizeof(int64) : 0);
}

INLINE size_t
size_of(const Store *store, const char *entry, size_t size)
{
	return size > 0 ? size : member_size(store->contents, ((const BytesEntry *) entry)->length);
}

INLINE size_t
slot_size(size_t size)
{
	return size > 0 ? size : sizeof(uint64);
}

INLINE uint32
owner_of(const char *entry)
{
	return *(const uint32 *) entry;
}

/* Also that of a slot, unless it is a record's. */
INLINE uint64
entry_hash(const void *entry, size_t size, uint64 seed)
{
	const char *bytes = entry;

	if (size == 0)
		return (uint64) ((const BytesEntry *) entry)->hash << 32;
	if (size == 8)
		return seeded_word_hash(seed, load_word(bytes));
	seed += owner_of(bytes) * HASH_MULTIPLIER;
	if (size == 20)
		seed = seeded_word_hash(seed, load_word(bytes + 12));
	return seeded_word_hash(seed, load_word(bytes + 4));
}

INLINE uint64
record_slot_hash(const void *slot, size_t size, uint64 seed)
{
	return load_word(slot);
}

/* No record is at 0, which with a hash of 0 would be a free slot. */
INLINE BytesEntry *
record_of(const Store *store, const void *slot)
{
	return (BytesEntry *) (store->records + (uint32) load_word(slot));
}

/*
 * A mode is made again from its bytes.  Adding zero gives a numeric the one form that it can have.
 */
Bytes
member_identity(const SqlType *type, Datum value, bool is_for_mode)
{
	if (type->member != MEMBER_NUMERIC)
		return bytes_of(value, is_for_mode && type->length < 0
								   ? BYTES_TEXT
								   : (BytesKind) (type->member - MEMBER_TEXT));
	if (!is_for_mode)
		return numeric_identity(value);
	return bytes_of(DirectFunctionCall2(numeric_add, value, NumericGetDatum(int64_to_numeric(0))),
					BYTES_TEXT);
}

static Bytes
entry_bytes(const Store *store, const BytesEntry *entry)
{
	if (!entry->toasted)
		return (Bytes) {entry->bytes, entry->length};
	return member_identity(store->contents->type, PointerGetDatum(entry->bytes),
						   store->contents->purpose == TO_FIND_MODE);
}

static pg_noinline bool
equal_when_detoasted(Store *store, const BytesEntry *a, const BytesEntry *b)
{
	MemoryContext caller = MemoryContextSwitchTo(
		AllocSetContextCreate(store->work, "specjit detoasting", ALLOCSET_SMALL_SIZES));
	bool equal = bytes_equal(entry_bytes(store, a), entry_bytes(store, b));

	MemoryContextDelete(MemoryContextSwitchTo(caller));
	return equal;
}

INLINE bool
slot_holds(Store *store, const void *slot, const char *entry, size_t size)
{
	const BytesEntry *sought = (const BytesEntry *) entry;
	const BytesEntry *record;

	if (size > 0)
		return memcmp(slot, entry, size) == 0;
	record = record_of(store, slot);
	if (load_word(slot) >> 32 != sought->hash || record->owner != sought->owner)
		return false;
	if (record->toasted == sought->toasted && bytes_equal((Bytes) {record->bytes, record->length},
														  (Bytes) {sought->bytes, sought->length}))
		return true;
	return unlikely(record->toasted || sought->toasted) &&
		   equal_when_detoasted(store, record, sought);
}

/* Its slot, or the free one where it belongs. */
INLINE void *
find_slot(Store *store, const HashTable *table, const char *entry, uint64 hash, size_t size)
{
	void *slot;

	hash_table_probe(slot, table, slot_size(size), hash)
	{
		if (slot_holds(store, slot, entry, size))
			break;
	}
	return slot;
}

static bool
may_take(const Store *store, size_t bytes)
{
	size_t slots = hash_table_capacity(&store->table) * slot_size(store->contents->entry_size);

	return slots + store->records_size + bytes <= store->limit / 2 || store->members == 0 ||
		   (store->partition != NULL && store->partition->depth >= MOST_DEPTH);
}

static void
make_table(Store *store, int64 entries)
{
	size_t size = slot_size(store->contents->entry_size);
	size_t capacity =
		pg_nextpower2_64(Max(Min(2 * entries, store->limit / 4 / size), LEAST_CAPACITY));

	store->table = hash_table_make(MemoryContextAllocZero(store->work, capacity * size), capacity);
}

static pg_noinline bool
grow_table(Store *store)
{
	size_t capacity = hash_table_capacity(&store->table);
	size_t bytes = capacity * slot_size(store->contents->entry_size);
	int factor = bytes < SPARSE_BYTES && may_take(store, 16 * bytes) ? 4 : 2;
	void *old = store->table.entries;
	void *entries;

	if (!may_take(store, factor * bytes))
		return store->members < capacity - capacity / 4;
	entries =
		MemoryContextAllocExtended(store->work, factor * bytes, MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
	FOR_SIZE(store->contents,
			 hash_table_grow(&store->table, slot_size(size), entries, factor * capacity,
							 size > 0 ? entry_hash : record_slot_hash, store->inbox.seed));
	pfree(old);
	return true;
}

static pg_noinline bool
grow_records(Store *store, size_t needed)
{
	size_t size = Max(store->records_used, sizeof(uint64)) + needed;

	size += may_take(store, size) ? size / 2 : 0;
	if (!may_take(store, size - store->records_size) || size > PG_UINT32_MAX ||
		(store->members > 0 && !may_take(store, size / 8)))
		return false;
	store->records = store->records != NULL ? repalloc_huge(store->records, size)
											: MemoryContextAllocHuge(store->work, size);
	store->records_used = Max(store->records_used, sizeof(uint64));
	store->records_size = size;
	return true;
}

INLINE bool
is_crowded(const Store *store, size_t size)
{
	size_t capacity = hash_table_capacity(&store->table);

	return store->members >=
		   (capacity * slot_size(size) < SPARSE_BYTES ? capacity / 4 : capacity / 2);
}

/* False if there is no room.  The table may have moved. */
INLINE bool
add_member(Store *store, void *slot, const char *entry, uint64 hash, size_t size)
{
	size_t length = size_of(store, entry, size);

	if (size == 0 && store->records_used + length > store->records_size &&
		!grow_records(store, length))
		return false;
	if (unlikely(is_crowded(store, size)))
	{
		if (!grow_table(store))
			return false;
		slot = hash_table_free_entry(&store->table, slot_size(size), hash);
	}
	if (size > 0)
		memcpy(slot, entry, size);
	else
	{
		*(uint64 *) slot = hash | store->records_used;
		memcpy(store->records + store->records_used, entry, length);
		store->records_used += length;
	}
	store->members++;
	store->counts[owner_of(entry)] += store->contents->purpose == TO_COUNT;
	return true;
}

INLINE char *
rows_field(const BytesEntry *entry)
{
	return (char *) entry + bytes_entry_size(entry->length);
}

INLINE void
add_rows(BytesEntry *record, const BytesEntry *entry)
{
	uint64 rows = load_word(rows_field(record)) + load_word(rows_field(entry));

	memcpy(rows_field(record), &rows, sizeof(rows));
}

INLINE void
put_aside(Store *store, const char *entry, size_t size)
{
	size_t length = size_of(store, entry, size);
	uint32 hash = entry_hash(entry, size, store->inbox.seed) >> 32;

	memcpy(spill_reserve(&store->spill, hash, length), entry, length);
}

static void
free_table(Store *store)
{
	if (store->table.entries != NULL)
		pfree(store->table.entries);
	if (store->records != NULL)
		pfree(store->records);
	store->table.entries = store->records = NULL;
	store->records_used = store->records_size = store->members = 0;
}

/* The members will be counted again. */
static pg_noinline void
give_up_table(Store *store)
{
	size_t size = store->contents->entry_size;
	const Partition *parent = store->partition;

	spill_open(&store->spill,
			   parent != NULL ? Max(4.0 * (double) parent->entries / store->members, 4)
							  : EXPECTED_PARTITIONS,
			   parent);
	for (size_t position = 0; position <= store->table.mask; position++)
	{
		const char *slot = hash_table_entry(&store->table, slot_size(size), position);
		const char *entry = size > 0 ? slot : (const char *) record_of(store, slot);

		if (load_word(slot) == 0)
			continue;
		CHECK_FOR_INTERRUPTS();
		store->counts[owner_of(entry)] -= store->contents->purpose == TO_COUNT;
		put_aside(store, entry, size);
	}
	free_table(store);
}

/* Returns the first entry that the table had no room for, or "end". */
INLINE const char *
take_some(Store *store, const char *entry, const char *end, size_t size)
{
	uint64 hashes[ENTRIES_AHEAD];
	HashTable table = store->table;
	int count = 0;

	for (const char *later = entry; later < end && count < ENTRIES_AHEAD; count++)
	{
		hashes[count] = entry_hash(later, size, store->inbox.seed);
		__builtin_prefetch(
			hash_table_entry(&table, slot_size(size), hash_table_home(&table, hashes[count])));
		later += size_of(store, later, size);
	}
	for (int i = 0; size == 0 && store->records_used > SPARSE_BYTES && i < count; i++)
		__builtin_prefetch(record_of(
			store, hash_table_entry(&table, slot_size(size), hash_table_home(&table, hashes[i]))));
	for (int i = 0; i < count; i++, entry += size_of(store, entry, size))
	{
		void *slot = find_slot(store, &table, entry, hashes[i], size);

		if (load_word(slot) != 0)
		{
			if (size == 0 && store->contents->purpose == TO_FIND_MODE)
				add_rows(record_of(store, slot), (const BytesEntry *) entry);
			continue;
		}
		if (!add_member(store, slot, entry, hashes[i], size))
		{
			give_up_table(store);
			break;
		}
		table = store->table;
	}
	return entry;
}

/* The server's sort would hold every value, and the bytes of one that is passed by reference. */
INLINE void
take(Store *store, Bytes entries, size_t size)
{
	const char *entry = entries.data;
	const char *end = entry + entries.length;
	bool by_reference = !store->contents->type->byval;

	for (const char *each = entry; size == 0 && store->partition == NULL && each < end;
		 each += size_of(store, each, size))
		spill_charge(&store->spill, 1, by_reference ? ((const BytesEntry *) each)->length / 2 : 0);
	if (size > 0 && store->partition == NULL)
		spill_charge(&store->spill, (int64) (entries.length / size), 0);
	while (entry < end && store->spill.open == NULL)
		entry = take_some(store, entry, end, size);
	for (; entry < end; entry += size_of(store, entry, size))
		put_aside(store, entry, size);
}

void
members_take(Store *store, Bytes entries)
{
	if (store->table.entries == NULL && store->spill.open == NULL)
		make_table(store,
				   store->partition != NULL
					   ? store->partition->entries
					   : 2 * (int64) (entries.length / Max(store->contents->entry_size, 12)));
	FOR_SIZE(store->contents, take(store, entries, size));
}

bool
members_see(Store *store, const BytesEntry *entry)
{
	uint64 hash = entry_hash(entry, 0, 0);
	void *slot;

	if (store->table.entries == NULL)
		make_table(store, 0);
	slot = find_slot(store, &store->table, (const char *) entry, hash, 0);
	if (load_word(slot) != 0)
		return true;
	(void) add_member(store, slot, (const char *) entry, hash, 0);
	return false;
}

static Datum
member_value(const Store *store, const BytesEntry *entry)
{
	const SqlType *type = store->contents->type;
	size_t header = type->length < 0 && !entry->toasted ? VARHDRSZ : 0;
	char *value;

	if (type->byval)
		return load_word(entry->bytes);
	value = MemoryContextAlloc(store->kept, header + entry->length);
	memcpy(value + header, entry->bytes, entry->length);
	if (header > 0)
		SET_VARSIZE(value, header + entry->length);
	return PointerGetDatum(value);
}

/* Of values that are as frequent, the first in the aggregate's order is the mode. */
static void
offer_mode(Store *store, const BytesEntry *entry)
{
	int64 rows = (int64) load_word(rows_field(entry));
	int64 *most = &store->counts[entry->owner];
	Datum *mode = &store->answers[entry->owner];
	Datum value = member_value(store, entry);
	Datum loser = value;

	if (rows > *most ||
		ApplySortComparator(value, false, *mode, false, &store->contents->order) < 0)
	{
		loser = *mode;
		*mode = value;
		*most = rows;
	}
	if (!store->contents->type->byval && loser != 0)
		pfree(DatumGetPointer(loser));
}

static void
finish_table(Store *store)
{
	for (size_t at = sizeof(uint64);
		 store->contents->purpose == TO_FIND_MODE && at < store->records_used;)
	{
		const BytesEntry *entry = (const BytesEntry *) (store->records + at);

		CHECK_FOR_INTERRUPTS();
		if ((int64) load_word(rows_field(entry)) >= store->counts[entry->owner])
			offer_mode(store, entry);
		at += member_size(store->contents, entry->length);
	}
	free_table(store);
	(void) spill_close(&store->spill);
}

void
members_settle(Store *store)
{
	Partition *partition;

	for (finish_table(store); (partition = spill_next(&store->spill)) != NULL; finish_table(store))
	{
		SpillReader reader = spill_reader(partition, false);
		Bytes entries;

		store->partition = partition;
		while (spill_read(&store->spill, &reader, &entries))
			members_take(store, entries);
	}
}

/*
 * The set of values that a DISTINCT aggregate has seen in one group.
 *
 * The server's own path, which sorts, stays open: any value may take it instead, at any time.  For
 * count, the answer is the size of the set plus the sorted values that turn out not to be in it.
 * Other aggregates send each new value that way, and the set only drops repeats.
 *
 * Its table is between 40% and 80% full once it is large.  An entry, or slot, is a 32-bit or 64-bit
 * value other than 0, or it points to a record of bytes.
 */
#ifndef SPECJIT_DISTINCT_H
#define SPECJIT_DISTINCT_H

#include "ir_templates/frame.h"

#include "ir_templates/values/floating.h"
#include "ir_templates/values/integer.h"
#include "ir_templates/values/order.h"
#include "ir_templates/values/packed.h"
#include "table.h"

/* One for each DISTINCT aggregate. */
typedef struct SetRules
{
	Member member;
	bool counts;
	bool collated;		/* strings that are sorted by a locale */
	bool grouped;		/* so there may be many sets */
	uint64 seed;		/* of all its sets */
	uint32 offset_mask; /* the bits of a slot that locate a record; the rest are of its hash */
	AggStatePerTrans pertrans;
} SetRules;

#define WAITING_WORDS 8

typedef struct DistinctSet
{
	HashTable table;
	uint32 count;
	uint32 room; /* for more members, before it must grow */
	bool has_zero;
	bool frozen;   /* it has been refused more memory */
	uint32 misses; /* since then, in a row */
	int64 outside; /* sorted values that are not members */
	MemoryContext memory;

	/*
	 * Of the words in the slots, or the offsets of such records.  Values that rise or fall steadily
	 * need no look-up once it is full.
	 */
	uint64 least;
	uint64 greatest;

	/* Words that wait their turn while their slots are fetched.  Only a large count has these. */
	uint64 *waiting;
	uint32 turn;

	char *records; /* each is a length, in one byte or as 255 and four, and then the bytes */
	uint32 records_used;
	uint32 records_size;
	uint32 stored_bytes; /* of the members as they came, which may have been toasted */
} DistinctSet;

/* The memory of the sets that are filled before a Sort node, which its site hands out. */
typedef struct EarlyMemory
{
	ExprContext context; /* only its memory is used */
	bool (*may_allocate)(struct EarlyMemory *early, size_t size);

	/* What the current row has shown, by the members that it has added. */
	size_t row_bytes; /* it holds at least so many */
	bool row_rises;	  /* one was a record, and greater than all before it */
} EarlyMemory;

/* What a kernel is bound to. */
typedef struct SetUse
{
	const SetRules *rules;
	MemoryContext states; /* the aggregate's */
	EarlyMemory
		*early; /* if given, rows that the set cannot absorb are handed back, to be sorted */
	DistinctSet *current; /* of an aggregate that has a state of its own in the group */
} SetUse;

/* In a group's state, an odd word points to a set.  An even one is twice the count of values. */
INLINE DistinctSet *
set_in_state(Datum state)
{
	return (state & 1) != 0 ? (DistinctSet *) (state - 1) : NULL;
}

/* Adds a value that is not a member, if there is room, making the set if need be. */
RUNTIME bool specjit_set_add(SetUse *use, AggStatePerGroup group, Datum value);

/* Gives a value to the aggregate's own sort. */
RUNTIME void specjit_sort_value(const SetUse *use, Datum value, bool isnull);

/*
 * Bytes that are equal exactly when the numerics are, and ordered as positive ones are.  They are
 * in the current memory context.
 */
RUNTIME Bytes specjit_numeric_identity(Datum value);

INLINE size_t
slot_size(Member member)
{
	return member == MEMBER_INT8 || member == MEMBER_FLOAT8 ? sizeof(uint64) : sizeof(uint32);
}

INLINE uint64
member_word(Datum value, Member member)
{
	switch (member)
	{
		case MEMBER_INT2:
			return DatumGetUInt16(value);
		case MEMBER_INT4:
			return DatumGetUInt32(value);
		case MEMBER_FLOAT4:
			return isnan(DatumGetFloat4(value))
					   ? PG_UINT32_MAX
					   : DatumGetUInt32(Float4GetDatum(DatumGetFloat4(value) + 0.0F));
		case MEMBER_FLOAT8:
			return float_key(DatumGetFloat8(value));
		default:
			return DatumGetUInt64(value);
	}
}

INLINE Bytes
member_bytes(Datum value, Member member)
{
	if (member == MEMBER_NUMERIC)
		return specjit_numeric_identity(value);
	return bytes_of(value, (BytesKind) (member - MEMBER_TEXT));
}

/* Puts a word other than 0 in the free slot where it belongs. */
INLINE void
word_add(DistinctSet *set, void *slot, size_t size, uint64 word)
{
	if (size == sizeof(uint64))
		*(uint64 *) slot = word;
	else
		*(uint32 *) slot = (uint32) word;
	set->count++;
	set->least = Min(set->least, word);
	set->greatest = Max(set->greatest, word);
}

INLINE Bytes
record_at(const DistinctSet *set, uint32 offset)
{
	const char *record = set->records + offset;
	uint32 length = (uint8) record[0];

	if (likely(length < 255))
		return (Bytes) {record + 1, length};
	memcpy(&length, record + 1, sizeof(length));
	return (Bytes) {record + 1 + sizeof(length), length};
}

INLINE bool
has_record(const DistinctSet *set, const SetRules *rules, Bytes bytes)
{
	uint64 hash = seeded_bytes_hash(rules->seed, bytes);
	const uint32 *slot;

	hash_table_probe(slot, &set->table, sizeof(uint32), hash)
	{
		if (((*slot ^ (uint32) hash) & ~rules->offset_mask) == 0 &&
			bytes_equal(record_at(set, *slot & rules->offset_mask), bytes))
			return true;
	}
	return false;
}

INLINE bool
is_beyond_records(const DistinctSet *set, Bytes bytes)
{
	return set->count == 0 || compare_bytes(bytes, record_at(set, set->greatest)) > 0 ||
		   compare_bytes(bytes, record_at(set, set->least)) < 0;
}

typedef enum Sighting
{
	SEEN_BEFORE,
	ADDED,
	ABSENT
} Sighting;

/*
 * Adds the value only if asked to, and only if that needs no allocation.  With words waiting, the
 * answer may be about an earlier value, which is all the same to a count.
 */
INLINE Sighting
set_look_up(DistinctSet *set, const SetRules *rules, Datum value, Member member, bool add)
{
	const HashTable *table = &set->table;
	size_t size = slot_size(member);
	uint64 word = member_word(value, member);
	void *slot;

	if (member >= MEMBER_TEXT)
	{
		Bytes bytes = member_bytes(value, member);

		if (unlikely(set->frozen) && is_beyond_records(set, bytes))
			return ABSENT;
		return has_record(set, rules, bytes) ? SEEN_BEFORE : ABSENT;
	}
	if (unlikely(word == 0))
		return set->has_zero ? SEEN_BEFORE : ABSENT;
	if (add && set->waiting != NULL && likely(set->room > 0))
	{
		uint64 *place = &set->waiting[set->turn++ % WAITING_WORDS];
		uint64 earlier = *place;

		__builtin_prefetch(hash_table_entry(
			table, size, hash_table_home(table, seeded_word_hash(rules->seed, word))));
		*place = word;
		word = earlier;
		if (unlikely(word == 0))
			return ADDED;
	}
	else if ((!add || set->room == 0) && (word < set->least || word > set->greatest))
		return ABSENT;
	slot = hash_table_find_word(table, size, rules->seed, word);
	if (entry_word(slot, size) != 0)
		return SEEN_BEFORE;
	if (!add || unlikely(set->room == 0))
		return ABSENT;
	word_add(set, slot, size, word);
	set->room--;
	return ADDED;
}

#endif

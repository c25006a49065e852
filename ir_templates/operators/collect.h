/*
 * What a kernel sees of an aggregate that collects its values: count(DISTINCT), mode and the
 * percentiles, which the server would sort.  runtime/collector.h has the rest.
 *
 * The values of many groups go to one store, as entries that begin with their owner's number.  A
 * kernel only appends them to the store's inbox.  The library empties that in one loop, in which
 * their cache misses overlap.
 */
#ifndef SPECJIT_COLLECT_H
#define SPECJIT_COLLECT_H

#include "ir_templates/frame.h"

#include "ir_templates/values/fixed.h"
#include "ir_templates/values/floating.h"
#include "table.h"

/* A group's state is a number, above two bits that say of what. */
#define STATE_KIND_BITS 2
#define STATE_KIND_MASK 3

typedef struct Inbox
{
	char *cursor;
	char *end;
	Datum kind; /* of the states whose numbers are owners here */
	uint64 seed;
} Inbox;

/* The first member of a collector. */
typedef struct Collecting
{
	Inbox *inbox;
} Collecting;

/* A member that is not of a fixed size. */
typedef struct BytesEntry
{
	uint32 owner;
	uint32 hash;
	uint32 length : 31;
	uint32 toasted : 1; /* the bytes are then a varlena's, as it was stored */
	char bytes[FLEXIBLE_ARRAY_MEMBER];
} BytesEntry;

/* Takes any value.  One that is "joined" has been made by the function below. */
RUNTIME void specjit_collect(Collecting *collector, AggStatePerGroup group, Datum value,
							 bool joined);

/* Adds a field to a member that has several.  Number 0 starts it. */
RUNTIME void specjit_join_field(Collecting *collector, int number, Datum value, bool isnull);

/* Has the row's group had the joined member?  If not it is remembered, while there is room. */
RUNTIME bool specjit_is_repeat(Collecting *collector);

/* Of an entry, or 0 if that varies. */
INLINE size_t
member_entry_size(Member member)
{
	if (member >= MEMBER_TEXT)
		return member == MEMBER_UUID ? sizeof(uint32) + UUID_LEN : 0;
	return sizeof(uint32) + (member >= MEMBER_INT8 ? sizeof(uint64) : sizeof(uint32));
}

INLINE size_t
bytes_entry_size(size_t length)
{
	return INTALIGN(sizeof(BytesEntry) + length);
}

/* Bits that are equal exactly when the values are. */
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

/* The inbox must have room. */
INLINE void
inbox_put(Inbox *inbox, uint32 owner, const void *value, size_t entry_size)
{
	char *entry = inbox->cursor;

	inbox->cursor = entry + entry_size;
	memcpy(entry, &owner, sizeof(owner));
	memcpy(entry + sizeof(owner), value, entry_size - sizeof(owner));
}

INLINE void
inbox_put_member(Inbox *inbox, uint32 owner, Datum value, Member member)
{
	uint64 word = member_word(value, member);

	inbox_put(inbox, owner, member == MEMBER_UUID ? DatumGetPointer(value) : (char *) &word,
			  member_entry_size(member));
}

INLINE uint32
member_hash(const Inbox *inbox, uint32 owner, Bytes bytes)
{
	return seeded_bytes_hash(inbox->seed + owner * HASH_MULTIPLIER, bytes) >> 32;
}

INLINE void
bytes_entry_fill(BytesEntry *entry, uint32 owner, uint32 hash, Bytes bytes, bool toasted)
{
	memset((char *) entry + bytes_entry_size(bytes.length) - sizeof(uint32), 0, sizeof(uint32));
	*entry = (BytesEntry) {owner, hash, bytes.length, toasted};
	memcpy(entry->bytes, bytes.data, bytes.length);
}

#define RANKED_ENTRY_BYTES (sizeof(uint32) + sizeof(int64))

/* Negative NaNs would have the least keys.  Taking this from every key makes them the greatest. */
#define FLOAT_KEY_SHIFT ((UINT64CONST(1) << 52) - 1)

/* Makes a float's bits ascend with it, and undoes that. */
INLINE int64
flip_if_negative(int64 bits)
{
	return bits ^ (int64) ((uint64) (bits >> 63) >> 1);
}

/*
 * A number that is in the order of the values, and from which the value can be had again.  False
 * for a numeric that has none.  The least and the greatest numbers are kept to stand for those.
 */
INLINE bool
order_key(Datum value, KeyOrder order, int length, int scale, int64 *key)
{
	double real =
		float_from_datum(value, length == sizeof(float4) ? PRECISION_FLOAT4 : PRECISION_FLOAT8);
	Fixed fixed;

	if (order == ORDER_FLOAT)
		*key = (int64) (flip_if_negative((int64) Float8GetDatum(real)) - FLOAT_KEY_SHIFT);
	else if (order == ORDER_OID)
		*key = DatumGetObjectId(value);
	else if (order != ORDER_NUMERIC)
		*key = (int64) (value << (64 - 8 * length)) >> (64 - 8 * length);
	else if (likely(fixed_from_datum(value, scale, false, &fixed)))
		*key = (int64) fixed.value;
	else
		return false;
	return order != ORDER_NUMERIC || (*key != PG_INT64_MIN && *key != PG_INT64_MAX);
}

#endif

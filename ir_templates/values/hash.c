/*
 * The server's own hash of each kind of key, so that kernels can use its tables.  All rest on Bob
 * Jenkins's lookup3.  Hash indexes and hash partitions store the results, so they cannot change.
 */
#include "hash.h"

#include "common/hashfn.h"
#include "utils/float.h"

#include "packed.h"

#define LOOKUP3_START(length) (0x9e3779b9 + (uint32) (length) + 3923095)
#define LOOKUP3_BLOCK 12

INLINE void
lookup3_mix(uint32 *state)
{
	static const int rotations[] = {4, 6, 8, 16, 19, 4};

#pragma unroll
	for (int step = 0; step < lengthof(rotations); step++)
	{
		uint32 *from = &state[(step + 2) % 3];
		uint32 *to = &state[step % 3];

		*to = (*to - *from) ^ __builtin_rotateleft32(*from, rotations[step]);
		*from += state[(step + 1) % 3];
	}
}

/* Adds the last bytes, of which there are up to eight in "low" and three in "high". */
INLINE uint32
lookup3_finish(uint32 *state, uint64 low, uint32 high)
{
	static const int rotations[] = {14, 11, 25, 16, 4, 14, 24};

	state[0] += (uint32) low;
	state[1] += (uint32) (low >> 32);
	state[2] += high << 8;
#pragma unroll
	for (int step = 0; step < lengthof(rotations); step++)
	{
		uint32 from = state[(step + 1) % 3];
		uint32 *to = &state[(step + 2) % 3];

		*to = (*to ^ from) - __builtin_rotateleft32(from, rotations[step]);
	}
	return state[2];
}

INLINE uint32
hash_of_word(uint64 word, size_t length)
{
	uint32 state[] = {LOOKUP3_START(length), LOOKUP3_START(length), LOOKUP3_START(length)};

	return lookup3_finish(state, word, 0);
}

INLINE uint32
hash_of_bytes(Bytes bytes)
{
	uint32 start = LOOKUP3_START(bytes.length);
	uint32 state[] = {start, start, start};

	for (; bytes.length >= LOOKUP3_BLOCK;
		 bytes.data += LOOKUP3_BLOCK, bytes.length -= LOOKUP3_BLOCK)
	{
		state[0] += (uint32) load_word(bytes.data);
		state[1] += (uint32) (load_word(bytes.data) >> 32);
		state[2] += (uint32) (load_word(bytes.data + 4) >> 32);
		lookup3_mix(state);
	}
	return lookup3_finish(
		state, bytes_tail((Bytes) {bytes.data, Min(bytes.length, 8)}),
		bytes_tail((Bytes) {bytes.data + Min(bytes.length, 8), Max(bytes.length, 8) - 8}));
}

/* Equal integers of every width hash alike. */
int64
key_hash_int(int64 key)
{
	uint32 upper = (uint32) (key >> 32);

	return hash_of_word((uint32) key ^ (key < 0 ? ~upper : upper), sizeof(uint32));
}

int64
key_hash_float(double key)
{
	if (key == 0)
		return 0;
	return hash_of_word(Float8GetDatum(isnan(key) ? get_float8_nan() : key), sizeof(double));
}

int64
key_hash_uuid(Datum key)
{
	return hash_of_bytes(bytes_of(key, BYTES_UUID));
}

int64
key_hash_string(Datum key, BytesKind kind)
{
	return hash_of_bytes(bytes_of(key, kind));
}

/* For looking ahead, when nothing may be detoasted. */
bool
key_hash_in_place(Datum key, BytesKind kind, int64 *hash)
{
	Bytes bytes;

	if (unlikely(!bytes_in_place(key, &bytes)))
		return false;
	if (kind == BYTES_BPCHAR)
		bytes_trim_spaces(&bytes);
	*hash = hash_of_bytes(bytes);
	return true;
}

/* The digits and the weight, but not the sign or the scale. */
int64
key_hash_numeric(Datum key)
{
	Bytes bytes = bytes_of(key, BYTES_TEXT);
	uint16 header = packed_word(bytes.data);
	bool is_short = (header & PACKED_FORM) == PACKED_SHORT;
	size_t skipped = (is_short ? 1 : 2) * sizeof(uint16);

	if (unlikely((header & PACKED_FORM) == PACKED_SPECIAL))
		return 0;
	if (unlikely(bytes.length == skipped))
		return PG_UINT32_MAX;
	return hash_of_bytes((Bytes) {bytes.data + skipped, bytes.length - skipped}) ^
		   (uint32) (likely(is_short) ? packed_short_weight(header)
									  : (int16) packed_word(bytes.data + sizeof(uint16)));
}

int64
key_hash_call(Datum key, Datum binding)
{
	const HashCall *call = (const HashCall *) DatumGetPointer(binding);

	return DatumGetUInt32(FunctionCall1Coll(call->function, call->collation, key));
}

/* Adds one key's hash to that of the keys before it, as joins and aggregates both do. */
int64
key_hash_add(int64 hash, int64 key)
{
	return __builtin_rotateleft32((uint32) hash, 1) ^ (uint32) key;
}

/* Testing a row against a hash join's filter. */
#include "join.h"

#include "common/hashfn.h"

/* Adds a key as the join does.  The server hashes equal integers of every width alike. */
int64
join_hash(int64 hash, int64 key)
{
	uint32 upper = (uint32) (key >> 32);

	return __builtin_rotateleft32((uint32) hash, 1) ^
		   hash_bytes_uint32((uint32) key ^ (key < 0 ? ~upper : upper));
}

bool
join_is_filtered(Datum binding)
{
	return ((const JoinFilter *) DatumGetPointer(binding))->words != NULL;
}

/* The join will want its bucket next. */
bool
join_may_match(Datum binding, int64 hash, bool isnull)
{
	const JoinFilter *filter = (const JoinFilter *) DatumGetPointer(binding);
	uint64 bits = filter_bits((uint32) hash);

	if (isnull || (filter->words[filter_word((uint32) hash, filter->shift)] & bits) != bits)
		return false;
	__builtin_prefetch(&filter->buckets[hash & filter->bucket_mask]);
	return true;
}

/*
 * Collecting a page's hashes, for the part that will prefetch what they lead to.  Only a prefetch
 * comes of them, so a hash that is wrong or missing does no harm.
 */
#include "ahead.h"

typedef struct Hashes
{
	int count;
	uint32 values[MaxHeapTuplesPerPage];
} Hashes;

Hashes sample_hashes;

bool
ahead_begin(Datum binding, Hashes *hashes)
{
	hashes->count = 0;
	return ((const Ahead *) DatumGetPointer(binding))->wanted;
}

void
ahead_note(Hashes *hashes, int64 hash, bool isnull)
{
	hashes->values[hashes->count] = (uint32) hash;
	hashes->count += !isnull;
}

void
ahead_prefetch(Datum binding, Hashes *hashes)
{
	Ahead *ahead = (Ahead *) DatumGetPointer(binding);

	ahead->wanted = false;
	ahead->prefetch(ahead, hashes->values, hashes->count);
}

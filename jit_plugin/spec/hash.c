/* Names and checksums.  Nothing trusts a hash to be unique: the cache compares whole specs. */
#include "spec.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

SpecHash
spec_hash(const void *data, size_t length)
{
	XXH128_hash_t hash = XXH3_128bits(data, length);

	return (SpecHash) {hash.low64, hash.high64};
}

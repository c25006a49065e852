/*
 * A filter on the hash values in a hash join's table, which lets the scan that feeds the join drop
 * rows that cannot match.  Each value sets two bits of one word.
 */
#ifndef SPECJIT_JOIN_H
#define SPECJIT_JOIN_H

#include "bytes.h"

typedef struct JoinFilter
{
	const uint64 *words; /* NULL: every row may match */
	int shift;			 /* from a product to a word */
	const void *const *buckets;
	uint32 bucket_mask;
} JoinFilter;

INLINE size_t
filter_word(uint32 hash, int shift)
{
	return (hash * HASH_MULTIPLIER) >> shift;
}

INLINE uint64
filter_bits(uint32 hash)
{
	return UINT64CONST(1) << (hash % 64) | UINT64CONST(1) << (hash / 64 % 64);
}

#endif

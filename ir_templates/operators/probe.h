/*
 * Probing a hash join's table, which is the server's own, in the server's order.
 *
 * A sieve is a Bloom filter on the table's hash values, those of later batches included.  It lets a
 * row that cannot match be dropped sooner.  Each value sets two bits of one word.
 */
#ifndef SPECJIT_PROBE_H
#define SPECJIT_PROBE_H

#include "ahead.h"
#include "form.h"
#include "ir_templates/server/joins.h"
#include "ir_templates/values/bytes.h"

typedef struct Sieve
{
	const uint64 *words; /* NULL: every row may match */
	int shift;			 /* from a product to a word */
	int64 tested;
	int64 dropped;
} Sieve;

typedef struct Probe
{
	Ahead ahead;
	Sieve sieve;
	HashJoinState *join;

	/* Of the table, as it was when the pipeline was last entered. */
	const uint64 *buckets;
	uint32 mask;
	dsa_area *area; /* if it is shared */
	bool has_skew;
	int batch; /* that is in memory, or -1 */
	int batch_shift;
	uint32 batch_mask;

	MinimalTuple match; /* the current inner row; NULL for an outer row that has none */
	Formed deferred;	/* an outer row on its way to a later batch */
} Probe;

RUNTIME void specjit_defer(Probe *probe, uint32 hash);

extern void probe_prefetch(const Ahead *ahead, uint32 *hashes, int count);

INLINE size_t
sieve_word(const Sieve *sieve, uint32 hash)
{
	return (hash * HASH_MULTIPLIER) >> sieve->shift;
}

INLINE uint64
sieve_bits(uint32 hash)
{
	return UINT64CONST(1) << (hash % 64) | UINT64CONST(1) << (hash / 64 % 64);
}

INLINE bool
sieve_has(const Sieve *sieve, uint32 hash)
{
	return (sieve->words[sieve_word(sieve, hash)] & sieve_bits(hash)) == sieve_bits(hash);
}

INLINE int
probe_batch(const Probe *probe, uint32 hash)
{
	return (int) (pg_rotate_right32(hash, probe->batch_shift) & probe->batch_mask);
}

/* Rows that wait in a ring while their buckets are fetched, and are then inserted in order. */
#define WAITING_ROWS 8

typedef struct Build
{
	Formed formed; /* the next row */
	HashState *node;
	TupleTableSlot *slot;
	FormBuffer *buffers;
	MinimalTuple tuples[WAITING_ROWS];
	uint32 hashes[WAITING_ROWS];
	uint32 added;
	uint32 inserted;
} Build;

/* False for a row that belongs in a skew bucket, which only the server fills. */
RUNTIME bool specjit_build_add(Build *build, uint32 hash);

/* Inserts the rows that are waiting. */
extern void build_flush(Build *build);

#endif

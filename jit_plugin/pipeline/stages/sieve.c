/*
 * A sieve is made from the hash values that the server has stored with its tuples, in memory and in
 * the files of later batches.  No key is hashed again, and every tuple is seen, so a row that the
 * sieve drops can have no match.
 */
#include "sieve.h"

#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "storage/buffile.h"

#include "jit_plugin/base/tuning.h"

static inline void
add_hash(Sieve *sieve, uint32 hash)
{
	((uint64 *) sieve->words)[sieve_word(sieve, hash)] |= sieve_bits(hash);
}

static void
add_chunk(Sieve *sieve, HashMemoryChunk chunk)
{
	for (size_t at = 0; at < chunk->used;)
	{
		HashJoinTuple tuple = (HashJoinTuple) (HASH_CHUNK_DATA(chunk) + at);

		add_hash(sieve, tuple->hashvalue);
		at += MAXALIGN(HJTUPLE_OVERHEAD + HJTUPLE_MINTUPLE(tuple)->t_len);
	}
	CHECK_FOR_INTERRUPTS();
}

static void
seek_batch(BufFile *file, int segment, off_t offset, int whence)
{
	if (BufFileSeek(file, segment, offset, whence) != 0)
		ereport(ERROR,
				(errcode_for_file_access(), errmsg("could not seek in a hash join's batch")));
}

/* A later batch's file holds each tuple after its hash.  The server may yet append to it. */
static void
add_batch(Sieve *sieve, BufFile *file)
{
	uint32 hash_and_length[2];
	int segment;
	off_t end;

	BufFileTell(file, &segment, &end);
	seek_batch(file, 0, 0, SEEK_SET);
	while (BufFileRead(file, hash_and_length, sizeof(hash_and_length)) == sizeof(hash_and_length))
	{
		add_hash(sieve, hash_and_length[0]);
		seek_batch(file, 0, (off_t) (hash_and_length[1] - sizeof(uint32)), SEEK_CUR);
		CHECK_FOR_INTERRUPTS();
	}
	seek_batch(file, segment, end, SEEK_SET);
}

static void
add_private_table(Sieve *sieve, HashJoinTable table)
{
	for (HashMemoryChunk chunk = table->chunks; chunk != NULL; chunk = chunk->next.unshared)
		add_chunk(sieve, chunk);
	for (int i = 0; table->skewEnabled && i < table->nSkewBuckets; i++)
		add_hash(sieve, table->skewBucket[table->skewBucketNums[i]]->hashvalue);
	for (int batch = 1; batch < table->nbatch; batch++)
	{
		if (table->innerBatchFile[batch] != NULL)
			add_batch(sieve, table->innerBatchFile[batch]);
	}
}

/* Nobody changes the list of chunks while any process is probing. */
static void
add_shared_table(Sieve *sieve, HashJoinTable table)
{
	for (dsa_pointer next = table->batches[0].shared->chunks; DsaPointerIsValid(next);)
	{
		HashMemoryChunk chunk = dsa_get_address(table->area, next);

		add_chunk(sieve, chunk);
		next = chunk->next.shared;
	}
}

Sieve
sieve_create(HashJoinTable table)
{
	uint64 wanted = pg_nextpower2_64((uint64) table->totalTuples / SIEVE_VALUES_PER_WORD + 1);
	uint64 allowed =
		pg_prevpower2_64(get_hash_memory_limit() / SIEVE_SHARE_OF_LIMIT / sizeof(uint64));
	uint64 count = Max(Min(wanted, allowed), SIEVE_LEAST_WORDS);
	Sieve sieve = {.shift = 64 - pg_leftmost_one_pos64(count)};

	/* With fewer than four bits for each value, most rows would pass. */
	if (count * SIEVE_VALUES_PER_WORD < wanted)
		return sieve;
	sieve.words = MemoryContextAllocExtended(table->hashCxt, count * sizeof(uint64),
											 MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
	if (table->parallel_state != NULL)
		add_shared_table(&sieve, table);
	else
		add_private_table(&sieve, table);
	return sieve;
}

#include "probe.h"

#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "storage/buffile.h"

#define VALUES_PER_WORD 4
#define LEAST_WORDS 512

/* The filter takes at most this share of the join's memory limit. */
#define SHARE_OF_LIMIT 4

/* Reading a tuple of the table costs about this much less than probing it with a row. */
#define PROBE_COST 8

/* Once this many rows have been tested, the filter stays only if it has dropped its share. */
#define REVIEW_ROWS 16384
#define LEAST_SHARE 8

/* Looking ahead pays if the table is too large for fast memory, and this share of rows go up. */
#define LOOK_AHEAD_TUPLES 16384
#define LOOK_AHEAD_SHARE 12

static void
forget_filter(void *argument)
{
	Probe *probe = argument;

	probe->filter.words = NULL;
	probe->built = false;
	probe->offered = probe->dropped = 0;
}

static inline void
add_hash(JoinFilter *filter, uint32 hash)
{
	((uint64 *) filter->words)[filter_word(hash, filter->shift)] |= filter_bits(hash);
}

static void
add_chunk(JoinFilter *filter, HashMemoryChunk chunk)
{
	for (size_t at = 0; at < chunk->used;)
	{
		HashJoinTuple tuple = (HashJoinTuple) (HASH_CHUNK_DATA(chunk) + at);

		add_hash(filter, tuple->hashvalue);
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
add_batch(JoinFilter *filter, BufFile *file)
{
	uint32 hash_and_length[2];
	int segment;
	off_t end;

	BufFileTell(file, &segment, &end);
	seek_batch(file, 0, 0, SEEK_SET);
	while (BufFileRead(file, hash_and_length, sizeof(hash_and_length)) == sizeof(hash_and_length))
	{
		add_hash(filter, hash_and_length[0]);
		seek_batch(file, 0, (off_t) (hash_and_length[1] - sizeof(uint32)), SEEK_CUR);
		CHECK_FOR_INTERRUPTS();
	}
	seek_batch(file, segment, end, SEEK_SET);
}

static void
add_private_table(JoinFilter *filter, HashJoinTable table)
{
	for (HashMemoryChunk chunk = table->chunks; chunk != NULL; chunk = chunk->next.unshared)
		add_chunk(filter, chunk);
	for (int i = 0; table->skewEnabled && i < table->nSkewBuckets; i++)
		add_hash(filter, table->skewBucket[table->skewBucketNums[i]]->hashvalue);
	for (int batch = 1; batch < table->nbatch; batch++)
	{
		if (table->innerBatchFile[batch] != NULL)
			add_batch(filter, table->innerBatchFile[batch]);
	}
}

/* Nobody changes the list of chunks while any process is probing. */
static void
add_shared_table(JoinFilter *filter, HashJoinTable table)
{
	for (dsa_pointer next = table->batches[0].shared->chunks; DsaPointerIsValid(next);)
	{
		HashMemoryChunk chunk = dsa_get_address(table->area, next);

		add_chunk(filter, chunk);
		next = chunk->next.shared;
	}
}

static void
build_filter(Probe *probe, HashJoinTable table)
{
	uint64 wanted = pg_nextpower2_64((uint64) table->totalTuples / VALUES_PER_WORD + 1);
	uint64 allowed = pg_prevpower2_64(get_hash_memory_limit() / SHARE_OF_LIMIT / sizeof(uint64));
	uint64 count = Max(Min(wanted, allowed), LEAST_WORDS);

	probe->built = true;
	probe->offered = probe->dropped = 0;
	probe->on_destroy = (MemoryContextCallback) {.func = forget_filter, .arg = probe};
	MemoryContextRegisterResetCallback(table->hashCxt, &probe->on_destroy);

	/* With fewer than four bits for each value, most rows would pass. */
	if (count * VALUES_PER_WORD < wanted)
		return;
	probe->filter.shift = 64 - pg_leftmost_one_pos64(count);
	probe->filter.words = MemoryContextAllocExtended(table->hashCxt, count * sizeof(uint64),
													 MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
	if (table->parallel_state != NULL)
		add_shared_table(&probe->filter, table);
	else
		add_private_table(&probe->filter, table);
}

static void
review_filter(Probe *probe, HashJoinTable table)
{
	if (probe->built)
	{
		if (probe->offered >= REVIEW_ROWS && probe->dropped < probe->offered / LEAST_SHARE)
			probe->filter.words = NULL;
	}
	else if ((double) probe->offered * PROBE_COST > table->totalTuples)
		build_filter(probe, table);
}

/*
 * Returns how many tuples a probe could meet.  The join reads its outer side before it has a table,
 * or when the table is complete; or, if a shared table has several batches, to divide the rows.
 */
static double
review_join(Probe *probe, const HashJoinState *join)
{
	HashJoinTable table = join->hj_HashTable;

	if (table == NULL || !probes_rows_from_child(table))
		return 0;
	if (!returns_unmatched_outer(join))
		review_filter(probe, table);
	return table->nbatch <= 2 ? table->totalTuples : 0;
}

void
probe_review(Probe *probe, int rows)
{
	JoinFilter *filter = &probe->filter;
	double tuples = filter->join != NULL ? review_join(probe, filter->join)
										 : filter->agg->perhash[0].hashtable->hashtab->members;

	filter->looks_ahead =
		tuples >= LOOK_AHEAD_TUPLES && probe->kept * LOOK_AHEAD_SHARE > probe->scanned;
	if (probe->scanned > REVIEW_ROWS)
	{
		probe->scanned /= 2;
		probe->kept /= 2;
	}
	probe->scanned += rows;
}

Probe *
probe_begin(const Execution *execution, PlanState *node)
{
	Probe *probe = MemoryContextAllocZero(execution->estate->es_query_cxt, sizeof(Probe));

	if (IsA(node, HashJoinState))
		probe->filter.join = (HashJoinState *) node;
	else
		probe->filter.agg = (AggState *) node;
	return probe;
}

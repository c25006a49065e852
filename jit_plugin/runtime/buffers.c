#include "buffers.h"

#include "common/hashfn.h"
#include "pgstat.h"
#include "storage/buf_internals.h"

#include "jit_plugin/compat/storage.h"

/* Enough for eight gigabytes of pages.  Only the parts that are used take memory. */
#define REMEMBERED (1024 * 1024)

/* Index pages come between the heap pages of a table that was loaded with its indexes in place. */
#define NEARBY_BUFFERS 8

/* Enough to overlap their cache misses, and few enough not to matter if a LIMIT wants only one. */
#define PREFETCHED_ROWS 16

/* Hints: the server checks what a buffer holds before pinning it. */
static Buffer remembered[REMEMBERED];

static Buffer *
hint_for(Relation relation, BlockNumber block)
{
	return &remembered[(murmurhash32(RelationGetRelid(relation)) + block) % REMEMBERED];
}

/*
 * ReadRecentBuffer does not raise the usage count, so it serves only where that is at its limit. It
 * also takes a spinlock where ReadBuffer does not, so it is kept away from buffers in others' use.
 */
static bool
suits_recent_pin(Buffer buffer)
{
	uint32 state = pg_atomic_read_u32(&GetBufferDescriptor(buffer - 1)->state);

	return BUF_STATE_GET_USAGECOUNT(state) == BM_MAX_USAGE_COUNT &&
		   BUF_STATE_GET_REFCOUNT(state) == 0 && !(state & BM_LOCKED);
}

Buffer
read_remembered_buffer(Relation relation, BlockNumber block)
{
	Buffer *hint = hint_for(relation, block);

	if (RelationUsesLocalBuffers(relation))
		return ReadBuffer(relation, block);
	if (*hint != InvalidBuffer && suits_recent_pin(*hint) &&
		pin_recent_buffer(relation, block, *hint))
		return *hint;
	*hint = ReadBuffer(relation, block);
	return *hint;
}

const char *
guess_page(Relation relation, BlockNumber block)
{
	Buffer hint = *hint_for(relation, block);

	return hint != InvalidBuffer ? BufferGetBlock(hint) : NULL;
}

void
prefetch_rows(Relation relation, const BTScanPosItem *items, int count)
{
	const char *pages[PREFETCHED_ROWS];

	count = Min(count, PREFETCHED_ROWS);
	for (int i = 0; i < count; i++)
	{
		Buffer hint = *hint_for(relation, ItemPointerGetBlockNumber(&items[i].heapTid));

		pages[i] = hint != InvalidBuffer ? BufferGetBlock(hint) : NULL;
		if (pages[i] == NULL)
			continue;
		__builtin_prefetch(GetBufferDescriptor(hint - 1));
		__builtin_prefetch(pages[i]);
	}
	/* A line pointer that is read without a lock may be anything, but is only prefetched through.
	 */
	for (int i = 0; i < count; i++)
	{
		OffsetNumber offset = ItemPointerGetOffsetNumber(&items[i].heapTid);
		const char *tuple;

		if (pages[i] == NULL || offset == 0 || offset > MaxHeapTuplesPerPage)
			continue;
		tuple = pages[i] + ((const PageHeaderData *) pages[i])->pd_linp[offset - 1].lp_off;
		__builtin_prefetch(tuple);
		__builtin_prefetch(tuple + 64);
	}
}

/* The tags are read without a lock, which is good enough for a guess. */
const char *
prefetch_next_page(Buffer buffer, BlockNumber block, int items)
{
	for (Buffer next = buffer + 1; buffer > 0 && next <= Min(buffer + NEARBY_BUFFERS, NBuffers);
		 next++)
	{
		const char *page = BufferGetBlock(next);

		if (GetBufferDescriptor(next - 1)->tag.blockNum != block + 1)
			continue;
		for (size_t at = 0; at < SizeOfPageHeaderData + items * sizeof(ItemIdData) + 64; at += 64)
			__builtin_prefetch(page + at);
		return page;
	}
	return BufferGetBlock(buffer);
}

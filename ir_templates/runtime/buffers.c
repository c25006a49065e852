/*
 * A backend's hints of which buffer holds each page.  A hint is only a guess, which the server
 * checks before it pins the buffer, so two pages may share one and none is ever invalidated.
 *
 * A hint is tried before the shared hash table.  Rows are prefetched from a hinted buffer with no
 * pin or lock, since a wrong guess does no harm.
 */
#include "buffers.h"

#include "common/hashfn.h"
#include "pgstat.h"
#include "port/pg_bitutils.h"
#include "storage/buf_internals.h"

#include "ir_templates/server/storage.h"

/* Four hints for each buffer keep most relations apart.  The most take 4 MB. */
#define HINTS_PER_BUFFER 4
#define MOST_HINTS (1024 * 1024)

/* Index pages come between the heap pages of a table that was loaded with its indexes in place. */
#define NEARBY_BUFFERS 8

static Buffer *remembered;
static uint32 hint_mask;

/*
 * With calloc, only the pages that are used take memory, and no query waits for the rest to be
 * zeroed.  If there is no memory, one hint serves for every page.
 */
static pg_noinline void
allocate_hints(void)
{
	static Buffer only_hint;
	uint32 count =
		pg_nextpower2_32(Min(NBuffers, MOST_HINTS / HINTS_PER_BUFFER) * HINTS_PER_BUFFER);
	Buffer *hints = calloc(count, sizeof(Buffer));

	remembered = hints != NULL ? hints : &only_hint;
	hint_mask = hints != NULL ? count - 1 : 0;
}

static inline Buffer *
hint_for(Relation relation, BlockNumber block)
{
	if (unlikely(remembered == NULL))
		allocate_hints();
	return &remembered[(murmurhash32(RelationGetRelid(relation)) + block) & hint_mask];
}

/*
 * ReadRecentBuffer does not raise the usage count, so it serves only where that is at its limit. It
 * also takes a spinlock where ReadBuffer does not, so it is kept away from buffers in others' use.
 */
static bool
suits_recent_pin(Buffer buffer)
{
	uint64 state = buffer_state(buffer);

	return BUF_STATE_GET_USAGECOUNT(state) == BM_MAX_USAGE_COUNT &&
		   BUF_STATE_GET_REFCOUNT(state) == 0 && !(state & BM_LOCKED);
}

Buffer
pin_remembered_buffer(Relation relation, BlockNumber block)
{
	Buffer hint = *hint_for(relation, block);

	/* The page is read next, and its cache miss can overlap the descriptor's. */
	if (hint != InvalidBuffer)
		__builtin_prefetch(BufferGetBlock(hint));
	return hint != InvalidBuffer && suits_recent_pin(hint) &&
				   pin_recent_buffer(relation, block, hint)
			   ? hint
			   : InvalidBuffer;
}

Buffer
read_remembered_buffer(Relation relation, BlockNumber block)
{
	Buffer buffer;

	if (RelationUsesLocalBuffers(relation))
		return ReadBuffer(relation, block);
	buffer = pin_remembered_buffer(relation, block);
	if (buffer == InvalidBuffer)
		return *hint_for(relation, block) = ReadBuffer(relation, block);
	count_relation_hit(relation);
	return buffer;
}

const char *
guess_page(Relation relation, BlockNumber block)
{
	Buffer hint = *hint_for(relation, block);

	return hint != InvalidBuffer ? BufferGetBlock(hint) : NULL;
}

static Buffer
look_up_buffer(Relation relation, BlockNumber block)
{
	BufferTag tag;
	uint32 hash;
	int id;

	tag_block(&tag, relation, block);
	hash = BufTableHashCode(&tag);
	LWLockAcquire(BufMappingPartitionLock(hash), LW_SHARED);
	id = BufTableLookup(&tag, hash);
	LWLockRelease(BufMappingPartitionLock(hash));
	return id + 1;
}

static inline const ItemPointerData *
nth_row(const ItemPointerData *rows, ssize_t stride, int n)
{
	return (const ItemPointerData *) ((const char *) rows + n * stride);
}

/* What is read here without a lock may be anything, but is only prefetched through. */
static inline void
prefetch_tuple(Buffer *hint, const ItemPointerData *row)
{
	OffsetNumber offset = ItemPointerGetOffsetNumberNoCheck(row);
	const char *page = BufferGetBlock(*hint);
	const char *tuple;

	if (GetBufferDescriptor(*hint - 1)->tag.blockNum != ItemPointerGetBlockNumberNoCheck(row))
		*hint = InvalidBuffer;
	if (offset == 0 || offset > MaxHeapTuplesPerPage)
		return;
	tuple = page + ((const PageHeaderData *) page)->pd_linp[offset - 1].lp_off;
	__builtin_prefetch(tuple);
	__builtin_prefetch(tuple + 64);
}

/* Each pass reads what the one before it has asked for.  A lone row is not worth a look-up. */
void
prefetch_rows(Relation relation, const ItemPointerData *rows, ssize_t stride, int count)
{
	Buffer *hints[PREFETCHED_ROWS];

	count = RelationUsesLocalBuffers(relation) ? 0 : Min(count, PREFETCHED_ROWS);
	for (int i = 0; i < count; i++)
	{
		hints[i] = hint_for(relation, ItemPointerGetBlockNumberNoCheck(nth_row(rows, stride, i)));
		__builtin_prefetch(hints[i]);
	}
	for (int i = 0; i < count; i++)
	{
		const ItemPointerData *row = nth_row(rows, stride, i);
		const char *page;

		if (*hints[i] == InvalidBuffer && count > 1)
			*hints[i] = look_up_buffer(relation, ItemPointerGetBlockNumberNoCheck(row));
		if (*hints[i] == InvalidBuffer)
			continue;
		page = BufferGetBlock(*hints[i]);
		__builtin_prefetch(GetBufferDescriptor(*hints[i] - 1));
		__builtin_prefetch(page);
		__builtin_prefetch(page + SizeOfPageHeaderData + (row->ip_posid - 1) * sizeof(ItemIdData));
	}
	for (int i = 0; i < count; i++)
	{
		if (*hints[i] != InvalidBuffer)
			prefetch_tuple(hints[i], nth_row(rows, stride, i));
	}
}

void
guess_pages(Relation relation, const BlockNumber *blocks, const char **pages, int count,
			size_t reach)
{
	for (int i = 0; i < count; i++)
	{
		Buffer *hint = hint_for(relation, blocks[i]);

		if (*hint == InvalidBuffer && blocks[i] != InvalidBlockNumber)
			*hint = look_up_buffer(relation, blocks[i]);
		if (*hint == InvalidBuffer)
			continue;
		__builtin_prefetch(GetBufferDescriptor(*hint - 1));
		__builtin_prefetch(BufferGetBlock(*hint));
		__builtin_prefetch((const char *) BufferGetBlock(*hint) + BLCKSZ - 1);
	}
	for (int i = 0; i < count; i++)
	{
		Buffer *hint = hint_for(relation, blocks[i]);
		BufferTag tag;

		pages[i] = NULL;
		if (blocks[i] == InvalidBlockNumber)
			continue;
		tag_block(&tag, relation, blocks[i]);
		if (*hint != InvalidBuffer &&
			memcmp(&tag, &GetBufferDescriptor(*hint - 1)->tag, sizeof(tag)) != 0)
			*hint = InvalidBuffer;
		if (*hint != InvalidBuffer && (size_t) (NBuffers - *hint) * BLCKSZ >= reach)
			pages[i] = BufferGetBlock(*hint);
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

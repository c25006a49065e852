#include "buffers.h"

#include "common/hashfn.h"
#include "pgstat.h"
#include "storage/buf_internals.h"

#include "jit_plugin/compat/storage.h"

/* Enough for a gigabyte of pages.  Only the parts that are used take memory. */
#define REMEMBERED (128 * 1024)

/* Hints: the server checks what a buffer holds before pinning it. */
static Buffer remembered[REMEMBERED];

static Buffer *
hint_for(Relation relation, BlockNumber block)
{
	return &remembered[(murmurhash32(RelationGetRelid(relation)) + block) % REMEMBERED];
}

/* ReadRecentBuffer does not raise the usage count, so it serves only where that is at its limit. */
static bool
is_fully_used(Buffer buffer)
{
	uint32 state = pg_atomic_read_u32(&GetBufferDescriptor(buffer - 1)->state);

	return BUF_STATE_GET_USAGECOUNT(state) == BM_MAX_USAGE_COUNT;
}

Buffer
read_remembered_buffer(Relation relation, BlockNumber block)
{
	Buffer *hint = hint_for(relation, block);

	if (RelationUsesLocalBuffers(relation))
		return ReadBuffer(relation, block);
	if (*hint != InvalidBuffer && is_fully_used(*hint) && pin_recent_buffer(relation, block, *hint))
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

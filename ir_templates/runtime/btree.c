/* What the search kernel leaves to the library: buffers, other comparators, and saving matches. */
#include "ir_templates/operators/btree.h"

#include "buffers.h"

/* Covers the line pointers of a full page of small keys. */
#define PREFETCHED_HEAD 1664

Page
specjit_btree_move(Search *search, BlockNumber block)
{
	Relation index = search->scan->indexRelation;
	const char *guess = guess_page(index, block);

	/* These arrive while the buffers are being unlocked, pinned and locked. */
	if (guess != NULL)
	{
		__builtin_prefetch(guess + BLCKSZ - 1);
		for (int at = 0; at < PREFETCHED_HEAD; at += 64)
			__builtin_prefetch(guess + at);
	}
	if (BufferIsValid(search->buffer))
		_bt_relbuf(index, search->buffer);
	search->buffer = read_remembered_buffer(index, block);
	_bt_lockbuf(index, search->buffer, BT_READ);
	_bt_checkpage(index, search->buffer);
	return BufferGetPage(search->buffer);
}

int
specjit_btree_call(SearchKey *key, Datum value)
{
	int32 order =
		DatumGetInt32(FunctionCall2Coll(&key->comparator, key->collation, value, key->datum));

	return (order < 0) - (order > 0);
}

/* An index-only scan reads the tuple later, from a copy that has no posting list. */
static LocationIndex
save_tuple(BTScanOpaque state, IndexTuple tuple)
{
	int offset = state->currPos.nextTupleOffset;
	IndexTuple copy = (IndexTuple) (state->currTuples + offset);
	size_t size = BTreeTupleIsPosting(tuple) ? MAXALIGN(BTreeTupleGetPostingOffset(tuple))
											 : IndexTupleSize(tuple);

	memcpy(copy, tuple, size);
	copy->t_info = (copy->t_info & ~INDEX_SIZE_MASK) | size;
	state->currPos.nextTupleOffset += MAXALIGN(size);
	return offset;
}

void
specjit_btree_save(BTScanOpaque state, IndexTuple tuple, OffsetNumber offset)
{
	bool is_posting = BTreeTupleIsPosting(tuple);
	const ItemPointerData *rows = is_posting ? BTreeTupleGetPosting(tuple) : &tuple->t_tid;
	int count = is_posting ? BTreeTupleGetNPosting(tuple) : 1;
	LocationIndex copy = state->currTuples != NULL ? save_tuple(state, tuple) : 0;

	Assert(state->currPos.lastItem + count < MaxTIDsPerBTreePage);
	for (int i = 0; i < count; i++)
		state->currPos.items[++state->currPos.lastItem] =
			(BTScanPosItem) {.heapTid = rows[i], .indexOffset = offset, .tupleOffset = copy};
}

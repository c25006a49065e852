/*
 * What the search kernel leaves to the library: buffers, other comparators, and saving matches.
 * Matches are saved in the scan's own position, as the server would have saved them, so its code
 * can go on from there.
 */
#include "ir_templates/operators/btree.h"

#include "buffers.h"
#include "ir_templates/server/indexes.h"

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
specjit_btree_call(Search *search, int number, Datum value)
{
	KeyColumn *column = &search->columns[number];
	int32 order = DatumGetInt32(FunctionCall2Coll(&column->comparator, column->collation, value,
												  search->keys[number].datum));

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
specjit_btree_save(IndexScanDesc scan, Page page, uint32 first, uint32 end, bool backward)
{
	BTScanOpaque state = scan->opaque;
	BTScanPosItem *item = state->currPos.items;
	bool skips_dead = scan->ignore_killed_tuples;
	bool reverses = backward && POSTINGS_ALWAYS_ASCEND;

	for (uint32 offset = first; offset < end; offset++)
	{
		ItemId id = PageGetItemId(page, offset);
		IndexTuple tuple = (IndexTuple) PageGetItem(page, id);
		LocationIndex copy;

		if (unlikely(ItemIdIsDead(id)) && skips_dead)
			continue;
		copy = state->currTuples != NULL ? save_tuple(state, tuple) : 0;
		if (!BTreeTupleIsPosting(tuple))
			*item++ = (BTScanPosItem) {tuple->t_tid, offset, copy};
		else
			for (int i = 0, count = BTreeTupleGetNPosting(tuple); i < count; i++)
				*item++ = (BTScanPosItem) {
					BTreeTupleGetPosting(tuple)[reverses ? count - 1 - i : i], offset, copy};
	}
	Assert(item - state->currPos.items <= MaxTIDsPerBTreePage);
	state->currPos.firstItem = 0;
	state->currPos.lastItem = (int) (item - state->currPos.items) - 1;

	/* A scan steps before it reads. */
	state->currPos.itemIndex = backward ? state->currPos.lastItem + 1 : -1;
}

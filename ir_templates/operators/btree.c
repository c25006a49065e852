/*
 * The descent of a B-tree, around the comparisons that the emitter builds for one index.  It takes
 * the server's steps under the server's locks, and moves right after a split as the server does, so
 * it ends on the same leaf.
 */
#include "btree.h"

#include "deform.h"
#include "ir_templates/server/indexes.h"
#include "ir_templates/values/floating.h"
#include "ir_templates/values/packed.h"

/*
 * Made of btree_compare_key, once for each key.  Positive if the bound is after the tuple, in the
 * index's order.
 */
extern int compare_start(Frame *frame, IndexTuple tuple);
extern int compare_end(Frame *frame, IndexTuple tuple);

/* The same of btree_guess_key, for the bound that the scan descends by. */
extern int guess_order(Frame *frame, IndexTuple tuple);

/* How many tuples are tried in turn before the end of a scan is searched for. */
#define FEW_MATCHES 2

/* Positive if the key is the greater.  A guess calls nothing, and takes a doubt for a tie. */
INLINE int
compare_value(Search *search, int position, const char *at, KeyOrder order, int length, bool byval,
			  bool guesses)
{
	const SearchKey *key = &search->keys[position];
	Datum value = attribute_fetch(at, length, byval);
	Bytes bytes;
	int64 number;
	double real;

	switch (order)
	{
		case ORDER_INT:
			return ORDER(key->number, DatumGetInt64(value));
		case ORDER_OID:
			return ORDER(key->number, (int64) DatumGetObjectId(value));
		case ORDER_FLOAT:
			real = float_from_datum(value, length == 4 ? PRECISION_FLOAT4 : PRECISION_FLOAT8);
			return float8_gt(key->real, real) - float8_lt(key->real, real);
		case ORDER_UUID:
			return ORDER(uuid_number(key->datum), uuid_number(value));
		case ORDER_NUMERIC:
			if (likely(packed_leading_key(value, &number) && key->has_number &&
					   key->number != number))
				return key->number > number ? 1 : -1;
			return guesses ? 0 : specjit_packed_order(key->datum, value);
		case ORDER_BYTES:
			if (likely(bytes_in_place(value, &bytes)))
				return compare_bytes(key->bytes, bytes);
			break;
		default:
			break;
	}
	return guesses ? 0 : specjit_btree_call(search, position, value);
}

/* A pivot's truncated columns are minus infinity.  Only an inner page's first item has none. */
INLINE bool
is_truncated(IndexTuple tuple, int attno)
{
	return attno > 1 && unlikely(BTreeTupleIsPivot(tuple)) &&
		   (ItemPointerGetOffsetNumberNoCheck(&tuple->t_tid) & BT_OFFSET_MASK) < attno;
}

/*
 * Compares one column, given that those before it were equal.  Keys are not NULL, so neither were
 * those columns, and *offset is a constant until it has passed a varlena.
 */
int
btree_compare_key(Frame *frame, IndexTuple tuple, uint64 *offset, int attno, int number,
				  KeyOrder order, int length, int align, bool byval, bool descending,
				  bool nulls_first)
{
	const char *data = (const char *) tuple + IndexInfoFindDataOffset(0);
	uint64 start;
	int result;

	if (is_truncated(tuple, attno))
		return 1;
	if (unlikely(IndexTupleHasNulls(tuple)))
	{
		if (att_isnull(attno - 1, (uint8 *) tuple + sizeof(IndexTupleData)))
			return nulls_first ? 1 : -1;
		data = (const char *) tuple + IndexInfoFindDataOffset(INDEX_NULL_MASK);
	}
	if (order == ORDER_EDGE)
		return nulls_first ? -1 : 1;

	start = attribute_start(data, *offset, length, align);
	*offset = attribute_end(data, start, length);
	result = compare_value(frame->search, number, data + start, order, length, byval, false);
	return descending ? -result : result;
}

/* The same for what may not be a tuple at all.  No length that it reads is trusted. */
int
btree_guess_key(Frame *frame, IndexTuple tuple, uint64 *offset, int attno, int number,
				KeyOrder order, int length, int align, bool byval, bool descending,
				bool nulls_first)
{
	const char *data = (const char *) tuple + IndexInfoFindDataOffset(0);
	uint64 start = attribute_start(data, *offset, length, align);
	Bytes bytes = {data + start, Max(length, 0)};
	int result;

	if (is_truncated(tuple, attno))
		return 1;
	if (unlikely(IndexTupleHasNulls(tuple)))
		return nulls_first ? 1 : -1;
	if (order == ORDER_EDGE)
		return nulls_first ? -1 : 1;
	if (length == -1)
		(void) bytes_in_place(PointerGetDatum(data + start), &bytes);
	*offset = (uint64) (bytes.data + bytes.length - data) % BLCKSZ;
	result = compare_value(frame->search, number, data + start, order, length, byval, true);
	return descending ? -result : result;
}

INLINE IndexTuple
tuple_at(Page page, uint32 offset)
{
	return (IndexTuple) ((char *) page + ((PageHeader) page)->pd_linp[offset - 1].lp_off);
}

/* One of a scan's two bounds.  "strict" is for one that excludes its own value. */
typedef struct Bound
{
	bool is_end;
	bool strict;
	int nkeys; /* 0 unless it is to pass a pivot that has just its keys */
} Bound;

/* A pivot that ends with the last key has minus infinity for its heap pointer. */
INLINE bool
ends_with_last_key(IndexTuple tuple, Bound bound)
{
	return ((tuple->t_info & INDEX_ALT_TID_MASK) != 0) &
		   ((ItemPointerGetOffsetNumberNoCheck(&tuple->t_tid) &
			 (BT_OFFSET_MASK | BT_PIVOT_HEAP_TID_ATTR | BT_IS_POSTING)) == bound.nkeys);
}

/* Given their comparison, does the bound lie after the tuple? */
INLINE bool
order_is_after(int order, IndexTuple tuple, Bound bound)
{
	if (bound.is_end != bound.strict)
		return order >= 0;
	return order + (bound.nkeys > 0 && ends_with_last_key(tuple, bound)) > 0;
}

INLINE bool
lies_after(Frame *frame, Bound bound, IndexTuple tuple)
{
	return order_is_after(bound.is_end ? compare_end(frame, tuple) : compare_start(frame, tuple),
						  tuple, bound);
}

/*
 * The first tuple, before "end", that the bound does not lie after.  A mispredicted branch costs as
 * much as a step, so there is none; both tuples that could come next are fetched meanwhile.
 */
INLINE uint32
lower_bound(Frame *frame, Bound bound, Page page, uint32 first, uint32 end)
{
	for (uint32 count = end - first; count > 0; count /= 2)
	{
		uint32 half = count / 2;
		uint32 after = first + count - half;

		__builtin_prefetch(tuple_at(page, first + half / 2));
		__builtin_prefetch(tuple_at(page, after + half / 2));
		first = __builtin_unpredictable(lies_after(frame, bound, tuple_at(page, first + half)))
					? after
					: first;
	}
	return first;
}

/* After the last tuple comes the high key, which says whether the next page can have more. */
INLINE void
collect_forward(Frame *frame, Bound end, Page page, uint32 first)
{
	IndexScanDesc scan = frame->search->scan;
	uint32 limit = PageGetMaxOffsetNumber(page) + 1;
	uint32 stop = first;

	while (stop < Min(first + FEW_MATCHES, limit) && lies_after(frame, end, tuple_at(page, stop)))
		stop++;
	if (stop == first + FEW_MATCHES)
		stop = lower_bound(frame, end, page, stop, limit);
	((BTScanOpaque) scan->opaque)->currPos.moreRight =
		stop == limit && !P_RIGHTMOST(BTPageGetOpaque(page)) &&
		lies_after(frame, end, tuple_at(page, P_HIKEY));
	specjit_btree_save(scan, page, first, stop, false);
}

INLINE void
collect_backward(Frame *frame, Bound start, Page page, uint32 stop)
{
	IndexScanDesc scan = frame->search->scan;
	BTPageOpaque special = BTPageGetOpaque(page);
	uint32 first = lower_bound(frame, start, page, P_FIRSTDATAKEY(special), stop);

	((BTScanOpaque) scan->opaque)->currPos.moreLeft =
		first == P_FIRSTDATAKEY(special) && !P_LEFTMOST(special);
	specjit_btree_save(scan, page, first, stop, true);
}

/* Binary searches in step with one another, so that their cache misses overlap. */
INLINE void
make_guesses(Frame *frame, Bound bound)
{
	Search *search = frame->search;
	Guess *end = search->guesses + search->nguesses;
	uint32 left;

	do
	{
		left = 0;
		for (const Guess *guess = search->guesses; guess < end; guess++)
			__builtin_prefetch(guessed_tuple(guess->page, guess->first + guess->count / 2));
		for (Guess *guess = search->guesses; guess < end; guess++)
		{
			Guess now = *guess;
			uint32 half = now.count / 2;
			IndexTuple tuple = (IndexTuple) guessed_tuple(now.page, now.first + half);
			uint32 after = now.first + now.count - half;

			search->keys = now.keys;
			guess->first =
				__builtin_unpredictable(order_is_after(guess_order(frame, tuple), tuple, bound))
					? after
					: now.first;
			left |= guess->count = half;
			__builtin_prefetch(
				&((const PageHeaderData *) now.page)->pd_linp[guess->first + half / 2 - 1]);
		}
	} while (left != 0);
}

/*
 * If the hint has a place on the leaf too, and the tuples on both sides bear it out, that is all.
 */
INLINE uint32
search_page(Frame *frame, Bound bound, Page page, uint32 first, uint32 end)
{
	uint32 place = frame->search->hinted_place;

	for (uint32 offset = place - 1; place > first && offset <= place && offset < end; offset++)
	{
		if (lies_after(frame, bound, tuple_at(page, offset)) != (offset < place))
			break;
		if (offset == place)
			return place;
	}
	return lower_bound(frame, bound, page, first, end);
}

/* Of a live page.  It may have been split since its parent was read. */
INLINE bool
lies_to_right(Frame *frame, Bound bound, Page page, uint32 found)
{
	return unlikely(found > PageGetMaxOffsetNumber(page)) && !P_RIGHTMOST(BTPageGetOpaque(page)) &&
		   lies_after(frame, bound, tuple_at(page, P_HIKEY));
}

/*
 * From the page that the library has locked.  A hint is right if it is a live leaf, and has tuples
 * on both sides of the bound; otherwise the search is rejected.  It is handed back only if the
 * index is corrupt.
 */
int
btree_search(Frame *frame, int nkeys, bool strict_start, bool strict_end, bool backward)
{
	Search *search = frame->search;
	Bound start = {false, strict_start, backward ? 0 : nkeys};
	Bound end = {true, strict_end, backward && BACKWARD_SEARCH_PASSES_PIVOT ? nkeys : 0};
	Bound bound = backward ? end : start;
	Page page;

	if (search->nguesses > 0)
	{
		make_guesses(frame, bound);
		return KERNEL_DONE;
	}
	for (page = BufferGetPage(search->buffer);;)
	{
		BTPageOpaque special = BTPageGetOpaque(page);
		bool is_leaf = P_ISLEAF(special);
		bool is_wrong = unlikely(P_IGNORE(special)) || (search->from_hint && !is_leaf);

		/* An inner page's first item is minus infinity, and is never compared. */
		uint32 first = P_FIRSTDATAKEY(special) + !is_leaf;
		uint32 found = first;

		if (!is_wrong)
			found = search_page(frame, bound, page, first, PageGetMaxOffsetNumber(page) + 1);
		is_wrong = is_wrong || lies_to_right(frame, bound, page, found);
		if (search->from_hint && unlikely(is_wrong || (found == first && !P_LEFTMOST(special))))
			return KERNEL_REJECTED;
		if (unlikely(is_wrong && P_RIGHTMOST(special)))
			return KERNEL_HAND_BACK;
		if (is_leaf && !is_wrong)
		{
			if (backward)
				collect_backward(frame, start, page, found);
			else
				collect_forward(frame, end, page, found);
			return KERNEL_DONE;
		}
		page =
			specjit_btree_move(search, is_wrong ? special->btpo_next
												: BTreeTupleGetDownLink(tuple_at(page, found - 1)));
	}
}

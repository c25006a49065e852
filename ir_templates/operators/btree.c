/* The descent of a B-tree, around two comparisons that the emitter builds for one index. */
#include "btree.h"

#include "deform.h"
#include "ir_templates/values/floating.h"
#include "ir_templates/values/packed.h"

/*
 * Made of btree_compare_key, once for each key.  Positive if the bound is after the tuple, in the
 * index's order.
 */
extern int compare_start(Frame *frame, IndexTuple tuple);
extern int compare_end(Frame *frame, IndexTuple tuple);

/* Positive if the key is the greater. */
INLINE int
compare_value(SearchKey *key, const char *at, KeyOrder order, int length, bool byval)
{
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
			return specjit_packed_order(key->datum, value);
		case ORDER_BYTES:
			if (likely(bytes_in_place(value, &bytes)))
				return compare_bytes(key->bytes, bytes);
			break;
		default:
			break;
	}
	return specjit_btree_call(key, value);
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

	/* A pivot's truncated columns are minus infinity.  Only an inner page's first item has none. */
	if (attno > 1 && unlikely(BTreeTupleIsPivot(tuple)) &&
		(ItemPointerGetOffsetNumberNoCheck(&tuple->t_tid) & BT_OFFSET_MASK) < attno)
		return 1;
	if (unlikely(IndexTupleHasNulls(tuple)))
	{
		if (att_isnull(attno - 1, (bits8 *) tuple + sizeof(IndexTupleData)))
			return nulls_first ? 1 : -1;
		data = (const char *) tuple + IndexInfoFindDataOffset(INDEX_NULL_MASK);
	}
	if (order == ORDER_EDGE)
		return nulls_first ? -1 : 1;

	start = attribute_start(data, *offset, length, align);
	*offset = attribute_end(data, start, length);
	result = compare_value(&frame->search->keys[number], data + start, order, length, byval);
	return descending ? -result : result;
}

INLINE IndexTuple
tuple_at(Page page, uint32 offset)
{
	return (IndexTuple) ((char *) page + ((PageHeader) page)->pd_linp[offset - 1].lp_off);
}

/* Does the scan start after this tuple?  "strict" is for a bound that excludes its own value. */
INLINE bool
starts_after(Frame *frame, IndexTuple tuple, int nkeys, bool strict)
{
	int order = compare_start(frame, tuple);

	if (likely(order != 0) || strict)
		return order >= 0;

	/* A pivot that ends with the last key has minus infinity for its heap pointer. */
	return BTreeTupleIsPivot(tuple) && (ItemPointerGetOffsetNumberNoCheck(&tuple->t_tid) &
										(BT_OFFSET_MASK | BT_PIVOT_HEAP_TID_ATTR)) == nkeys;
}

/*
 * The first of "count" tuples that the scan does not start after.  A mispredicted branch costs as
 * much as a step, so there is none; both tuples that could come next are fetched meanwhile.
 */
INLINE uint32
lower_bound(Frame *frame, Page page, uint32 first, uint32 count, int nkeys, bool strict)
{
	while (count > 0)
	{
		uint32 half = count / 2;
		uint32 after = first + count - half;

		__builtin_prefetch(tuple_at(page, first + half / 2));
		__builtin_prefetch(tuple_at(page, after + half / 2));
		first = __builtin_unpredictable(
					starts_after(frame, tuple_at(page, first + half), nkeys, strict))
					? after
					: first;
		count = half;
	}
	return first;
}

INLINE bool
ends_before(Frame *frame, IndexTuple tuple, bool strict)
{
	return compare_end(frame, tuple) < (strict ? 1 : 0);
}

INLINE void
collect(Frame *frame, Page page, uint32 offset, bool strict)
{
	IndexScanDesc scan = frame->search->scan;
	BTScanOpaque state = scan->opaque;
	uint32 last = PageGetMaxOffsetNumber(page);

	/* After the last tuple comes the high key, which says whether the next page can have more. */
	for (;; offset++)
	{
		bool is_high_key = offset > last;
		IndexTuple tuple = tuple_at(page, is_high_key ? P_HIKEY : offset);

		if ((is_high_key && P_RIGHTMOST(BTPageGetOpaque(page))) ||
			ends_before(frame, tuple, strict))
			state->currPos.moreRight = false;
		if (is_high_key || !state->currPos.moreRight)
			return;
		if (!scan->ignore_killed_tuples || !ItemIdIsDead(PageGetItemId(page, offset)))
			specjit_btree_save(state, tuple, offset);
	}
}

/* From the root, which the library has locked.  Hands back only if the index is corrupt. */
int
btree_search(Frame *frame, int nkeys, bool strict_start, bool strict_end)
{
	Page page = BufferGetPage(frame->search->buffer);

	for (;;)
	{
		BTPageOpaque special = BTPageGetOpaque(page);
		bool is_leaf = P_ISLEAF(special);
		BlockNumber next = special->btpo_next;

		if (unlikely(P_IGNORE(special) && P_RIGHTMOST(special)))
			return KERNEL_HAND_BACK;

		/* The page may have been split or deleted since its parent was read. */
		if (likely(!P_IGNORE(special)) &&
			(P_RIGHTMOST(special) ||
			 likely(!starts_after(frame, tuple_at(page, P_HIKEY), nkeys, strict_start))))
		{
			/* An inner page's first item is minus infinity, and is never compared. */
			uint32 first = P_FIRSTDATAKEY(special) + !is_leaf;
			uint32 found = lower_bound(frame, page, first, PageGetMaxOffsetNumber(page) + 1 - first,
									   nkeys, strict_start);

			if (is_leaf)
			{
				collect(frame, page, found, strict_end);
				return KERNEL_DONE;
			}
			next = BTreeTupleGetDownLink(tuple_at(page, found - 1));
		}
		page = specjit_btree_move(frame->search, next);
	}
}

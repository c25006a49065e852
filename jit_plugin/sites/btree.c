#include "btree.h"

#include "access/heapam.h"
#include "access/xact.h"
#include "catalog/pg_am_d.h"
#include "catalog/pg_type_d.h"
#include "storage/predicate.h"

#include "ir_templates/operators/btree.h"
#include "ir_templates/values/floating.h"
#include "ir_templates/values/packed.h"
#include "ir_templates/server/storage.h"
#include "ir_templates/runtime/buffers.h"
#include "node.h"

/* The fields that the two kinds of node have under different names. */
typedef struct SearchSite
{
	NodeSite base;
	Relation index;
	IndexScanDesc *scan;
	ScanKey keys;
	const bool *keys_ready; /* NULL if they are constants */
} SearchSite;

static Lowered
lower_search_site(Site *site)
{
	return lower_search((ScanState *) site->node);
}

static const SiteType search_site = {"search", lower_search_site, 16};

/* False for a NULL or a toasted value, which are the server's to deal with. */
static bool
prepare_key(SearchKey *key, const ScanKeyData *source)
{
	Datum datum = source->sk_argument;

	if (source->sk_flags & SK_ISNULL)
		return false;
	key->datum = datum;
	switch (key->order)
	{
		case ORDER_INT:
		case ORDER_OID:
			key->number = int_from_datum_of(datum, key->type);
			return true;
		case ORDER_FLOAT:
			key->real = float_from_datum(datum, precision_of(key->type));
			return true;
		case ORDER_NUMERIC:
			key->has_number = packed_leading_key(datum, &key->number);
			return bytes_in_place(datum, &key->bytes);
		case ORDER_BYTES:
			return bytes_in_place(datum, &key->bytes);
		default:
			return true;
	}
}

/*
 * Locks the root that the server has cached, if it still is the root.  Otherwise the server's
 * search finds the new one.  An index from before version 4, which pg_upgrade keeps, has other
 * rules.
 */
static bool
lock_root(Search *search)
{
	Relation index = search->scan->indexRelation;
	const BTMetaPageData *meta = index->rd_amcache;
	BTPageOpaque special;
	uint32 level;

	if (meta == NULL || meta->btm_version != BTREE_VERSION)
		return false;
	level = meta->btm_fastlevel;
	search->buffer = InvalidBuffer;
	specjit_btree_move(search, meta->btm_fastroot);
	special = BTPageGetOpaque(BufferGetPage(search->buffer));
	if (!P_IGNORE(special) && special->btpo_level == level && P_LEFTMOST(special) &&
		P_RIGHTMOST(special))
		return true;
	_bt_relbuf(index, search->buffer);
	return false;
}

static void
leave_leaf(IndexScanDesc scan, Buffer buffer)
{
	BTScanPos position = &((BTScanOpaque) scan->opaque)->currPos;

	btree_set_leaf(position, buffer);
	if (IsolationIsSerializable())
		PredicateLockPage(scan->indexRelation, position->currPage, scan->xs_snapshot);
	if (btree_drops_pin(scan))
	{
		/* The server marks dead items later only if the page has not changed since. */
		position->lsn = BufferGetLSNAtomic(buffer);
		_bt_relbuf(scan->indexRelation, buffer);
		position->buf = InvalidBuffer;
	}
	else
		_bt_unlockbuf(scan->indexRelation, buffer);

	/* The server checks the tuples of later pages, and needs its own form of the keys for that. */
	if (position->moreRight)
		_bt_preprocess_keys(scan);
}

/* Does what the heap would do for the scan's next row, but with a remembered buffer. */
static void
pin_next_row(IndexScanDesc scan)
{
	const BTScanPosData *position = &((BTScanOpaque) scan->opaque)->currPos;
	IndexFetchHeapData *fetch = (IndexFetchHeapData *) scan->xs_heapfetch;
	int next = position->itemIndex + 1;
	BlockNumber block;

	if (next > position->lastItem || scan->xs_want_itup ||
		scan->heapRelation->rd_tableam != GetHeapamTableAmRoutine())
		return;
	if ((next - position->firstItem) % PREFETCHED_ROWS == 0)
		prefetch_rows(scan->heapRelation, &position->items[next].heapTid, sizeof(BTScanPosItem),
					  position->lastItem + 1 - next);
	block = ItemPointerGetBlockNumber(&position->items[next].heapTid);
	if (BufferIsValid(fetch->xs_cbuf))
	{
		if (BufferGetBlockNumber(fetch->xs_cbuf) == block)
			return;
		ReleaseBuffer(fetch->xs_cbuf);
		fetch->xs_cbuf = InvalidBuffer;
	}
	fetch->xs_cbuf = read_remembered_buffer(scan->heapRelation, block);
	heap_page_prune_opt(scan->heapRelation, fetch->xs_cbuf);
}

/* If this returns false the scan still has no position, and the server will search. */
static bool
position_scan(SearchSite *self, IndexScanDesc scan)
{
	Site *site = &self->base.site;
	Search *search = site->frame.search;
	BTScanOpaque state = scan->opaque;

	for (int i = 0; i < search->nkeys; i++)
	{
		if (!prepare_key(&search->keys[i], &self->keys[i]))
			return false;
	}
	search->scan = scan;
	if (!lock_root(search))
		return false;

	Assert(!BTScanPosIsValid(state->currPos));
	state->numKilled = 0;
	state->markItemIndex = -1;
	state->currPos.moreLeft = false;
	state->currPos.moreRight = true;
	state->currPos.nextTupleOffset = 0;
	state->currPos.firstItem = 0;
	state->currPos.lastItem = -1;
	state->currPos.itemIndex = -1; /* the server steps forward before it reads */
	if (site->function(&site->frame) != KERNEL_DONE)
	{
		_bt_relbuf(scan->indexRelation, search->buffer);
		return false;
	}
	btree_count_search(scan);
	leave_leaf(scan, search->buffer);
	pin_next_row(scan);
	return true;
}

/* What the node would do on its first call. */
static void
begin_scan(SearchSite *self)
{
	ScanState *node = (ScanState *) self->base.site.node;
	int nkeys = self->base.site.frame.search->nkeys;

	*self->scan = begin_index_scan(node, self->index, nkeys);
	if (IsA(node, IndexOnlyScanState))
	{
		(*self->scan)->xs_want_itup = true;
		((IndexOnlyScanState *) node)->ioss_VMBuffer = InvalidBuffer;
	}
	index_rescan(*self->scan, self->keys, nkeys, NULL, 0);
}

static void
start_search(SearchSite *self)
{
	Site *site = &self->base.site;

	if (site->function == NULL && !site_count_cold(site, 1))
		return;
	if (site->declined || site_retires(site))
	{
		node_unhook(&self->base.hook);
		return;
	}
	if (self->keys_ready != NULL && !*self->keys_ready)
		ExecReScan(site->node);
	if (*self->scan == NULL)
		begin_scan(self);
	site->rows++;
	if (!ScanDirectionIsForward(site->node->state->es_direction) ||
		!position_scan(self, *self->scan))
		site->frame.handed_back++;
}

/* The server searches exactly when the scan has no position. */
static TupleTableSlot *
run_index_scan(PlanState *node)
{
	SearchSite *self = hook_owner(node, RANK_OWN);
	IndexScanDesc scan = *self->scan;

	if (scan == NULL || !BTScanPosIsValid(((BTScanOpaque) scan->opaque)->currPos))
		start_search(self);
	else if (self->base.site.function != NULL && !scan->xs_heap_continue &&
			 ScanDirectionIsForward(node->state->es_direction))
		pin_next_row(scan);
	return self->base.hook.original(node);
}

static void
attach(Execution *execution, PlanState *node, SearchSite fields)
{
	SearchSite *self;

	if (!settings.enable_btree)
		site_skip(execution, node, &search_site, "specjit.enable_btree is off");
	else if (fields.index != NULL && fields.index->rd_rel->relam != BTREE_AM_OID)
		site_skip(execution, node, &search_site, "the index is not a B-tree");
	else
	{
		self = site_create(execution, node, &search_site, sizeof(SearchSite));
		fields.base = self->base;
		*self = fields;
		node_hook(&self->base.hook, node, RANK_OWN, run_index_scan, self);
	}
}

#define FIELDS(node, prefix) \
	(SearchSite) \
	{ \
		.index = (node)->prefix##_RelationDesc, .scan = &(node)->prefix##_ScanDesc, \
		.keys = (node)->prefix##_ScanKeys, \
		.keys_ready = \
			(node)->prefix##_NumRuntimeKeys != 0 ? &(node)->prefix##_RuntimeKeysReady : NULL \
	}

void
btree_attach(Execution *execution, PlanState *node)
{
	if (IsA(node, IndexScanState))
		attach(execution, node, FIELDS((IndexScanState *) node, iss));
	else if (IsA(node, IndexOnlyScanState))
		attach(execution, node, FIELDS((IndexOnlyScanState *) node, ioss));
	else if (IsA(node, BitmapIndexScanState))
		site_skip(execution, node, &search_site, "a bitmap scan always makes its own search");
}

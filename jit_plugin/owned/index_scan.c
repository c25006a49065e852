/*
 * The server's fetching of a heap row is done here for a whole run of entries, under one lock of
 * the page.  Each row is still counted only as it is passed, and a serializable transaction takes
 * runs of one.  So marks, pins, predicate locks and statistics are as the server's.  A run starts
 * short and doubles, so a LIMIT wastes little.
 */
#include "index_scan.h"

#include "access/visibilitymap.h"
#include "access/xact.h"
#include "catalog/pg_am_d.h"
#include "catalog/pg_type_d.h"
#include "miscadmin.h"
#include "storage/predicate.h"
#include "utils/builtins.h"

#include "ir_templates/runtime/buffers.h"
#include "ir_templates/runtime/visibility.h"
#include "jit_plugin/base/tuning.h"

static const SiteType index_site = {"index", NULL, 1};

/* How many of the leaf's items come after the one that the scan stands on. */
static inline int
items_left(const IndexCursor *self, const BTScanPosData *position)
{
	return self->step > 0 ? position->lastItem - position->itemIndex
						  : position->itemIndex - position->firstItem;
}

/* index_getnext_tid.  Only the server notes an entry that is to be marked dead. */
static inline bool
next_entry(IndexCursor *self, IndexScanDesc scan)
{
	BTScanPos position = btree_position(scan);

	if (!BTScanPosIsValid(*position))
	{
		int64 last = self->entries - self->entries_before;

		if (last > 0)
			self->first_allowance = (int) Min(last * (self->has_ended ? 4 : 1), MOST_BATCH_ROWS);
		self->allowance = self->first_allowance;
		self->entries_before = self->entries;
		self->has_ended = false;
		self->prefetched = 0;
		search_position(self->search, scan);
	}
	if (!BTScanPosIsValid(*position) || items_left(self, position) <= 0)
		self->prefetched = 0;
	else if (!scan->kill_prior_tuple)
	{
		position->itemIndex += self->step;
		scan->xs_heaptid = position->items[position->itemIndex].heapTid;
		count_returned_rows(scan->indexRelation, 1);
		return true;
	}
	return index_getnext_tid(scan, self->step > 0 ? ForwardScanDirection : BackwardScanDirection) !=
		   NULL;
}

static inline bool
is_warm(const IndexCursor *self)
{
	return self->entries >= COLD_ENTRIES || self->base.site.execution->arrival_row > 0;
}

static inline void
prefetch_entries(IndexCursor *self, IndexScanDesc scan)
{
	const BTScanPosData *position = btree_position(scan);
	int count = Min(Min(items_left(self, position) + 1, self->allowance), PREFETCHED_ROWS);

	if (self->prefetched > 0 || count < 2 || !is_warm(self))
		return;
	self->prefetched = count;
	if (ItemPointerGetBlockNumber(&index_cursor_item(self, count - 1)->heapTid) == self->block)
		return;
	prefetch_rows(scan->heapRelation, &position->items[position->itemIndex].heapTid,
				  self->step * (ssize_t) sizeof(BTScanPosItem), count);
	self->prefetched_entries += count;
}

/* What the heap does before it looks for a row, but with a remembered buffer. */
static inline Buffer
pin_heap_page(const IndexCursor *self, IndexScanDesc scan)
{
	IndexFetchHeapData *fetch = (IndexFetchHeapData *) scan->xs_heapfetch;

	if (BufferIsValid(fetch->xs_cbuf))
	{
		if (BufferGetBlockNumber(fetch->xs_cbuf) == self->block)
			return fetch->xs_cbuf;
		ReleaseBuffer(fetch->xs_cbuf);
		fetch->xs_cbuf = InvalidBuffer;
	}
	fetch->xs_cbuf = is_warm(self) ? read_remembered_buffer(scan->heapRelation, self->block)
								   : ReadBuffer(scan->heapRelation, self->block);
	fetch_enter_page(fetch, self->block);
	return fetch->xs_cbuf;
}

/* Do the page's flag, or the tuple's own hint bits, show that it is the version to be seen? */
static inline bool
is_plainly_visible(const PageHeaderData *page, OffsetNumber offset, Snapshot snapshot)
{
	const ItemIdData *item = &page->pd_linp[offset - 1];
	const HeapTupleHeaderData *tuple;

	if ((const char *) item >= (const char *) page + page->pd_lower || !ItemIdIsNormal(item))
		return false;
	if ((page->pd_flags & PD_ALL_VISIBLE) && !snapshot->takenDuringRecovery)
		return true;
	tuple = (const HeapTupleHeaderData *) ((const char *) page + item->lp_off);
	return is_settled_and_visible(tuple, snapshot) && !HeapTupleHeaderIsHeapOnly(tuple);
}

/* Finds the rows of up to so many entries, from the scan's own on.  Returns how many it has. */
static inline int
find_rows(IndexCursor *self, IndexScanDesc scan, int most)
{
	bool takes_locks = IsolationIsSerializable();
	bool is_dead = false;
	Buffer buffer;
	int count = 0;

	prefetch_entries(self, scan);
	buffer = pin_heap_page(self, scan);
	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	do
	{
		ItemPointerData row = index_cursor_item(self, count)->heapTid;
		HeapTupleData tuple;

		if (ItemPointerGetBlockNumber(&row) != self->block)
			break;
		if ((takes_locks || !is_plainly_visible((PageHeader) BufferGetPage(buffer), row.ip_posid,
												scan->xs_snapshot)) &&
			!heap_hot_search_buffer(&row, scan->heapRelation, buffer, scan->xs_snapshot, &tuple,
									&is_dead, true))
			break;
		self->offsets[count++] = row.ip_posid;
	} while (count < most);
	LockBuffer(buffer, BUFFER_LOCK_UNLOCK);
	self->prefetched -= Max(count, 1);
	if (count == 0)
	{
		scan->kill_prior_tuple = is_dead && !scan->xactStartedInRecovery;
		return 0;
	}
	count_fetched_rows(scan->indexRelation, 1);
	/* WHERE CURRENT OF takes an Index Only Scan's row from here, and follows no chain. */
	if (self->index_only)
		scan->xs_heaptid.ip_posid = self->offsets[0];
	return count;
}

/* The leaf is still pinned, so VACUUM cannot have removed these entries and then set their bits. */
static inline int
find_all_visible(IndexCursor *self, IndexScanDesc scan, int most)
{
	IndexOnlyScanState *node = (IndexOnlyScanState *) self->base.hook.node;
	BlockNumber last = InvalidBlockNumber;
	int count = 0;

	for (; count < most; count++)
	{
		BlockNumber block = ItemPointerGetBlockNumber(&index_cursor_item(self, count)->heapTid);

		if (block != last && (!share_visibility_page(block, self->block) ||
							  !VM_ALL_VISIBLE(scan->heapRelation, block, &node->ioss_VMBuffer)))
			break;
		last = block;
	}
	if (count == 0)
	{
		InstrCountTuples2(node, 1);
		return find_rows(self, scan, 1);
	}
	if (IsolationIsSerializable())
		PredicateLockPage(scan->heapRelation, self->block, scan->xs_snapshot);
	self->prefetched -= count;
	return count;
}

/* A serializable transaction locks each row that it reads, and so must not read ahead. */
bool
index_cursor_next_run(IndexCursor *self)
{
	ScanState *node = (ScanState *) self->base.hook.node;
	IndexScanDesc scan;

	if (self->fields.keys_ready != NULL && unlikely(!*self->fields.keys_ready))
		ExecReScan(&node->ps);
	if (unlikely(*self->fields.scan == NULL))
	{
		MemoryContext caller = MemoryContextSwitchTo(node->ps.state->es_query_cxt);

		begin_index_scan(node, &self->fields);
		MemoryContextSwitchTo(caller);
	}
	scan = *self->fields.scan;
	for (self->count = 0; next_entry(self, scan);)
	{
		int most = IsolationIsSerializable()
					   ? 1
					   : Min(self->allowance, items_left(self, btree_position(scan)) + 1);

		self->entries++;
		self->first_item = btree_position(scan)->itemIndex;
		self->block = ItemPointerGetBlockNumber(&scan->xs_heaptid);
		self->count =
			self->index_only ? find_all_visible(self, scan, most) : find_rows(self, scan, most);
		self->allowance = Min(2 * self->allowance, MOST_BATCH_ROWS);
		if (self->count > 0)
		{
			self->taken = 1;
			self->runs++;
			return true;
		}
		CHECK_FOR_INTERRUPTS();
	}
	self->has_ended = true;
	ExecClearTuple(node->ss_ScanTupleSlot);
	return false;
}

/* An index holds a "name" as a C string.  Every other column of a B-tree is as in its table. */
static bool
is_name(Relation index, TupleDesc row, int column)
{
	return TupleDescAttr(RelationGetDescr(index), column)->atttypid == CSTRINGOID &&
		   TupleDescAttr(row, column)->attlen == NAMEDATALEN;
}

void
index_cursor_store_entry(IndexCursor *self, int row)
{
	ScanState *node = (ScanState *) self->base.hook.node;
	TupleTableSlot *slot = ExecClearTuple(node->ss_ScanTupleSlot);

	index_deform_tuple(index_cursor_tuple(self, row), RelationGetDescr(self->fields.index),
					   slot->tts_values, slot->tts_isnull);
	for (int i = 0; self->holds_names && i < slot->tts_tupleDescriptor->natts; i++)
	{
		Name name;

		if (slot->tts_isnull[i] || !is_name(self->fields.index, slot->tts_tupleDescriptor, i))
			continue;
		name = MemoryContextAlloc(node->ps.ps_ExprContext->ecxt_per_tuple_memory, NAMEDATALEN);
		namestrcpy(name, DatumGetCString(slot->tts_values[i]));
		slot->tts_values[i] = NameGetDatum(name);
	}
	ExecStoreVirtualTuple(slot);
}

static TupleTableSlot *
run(PlanState *state)
{
	IndexCursor *self = hook_owner(state, RANK_OWN);
	ScanState *node = (ScanState *) state;
	TupleTableSlot *result;

	if (unlikely(!ScanDirectionIsForward(state->state->es_direction)))
	{
		self->count = 0;
		return self->base.hook.original(state);
	}
	do
	{
		CHECK_FOR_INTERRUPTS();
		reset_if_used(state->ps_ExprContext->ecxt_per_tuple_memory);
		if (!index_cursor_fetch(self))
			return scan_end(node);
	} while (!scan_filter(node, &result));
	return result;
}

static List *
report(Site *site)
{
	const IndexCursor *self = (IndexCursor *) site;
	List *reports = list_make1(site_report_of(site, index_site.name, self->entries));

	return self->prefetched_entries > 0
			   ? lappend(reports, site_report_of(site, "prefetch", self->prefetched_entries))
			   : reports;
}

static bool
holds_names(Relation index, const PlanState *node)
{
	TupleDesc row = ((const ScanState *) node)->ss_ScanTupleSlot->tts_tupleDescriptor;

	for (int i = 0; IsA(node, IndexOnlyScanState) && i < row->natts; i++)
	{
		if (is_name(index, row, i))
			return true;
	}
	return false;
}

static const char *
reason_to_decline(ScanState *node, Relation index)
{
	if (!settings.enable_btree)
		return "specjit.enable_btree is off";
	if (index->rd_rel->relam != BTREE_AM_OID)
		return "the index is not a B-tree";
	if (old_snapshots_are_tested())
		return "old_snapshot_threshold is set";
	return scan_is_unusual(node);
}

const char *
index_scan_obstacle(ScanState *node)
{
	return reason_to_decline(node, index_node(node).index);
}

static inline IndexCursor *
create_cursor(Execution *execution, PlanState *node, const IndexNode *fields, bool has_names)
{
	IndexCursor *self = site_create(execution, node, &index_site, sizeof(IndexCursor));

	site_use_library(&self->base.site);
	self->base.site.report = report;
	self->fields = *fields;
	self->index_only = IsA(node, IndexOnlyScanState);
	self->holds_names = has_names;
	self->step = ScanDirectionIsBackward(fields->direction) ? -1 : 1;
	self->allowance = self->first_allowance = 1;
	node->ps_ExprContext->ecxt_scantuple = ((ScanState *) node)->ss_ScanTupleSlot;
	node_hook(&self->base.hook, node, RANK_OWN, run, self);
	return self;
}

static void
attach(Execution *execution, PlanState *node, List *setters)
{
	IndexNode fields = index_node((ScanState *) node);
	Relation index =
		fields.index != NULL ? fields.index : index_open(fields.index_oid, AccessShareLock);
	const char *reason = reason_to_decline((ScanState *) node, index);
	bool has_names = holds_names(index, node);
	IndexCursor *self;

	if (fields.index == NULL)
		index_close(index, AccessShareLock);
	if (reason != NULL)
	{
		site_skip(execution, node, &search_site, reason);
		return;
	}
	self = create_cursor(execution, node, &fields, has_names);
	self->search = search_create(execution, node, setters);
}

void
index_scan_attach_kept(Execution *execution, PlanState *node, KernelFunction function,
					   struct Search *search)
{
	IndexNode fields = index_node((ScanState *) node);
	IndexCursor *self;

	if (reason_to_decline((ScanState *) node, fields.index) != NULL)
		return;
	self = create_cursor(execution, node, &fields, holds_names(fields.index, node));
	self->search = search_create_kept(execution, node, function, search);
	/* Its earlier runs have made it warm. */
	self->entries = self->entries_before = COLD_ENTRIES;
}

void
index_scan_attach(Execution *execution, PlanState *node, List *setters)
{
	if (IsA(node, IndexScanState) || IsA(node, IndexOnlyScanState))
		attach(execution, node, setters);
	else if (IsA(node, BitmapIndexScanState))
		site_skip(execution, node, &search_site, BITMAP_SEARCHES);
}

/*
 * A second cursor runs ahead of the server's on the same bitmap, and the rows that it finds are
 * prefetched from the buffers that last held their pages.  A parallel scan shares its one cursor
 * among processes, and so is left alone.
 */
#include "prefetch.h"

#include "utils/rel.h"

#include "ir_templates/server/scans.h"
#include "ir_templates/runtime/buffers.h"
#include "jit_plugin/base/tuning.h"
#include "node.h"

/* The processor finds the rest of a page that has more. */
#define ROWS_PER_PAGE 16

typedef struct BitmapSite
{
	NodeSite base;
	BitmapCursor cursor; /* a second one, ahead of the server's */
	BlockNumber refill_at;
} BitmapSite;

static const SiteType prefetch_site = {"prefetch", NULL, 1};

/* Prefetches a batch of rows, and arranges for the next when the scan reaches this one. */
static void
prefetch_bitmap_rows(BitmapSite *self, BlockNumber current)
{
	ItemPointerData rows[PREFETCHED_ROWS];
	int count = 0;

	self->refill_at = InvalidBlockNumber;
	while (count + ROWS_PER_PAGE <= PREFETCHED_ROWS)
	{
		OffsetNumber offsets[ROWS_PER_PAGE];
		BlockNumber block;
		int found = bitmap_next_page(self->cursor, &block, offsets, ROWS_PER_PAGE);

		if (found == 0)
			break;
		if (block <= current)
			continue;
		self->refill_at = Min(self->refill_at, block);
		for (int i = 0; i < found; i++, count++)
			ItemPointerSet(&rows[count], block, offsets[i]);
	}
	prefetch_rows(((ScanState *) self->base.site.node)->ss_currentRelation, rows,
				  sizeof(ItemPointerData), count);
	self->base.site.rows += count;
}

/* A row of a page that is all visible may be an empty one, with no position. */
static void
on_bitmap_row(BitmapSite *self, const BitmapHeapScanState *node)
{
	BlockNumber block = ItemPointerGetBlockNumberNoCheck(&node->ss.ss_ScanTupleSlot->tts_tid);

	if (block < self->refill_at || block == InvalidBlockNumber)
		return;
	if (self->cursor == NULL)
		self->cursor = bitmap_open(node->tbm, self->base.site.execution->estate->es_query_cxt);
	prefetch_bitmap_rows(self, block);
}

/* A rescan has freed the bitmap that our cursor was on. */
static TupleTableSlot *
run_bitmap_scan(PlanState *state)
{
	BitmapSite *self = hook_owner(state, RANK_OWN);
	BitmapHeapScanState *node = (BitmapHeapScanState *) state;
	TupleTableSlot *row;

	if (!node->initialized)
	{
		if (self->cursor != NULL)
			bitmap_close(self->cursor);
		self->cursor = NULL;
		self->refill_at = 0;
	}
	while (scan_fetch_unfiltered(&node->ss, self->base.hook.original,
								 &self->base.site.execution->disguised_scans))
	{
		on_bitmap_row(self, node);
		if (scan_filter(&node->ss, &row))
			return row;
	}
	return scan_end(&node->ss);
}

static void
attach_bitmap_scan(Execution *execution, PlanState *node)
{
	Relation table = ((ScanState *) node)->ss_currentRelation;
	BitmapSite *self;

	if (node->plan->parallel_aware || table->rd_tableam != GetHeapamTableAmRoutine() ||
		RelationUsesLocalBuffers(table) ||
		(table->rd_rel->relpages < PREFETCH_LEAST_PAGES && !execution->eager))
		return;
	self = site_create(execution, node, &prefetch_site, sizeof(BitmapSite));
	site_use_library(&self->base.site);
	node->ps_ExprContext->ecxt_scantuple = ((ScanState *) node)->ss_ScanTupleSlot;
	node_hook(&self->base.hook, node, RANK_OWN, run_bitmap_scan, self);
}

void
prefetch_attach(Execution *execution, PlanState *node)
{
	if (settings.enable_batching && IsA(node, BitmapHeapScanState))
		attach_bitmap_scan(execution, node);
}

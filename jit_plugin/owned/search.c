/*
 * When a scan has no position, a kernel descends from the root that the server has cached, with the
 * keys' comparisons and offsets inlined.  It saves the first leaf's matches where the server would.
 *
 * It starts from a leaf instead if it has a "hint" of the right one: the last, if the keys keep
 * leading there, or one that foresight.c has guessed.  The kernel checks a hint under the leaf's
 * lock: the leaf must be live, and have keys on both sides of the one sought.  The pages that a
 * hint saves are counted as hits, as the server's would be.
 */
#include "search.h"

#include "access/xact.h"
#include "storage/predicate.h"

#include "foresight.h"
#include "ir_templates/runtime/buffers.h"
#include "ir_templates/runtime/search_keys.h"
#include "ir_templates/server/indexes.h"
#include "jit_plugin/base/tuning.h"

struct SearchSite
{
	Site site;
	List *setters;
	IndexNode fields;
	SearchKey *keys; /* NULL until the kernel has come */
	Foresight *foresight;

	BlockNumber last_leaf;
	int stays; /* how many more searches lately have ended there than have not */
	int64 hinted;
};

static Lowered
lower_search_site(Site *site)
{
	return lower_search((ScanState *) site->node);
}

const SiteType search_site = {"search", lower_search_site, 16};

/*
 * Locks the root that the server has cached, if it still is the root.  Otherwise the server's
 * search finds the new one.
 */
static bool
lock_root(Search *search, BTMetaPageData meta)
{
	BTPageOpaque special;
	Page page;

	search->buffer = InvalidBuffer;
	page = specjit_btree_move(search, meta.btm_fastroot);
	special = BTPageGetOpaque(page);
	if (!P_IGNORE(special) && special->btpo_level == meta.btm_fastlevel && P_LEFTMOST(special) &&
		P_RIGHTMOST(special))
		return true;
	_bt_relbuf(search->scan->indexRelation, search->buffer);
	return false;
}

static bool
run_kernel(Site *site, bool from_hint, OffsetNumber place)
{
	site->frame.search->from_hint = from_hint;
	site->frame.search->hinted_place = place;
	return site->function(&site->frame) == KERNEL_DONE;
}

static bool
search_from_root(Site *site, BTMetaPageData meta)
{
	Search *search = site->frame.search;

	if (!lock_root(search, meta))
		return false;
	if (run_kernel(site, false, InvalidOffsetNumber))
		return true;
	_bt_relbuf(search->scan->indexRelation, search->buffer);
	return false;
}

/* A block that the tree has not led to may be one that is only now being added. */
static bool
search_from_leaf(Site *site, LeafHint hint, uint32 levels_above)
{
	Search *search = site->frame.search;
	Relation index = search->scan->indexRelation;

	search->buffer = pin_remembered_buffer(index, hint.leaf);
	if (search->buffer == InvalidBuffer)
		return false;
	_bt_lockbuf(index, search->buffer, BT_READ);
	if (!is_btree_page(BufferGetPage(search->buffer)) || !run_kernel(site, true, hint.place))
	{
		_bt_relbuf(index, search->buffer);
		pgBufferUsage.shared_blks_hit--;
		return false;
	}
	pgBufferUsage.shared_blks_hit += levels_above;
	for (uint32 level = 0; level <= levels_above; level++)
		count_relation_hit(index);
	return true;
}

static bool
search_from_hint(SearchSite *self, BTMetaPageData meta)
{
	LeafHint hint = {self->last_leaf, InvalidOffsetNumber};

	if (meta.btm_fastlevel == 0 || RelationUsesLocalBuffers(self->fields.index))
		return false;
	if (self->stays < STAYS_FOR_HINT)
		hint = self->foresight != NULL ? foresee_leaf(self->foresight, &meta) : NO_HINT;
	self->site.frame.search->keys = self->keys;
	if (hint.leaf == InvalidBlockNumber || !search_from_leaf(&self->site, hint, meta.btm_fastlevel))
		return false;
	self->hinted++;
	return true;
}

static void
leave_leaf(IndexScanDesc scan, Buffer buffer, bool backward)
{
	BTScanPos position = btree_position(scan);

	btree_set_leaf(position, buffer, backward);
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
	if (backward ? position->moreLeft : position->moreRight)
		_bt_preprocess_keys(scan);
}

/* An index from before version 4, which pg_upgrade keeps, has other rules. */
static bool
position_scan(SearchSite *self, IndexScanDesc scan)
{
	const BTMetaPageData *meta = scan->indexRelation->rd_amcache;
	Search *search = self->site.frame.search;
	BTScanOpaque state = scan->opaque;

	if (meta == NULL || meta->btm_version != BTREE_VERSION)
		return false;
	for (int i = 0; i < search->nkeys; i++)
	{
		if ((self->fields.keys[i].sk_flags & SK_ISNULL) ||
			!search_key_prepare(&self->keys[i], &search->columns[i],
								self->fields.keys[i].sk_argument))
			return false;
	}
	search->scan = scan;
	search->keys = self->keys;
	state->numKilled = 0;
	state->markItemIndex = -1;
	state->currPos.moreLeft = state->currPos.moreRight = false;
	state->currPos.nextTupleOffset = 0;
	if (!search_from_hint(self, *meta) && !search_from_root(&self->site, *meta))
		return false;
	btree_count_search(scan);
	leave_leaf(scan, search->buffer, ScanDirectionIsBackward(self->fields.direction));
	self->stays = state->currPos.currPage == self->last_leaf
					  ? Min(self->stays + 1, 2 * STAYS_FOR_HINT)
					  : Max(self->stays - 1, 0);
	self->last_leaf = state->currPos.currPage;
	return true;
}

static void
equip(SearchSite *self)
{
	MemoryContext caller = MemoryContextSwitchTo(self->site.execution->estate->es_query_cxt);

	self->fields = index_node((ScanState *) self->site.node);
	self->keys = palloc0(self->fields.nkeys * sizeof(SearchKey));
	if (self->setters != NIL)
		self->foresight = foresight_create(&self->site, self->keys, self->setters);
	MemoryContextSwitchTo(caller);
}

void
search_position(SearchSite *self, IndexScanDesc scan)
{
	if (!site_is_ready(&self->site))
		return;
	if (unlikely(self->keys == NULL))
		equip(self);
	self->site.rows++;
	if (!position_scan(self, scan))
		self->site.frame.handed_back++;
}

static List *
report(Site *site)
{
	const SearchSite *self = (SearchSite *) site;
	List *reports = list_make1(site_report_of(site, search_site.name, site->rows));

	((SiteReport *) linitial(reports))->handed_back = site->frame.handed_back;
	return self->hinted > 0 ? lappend(reports, site_report_of(site, "hint", self->hinted))
							: reports;
}

SearchSite *
search_create(Execution *execution, PlanState *node, List *setters)
{
	SearchSite *self = site_create(execution, node, &search_site, sizeof(SearchSite));

	self->site.report = report;
	self->site.is_anticipated = setters != NIL;
	self->setters = setters;
	return self;
}

SearchSite *
search_create_kept(Execution *execution, PlanState *node, KernelFunction function, Search *search)
{
	SearchSite *self = search_create(execution, node, NIL);

	self->site.function = function;
	self->site.frame.search = search;
	self->site.tend_at = self->site.review_at = PG_INT64_MAX;
	return self;
}

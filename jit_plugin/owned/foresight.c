/*
 * The keys of the next rows are read from the outer scan's page, and all their descents go down the
 * tree in step, a level at a time.  A page may change or be evicted while it is read, so no length
 * or offset in it is trusted.  Guessing pauses while too few of the guesses are used.
 */
#include "foresight.h"

#include "ir_templates/runtime/buffers.h"
#include "ir_templates/operators/page.h"
#include "ir_templates/runtime/search_keys.h"
#include "ir_templates/server/indexes.h"
#include "jit_plugin/base/tuning.h"
#include "origins.h"

struct Foresight
{
	Site site; /* its rows are the searches guessed at */
	Site *search;
	const SearchKey *current_keys;
	ScanState *origin;
	AttrNumber *columns; /* of the origin's table, for each key; 0 for one that is taken to stay */
	SearchKey *keys;	 /* for each of the rows below */

	/* Some of the rows on one of the origin's pages. */
	BlockNumber block;
	OffsetNumber first_offset; /* which tells two runs of an index scan apart */
	int first;
	int count;
	BlockNumber leaves[PREFETCHED_ROWS]; /* on the way down, the page that each has got to */
	OffsetNumber places[PREFETCHED_ROWS];

	int made; /* guesses since the last review */
	int wanted;
	int pause; /* searches until there are more */
};

static const SiteType foresight_site = {"foresight", NULL, 1};

static bool
read_keys(const Foresight *self, const PageRows *rows, int row, SearchKey *keys)
{
	const Search *search = self->search->frame.search;
	HeapTupleData tuple = {.t_data = (HeapTupleHeader) (rows->page + page_item(rows, row)->lp_off)};

	for (int i = 0; i < search->nkeys; i++)
	{
		bool isnull;
		Datum value;

		keys[i] = self->current_keys[i];
		if (self->columns[i] != 0)
		{
			value = heap_getattr(&tuple, self->columns[i],
								 self->origin->ss_ScanTupleSlot->tts_tupleDescriptor, &isnull);
			if (isnull || !search_key_prepare(&keys[i], &search->columns[i], value))
				return false;
		}
		if (keys[i].bytes.length > LONGEST_GUESSED_KEY)
			return false;
	}
	return true;
}

/* The page can change at any moment, so its header is read once, and then kept within bounds. */
static Guess
guess_within(const char *page, const SearchKey *keys, bool is_leaf)
{
	const BTPageOpaqueData *special =
		(const BTPageOpaqueData *) (page + BLCKSZ - MAXALIGN(sizeof(BTPageOpaqueData)));
	int lower = ((const volatile PageHeaderData *) page)->pd_lower % BLCKSZ;
	int end = (lower - (int) SizeOfPageHeaderData) / (int) sizeof(ItemIdData) + 1;
	int first = P_FIRSTDATAKEY(special) + !is_leaf;

	return (Guess) {keys, page, first, Max(end - first, 0)};
}

/* Searches the page that each row has got to, and gives the tuple that the search takes there. */
static void
guess_level(Foresight *self, bool is_leaf, const IndexTupleData **tuples)
{
	Search *search = self->search->frame.search;
	const char *pages[PREFETCHED_ROWS];
	Guess guesses[PREFETCHED_ROWS];
	int count = 0;

	guess_pages(search->scan->indexRelation, self->leaves, pages, self->count, GUESS_REACH);
	for (int i = 0; i < self->count; i++)
	{
		if (pages[i] != NULL)
			guesses[count++] = guess_within(pages[i], &self->keys[i * search->nkeys], is_leaf);
	}
	search->guesses = guesses;
	search->nguesses = count;
	if (count > 0)
		(void) self->search->function(&self->search->frame);
	search->nguesses = count = 0;
	for (int i = 0; i < self->count; i++)
	{
		bool takes_previous = !is_leaf || search->backward;

		tuples[i] = NULL;
		if (pages[i] == NULL)
		{
			self->leaves[i] = InvalidBlockNumber;
			continue;
		}
		self->places[i] = guesses[count++].first;
		tuples[i] = guessed_tuple(pages[i], Max(self->places[i] - takes_previous, 1));
	}
}

/* A posting list has no row of its own, and is passed over. */
static void
prefetch_matches(Relation table, const IndexTupleData **tuples, int count)
{
	ItemPointerData rows[PREFETCHED_ROWS];
	int found = 0;

	for (int i = 0; i < count; i++)
	{
		if (tuples[i] != NULL && !(tuples[i]->t_info & INDEX_ALT_TID_MASK))
			rows[found++] = tuples[i]->t_tid;
	}
	prefetch_rows(table, rows, sizeof(ItemPointerData), found);
}

static void
guess_descents(Foresight *self, const PageRows *rows, const BTMetaPageData *meta)
{
	const Search *search = self->search->frame.search;
	const IndexTupleData *tuples[PREFETCHED_ROWS];

	for (int i = 0; i < self->count; i++)
		self->leaves[i] = read_keys(self, rows, self->first + i, &self->keys[i * search->nkeys])
							  ? meta->btm_fastroot
							  : InvalidBlockNumber;
	for (uint32 level = meta->btm_fastlevel; level > 0; level--)
	{
		guess_level(self, false, tuples);
		for (int i = 0; i < self->count; i++)
		{
			if (tuples[i] != NULL)
				self->leaves[i] = ItemPointerGetBlockNumberNoCheck(&tuples[i]->t_tid);
		}
	}
	guess_level(self, true, tuples);
	if (!search->scan->xs_want_itup)
		prefetch_matches(search->scan->heapRelation, tuples, self->count);
}

/* A filter or a cache in between may leave few of the rows to be searched for. */
static void
review(Foresight *self)
{
	if (self->wanted * FORESIGHT_LEAST_SHARE < self->made)
		self->pause = FORESIGHT_PAUSE;
	self->made = self->wanted = 0;
}

LeafHint
foresee_leaf(Foresight *self, const BTMetaPageData *meta)
{
	PageRows rows;
	BlockNumber block;
	int row;

	if (self->pause > 0)
	{
		self->pause--;
		return NO_HINT;
	}
	row = origin_row(self->origin, &rows, &block);
	if (row < 0)
		return NO_HINT;
	if (block != self->block || rows.offsets[0] != self->first_offset || row < self->first ||
		row >= self->first + self->count)
	{
		if (rows.count - row < FORESIGHT_LEAST_ROWS)
			return NO_HINT;
		if (self->made >= FORESIGHT_REVIEW_ROWS)
			review(self);
		self->block = block;
		self->first_offset = rows.offsets[0];
		self->first = row;
		self->count = Min(rows.count - row, PREFETCHED_ROWS);
		self->made += self->count;
		self->site.rows += self->count;
		guess_descents(self, &rows, meta);
	}
	self->wanted += self->leaves[row - self->first] != InvalidBlockNumber;
	return (LeafHint) {self->leaves[row - self->first], self->places[row - self->first]};
}

/* A guess calls no comparison function. */
Foresight *
foresight_create(Site *search, const SearchKey *keys, List *setters)
{
	List *clauses = index_node((ScanState *) search->node).clauses;
	AttrNumber *columns = palloc0(list_length(clauses) * sizeof(AttrNumber));
	ScanState *origin = NULL;
	Foresight *self;

	for (int i = 0; i < list_length(clauses); i++)
	{
		Origin found = find_origin(lsecond(list_nth_node(OpExpr, clauses, i)->args), setters);

		if (search->frame.search->columns[i].order == ORDER_CALL)
			return NULL;
		if (origin == NULL)
			origin = found.scan;
		if (origin == found.scan)
			columns[i] = found.column;
	}
	if (origin == NULL)
		return NULL;
	self = site_create(search->execution, search->node, &foresight_site, sizeof(Foresight));
	site_use_library(&self->site);
	self->search = search;
	self->current_keys = keys;
	self->origin = origin;
	self->columns = columns;
	self->keys = palloc(PREFETCHED_ROWS * list_length(clauses) * sizeof(SearchKey));
	return self;
}

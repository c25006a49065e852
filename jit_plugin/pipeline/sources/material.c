/*
 * The Materialize inside a nested loop as a source.  Once it has been read through twice and is all
 * in memory, its tuples are listed where they lie, and the kernel takes many at a time.  The node
 * still returns the first of those, which shows where it stands, and is then moved past the rest.
 */
#include "scan.h"

#include "utils/tuplestore.h"

/* An item's offset has 15 bits. */
#define WINDOW (1 << 15)

/* Neighbours in the store that lie within one window of memory. */
typedef struct Stretch
{
	const char *start; /* the header of the first */
	int first;
	int count;
} Stretch;

typedef struct MaterialSource
{
	ScanSource base;
	int passes; /* that have reached the end, since the store was made */

	ItemIdData *items; /* for every tuple; NULL until they are listed */
	Stretch *stretches;
	int nstretches;
	int current; /* the stretch that the frame has, or -1 for a lone row */
	int row;	 /* of that, which the store will return next */
} MaterialSource;

/* 1, 2, 3 and so on. */
static OffsetNumber in_order[MOST_BATCH_ROWS];

static inline MaterialState *
node_of(const MaterialSource *self)
{
	return (MaterialState *) self->base.source.hook.node;
}

static inline const char *
header_in(const TupleTableSlot *slot)
{
	return (const char *) minimal_tuple_header(((const MinimalTupleTableSlot *) slot)->mintuple);
}

static void
add_tuple(MaterialSource *self, const char *header, int number, int *room)
{
	Stretch *last = &self->stretches[Max(self->nstretches - 1, 0)];

	if (number == 0 || last->count == MOST_BATCH_ROWS ||
		(uintptr_t) header - (uintptr_t) last->start >= WINDOW)
	{
		if (self->nstretches == *room)
			self->stretches = repalloc_huge(self->stretches, (*room *= 2) * sizeof(Stretch));
		last = &self->stretches[self->nstretches++];
		*last = (Stretch) {header, number, 0};
	}
	self->items[number] = (ItemIdData) {.lp_off = (uintptr_t) header - (uintptr_t) last->start};
	last->count++;
}

/* The store is at its end, and is left there. */
static void
list_tuples(MaterialSource *self)
{
	Tuplestorestate *store = node_of(self)->tuplestorestate;
	TupleTableSlot *slot = node_of(self)->ss.ps.ps_ResultTupleSlot;
	MemoryContext memory = node_of(self)->ss.ps.state->es_query_cxt;
	int room = 16;

	self->items =
		MemoryContextAllocHuge(memory, tuplestore_tuple_count(store) * sizeof(ItemIdData));
	self->stretches = MemoryContextAlloc(memory, room * sizeof(Stretch));
	tuplestore_rescan(store);
	for (int number = 0; tuplestore_gettupleslot(store, true, false, slot); number++)
	{
		CHECK_FOR_INTERRUPTS();
		add_tuple(self, header_in(slot), number, &room);
	}
}

static void
forget_tuples(MaterialSource *self)
{
	if (self->items != NULL)
	{
		pfree(self->items);
		pfree(self->stretches);
	}
	self->items = NULL;
	self->nstretches = self->passes = 0;
}

/* A rescan that makes a new store also clears the flag. */
static inline const TupleTableSlot *
next_tuple(MaterialSource *self)
{
	MaterialState *node = node_of(self);
	const TupleTableSlot *slot;

	if (!node->eof_underlying)
		forget_tuples(self);
	slot = self->base.source.hook.original(&node->ss.ps);
	if (!TupIsNull(slot))
		return slot;
	if (self->items == NULL && ++self->passes >= 2 && node->tuplestorestate != NULL &&
		tuplestore_in_memory(node->tuplestorestate) && self->base.source.pipeline->site.function)
		list_tuples(self);
	return NULL;
}

static inline bool
next_by_server(ScanSource *base)
{
	const TupleTableSlot *slot = next_tuple((MaterialSource *) base);

	if (slot != NULL)
		ExecStoreMinimalTuple(((const MinimalTupleTableSlot *) slot)->mintuple,
							  scan_of(&base->source)->ss_ScanTupleSlot, false);
	return slot != NULL;
}

static inline bool
moves_to(MaterialSource *self, const char *header, int stretch, int row)
{
	const Stretch *found;

	if (stretch < 0 || stretch >= self->nstretches)
		return false;
	found = &self->stretches[stretch];
	if (row >= found->count || header != found->start + self->items[found->first + row].lp_off)
		return false;
	self->current = stretch;
	self->row = row;
	return true;
}

/* The node has returned the next row, or the first; or else it has been moved by other hands. */
static inline int
next_rows(ScanSource *base, Pipeline *pipeline)
{
	static const ItemIdData lone_item = {0};
	MaterialSource *self = (MaterialSource *) base;
	const TupleTableSlot *slot = next_tuple(self);
	PageRows rows = {.items = &lone_item, .offsets = in_order, .count = 1};

	if (slot == NULL)
		return -1;
	rows.page = header_in(slot);
	if (moves_to(self, rows.page, self->current, self->row) || moves_to(self, rows.page, 0, 0) ||
		moves_to(self, rows.page, self->current + 1, 0))
	{
		rows.page = self->stretches[self->current].start;
		rows.items = &self->items[self->stretches[self->current].first];
		rows.count = self->stretches[self->current].count;
	}
	else
	{
		self->current = -1;
		self->row = 0;
	}
	rows.next_page = rows.page;
	if (self->row == 0 || pipeline->site.frame.page.node != scan_of(&base->source) ||
		pipeline->site.frame.page.rows.page != rows.page)
		enter_page(base, pipeline, rows);
	return self->row++;
}

static inline void
pass_rows(ScanSource *base, int end, int count)
{
	MaterialSource *self = (MaterialSource *) base;

	if (end > self->row)
		(void) tuplestore_skiptuples(node_of(self)->tuplestorestate, end - self->row, true);
	self->row = end;
}

static inline void
store_row(ScanSource *base, const PageRows *rows, int row)
{
	ExecStoreMinimalTuple(
		(MinimalTuple) (rows->page + page_item(rows, row)->lp_off + MINIMAL_TUPLE_OFFSET),
		scan_of(&base->source)->ss_ScanTupleSlot, false);
}

static const SourceKind scan_source = {
	.name = "material",
	.weight = 1,
	.run = run_unless_bare,
	SCAN_SOURCE_FIELDS,
};

bool
material_attach(Execution *execution, PlanState *node, Part *consumer)
{
	if (!IsA(node, MaterialState) || consumer == NULL || consumer->kind != &loop_stage ||
		!settings.enable_batching)
		return false;
	for (int i = 0; in_order[MOST_BATCH_ROWS - 1] == 0; i++)
		in_order[i] = i + 1;
	(void) scan_start(execution, node, &scan_source, consumer, sizeof(MaterialSource));
	return true;
}

/*
 * A scan of a B-tree as a source, a run of entries at a time.  An Index Only Scan's entries hold
 * their columns just as a heap tuple does, so they are copied behind headers of that kind.
 */
#include "scan.h"

#include "jit_plugin/owned/index_scan.h"

#define HEADER_BYTES MAXALIGN(SizeofHeapTupleHeader + sizeof(IndexAttributeBitMapData))

/* A run's entries all come from one leaf, and those of a posting list share a copy. */
typedef struct Copies
{
	int64 run;
	ItemIdData items[MOST_BATCH_ROWS];
	pg_attribute_aligned(MAXIMUM_ALIGNOF) char tuples[BLCKSZ + MOST_BATCH_ROWS * HEADER_BYTES];
} Copies;

typedef struct IndexSource
{
	ScanSource base;
	IndexCursor *cursor;
	Copies *copies;
} IndexSource;

static inline IndexCursor *
cursor_of(const ScanSource *self)
{
	return ((const IndexSource *) self)->cursor;
}

static inline bool
next_by_server(ScanSource *self)
{
	return index_cursor_fetch(cursor_of(self));
}

/* Returns how much room it has taken. */
static inline size_t
copy_entry(HeapTupleHeader copy, IndexTuple entry, int natts)
{
	size_t start = IndexInfoFindDataOffset(entry->t_info);
	size_t size = MAXALIGN(IndexTupleSize(entry)) - start;

	copy->t_infomask = IndexTupleHasNulls(entry) ? HEAP_HASNULL : 0;
	copy->t_infomask2 = natts;
	copy->t_hoff = HEADER_BYTES;
	if (IndexTupleHasNulls(entry))
		memcpy(copy->t_bits, entry + 1, sizeof(IndexAttributeBitMapData));
	memcpy((char *) copy + HEADER_BYTES, (const char *) entry + start, size);
	return HEADER_BYTES + size;
}

static void
copy_entries(Copies *copies, IndexCursor *cursor, int natts)
{
	IndexTuple last = NULL;
	size_t used = 0;
	int count = 0;

	for (int row = 0; row < cursor->count; row++)
	{
		IndexTuple entry = index_cursor_tuple(cursor, row);

		if (entry != last)
		{
			copies->items[count++] = (ItemIdData) {.lp_off = used};
			used += copy_entry((HeapTupleHeader) &copies->tuples[used], entry, natts);
			last = entry;
		}
		cursor->offsets[row] = count;
	}
	copies->run = cursor->runs;
}

static PageRows
rows_of_entries(IndexSource *self)
{
	const ScanState *node = scan_of(&self->base.source);

	if (unlikely(self->copies == NULL))
	{
		self->copies = MemoryContextAlloc(node->ps.state->es_query_cxt, sizeof(Copies));
		self->copies->run = 0;
	}
	if (self->copies->run != self->cursor->runs)
		copy_entries(self->copies, self->cursor,
					 node->ss_ScanTupleSlot->tts_tupleDescriptor->natts);
	return (PageRows) {.page = self->copies->tuples,
					   .items = self->copies->items,
					   .offsets = self->cursor->offsets,
					   .count = self->cursor->count,
					   .next_page = self->copies->tuples};
}

static inline PageRows
rows_of_heap(const IndexCursor *cursor, TupleTableSlot *slot)
{
	Buffer buffer = index_cursor_buffer(cursor);

	/* The slot may get no other row, and its pin on an earlier page would hold up VACUUM. */
	if (!TTS_EMPTY(slot) && ((BufferHeapTupleTableSlot *) slot)->buffer != buffer)
		ExecClearTuple(slot);
	return page_rows(buffer, cursor->offsets, cursor->count);
}

static inline int
next_rows(ScanSource *self, Pipeline *pipeline)
{
	IndexCursor *cursor = cursor_of(self);
	int row = index_cursor_next(cursor);

	if (row == 0 || (row > 0 && unlikely(pipeline->site.frame.page.node != scan_of(&self->source))))
		enter_page(self, pipeline,
				   cursor->index_only
					   ? rows_of_entries((IndexSource *) self)
					   : rows_of_heap(cursor, scan_of(&self->source)->ss_ScanTupleSlot));
	return row;
}

static inline void
pass_rows(ScanSource *self, int end, int count)
{
	index_cursor_pass(cursor_of(self), end);
}

static inline void
store_row(ScanSource *self, const PageRows *rows, int row)
{
	index_cursor_store(cursor_of(self), row);
}

static const SourceKind scan_source = {
	.name = "index",
	.site = "scan",
	.weight = 2,
	.run = run_unless_bare,
	SCAN_SOURCE_FIELDS,
};

bool
index_attach(Execution *execution, PlanState *node, Part *consumer)
{
	IndexCursor *cursor = index_cursor_of(node);
	IndexSource *self;

	if (cursor == NULL || cursor->holds_names || !scan_has_work(node, consumer))
		return false;
	self = scan_start(execution, node, &scan_source, consumer, sizeof(IndexSource));
	self->cursor = cursor;
	return true;
}

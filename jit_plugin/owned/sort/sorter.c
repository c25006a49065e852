/*
 * Taking a sort's rows, choosing how they are sorted, and returning them.  Rows are collected in
 * blocks until they end, a bound makes a heap worthwhile, or memory runs out.  In that last case
 * they go to runs of ours, or to the server's sort.
 */
#include "sorter.h"

#include "arrange.h"
#include "heap.h"

#define FIRST_BLOCK_BYTES 4096
#define MOST_BLOCK_BYTES (1024 * 1024)
#define FIRST_ENTRIES 128

/* The scratch is at most this share of work_mem, and no more than the processor's cache holds. */
#define SCRATCH_SHARE 16
#define MOST_SCRATCH_ENTRIES 32768

#define PREFETCHED_ROWS 8

/* In a heap, a tuple's note is how many bytes it has room for, and this if it can be freed. */
#define OWN_CHUNK 1

static bool admits(Intake *intake, Datum value);

void
sorter_init(Sorter *sorter, EState *estate)
{
	MemoryContext query = estate->es_query_cxt;

	sorter->estate = estate;
	sorter->intake.add = sorter_add;
	sorter->intake.admits = admits;
	sorter->intake.invert = sorter->ordering.nkeys > 0 ? sorter->ordering.keys->invert : 0;
	sorter->memory = AllocSetContextCreate(query, "specjit sort", ALLOCSET_SMALL_SIZES);
	sorter->room = FIRST_ENTRIES;
	sorter->entries = MemoryContextAlloc(query, sorter->room * sizeof(Entry));
	sorter->first_block = MemoryContextAlloc(query, FIRST_BLOCK_BYTES);
	sorter->slot = MakeSingleTupleTableSlot(NULL, &TTSOpsMinimalTuple);
}

static void
forget_rows(Sorter *sorter)
{
	list_free_deep(sorter->blocks);
	sorter->blocks = NIL;
	sorter->cursor = sorter->first_block;
	sorter->end = sorter->cursor + FIRST_BLOCK_BYTES;
	sorter->count = sorter->held = sorter->use.least = 0;
}

static void
shrink_entries(Sorter *sorter)
{
	if (sorter->room > FIRST_ENTRIES)
		sorter->entries = repalloc_huge(sorter->entries, FIRST_ENTRIES * sizeof(Entry));
	sorter->room = FIRST_ENTRIES;
}

void
sorter_begin(Sorter *sorter, int64 bound, size_t most_rows)
{
	if (sorter->closer != NULL)
		FreeExprContext(sorter->closer, true);
	reset_if_used(sorter->memory);
	sorter->closer = NULL;
	sorter->runs = NULL;
	sorter->blocks = NIL;
	forget_rows(sorter);
	shrink_entries(sorter);
	sorter->step = SORTER_COLLECTS;
	sorter->bound = bound > INT_MAX / 2 ? NO_BOUND : bound;
	sorter->rows = 0;
	sorter->next = sorter->nulls = 0;
	sorter->intake.has_cutoff = false;
	sorter->intake.admits_null = true;
	sorter->use =
		(ServersUse) {.sure_rows = SORT_FIRST_ENTRIES,
					  .most_array = SORT_FIRST_ENTRIES * SORT_ENTRY_BYTES + MOST_CHUNK_HEADER,
					  .array_grows = true};
	sorter->most_rows = most_rows;
	sorter->loan = NULL;
	if (most_rows == 0)
		sorter_pass_on(sorter);
}

static void
pass_on(Sorter *sorter, MinimalTuple tuple)
{
	bool isnull;
	Datum value;

	if (sorter->loan != NULL)
		sorter->loan->adding = tuple;
	if (!sorter->of_values)
	{
		tuplesort_puttupleslot(sorter->servers, store_minimal_tuple(tuple, sorter->slot));
		return;
	}
	value = tuple_value(sorter->ordering.layout, tuple, 0, &isnull);
	tuplesort_putdatum(sorter->servers, value, isnull);
}

/* The blocks are in the order of the rows, so each is freed as soon as it has been passed on. */
void
sorter_pass_on(Sorter *sorter)
{
	sorter->step = SORTER_PASSES_ON;
	sorter->servers = sorter->begin_servers(sorter);
	if (!sorter->of_values && sorter->ordering.nkeys > 0)
		sorter->loan =
			lend_comparison(sorter->servers, &sorter->ordering, sorter->entries, sorter->count);
	for (size_t i = 0; i < sorter->count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		if (list_length(sorter->blocks) > 1 &&
			DatumGetPointer(sorter->entries[i].row) == lsecond(sorter->blocks))
		{
			pfree(linitial(sorter->blocks));
			sorter->blocks = list_delete_first(sorter->blocks);
		}
		pass_on(sorter, row_tuple(sorter->entries[i].row));
	}
	forget_rows(sorter);
	shrink_entries(sorter);
}

static const Scratch *
scratch_for_entries(Sorter *sorter)
{
	Scratch *scratch = &sorter->scratch;
	size_t most = Min(sorter->limit / SCRATCH_SHARE / sizeof(Entry), MOST_SCRATCH_ENTRIES);

	if (scratch->room < Min(sorter->count, most))
	{
		if (scratch->entries != NULL)
			pfree(scratch->entries);
		scratch->room = Min(pg_nextpower2_64(sorter->count), most);
		scratch->entries =
			MemoryContextAlloc(sorter->estate->es_query_cxt, scratch->room * sizeof(Entry));
	}
	return scratch;
}

static void
close_runs(Datum runs)
{
	runs_close((Runs *) DatumGetPointer(runs));
}

/* The executor shuts the context down when it ends.  After an error the file's owner closes it. */
static pg_noinline void
write_run(Sorter *sorter)
{
	MemoryContext caller = MemoryContextSwitchTo(sorter->memory);

	if (sorter->runs == NULL)
	{
		sorter->runs = runs_create(&sorter->ordering, sorter->limit);
		sorter->closer = CreateExprContext(sorter->estate);
		RegisterExprContextCallback(sorter->closer, close_runs, PointerGetDatum(sorter->runs));
	}
	MemoryContextSwitchTo(caller);
	arrange(&sorter->ordering, sorter->entries, sorter->count, scratch_for_entries(sorter));
	runs_add(sorter->runs, sorter->entries, sorter->count);
	forget_rows(sorter);
}

static inline void
set_cutoff(Sorter *sorter)
{
	SortKey *key = sorter->ordering.keys;
	bool isnull;

	sorter->cutoff_value = row_value(&sorter->ordering, key, sorter->entries[0].row, &isnull);
	sorter->intake.cutoff = sorter->entries[0].word;
	sorter->intake.admits_null = isnull || key->null_word == 0;
	sorter->intake.has_cutoff = !isnull || orders_numbers(key->order);
}

static bool
admits(Intake *intake, Datum value)
{
	Sorter *sorter = (Sorter *) intake;

	return key_order(sorter->ordering.keys, value, false, sorter->cutoff_value, false) <= 0;
}

static pg_noinline void
make_heap(Sorter *sorter)
{
	const Ordering *ordering = &sorter->ordering;
	Entry *heap = sorter->entries;

	for (size_t i = 0; i < sorter->count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		if (!ordering->is_bare)
			*tuple_note(row_tuple(heap[i].row)) = MAXALIGN(row_tuple(heap[i].row)->t_len);
		if (i < (size_t) sorter->bound)
			heap_grow(ordering, heap, i);
		else if (compare_entries(ordering, &heap[i], &heap[0]) < 0)
			heap_replace_root(ordering, heap, sorter->bound, heap[i]);
	}
	sorter->count = sorter->bound;
	sorter->step = SORTER_KEEPS_HEAP;
	set_cutoff(sorter);
}

/* A winner takes the memory of the row that it puts out, if that is about its size. */
static inline Datum
store_winner(Sorter *sorter, MinimalTuple tuple, MinimalTuple loser)
{
	uint32 note = *tuple_note(loser);

	if (unlikely(tuple->t_len > (note & ~OWN_CHUNK) ||
				 ((note & OWN_CHUNK) && note > 2 * tuple->t_len + FORM_HEADER_BYTES)))
	{
		if (note & OWN_CHUNK)
			pfree(loser);
		note = MAXALIGN(tuple->t_len) | OWN_CHUNK;
		loser = MemoryContextAlloc(sorter->memory, note & ~OWN_CHUNK);
	}
	*tuple_note(copy_tuple(loser, tuple)) = note;
	return PointerGetDatum(loser);
}

/* A collation's word costs more than one comparison, so only a winner is given one. */
static inline void
offer_to_heap(Sorter *sorter, Datum row)
{
	const Ordering *ordering = &sorter->ordering;
	Entry *heap = sorter->entries;
	Entry entry;

	if (compare_rows(ordering, 0, row, heap[0].row) >= 0)
		return;
	entry = entry_of(ordering, ordering->keys, row);
	if (!ordering->is_bare)
		entry.row = store_winner(sorter, row_tuple(row), row_tuple(heap[0].row));
	heap_replace_root(ordering, heap, sorter->count, entry);
	set_cutoff(sorter);
}

static pg_noinline void
add_block(Sorter *sorter, size_t size)
{
	MemoryContext caller = MemoryContextSwitchTo(sorter->memory);
	size_t usual = Min(Max(sorter->held / 2, FIRST_BLOCK_BYTES),
					   Min(sorter->limit / SCRATCH_SHARE, MOST_BLOCK_BYTES));

	/* Large tuples have blocks of their own, so that little of any block is wasted. */
	size = size > usual / 8 ? size : usual;
	sorter->cursor = palloc(size);
	sorter->end = sorter->cursor + size;
	sorter->blocks = lappend(sorter->blocks, sorter->cursor);
	MemoryContextSwitchTo(caller);
}

static inline Datum
store(Sorter *sorter, MinimalTuple tuple)
{
	size_t size = MAXALIGN(tuple->t_len);
	MinimalTuple copy;

	if (unlikely(size > (size_t) (sorter->end - sorter->cursor)))
		add_block(sorter, size);
	copy = copy_tuple(sorter->cursor, tuple);
	*tuple_note(copy) = (uint32) sorter->count;
	sorter->cursor += size;
	sorter->held += size;
	if (!sorter->of_values)
		sorter->use.least += size;
	else if (sorter->ordering.keys->length < 0 && (DATUM_SORT_COUNTS_BYTES || sorter->runs != NULL))
		sorter->use.least += tuple->t_len + MINIMAL_TUPLE_OFFSET - tuple->t_hoff;
	return PointerGetDatum(copy);
}

/* Where ties cannot be seen, the disk is used only once the server would have used it. */
static inline void
collect(Sorter *sorter, Datum row)
{
	bool is_full;

	if (unlikely(sorter->count == sorter->room))
	{
		sorter->room *= 2;
		sorter->entries = repalloc_huge(sorter->entries, sorter->room * sizeof(Entry));
	}
	sorter->entries[sorter->count++] = entry_of(&sorter->ordering, sorter->ordering.keys, row);
	if (sorter->ties_are_seen)
	{
		sorter->use.most +=
			sort_counts_at_most(row_tuple(row)->t_len, sorter->may_be_bounded || sorter->of_values);
		if (unlikely(sorter->count >= sorter->most_rows ||
					 !servers_use_add(&sorter->use, sorter->count, sorter->limit)))
		{
			sorter_pass_on(sorter);
			return;
		}
	}
	is_full =
		sorter->use.least + sorter->count * SORT_ENTRY_BYTES > sorter->limit + sorter->uncounted;
	if (sorter->bound > 0 && sorter->runs == NULL &&
		unlikely(sorter->count > (size_t) sorter->bound * (is_full ? 1 : 2)))
		make_heap(sorter);
	else if (unlikely(is_full))
		write_run(sorter);
}

bool
sorter_add(Intake *intake, MinimalTuple tuple)
{
	Sorter *sorter = (Sorter *) intake;
	Datum row = PointerGetDatum(tuple);
	bool isnull = false;

	sorter->rows++;
	if (sorter->step == SORTER_PASSES_ON)
	{
		pass_on(sorter, tuple);
		return true;
	}
	if (sorter->ordering.is_bare)
		row = tuple_value(sorter->ordering.layout, tuple, 0, &isnull);
	if (isnull)
		sorter->nulls++;
	else if (sorter->step == SORTER_KEEPS_HEAP)
		offer_to_heap(sorter, row);
	else
		collect(sorter, sorter->ordering.is_bare ? row : store(sorter, tuple));
	return true;
}

void
sorter_add_row(Sorter *sorter, TupleTableSlot *row)
{
	SortKey *key = sorter->ordering.keys;
	bool isnull;
	Datum value;

	if (sorter->step == SORTER_PASSES_ON && !sorter->of_values && sorter->loan == NULL)
	{
		sorter->rows++;
		tuplesort_puttupleslot(sorter->servers, row);
		return;
	}
	if (sorter->intake.has_cutoff)
	{
		value = slot_getattr(row, key->column + 1, &isnull);
		if (isnull						 ? !sorter->intake.admits_null
			: orders_numbers(key->order) ? key_entry_word(key, value, false) > sorter->intake.cutoff
										 : !admits(&sorter->intake, value))
			return;
	}
	(void) sorter_add(&sorter->intake, layout_form(sorter->ordering.layout, row));
}

void
sorter_finish(Sorter *sorter)
{
	const Ordering *ordering = &sorter->ordering;

	Assert(sorter->step != SORTER_PASSES_ON);
	sorter->intake.has_cutoff = false;
	if (sorter->runs != NULL)
	{
		if (sorter->count > 0)
			write_run(sorter);
		shrink_entries(sorter);
	}
	else if (!sorter->ties_are_seen)
		arrange(ordering, sorter->entries, sorter->count, scratch_for_entries(sorter));
	else if (sorter->step == SORTER_KEEPS_HEAP)
		heap_sort(ordering, sorter->entries, sorter->count);
	else
		arrange_as_server(ordering, sorter->entries, sorter->count, scratch_for_entries(sorter));
}

static inline bool
next_row(Sorter *sorter, Datum *row)
{
	if (sorter->runs != NULL)
		return runs_next(sorter->runs, row);
	if (sorter->next == sorter->count)
		return false;
	if (!sorter->ordering.is_bare && sorter->next + PREFETCHED_ROWS < sorter->count)
		__builtin_prefetch(DatumGetPointer(sorter->entries[sorter->next + PREFETCHED_ROWS].row));
	*row = sorter->entries[sorter->next++].row;
	return true;
}

TupleTableSlot *
sorter_next(Sorter *sorter, TupleTableSlot *slot)
{
	bool null_is_due = sorter->nulls > 0 && sorter->ordering.keys->null_word == 0;
	Datum row = 0;
	bool found = !null_is_due && next_row(sorter, &row);

	if (found && !sorter->of_values)
		return store_minimal_tuple(row_tuple(row), slot);
	if (!found && sorter->nulls == 0)
		return ExecClearTuple(slot);
	sorter->nulls -= !found;
	if (unlikely(TTS_SHOULDFREE(slot)))
		ExecClearTuple(slot);
	slot->tts_isnull[0] = true;
	slot->tts_values[0] =
		found ? row_value(&sorter->ordering, sorter->ordering.keys, row, &slot->tts_isnull[0]) : 0;
	slot->tts_flags &= ~TTS_FLAG_EMPTY;
	slot->tts_nvalid = 1;
	return slot;
}

/* Bare NULLs are only counted, but would have taken the server's sort into a heap. */
TuplesortInstrumentation
sorter_statistics(const Sorter *sorter)
{
	bool is_heap = sorter->step == SORTER_KEEPS_HEAP ||
				   (sorter->bound > 0 && sorter->rows > 2 * sorter->bound);

	if (sorter->runs != NULL)
		return (TuplesortInstrumentation) {SORT_TYPE_EXTERNAL_MERGE, SORT_SPACE_TYPE_DISK,
										   runs_disk_bytes(sorter->runs) / 1024};
	return (TuplesortInstrumentation) {
		is_heap ? SORT_TYPE_TOP_N_HEAPSORT : SORT_TYPE_QUICKSORT, SORT_SPACE_TYPE_MEMORY,
		(int64) (sorter->held + sorter->count * sizeof(Entry)) / 1024 + 1};
}

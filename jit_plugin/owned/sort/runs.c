/*
 * Runs are merged by a tournament, in which each node remembers its loser.  The keys of each run's
 * first row are read once, so that most matches compare only words.
 */
#include "runs.h"

#include "commands/tablespace.h"
#include "miscadmin.h"
#include "utils/logtape.h"

/* How many runs are merged at once, within what memory allows.  Each needs its buffers. */
#define LEAST_MERGED 6
#define MOST_MERGED 512

/* Beside the tape's own block.  One call of the tape's then serves many rows. */
#define BUFFER_BYTES BLCKSZ

#define PREFETCHED_ROWS 8

/* A tuple of one column is written without its header, as the server writes a lone value. */
#define LONE_HEADER MAXALIGN(SizeofMinimalTupleHeader + 1)

typedef struct HeadKey
{
	uint64 word;
	Datum value;
	bool isnull;
} HeadKey;

typedef struct Run
{
	LogicalTape *tape;
	int64 rows; /* that are yet to be read */

	/* While it is being merged. */
	char *buffer;
	size_t position;
	size_t filled;
	bool has_ended;
	Datum row;
	size_t room; /* for that, if it is a tuple */
	HeadKey *keys;
} Run;

/* A run, with the first key's word for its first row. */
typedef struct Player
{
	uint64 word;
	Run *run;
} Player;

struct Runs
{
	const Ordering *ordering;
	MemoryContext memory;
	LogicalTapeSet *tapes;
	List *waiting;
	int most_merged;
	bool words_decide; /* but for the least and the greatest, which a NULL or an end can have */
	size_t skipped;	   /* how much of each tuple's start is not written */
	char *buffer;	   /* for the run that is being written */
	size_t filled;

	/* The merge that is under way.  The first of "losers" is the winner. */
	Run *merged;
	int nmerged;
	Player *losers;
	bool has_started;
};

Runs *
runs_create(const Ordering *ordering, size_t limit)
{
	Runs *runs = palloc(sizeof(Runs));

	PrepareTempTablespaces();
	*runs = (Runs) {.ordering = ordering,
					.memory = CurrentMemoryContext,
					.tapes = LogicalTapeSetCreate(false, NULL, -1),
					.most_merged = (int) Min(limit / (BLCKSZ + BUFFER_BYTES), MOST_MERGED),
					.words_decide = ordering->nkeys == 1 && ordering->keys->order <= ORDER_FLOAT,
					.skipped = ordering->layout->descriptor->natts == 1 ? LONE_HEADER : TUPLE_BODY,
					.buffer = palloc(BUFFER_BYTES)};
	runs->most_merged = Max(runs->most_merged, LEAST_MERGED);
	return runs;
}

static Run *
begin_run(Runs *runs)
{
	Run *run = palloc0(sizeof(Run));

	run->tape = LogicalTapeCreate(runs->tapes);
	runs->waiting = lappend(runs->waiting, run);
	return run;
}

static void
flush(Runs *runs, Run *run)
{
	CHECK_FOR_INTERRUPTS();
	LogicalTapeWrite(run->tape, runs->buffer, runs->filled);
	runs->filled = 0;
}

/* The tuple's length goes just before what is written of it. */
static inline Bytes
written_bytes(const Runs *runs, MinimalTuple tuple)
{
	char *start = (char *) tuple + runs->skipped - sizeof(uint32);

	memcpy(start, &tuple->t_len, sizeof(uint32));
	return (Bytes) {start, tuple->t_len - runs->skipped + sizeof(uint32)};
}

static inline void
write_row(Runs *runs, Run *run, Datum row)
{
	Bytes bytes = runs->ordering->is_bare ? (Bytes) {(const char *) &row, sizeof(row)}
										  : written_bytes(runs, row_tuple(row));

	run->rows++;
	if (unlikely(runs->filled + bytes.length > BUFFER_BYTES))
		flush(runs, run);
	if (unlikely(bytes.length > BUFFER_BYTES))
	{
		LogicalTapeWrite(run->tape, (void *) bytes.data, bytes.length);
		return;
	}
	if (runs->ordering->is_bare)
		memcpy(runs->buffer + runs->filled, &row, sizeof(row));
	else
		memcpy(runs->buffer + runs->filled, bytes.data, bytes.length);
	runs->filled += bytes.length;
}

/* A tape that has been rewound takes no memory until it is read. */
static void
end_run(Runs *runs, Run *run)
{
	flush(runs, run);
	LogicalTapeRewindForRead(run->tape, BLCKSZ);
}

void
runs_add(Runs *runs, const Entry *entries, size_t count)
{
	MemoryContext caller = MemoryContextSwitchTo(runs->memory);
	Run *run = begin_run(runs);

	for (size_t i = 0; i < count; i++)
	{
		if (!runs->ordering->is_bare && i + PREFETCHED_ROWS < count)
		{
			__builtin_prefetch(DatumGetPointer(entries[i + PREFETCHED_ROWS].row));
			__builtin_prefetch(DatumGetPointer(entries[i + PREFETCHED_ROWS].row) + 48);
		}
		write_row(runs, run, entries[i].row);
	}
	end_run(runs, run);
	MemoryContextSwitchTo(caller);
}

static pg_noinline void
read_across(Runs *runs, Run *run, char *to, size_t size)
{
	MemoryContext caller = MemoryContextSwitchTo(runs->memory);

	while (size > 0)
	{
		size_t some = Min(size, run->filled - run->position);

		memcpy(to, run->buffer + run->position, some);
		run->position += some;
		to += some;
		size -= some;
		if (size == 0)
			break;
		CHECK_FOR_INTERRUPTS();
		run->position = 0;
		run->filled = LogicalTapeRead(run->tape, run->buffer, BUFFER_BYTES);
		if (run->filled == 0)
			elog(ERROR, "specjit: unexpected end of a sort's temporary file");
	}
	MemoryContextSwitchTo(caller);
}

static inline void
read_bytes(Runs *runs, Run *run, void *to, size_t size)
{
	if (unlikely(size > run->filled - run->position))
	{
		read_across(runs, run, to, size);
		return;
	}
	memcpy(to, run->buffer + run->position, size);
	run->position += size;
}

/* Only a NULL takes no room. */
static inline void
restore_lone_header(MinimalTuple tuple)
{
	tuple->t_infomask2 = 1;
	tuple->t_infomask = tuple->t_len == LONE_HEADER ? HEAP_HASNULL : HEAP_HASVARWIDTH;
	tuple->t_hoff = LONE_HEADER + MINIMAL_TUPLE_OFFSET;
	tuple->t_bits[0] = 0;
}

static inline void
read_tuple(Runs *runs, Run *run)
{
	uint32 length;

	read_bytes(runs, run, &length, sizeof(length));
	if (unlikely(length > run->room))
	{
		if (run->room > 0)
			pfree(row_tuple(run->row));
		run->room = length + length / 8;
		run->row = PointerGetDatum(MemoryContextAllocHuge(runs->memory, run->room));
		memset(row_tuple(run->row), 0, TUPLE_BODY);
	}
	row_tuple(run->row)->t_len = length;
	read_bytes(runs, run, DatumGetPointer(run->row) + runs->skipped, length - runs->skipped);
	if (runs->skipped == LONE_HEADER)
		restore_lone_header(row_tuple(run->row));
}

/* Only the first of the keys is worth a collation's word. */
static pg_attribute_always_inline Player
advance(Runs *runs, Run *run)
{
	const Ordering *ordering = runs->ordering;

	run->has_ended = run->rows-- == 0;
	if (unlikely(run->has_ended))
		return (Player) {PG_UINT64_MAX, run};
	if (ordering->is_bare)
		read_bytes(runs, run, &run->row, sizeof(run->row));
	else
		read_tuple(runs, run);
	for (int i = 0; i < ordering->nkeys; i++)
	{
		SortKey *key = &ordering->keys[i];
		HeadKey *head = &run->keys[i];

		head->value = row_value(ordering, key, run->row, &head->isnull);
		head->word = i > 0 && key->order == ORDER_COLLATED
						 ? 0
						 : key_entry_word(key, head->value, head->isnull);
	}
	return (Player) {run->keys[0].word, run};
}

static bool
precedes(const Ordering *ordering, const Run *a, const Run *b)
{
	if (unlikely(a->has_ended || b->has_ended))
		return !a->has_ended;
	for (int i = 0; i < ordering->nkeys; i++)
	{
		const HeadKey *left = &a->keys[i];
		const HeadKey *right = &b->keys[i];
		int order;

		if (left->word != right->word)
			return left->word < right->word;
		if (word_is_whole(&ordering->keys[i], left->word))
			continue;
		order =
			key_order(&ordering->keys[i], left->value, left->isnull, right->value, right->isnull);
		if (order != 0)
			return order < 0;
	}
	return false;
}

static inline bool
beats(const Runs *runs, Player a, Player b)
{
	if (likely(a.word != b.word) || (runs->words_decide && a.word + 1 > 1))
		return a.word < b.word;
	return precedes(runs->ordering, a.run, b.run);
}

/* The runs are the leaves of a binary tree whose root is 1.  Returns the subtree's winner. */
static Player
play(Runs *runs, int node)
{
	Player sides[2];
	bool second_wins;

	if (node >= runs->nmerged)
		return advance(runs, &runs->merged[node - runs->nmerged]);
	sides[0] = play(runs, 2 * node);
	sides[1] = play(runs, 2 * node + 1);
	second_wins = beats(runs, sides[1], sides[0]);
	runs->losers[node] = sides[!second_wins];
	return sides[second_wins];
}

static void
begin_merge(Runs *runs, int count)
{
	runs->nmerged = count;
	runs->merged = palloc(count * sizeof(Run));
	runs->losers = palloc(count * sizeof(Player));
	runs->has_started = false;
	for (Run *run = runs->merged; run < runs->merged + count; run++)
	{
		*run = *(Run *) linitial(runs->waiting);
		pfree(linitial(runs->waiting));
		runs->waiting = list_delete_first(runs->waiting);
		run->buffer = palloc(BUFFER_BYTES);
		run->keys = palloc(runs->ordering->nkeys * sizeof(HeadKey));
	}
	runs->losers[0] = play(runs, 1);
}

/* Which side wins cannot be predicted, so they are exchanged without a branch. */
static inline bool
merge_next(Runs *runs, Datum *row)
{
	Player winner = runs->losers[0];

	if (likely(runs->has_started && !winner.run->has_ended))
	{
		size_t leaf = runs->nmerged + (winner.run - runs->merged);

		winner = advance(runs, winner.run);
		for (size_t node = leaf / 2; node > 0; node /= 2)
		{
			Player other = runs->losers[node];
			uint64 exchanges = -(uint64) beats(runs, other, winner);
			uint64 words = (other.word ^ winner.word) & exchanges;
			ptrdiff_t distance = ((char *) other.run - (char *) winner.run) & (ptrdiff_t) exchanges;

			runs->losers[node] =
				(Player) {other.word ^ words, (Run *) ((char *) other.run - distance)};
			winner = (Player) {winner.word ^ words, (Run *) ((char *) winner.run + distance)};
		}
		runs->losers[0] = winner;
	}
	runs->has_started = true;
	*row = winner.run->row;
	return !winner.run->has_ended;
}

static void
end_merge(Runs *runs)
{
	for (Run *run = runs->merged; run < runs->merged + runs->nmerged; run++)
	{
		LogicalTapeClose(run->tape);
		pfree(run->buffer);
		pfree(run->keys);
		if (run->room > 0)
			pfree(row_tuple(run->row));
	}
	pfree(runs->merged);
	pfree(runs->losers);
}

/* Merges as few of the runs as leaves a number that can be merged at once. */
static pg_noinline void
begin_last_merge(Runs *runs)
{
	MemoryContext caller = MemoryContextSwitchTo(runs->memory);

	while (list_length(runs->waiting) > runs->most_merged)
	{
		Run *longer;
		Datum row;

		begin_merge(runs,
					Min(list_length(runs->waiting) - runs->most_merged + 1, runs->most_merged));
		for (longer = begin_run(runs); merge_next(runs, &row);)
			write_row(runs, longer, row);
		end_run(runs, longer);
		end_merge(runs);
	}
	LogicalTapeSetForgetFreeSpace(runs->tapes);
	begin_merge(runs, list_length(runs->waiting));
	MemoryContextSwitchTo(caller);
}

bool
runs_next(Runs *runs, Datum *row)
{
	if (unlikely(runs->waiting != NIL))
		begin_last_merge(runs);
	return merge_next(runs, row);
}

int64
runs_disk_bytes(const Runs *runs)
{
	return (int64) LogicalTapeSetBlocks(runs->tapes) * BLCKSZ;
}

void
runs_close(Runs *runs)
{
	LogicalTapeSetClose(runs->tapes);
}

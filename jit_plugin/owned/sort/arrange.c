/*
 * Rows are sorted by the words of one key, and each run of equal words by what comes next: the rest
 * of a string, or the next key.  Where only the server's function can tell, it is asked about each
 * distinct value rather than each row.
 *
 * The order of the server's ties depends only on what its quicksort's comparisons say.  So where
 * rows tie and differ, each is given its rank, and the server's own template sorts by those.
 */
#include "arrange.h"

#include "common/hashfn.h"
#include "miscadmin.h"
#include "port/pg_bitutils.h"

/* Strings that agree for longer and longer are compared instead, after this many words. */
#define MOST_WORDS 16

/* Fewer rows than this are compared with no look for repeats. */
#define LEAST_COUNTED_ROWS 32
#define MOST_COUNTED_VALUES 65536

#define PREFETCHED_ROWS 8

/* In a tuple's note, beside its place. */
#define TIES_WITH_LAST 0x80000000

typedef struct Job
{
	const Ordering *ordering;
	const Scratch *scratch;
	bool marks_ties;
	bool ties_differ;
} Job;

#define ST_SORT quicksort_by_words
#define ST_ELEMENT_TYPE Entry
#define ST_COMPARE(a, b) ORDER((a)->word, (b)->word)
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

/* Here an entry has the key's value in place of its word. */
#define ST_SORT quicksort_by_values
#define ST_ELEMENT_TYPE Entry
#define ST_COMPARE(a, b, key) key_order(key, (a)->word, false, (b)->word, false)
#define ST_COMPARE_ARG_TYPE SortKey
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

static void by_words(Job *job, SortKey *key, Entry *entries, size_t count, int depth);

static inline void
sort_words(const Job *job, Entry *entries, size_t count)
{
	if (count <= FEW_ENTRIES)
		insertion_sort(entries, count);
	else
		radix_sort(entries, count, job->scratch);
}

static inline size_t
run_end(const Entry *entries, size_t start, size_t count)
{
	size_t end = start + 1;

	while (end < count && entries[end].word == entries[start].word)
		end++;
	return end;
}

static inline void
prefetch_row(const Entry *entries, size_t index, size_t count)
{
	if (index + PREFETCHED_ROWS < count)
		__builtin_prefetch(DatumGetPointer(entries[index + PREFETCHED_ROWS].row));
}

/* For rows that tie on this key and those before it. */
static void
by_next_key(Job *job, SortKey *key, Entry *entries, size_t count)
{
	if (count < 2)
		return;
	if (++key < job->ordering->keys + job->ordering->nkeys)
	{
		for (size_t i = 0; i < count; i++)
		{
			prefetch_row(entries, i, count);
			entries[i] = entry_of(job->ordering, key, entries[i].row);
		}
		check_stack_depth();
		by_words(job, key, entries, count, 0);
		return;
	}
	for (size_t i = 1; job->marks_ties && i < count; i++)
	{
		*tuple_note(row_tuple(entries[i].row)) |= TIES_WITH_LAST;
		job->ties_differ = job->ties_differ ||
						   !have_same_data(row_tuple(entries[0].row), row_tuple(entries[i].row));
	}
}

/* As it is stored, so two that differ here can still tie. */
static inline Bytes
stored_bytes(const SortKey *key, const uint64 *value)
{
	const char *pointer = DatumGetPointer(*value);

	if (key->length < 0)
		return (Bytes) {pointer, VARSIZE_ANY(pointer)};
	return key->length > (int) sizeof(Datum) ? (Bytes) {pointer, key->length}
											 : (Bytes) {(const char *) value, sizeof(Datum)};
}

/* For values that are in order. */
static inline bool
values_tie(SortKey *key, Datum a, Datum b)
{
	Bytes left;
	Bytes right;

	if (key->ties_are_identical && key_bytes(key, a, &left) && key_bytes(key, b, &right))
		return bytes_equal(left, right);
	return key_compare(key, a, b) == 0;
}

/* Sorts entries that have values, and gives them words that rise wherever those do. */
static void
rank_values(SortKey *key, Entry *entries, size_t count)
{
	Datum last = 0;

	quicksort_by_values(entries, count, key);
	for (size_t i = 0; i < count; i++)
	{
		Datum value = entries[i].word;

		entries[i].word = i > 0 && values_tie(key, last, value) ? entries[i - 1].word : i;
		last = value;
	}
}

/* Numbers each row's value, in the order that they first come.  0 if too few of them repeat. */
static size_t
number_values(const SortKey *key, Entry *entries, size_t count, Entry *distinct, size_t most)
{
	size_t mask = pg_nextpower2_64(2 * most) - 1;
	uint32 *slots = palloc0((mask + 1) * sizeof(uint32));
	size_t found = 0;
	size_t i = 0;

	for (; i < count && found < most; i++)
	{
		Bytes bytes = stored_bytes(key, &entries[i].word);
		size_t at = hash_bytes((const unsigned char *) bytes.data, (int) bytes.length) & mask;

		while (slots[at] != 0 &&
			   !bytes_equal(bytes, stored_bytes(key, &distinct[slots[at] - 1].word)))
			at = (at + 1) & mask;
		if (slots[at] == 0)
		{
			distinct[found] = (Entry) {entries[i].word, found};
			slots[at] = ++found;
		}
		entries[i].word = slots[at] - 1;
		CHECK_FOR_INTERRUPTS();
	}
	pfree(slots);
	if (i == count)
		return found;
	while (i-- > 0)
		entries[i].word = distinct[entries[i].word].word;
	return 0;
}

/* The same as rank_values, if few are distinct.  The table is no larger than the scratch. */
static bool
rank_repeated_values(const Job *job, SortKey *key, Entry *entries, size_t count)
{
	size_t most = Min(Min(count, job->scratch->room) / 2, MOST_COUNTED_VALUES);
	Entry *distinct = job->scratch->entries;
	Entry *ranks = distinct + most;
	size_t found =
		count >= LEAST_COUNTED_ROWS ? number_values(key, entries, count, distinct, most) : 0;

	if (found == 0)
		return false;
	rank_values(key, distinct, found);
	for (size_t i = 0; i < found; i++)
		ranks[distinct[i].row].word = distinct[i].word;
	for (size_t i = 0; i < count; i++)
		entries[i].word = ranks[entries[i].word].word;
	sort_words(job, entries, count);
	return true;
}

/* For entries that have values. */
static void
by_comparing(Job *job, SortKey *key, Entry *entries, size_t count)
{
	if (!rank_repeated_values(job, key, entries, count))
		rank_values(key, entries, count);
	for (size_t start = 0, end; start < count; start = end)
	{
		end = run_end(entries, start, count);
		by_next_key(job, key, entries + start, end - start);
	}
}

/* How many bytes the strings all start with, or -1 if they cannot be read word by word. */
static ssize_t
shared_length(SortKey *key, const Entry *entries, size_t count, bool *all_same)
{
	Bytes shared;
	bool is_plain = key->order == ORDER_BYTES || (key->weights != NULL && key->weights->usable);

	*all_same = false;
	if (!key_bytes(key, entries[0].word, &shared))
		return -1;
	*all_same = true;
	for (size_t i = 0; i < count && (is_plain || *all_same); i++)
	{
		Bytes bytes;
		size_t length;

		if (!key_bytes(key, entries[i].word, &bytes))
		{
			*all_same = false;
			return -1;
		}
		length = common_prefix(shared, bytes);
		*all_same &= length == shared.length && length == bytes.length;
		shared.length = length;
	}
	return is_plain ? (ssize_t) shared.length : -1;
}

/* Replaces each string with the word of what follows those bytes.  False unless some then differ.
 */
static bool
read_on(const Job *job, SortKey *key, Entry *entries, size_t count, size_t skipped)
{
	bool differ = false;
	bool isnull;
	size_t i = 0;

	for (; i < count; i++)
	{
		Bytes rest;
		uint64 word;

		(void) key_bytes(key, entries[i].word, &rest);
		if (key->order == ORDER_BYTES)
			word = bytes_word((Bytes) {rest.data + skipped, rest.length - skipped});
		else if (!weights_word(key->weights, rest, skipped, &word))
			break;
		entries[i].word = word ^ key->invert;
		differ |= entries[i].word != entries[0].word;
	}
	if (differ && i == count)
		return true;
	while (i-- > 0)
		entries[i].word = row_value(job->ordering, key, entries[i].row, &isnull);
	return false;
}

/* Gives the entries their values, and moves those that are NULL to their end.  Returns how many. */
static size_t
load_values(const Job *job, const SortKey *key, Entry *entries, size_t count)
{
	bool nulls_first = key->null_word == 0;
	size_t front = 0;

	for (size_t i = 0; i < count; i++)
	{
		bool isnull;
		Entry entry = {row_value(job->ordering, key, entries[i].row, &isnull), entries[i].row};

		prefetch_row(entries, i, count);
		entries[i] = isnull == nulls_first ? entries[front] : entry;
		if (isnull == nulls_first)
			entries[front++] = entry;
	}
	return nulls_first ? front : count - front;
}

/* For rows that have one word, which is not whole. */
static void
by_values(Job *job, SortKey *key, Entry *entries, size_t count, int depth)
{
	size_t nulls = load_values(job, key, entries, count);
	bool all_same = false;
	ssize_t shared = -1;

	by_next_key(job, key, key->null_word == 0 ? entries : entries + count - nulls, nulls);
	entries += key->null_word == 0 ? nulls : 0;
	count -= nulls;
	if (count > 1 && (key->order == ORDER_BYTES || key->order == ORDER_COLLATED))
		shared = shared_length(key, entries, count, &all_same);
	if (count < 2 || all_same)
		by_next_key(job, key, entries, count);
	else if (shared > 0 && depth < MOST_WORDS && read_on(job, key, entries, count, shared))
		by_words(job, key, entries, count, depth + 1);
	else
		by_comparing(job, key, entries, count);
}

static void
by_words(Job *job, SortKey *key, Entry *entries, size_t count, int depth)
{
	const Ordering *ordering = job->ordering;
	bool is_last = key == ordering->keys + ordering->nkeys - 1 && !job->marks_ties;

	sort_words(job, entries, count);
	if (ordering->is_bare && key->order <= ORDER_FLOAT)
		return;
	for (size_t start = 0, end; start < count; start = end)
	{
		end = run_end(entries, start, count);
		if (end - start < 2)
			continue;
		CHECK_FOR_INTERRUPTS();
		if (!word_is_whole(key, entries[start].word))
			by_values(job, key, entries + start, end - start, depth);
		else if (!is_last)
			by_next_key(job, key, entries + start, end - start);
	}
}

/* The server leaves such rows as they are. */
static bool
is_in_order(const Ordering *ordering, const Entry *entries, size_t count)
{
	for (size_t i = 1; i < count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		if (compare_entries(ordering, &entries[i - 1], &entries[i]) > 0)
			return false;
	}
	return true;
}

void
arrange(const Ordering *ordering, Entry *entries, size_t count, const Scratch *scratch)
{
	Job job = {.ordering = ordering, .scratch = scratch};

	if (!is_in_order(ordering, entries, count))
		by_words(&job, ordering->keys, entries, count, 0);
}

static bool
words_decide(const Ordering *ordering, const Entry *entries, size_t count)
{
	bool decide = ordering->nkeys == 1;

	for (size_t i = 0; decide && i < count; i++)
		decide = word_is_whole(ordering->keys, entries[i].word);
	return decide;
}

/* Each entry is given its rank and its first place, in one word, and is then sent back there. */
static void
rank_in_first_order(Entry *entries, size_t count, const Scratch *scratch)
{
	uint64 rank = 0;

	for (size_t i = 0; i < count; i++)
	{
		uint32 note = *tuple_note(row_tuple(entries[i].row));

		prefetch_row(entries, i, count);
		rank = note & TIES_WITH_LAST ? rank : i;
		entries[i].word = (uint64) (note & ~TIES_WITH_LAST) << 32 | rank;
	}
	radix_sort(entries, count, scratch);
	for (size_t i = 0; i < count; i++)
		entries[i].word = (uint32) entries[i].word;
}

void
arrange_as_server(const Ordering *ordering, Entry *entries, size_t count, const Scratch *scratch)
{
	Job job = {ordering, scratch, .marks_ties = true};

	if (!words_decide(ordering, entries, count))
	{
		if (is_in_order(ordering, entries, count))
			return;
		by_words(&job, ordering->keys, entries, count, 0);
		if (!job.ties_differ)
			return;
		rank_in_first_order(entries, count, scratch);
	}
	quicksort_by_words(entries, count);
}

/*
 * A radix sort from the most significant end.  Each pass takes its digit from the span between the
 * range's least and greatest words, so bits that all of them share cost nothing.
 */
#include "radix.h"

#include "miscadmin.h"
#include "port/pg_bitutils.h"

/* A pass keeps a position for each value of its digit, and with this many bits they take 16 kB. */
#define MOST_DIGIT_BITS 11

/* Swapping wants each bucket's next entry in the first level of the cache. */
#define SWAPPED_DIGIT_BITS 8

typedef struct Digits
{
	uint64 least;
	int shift;
	uint32 count;
} Digits;

static inline uint32
digit_of(const Digits *digits, const Entry *entry)
{
	return (uint32) ((entry->word - digits->least) >> digits->shift);
}

/* Both ways of distributing leave each bucket's end where its start was. */
static void
distribute_by_copying(Entry *entries, size_t count, Digits digits, size_t *next, Entry *scratch)
{
	for (size_t i = 0; i < count; i++)
		scratch[next[digit_of(&digits, &entries[i])]++] = entries[i];
	memcpy(entries, scratch, count * sizeof(Entry));
}

/* Each swap settles one entry, and does not wait to see what it has brought back. */
static pg_noinline void
distribute_by_swapping(Entry *entries, size_t count, Digits digits, size_t *next)
{
	size_t ends[1 << SWAPPED_DIGIT_BITS];
	bool unfinished = true;

	for (uint32 digit = 0; digit < digits.count; digit++)
		ends[digit] = digit + 1 < digits.count ? next[digit + 1] : count;
	while (unfinished)
	{
		unfinished = false;
		for (uint32 digit = 0; digit < digits.count; digit++)
		{
			for (size_t i = next[digit]; i < ends[digit]; i++)
			{
				Entry entry = entries[i];
				size_t to = next[digit_of(&digits, &entry)]++;

				entries[i] = entries[to];
				entries[to] = entry;
			}
			unfinished |= next[digit] < ends[digit];
			CHECK_FOR_INTERRUPTS();
		}
	}
}

static void
reverse(Entry *entries, size_t count)
{
	for (Entry *low = entries, *high = entries + count - 1; low < high; low++, high--)
	{
		Entry entry = *low;

		*low = *high;
		*high = entry;
	}
}

/* False if it was in order, or in the reverse and has now been put in order. */
static bool
choose_digits(Entry *entries, size_t count, int most_bits, Digits *digits)
{
	uint64 least = entries[0].word;
	uint64 greatest = least;
	bool rises = false;
	bool falls = false;
	int bits = Min(pg_leftmost_one_pos64(count) + 1, most_bits);

	for (size_t i = 1; i < count; i++)
	{
		least = Min(least, entries[i].word);
		greatest = Max(greatest, entries[i].word);
		rises |= entries[i].word > entries[i - 1].word;
		falls |= entries[i].word < entries[i - 1].word;
	}
	if (falls && !rises)
		reverse(entries, count);
	if (!falls || !rises)
		return false;
	digits->least = least;
	digits->shift = Max(pg_leftmost_one_pos64(greatest - least) + 1 - bits, 0);
	digits->count = (uint32) ((greatest - least) >> digits->shift) + 1;
	return true;
}

void
radix_sort(Entry *entries, size_t count, const Scratch *scratch)
{
	size_t next[1 << MOST_DIGIT_BITS];
	bool copies = count <= scratch->room;
	size_t settled = 0;
	Digits digits;

	CHECK_FOR_INTERRUPTS();
	if (!choose_digits(entries, count, copies ? MOST_DIGIT_BITS : SWAPPED_DIGIT_BITS, &digits))
		return;
	memset(next, 0, digits.count * sizeof(size_t));
	for (size_t i = 0; i < count; i++)
		next[digit_of(&digits, &entries[i])]++;
	for (size_t digit = 0, start = 0; digit < digits.count; digit++)
	{
		size_t size = next[digit];

		next[digit] = start;
		start += size;
	}
	if (copies)
		distribute_by_copying(entries, count, digits, next, scratch->entries);
	else
		distribute_by_swapping(entries, count, digits, next);
	if (digits.shift == 0)
		return;

	/* Neighbouring small buckets are finished in one pass. */
	for (size_t digit = 0, start = 0; digit < digits.count; start = next[digit++])
	{
		if (next[digit] - start <= FEW_ENTRIES)
			continue;
		insertion_sort(entries + settled, start - settled);
		radix_sort(entries + start, next[digit] - start, scratch);
		settled = next[digit];
	}
	insertion_sort(entries + settled, count - settled);
}

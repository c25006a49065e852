/*
 * Two designs for a set of distinct 32-bit values, on five million inputs: open addressing, which
 * specjit uses, and a sorted array with an unsorted tail.
 *
 *     cc -O2 -o set_designs bench/set_designs.c && ./set_designs
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define INPUTS 5000000
#define MULTIPLIER 0x9E3779B97F4A7C15U
#define FIRST_CAPACITY 8

typedef size_t (*Design)(const uint32_t *values, size_t count);

static void *
allocate(size_t count)
{
	void *memory = calloc(count, sizeof(uint32_t));

	if (memory == NULL)
		abort();
	return memory;
}

static size_t
position(const uint32_t *slots, size_t capacity, uint32_t value)
{
	size_t at = (value * MULTIPLIER) >> (64 - __builtin_ctzl(capacity));

	while (slots[at] != 0 && slots[at] != value)
		at = (at + 1) & (capacity - 1);
	return at;
}

static size_t
open_addressing(const uint32_t *values, size_t count)
{
	size_t capacity = FIRST_CAPACITY;
	uint32_t *slots = allocate(capacity);
	size_t members = 0;

	for (size_t i = 0; i < count; i++)
	{
		size_t at = position(slots, capacity, values[i]);
		uint32_t *old = slots;

		members += slots[at] == 0;
		slots[at] = values[i];
		if (members * 5 <= capacity * 4)
			continue;
		slots = allocate(2 * capacity);
		for (at = 0; at < capacity; at++)
			slots[position(slots, 2 * capacity, old[at])] = old[at];
		capacity *= 2;
		free(old);
	}
	free(slots);
	return members;
}

/* Radix sort, and insertion sort for a few, so that this design is not held back by qsort. */
static void
sort(uint32_t *values, uint32_t *spare, size_t count)
{
	for (size_t i = 1; count <= 64 && i < count; i++)
	{
		uint32_t value = values[i];
		size_t at = i;

		for (; at > 0 && values[at - 1] > value; at--)
			values[at] = values[at - 1];
		values[at] = value;
	}
	for (int shift = 0; count > 64 && shift < 32; shift += 8)
	{
		const uint32_t *from = shift % 16 == 0 ? values : spare;
		uint32_t *to = shift % 16 == 0 ? spare : values;
		size_t starts[257] = {0};

		for (size_t i = 0; i < count; i++)
			starts[(from[i] >> shift & 255) + 1]++;
		for (int digit = 0; digit < 256; digit++)
			starts[digit + 1] += starts[digit];
		for (size_t i = 0; i < count; i++)
			to[starts[from[i] >> shift & 255]++] = from[i];
	}
}

/* The tail is as long as the sorted part, which keeps the array within twice its members. */
static size_t
sorted_with_tail(const uint32_t *values, size_t count)
{
	uint32_t *sorted = allocate(1);
	size_t members = 0;

	for (size_t done = 0, length; done < count; done += length)
	{
		uint32_t *tail;
		uint32_t *merged;
		size_t used = 0;

		length = members > FIRST_CAPACITY ? members : FIRST_CAPACITY;
		length = length < count - done ? length : count - done;
		tail = memcpy(allocate(length), values + done, length * sizeof(uint32_t));
		merged = allocate(members + length);
		sort(tail, merged, length);
		for (size_t a = 0, b = 0; a < members || b < length;)
		{
			uint32_t next =
				b == length || (a < members && sorted[a] < tail[b]) ? sorted[a++] : tail[b++];

			if (used == 0 || merged[used - 1] != next)
				merged[used++] = next;
		}
		free(sorted);
		free(tail);
		sorted = merged;
		members = used;
	}
	free(sorted);
	return members;
}

static void
run(const char *name, Design design, const uint32_t *values, size_t group)
{
	clock_t start = clock();
	size_t total = 0;

	for (size_t first = 0; first < INPUTS; first += group)
		total += design(values + first, group);
	printf("  %s: %.0f ms, %zu members\n", name, 1e3 * (double) (clock() - start) / CLOCKS_PER_SEC,
		   total);
}

int
main(void)
{
	static const size_t cases[][2] = {{INPUTS, 1000000}, {INPUTS, 1000}, {50, 1000}, {5, 1000}};
	uint32_t *values = allocate(INPUTS);

	for (size_t c = 0; c < sizeof(cases) / sizeof(cases[0]); c++)
	{
		for (size_t i = 0; i < INPUTS; i++)
			values[i] = 1 + random() % cases[c][1];
		printf("groups of %zu, drawn from %zu values\n", cases[c][0], cases[c][1]);
		run("open addressing", open_addressing, values, cases[c][0]);
		run("sorted array", sorted_with_tail, values, cases[c][0]);
	}
	free(values);
	return 0;
}

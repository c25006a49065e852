/* Quickselect for several places at once.  Pivots are random, so no order of input is a bad one. */
#include "select.h"

#include "common/pg_prng.h"
#include "miscadmin.h"

/* So few are sorted, which is quicker than dividing them again. */
#define FEW_VALUES 12

static void
sort_few(int64 *values, int64 count)
{
	for (int64 i = 1; i < count; i++)
	{
		int64 value = values[i];
		int64 at = i;

		for (; at > 0 && values[at - 1] > value; at--)
			values[at] = values[at - 1];
		values[at] = value;
	}
}

static int64
choose_pivot(const int64 *values, int64 count)
{
	int64 three[3];

	for (int i = 0; i < lengthof(three); i++)
		three[i] = values[(uint128) pg_prng_uint64(&pg_global_prng_state) * count >> 64];
	sort_few(three, lengthof(three));
	return three[1];
}

/* Moves those that are at most "bound" to the front, with no branch, and returns how many. */
static int64
partition(int64 *values, int64 count, int64 bound)
{
	int64 front = 0;

	for (int64 i = 0; i < count; i++)
	{
		int64 value = values[i];

		values[i] = values[front];
		values[front] = value;
		front += value <= bound;
	}
	return front;
}

/* If nothing is greater than the pivot, then its equals are split off instead, and are in place. */
static void
select_between(int64 *values, int64 start, int64 end, const int64 *places, int nplaces)
{
	while (nplaces > 0 && end - start > FEW_VALUES)
	{
		int64 pivot = choose_pivot(values + start, end - start);
		int64 middle = start + partition(values + start, end - start, pivot);
		bool all_below = middle == end;
		int before = 0;

		CHECK_FOR_INTERRUPTS();
		if (all_below)
			middle = start +
					 (pivot > PG_INT64_MIN ? partition(values + start, end - start, pivot - 1) : 0);
		while (before < nplaces && places[before] < middle)
			before++;
		if (!all_below)
			select_between(values, middle, end, places + before, nplaces - before);
		end = middle;
		nplaces = before;
	}
	if (nplaces > 0)
		sort_few(values + start, end - start);
}

void
select_places(int64 *values, int64 count, const int64 *places, int nplaces)
{
	select_between(values, 0, count, places, nplaces);
}

/* Counting takes no lock, so a reader may see one counter before a change and another after it. */
#include "counters.h"

#include "utils/timestamp.h"

#include "shared.h"

void
counter_add(Counter counter, int64 amount)
{
	if (amount != 0)
		pg_atomic_fetch_add_u64(&shared_state->counters[counter], amount);
}

int64
counter_read(Counter counter)
{
	return (int64) pg_atomic_read_u64(&shared_state->counters[counter]);
}

TimestampTz
counters_since(void)
{
	return (TimestampTz) pg_atomic_read_u64(&shared_state->counted_since);
}

Declines *
counted_declines(void)
{
	return &shared_state->declines;
}

void
counters_reset(void)
{
	for (int i = 0; i < COUNTERS; i++)
		pg_atomic_write_u64(&shared_state->counters[i], 0);
	declines_clear(&shared_state->declines);
	pg_atomic_write_u64(&shared_state->counted_since, GetCurrentTimestamp());
}

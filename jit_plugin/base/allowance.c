/*
 * The allowance stays within MOST_ALLOWANCE of zero, either way, so that neither old savings nor
 * old debts last.  Several processes can pass a limit together, by no more than each adds.
 */
#include "allowance.h"

#include "shared.h"
#include "tuning.h"

int64
allowance_left(void)
{
	return (int64) pg_atomic_read_u64(&shared_state->allowance);
}

void
allowance_add(int64 microseconds)
{
	int64 left = allowance_left();

	microseconds = Max(Min(microseconds, MOST_ALLOWANCE - left), -MOST_ALLOWANCE - left);
	if (microseconds != 0)
		pg_atomic_fetch_add_u64(&shared_state->allowance, microseconds);
}

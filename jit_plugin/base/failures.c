/* One cause, such as a full disk, can fail every compile, so repeats are kept out of the log. */
#include "failures.h"

#include "shared.h"

#include <time.h>

#include "jit_plugin/spec/spec.h"

/* A failure with the same cause as the last is not logged again for this long. */
#define QUIET_SECONDS 600

void
report_failure(const char *cause)
{
	uint64 hash = spec_hash(cause, strlen(cause)).low;
	uint64 now = time(NULL);

	if (pg_atomic_exchange_u64(&shared_state->last_cause, hash) == hash &&
		now - pg_atomic_read_u64(&shared_state->last_report) < QUIET_SECONDS)
		return;
	pg_atomic_write_u64(&shared_state->last_report, now);
	ereport(LOG_SERVER_ONLY,
			(errmsg("specjit: %s", cause), errhidestmt(true), errhidecontext(true)));
}

void
forget_reported_failure(void)
{
	pg_atomic_write_u64(&shared_state->last_cause, 0);
}
